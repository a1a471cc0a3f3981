"""Draw how often a reader's numbers are right against its confidence, for each evaluated set.

python -m benchmarks.reading.reliability evaluation/report.json reliability.png
"""

import argparse
from pathlib import Path

from matplotlib.ticker import PercentFormatter

from model.evaluation.pictures import panels
from model.evaluation.reader_report import ReaderReport
from model.evaluation.reliability import reliability
from model.evaluation.scoring import DASH, NO_NUMBER

_FEWEST = 20  # readings in a band that is drawn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="report.json from `inkdigit evaluate`")
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    report = ReaderReport.model_validate_json(args.report.read_bytes())
    by_set = {
        name: [
            (f.confidence, f.right)
            for f in each.fields
            if f.text and f.confidence is not None and f.label not in (DASH, NO_NUMBER)
        ]
        for name, each in report.sets.items()
    }
    every = [reading for readings in by_set.values() for reading in readings]

    figure, [panel] = panels(size=(7.6, 5.4))
    panel.plot((0, 1), (0, 1), ":", color="grey")
    for name, readings in (*by_set.items(), ("all", every)):
        bands = [band for band in reliability(readings) if band.readings >= _FEWEST]
        style = {"color": "black", "linewidth": 2.5} if readings is every else {"linewidth": 1}
        if bands:
            x, y = [band.confidence for band in bands], [band.right for band in bands]
            panel.plot(x, y, ".-", label=name, **style)
    panel.set(xlabel="Confidence", ylabel="Read right", title=f"Reliability of {report.model}")
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside right upper", frameon=False, fontsize="small")
    figure.savefig(args.picture, dpi=110)

    for band in reliability(every):
        print(
            f"from {band.least:4.0%}: {band.readings:5} readings, "
            f"confidence {band.confidence:6.1%}, right {band.right:6.1%}"
        )


if __name__ == "__main__":
    main()
