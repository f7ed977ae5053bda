"""Reads a class statement. What `@dataclass`, `NamedTuple` and `Enum` add is library code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from lspdsl.errors import SpecError
from lspdsl.language.desugar import enums
from lspdsl.language.desugar.decorators import (
    IDLE_DECORATORS,
    ROLES,
    active_decorators,
    python_name,
)
from lspdsl.language.desugar.nodes import (
    CACHED,
    SERIAL,
    Builtin,
    Class,
    ClassName,
    Closure,
    Field,
    Function,
    Invoke,
    Throw,
    assign,
    when,
)
from lspdsl.language.desugar.python_names import is_exception
from lspdsl.language.desugar.scopes import Declarations, module_variable, only_values
from lspdsl.language.modules import Module
from lspdsl.language.names import find
from lspdsl.language.syntax import ast

_Found = TypeVar("_Found")

_IDLE_BASES = ("object", "ABC", "Generic", "Protocol", "Iterable", "Sized", "Container", "Hashable")
# Those that `specs/python/bases.lsp` has. For a container, the built-in that makes an empty one.
_CONTAINERS = {"list": "list", "dict": "dict", "OrderedDict": "collections.OrderedDict"}
BASES = *_CONTAINERS, "Iterator", "Sequence", "Mapping", "MutableMapping"
_HELD = "_held_"
_HOOKS = "__init_subclass__", "__set_name__"
_REFLECTIVE = {"__new__", "__del__", "__getattr__", "__getattribute__", "__setattr__", *_HOOKS}
_REFLECTIVE |= {"__delattr__", "__get__", "__set__", "__instancecheck__"}
_REFLECTIVE |= {"_missing_", "_generate_next_value_"}
# The layout of a program depends on whether a class has these.
_NEEDED_EARLY = {"__init__", "__post_init__", "__eq__", "__hash__", "__next__", "__format__"}
_FIELD_VALUES = "default", "default_factory", "metadata"
_ORDERS = ("lt", "le", "gt", "ge")
_OF_INT_ENUMS = {name: name for name in (*_ORDERS, "eq", "add", "sub", "rsub", "mul", "mod")}
_OF_INT_ENUMS |= {"radd": "add", "rmul": "mul", "str": "text", "bool": "truth"}
_OF_INT_ENUMS |= dict.fromkeys(("int", "index", "hash"), "of")


def declare(program: Declarations, module: Module, node: ast.Node) -> Class:
    written = _of_namedtuple(node) if isinstance(node, ast.Constant) else cast(ast.Class, node)
    cls = Class(written, module, node)
    try:
        _Reader(program, cls).read()
    except SpecError as error:
        cls.fault = error.diagnostics[0]
    init = cls.methods.get("__init__")
    cls.constructor = Function(cls.name, written.name.span, module, written, owner=cls)
    cls.constructor.role, cls.constructor.parameters = (
        "constructor",
        init.parameters[1:] if init else (),
    )
    return cls


def write_constructor(cls: Class) -> None:
    """Once the defaults of `__init__` are resolved. It captures all that the methods need."""
    function, span = cls.constructor, cls.constructor.span
    made, init, steps = ast.Name(span, "%object"), cls.methods.get("__init__"), list[ast.Node]()
    function.parameters = init.parameters[1:] if init else ()
    names = [each.name for each in function.parameters]
    function.locals = {each.text for each in (made, *names)}
    if cls.has_serial:
        function.nonlocals = {SERIAL}
        steps.append(ast.Update(span, ast.Name(span, SERIAL), "+", ast.Literal(span, 1)))
    methods = (each for each in (*cls.methods.values(), *cls.setters.values()))
    needs = [Closure(span, each) for each in methods if not each.module.is_library]
    variables = (ast.Name(span, each) for each in cls.variables.values())
    steps.append(assign(made, Builtin(span, "new", (ClassName(span, cls), *needs, *variables))))
    if container := _container_of(cls):
        steps.append(assign(ast.Attribute(span, made, _HELD), Builtin(span, container)))
    if cls.kind == "exception" and init and not init.module.is_library:
        given = (each.name for each in function.parameters if not (each.default or each.stars))
        steps.append(assign(ast.Attribute(span, made, "args"), ast.Tuple(span, tuple(given))))
    if init:
        steps.append(ast.Evaluate(span, Invoke(span, init, (made, *names))))
    if cls.is_abstract:
        message = ast.Text(span, f"the class {cls.name} is abstract")
        error = Builtin(span, "unworded type error")
        steps = [Throw(span, ast.Interpolation(span, (message,)), error)]
    function.body = (*steps, ast.Return(span, made))


def _container_of(cls: Class) -> str | None:
    inherited = (each.python_name for each in cls.lineage if each.module.is_library)
    return _CONTAINERS.get(next(inherited, ""))


def names_in_hooks(cls: Class) -> list[ast.Name]:
    """The names in those methods that Python calls as it makes another class."""
    is_meta = any(python_name(cls.module, each) in ("type", "ABCMeta") for each in cls.node.bases)
    methods = (each for each in cls.node.body if isinstance(each, ast.Def))
    hooks = (each for each in methods if is_meta or each.name.text in _HOOKS)
    names = (each for each in ast.walk(*hooks) if isinstance(each, ast.Name))
    return [replace(each, text=each.text.partition(".")[0]) for each in names]


def hides_arguments(constructor: Function, arguments: Sequence[ast.Node]) -> bool:
    """Whether an exception's `args` would be other than its required parameters."""
    cls = cast(Class, constructor.owner)
    init = cls.methods.get("__init__")
    if cls.kind != "exception" or not init or init.module.is_library:
        return False
    calls = (n.value for n in cast(ast.Def, init.source).body if isinstance(n, ast.Evaluate))
    names = (getattr(each, "text", "") for each in ast.walk(*calls))
    if any(name == "super" or name.endswith(".__init__") for name in names):
        return False
    required = sum(not (each.default or each.stars) for each in init.parameters[1:])
    return sum(not isinstance(each, ast.Keyword) for each in arguments) != required


