"""Layers as kernel code, and the flat arrays that hold their weights. Every sum has one order."""

from collections.abc import Callable, Iterable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from lspdsl.networks.simd import (
    NARROW,
    WIDE,
    Buffer,
    Vector,
    at_least,
    at_most,
    kernel_function,
    load,
    store,
)
from lspdsl.networks.vocabulary import Floats

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
# The margin of an answer that has no rival.
INFINITY = cast(float, np.float32(np.inf))
_ALIGNMENT = 64
# Padded to `WIDE`, a layer with so few outputs would spend half its time or more on zeros.
_MOST_NARROW_OUTPUTS = 2 * NARROW

# A dense layer's record: where its weights start, and its inputs and padded outputs.
WEIGHTS, INPUTS, OUTPUTS = range(3)
# Every network's record starts with its output layer's, and the floats of state that a call needs.
# In the scratch array, the logits come first and the network's own work starts at `WORK`.
OUTPUT_LAYER, STATE_SIZE, WORK, SCRATCH_SIZE, KIND, NETWORK_FIELDS = range(6)
DNN_KIND, LSTM_KIND, TRANSFORMER_KIND = range(3)


def rounded_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def aligned_zeros(size: int) -> Floats:
    """A vector that straddles two cache lines takes twice as long to load."""
    spare = np.zeros(size + _ALIGNMENT, np.float32)
    return spare[-spare.ctypes.data % _ALIGNMENT // spare.itemsize :][:size]


def padded(array: Floats, multiple: int) -> Floats:
    """With zeros after the last axis, up to a multiple."""
    wider = np.zeros((*array.shape[:-1], rounded_up(array.shape[-1], multiple)), np.float32)
    wider[..., : array.shape[-1]] = array
    return wider


class Packer:
    """Collects integer records and weights. Each method gives the address of what it has added."""

    def __init__(self) -> None:
        # No record has the address 0, which stands for none.
        self.integers = [0]
        # Those that the packed networks call.
        self.subroutines: set[Callable[..., int]] = set()
        self._floats: list[Floats] = []
        self._float_count = 0

    def record(self, fields: Iterable[int]) -> int:
        fields = list(fields)
        self.integers += fields
        return len(self.integers) - len(fields)

    def matrix(self, rows: Floats) -> int:
        """Each row is padded to a multiple of `NARROW`."""
        self._floats.append(flat := padded(rows, NARROW).ravel())
        self._float_count += len(flat)
        return self._float_count - len(flat)

    def dense(self, kernel: Floats, bias: Floats) -> int:
        """As `dense` reads them: for each block of outputs, the bias and then the rows."""
        lanes = WIDE if len(bias) > _MOST_NARROW_OUTPUTS else NARROW
        rows = padded(np.concatenate([bias[None], kernel]), lanes)
        blocks = rows.reshape(len(rows), -1, lanes).swapaxes(0, 1)
        return self.record([self.matrix(blocks), len(kernel), rows.shape[1]])

    def arrays(self) -> tuple[NDArray[Any], Floats]:
        weights = aligned_zeros(self._float_count)
        if self._floats:
            np.concatenate(self._floats, out=weights)
        return np.array(self.integers, np.int32), weights


def _dense_in_blocks_of(lanes: int) -> Callable[..., None]:
    """The compiler has to know how many lanes a vector has."""

    @kernel_function
    def in_blocks(
        tables: Buffer, weights: Buffer, layer: int, inputs: Buffer, at: int, out: Buffer, to: int
    ) -> None:
        row, count, first = tables[layer + WEIGHTS], tables[layer + INPUTS], 0
        # Zeros add nothing, and an LSTM starts each call from them.
        while first < count and inputs[at + first] == ZERO:
            first += 1
        for column in range(0, tables[layer + OUTPUTS], lanes):
            total = load(weights, row, lanes)
            row += (1 + first) * lanes
            for index in range(first, count):
                total = total + load(weights, row, lanes) * inputs[at + index]
                row += lanes
            store(out, to + column, total)

    return in_blocks


_wide_dense, _narrow_dense = _dense_in_blocks_of(WIDE), _dense_in_blocks_of(NARROW)


@kernel_function
def dense(
    tables: Buffer, weights: Buffer, layer: int, inputs: Buffer, at: int, out: Buffer, to: int
) -> None:
    """Each output is its bias, plus each input times its weight, added from first to last."""
    if tables[layer + OUTPUTS] > _MOST_NARROW_OUTPUTS:
        _wide_dense(tables, weights, layer, inputs, at, out, to)
    else:
        _narrow_dense(tables, weights, layer, inputs, at, out, to)


@kernel_function
def relu(inputs: Buffer, at: int, size: int, out: Buffer, to: int) -> None:
    for index in range(0, size, NARROW):
        store(out, to + index, at_least(load(inputs, at + index, NARROW), ZERO))


# A minimax fit of tanh(x) / x on [0, 9] by a ratio of quartics in x². Past 9, tanh rounds to 1.
_P1, _P2, _P3, _P4 = np.array([0.13383982, 0.003498998, 2.0661293e-05, 1.3419865e-08], np.float32)
_Q1, _Q2, _Q3, _Q4 = np.array([0.46717304, 0.025890214, 0.00032910414, 7.804747e-07], np.float32)
_LOWEST, _HIGHEST = np.float32(-9), np.float32(9)


@kernel_function
def tanh(x: Vector) -> Vector:
    """Within 4e-7 of the true value. A maths library's tanh differs from machine to machine."""
    x = at_most(at_least(x, _LOWEST), _HIGHEST)
    square = x * x
    numerator = (((square * _P4 + _P3) * square + _P2) * square + _P1) * square + ONE
    denominator = (((square * _Q4 + _Q3) * square + _Q2) * square + _Q1) * square + ONE
    return x * numerator / denominator


@kernel_function
def best_unit(logits: Buffer, first: int, end: int) -> tuple[int, float]:
    """The first unit with the highest logit, and its lead over the next."""
    unit, highest, second = first, logits[first], -INFINITY
    for other in range(first + 1, end):
        logit = logits[other]
        lower = highest if logit > highest else logit
        second = lower if lower > second else second
        unit = other if logit > highest else unit
        highest = logit if logit > highest else highest
    return unit, highest - second
