"""All the names and methods that the source can reach. Most are CPython's own, behind a meter."""

import bisect
import builtins
import collections
import copy
import functools
import heapq
import itertools
import math
import operator
import re
import string
import sys
from collections.abc import (
    Callable,
    Generator,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
    Sequence,
)
from dataclasses import dataclass
from fractions import Fraction
from types import UnionType
from typing import Any

from lspdsl.source.floats import with_floats
from lspdsl.source.operators import Operators
from lspdsl.source.run import MOST_BITS, RAISED, Metered, PastLimit, Run, Undecided
from lspdsl.source.values import (
    AscendingFrozenset,
    AscendingSet,
    Instance,
    Irrational,
    digits_of,
    is_characters,
    is_own,
    number_of,
)

_PRIME = 1_000_000_007
_FROM_PYTHON = {
    builtins: """abs all any bin bool dict enumerate filter hex iter len list map max min next
        oct ord repr reversed sorted str sum tuple zip""",
    bisect: "bisect bisect_left bisect_right insort insort_left insort_right",
    collections: "ChainMap Counter OrderedDict defaultdict deque",
    copy: "copy deepcopy",
    functools: "cache cmp_to_key lru_cache partial reduce",
    heapq: "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest",
    itertools: """accumulate chain combinations combinations_with_replacement compress count cycle
        dropwhile filterfalse groupby islice pairwise permutations product repeat starmap takewhile
        tee zip_longest""",
    math: "ceil comb e factorial floor gcd inf isqrt lcm perm pi tau trunc",
    operator: """abs and_ call contains countOf delitem ge getitem gt iand imatmul index indexOf inv
        invert ior irshift is_ is_not itemgetter ixor le lt matmul neg not_ or_ pos rshift setitem
        truth xor""",
    string: """ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits
        punctuation whitespace""",
    sys: "maxsize",
}
_KINDS = list, dict, set, str, collections.deque, collections.Counter, collections.OrderedDict
METHODS = frozenset(
    name
    for kind in _KINDS
    for name in dir(kind)
    if name[0] != "_" and name not in ("encode", "maxlen")
) | {"bit_count", "bit_length", "indices", "new_child"}
# The functions that are read from a type.
_OF_TYPES: dict[str, Callable[..., Any]] = {
    "from_iterable": itertools.chain.from_iterable,
    "maketrans": str.maketrans,
}
# What `isinstance` takes each name for.
_CLASSES: dict[str, type | tuple[type, ...]] = {
    **{each.__name__: each for each in (bool, int, str, list, tuple, dict, slice)},
    **{each.__name__: each for each in (bytes, complex)},
    "float": (Fraction, float),
    "set": AscendingSet,
    "frozenset": frozenset,
    "collections.Counter": collections.Counter,
    "collections.OrderedDict": collections.OrderedDict,
    "collections.defaultdict": collections.defaultdict,
    "collections.deque": collections.deque,
    **{f"typing.{n.__name__}": n for n in (Iterable, Iterator, Mapping, MutableMapping, Sequence)},
}
# The work of these can be far more than the length of their arguments, so it is paid for first.
_GROW_WITH_A_NUMBER = {"center", "ljust", "rjust", "zfill", "comb", "factorial", "perm", "product"}
_GROW_WITH_A_NUMBER |= {
    "combinations",
    "combinations_with_replacement",
    "expandtabs",
    "permutations",
    "tee",
}
_GO_THROUGH_ALL_PARTS = {"deepcopy", "format", "join", "repr", "str", "sum"}
_COMPARE = {"count", "index", "max", "min", "remove", "sort", "sorted"}
# All others may go through their arguments, and pay for that.
_TAKE_LITTLE_TIME = {"add", "append", "appendleft", "choice", "discard", "get", "isEmpty", "iter"}
_TAKE_LITTLE_TIME |= {
    "isinstance",
    "len",
    "pop",
    "popitem",
    "popleft",
    "read",
    "setdefault",
    "type",
}
_TAKE_LITTLE_TIME |= {"bisect", "bisect_left", "bisect_right", "bool", "heappop", "heappush"}
_EXACT_OPERATORS = {"add": "+", "concat": "+", "sub": "-", "mul": "*", "truediv": "/", "pow": "**"}
_EXACT_OPERATORS |= {"floordiv": "//", "mod": "%", "lshift": "<<", "eq": "==", "ne": "!="}
_EXACT_OPERATORS |= {f"i{n}": f"{s}=" for n, s in _EXACT_OPERATORS.items() if "=" not in s}
_CHARACTERS = re.compile(r"[\t\n -~]*")


