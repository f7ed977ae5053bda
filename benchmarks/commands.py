"""The CPU time of each command and Python entry point, on a small and a large input.

python -m benchmarks.commands [PART]...
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
from PIL import Image, ImageDraw, ImageFont

import lspdsl
from benchmarks.cpu_time import cpu_seconds
from benchmarks.measure import LSPDSL, heading, project_with, row, usage_of
from benchmarks.random_specs import draw_specs
from lspdsl.language.modules import LIBRARY
from lspdsl.workbench import Problems, Recorder, episode_tensors
from lspdsl.workbench.export.extras import is_installed

# What was done, and what it took.
Rows = Iterator[tuple[str, str]]

_COUNT = """task Count(text: Text, wanted: 'a'..'e') -> Digit:
    count: Digit = 0
    for c in text:
        if c == wanted:
            count = (count + 1) % 10
    return count
"""
_IMPORTS = "import eval, hanoi, map, mergesort, solve, sort, text\n"
_PROJECT_LINES = 3000
_TOTAL = """def total(numbers: list[int]) -> int:
    return sum(n for n in numbers if n > 0)
"""
_LEARNT = "import list\n\ntask F(xs: List[Digit]) -> List[Digit]:\n    ...\n" + "".join(
    f"example F({xs}) == {xs[::-1]}\n" for xs in ([], [4], [1, 2], [3, 9, 5], [7, 0, 2, 8])
)
_TEXT = "".join(Random(0).choices("abcde fgh", k=100_000))


def _command(*arguments: object) -> str:
    return f"{usage_of(*LSPDSL, *arguments).cpu_seconds:.1f} s"


def _once(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> str:
    start = clock()
    work()
    seconds = clock() - start
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def _warm(work: Callable[[], object]) -> str:
    work()
    return _once(work)


def _spec_project(root: Path, is_large: bool) -> tuple[Path, Path]:
    specs, folder = project_with(root, "specs", _IMPORTS * is_large + _COUNT)
    lines = 0
    for number, source in enumerate(draw_specs(100, seed=0) if is_large else ()):
        if lines < _PROJECT_LINES:
            (specs / f"part{number}.lsp").write_text(source)
            lines += source.count("\n")
    return specs, folder


def project(root: Path, is_large: bool) -> Rows:
    (specs, folder), scale = _spec_project(root, is_large), 100 if is_large else 1
    build = "--build", folder

    def run(length: int, *options: object) -> str:
        return _command("run", *build, *options, f"Count(\"{_TEXT[:length]}\", 'a')")

    _command("check", specs)  # Fills the cache folder.
    yield "`check`", _command("check", specs)
    for form in "core", "lowered":
        yield f"`check --emit {form}`", _command("check", specs, "--emit", form)
    yield "`build`, cold", _command("build", specs, *build)
    yield "`build`, with nothing changed", _command("build", specs, *build)
    yield "`verify`", _command("verify", *build)
    for options in [], ["--no-cache"], ["--json"], ["--reference"]:
        yield f"`{' '.join(['run', *options])}`", run(10 * scale**2, *options)
    yield "`run --trace`", run(10 * scale, "--trace")
    yield "`run --html`", run(10 * scale, "--html", root / "run.html")
    (root / "calls").write_text("Count(\"abracadabra\", 'a')\n" * scale**2)
    yield "`run --batch`", _command("run", *build, "--batch", root / "calls")
    yield "`report`", _command("report", *build, "-o", root / "report.html")
    for format_ in filter(is_installed, ["keras", "onnx", "torch"]):
        options = "-o", root / format_, "--format", format_
        _, seconds, megabytes = usage_of(*LSPDSL, "export", *build, *options)
        # A child's peak is at least this process's memory, so only a large one can be measured.
        memory = f", {megabytes:,.0f} MB" if format_ == "keras" else ""
        yield f"`export --format {format_}`", f"{seconds:.1f} s{memory}"
    data = "Count", "--specs", specs, "-o", root / "data.jsonl"
    yield "`data runs`", _command("data", "runs", *data, "--count", 4 * scale)
    yield "`data episodes`", _command("data", "episodes", *data)
    yield "`fmt`", _command("fmt", shutil.copytree(specs, root / "formatted"))
    yield "`server`, after a keystroke", _keystroke(specs / "main.lsp")
    yield from _entry_points(folder, scale)


def _keystroke(spec: Path) -> str:
    """From an edit to its diagnostics, in a server that has the file open. This is wall time."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*LSPDSL, "server"], **pipes) as server:

        def send(method: str, params: object, **id_: int) -> None:
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id_})
            server.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
            server.stdin.flush()

        def wait_for(version: int) -> None:
            message = {}
            while message.get("params", {}).get("version") != version:
                headers = list(iter(server.stdout.readline, b"\r\n"))
                message = json.loads(server.stdout.read(int(headers[0].split()[1])))

        uri, text, times = spec.as_uri(), spec.read_text(), []
        send("initialize", {"capabilities": {}}, id=1)
        opened = {"uri": uri, "languageId": "lspdsl", "version": 0, "text": text}
        send("textDocument/didOpen", {"textDocument": opened})
        wait_for(0)
        for version in range(1, 6):
            start, edit = time.perf_counter(), [{"text": f"{text}# {version}\n"}]
            document = {"uri": uri, "version": version}
            send("textDocument/didChange", {"textDocument": document, "contentChanges": edit})
            wait_for(version)
            times.append(time.perf_counter() - start)
        server.kill()
    return f"{min(times):.2f} s"


