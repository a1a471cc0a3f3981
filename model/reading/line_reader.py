"""Read one line: gather the readers' opinions of its views, and settle on a string."""

from collections.abc import Sequence
from typing import NamedTuple

from model.arrays import Box, Pixels
from model.nets.reader_architecture import DIGITS, OTHER
from model.reading import sdnn, segmentation, views
from model.reading.characters import locate
from model.reading.constraints import Method
from model.reading.course import Course
from model.reading.field import Field
from model.reading.graph import Grammar
from model.reading.interpretation import Candidate, Opinion, best_path, rank, rank_within
from model.reading.lines import InkLine
from model.reading.network import Network
from model.reading.pieces import Pieces, cut
from model.reading.result import Alternative, Line

# Second looks, as (across, down, slant). The first look is at the strip as it is.
_LOOKS = ((1.22, 1.0, 0.0), (0.82, 0.9, 0.0), (1.05, 1.08, 0.25))
_SETTLED = 0.995  # a first look that is this sure is the only one
_SEGMENTATION_WEIGHT = 0.15
_PICTURE_WEIGHT = 2.0

# How often a field is taken to break its constraints. The ink has to fit them by a good deal more
# than this, so a grammar can choose between two near readings but cannot force a far one.
_MISFIT = 0.03
_FAR = 16.0  # under a grammar, arcs up to this penalty are kept, to find the nearest fit


class LineReading(NamedTuple):
    line: Line
    strip: Pixels
    doubt: str | None


class _View(NamedTuple):
    strip: Pixels
    weight: float


def read_line(
    network: Network,
    field: Field,
    ink: InkLine,
    course: Course,
    grammar: Grammar | None,
    method: Method,
) -> LineReading:
    strip = views.of_ink(field, ink, course)
    seen = [_View(strip, 1.0)]
    if field.picture is not None:
        seen.insert(0, _View(views.of_picture(field, course, strip), _PICTURE_WEIGHT))
    pieces = cut(strip)
    opinions = _opinions(network, seen, pieces, method, _FAR if grammar else sdnn.NEGLIGIBLE)

    candidates, doubt = _candidates(opinions, grammar)
    best = candidates[0]
    path = best_path(opinions, best.text)
    characters = locate(path, pieces, course, field, network) if path else ()

    text = best.text.replace(OTHER, "")
    height, width = ink.own.shape
    whole = field.box(ink.left, ink.top, ink.left + width, ink.top + height)
    box = union([character.box for character in characters] or [whole])
    line = Line(text, box, best.probability, _alternatives(candidates), characters)
    return LineReading(line, seen[0].strip, doubt or ("stray_mark" if OTHER in best.text else None))


def union(boxes: Sequence[Box]) -> Box:
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    right, bottom = max(box[0] + box[2] for box in boxes), max(box[1] + box[3] for box in boxes)
    return left, top, right - left, bottom - top


def _opinions(
    network: Network, seen: list[_View], pieces: Pieces, method: Method, negligible: float
) -> list[Opinion]:
    def by_segmentation(weight: float) -> Opinion:
        graph = segmentation.interpretations(network, seen[-1].strip, pieces, negligible)
        return Opinion(graph, weight)

    def by_sdnn(looks: Sequence[tuple[float, float, float]]) -> list[Opinion]:
        pairs = [(view, look) for view in seen for look in looks]
        found = network.distances([views.stretched(view.strip, *look) for view, look in pairs])
        return [
            Opinion(sdnn.interpretations(network, distances, look[0], negligible), view.weight)
            for distances, (view, look) in zip(found, pairs, strict=True)
        ]

    if method == "segmentation":
        return [by_segmentation(1.0)]
    opinions = by_sdnn([(1.0, 1.0, 0.0)])
    if rank(opinions)[0].probability < _SETTLED:
        opinions += by_sdnn(_LOOKS)
        if method == "combined":
            opinions.append(by_segmentation(_SEGMENTATION_WEIGHT * sum(o.weight for o in opinions)))
    return opinions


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
    return "".join(symbol for symbol in text.replace(",", ".") if symbol in ".-")


def _alternatives(candidates: list[Candidate]) -> tuple[Alternative, ...]:
    shares: dict[str, float] = {}
    for text, probability in candidates:
        shares.setdefault(text.replace(OTHER, ""), probability)
    runners_up = sorted(list(shares.items())[1:], key=lambda item: -item[1])
    return tuple(
        Alternative(text, share) for text, share in runners_up[:4] if text and share > 1e-4
    )
