"""Fine-tune on one in four images of a labelled set, and score the others before and after.

python -m benchmarks.reading.finetune SET MNIST_DIR TRAIN_DIR. The weights are thrown away.
"""

import csv
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.reading.score import options, read, summary
from model.data.labelled import Example, read_labelled
from model.nets.weights import Weights
from model.reading.reader import Reader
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

    labels = [example.label for example in unseen]
    for name, weights in (("before", start), ("after", finished.weights)):
        reader = Reader(weights)
        readings = [read(reader, example) for example in unseen]
        print(name, summary(labels, readings, digits_only=all(map(str.isdigit, labels))))


if __name__ == "__main__":
    main()
