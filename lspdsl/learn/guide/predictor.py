"""The guide as it runs, in NumPy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from lspdsl.core.files import display_name
from lspdsl.errors import LspError
from lspdsl.learn.guide.features import WIDTH, Vector, features
from lspdsl.learn.native_values import TaskKey
from lspdsl.learn.problem import Problem
from lspdsl.learn.search_terms import PLAIN, Operation

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")

# A task is delayed by one unit of size for each so much that the examples lower its log odds.
_LOG_ODDS_OF_A_DELAY = 4


@dataclass(frozen=True)
class Guide:
    """For each of `tasks`, gives how far a task's examples raise the log odds that it is called."""

    tasks: Sequence[TaskKey]
    weights: dict[str, Vector]

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                tasks = json.loads((file.metadata() or {})["tasks"])
                weights = {key: file.get_tensor(key) for key in file.offset_keys()}
            guide = cls([(module, name) for module, name in tasks], weights)
            outputs = guide.outputs(np.zeros(WIDTH, np.float32))
            if outputs.shape != (len(tasks),) or not np.isfinite(outputs).all():
                raise ValueError
        except (OSError, SafetensorError, KeyError, ValueError, TypeError):
            hint = "make them with this version's `lspdsl train-guide`"
            raise LspError(f"{display_name(path)} has no weights of a guide: {hint}") from None
        return guide

    def save(self, path: Path) -> None:
        path.write_bytes(save(self.weights, {"tasks": json.dumps(list(self.tasks))}))

    def outputs(self, shown: Vector) -> Vector:
        hidden = np.maximum(shown @ self.weights["hidden.kernel"] + self.weights["hidden.bias"], 0)
        return hidden @ self.weights["outputs.kernel"] + self.weights["outputs.bias"]

    def delays(self, problem: Problem) -> dict[Operation, int]:
        """What to add to the cost of each call of a task that the network knows."""
        if not problem.pairs:
            return {}
        outputs = self.outputs(features(problem.signature, problem.pairs))
        delays = np.clip(-outputs / _LOG_ODDS_OF_A_DELAY, 0, PLAIN).astype(int).tolist()
        by_task = dict(zip(self.tasks, delays, strict=True))
        return {each: by_task[each.task] for each in problem.operations if each.task in by_task}
