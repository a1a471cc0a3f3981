"""Fine-tune on one in four images of a labelled set, and score the others before and after.

python -m benchmarks.reading.finetune SET MNIST_DIR TRAIN_DIR. The weights are thrown away.
"""

import csv
import io
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.reading.loading import options
from model.data.labelled import Example, read_labelled
from model.detection.detector import shipped_detector
from model.evaluation.reader_report import measure
from model.nets.weights import Weights
from model.pages.reader import PageReader
from model.progress import finish
from model.reading.recogniser import Recogniser
from model.training.catalogue import resolve
from model.training.events import Finished
from model.training.run import train
from model.training.sources import Sources


def as_zip(examples: Sequence[Example]) -> bytes:
    packed, table = io.BytesIO(), io.StringIO()
    rows = [(e.name, e.label, e.writer, " ".join(map(str, e.box or ()))) for e in examples]
    csv.writer(table).writerows([("file", "label", "writer", "box"), *rows])
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("labels.csv", table.getvalue())
        for example in examples:
            archive.writestr(example.name, example.image or b"")
    return packed.getvalue()


def main() -> None:
    parser = options(__doc__)
    for name in ("set", "mnist_dir", "train_dir"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    examples = read_labelled(args.set)
    taught, unseen = examples[::4], [example for i, example in enumerate(examples) if i % 4]
    start = Weights.from_bytes(args.weights.read_bytes())
    sources = Sources(args.mnist_dir, (), args.train_dir, as_zip(taught), start=start)
    *_, finished = train(resolve("reader-finetune", {"validation_share": 0}), sources)
    assert isinstance(finished, Finished)

    compare = "digits" if all(example.label.isdigit() for example in unseen) else "text"
    with tempfile.TemporaryDirectory() as folder:
        (others := Path(folder, "others.zip")).write_bytes(as_zip(unseen))
        for name, weights in (("before", start), ("after", finished.weights)):
            reader = PageReader(shipped_detector(), Recogniser(weights))
            report = finish(measure(reader, others, compare))
            print(name, report.error or report.figures)


if __name__ == "__main__":
    main()
