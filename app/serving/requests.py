"""What a request to read something consists of, once it is off the wire."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from app.names import MODEL_REFERENCE, TEMPLATE_REFERENCE, Name
from model.errors import BadInput
from model.files.documents import decode_page
from model.files.images import pixel_count
from model.files.pdf import is_pdf
from model.files.roster import Roster
from model.limits import (
    MAX_CELLS,
    MAX_PAGES,
    MAX_PAGES_PER_SHEET,
    MAX_REGIONS,
    PAGE_SIDE,
)
from model.pages.layouts import Layout, Regions, Tables
from model.pages.orientation import Turn
from model.pages.ranges import Range, by_number, numbers_in
from model.pages.sums import Sum
from model.pages.templates.table import TemplateTable, Title, column_heading
from model.pages.templates.template import Template, with_ids
from model.schema import DEFAULT_METHOD, Constraints, InputKind, Method, Region

MAX_BATCH_ITEMS = 1000
CANVAS_PIXELS = 320 * 320
LARGE_PIXELS = 1_000_000
LARGE_BYTES = 1_000_000
_WITH_AS_BEFORE = {"as_before", "batch", "reference", "page", "unreadable"}

Size = Literal["tiny", "small", "large"]
PageNumber = Annotated[int, Field(ge=1, le=MAX_PAGES)]
ColumnNumber = Annotated[int, Field(ge=1, le=MAX_CELLS)]
TemplateReference = Annotated[str, Field(pattern=TEMPLATE_REFERENCE)]
OneOrMore = BeforeValidator(lambda given: [given] if isinstance(given, str) else given)


@dataclass(slots=True)
class Submission:
    """The handwriting as it was sent: an image's bytes, or parsed but unchecked JSON."""

    kind: InputKind
    content: Any
    reference: str | None = None

    def size(self) -> Size:
        """How much work it is, as far as a glance can tell."""
        if self.kind == "pixels":
            return "tiny"
        try:
            if self.kind == "strokes":
                few = len(self.content) <= 10 and sum(map(len, self.content)) <= 1000
                return "tiny" if few else "small"
            if len(self.content) > LARGE_BYTES or is_pdf(self.content):
                return "large"
            if self.content.startswith(b"\x89PNG"):
                return _png_size(self.content)
            return "large" if pixel_count(self.content) > LARGE_PIXELS else "small"
        except (BadInput, TypeError):
            return "small"  # the intake will say what is wrong with it


def _png_size(png: bytes) -> Size:
    """This runs on the event loop, and Pillow would inflate the compressed metadata."""
    pixels = int.from_bytes(png[16:20]) * int.from_bytes(png[20:24])
    if pixels > LARGE_PIXELS or png.rfind(b"IHDR") != 12:  # a second header overrules the first
        return "large"
    inflates = any(chunk in png for chunk in (b"zTXt", b"iTXt", b"iCCP"))
    return "small" if inflates or pixels > CANVAS_PIXELS else "tiny"


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)
    lists: ClassVar[tuple[str, ...]] = ("choices",)  # in a query or a form, these are repeated

    model: str | None = Field(None, pattern=MODEL_REFERENCE)
    """NAME for its live version, or NAME:VERSION."""
    min_confidence: float | None = Field(None, ge=0, le=1)
    """The confidence that `accepted` takes, in place of the model's own threshold."""
    log: bool = True
    """False for previews: nothing is stored, and `id` is null."""
    batch: Name | None = None
    """Stored with the entry, to filter, review and export by."""
    reference: Name | None = None
    """Your own name for the image; by default the file's."""
    frame: bool = False
    """Add the frame that the net saw."""


class PredictOptions(Options):
    choices: list[Annotated[int, Field(ge=0, le=9)]] | None = Field(
        None, min_length=1, max_length=10
    )
    """The only possible digits."""
    explain: bool = False
    """Add every layer's activations."""
    target: int | None = Field(None, ge=0, le=9)
    """With `explain` on an NNet: also the δ values for this digit as the right answer."""


class ReaderOptions(Constraints, Options):
    method: Method = DEFAULT_METHOD
    """Which of the paper's two readers to use, or both."""
    page: PageNumber | None = None
    """Which page of a PDF or TIFF, from 1."""
    turn: Annotated[Turn, BeforeValidator(str)] = "auto"
    """The degrees clockwise by which the page lies turned. `auto` finds that for tables, and
    otherwise takes the picture as it is. A template's sheet is found however it lies."""

    @property
    def constraints(self) -> Constraints:
        return Constraints(**{name: getattr(self, name) for name in Constraints.model_fields})


class RegionOptions(ReaderOptions):
    regions: dict[Name, Region] | None = Field(None, min_length=1, max_length=MAX_REGIONS)
    """Named fields of an aligned form, each with its own constraints."""

    @field_validator("regions")
    @classmethod
    def _drop_skipped(cls, regions: dict[str, Region] | None) -> dict[str, Region] | None:
        if regions and not (regions := {n: each for n, each in regions.items() if not each.skip}):
            raise ValueError("every region is skipped")
        return regions


