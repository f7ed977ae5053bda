"""Take the ruling of lined and squared paper out of the ink."""

import math

import numpy as np
from PIL import Image, ImageFilter

from lspdsl.reader.arrays import Floats, Grey, Indices
from lspdsl.reader.ink import peak
from lspdsl.reader.morphology import dilated, eroded

_STEEPEST = 0.45
_WIDEST_FAN = 10


def without_ruling(ink: Grey) -> Grey:
    """Erase lines too long to be writing, but keep the strokes that cross them."""
    height, width = ink.shape
    # A hairline flickers as it passes from row to row of pixels; blurred, it is even.
    soft = np.asarray(Image.fromarray(ink).filter(ImageFilter.BoxBlur(1)))
    level = peak(soft)
    faint = max(4, level // 9)
    lines = _long_lines(soft, faint, length=max(width // 3, 48))
    count = _total_length(lines, faint) / width
    if count < 0.75:
        return ink  # At most a long minus sign.
    if lines.max() > 0.6 * level:
        # In a short line, a minus or the foot of a 2 is as long. Ruling so dark must be longer.
        longest = _long_lines(soft, faint, length=max(2 * width // 3, 48))
        lines = np.minimum(lines, np.uint8(max(longest.max(), 0.4 * level, faint + 1)))
    # A tall 1 is long and straight too, so upright lines may be little darker than the level ones.
    darkest = np.uint8(min(1.4 * np.quantile(lines[lines > faint], 0.9), 255))
    upright = _long_lines(soft.T, faint, length=int(height * np.clip(2.5 / count, 0.3, 0.9)))
    # Blurred lines add up where they cross. A crossing left over would make a minus into ÷.
    return fade(ink, soft / (lines + np.float32(0.01) + np.minimum(upright.T, darkest)))


def fade(ink: Grey, darker: Floats) -> Grey:
    """Fade out the ink that is hardly `darker`, as a ratio, than the ruling under it."""
    faded: Grey = (ink * np.clip((darker - 1.25) * 3, 0, 1)).astype(np.uint8)
    return faded


def _long_lines(ink: Grey, faint: int, length: int) -> Grey:
    """The darkness of the roughly level lines. A coarser picture forgives a curved page."""
    height, width = ink.shape
    shrink = max(1, math.isqrt(ink.size) // 400)
    thickened = Image.fromarray(dilated(ink, 3 * shrink, 1))
    thick = np.asarray(thickened.reduce(shrink))
    length //= shrink
    inked = np.flatnonzero(ink > faint)
    if len(inked) < length:
        return np.zeros_like(ink)

    # Perspective fans the lines out: try slopes to either side for as long as they find more.
    commonest = _commonest_slope(inked, width)
    lines = _lines_at(thick, commonest, length)
    for step in (2.5 / length, -2.5 / length):
        for turns in range(1, _WIDEST_FAN):
            found = _lines_at(thick, commonest + turns * step, length)
            if not (found > faint).any():
                break
            lines = np.maximum(lines, found)
    return lines.repeat(shrink, axis=0).repeat(shrink, axis=1)[:height, :width]


def _commonest_slope(inked: Indices, width: int) -> float:
    """The slope along which ink piles up most sharply, by a coarse Hough transform and a fine."""
    sample = np.random.default_rng(0).choice(inked, min(len(inked), 8 * width), replace=False)
    y, x = np.divmod(sample, width)
    best = 0.0
    for reach, steps, row_height in ((_STEEPEST, 91, max(2, width / 250)), (0.01, 11, 1.5)):
        slopes = best + np.linspace(-reach, reach, steps)
        rows = ((y + width - np.outer(slopes, x)) / row_height).astype(np.intp)
        stride = rows.max() + 1
        rows += stride * np.arange(steps)[:, None]
        piles = np.bincount(rows.ravel(), minlength=stride * steps).reshape(steps, stride)
        best = slopes[np.argmax((np.diff(piles) ** 2).sum(axis=1))]
    return float(best)


def _lines_at(ink: Grey, slope: float, length: int) -> Grey:
    """Shear the slope level, and keep what stays dark for the whole length."""
    height, width = ink.shape
    rise = int(abs(slope) * width) + 1
    shift = rise if slope > 0 else 0
    # The blank column at each side stops a stroke at the edge from counting as endless.
    level = Image.fromarray(ink).transform(
        (width + 2, height + rise), Image.Transform.AFFINE, (1, 0, -1, slope, 1, -shift - slope)
    )
    smooth = np.asarray(level.filter(ImageFilter.BoxBlur((1, 0)))).copy()
    smooth[:, [0, -1]] = 0
    lines = dilated(eroded(smooth, 1, length), 3, length + 6)
    sheared_back = Image.fromarray(lines).transform(
        (width, height), Image.Transform.AFFINE, (1, 0, 1, -slope, 1, shift)
    )
    return np.asarray(sheared_back)


def _total_length(lines: Grey, faint: int) -> int:
    present = lines > faint
    return int(np.count_nonzero(present[1:] & ~present[:-1]))
