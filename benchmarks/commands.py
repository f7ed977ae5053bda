"""The CPU time of each command and Python entry point, on a small and a large input.

python -m benchmarks.commands
"""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont

import lspdsl
from benchmarks.measure import LSPDSL, heading, project_with, row, usage_of
from lspdsl.language.modules import LIBRARY
from lspdsl.workbench import Recorder

_SMALL = """task Count(text: Text, wanted: 'a'..'e') -> Digit:
    count: Digit = 0
    for c in text:
        if c == wanted:
            count = (count + 1) % 10
    return count
"""
_LARGE = "import eval, hanoi, map, mergesort, solve, sort, text\n" + _SMALL
_LEARNT = "import list\n\ntask F(xs: List[Digit]) -> List[Digit]:\n    ...\n" + "".join(
    f"example F({xs}) == {xs[::-1]}\n" for xs in ([], [4], [1, 2], [3, 9, 5], [7, 0, 2, 8])
)
_TEXT = "".join(Random(0).choices("abcde fgh", k=100_000))


def _cpu(*arguments: object) -> str:
    return f"{usage_of(*LSPDSL, *arguments).cpu_seconds:.1f} s"


def _commands(specs: Path, folder: Path, scale: int) -> Iterator[tuple[str, str]]:
    out, build = specs.parent / f"{specs.name}-out", ("--build", folder)
    out.mkdir()

    def run(length: int, *options: object) -> str:
        return _cpu("run", *build, *options, f"Count(\"{_TEXT[:length]}\", 'a')")

    _cpu("check", specs)  # Fills the cache folder.
    yield "`check`", _cpu("check", specs)
    yield "`build`, cold", _cpu("build", specs, *build)
    yield "`build`, with nothing changed", _cpu("build", specs, *build)
    yield "`verify`", _cpu("verify", *build)
    for options in [], ["--no-cache"], ["--json"], ["--reference"]:
        yield f"`{' '.join(['run', *options])}`", run(10 * scale**2, *options)
    yield "`run --trace`", run(10 * scale, "--trace")
    yield "`run --html`", run(10 * scale, "--html", out / "run.html")
    (out / "calls").write_text("Count(\"abracadabra\", 'a')\n" * scale**2)
    yield "`run --batch`", _cpu("run", *build, "--batch", out / "calls")
    yield "`report`", _cpu("report", *build, "-o", out / "report.html")
    for format_ in "keras", "onnx":
        yield f"`export --format {format_}`", _cpu("export", *build, "-o", out, "--format", format_)
    data = "Count", "--specs", specs, "-o", out / "data.jsonl"
    yield "`data runs`", _cpu("data", "runs", *data, "--count", 4 * scale)
    yield "`data episodes`", _cpu("data", "episodes", *data)
    formatted = shutil.copytree(LIBRARY if scale > 1 else specs, out / "specs")
    yield "`fmt`", _cpu("fmt", formatted)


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


def _entry_points(folder: Path, scale: int) -> Iterator[tuple[str, str]]:
    def cpu(work: Callable[[], object]) -> str:
        work()
        start = time.process_time()
        work()
        return f"{(time.process_time() - start) * 1000:,.1f} ms"

    build, recorder = lspdsl.load(folder), Recorder(folder)
    yield "`lspdsl.load`", cpu(lambda: lspdsl.load(folder))
    yield "`Build.call`", cpu(lambda: build.call("Count", _TEXT[: 10 * scale**2], "a"))
    yield "`Recorder`", cpu(lambda: Recorder(folder))
    yield "`Recorder.record`", cpu(lambda: recorder.record("Count", _TEXT[: 10 * scale], "a"))


def _on_their_own_input(root: Path, solver: Path) -> Iterator[tuple[str, str, str]]:
    picture = Image.new("L", (360, 80), 255)
    ImageDraw.Draw(picture).text((20, 15), "738+859", 0, ImageFont.load_default(44))
    picture.save(root / "sum.png")
    yield "`read`", *(_cpu("read", *[root / "sum.png"] * n) for n in (1, 100))
    lines = "738+859", "+".join(["123456789*987654321"] * 100)
    yield "`solve --text`", *(_cpu("solve", "--build", solver, "--text", each) for each in lines)
    specs, _ = project_with(root, "learnt", _LEARNT)
    yield "`learn`", _cpu("learn", specs / "main.lsp"), ""
    yield "`init`", _cpu("init", root / "new"), ""


def main() -> None:
    with TemporaryDirectory() as name:
        root, columns = Path(name), []
        for size, source, scale in ("small", _SMALL, 1), ("large", _LARGE, 100):
            specs, folder = project_with(root, size, source)
            column = dict(_commands(specs, folder, scale))
            column["`server`, after a keystroke"] = _keystroke(specs / "main.lsp")
            columns.append(column | dict(_entry_points(folder, scale)))
        heading(["Command", "Small", "Large"])
        for command in columns[0]:
            row(command, *(column[command] for column in columns))
        for cells in _on_their_own_input(root, folder):
            row(*cells)


if __name__ == "__main__":
    main()
