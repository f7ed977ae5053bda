"""Checks attributes and methods. An object's class is in its type, so every call is direct.

Where objects of several classes meet they have tags, and a call tests the tag: see `dispatch`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from lspdsl.core.symbols import BOOL, NOTHING, truth
from lspdsl.core.types import NAT, Variant, parts
from lspdsl.errors import Span, SpecError, did_you_mean
from lspdsl.language import prelude
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import invocation, records, sharing
from lspdsl.language.checker.calls import as_one
from lspdsl.language.checker.cells import class_of
from lspdsl.language.checker.context import Checked, Context, Typed, opaque
from lspdsl.language.checker.conversions import coerce, not_none, wrong_type
from lspdsl.language.checker.descriptions import describe
from lspdsl.language.checker.dispatch import is_mixed, split
from lspdsl.language.checker.joins import common_element
from lspdsl.language.checker.layout import ObjectType, object_type, part
from lspdsl.language.checker.misuse import FrozenError, MisuseError, NoAttributeError, error_for
from lspdsl.language.checker.unions import is_closure, is_tagged
from lspdsl.language.desugar.nodes import INHERITED, SERIAL, Class, Function, Shared
from lspdsl.language.syntax import ast


class _Holder:
    """An object, or a class as a value, which is its constructor's closure."""

    def __init__(self, context: Context, value: Typed, name: str) -> None:
        function = invocation.function_in(context, value)
        self.is_class = bool(function and function.role == "constructor")
        if not (
            cls := function.owner
            if function and self.is_class
            else getattr(value.type, "cls", None)
        ):
            title = f"{describe(value.type)} has no attribute `{name}`"
            raise error_for(value.type, name).at(
                value.span, title, "take a record apart with `match`"
            )
        self.cls: Class = cls
        self._context, self._uses = context, records.uses(context, value.node)

    def itself(self) -> Typed:
        return opaque(next(self._uses))

    def cell(self, name: str) -> Typed:
        if not self.is_class:
            return opaque(part(next(self._uses), name))
        record = next(self._uses)
        (member,) = cast(Variant, record.type).cases
        return opaque(records.field(record, member, self.cls.constructor.captures.index(name)))

    def captures(self, function: Function) -> list[Typed]:
        return [self.cell(name) for name in function.captures]

    def bound(self, span: Span, method: Function) -> list[Typed]:
        """What a call of the method is given before its arguments."""
        captures = self.captures(method)
        if method.role == "class":
            return [*captures, self.as_class(span)]
        return captures if method.role == "static" or self.is_class else [*captures, self.itself()]

    def as_class(self, span: Span) -> Typed:
        constructor = self.cls.constructor
        return invocation.closure(self._context, span, constructor, self.captures(constructor))

    def method(self, name: str) -> Function | None:
        return (
            None
            if name in self.cls.attributes and not self.is_class
            else self.cls.methods.get(name)
        )


def new(context: Context, span: Span, cls: Class, state: Sequence[Typed]) -> Typed:
    """With no attribute set. `state` has the constructor's captures."""
    cells = [sharing.new_variable(context, Shared(span, f".{n}"), []) for n in cls.attributes]
    fields = [*cells, *state]
    if cls.has_serial:
        count = sharing.read_variable(state[cls.constructor.captures.index(SERIAL)])
        fields.insert(0, opaque(replace(count.node, type=NAT)))
    type_ = object_type(cls, [each.type for each in fields])
    (member,) = type_.cases
    return opaque(tast.MakeRecord(span, type_, member, tuple(each.node for each in fields)))


def _for_each_class(
    context: Context, span: Span, operands: Sequence[Typed], operation: Callable[..., Typed]
) -> Typed:
    """The first operand is the object. The run fails if it is `None`."""
    owner, *others = operands
    owner = not_none(context, owner, "AttributeError")
    if bottom := next((each for each in (owner, *others) if each.type == NOTHING), None):
        return bottom
    tagged = is_tagged(owner.type) and split(context, span, [owner, *others], operation)
    return tagged or operation(owner, *others)


