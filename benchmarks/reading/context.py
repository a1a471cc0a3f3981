"""Whether a table's context does harm, and what it costs: python -m benchmarks.reading.context

It fails if a planted outlier is changed unflagged, if a total is found in a table that has none,
or if ten times the cells take more than twenty times as long.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from numpy.random import Generator

from benchmarks.reading.loading import load_page_reader, options
from model.arrays import Floats, corners_of
from model.data import mnist
from model.files.images import decode
from model.limits import PAGE_SIDE
from model.pages.context.page import apply_context
from model.pages.context.totals import find_totals
from model.pages.reader import PageReader
from model.schema import Alternative, Cell, Field, Line, Page, Reading, Table
from model.synthesis.page_canvas import Canvas
from model.synthesis.pages import GeneratedPage

# Each column's mean, standard deviation and decimals.
COLUMNS = (23, 1.5, 1), (3.5, 0.8, 1), (1.6, 0.3, 2), (140, 9, 0), (14, 2, 0)
USUAL_CELLS = 15
CELL, CELLS_ACROSS = (150, 56), 8


def outlier_of(text: str, rng: Generator) -> str:
    """A value far from the column that is one slip of the pen, or of the reader, from this one."""
    far_digit = str(rng.integers(6, 10))
    ways = [far_digit + text[1:], far_digit + text, f"-{text}"]
    if "." in text:
        ways.append(text.replace(".", ""))
    else:
        ways.append(f"{text[:-1]}.{text[-1]}")
    return str(rng.choice(ways))


def read_written(reader: PageReader, texts: Sequence[str], rng: Generator) -> list[Reading]:
    """Each text in a ruled cell, in digits that people wrote, as the ink alone reads."""
    sample, (width, height) = mnist.sample(), CELL
    places = (divmod(index, CELLS_ACROSS) for index in range(len(texts)))
    boxes = [((1 + x) * width, (1 + y) * height, width, height) for y, x in places]
    digits = [sample.frames[sample.labels == digit] for digit in range(10)]
    canvas = Canvas((CELLS_ACROSS + 2) * width, boxes[-1][1] + 2 * height, rng, digits)
    for text, box in zip(texts, boxes, strict=True):
        canvas.frame(box)
        canvas.write(text, box)
    picture = decode(GeneratedPage(canvas.pixels, {}).encoded(), PAGE_SIDE)
    fields = [Field(corners=corners_of(box)) for box in boxes]
    return [field.reading for field in reader.read_fields(picture, fields)]


def page_of(rows: Sequence[Sequence[Reading]]) -> Page:
    table = Table(len(rows), len(rows[0]))
    cells = (Cell(1, r + 1, c + 1) for r, c in product(range(table.rows), range(table.columns)))
    fields = [Field(c.name, cell=c, reading=rows[c.row - 1][c.column - 1]) for c in cells]
    return Page(state="read", fields=fields, tables=[table])


def planted(reader: PageReader, each: int, columns: int = len(COLUMNS)) -> Iterator[str]:
    """What became of each outlier. It stands alone among its column's usual cells."""
    rng = np.random.default_rng(0)
    for mean, deviation, decimals in COLUMNS[:columns]:
        texts = [
            f"{value:.{decimals}f}" for value in rng.normal(mean, deviation, USUAL_CELLS + each)
        ]
        texts[USUAL_CELLS:] = [outlier_of(text, rng) for text in texts[USUAL_CELLS:]]
        readings = read_written(reader, texts, rng)
        for text, ink in zip(texts[USUAL_CELLS:], readings[USUAL_CELLS:], strict=True):
            page = page_of([[reading] for reading in (*readings[:USUAL_CELLS], ink)])
            field = apply_context(page, (), reader.threshold).fields[-1]
            if field.text.replace(",", ".") == text:
                fate = "kept"
            else:
                fate = "misread" if field.text == ink.text else "changed"
            yield f"{fate} {'and flagged' if field.needs_review else 'unflagged'}"


def unrelated_values(rng: Generator) -> Floats:
    """A table with no totals, of a kind in which chance often makes one seem to hold."""
    shape = int(rng.integers(4, 40)), int(rng.integers(3, 20))
    levels: Floats = rng.choice([2, 20, 200], shape[1]) * rng.uniform(0.5, 1.5, shape[1])
    match rng.integers(8):
        case 0:  # marks
            return rng.integers(0, rng.choice([2, 4, 11, 101]), shape) * 1.0
        case 1:  # sparse counts
            return rng.poisson(rng.choice([0.3, 1, 3]), shape) * 1.0
        case 2:  # steady measurements
            return levels + rng.normal(0, rng.choice([0.05, 0.2, 1]), shape)
        case 3:  # drifting ones
            drift: Floats = rng.normal(0, rng.choice([0.05, 0.3]), shape).cumsum(axis=0)
            return levels + drift
        case 4:  # rain
            return rng.exponential(1, shape) * (rng.random(shape) < 0.4)
        case 5:  # able and weak pupils
            return (
                (rng.uniform(3, 10, (shape[0], 1)) + rng.normal(0, 0.7, shape)).clip(0, 10).round()
            )
        case 6:  # each column about as large as some others together
            return np.arange(1, shape[1] + 1) * 10 + rng.normal(0, 1, shape).round()
        case _:  # amounts
            return rng.lognormal(3, 1.5, shape)


def false_totals(tables: int) -> int:
    rng, found = np.random.default_rng(0), 0
    for _ in range(tables):
        values = unrelated_values(rng)
        values = values.T if rng.random() < 0.3 else values
        decimals = 0 if (values % 1 == 0).all() else rng.integers(3)
        found += bool(
            find_totals(0, [[f"{value:.{decimals}f}" for value in row] for row in values])
        )
    return found


def seconds_for(rows: int, columns: int) -> float:
    """The time to judge a table that is summed both ways, with a near call in every cell."""
    values = np.random.default_rng(0).integers(100, 400, (rows - 1, columns - 1))
    values = np.column_stack([values, values.sum(axis=1)])

    def reading(value: int) -> Reading:
        text, others = f"{value / 10:.1f}", (Alternative(f"{value / 10 + 6:.1f}", 0.15),)
        return Reading(
            text, "unsure", "low_confidence", 0.8, (Line(text, (0, 0, 1, 1), 0.8, others, ()),)
        )

    page = page_of([[*map(reading, row)] for row in (*values, values.sum(axis=0))])
    started = time.process_time()
    apply_context(page, (), 0.9)
    return time.process_time() - started


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--count", type=int, default=200, help="of outliers, and of tables")
    args = parser.parse_args()
    fates = Counter(planted(load_page_reader(args.weights), args.count // len(COLUMNS)))
    print(
        f"Of {fates.total()} planted outliers:",
        ", ".join(f"{n} {fate}" for fate, n in fates.most_common()),
    )
    false = false_totals(args.count)
    print(f"Of {args.count} tables with no totals, {false} were found to have one.")
    small, large = seconds_for(25, 12), seconds_for(100, 30)
    print(f"300 cells took {small:.2f} s, and 3,000 took {large:.2f} s.")
    sys.exit(bool(fates["changed unflagged"] or false or large > 20 * small))


if __name__ == "__main__":
    main()
