"""Four textbook programs on our uncached networks, and on Percepta's transformer-vm.

PEER is a checkout of transformer-vm that has its `model.bin` and its sparse engine. PYTHON is that
of its environment. CPython's run of `textbook.lsp` checks the answers of both.
"""

import json
import os
import re
import subprocess
import tempfile
import time
import timeit
from copy import deepcopy
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click

import lspdsl
from benchmarks.actions import HERE, TEXTBOOK
from benchmarks.measure import heading, row

SPEC = HERE / "textbook.lsp"
# Writing decimals can take the peer longer than the program, so the timed run leaves that out.
_SILENT = "volatile int result;\n#define print_int(n) (result = (n))\n"


def in_cpython(name: str, arguments: list[Any]) -> object:
    functions: dict[str, Any] = {}
    exec(re.sub(r"(?m)^task ", "def ", SPEC.read_text()), functions)
    return functions[name](*deepcopy(arguments))


def in_c(name: str, arguments: list[Any]) -> str:
    """The arguments are global variables, so that the C compiler cannot work the answer out."""
    lines, given = [f'#include "{SPEC.with_suffix(".c")}"'], []
    for index, value in enumerate(arguments):
        if isinstance(value, list):
            lines.append(f"int x{index}[] = {{{', '.join(map(str, value))}}};")
        elif isinstance(value, str):
            lines.append(f"char x{index}[] = {json.dumps(value)};")
        lines.append(f"int n{index} = {value if isinstance(value, int) else len(value)};")
        given += [f"n{index}"] if isinstance(value, int) else [f"x{index}", f"n{index}"]
    return "\n".join([*lines, f"void compute(const char *_) {{ {name}({', '.join(given)}); }}"])


def on_peer(peer: Path, python: str, source: Path) -> tuple[list[int], int, float]:
    """What it prints, its tokens, and the CPU seconds in which its engine generates them."""
    run = partial(subprocess.run, cwd=peer, check=True, capture_output=True, text=True)
    run(
        [python, "-m", "transformer_vm.compilation.compile_wasm", source, "-o", source.parent / "p"]
    )
    engine = [peer / "build" / "transformer_sparse", "model.bin", source.parent / "p.txt"]
    before = os.times()
    printed = run(engine).stdout
    after = os.times()
    # It reports wall time, of which it had only this share of a core.
    share = (after.children_user - before.children_user) / (after.elapsed - before.elapsed)
    ((tokens, seconds),) = re.findall(r"RAN +(\d+) tok, \d+ ops in ([\d.]+)s", printed)
    output = "".join(re.findall(r"output: (.*)", printed))
    return list(map(int, output.split())), int(tokens), float(seconds) * share


@click.command(help=__doc__)
@click.argument("peer", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.argument("python")
def main(peer: Path, python: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        lspdsl.build(SPEC, Path(folder) / "build")
        build, source = lspdsl.load(Path(folder) / "build", cache=False), Path(folder) / "p.c"
        heading(["Program", "Our actions", "Our time", "Its tokens", "Its time", "Ratio"])
        for name, arguments in TEXTBOOK.items():
            right = in_cpython(name, arguments)
            source.write_text(in_c(name, arguments))
            printed, _, _ = on_peer(peer, python, source)
            if printed != (right if isinstance(right, list) else [right]):
                raise click.ClickException(f"{name}: the peer prints {printed}, and not {right}")
            source.write_text(_SILENT + in_c(name, arguments))
            _, tokens, theirs = on_peer(peer, python, source)
            if (found := build.call(name, *arguments)) != right:
                raise click.ClickException(f"{name}: our networks give {found}, and not {right}")
            call = partial(build.call, name, *arguments)
            ours = median(timeit.repeat(call, timer=time.process_time, repeat=9, number=1))
            times = f"{ours * 1000:.0f} ms", f"{tokens:,}", f"{theirs * 1000:,.0f} ms"
            row(name, f"{build.steps:,}", *times, f"{theirs / ours:.0f}")


if __name__ == "__main__":
    main()
