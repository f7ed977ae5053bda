"""Keep the composed lines, and deal them out in batches of like width."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lspdsl.reader.arrays import Floats
from lspdsl.reader.line_finding import STRIP_HEIGHT
from lspdsl.reader.lines import ALPHABET
from lspdsl.reader.training.composer import Example

_COLUMNS_PER_BATCH = 12_288
# Few widths, because the convolution library prepares each shape anew.
_WIDTHS = (*range(64, 384, 32), *range(384, 768, 64), 768, 896, 1024)
_LEAST_NEED = 0.2


@dataclass
class Entry:
    example: Example
    # The chance of being dealt when drawn. A line that was read well has little left to teach.
    need: float = 1


@dataclass(frozen=True)
class Batch:
    strips: Floats
    labels: NDArray[np.int32]  # indices into the alphabet, padded with -1
    entries: list[Entry]

    def grade(self, losses: Floats) -> None:
        for entry, loss in zip(self.entries, losses.tolist(), strict=True):
            entry.need = min(1, _LEAST_NEED + loss)


class Pool:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._by_width: dict[int, list[Entry]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, self._by_width.values()))

    def add(self, examples: Iterable[Example]) -> None:
        for example in examples:
            # CTC may need two frames of four columns for a character, and the ends give none.
            least = max(example.strip.shape[1], 8 * (len(example.spelling) + 1))
            if width := next((w for w in _WIDTHS if w >= least), None):
                self._by_width[width].append(Entry(example))

    def batch(self) -> Batch:
        shares = [len(entries) * width for width, entries in self._by_width.items()]
        (width,) = self._random.choices(list(self._by_width), shares)
        entries = [self._deal(self._by_width[width]) for _ in range(_COLUMNS_PER_BATCH // width)]
        examples = [entry.example for entry in entries]
        labels = np.full((len(examples), max(len(e.spelling) for e in examples)), -1, np.int32)
        for row, example in zip(labels, examples, strict=True):
            row[: len(example.spelling)] = [ALPHABET.index(sign) for sign in example.spelling]
        strips = np.stack([self._varied(example, width) for example in examples])
        return Batch(strips[..., None], labels, entries)

    def _deal(self, entries: list[Entry]) -> Entry:
        while self._random.random() > (entry := self._random.choice(entries)).need:
            pass
        return entry

    def _varied(self, example: Example, width: int) -> Floats:
        """A line comes round many times, and should never look quite the same."""
        random = self._random
        length = example.strip.shape[1]
        across = random.uniform(length / width, max(1.08, length / width))
        down, lean = random.uniform(0.92, 1.15), random.gauss(0, 0.06)
        slope = random.gauss(0, 1.5) / max(length, 120)
        left = -random.uniform(0, width * across - length) - lean * STRIP_HEIGHT / 2
        top = (1 - down) * STRIP_HEIGHT / 2 - slope * width / 2 + random.gauss(0, 1)
        moved = Image.fromarray(example.strip).transform(
            (width, STRIP_HEIGHT),
            Image.Transform.AFFINE,
            (across, lean, left, slope, down, top),
            Image.Resampling.BILINEAR,
        )
        tones = np.linspace(0, 1, 256, dtype=np.float32) ** random.uniform(0.7, 1.5)
        varied: Floats = np.minimum(tones * random.uniform(0.85, 1.3), 1).take(np.asarray(moved))
        return varied
