"""`evaluate` and `reproduce`."""

import tempfile
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.destination import Overwrite, check_replaceable, new_files
from app.cli.output import AsJson, follow, percent, print_json, print_table, printable
from model.errors import BadInput
from model.progress import Work

if TYPE_CHECKING:
    from app.settings import Settings
    from model.evaluation.assessment import Assessment, Exam
    from model.nets.weights import Weights


def evaluate(
    model: Annotated[str, typer.Argument(help="NAME, NAME:VERSION, or a .safetensors file.")],
    labelled: Annotated[
        str,
        typer.Argument(
            metavar="SET",
            help="`mnist` for its test split, or your labelled set: a zip, a folder or JSON Lines.",
        ),
    ],
    output: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for the report and its pictures.")
    ] = Path("evaluation"),
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Measure a digit model: its error, confusion matrix, rejection curve and mistakes."""
    from app.settings import load_settings
    from model.evaluation import pictures
    from model.evaluation.assessment import assess
    from model.nets.classifier import Classifier

    settings = load_settings()
    weights = _weights(settings, model)
    classifier = Classifier(weights)
    names = ("report.json", "confusion.png", "rejection.png", "mistakes.png")
    with new_files(output, names, overwrite=overwrite) as (report, confusion, rejection, mistakes):
        exam = follow(_exam(settings, labelled))
        assessment = assess(classifier, weights.card.calibration, exam)
        report.write_text(assessment.model_dump_json(indent=1) + "\n", "utf-8")
        pictures.confusion_matrix(assessment).savefig(confusion, format="png")
        pictures.rejection_plot({"": assessment.rejection}).savefig(rejection, format="png")
        pictures.mistake_sheet(assessment).savefig(mistakes, format="png")
    if as_json:
        return print_json(assessment.model_dump(mode="json"))
    print_table((model, exam.name), _summary(assessment))
    return print(f"The report and its pictures are in {printable(str(output))}.")


def reproduce(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME...", help="Experiments, or `all`. With none, list them."),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="A minute or so each, on the bundled MNIST sample.")
    ] = False,
    output: Annotated[
        Path, typer.Option(file_okay=False, help="The folder for NAME.json and NAME.png.")
    ] = Path("results"),
    course_dir: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            help="The folder with the course's hw4_nnet_*.dat. Without it, points are generated.",
        ),
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Train again instead of using runs kept from before.")
    ] = False,
    page: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Then write a Markdown page of the folder's results."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Run published experiments, and set our figures beside the published ones."""
    from model.experiments.by_name import EXPERIMENTS, chosen
    from model.experiments.results_page import render_page

    if not names and not page:
        titles = {name: experiment.title for name, experiment in EXPERIMENTS.items()}
        return print_json(titles) if as_json else print_table(("name", "shows"), titles.items())

    experiments, documents = chosen(names or []), {}
    files = {name: (f"{name}.json", f"{name}.png") for name in experiments}
    for file in chain.from_iterable(files.values()):
        check_replaceable(output / file, overwrite=overwrite)
    with ExitStack() as stack:
        from app.jobs.planning import files_at_hand
        from app.settings import load_settings
        from model.experiments.lab import Lab

        if page:
            [draft] = stack.enter_context(new_files(page.parent, [page.name], overwrite=overwrite))
        settings = load_settings()
        runs_dir = settings.home / "experiments"
        if fresh:
            runs_dir = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        lab = Lab(files_at_hand(settings), runs_dir, quick, course_dir)
        for name, experiment in experiments.items():
            with new_files(output, files[name], overwrite=overwrite) as (table, picture):
                findings = follow(experiment.run(lab)).save(table, picture, quick=quick)
            documents[name] = findings.model_dump(mode="json")
            if not as_json:
                print(f"{experiment.title}\n{findings.method}\n")
                for columns, *rows in (each.as_text() for each in findings.tables):
                    print_table(columns, rows)
                print(printable(f"\nWrote {output / name}.json and .png\n"), flush=True)
        if page:
            draft.write_text(render_page(output, page.parent), "utf-8")
    return print_json(documents) if as_json else None


def _weights(settings: "Settings", model: str) -> "Weights":
    from app.bootstrap import open_store
    from app.store.models import parse_reference
    from model.nets.weights import Weights

    if model.endswith(".safetensors"):
        return Weights.from_bytes(Path(model).read_bytes())
    with closing(open_store(settings)) as store:
        return store.models.weights(store.models.find(*parse_reference(model)))


def _exam(settings: "Settings", labelled: str) -> Work["Exam"]:
    from app.jobs.planning import files_at_hand
    from model.data import mnist
    from model.data.labelled import read_labelled
    from model.evaluation.assessment import Exam

    if labelled.lower() == "mnist":
        sources = files_at_hand(settings)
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
