"""The speed of builds and runs. Compare only the figures of one run.

python -m benchmarks.speed [--tracr PYTHON]
"""

import json
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from timeit import timeit

import click

import lspdsl
from benchmarks import plain
from benchmarks.measure import (
    LSPDSL,
    heading,
    import_seconds,
    project_with,
    row,
    seconds_of,
    usage_of,
)
from lspdsl.language.modules import LIBRARY

_NINE = "import add, compare, eval, hanoi, list, mul, sort, stack, string\n"
LEAST = """import eval, hanoi, sort

task Least(xs: List[Nat]) -> Nat:
    if isEmpty(xs):
        fail "no numbers"
    return read(Sort(xs))
"""


def builds(root: Path) -> None:
    import_seconds()
    usage_of(*LSPDSL, "build", LIBRARY, "--build", root / "warm-up")  # Fills the cache folder.
    heading(["Work", "Time"])

    def built(specs: Path, folder: Path) -> float:
        return usage_of(*LSPDSL, "build", specs, "--build", folder).seconds

    specs, folder = project_with(root, "three", LEAST)
    times = {
        "Cold build of `eval`, `sort`, `hanoi` and a task on top": built(specs, folder),
        "Cold build of the nine modules and their imports": built(
            *project_with(root, "nine", _NINE)
        ),
        "Cold build of the whole library": built(LIBRARY, root / "library"),
    }
    command = *LSPDSL, "run", "--build", root / "library", "Add(738, 859)"
    times["`lspdsl run 'Add(738, 859)'` on the whole library"] = seconds_of(
        lambda: usage_of(*command)
    )
    for work, seconds in times.items():
        row(work, f"{seconds:.2f} s")


def against_python(build: lspdsl.Build, uncached: lspdsl.Build) -> None:
    draw = Random(0)
    a, b = (draw.randrange(10**99_999, 10**100_000) for _ in range(2))
    c, d = (draw.randrange(10**299, 10**300) for _ in range(2))
    pile = ()
    for disk in range(1, 21):
        pile = disk, pile
    ours, theirs = deque(maxlen=9), deque(maxlen=9)
    rivals = {
        "`Add` of 100,000 digits": (
            lambda on: on.call("Add", a, b),
            lambda: plain.from_nat(plain.add(plain.to_nat(a), plain.to_nat(b))),
        ),
        "`Mul` of 300 by 300 digits": (
            lambda on: on.call("Mul", c, d),
            lambda: plain.from_nat(plain.mul(plain.to_nat(c), plain.to_nat(d))),
        ),
        "Hanoi with 20 disks": (
            lambda on: (
                on.call("Hanoi", list(range(20, 0, -1)), "X", "Y", "Z", emit=ours.append) or ours
            ),
            lambda: plain.hanoi(pile, "X", "Y", "Z", theirs.append) or theirs,
        ),
    }
    heading(["Work", "Actions", "Uncached", "Cached", "Plain Python"])
    for work, (networks, python) in rivals.items():
        assert networks(build) == python()
        times = (
            seconds_of(lambda n=networks: n(uncached), 1),
            seconds_of(lambda n=networks: n(build)),
        )
        row(
            work,
            f"{build.steps:,}",
            *(f"{each * 1000:,.0f} ms" for each in (*times, seconds_of(python))),
        )


def against_tracr(root: Path, library: lspdsl.Build, python: str | None) -> None:
    """Tracr's network is evaluated in every call, so ours are too."""
    lspdsl.build(Path(__file__).with_name("digit_sort.lsp"), root / "digit-sort")
    sorts = {
        "Bucket sort": (lspdsl.load(root / "digit-sort", cache=False), "SortDigits"),
        "The library's insertion sort": (library, "Sort"),
    }
    heading(["Digits", "Sort", "Time", "Right"])
    for length in 10, 100:
        draw = Random(0)
        inputs = [draw.choices(range(10), k=length) for _ in range(3000 // length)]
        for name, (build, task) in sorts.items():
            right = sum(build.call(task, digits) == sorted(digits) for digits in inputs)
            # Each input is timed once, after the one before it, as Tracr's are.
            seconds = median(timeit(partial(build.call, task, each), number=1) for each in inputs)
            row(length, name, f"{seconds * 1000:.3f} ms", f"{right} of {len(inputs)}")
        if python:
            script = Path(__file__).with_name("tracr_sort.py")
            peer = json.loads(subprocess.check_output([python, script, str(length)]))
            name = f"Tracr's, of {peer['parameters']:,} parameters"
            row(
                length, name, f"{peer['seconds'] * 1000:.3f} ms", f"{peer['right']} of {peer['of']}"
            )
    parameters = sum(each.parameters for each in sorts["Bucket sort"][0].saved.modules.values())
    print(f"\nThe bucket sort has {parameters:,} parameters.")


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    yield
    os.sched_setaffinity(0, allowed)


def uncached_batches(root: Path, folder: Path) -> None:
    draw = Random(0)
    batches = {
        "12,000 sums of 20 digits": ("Add", 12_000, 10**20),
        "800 products of 15 digits": ("Mul", 800, 10**15),
    }
    heading(["Batch file, uncached", "One core", "Two cores"])
    for name, (task, count, bound) in batches.items():
        calls = (f"{task}({draw.randrange(bound)}, {draw.randrange(bound)})" for _ in range(count))
        (root / "calls").write_text("\n".join(calls))
        command = *LSPDSL, "run", "--build", folder, "--no-cache", "--batch", root / "calls"
        times = []
        for cores in 1, 2:
            with on_cores(cores):
                times.append(f"{min(usage_of(*command).seconds for _ in range(2)):.2f} s")
        row(name, *times)


@click.command(help=__doc__)
@click.option("--tracr", help="The Python of an environment that has Tracr.")
@click.option("--build", "folder", type=Path, help="Time only runs, on this build of the library.")
@click.option("--two-cores", is_flag=True, help="Time only what uses both: builds and batches.")
def main(tracr: str | None, folder: Path | None, two_cores: bool) -> None:
    # The plain procedures recurse once for each digit.
    sys.setrecursionlimit(10**6)
    with TemporaryDirectory() as temporary:
        root = Path(temporary)
        if not folder:
            builds(root)
            print()
        folder = folder or root / "library"
        if not two_cores:
            build, uncached = lspdsl.load(folder), lspdsl.load(folder, cache=False)
            with on_cores(1):
                against_python(build, uncached)
                print()
                against_tracr(root, uncached, tracr)
            print()
        uncached_batches(root, folder)


if __name__ == "__main__":
    main()