def attribute(context: Context, span: Span, owner: Typed, name: str) -> Typed:
    return _for_each_class(context, span, [owner], partial(_read, context, span, name))


def _read(context: Context, span: Span, name: str, owner: Typed) -> Typed:
    function = invocation.function_in(context, owner)
    if function and name == "__name__" and (written := _name_of(function)):
        return opaque(records.after(owner.node, context.value(ast.Text(span, written)).node))
    if function and name == "__name__":
        title = "the name of a function that `@wraps` or the compiler has made is not kept"
        raise SpecError.at(span, title, "pass the name as a text")
    if name == "__class__" and not isinstance(owner.type, ObjectType):
        title = "a type of Python's is no value here"
        raise SpecError.at(span, title, "use `isinstance`, or `type(x).__name__`")
    if not (function or isinstance(owner.type, ObjectType)) and f".{name}" in prelude.names():
        context.program.findings.bound_methods.add(span)
    holder = _Holder(context, owner, name)
    if name not in holder.cls.attributes or holder.is_class:
        return _of_the_class(context, span, name, holder)
    own, cls = holder.cell(name), holder.cls
    if name in cls.variables or name in cls.methods:
        otherwise = _of_the_class(context, span, name, holder)
    elif "AttributeError" in context.program.desugarer.caught and not context.module.is_library:
        otherwise = opaque(wrong_type(context, span, "AttributeError"))
    elif name in cls.initialised or cls.kind != "object" or context.module.is_library:
        return sharing.read_variable(own)
    else:
        texts = (context.value(ast.Text(span, n)) for n in (cls.own_name or cls.name, name))
        otherwise = context.program.builtin(context, "no attribute", *texts, span=span)
    return _unless_unset(context, span, own, holder.cell(name), otherwise)


def _unless_unset(
    context: Context, span: Span, cell: Typed, again: Typed, otherwise: Typed
) -> Typed:
    """What a cell holds, or else the other value. `again` is a later use of the cell."""
    sides = otherwise, sharing.read_variable(again)
    type_ = common_element(context, [(span, each.type) for each in sides], None)
    if type_ == NOTHING:
        return opaque(records.after(cell.node, otherwise.node))
    if_unset, if_set = (coerce(context, each, type_).node for each in sides)
    return opaque(tast.Conditional(span, type_, is_unset(cell), if_unset, if_set))


def _name_of(function: Function) -> str:
    """Nothing if `@wraps` may have changed it, or if the compiler has made the function."""
    source = function.source
    is_wrapped = function.parent and isinstance(source, ast.Task) and source.decorators
    if is_wrapped or not isinstance(source, ast.Named):
        return ""
    cls = function.owner if function.role == "constructor" else None
    return (cls and cls.own_name) or ast.as_written(source.name.text)


def _of_the_class(context: Context, span: Span, name: str, holder: _Holder) -> Typed:
    cls, method = holder.cls, holder.cls.methods.get(name)
    if method and method.role == "property":
        return as_one(invocation.call(context, span, method, holder.bound(span, method)))
    if method:
        return invocation.closure(context, span, method, holder.bound(span, method))
    if name + INHERITED in cls.variables:
        own, again = (holder.cell(cls.variables[name]) for _ in range(2))
        inherited = _of_the_class(context, span, name + INHERITED, holder)
        return _unless_unset(context, span, own, again, inherited)
    if name in cls.variables:
        return sharing.read_variable(holder.cell(cls.variables[name]))
    if name == "__class__" and not holder.is_class:
        return holder.as_class(span)
    default = next((n.default for n in cls.fields or () if n.name.text == name), None)
    if cls.is_dataclass and isinstance(default, ast.Literal | ast.Text | ast.Decimal):
        return context.value(default)
    if name == "_fields" and cls.kind == "tuple":
        names = (ast.Text(span, each.name.text) for each in cls.fields or ())
        return context.value(ast.Tuple(span, tuple(names)))
    if name in cls.attributes:
        raise SpecError.at(span, f"only the objects of {cls.name} have `{name}` here", "ask one")
    if cls.kind == "exception" and name.startswith("__") and hasattr(Exception, name):
        title = f"the `{name}` of an exception is not kept"
        raise SpecError.at(span, title, "give a class of your own an attribute for it")
    known = [*cls.attributes, *cls.methods, *cls.variables]
    hint = did_you_mean(name, known) or "set it in `__init__`"
    is_all_known = cls.kind == "object" and not name.startswith("__")
    error = NoAttributeError if is_all_known else SpecError
    raise error.at(span, f"{cls.name} has no attribute `{name}`", hint)


