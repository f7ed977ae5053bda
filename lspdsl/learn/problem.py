"""What is known of a task whose body is to be found: its examples, and the other constraints."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from random import Random

from lspdsl.core.symbols import BOOL
from lspdsl.core.types import Signature, Type
from lspdsl.errors import SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.modules import Module
from lspdsl.learn.components import called_by
from lspdsl.learn.native_values import (
    FAILURES,
    Arguments,
    Exhausted,
    Function,
    Native,
    NoValue,
    StepCounter,
    TaskKey,
    key_of,
    literal_text,
    magnitude,
    result_type,
    sort_of,
    weight,
)
from lspdsl.learn.probes import Probes
from lspdsl.learn.search_terms import Operation
from lspdsl.learn.translation import AssumptionFailed, Translator

EXAMPLE_STEPS = 300_000
_HEAVIEST_STEERING = 150
_PROPERTY_STEPS = 20_000
_PROPERTY_SIZES = [size for size in range(8) for _ in range(25)]

BROKEN = "does not hold for it"
_UNTRIED = "cannot be tried: on small inputs its `assume` never holds, or it runs too long"


@dataclass(frozen=True)
class Failing:
    """What an example that `fails` expects. Without a message, any failure will do."""

    message: str | None = None


Pair = tuple[Arguments, Native]


@dataclass
class Constraint:
    """A property, or an example that is more than a call and its answer."""

    function: Function
    inputs: list[Arguments]
    node: tast.Example | tast.Property

    def fault(self, counter: StepCounter) -> str:
        """Why it does not hold, or nothing."""
        if isinstance(self.node, tast.Example):
            failing = Failing(self.node.message) if self.node.fails else True
            return "" if gives(self.function, (), failing, counter) else BROKEN
        finished = False
        for place, given in enumerate(self.inputs):
            counter.allow(_PROPERTY_STEPS)
            try:
                holds = finished = self.function(*given)
            except (AssumptionFailed, Exhausted, RecursionError):
                continue
            except FAILURES:
                holds = False
            if not holds:
                # What refutes one candidate is likely to refute the next.
                self.inputs.insert(0, self.inputs.pop(place))
                return BROKEN
        return "" if finished else _UNTRIED


def title_of(node: tast.Example | tast.Property) -> str:
    """A line number would not do: the bodies that are put in move the lines."""
    return f"property `{node.name}`" if isinstance(node, tast.Property) else node.span.quoted()


def gives(function: Function, given: Arguments, expected: Native, counter: StepCounter) -> bool:
    counter.allow(EXAMPLE_STEPS)
    try:
        return bool(function(*given) == expected)
    except RecursionError:
        # Too deep for Python, so the reference executor will have to tell.
        return True
    except Exhausted:
        return False
    except FAILURES as failure:
        message = str(failure) if isinstance(failure, NoValue) else None
        return expected in (Failing(), Failing(message))


@dataclass
class Problem:
    signature: Signature
    # The answer for each input of the examples, the simplest input first.
    answers: dict[Arguments, Native]
    operations: list[Operation]
    counter: StepCounter
    constraints: list[Constraint] = field(default_factory=list)
    # Where the constraints look for the task that they call.
    stand_ins: dict[TaskKey, Function] = field(default_factory=dict)
    # Why a procedure that gives all the answers was turned down.
    violation: str = ""
    # The names that the file declares.
    declared: Collection[str] = ()

    @cached_property
    def parameter_sorts(self) -> tuple[Type, ...]:
        return tuple(map(sort_of, self.signature.parameter_types))

    @cached_property
    def result(self) -> Type:
        return result_type(self.signature.results)

    @cached_property
    def pairs(self) -> list[Pair]:
        """Those of the steering examples that have a value."""
        return [pair for pair in self.steering if not isinstance(pair[1], Failing)]

    @cached_property
    def steering(self) -> list[Pair]:
        """The examples that are small enough to work out every term on, if there are any."""
        small = [pair for pair in self.answers.items() if weight(pair) <= _HEAVIEST_STEERING]
        return small or [*self.answers.items()]

    def sampler(self, seed: int) -> Probes:
        return Probes(Random(seed), self.answers)

    def probes(self, seed: int, sizes: Iterable[int]) -> list[Arguments]:
        """Inputs of these sizes, and between them the examples' own with small changes."""
        sampler, types = self.sampler(seed), self.signature.parameter_types
        drawn: list[Arguments] = []
        for size, (given, _) in zip(sizes, cycle(self.steering or [((), None)])):
            drawn.append(sampler.arguments(types, size))
            if given and size % 2 and not self.signature.variables:
                drawn.append(sampler.near(given, types))
        return list(dict.fromkeys(drawn))

    def inputs_for(self, property_: tast.Property) -> list[Arguments]:
        types, sampler = tuple(type_ for _, type_ in property_.parameters), self.sampler(0)
        given = self.answers if types == self.signature.parameter_types else ()
        return list(
            dict.fromkeys([*given, *(sampler.arguments(types, n) for n in _PROPERTY_SIZES)])
        )

    def is_solved_by(self, function: Function) -> bool:
        self.stand_ins[key_of(self.signature)] = function
        if not all(gives(function, *pair, self.counter) for pair in self.answers.items()):
            return False
        for constraint in self.constraints:
            if fault := constraint.fault(self.counter):
                self.violation = self.violation or f"{title_of(constraint.node)} {fault}"
                return False
        return True

    def call_text(self, given: Arguments) -> str:
        arguments = map(literal_text, given, self.signature.parameter_types)
        return f"{self.signature.name}({', '.join(arguments)})"


