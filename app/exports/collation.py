"""Which pages make up which sheet, when some are missing, extra or out of order.

Filling each sheet in turn would let one lost page shift every later sheet. So all the ways of
cutting the pile are weighed, and the one with the fewest faults wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from math import inf

Part = int | None  # which of the form's templates a page is; None if it is none of them


@dataclass(frozen=True)
class Faults:
    missing: list[int]  # parts
    short: int  # how many of the pages with nothing to read are missing
    surplus: int  # pages that are no part, beyond those that the form has
    swapped: bool

    @property
    def cost(self) -> float:
        """A surplus page is no further fault where it stands in for a missing part."""
        extra = max(self.surplus - len(self.missing), 0)
        return len(self.missing) + self.short + 0.9 * extra + 0.95 * self.swapped


def collate(pile: Sequence[Part], parts: int, pages: int) -> list[tuple[slice, Faults]]:
    """Cut the pile into sheets of so many pages, of which `parts` have templates.

    How many of the others come before the first part is learnt from the pile.
    """
    if pages == 1:
        return [(slice(n, n + 1), _faults((part,), parts, 1, 0)) for n, part in enumerate(pile)]
    ways = (_best_cuts(tuple(pile), parts, pages, lead) for lead in range(pages - parts + 1))
    return min(ways, key=lambda sheets: sum(faults.cost for _, faults in sheets))


def _best_cuts(
    pile: tuple[Part, ...], parts: int, pages: int, lead: int
) -> list[tuple[slice, Faults]]:
    faults = cache(partial(_faults, parts=parts, pages=pages, lead=lead))

    @cache
    def cost(sheet: tuple[Part, ...]) -> float:
        found = [part for part in sheet if part is not None]
        # Other things being equal, a stray page belongs to the sheet before it.
        starts_late = all(part is None for part in sheet[: lead + 1])
        return faults(sheet).cost + 0.01 * starts_late if len(set(found)) == len(found) else inf

    best: list[tuple[float, int]] = [(0, 0)]  # for each length of pile: its cost, and its last cut
    for end in range(1, len(pile) + 1):
        starts = range(max(end - 2 * pages, 0), end)
        best.append(min((best[start][0] + cost(pile[start:end]), start) for start in starts))
    cuts, end = [], len(pile)
    while end:
        cuts.append(slice(best[end][1], end))
        end = best[end][1]
    return [(cut, faults(pile[cut])) for cut in reversed(cuts)]


def _faults(sheet: tuple[Part, ...], parts: int, pages: int, lead: int) -> Faults:
    found = [part for part in sheet if part is not None]
    spare = len(sheet) - len(found) - (pages - parts)
    early = sheet.index(found[0]) - lead if 0 in found else 0  # spare pages before the first part
    swapped = found != sorted(found) or early * (spare - early) < 0
    missing = [part for part in range(parts) if part not in found]
    return Faults(missing, max(-spare, 0), max(spare, 0), swapped)
