"""The largest or least value in a box around each pixel.

A window of 2n pixels is two windows of n, so a side takes about log2(side) passes of `np.maximum`.
On bytes that is many times faster than `scipy.ndimage`, which works in doubles.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Pixel = TypeVar("Pixel", np.uint8, np.bool_)


def dilated(picture: NDArray[Pixel], rows: int, columns: int) -> NDArray[Pixel]:
    """The largest value in the box. An even side grows by one, so that it has a centre."""
    down, across = rows // 2, columns // 2
    height, width = picture.shape
    largest = np.zeros((height + 2 * down, width + 2 * across), picture.dtype)
    largest[down : down + height, across : across + width] = picture
    for step in _doublings(2 * down + 1):
        largest = np.maximum(largest[:-step], largest[step:])
    for step in _doublings(2 * across + 1):
        largest = np.maximum(largest[:, :-step], largest[:, step:])
    return largest


def eroded(picture: NDArray[Pixel], rows: int, columns: int) -> NDArray[Pixel]:
    """The least value in the part of the box that lies inside the picture."""
    return ~dilated(~picture, rows, columns)


def _doublings(side: int) -> list[int]:
    """The steps by which a window of one pixel grows to `side`."""
    return [min(1 << power, side - (1 << power)) for power in range((side - 1).bit_length())]
