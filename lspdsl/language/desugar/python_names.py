"""Python's constants and exceptions, and the names that are refused with a cause of their own."""

import builtins
import math
import random
import string
import sys
from fractions import Fraction
from importlib import import_module
from pathlib import PurePath

from lspdsl.core.symbols import truth
from lspdsl.language.desugar.nodes import Builtin, refused
from lspdsl.language.syntax import ast

_ALPHABETS = "digits", "hexdigits", "octdigits", "punctuation", "whitespace"
CONSTANTS: dict[str, str | int | float] = {
    **{f"math.{name}": getattr(math, name) for name in ("pi", "e", "tau", "inf")},
    "sys.maxsize": sys.maxsize,
    **{f"string.{name}": getattr(string, name) for name in _ALPHABETS},
    **{f"string.{name}": text for name, text in vars(string).items() if name.startswith("ascii")},
}
CATCH_A_VALUE_ERROR = "ValueError", "Exception", "BaseException"
# A generator turns the one into the other, which only a handler of either can tell.
TELL_A_STOP = "StopIteration", "RuntimeError"
_IRRATIONAL = {
    *("sqrt", "cbrt", "exp", "log", "log2", "log10", "hypot", "dist", "gamma"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "erf"),
    *("radians", "degrees"),
}
_MODULES = "", "collections", "functools", "itertools", "math", "operator", "string", "sys"
_REFLECTION = "getattr", "setattr", "delattr", "vars", "dir", "globals", "locals", "eval", "exec"


def python_value(name: ast.Name) -> ast.Node | None:
    """What a name of Python's stands for, where the spec has not declared it."""
    span, text = name.span, name.text
    if text in ("True", "False"):
        return ast.Literal(span, truth(text == "True"))
    if text == "None":
        return Builtin(span, text)
    if text == "NotImplemented":
        return Builtin(span, "new exception", (ast.Text(span, "NotImplementedType"),))
    if text == "__name__":
        return ast.Text(span, PurePath(span.source.name).stem)
    if text == "typing.TYPE_CHECKING":
        return ast.Literal(span, truth(False))
    # Without its import, a name such as `e` or `digits` is more likely a slip.
    is_bare = text in ("inf", "pi")
    match next(
        (v for n, v in CONSTANTS.items() if n == text or (is_bare and n.endswith(f".{text}"))),
        None,
    ):
        case str(letters):
            return ast.Text(span, letters)
        case int(number):
            return ast.Literal(span, number)
        case float(number):
            return (
                Builtin(span, "inf")
                if math.isinf(number)
                else ast.Decimal(span, Fraction(repr(number)))
            )
    return unsupported(name)


def is_exception(name: str) -> bool:
    if name.removeprefix("dataclasses.") == "FrozenInstanceError":
        return True
    found = getattr(builtins, name, None)
    return isinstance(found, type) and issubclass(found, BaseException)


def lacking(name: ast.Name) -> ast.Invalid | None:
    """For a name that lspdsl does not know, if Python does."""
    owner, _, last = name.text.rpartition(".")
    if name.text.startswith("random.") and hasattr(random, last):
        title = f"`{name.text}` draws at random"
        return refused(name.span, title, "a task gives one answer: pass the choice in")
    if name.text == "collections.namedtuple":
        title = "`namedtuple` can only be assigned to a name at the top of a file"
        return refused(name.span, title, "move it there")
    if owner in _MODULES and hasattr(import_module(owner or "builtins"), last):
        hint = "the manual lists the built-ins under Python's forms"
        return refused(name.span, f"Python's `{name.text}` is not supported", hint)
    return None


def unsupported(name: ast.Name) -> ast.Invalid | None:
    if name.text in _IRRATIONAL or name.text.removeprefix("math.") in _IRRATIONAL:
        hint = "numbers here are exact; `isqrt(n)` and `int(sqrt(n))` round a root down"
        return refused(name.span, f"`{name.text}` is irrational", hint)
    if name.text in ("print", "input", "open"):
        hint = "return the value" if name.text == "print" else "take the data as an argument"
        if name.text == "print" and not name.span.source.is_python:
            hint += ", or write it with `emit(...)`"
        return refused(name.span, f"there is no input or output, and so no `{name.text}`", hint)
    if name.text in ("property", "staticmethod", "classmethod"):
        title = f"`{name.text}` can only be a decorator"
        return refused(name.span, title, f"write `@{name.text}` above a `def`")
    if name.text in ("bytes", "bytearray", "memoryview", "complex"):
        return refused(name.span, f"the type `{name.text}` is not supported", "use whole numbers")
    if name.text in _REFLECTION:
        hint = "names and types are settled before a run: use `isinstance`, or a dict"
        return refused(name.span, f"`{name.text}` is reflection", hint)
    return None
