"""What a teacher might have, all generated: a form, a class's filled sheets, and a table."""

import io
import json
from collections.abc import Sequence

from PIL import Image

from model.files.images import Picture
from model.files.roster import read_roster
from model.pages.sums import Sum
from model.pages.templates.template import Template
from model.schema import Region
from model.synthesis.page_photos import photographed, turned
from model.synthesis.pages import FORM_PARTS, GeneratedPage, form_page, table_page

_SHEETS = 6
_DOTS_PER_INCH = 150


def sample_template() -> Template:
    blank = form_page(filled=False)
    regions = {
        name: Region(
            box=field.box,
            boxes=field.boxes,
            format="digits",
            max=20 if name in FORM_PARTS else None,
        )
        for name, field in blank.fields.items()
    }
    return Template.of(Picture(blank.pixels, 1), regions, [Sum(parts=FORM_PARTS, total="total")])


def as_pdf(pages: Sequence[GeneratedPage]) -> bytes:
    first, *rest = (Image.fromarray(page.pixels) for page in pages)
    file = io.BytesIO()
    first.save(file, "PDF", save_all=True, append_images=rest, resolution=_DOTS_PER_INCH)
    return file.getvalue()


def sample_files() -> dict[str, bytes]:
    """One sheet is upside down, one is added up wrongly, and one candidate has none."""
    *sheets, absent = (form_page(seed) for seed in range(1, _SHEETS + 2))
    ids = [page.fields["candidate"].text for page in (*sheets, absent)]
    roster = "id,seat\n" + "".join(f"{id},Desk {chr(ord('A') + n)}\n" for n, id in enumerate(ids))
    template = sample_template()
    form = {
        "regions": {
            name: each.model_dump(exclude_none=True) for name, each in template.regions.items()
        },
        "sums": [each.model_dump() for each in template.sums],
    }
    sheets[1] = form_page(2, miscount=10)
    sheets[2] = turned(sheets[2], 2)
    return {
        "form.png": form_page(filled=False).encoded(),
        "form.json": json.dumps(form, indent=1).encode(),
        "roster.csv": roster.encode(),
        "form.ink": template.with_roster("candidate", read_roster(roster.encode())).to_bytes(),
        "scans.pdf": as_pdf(sheets),
        "table.jpg": photographed(table_page(), 0).encoded(".jpg"),
    }
