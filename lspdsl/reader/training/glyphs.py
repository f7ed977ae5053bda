"""Handwritten characters from a folder of .npz files, each as a cloud of points."""

import zipfile
from collections import defaultdict
from collections.abc import Hashable
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from lspdsl.reader.arrays import Floats, Grey, Mask
from lspdsl.reader.picture_error import ReaderError

TRACING_SIZE = 48


class GlyphFile:
    """One split of one file. A glyph comes as (x, y) points along the pen's path, y downwards."""

    def __init__(self, path: Path, split: str) -> None:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                self.has_strokes = "points" in arrays
                shapes = ("points", "stroke_offsets", "sample_offsets")
                self._arrays = {k: arrays[k] for k in (shapes if self.has_strokes else ["images"])}
                labels, writers = arrays["labels"].tolist(), arrays["writers"].tolist()
                chosen = np.flatnonzero(arrays["split"] == split).tolist()
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise ReaderError(f"{path} is not a file of glyphs: {error}") from None
        self._samples: dict[Hashable, list[int]] = defaultdict(list)
        for index in chosen:
            self._samples[labels[index]].append(index)
            self._samples[labels[index], writers[index]].append(index)
        self.digit_writers = sorted({writers[i] for i in chosen if labels[i].isdigit()})
        self._paths: dict[int, Floats] = {}

    def count(self, label: str) -> int:
        return len(self._samples.get(label, ()))

    def pick(self, random: Random, label: str, writer: int | None = None) -> int:
        """A sample of this character, by this writer if the file has one."""
        return random.choice(self._samples.get((label, writer)) or self._samples[label])

    def path(self, index: int) -> Floats:
        if index not in self._paths:
            path = (
                self._strokes(index) if self.has_strokes else trace(self._arrays["images"][index])
            )
            # Column order makes the many minima and means over x or y several times faster.
            self._paths[index] = np.asfortranarray(path, np.float32)
        return self._paths[index]

    def blot(self, index: int) -> Floats:
        """All of a scanned glyph's ink, in the width of the pen that wrote it."""
        return _points(_enlarged(self._arrays["images"][index]))

    def _strokes(self, index: int) -> Floats:
        first, last = self._arrays["sample_offsets"][index : index + 2]
        offsets = self._arrays["stroke_offsets"][first : last + 1]
        points = self._arrays["points"][offsets[0] : offsets[-1]].astype(float)
        spacing = max(np.ptp(points, axis=0).max(), 1e-6) / 64
        strokes = np.split(points, offsets[1:-1] - offsets[0])
        return np.concatenate([resample(stroke, spacing) for stroke in strokes if len(stroke)])


def load_glyphs(folder: Path, split: str) -> list[GlyphFile]:
    files = [GlyphFile(path, split) for path in sorted(folder.glob("*.npz"))]
    if not files:
        raise ReaderError(f"{folder} holds no .npz files of glyphs")
    return files


def resample(stroke: Floats, spacing: float) -> Floats:
    """Evenly spaced points along a stroke, with a coarse tablet's steps smoothed away."""
    travelled = np.append(0, np.cumsum(np.hypot(*np.diff(stroke, axis=0).T)))
    stops = np.linspace(0, travelled[-1], int(travelled[-1] / spacing) + 2)
    padded = np.concatenate([stops[:1]] * 2 + [stops] + [stops[-1:]] * 2)
    return np.stack(
        [np.convolve(np.interp(padded, travelled, axis), [0.2] * 5, "valid") for axis in stroke.T],
        1,
    )


def trace(image: Grey) -> Floats:
    """The path that a pen took through a scanned glyph, by Guo and Hall's thinning."""
    inked = _enlarged(image)
    canvas = np.pad(inked, 1)
    flat, row = canvas.ravel(), canvas.shape[1]
    ring = np.array([1, 1 - row, -row, -1 - row, -1, row - 1, row, row + 1])
    pixels, bits = np.flatnonzero(flat), 1 << np.arange(8)
    while True:
        before = len(pixels)
        for removable in _thinning_tables():
            gone = removable[flat[pixels[:, None] + ring] @ bits]
            flat[pixels[gone]] = False
            pixels = pixels[~gone]
        if len(pixels) == before:
            return _points(canvas)


@cache
def _thinning_tables() -> tuple[Mask, Mask]:
    """For each of the 256 neighbourhoods, whether its pixel may go in the first or second pass."""
    ring = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(bool)
    side, corner, next_side = ring[:, ::2], ring[:, 1::2], np.roll(ring[:, ::2], -1, axis=1)
    joins_nothing = (~side & (corner | next_side)).sum(axis=1) == 1
    neighbours = np.minimum((side | corner).sum(axis=1), (corner | next_side).sum(axis=1))
    spare = joins_nothing & (neighbours >= 2) & (neighbours <= 3)
    return (
        spare & ~((ring[:, 1] | ring[:, 2] | ~ring[:, 7]) & ring[:, 0]),
        spare & ~((ring[:, 5] | ring[:, 6] | ~ring[:, 3]) & ring[:, 4]),
    )


def _enlarged(image: Grey) -> Mask:
    glyph = Image.fromarray(image)
    glyph = glyph.crop(glyph.getbbox())
    scale = TRACING_SIZE / max(glyph.size)
    size = (max(2, round(glyph.width * scale)), max(2, round(glyph.height * scale)))
    grey = np.asarray(glyph.resize(size, Image.Resampling.BICUBIC))
    inked: Mask = grey >= 0.45 * grey.max()
    return inked


def _points(mask: Mask) -> Floats:
    return np.array(np.nonzero(mask)[::-1], np.float32).T
