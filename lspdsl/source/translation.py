"""Translates a syntax tree into Python's, node for node, so that CPython decides what it means.

It resolves no local name, and knows no type. What Python lacks, or does in another way, becomes a
call of a helper, whose name no spec can spell. For `task Half(n: Nat) -> Nat: return n // 2`:

    def Half(n):
        <call>, n = <enter>(<node 1>, n)
        try:
            return <leave>(<call>, <//>(n, 2))
        finally:
            <exit>()

No text is generated: what a user wrote goes into the tree as names and constants only.
"""

import ast as py
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import CodeType

from lspdsl.core.symbols import TRUE, Member
from lspdsl.language.syntax import ast
from lspdsl.source.objects import SPECIAL_NAMES
from lspdsl.source.run import Undecided

# The name that the code of a declaration binds.
RESULT = "<result>"
_CALL = "<call>"

_COMPARISONS = {
    "==": py.Eq,
    "!=": py.NotEq,
    "<": py.Lt,
    "<=": py.LtE,
    ">": py.Gt,
    ">=": py.GtE,
    "in": py.In,
    "not in": py.NotIn,
    "is": py.Is,
    "is not": py.IsNot,
}
_UNARY = {"not": py.Not, "-": py.USub, "+": py.UAdd, "~": py.Invert}
_JUMPS = {"pass": py.Pass, "break": py.Break, "continue": py.Continue}

# Whether a name has to be looked up as a whole, given whether it is called: `list.Head` has.
IsSpecial = Callable[[str, bool], bool]


@dataclass(frozen=True)
class Translation:
    code: CodeType
    # The nodes and numbers that the code refers to, by their names in it.
    constants: dict[str, object]
    # What `Run.visit` is given in each arm of an `if`, a `match` or a `try`.
    branches: tuple[int, ...]


def translate(translator: "Translator") -> Translation:
    module = py.fix_missing_locations(py.Module(translator.declaration(), []))
    try:
        code = compile(module, "<spec>", "exec")
    except (SyntaxError, ValueError) as error:
        raise Undecided(f"CPython does not take it: {error.args[0]}") from None
    return Translation(code, translator.constants, tuple(translator.branches))


def python_name(name: str) -> str:
    """Python keeps a few names to itself."""
    is_kept = name in ("None", "True", "False") or (name.startswith("__") and name.endswith("__"))
    return f"{name}'" if is_kept else name


def _name_in_class(name: str) -> str:
    """CPython looks for special methods under their own names."""
    if name in SPECIAL_NAMES or name == python_name(name):
        return name
    raise Undecided(f"the interpreter has no `{name}`")


def _load(name: str) -> py.expr:
    return py.Name(name, py.Load())


def _helper(name: str, *arguments: py.expr) -> py.expr:
    return py.Call(_load(f"<{name}>"), list(arguments), [])


def _assign(name: str, value: py.expr) -> py.stmt:
    return py.Assign([py.Name(name, py.Store())], value)


def _signature(names: Iterable[str] = ()) -> py.arguments:
    return py.arguments([], list(map(py.arg, names)), None, [], [], None, [])


def _like(template: str, **fields: object) -> py.stmt:
    """The fields of a `FunctionDef` and a `ClassDef` differ between Python's versions."""
    statement = py.parse(template).body[0]
    vars(statement).update(fields)
    return statement


def is_generator(function: ast.Task) -> bool:
    nodes = ast.walk(*function.body, skip=(ast.Task, ast.Lambda))
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)


def _parameter_names(parameters: Sequence[ast.Parameter]) -> list[str]:
    """`_` may stand several times."""
    names = [each.name.text for each in parameters]
    return [f"_'{n}" if name in names[:n] else python_name(name) for n, name in enumerate(names)]


def _visit(node: ast.Node) -> py.expr:
    return _helper("visit", py.Constant(id(node)))


def _after_visit(node: ast.Node, value: py.expr) -> py.expr:
    return py.BoolOp(py.And(), [_visit(node), value])


def _fixed_text(node: ast.Node | None) -> py.expr:
    return py.Constant(node.text if isinstance(node, ast.Text) else None)


