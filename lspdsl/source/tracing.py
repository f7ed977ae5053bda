"""The trace of the source: its statements, conditions, values, calls and returns, as they happen.

Worked solutions, the page of a run and tracebacks all listen to it. A traced function reports to
a `Frame` of its own. For `def half(n): return n // 2`:

    def half(n):
        <frame> = <called>(<def>)
        <frame>.reach(<return>)
        return <frame>.leave(<frame>.note(<n // 2>, <//>(<frame>.note(<n>, n), 2)))

Values are the run's own objects. A listener that wants one later has to copy or print it now.
"""

import ast as py
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from traceback import walk_tb
from types import FrameType
from typing import Any

from lspdsl.core.limits import Limits
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast
from lspdsl.source.interpreter import Interpreter, Outcome
from lspdsl.source.namespace import Namespace
from lspdsl.source.translation import RESULT, IsSpecial, Translator

CONSTANTS = ast.Literal, ast.Text, ast.Decimal
_ATOMS = frozenset((int, str))
# For each task.
_MOST_KNOWN = 20_000
_FRAME = "<frame>"
_TESTED_BLOCKS = ast.If, ast.Arm, ast.While, ast.Case
_SIMPLE_STATEMENTS = ast.Assign, ast.Update, ast.Delete, ast.Evaluate


class Listener:
    """Is told of each event. The values of a statement's parts are in `frame.values`."""

    def watches(self, declaration: ast.Node) -> Collection[ast.Node]:
        """The expressions to report to `evaluated`. It is asked once for each declaration."""
        return ()

    def called(self, frame: "Frame") -> None:
        """The parameters are bound."""

    def reached(self, frame: "Frame", node: ast.Node) -> None:
        """A statement, or an arm of an `if`, is next. A loop is reached again after each round."""

    def evaluated(self, frame: "Frame", node: ast.Node) -> None:
        """An expression that is watched has its value."""

    def tested(self, frame: "Frame", node: ast.Node, outcome: bool) -> None:
        """For each condition. Of `a and b`, each operand is one."""

    def executed(self, frame: "Frame", node: ast.Node) -> None:
        """A simple statement is done, a `case` fits, or a `for` or an `except` enters its block."""

    def emitted(self, values: tuple[Any, ...]) -> None:
        """Also for a line that a function emits which is not traced."""

    def resumed(self, frame: "Frame") -> None:
        """A generator goes on after a `yield`."""

    def raised(self, frame: "Frame", error: BaseException) -> None:
        """`frame.node` has raised it. The frames that it then passes through are not reported."""

    def returned(self, frame: "Frame", result: Any) -> None:
        """`frame.node` is a `return`, unless the function has run off its end."""


@dataclass
class Comprehended:
    """A comprehension that has begun."""

    # The variables that it can see.
    variables: dict[str, Any]
    # What a generator has given so far.
    elements: list[Any] = field(default_factory=list)


