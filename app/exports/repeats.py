"""Find the sheets that are one paper read twice, such as a photo and its resized copy."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

DIGIT_CHANCE = 0.2  # that two writers put the same digit in one place: some are commoner
FALSE_ALARM = 0.01  # the chance of flagging any two different sheets of a batch
FEWEST_PAIRS = 10  # a smaller batch says too little about what is usual to need less evidence
MAY_DIFFER = 0.25  # the share of written fields that two readings of one paper may disagree on
MAY_SURELY_DIFFER = 0.02  # of those, the share that neither reading was in doubt about
RUN = 4  # sheets are compared only if so many neighbouring fields agree
CANDIDATES = 4  # comparisons for each sheet, which keeps the time linear


class Written(NamedTuple):
    """What a field holds."""

    read: str
    label: str | None = None
    doubtful: bool = False  # as it was read, whatever the label

    @property
    def final(self) -> str:
        return self.read if self.label is None else self.label


Fields = Mapping[str, Written]

BLANK = Written("")
NO_EVIDENCE = Written("", doubtful=True)  # for print, and for a total, which its parts imply


def find_repeats(sheets: Mapping[str, Fields]) -> dict[str, str]:
    """For each sheet that has the same writing as another, against all chance: that other's id."""
    usual = _Frequencies(sheets)
    pairs = max(len(sheets) * (len(sheets) - 1) / 2, FEWEST_PAIRS)
    repeats: dict[str, str] = {}
    last_with: dict[int, str] = {}
    for id, fields in sheets.items():
        runs = dict(_runs(fields))
        votes = Counter[str]()
        for run in (run for run in runs if run in last_with):
            votes[last_with[run]] += runs[run]
        for other, _ in votes.most_common(CANDIDATES):
            shared = _shared_texts(fields, sheets[other])
            if shared and pairs * usual.chance(shared, id, other) < FALSE_ALARM:
                repeats.setdefault(id, other)
                repeats.setdefault(other, id)
        last_with |= dict.fromkeys(runs, id)
    return repeats


class _Frequencies:
    """How often each field holds each text. Equal sheets count once, lest copies seem usual."""

    def __init__(self, sheets: Mapping[str, Fields]) -> None:
        self._sheets = sheets
        distinct = {hash(_content(fields)): fields for fields in sheets.values()}.values()
        self._names = Counter(chain.from_iterable(distinct))
        self._texts = Counter(chain.from_iterable(map(_content, distinct)))

    def chance(self, texts: Mapping[str, str], *ids: str) -> float:
        """That these sheets have the texts in common by accident, judging by the other sheets.

        A text is no rarer than its digits make it, nor than it is on the sheet itself.
        """
        own = {_content(self._sheets[id]) for id in ids}
        on_sheet, chance = Counter(texts.values()), 1.0
        for name, text in texts.items():
            others = self._texts[name, text] - sum((name, text) in content for content in own)
            chance *= max(
                others / max(self._names[name] - len(own) + 1, 1),
                DIGIT_CHANCE ** sum(map(str.isdigit, text)),
                (on_sheet[text] - 1) / len(texts),
            )
        return chance


def _content(fields: Fields) -> frozenset[tuple[str, str]]:
    return frozenset((name, _plain(each.final)) for name, each in fields.items() if each.final)


def _runs(fields: Fields) -> Iterator[tuple[int, int]]:
    """A hash and a length for the whole sheet and each run of fields, as read and as corrected."""
    names = sorted(fields)
    for run in (names, *(names[start : start + RUN] for start in range(0, len(names), RUN))):
        for texts in ([fields[n].read for n in run], [fields[n].final for n in run]):
            if any(texts):
                yield hash((*run, *map(_plain, texts))), len(run)


def _shared_texts(one: Fields, other: Fields) -> dict[str, str]:
    """By field; none if the two differ by more than misreadings explain."""
    shared, differing, surely = {}, 0, 0
    for name in one.keys() | other.keys():
        a, b = one.get(name, BLANK), other.get(name, BLANK)
        theirs = _plain(b.final), _plain(b.read)
        common = [text for text in (_plain(a.final), _plain(a.read)) if text in theirs]
        if not common:
            differing += 1
            surely += not (a.doubtful or b.doubtful) or None not in (a.label, b.label)
        elif common[0]:
            shared[name] = common[0]
    written = len(shared) + differing
    alike = differing <= MAY_DIFFER * written and surely <= MAY_SURELY_DIFFER * written
    return shared if alike else {}


def _plain(text: str) -> str:
    """A point is easily read as a comma, and a closing mark easily missed."""
    return text.replace(",", ".").rstrip(".-")