class ReadOptions(RegionOptions):
    template: TemplateReference | None = None
    """NAME or NAME:VERSION: find that sheet in the picture, and read its regions."""

    @model_validator(mode="after")
    def _keep_constraints_in_regions(self) -> Self:
        if self.regions and self.template:
            raise ValueError("a template has regions of its own, so give one or the other")
        if (self.regions or self.template) and self.constraints != Constraints():
            raise ValueError("with regions, give each region its own constraints")
        if self.skip:
            raise ValueError("`skip` is for a region, or a table's column")
        return self


class TableOptions(ReaderOptions):
    columns: dict[Range, Constraints] = Field({}, max_length=MAX_REGIONS)
    """Constraints by column, from 1, or by range, as "2-11". They replace those for all cells."""
    rosters: dict[ColumnNumber, Roster] = Field({}, max_length=MAX_REGIONS)
    """By column, as `/drafts/roster` gives them. Their other columns join the downloads' rows."""

    @property
    def layout(self) -> Layout:
        columns = by_number(self.columns)
        for number, roster in self.rosters.items():
            own = columns.get(number, Constraints())
            columns[number] = with_ids(own, roster, column_heading(number))
        rosters = {column_heading(number): roster for number, roster in self.rosters.items()}
        return Tables(self.constraints, columns, self.turn, rosters)

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if len({number for key in self.columns for number in numbers_in(key)}) > MAX_REGIONS:
            raise ValueError(f"up to {MAX_REGIONS} columns may have constraints of their own")
        for number, column in by_number(self.columns).items():
            if column.skip and number in self.rosters:
                raise ValueError(f"column {number} has a roster, and is skipped")
        return self


class UploadOptions(TableOptions, RegionOptions):
    lists: ClassVar = ("choices", "template")

    template: Annotated[list[TemplateReference], OneOrMore] = Field(
        [], max_length=MAX_PAGES_PER_SHEET
    )
    """NAME or NAME:VERSION. For a form of several pages, one for each, in their order.
    A designed template holds all its pages, and is a form of its own."""
    pages_per_sheet: int | None = Field(None, ge=1, le=MAX_PAGES_PER_SHEET)
    """In all, if the form also has pages with nothing to read. By default, the template's own."""
    tables: bool = False
    """Find and read the tables on each page, with no template."""
    as_before: bool = False
    """Read the files exactly as the `batch`'s newest page was read: by its templates, regions or
    tables, with its constraints, `columns`, `rosters`, `turn`, `model` and `min_confidence`."""
    unreadable: str | None = Field(None, max_length=1024)
    """Why the sender could not send the file. It gets a failed page that says so."""

    @property
    def layout(self) -> Layout:
        """Where there is no template."""
        return Regions(self.regions, self.turn) if self.regions else super().layout

    @model_validator(mode="after")
    def _read_in_one_way(self) -> Self:
        if [bool(self.template), bool(self.regions), self.tables, self.as_before].count(True) != 1:
            raise ValueError(
                "give one of `template`, `regions`, `tables=true` and `as_before=true`"
            )
        given = self.model_dump(exclude_defaults=True).keys()
        if self.as_before and (not self.batch or given - _WITH_AS_BEFORE):
            raise ValueError("`as_before` needs a `batch`, and takes no options for reading it")
        if not self.tables and (self.columns or self.constraints != Constraints()):
            raise ValueError("a form's regions have their own constraints")
        if not self.tables and self.rosters:
            raise ValueError("`rosters` are for `tables=true`; a template holds its own")
        if not self.template and self.pages_per_sheet not in (None, 1):
            raise ValueError("`pages_per_sheet` is for forms that have templates")
        if self.frame or not self.log:
            raise ValueError("an upload is always logged, and its frames are in the log")
        return self


class SheetOptions(BaseModel, extra="forbid", use_attribute_docstrings=True):
    page: PageNumber | None = None
    """Which page of a PDF or TIFF, from 1."""


class TemplateOptions(SheetOptions):
    regions: dict[Name, Region] = Field({}, max_length=MAX_REGIONS)
    """As for `read`, in the pixels of this picture."""
    tables: dict[Title, TemplateTable] = Field({}, max_length=MAX_REGIONS)
    """By name, as `/templates/proposals` gives them. A cell is named TABLE.ROW.COLUMN."""
    sums: list[Sum] = []
    rosters: dict[Name, Roster] = Field({}, max_length=MAX_REGIONS)
    """By region or TABLE.COLUMN, as `/drafts/roster` gives them."""
    pages_per_sheet: int = Field(1, ge=1, le=MAX_PAGES_PER_SHEET)
    """How many pages a filled form has in all, unless an upload says otherwise."""

    def template_of(self, sheet: bytes) -> Template:
        picture = decode_page(sheet, self.page, PAGE_SIDE)
        template = Template.of(picture, self.regions, self.sums, self.tables)
        for region, roster in self.rosters.items():
            template = template.with_roster(region, roster)
        return replace(template, pages_per_sheet=self.pages_per_sheet)
