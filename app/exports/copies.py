"""The copies of forms that inkdigit printed: whose each sheet is, and which never came back."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from app.exports.grouping import SheetPages
from app.exports.headings import unused
from app.exports.rosters import RollCall
from model.pages.form import Form
from model.schema import Page


class Copies:
    def __init__(self, sheets: Sequence[SheetPages], taken: Collection[str]) -> None:
        """`taken` are the headings of the batch's other columns."""
        printed: dict[str, int] = {}  # how many numbered copies there are, by the form's code
        names: dict[str, str | None] = {}
        found = defaultdict[str, Counter[str | None]](Counter)
        for pages, form, _ in sheets:
            for part in form.parts:
                if part.printed and part.printed.copies:
                    code = part.printed.code
                    printed[code] = max(printed.get(code, 0), part.printed.copies)
                    names[code] = part.template
            if page := form.printed_page(pages[0]):
                found[page.code][pages[0].copy_id] += 1
        self.columns = [unused("copy", taken)] if printed else []
        self.roll_calls: dict[str, RollCall] = {}
        for code, count in printed.items():
            sheets_of = {f"#{n + 1}": found[code][f"#{n + 1}"] for n in range(count)}
            heading = unused(f"copy of {names[code]}", {*taken, *self.roll_calls})
            self.roll_calls[heading] = RollCall(
                twice=[copy for copy, times in sheets_of.items() if times > 1],
                never=[copy for copy, times in sheets_of.items() if not times],
            )

    def details(self, first: Page) -> dict[str, str]:
        """The column of a sheet that begins with this page, if it is a numbered copy."""
        copy = first.copy_id or ""
        return dict.fromkeys(self.columns, copy) if copy.startswith("#") else {}


def made_out_to(first: Page, form: Form) -> dict[str, str]:
    """The field and id of a sheet that begins with this page. They outlast the field's own page."""
    printed, copy = form.printed_page(first), first.copy_id
    if printed and printed.make_out and copy and not copy.startswith("#"):
        return {printed.make_out: copy}
    return {}
