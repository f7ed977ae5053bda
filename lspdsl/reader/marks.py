"""Cut the ink into marks: connected pieces, each about a character."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from lspdsl.reader.arrays import Floats, Grey, Indices, Mask
from lspdsl.reader.ink import FAINTEST_INK, ROOM_FOR_A_DESK, peak
from lspdsl.reader.morphology import dilated, eroded
from lspdsl.reader.ruling import fade


@dataclass(frozen=True)
class Marks:
    ink: Grey
    # One entry for each inked pixel.
    x: Indices
    y: Indices
    mark: Indices
    # One entry for each mark.
    area: Indices
    length: Floats  # of its strokes, taken as half its outline
    strength: Floats  # of its darkest pixel, where the picture's peak is 1
    at_edge: Mask

    @classmethod
    def of(cls, ink: Grey) -> Self | None:
        """The marks in the ink, or None if it is blank."""
        level = peak(ink)
        if level < FAINTEST_INK:
            return None
        inked = ink > 0.3 * level
        joined = dilated(inked, 3, 1)  # over a ruled line's gap
        labels, _ = ndimage.label(joined, np.ones((3, 3)), output=np.intp)
        mark = labels[inked] - 1
        y, x = np.divmod(np.flatnonzero(inked), ink.shape[1])
        framed = np.pad(inked, 1)
        inside = framed[:-2, 1:-1] & framed[2:, 1:-1] & framed[1:-1, :-2] & framed[1:-1, 2:]
        darkest = np.zeros(mark.max() + 1, np.uint8)
        np.maximum.at(darkest, mark, ink[inked])
        height, width = ink.shape
        edge = np.minimum.reduce([x, y, width - 1 - x, height - 1 - y]) <= min(ink.shape) // 60
        return cls(
            ink,
            x,
            y,
            mark,
            area=np.bincount(mark),
            length=np.bincount(mark, ~inside[inked]) / 2,
            strength=np.minimum(darkest / level, 1),
            at_edge=np.bincount(mark, edge) > 0,
        )

    def span(self, coordinate: Floats | Indices) -> tuple[Floats, Floats]:
        """Where each mark begins and ends, given a coordinate for each pixel."""
        low, high = np.full(len(self.area), np.inf), np.full(len(self.area), -np.inf)
        np.minimum.at(low, self.mark, coordinate.astype(float))
        np.maximum.at(high, self.mark, coordinate.astype(float))
        return low, high + 1

    def extent(self) -> Floats:
        """The longer side of each mark's box."""
        (left, right), (top, bottom) = self.span(self.x), self.span(self.y)
        return np.maximum(right - left, bottom - top)

    def pen(self, chosen: Mask) -> float:
        """The mean width of these marks' strokes."""
        return float(self.area[chosen].sum() / self.length[chosen].sum())

    def ink_without(self, unwanted: Mask) -> Grey:
        """The ink, less these marks and their faint fringes."""
        if not unwanted.any():
            return self.ink
        erased = np.zeros_like(self.ink)
        pixels = unwanted[self.mark]
        erased[self.y[pixels], self.x[pixels]] = 255
        return _erase(self.ink, erased)


def find_marks(ink: Grey) -> Marks | None:
    """The marks in the ink, less what is left of any ruling and of the desk."""
    marks = Marks.of(ink)
    if marks and peak(ink) < 1.4 * FAINTEST_INK and len(marks.area) > ink.size / 150:
        return None  # Only a sensor's noise: faint specks everywhere.
    marks = marks and _without_mesh(marks)
    return marks and _without_slivers(marks)


def may_be_cropped_close(marks: Marks) -> bool:
    """Whether the marks at the picture's edge are like the writing inside it."""
    edge = marks.at_edge
    if not edge.any():
        return False
    (left, right), (top, bottom) = marks.span(marks.x), marks.span(marks.y)
    heights = (bottom - top) / len(marks.ink)
    if _is_photograph(marks) and heights.max() < 0.35:
        return False  # There is room around the writing.
    extent, pen = marks.extent(), marks.area / marks.length
    inner = ~edge & (extent > 3 * pen)
    if np.count_nonzero(inner) < 2:
        return True  # Nothing to compare with, and no line without them.
    # What runs straight from top to bottom is the sheet's edge, unless a character is as tall.
    poles = (heights > 0.97) & (right - left < 0.12 * (bottom - top))
    if poles.any() and heights[~poles].max() < 0.7:
        return False
    return bool(extent[edge].max() < 2.7 * extent[inner].max()) and (
        marks.pen(edge) < 1.6 * marks.pen(inner)
    )


