"""The guide's training data: examples of each library task, and the tasks that its body calls."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import check_program
from lspdsl.language.modules import LIBRARY, library_files
from lspdsl.learn.components import Components
from lspdsl.learn.guide.features import Vector, features
from lspdsl.learn.native_values import (
    FAILURES,
    Arguments,
    Function,
    StepCounter,
    TaskKey,
    key_of,
    to_native,
    weight,
)
from lspdsl.learn.probes import Probes
from lspdsl.learn.problem import Pair
from lspdsl.learn.translation import Translator

_SAMPLES_OF_A_TASK = 16
_STEPS = 20_000
_LARGEST_ANSWER = 80


@dataclass(frozen=True)
class Sample:
    task: TaskKey
    features: Vector
    called: frozenset[TaskKey]


class Dataset:
    """The whole standard library, as a module that imports all of it sees it."""

    def __init__(self) -> None:
        path = Path(LIBRARY, "lessons", "everything.lsp")
        self.program = program = check_program(path, {path: f"import {', '.join(library_files())}"})
        module, self.counter = program.modules[path.stem], StepCounter()
        self.translator = Translator(program, self.counter)
        usable = Components(program, module, self.translator).tasks
        self._modules = list(module.imports.values())
        self.tasks = [task for each in self._modules for task in each.tasks if task in usable]

    def samples(self, tasks: Iterable[tast.Task], seed: int) -> list[Sample]:
        random, samples = Random(seed), []
        for task in tasks:
            signature, own = task.signature, self.example_inputs(task)
            key, probes = key_of(signature), Probes(random, own)
            called = frozenset(_calls_in(task) - {key})
            for _ in range(_SAMPLES_OF_A_TASK):
                sizes = random.choices(range(9), k=random.randint(4, 14))
                inputs = [*own, *(probes.arguments(signature.parameter_types, n) for n in sizes)]
                if pairs := self.pairs(self.translator.task(task), inputs):
                    samples.append(Sample(key, features(signature, pairs), called))
        return samples

    def example_inputs(self, task: tast.Task) -> list[Arguments]:
        """The arguments that the library's own examples give to a task."""
        calls = [
            node
            for module in self._modules
            for node in tast.walk(*module.examples)
            if isinstance(node, tast.Call) and node.task is task and not task.signature.variables
        ]
        literals = ([tast.literal_value(each) for each in call.arguments] for call in calls)
        types = task.signature.parameter_types
        return [tuple(map(to_native, given, types)) for given in literals if None not in given]

    def pairs(self, function: Function, inputs: Sequence[Arguments]) -> list[Pair]:
        pairs = []
        for given in inputs:
            self.counter.allow(_STEPS)
            with suppress(*FAILURES):
                if weight(answer := function(*given), _LARGEST_ANSWER) <= _LARGEST_ANSWER:
                    pairs.append((given, answer))
        return pairs


def _calls_in(task: tast.Task) -> set[TaskKey]:
    """What a body calls, itself or through private tasks, which no other module could name."""
    bodies, called = [task], set()
    for each in bodies:
        for node in tast.walk(*each.body):
            if isinstance(node, tast.Call) and node.signature.is_public:
                called.add(key_of(node.signature))
            elif isinstance(node, tast.Call) and node.task not in bodies:
                bodies.append(node.task)
    return called
