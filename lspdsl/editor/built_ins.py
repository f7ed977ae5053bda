"""What a spec can name without declaring it. Python's functions are read from the prelude."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from lspdsl.core.actions import DMS_ARITY
from lspdsl.editor.symbol_info import SymbolInfo, of_declared, one_line
from lspdsl.language import prelude
from lspdsl.language.checker.annotations import PYTHON_TYPE_NAMES
from lspdsl.language.checker.calls import dms_signature
from lspdsl.language.desugar import idioms, python_names
from lspdsl.language.modules import LIBRARY, Loader
from lspdsl.language.names import Declared, declared_in
from lspdsl.language.python_imports import PYTHON_MODULES
from lspdsl.language.syntax import ast

_OWN_TYPES = {
    "Bool": "`true` or `false`.",
    "Digit": "The symbols `0..9`.",
    "Char": "Printable ASCII, tab and newline.",
    "Nat": "A number from zero up, of any size: the list of its digits, lowest first.",
    "Int": "A whole number with a sign, of any size.",
    "Ratio": "An exact fraction, such as `5/4`.",
    "Text": "Another name for `List[Char]`.",
    "List[T]": "A list of any length, held by the DMS. A literal starts with the head.",
    "Stack[T]": "A stack of any depth, held by the DMS. A literal starts with the top.",
    "Dict[K, V]": "Values by their keys, in the order in which the keys were added.",
    "Set[T]": "Distinct values, in no order.",
    "Tuple[A, B]": "Another spelling of `(A, B)`.",
    "Optional[T]": "Another spelling of `T | None`.",
    "Callable[[A], R]": "A function, as a parameter.",
    "Comparable": "Lets a task compare and emit a `T`. It is compiled for each type in use.",
}
_DMS_CALLS = {
    "newList": "An empty list.",
    "newStack": "An empty stack.",
    "isEmpty": "Whether the list or stack has no element.",
    "read": "The first element. If there is none, the run ends with a message.",
    "write": "`xs` with its first element replaced by `x`.",
    "leftShift": "`xs` without its first element.",
    "rightShift": "`xs` with `x` put in front.",
}
# The prelude's families that have another name in Python.
_FAMILIES = {
    "Char": "str",
    "Int": "int",
    "Ratio": "float",
    "List": "list",
    "Array": "list",
    "Table": "dict",
}
_CONSTANTS = {
    "True": "Python's name for `true`.",
    "False": "Python's name for `false`.",
    "None": "The absent value of a `T | None`. Test for it with `is None`.",
    "inf": "Greater than every number.",
    "math.inf": "Greater than every number.",
}


@cache
def types() -> dict[str, SymbolInfo]:
    own = (SymbolInfo(t.partition("[")[0], "type", t, text) for t, text in _OWN_TYPES.items())
    pythons = (
        SymbolInfo(name, "type", name, f"Python's name for `{ours}`.")
        for name, ours in PYTHON_TYPE_NAMES.items()
        if name not in _CONSTANTS and name != ours
    )
    return {each.name: each for each in (*own, *pythons)}


@cache
def values() -> dict[str, SymbolInfo]:
    """By what a spec writes: `len`, `gcd` and `math.gcd`, or `.append` for a method."""
    core = [
        *map(_dms_call, DMS_ARITY),
        SymbolInfo("ord", "task", "ord(c)", "The code of a character.", parameters=("c",)),
        SymbolInfo("chr", "task", "chr(n)", "The character with this code.", parameters=("n",)),
        SymbolInfo("asNat", "task", "asNat(digits)", "The number that these digits spell."),
        SymbolInfo("emit", "task", "emit(a, b, ...)", "Writes one line of output, at once."),
    ]
    constants = _CONSTANTS | {
        name: f"`{value!r}`" for name, value in python_names.CONSTANTS.items()
    }
    library = Loader(LIBRARY, {})
    exceptions = library.library_module("exceptions")
    classes = (
        [each for each in declared_in(exceptions) if each.kind == "class"] if exceptions else []
    )
    return {
        **{each.name.text: of_declared(each) for each in classes},
        **{n: SymbolInfo(_last(n), "task", f"{n}(...)", "As in Python.") for n in idioms.FUNCTIONS},
        **{name: _of_prelude(full, library) for name, full in prelude.names().items()},
        **{
            name: SymbolInfo(_last(name), "constant", full, text)
            for full, text in constants.items()
            for name in (full, _last(full))
        },
        **{each.name: each for each in core},
    }


def members(qualifier: str) -> list[SymbolInfo]:
    """What is written after `math.`, or with no qualifier, after the dot of any value."""
    return [info for name, info in values().items() if name.startswith(f"{qualifier}.")]


def python_module(name: str) -> SymbolInfo | None:
    if name not in PYTHON_MODULES:
        return None
    listed = ", ".join(f"`{info.name}`" for info in members(name))
    text = f"Of Python's module there are {listed}." if listed else ""
    return SymbolInfo(name, "module", f"import {name}", text)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _dms_call(name: str) -> SymbolInfo:
    signature = dms_signature(name)
    parameters = tuple(f"{each}: {type_}" for each, type_ in signature.parameters)
    # The checker's types for an empty list and stack have no spelling.
    shown = str(signature) if parameters else f"{name}() -> {name.removeprefix('new')}[T]"
    return SymbolInfo(name, "task", shown, f"A DMS call. {_DMS_CALLS[name]}", parameters=parameters)


def _of_prelude(name: str, library: Loader) -> SymbolInfo:
    """The tasks behind a name are overloads, unless they are called alike."""
    by_shape: dict[tuple[object, ...], SymbolInfo] = {}
    for family, declared in _tasks_behind(name, library):
        assert isinstance(declared.node, ast.Task)
        # The library's types say how a value is held, which is no concern of the caller's.
        written = declared.node.parameters[name.startswith(".") :]
        parameters = tuple(map(_untyped, written))
        owner = _FAMILIES.get(family, family) if family != "any" and name.startswith(".") else ""
        info = of_declared(declared)
        by_shape.setdefault(
            (owner, *(each.default is None for each in written)),
            replace(
                info,
                name=_last(name),
                signature=f"{owner}{name}({', '.join(parameters)})",
                documentation=info.documentation or "As in Python.",
                parameters=parameters,
            ),
        )
    first, *others = by_shape.values()
    return replace(first, overloads=tuple(others))


def _tasks_behind(name: str, library: Loader) -> Iterator[tuple[str, Declared]]:
    for key, entry in prelude.entries().items():
        if key.partition("/")[0] == name:
            for family, qualified in entry.tasks.items():
                module_name, _, task = qualified.partition(".")
                module = library.library_module(module_name)
                for declared in declared_in(module) if module else ():
                    if declared.kind == "task" and declared.name.text == task:
                        yield family, declared


def _untyped(parameter: ast.Parameter) -> str:
    default = f"={one_line(parameter.default)}" if parameter.default else ""
    return parameter.name.text + default.replace("=Absent", "=...")