def constraints_on(
    module: Module, task: TaskKey, unfilled: Collection[TaskKey]
) -> list[tast.Example | tast.Property]:
    """Those that depend on this task, and on no other that is still to be found."""
    nodes: list[tast.Example | tast.Property] = [*module.examples, *module.properties]
    return [node for node in nodes if called_by(node) & {task, *unfilled} == {task}]


class ExampleReader:
    """Sorts constraints into plain answers, which steer the search, and the rest, which test it."""

    def __init__(self, problem: Problem, translator: Translator) -> None:
        self._problem, self._translator = problem, translator
        self._key = key_of(problem.signature)
        # How each input was last written.
        self._calls: dict[Arguments, str] = {}

    def read(self, nodes: list[tast.Example | tast.Property]) -> None:
        problem = self._problem
        # Only the reference executor follows emitted lines, and it checks the winner anyway.
        nodes = [n for n in nodes if not any(isinstance(e, tast.Emitted) for e in tast.walk(n))]
        for node in nodes:
            if isinstance(node, tast.Example) and not self._read_example(node):
                function = self._translator.expressions(node.subject)
                problem.constraints.append(Constraint(function, [], node))
        problem.answers = dict(sorted(problem.answers.items(), key=lambda p: magnitude(p[0])))
        for node in nodes:
            if isinstance(node, tast.Property):
                function = self._translator.property(node)
                problem.constraints.append(Constraint(function, problem.inputs_for(node), node))

    def _read_example(self, example: tast.Example) -> bool:
        """Note the answers that it states. Gives whether it says nothing else."""
        subject = example.subject[0]
        if example.fails:
            pairs = [self._pair(subject, Failing(example.message))]
        else:
            pairs = list(self._stated(subject))
        for given, answer in filter(None, pairs):
            earlier = self._problem.answers.setdefault(given, answer)
            if earlier != answer and (
                Failing() not in (earlier, answer) or type(earlier) is not type(answer)
            ):
                title = f"two examples disagree on {self._calls[given]}"
                raise SpecError.at(example.span, title, "no procedure can pass both: correct one")
        return None not in pairs

    def _stated(self, node: tast.Expression) -> Iterator[Pair | None]:
        match node:
            case tast.Logic(operator="and"):
                for operand in node.operands:
                    yield from self._stated(operand)
            case tast.Operator(name="not", operands=(call,)):
                yield self._pair(call, False)
            case tast.Same(left=(call,), right=other) if self._is_plain(other):
                yield self._pair(call, self._value(other))
            case tast.Same(left=other, right=(call,)) if self._is_plain(other):
                yield self._pair(call, self._value(other))
            case _:
                yield self._pair(node, True) if node.type == BOOL else None

    def _pair(self, call: tast.Expression, answer: Native) -> Pair | None:
        if not isinstance(call, tast.Call) or key_of(call.signature) != self._key:
            return None
        if not self._is_plain(call.arguments):
            return None
        # The declared types, as a text that is passed for a `List[T]` is held as any other list.
        types = self._problem.signature.parameter_types
        given = tuple(map(self._value, [(each,) for each in call.arguments], types))
        self._calls[given] = call.span.text
        return None if answer is None or None in given else (given, answer)

    def _is_plain(self, nodes: tuple[tast.Expression, ...]) -> bool:
        return self._key not in called_by(*nodes)

    def _value(self, nodes: tuple[tast.Expression, ...], type_: Type | None = None) -> Native:
        self._problem.counter.allow(EXAMPLE_STEPS)
        results = [type_] if type_ else self._problem.signature.results
        try:
            return self._translator.expressions(nodes, results)()
        except FAILURES:
            return None
