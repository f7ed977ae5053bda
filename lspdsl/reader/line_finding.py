"""Find the line among the marks, and lay it level in a strip of fixed height."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from lspdsl.reader.arrays import Floats, Grey, Mask
from lspdsl.reader.ink import find_ink, has_blot
from lspdsl.reader.marks import (
    Marks,
    find_marks,
    may_be_cropped_close,
    without_frame,
    without_sheet_edge,
)
from lspdsl.reader.morphology import dilated
from lspdsl.reader.picture_error import PictureError
from lspdsl.reader.ruling import without_ruling

STRIP_HEIGHT = 40
_WRITING_HEIGHT = 26  # of the strip's rows, for all but the outermost ink
_LEAST_DOT = 2.2  # pixels of the strip
_MARGIN = 10
_WIDEST_STRIP = 20_000
_WORKING_PIXELS = 2_000_000
_MOST_VOTERS = 400


@dataclass(frozen=True)
class TextLine:
    strip: Grey  # bright ink on black, STRIP_HEIGHT rows
    crowded: bool  # whether the picture holds other writing too
    # In pixels of the picture:
    length: float
    height: float
    box: tuple[int, int, int, int]
    blotted: bool = False  # whether a character may be hidden


@dataclass(frozen=True)
class _Course:
    """The middle of a line: a tilt, and a slow wander about the tilted axis."""

    tilt: float
    stations: Floats
    wander: Floats

    def flatten(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """From the picture's coordinates to the distances along the line and below it."""
        along, below = _turn(x, y, self.tilt)
        return along, below - np.interp(along, self.stations, self.wander)

    def unflatten(self, along: Floats, below: Floats) -> tuple[Floats, Floats]:
        return _turn(along, below + np.interp(along, self.stations, self.wander), -self.tilt)


def find_line(picture: Image.Image) -> TextLine | None:
    """The main line of dark writing in a grey picture, or None if there is no writing."""
    shrink = math.sqrt(picture.width * picture.height / _WORKING_PIXELS)
    if shrink <= 1:
        line = line_in_ink(without_ruling(without_frame(find_ink(picture))))
        return line and replace(line, blotted=has_blot(picture, line.box, line.height))
    size = (max(1, int(picture.width / shrink)), max(1, int(picture.height / shrink)))
    line = find_line(picture.resize(size, Image.Resampling.HAMMING))
    if line is None or line.crowded or line.height >= _WRITING_HEIGHT:
        return line
    # Small writing in a large picture: go back for the detail that shrinking lost.
    box = (np.array(line.box) + 4 * line.height * np.array([-1, -1, 1, 1])) * shrink
    left, top, right, bottom = np.clip(box, 0, picture.size * 2).astype(int).tolist()
    if (right - left) * (bottom - top) > _WORKING_PIXELS:
        return line
    return find_line(picture.crop((left, top, right, bottom)))


def line_in_ink(ink: Grey) -> TextLine | None:
    marks = find_marks(ink)
    if marks is None:
        return None
    if may_be_cropped_close(marks):
        # In a close crop, what touches an edge is writing like the rest.
        line = _line_among(replace(marks, at_edge=np.zeros_like(marks.at_edge)))
        if line and _fills_picture(line, marks):
            return line
    marks = without_sheet_edge(marks)
    return _line_among(marks) if marks else None


def _fills_picture(line: TextLine, marks: Marks) -> bool:
    """Whether a lone line joins two opposite edges, or several lines touch all four."""
    height, width = marks.ink.shape
    if line.crowded:
        strong = marks.strength[marks.mark] > 0.6
        x, y = marks.x[strong], marks.y[strong]
        return bool(np.ptp(x) > 0.95 * width and np.ptp(y) > 0.92 * height)
    left, top, right, bottom = line.box
    return bool(right - left > 0.95 * width or bottom - top > 0.92 * height)


