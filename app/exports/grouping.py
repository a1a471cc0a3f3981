"""A batch's pages, grouped into sheets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

from app.exports.collation import Faults, collate
from model.pages.form import Form
from model.schema import UNREAD, Page

Places = Mapping[str, str | None]  # each page's file and number, by its id


class SheetPages(NamedTuple):
    """The pages of one sheet, and what is wrong with them."""

    pages: list[Page]
    form: Form
    problems: list[str]


def group_pages(
    pages: Sequence[Page], forms: Mapping[str, Form], places: Places
) -> list[SheetPages]:
    """A batch's pages as sheets, in order. Only pages of one form and one sender are joined."""
    runs: dict[tuple[str, str | None], list[Page]] = defaultdict(list)
    for page in pages:
        runs[page.form, page.owner].append(page)
    sheets = []
    for (digest, _), run in runs.items():
        printed = list(_printed_sheets(run, forms[digest], places))
        taken = {page.id for sheet in printed for page in sheet.pages}
        sheets += printed
        sheets += _plain_sheets([p for p in run if p.id not in taken], forms[digest], places)
    return sorted(sheets, key=lambda sheet: sheet.pages[0].id)


def _plain_sheets(run: list[Page], form: Form, places: Places) -> Iterator[SheetPages]:
    """The pages that carry no code, joined by their order."""
    parts, own = _parts_with(form, None), _with_own_sums(form, None)
    cuts = _collated(run, parts, form.pages)
    counts = [_unmatched(run[cut]) for cut, _ in cuts if _is_read(run[cut])]
    usual = median_low(counts or [0])
    for cut, faults in cuts:
        missing = [form.parts[parts[each]].template for each in faults.missing]
        problems = _page_problems(run[cut], form, faults, missing, usual, places)
        yield SheetPages(run[cut], own, list(problems))


def _printed_sheets(run: list[Page], form: Form, places: Places) -> Iterator[SheetPages]:
    """The pages of forms that inkdigit printed, each with any blank back that follows it."""
    backs: dict[str, list[Page]] = defaultdict(list)
    for page, following in pairwise(run):
        backs[page.id] += [following] if following.state == "blank" else []
    for code, pages, problems in _joined_by_copy([p for p in run if p.state != "blank"], form):
        parts, found = _parts_with(form, code), {page.part for page in pages}
        missing = [
            f"page {number} of {len(parts)} is missing"
            for number, part in enumerate(parts, start=1)
            if part not in found
        ]
        errors = [f"{places[page.id]}: {page.error}" for page in pages if page.error]
        pages = [each for page in pages for each in (page, *backs[page.id])]
        yield SheetPages(pages, _with_own_sums(form, code), [*missing, *problems, *errors])


def _joined_by_copy(run: list[Page], form: Form) -> Iterator[tuple[str, list[Page], list[str]]]:
    """Each printed sheet's code, pages and problems.

    Photocopies share their copy, so only those that lie together are joined, by their order.
    """

    def copy_of(page: Page) -> tuple[str, str | None] | None:
        if not (printed := form.printed_page(page)):
            return None
        is_master = not (printed.copies or printed.make_out)
        return printed.code, "" if is_master and page.copy_id is None else page.copy_id

    stretches: dict[tuple[str, str | None], list[list[Page]]] = defaultdict(list)
    for copy, together in groupby(run, copy_of):
        if copy:
            stretches[copy].append(list(together))
    for (code, copy_id), each in stretches.items():
        pages, parts = [page for stretch in each for page in stretch], _parts_with(form, code)
        if copy_id is None:
            yield from ((code, [page], []) for page in pages)
        elif copy_id and len({page.part for page in pages}) == len(pages):
            yield code, sorted(pages, key=lambda page: page.part or 0), []
        else:
            twice = [f"a page of the copy {copy_id} came more than once"] if copy_id else []
            for stretch in each:
                for cut, faults in _collated(stretch, parts, len(parts)):
                    yield (
                        code,
                        stretch[cut],
                        [*twice, *_order_problems(faults)] if parts[1:] else [],
                    )


def _parts_with(form: Form, code: str | None) -> list[int]:
    """The parts of the printed form that has this code, or those that have none."""
    return [n for n, part in enumerate(form.parts) if (part.printed and part.printed.code) == code]


def _with_own_sums(form: Form, code: str | None) -> Form:
    """The form without the sums of the others that were read with it."""
    if not any(part.printed for part in form.parts):
        return form
    parts = [form.parts[part] for part in _parts_with(form, code)]
    own = {name for part in parts for name in (*part.fields, *(cell.name for cell in part.cells))}
    return form.model_copy(update={"sums": tuple(each for each in form.sums if each.total in own)})


def _collated(run: list[Page], parts: list[int], pages: int) -> list[tuple[slice, Faults]]:
    found = [None if page.part is None else parts.index(page.part) for page in run]
    return collate(found, len(parts), pages, _file_boundaries(run))


def _order_problems(faults: Faults) -> Iterator[str]:
    if faults.swapped:
        yield "its pages are out of order"
    if faults.across_files:
        yield "its pages come from different files"
    if faults.between_incomplete_sheets:
        yield "it lies between two sheets that lack pages, and may be made of theirs"


def _page_problems(
    pages: list[Page],
    form: Form,
    faults: Faults,
    missing: Sequence[str | None],
    usual_unmatched: int,
    places: Places,
) -> Iterator[str]:
    """A page that matches no template is taken for a cover only if most sheets have as many."""
    if form.pages == 1:
        yield from filter(None, [_trouble(pages[0])])
        return
    if _is_read(pages):
        yield from (f"the page {name!r} is missing" for name in missing)
        if len(pages) != form.pages:
            yield f"it has {len(pages)} of {form.pages} pages"
        yield from _order_problems(faults)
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
