"""A template: a picture of a sheet, its fields, and what is known about them. It is one file."""

import io
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Literal, Self, TypeVar

import pydantic
from pydantic import BaseModel, ValidationError

from model.arrays import Box
from model.digests import digest_of
from model.errors import BadInput, TooLarge, finding
from model.files.archives import ZIP_ERRORS, read_member
from model.files.images import Picture, decode
from model.files.png import encode_png
from model.files.roster import Roster
from model.imaging import resize
from model.limits import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_CHOICE_LENGTH,
    MAX_CHOICES,
    MAX_PAGES_PER_SHEET,
    MAX_REGIONS,
)
from model.pages.sums import Sum
from model.pages.templates.blanking import blank_fields
from model.pages.templates.printing import Printing
from model.pages.templates.sheet_print import LARGEST_SIDE, SheetPrint
from model.pages.templates.table import NOT_ADDED, TemplateTable, Title
from model.reading.regions import check_regions
from model.schema import Constraints, Field, Region

Rules = TypeVar("Rules", bound=Constraints)

_DESCRIPTION = "template.json"
_NARROWEST = 8  # a sheet may be so many times as long as it is wide


class _Description(BaseModel):
    format_version: Literal[1, 2] = 1  # 2 where a reader of 1 would lose something
    longer_side: Annotated[
        int, pydantic.Field(ge=1, le=10**6)
    ]  # in the pixels of the regions' boxes
    regions: dict[Annotated[str, pydantic.Field(min_length=1, max_length=255)], Region]
    tables: dict[Title, TemplateTable] | None = None
    sums: tuple[Sum, ...] = ()
    rosters: dict[str, Roster] = {}
    blanked: bool = False  # the picture's fields hold no handwriting
    pages_per_sheet: Annotated[int, pydantic.Field(ge=1, le=MAX_PAGES_PER_SHEET)] | None = None
    printing: Printing | None = None


@dataclass(frozen=True)
class Template:
    picture: Picture
    regions: Mapping[str, Region]
    sums: tuple[Sum, ...] = ()
    rosters: Mapping[str, Roster] = field(default_factory=dict)  # by region, or TABLE.COLUMN
    tables: Mapping[str, TemplateTable] = field(default_factory=dict)
    name: str = ""
    digest: str = ""  # of the file that it was loaded from
    pages_per_sheet: int = 1  # in all, with those that have nothing to read
    # Only a form that inkdigit printed has these. Its regions are those of all its pages.
    printing: Printing | None = None
    further_pictures: tuple[Picture, ...] = ()
    page_number: int = 1  # of `picture`

    @classmethod
    def of(
        cls,
        picture: Picture,
        regions: Mapping[str, Region],
        sums: Sequence[Sum] = (),
        tables: Mapping[str, TemplateTable] = {},
        *,
        blanked: bool = False,
    ) -> Self:
        """A new template. The picture's fields are erased, unless they are `blanked` already."""
        template = cls(picture, dict(regions), tuple(sums), tables=dict(tables))
        check_regions(regions, picture.size)
        _check_tables(template)
        if not template.fields:
            raise _bad("A template needs at least one region or table that is not skipped.")
        _check_sums(sums, {each.name: each.constraints for each in template.fields})
        if max(picture.size) > _NARROWEST * min(picture.size):
            raise _bad("The picture is too narrow to be found again. Show more of the sheet.")
        grey = resize(picture.grey, min(1, LARGEST_SIDE / max(picture.grey.shape)))
        kept = Picture(grey, max(picture.size) / max(grey.shape))
        template = replace(
            template, picture=kept if blanked else blank_fields(kept, template.boxes, regions)
        )
        if not template.print.is_recognisable:
            raise _bad(
                "The picture has too little print outside its regions to find the sheet by. "
                "Use a sharp picture of the whole sheet, with its headings."
            )
        return template

    @classmethod
    def of_printed(
        cls,
        pictures: Sequence[Picture],
        regions: Mapping[str, Region],
        sums: Sequence[Sum],
        printing: Printing,
    ) -> Self:
        """The template of a form that inkdigit laid out, from a blank picture of each page."""
        if sorted(name for names in printing.pages for name in names) != sorted(regions):
            raise _bad("Each region has to be on one of the template's pages.")
        _check_sums(sums, regions)
        first, *further = (
            cls.of(picture, {name: regions[name] for name in names}, blanked=True).picture
            for picture, names in zip(pictures, printing.pages, strict=True)
        )
        return cls(
            first, dict(regions), tuple(sums), printing=printing, further_pictures=tuple(further)
        )

    @cached_property
    def pages(self) -> list[Self]:
        """A template of one picture for each page. All have the whole form's sums and rosters."""
        if not (self.printing and self.further_pictures):
            return [self]
        pages = zip((self.picture, *self.further_pictures), self.printing.pages, strict=True)
        return [
            replace(
                self,
                picture=picture,
                regions={name: self.regions[name] for name in names},
                further_pictures=(),
                page_number=number,
            )
            for number, (picture, names) in enumerate(pages, start=1)
        ]

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.size

    @cached_property
    def fields(self) -> list[Field]:
        """The regions and then the tables' cells, but for those that are skipped."""
        fields = [Field(name, None, each) for name, each in self.regions.items() if not each.skip]
        for number, (name, table) in enumerate(self.tables.items(), start=1):
            fields += table.fields(name, number)
        return fields

    @cached_property
    def boxes(self) -> dict[str, Box]:
        """The places that are written in. A skipped region is one, so that it is blanked."""
        boxes = {name: each.box for name, each in self.regions.items()}
        for name, table in self.tables.items():
            boxes |= table.boxes(name)
        return boxes

    @cached_property
    def all_sums(self) -> tuple[Sum, ...]:
        """The sums that are listed, and those that the tables' rows and columns give."""
        return *self.sums, *(each for name, t in self.tables.items() for each in t.sums(name))

    @cached_property
    def print(self) -> SheetPrint:
        return SheetPrint(
            self.picture, self.boxes, self.printing.code_boxes if self.printing else ()
        )

    def with_roster(self, key: str, roster: Roster) -> Self:
        """The template with the roster's ids as the choices of a region, or of TABLE.COLUMN."""
        rosters = {**self.rosters, key: roster}
        if (region := self.regions.get(key)) and not region.skip:
            regions = {**self.regions, key: with_ids(region, roster, key)}
            return replace(self, regions=regions, rosters=rosters)
        for name, table in self.tables.items():
            if number := table.column_keys(name).get(key):
                ids = with_ids(table.read_columns[number], roster, key).choices
                tables = {**self.tables, name: table.with_choices(number, ids)}
                return replace(self, tables=tables, rosters=rosters)
        column = " A table's column is named TABLE.COLUMN." if self.tables else ""
        raise _bad(f"The template has no region {key!r} to give the roster to.{column}")

    def to_bytes(self) -> bytes:
        """The template as a zip. The same template always gives the same bytes."""
        skips = any(each.skip is not None for each in self.regions.values())
        description = _Description(
            format_version=2 if self.printing or self.tables or skips else 1,
            longer_side=max(self.size),
            regions=dict(self.regions),
            tables=dict(self.tables) or None,
            sums=self.sums,
            rosters=dict(self.rosters),
            blanked=True,
            pages_per_sheet=self.pages_per_sheet if self.pages_per_sheet > 1 else None,
            printing=self.printing,
        )
        text = description.model_dump_json(indent=1, exclude_none=True)
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(_DESCRIPTION), text, zipfile.ZIP_DEFLATED)
            for page in self.pages:
                member = zipfile.ZipInfo(_picture_name(page.page_number))
                archive.writestr(member, encode_png(page.picture.grey))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "") -> Self:
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
            described = _described(_member(archive, _DESCRIPTION))
            count = len(printing.pages) if (printing := described.printing) else 1
            pngs = [_member(archive, _picture_name(number + 1)) for number in range(count)]
        except (*ZIP_ERRORS, KeyError) as error:
            raise _bad("This is no template file, or a damaged one. Export it again.") from error
        greys = (decode(png, LARGEST_SIDE).grey for png in pngs)
        pictures = [Picture(grey, described.longer_side / max(grey.shape)) for grey in greys]
        regions, sums = described.regions, described.sums
        if printing:
            template = cls.of_printed(pictures, regions, sums, printing)
        else:
            template = cls.of(
                pictures[0], regions, sums, described.tables or {}, blanked=described.blanked
            )
        for region, roster in described.rosters.items():
            template = template.with_roster(region, roster)
        pages = described.pages_per_sheet or 1
        return replace(template, name=name, digest=digest_of(data), pages_per_sheet=pages)


