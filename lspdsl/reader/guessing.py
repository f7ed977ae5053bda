"""The network's best guess at a strip, and how far to trust it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from PIL import Image

from lspdsl.reader.arrays import Grey
from lspdsl.reader.decoding import spellings
from lspdsl.reader.line_finding import STRIP_HEIGHT
from lspdsl.reader.lines import TURNED, gist, has_foreign_mark, is_task
from lspdsl.reader.recogniser import Network

# The network learnt from rougher lines than people write, and is less sure than it has cause to be.
_SHARPNESS = 1.5
# A spelling that is no task (a bracket left open, say) is less likely than the network thinks.
_NO_TASK_DISCOUNT = 0.3
# Stretches (across, down) of the strip. A doubtful character reads differently among them.
_VIEWS = ((1, 1), (0.88, 0.95), (1.15, 1), (1.05, 0.88), (0.96, 1.08))
# Once the likeliest task is outside these probabilities, more views seldom change the outcome.
_HOPELESS, _CERTAIN = 0.05, 0.98


@dataclass(frozen=True)
class Guess:
    spelling: str
    confidence: float
    # The network's own, before tasks are favoured:
    probability: float  # of this spelling
    task_probability: float  # of the likeliest task, which this spelling may not be
    foreign_probability: float  # that the line has a foreign mark somewhere
    turned_probability: float  # that it is upside down


def best_guess(network: Network, strip: Grey) -> Guess:
    totals: dict[str, float] = defaultdict(float)
    for count, view in enumerate(_VIEWS, 1):
        for spelling, probability in spellings(network(_stretched(strip, *view))).items():
            totals[spelling] += probability
        guess = choose({spelling: total / count for spelling, total in totals.items()})
        if not _HOPELESS < guess.task_probability < _CERTAIN:
            break
    return guess


def choose(candidates: dict[str, float]) -> Guess:
    """The best of some spellings. Those with one gist count as one, and tasks are favoured."""
    merged: dict[str, float] = defaultdict(float)  # by the likeliest spelling of each gist
    likeliest: dict[str, str] = {}
    for spelling in sorted(candidates, key=candidates.__getitem__, reverse=True):
        merged[likeliest.setdefault(gist(spelling), spelling)] += candidates[spelling]
    tasks = {spelling: merged[spelling] for spelling in filter(is_task, merged)}
    weighed = {
        spelling: probability**_SHARPNESS * (1 if spelling in tasks else _NO_TASK_DISCOUNT)
        for spelling, probability in merged.items()
    }
    best = max(weighed, key=weighed.__getitem__)
    # What the search left out is made of spellings that are no likelier than the least it kept.
    unexplored = max(0, 1 - sum(candidates.values())) * min(candidates.values()) ** (_SHARPNESS - 1)
    confidence = weighed[best] / (sum(weighed.values()) + unexplored)
    return Guess(
        best,
        confidence,
        probability=merged[best],
        task_probability=max(tasks.values(), default=0),
        foreign_probability=sum(merged[each] for each in merged if has_foreign_mark(each)),
        turned_probability=sum(merged[each] for each in merged if TURNED in each),
    )


def _stretched(strip: Grey, across: float, down: float) -> Grey:
    view = Image.fromarray(strip).transform(
        (int(strip.shape[1] * across), STRIP_HEIGHT),
        Image.Transform.AFFINE,
        (1 / across, 0, 0, 0, 1 / down, (1 - 1 / down) * STRIP_HEIGHT / 2),
        Image.Resampling.BILINEAR,
    )
    return np.asarray(view)