def is_unset(cell: Typed) -> tast.Expression:
    return records.dms_call(
        "isEmpty", BOOL, records.dms_call("load", class_of(cell.type).held, cell.node)
    )


def set_attribute(context: Context, span: Span, owner: Typed, name: str, value: Typed) -> Typed:
    def with_no_result(kind: Typed, value: Typed) -> Typed:
        stored = _write(context, span, name, kind, value).node
        return opaque(records.in_sequence([stored], _truth(span, True)))

    # The stores into several classes need one type.
    is_one = not is_tagged((owner := not_none(context, owner, "AttributeError")).type)
    write = partial(_write, context, span, name) if is_one else with_no_result
    return _for_each_class(context, span, [owner, value], write)


def _write(context: Context, span: Span, name: str, owner: Typed, value: Typed) -> Typed:
    holder = _Holder(context, owner, name)
    name = name if holder.is_class else holder.cls.stored_as(name)
    cls, variable = holder.cls, Shared(span, f".{name}")
    is_in_init = context.function and context.function.name.endswith(".__init__")
    if holder.is_class:
        if not cls.owns(name):
            if name in cls.variables:
                context.program.findings.shadowed.add((cls.source, name))
            if name in cls.methods:
                raise SpecError.at(span, "a method cannot be replaced in a run", "make a subclass")
            title = f"the class {cls.name} has no attribute `{name}` of its own"
            raise SpecError.at(span, title, "give it a first value in the class")
        stored = sharing.store(context, variable, holder.cell(cls.variables[name]), value)
    elif name.startswith("__") and name in cls.methods:
        title = f"Python looks for `{name}` in the class, and not in the object"
        raise SpecError.at(span, title, "make a subclass")
    elif setter := cls.setters.get(name):
        first = [*holder.captures(setter), holder.itself(), value]
        stored = as_one(invocation.call(context, span, setter, first))
    elif (cls.is_frozen and not is_in_init) or getattr(
        cls.methods.get(name), "role", ""
    ) == "property":
        error = FrozenError if cls.is_frozen and cls.is_dataclass else NoAttributeError
        raise error.at(span, f"`{name}` of {cls.name} cannot be set", "make a new object")
    elif cls.slots is not None and name not in cls.slots:
        raise NoAttributeError.at(span, f"{cls.name} has no slot `{name}`", "add it to `__slots__`")
    elif name in cls.attributes:
        stored = sharing.store(context, variable, holder.cell(name), value)
    else:
        context.program.findings.attributes.add((cls.source, name))
        raise SpecError.at(span, f"{cls.name} cannot get an attribute `{name}`", "subclass it")
    return stored


def delete_attribute(context: Context, span: Span, owner: Typed, name: str) -> Typed:
    def of_one(kind: Typed) -> Typed:
        holder = _Holder(context, kind, name)
        cls, held = holder.cls, holder.cls.stored_as(name)
        if holder.is_class or held not in cls.attributes or cls.is_frozen or cls.kind == "tuple":
            title = f"`{name}` of {cls.name} cannot be deleted"
            raise SpecError.at(span, title, "set it to `None`")
        is_missing = is_unset(holder.cell(held))
        missing = wrong_type(context, span, "AttributeError")
        deletion = sharing.unbind(context, holder.cell(held)).node
        done = records.in_sequence([deletion], _truth(span, True))
        return opaque(tast.Conditional(span, BOOL, is_missing, missing, done))

    return _for_each_class(context, span, [owner], of_one)


