"""What a column's numbers have in common: their form, and their spread. Each is a `Term`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple, Self, TypeVar

import numpy as np

from model.arrays import Floats
from model.pages.context.ink import UNLISTED, candidates_of
from model.pages.sums import decimals_in
from model.reading.rescoring import Candidate, Term, rescore
from model.reading.value import values_of, without_guards
from model.schema import UNCONSTRAINED, Constraints, Field
from model.verdict import NEAR_CALL

T = TypeVar("T")
Ink = Sequence[Candidate]
Form = tuple[str, int]  # a text's signs and separators, and how many digits follow its last point

POOR_FIT = 0.25

_NUMBER = re.compile(r"[-+(<>]?[-.,/:½¼¾]*[0-9][-0-9.,/:+%½¼¾)]*")
_FEWEST = 5  # numbers, to learn anything from
_FEWEST_TO_BE_FAR = 8
_FEWEST_FAINT = 3  # points, for the column to be known for them
_MOST = 200  # numbers are enough to learn from, and keep the time linear
_LEAST_WITH_VALUE = 0.75  # or the column is of dates, times or the like, and has no spread
_ROUNDS = 8  # of expectation and maximisation
_FAR = 4  # kernel widths
_LEAST_UNLISTED_FIT = 0.2  # some misreadings are nothing like the text
_NARROWEST = 2  # a kernel's width, in units of the last digit


class Forms:
    """How often each form is written: 27.6 and .5 have one form, and 276, -2.7 and 2.76 others.

    Each field's candidates are weighed by the shares so far, so a point that is faint in every
    row still comes out as the rule.
    """

    def __init__(self, inks: Sequence[Ink]) -> None:
        fields = [*map(_by_form, inks)]
        self._counts = {form: 1.0 for field in fields for form in field}
        for _ in range(_ROUNDS):
            counts, self._counts = self._counts, dict.fromkeys(self._counts, 0.0)
            for field in fields:
                total = sum(counts[form] * share for form, share in field.items()) or 1
                scale = sum(field.values()) / total  # a scrap counts for little
                for form, share in field.items():
                    self._counts[form] += scale * counts[form] * share
        usual, self._most = max(self._counts.items(), key=itemgetter(1))
        _, self.decimals = usual
        # Where the column's other points are plain to see, one that is not may not be there.
        shares = (field.get(usual, 0) / (sum(field.values()) or 1) for field in fields)
        unclear = sum(NEAR_CALL < share < 1 - NEAR_CALL for share in shares)
        self.has_faint_points = unclear >= max(_FEWEST_FAINT, len(fields) / 10)
        self.term = Term(self._fit)

    def _fit(self, text: str) -> float:
        count = self._most if text == UNLISTED else self._counts.get(form_of(text), 0)
        return (count + 0.5) / (self._most + 0.5)


class Spread:
    """A kernel density of the values. Kernels widen away from the middle, to suit a long tail."""

    def __init__(self, values: Sequence[float], decimals: int) -> None:
        self._values, self._unit = np.array(values), 10.0**-decimals
        low, middle, high = np.percentile(self._values, (25, 50, 75))
        least = max((high - low) / 1.35, _NARROWEST * self._unit)
        self._widths = np.maximum(abs(self._values - middle) / 2, least)
        self._usual = float(np.median(self._density(self._values)))
        self.fit, self._unlisted_fit = cache(self._fit), cache(self._fit_of_misreadings)

    def term(self, likeliest: str) -> Term:
        """An unlisted text is taken to be the likeliest one with a digit changed, added or lost."""
        return Term(
            lambda text: self._unlisted_fit(likeliest) if text == UNLISTED else self.fit(text)
        )

    def is_far(self, text: str) -> bool:
        """Whether hardly any other value comes near. A few misreadings cannot shield each other."""
        if (value := _value(text)) is None or len(self._values) < _FEWEST_TO_BE_FAR:
            return False
        near = np.count_nonzero(abs(value - self._values) < _FAR * self._widths)
        return bool(near <= 1 + len(self._values) // 10)

    def _fit(self, text: str) -> float:
        value = _value(text)
        return 0 if value is None else min(self._density(np.array([value])).item() / self._usual, 1)

    def _fit_of_misreadings(self, text: str) -> float:
        """The mean fit of the texts that may be misread as this one."""
        if (value := _value(text)) is None:
            return 1
        digits = np.array(list(re.sub(r"\D", "", text)[::-1] or "0"), int)
        steps = (np.arange(10) - digits[:, None]) * 10.0 ** np.arange(len(digits))[:, None]
        swapped = value + np.copysign(10.0 ** -decimals_in(text), value) * steps[steps != 0]
        values = np.concatenate([(value * 10, value / 10), swapped])
        fits = np.minimum(self._density(values) / self._usual, 1)
        return max(float(fits[:2].mean() + 2 * fits[2:].mean()) / 3, _LEAST_UNLISTED_FIT)

    def _density(self, values: Floats) -> Floats:
        """By Student's t with three degrees of freedom, less its constant."""
        distances = (values[:, None] - self._values) / self._widths
        return np.asarray(1 / (1 + distances**2 / 3) ** 2 @ (1 / self._widths))