class Frame:
    """A call of a traced function."""

    __slots__ = (
        "_listener",
        "_python",
        "_tracer",
        "caller",
        "depth",
        "function",
        "node",
        "values",
    )

    def __init__(self, tracer: "Tracer", function: ast.Task, python: FrameType) -> None:
        self._tracer, self._listener, self._python = tracer, tracer.listener, python
        self.function = function
        # The statement that is running.
        self.node: ast.Node = function
        # The latest value of each expression but a constant. A lazy operand that was skipped has
        # none. A method's name has its receiver, the target of a `for` its item, the target of an
        # `x += 1` its old value, and a comprehension's first clause a `Comprehended`.
        self.values: dict[ast.Node, Any] = {}
        self._find_caller()
        # What the top of the file calls is no part of the run. It only makes the first state.
        if tracer.run.is_importing:
            self._listener = Listener()
        else:
            tracer.under_way[python] = self

    def begin(self) -> "Frame":
        self._listener.called(self)
        return self

    def _find_caller(self) -> None:
        under_way, outer = self._tracer.under_way, self._python.f_back
        while outer and outer not in under_way and outer is not self._tracer.base:
            outer = outer.f_back
        # The nearest traced call that is under way.
        self.caller: Frame | None = under_way.get(outer)
        self.depth: int = self.caller.depth + 1 if self.caller else 0

    @property
    def name(self) -> str:
        """The function's, which for a method starts with its class."""
        *outer, _ = self._python.f_code.co_qualname.split(".")
        owner = f"{outer[-1]}." if outer and outer[-1] != "<locals>" else ""
        return owner + self.function.name.text

    @property
    def variables(self) -> dict[str, Any]:
        """Those that are bound now, with those of an outer function that this one uses."""
        return _variables(self._python)

    def globals_named(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these names that the module has bound so far."""
        bound = self._python.f_globals
        return {name: bound[name] for name in names if name in bound}

    # What follows is for the translated code.

    def reach(self, node: ast.Node) -> bool:
        self.node = node
        self._listener.reached(self, node)
        return True

    def note(self, node: ast.Node, value: Any) -> Any:
        self.values[node] = value
        return value

    def watch(self, node: ast.Node, value: Any) -> Any:
        self.values[node] = value
        self._listener.evaluated(self, node)
        return value

    def test(self, node: ast.Node, value: Any) -> bool:
        """Gives the outcome, so that an object's `__bool__` or `__len__` is called once."""
        self.values[node], outcome = value, bool(value)
        self._listener.tested(self, node, outcome)
        return outcome

    def choose(self, node: ast.Node, value: Any) -> Any:
        """For an operand of an `and` or an `or` whose value is used."""
        self.test(node, value)
        return value

    def resume(self, sent: Any) -> Any:
        self._find_caller()
        self._listener.resumed(self)
        return sent

    def unwind(self) -> bool:
        """An exception may be passing."""
        tracer, error = self._tracer, sys.exception()
        is_new = isinstance(error, Exception) and error is not tracer.latest_error
        if error and is_new and tracer.run.token and tracer.run.can_catch(error):
            tracer.latest_error = error
            self._listener.raised(self, error)
        return True

    def forget(self, *nodes: ast.Node) -> bool:
        for node in nodes:
            self.values.pop(node, None)
        return True

    def finish(self, node: ast.Node) -> bool:
        self._listener.executed(self, node)
        return True

    def rounds(self, loop: ast.For, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.values[loop.target] = item
            yield item
            self.reach(loop)

    def comprehend(self, clause: ast.Node) -> bool:
        self.values[clause] = Comprehended(_variables(sys._getframe(1)))
        return True

    def produce(self, clause: ast.Node, element: Any) -> Any:
        self.values[clause].elements.append(element)
        return element

    def leave(self, result: Any) -> Any:
        self._listener.returned(self, result)
        self._tracer.under_way.pop(self._python, None)
        return result


def _variables(python: FrameType) -> dict[str, Any]:
    """The translator's own names start with `<`, and it marks one that Python keeps with `'`."""
    return {
        name.partition("'")[0]: value
        for name, value in python.f_locals.items()
        if name[0] not in "<."
    }


class Tracer(Interpreter):
    """`is_traced` chooses among the declarations. A local function goes with the one around it."""

    def __init__(
        self, limits: Limits, listener: Listener, is_traced: Callable[[Module, ast.Node], bool]
    ) -> None:
        super().__init__(limits)
        self.listener, self._is_traced = listener, is_traced
        self.under_way: dict[FrameType | None, Frame] = {}
        # Python's frame from which the run has started.
        self.base: FrameType | None = None
        self.latest_error: BaseException | None = None
        # How many calls and emitted lines the listener has been told of.
        self._events = 0
        self._known: dict[ast.Task, dict[object, tuple[Any, int, bool, bool]]] = defaultdict(dict)

    def frames_at(self, error: BaseException) -> list[Frame]:
        """The calls that were under way when the latest run raised this, outermost first."""
        pythons = (python for python, _ in walk_tb(error.__traceback__))
        return [self.under_way[each] for each in pythons if each in self.under_way]

    def _outcome(self, action: Callable[[], Any]) -> Outcome:
        self.under_way, self.base = {}, sys._getframe()
        return super()._outcome(action)

    def _helpers(self, namespace: Namespace) -> dict[str, Callable[..., Any]]:
        def translator(declaration: ast.Node, is_special: IsSpecial) -> Translator:
            if self._is_traced(namespace.module, declaration):
                watched = self.listener.watches(declaration)
                return _TracingTranslator(declaration, is_special, watched)
            # The library keeps no state between calls, as a user's module may.
            is_pure = namespace.module.is_library and type(declaration) is ast.Task
            return (_MemoisingTranslator if is_pure else Translator)(declaration, is_special)

        namespace.translator = translator
        return super()._helpers(namespace) | {"called": self._called, "memoised": self._memoised}

    def _called(self, function: ast.Task) -> Frame:
        self._events += 1
        return Frame(self, function, sys._getframe(1)).begin()

    def _memoised(self, task: ast.Task, function: Callable[..., Any]) -> Callable[..., Any]:
        """A call on numbers and texts that leaves no trace is worked out once for all runs."""
        run, known = self.run, self._known[task]

        def memoised(*arguments: Any, **named: Any) -> Any:
            if named or not _ATOMS.issuperset(map(type, arguments)):
                return function(*arguments, **named)
            key = arguments, run.has_core_types, run.has_naturals
            if answer := known.get(key):
                value, steps, run.has_core_types, run.has_naturals = answer
                run.spend(steps)
                return value
            events, steps = self._events, run.total_steps
            value = function(*arguments)
            is_fixed = _ATOMS.issuperset(map(type, value if type(value) is tuple else [value]))
            if (
                is_fixed
                and events == self._events
                and not run.may_fail
                and len(known) < _MOST_KNOWN
            ):
                known[key] = value, run.total_steps - steps, run.has_core_types, run.has_naturals
            return value

        return memoised

    def _emit(self, *values: Any) -> None:
        super()._emit(*values)
        self._events += 1
        self.listener.emitted(values)


def conditions_in(declaration: ast.Node) -> set[ast.Node]:
    """The expressions that a `Listener` is told the outcomes of."""
    return {
        condition
        for node in ast.walk(declaration)
        for condition in (node.operands if isinstance(node, ast.Logic) else _tests_of(node))
        if not _is_compound(condition)
    }


def _valued_operands(declaration: ast.Node) -> set[ast.Node]:
    """Those of each `and` and `or` that is used for more than its truth."""
    nodes = list(ast.walk(declaration))
    tests = [part for node in nodes for part in _tests_of(node)]
    for test in tests:
        tests += ast.children(test) if _is_compound(test) else ()
    logic = {node for node in nodes if isinstance(node, ast.Logic)}.difference(tests)
    return {operand for node in logic for operand in node.operands}


def _tests_of(node: ast.Node) -> tuple[ast.Node, ...]:
    match node:
        case ast.Arm() | ast.While() | ast.Claim() | ast.Conditional():
            return (node.condition,)
        case ast.Case(guard=ast.Node() as guard):
            return (guard,)
        case ast.Clause():
            return node.conditions
    return ()


def _is_compound(node: ast.Node) -> bool:
    is_negation = isinstance(node, ast.Unary) and node.operator == "not"
    return isinstance(node, ast.Logic) or (is_negation and _is_compound(vars(node)["operand"]))


def _lazy_operands(node: ast.Node) -> tuple[ast.Node, ...]:
    if isinstance(node, ast.Conditional):
        return node.then, node.otherwise
    return node.operands[2:] if isinstance(node, ast.Comparison) else ()


class _MemoisingTranslator(Translator):
    def declaration(self) -> list[py.stmt]:
        arguments = [self._constant(self._declaration), py.Name(RESULT, py.Load())]
        memoised = py.Call(py.Name("<memoised>", py.Load()), arguments, [])
        return [*super().declaration(), py.Assign([py.Name(RESULT, py.Store())], memoised)]


class _Fitted(ast.Node):
    """Stands for the guard of a `case`, which runs just when the pattern has fitted."""

    case: ast.Case


class _TracingTranslator(Translator):
    """It only wraps what its base makes, so a form that it does not know passes through."""

    def __init__(
        self, declaration: ast.Node, is_special: IsSpecial, watched: Collection[ast.Node]
    ) -> None:
        super().__init__(declaration, is_special)
        nodes = list(ast.walk(declaration))
        self._watched, self._conditions = watched, conditions_in(declaration)
        self._valued = _valued_operands(declaration)
        self._lazy = {operand for node in nodes for operand in _lazy_operands(node)}
        # What each of these expressions belongs to.
        self._heads = {n.condition: n for n in nodes if isinstance(n, ast.Arm | ast.While)}
        self._loops = {node.items: node for node in nodes if isinstance(node, ast.For)}
        self._generators = {
            node.element: node.clauses[0]
            for node in nodes
            if isinstance(node, ast.Comprehension) and node.kind == "generator"
        }
        # False outside a function's body, and in a lambda, which may outlive its frame.
        self._has_frame = False

    def _report(self, method: str, *arguments: ast.Node | py.expr) -> py.expr:
        given = [self._constant(a) if isinstance(a, ast.Node) else a for a in arguments]
        return py.Call(py.Attribute(py.Name(_FRAME, py.Load()), method, py.Load()), given, [])

    def _block(self, owner: ast.Node, block: ast.Block) -> list[py.stmt]:
        if not isinstance(owner, ast.Task):
            is_told = not self._has_frame or isinstance(owner, _TESTED_BLOCKS)
            opening = [] if is_told else [py.Expr(self._report("finish", owner))]
            return [*opening, *super()._block(owner, block)]
        outer, self._has_frame = self._has_frame, True
        body = super()._block(owner, block)
        self._has_frame = outer
        frame = py.Call(py.Name("<called>", py.Load()), [self._constant(owner)], [])
        return [py.Assign([py.Name(_FRAME, py.Store())], frame), self._with_unwinding(body)]

    def _with_unwinding(self, body: list[py.stmt]) -> py.stmt:
        handler = py.ExceptHandler(None, None, [py.Expr(self._report("unwind")), py.Raise()])
        return py.Try(body, [handler], [], [])

    def _try(self, node: ast.Try) -> Iterator[py.stmt]:
        for statement in super()._try(node):
            if self._has_frame and isinstance(statement, py.Try):
                # The first handler's type is evaluated for every exception.
                first = statement.handlers[0]
                assert first.type
                first.type = _after(self._report("unwind"), first.type)
                if statement.finalbody:
                    statement.finalbody.insert(0, py.Expr(self._report("unwind")))
            yield statement

    def _return(self, value: py.expr) -> py.stmt:
        statement = super()._return(value)
        if isinstance(self._function, ast.Task):
            assert isinstance(statement, py.Return) and statement.value
            statement.value = self._report("leave", statement.value)
        return statement

    def _statement(self, node: ast.Node) -> Iterator[py.stmt]:
        is_docstring = isinstance(node, ast.Evaluate) and isinstance(node.value, ast.Text)
        is_traced = self._has_frame and not is_docstring
        # The conditions of these two report them.
        if is_traced and not isinstance(node, ast.If | ast.While):
            yield py.Expr(self._report("reach", node))
        yield from super()._statement(node)
        if is_traced and isinstance(node, _SIMPLE_STATEMENTS):
            yield py.Expr(self._report("finish", node))

    def _update(self, node: ast.Update) -> Iterator[py.stmt]:
        statements = list(super()._update(node))
        match statements[-1]:
            case py.Assign(value=py.Call(args=operands) as new) as last if self._has_frame:
                operands[0] = self._report("note", node.target, operands[0])
                last.value = self._report("note", node, new)
        yield from statements

    def _case(self, node: ast.Case) -> py.match_case:
        traced = replace(node, guard=_Fitted(node.span, node)) if self._has_frame else node
        return super()._case(traced)

    def _iterable(self, node: ast.Node) -> py.expr:
        items = super()._iterable(node)
        is_loop = self._has_frame and node in self._loops
        return self._report("rounds", self._loops[node], items) if is_loop else items

    def _value(self, node: ast.Node) -> py.expr:
        if not self._has_frame:
            return super()._value(node)
        if isinstance(node, _Fitted):
            guard = self._value(node.case.guard) if node.case.guard else py.Constant(True)
            return _after(self._report("finish", node.case), guard)
        self._has_frame = not isinstance(node, ast.Lambda)
        value, self._has_frame = super()._value(node), True
        if isinstance(value, py.Starred):
            return value
        if lazy := _lazy_operands(node):
            value = _after(self._report("forget", *lazy), value)
        elif isinstance(node, ast.Comprehension):
            value = _after(self._report("comprehend", node.clauses[0]), value)
        elif isinstance(node, ast.Call):
            self._note_receiver(node.name, value)
        elif isinstance(node, ast.Yield):
            value = self._report("resume", value)
        if node in self._watched:
            value = self._report("watch", node, value)
        if node in self._conditions:
            value = self._report("choose" if node in self._valued else "test", node, value)
        elif node not in self._watched and (node in self._lazy or not isinstance(node, CONSTANTS)):
            value = self._report("note", node, value)
        if node in self._generators:
            value = self._report("produce", self._generators[node], value)
        if node in self._heads:
            value = _after(self._report("reach", self._heads[node]), value)
        return value

    def _note_receiver(self, name: ast.Name, call: py.expr) -> None:
        """`xs.append` is one name, so `xs` has no node of its own."""
        match call:
            case py.Call(func=py.Call(args=parts)) if not self._is_special(name.text, True):
                parts[0] = self._report(
                    "watch" if name in self._watched else "note", name, parts[0]
                )


def _after(report: py.expr, value: py.expr) -> py.expr:
    return py.BoolOp(py.And(), [report, value])
