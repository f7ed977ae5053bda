"""Name resolution in expressions: each name is a variable, a function, a constant or a built-in."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import count

from lspdsl.core.actions import DMS_ARITY
from lspdsl.errors import Span, SpecError, did_you_mean
from lspdsl.language import prelude
from lspdsl.language.desugar import idioms, laziness
from lspdsl.language.desugar.iteration import VIEWS
from lspdsl.language.desugar.nodes import (
    Apply,
    Builtin,
    Closure,
    Findings,
    Function,
    Invoke,
    Reordered,
    assign,
    by_position,
    refused,
)
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared, Kind, find
from lspdsl.language.syntax import ast

_CORE_CALLS = (*DMS_ARITY, "ord", "chr", "asNat")
# What `specs/python/` can call besides.
_RUNTIME_CALLS = ("unordered", "resize", "loop_start", "loop_goes_on", "loop_place", "loop_item")
_PLAIN_NAMES = {"True", "False", "None", "int", "set", "dict", "list"}
_PLAIN_NAMES |= {"Counter", "defaultdict", "deque"}
# How many arguments these give the function that they take.
_ARITIES = {"defaultdict": 0, "functools.reduce": 2, "itertools.accumulate": 2}


def is_computed(module: Module, value: ast.Node) -> bool:
    """Whether a constant needs a run to work it out. It is then bound on entry to each task."""
    for node in ast.walk(value):
        match node:
            case ast.Call() if find(module, node.name, ["member"]):
                pass
            case ast.Binary() if any(isinstance(n, ast.List | ast.Text) for n in ast.walk(node)):
                return True
            case ast.Dict() | ast.Set() | ast.Comprehension() | ast.Subscript():
                return True
            case ast.Call() | ast.MethodCall():
                return True
    return False


def _grows_when_read(value: ast.Node) -> bool:
    return isinstance(value, ast.Call) and value.name.text.endswith("defaultdict")


def is_written_out(value: ast.Node) -> bool:
    """Whether it means the same in any function, as it names nothing of its module's."""
    return all(
        node.text in _PLAIN_NAMES
        if isinstance(node, ast.Name)
        else not isinstance(node, ast.Lambda)
        for node in ast.walk(value)
    )


