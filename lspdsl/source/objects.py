"""Classes, attributes and exceptions. They are CPython's own, but none leads out of the run."""

import abc
import builtins
import collections
import copy
import dataclasses
import enum
import functools
import reprlib
import typing
from collections.abc import Callable
from types import FunctionType, GeneratorType, MethodType
from typing import Any

from lspdsl.core.symbols import Member
from lspdsl.source.built_ins import BuiltIn, BuiltIns
from lspdsl.source.floats import with_floats
from lspdsl.source.run import Run, Undecided
from lspdsl.source.values import Instance, Record, is_own

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_SPECIAL_WORDS = """
    init post_init new call repr str format bool hash eq ne lt le gt ge
    len getitem setitem delitem contains iter next reversed missing
    neg pos abs invert int float index round floor ceil trunc
    name doc class slots match_args all
"""
# The only names of this form that the source can define or read.
SPECIAL_NAMES = frozenset(
    f"__{word}__"
    for word in (
        *_SPECIAL_WORDS.split(),
        *(prefix + word for word in _ARITHMETIC.split() for prefix in ("", "r", "i")),
    )
)
# What values that are not the source's own have, besides the methods of `BuiltIns`.
_ATTRIBUTES: dict[type, tuple[str, ...]] = {
    BaseException: ("args", "value"),
    GeneratorType: ("send", "close", "__next__", "__iter__"),
    property: ("getter", "setter", "deleter"),
    collections.deque: ("maxlen",),
    collections.defaultdict: ("default_factory",),
    type(functools.cache(abs)): ("cache_clear", "__name__"),
    FunctionType: ("__name__",),
    MethodType: ("__name__",),
    slice: ("start", "stop", "step"),
    collections.ChainMap: ("maps", "parents"),
}
_PLAIN_TYPES = type(None), bool, int, str, list, tuple, dict, collections.deque
_MADE_BY_DATACLASS = ("__eq__", "__ge__", "__gt__", "__hash__", "__le__", "__lt__", "__repr__")
_BASES = enum.Enum, enum.IntEnum, typing.NamedTuple, list, dict, collections.OrderedDict
_ENUMS = enum.Enum, enum.EnumType, super
_MODULES_OF_HINTS = "__future__", "collections.abc", "typing"


class Hint:
    """A name from `typing`, or a type variable. Such values only ever make more of themselves."""

    __iter__ = None

    def __getitem__(self, _: object) -> "Hint":
        return self

    __or__ = __ror__ = __getitem__


@dataclasses.dataclass(frozen=True)
class Qualifier:
    """A module as a value, or the first part of a longer name."""

    member: Callable[[str], Any]
    # The global names of a module of the user's, which can be assigned to.
    variables: dict[str, Any] | None = None


class Place:
    """The attributes of a value as items, so that `a.b = c` is translated like `a[b] = c`."""

    def __init__(self, objects: "Objects", value: Any) -> None:
        self._objects, self._value = objects, value

    def __getitem__(self, name: str) -> Any:
        return self._objects.attribute(self._value, name)

    def __setitem__(self, name: str, new: Any) -> None:
        if isinstance(self._value, Qualifier) and self._value.variables and not _is_special(name):
            self._value.variables[name] = new
        else:
            setattr(self._changeable(name), name, new)

    def __delitem__(self, name: str) -> None:
        delattr(self._changeable(name), name)

    def _changeable(self, name: str) -> Any:
        value = self._value
        # CPython itself refuses to change the plain types.
        is_open = is_own(value) or isinstance(value, (BaseException, *_PLAIN_TYPES))
        if _is_special(name) or not is_open:
            raise Undecided(f"the interpreter has no way to change `{name}` of this")
        return value


