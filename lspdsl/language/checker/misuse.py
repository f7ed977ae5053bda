"""Faults for which Python surely raises a `TypeError` or an `AttributeError`.

Such a fault is reported like any other, unless a `try` above it may be waiting for the exception.
"""

import builtins
from typing import Literal

from lspdsl.core.types import Type
from lspdsl.errors import SpecError
from lspdsl.language.checker.unions import kind_of

Raised = Literal["TypeError", "AttributeError"]


class MisuseError(SpecError):
    raised: Raised = "TypeError"


class NoAttributeError(MisuseError):
    raised: Raised = "AttributeError"


def raised_for(error: SpecError) -> Raised | None:
    return error.raised if isinstance(error, MisuseError) else None


def raised_by(built_in: str) -> Raised:
    """If its first operand is `None`. The name of a method starts with a dot."""
    return "AttributeError" if built_in.startswith(".") else "TypeError"


def error_for(type_: Type, attribute: str, is_special: bool = False) -> type[SpecError]:
    """A misuse if the type lacks it in Python too. `is_special` says that an operator asks."""
    in_python = getattr(builtins, kind_of(type_), None)
    if not in_python or not attribute or hasattr(in_python, attribute):
        return SpecError
    return MisuseError if is_special else NoAttributeError
