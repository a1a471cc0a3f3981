"""Fields that a caller names by their boxes on a page."""

import math
from collections.abc import Mapping

import numpy as np

from model.arrays import Pixels, corners_of
from model.detection.overview import BOX_SIDE, MARGIN
from model.errors import BadInput, TooLarge
from model.files.images import Picture
from model.limits import MAX_REGION_COVER, MAX_REGIONS
from model.schema import Field, Region

_ON_PAGE = 0.9  # with less of a region than this, digits could be missing unnoticed


def fields_in(page: Picture, regions: Mapping[str, Region]) -> list[Field]:
    check_regions(regions, page.size)
    return [Field(name, corners_of(region.box), region) for name, region in regions.items()]


def boxes_only(page: Picture, regions: Mapping[str, Region]) -> Pixels:
    """The page with plain paper in place of all but the regions and their surroundings."""
    paper = np.median(page.pixels[::8, ::8], axis=(0, 1)).astype(np.uint8)
    kept = np.full_like(page.pixels, paper)
    for region in regions.values():
        x, y, width, height = (value / page.scale for value in region.box)
        margin = MARGIN / BOX_SIDE * min(width, height)  # what the detector looks at
        rows = slice(int(max(y - margin, 0)), math.ceil(y + height + margin))
        columns = slice(int(max(x - margin, 0)), math.ceil(x + width + margin))
        kept[rows, columns] = page.pixels[rows, columns]
    return kept


def check_regions(regions: Mapping[str, Region], page_size: tuple[int, int]) -> None:
    if len(regions) > MAX_REGIONS:
        raise TooLarge(f"A request may name {MAX_REGIONS} regions. Split the form.")
    columns, rows = page_size
    area = sum(min(r.box[2], columns) * min(r.box[3], rows) for r in regions.values())
    if area > MAX_REGION_COVER * columns * rows:
        raise TooLarge(
            f"The regions cover the page more than {MAX_REGION_COVER} times over. "
            "Draw each box around its own field."
        )
    for name, region in regions.items():
        x, y, width, height = region.box
        across, down = min(width, columns - x) / width, min(height, rows - y) / height
        if across <= 0 or across * down < _ON_PAGE:
            raise BadInput(
                f"The region {name!r} runs off the page, which is {columns}×{rows} pixels. "
                "Scan the page at the size that the regions were measured on.",
                code="region_outside_page",
            )