@dataclass(frozen=True)
class BuiltIn:
    name: str
    function: Callable[..., Any]
    run: Run
    classes: Any = None

    # `list[int]` does not make it iterable.
    __iter__ = None

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        run, name = self.run, self.name
        run.spend(1)
        if name in ("str", "repr", "isinstance", "type"):
            _check_type_is_known(run, arguments[0] if arguments else "")
        elif name in ("count", "index", "remove") and run.has_core_types:
            _check_one_kind(getattr(self.function, "__self__", None), arguments)
        if name in _GROW_WITH_A_NUMBER:
            for each in (*arguments, *keywords.values()):
                run.spend(max(each, 0) if type(each) is int else 0)
        elif name in _GO_THROUGH_ALL_PARTS:
            arguments = tuple(self._weighed(x) if isinstance(x, Iterator) else x for x in arguments)
            run.reserve(run.weight(arguments))
            if name in ("str", "repr"):
                arguments = with_floats(run, arguments)
        elif name not in _TAKE_LITTLE_TIME:
            # A method's own value is its first argument.
            for each in (getattr(self.function, "__self__", None), *arguments):
                run.weight(each) if name in _COMPARE and _is_nested(each) else run.made(each)
        try:
            result = self.function(*arguments, **keywords)
        except OverflowError as error:
            # Any other overflow is a limit of CPython's, which says nothing about the answer.
            if "infinity" in str(error).lower():
                vars(error)[RAISED] = None
            raise
        is_metered = isinstance(result, Generator | Instance | Metered)
        is_new_iterator = not is_metered and isinstance(result, Iterator)
        return run.metered(result) if is_new_iterator else run.made(result)

    def _weighed(self, items: Iterator[Any]) -> Any:
        """`join` lists its items first. `sum` adds each before the next, which may change it."""
        if self.name == "sum":
            return map(self._paid_for, items)
        return list(items) if self.name == "join" else items

    def _paid_for(self, item: Any) -> Any:
        self.run.reserve(self.run.weight(item))
        return item

    def __repr__(self) -> str:
        """As in the text of a `defaultdict`."""
        return f"<class '{self.name}'>"

    def __or__(self, other: Any) -> "BuiltIn":
        """`int | float`, for `isinstance`."""
        others = other.classes if isinstance(other, BuiltIn) else other or type(None)
        return BuiltIn(self.name, self.function, self.run, (self.classes, others))

    __ror__ = __or__

    def __getitem__(self, _: object) -> "BuiltIn":
        """`list[int]`"""
        if not self.classes:
            raise TypeError(f"`{self.name}` is not subscriptable")
        return self


class Range(Sequence[int]):
    """A `range` that pays for each number, also where a built-in goes through it."""

    def __init__(self, run: Run, numbers: range) -> None:
        self._run, self._numbers = run, numbers

    def __iter__(self) -> Iterator[int]:
        return self._run.metered(self._numbers)

    def __reversed__(self) -> Iterator[int]:
        return self._run.metered(reversed(self._numbers))

    def __len__(self) -> int:
        return len(self._numbers)

    def __bool__(self) -> bool:
        return bool(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        found = self._numbers[index]
        return Range(self._run, found) if isinstance(found, range) else found

    def __contains__(self, value: Any) -> bool:
        return isinstance(value, int | Fraction) and value % 1 == 0 and int(value) in self._numbers

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Range) and self._numbers == other._numbers

    def __hash__(self) -> int:
        return hash(self._numbers)

    def __repr__(self) -> str:
        return repr(self._numbers)