class _Reader:
    def __init__(self, program: Declarations, cls: Class) -> None:
        self._program, self._cls, self._module = program, cls, cls.module
        self._span = cls.node.name.span
        self._fields: dict[str, Field] = {}

    def read(self) -> None:
        cls, node = self._cls, self._cls.node
        for base in node.bases:
            self._inherit(base)
        decorators = {python_name(self._module, each): each for each in node.decorators}
        for name in decorators.keys() - {"dataclass", "total_ordering", *IDLE_DECORATORS}:
            hint = "there are `@dataclass` and `@total_ordering`"
            raise SpecError.at(decorators[name].span, "a class cannot have this decorator", hint)
        has_fields = "dataclass" in decorators or (cls.kind == "tuple" and not cls.base)
        are_given = cls.kind == "tuple" and bool(self._fields)
        for statement in node.body:
            self._statement(_mangled(statement, cls.name), has_fields and not are_given)
        own = {name for name, _ in cls.members}
        statements = [n for n in self._module.declarations if not isinstance(n, ast.Named)]
        for name in _attributes_set(cls.name, statements):
            if name not in cls.variables and name not in cls.methods:
                cls.variables[name] = module_variable(self._module, f"{name}%{cls.name}")
        if "__eq__" in own and "__hash__" not in own:
            self._from_library(__hash__="unhashable")
        if "__iter__" in own & cls.methods.keys() and _container_of(cls):
            cls.methods["_own_iter_"] = cls.methods["__iter__"]
        if "dataclass" in decorators:
            self._dataclass(_options(decorators["dataclass"]), own)
        elif has_fields:
            self._with_fields(own)
            self._from_library(_asdict="as_dict")
            cls.is_frozen = True
        elif cls.kind == "enum":
            self._enum(own)
        elif "__init__" in own and cls.kind == "object":
            self._defaults_in_the_class(
                n for n in cls.fields or () if n.name.text not in cls.variables
            )
        if "total_ordering" in decorators and (
            root := next((n for n in _ORDERS if f"__{n}__" in cls.methods), None)
        ):
            missing = (name for name in _ORDERS if f"__{name}__" not in cls.methods)
            self._from_library(**{f"__{name}__": f"{name}_from_{root}" for name in missing})
        # Only an object with `__eq__` is asked for its hash.
        hash_ = cls.methods.get("__hash__")
        if hash_ and hash_.name == "unhashable" and "__eq__" not in cls.methods:
            self._from_library(__eq__="is_same")
        for name in cls.variables.keys() & {*_NEEDED_EARLY, *cls.methods}:
            title = f"`{name}` has to be a `def` in its class, with no decorator"
            raise SpecError.at(self._span, title, "let it call your function")
        cls.attributes = [each for each in dict.fromkeys(cls.attributes) if each not in cls.setters]

    def _inherit(self, base: ast.Node) -> None:
        cls, name = (
            self._cls,
            python_name(
                self._module,
                getattr(base, "value", base) if isinstance(base, ast.Keyword) else base,
            ),
        )
        written = base.value if isinstance(base, ast.Subscript) else base
        declared = isinstance(written, ast.Name) and find(self._module, written, ["class"])
        parent = (declared and self._program.class_of(declared.module, declared.node)) or None
        cls.is_abc |= name in ("ABC", "ABCMeta")
        if name in (*_IDLE_BASES, "ABCMeta"):
            return
        if cls.base or cls.kind != "object":
            raise SpecError.at(
                base.span, "a class has at most one base", "hold the other as an attribute"
            )
        if name in ("NamedTuple", "Enum", "IntEnum"):
            cls.kind, cls.is_int = "tuple" if name == "NamedTuple" else "enum", name == "IntEnum"
            return
        if name == "namedtuple" and isinstance(base, ast.Call):
            cls.kind = "tuple"
            if isinstance(cls.source, ast.Constant) and base.arguments:
                cls.own_name = ast.text_of(getattr(base.arguments[0], "value", base.arguments[0]))
            for each in _fields_of(self._module, base):
                self._statement(each, has_fields=True)
            return
        if not (parent := parent or self._program.library_class(name)):
            hint = "a base is your class, an exception, `NamedTuple`, `Enum`, `list` or `dict`"
            raise SpecError.at(base.span, f"{base.span.quoted()} cannot be inherited from", hint)
        if parent.fault:
            raise SpecError([parent.fault])
        cls.base, cls.fields, cls.is_frozen = parent, parent.fields, parent.is_frozen
        is_pythons_exception = parent.module.is_library and is_exception(parent.name)
        cls.kind = "exception" if is_pythons_exception else parent.kind
        cls.is_abc |= parent.is_abc
        cls.initialised |= parent.initialised
        cls.attributes, cls.variables = [*parent.attributes], {**parent.variables}
        cls.attributes += [_HELD] if _container_of(cls) else []
        cls.methods, cls.setters = {**parent.methods}, {**parent.setters}
        self._fields = {each.name.text: each for each in parent.fields or ()}

    def _statement(self, node: ast.Node, has_fields: bool) -> None:
        match node:
            case ast.Def(decorators=(mark,), parameters=(_,)) if (
                python_name(self._module, mark) == "cached_property"
            ):
                for each in _cached_property(node):
                    self._method(each)
            case ast.Def():
                self._method(node)
            case ast.Class():
                inner = self._program.class_of(self._module, node)
                self._variable(node.name.text, ClassName(node.span, inner))
            case ast.Assign(targets=(ast.Name() as name,), annotation=ast.Node() as type_) if (
                has_fields and python_name(self._module, type_) != "ClassVar"
            ):
                self._fields[name.text] = self._field(name, type_, node.value)
            case ast.Assign(targets=(ast.Name() as special,), value=ast.Lambda() as short) if (
                special.text in _NEEDED_EARLY
            ):
                body = (ast.Return(short.value.span, short.value),)
                self._method(ast.Def(node.span, special, (), short.parameters, (), body))
            case ast.Assign(targets=(ast.Name(text=name),), value=ast.Node() as value):
                alias = isinstance(value, ast.Name) and dict(self._cls.members).get(value.text)
                if isinstance(alias, Function):
                    self._cls.methods[name] = alias
                elif name in ("__hash__", "__match_args__"):
                    self._special(name, value)
                elif name == "__slots__":
                    self._slots(value)
                else:
                    self._variable(name, value)
            case ast.Assign(targets=(ast.Name() as first, *others), value=ast.Node()) if others:
                self._statement(replace(node, targets=(first,)), has_fields)
                self._statement(replace(node, targets=tuple(others), value=first), has_fields)
            case ast.Assign(targets=(ast.Tuple(items=names),), value=ast.Tuple(items=values)) if (
                len(names) == len(values)
                and all(isinstance(n, ast.Literal | ast.Text) for n in values)
            ):
                for assignment in map(assign, names, values):
                    self._statement(assignment, has_fields)
            case ast.Assign(value=None) | ast.Evaluate(value=ast.Text()) | ast.Jump() | ast.Hole():
                pass
            case ast.Invalid():
                raise SpecError([node.fault])
            case _:
                hint = "a class has methods, classes, and assignments to single names"
                raise SpecError.at(node.span, "this cannot stand in a class", hint)

    def _special(self, name: str, value: ast.Node) -> None:
        if name == "__hash__":
            self._from_library(__hash__="unhashable")
        else:
            self._cls.positional = _texts_in(self._module, value)

    def _slots(self, value: ast.Node) -> None:
        inherited = self._cls.base.slots if self._cls.base else set()
        names = {_mangled_text(each, self._cls.name) for each in _texts_in(self._module, value)}
        if inherited is not None and "__dict__" not in names:
            self._cls.slots = inherited | names

    def _variable(self, name: str, member: ast.Node | Function) -> None:
        cls = self._cls
        cls.variables[name] = module_variable(self._module, f"{name}%{cls.name}")
        cls.methods.pop(name, None)
        cls.setters.pop(name, None)
        cls.members.append((name, member))

    def _method(self, node: ast.Def) -> None:
        cls, name = self._cls, node.name.text
        if name in _REFLECTIVE:
            raise SpecError.at(node.name.span, f"`{name}` is reflection", "write plain methods")
        function = self._program.declared(self._module, node)
        marks = [python_name(self._module, each) for each in node.decorators]
        function.name, function.owner = f"{cls.name}.{name}", cls
        function.role = next((ROLES[each] for each in marks if each in ROLES), "method")
        function.is_abstract = "abstractmethod" in marks
        if node.parameters and function.role in ("method", "property"):
            cls.attributes += _attributes_set(node.parameters[0].name.text, node.body)
        if node.parameters and name == "__init__":
            assignments = [each for each in node.body if isinstance(each, ast.Assign)]
            cls.initialised.update(_attributes_set(node.parameters[0].name.text, assignments))
        if active_decorators(self._module, node):
            self._variable(name, function)
        else:
            cls.setters.pop(name, None)
            (cls.setters if "setter" in marks else cls.methods)[name] = function
            cls.variables.pop(name, None)
            cls.members.append((name, function))

    def _from_library(self, **methods: str) -> None:
        for name, function in methods.items():
            self._cls.methods[name] = self._program.library_function(f"objects.{function}")

    def _field(self, name: ast.Name, type_: ast.Node, value: ast.Node | None) -> Field:
        if not (isinstance(value, ast.Call) and python_name(self._module, value) == "field"):
            return Field(name, type_, value)
        given = {each.name: each.value for each in value.arguments if isinstance(each, ast.Keyword)}
        if _options(value).get("kw_only") or "hash" in given:
            raise SpecError.at(value.span, "a field has no `kw_only` or `hash`", "write the method")
        left_out = frozenset(option for option, is_set in _options(value).items() if not is_set)
        return Field(name, type_, given.get("default"), given.get("default_factory"), left_out)

    def _defaults_in_the_class(self, fields: Iterable[Field]) -> None:
        """Python keeps each default there, which shows if `__init__` does not set the field."""
        for each in fields:
            if each.default:
                self._variable(each.name.text, each.default)

    def _with_fields(
        self, own: set[str], has_init: bool = True, is_by_keyword: bool = False
    ) -> None:
        cls, span = self._cls, self._span
        cls.fields = list(self._fields.values())
        cls.attributes[:0] = self._fields
        cls.initialised.update(self._fields)
        cls.positional = cls.positional or [
            n.name.text for n in cls.fields if "init" not in n.is_not_in
        ]
        if "__repr__" not in own:
            self._from_library(__repr__="with_fields")
        if "__init__" in own or not has_init:
            self._defaults_in_the_class(cls.fields)
            return
        inherited = (cls.base and cls.base.fields) or []
        self._defaults_in_the_class(
            n for n in cls.fields if "init" in n.is_not_in and n not in inherited
        )
        parameters, body = (
            [ast.Parameter(span, ast.Name(span, "%self"), None, None)],
            list[ast.Node](),
        )
        absent = ast.Name(span, "NotImplemented")
        for each in cls.fields:
            place = ast.Attribute(each.name.span, parameters[0].name, each.name.text)
            new = each.factory and ast.MethodCall(
                span, ast.Attribute(span, each.factory, ast.CALL), ()
            )
            new = (
                ast.Call(each.factory.span, each.factory, ())
                if isinstance(each.factory, ast.Name)
                else new
            )
            if "init" in each.is_not_in:
                body += [assign(place, new)] if new else []
                continue
            default = absent if new else each.default
            parameters.append(
                ast.Parameter(each.name.span, each.name, None, default, "", is_by_keyword)
            )
            is_absent = Builtin(
                span, "isinstance", (each.name, ast.Text(span, "NotImplementedType"))
            )
            given = assign(place, each.name)
            body.append(when(is_absent, assign(place, new), otherwise=[given]) if new else given)
        if "__post_init__" in cls.methods:
            call = ast.MethodCall(
                span, ast.Attribute(span, parameters[0].name, "__post_init__"), ()
            )
            body.append(ast.Evaluate(span, call))
        self._method(
            ast.Def(span, ast.Name(span, "__init__"), (), tuple(parameters), (), tuple(body))
        )

    def _dataclass(self, options: dict[str, bool], own: set[str]) -> None:
        turned_off = {name for name in ("init", "repr", "eq") if options.get(name) is False}
        if (
            turned_off
            and self._cls.fields is not None
            and not {f"__{n}__" for n in turned_off} <= own
        ):
            title = "this dataclass would inherit a method that knows only the fields of its base"
            raise SpecError.at(self._span, title, "write that method")
        skipped = {"__repr__"} if "repr" in turned_off else set()
        self._with_fields(own | skipped, options.get("init", True), options.get("kw_only", False))
        self._cls.is_frozen = options.get("frozen", False)
        if options.get("eq", True) and "__eq__" not in own:
            self._from_library(__eq__="same_fields")
            is_hashable = self._cls.is_frozen or options.get("unsafe_hash")
            if "__hash__" not in own:
                self._from_library(__hash__="compared_fields" if is_hashable else "unhashable")
        if options.get("order"):
            self._from_library(**{f"__{name}__": f"fields_{name}" for name in _ORDERS})

    def _enum(self, own: set[str]) -> None:
        cls = self._cls
        if "__init__" in own:
            cls.methods["_init_"] = cls.methods["__init__"]
            self._from_library(__init__="member_with_init")
        cls.attributes += "_symbol_", "name", "value"
        special = {"__init__": "member", "__repr__": "member_repr", "__str__": "member_text"}
        if cls.is_int:
            special |= {f"__{name}__": f"number_{each}" for name, each in _OF_INT_ENUMS.items()}
        self._from_library(**{name: each for name, each in special.items() if name not in own})
        for name, value in enums.make_members(cls).items():
            self._variable(name, value)