def has_attribute(context: Context, span: Span, owner: Typed, name: str) -> Typed:
    if mixed := split(
        context, span, [owner], partial(has_attribute, context, span, name=name), is_mixed
    ):
        return mixed
    if not isinstance(owner.type, ObjectType):
        # `@wraps` may have given a function the attributes of another.
        is_in_doubt = is_closure(owner.type) or name.startswith("__")
        if owner.type != NOTHING and (is_in_doubt or f".{name}" in prelude.names()):
            title = f"`hasattr` cannot take {describe(owner.type)}"
            raise SpecError.at(span, title, "use `isinstance`")
        return opaque(records.after(owner.node, _truth(span, False)))
    cls = owner.type.cls
    if getattr(cls.methods.get(name), "role", "") == "property":
        return opaque(records.after(attribute(context, span, owner, name).node, _truth(span, True)))
    is_known = name in cls.methods or name in cls.variables
    if is_known or name not in cls.attributes:
        return opaque(records.after(owner.node, _truth(span, is_known)))
    return opaque(tast.Operator(span, BOOL, "not", (is_unset(opaque(part(owner.node, name))),)))


def _truth(span: Span, holds: bool) -> tast.Expression:
    return tast.Constant(span, BOOL, truth(holds))


def apply(context: Context, span: Span, callee: Typed, arguments: Sequence[ast.Node]) -> Typed:
    """A call of a value."""
    callee = not_none(context, callee)
    return _with_arguments(context, span, callee, arguments, partial(_call_value, context, span))


def call_method(
    context: Context, span: Span, owner: Typed, name: str, arguments: Sequence[ast.Node]
) -> Typed:
    return _with_arguments(
        context, span, owner, arguments, partial(_call_method, context, span, name)
    )


def _with_arguments(
    context: Context,
    span: Span,
    owner: Typed,
    arguments: Sequence[ast.Node],
    call: Callable[[Typed, Sequence[ast.Node]], Typed],
) -> Typed:
    """The arguments are checked once, however many kinds the owner has."""
    wrappers = ast.Keyword, ast.Starred, ast.DoubleStarred
    given = [context.value(n.value if isinstance(n, wrappers) else n) for n in arguments]

    def on_one_kind(kind: Typed, *values: Typed) -> Typed:
        pairs = zip(arguments, map(Checked.of, values), strict=True)
        return call(kind, [replace(n, value=v) if isinstance(n, wrappers) else v for n, v in pairs])

    return _for_each_class(context, span, [owner, *given], on_one_kind)


def _call_value(
    context: Context, span: Span, callee: Typed, arguments: Sequence[ast.Node]
) -> Typed:
    if defines(callee, "__call__"):
        return _call_method(context, span, "__call__", callee, arguments)
    if not (function := invocation.function_in(context, callee)):
        title = f"{callee.span.quoted()} is {describe(callee.type)}, and cannot be called"
        raise SpecError.at(callee.span, title, "give the variable another name")
    if function.role == "constructor" and function.owner and function.owner.kind == "enum":
        members = _read(context, span, "%members", callee)
        return context.program.builtin(
            context, "member of value", members, *map(context.value, arguments)
        )
    called = as_one(
        invocation.call(context, span, function, invocation.held_by(context, callee), arguments)
    )
    if parts(callee.type) or isinstance(callee.node, tast.Variable | tast.MakeRecord):
        return called
    # It captures nothing, but its variable may be unbound.
    return opaque(records.in_sequence([callee.node], called.node))


def _call_method(
    context: Context, span: Span, name: str, owner: Typed, arguments: Sequence[ast.Node]
) -> Typed:
    holder = _Holder(context, owner, name)
    if (method := holder.method(name)) and method.role != "property":
        first = holder.bound(span, method)
        called = as_one(invocation.call(context, span, method, first, arguments))
        return called if first else opaque(records.after(owner.node, called.node))
    if name in holder.cls.variables and name not in holder.cls.attributes and not holder.is_class:
        held = _of_the_class(context, span, name, holder)
        function = invocation.function_in(context, held)
        # A function in a class is a method, whatever has decorated it.
        if is_closure(held.type) and function and function.role != "constructor":
            arguments = [Checked.of(holder.itself()), *arguments]
        return apply(context, span, held, arguments)
    return apply(context, span, _read(context, span, name, owner), arguments)