class BuiltIns:
    def __init__(self, run: Run, operators: Operators) -> None:
        self._run, self._operators = run, operators
        # In an `inputs` block: gives a number below its argument.
        self.choose: Callable[[int], int] = _cannot_draw
        found = {
            f"{module.__name__}.{name}".removeprefix("builtins."): getattr(module, name)
            for module, names in _FROM_PYTHON.items()
            for name in names.split()
        }
        found = _CLASSES | found | self._adapted() | self._dms_calls() | self._draws()
        # Each name is here with its module and, unless that would hide another, without it.
        self.names: dict[str, Any] = {"True": True, "False": False, "None": None}
        for full, value in sorted(found.items(), key=lambda item: "." not in item[0]):
            name = full.rpartition(".")[2]
            if callable(value):
                value = BuiltIn(name, value, run, _CLASSES.get(full))
            elif isinstance(value, float) and math.isfinite(value):
                value = Fraction(repr(value))
            self.names[full] = self.names[name] = value

    def method(self, value: Any, name: str) -> BuiltIn:
        if isinstance(value, BuiltIn):
            if name == "fromkeys":
                return BuiltIn(name, value.classes.fromkeys, self._run)
            if name in _OF_TYPES:
                return BuiltIn(name, _OF_TYPES[name], self._run)
            # As in `map(str.lower, words)`.
            return BuiltIn("", lambda first, *rest: self.method(first, name)(*rest), self._run)
        if name in _ADAPTED_METHODS:
            return BuiltIn(name, functools.partial(_ADAPTED_METHODS[name], value), self._run)
        if name == "format":
            return BuiltIn(
                name, functools.partial(_Formatter(self._run, self.format).format, value), self._run
            )
        if name == "format_map":
            formatter = _Formatter(self._run, self.format)
            return BuiltIn(name, functools.partial(formatter.vformat, value, ()), self._run)
        if name not in METHODS:
            raise Undecided(f"the interpreter has no method `{name}`")
        function = getattr(value, name)
        if name in ("join", "replace"):
            function = functools.partial(self._interleaved, function, len(value))
        return BuiltIn(name, function, self._run)

    def format(self, value: Any, layout: str = "") -> str:
        _check_type_is_known(self._run, value)
        self._run.reserve(self._run.weight(value) + sum(map(int, re.findall(r"\d+", layout))))
        is_rounded = isinstance(value, Fraction) and re.search(r"[eEfFgG%]$|\.\d+$", layout)
        return format(float(value) if is_rounded else with_floats(self._run, value), layout)

    def _interleaved(self, function: Callable[..., str], length: int, *arguments: Any) -> str:
        self._run.reserve(length * len(arguments[:2][-1]))
        return function(*arguments)

    def _adapted(self) -> dict[str, Callable[..., Any]]:
        run, operators = self._run, self._operators

        def character(code: int) -> str:
            run.may_fail |= not has_room_for(chr(code))
            return chr(code)

        def hashed(value: Any) -> int:
            """CPython's hash of a text differs from run to run, so this has one of its own.

            A `__hash__` gets CPython's, with which an object finds the text that it equals.
            """
            if sys._getframe(2).f_code.co_name == "__hash__":
                return hash(value)
            if not isinstance(value, str):
                return hash(float(value) if isinstance(value, Fraction) else value)
            return sum(ord(c) * pow(100, n, _PRIME) for n, c in enumerate(value[::-1])) % _PRIME

        def power(base: Any, exp: Any, mod: Any = None) -> Any:
            return operators.power(base, exp) if mod is None else pow(base, exp, mod)

        def rounded(number: Any, ndigits: int | None = None) -> Any:
            run.spend(abs(ndigits or 0))
            return round(number, ndigits)

        def type_of(value: Any) -> Any:
            if isinstance(value, type) or (is_own(value) and not is_own(type(value))):
                raise Undecided("the interpreter has no type of a class or a function")
            if is_own(value) or isinstance(value, BaseException) or value is None:
                return type(value)
            kind = "float" if type(value) is Fraction else type(value).__name__
            return self.names.get(
                kind.removeprefix("Ascending").lower() if "Ascending" in kind else kind
            )

        def quotient_and_remainder(a: Any, b: Any) -> Any:
            if isinstance(a, Instance) or b == 0:
                return divmod(float(a) if Fraction in (type(a), type(b)) else a, b if b else 0)
            return operators.floor_divide(a, b), operators.remainder(a, b)

        def exact(value: Any = 0) -> Any:
            """`float`. A text may spell what no `Ratio` is."""
            if not isinstance(value, str):
                return _exact(value)
            if not math.isfinite(rounded := float(value)) or re.search(r"[eE].?[\d_]{3}", value):
                run.may_fail = True
                return Fraction(repr(rounded)) if math.isfinite(rounded) else rounded
            return Fraction(value.replace("_", ""))

        def is_close(a: Any, b: Any, *, rel_tol: Any = Fraction("1e-9"), abs_tol: Any = 0) -> bool:
            answer = math.isclose(a, b, rel_tol=rel_tol, abs_tol=abs_tol)
            if float in (type(a), type(b)):
                return answer
            return bool(abs(a - b) <= max(rel_tol * abs(a), rel_tol * abs(b), abs_tol))

        symbols = operators.by_symbol()
        return {
            **{f"operator.{name}": symbols[symbol] for name, symbol in _EXACT_OPERATORS.items()},
            "chr": character,
            "divmod": quotient_and_remainder,
            "float": exact,
            "format": self.format,
            "frozenset": AscendingFrozenset,
            "id": _address,
            "int": _whole,
            "isinstance": lambda value, types: isinstance(value, classes_of(types)),
            "issubclass": lambda kind, types: issubclass(classes_of(kind), classes_of(types)),
            "pow": power,
            "range": lambda *ends: Range(run, range(*ends)),
            "round": rounded,
            "type": type_of,
            "sys.setrecursionlimit": lambda _: None,
            "math.fabs": lambda number: _exact(abs(number)),
            "math.pow": lambda base, exponent: operators.power(_exact(base), exponent),
            "hash": hashed,
            "math.prod": lambda xs, start=1: functools.reduce(operators.multiply, xs, start),
            "math.sqrt": Irrational.root,
            "math.log2": functools.partial(Irrational.logarithm, 2),
            "math.log10": functools.partial(Irrational.logarithm, 10),
            "math.copysign": lambda size, sign: _exact(-abs(size) if sign < 0 else abs(size)),
            "math.fmod": lambda a, b: _exact(
                a - b * math.trunc(_exact(a) / b) if b else math.fmod(1, 0)
            ),
            "math.fsum": lambda numbers: sum(numbers, Fraction()),
            "math.isclose": is_close,
            "math.isfinite": lambda number: abs(number) != math.inf,
            "math.isinf": lambda number: abs(number) == math.inf,
            "math.isnan": lambda number: isinstance(number, float) and math.isnan(number),
            "math.modf": lambda number: (_exact(number - int(number)), _exact(int(number))),
        }

    def _dms_calls(self) -> dict[str, Callable[..., Any]]:
        def listed(items: Any) -> Any:
            return digits_of(items) if type(items) is int else items

        def rest(items: Any) -> Any:
            listed(items)[0]
            return items // 10 if type(items) is int else items[1:]

        def prefixed(items: Any, first: Any) -> Any:
            is_text = isinstance(items, str) and isinstance(first, str) and len(first) == 1
            return first + items if is_text else [first, *listed(items)]

        def as_natural(digits: Any) -> int:
            self._run.has_core_types = self._run.has_naturals = True
            return digits if isinstance(digits, int) else number_of(digits)

        return {
            "newList": list,
            "newStack": list,
            "isEmpty": operator.not_,
            "read": lambda items: listed(items)[0],
            "write": lambda items, first: prefixed(rest(items), first),
            "leftShift": rest,
            "rightShift": prefixed,
            "asNat": as_natural,
        }

    def _draws(self) -> dict[str, Callable[..., Any]]:
        def below(count: int) -> int:
            if count <= 0:
                raise ValueError("there is nothing to choose from")
            return self.choose(count)

        def sample(items: Iterable[Any], k: int) -> list[Any]:
            left = list(items)
            return [left.pop(below(len(left))) for _ in range(k)]

        def shuffle(items: list[Any]) -> None:
            items[:] = sample(items, len(items))

        return {
            "random.choice": lambda items: items[below(len(items))],
            "random.randint": lambda low, high: low + below(high - low + 1),
            "random.sample": sample,
            "random.shuffle": shuffle,
        }


