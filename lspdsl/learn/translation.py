"""Translates checked tasks into Python functions, since the search calls them millions of times.

Nothing that a user wrote enters the Python text: names are numbered, and values are looked up.
What the search finds with these functions is confirmed on the reference executor.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import repeat
from typing import Any

from lspdsl.core.symbols import BOOL, FALSE, TRUE, SymbolSet
from lspdsl.core.types import (
    DIGITS,
    INT,
    MINUS,
    NAT,
    OVER,
    PLUS,
    RATIO,
    SCALED,
    TEXT,
    ListType,
    Signature,
    Type,
    Variant,
)
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import Program
from lspdsl.language.checker.subtyping import fits
from lspdsl.learn.native_values import (
    TOGETHER,
    Function,
    Native,
    NoValue,
    StepCounter,
    TaskKey,
    is_set,
    key_of,
    result_type,
    sorts_in,
    to_native,
    with_texts,
)
from lspdsl.learn.shortcuts import multiply, shortcuts

_CALLED_OPERATORS = {"ord": "ord", "chr": "chr", "*": "multiply"}
_DMS = {
    "newList": "()",
    "newStack": "()",
    "isEmpty": "(not {0})",
    "read": "{0}[0]",
    "leftShift": "rest_of({0})",
    "write": "({1}, *rest_of({0}))",
    "rightShift": "({1}, *{0})",
    "newCell": "[{0}]",
    "load": "{0}[0]",
    "overwrite": "overwrite({0}, {1})",
}


class AssumptionFailed(Exception):
    """An `assume` did not hold."""


def _rest_of(xs: tuple[Native, ...]) -> tuple[Native, ...]:
    if not xs:
        raise NoValue
    return xs[1:]


def _overwrite(cell: list[Native], content: Native) -> list[Native]:
    cell[0] = content
    return cell


_RUNTIME: dict[str, Any] = {
    "NoValue": NoValue,
    "AssumptionFailed": AssumptionFailed,
    "multiply": multiply,
    "rest_of": _rest_of,
    "overwrite": _overwrite,
    # A Nat is an int here, but a spec may take it for the list of its digits, and the reverse.
    "digits": lambda n: n if type(n) is tuple else tuple(map(int, str(n)[::-1])) if n else (),
    "number": lambda xs: sum(d * 10**i for i, d in enumerate(xs)) if type(xs) is tuple else xs,
    "int_record": lambda n: (MINUS, -n) if n < 0 else (PLUS, n),
    "scaled": lambda digits, places: Fraction(digits, 10**places),
    "ratio_record": lambda r: (OVER, r.numerator, r.denominator),
    "Fraction": Fraction,
}


def _across(
    function: Function, parameters: Sequence[Type], results: Sequence[Type], inwards: bool = True
) -> Function:
    """The search holds texts and sets otherwise than a translated task does."""
    if not any(sort == TEXT or is_set(sort) for sort in sorts_in([*parameters, *results])):
        return function
    before, after = (tuple, "".join) if inwards else ("".join, tuple)
    convert, result = partial(with_texts, before), result_type(results)
    return lambda *given: with_texts(after, function(*map(convert, given, parameters)), result)


class Translator:
    def __init__(self, program: Program, counter: StepCounter) -> None:
        # Functions that answer for these tasks in place of their bodies.
        self.stand_ins: dict[TaskKey, Function] = {}
        self._shortcuts = shortcuts(program)
        self._globals = _RUNTIME | {"step": counter.step}
        self._names: dict[tast.Task, str] = {}
        self._pending: list[tast.Task] = []

    def task(self, task: tast.Task, signature: Signature | None = None) -> Function:
        """`signature` has the types that a generic task is used with."""
        signature = signature or task.signature
        function = self._finished(self.name_of(task))
        return _across(function, signature.parameter_types, signature.results)

    def property(self, property_: tast.Property) -> Function:
        """Raises `AssumptionFailed`, or gives whether the claims hold."""
        name = self.constant(None)
        self._define(name, property_.parameters, (), property_.body, "return True")
        return _across(self._finished(name), [type_ for _, type_ in property_.parameters], [BOOL])

    def expressions(
        self, nodes: tuple[tast.Expression, ...], types: Sequence[Type] = ()
    ) -> Function:
        name, types = self.constant(None), types or tast.types_of(nodes)
        self._define(name, (), types, [tast.Return(nodes[0].span, nodes)])
        return _across(self._finished(name), (), types)

    def constant(self, value: object) -> str:
        name = f"g{len(self._globals)}"
        self._globals[name] = value
        return name

    def name_of(self, task: tast.Task) -> str:
        if task not in self._names:
            key = key_of(task.signature)
            if key in self.stand_ins:
                types = task.signature.parameter_types, task.signature.results
                stand_in = _across(lambda *given: self.stand_ins[key](*given), *types, False)
                self._names[task] = self.constant(stand_in)
            else:
                self._names[task] = self.constant(self._shortcuts.get(key))
                self._pending += [task] * (key not in self._shortcuts)
        return self._names[task]

    def _finished(self, name: str) -> Function:
        while self._pending:
            task = self._pending.pop()
            self._define(
                self._names[task], task.signature.parameters, task.signature.results, task.body
            )
        function: Function = self._globals[name]
        return function

    def _define(
        self,
        name: str,
        parameters: Sequence[tuple[str, Type]],
        results: Sequence[Type],
        body: tast.Block,
        ending: str = "pass",
    ) -> None:
        writer = _Writer(self, results)
        names = ", ".join(writer.variable(each) for each, _ in parameters)
        lines = [f"def {name}({names}):", *_indented(["step()", *writer.block(body), ending])]
        try:
            exec("\n".join(lines), self._globals)
        except (SyntaxError, RecursionError):
            # Python nests less deeply than a spec may. The search goes on without this task.
            self._globals[name] = lambda *_: _rest_of(())


def _indented(lines: Iterable[str]) -> list[str]:
    return [f" {line}" for line in lines] or [" pass"]


def _is_digits(type_: Type) -> bool:
    return isinstance(type_, ListType) and fits(type_, DIGITS)


class _Writer:
    """Writes the lines of one function."""

    def __init__(self, translator: Translator, results: Sequence[Type]) -> None:
        self._translator = translator
        self._results = results
        self._variables: dict[object, str] = {}

    def variable(self, name: str) -> str:
        key = object() if name in ("", "_") else name
        return self._variables.setdefault(key, f"v{len(self._variables)}")

    def block(self, block: tast.Block) -> list[str]:
        return [line for node in block for line in self._statement(node)]

    def _statement(self, node: tast.Node) -> Iterator[str]:
        match node:
            case tast.Assign():
                names = [self.variable(name) for name in node.names]
                yield self._assignment(names, node.values)
            case tast.Return():
                yield f"return {self._several(node.values, self._results)}"
            case tast.If():
                for place, arm in enumerate(node.arms):
                    test = self._value(arm.condition) if arm.condition else "True"
                    yield f"{'elif' if place else 'if'} {test}:"
                    yield from _indented(self.block(arm.body))
            case tast.Match():
                yield from self._match(node)
            case tast.For() | tast.While():
                if isinstance(node, tast.For):
                    yield f"for {self.variable(node.name)} in {self._list(node.items)}:"
                else:
                    yield f"while {self._value(node.condition)}:"
                yield from _indented(["step()", *self.block(node.body)])
                yield from ("else:", *_indented(self.block(node.conversions)))
            case tast.Jump():
                yield from (*self.block(node.conversions), node.keyword)
            case tast.Fail():
                yield f"raise NoValue({self._translator.constant(node.message)})"
            case tast.Claim():
                consequence = (
                    "raise AssumptionFailed" if node.keyword == "assume" else "return False"
                )
                yield f"if not {self._value(node.condition)}: {consequence}"

    def _assignment(self, names: list[str], values: tuple[tast.Expression, ...]) -> str:
        targets = ", ".join(names if len(names) == 1 else ["_", *names])
        return f"{targets} = {self._several(values, tast.types_of(values))}"

    def _several(self, nodes: tuple[tast.Expression, ...], types: Sequence[Type]) -> str:
        if len(nodes) == 1:
            return self._value(nodes[0], types[0] if len(types) == 1 else None)
        return f"({self._translator.constant(TOGETHER)}, {self._each(nodes, types)})"

    def _each(self, nodes: Sequence[tast.Expression], types: Iterable[Type]) -> str:
        return "".join(f"{text}, " for text in map(self._value, nodes, types))

    def _match(self, node: tast.Match) -> Iterator[str]:
        types = tast.types_of(node.subjects)
        subjects = [self.variable("") for _ in types]
        yield self._assignment(subjects, node.subjects)
        for place, case in enumerate(node.cases):
            captures: dict[str, str] = {}
            tests = [
                self._test(*each, captures)
                for each in zip(case.patterns, subjects, types, strict=True)
            ]
            if case.number_test:
                # The test sees the captures, but they are kept only if it holds.
                test = f"lambda {', '.join(captures)}: {self._value(case.number_test)}"
                tests.append(f"({test})({', '.join(captures.values())})")
            tests += (f"[{name} := {part}]" for name, part in captures.items())
            if case.guard:
                tests.append(self._value(case.guard))
            yield f"{'elif' if place else 'if'} {' and '.join(tests)}:"
            yield from _indented(self.block(case.body))

    def _test(self, pattern: tast.Pattern, part: str, type_: Type, captures: dict[str, str]) -> str:
        match pattern:
            case tast.Capture():
                captures.update({self.variable(pattern.name): part} if pattern.name else {})
                return "True"
            case tast.OneOf():
                return self._membership(part, pattern.symbols)
            case tast.Alternatives():
                parts: list[dict[str, str]] = [{} for _ in pattern.patterns]
                tests = list(map(self._test, pattern.patterns, repeat(part), repeat(type_), parts))
                for name in parts[0]:
                    sides = (f"{p[name]} if {t} else " for p, t in zip(parts, tests, strict=True))
                    captures[name] = f"({''.join(sides)}None)"
                return f"({' or '.join(tests)})"
            case tast.RecordPattern():
                assert isinstance(type_, Variant)
                part = {INT: "int_record", RATIO: "ratio_record"}.get(type_, "") + f"({part})"
                tests = [f"{part}[0] == {self._translator.constant(pattern.member)}"]
                fields = zip(pattern.fields, type_.fields(pattern.member), strict=False)
                for place, (field, field_type) in enumerate(fields, 1):
                    tests.append(self._test(field, f"{part}[{place}]", field_type, captures))
            case tast.ListPattern():
                part = f"digits({part})" if type_ == NAT else part
                tests = [f"len({part}) {'>=' if pattern.rest else '=='} {len(pattern.items)}"]
                element = getattr(type_, "element", type_)
                for place, item in enumerate(pattern.items):
                    tests.append(self._test(item, f"{part}[{place}]", element, captures))
                if pattern.rest:
                    self._test(pattern.rest, f"{part}[{len(pattern.items)}:]", type_, captures)
        return f"({' and '.join(tests)})"

    def _membership(self, operand: str, symbols: SymbolSet) -> str:
        if symbols.members and not {TRUE, FALSE}.isdisjoint(symbols.members):
            return f"({operand} in {tuple(member == TRUE for member in symbols.members)})"
        quick = frozenset(symbols) if symbols.size <= 1000 else symbols
        return f"({operand} in {self._translator.constant(quick)})"

    def _list(self, node: tast.Expression) -> str:
        return f"digits({self._value(node)})" if node.type == NAT else self._value(node)

    def _value(self, node: tast.Expression, wanted: Type | None = None) -> str:
        if isinstance(wanted, ListType):
            return self._list(node)
        text = self._expression(node)
        return f"number({text})" if wanted == NAT and node.type != NAT else text

    def _expression(self, node: tast.Expression) -> str:
        match node:
            case tast.Variable():
                return self._viewed(self.variable(node.name), node.type)
            case tast.Constant():
                value = with_texts(tuple, to_native(node.value, node.type), node.type)
                return self._translator.constant(value)
            case tast.Operator():
                operands = list(map(self._value, node.operands))
                if node.name in _CALLED_OPERATORS or len(operands) == 1:
                    return f"({_CALLED_OPERATORS.get(node.name, node.name)}({', '.join(operands)}))"
                return "(" + f" {node.name} ".join(operands) + ")"
            case tast.Membership():
                return self._membership(self._value(node.operand), node.symbols)
            case tast.Logic():
                operands = list(map(self._value, node.operands))
                return "(" + (f" {node.operator} ".join(operands) or "True") + ")"
            case tast.Conditional():
                then, otherwise = (self._value(n, node.type) for n in (node.then, node.otherwise))
                return f"({then} if {self._value(node.condition)} else {otherwise})"
            case tast.Field():
                return self._viewed(f"{self._value(node.record)}[{node.index + 1}]", node.type)
            case tast.Keep():
                return f"({self.variable(node.name)} := {self._value(node.value)})"
            case tast.Call():
                arguments = self._each(node.arguments, node.signature.parameter_types)
                call = f"{self._translator.name_of(node.task)}({arguments})"
                return self._viewed(call, node.type) if len(node.results) == 1 else call
            case tast.Widen():
                return self._value(node.operand)
            case tast.Same():
                sides = (self._several(side, node.types) for side in (node.left, node.right))
                return "({} == {})".format(*sides)
        return self._viewed(self._memory(node), node.type)

    def _viewed(self, text: str, type_: Type) -> str:
        """The checker takes a number as its digits, or the reverse, by a change of type alone."""
        if type_ == NAT:
            return f"number({text})"
        return f"digits({text})" if _is_digits(type_) else text

    def _memory(self, node: tast.Expression) -> str:
        match node:
            case tast.DmsCall():
                first, others = node.arguments[:1], node.arguments[1:]
                return _DMS[node.name].format(*map(self._list, first), *map(self._value, others))
            case tast.MakeList():
                items = self._each(
                    node.items, [getattr(node.type, "element", NAT)] * len(node.items)
                )
                return f"({items}*{self._list(node.rest)},)" if node.rest else f"({items})"
            case tast.MakeRecord(type=Variant() as variant):
                fields = self._each(node.fields, variant.fields(node.member))
                if len(tast.types_of(node.fields)) != len(node.fields):
                    fields = f"*{self._value(node.fields[0])}[1:]"
                special = {
                    PLUS: "int({})",
                    MINUS: "(-int({}))",
                    OVER: "Fraction({})",
                    SCALED: "scaled({})",
                }
                general = f"({self._translator.constant(node.member)}, {{}})"
                return special.get(node.member, general).format(fields)
        assert isinstance(node, tast.Comprehension)
        clauses = [
            f" for {self.variable(clause.name)} in {self._list(clause.items)} if not step()"
            + "".join(f" if {self._value(condition)}" for condition in clause.conditions)
            for clause in node.clauses
        ]
        return f"tuple([{self._value(node.element)}{''.join(clauses)}])"
