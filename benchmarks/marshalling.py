"""Large values into and out of the Python API. Times are CPU seconds.

python -m benchmarks.marshalling
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

import lspdsl
from benchmarks.measure import heading, project_with, row
from lspdsl.core.columns import CollectorPaused

_SPEC = """
import add

enum Shape = Point(Nat, Nat) | Label(Text, Digit)

task Digits(xs: List[Digit]) -> List[Digit]: return xs
task Numbers(xs: List[Nat]) -> List[Nat]: return xs
task Texts(xs: List[Text]) -> List[Text]: return xs
task Shapes(xs: List[Shape]) -> List[Shape]: return xs

task AddLists(a: List[Digit], b: List[Digit], carry: 0..1 = 0) -> List[Digit]:
    match a, b:
        case [x, *xs], [y, *ys]:
            digit, high = AddDigits(x, y, carry)
            return [digit, *AddLists(xs, ys, high)]
        case _, _: return [1] if carry == 1 else []
"""


def linked(items: list[int]) -> tuple:
    cell = ()
    for item in reversed(items):
        cell = item, cell
    return cell


def add_plainly(a: list[int], b: list[int]) -> list[int]:
    """`AddLists` as one loop over linked cells."""
    xs, ys, carry, digits = linked(a), linked(b), 0, []
    while xs and ys:
        (x, xs), (y, ys) = xs, ys
        carry, digit = divmod(x + y + carry, 10)
        digits.append(digit)
    return [*digits, 1] if carry else digits


def least_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(build: lspdsl.Build, repeats: int) -> None:
    draw = Random(0)
    numbers = [draw.randrange(10**6) for _ in range(10**6)]
    shapes = [
        lspdsl.Record("Point", n, n // 7) if n % 2 else lspdsl.Record("Label", f"n{n}", n % 10)
        for n in numbers[: 10**5]
    ]
    inputs = {
        "A million digits": ("Digits", [n % 10 for n in numbers]),
        "A million numbers below a million": ("Numbers", numbers),
        "100,000 texts of 20 characters": ("Texts", [f"{n:20}" for n in numbers[: 10**5]]),
        "100,000 records": ("Shapes", shapes),
    }
    heading(["In and out", "Time"])
    for name, (task, given) in inputs.items():
        assert build.call(task, given) == given
        row(name, f"{least_seconds(partial(build.call, task, given), repeats):.3f} s")
    for call in ("AddDigits", 3, 4, 0), ("Add", 738, 859):
        seconds = least_seconds(lambda c=call: [build.call(*c) for _ in range(2000)], repeats)
        row(f"`{call[0]}{call[1:]}`", f"{seconds / 2000 * 1e6:.0f} µs")
    a, b = (draw.choices(range(10), k=10**5) for _ in range(2))
    assert build.call("AddLists", a, b) == add_plainly(a, b)
    ours = least_seconds(partial(build.call, "AddLists", a, b), 5 * repeats)
    with CollectorPaused():  # As it is during a call.
        plain = least_seconds(partial(add_plainly, a, b), 5 * repeats)
    row("The cached sum of two lists of 100,000 digits", f"{ours:.3f} s")
    row("The same as a Python loop over linked cells", f"{plain:.3f} s")


@click.command(help=__doc__)
@click.option("--repeats", default=3)
def main(repeats: int) -> None:
    with TemporaryDirectory() as root:
        measure(lspdsl.build(*project_with(Path(root), "values", _SPEC)), repeats)


if __name__ == "__main__":
    main()
