"""A cache that lives as long as its first argument.

`functools.cache` would keep each module or task alive, and with it the whole checked program.
"""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Protocol, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Owner(Protocol):
    memo: dict[Hashable, Any]


def memoised(function: _Function) -> _Function:
    name = function.__module__, function.__name__

    @wraps(function)
    def remembered(owner: Owner, *arguments: Hashable) -> Any:
        if (key := (name, arguments)) not in owner.memo:
            owner.memo[key] = function(owner, *arguments)
        return owner.memo[key]

    return cast(_Function, remembered)
