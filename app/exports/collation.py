"""Which pages make up which sheet, when some are missing, extra or out of order.

Filling each sheet in turn would let one lost page shift every later sheet. So all the ways of
cutting the batch are weighed, and the one with the fewest faults wins.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf

Part = int | None  # which of the form's templates a page is; None if it is none of them

_ACROSS_FILES = 1.5  # less than the two broken sheets that a scanner's split would otherwise make


@dataclass(frozen=True)
class Faults:
    missing: list[int]  # parts
    short: int  # how many of the pages with nothing to read are missing
    surplus: int  # pages that are no part, beyond those that the form has
    swapped: bool
    across_files: bool = False
    between_incomplete_sheets: bool = False  # and so it may be made of their pages

    @property
    def cost(self) -> float:
        """A surplus page is no further fault where it stands in for a missing part."""
        extra = max(self.surplus - len(self.missing), 0)
        cost = len(self.missing) + self.short + 0.9 * extra + 0.95 * self.swapped
        if self.across_files:  # only a sheet that is otherwise perfect may be
            return inf if cost else _ACROSS_FILES
        return cost


def collate(
    batch: Sequence[Part], parts: int, pages: int, file_boundaries: Collection[int] = ()
) -> list[tuple[slice, Faults]]:
    """Cut the batch into sheets of so many pages, of which `parts` have templates.

    How many of the others come before the first part is learnt from the batch. `file_boundaries`
    are the places where a file of several pages begins or ends.
    """
    if pages == 1:
        return [(slice(n, n + 1), _faults((part,), parts, 1, 0)) for n, part in enumerate(batch)]
    leads = range(pages - parts + 1)
    ways = (_best_cuts(tuple(batch), parts, pages, lead, file_boundaries) for lead in leads)
    sheets = min(ways, key=lambda sheets: sum(faults.cost for _, faults in sheets))
    lacking = [False, *(bool(faults.missing) for _, faults in sheets), False]
    return [
        (cut, replace(faults, between_incomplete_sheets=before and after and not faults.missing))
        for (cut, faults), before, after in zip(sheets, lacking, lacking[2:], strict=False)
    ]


def _best_cuts(
    batch: tuple[Part, ...], parts: int, pages: int, lead: int, file_boundaries: Collection[int]
) -> list[tuple[slice, Faults]]:
    @cache
    def judged(sheet: tuple[Part, ...], across_files: bool) -> tuple[float, Faults]:
        found = [part for part in sheet if part is not None]
        faults = replace(_faults(sheet, parts, pages, lead), across_files=across_files)
        # Other things being equal, a stray page belongs to the sheet before it.
        starts_late = all(part is None for part in sheet[: lead + 1])
        return faults.cost + 0.01 * starts_late if len(set(found)) == len(found) else inf, faults

    def between(start: int, end: int) -> tuple[float, Faults]:
        return judged(
            batch[start:end], any(place in file_boundaries for place in range(start + 1, end))
        )

    best: list[tuple[float, int]] = [(0, 0)]  # for each length of batch: its cost, and its last cut
    for end in range(1, len(batch) + 1):
        starts = range(max(end - 2 * pages, 0), end)
        best.append(min((best[start][0] + between(start, end)[0], start) for start in starts))
    cuts, end = [], len(batch)
    while end:
        cuts.append(slice(best[end][1], end))
        end = best[end][1]
    return [(cut, between(cut.start, cut.stop)[1]) for cut in reversed(cuts)]


def _faults(sheet: tuple[Part, ...], parts: int, pages: int, lead: int) -> Faults:
    found = [part for part in sheet if part is not None]
    spare = len(sheet) - len(found) - (pages - parts)
    early = sheet.index(found[0]) - lead if 0 in found else 0  # spare pages before the first part
    swapped = found != sorted(found) or early * (spare - early) < 0
    missing = [part for part in range(parts) if part not in found]
    return Faults(missing, max(-spare, 0), max(spare, 0), swapped)
