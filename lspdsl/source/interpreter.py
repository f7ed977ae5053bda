"""Runs tasks, examples, properties and `inputs` blocks in CPython, and says how each ended."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from lspdsl.core.limits import Limits
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast
from lspdsl.source.built_ins import BuiltIns
from lspdsl.source.conversions import ANY, Converter, Shape, Type, are_pythons, is_hint
from lspdsl.source.namespace import Namespace
from lspdsl.source.operators import Operators
from lspdsl.source.run import Failure, PastLimit, Run, Unassumed, Undecided
from lspdsl.source.values import AscendingSet, Symbols, are_equal

Routine = ast.Task | ast.Property | ast.Inputs
# Is told of each call of a task that a property makes, with its converted arguments.
Observer = Callable[[ast.Node, Sequence[Any]], object]

# What CPython raises where a program goes wrong.
_ERRORS = ArithmeticError, LookupError, NameError, RuntimeError, StopIteration, ValueError
_TYPE_ERRORS = AttributeError, TypeError
# Where CPython's own stack ends depends on the caller, and a verdict should not.
_MOST_NESTED_TASKS = 1_500


@dataclass(frozen=True)
class Outcome:
    value: Any
    lines: list[tuple[Any, ...]]
    # A `Failure`, or one of Python's own exceptions.
    error: Exception | None
    # Whether lspdsl may fail instead, as a type may have had no room for a value.
    may_fail: bool


class _Signature(NamedTuple):
    parameters: tuple[Type, ...]
    result: Type
    has_core_types: bool


class Interpreter:
    """For modules that `check` has accepted. Each run starts afresh.

    A run raises `LimitError` at a limit, and `Undecided` where CPython cannot give its meaning.
    """

    def __init__(self, limits: Limits) -> None:
        self.run = Run(limits)
        self._observer: Observer | None = None
        # The two sides of the latest `==` in an example or a property.
        self.sides: tuple[Any, ...] = ()
        self._operators = Operators(self.run)
        self._python = BuiltIns(self.run, self._operators)
        self._namespaces: dict[Module, Namespace] = {}
        self._signatures: dict[ast.Node, _Signature] = {}
        # For each call of a task that is under way.
        self._calls: list[tuple[ast.Node, Converter]] = []

    def call(
        self,
        module: Module,
        routine: Routine,
        arguments: Sequence[Any],
        observer: Observer | None = None,
    ) -> Outcome:
        """Raises `Unassumed` if an `assume` does not hold."""
        self._observer = observer
        return self._outcome(lambda: self._namespace(module).evaluated(routine)(*arguments))

    def evaluate(self, module: Module, example: ast.Example) -> Outcome:
        return self._outcome(lambda: self._namespace(module).evaluated(example))

    def draw(
        self, module: Module, block: ast.Inputs, size: int, choose: Callable[[int], int]
    ) -> Outcome:
        """`choose(n)` gives a number below n."""
        outer, self._python.choose = self._python.choose, choose
        try:
            return self.call(module, block, [size])
        finally:
            self._python.choose = outer

    def branches(self, module: Module, task: ast.Task) -> tuple[int, ...]:
        """Their keys in `run.reached`. A task that never branches has one way through it."""
        return self._namespace(module).translation(task).branches or (id(task),)

    def _outcome(self, action: Callable[[], Any]) -> Outcome:
        run = self.run
        run.start()
        self._calls, self.sides = [], ()
        for namespace in self._namespaces.values():
            namespace.reset()
        try:
            return Outcome(action(), run.lines, None, run.may_fail)
        except PastLimit as stop:
            raise run.limits.exceeded(str(stop), ()) from None
        except RecursionError:
            raise Undecided("it recurses deeper than CPython can") from None
        # CPython's sizes and positions end at a machine word, and the language's do not.
        except (MemoryError, OverflowError):
            raise run.limits.exceeded("cells", ()) from None
        except (Failure, *_ERRORS, *_TYPE_ERRORS) as error:
            # A `Nat` is a list too, and a `Text` is one, in more ways than are written out here.
            if isinstance(error, _TYPE_ERRORS) and run.has_core_types:
                raise Undecided(f"it uses a value as only the core language can: {error}") from None
            return Outcome(None, run.lines, error, run.may_fail)

    def _namespace(self, module: Module) -> Namespace:
        if module not in self._namespaces:
            namespace = Namespace(module, self._namespace, self.run, self._python)
            helpers = self._helpers(namespace)
            namespace.globals.update({f"<{name}>": each for name, each in helpers.items()})
            self._namespaces[module] = namespace
        return self._namespaces[module]

    def _helpers(self, namespace: Namespace) -> dict[str, Callable[..., Any]]:
        """What the translated code calls."""
        run, operators, python = self.run, self._operators, self._python
        return operators.by_symbol() | {
            "..": lambda first, last: Symbols(((first, last),)),
            "Failure": Failure,
            "Unassumed": Unassumed,
            "alternatives": operators.alternatives,
            "captured": self._captured,
            "emit": self._emit,
            "emits": lambda lines, *expected: self._same(lines, list(expected)),
            "enter": partial(self._enter, namespace),
            "format": python.format,
            "global": namespace.qualified,
            "import": lambda module, name: python.names.get(f"{module}.{name}"),
            "iterable": operators.iterable,
            "joined": lambda *parts: run.made("".join(parts)),
            "leave": self._leave,
            "made": run.made,
            "match": namespace.match,
            "method": python.method,
            "repr": python.names["repr"],
            "same": self._same,
            "set": AscendingSet,
            "slice": slice,
            "stated": partial(self._stated, namespace),
            "str": python.names["str"],
            "undecided": _undecided,
            "visit": run.visit,
        }

    def _enter(self, namespace: Namespace, routine: Routine, *given: Any) -> tuple[Any, ...]:
        if len(self._calls) == _MOST_NESTED_TASKS:
            raise RecursionError
        if routine not in self._signatures:
            self._signatures[routine] = _read_signature(namespace, routine)
        signature = self._signatures[routine]
        converter = Converter(self.run, copies=namespace.module.is_library)
        self.run.has_core_types |= signature.has_core_types
        arguments = tuple(map(converter.convert, given, signature.parameters))
        if self._observer and len(self._calls) == 1:
            self._observer(routine, arguments)
        self._calls.append((routine, converter))
        return arguments

    def _leave(self, value: Any) -> Any:
        routine, converter = self._calls.pop()
        converter.is_result = True
        return converter.convert(value, self._signatures[routine].result)

    def _stated(self, namespace: Namespace, value: Any, annotation: ast.Node) -> Any:
        if is_hint(annotation):
            return value
        self.run.has_core_types = True
        return Converter(self.run).convert(value, namespace.type_of(annotation))

    def _emit(self, *values: Any) -> None:
        if len(self.run.lines) >= self.run.limits.lines:
            raise PastLimit("lines")
        self.run.reserve(self.run.weight(values))
        self.run.lines.append(deepcopy(values))

    def _captured(self, call: Callable[[], Any]) -> list[tuple[Any, ...]]:
        start = len(self.run.lines)
        call()
        return self.run.lines[start:]

    def _same(self, one: Any, other: Any) -> bool:
        self.run.reserve(self.run.weight(one))
        self.sides = one, other
        return are_equal(one, other, is_loose=True)


def _read_signature(namespace: Namespace, routine: Routine) -> _Signature:
    written = routine.results if isinstance(routine, ast.Task) else ()
    variables = frozenset(each.name.text for each in getattr(routine, "type_parameters", ()))
    annotations = [each.type for each in routine.parameters]
    parameters = tuple(namespace.type_of(a, variables) if a else ANY for a in annotations)
    results = tuple(namespace.type_of(each, variables) for each in written)
    result = results[0] if len(results) == 1 else Shape("tuple", results) if results else ANY
    is_python = are_pythons([*filter(None, annotations), *written])
    return _Signature(parameters, result, not is_python)


def _undecided(reason: str) -> None:
    raise Undecided(reason)
