"""`evaluate`: a digit model or a reader, on labelled sets."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import parameters as p
from app.cli.destination import Overwrite, new_files
from app.cli.output import AsJson, follow, percent, print_json, print_table, printable
from model.errors import BadInput
from model.progress import Work

if TYPE_CHECKING:
    from model.evaluation.assessment import Assessment, Exam
    from model.nets.weights import Weights


def evaluate(
    model: Annotated[str, typer.Argument(help="NAME, NAME:VERSION, or a .safetensors file.")],
    sets: Annotated[
        list[str],
        typer.Argument(
            metavar="SET...",
            help="Your labelled set: a zip, a folder or JSON Lines. A digit model also takes "
            "`mnist`, for its test split, and a reader several sets or a folder of them.",
        ),
    ],
    output: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for the report and its pictures.")
    ] = Path("evaluation"),
    overwrite: Overwrite = False,
    baseline: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="A reader's earlier --output. List what changed, and fail if a figure is worse.",
        ),
    ] = None,
    digits_only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="The labels of this set leave out separators. Repeatable."
        ),
    ] = None,
    method: p.Method = None,
    as_json: AsJson = False,
) -> None:
    """Measure a digit model on digits, or a reader on fields, forms and tables."""
    from app.cli.offline import load_model

    _, weights = load_model(model)
    if weights.card.task == "reader":
        from app.cli.reader_evaluation import evaluate_reader

        return evaluate_reader(
            model, weights, sets, output, overwrite, baseline, digits_only or [], method, as_json
        )
    if len(sets) > 1 or baseline or digits_only or method:
        raise typer.BadParameter(
            "several sets, --baseline, --digits-only and --method are for a reader."
        )
    return _evaluate_digits(model, weights, sets[0], output, overwrite, as_json)


def _evaluate_digits(
    model: str, weights: "Weights", labelled: str, output: Path, overwrite: bool, as_json: bool
) -> None:
    from model.evaluation import pictures
    from model.evaluation.assessment import assess
    from model.nets.classifier import Classifier

    classifier = Classifier(weights)
    names = ("report.json", "confusion.png", "rejection.png", "mistakes.png")
    with new_files(output, names, overwrite=overwrite) as (report, confusion, rejection, mistakes):
        exam = follow(_exam(labelled))
        assessment = assess(classifier, weights.card.calibration, exam)
        report.write_text(assessment.model_dump_json(indent=1) + "\n", "utf-8")
        pictures.confusion_matrix(assessment).savefig(confusion, format="png")
        pictures.rejection_plot({"": assessment.rejection}).savefig(rejection, format="png")
        pictures.mistake_sheet(assessment).savefig(mistakes, format="png")
    if as_json:
        return print_json(assessment)
    print_table((model, exam.name), _summary(assessment))
    return print(f"The report and its pictures are in {printable(str(output))}.")


def _exam(labelled: str) -> Work["Exam"]:
    from app.jobs.planning import files_at_hand
    from app.settings import load_settings
    from model.data import mnist
    from model.data.labelled import read_labelled
    from model.evaluation.assessment import Exam

    if labelled.lower() == "mnist":
        sources = files_at_hand(load_settings())
        yield from mnist.download(sources.mnist_dir, sources.mnist_mirrors)
        return Exam.of_frames("mnist_test", mnist.load(sources.mnist_dir, "test"))
    path = Path(labelled)
    if not path.exists():
        raise BadInput(f"There is no {path}. Give `mnist`, or the path of a labelled set.")
    return (yield from Exam.of_examples(printable(path.resolve().name), read_labelled(path)))


def _summary(assessment: "Assessment") -> list[tuple[str, object]]:
    others = assessment.non_digits
    rows: list[tuple[str, object]] = [
        ("Digits", assessment.samples),
        ("Error", percent(assessment.error)),
        ("95% interval", "{:.2%} to {:.2%}".format(*assessment.interval)),
        ("No ink found, counted as wrong", len(assessment.no_ink)),
        ("Accepted", percent(assessment.accepted)),
        ("Wrong among accepted", percent(assessment.wrong_among_accepted)),
    ]
    if others.samples:
        rows += [
            ("Other labels, kept apart", others.samples),
            ("Of those, accepted", others.accepted),
        ]
    return rows