class Translator:
    """For one declaration. `tracing.py` has a subclass."""

    def __init__(self, declaration: ast.Node, is_special: IsSpecial) -> None:
        self._declaration = self._function = declaration
        self._is_special = is_special
        self.constants: dict[str, object] = {}
        self.branches: list[int] = []
        # The annotation of each local that has one. It holds for later values too.
        self._stated: dict[str, ast.Node] = {}
        # The innermost class around the code, and whether the code is directly in its body.
        self._class, self._in_class_body = "", False

    def declaration(self) -> list[py.stmt]:
        match node := self._declaration:
            case ast.Task() | ast.Class():
                name = python_name(node.name.text)
                return [*self._statement(node), _assign(RESULT, _load(name))]
            case ast.Property() | ast.Inputs():
                return [self._definition(RESULT, node)]
            case ast.Constant():
                return [_assign(RESULT, self._converted(self._value(node.value), node.type))]
            case ast.Example():
                return [_assign(RESULT, self._value(node.subject))]
        return list(self._statement(node))

    def _constant(self, value: object) -> py.expr:
        self.constants[name := f"<node {id(value)}>"] = value
        return _load(name)

    def _converted(self, value: py.expr, annotation: ast.Node | None) -> py.expr:
        return _helper("stated", value, self._constant(annotation)) if annotation else value

    # Statements

    def _definition(self, name: str, node: ast.Task | ast.Property | ast.Inputs) -> py.stmt:
        signature = self._parameters(node.parameters)
        decorators = self._each(node.decorators) if isinstance(node, ast.Task) else []
        outer = self._function, self._stated, self._in_class_body
        self._function, self._stated, self._in_class_body = node, {}, False
        body = [*self._block(node, node.body), self._return(py.Constant(None))]
        if not isinstance(node, ast.Def):
            body = self._with_conversions(node, body)
        self._function, self._stated, self._in_class_body = outer
        fields = {"name": name, "args": signature, "body": body, "decorator_list": decorators}
        return _like("def _(): pass", **fields)

    def _with_conversions(
        self, node: ast.Task | ast.Property | ast.Inputs, body: list[py.stmt]
    ) -> list[py.stmt]:
        names = _parameter_names(node.parameters)
        if isinstance(node, ast.Task) and is_generator(node):
            generator = _like("def _(): pass", name="<body>", args=_signature(names), body=body)
            items = _helper("body", *map(_load, names))
            body = [generator, py.Return(_helper("leave", _load(_CALL), items))]
        targets = py.Tuple([py.Name(each, py.Store()) for each in (_CALL, *names)], py.Store())
        entry = _helper("enter", self._constant(node), *map(_load, names))
        return [py.Assign([targets], entry), py.Try(body, [], [], [py.Expr(_helper("exit"))])]

    def _parameters(self, parameters: Sequence[ast.Parameter]) -> py.arguments:
        signature = _signature()
        for each, name in zip(parameters, map(py.arg, _parameter_names(parameters)), strict=True):
            default = self._value(each.default) if each.default else None
            if each.stars:
                setattr(signature, "vararg" if each.stars == "*" else "kwarg", name)
            elif each.is_keyword_only:
                signature.kwonlyargs.append(name)
                signature.kw_defaults.append(default)
            else:
                (signature.posonlyargs if each.is_positional_only else signature.args).append(name)
                signature.defaults += [default] if default else []
        return signature

    def _return(self, value: py.expr) -> py.stmt:
        """Python ignores the annotations of a `def`. Those of a task convert."""
        function = self._function
        if isinstance(function, ast.Def) or (
            isinstance(function, ast.Task) and is_generator(function)
        ):
            return py.Return(value)
        return py.Return(_helper("leave", _load(_CALL), value))

    def _class_definition(self, node: ast.Class) -> py.stmt:
        head = self._call(py.Constant(None), node.bases)
        fields = {"bases": head.args, "keywords": head.keywords}
        name, decorators = self._bound(node.name.text), self._each(node.decorators)
        outer = self._class, self._in_class_body, self._stated
        self._class, self._in_class_body, self._stated = node.name.text, True, {}
        body = self._statements(node.body) or [py.Pass()]
        self._class, self._in_class_body, self._stated = outer
        return _like("class _: pass", name=name, body=body, decorator_list=decorators, **fields)

    def _field(self, name: str, annotation: ast.Node, value: ast.Node | None) -> py.stmt:
        """A dataclass and a named tuple find their fields by the annotations, which do not run."""
        names = {each.text for each in ast.walk(annotation) if isinstance(each, ast.Name)}
        kind = "any type" if names.isdisjoint(("ClassVar", "typing.ClassVar")) else "ClassVar"
        target = py.Name(_name_in_class(name), py.Store())
        return py.AnnAssign(target, _load(f"<{kind}>"), self._value(value) if value else None, 1)

    def _try(self, node: ast.Try) -> Iterator[py.stmt]:
        """`<uncatchable>` gives a class just while an exception passes that ends the whole run."""
        token = f"<run {id(node)}>"
        handlers = [py.ExceptHandler(_helper("uncatchable", _load(token)), None, [py.Raise()])]
        body = self._statements(node.body) or [py.Pass()]
        for each in node.handlers:
            caught = self._value(each.type) if each.type else None
            name = self._bound(each.name.text) if each.name else None
            handlers.append(py.ExceptHandler(caught, name, self._branch(each, each.body)))
        otherwise, final = self._statements(node.otherwise), self._statements(node.final)
        goes_on = py.UnaryOp(py.Not(), _helper("uncatchable", _load(token)))
        yield _assign(token, _helper("this run"))
        yield py.Try(body, handlers, otherwise, [py.If(goes_on, final, [])] if final else [])

    def _raise(self, exception: py.expr, message: ast.Node | None) -> py.Raise:
        return py.Raise(_helper("raised", exception, _fixed_text(message)))

    def _claim(self, node: ast.Claim) -> py.stmt:
        is_false = py.UnaryOp(py.Not(), self._value(node.condition))
        if node.keyword == "assume":
            stop = py.Raise(_helper("Unassumed"))
        elif isinstance(self._function, ast.Property):
            stop = py.Raise(_helper("Failure", _fixed_text(node.message)))
        else:
            error = _helper("AssertionError", *self._each(filter(None, [node.message])))
            stop = self._raise(error, node.message)
        return py.If(is_false, [stop], [])

    def _imports(self, node: ast.Import | ast.FromImport) -> Iterator[py.stmt]:
        if isinstance(node, ast.Import):
            for name, alias in zip(node.modules, node.aliases, strict=True):
                # `import a.b` binds `a`.
                bound = alias.text.partition(".")[0]
                module = py.Constant(bound if alias.text == name.text else name.text)
                yield _assign(self._bound(bound), _helper("module", module))
            return
        module = py.Constant(node.module.text)
        for name, alias in zip(node.names, node.aliases, strict=True):
            found = _helper("method", _helper("module", module), py.Constant(name.text))
            yield _assign(self._bound(alias.text), found)
        if not node.names:
            yield py.Expr(_helper("import all", module))

    def _bound(self, name: str) -> str:
        return _name_in_class(name) if self._in_class_body else python_name(name)

    def _attribute_name(self, name: str) -> py.expr:
        """CPython makes `__x` private to its class only where it sees the attribute."""
        is_private = name.startswith("__") and not name.endswith("__") and self._class
        return py.Constant(f"_{self._class.lstrip('_')}{name}" if is_private else name)

    def _statements(self, block: ast.Block) -> list[py.stmt]:
        return [each for node in block for each in self._statement(node)]

    def _block(self, owner: ast.Node, block: ast.Block) -> list[py.stmt]:
        return [py.Expr(_visit(owner)), *self._statements(block)]

    def _branch(self, owner: ast.Node, block: ast.Block) -> list[py.stmt]:
        self.branches.append(id(owner))
        return self._block(owner, block)

    def _statement(self, node: ast.Node) -> Iterator[py.stmt]:
        match node:
            case ast.Assign(targets=(ast.Name(text=name),), annotation=ast.Node() as type_) if (
                self._in_class_body
            ):
                yield self._field(name, type_, node.value)
            case ast.Assign():
                # In a `.py` file, every annotation is Python's.
                is_stated = node.annotation and not node.span.source.is_python
                if (
                    is_stated
                    and node.annotation
                    and isinstance(target := node.targets[0], ast.Name)
                ):
                    self._stated[target.text] = node.annotation
                if node.value:
                    yield py.Assign(list(map(self._target, node.targets)), self._value(node.value))
                    yield from self._conversions(*node.targets)
            case ast.Update():
                yield from self._update(node)
                yield from self._conversions(node.target)
            case ast.Delete():
                yield py.Delete([self._target(each, py.Del()) for each in node.targets])
            case ast.Nonlocal():
                yield py.Nonlocal([python_name(each.text) for each in node.names])
            case ast.Global():
                yield py.Global([python_name(each.text) for each in node.names])
            case ast.Task():
                yield self._definition(self._bound(node.name.text), node)
            case ast.Class():
                yield self._class_definition(node)
            case ast.Evaluate():
                yield py.Expr(self._value(node.value))
            case ast.Return():
                yield self._return(self._optional(node.value))
            case ast.Jump():
                yield _JUMPS[node.keyword]()
            case ast.If():
                arms = [(self._value(a.condition), self._branch(a, a.body)) for a in node.arms]
                otherwise = self._branch(node, node.otherwise)
                for condition, body in reversed(arms):
                    otherwise = [py.If(condition, body, otherwise)]
                yield from otherwise
            case ast.Match():
                yield py.Match(self._value(node.subject), list(map(self._case, node.cases)))
            case ast.For():
                head = self._target(node.target), self._iterable(node.items)
                yield py.For(*head, self._block(node, node.body), self._statements(node.otherwise))
            case ast.While():
                condition, body = self._value(node.condition), self._block(node, node.body)
                yield py.While(condition, body, self._statements(node.otherwise))
            case ast.Emit():
                yield py.Expr(_helper("emit", *self._each(node.values)))
            case ast.Fail():
                yield py.Raise(_helper("Failure", self._value(node.message)))
            case ast.Raise(exception=None):
                yield py.Raise()
            case ast.Raise(exception=ast.Node() as exception):
                arguments = exception.arguments if isinstance(exception, ast.Call) else ()
                statement = self._raise(self._value(exception), next(iter(arguments), None))
                statement.cause = self._value(node.cause) if node.cause else None
                yield statement
            case ast.Try():
                yield from self._try(node)
            case ast.Claim():
                yield self._claim(node)
            case ast.Import() | ast.FromImport():
                yield from self._imports(node)
            case _:
                yield py.Expr(self._value(node))

    def _conversions(self, *targets: ast.Node) -> Iterator[py.stmt]:
        for target in targets:
            if isinstance(target, ast.Tuple | ast.List):
                yield from self._conversions(*target.items)
            elif isinstance(target, ast.Name) and (annotation := self._stated.get(target.text)):
                if "." in target.text:
                    continue
                name = python_name(target.text)
                yield _assign(name, self._converted(_load(name), annotation))

    def _update(self, node: ast.Update) -> Iterator[py.stmt]:
        old, new = self._value(node.target), self._target(node.target)
        if isinstance(new, py.Subscript):
            # The container and the position are evaluated once.
            yield _assign("<container>", new.value)
            yield _assign("<position>", new.slice)
            place = _load("<container>"), _load("<position>")
            old, new = py.Subscript(*place, py.Load()), py.Subscript(*place, py.Store())
        yield py.Assign([new], _helper(f"{node.operator}=", old, self._value(node.value)))

    def _case(self, node: ast.Case) -> py.match_case:
        """Python's own patterns cannot take a text or a `Nat` apart, so a guard does the work."""
        captured = list(ast.captured_by(node.pattern))
        names = [n for n in ast.walk(node.pattern) if isinstance(n, ast.Name) and n not in captured]
        meanings = py.Dict(
            [py.Constant(each.text) for each in names],
            [py.Lambda(_signature(), self._name(each.text, is_called=False)) for each in names],
        )
        found = _helper("match", self._constant(node.pattern), _load("<subject>"), meanings)
        tests: list[py.expr] = [py.NamedExpr(py.Name("<captured>", py.Store()), found)]
        for name in sorted({each.text for each in captured} - {"_"}):
            value = py.Subscript(_load("<captured>"), py.Constant(name), py.Load())
            binding = py.NamedExpr(py.Name(python_name(name), py.Store()), value)
            tests.append(py.Tuple([binding], py.Load()))
        tests.append(self._value(node.guard) if node.guard else py.Constant(True))
        guard = py.BoolOp(py.And(), tests)
        return py.match_case(py.MatchAs(None, "<subject>"), guard, self._branch(node, node.body))

    def _target(self, node: ast.Node, context: py.expr_context | None = None) -> py.expr:
        context = context or py.Store()
        match node:
            case ast.Name() if "." not in node.text:
                return py.Name(self._bound(node.text), context)
            case ast.Name():
                owner, _, name = node.text.rpartition(".")
                place = _helper("place", self._name(owner, is_called=False))
                return py.Subscript(place, self._attribute_name(name), context)
            case ast.Attribute():
                place = _helper("place", self._value(node.value))
                return py.Subscript(place, self._attribute_name(node.name), context)
            case ast.Tuple() | ast.List():
                return py.Tuple([self._target(each, context) for each in node.items], context)
            case ast.Starred():
                return py.Starred(self._target(node.value), context)
            case ast.Subscript():
                indices = self._each(node.arguments)
                index = (
                    py.Tuple(indices, py.Load()) if indices[1:] or node.has_comma else indices[0]
                )
                return py.Subscript(self._value(node.value), index, context)
        raise Undecided(f"{node.span.quoted()} cannot be bound")

    # Expressions

    def _each(self, nodes: Iterable[ast.Node]) -> list[py.expr]:
        return list(map(self._value, nodes))

    def _optional(self, node: ast.Node | None) -> py.expr:
        return self._value(node) if node else py.Constant(None)

    def _iterable(self, node: ast.Node) -> py.expr:
        return _helper("iterable", self._value(node))

    def _value(self, node: ast.Node) -> py.expr:
        match node:
            case ast.Name():
                return self._name(node.text, is_called=False)
            case ast.Literal(symbol=symbol):
                return py.Constant(symbol == TRUE if isinstance(symbol, Member) else symbol)
            case ast.Text():
                return py.Constant(node.text)
            case ast.Decimal():
                return self._constant(node.value)
            case ast.Interpolation():
                return _helper("joined", *self._each(node.parts))
            case ast.Field():
                value = self._value(node.value)
                value = _helper(node.conversion, value) if node.conversion else value
                layout = self._value(node.layout) if node.layout else py.Constant(node.format)
                return _helper("format", value, layout)
            case ast.List():
                return self._display(py.List(self._each(node.items), py.Load()))
            case ast.Tuple():
                return self._display(py.Tuple(self._each(node.items), py.Load()))
            case ast.Set():
                return _helper("set", py.List(self._each(node.items), py.Load()))
            case ast.Dict():
                entries = list(map(self._entry, node.items))
                return py.Dict([key for key, _ in entries], [value for _, value in entries])
            case ast.Yield():
                return py.Yield(self._optional(node.value))
            case ast.YieldFrom():
                return py.YieldFrom(self._iterable(node.value))
            case ast.Hole():
                return py.Constant(...)
            case ast.Starred():
                return py.Starred(self._iterable(node.value), py.Load())
            case ast.Comprehension():
                return self._comprehension(node)
            case ast.Call():
                return self._call(self._name(node.name.text, is_called=True), node.arguments)
            case ast.MethodCall(method=ast.Attribute(value=callee, name=ast.CALL)):
                return self._call(self._value(callee), node.arguments)
            case ast.MethodCall():
                return self._call(self._value(node.method), node.arguments)
            case ast.Attribute():
                return _helper("method", self._value(node.value), self._attribute_name(node.name))
            case ast.Lambda():
                body = _after_visit(node, self._value(node.value))
                return py.Lambda(self._parameters(node.parameters), body)
            case ast.Walrus(target=ast.Name(text=name)):
                value = self._converted(self._value(node.value), self._stated.get(name))
                return py.NamedExpr(py.Name(python_name(name), py.Store()), value)
            case ast.Subscript():
                element = self._target(node, py.Load())
                is_slice = isinstance(node.arguments[0], ast.Slice)
                return _helper("made", element) if is_slice else element
            case ast.Slice():
                return _helper("slice", *map(self._optional, (node.start, node.stop, node.step)))
            case ast.Unary():
                return py.UnaryOp(_UNARY[node.operator](), self._value(node.operand))
            case ast.Binary(
                operator="%", left=ast.Text(text=text), right=ast.Tuple(items=items)
            ) if pieces := _one_field_each(text, items):
                given = (py.Tuple([each], py.Load()) for each in self._each(items))
                fields = zip(map(py.Constant, pieces), given, strict=True)
                return _helper("joined", *(_helper("%", *each) for each in fields))
            case ast.Binary():
                return _helper(node.operator, self._value(node.left), self._value(node.right))
            case ast.Union():
                union, *others = self._each(node.alternatives)
                for other in others:
                    union = _helper("|", union, other)
                return union
            case ast.Range():
                return _helper("..", self._value(node.first), self._value(node.last))
            case ast.Comparison():
                return self._comparison(node)
            case ast.Logic():
                operator = py.And() if node.operator == "and" else py.Or()
                later = (_after_visit(each, self._value(each)) for each in node.operands[1:])
                return py.BoolOp(operator, [self._value(node.operands[0]), *later])
            case ast.Conditional():
                sides = [_after_visit(n, self._value(n)) for n in (node.then, node.otherwise)]
                return py.IfExp(self._value(node.condition), *sides)
            case ast.Emits(lines=ast.List(items=lines)):
                call = py.Lambda(_signature(), self._value(node.subject))
                rows = (py.Tuple(self._each(ast.items_of(each)), py.Load()) for each in lines)
                return _helper("emits", _helper("captured", call), *rows)
        # `check` accepts such a node only where no run can reach it.
        return _helper("undecided", py.Constant(f"{node.span.quoted()} has no meaning"))

    def _entry(self, node: ast.Node) -> tuple[py.expr | None, py.expr]:
        if isinstance(node, ast.DoubleStarred):
            return None, self._value(node.value)
        key, value = self._each(ast.items_of(node))
        return key, value

    def _display(self, display: py.List | py.Tuple) -> py.expr:
        has_star = any(isinstance(each, py.Starred) for each in display.elts)
        return _helper("made", display) if has_star else display

    def _name(self, text: str, is_called: bool) -> py.expr:
        head, *attributes = text.split(".")
        is_method = self._in_class_body and head in SPECIAL_NAMES and head != "__name__"
        value = _load(head if is_method else python_name(head))
        if self._is_special(text, is_called):
            return _helper("global", value, py.Constant(text), py.Constant(is_called))
        for attribute in attributes:
            value = _helper("method", value, self._attribute_name(attribute))
        return value

    def _call(self, callee: py.expr, arguments: Sequence[ast.Node]) -> py.Call:
        call = py.Call(callee, [], [])
        for each in arguments:
            if isinstance(each, ast.Keyword | ast.DoubleStarred):
                name = python_name(each.name) if isinstance(each, ast.Keyword) else None
                call.keywords.append(py.keyword(name, self._value(each.value)))
            else:
                call.args.append(self._value(each))
        return call

    def _comprehension(self, node: ast.Comprehension) -> py.expr:
        clauses = [
            py.comprehension(
                self._target(each.target),
                self._iterable(each.items),
                [_visit(each), *self._each(each.conditions)],
                0,
            )
            for each in node.clauses
        ]
        if node.kind == "dict":
            key, value = self._each(ast.items_of(node.element))
            return py.DictComp(key, value, clauses)
        element = _after_visit(node, self._value(node.element))
        if node.kind == "generator":
            return py.GeneratorExp(element, clauses)
        items = py.ListComp(element, clauses)
        return _helper("set", items) if node.kind == "set" else items

    def _comparison(self, node: ast.Comparison) -> py.expr:
        first, *others = self._each(node.operands[:-1])
        last, operator = node.operands[-1], node.operators[-1]
        if operator.endswith("in") and isinstance(last, ast.Union):
            others.append(_helper("alternatives", *self._each(last.alternatives)))
        elif operator.endswith("in") and isinstance(getattr(last, "symbol", ""), int | Member):
            others.append(_helper("alternatives", self._value(last)))
        else:
            others.append(self._value(last))
        is_claimed = isinstance(self._function, ast.Example | ast.Property)
        # In a spec a text equals a list of its characters.
        is_strict = node.span.source.is_python and operator in ("==", "!=") and not is_claimed
        if others[1:] or is_strict or operator not in ("==", "!=", "in", "not in"):
            first, *others = (_helper("compared", each) for each in (first, *others))
            return py.Compare(first, [_COMPARISONS[each]() for each in node.operators], others)
        if operator in ("==", "!=") and not is_claimed:
            return _helper(operator, first, *others)
        test = _helper("in" if operator.endswith("in") else "same", first, *others)
        return py.UnaryOp(py.Not(), test) if operator in ("!=", "not in") else test


def _one_field_each(template: str, items: Sequence[ast.Node]) -> list[str]:
    """Its pieces, if CPython fills them in turn. It does where all the fields are plain texts."""
    text = r"(?:[^%]|%%)*"
    pieces = re.findall(rf"{text}%[-+ #0]*\d?\d?(?:\.\d?\d?)?[ars]{text}", template)
    is_whole = "".join(pieces) == template and len(pieces) == len(items)
    return pieces if is_whole and not any(isinstance(n, ast.Starred) for n in items) else []