class Objects:
    def __init__(self, run: Run, python: BuiltIns) -> None:
        self._run, self._python = run, python
        hint = Hint()
        found: dict[str, Any] = {
            name: value
            for name, value in vars(builtins).items()
            if isinstance(value, type) and issubclass(value, BaseException)
        }
        found |= {each.__name__: each for each in (classmethod, property, staticmethod, super)}
        found |= {
            "NotImplemented": NotImplemented,
            "callable": callable,
            "hasattr": hasattr,
            "object": Instance,
            "abc.ABC": abc.ABC,
            "abc.abstractmethod": abc.abstractmethod,
            "dataclasses.FrozenInstanceError": dataclasses.FrozenInstanceError,
            "dataclasses.asdict": dataclasses.asdict,
            "dataclasses.astuple": dataclasses.astuple,
            "dataclasses.dataclass": self._dataclass,
            "dataclasses.field": dataclasses.field,
            "dataclasses.replace": dataclasses.replace,
            "enum.Enum": enum.Enum,
            "enum.IntEnum": enum.IntEnum,
            "enum.auto": enum.auto,
            "enum.unique": enum.unique,
            "functools.cached_property": functools.cached_property,
            "functools.total_ordering": _on_own(functools.total_ordering),
            "functools.wraps": _wraps,
            "typing.Generic": hint,
            "typing.NamedTuple": typing.NamedTuple,
            "typing.Protocol": hint,
            "typing.TYPE_CHECKING": False,
            "typing.TypeVar": lambda *_, **__: hint,
            "typing.cast": lambda _, value: value,
            **dict.fromkeys(("typing.final", "typing.overload", "typing.override"), lambda f: f),
        }
        found |= {
            "operator.attrgetter": self._attribute_getter,
            "operator.methodcaller": lambda name, *given, **named: (
                lambda value: self.attribute(value, name)(*given, **named)
            ),
        }
        self.names = python.names | {n.rpartition(".")[2]: v for n, v in found.items()} | found

    def imported(self, module: str, name: str) -> Any:
        """A member of one of Python's modules."""
        full = f"{module}.{name}"
        if full in self.names:
            return self.names[full]
        if full in _MODULES_OF_HINTS:
            return self.module(full)
        if module in _MODULES_OF_HINTS:
            return self.names.get(f"typing.{name}", Hint())
        raise Undecided(f"the interpreter has no `{full}`")

    def module(self, name: str) -> Qualifier:
        return Qualifier(functools.partial(self.imported, name))

    def build_class(self, body: Callable[[], None], name: str, *written: Any, **others: Any) -> Any:
        """In place of `__build_class__`."""
        if others:
            raise Undecided("the interpreter has no metaclasses")
        given = (each.classes if isinstance(each, BuiltIn) else each for each in written)
        bases = [each for each in given if each is not Instance and not isinstance(each, Hint)]
        others_bases = [each for each in bases if not is_own(each)]
        if not all(_is_interface(each) or _can_be_extended(each) for each in others_bases):
            raise Undecided(f"the interpreter has no such base as that of `{name}`")
        if all(map(_is_interface, bases)):
            bases.append(Instance)
        return builtins.__build_class__(body, name, *bases)

    def attribute(self, value: Any, name: str) -> Any:
        if isinstance(value, Qualifier):
            return value.member(name)
        if name == "__name__" and isinstance(value, BuiltIn):
            return value.name
        if self._can_read(value, name) or (name == "__name__" and value is type(None)):
            return getattr(value, name)
        if isinstance(value, _PLAIN_TYPES) and not hasattr(value, name):
            if isinstance(value, list) and hasattr(collections.deque, name):
                raise Undecided("a list may stand for a `deque` here")
            return getattr(value, name)
        return self._python.method(value, name)

    def _attribute_getter(self, *paths: str) -> Callable[[Any], Any]:
        def getter(value: Any) -> Any:
            found = tuple(functools.reduce(self.attribute, n.split("."), value) for n in paths)
            return found if found[1:] else found[0]

        return getter

    def _can_read(self, value: Any, name: str) -> bool:
        if type(value) in _PLAIN_TYPES[:-1]:
            return False
        # An `Enum` has its own machinery under names such as `_convert_`.
        is_internal = _is_special(name) or (
            name[0] == name[-1] == "_" and isinstance(value, _ENUMS)
        )
        if is_internal and name not in SPECIAL_NAMES:
            return False
        if isinstance(value, FunctionType):
            return name == "__name__" or (is_own(value) and not _is_special(name))
        is_exception_class = isinstance(value, type) and issubclass(value, BaseException)
        if is_own(value) or isinstance(value, super) or value is Instance or is_exception_class:
            # A class's own class is CPython's `type`.
            return not (name == "__class__" and isinstance(value, type | super)) and name != "mro"
        if isinstance(value, BaseException) and (name == "__class__" or name in vars(value)):
            return True
        return any(name in names for kind, names in _ATTRIBUTES.items() if isinstance(value, kind))

    def _dataclass(self, cls: Any = None, /, **options: Any) -> Any:
        if cls is None:
            return functools.partial(self._dataclass, **options)
        written = dict(vars(cls))
        made = _on_own(functools.partial(dataclasses.dataclass, **options))(cls)
        for name in _MADE_BY_DATACLASS:
            if (method := vars(made).get(name)) and name not in written:
                setattr(made, name, self._metered(method))
        return made

    def _metered(self, method: Callable[..., Any]) -> Callable[..., Any]:
        """Objects can share their parts, so going through one can take exponential time."""

        def metered(value: Any, *others: Any) -> Any:
            fields = dataclasses.fields(value)
            self._run.weight([getattr(value, each.name, 0) for each in fields])
            return method(value, *others)

        @reprlib.recursive_repr()
        def with_floats_in_it(value: Any) -> Any:
            twin = copy.copy(value)
            for name in (each.name for each in dataclasses.fields(value) if each.repr):
                object.__setattr__(twin, name, with_floats(self._run, getattr(value, name)))
            return metered(twin)

        return with_floats_in_it if method.__name__ == "__repr__" else metered


