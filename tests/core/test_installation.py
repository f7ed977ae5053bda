"""A process that outlives an upgrade, on a copy of the package."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

# Stands in for an upgrade: the run loop then gives the opposite answer to `isEmpty`.
UPGRADE = """
import pathlib, lspdsl
path = pathlib.Path(lspdsl.__file__).parent / "machine/kernel.py"
path.write_text(path.read_text().replace("TRUE_WORD if cell == 0", "TRUE_WORD if cell != 0"))
"""
COMPILE = "from lspdsl.machine.vm import ADVANCE; ADVANCE.compile()\n"
CHECK = "import lspdsl; assert lspdsl.check(text='import {}').ok\n"
FINGERPRINT = "from lspdsl.compiler.version import *; print(compiler_fingerprint())\n"


@pytest.fixture
def python(tmp_path):
    for name in "lspdsl", "specs":
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("*.pyc"))
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def run(code):
        command = sys.executable, "-c", code
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run


@pytest.mark.thorough
def test_old_machine_code_is_neither_stored_for_the_new_version_nor_taken_from_it(python):
    loads = "from lspdsl.machine.vm import ADVANCE; print(ADVANCE.load())\n"
    python(f"import lspdsl.machine.vm\n{UPGRADE}{COMPILE}")
    assert python(loads + COMPILE) == ["False"]
    assert python(loads) == ["True"]
    # The same files again, but this process cannot know which ones it has imported.
    assert python(UPGRADE + loads) == ["False"]


def test_nothing_is_stored_after_the_upgrade_under_a_name_from_before_it(python, tmp_path):
    python(CHECK.format("stack"))
    before = set((tmp_path / "cache/lspdsl").iterdir())
    python(CHECK.format("stack") + UPGRADE + CHECK.format("sort"))
    assert set((tmp_path / "cache/lspdsl").iterdir()) == before != set()


@pytest.mark.parametrize("first", ["", FINGERPRINT])
def test_its_builds_claim_to_be_of_neither_version(python, first):
    (old,) = python(FINGERPRINT)
    mixed = python(f"import lspdsl\n{first}{UPGRADE}{FINGERPRINT}")[-1]
    (new,) = python(FINGERPRINT)
    assert len({old, mixed, new}) == 3 and python(FINGERPRINT) == [new]
