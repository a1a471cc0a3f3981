"""Time photos of tables of more and more cells: taskset -c 0 python -m benchmarks.reading.tables

It fails if ten times the cells take more than ten times as long.
"""

import os
import statistics
import sys
from collections.abc import Callable

from benchmarks.reading.loading import load_page_reader, options
from model.files.images import decode
from model.limits import PAGE_SIDE
from model.pages.layouts import Tables
from model.pages.reader import PageReader
from model.pages.tables.finder import find_grids
from model.synthesis.page_photos import photographed
from model.synthesis.pages import table_page

SHAPES = (10, 8), (50, 16)


def seconds(work: Callable[[], object], runs: int) -> float:
    """The median processor time, with Tesseract's."""
    times = []
    for _ in range(runs):
        started = sum(os.times()[:4])
        work()
        times.append(sum(os.times()[:4]) - started)
    return statistics.median(times)


def measure(reader: PageReader, rows: int, columns: int, runs: int) -> float:
    photo = photographed(table_page(rows=rows, columns=columns)).encoded(".jpg")
    picture = decode(photo, PAGE_SIDE)
    [table] = reader.read(picture, [Tables()]).tables  # this run also compiles the networks
    if (found := (table.rows, table.columns)) != (rows, columns):
        sys.exit(f"A table of {rows} by {columns} was found as {found}.")
    grid = seconds(lambda: find_grids(picture), runs)
    whole = seconds(lambda: reader.read(decode(photo, PAGE_SIDE), [Tables()]), runs)
    print(f"{rows * columns} cells: {whole:.2f} s, of which {grid:.2f} s to find the grid")
    return whole


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    reader = load_page_reader(args.weights)
    small, large = (measure(reader, *shape, args.runs) for shape in SHAPES)
    print(f"Ten times the cells took {large / small:.1f} times as long.")
    sys.exit(large > 10 * small)


if __name__ == "__main__":
    main()
