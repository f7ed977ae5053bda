"""A hand: whose glyphs a line is written in, and at what size and height each one stands.

The unit of length is the height of a digit. The baseline is y = 0, and y grows downwards.
"""

import math
import string
from pathlib import Path
from random import Random

import numpy as np

from lspdsl.reader.arrays import Floats
from lspdsl.reader.lines import CROSS
from lspdsl.reader.picture_error import ReaderError
from lspdsl.reader.training.fonts import Fonts, can_type, font_path, font_sign
from lspdsl.reader.training.glyphs import GlyphFile, resample
from lspdsl.reader.training.sketches import SKETCHED, sketch
from lspdsl.reader.training.texts import FRACTION, SCRIBBLE

NEEDED_GLYPHS = string.digits + string.ascii_letters + "+-*/().,="

# The range of a sign's longer side, and of its middle's height above the baseline.
_SIGNS = {
    "+": ((0.4, 1.05), (0.38, 0.6)),
    "-": ((0.3, 1.05), (0.32, 0.6)),
    "=": ((0.45, 0.95), (0.35, 0.58)),
    "*": ((0.42, 0.9), (0.4, 0.78)),
    CROSS: ((0.38, 0.98), (0.3, 0.58)),
    "÷": ((0.62, 1.05), (0.38, 0.58)),
    "·": ((0.02, 0.15), (0.36, 0.62)),
    ".": ((0.02, 0.14), (-0.03, 0.12)),
    ",": ((0.25, 0.55), (-0.15, 0.06)),
    "/": ((0.95, 1.55), (0.4, 0.55)),
    "(": ((0.95, 1.6), (0.42, 0.55)),
}
_STAND_INS = {CROSS: "XXx" + CROSS, "·": "."}
_FROM_GLYPHS = {*NEEDED_GLYPHS, *_SIGNS, ":", FRACTION, SCRIBBLE}


def check_glyphs(files: list[GlyphFile]) -> None:
    missing = [sign for sign in NEEDED_GLYPHS if not any(file.count(sign) for file in files)]
    if missing:
        raise ReaderError(f"the glyph files have no samples of: {' '.join(missing)}")


