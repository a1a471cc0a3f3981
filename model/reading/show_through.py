"""Tell pale pencil from writing that shows through from the back of the sheet.

One field cannot show which it is, since a mirrored 80 is a fine 08. A page's pale fields together
can: pencil reads better as it stands, and the back's writing reads better in a mirror.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import starmap
from statistics import median

from model.reading.evidence import LineReading
from model.reading.rescoring import Candidate
from model.reading.strips import Strip
from model.reading.verdicts import Draft
from model.schema import BLANK

_PALE = 0.4  # of the optical density of the page's full ink
_FAINT = 0.2  # an optical density; a ballpoint has 0.3 or more
_TRACE = -2  # log-odds of being ink
_FEWEST_DARK = 3  # fields that show what full ink is
_BEYOND_CHANCE = 2  # standard errors
_PLAINLY_BETTER = 0.3  # a field whose legibility falls by more in a mirror is never called blank

BestNumbers = Callable[[Sequence[Strip]], list[Candidate]]


def without_show_through(
    drafts: list[Draft], lines: Sequence[Sequence[LineReading]], best_numbers: BestNumbers
) -> list[Draft]:
    """The drafts of a page's fields, of which the pale ones stand, or are blank, or are doubted."""
    strips = {
        index: max((line.strip for line in found), key=lambda strip: strip.density)
        for index, found in enumerate(lines)
        if found and not drafts[index].reading.printed
    }
    numbers = sorted(strip.density for i, strip in strips.items() if drafts[i].reading.lines)
    if len(numbers) <= _FEWEST_DARK:
        return drafts
    full = numbers[-max(_FEWEST_DARK, len(numbers) // 10)]
    pale = [index for index, strip in strips.items() if strip.density < _PALE * full]

    def read(indices: list[int], view: Callable[[Strip], Strip]) -> list[tuple[Candidate, ...]]:
        plain = [strips[index] for index in indices]
        return list(zip(best_numbers(plain), best_numbers([*map(view, plain)]), strict=True))

    leads = [plain.probability - other.probability for plain, other in read(pale, _mirrored)]
    lead = sum(leads) / (math.hypot(*leads) or 1)
    each = list(zip(pale, leads, strict=True))
    either_way = {index for index, own in each if own < _PLAINLY_BETTER}
    blank, doubted = set[int](), either_way if lead <= _BEYOND_CHANCE else set()
    if lead < -_BEYOND_CHANCE:
        darkest = 1.5 * median(strips[index].density for index, own in each if own < 0)
        blank = {index for index in either_way if strips[index].density < darkest}
        dark = sorted(strips.keys() - {*pale})
        views = zip(dark, read(dark, _without_pale_ink), strict=True)
        doubted = {*pale, *(index for index, (plain, other) in views if plain.text != other.text)}

    def judged(index: int, draft: Draft) -> Draft:
        if index in blank:
            return Draft(replace(BLANK, original=draft.reading.original), [])
        if index in doubted and draft.reading.lines:
            return draft._replace(reading=draft.reading.doubted("pale_ink"))
        # On a carbon copy the detector sees some entries only as a trace.
        if full < _FAINT and draft.may_be_blank and draft.evidence[0]["ink_peak"] > _TRACE:
            return draft._replace(may_be_blank=False)
        return draft

    return list(starmap(judged, enumerate(drafts)))


def _mirrored(strip: Strip) -> Strip:
    return replace(strip, features=strip.features[:, ::-1])


def _without_pale_ink(strip: Strip) -> Strip:
    features = strip.features.copy()
    features[~strip.dark, :-1] = 0  # the last channel is the field's box
    return replace(strip, features=features)
