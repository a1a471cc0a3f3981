"""`evaluate` for a reader: one table of figures, a report, and a sheet of misses for each set."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from app.cli.destination import new_files
from app.cli.flags import checked
from app.cli.inputs import name_of
from app.cli.output import Row, follow, percent, print_json, print_table, printable, tell
from app.serving.requests import ReaderOptions
from model.detection.detector import shipped_detector
from model.errors import BadInput
from model.evaluation.baseline import changed_readings, worse_figures
from model.evaluation.pictures import miss_sheet
from model.evaluation.reader_report import ReaderReport, SetReport, measure
from model.evaluation.scoring import Figures
from model.evaluation.sets import find_sets
from model.nets.weights import Weights
from model.pages.reader import PageReader
from model.reading.recogniser import Recogniser

_REPORT = "report.json"
_COLUMNS = ("set", "fields", "numbers", "right", "accepted", "silent", "empty blank", "CPU seconds")


def evaluate_reader(
    model: str,
    weights: Weights,
    given: Sequence[str],
    output: Path,
    overwrite: bool,
    baseline: Path | None,
    digits_only: Sequence[str],
    method: str | None,
    as_json: bool,
) -> None:
    sets = _sets_by_name(given)
    if unknown := set(digits_only) - sets.keys():
        raise BadInput(f"--digits-only: {min(unknown)} is none of the sets {', '.join(sets)}.")
    earlier = baseline and _read_baseline(baseline, output)
    report = ReaderReport(model=model, method=checked(ReaderOptions, method=method).method, sets={})
    reader = PageReader(shipped_detector(), Recogniser(weights), report.method)
    names = [_REPORT, *(f"misses-{name}.png" for name in sets)]
    with new_files(output, names, overwrite=overwrite) as (report_file, *sheets):
        for (name, path), sheet in zip(sets.items(), sheets, strict=True):
            result = follow(measure(reader, path, "digits" if name in digits_only else None))
            report.sets[name] = result
            if result.error:
                tell(f"{name} cannot be read: {result.error}")
            for warning in result.warnings:
                tell(f"{name}: {warning}")
            miss_sheet(result.fields).savefig(sheet, format="png")
        if all(result.error for result in report.sets.values()):
            raise BadInput("No set could be read.")
        report_file.write_text(report.model_dump_json(indent=1) + "\n", "utf-8")

    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        print_table(_COLUMNS, (row for item in report.sets.items() for row in _rows(*item)))
        print(printable(f"The report and the misses are in {output}."), flush=True)
    if earlier:
        _hold_to(earlier, report)
    elif unread := [name for name, result in report.sets.items() if result.error]:
        raise BadInput(f"Not every set could be read: {', '.join(unread)}.")


def _sets_by_name(given: Sequence[str]) -> dict[str, Path]:
    sets: dict[str, Path] = {}
    for path in map(Path, given):
        if not path.exists():
            raise BadInput(f"There is no {path}. Give a labelled set, or a folder of them.")
        for found in find_sets(path):
            name = name_of(Path(found.absolute().name))
            if sets.setdefault(name, found) != found:
                raise BadInput(f"{sets[name]} and {found} have the same name. Rename one.")
    return sets


def _read_baseline(folder: Path, output: Path) -> ReaderReport:
    if folder.resolve() == output.resolve():
        raise BadInput("This run would replace its baseline. Name another folder with --output.")
    try:
        return ReaderReport.model_validate_json((folder / _REPORT).read_bytes())
    except ValidationError:
        raise BadInput(f"{folder / _REPORT} is not a reader's report.") from None


def _rows(name: str, result: SetReport) -> Iterator[Row]:
    def cells(figures: Figures) -> Row:
        shares = figures.right, figures.accepted, figures.silent, figures.empty_blank
        return figures.fields, figures.numbers, *map(percent, shares)

    yield name, *cells(result.figures), "not read" if result.error else result.seconds
    for kind, figures in result.kinds.items():
        yield f"  {kind}", *cells(figures), None


def _hold_to(earlier: ReaderReport, report: ReaderReport) -> None:
    """Raises if a figure is worse. A set that neither run could read is no worse."""
    if not (shared := [name for name in report.sets if name in earlier.sets]):
        raise BadInput(f"The baseline has none of these sets, only {', '.join(earlier.sets)}.")
    if alone := report.sets.keys() ^ earlier.sets.keys():
        tell(f"In only one of the two runs, and not compared: {', '.join(sorted(alone))}.")
    changes, losses = [], []
    for name in shared:
        old, new = earlier.sets[name], report.sets[name]
        changes += [f"{name}: {line}" for line in changed_readings(old, new)]
        losses += [f"Worse: {name}: {line}" for line in worse_figures(old, new)]
    tell("\n".join(changes + losses) or "Every reading is as in the baseline.")
    if losses:
        raise BadInput(f"{len(losses)} of the figures got worse than in the baseline.")
