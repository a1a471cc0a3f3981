"""Read one line: gather the readers' opinions of its views, and settle on a string."""

from collections.abc import Sequence
from functools import partial
from operator import mul
from typing import NamedTuple

from model.arrays import Box, Floats, Pixels
from model.layout.baseline import Course
from model.layout.field_ink import FieldInk
from model.layout.lines import InkLine
from model.nets.reader_architecture import DIGITS, MARKS, OTHER
from model.reading import sdnn, segmentation, strips, trace
from model.reading.characters import has_unread_point, locate
from model.reading.checks import within_range
from model.reading.constraints import Constraints, Method
from model.reading.cuts import Pieces, cut
from model.reading.grammars import grammar_for
from model.reading.graph import Grammar, Path
from model.reading.interpretation import (
    Candidate,
    Opinion,
    best_path,
    rank,
    rank_within,
    with_second_witness,
)
from model.reading.network import Network
from model.reading.result import Alternative, Line
from model.reading.trace import Trace

_Look = tuple[float, float, float]  # the strip's stretch across and down, and its added slant
_SECOND_LOOKS = ((1.2, 1.1, -0.15), (0.9, 0.85, 0.0), (1.45, 1.25, 0.0))
_MOST_LOOKS = 4  # a picture's two views leave room for fewer second looks than a drawing's one
_SETTLED = 0.95  # a first look that is this sure is the only one
_SEGMENTATION_WEIGHT = 0.15
_MARK_RISK = 0.08

# How often a field is taken to break its constraints. The ink has to fit them by a good deal more
# than this, so a grammar can choose between two near readings but cannot force a far one.
_MISFIT = 0.03


class LineReading(NamedTuple):
    line: Line
    strip: Pixels
    doubt: str | None


class SeenLine(NamedTuple):
    field: FieldInk
    ink: InkLine
    course: Course
    views: list[Pixels]  # the strip of the picture, if there is one, and then that of the ink


def see(field: FieldInk, ink: InkLine, course: Course) -> SeenLine:
    views = [strips.of_ink(field, ink, course)]
    if field.picture is not None:
        views.insert(0, strips.of_picture(field, course, views[0]))
    return SeenLine(field, ink, course, views)


def first_looks(network: Network, lines: Sequence[SeenLine]) -> list[list[Floats]]:
    """The distances along each view of each line. They all go through the network together."""
    found = iter(network.distances([view for line in lines for view in line.views]))
    return [[next(found) for _ in line.views] for line in lines]


def read_line(
    network: Network,
    pen_network: Network | None,
    seen_line: SeenLine,
    first_look: list[Floats],
    constraints: Constraints,
    method: Method,
) -> LineReading:
    grammar = grammar_for(constraints)
    field, ink, course, seen = seen_line
    pieces = cut(seen[-1])
    of_ink = _opinions(network, seen, first_look, pieces, method)
    of_pen = _pen_opinions(pen_network, trace.of_line(field, ink, course), method)
    opinions = with_second_witness(of_ink, *of_pen) if of_pen else of_ink

    candidates, doubt = _candidates(opinions, grammar)
    candidates = [Candidate(*each) for each in within_range(candidates, constraints)]
    best = candidates[0]
    # The strip shows best where a character lies, but some strings only the pen network sees.
    path = best_path(of_ink, best.text) or best_path(of_pen, best.text)
    characters = locate(path, pieces, course, field, network) if path else ()

    text = best.text.replace(OTHER, "")
    height, width = ink.own.shape
    whole = field.box(ink.left, ink.top, ink.left + width, ink.top + height)
    box = union([character.box for character in characters] or [whole])
    line = Line(text, box, best.probability, _alternatives(candidates), characters)
    if doubt is None and OTHER in best.text:
        doubt = "stray_mark"
    if doubt is None and path and _may_lack_a_mark(candidates, path, pieces):
        doubt = "possible_separator"
    return LineReading(line, seen[0], doubt)


def union(boxes: Sequence[Box]) -> Box:
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    right, bottom = max(box[0] + box[2] for box in boxes), max(box[1] + box[3] for box in boxes)
    return left, top, right - left, bottom - top


def _opinions(
    network: Network, seen: list[Pixels], first_look: list[Floats], pieces: Pieces, method: Method
) -> list[Opinion]:
    def by_segmentation(weight: float) -> Opinion:
        graph = segmentation.interpretations(network, seen[-1], pieces)
        return Opinion(graph, weight)

    def by_sdnn(pairs: list[tuple[Pixels, _Look]]) -> list[Opinion]:
        found = network.distances([strips.stretched(view, *look) for view, look in pairs])
        return [
            Opinion(sdnn.interpretations(network, distances, partial(mul, 1 / look[0])), 1.0)
            for distances, (_, look) in zip(found, pairs, strict=True)
        ]

    if method == "segmentation":
        return [by_segmentation(1.0)]
    opinions = [Opinion(sdnn.interpretations(network, each, float), 1.0) for each in first_look]
    if rank(opinions)[0].probability < _SETTLED:
        looks = _SECOND_LOOKS[: _MOST_LOOKS - len(seen)]
        opinions += by_sdnn([(seen[0], look) for look in looks])
        if method == "combined":
            opinions.append(by_segmentation(_SEGMENTATION_WEIGHT * len(opinions)))
    return opinions


def _pen_opinions(network: Network | None, moved: Trace | None, method: Method) -> list[Opinion]:
    """One, for a drawing; the pen network is an SDNN."""
    if network is None or moved is None or method == "segmentation":
        return []
    [distances] = network.distances([moved.pixels])
    return [Opinion(sdnn.interpretations(network, distances, moved.x_at), 1.0)]


def _candidates(
    opinions: list[Opinion], grammar: Grammar | None
) -> tuple[list[Candidate], str | None]:
    free = rank(opinions)
    if grammar is None or not any(symbol in DIGITS for symbol in free[0].text):
        return free, None
    fitting, fit = rank_within(opinions, grammar)
    if not fitting:
        return free, "poor_fit"
    scale = 1 / (fit + _MISFIT * (1 - fit))
    candidates = [Candidate(text, min(1.0, share * scale)) for text, share in fitting]
    # A grammar may swap one digit for another, but may not quietly add or drop a separator.
    forced = fit < 5 * _MISFIT or _marks(fitting[0].text) != _marks(free[0].text)
    if forced:
        candidates.insert(1, free[0])
    return candidates, "poor_fit" if forced else None


def _marks(text: str) -> str:
    """The marks that bear on a number's value."""
    return "".join(symbol for symbol in text.replace(",", ".").rstrip(".") if symbol in ".-")


def _may_lack_a_mark(candidates: list[Candidate], path: Path, pieces: Pieces) -> bool:
    """1.6 taken for 16 is the worst mistake, so a small chance of it is enough for doubt."""
    read = len(_marks(candidates[0].text.rstrip(MARKS)))
    more = sum(p for text, p in candidates if len(_marks(text.rstrip(MARKS))) > read)
    return more > _MARK_RISK or has_unread_point(path, pieces)


def _alternatives(candidates: list[Candidate]) -> tuple[Alternative, ...]:
    shares: dict[str, float] = {}
    for text, probability in candidates:
        shares.setdefault(text.replace(OTHER, ""), probability)
    runners_up = sorted(list(shares.items())[1:], key=lambda item: -item[1])
    return tuple(
        Alternative(text, share) for text, share in runners_up[:4] if text and share > 1e-4
    )