def _options(call: ast.Node) -> dict[str, bool]:
    """Those of `dataclass` or `field` that are true or false."""
    options = {}
    for each in getattr(call, "arguments", ()):
        if isinstance(each, ast.Keyword) and each.name not in _FIELD_VALUES:
            if (text := getattr(each.value, "text", "")) not in ("True", "False"):
                title = f"`{each.name}` has to be known before a run"
                raise SpecError.at(each.span, title, "write `True` or `False`")
            options[each.name] = text == "True"
    return options


def _attributes_set(own: str, block: Sequence[ast.Node]) -> Iterator[str]:
    """Those that the block assigns to the object or the class of this name."""
    nodes = sorted(
        (n for n in ast.walk(*block) if isinstance(n, ast.Assign)), key=lambda node: node.span.start
    )
    targets = [each for node in nodes if node.value for each in node.targets]
    for target in targets:
        targets += target.items if isinstance(target, ast.Tuple | ast.List) else ()
        if isinstance(target, ast.Name) and target.text.rpartition(".")[0] == own:
            yield target.text.rpartition(".")[2]


def _texts_in(module: Module, node: ast.Node) -> list[str]:
    """The words of a text, or of several."""
    return [
        word
        for each in _items_in(module, node)
        for word in re.findall(r"\w+", _written_out(ast.text_of(each), each))
    ]