class ExpressionResolver(ABC):
    def __init__(
        self, root: Function, function_of: Callable[[Declared], Function], findings: Findings
    ) -> None:
        self._root = self._function = root
        self._module = root.module
        self._function_of = function_of
        self._scope = ChainMap[str, str | Function]()
        self._numbers = count(1)
        self._constants: dict[Declared, ast.Assign | None] = {}
        # The places at which an iterator has to be as lazy as Python's.
        self._kept = set[Span]()
        self._findings = findings

    def _inner(self, name: str, node: ast.Def | ast.Lambda) -> Function:
        span = node.name.span if isinstance(node, ast.Def) else node.span
        # Python gives annotations no meaning, so types are inferred whatever they say.
        parameters = tuple(replace(each, type=None) for each in node.parameters)
        function = Function(ast.as_written(name), span, self._module, node, self._function)
        function.parameters = parameters
        self._function.inner.append(function)
        return function

    @abstractmethod
    def _resolve_inner(self, function: Function) -> ast.Block:
        """Gives the statements that evaluate its defaults."""

    def _renamed(self, name: ast.Name) -> ast.Name:
        meaning = self._scope.get(name.text)
        return replace(name, text=meaning) if isinstance(meaning, str) else name

    def _find(self, name: ast.Name, *kinds: Kind) -> Declared | None:
        return find(self._module, name, kinds)

    def _is_hidden(self, name: ast.Name) -> bool:
        """Whether the spec gives its own meaning to the name of a built-in."""
        return name.text in self._scope or self._find(name, "task") is not None

    def _target(self, node: ast.Node) -> ast.Node:
        match node:
            case ast.Name():
                return self._renamed(node)
            case ast.Tuple() | ast.List() | ast.Starred():
                return ast.with_children(node, self._target)
            case ast.Subscript():
                return self._subscript(node)
        return node

    def value(self, node: ast.Node, is_consumed: bool = False) -> ast.Node:
        """`is_consumed` says that an iterator would be used up here, and not kept."""
        if not (is_consumed or self._module.is_library) or node.span in self._findings.live:
            self._kept.add(node.span)
        try:
            resolved = self._value(node)
        except SpecError as error:
            return ast.Invalid(node.span, error.diagnostics[0])
        if node.span not in self._kept or not idioms.is_lazy(resolved):
            return resolved
        if isinstance(resolved, Builtin) and resolved.name in VIEWS:
            return resolved if is_consumed else replace(resolved, name=f"lazy view {resolved.name}")
        return laziness.of_call(resolved)

    def _value(self, node: ast.Node) -> ast.Node:
        match node:
            case ast.Name():
                return self._name(node)
            case ast.Call():
                return self._call(node)
            case ast.MethodCall(method=ast.Attribute(value=ast.Text(text=text), name="format")):
                return self._value(idioms.interpolation(node, text, node.arguments))
            case ast.MethodCall(method=ast.Attribute(value=callee, name=ast.CALL)):
                return Apply(
                    node.span, self.value(callee), tuple(map(self._argument, node.arguments))
                )
            case ast.MethodCall(method=method):
                return self._method(node, method.value, method.name, node.arguments)
            case ast.Attribute():
                hint = "take a record apart with `match`"
                return refused(node.span, f"values have no attribute `{node.name}`", hint)
            case ast.Lambda() | ast.Def():
                function = self._inner(
                    "lambda" if isinstance(node, ast.Lambda) else node.name.text, node
                )
                return Closure(node.span, function, self._resolve_inner(function))
            case ast.Subscript():
                return self._subscript(node)
            case ast.Comprehension(kind="generator") if node.span in self._kept:
                return self._value(laziness.of_generator(node))
            case ast.Comprehension():
                return self._comprehension(node)
            case ast.Walrus():
                return replace(node, target=self._target(node.target), value=self.value(node.value))
            case ast.Starred():
                return replace(node, value=self.value(node.value, is_consumed=True))
            case ast.Comparison():
                return self._comparison(node)
            case ast.Interpolation():
                fields = (self.value(part) for part in node.parts)
                parts = [each for each in fields if not isinstance(each, ast.Text) or each.text]
                return reduce(
                    lambda a, b: ast.Binary(node.span, "+", a, b),
                    parts or [ast.Text(node.span, "")],
                )
            case ast.Field():
                return idioms.formatted(replace(node, value=self.value(node.value)))
            case Builtin():
                if idioms.is_iterator(node) or idioms.is_lazy(node):
                    self._keep_operands(node, node.arguments)
                return ast.with_children(node, lambda each: self.value(each, is_consumed=True))
        return ast.with_children(node, self.value)

    def _keep_operands(self, call: ast.Node, operands: tuple[ast.Node, ...]) -> None:
        """An iterator that is kept keeps those that it draws on."""
        if call.span in self._kept:
            self._kept.update(each.span for each in operands)

    def _name(self, node: ast.Name) -> ast.Node:
        meaning = self._scope.get(node.text)
        if isinstance(meaning, Function):
            return Closure(node.span, meaning)
        if meaning:
            return replace(node, text=meaning)
        declared = self._find(node, "constant", "member", "type")
        if not declared:
            return idioms.python_value(node, _imported_names(self._module)) or node
        constant = declared.node
        if isinstance(constant, ast.Constant) and _grows_when_read(constant.value):
            self._findings.state.add(constant)
        is_changed = constant in self._findings.state
        if isinstance(constant, ast.Constant) and is_changed and is_written_out(constant.value):
            name = f"{constant.name.text}%state%{declared.module.id}"
            self._root.state[name] = self.value(constant.value)
            return replace(node, text=name)
        if isinstance(constant, ast.Constant) and is_computed(declared.module, constant.value):
            return self._computed(node, declared, constant)
        # A computed constant is moved into the body, where a local must not hide what it names.
        return replace(node, text=declared.full_name) if node.text in self._root.locals else node

    def _computed(self, use: ast.Name, declared: Declared, constant: ast.Constant) -> ast.Node:
        name = replace(use, text=f"{constant.name.text}%{declared.module.id}")
        if declared not in self._constants:
            self._constants[declared] = None
            outer = self._module, self._scope, self._function
            self._module, self._scope, self._function = declared.module, ChainMap(), self._root
            value = self.value(constant.value)
            self._module, self._scope, self._function = outer
            # Put in again, so that it follows the constants that it depends on.
            del self._constants[declared]
            self._constants[declared] = replace(assign(name, value), annotation=constant.type)
            self._root.locals.add(name.text)
            self._root.constants[name.text] = constant
        return name

    def _subscript(self, node: ast.Subscript) -> ast.Subscript:
        indices = tuple(map(self.value, node.arguments))
        index = indices[0] if len(indices) == 1 else ast.Tuple(node.span, indices)
        return ast.Subscript(node.span, self.value(node.value), (index,))

    def _comparison(self, node: ast.Comparison) -> ast.Node:
        match node.operands:
            case (ast.Call(name=ast.Name(text="type") as name, arguments=(value,)), types) if (
                not self._is_hidden(name)
            ):
                test = idioms.type_test(node.span, self.value(value), types, "type is")
                is_negated = node.operators[0] in ("!=", "is not", "not in")
                return ast.Unary(node.span, "not", test) if is_negated else test
        is_searched = (False, *(operator.endswith("in") for operator in node.operators))
        operands = tuple(map(self.value, node.operands, is_searched))
        match operands:
            case (item, Builtin(name="range", arguments=(_,) | (_, _) as ends)) if is_searched[1]:
                bounds = (ast.Literal(node.span, 0), *ends)[-2:]
                test = Builtin(node.span, "in range", (item, *bounds))
                return test if node.operators[0] == "in" else ast.Unary(node.span, "not", test)
        if isinstance(keys := operands[-1], Builtin) and keys.name == ".keys":
            operands = (*operands[:-1], keys.arguments[0])
        return replace(node, operands=operands)

    def _comprehension(self, node: ast.Comprehension) -> ast.Node:
        outer, clauses = self._scope, []
        for clause in node.clauses:
            items, suffix = self.value(clause.items, is_consumed=True), f"%{next(self._numbers)}"
            names = {n.text: n.text + suffix for n in ast.names_in(clause.target) if n.text != "_"}
            self._scope = self._scope.new_child({**names})
            self._function.locals.update(names.values())
            tests = tuple(map(self.value, clause.conditions))
            clauses.append(ast.Clause(clause.span, self._target(clause.target), items, tests))
        made = replace(node, element=self.value(node.element), clauses=tuple(clauses))
        self._scope = outer
        return made

    # Calls

    def _call(self, node: ast.Call) -> ast.Node:
        span, name = node.span, node.name
        receiver, _, method = name.text.rpartition(".")
        meaning = self._scope.get(name.text)
        # A local hides a task, and also a module, as in `stack.pop()`.
        is_local = meaning or (receiver in self._scope and f".{method}" in prelude.names())
        declared = None if is_local else self._find(name, "task")
        if callee := self._function_of(declared) if declared else meaning:
            arguments = tuple(map(self._argument, node.arguments))
            if isinstance(callee, str):
                return Apply(span, self._renamed(name), arguments)
            arguments = _in_their_places(span, callee, arguments)
            if callee.module.is_library and not callee.is_template:
                return replace(node, arguments=arguments)
            return Invoke(span, callee, arguments)
        if name.text in _CORE_CALLS or self._find(name, "member"):
            return replace(node, arguments=tuple(map(self.value, node.arguments)))
        if receiver not in self._scope and (builtin := self._builtin_named(name.text)):
            return self._builtin(node, builtin)
        if self._is_value(owner := replace(name, text=receiver)):
            owner = replace(owner, span=replace(name.span, end=name.span.start + len(receiver)))
            return self._method(node, owner, method, node.arguments)
        if receiver == "str" and node.arguments:
            return self._method(node, node.arguments[0], method, node.arguments[1:])
        return idioms.unsupported(name) or node

    def _builtin_named(self, name: str) -> str | None:
        if self._module.is_runtime and name in _RUNTIME_CALLS:
            return name.replace("_", " ")
        return idioms.FUNCTIONS.get(name) or prelude.names().get(name)

    def _is_value(self, name: ast.Name) -> bool:
        return bool(name.text) and bool(
            name.text in self._scope
            or self._find(name, "constant")
            or idioms.python_value(name, _imported_names(self._module))
        )

    def _builtin(self, node: ast.Call, name: str) -> ast.Node:
        match name, node.arguments:
            case "map" | "filter", arguments:
                return self._value(
                    replace(idioms.mapped(node.span, name, arguments), span=node.span)
                )
            case "isinstance", (value, types):
                return idioms.type_test(node.span, self.value(value), types)
            case "type", _:
                return refused(node.span, "`type` cannot stand here", "use `isinstance`")
        call = Builtin(node.span, name, node.arguments)
        if idioms.is_lazy(call):
            self._keep_operands(node, node.arguments)
        return idioms.rewritten(replace(call, arguments=self._arguments(call, 0)))

    def _arguments(self, call: Builtin, first: int) -> tuple[ast.Node, ...]:
        consumes = call.name not in ("bool", "repr", "str", "deepcopy")
        return tuple(
            self._argument(each, consumes and not call.keeps(position), call.name)
            for position, each in enumerate(call.arguments[first:], first)
        )

    def _method(
        self, node: ast.Node, receiver: ast.Node, method: str, arguments: tuple[ast.Node, ...]
    ) -> ast.Node:
        if (name := f".{method}") not in prelude.names():
            methods = [each[1:] for each in prelude.names() if each.startswith(".")]
            hint = did_you_mean(method, methods) or "write a task that does it"
            return refused(node.span, f"there is no method `{method}`", hint)
        call = Builtin(node.span, name, (receiver, *arguments))
        resolved = self.value(receiver), *self._arguments(call, 1)
        return idioms.rewritten(replace(call, arguments=resolved))

    def _argument(self, node: ast.Node, is_consumed: bool = False, callee: str = "") -> ast.Node:
        """A task or a built-in that is passed on gets a `lambda`."""
        if isinstance(node, ast.Keyword):
            return replace(node, value=self._argument(node.value))
        if (arity := self._arity(node)) is not None:
            arity = _ARITIES.get(callee, arity)
            names = [ast.Name(node.span, f"%argument{n}") for n in range(arity)]
            parameters = tuple(ast.Parameter(node.span, name, None, None) for name in names)
            node = ast.Lambda(node.span, parameters, idioms.applied(node, names))
        return self.value(node, is_consumed)

    def _arity(self, node: ast.Node) -> int | None:
        """How many arguments the function that a node names takes. None if it names a value."""
        if isinstance(node, ast.Attribute):
            return 1
        if not isinstance(node, ast.Name) or self._is_value(node) or self._find(node, "member"):
            return None
        if declared := self._find(node, "task"):
            return sum(not each.default for each in self._function_of(declared).parameters)
        is_method = "." in node.text and f".{node.text.rpartition('.')[2]}" in prelude.names()
        return (
            1 if is_method or node.text in _CORE_CALLS or self._builtin_named(node.text) else None
        )


def _in_their_places(
    span: Span, callee: Function, written: tuple[ast.Node, ...]
) -> tuple[ast.Node, ...]:
    placed = by_position(span, callee.name, callee.parameters, written)
    keywords = [each.value for each in written if isinstance(each, ast.Keyword)]
    if keywords == sorted(keywords, key=placed.index):
        return placed
    return tuple(
        Reordered(each.span, each, keywords.index(each)) if each in keywords else each
        for each in placed
    )


@lru_cache(maxsize=64)
def _imported_names(module: Module) -> frozenset[str]:
    imports = (node for node in ast.walk(*module.declarations) if isinstance(node, ast.FromImport))
    return frozenset(name.text for each in imports for name in each.names)
