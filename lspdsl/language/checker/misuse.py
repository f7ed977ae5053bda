"""Faults for which Python surely raises a `TypeError` or an `AttributeError`.

Such a fault is reported like any other, unless a `try` above it may be waiting for the exception.
"""

import builtins
import collections
from collections.abc import Callable, Sequence
from inspect import Signature, signature
from typing import Literal

from lspdsl.core.types import Type
from lspdsl.errors import Span, SpecError
from lspdsl.language.checker.unions import kind_of

Raised = Literal["TypeError", "AttributeError", "FrozenInstanceError"]


class MisuseError(SpecError):
    raised: Raised = "TypeError"


class NoAttributeError(MisuseError):
    raised: Raised = "AttributeError"


class FrozenError(MisuseError):
    raised: Raised = "FrozenInstanceError"


def raised_for(error: SpecError) -> Raised | None:
    return error.raised if isinstance(error, MisuseError) else None


def raised_by(built_in: str) -> Raised:
    """If its first operand is `None`. The name of a method starts with a dot."""
    return "AttributeError" if built_in.startswith(".") else "TypeError"


def python_type(kind: str) -> type | None:
    return getattr(builtins, kind, None) or getattr(collections, kind, None)


def error_for(type_: Type, attribute: str, is_special: bool = False) -> type[SpecError]:
    """A misuse if the type lacks it in Python too. `is_special` says that an operator asks."""
    in_python = python_type(kind_of(type_))
    if not in_python or not attribute or hasattr(in_python, attribute):
        return SpecError
    return MisuseError if is_special else NoAttributeError


def check_method(span: Span, name: str, kinds: Sequence[str], keywords: Sequence[str]) -> None:
    """Asks CPython whether a container has it. `kinds` are of the container and the arguments."""
    kind, *others = kinds
    method = getattr(python_type(kind), name, None)
    if not method:
        hint = "make it a `deque`" if hasattr(collections.deque, name) and kind == "list" else ""
        raise NoAttributeError.at(span, f"a `{kind}` has no method `{name}`", hint or "convert it")
    if kind == "str" and "list" in others and name not in ("join", "translate"):
        raise MisuseError.at(span, f"`{name}` of a text cannot take a list", "give it a text")
    try:
        _signature(method).bind(*kinds, **dict.fromkeys(keywords))
    except TypeError as error:
        title = f"`{name}` of a `{kind}` cannot take these arguments"
        raise MisuseError.at(span, title, str(error)) from None


def _signature(method: Callable[..., object]) -> Signature:
    try:
        return signature(method)
    except ValueError:  # Those that state none take no keywords.
        return signature(lambda *arguments: None)