def has_room_for(text: str) -> bool:
    """Whether each character is a `Char`."""
    return _CHARACTERS.fullmatch(text) is not None


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(x, list | tuple) for x in value)


def _check_type_is_known(run: Run, value: Any) -> None:
    if run.has_core_types and is_characters(value) and value:
        raise Undecided("a list of characters may be a `Text` here")
    if run.has_unconverted and not isinstance(value, str):
        raise Undecided("a signature may have converted the numbers inside a container")


def _check_one_kind(items: Any, wanted: Sequence[Any]) -> None:
    if isinstance(items, list) and {str, list} <= {*map(type, (*items, *wanted))}:
        raise Undecided("a list of characters may be a `Text` here")


def _cannot_draw(count: int) -> int:
    raise Undecided("only an `inputs` block draws at random")


def _address(value: Any) -> int:
    raise Undecided("an `id` differs from run to run")


def _whole(value: Any = 0, *base: int, **keywords: int) -> int:
    if isinstance(value, str) and len(value) > MOST_BITS // 4:
        raise PastLimit("cells")
    return int(value, *base, **keywords)


def _exact(value: Any) -> Any:
    if isinstance(value, Instance):
        return value.__float__()  # type: ignore[attr-defined]
    return value if isinstance(value, float) else Fraction(value)


def classes_of(types: Any) -> Any:
    """What CPython's `isinstance` takes in place of the source's types."""
    if isinstance(types, tuple):
        return tuple(map(classes_of, types))
    if isinstance(types, type | UnionType):
        return object if types is Instance else types
    if not isinstance(types, BuiltIn) or not types.classes:
        raise Undecided("`isinstance` asks for a type that Python lacks")
    return types.classes


# A `Fraction` stands for a float.
_ADAPTED_METHODS: dict[str, Callable[..., Any]] = {
    "is_integer": lambda number: number % 1 == 0,
}


class _Formatter(string.Formatter):
    """`str.format`, without its access to attributes."""

    def __init__(self, run: Run, format_field: Callable[[Any, str], str]) -> None:
        self._printable, self._format_field = functools.partial(with_floats, run), format_field

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        if "." in field_name:
            raise Undecided("the interpreter reads no attribute in a format")
        return super().get_field(field_name, args, kwargs)

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return super().convert_field(self._printable(value) if conversion else value, conversion)

    def format_field(self, value: Any, format_spec: str) -> str:
        return self._format_field(value, format_spec)
