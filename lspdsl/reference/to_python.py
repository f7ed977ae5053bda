"""Translates a typed tree into a Python function, node for node. It optimises nothing.

Each operator is Python's own, so CPython says what it means. Nothing that a user wrote enters the
Python text: names are numbered, and values are looked up. For `return Add(a, [])` it writes:

    t2 = ()
    return [task_7f3a, (v0, t2)]

A list in place of a result asks the caller to make that call, so a tail call takes no stack.
"""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from types import CodeType
from typing import Any, NamedTuple, assert_never, cast

from lspdsl.core.actions import emptiness_message
from lspdsl.core.cells import to_cells
from lspdsl.core.memo import memoised
from lspdsl.core.symbols import SymbolSet
from lspdsl.language import typed_ast as tast

Routine = tast.Task | tast.Property | tast.Example
BreaksAt = Callable[[tast.Node], bool] | None

_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_FUNCTIONS = {"ord": "ord", "chr": "chr", "*": "multiply"}


class Options(NamedTuple):
    breaks_at: BreaksAt
    has_coverage: bool
    # Whether the code tells `watcher` of each call, return, overwrite and round of a `while`.
    is_watched: bool


@dataclass(frozen=True)
class Translation:
    """`code` defines `name(arguments, depth)`. The executor supplies the names that it lacks."""

    name: str
    code: CodeType
    constants: Mapping[str, object]
    # The task that each line calls, for the chain of calls in an error.
    callees: Mapping[int, tast.Task]


def function_name(routine: Routine) -> str:
    return f"task_{id(routine):x}"


def translate(routine: Routine, options: Options) -> Translation:
    if isinstance(routine, tast.Task):
        return _of_task(routine, options)
    return _Translator(routine, options).translation()


@memoised
def _of_task(task: tast.Task, options: Options) -> Translation:
    return _Translator(task, options).translation()


