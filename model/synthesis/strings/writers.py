"""The handwriting that strings are made from, sorted by writer, with some writers held out."""

import io
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PIL import Image

from model.arrays import Pixels
from model.data import public_sets
from model.data.digits import Digits
from model.data.labelled import Example
from model.imaging import to_pixels
from model.nets.alphabet import DIGITS, OTHER
from model.progress import Work, Working
from model.synthesis.strings import cursive, fonts, glyphs
from model.synthesis.strings.glyphs import Glyph

Writer = dict[str, list[Glyph]]

# Each set, and how often its writers are chosen.
PUBLIC_SETS = {
    "unipen-digits.jsonl.gz": 0.33,
    "pendigits.jsonl.gz": 0.06,
    "swiss.zip": 0.1,
    "bhmsds.zip": 0.02,
}
NON_DIGITS = "unipen-non-digits.jsonl.gz"
_MNIST_SHARE = 0.27
_CURSIVE_SHARE = 0.19
_FONT_SHARE = 0.13

# In a number, these letters and signs are that digit.
_LOOK_ALIKES = {"O": "0", "o": "0", "|": "1", "^": "1", "Z": "2", "z": "2", "S": "5"}
_LOOK_ALIKES |= {"s": "5", "b": "6", "g": "9", "q": "9"}
_UNLIKE_DIGITS = frozenset("ABEFHKMNRVWdhkmnvw#&*@?")


@dataclass
class Writers:
    """Groups of writers, each group with its share of the strings."""

    groups: list[list[Writer]] = field(default_factory=list)
    shares: list[float] = field(default_factory=list)
    flowing: list[list[Writer]] = field(default_factory=list)  # the groups with cursive forms
    look_alikes: Writer = field(default_factory=dict)
    signs: Writer = field(default_factory=dict)  # by symbol; OTHER's are no part of a number
    letters: Writer = field(default_factory=dict)
    script_fonts: list[fonts.Font] = field(default_factory=list)
    print_fonts: list[fonts.Font] = field(default_factory=list)

    def add(self, group: Iterable[Writer], share: float, *, flowing: bool = False) -> None:
        if complete := [writer for writer in group if all(d in writer for d in DIGITS)]:
            self.groups.append(complete)
            self.shares.append(share)
            self.flowing += [complete] * flowing

    def with_pens(self) -> "Writers":
        """The writers whose strokes were recorded, not scanned."""
        drawn = replace(self, groups=[], shares=[], flowing=[])
        for group, share in zip(self.groups, self.shares, strict=True):
            drawn.add((writer for writer in group if writer["0"][0].picture is None), share)
        return drawn


@dataclass
class Split:
    training: Writers = field(default_factory=Writers)
    held_out: Writers = field(default_factory=Writers)


def is_held_out(writer: str) -> bool:
    return zlib.crc32(writer.encode()) % 12 == 0


def gather(mnist: Digits, train_dir: Path | None) -> Work[Split]:
    """Load the writers. Without a `train_dir`, they are MNIST's and the invented ones."""
    split = Split()
    yield Working("preparing MNIST", 0, 0)
    for part, group in zip((split.training, split.held_out), _mnist(mnist, train_dir), strict=True):
        part.add(group, _MNIST_SHARE)

    rng, inventions = np.random.default_rng(0), min(900, len(mnist) // 20)
    split.training.add(
        (cursive.invent_writer(rng) for _ in range(inventions)), _CURSIVE_SHARE, flowing=True
    )
    for part in (split.training, split.held_out):
        part.signs[OTHER] = [cursive.invent_sign(rng) for _ in range(3 * inventions + 1)]
        for symbol in cursive.SYMBOLS:
            count = inventions // 4 + 1
            part.signs[symbol] = [cursive.invent_symbol(symbol, rng) for _ in range(count)]
        part.print_fonts = fonts.for_print(train_dir)
    if train_dir is None:
        return split
    yield Working("preparing fonts", 0, 0)
    for part, held_out in ((split.training, False), (split.held_out, True)):
        scripts = fonts.for_script(train_dir)
        part.script_fonts = [
            font for name, font in scripts.items() if is_held_out(name) == held_out
        ]
        part.add(
            (fonts.as_writer(font, rng) for font in part.script_fonts), _FONT_SHARE, flowing=True
        )
    for name, share in PUBLIC_SETS.items():
        yield Working(f"preparing {name}", 0, 0)
        by_writer = _by_writer(e for e in public_sets.read(train_dir, name) if e.label in DIGITS)
        split.training.add((w for n, w in by_writer.items() if not is_held_out(n)), share)
        split.held_out.add((w for n, w in by_writer.items() if is_held_out(n)), share)
    yield Working(f"preparing {NON_DIGITS}", 0, 0)
    for name, writer in _by_writer(public_sets.read(train_dir, NON_DIGITS)).items():
        part = split.held_out if is_held_out(name) else split.training
        for label, found in writer.items():
            if label in _LOOK_ALIKES:
                part.look_alikes.setdefault(_LOOK_ALIKES[label], []).extend(found)
            elif label in cursive.SYMBOLS or label in _UNLIKE_DIGITS:
                part.signs[label if label in cursive.SYMBOLS else OTHER].extend(found)
            if label.isalpha():
                part.letters.setdefault(label, []).extend(found)
    return split


def _mnist(digits: Digits, train_dir: Path | None) -> tuple[list[Writer], list[Writer]]:
    """The writers to train on, and those held out.

    Without the list of its writers, MNIST counts as two: every twelfth digit, and the rest.
    """
    names = public_sets.mnist_writers(train_dir)
    named = len(names) == len(digits)
    parts: tuple[dict[str, Writer], ...] = defaultdict(dict), defaultdict(dict)
    for index, (frame, label) in enumerate(zip(digits.frames, digits.labels, strict=True)):
        name, held = (names[index], is_held_out(names[index])) if named else ("", index % 12 == 0)
        if glyph := glyphs.from_picture(frame):
            parts[held][name].setdefault(str(label), []).append(glyph)
    return list(parts[0].values()), list(parts[1].values())


def _by_writer(examples: Iterable[Example]) -> dict[str, Writer]:
    writers: dict[str, Writer] = defaultdict(dict)
    for example in examples:
        if example.strokes is not None:
            glyph: Glyph | None = glyphs.from_strokes([np.asarray(s) for s in example.strokes])
        else:
            glyph = glyphs.from_picture(_ink(example.image or b""))
        if glyph:
            writers[example.writer or "unnamed"].setdefault(example.label, []).append(glyph)
    return writers


def _ink(image: bytes) -> Pixels:
    """The picture's ink, bright on black. The public sets are clean scans, dark on white."""
    darkness = 255.0 - np.asarray(Image.open(io.BytesIO(image)).convert("L"))
    strong = np.percentile(darkness[darkness >= darkness.max() / 2], 70)
    return to_pixels((darkness / max(strong, 1) - 0.1) * 1.1)