def with_objects(value: Any, classes: dict[str, Any]) -> Any:
    """Outside, a dataclass, a named tuple and an `Enum` are records. `classes` has full names."""
    if isinstance(value, dict):
        return dict(with_objects(item, classes) for item in value.items())
    if isinstance(value, list | tuple | set):
        return type(value)(with_objects(item, classes) for item in value)
    if not isinstance(value, Record):
        return value
    fields, class_ = with_objects(value.fields, classes), classes.get(value.member.enum)
    if not class_:
        return dataclasses.replace(value, fields=fields)
    return class_[value.member.name] if issubclass(class_, enum.Enum) else class_(*fields)


def as_record(value: Any) -> Any:
    """The way back. The fields of the record may still be objects."""
    if isinstance(value, type) or not is_own(value):
        return value
    kind = type(value)
    is_member = isinstance(value, enum.Enum)
    member = Member(
        f"{kind.__module__[1:-1]}.{kind.__name__}", value.name if is_member else kind.__name__
    )
    if dataclasses.is_dataclass(value):
        return Record(member, tuple(getattr(value, f.name) for f in dataclasses.fields(value)))
    return Record(member, tuple(value) if isinstance(value, tuple) else ())


def named_tuple(module: str, *given: Any, **options: Any) -> Any:
    return collections.namedtuple(*given, **options, module=module)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_interface(base: Any) -> bool:
    return isinstance(base, type) and base.__module__ in ("abc", "collections.abc")


def _can_be_extended(base: Any) -> bool:
    is_exception = isinstance(base, type) and issubclass(base, BaseException)
    return is_exception or base in _BASES


def _on_own(decorator: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def guarded(cls: Any) -> Any:
        if not is_own(cls):
            raise Undecided("the interpreter has no way to change a class of Python's")
        return decorator(cls)

    return guarded


def _wraps(wrapped: Any) -> Callable[[Any], Any]:
    def named(wrapper: Any) -> Any:
        if isinstance(wrapped, FunctionType) and is_own(wrapped) and is_own(wrapper):
            return functools.update_wrapper(wrapper, wrapped)
        return wrapper

    return named
