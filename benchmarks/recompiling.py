"""Checking, and building with nothing changed, with and without the cache folder. CPU time.

python -m benchmarks.recompiling
"""

import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

from benchmarks.measure import LSPDSL, heading, project_with, row, usage_of
from benchmarks.speed import LEAST
from lspdsl.core.cache import cache_folder
from lspdsl.language.modules import LIBRARY

_BUILT_INS = Path(__file__).with_name("built_ins.lsp").read_text()
_IMPORTS = "import eval, hanoi, map, mergesort, solve, sort, text\n"
_EDIT = 'task Edited():\n    fail "{}"\n'


def _cpu_seconds(*command: object) -> float:
    return usage_of(*command).cpu_seconds


def _forget() -> None:
    """All but the kernels' machine code."""
    for path in cache_folder().iterdir():
        if path.suffix != ".o":
            path.unlink()


def _rebuild_seconds(specs: Path, folder: Path) -> float:
    """Each edit trains one module again, in TensorFlow's process, whose time counts too."""
    command, totals = [*LSPDSL, "build", specs, "--build", folder, "--watch"], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watch:
        watch.stdout.readline()
        processes = [own := psutil.Process(watch.pid), *own.children()]
        for edit in range(8):
            (specs / "edited").write_text(LEAST.replace("no numbers", f"edit {edit}"))
            (specs / "edited").replace(specs / "main.lsp")
            assert b" 1 module trained" in watch.stdout.readline()
            totals.append(sum(sum(each.cpu_times()[:2]) for each in processes))
        watch.terminate()
    return median(after - before for before, after in pairwise(totals))


def main() -> None:
    with TemporaryDirectory() as name:
        root = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(root / "cache")
        build = "build", LIBRARY, "--build", root / "build"
        usage_of(*LSPDSL, *build)
        yardstick = median(_cpu_seconds(sys.executable, "-c", "import tensorflow") for _ in "123")
        print(f"import tensorflow: {yardstick:.2f} s\n")
        specs, _ = project_with(root, "edited", "")
        heading(["Work", "Warm", "Imports", "Cold"])
        for work, command, source in [
            ("`check` of the library", ("check", LIBRARY), ""),
            ("`build` of the library, with nothing changed", build, ""),
            (
                "`check` of a spec that imports 20 modules, after an edit",
                ("check", specs),
                _IMPORTS,
            ),
            ("`check` of 30 lines of built-ins, after an edit", ("check", specs), _BUILT_INS),
        ]:
            _forget()
            times = []
            for edit in range(6):
                (specs / "main.lsp").write_text(source + _EDIT.format(edit))
                times.append(_cpu_seconds(*LSPDSL, *command))
            cold, warm = times[0], median(times[1:])
            row(work, f"{warm:.2f} s", f"{warm / yardstick:.2f}", f"{cold:.2f} s")
        seconds = _rebuild_seconds(*project_with(root, "watched", LEAST))
        work = "`build --watch`, after an edit to a task on `eval`, `sort` and `hanoi`"
        row(work, f"{seconds:.2f} s", f"{seconds / yardstick:.2f}", "")


if __name__ == "__main__":
    main()
