"""python -m benchmarks.pasted ROOT [FOLDER...]: how much of their Python builds and agrees.

Each file is taken as it is. It counts as a whole if it imports only what lspdsl has, and has
doctests of which none fails in CPython. It passes if they hold here. A function counts if it has
doctests and annotations that a task can state, and passes if it gives CPython's results on them.

The files are run in CPython too, so they have to be ones that you trust.
"""

import shutil
import sys
import tempfile
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir
from itertools import groupby
from pathlib import Path

import click

import lspdsl
from benchmarks.pasted.functions import (
    functions_in,
    has_a_false_doctest,
    imports_only_what_lspdsl_has,
)
from benchmarks.pasted.judging import (
    AGREES,
    AT_LIMIT,
    DIFFERS,
    File,
    Judged,
    Verdict,
    all_alike,
    judge,
    refusal,
)
from lspdsl.compiler.project import load_project
from lspdsl.core.limits import CACHED_LIMITS, EXAMPLE_LIMITS
from lspdsl.reference.executor import Executor

_FILES_A_BUILD = 20
_LIMITS = lspdsl.Limits(steps=200_000_000, cells=CACHED_LIMITS.cells)


def on_the_spec(file: File) -> Judged:
    def run(task, call, emit):
        return Executor(EXAMPLE_LIMITS, emit).call(task, call.arguments)

    try:
        return judge(file, load_project(file.path), run)
    except lspdsl.SpecError as error:
        return all_alike(file, refusal(error.diagnostics[0]))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1].name
        detail = traceback.format_exc(limit=-3)
        return all_alike(file, Verdict(f"CRASHES: {type(error).__name__} in {place}", detail))


def on_the_networks(files: Sequence[File], scratch: Path) -> Iterator[Judged]:
    """Files of one folder share a build. If that fails, each half of them gets its own."""
    folder = Path(tempfile.mkdtemp(dir=scratch), *files[0].path.absolute().parent.parts[1:])
    folder.mkdir(parents=True)
    for each in files[0].path.parent.glob("*.py"):
        shutil.copy(each, folder)
    spec = folder / "all_of_these.lsp"
    spec.write_text("".join(f"from {each.path.stem} import *\n" for each in files))
    try:
        build = lspdsl.load(lspdsl.build(spec, scratch / "build").saved.folder, limits=_LIMITS)
    except lspdsl.LspError as error:
        if len(files) == 1:
            yield all_alike(files[0], Verdict("the build fails", str(error)))
        else:
            yield from on_the_networks(files[: len(files) // 2], scratch)
            yield from on_the_networks(files[len(files) // 2 :], scratch)
        return
    project = load_project(spec)
    yield from (judge(each, project, lambda _, call, emit: build.run(call, emit)) for each in files)


def judged(paths: Sequence[Path], scratch: Path, is_quick: bool) -> Iterator[Judged]:
    for _, beside in groupby(sorted(paths, key=lambda path: path.parent), lambda path: path.parent):
        waiting = []
        for path in beside:
            is_counted = ">>>" in path.read_text("utf-8") and imports_only_what_lspdsl_has(path)
            is_counted = is_counted and not has_a_false_doctest(path)
            file = File(path, is_counted, list(functions_in(path)))
            if file.is_counted or file.functions:
                found = on_the_spec(file)
                verdicts = [found.whole] * file.is_counted + [*found.functions.values()]
                if is_quick or all(each.outcome not in (AGREES, AT_LIMIT) for each in verdicts):
                    yield found
                else:
                    waiting.append(file)
        for start in range(0, len(waiting), _FILES_A_BUILD):
            yield from on_the_networks(waiting[start : start + _FILES_A_BUILD], scratch)


def print_tally(counts: Counter[str], noun: str) -> None:
    for outcome, count in counts.most_common():
        print(f"{count:5} {count / counts.total():6.1%}  {outcome}")
    print(f"{counts.total():5} {noun}, of which {counts[DIFFERS]} give a different answer\n")


@click.command(help=__doc__)
@click.argument("root", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("folders", nargs=-1)
@click.option("--reference", is_flag=True, help="Run on the specs, and train nothing.")
@click.option("--verbose", is_flag=True, help="Show each file and function that does not agree.")
def main(root: Path, folders: tuple[str, ...], reference: bool, verbose: bool) -> None:
    warnings.simplefilter("ignore")  # Those of the files, and the notes of `build`.
    root = root.resolve()
    sys.path.append(str(root))
    places = [root / each for each in folders or "."]
    paths = sorted(p for each in places for p in (each.rglob("*.py") if each.is_dir() else [each]))
    counts = {"files": Counter[str](), "functions": Counter[str]()}
    # What the files write when they run goes there too.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for found in judged(paths, Path(scratch), reference):
            place = found.file.path.relative_to(root)
            rows = [("files", f"{place}", found.whole)] * found.file.is_counted
            rows += [("functions", f"{place}:{name}", v) for name, v in found.functions.items()]
            for noun, name, verdict in rows:
                counts[noun][verdict.outcome] += 1
                if verdict.outcome == DIFFERS or (verbose and verdict.outcome != AGREES):
                    print(f"{name}: {verdict.outcome}\n{verdict.detail}\n", flush=True)
    for noun, tally in counts.items():
        print_tally(tally, noun)


if __name__ == "__main__":
    main()