def _items_in(module: Module, node: ast.Node) -> Sequence[ast.Node]:
    """Of a display, which may be repeated or have a name."""
    match node:
        case ast.Name(text=name):
            return _items_in(module, _written_out(only_values(module.declarations).get(name), node))
        case ast.Binary(operator="*", right=ast.Literal(symbol=int(count))):
            return [*_items_in(module, node.left)] * count
        case ast.MethodCall(method=ast.Attribute(value=ast.Text() as text, name="split")):
            return _written_out(None if node.arguments else [text], node)
        case ast.List() | ast.Tuple():
            return node.items
    return _written_out(None if ast.text_of(node) is None else [node], node)


def _written_out(found: _Found | None, node: ast.Node) -> _Found:
    if found is None:
        raise SpecError.at(node.span, "this has to be known before a run", "write it out")
    return found


def _mangled(node: ast.Node, owner: str) -> ast.Node:
    """Python turns `__x` into `_Owner__x`, so that a subclass can have its own."""
    node = ast.with_children(node, lambda child: _mangled(child, owner))
    if isinstance(node, ast.Attribute):
        return replace(node, name=_mangled_text(node.name, owner))
    return (
        replace(node, text=_mangled_text(node.text, owner)) if isinstance(node, ast.Name) else node
    )


