"""Handwritten signs that no glyph file has, put together from strokes and from other glyphs.

The unit is the height of a digit. The baseline is y = 0, and y grows upwards in the table.
"""

import math
import string
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import numpy as np

from lspdsl.reader.arrays import Floats
from lspdsl.reader.training.glyphs import resample
from lspdsl.reader.training.texts import CIRCLED, INVENTED

Glyphs = Callable[[str], Floats]


@dataclass(frozen=True)
class _Glyph:
    """One of some characters, stretched to fill a box."""

    choices: str
    left: float
    bottom: float
    right: float
    top: float


# The corners of a stroke: x, y, x, y and so on.
_Stroke = tuple[float, ...]

_SKETCHES: dict[str, list[_Glyph | _Stroke]] = {
    "[": [(0.33, 1.15, 0, 1.15, 0, -0.15, 0.33, -0.15)],
    "{": [(0.4, 1.2, 0.18, 1.1, 0.2, 0.62, 0, 0.5, 0.2, 0.38, 0.18, -0.1, 0.4, -0.2)],
    "|": [(0, 1.3, 0, -0.3)],
    "<": [(0.65, 0.85, 0, 0.5, 0.65, 0.15)],
    "≤": [(0.65, 0.95, 0, 0.62, 0.65, 0.32), (0, 0.25, 0.65, 0.05)],
    "√": [(0, 0.5, 0.12, 0.58, 0.3, -0.05, 0.5, 1.3, 0.7, 1.3)],
    "!": [(0, 1.1, 0, 0.32), (0, 0.02, 0.02, 0)],
    "?": [(0, 0.8, 0.15, 1, 0.42, 1, 0.52, 0.78, 0.25, 0.5, 0.25, 0.3), (0.25, 0.02, 0.27, 0)],
    "#": [(0.3, 1, 0.2, 0), (0.6, 1, 0.5, 0), (0, 0.68, 0.85, 0.68), (0, 0.32, 0.8, 0.32)],
    "π": [(0, 0.7, 0.8, 0.72), (0.25, 0.7, 0.18, 0), (0.55, 0.7, 0.55, 0.08, 0.72, 0)],
    "$": [_Glyph("Ss", 0, 0.02, 0.6, 0.98), (0.32, 1.2, 0.28, -0.2)],
    "¢": [_Glyph("Cc", 0, 0.1, 0.55, 0.75), (0.35, 1, 0.25, -0.15)],
    "€": [_Glyph("Cc", 0.12, 0, 0.75, 1), (0, 0.6, 0.55, 0.6), (0, 0.4, 0.5, 0.4)],
    "£": [(0.62, 0.85, 0.45, 1, 0.25, 0.85, 0.22, 0.2, 0, 0, 0.7, 0), (0, 0.5, 0.5, 0.5)],
    "%": [_Glyph("o0", 0, 0.65, 0.27, 0.97), (0.75, 1, 0.1, 0), _Glyph("o0", 0.6, 0, 0.87, 0.32)],
    "°": [_Glyph("o0", 0, 0.8, 0.3, 1.12)],
    "±": [_Glyph("+", 0, 0.25, 0.65, 0.95), (0, 0.05, 0.65, 0.05)],
    "≠": [_Glyph("=", 0, 0.33, 0.75, 0.67), (0.58, 0.95, 0.18, 0.05)],
    "@": [_Glyph("a", 0.25, 0.3, 0.7, 0.7), _Glyph("CO", 0, 0, 0.95, 1)],
    CIRCLED: [_Glyph("23456789", 0.42, 0.15, 0.88, 0.85), _Glyph("O0o", 0, -0.2, 1.3, 1.2)],
}
_MIRRORED = {"]": "[", "}": "{", ">": "<"}
SKETCHED = "".join([*_SKETCHES, *_MIRRORED, INVENTED])
# On its side, none of these passes for a digit or a sign.
_LOPSIDED = "ABDEFGKPRYahkefy"


def sketch(random: Random, sign: str, glyphs: Glyphs) -> Floats:
    """The points of a sign, with y downwards."""
    if sign == INVENTED:
        return _invented(random, glyphs)
    if sign in _MIRRORED:
        return sketch(random, _MIRRORED[sign], glyphs) * [-1, 1]
    parts = [
        _boxed(glyphs(random.choice(part.choices)), part)
        if isinstance(part, _Glyph)
        else _stroke(random, part)
        for part in _SKETCHES[sign]
    ]
    points: Floats = np.concatenate(parts) * [math.exp(random.gauss(0, 0.18)), -1]
    return points


def _stroke(random: Random, stroke: _Stroke) -> Floats:
    corners = np.reshape(stroke, (-1, 2))
    slip = 0.03 * min(1, 2 * np.ptp(corners, axis=0).max())
    points = resample(corners + [[random.gauss(0, slip) for _ in "xy"] for _ in corners], 0.015)
    for _ in range(random.choice([0, 2, 8])):  # A quick pen rounds its corners.
        points = resample(points, 0.015)
    return points


def _boxed(shape: Floats, box: _Glyph) -> Floats:
    unit = (shape - shape.min(axis=0)) / np.maximum(np.ptp(shape, axis=0), 1e-6)
    boxed: Floats = unit * [box.right - box.left, box.bottom - box.top] + [box.left, box.top]
    return boxed


def _invented(random: Random, glyphs: Glyphs) -> Floats:
    """A mark that nobody has seen: a letter on its side, or two characters over each other."""
    parts: list[Floats]
    if random.random() < 0.5:
        parts = [glyphs(random.choice(_LOPSIDED))[:, ::-1] * [random.choice([-1, 1]), 1]]
    else:
        parts = [glyphs(random.choice(each)) for each in (_LOPSIDED, string.ascii_letters + "+=")]
    box = _Glyph("", 0, 0, random.uniform(0.6, 1.1), random.uniform(0.7, 1.15))
    mark: Floats = np.concatenate([_boxed(part, box) for part in parts]) * [1, -1]
    return mark
