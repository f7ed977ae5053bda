"""Tell ink from paper, whatever the light."""

import math

import numpy as np
from PIL import Image, ImageFilter

from lspdsl.reader.arrays import Floats, Grey, Mask
from lspdsl.reader.morphology import dilated, eroded

FAINTEST_INK = 14
_LEAST_WINDOW = 15
ROOM_FOR_A_DESK = 280  # In a closer crop, what is dim and rough is writing in shadow.


def find_ink(picture: Image.Image) -> Grey:
    """How much darker each pixel of a grey picture is than the paper around it: 0 on paper."""
    grey, side = np.asarray(picture), math.isqrt(picture.width * picture.height)
    # The window must be wider than the pen, but the narrower it is, the less shadow gets through.
    narrow = max(_LEAST_WINDOW, side // 30)
    wide = max(_LEAST_WINDOW, min(min(picture.size) // 2, side // 4))
    ink = _darker_than_paper(grey, narrow)
    if _is_fringes(ink, grey, narrow):
        # Strokes wider than the window passed for paper. If a desk did, a wider one is no better.
        wider = _darker_than_paper(grey, wide)
        if not _is_fringes(wider, grey, wide):
            narrow, ink = wide, wider
    while narrow < wide and _is_too_narrow(narrow, ink):
        narrow = min(2 * narrow, wide)
        ink = _darker_than_paper(grey, narrow)
    return _without_grain(ink, max(wide, 24))


def peak(ink: Grey) -> int:
    """The strength of the strongest ink, a few specks aside."""
    specks = 12 + math.isqrt(ink.size) // 12
    stronger = np.cumsum(Image.fromarray(ink).histogram()[::-1])
    return max(0, 255 - int(np.searchsorted(stronger, specks)))


def is_light_on_dark(picture: Image.Image) -> bool:
    """Ink is the minority: it departs further from the local mean than the paper between it."""
    small = picture.reduce(max(1, math.isqrt(picture.width * picture.height) // 300))
    grey, mean = np.asarray(small), np.asarray(small.filter(ImageFilter.BoxBlur(_LEAST_WINDOW)))

    def darkness(grey: Grey, mean: Grey) -> float:
        below = np.minimum(_paper(grey, _LEAST_WINDOW), mean).astype(np.float32) - grey
        return float(np.sum(np.maximum(below, 0) ** 2))

    return darkness(~grey, ~mean) > 1.2 * darkness(grey, mean)


def has_blot(picture: Image.Image, box: tuple[int, int, int, int], height: float) -> bool:
    """Whether a line has a spot as dark as its ink, but so wide that it may pass for paper."""
    left, top, right, bottom = box
    reach = int(height)
    around = np.asarray(picture)[
        max(top - reach, 0) : bottom + reach, max(left - reach, 0) : right + reach
    ]
    x, y = min(left, reach), min(top, reach)
    inside = np.s_[y : y + bottom - top, x : x + right - left]
    paper = _paper(around, 3 * reach // 2)
    spots = paper - _paper(around, 2 * reach // 3)
    return bool(spots[inside].max() > 0.85 * (paper - around)[inside].max())


def _paper(grey: Grey, side: int) -> Grey:
    """A grey closing: paints over everything dark that a square of this side does not fit into."""
    return eroded(dilated(grey, side, side), side, side)


def _is_fringes(ink: Grey, grey: Grey, window: int) -> bool:
    """Whether the ink is mostly the tips and corners of something as dark that passed for paper."""
    inked = ink > max(peak(ink) // 2, FAINTEST_INK)
    if not inked.any():
        return False
    paper = _paper(grey, window)
    darkest_near = eroded(paper, window, window)[inked]
    return bool(np.mean(darkest_near < 0.75 * grey[inked] + 0.25 * paper[inked]) > 0.5)


def _is_too_narrow(window: int, ink: Grey) -> bool:
    """Whether strokes come near to filling the window."""
    level = peak(ink)
    if level < FAINTEST_INK:
        return False
    inked = ink > level // 2
    # A stroke is long one way, so its width is the shorter of its two runs.
    across, down = np.zeros(inked.shape, np.int16), np.zeros(inked.T.shape, np.int16)
    for lengths, mask in ((across, inked), (down, inked.T)):
        starts, stops = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2).T
        lengths[mask] = np.repeat(stops - starts, stops - starts)
    widths = np.minimum(across, down.T)[inked]
    return bool(np.quantile(widths, 0.75) > window / 2.5)


def _darker_than_paper(grey: Grey, window: int) -> Grey:
    paper = _paper(grey, window)
    sheet = float(np.quantile(paper[::4, ::4], 0.95))
    depth = paper - grey
    if min(grey.shape) >= ROOM_FOR_A_DESK:
        depth[depth < _desk_texture(depth, paper < 0.85 * sheet)] = 0
    # Dividing by the paper undoes shadows; the bounds keep noise down where it is nearly black.
    gain = 300 / (np.maximum(paper, np.float32(0.5 * sheet)) + 45)
    ink: Grey = (depth * gain).astype(np.uint8)
    return ink


def _desk_texture(depth: Grey, dim: Mask) -> Floats:
    """How deep the texture goes where it is dimmer and rougher than the sheet, and 0 elsewhere."""
    around = ImageFilter.BoxBlur(max(20, math.isqrt(depth.size) // 12))

    def local_mean(values: Grey | Mask, scale: int) -> Floats:
        scaled = Image.fromarray(dim * values * np.uint8(scale))
        return np.asarray(scaled.filter(around), np.float32) / scale

    noise = np.median(depth[::4, ::4][~dim[::4, ::4]])
    share = np.maximum(local_mean(dim, 255), 0.25)
    desk = dim & (local_mean(depth > 1.3 * noise + 2, 255) > 0.55 * share)
    texture: Floats = desk * 3.5 * local_mean(np.minimum(depth, 31), 8) / share
    return texture


def _without_grain(ink: Grey, block: int) -> Grey:
    """Take off what most of a block has: sensor noise, and the paper's fibres."""
    height, width = ink.shape
    rows, columns = max(1, height // block), max(1, width // block)
    samples = Image.fromarray(ink).resize((columns * 8, rows * 8), Image.Resampling.NEAREST)
    blocks = np.asarray(samples).reshape(rows, 8, columns, 8).swapaxes(1, 2)
    usual = np.sort(blocks.reshape(rows, columns, 64))[..., 16]
    usual[usual > 0.7 * peak(ink)] = 0  # A marker's stroke can fill a block.
    if not usual.any():
        return ink
    grain = Image.fromarray(np.minimum(usual, 127) * np.uint8(2))
    floor = np.asarray(grain.resize((width, height), Image.Resampling.BILINEAR))
    clean: Grey = ink - np.minimum(ink, floor)
    return clean
