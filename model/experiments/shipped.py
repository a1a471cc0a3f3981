"""The weights that ship, measured from their files."""

from collections.abc import Iterable

from model.digests import digest_of
from model.evaluation.report import Report
from model.experiments.lab import Lab, measured
from model.experiments.outcome import Outcome, ResultTable, Row
from model.experiments.plots import error_chart
from model.nets.classifier import Classifier
from model.nets.weights import Weights
from model.pretrained import shipped
from model.progress import Work, Working

# The nearest published network: the paper's with distortions, and scikit-learn's for the last.
_PUBLISHED = {"lenet5": 0.008, "lenet5-mnist": 0.008, "nnet": 0.0245, "nnet-16-5": 0.062}


def shipped_reports(lab: Lab, names: Iterable[str]) -> Work[dict[str, Report]]:
    _, test = yield from lab.digits()
    reports = {}
    for name in names:
        yield Working(f"measuring {name}", 0, 0)
        classifier = Classifier(Weights.from_bytes(shipped()[name].read_bytes()))
        reports[name] = Report.of("test", test, classifier.distances(test.frames))
    return reports


def shipped_models(lab: Lab) -> Work[Outcome]:
    reports = yield from shipped_reports(lab, _PUBLISHED)
    rows: list[Row] = []
    for name, report in reports.items():
        file = shipped()[name].read_bytes()
        size = sum(array.size for array in Weights.from_bytes(file).params.values())
        rows.append(
            {
                "Model": name,
                "Parameters": size,
                "Published": _PUBLISHED[name],
                **measured(report),
                "SHA-256 begins": digest_of(file)[:12],
            }
        )
    caveat = ", which they have learnt from" if lab.quick else ""
    return Outcome(
        f"The files in model/pretrained, on {lab.test_set}{caveat}.",
        [ResultTable(rows=rows)],
        error_chart(reports, _PUBLISHED),
    )
