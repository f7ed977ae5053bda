"""The base of the nodes of both trees."""

from dataclasses import dataclass
from typing import dataclass_transform


@dataclass_transform(eq_default=False, frozen_default=True)
class Tree:
    """Each subclass is a dataclass whose objects compare by identity.

    Only mypy holds them frozen. Doing so in a run would slow down both the import and each node.
    """

    def __init_subclass__(cls) -> None:
        dataclass(cls, eq=False, repr=False)

    def __repr__(self) -> str:
        fields = (f"{name}={value!r}" for name, value in vars(self).items() if name != "span")
        return f"{type(self).__name__}({', '.join(fields)})"
