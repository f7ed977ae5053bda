"""One step of gradient descent on the CTC loss."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import keras
import tensorflow as tf

from lspdsl.reader.line_finding import STRIP_HEIGHT
from lspdsl.reader.recogniser import Network
from lspdsl.reader.training.batches import Batch
from lspdsl.reader.training.model import build_model, set_weights
from lspdsl.reader.training.muon import Muon

_PEAK_RATE = 1.5e-3
_REFINING_RATE = 3e-4
# These layers see strokes, not signs. Refining leaves them alone, which saves a third of a step.
_EARLY_LAYERS = ("stage0", "stage1")
_WARM_UP_STEPS = 150
_SHARE_OF_THE_START = 0.2


class Trainer:
    def __init__(self, seed: int, threads: int, start_from: Network | None = None) -> None:
        # A thread for each share of the batch is faster than all threads on each operation.
        with suppress(RuntimeError):  # TensorFlow was started earlier in this process.
            tf.config.threading.set_intra_op_parallelism_threads(1)
            tf.config.threading.set_inter_op_parallelism_threads(threads)
        keras.utils.set_random_seed(seed)
        bfloat16 = _has_bfloat16()
        self.model = self.build(bfloat16)
        if start_from:
            set_weights(self.model, start_from)
        self._peak_rate = _REFINING_RATE if start_from else _PEAK_RATE
        kept = _EARLY_LAYERS if start_from else ()
        self._trained = [w for w in self.model.trainable_weights if not w.path.startswith(kept)]
        self._start = [w.numpy() for w in self._trained] if start_from else []
        self.steps = 0
        self._shares = threads
        self._optimizer = Muon(
            "bfloat16" if bfloat16 else "float32",
            beta_2=0.99,
            weight_decay=0.1,
            global_clipnorm=5.0,
        )
        self._optimizer.build(self._trained)
        strips = tf.TensorSpec((None, STRIP_HEIGHT, None, 1))
        labels = tf.TensorSpec((None, None), tf.int32)
        self._descend = tf.function(self._step, [strips, labels], autograph=False)

    def build(self, bfloat16: bool) -> keras.Model:
        return build_model(bfloat16)

    def learn(self, batch: Batch, progress: float) -> float:
        """Take a step, a shorter one as `progress` nears 1. Returns the loss per character."""
        self.steps += 1
        pace = min(self.steps / _WARM_UP_STEPS, 1, 1.1 * (1 - progress))
        self._optimizer.learning_rate = self._peak_rate * pace
        loss, by_line = self._descend(batch.strips, batch.labels)
        batch.grade(by_line.numpy())
        return float(loss)

    def finish(self) -> None:
        """Move refined hidden layers part of the way back to where they started.

        That restores much of what refining forgot (Wortsman and others, CVPR 2022).
        """
        for weight, start in zip(self._trained, self._start, strict=False):
            if not weight.path.startswith("frames/"):
                weight.assign_add(_SHARE_OF_THE_START * (start - weight.numpy()))

    def _step(self, strips: tf.Tensor, labels: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        cuts = [tf.shape(strips)[0] * share // self._shares for share in range(self._shares + 1)]
        with tf.GradientTape() as tape:
            by_line = tf.concat(
                [self.losses(strips[a:b], labels[a:b]) for a, b in pairwise(cuts)], axis=0
            )
            loss = tf.reduce_sum(by_line) / tf.math.count_nonzero(labels >= 0, dtype=tf.float32)
        self._optimizer.apply(tape.gradient(loss, self._trained), self._trained)
        return loss, by_line

    def losses(self, strips: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
        places = tf.where(labels >= 0)
        # With sparse labels TensorFlow uses its C++ kernel, far faster than Keras's loop.
        sparse = tf.SparseTensor(places, tf.gather_nd(labels, places), tf.shape(labels, tf.int64))
        logits = self.model(strips, training=True)
        frames = tf.fill(tf.shape(logits)[:1], tf.shape(logits)[1])
        return tf.compat.v1.nn.ctc_loss(
            sparse, logits, frames, ignore_longer_outputs_than_inputs=True, time_major=False
        )


def _has_bfloat16() -> bool:
    """Where the processor has it, bfloat16 doubles the speed; elsewhere it is far slower."""
    processor = Path("/proc/cpuinfo")
    return processor.exists() and "avx512_bf16" in processor.read_text()
