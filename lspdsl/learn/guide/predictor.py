"""The guide as it runs, in NumPy."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import exp, log2
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from lspdsl.core.files import display_name
from lspdsl.core.symbols import BOOL
from lspdsl.core.types import Type
from lspdsl.errors import LspError
from lspdsl.learn.attempts import Advice, Adviser, Sketch
from lspdsl.learn.guide.features import Features, Vector, name_of
from lspdsl.learn.native_values import sort_of
from lspdsl.learn.problem import Problem
from lspdsl.learn.search_terms import Kind, Operation

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.safetensors")
HIDDEN_LAYERS = ("first", "second")

_BITS_IN_A_COST = 1.4
# People's procedures are not random ones, so the network is not trusted all the way.
_TRUST = 0.85
_LARGEST_LOG_ODDS = 3.5
_STEPS_OF_A_RATING = 3000


@dataclass(frozen=True)
class Guide:
    """Its first output is the log odds of a sketch. The others are the logarithms of how often
    a body with that sketch uses each of `names`."""

    names: Sequence[str]
    weights: dict[str, Vector]

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                weights = {key: file.get_tensor(key).astype(np.float32) for key in file.keys()}  # noqa: SIM118
                guide = cls(json.loads((file.metadata() or {})["names"]), weights)
            outputs = guide.outputs(Features([BOOL], BOOL, [((True,), True)]).of(Sketch()))
            if outputs.shape != (1 + len(guide.names),) or not np.isfinite(outputs).all():
                raise ValueError
        except (OSError, SafetensorError, KeyError, ValueError, TypeError):
            hint = "make them with this version's `lspdsl train-guide`"
            raise LspError(f"{display_name(path)} has no weights of a guide: {hint}") from None
        return guide

    def save(self, path: Path) -> None:
        halves = {key: each.astype(np.float16) for key, each in self.weights.items()}
        path.write_bytes(save(halves, {"names": json.dumps(list(self.names))}))

    def outputs(self, features: Vector) -> Vector:
        def layer(name: str, inputs: Vector) -> Vector:
            return inputs @ self.weights[f"{name}.kernel"] + self.weights[f"{name}.bias"]

        for name in HIDDEN_LAYERS:
            features = np.maximum(layer(name, features), 0)
        return layer("outputs", features)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names, 1)}

    def adviser(self, problem: Problem) -> Adviser:
        features = Features(problem.parameter_sorts, sort_of(problem.result), problem.pairs)

        @cache
        def place_of(operation: Operation) -> int:
            # A user who has written a task most likely means it to be used.
            is_users = operation.task and not operation.is_from_library
            return 0 if is_users else self._places.get(name_of(operation), 0)

        def advice(sketch: Sketch) -> Advice:
            problem.counter.spent += _STEPS_OF_A_RATING
            outputs = self.outputs(features.of(sketch)).clip(-20, 20)
            log_odds = min(max(_TRUST * float(outputs[0]), -_LARGEST_LOG_ODDS), _LARGEST_LOG_ODDS)

            def pricing(operations: Sequence[Operation]) -> dict[Operation, int]:
                places = {each: place_of(each) for each in operations}
                return _costs(places, np.exp(outputs).tolist())

            return Advice(exp(log_odds), pricing)

        return advice


def _costs(places: Mapping[Operation, int], rates: Sequence[float]) -> dict[Operation, int]:
    """The information in each choice among the operations of a sort. One that the network does not
    know has the place 0, and keeps its size."""
    costs = {each: each.size for each in places}
    rivals: dict[Type, dict[Operation, float]] = {}
    for each in filter(places.__getitem__, places):
        rivals.setdefault(each.result, {})[each] = 2.0 ** (-_BITS_IN_A_COST * each.size)
    for priors in rivals.values():
        # Operations that have one name share its rate.
        alike = defaultdict[int, float](float)
        for each, prior in priors.items():
            alike[places[each]] += prior
        all_rates, all_priors = sum(rates[place] for place in alike), sum(priors.values())
        for each, prior in priors.items():
            rated = rates[places[each]] / all_rates * prior / alike[places[each]]
            chance = _TRUST * rated + (1 - _TRUST) * prior / all_priors
            cost = max(1, round(-log2(chance) / _BITS_IN_A_COST))
            # The rates are those of a whole body, so they are too low for an inner loop's variable.
            costs[each] = min(cost, each.size) if each.kind is Kind.VARIABLE else cost
    return costs