def _mangled_text(text: str, owner: str) -> str:
    return re.sub(r"\b__\w*[^\W_]_?\b", lambda name: f"_{owner.lstrip('_')}{name[0]}", text)


def _cached_property(node: ast.Def) -> Iterator[ast.Def]:
    """A method with the body, and a property that keeps its answer in an attribute."""
    span, owner = node.name.span, node.parameters[0].name.text
    method, held = f"{node.name.text}%body", node.name.text + CACHED
    yield replace(node, name=ast.Name(span, method), decorators=())
    place = ast.Name(span, f"{owner}.{held}")
    is_held = Builtin(span, "hasattr", (ast.Name(span, owner), ast.Text(span, held)))
    store = assign(place, ast.Call(span, ast.Name(span, f"{owner}.{method}"), ()))
    body = when(ast.Unary(span, "not", is_held), store), ast.Return(span, place)
    yield replace(node, body=body, decorators=(ast.Name(span, "builtins.property"),))


def _of_namedtuple(node: ast.Constant) -> ast.Class:
    """`Point = namedtuple(...)` is like `class Point(namedtuple(...))`, but for its own name."""
    return ast.Class(node.span, node.name, (node.value,), (), ())


def _fields_of(module: Module, call: ast.Call) -> ast.Block:
    keywords = {n.name: n.value for n in call.arguments if isinstance(n, ast.Keyword)}
    given = [each for each in call.arguments if not isinstance(each, ast.Keyword)]
    fields = given[1] if given[1:] else keywords.get("field_names")
    span, names = call.span, _texts_in(module, _written_out(fields, call))
    defaults = _items_in(module, keywords["defaults"]) if "defaults" in keywords else ()
    values: list[ast.Node | None] = [*[None] * (len(names) - len(defaults)), *defaults]
    return tuple(
        ast.Assign(span, (ast.Name(span, name),), ast.Name(span, "Any"), value)
        for name, value in zip(names, values, strict=False)
    )
