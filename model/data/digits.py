"""Labelled frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from model.arrays import Frames, Ints, Mask

RUBBISH = 10  # the label of whatever is not one digit
UNKNOWN_WRITER = -1


@dataclass(frozen=True)
class Digits:
    frames: Frames
    labels: Ints
    writers: Ints | None = None  # equal numbers are the same hand

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: slice | Ints | Mask) -> Self:
        writers = None if self.writers is None else self.writers[chosen]
        return type(self)(self.frames[chosen], self.labels[chosen], writers)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Writers are dropped: split each part before joining."""
        frames = np.concatenate([part.frames for part in parts])
        return cls(frames, np.concatenate([part.labels for part in parts]))

    def split(self, share: float) -> tuple[Self, Self]:
        """Training and validation parts."""
        writers = np.full(len(self), UNKNOWN_WRITER) if self.writers is None else self.writers
        held = held_out(writers, share)
        return self[~held], self[held]


def held_out(writers: Ints, share: float) -> Mask:
    """About `share` of the samples: whole writers where there are enough, else single samples.

    The choice ignores the recipe's seed, so that runs can be compared.
    """
    count = len(writers)
    groups = np.where(writers == UNKNOWN_WRITER, -1 - np.arange(count), writers)
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 4 or sizes.max() > count / 2:
        group_of, sizes = np.arange(count), np.ones(count, int)
    order = np.random.default_rng(0).permutation(len(sizes))
    already_held = np.cumsum(sizes[order]) - sizes[order]
    return np.isin(group_of, order[already_held < share * count])


def digit_label(text: str) -> int:
    return int(text) if len(text) == 1 and text in "0123456789" else RUBBISH


def writer_numbers(names: Sequence[str]) -> Ints:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] if name else UNKNOWN_WRITER for name in names], np.int64)