def without_frame(ink: Grey) -> Grey:
    """Erase a box or a ring drawn around the writing. Its sides would read as 1s or brackets."""
    marks = Marks.of(ink)
    if marks is None:
        return ink
    frame = marks.extent().argmax()
    own = marks.mark == frame
    enough = max(0.8 * np.count_nonzero(~own), 0.1 * marks.area[frame])
    x, y = marks.x[own], marks.y[own]
    in_box = (x.min() < marks.x) & (marks.x < x.max()) & (y.min() < marks.y) & (marks.y < y.max())
    if np.count_nonzero(in_box & ~own) <= enough:
        return ink
    outline = np.zeros_like(ink)
    outline[y, x] = 255
    # Only the rim is erased, so a character that touches the frame stays.
    window = 2 * int(1.5 * marks.area[frame] / marks.length[frame]) + 3
    inside = eroded(np.pad(_filled(outline), 1), window, window)[1:-1, 1:-1]
    enclosed = inside[marks.y, marks.x] > 0
    if enclosed[own].mean() > 0.25 or np.count_nonzero(enclosed & ~own) <= enough:
        return ink
    return _erase(ink, outline & ~inside)


def _erase(ink: Grey, unwanted: Grey) -> Grey:
    """The ink, less these pixels and the two around them."""
    return ink & ~dilated(unwanted, 5, 5)


def _filled(outline: Grey) -> Grey:
    """All that has the outline to its left, to its right, above it and below it."""
    filled = np.full_like(outline, 255)
    for axis in (0, 1):
        filled &= np.maximum.accumulate(outline, axis)
        filled &= np.flip(np.maximum.accumulate(np.flip(outline, axis), axis), axis)
    return filled


def _without_mesh(marks: Marks) -> Marks | None:
    """Ruling too crooked to be erased joins all in one mark, but is fainter than the writing."""
    height, width = marks.ink.shape
    largest = marks.mark == marks.area.argmax()
    x, y = marks.x[largest], marks.y[largest]
    if np.ptp(x) < 0.5 * width or np.ptp(y) < 0.5 * height:
        return marks
    usual = float(np.median(marks.ink[y, x]))
    return Marks.of(fade(marks.ink, marks.ink / usual)) if usual < 0.55 * peak(marks.ink) else marks


def _is_photograph(marks: Marks) -> bool:
    """Whether there is grain between the marks, as there is none in a drawing."""
    return bool(np.count_nonzero(marks.ink) > 4 * len(marks.x))


def _without_slivers(marks: Marks) -> Marks | None:
    """A thin wedge of desk, flush with a side of a photograph, would read as a 1."""
    if not _is_photograph(marks):
        return marks
    (left, right), (top, bottom) = marks.span(marks.x), marks.span(marks.y)
    flush = np.bincount(marks.mark, (marks.x == 0) | (marks.x == marks.ink.shape[1] - 1))
    slivers = (flush > 0.7 * (bottom - top)) & (right - left < 0.3 * (bottom - top)) & (flush > 8)
    return Marks.of(marks.ink_without(slivers)) if slivers.any() else marks


def without_sheet_edge(marks: Marks) -> Marks | None:
    """The desk beyond the sheet would outshine a pencil, so the marks are taken again."""
    height, width = marks.ink.shape
    (left, right), (top, bottom) = marks.span(marks.x), marks.span(marks.y)
    # In a picture cropped close, which is low or wide, a digit may run all down one side.
    roomy = height >= ROOM_FOR_A_DESK and width < 2 * height
    down_a_side = (bottom - top > 0.5 * height) & ((left == 0) | (right == width))
    sheet_edge = marks.at_edge & ((right - left > 0.5 * width) | down_a_side & roomy)
    return Marks.of(marks.ink_without(sheet_edge)) if sheet_edge.any() else marks
