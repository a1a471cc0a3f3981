"""A designed form of two pages, filled in with digits by writers that no network learnt from,
photographed, shuffled and read.

python -m benchmarks.reading.designed MNIST_DIR

The digits are drawn at random from MNIST's test split. Ticks and bubbles are generated.
"""

import time
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import inkdigit
from benchmarks.reading.loading import options
from model.data import mnist
from model.files.documents import Document
from model.files.roster import Roster
from model.imaging import resize
from model.pages.design.description import Design
from model.pages.design.publishing import pdf_of, template_of
from model.schema import TICK
from model.synthesis.page_photos import photographed, turned
from model.synthesis.printed_forms import filled_in

SIDE = 1600  # pixels along a page
MARKS = [f"q{number}" for number in range(1, 9)]
FIELDS = {
    "id": {"boxes": 6, "length": 6},
    "room": {"boxes": 3},
    **{name: {"format": "digits", "max": 20} for name in MARKS},
    "total": {"format": "digits", "max": 160},
    "age": {"max": 99, "new_page": True},
    "height": {"format": "decimal", "min": 1, "max": 2.5},
    **{f"choice{number}": {"format": "bubbles", "choices": [*"ABCD"]} for number in range(1, 5)},
    "present": {"format": "tick"},
    "late": {"format": "tick"},
}


def answers_of(id: str, rng: Random) -> dict[str, str]:
    marks = {name: rng.randint(0, 20) for name in MARKS}
    answers = {"id": id, "room": rng.randint(100, 999), **marks, "total": sum(marks.values())}
    answers |= {"age": rng.randint(5, 99), "height": f"{rng.uniform(1, 2):.2f}"}
    answers |= {name: rng.choice("ABCD") for name in FIELDS if name.startswith("choice")}
    answers |= {name: rng.choice((TICK, "")) for name in ("present", "late")}
    return {name: str(answer) for name, answer in answers.items()}


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("mnist_dir", type=Path)
    parser.add_argument("--copies", type=int, default=30)
    args = parser.parse_args()
    rng, test = Random(0), mnist.load(args.mnist_dir, "test")
    digits = [test.frames[test.labels == digit] for digit in range(10)]
    ids = [f"{id:06}" for id in rng.sample(range(10**6), args.copies)]
    design = Design(
        title="Mark sheet",
        fields=FIELDS,
        sums=[{"parts": MARKS, "total": "total"}],
        rosters={"id": Roster(("id",), "id", tuple((id,) for id in ids))},
        copies=args.copies,
    )
    template, answers = template_of(design), [answers_of(id, rng) for id in ids]
    photos = []
    with Document(pdf_of(design)) as pdf:
        for seed in range(len(pdf)):
            copy, page = divmod(seed, len(template.pages))
            blank = pdf.page(seed + 1, SIDE).pixels
            blank = resize(blank, SIDE / len(blank))
            filled = filled_in(blank, template.pages[page], answers[copy], seed, digits)
            photos.append(turned(photographed(filled, seed), seed).encoded(".jpg"))
    rng.shuffle(photos)

    started = time.process_time()
    result = inkdigit.read(photos, template=template.to_bytes(), model=args.weights)
    seconds = time.process_time() - started
    copy_of = {row["reference"]: row["copy"] for row in result.rows()}
    read = {(copy_of[field["sheet"]], field["name"]): field for field in result.fields()}
    counts = defaultdict[str, Counter[str]](Counter)
    for copy, truths in enumerate(answers, start=1):
        for name, truth in truths.items():
            field = read.get((f"#{copy}", name))
            right = bool(field and field["text"] == truth)
            passed = bool(field and not field["reason"])
            kind = "marks" if FIELDS[name].get("format") in ("tick", "bubbles") else "numbers"
            for each in (kind, "all"):
                counts[each].update(n=1, right=right, accepted=right and passed)
                counts[each].update(silent=passed and not right)
            if not (right and passed):
                print(f"#{copy} {name}: {truth!r} as", field and (field["text"], field["reason"]))
    for kind, count in sorted(counts.items()):
        shares = (f"{of} {count[of] / count['n']:6.1%}" for of in ("right", "accepted", "silent"))
        print(f"{kind:8} n {count['n']:4}", *shares, sep="  ")
    print(f"{len(copy_of)} rows from {len(photos)} photos, read in {seconds:.1f} s.")


if __name__ == "__main__":
    main()