def _entry_points(folder: Path, scale: int) -> Rows:
    build, recorder = lspdsl.load(folder), Recorder(folder)
    short, long = (("Count", _TEXT[: 10 * each], "a") for each in (scale, scale**2))
    yield "`lspdsl.load`", _warm(partial(lspdsl.load, folder))
    yield "`Build.call`", _warm(partial(build.call, *long))
    yield "`Build.show`", _once(partial(build.show, *short))
    yield "`Build.show`, again", _once(partial(build.show, *short))
    yield "`Recorder`", _warm(partial(Recorder, folder))
    yield "`Recorder.record`", _warm(partial(recorder.record, *short))
    if is_installed("torch"):
        yield "`episode_tensors`", _warm(partial(episode_tensors, "Count", build))


def python(root: Path, is_large: bool) -> Rows:
    source = (LIBRARY / "examples/avl_tree.py").read_text() if is_large else _TOTAL
    (file := root / f"{root.name}_program.py").write_text(source)
    name, build = "avl_sort" if is_large else "total", ("--build", root / "build")
    numbers = Random(0).choices(range(10**6), k=10_000 if is_large else 10)
    (root / "call").write_text(f"{name}({numbers})")
    call = "--batch", root / "call"
    _command("check", file)  # Fills the cache folder.
    yield "`check` of a `.py` file", _command("check", file)
    yield "`build`, cold", _command("build", file, *build)
    yield "`verify`", _command("verify", *build)
    yield "`run`", _command("run", *build, *call)
    yield "`run --reference --specs`", _command("run", "--reference", "--specs", file, *call)
    sys.path.append(str(root))
    function = getattr(import_module(file.stem), name)
    yield "`lspdsl.check(function)`", _warm(partial(lspdsl.check, function))
    lspdsl.build(function)  # Starts TensorFlow.
    reseeded = partial(lspdsl.build, function, settings={"seed": 1})
    yield "`lspdsl.build(function)`, with a new seed", _once(reseeded, cpu_seconds)
    yield "`lspdsl.build(function)`, with nothing changed", _once(reseeded)


def circuits(root: Path, is_large: bool) -> Rows:
    task, out = "Between" if is_large else "Parity", root / "circuit"
    yield "`circuit`", _command("circuit", task, "--specs", LIBRARY / "circuits", "--out", out)
    yield "`verify` of a circuit", _command("verify", "--build", out)
    yield "`lspdsl.load_circuit`", _warm(partial(lspdsl.load_circuit, out))
    circuit = lspdsl.load_circuit(out)
    variable, node = next(iter(circuit.variables.items()))
    yield "`Circuit.pairs`", _warm(partial(circuit.pairs, variable, 10**5 if is_large else 10))
    yield "`Circuit.activations`", _once(partial(circuit.activations, node))
    yield "`Circuit.score`", _warm(partial(circuit.score, circuit.nodes))


def problems(_: Path, is_large: bool) -> Rows:
    task, file = ("Dijkstra", "examples/dijkstra.lsp") if is_large else ("Mul", "mul.lsp")
    sizes, count = (8, 1000) if is_large else (2, 10)
    made = partial(Problems, task, LIBRARY / file, sizes=sizes, count=count)
    yield "`Problems`", _warm(made)
    drawn, rows = made(), []
    yield "All its rows", _once(lambda: rows.extend(drawn))
    columns = {name: [vars(each)[name] for each in rows] for name in vars(rows[0])}
    given = columns.pop("prompt"), columns.pop("completion")
    yield "`reward` of them", _once(partial(drawn.reward, *given, **columns))
    yield "`step_reward` of them", _once(partial(drawn.step_reward, *given, **columns))
    Problems(task, LIBRARY / file, count=1).to_dataset()  # Imports `datasets`.
    for format_ in "prompt", "stepwise":
        yield f'`to_dataset("{format_}")`', _once(partial(drawn.to_dataset, format_))


def others(root: Path, is_large: bool) -> Rows:
    picture = Image.new("L", (360, 80), 255)
    ImageDraw.Draw(picture).text((20, 15), "738+859", 0, ImageFont.load_default(44))
    picture.save(root / "sum.png")
    yield "`read`", _command("read", *[root / "sum.png"] * (100 if is_large else 1))
    build = "--build", root.parent / "solver"
    _command("build", LIBRARY / "solve.lsp", *build)
    line = "+".join(["123456789*987654321"] * 100) if is_large else "738+859"
    yield "`solve --text`", _command("solve", *build, "--text", line)
    if not is_large:
        yield "`learn`", _command("learn", project_with(root, "learnt", _LEARNT)[0] / "main.lsp")
        yield "`init`", _command("init", root / "new")


_PARTS = {part.__name__: part for part in (project, python, circuits, problems, others)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(_PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for part in parts or _PARTS:
        with TemporaryDirectory() as root:
            columns = []
            for size in "small", "large":
                Path(root, size).mkdir()
                columns.append(dict(_PARTS[part](Path(root, size), size == "large")))
        heading([part.capitalize(), "Small", "Large"])
        for name in columns[0]:
            row(name, *(column.get(name, "") for column in columns))
        print()


if __name__ == "__main__":
    main()