def with_ids(rules: Rules, roster: Roster, name: str) -> Rules:
    """The constraints with the roster's ids, without their prefixes, as their choices."""
    if not (rules.is_number or rules.boxes):
        raise _bad(
            f"A roster is for a number, written or in a grid of bubbles. {name!r} is neither."
        )
    try:
        return type(rules)(**rules.model_dump() | {"choices": roster.numbers})
    except ValidationError as error:
        raise _bad(
            f"A roster may have {MAX_CHOICES:,} ids of {MAX_CHOICE_LENGTH} characters."
        ) from error


def _picture_name(page_number: int) -> str:
    return "sheet.png" if page_number == 1 else f"sheet{page_number}.png"


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > MAX_BYTES:
        raise TooLarge(f"The template's {name} is over {MAX_BYTES // 10**6} MB.")
    return read_member(archive, member)


def _described(text: bytes) -> _Description:
    try:
        return _Description.model_validate_json(text.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format_version",):
            raise _bad("The template was made by a later release. Upgrade inkdigit.") from error
        raise _bad(f"The template's {_DESCRIPTION} is invalid: {finding(first)}.") from error


def _check_tables(template: Template) -> None:
    cells = (table.shape.rows * table.shape.columns for table in template.tables.values())
    if (count := sum(cells)) > MAX_CELLS:
        raise TooLarge(
            f"The tables have {count:,} cells, and the limit is {MAX_CELLS:,}.",
            code="too_many_cells",
        )
    names, (width, height) = Counter([*template.regions, *template.tables]), template.size
    for name, table in template.tables.items():
        names.update([*(each.name for each in table.fields(name, 1)), *table.column_keys(name)])
        if any(
            x + w / 2 > width or y + h / 2 > height for x, y, w, h in table.boxes(name).values()
        ):
            raise _bad(
                f"The table {name!r} runs off the picture, which is {width}×{height} pixels."
            )
    if twice := [name for name, uses in names.items() if uses > 1]:
        raise _bad(f"Two of the regions, tables and cells are named {twice[0]!r}. Rename one.")


def _check_sums(sums: Sequence[Sum], regions: Mapping[str, Constraints]) -> None:
    if len(sums) > MAX_REGIONS:
        raise TooLarge(f"A template may have {MAX_REGIONS} sums.")
    for each in sums:
        for name in each.names:
            if name not in regions:
                raise _bad(
                    f"The sum for {each.total!r} names {name!r}, which is no region or cell."
                )
            if each.names.count(name) > 1:
                raise _bad(f"The sum for {each.total!r} names {name!r} twice.")
            if (format := regions[name].format) in NOT_ADDED:
                raise _bad(f"The sum for {each.total!r} names {name!r}, which is a {format}.")


def _bad(message: str) -> BadInput:
    return BadInput(message, code="bad_template")
