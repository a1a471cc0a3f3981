"""A batch's pages, grouped into sheets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from app.exports.collation import Faults, collate
from model.pages.form import Form
from model.schema import UNREAD, Page


class SheetPages(NamedTuple):
    """The pages of one sheet, and what is wrong with them."""

    pages: list[Page]
    form: Form
    problems: list[str]


def group_pages(
    pages: Sequence[Page], forms: Mapping[str, Form], places: Mapping[str, str | None]
) -> list[SheetPages]:
    """A batch's pages as sheets, in order. Only pages of one form and one sender are joined."""
    runs: dict[tuple[str, str | None], list[Page]] = defaultdict(list)
    for page in pages:
        runs[page.form, page.owner].append(page)
    sheets = []
    for (digest, _), run in runs.items():
        form = forms[digest]
        cuts = collate(
            [page.part for page in run], len(form.parts), form.pages, _file_boundaries(run)
        )
        counts = [_unmatched(run[cut]) for cut, _ in cuts if _is_read(run[cut])]
        usual = median_low(counts or [0])
        for cut, faults in cuts:
            problems = _page_problems(run[cut], form, faults, usual, places)
            sheets.append(SheetPages(run[cut], form, list(problems)))
    return sorted(sheets, key=lambda sheet: sheet.pages[0].id)


def _page_problems(
    pages: list[Page],
    form: Form,
    faults: Faults,
    usual_unmatched: int,
    places: Mapping[str, str | None],
) -> Iterator[str]:
    """A page that matches no template is taken for a cover only if most sheets have as many."""
    if form.pages == 1:
        yield from filter(None, [_trouble(pages[0])])
        return
    if _is_read(pages):
        yield from (f"the page {form.parts[p].template!r} is missing" for p in faults.missing)
        if len(pages) != form.pages:
            yield f"it has {len(pages)} of {form.pages} pages"
        if faults.swapped:
            yield "its pages are out of order"
        if faults.across_files:
            yield "its pages come from different files"
        if faults.between_incomplete_sheets:
            yield "it lies between two sheets that lack pages, and may be made of theirs"
    has_strays = faults.missing or _unmatched(pages) > usual_unmatched
    expected = () if faults.surplus else ("blank",) if has_strays else ("blank", "unmatched")
    for page in pages:
        if (trouble := _trouble(page)) and page.state not in expected:
            yield f"{places[page.id]}: {trouble}"


def _unmatched(pages: Sequence[Page]) -> int:
    return sum(page.state == "unmatched" for page in pages)


def _is_read(pages: Sequence[Page]) -> bool:
    return not any(page.state in UNREAD for page in pages)


def _file_boundaries(run: Sequence[Page]) -> set[int]:
    return {
        place
        for place, (before, after) in enumerate(pairwise(run), start=1)
        if before.digest != after.digest and (before.number or after.number)
    }


def page_places(pages: Sequence[Page]) -> dict[str, str | None]:
    """Each page's file and number. Different files of one name are scan.jpg and scan.jpg (2)."""
    names, uses = {}, Counter[str | None]()
    for name, digest in dict.fromkeys((page.reference, page.digest) for page in pages):
        uses[name] += 1
        names[name, digest] = f"{name} ({uses[name]})" if name and uses[name] > 1 else name

    def place(page: Page) -> str | None:
        name = names[page.reference, page.digest]
        return f"{name or ''}, page {page.number}".removeprefix(", ") if page.number else name

    return {page.id: place(page) for page in pages}


def _trouble(page: Page) -> str | None:
    if page.state in UNREAD:
        return "not read yet"
    return page.error or {"blank": "the page is blank", "failed": "not read"}.get(page.state)
