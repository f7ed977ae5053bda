"""Train the reader: one process composes lines while this one learns from those that are ready."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import fmean

from lspdsl.reader.picture_error import ReaderError
from lspdsl.reader.recogniser import Network
from lspdsl.reader.training.batches import Pool
from lspdsl.reader.training.composer import Composer, Example

_CHUNK = 250
_SECONDS_BETWEEN_SAVES = 60


@dataclass(frozen=True)
class Recipe:
    glyphs: Path
    fonts: tuple[Path, ...]
    lines: int
    minutes: float
    seed: int
    threads: int
    refined: Path | None = None  # weights to go on from


@dataclass(frozen=True)
class TrainingStatus:
    minutes: float
    lines: int
    steps: int
    loss: float  # per character, since the last report


def train(recipe: Recipe, output: Path, report: Callable[[TrainingStatus], None]) -> None:
    """Train, saving to `output` and reporting every minute and at the end."""
    if not os.access(output.parent, os.W_OK):
        raise ReaderError(f"cannot write {output}: its folder is missing or read-only")
    start_from = Network.load(recipe.refined) if recipe.refined else None
    composing = ProcessPoolExecutor(1, get_context("spawn"))
    try:
        chunks = deque(
            composing.submit(_compose, recipe, first) for first in range(0, recipe.lines, _CHUNK)
        )
        pool = Pool(Random(recipe.seed))
        pool.add(chunks.popleft().result())  # Bad glyphs show here, before TensorFlow loads.
        # Its convolutions are faster also on processors where TensorFlow leaves it off.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
        with _no_start_up_log():
            from lspdsl.reader.training.ctc_trainer import Trainer
            from lspdsl.reader.training.model import save_weights

            trainer = Trainer(recipe.seed, recipe.threads, start_from)
            losses = [trainer.learn(pool.batch(), 0)]

        start = saved = time.monotonic()
        progress = 0.0
        while progress < 1:
            while chunks and chunks[0].done():
                pool.add(chunks.popleft().result())
            losses.append(trainer.learn(pool.batch(), progress))
            now = time.monotonic()
            progress = (now - start) / (60 * recipe.minutes)
            if progress >= 1:
                trainer.finish()
            if progress >= 1 or now - saved > _SECONDS_BETWEEN_SAVES:
                notes = {"lines": str(len(pool)), "steps": str(trainer.steps)}
                save_weights(trainer.model, output, notes)
                report(TrainingStatus((now - start) / 60, len(pool), trainer.steps, fmean(losses)))
                saved, losses = now, []
    finally:
        composing.shutdown(cancel_futures=True)


def _compose(recipe: Recipe, first: int) -> list[Example]:
    random = Random(f"{recipe.seed} {first}")
    return [_composer(recipe).example(random) for _ in range(min(_CHUNK, recipe.lines - first))]


@cache
def _composer(recipe: Recipe) -> Composer:
    return Composer(recipe.glyphs, "train", recipe.fonts)


@contextmanager
def _no_start_up_log() -> Iterator[None]:
    """TensorFlow writes to file descriptor 2 before any setting can stop it."""
    sys.stderr.flush()
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
