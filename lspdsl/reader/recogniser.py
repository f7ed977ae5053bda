"""The trained network's forward pass, in NumPy, so that reading never waits for TensorFlow.

`training/model.py` builds the same network in Keras, from the sizes given here.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from safetensors import SafetensorError, safe_open
from threadpoolctl import ThreadpoolController

from lspdsl.reader.arrays import Floats, Grey
from lspdsl.reader.lines import ALPHABET, CROSS, FOREIGN, THOUSANDS, TURNED
from lspdsl.reader.picture_error import ReaderError

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")
FORMAT = {"format": "lspdsl-reader-1", "alphabet": ALPHABET}
# The signs that the alphabet of 0.1.0 lacks, each with the one that is most like it.
_LATER_SIGNS = {CROSS: "*", "÷": "/", THOUSANDS: ",", TURNED: FOREIGN}
_FIRST_ALPHABET = "".join(sign for sign in ALPHABET if sign not in _LATER_SIGNS)
_UNTAUGHT = -10  # added to a logit


@dataclass(frozen=True)
class Stage:
    """A convolution that shrinks the picture, then residual blocks that keep its size."""

    filters: int
    kernel: tuple[int, int]
    stride: int
    blocks: int = 0
    block_kernel: tuple[int, int] = (3, 3)


STAGES = (
    Stage(32, (7, 5), stride=2),
    Stage(64, (3, 3), stride=2, blocks=2),
    Stage(160, (2, 2), stride=2, blocks=2),
    Stage(192, (4, 1), stride=1, blocks=1, block_kernel=(1, 3)),  # takes in the four rows left
)
EPSILON = 1e-6
LSTM_UNITS = 96
# The LSTM steps over eight columns at a time and gives two frames a step, which halves its work.
FRAMES_PER_STEP = 2
BLANK = len(ALPHABET)  # CTC's "no new character"


class Network:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = {name: array.astype(np.float32) for name, array in weights.items()}
        self._threads = ThreadpoolController()

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                found = {key: (file.metadata() or {}).get(key) for key in FORMAT}
                if found not in (FORMAT, FORMAT | {"alphabet": _FIRST_ALPHABET}):
                    raise ReaderError(f"{path} does not hold weights for this version's reader")
                weights = {name: file.get_tensor(name) for name in file.offset_keys()}
                return cls(weights if found == FORMAT else _with_later_signs(weights))
        except (OSError, SafetensorError) as error:
            raise ReaderError(f"cannot load the reader's weights from {path}: {error}") from None

    def __call__(self, strip: Grey) -> Floats:
        """For each frame of the strip, the probability of each character and of the blank."""
        # The products are too small to share out, and BLAS's waiting threads spin.
        with self._threads.limit(limits=1, user_api="blas"):
            logits = self._logits(strip)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
        probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
        return probabilities

    def _logits(self, strip: Grey) -> Floats:
        x: Floats = strip[:, :, None] / np.float32(255)
        for index, stage in enumerate(STAGES):
            x = _relu(self._convolve(f"stage{index}", x, stage.stride))
            for block in range(stage.blocks):
                inner = _relu(self._convolve_padded(f"stage{index}_in{block}", x))
                x += self._convolve_padded(f"stage{index}_out{block}", inner)
        (row,) = x
        seen = row / np.sqrt(np.mean(row**2, axis=1, keepdims=True) + EPSILON)
        context = [self._lstm("forward", seen), self._lstm("backward", seen[::-1])[::-1]]
        mixed = _relu(self._dense("mix", np.hstack([seen, *context])))
        return self._dense("frames", mixed).reshape(-1, BLANK + 1)

    def _dense(self, layer: str, x: Floats) -> Floats:
        kernel = self.weights[f"{layer}.kernel"]
        return np.tensordot(x, kernel, kernel.ndim - 1) + self.weights[f"{layer}.bias"]

    def _convolve(self, layer: str, x: Floats, stride: int) -> Floats:
        patches = sliding_window_view(x, self.weights[f"{layer}.kernel"].shape[:3])
        return self._dense(layer, patches[::stride, ::stride, 0])

    def _convolve_padded(self, layer: str, x: Floats) -> Floats:
        rows, columns = (side // 2 for side in self.weights[f"{layer}.kernel"].shape[:2])
        return self._convolve(layer, np.pad(x, [(rows, rows), (columns, columns), (0, 0)]), 1)

    def _lstm(self, layer: str, steps: Floats) -> Floats:
        recurrent = self.weights[f"{layer}.recurrent_kernel"]
        output = cell = np.zeros(LSTM_UNITS, np.float32)
        outputs = []
        for step in self._dense(layer, steps):
            gates = (step + output @ recurrent).reshape(4, -1)
            admit, keep, _, show = (1 + np.tanh(gates / 2)) / 2  # sigmoids that cannot overflow
            cell = keep * cell + admit * np.tanh(gates[2])
            output = show * np.tanh(cell)
            outputs.append(output)
        return np.array(outputs)


def _with_later_signs(weights: dict[str, Floats]) -> dict[str, Floats]:
    """Grow the output layer of weights with the first alphabet, which go on reading as they did.

    A new sign starts as a faint copy of the one most like it, from which refining can part it.
    Their one times sign may be an x, so it becomes the cross, and the star is the copy.
    """
    sources = [_FIRST_ALPHABET.index(_LATER_SIGNS.get(sign, sign)) for sign in ALPHABET]
    columns = np.arange(len(weights["frames.bias"])).reshape(FRAMES_PER_STEP, -1)[:, [*sources, -1]]
    offsets = np.zeros(columns.shape, np.float32)
    offsets[:, [ALPHABET.index(sign) for sign in {*_LATER_SIGNS, "*"} - {CROSS}]] = _UNTAUGHT
    return weights | {
        "frames.kernel": weights["frames.kernel"][:, columns.ravel()],
        "frames.bias": (weights["frames.bias"][columns] + offsets).ravel(),
    }


def _relu(x: Floats) -> Floats:
    return np.maximum(x, 0)
