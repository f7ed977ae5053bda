"""Set a hand's characters side by side, and draw them with a pen."""

import math
import string
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image

from lspdsl.reader.arrays import Floats, Indices
from lspdsl.reader.training.hands import Hand


class _Trace(NamedTuple):
    points: Floats
    pen: float  # its width
    pressure: float = 1


def write_line(
    random: Random, hand: Hand, text: str, size: float, distortion: float
) -> Image.Image:
    """The text, bright on black, with digits `size` pixels high."""
    pen = random.uniform(0.08, 0.13) if hand.blotted else math.exp(random.uniform(-3.4, -1.95))
    glyphs = _arrange(random, hand, text, pen, distortion)
    points = np.concatenate([glyph.points for glyph in glyphs])
    touches = [(glyph.pen, glyph.pressure) for glyph in glyphs]
    pens, pressure = np.repeat(touches, [len(glyph.points) for glyph in glyphs], axis=0).T

    x, y = points.T
    x = (x - y * random.gauss(0.06, 0.16)) * math.exp(random.gauss(-0.08, 0.17))
    y = y * (1 + random.uniform(0, 0.12) * _wave(random, x, 0.3))  # growing and shrinking
    y = y + random.uniform(0, 0.22) * _wave(random, x, 0.3)  # drifting off the baseline
    along = np.arange(len(points)) / 30
    pens = pens * (1 + random.uniform(0, 0.25) * _wave(random, along, 1))
    pressure *= 1 - random.choice([0, 0.1, 0.25]) * (1 + _wave(random, along, 1))
    return _draw(np.array([x, y]).T * size, pens * size, pressure)


def _arrange(random: Random, hand: Hand, text: str, pen: float, distortion: float) -> list[_Trace]:
    """Each character's points in place, with the pen to draw them in."""
    gap = random.uniform(*random.choices([(0, 0.2), (0.1, 0.4), (0.4, 0.9)], (30, 58, 12))[0])
    around_signs = random.choices([0.1, 0.4, 0.8, 1.6], (35, 35, 22, 8))[0] * random.random()
    blank = 0.4 + 0.8 * gap + 0.7 * random.random()
    joined_up = random.random() < 0.2
    fat_dots = random.uniform(1, 1.7)

    glyphs: list[_Trace] = []
    x, previous = 0.0, " "
    for sign in text.replace("²", "^2").replace("³", "^3"):
        if sign == " ":
            ends_number = previous.isdigit() or previous in ".)"
            x += blank * (random.uniform(0.9, 1.25) if ends_number else random.uniform(0.4, 1))
        elif sign != "^":
            shape = _distorted(random, hand.write(sign), distortion)
            if previous == "^":
                shape = shape * random.uniform(0.45, 0.65) - [0, random.uniform(0.65, 0.95)]
            in_word = sign.isalpha() and previous.isalpha()
            x += (gap / 2 if in_word else gap) + 0.7 * pen + random.gauss(0, 0.03 + gap / 6)
            if not (sign + previous).replace(".", "").isalnum() and sign != ",":
                x += around_signs * random.uniform(0.5, 1.3) * (0.5 if previous in "(, " else 1)
            if sign in ".,·" or previous in ".,·":
                x += 0.08
            shape = shape + np.array([x, 0])
            if in_word and joined_up and sign.islower():
                glyphs.append(_Trace(_ligature(glyphs[-1].points, shape), pen))
            blot = hand.blotted and sign in string.digits
            width = 0.035 if blot else pen * (fat_dots if sign in ".·" else 1)
            if sign == "÷" and hand.dot_pressure < 1:
                glyphs += _with_faint_dots(random, shape, width, hand.dot_pressure)
            else:
                glyphs.append(_Trace(shape, width))
            if sign == "√" and random.random() < 0.7:
                glyphs.append(_Trace(_vinculum(random, shape), pen))
            x = shape[:, 0].max()
        previous = sign
    return glyphs


def _distorted(random: Random, shape: Floats, amount: float) -> Floats:
    """No one writes a character twice alike: lean it, stretch it and bend it a little."""
    middle = shape.mean(axis=0)
    x, y = (shape - middle).T
    lean, turn, stretch = (random.gauss(0, amount * spread) for spread in (0.08, 0.06, 0.12))
    bend = amount * 0.055 * min(1, 2 * np.ptp(shape, axis=0).max())
    # A straight stroke that is bent becomes a bracket.
    sideways = bend * min(1, 0.2 + 4 * x.std())
    new_x = x * math.exp(stretch) + lean * y + sideways * _wave(random, y + x * random.gauss(), 4)
    new_y = y + turn * x + bend * _wave(random, y * random.gauss() + x * random.gauss(), 3)
    return np.array([new_x - new_x.min(), new_y + middle[1]]).T


def _with_faint_dots(random: Random, obelus: Floats, pen: float, pressure: float) -> list[_Trace]:
    """A `÷` that is nearly a minus. One of its dots may be missing."""
    y = obelus[:, 1]
    place = (y - y.min()) / np.ptp(y)
    above, below = place < 0.25, place > 0.75
    dots = random.choice([above | below, above | below, above | below, above, below])
    return [_Trace(obelus[~above & ~below], pen), _Trace(obelus[dots], pen, pressure)]


def _vinculum(random: Random, root: Floats) -> Floats:
    """The bar from a root sign's tip over what follows."""
    tip = root[np.argmax(root @ [0.3, -1])]
    bar: Floats = tip + np.linspace(0, 1, 160)[:, None] * [random.uniform(0.8, 2.5), -0.05]
    return bar


def _ligature(before: Floats, after: Floats) -> Floats:
    """A sagging stroke from the lower right of one letter to the left of the next."""
    start, end = before[np.argmax(before @ [1, 0.6])], after[np.argmin(after @ [1, 0.4])]
    time = np.linspace(0, 1, 40)[:, None]
    stroke: Floats = start + (end - start) * time + time * (1 - time) * [0.2, 0.4]
    return stroke


def _wave(random: Random, position: Floats, pace: float) -> Floats:
    return np.sin(position * pace * random.uniform(0.4, 1.6) + random.uniform(0, math.tau))


def _draw(points: Floats, pens: Floats, pressure: Floats) -> Image.Image:
    """Stamp a round nib at every point, at twice the size, for smooth edges."""
    radii = np.maximum(pens, 0.95)
    border = int(radii.max()) + 2
    x, y = (2 * (points - points.min(axis=0)) + border).astype(np.intp).T
    canvas = np.zeros((y.max() + border, x.max() + border), np.uint8)
    nibs = np.round(radii * 2).astype(np.intp)
    for nib in np.unique(nibs).tolist():
        chosen = nibs == nib
        stamps = (y * canvas.shape[1] + x)[chosen, None] + _disc(nib) @ [canvas.shape[1], 1]
        canvas.ravel()[stamps] = (255 * pressure[chosen, None]).astype(np.uint8)
    return Image.fromarray(canvas).reduce(2)


@cache
def _disc(diameter: int) -> Indices:
    offsets = np.argwhere(np.ones((diameter + 1, diameter + 1))) - diameter // 2
    inside = np.hypot(*(offsets - diameter % 2 / 2).T) <= diameter / 2
    return np.compress(inside, offsets, axis=0)