def _line_among(marks: Marks) -> TextLine | None:
    x, y = marks.x.astype(float), marks.y.astype(float)
    (left, right), (top, bottom) = marks.span(x), marks.span(y)
    weight = marks.length * marks.strength**2 * np.where(marks.at_edge, 0.2, 1)
    heights = bottom - top
    size = _usual_height(heights, right - left, weight)
    if size < 6:
        return None

    # Full-sized marks show the line's course; signs and commas lie off its middle.
    votes = np.where((heights > 0.4 * size) & (heights < 2.5 * size), weight, 0)
    voters = np.argsort(-votes)[: min(_MOST_VOTERS, np.count_nonzero(votes))]
    course = _fit_course(
        (left + right)[voters] / 2, (top + bottom)[voters] / 2, votes[voters], size
    )
    along, below = course.flatten(x, y)
    members, crowded = _choose_members(marks, marks.span(along), marks.span(below), weight, size)
    if not members.any():
        return None

    pixels = members[marks.mark]
    start, end = along[pixels].min(), along[pixels].max() + 1
    high, low = np.quantile(below[pixels], [0.02, 0.98])
    height = max(low + 1 - high, 0.7 * size)
    if (end - start) / height * _WRITING_HEIGHT > _WIDEST_STRIP:
        raise PictureError("the line is too long: the limit is about 1,000 characters")
    pen = marks.pen(members)
    frame = (start, end, (high + low + 1) / 2, height)
    ink = _with_bold_dots(marks, members, pen, height / _WRITING_HEIGHT)
    strip = _cut_strip(ink, course, frame, pen)
    columns, rows = marks.x[pixels], marks.y[pixels]
    box = (int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1)
    return TextLine(strip, crowded, end - start, height, box)


def _usual_height(heights: Floats, widths: Floats, weight: Floats) -> float:
    """The height of a digit, even where the bars of minus and equals signs have most of the ink."""
    bars = (widths > 2.5 * heights) & (widths < 3 * heights.max())
    if weight[bars].sum() > 0.5 * weight[~bars].sum() > 0:
        weight = weight * ~bars
    return float(np.quantile(heights, 0.6, weights=weight, method="inverted_cdf"))


def _turn(x: Floats, y: Floats, angle: float) -> tuple[Floats, Floats]:
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos + y * sin, y * cos - x * sin


def _fit_course(x: Floats, y: Floats, weight: Floats, size: float) -> _Course:
    """Vote for the straight band that holds the most ink, then follow the marks in it."""
    slopes = np.linspace(-0.45, 0.45, 19)
    offsets = y - np.outer(slopes, x)
    nearness = np.exp(-(((offsets[:, :, None] - offsets[:, None]) / (0.5 * size)) ** 2))
    support = nearness @ weight * (1 - 0.3 * np.abs(slopes))[:, None]
    best_slope, best_mark = np.unravel_index(support.argmax(), support.shape)
    misfit = offsets[best_slope] - offsets[best_slope, best_mark]

    for _ in range(3):
        share = weight / weight.max() * np.where(np.abs(misfit) < 0.7 * size, 1, 1e-9)
        dx, dy = x - np.average(x, weights=share), y - np.average(y, weights=share)
        # Two or three marks say little about tilt: the last term pulls towards level.
        slope = (share * dx) @ dy / ((share * dx) @ dx + 0.4 * size**2)
        misfit = dy - slope * dx

    tilt = math.atan(slope)
    along, below = _turn(x, y, tilt)
    order = np.argsort(along)
    neighbours = np.exp(-(((along[:, None] - along) / (4 * size)) ** 2)) + 1e-4
    for _ in range(3):
        share = weight * np.where(np.abs(misfit) < 0.7 * size, 1, 1e-9)
        wander = neighbours @ (share * below) / (neighbours @ share)
        misfit = below - wander
    return _Course(tilt, along[order], wander[order])