def defines(value: Typed, method: str) -> bool:
    cls = value.type.cls if isinstance(value.type, ObjectType) else None
    return cls is not None and (method in cls.methods or method in cls.variables)


def without_its_name(context: Context, value: Typed) -> Typed:
    """A member of an `IntEnum` as its number. Any other value stays as it is."""
    is_member = isinstance(value.type, ObjectType) and value.type.cls.is_int
    return call_method(context, value.span, value, "__int__", ()) if is_member else value


def check_special(value: Typed, operation: str, *methods: str) -> None:
    """A misuse if an object has none of the methods by which Python does the operation."""
    is_plain = isinstance(value.type, ObjectType) and value.type.cls.kind == "object"
    if is_plain and not any(defines(value, each) for each in methods):
        title = f"{operation} cannot take {describe(value.type)}"
        raise MisuseError.at(value.span, title, f"give the class `{methods[0]}`")


def binary(
    context: Context, span: Span, left: Typed, right: Typed, method: str, reflected: str = ""
) -> Typed | None:
    """What the left operand's special method answers, or else the right one's, if either does."""
    (left_first, a), (right_first, b) = (records.shared(context, n.node) for n in (left, right))
    attempts = [(opaque(a), method, opaque(b)), (opaque(b), reflected, opaque(a))]
    if _overrides(right, left, method, reflected):
        attempts.reverse()
    for owner, name, other in attempts:
        if defines(owner, name):
            answer = _call_method(context, span, name, owner, [Checked.of(other)])
            if getattr(getattr(answer.type, "cls", None), "name", "") != "NotImplementedType":
                kept = [n for n, later in ((left_first, a), (right_first, b)) if n is not later]
                return opaque(records.in_sequence(kept, answer.node))
    return None


def _overrides(right: Typed, left: Typed, method: str, reflected: str) -> bool:
    """Python asks the right operand first if that is of a subclass of the left one's class."""
    if not (isinstance(left.type, ObjectType) and isinstance(right.type, ObjectType)):
        return False
    base, cls = left.type.cls, right.type.cls
    is_arithmetic = reflected == f"__r{method[2:]}"
    is_own = cls.methods.get(reflected) is not base.methods.get(reflected)
    return base in cls.lineage[1:] and (is_own or not is_arithmetic)


def replaced(
    context: Context, span: Span, owner: Typed, changes: Mapping[ast.Keyword, Typed]
) -> Typed:
    """`dataclasses.replace`, and a named tuple's `_replace`."""

    def of_one(kind: Typed, *values: Typed) -> Typed:
        first, later = records.shared(context, kind.node)
        holder = _Holder(context, opaque(later), "_replace")
        if holder.cls.fields is None:
            title = f"{holder.cls.name} is no dataclass or named tuple"
            raise SpecError.at(span, title, "copy it with `copy.copy`")
        captures = holder.captures(holder.cls.constructor)
        given = {each.name: value for each, value in zip(changes, values, strict=True)}
        names = (each.name.text for each in holder.cls.fields if "init" not in each.is_not_in)
        given |= {n: sharing.read_variable(holder.cell(n)) for n in names if n not in given}
        keywords = [ast.Keyword(span, name, Checked.of(each)) for name, each in given.items()]
        made = as_one(invocation.call(context, span, holder.cls.constructor, captures, keywords))
        return opaque(records.in_sequence([] if first is later else [first], made.node))

    return _for_each_class(context, span, [owner, *changes.values()], of_one)


def has_serial(value: Typed) -> bool:
    return isinstance(value.type, ObjectType) and value.type.cls.has_serial


def serial(context: Context, span: Span, owner: Typed) -> Typed:
    def of_one(kind: Typed) -> Typed:
        if not has_serial(kind):
            title = f"{describe(kind.type)} has no identity here"
            raise SpecError.at(span, title, "test it with `isinstance`")
        return opaque(part(kind.node, ""))

    return _for_each_class(context, span, [owner], of_one)
