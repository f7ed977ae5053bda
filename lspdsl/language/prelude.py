"""The built-ins: `specs/prelude.yaml` names the library task behind each, and explains its keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from lspdsl.core.yaml_text import load_yaml
from lspdsl.language.modules import PRELUDE


@dataclass(frozen=True)
class Entry:
    # By the family of the first operand, as `module.Task`.
    tasks: Mapping[str, str]
    changes: str = ""
    keeps: int | None = None
    view: str = ""
    is_lazy: bool = False
    by_position: bool = False
    special: str = ""
    prints: bool = False
    is_not_for_deques: bool = False

    @property
    def has_result(self) -> bool:
        return self.changes != "only"


@cache
def entries() -> dict[str, Entry]:
    written = load_yaml(PRELUDE)
    return {
        name: Entry(
            changes=line.pop("changes", ""),
            keeps=line.pop("keeps", None),
            view=line.pop("is", ""),
            is_lazy=line.pop("lazy", False),
            by_position=line.pop("by position", False),
            special=line.pop("special", ""),
            prints=line.pop("prints", False),
            is_not_for_deques=line.pop("no deque", False),
            tasks=line,
        )
        for name, line in written.items()
    }


def entry(name: str, positional: int) -> Entry | None:
    """The built-in for a call with this many positional arguments."""
    return entries().get(f"{name}/{positional}") or entries().get(name)


@cache
def names() -> dict[str, str]:
    """What a spec may call a function or a method, such as `gcd`, and its name in the prelude."""
    # Those before `abs` are operators, or the compiler's own.
    full = [name.partition("/")[0] for name in entries()]
    full = full[full.index("abs") :]
    return {name.partition(".")[2]: name for name in full if name.find(".") > 0} | {
        name: name for name in full
    }