class Column(NamedTuple):
    """What a field is expected to hold, from others of its kind. Either part may be unknown."""

    forms: Forms | None = None
    spread: Spread | None = None

    @classmethod
    def of_inks(cls, inks: Sequence[Ink]) -> Self:
        """With forms alone, since the spread is of the values that those make likeliest."""
        return cls(Forms(_sample(inks)) if len(inks) >= _FEWEST else None)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        texts = _sample([text for text in texts if _NUMBER.fullmatch(text)])
        inks = [(Candidate(text, 1), Candidate(UNLISTED, 0)) for text in texts]
        return cls.of_inks(inks).with_spread_of(texts)

    def with_spread_of(self, texts: Sequence[str]) -> Self:
        texts = _sample(texts)
        values = [value for value in map(_value, texts) if value is not None]
        if not self.forms or len(values) < max(_FEWEST, _LEAST_WITH_VALUE * len(texts)):
            return self
        return self._replace(spread=Spread(values, self.forms.decimals))

    def is_unusual(self, text: str) -> bool:
        """Far from the other values; or apart from them and of another form, as 1.4 among 14s."""
        if not (self.forms and self.spread):
            return False
        is_odd = max(self.forms.term.fit(text), self.spread.fit(text)) < POOR_FIT
        return is_odd or self.spread.is_far(text)

    def ink_of(self, field: Field) -> list[Candidate]:
        return candidates_of(field, self.forms.decimals if self.forms else 0)

    def rescore(self, ink: Ink) -> list[Candidate]:
        found = rescore(ink, [self.forms.term] if self.forms else [])
        return rescore(found, [self.spread.term(best_of(found))] if self.spread else [])


def best_of(ink: Ink) -> str:
    return max(ink[:-1], key=lambda candidate: candidate.probability).text


def holds_number(field: Field) -> bool:
    """Whether the field holds one line of digits, in its right place."""
    return bool(_NUMBER.fullmatch(field.text)) and not field.doubt


def is_measured(constraints: Constraints) -> bool:
    """Whether a field's like have anything to add to its constraints."""
    is_known = constraints.choices or constraints.checksum or constraints.boxes
    return not is_known and constraints.format in (None, "digits", "integer", "decimal")


@lru_cache(maxsize=4096)
def form_of(text: str) -> Form:
    text = without_guards(text, UNCONSTRAINED)
    return re.sub("[0-9]", "", text).replace(",", "."), decimals_in(text)


@lru_cache(maxsize=4096)
def _value(text: str) -> float | None:
    return next(iter(values_of(text, UNCONSTRAINED)), None)


def _by_form(ink: Ink) -> dict[Form, float]:
    shares = defaultdict[Form, float](float)
    for text, share in ink[:-1]:
        shares[form_of(text)] += share
    return shares


def _sample(items: Sequence[T]) -> Sequence[T]:
    return items[:: len(items) // _MOST + 1]