class Hand:
    """One imagined writer. Digits come from one file, and from one person where it names them."""

    def __init__(self, random: Random, files: list[GlyphFile], fonts: Fonts, varied: bool) -> None:
        """A `varied` hand also traces scans and fonts, to give them any pen."""
        self._random, self._files, self._fonts = random, files, fonts
        with_digits = [file for file in files if all(map(file.count, string.digits))]
        shares = [math.sqrt(f.count("0")) * (4 if f.has_strokes else 1) for f in with_digits]
        self._file = random.choices(with_digits, shares)[0]
        self._writer = random.choice(self._file.digit_writers) if random.random() < 0.85 else None
        self._font: Path | None = None
        if varied and random.random() < 0.08:
            self._font = fonts.pick(random, "")
        scanned = not (self._file.has_strokes or self._font)
        self.blotted = scanned and (not varied or random.random() < 0.55)
        # Scans are by many people, whose slants must be brought into line.
        self._uprighting = random.uniform(0.4, 1) if scanned else 0
        self._x_height = random.uniform(0.5, 0.8)
        self._letters = random.uniform(0.9, 1.25)
        self._haste = random.uniform(0, 1) if varied else 0
        self._unsteady = random.uniform(0.02, 0.14)
        self._places = {
            sign: (random.uniform(*size), random.uniform(*middle))
            for sign, (size, middle) in _SIGNS.items()
        }
        self._places[")"] = self._places["("]
        # A light touch leaves faint dots, or none.
        self.dot_pressure = random.uniform(0.25, 0.8) if varied and random.random() < 0.25 else 1

    def write(self, sign: str) -> Floats:
        """The points of one character, from x = 0."""
        if sign not in _FROM_GLYPHS:
            return self._unusual(sign)
        size, middle = self._place(sign)
        shape = self._shape(sign)
        shape = shape - (shape.min(axis=0) + shape.max(axis=0)) / 2
        width, height = np.maximum(2 * shape.max(axis=0), 1e-6)
        # A broad digit is narrowed, not shrunk: its height is what the line has in common.
        side = max(width, height) if sign in "+-=*.,·÷" + CROSS else height
        size *= math.exp(self._random.gauss(0, self._unsteady))
        shape = shape * [size / max(side, width / (4 if sign == SCRIBBLE else 1.3)), size / side]
        lift = middle + self._random.gauss(0, self._unsteady / 2)
        placed: Floats = shape - [shape[:, 0].min(), lift]
        return placed

    def _unusual(self, sign: str) -> Floats:
        """A sign that the glyph files lack is sketched, or traced from a font."""
        random = self._random
        # A traced bar is no taller than a handwritten 1.
        is_sketched = sign == "|" or (sign in SKETCHED and random.random() < 0.65)
        if not is_sketched and (font := self._fonts.pick(random, sign)):
            shape = font_sign(font, sign)
        elif sign in SKETCHED:
            shape = sketch(random, sign, self._glyph)
        else:
            return self.write(SCRIBBLE)
        middle = [shape[:, 0].min(), -0.5]
        scale = math.exp(random.gauss(0.03, 0.03 + self._unsteady / 2))
        placed: Floats = (shape - middle) * scale - [0, random.gauss(0.5, self._unsteady / 2)]
        return placed

    def _place(self, sign: str) -> tuple[float, float]:
        if sign in self._places:
            return self._places[sign]
        if sign == FRACTION:
            return self._random.uniform(1.4, 2.3), 0.5
        if sign == ":":
            return self._random.uniform(0.35, 0.6), 0.42
        if not sign.isalpha():
            return 1, 0.5
        top = self._x_height if sign in "acegmnopqrsuvwxyz" else 0.9 if sign in "ijt" else 1
        bottom = -0.4 if sign in "gjpqy" else 0
        return (top - bottom) * self._letters, (top + bottom) / 2 * self._letters

    def _shape(self, sign: str) -> Floats:
        random = self._random
        if sign == SCRIBBLE:
            return self._scribble()
        if sign == FRACTION:
            above, below = (self.write(random.choice(string.digits)) for _ in range(2))
            return _stacked([above, self._sized("-", random.uniform(0.8, 1.6)), below], 0.15)
        if sign in "÷:":
            dots = [self._sized(".", random.uniform(0.02, 0.16)) for _ in range(2)]
            bar = [self._sized("-", 1)] if sign == "÷" else []
            return _stacked([dots[0], *bar, dots[1]], random.uniform(0.24, 0.45) if bar else 0.8)
        if self._font and sign not in ".·*" and can_type(self._font, sign):
            return font_path(self._font, sign)
        return self._glyph(sign)

    def _glyph(self, sign: str) -> Floats:
        random = self._random
        labels = [s for s in _STAND_INS.get(sign, sign) if any(f.count(s) for f in self._files)]
        label, file = random.choice(labels), self._file
        if not file.count(label) or (not label.isalnum() and random.random() < 0.1):
            # Signs are too simple to trace well, and a scan does not tell their size.
            shares = [f.count(label) * (1 if f.has_strokes else 0.1) for f in self._files]
            file = random.choices(self._files, shares)[0]
        index = file.pick(random, label, self._writer if file is self._file else None)
        shape = file.blot(index) if self.blotted and sign.isdigit() else file.path(index)
        if file.has_strokes and self._haste:
            shape = _hurried(random, shape, self._haste)
        if sign.isdigit() and self._uprighting:
            x, y = (shape - shape.mean(axis=0)).T
            return np.array([x - self._uprighting * (x @ y) / max(y @ y, 1) * y, y]).T
        return shape

    def _sized(self, sign: str, size: float) -> Floats:
        shape = self._glyph(sign)
        sized: Floats = shape * size / max(np.ptp(shape, axis=0).max(), 1e-6)
        return sized

    def _scribble(self) -> Floats:
        """A tangle, a zigzag or a row of loops, at times over a digit that it strikes out."""
        random = self._random
        time = np.linspace(0, 1, 200)[:, None]
        waves = sum(
            np.sin(time * random.uniform(8, 45) + [random.uniform(0, 7), random.uniform(0, 7)])
            * [random.random(), random.uniform(0.2, 1)]
            for _ in range(random.randint(2, 4))
        )
        tangle = waves + time * [random.uniform(0, 8), 0]
        tangle = resample((tangle - tangle.mean(axis=0)) / np.ptp(tangle[:, 1]), 0.02)
        if random.random() < 0.7:
            return tangle
        digit = self._sized(random.choice(string.digits), 1.1)
        return np.concatenate([tangle, digit - digit.mean(axis=0)])


def _hurried(random: Random, path: Floats, haste: float) -> Floats:
    """A pen that lands late, lifts early and strays as it goes: loops open, and bars slip."""
    late, early = (int(len(path) * 0.1 * haste * random.random() ** 2) for _ in range(2))
    path = path[late : len(path) - early]
    time = np.arange(len(path))[:, None] / 64  # The longer side is 64 points long.
    pace, phase = ([random.uniform(0, most) for _ in range(2)] for most in (3, math.tau))
    strayed: Floats = path + 0.08 * haste * np.ptp(path, axis=0) * np.sin(time * pace + phase)
    return strayed


def _stacked(parts: list[Floats], gap: float) -> Floats:
    stack, top = [], 0.0
    for part in parts:
        stack.append(part - [part[:, 0].mean(), part[:, 1].min() - top])
        top = stack[-1][:, 1].max() + gap
    return np.concatenate(stack)
