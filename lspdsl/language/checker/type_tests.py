"""`isinstance` and `type(x) is`. Types settle them, except on a value that has a tag."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from lspdsl.core.symbols import BOOL, NOTHING, SymbolSet
from lspdsl.core.types import RATIO, Type, Variant, is_cell, is_extended, is_union, parts
from lspdsl.errors import Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker import records
from lspdsl.language.checker.containers import (
    SEQUENCES,
    content_in,
    is_iterator,
    is_shared,
    is_view,
    is_wrapper,
    plain,
    view_of,
)
from lspdsl.language.checker.context import Context, Typed, opaque
from lspdsl.language.checker.conversions import by_tag
from lspdsl.language.checker.dispatch import is_mixed, only, split
from lspdsl.language.checker.layout import ObjectType, gives_one_by_one, has_objects
from lspdsl.language.checker.range_test import narrow
from lspdsl.language.checker.records import is_member, shared
from lspdsl.language.checker.subtyping import fits, number_rank
from lspdsl.language.checker.truth import as_condition, constant_truth, known_truth, settled
from lspdsl.language.checker.unions import by_kind, is_closure, is_tagged, kind_of
from lspdsl.language.desugar.nodes import Class, Invoke
from lspdsl.language.desugar.python_names import is_exception
from lspdsl.language.syntax import ast

# The Python types that a value of ours is an instance of.
_OF_NONE = ("None", "NoneType", "object")
_NUMBERS = {"Nat": 0, "Int": 1, "int": 1}
_CELL_TESTS: dict[str, Callable[[Type], bool]] = {
    "Cell": is_cell,
    "HoldsCells": is_shared,
    "Iterator": is_iterator,
    "Object": has_objects,
    "Method": lambda type_: is_closure(type_) and kind_of(type_).endswith("_bound"),
    "View": is_view,
    "Dataclass": lambda type_: isinstance(type_, ObjectType) and type_.cls.is_dataclass,
    "Ordered": lambda type_: _is_ordered(type_),
    "OwnHash": lambda type_: _has_its_own_hash(type_),
    "Extended": is_extended,
}
_PROTOCOLS = {
    "Callable": "__call__",
    "Iterable": "__iter__",
    "Iterator": "__next__",
    "Sized": "__len__",
}
_SEQUENCES = (*SEQUENCES, "deque", "range")
_DICTS = "dict", "Counter", "OrderedDict", "defaultdict"
# The containers that are instances of each.
_CONTAINERS = {
    **{name: (name,) for name in (*_SEQUENCES, *_DICTS, "set", "frozenset")},
    **dict.fromkeys(("dict", "Mapping", "MutableMapping"), _DICTS),
    "Sequence": _SEQUENCES,
    **dict.fromkeys(("Iterable", "Sized"), (*_SEQUENCES, *_DICTS, "set", "frozenset")),
}


def is_instance(
    context: Context, span: Span, value: Typed, names: Sequence[ast.Text | Class], is_exact: bool
) -> Typed:
    """With `is_exact` this is `type(value) is`, to which a `bool` is no `int`."""
    value = narrow(context, value) if value.type == NOTHING or not is_tagged(value.type) else value
    if value.type == NOTHING:
        return as_condition(context, value)
    first, later = shared(context, value.node)
    asks_for_infinity = context.module.is_runtime and getattr(names[0], "text", "") == "Extended"
    if is_wrapper(value.type) and not asks_for_infinity:
        holder = next(
            member for member, fields in cast(Variant, value.type).cases.items() if fields
        )
        held = opaque(records.field(later, holder, 0))
        inside = held.type != NOTHING and is_instance(context, span, held, names, is_exact)
        is_bare = _is_bare_one(context, value.type, names, bool(inside and known_truth(inside)))
        if not inside or known_truth(inside) == is_bare:
            return settled(value, span, is_bare)
        bare = constant_truth(span, is_bare).node
        return opaque(tast.Conditional(span, BOOL, is_member(first, holder), inside.node, bare))
    asks_for_number = any(
        getattr(n, "text", "") in (*_NUMBERS, "float", "Ratio", "Extended") for n in names
    )
    if is_union(value.type) and asks_for_number and any(map(is_extended, parts(value.type))):
        test = partial(is_instance, context, span, names=names, is_exact=is_exact)
        return cast(Typed, split(context, span, [value], test))
    kinds = by_kind(value.type) if is_tagged(value.type) else {"": value.type}
    holds = [_is_of(context, each, names, is_exact) for each in kinds.values()]
    if len(set(holds)) == 1:
        return settled(value, span, holds[0])
    answers = [constant_truth(span, each).node for each in holds]
    return opaque(by_tag(first, answers, BOOL, later))


def is_subclass(span: Span, cls: ast.Text | Class, names: Sequence[ast.Text | Class]) -> Typed:
    if not isinstance(cls, Class):
        raise SpecError.at(span, "`issubclass` takes a class of yours", "use `isinstance`")
    return constant_truth(span, any(_descends(cls, each, False) for each in names))


def _is_bare_one(
    context: Context, wrapper: Type, names: Sequence[ast.Text | Class], is_content: bool
) -> bool:
    """Whether the test holds of `None`, or of an infinity, which is a `float`."""
    texts = [each.text for each in names if isinstance(each, ast.Text)]
    if is_extended(wrapper):
        return any(each in ("float", "Ratio", "object") for each in texts)
    # A method's call fails on `None` either way, so only one way need be checked.
    return any(each in _OF_NONE for each in texts) or (is_content and texts == ["%object"])


def of_its_kinds(
    context: Context, value: Typed, names: Sequence[ast.Text | Class], is_exact: bool, holds: bool
) -> Typed:
    """A tagged value, once `isinstance` has come out so."""
    if not is_tagged(value.type):
        return value
    kinds = by_kind(value.type).items()
    left = [k for k, t in kinds if is_extended(t) or _is_of(context, t, names, is_exact) == holds]
    return only(context, value, left) if left else value


def _is_of(
    context: Context, type_: Type, names: Sequence[ast.Text | Class], is_exact: bool
) -> bool:
    first = names[0].text if names and isinstance(names[0], ast.Text) else ""
    if first == "%drawn":
        return gives_one_by_one(type_)
    if context.module.is_runtime and (test := _CELL_TESTS.get(first)):
        return test(type_)
    if context.module.is_runtime and first in ("Record", "HoldsRecords"):
        return _is_a_record(context, type_, is_deep=first != "Record")
    if isinstance(type_, ObjectType):
        return any(_descends(type_.cls, each, is_exact) for each in names)
    texts = [each for each in names if isinstance(each, ast.Text)]
    written = {each.text.rpartition(".")[2] for each in texts}
    if type_ == RATIO and len(written & {"int", "float"}) == 1 and not context.module.is_library:
        context.program.findings.tells_numbers_apart = True
    if is_exact and (fits(type_, BOOL) or kind_of(type_) in _DICTS[1:]):
        texts = [each for each in texts if each.text not in ("int", "dict")]
    return any(_is_a(context, type_, each) for each in texts)


def _is_ordered(type_: Type) -> bool:
    """Whether `<` puts any two values in their natural order."""
    is_loose = has_objects(type_) or is_mixed(type_) or view_of(type_) == "set"
    return not is_loose and all(map(_is_ordered, parts(type_)))


def _has_its_own_hash(type_: Type) -> bool:
    """Whether its `__hash__` works a number out without `hash`, which gives any number there."""
    method = type_.cls.methods.get("__hash__") if isinstance(type_, ObjectType) else None
    if not method or method.module.is_library:
        return False
    nodes = ast.walk(*(node for each in method.with_inner() for node in each.body))
    names = (n.function.name if isinstance(n, Invoke) else getattr(n, "name", "") for n in nodes)
    return not any(str(name).endswith(("any hash", "__hash__")) for name in names)


def _descends(cls: Class, tested: ast.Text | Class, is_exact: bool) -> bool:
    lineage = [cls] if is_exact else cls.lineage
    if isinstance(tested, Class):
        return tested in lineage
    name = tested.text.rpartition(".")[2].replace("%sequence", "Sequence")
    inherited = {each.python_name for each in lineage if each.module.is_library}
    if inherited & {name, *(() if is_exact else _CONTAINERS.get(name, ()))}:
        return True
    is_tuple = cls.kind == "tuple" and name in ("tuple", "Sequence", "Iterable", "Sized")
    has_method = _PROTOCOLS.get(name) in cls.methods
    is_enum = (cls.kind, name) == ("enum", "Enum") or (cls.is_int and name in ("int", "IntEnum"))
    return not is_exact and (is_tuple or is_enum or has_method or name in ("object", "%object"))


def _is_a_record(context: Context, type_: Type, is_deep: bool) -> bool:
    members = type_.members if isinstance(type_, SymbolSet) else getattr(type_, "cases", ())
    if any(each.enum in context.program.types.records for each in members):
        return True
    return is_deep and any(_is_a_record(context, each, True) for each in parts(plain(type_)))


def _is_a(context: Context, type_: Type, written: ast.Text) -> bool:
    name, kind, type_ = written.text.rpartition(".")[2], kind_of(type_), content_in(type_)
    is_bool = fits(type_, BOOL)
    if name in (
        *_OF_NONE,
        "%object",
        "%sequence",
        "NotImplementedType",
        "slice",
        "ChainMap",
    ) or is_exception(name):
        return name == "object"
    if name == "Callable":
        return is_closure(type_)
    if name in ("Iterator", "Generator", "Iterable") and (is_iterator(type_) or name != "Iterable"):
        return is_iterator(type_)
    if name in _NUMBERS:
        return 0 <= number_rank(type_) <= _NUMBERS[name] or (is_bool and name == "int")
    if name in ("float", "Ratio", "bool", "complex", "bytes"):
        return is_bool if name == "bool" else type_ == RATIO and name in ("float", "Ratio")
    if name in _CONTAINERS or name == "Enum":
        return kind in _CONTAINERS.get(name, ())
    return fits(type_, context.read_type(ast.Name(written.span, written.text)))