def _choose_members(
    marks: Marks,
    along: tuple[Floats, Floats],
    below: tuple[Floats, Floats],
    weight: Floats,
    size: float,
) -> tuple[Mask, bool]:
    """Which marks make up the line, and whether those left over look like writing too."""
    (start, end), (top, bottom) = along, below
    distance = np.abs(top + bottom) / 2
    on_course = (distance < size) & (bottom - top < np.where(marks.at_edge, 1.8, 3.5) * size)
    # What the edge cuts off wholly above or below the digits belongs to another line.
    on_course &= ~marks.at_edge | (bottom > -0.55 * size) & (top < 0.55 * size)
    sizeable = (np.maximum(end - start, bottom - top) > 0.3 * size) & (marks.strength > 0.45)
    chain = np.flatnonzero(on_course & sizeable)
    if len(chain) == 0:
        return np.zeros_like(on_course), False

    # A wide gap ends the line. What the picture's edge cuts off must be nearer still.
    chain = chain[np.argsort(start[chain])]
    gaps = start[chain[1:]] - np.maximum.accumulate(end[chain])[:-1]
    widest = np.where(marks.at_edge[chain[1:]] | marks.at_edge[chain[:-1]], 2, 4.5) * size
    stretch = max(np.split(chain, np.flatnonzero(gaps > widest) + 1), key=lambda s: weight[s].sum())
    beside = (end > start[stretch].min() - 0.5 * size) & (start < end[stretch].max() + 0.5 * size)
    members = on_course & beside

    others = ~members & ~marks.at_edge & (marks.strength > 0.6) & (bottom - top > 0.45 * size)
    crowded = (
        np.count_nonzero(others) >= 3
        or weight[others].sum() > 0.25 * weight[members].sum()
        or (others & (on_course | beside & (distance < 2.2 * size))).any()
    )
    return members, bool(crowded)


def _with_bold_dots(marks: Marks, members: Mask, pen: float, step: float) -> Grey:
    """The line's ink. A dot made by one touch of a fine pen is grown, to outlast the shrinking."""
    ink = marks.ink_without(~members)
    extent = marks.extent()
    small = extent < _LEAST_DOT * step
    dots = members & small & (marks.strength > np.where(extent < 0.6 * pen, 0.95, 0.6))
    dusty = np.count_nonzero(small & ~members) > 2
    if dusty or not dots.any():
        return ink
    grown = Image.new("L", ink.shape[::-1])
    draw = ImageDraw.Draw(grown)
    (left, right), (top, bottom) = marks.span(marks.x), marks.span(marks.y)
    for dot in np.flatnonzero(dots):
        centre = ((left[dot] + right[dot] - 1) / 2, (top[dot] + bottom[dot] - 1) / 2)
        draw.circle(centre, _LEAST_DOT * step / 2, fill=int(marks.strength[dot] * ink.max()))
    bold: Grey = np.maximum(ink, np.asarray(grown))
    return bold


def _cut_strip(
    ink: Grey, course: _Course, frame: tuple[float, float, float, float], pen: float
) -> Grey:
    start, end, middle, height = frame
    step = height / _WRITING_HEIGHT  # picture pixels to a strip pixel
    thicker = int(1.5 * step - pen)  # or a hairline's dots would fade to nothing
    source = Image.fromarray(dilated(ink, thicker, thicker) if thicker > 1 else ink)
    shrink = max(1, int(step / 1.5))

    # Map the course piece by piece, at twice the size, for smooth edges.
    width = int((end - start) / step) + 2 * _MARGIN
    columns = np.append(np.arange(0, width, STRIP_HEIGHT), width)
    along = start + (columns - _MARGIN) * step
    upper, lower = (
        np.stack(course.unflatten(along, np.full(len(along), middle + side * step)), 1) / shrink
        for side in (-STRIP_HEIGHT / 2, STRIP_HEIGHT / 2)
    )
    mesh = [
        ((2 * a, 0, 2 * b, 2 * STRIP_HEIGHT), (*upper[i], *lower[i], *lower[i + 1], *upper[i + 1]))
        for i, (a, b) in enumerate(pairwise(columns.tolist()))
    ]
    doubled = source.reduce(shrink).transform(
        (2 * width, 2 * STRIP_HEIGHT), Image.Transform.MESH, mesh, Image.Resampling.BILINEAR
    )
    strip = np.asarray(doubled.reduce(2))
    brightest = strip.max(axis=0)
    level = float(np.quantile(brightest[brightest >= brightest.max() // 3], 0.7))
    full: Grey = np.minimum(strip * np.float32(255 / max(level, 1)), 255).astype(np.uint8)
    return full
