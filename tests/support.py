import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

import lspdsl
from lspdsl.cli import main

ROOT = Path(__file__).resolve().parent.parent


def with_slow(cases, slow):
    """For `parametrize`: the `slow` cases run only with `--thorough`."""
    assert {*slow} <= {*cases}
    return [pytest.param(n, marks=pytest.mark.thorough) if n in slow else n for n in cases]


def cli(*arguments, input=None):
    """Runs a command in this process. An exception that would be a traceback is raised."""
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


def command(*arguments):
    """The command line that runs lspdsl in a process of its own."""
    return [sys.executable, "-m", "lspdsl", *map(str, arguments)]


def process(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


class Project:
    """A folder with `specs/` and `build/` in it."""

    def __init__(self, root, library_folder):
        self.root = root
        self.specs = root / "specs"
        self.folder = root / "build"
        self._library_folder = library_folder
        self.specs.mkdir()

    def write(self, text=None, **modules):
        """Writes `main.lsp`, and a module for each keyword."""
        for name, source in ({"main": text} | modules).items():
            if source is not None:
                (self.specs / f"{name}.lsp").write_text(dedent(source).lstrip("\n"), "utf-8")
        return self

    def settings(self, text):
        (self.specs / "lspdsl.yaml").write_text(dedent(text))
        return self

    def with_library_weights(self):
        """Library modules are then proved and reused, not trained again."""
        shutil.copytree(
            self._library_folder() / "weights", self.folder / "weights", dirs_exist_ok=True
        )
        return self

    def build(self):
        return lspdsl.build(self.specs, self.folder)


# Two small modules with a table, a caller of it, an emit and a failure.
STEP = """
    task Step(n: Digit) -> Digit:
        return (n + 1) % 10
"""
MAIN = """
    import step

    enum Mood = Odd | Even

    task StepAll(xs: List[Digit]) -> List[Digit]:
        match xs:
            case []: return xs
            case [x, *rest]: return [Step(x), *StepAll(rest)]

    task Tell(n: Digit):
        if n == 0:
            fail "zero"
        emit(n, Odd if Step(n) % 2 == 0 else Even)

    example Tell(1) emits [(1, Odd)]

    property NothingIsLost(xs: List[Digit]):
        assert isEmpty(StepAll(xs)) == isEmpty(xs)
"""
