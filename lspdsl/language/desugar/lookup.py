"""Name resolution in expressions: each name is a variable, a function, a constant or a built-in."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import cast

from lspdsl.core.actions import DMS_ARITY
from lspdsl.errors import Span, SpecError
from lspdsl.language import prelude
from lspdsl.language.desugar import (
    caching,
    classes,
    formatting,
    higher_order,
    idioms,
    laziness,
    python_names,
)
from lspdsl.language.desugar.built_in_calls import NAMED, SPECIAL, BuiltInCalls, by_kind
from lspdsl.language.desugar.idioms import VIEWS
from lspdsl.language.desugar.iteration import is_range
from lspdsl.language.desugar.meanings import Meanings, split
from lspdsl.language.desugar.nodes import (
    INHERITED,
    LITERALS,
    PYTHON_TYPES,
    Apply,
    Builtin,
    Class,
    ClassName,
    Closure,
    Function,
    Invoke,
    after,
    assign,
    by_position,
    refused,
    spread,
    spreads,
)
from lspdsl.language.desugar.scopes import Declarations, Scope, module_variable
from lspdsl.language.doctests import SESSION_PREFIX
from lspdsl.language.names import Declared, Foreign, Kind
from lspdsl.language.syntax import ast

_CORE_CALLS = (*DMS_ARITY, "ord", "chr", "asNat")
# How many arguments these built-ins and keywords give the function that they take.
_ARITIES = {"key": 1, "defaultdict": 0, "functools.reduce": 2, "itertools.accumulate": 2}
# Without its import, such a name is more likely a slip than a function of `itertools` or `heapq`.
_COMMON_WORDS = "count", "cycle", "merge", "partial", "repeat"
_PRECEDENCE: list[list[Kind]] = [["variable", "constant", "member", "class", "type"], ["task"]]
_WITH_METHODS = "str", "list", "dict", "set"
_FIXED = ("None", "inf", "new exception")


class Lookup:
    def __init__(self, program: Declarations, scope: Scope) -> None:
        self._program, self.scope = program, scope
        # The functions whose bodies are still to be resolved, each with the scope around it.
        self.pending = deque[tuple[Function, Scope]]()
        self.kept = laziness.Kept()
        self._built_ins = BuiltInCalls(program, self)

    @property
    def _names(self) -> Meanings:
        return Meanings(self._program, self.scope)

    def define(self, function: Function) -> ast.Block:
        """Gives the statements that evaluate its defaults, which Python does once."""
        steps: list[ast.Node] = []

        def with_default(parameter: ast.Parameter) -> ast.Parameter:
            value = parameter.default and self.value(parameter.default)
            is_a_users = function.is_template and not function.module.is_library
            if value and is_a_users and not self._is_fixed(value):
                name = self.scope.variable(value.span, parameter.name.text)
                steps.append(assign(name, value))
                value = name
            return replace(parameter, default=value)

        function.parameters = tuple(map(with_default, function.parameters))
        self.pending.append((function, self.scope))
        return tuple(steps)

    def _is_fixed(self, value: ast.Node) -> bool:
        match value:
            case ast.Tuple():
                return all(map(self._is_fixed, value.items))
            case Builtin():
                return value.name in _FIXED and not value.arguments[1:]
        return isinstance(value, (*LITERALS, ast.Invalid))

    def target(self, node: ast.Node) -> ast.Node:
        match node:
            case ast.Name() if "." not in node.text:
                return self.scope.renamed(node)
            case ast.Tuple() | ast.List() | ast.Starred():
                return ast.with_children(node, self.target)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                resolved = self._of_a_subclass(node) or self.value(node)
                if type(resolved) is ast.Name and "%" in resolved.text:
                    self.scope.function.nonlocals.add(resolved.text)
                return resolved
        return node

    def _of_a_subclass(self, target: ast.Node) -> ast.Node | None:
        """`B.x`, where `x` is inherited. To bind that would leave the `x` of the base as it is."""
        owner, name = split(target) if isinstance(target, ast.Name) else (None, "")
        value = owner and self._name(owner)
        if value and (cls := _class_named(value)) and not cls.owns(name):
            return ast.Attribute(target.span, value, name)
        return None

    def value(self, node: ast.Node, is_consumed: bool = False) -> ast.Node:
        """`is_consumed` says that an iterator would be used up here, and not kept."""
        is_kept = not (is_consumed or self.scope.function.module.is_library)
        if is_kept or node.span in self._program.findings.live or self._may_be_stopped(node):
            self.kept.add(node.span)
        try:
            resolved = self.resolved(node)
        except SpecError as error:
            return ast.Invalid(node.span, error.diagnostics[0])
        if is_consumed and (cls := _class_named(resolved)) and cls.kind == "enum":
            return self._attribute(node.span, resolved, "%members")
        if is_kept and is_range(resolved):
            return Builtin(node.span, "kept range", (resolved,))
        if node.span not in self.kept or not laziness.is_lazy(resolved):
            return resolved
        if isinstance(resolved, Builtin) and resolved.name in VIEWS:
            return resolved if is_consumed else replace(resolved, name=f"lazy view {resolved.name}")
        return laziness.of_call(resolved)

    def _may_be_stopped(self, node: ast.Node) -> bool:
        """Whether a handler could tell that a generator expression has met a `StopIteration`."""
        return (
            self._program.stops_generators
            and not self.scope.function.module.is_library
            and isinstance(node, ast.Comprehension)
            and node.kind == "generator"
            and laziness.makes_calls(node)
        )

    def resolved(self, node: ast.Node) -> ast.Node:
        """Unlike `value`, it raises a fault, and does not make an iterator lazy."""
        match node := _keywords_last(node):
            case ast.Name():
                return self._name(node) or self._unknown(node)
            case ast.Call():
                return self._call(node)
            case ast.Binary(operator="%") if (
                template := self._names.template(node.left)
            ) is not None:
                return self._built_ins.percent(node, template)
            case ast.MethodCall(method=ast.Attribute(value=callee, name=ast.CALL)):
                return self._apply(node.span, self.value(callee), node.arguments)
            case ast.MethodCall(method=ast.Attribute(value=ast.Call(name=ast.Name(text="super")))):
                return self._super(node)
            case ast.MethodCall(method=method):
                return self._method(node.span, method.value, method.name, node.arguments)
            case ast.Attribute(value=ast.Call(name=ast.Name(text="type")) as call, name="__name__"):
                return Builtin(node.span, "type name", tuple(map(self.value, call.arguments)))
            case ast.Attribute(value=ast.Call(name=ast.Name(text="super"))):
                return self._super(ast.MethodCall(node.span, node, ()), is_read=True)
            case ast.Attribute():
                return self._attribute(node.span, self.value(node.value), node.name)
            case ast.Lambda() | ast.Def():
                name = "lambda" if isinstance(node, ast.Lambda) else node.name.text
                function = self.scope.inner(name, node)
                return after(self.define(function), Closure(node.span, function))
            case ast.Subscript():
                return self._subscript(node)
            case ast.Comprehension(kind="generator") if laziness.leaks_its_variables(node):
                written, items = laziness.as_function(node)
                return self.resolved(higher_order.applied(written, [items]))
            case ast.Comprehension(kind="generator") if node.span in self.kept:
                return self._built_ins.generator(node)
            case Builtin(name="type test", arguments=(value, types)):
                return self.type_test(node.span, self.value(value), types)
            case Builtin(name="match argument", arguments=(value, ast.Literal(symbol=int(n)), of)):
                names = cls.match_args if (cls := _class_named(self.value(of))) else []
                if n >= len(names):
                    title = f"{of.span.quoted()} has no field at this position"
                    return refused(node.span, title, "name it, as in `case Point(x=0):`")
                return ast.Attribute(node.span, self.value(value), names[n])
            case ast.Comprehension():
                return self._comprehension(node)
            case ast.Walrus():
                return replace(node, target=self.target(node.target), value=self.value(node.value))
            case ast.Starred():
                return replace(node, value=self.value(node.value, is_consumed=True))
            case ast.Dict() if spreads(node.items):
                return self.resolved(idioms.merged(node))
            case ast.Comparison():
                return self._comparison(node)
            case ast.Interpolation():
                return formatting.joined(node.span, list(map(self.value, node.parts)))
            case ast.Field():
                layout = node.layout or ast.Text(node.span, node.format)
                return self._built_ins.formatted(node.span, node.value, node.conversion, layout)
            case ast.Yield() | ast.YieldFrom():
                hint = "make it a statement, or write `result = yield from ...`"
                return refused(node.span, "a `yield` cannot be part of an expression", hint)
            case Builtin(name="new member", arguments=(ClassName() as enum, *given)):
                return Invoke(node.span, enum.cls.constructor, tuple(map(self.value, given)))
            case Builtin():
                if laziness.is_iterator(node) or laziness.is_lazy(node):
                    self.kept.keep_operands(node, node.arguments)
                made = ast.with_children(node, lambda each: self.value(each, is_consumed=True))
                return (
                    ast.with_children(made, laziness.of_call)
                    if laziness.is_iterator(node)
                    else made
                )
        return ast.with_children(node, self.value)

    # Names

    def _name(self, node: ast.Name) -> ast.Node | None:
        """A value, or a function or a class of the program's. None for anything else."""
        if not isinstance(node, Foreign) and (meaning := self.scope.names.get(node.text)):
            if cls := self._names.own_enum(node):
                return self.constructor(node, cls)
            return (
                Closure(node.span, meaning)
                if isinstance(meaning, Function)
                else self.scope.renamed(node)
            )
        if isinstance(node, Foreign) or node.text.partition(".")[0] not in self.scope.names:
            found = (self.scope.find(node, *kinds) for kinds in _PRECEDENCE)
            if declared := next(filter(None, found), None):
                return self._declared(node, declared)
            if value := python_names.python_value(
                replace(node, text=self._names.python_name(node))
            ):
                return value
        owner, name = split(node)
        value = owner and self._name(owner)
        return self._attribute(node.span, value, name) if value else None

    def _declared(self, node: ast.Name, declared: Declared) -> ast.Node:
        module = self.scope.function.module
        if self._program.is_variable(declared):
            return replace(node, text=module_variable(declared.module, declared.name.text))
        if declared.kind == "class":
            return self.constructor(node, self._program.class_of(declared.module, declared.node))
        if declared.kind == "task":
            if other := self._names.bound_otherwise(node, declared):
                return other
            function = self._program.declared(declared.module, declared.node)
            if function.is_template and not function.module.is_library:
                return Closure(node.span, function)
            return self._in_a_lambda(node, sum(not each.default for each in function.parameters))
        return Foreign(node.span, declared.full_name, module) if self._names.is_at_the_top else node

    def constructor(self, node: ast.Node, cls: Class) -> ast.Node:
        return (
            ast.Invalid(node.span, cls.fault) if cls.fault else Closure(node.span, cls.constructor)
        )

    def _unknown(self, node: ast.Name) -> ast.Node:
        """A built-in that is passed on gets a `lambda`. The checker reports any other name."""
        name = self._names.python_name(node)
        is_method = "." in name and f".{name.rpartition('.')[2]}" in prelude.names()
        if failed := self._names.failed_import(node):
            return failed
        if python_names.is_exception(name) and (cls := self._program.library_class(name)):
            return self.constructor(node, cls)
        if name in _COMMON_WORDS:
            return node
        if name in idioms.ARITIES:
            return self._in_a_lambda(node, idioms.ARITIES[name])
        is_unbound = name.rpartition(".")[0] in _WITH_METHODS
        if name in _CORE_CALLS or self._names.builtin_named(name) or is_unbound:
            return self._standing_for(node, higher_order.of_any_arity(node))
        if is_method:
            return self._in_a_lambda(node, 1)
        return ("." in name and python_names.lacking(replace(node, text=name))) or node

    def _in_a_lambda(self, function: ast.Node, arity: int) -> ast.Node:
        span = function.span
        names = [ast.Name(span, f"%argument{n}") for n in range(arity)]
        parameters = tuple(ast.Parameter(span, name, None, None) for name in names)
        return self._standing_for(
            function, ast.Lambda(span, parameters, higher_order.applied(function, names))
        )

    def _standing_for(self, function: ast.Node, written: ast.Lambda) -> ast.Node:
        made = self.resolved(written)
        if isinstance(made, Closure) and getattr(function, "text", "") in PYTHON_TYPES:
            made.function.stands_for = cast(ast.Name, function).text
        return made

    def _bound_method(self, span: Span, owner: ast.Node, name: str) -> ast.Node:
        """Of a built-in, as in `push = stack.append`."""
        held = ast.Name(span, "%owner")
        method = higher_order.of_any_arity(ast.Attribute(span, held, name))
        binder = self.resolved(ast.Lambda(span, (ast.Parameter(span, held, None, None),), method))
        return Invoke(span, cast(Closure, binder).function, (owner,))

    def _attribute(self, span: Span, owner: ast.Node, name: str) -> ast.Node:
        if isinstance(owner, ast.Invalid):
            return owner
        if cls := _class_named(owner):
            if isinstance(inner := dict(cls.members).get(name), ClassName):
                return self.constructor(ast.Node(span), inner.cls)
            if name in cls.variables and name + INHERITED not in cls.variables:
                return ast.Name(span, cls.variables[name])
            if name in cls.methods and cls.methods[name].role in ("method", "static"):
                return Closure(span, cls.methods[name])
        is_special = name in {"__getitem__", *(SPECIAL.keys() - self._program.member_names)}
        is_built_in = f".{name}" in prelude.names() or (
            is_special and not self.scope.function.module.is_library
        )
        if not is_built_in:
            return ast.Attribute(span, owner, name)
        if name not in self._program.member_names:
            return self._bound_method(span, owner, name)
        if span not in self._program.findings.bound_methods:
            return ast.Attribute(span, owner, name)
        steps: list[ast.Node] = []
        held = self.scope.named(owner, steps)
        either = by_kind(
            held, ast.Attribute(span, held, name), self._bound_method(span, held, name)
        )
        return after(tuple(steps), either)

    def _subscript(self, node: ast.Subscript) -> ast.Node:
        owner = self.value(node.value)
        if cls := _class_named(owner):
            # `Stack[int]` is `Stack`, and `Color["RED"]` a member.
            if cls.kind != "enum":
                return owner
            owner = self._attribute(node.span, owner, "__members__")
        indices = tuple(map(self.value, node.arguments))
        index = ast.Tuple(node.span, indices) if indices[1:] or node.has_comma else indices[0]
        return ast.Subscript(node.span, owner, (index,))

    def _comparison(self, node: ast.Comparison) -> ast.Node:
        match node.operands:
            case (ast.Call(name=ast.Name(text="type") as name, arguments=(value,)), types) if (
                not self._name(name)
            ):
                test = self.type_test(node.span, self.value(value), types, "type is")
                is_negated = node.operators[0] in ("!=", "is not", "not in")
                return ast.Unary(node.span, "not", test) if is_negated else test
        is_searched = (False, *(operator.endswith("in") for operator in node.operators))
        self.kept.may_stop_early(
            *(n for n, its in zip(node.operands, is_searched, strict=True) if its)
        )
        operands = tuple(map(self.value, node.operands, is_searched))
        match operands:
            # Any number will do that equal values share.
            case (Builtin(name="hash") as a, Builtin(name="hash") as b) if node.operators[0] in (
                "==",
                "!=",
            ):
                operands = replace(a, name="any hash"), replace(b, name="any hash")
            case (item, Builtin(name="range", arguments=(_,) | (_, _) as ends)) if is_searched[1]:
                bounds = (ast.Literal(node.span, 0), *ends)[-2:]
                test = Builtin(node.span, "in range", (item, *bounds))
                return test if node.operators[0] == "in" else ast.Unary(node.span, "not", test)
        if isinstance(keys := operands[-1], Builtin) and keys.name == ".keys" and is_searched[-1]:
            operands = (*operands[:-1], keys.arguments[0])
        return replace(node, operands=operands)

    def type_test(
        self, span: Span, value: ast.Node, types: ast.Node, name: str = "isinstance"
    ) -> ast.Node:
        """A type of Python's or of the core language is given as a text."""

        def alternatives(node: ast.Node) -> list[ast.Node]:
            if isinstance(node, ast.Tuple | ast.List | ast.Set | ast.Union):
                return [each for part in ast.children(node) for each in alternatives(part)]
            if not isinstance(node, ast.Name):
                return [self.value(node)]
            if isinstance(group := self._names.only_value(node), ast.Tuple | ast.Union):
                return alternatives(group)
            resolved = None if self.scope.find(node, "type") else self._name(node)
            if cls := resolved and _class_named(resolved):
                return [ClassName(node.span, cls)]
            is_a_value = resolved and getattr(resolved, "name", "") != "None"
            return [resolved if resolved and is_a_value else ast.Text(node.span, node.text)]

        return Builtin(span, name, (value, *alternatives(types)))

    def _comprehension(self, node: ast.Comprehension) -> ast.Node:
        outer, clauses = self.scope, []
        for clause in node.clauses:
            if self._program.catches and laziness.has_a_generator(clause.items):
                # A handler can tell which of the two raised first.
                self.kept.add(clause.items.span)
            items = self.value(clause.items, is_consumed=True)
            self.scope = self.scope.with_targets(clause.target)
            tests = tuple(map(self.value, clause.conditions))
            clauses.append(ast.Clause(clause.span, self.target(clause.target), items, tests))
        made = replace(node, element=self.value(node.element), clauses=tuple(clauses))
        self.scope = outer
        return made

    # Calls

    def _call(self, node: ast.Call) -> ast.Node:
        span, name, names = node.span, node.name, self.scope.names
        owner, method = split(name)
        # A local hides a task, and also a module, as in `stack.pop()`.
        is_method = f".{method}" in prelude.names() or method in self._program.member_names
        is_local = name.text in names or (owner and owner.text in names and is_method)
        is_local = is_local and not isinstance(name, Foreign)
        declared = None if is_local else self.scope.find(name, "task")
        if declared and (other := self._names.bound_otherwise(name, declared)):
            return other
        if declared and not self._program.is_variable(declared):
            callee = self._program.declared(declared.module, declared.node)
            return self._invoke(span, callee, node.arguments, name=name)
        if not is_local and self.scope.find(name, "member"):
            member = Foreign(name.span, name.text, self.scope.function.module)
            return ast.Call(span, member, tuple(map(self.value, node.arguments)))
        is_cleared = method == "cache_clear" and owner and self.scope.find(owner, "task")
        if (
            owner
            and not declared
            and (is_cleared or self._names.is_value(owner) or python_names.is_exception(owner.text))
        ):
            return self._method(span, owner, method, node.arguments)
        if self._names.is_value(name) and not (
            self._names.is_literal(name) and self._names.builtin_named(name.text)
        ):
            return self._apply(span, self.value(name), node.arguments)
        text = self._names.python_name(name)
        if failed := self._names.failed_import(name):
            return failed
        if text in _CORE_CALLS:
            return replace(node, arguments=tuple(map(self.value, node.arguments)))
        if builtin := self._names.builtin_named(text):
            return self._built_ins.function(node, builtin)
        if text == "object" and not node.arguments:
            return Invoke(
                span, self._program.plain_class(self.scope.function.module).constructor, ()
            )
        if python_names.is_exception(text):
            arguments = ast.Text(name.span, text), *map(self.value, node.arguments)
            return Builtin(span, "new exception", arguments)
        if owner and owner.text in _WITH_METHODS and node.arguments:
            return self._method(span, node.arguments[0], method, node.arguments[1:])
        in_python = replace(name, text=text)
        return python_names.unsupported(in_python) or python_names.lacking(in_python) or node

    def _apply(self, span: Span, callee: ast.Node, arguments: Sequence[ast.Node]) -> ast.Node:
        if isinstance(callee, ast.Invalid):
            return callee
        if (cls := _class_named(callee)) and cls.kind == "enum":
            members = self._attribute(span, callee, "%members")
            return Builtin(span, "member of value", (members, *map(self.value, arguments)))
        if isinstance(callee, Closure):
            return self._invoke(span, callee.function, arguments)
        return self._in_order(arguments, lambda given: Apply(span, callee, given))

    def _invoke(
        self,
        span: Span,
        callee: Function,
        arguments: Sequence[ast.Node],
        first: Sequence[ast.Node] = (),
        name: ast.Name | None = None,
    ) -> ast.Node:
        """`first` are arguments that are resolved already."""

        def call(given: tuple[ast.Node, ...]) -> ast.Node:
            if spreads(given):
                if name and not callee.is_template:
                    count = len(callee.parameters)
                    return Apply(span, self._in_a_lambda(name, count), given)
                return Apply(span, Closure(span, callee), (*first, *given))
            if callee.role == "constructor" and classes.hides_arguments(callee, given):
                title = (
                    "Python takes this exception's `args` from the arguments as they are written"
                )
                return refused(span, title, "call `super().__init__(...)` in its `__init__`")
            try:
                placed = by_position(span, callee.name, callee.parameters, (*first, *given))
            except SpecError:
                is_shown = self.scope.function.root.name.startswith(SESSION_PREFIX)
                if not (is_shown and "TypeError" in self._program.caught):
                    raise
                return Builtin(span, "wrong type or TypeError")
            if name and callee.module.is_library and not callee.is_template:
                return ast.Call(span, Foreign(name.span, name.text, module), placed)
            return Invoke(span, callee, placed)

        module = self.scope.function.module
        return self._in_order(arguments, call)

    def _in_order(
        self,
        arguments: Sequence[ast.Node],
        call: Callable[[tuple[ast.Node, ...]], ast.Node],
    ) -> ast.Node:
        """Keywords move to their parameters, so their values are named in the order written."""
        given = tuple(map(self.argument, arguments))
        keywords = [each.value for each in given if isinstance(each, ast.Keyword)]
        are_simple = all(isinstance(each, (*LITERALS, ast.Name, Closure)) for each in keywords)
        if are_simple or not (keywords[1:] or spreads(given)):
            return call(given)
        # A `*` is spread at once, unless it is the only positional argument.
        is_alone = sum(not isinstance(each, NAMED) for each in given) == 1
        steps: list[ast.Node] = []
        named = (self.scope.named(each if is_alone else spread(each), steps) for each in given)
        made = call(tuple(named))
        return after(tuple(steps), made)

    def _super(self, node: ast.MethodCall, is_read: bool = False) -> ast.Node:
        method, name = self.scope.function.root, node.method.name
        if not (method.owner and method.parameters):
            return refused(node.span, "`super()` belongs in a method", "name the class")
        first = self.value(ast.Name(node.span, ast.as_written(method.parameters[0].name.text)))
        match [*map(self.value, cast(ast.Call, node.method.value).arguments)]:
            case []:
                pass
            case [start, ast.Name(text=own)] if _class_named(
                start
            ) is method.owner and own == getattr(first, "text", ""):
                pass
            case _:
                title = "`super` can start only from its own class"
                return refused(node.span, title, "name the base")
        if (base := method.owner.base) and name in base.variables:
            held = self._attribute(node.span, self.constructor(node, base), name)
            members = (dict(each.members).get(name) for each in base.lineage)
            member = next(filter(None, members), None)
            if is_read and not isinstance(member, Function | ast.Lambda):
                return held
            if not is_read and isinstance(member, Function) and member.role == "method":
                return Apply(node.span, held, (first, *map(self.argument, node.arguments)))
            return refused(node.span, f"`super()` cannot reach this `{name}`", "name the base")
        inherited = base and base.methods.get(name)
        if inherited and is_read != (inherited.role == "property"):
            return refused(node.span, f"`{name}` is not used as its kind is", "name the base")
        if not inherited:
            missing = refused(node.span, f"no base class has a method `{name}`", "remove the call")
            return Builtin(node.span, "None") if name == "__init__" else missing
        given = () if inherited.role == "static" else (first,)
        return self._invoke(node.span, inherited, node.arguments, given)

    def _method(
        self, span: Span, receiver: ast.Node, method: str, arguments: tuple[ast.Node, ...]
    ) -> ast.Node:
        if made := self._built_ins.method_as_written(span, receiver, method, arguments):
            return made
        owner, name = self.value(receiver), f".{method}"
        if (cls := _class_named(owner)) and (function := cls.methods.get(method)):
            return self._invoke(span, function, arguments, [owner] * (function.role == "class"))
        if method == "__getitem__" and not self.scope.function.module.is_library:
            return ast.Subscript(span, owner, tuple(map(self.value, arguments)))
        if method == "cache_clear" and (memo := self._memo(receiver, owner)):
            return Builtin(span, ".clear", (memo,))
        if method == "__hash__" and not self._names.is_in_a_hash:
            return refused(span, "a hash can be used only in `__hash__`", "compare with `==`")
        if method == "_replace" and method not in self._program.member_names:
            return Builtin(span, "replace", (owner, *map(self.argument, arguments)))
        if method == "_make" and cls and cls.kind == "tuple":
            return self._apply(span, owner, [ast.Starred(each.span, each) for each in arguments])
        is_the_users = method in self._program.member_names
        if method.startswith("__") or (is_the_users and name not in prelude.names()) or cls:
            return self._apply(span, self._attribute(span, owner, method), arguments)
        return self._built_ins.method(span, receiver, owner, method, arguments)

    def _memo(self, written: ast.Node, function: ast.Node) -> ast.Node | None:
        if not (isinstance(written, ast.Name) and isinstance(function, Closure)):
            return None
        if (local := replace(written, text=f"{written.text}%memo")).text in self.scope.names:
            return self.scope.renamed(local)
        source = function.function.source
        is_cached = isinstance(source, ast.Task) and caching.cache_size(source) is not None
        return caching.memo_of(function.function) if is_cached else None

    def argument(self, node: ast.Node, is_consumed: bool = False, callee: str = "") -> ast.Node:
        if isinstance(node, ast.Keyword):
            return replace(node, value=self.argument(node.value, callee=node.name))
        if isinstance(node, ast.Name) and callee in _ARITIES and not self._names.is_value(node):
            return self._in_a_lambda(node, _ARITIES[callee])
        return self.value(node, is_consumed)


def _keywords_last(node: ast.Node) -> ast.Node:
    """In `f(key=a, *b)`, Python evaluates `b` first."""
    if not (isinstance(node, ast.Call | ast.MethodCall) and spreads(node.arguments)):
        return node
    ordered = sorted(node.arguments, key=lambda each: isinstance(each, NAMED))
    return replace(node, arguments=tuple(ordered))


def _class_named(node: ast.Node) -> Class | None:
    is_class = isinstance(node, Closure) and node.function.role == "constructor"
    return node.function.owner if isinstance(node, Closure) and is_class else None
