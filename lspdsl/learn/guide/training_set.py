"""The guide's training data: a procedure's examples and sketch, and the operations that it uses."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase, digits

import numpy as np

from lspdsl.core.types import NAT, TEXT, ListType, Signature, Type, substitute, variables_in
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import check_program
from lspdsl.language.modules import LIBRARY, library_files
from lspdsl.learn.attempts import Sketch
from lspdsl.learn.bank import Bounds, SearchContext
from lspdsl.learn.components import Components
from lspdsl.learn.constants import literals
from lspdsl.learn.guide.features import Features, Vector, name_of
from lspdsl.learn.guide.programs import ProgramSampler, Redundant
from lspdsl.learn.native_values import (
    FAILURES,
    Arguments,
    Function,
    Native,
    StepCounter,
    TaskKey,
    conforms,
    key_of,
    magnitude,
    result_type,
    sort_of,
    to_native,
    weight,
)
from lspdsl.learn.problem import Pair
from lspdsl.learn.search_terms import Operation
from lspdsl.learn.translation import Translator
from lspdsl.verification.sampling import Sampler

# The parameters of the random procedures, and how often each result is taken with them.
_SHAPES = {
    "xs: List[Nat]": {"List[Nat]": 10, "Nat": 10, "Bool": 3, "List[List[Nat]]": 1, "Text": 1},
    "xs: List[Int]": {"List[Int]": 4, "Int": 4, "List[(Int, Int)]": 1},
    "xs: List[Nat], n: Nat": {
        "List[(Nat, Nat)]": 1,
        "List[Nat]": 5,
        "Int": 4,
        "Bool": 2,
        "List[List[Nat]]": 1,
    },
    "xs: List[Nat], ys: List[Nat]": {"List[Int]": 3, "Nat": 2, "Bool": 1},
    "xs: List[List[Nat]]": {"List[Nat]": 3, "Nat": 3, "List[List[Nat]]": 2, "Bool": 1},
    "xs: List[List[Nat]], ys: List[Nat]": {"List[Nat]": 1},
    "n: Nat": {"Nat": 2, "Bool": 1, "List[Nat]": 2},
    "a: Nat, b: Nat": {"Nat": 1},
    "text: Text": {
        "Text": 14,
        "Nat": 7,
        "Bool": 3,
        "List[Text]": 2,
        "List[Nat]": 2,
        "Char": 1,
        "List[(Char, Nat)]": 1,
    },
    "text: Text, n: Nat": {"Text": 4, "Nat": 1, "List[Text]": 1},
    "text: Text, c: Char": {"Text": 2, "Int": 2},
    "a: Text, b: Text": {"Text": 2, "Nat": 1, "Bool": 1},
    "words: List[Text]": {"Text": 2, "List[Text]": 2, "Nat": 1},
    "tree: Tree": {"Nat": 1, "List[Nat]": 1},
}
_LETTERS = ascii_lowercase + "aeiou"
_ALPHABETS = (
    _LETTERS,
    _LETTERS + " " * 9,
    _LETTERS + " " * 9,
    _LETTERS + _LETTERS.upper() + " " * 8,
    _LETTERS + _LETTERS.upper() + digits * 2 + "   ,.-!",
    _LETTERS + digits * 3 + "  ",
    _LETTERS + ",_" * 4,
    "(()))(a",
    "01",
)
# For each sketch that is right, the network sees this many that were drawn without the answers.
WRONG_SKETCHES = 2
_WITH_LIBRARY = 0.1
_SAMPLES_OF_A_TASK = 8
_DRAWS_ON_INPUTS = 100
_LARGEST_PROCEDURE = 28
_STEPS = 20_000
_LARGEST_ANSWER = 80
_BOUNDS = Bounds(steps=600, number=10**6, parts=100)


@dataclass(frozen=True)
class Sample:
    features: Vector
    # How often the body uses each name. None if the sketch is not the body's.
    uses: Counter[str] | None = None
    # The names that it could have used.
    offered: frozenset[str] = frozenset()


class Dataset:
    """The whole standard library, as a module that imports all of it sees it."""

    def __init__(self) -> None:
        path = Path(LIBRARY, "lessons", "shapes.lsp")
        headers = {
            f"({given}) -> {r}": n for given, each in _SHAPES.items() for r, n in each.items()
        }
        lines = [f"import {', '.join(library_files())}", "enum Tree = Tip | Fork(Tree, Nat, Tree)"]
        lines += [f'task _Shape{n}{header}: fail ""' for n, header in enumerate(headers)]
        self.program = program = check_program(path, {path: "\n".join(lines)})
        module, self.counter = program.modules[path.stem], StepCounter()
        self.shapes = dict(zip((t.signature for t in module.tasks), headers.values(), strict=True))
        self.translator = Translator(program, self.counter)
        self._components = Components(program, module, self.translator)
        self._modules = list(module.imports.values())
        self.tasks = [t for m in self._modules for t in m.tasks if t in self._components.tasks]

    def samples(
        self,
        tasks: Iterable[tast.Task],
        programs: int,
        seed: int,
        progress: Callable[[int], object] = lambda done: None,
    ) -> list[Sample]:
        """Those about these library tasks, then those about so many random procedures."""
        random = Random(seed)
        samples = [each for task in tasks for each in self._about_task(task, random)]
        worlds: dict[tuple[Signature, bool], Iterator[list[Sample]]] = {}
        for done in range(programs):
            (signature,) = random.choices(list(self.shapes), list(self.shapes.values()))
            if (key := (signature, random.random() < _WITH_LIBRARY)) not in worlds:
                worlds[key] = _World(self, signature, self._operations(*key), random).samples()
            samples += next(worlds[key])
            progress(done + 1)
        return samples

    def _operations(self, signature: Signature, imports: bool = True) -> list[Operation]:
        unfilled = [key_of(each) for each in (signature, *self.shapes)]
        withheld = [key_of(each.signature) for each in self._components.tasks if not imports]
        return self._components.operations(signature, unfilled, withheld)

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

    def _about_task(self, task: tast.Task, random: Random) -> Iterator[Sample]:
        signature, called = task.signature, _calls_in(task)
        # Only calls show in a checked body, so the other operations are not asked about.
        calls = {name_of(each): each.task for each in self._operations(signature) if each.task}
        uses, offered = Counter(n for n, key in calls.items() if key in called), frozenset(calls)
        for _ in range(_SAMPLES_OF_A_TASK):
            inputs = [*self.example_inputs(task), *_inputs(signature, random)]
            if pairs := self.pairs(self.translator.task(task), inputs):
                sketch = Sketch(recurs=key_of(signature) in called)
                yield Sample(_features(signature, pairs).of(sketch), uses, offered)


class _World:
    """Draws the random procedures of one signature."""

    def __init__(
        self, library: Dataset, signature: Signature, operations: list[Operation], random: Random
    ) -> None:
        self._library, self._signature, self._random = library, signature, random
        context = SearchContext(operations, _BOUNDS, library.counter)
        self._sampler = ProgramSampler(signature, context, random)
        self._sorts = list(dict.fromkeys(each.result for each in operations))
        self._names = {each: name_of(each) for each in operations}
        self._offered = frozenset(self._names.values())

    def samples(self) -> Iterator[list[Sample]]:
        """Those about one procedure after another."""
        while True:
            inputs = _inputs(self._signature, self._random)
            self._sampler.prepare(
                inputs, list(literals(self._sorts, [(each, ()) for each in inputs]))
            )
            for _ in range(_DRAWS_ON_INPUTS):
                with suppress(Redundant):
                    yield self._drawn(inputs)

    def _drawn(self, inputs: list[Arguments]) -> list[Sample]:
        sketch, signature = self._sampler.sketch(), self._signature
        procedure = self._sampler.procedure(sketch)
        read = {*procedure.split.places}.union(*(b.places() for b in procedure.bodies if b))
        if procedure.size > _LARGEST_PROCEDURE or not read.issuperset(
            range(len(signature.parameters))
        ):
            raise Redundant
        pairs, result = self._library.pairs(procedure, inputs), result_type(signature.results)
        answers = Counter(answer for _, answer in pairs if conforms(answer, result))
        if answers.total() < 0.8 * len(inputs) or max(answers.values()) > 0.75 * len(pairs):
            raise Redundant
        sketches = [sketch, *(self._sampler.sketch() for _ in range(WRONG_SKETCHES))]
        right, *wrong = map(_features(signature, pairs).of, sketches)
        settled = (
            Counter(t.operation for t in sketch.iteration.walk()) if sketch.iteration else Counter()
        )
        chosen = Counter(term.operation for term in procedure.terms()) - settled
        uses = Counter(self._names.get(o) or name_of(o) for o in chosen.elements() if o.form)
        return [
            Sample(right.astype(np.float16), uses, self._offered),
            *(Sample(each.astype(np.float16)) for each in wrong),
        ]


def _features(signature: Signature, pairs: Sequence[Pair]) -> Features:
    sorts = list(map(sort_of, signature.parameter_types))
    return Features(sorts, sort_of(result_type(signature.results)), pairs)


def _inputs(signature: Signature, random: Random) -> list[Arguments]:
    """Users' examples are few and tiny, or many and long. Their elements may often repeat."""
    types = [substitute(t, dict.fromkeys(variables_in(t), NAT)) for t in signature.parameter_types]
    has_list = any(isinstance(each, ListType) for each in types)
    largest = random.choice((3, 9, 9, 9, 20, 99, 99) if has_list else (9, 12, 30, 99, 9999))
    alphabet, longest = random.choice(_ALPHABETS), random.choice((4, 7, 10, 10, 10))
    repeats, is_sorted, is_small = (random.random() < share for share in (0.2, 0.08, 0.6))

    def value(type_: Type, sampler: Sampler) -> Native:
        if type_ == NAT and has_list and is_small:
            return random.randint(1, 4)
        size = random.randint(0, longest)
        if type_ == TEXT and alphabet.count(" ") > 5:
            return " ".join(to_native(sampler.value(type_, 2 * size), type_).split())
        if isinstance(type_, ListType) and isinstance(type_.element, ListType):
            size = (size + 3) // 3
        drawn = to_native(sampler.value(type_, size), type_)
        return tuple(sorted(drawn)) if is_sorted and type_ == ListType(NAT) else drawn

    inputs, is_regular = [], random.random() < 0.5
    for _ in range(random.choice((5, 8, 12, 14, 14, 14))):
        few = [*random.sample(alphabet, 2), *alphabet[-1:], *random.sample(range(largest + 1), 3)]
        width = random.randint(1, 4)
        widths = (width, width) if is_regular else (1, 5)
        sampler = Sampler(random, widths, largest, few if repeats else alphabet, bias=1)
        inputs.append(tuple(value(each, sampler) for each in types))
    return sorted(dict.fromkeys(inputs), key=magnitude)


def _calls_in(task: tast.Task) -> set[TaskKey]:
    """What a body calls, itself or through private tasks, which no other module could name."""
    bodies, called = [task], set()
    for each in bodies:
        for node in tast.walk(*each.body):
            if isinstance(node, tast.Call):
                called.add(key_of(node.signature))
                bodies += [node.task] * (not node.signature.is_public and node.task not in bodies)
    return called