class _Translator:
    def __init__(self, routine: Routine, options: Options) -> None:
        self._routine = routine
        self._breaks_at, self._has_coverage, self._is_watched = options
        # Each line with its depth of indentation.
        self._lines: list[tuple[int, str]] = []
        self._depth = 0
        self._constants: dict[str, object] = {}
        self._callees: dict[int, tast.Task] = {}
        self._locals: dict[str, str] = {}
        self._numbers = count()
        body = (
            (*routine.setup, *routine.subject)
            if isinstance(routine, tast.Example)
            else routine.body
        )
        self._kept = {node.name for node in tast.walk(*body) if isinstance(node, tast.Keep)}

    def translation(self) -> Translation:
        routine, name = self._routine, function_name(self._routine)
        with self._under(f"def {name}(arguments, depth)"):
            self._write("global fuel")
            self._write("if (fuel := fuel - 1) < 0 or depth > deepest: refuel(depth)")
            if isinstance(routine, tast.Example):
                self._block(routine.setup)
                self._write(f"return {_tuple(self._several(routine.subject))}")
            else:
                given = routine.signature if isinstance(routine, tast.Task) else routine
                self._write(f"{_tuple([self._local(n) for n, _ in given.parameters])} = arguments")
                self._reach(routine)
                self._tell("call", routine, "arguments", "depth")
                self._block(routine.body)
        return Translation(name, _compile(self._lines), self._constants, self._callees)

    def _write(self, line: str) -> None:
        self._lines.append((self._depth, line))

    @contextmanager
    def _under(self, header: str) -> Iterator[None]:
        self._write(f"{header}: pass")
        self._depth += 1
        yield
        self._depth -= 1

    def _new(self, value: str = "") -> str:
        name = f"t{next(self._numbers)}"
        if value:
            self._write(f"{name} = {value}")
        return name

    def _local(self, name: str) -> str:
        return self._locals.setdefault(name, f"v{next(self._numbers)}")

    @contextmanager
    def _shadowing(self, names: Mapping[str, str]) -> Iterator[None]:
        outer = {name: self._local(name) for name in names}
        self._locals.update(names)
        yield
        self._locals.update(outer)

    def _constant(self, value: object) -> str:
        if type(value) is int and value.bit_length() < 64:
            return f"({value})"
        self._constants[name := f"constant_{id(value):x}"] = value
        return name

    def _visit(self, node: tast.Node) -> None:
        if self._breaks_at and self._breaks_at(node):
            self._write("raise Breakpoint")

    def _reach(self, node: tast.Branch | Routine) -> None:
        if self._has_coverage:
            self._write(f"reached[{self._constant(node)}] += 1")

    def _tell(self, event: str, subject: object, *details: str) -> None:
        if self._is_watched:
            self._write(f"watcher.{event}({self._constant(subject)}, {', '.join(details)})")

    def _step(self) -> None:
        self._write("if (fuel := fuel - 1) < 0: refuel(depth)")

    def _block(self, block: tast.Block) -> None:
        for node in cast("list[tast.AnyStatement]", block):
            self._visit(node)
            self._statement(node)

    def _statement(self, node: tast.AnyStatement) -> None:
        match node:
            case tast.Assign():
                values = self._several(node.values)
                self._write(f"{_bare(list(map(self._local, node.names)))} = {_bare(values)}")
            case tast.Return(tail_call=tast.Call() as call):
                self._write(f"return [{', '.join(self._callee(call))}]")
            case tast.Return():
                self._write(f"return {_bare(self._each(node.values))}")
            case tast.Emit():
                self._write(f"emit({self._constant(node)}, {_tuple(self._each(node.values))})")
            case tast.Fail():
                self._write(f"raise Failure({self._constant(node.message)})")
            case tast.Claim():
                self._write("begin_claim()")
                test = self._test(node.condition)
                self._write(f"if not {test}: raise ClaimError({self._constant(node)})")
            case tast.If():
                undecided = self._new("True")
                for arm in node.arms:
                    with (
                        self._under(f"if {undecided}"),
                        self._under(f"if {self._test(arm.condition)}"),
                    ):
                        self._take(arm, undecided)
            case tast.Match():
                subjects, undecided = (
                    list(map(self._new, self._several(node.subjects))),
                    self._new("True"),
                )
                for case in node.cases:
                    self._case(case, subjects, undecided)
            case tast.For() | tast.While():
                self._loop(node)
            case tast.Jump():
                self._block(node.conversions)
                self._write(node.keyword)
            case _:
                assert_never(node)

    def _take(self, branch: tast.Branch, undecided: str) -> None:
        self._write(f"{undecided} = False")
        self._reach(branch)
        self._block(branch.body)

    def _case(self, case: tast.Case, subjects: Sequence[str], undecided: str) -> None:
        captures: dict[str, str] = {}
        pairs = zip(case.patterns, subjects, strict=True)
        tests = [test for pattern, cell in pairs for test in self._pattern(pattern, cell, captures)]
        with self._under(f"if {' and '.join([undecided, *tests])}"):
            with self._shadowing(captures):
                test = self._test(case.number_test)
            with self._under(f"if {test}"):
                for name, value in captures.items():
                    self._write(f"{self._local(name)} = {value}")
                with self._under(f"if {self._test(case.guard)}"):
                    self._take(case, undecided)

    def _pattern(self, pattern: tast.Pattern, cell: str, captures: dict[str, str]) -> Iterator[str]:
        """Conditions that all hold if the cell matches. They put each capture in a temporary."""
        match pattern:
            case tast.Capture():
                if pattern.name:
                    temporary = captures.setdefault(pattern.name, self._new())
                    yield f"({temporary} := {cell}) is not None"
            case tast.OneOf():
                yield self._membership(cell, pattern.symbols)
            case tast.Alternatives():
                each = (["True", *self._pattern(one, cell, captures)] for one in pattern.patterns)
                yield f"({' or '.join(map(' and '.join, each))})"
            case tast.RecordPattern():
                yield f"({(rest := self._new())} := {cell})[0] == {self._constant(pattern.member)}"
                for field in pattern.fields:
                    yield f"({rest} := {rest}[1])"
                    yield from self._pattern(field, f"{rest}[0]", captures)
            case tast.ListPattern():
                rest = self._new()
                for item in pattern.items:
                    yield f"({rest} := {cell})"
                    yield from self._pattern(item, f"{rest}[0]", captures)
                    cell = f"{rest}[1]"
                yield from (
                    self._pattern(pattern.rest, cell, captures) if pattern.rest else [f"not {cell}"]
                )
            case _:
                assert_never(pattern)

    def _membership(self, cell: str, symbols: SymbolSet) -> str:
        return (
            f"({cell} in {self._constant(frozenset(symbols) if symbols.size < 1000 else symbols)})"
        )

    def _loop(self, node: tast.For | tast.While) -> None:
        rest = self._new(self._value(node.items)) if isinstance(node, tast.For) else ""
        states = self._new("set()" if self._is_watched else "")
        with self._under("while True"):
            self._step()
            if isinstance(node, tast.While):
                self._tell("round", node, states, "locals()")
            goes_on = self._new(
                self._test(node.condition) if isinstance(node, tast.While) else rest
            )
            self._write(f"if not {goes_on}: break")
            if isinstance(node, tast.For):
                self._write(f"{self._local(node.name)}, {rest} = {rest}")
            self._block(node.body)
        with self._under(f"if not {goes_on}"):
            self._block(node.conversions)

    def _callee(self, call: tast.Call) -> tuple[str, str]:
        """The function to call, and its arguments."""
        self._visit(call)
        arguments = _tuple(self._each(call.arguments))
        self._callees[len(self._lines) + 1] = call.task
        if isinstance(self._routine, tast.Task):
            return function_name(call.task), arguments
        return f"answerer({self._constant(call)})", arguments

    def _several(self, nodes: tuple[tast.Expression, ...]) -> list[str]:
        if len(nodes) != 1 or not isinstance(call := nodes[0], tast.Call):
            return self._each(nodes)
        answer = self._new("{}({}, depth + 1)".format(*self._callee(call)))
        self._callees[len(self._lines) + 1] = call.task
        self._write(f"while type({answer}) is list: {answer} = {answer}[0]({answer}[1], depth + 1)")
        self._tell("returned", call.task, "depth")
        return (
            [answer]
            if len(call.results) == 1
            else [f"{answer}[{n}]" for n in range(len(call.results))]
        )

    def _each(self, nodes: Sequence[tast.Expression]) -> list[str]:
        return list(map(self._value, nodes))

    def _test(self, expression: tast.Expression | None) -> str:
        """A Python condition. It has to be used before anything else is written."""
        match expression:
            case None:
                return "True"
            case tast.Operator(name="not"):
                return self._new(f"not {self._test(expression.operands[0])}")
            case tast.Operator(name=name) if name in _COMPARISONS:
                return "({} {name} {})".format(*self._each(expression.operands), name=name)
            case tast.Membership():
                return self._membership(self._value(expression.operand), expression.symbols)
            case tast.DmsCall(name="isEmpty"):
                self._visit(expression)
                return f"(not {self._value(expression.arguments[0])})"
            case tast.Logic():
                is_and = expression.operator == "and"
                holds = self._new(str(is_and))
                for operand in expression.operands:
                    with self._under(f"if {holds}" if is_and else f"if not {holds}"):
                        self._write(f"{holds} = {self._test(operand)}")
                return holds
        return f"({self._value(expression)} == TRUE)"

    def _value(self, expression: tast.Expression) -> str:
        """Writes what computes the value, and gives a name or a number for it."""
        node = cast("tast.AnyExpression", expression)
        self._visit(node)
        match node:
            case tast.Variable():
                # An expression further on may bind the name again before this value is used.
                local = self._local(node.name)
                return self._new(local) if node.name in self._kept else local
            case tast.Constant():
                return self._constant(to_cells(node.value))
            case tast.Operator(name=name) if name in _FUNCTIONS:
                return self._new(f"{_FUNCTIONS[name]}({', '.join(self._each(node.operands))})")
            case tast.Operator(name="+" | "-" | "//" | "%"):
                return self._new(f" {node.name} ".join(self._each(node.operands)))
            case tast.Operator(name=name) if name not in ("not", *_COMPARISONS):
                raise AssertionError(f"there is no operator `{name}`")
            case tast.Operator() | tast.Membership() | tast.Logic() | tast.DmsCall(name="isEmpty"):
                return self._new(f"TRUE if {self._test(node)} else FALSE")
            case tast.Conditional():
                holds, chosen = self._new(self._test(node.condition)), self._new()
                for header, side in (f"if {holds}", node.then), (f"if not {holds}", node.otherwise):
                    with self._under(header):
                        self._write(f"{chosen} = {self._value(side)}")
                return chosen
            case tast.Keep():
                return self._new(f"{self._local(node.name)} = {self._value(node.value)}")
            case tast.Field():
                return self._new(f"{self._value(node.record)}{'[1]' * (node.index + 1)}[0]")
            case tast.Call():
                return self._several((node,))[0]
            case tast.DmsCall():
                return self._dms(node.name, *self._each(node.arguments))
            case tast.Widen():
                return self._new(f"widen({self._value(node.operand)}, {self._constant(node.type)})")
            case tast.MakeList():
                items = self._each(node.items)
                return self._prefixed(items, self._value(node.rest) if node.rest else "()")
            case tast.MakeRecord():
                return self._prefixed(
                    [self._constant(node.member), *self._several(node.fields)], "()"
                )
            case tast.Comprehension():
                self._collect(node, node.clauses, items_so_far := self._new("[]"))
                return self._new(f"chain({items_so_far})")
            case tast.Same():
                sides = (_tuple(self._several(side)) for side in (node.left, node.right))
                return self._new(f"same({self._constant(node)}, {', '.join(sides)})")
            case tast.Emitted():
                self._write("begin_capture()")
                self._several(node.call)
                lines = self._new("end_capture()")
                expected = _tuple([_tuple(self._each(line)) for line in node.lines])
                return self._new(f"has_emitted({self._constant(node)}, {lines}, {expected})")
            case _:
                assert_never(node)

    def _prefixed(self, items: Sequence[str], rest: str) -> str:
        made = self._new(rest)
        self._write(f"fuel -= {len(items)}")
        for item in reversed(items):
            self._write(f"{made} = {item}, {made}")
        return made

    def _dms(self, name: str, xs: str = "()", x: str = "") -> str:
        if name in ("read", "write", "leftShift"):
            self._write(f"if not {xs}: raise Failure({self._constant(emptiness_message(name))})")
        match name:
            case "newList" | "newStack":
                return "()"
            case "read":
                return self._new(f"{xs}[0]")
            case "leftShift":
                return self._new(f"{xs}[1]")
            case "write":
                return self._prefixed([x], self._new(f"{xs}[1]"))
            case "rightShift":
                return self._prefixed([x], xs)
            case "newCell":
                self._write("fuel -= 1")
                return self._new(f"Reference({xs})")
            case "load":
                return self._new(f"{xs}.content")
            case "overwrite":
                self._write(f"{xs}.content = {x}")
                if self._is_watched:
                    self._write(f"watcher.overwritten({xs})")
                return xs
        raise AssertionError(f"the DMS has no call `{name}`")

    def _collect(self, node: tast.Comprehension, clauses: Sequence[tast.Clause], into: str) -> None:
        if not clauses:
            self._write(f"{into}.append({self._value(node.element)})")
            return
        rest, item = self._new(self._value(clauses[0].items)), self._new()
        with self._under(f"while {rest}"), self._shadowing({clauses[0].name: item}):
            self._step()
            self._write(f"{item}, {rest} = {rest}")
            for condition in clauses[0].conditions:
                self._write(f"if not {self._test(condition)}: continue")
            self._collect(node, clauses[1:], into)


def _tuple(items: Sequence[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def _bare(items: Sequence[str]) -> str:
    return items[0] if len(items) == 1 else _tuple(items)


def _compile(lines: Sequence[tuple[int, str]]) -> CodeType:
    """Nests the lines as a tree: a spec may be nested deeper than Python lets text be indented."""
    statements: list[Any] = ast.parse("\n".join(line for _, line in lines)).body
    bodies: list[list[ast.stmt]] = [[]]
    for (depth, line), statement in zip(lines, statements, strict=True):
        del bodies[depth + 1 :]
        bodies[depth].append(statement)
        if line.endswith(": pass"):
            bodies.append(statement.body)
    return compile(ast.Module(bodies[0], []), "<spec>", "exec")
