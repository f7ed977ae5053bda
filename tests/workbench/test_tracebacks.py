"""A run that fails or is stopped names the user's lines."""

import pickle
import shutil

import pytest

import lspdsl
from lspdsl.api import compiling
from lspdsl.errors import Place
from lspdsl.workbench.sources import project_of
from tests.support import STEP, cli


@pytest.fixture(scope="module")
def build(pasted):
    return lspdsl.load(pasted / "build", limits=lspdsl.Limits(steps=40_000_000, depth=1000))


def failure(build, *call):
    with pytest.raises(lspdsl.RunError) as raised:
        build.call(*call)
    return raised.value


@pytest.mark.parametrize(
    ("call", "places"),
    [
        (("first", [], 0), [("head", 15), ("first", 23)]),
        # Both are tail calls, which leave nothing on the machine's stack.
        (("first", [], 1), [("head", 15), ("first", 22)]),
        # CPython has no floor under a `Nat`.
        (("drain", 1), [("drain", 35)]),
        (("sink", 0), [("sink", 31)]),
    ],
)
def test_the_lines_are_the_users_innermost_first(build, call, places):
    found = failure(build, *call).places
    assert [(each.function, each.line) for each in found] == places
    assert (found[0].depth > 990) == (call[0] == "sink")
    assert all(each.line == each.last_line and each.file.endswith("pasted.lsp") for each in found)


def test_an_endless_loop_is_named_by_its_lines_and_by_no_task_of_the_library(build):
    error = failure(build, "spin", 2)
    (place,) = error.places
    assert place.function == "spin" and 26 <= place.line <= place.last_line <= 27
    assert str(error) == f"stopped at the limit of 40,000,000 steps\n  {place}"
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_a_failure_too_deep_to_play_again_still_has_its_lines(build, monkeypatch):
    monkeypatch.setattr("lspdsl.workbench.tracebacks._REPLAY_LIMITS", lspdsl.Limits(steps=10))
    found = failure(lspdsl.load(build.saved.folder), "first", [], 50).places
    assert [each[1:4] for each in found] == [(15, 15, "head"), (22, 23, "first")]


def test_the_command_prints_lines_or_without_the_specs_the_tasks(pasted, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(pasted, tmp_path / "copy"))
    message = "error: list index out of range\n"
    lines = "  pasted.lsp:15, in head\n    return xs[0]\n  pasted.lsp:23, in first\n"
    for options in [], ["--reference"]:
        printed = cli("run", "first([], 0)", *options).stderr
        assert printed == f"{message}{lines}    return total + head(xs)\n"
    shutil.move("pasted.lsp", "elsewhere")
    assert cli("run", "first([], 0)").stderr.startswith(f"{message}  in first > head > ")


def test_a_text_goes_by_its_name_and_not_by_its_temporary_folder():
    with compiling._on_disk(compiling.Text("", "cell")) as path:
        for file, shown in (str(path), "cell.lsp"), ("specs/cell.lsp", "specs/cell.lsp"):
            assert compiling.place_as_given(Place(file, 1, 1, "F", "")).file == shown


def test_a_loaded_builds_specs_are_compiled_again_only_after_an_edit(built):
    saved = lspdsl.load().saved
    assert project_of(saved, None) is project_of(saved, None)
    built.write(step=STEP.replace("n + 1", "n + 2"))
    with pytest.raises(lspdsl.BuildError, match="not of the specs"):
        project_of(saved, None)
