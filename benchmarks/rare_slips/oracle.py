"""Finds rare slips and their counterexamples under CPython, with nothing of lspdsl's search.

The programs are Python but for `task`, `property`, `assume` and `enum`. Each slip is run on uniform
random inputs from a small scope: numbers up to 7, the letters `a` and `b`, and up to 8 elements.
"""

import re
import signal
from collections import namedtuple
from collections.abc import Callable, Iterator
from keyword import iskeyword
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, get_args, get_origin

from benchmarks.mutation import slips_in

_DRAWS = 10_000
# A slip is rare if at most this share of the draws show it.
_RARE = 0.03
_ENDLESS_SECONDS = 0.2
_NAME = r"(?<![\w.])[a-z]\w*\b(?![(\w])"


class Slip(NamedTuple):
    path: Path
    number: int
    line: str
    # The shortest arguments that were seen to break the property, as literals.
    counterexample: str


def with_line(path: Path, number: int, line: str) -> str:
    lines = path.read_text("utf-8").splitlines()
    return "\n".join([*lines[:number], line, *lines[number + 1 :], ""])


def rare_slips(path: Path) -> Iterator[Slip]:
    right, random = _property(path.read_text("utf-8")), Random(0)
    types = right.__annotations__.values()
    inputs = [[_drawn(type_, random) for type_ in types] for _ in range(_DRAWS)]
    counted = [each for each in inputs if right(*each) != "assumed"]
    changes = [*((number, line) for _, _, number, line in slips_in(path)), *_more_slips(path)]
    for number, line in dict.fromkeys(changes):
        try:
            failures = _failures(_property(with_line(path, number, line)), counted)
        except Exception:
            # It is ill typed, or does not end.
            continue
        if 0 < len(failures) <= _RARE * _DRAWS:
            yield Slip(path, number, line, min(failures, key=len))


def _more_slips(path: Path) -> Iterator[tuple[int, str]]:
    """A dropped statement, and another variable of the task, or `Leaf`, in the place of one."""
    text = path.read_text("utf-8")
    for task in re.finditer(r"^task .*\n(?: .*\n)+", text, re.MULTILINE):
        words = re.findall(_NAME, re.sub(r"\b(?:task|int|bool|str|list|dict|tuple)\b", "", task[0]))
        names = [name for name in dict.fromkeys(words) if not iskeyword(name)]
        names = [name for name in names if name not in ("match", "case")]
        first = text.count("\n", 0, task.start()) + 1
        for number, line in enumerate(task[0].splitlines()[1:], first):
            if not line.endswith(":"):
                yield number, re.sub(r"\S.*", "pass", line)
            for found in re.finditer(_NAME, line):
                for other in [*names, "Leaf"] if found[0] in names else ():
                    if other != found[0]:
                        yield number, line[: found.start()] + other + line[found.end() :]


def _property(text: str) -> Callable[..., object]:
    text = re.sub(r"^enum .*", "", text, flags=re.MULTILINE)
    text = re.sub(r"^task ", "def ", text, flags=re.MULTILINE)
    text = re.sub(r"^property \w+", "def claim", text, flags=re.MULTILINE)
    text = re.sub(r"assume (.*)", r"if not (\1): return 'assumed'", text)
    node = namedtuple("Node", "left key right")  # type: ignore[name-match]
    names: dict[str, Any] = {"Nat": int, "List": list, "Tree": object, "Leaf": None, "Node": node}
    exec(text, names)
    claim: Callable[..., object] = names["claim"]
    return claim


def _drawn(type_: Any, random: Random) -> Any:
    parts, length = get_args(type_), random.randint(0, 8)
    if type_ is int:
        return random.randint(0, 7)
    if type_ is str:
        return "".join(random.choices("ab", k=length))
    if get_origin(type_) is tuple:
        return tuple(_drawn(part, random) for part in parts)
    if get_origin(type_) is dict:
        return dict(_drawn(tuple[parts], random) for _ in range(length))  # type: ignore[valid-type]
    return [_drawn(parts[0], random) for _ in range(length)]


def _failures(claim: Callable[..., object], inputs: list[list[Any]]) -> list[str]:
    """Stops once the slip is plainly not rare. Raises `TimeoutError` if a run does not end."""

    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, stop)
    failures: list[str] = []
    try:
        for arguments in inputs:
            signal.setitimer(signal.ITIMER_VIRTUAL, _ENDLESS_SECONDS)
            try:
                claim(*[each.copy() if type(each) in (list, dict) else each for each in arguments])
            except (AssertionError, LookupError, ValueError, ArithmeticError):
                failures.append(repr(arguments)[1:-1].replace("'", '"'))
                if len(failures) > _RARE * _DRAWS:
                    break
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return failures
