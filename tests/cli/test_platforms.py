"""Pipes, signals, Windows, and machines that lack something."""

import errno
import fcntl
import ntpath
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import click
import pytest

from lspdsl.artifact.folder import BuildFolder
from lspdsl.cli import main, options
from tests.support import STEP, cli, command, process

UNTIDY = "task F(d:Digit)->Digit:\n  return d\n"


def status_without_a_reader(*arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        return subprocess.run(command(*arguments), stdout=pipe, stderr=pipe).returncode


def test_fmt_outlives_its_reader(project):
    project.write(a=UNTIDY, b=UNTIDY, c=UNTIDY)
    assert status_without_a_reader("fmt", "--check") == 1
    assert status_without_a_reader("fmt") == 0
    assert cli("fmt", "--check").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["run", "--json", "Tell(0)"], 141),
        (["run", "--batch", "calls.txt"], 141),
        (["data", "runs", "Step"], 141),
        (["check", "missing"], 1),
    ],
)
def test_a_closed_pipe_is_no_success(built, arguments, status):
    Path("calls.txt").write_text("Step(1)\nTell(0)\n")
    assert status_without_a_reader(*arguments) == status


def test_a_page_is_written_without_a_reader(built):
    assert status_without_a_reader("run", "--html", "run.html", "Tell(1)") == 0
    assert "Tell" in Path("run.html").read_text("utf-8")


def wait_for_a_draft(command):
    while command.poll() is None and not any(p.stat().st_size for p in Path("out").glob("*/*")):
        time.sleep(0.01)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_command_leaves_no_unfinished_file(project, stop):
    project.write(STEP)
    with subprocess.Popen(
        command("data", "runs", "Step", "--count", 10**9, "-o", "out/runs.jsonl"),
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as data:
        wait_for_a_draft(data)
        data.send_signal(stop)
    assert data.returncode == 128 + stop
    assert list(Path("out").iterdir()) == []


def test_the_next_writer_removes_the_draft_of_a_killed_one_but_not_of_a_live_one(project):
    project.write(STEP)
    arguments = "data", "runs", "Step", "-o", "out/runs.jsonl"
    pipe = subprocess.PIPE
    with subprocess.Popen(command(*arguments, "--count", 10**9), stdout=pipe) as data:
        try:
            wait_for_a_draft(data)
            assert cli(*arguments).exit_code == 0
            assert len(list(Path("out").iterdir())) == 2
        finally:
            data.kill()
        data.stdout.read()  # Until its workers have gone too.
    assert cli(*arguments).exit_code == 0
    assert [path.name for path in Path("out").iterdir()] == ["runs.jsonl"]


def test_output_is_utf8_whatever_the_locale(project):
    project.write("task Left() -> '←': return '←'")
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert process("run", "--reference", "Left()", env=environment).stdout == "'←'\n"


def test_on_windows_only_paths_are_expanded(project, monkeypatch, capsys):
    project.write("task Echo(text: Text) -> Text: return text\n", other=UNTIDY)
    Path('Echo("2026")').mkdir()
    monkeypatch.setattr(options, "_SHELL_EXPANDS", False)
    monkeypatch.setattr(click.core, "os", type("os", (), {**vars(os), "name": "nt"}))
    monkeypatch.setenv("HERE", str(project.root))
    call = ["run", "--reference", "--specs", "$HERE/spe*", 'Echo("2*6")']
    monkeypatch.setattr(sys, "argv", ["lspdsl", *call])
    main(standalone_mode=False)
    assert capsys.readouterr().out == '"2*6"\n'
    assert cli("fmt", "--check", "specs/*.lsp").stdout == "specs/other.lsp\n"
    assert "matches 2 files" in cli("check", "specs/*.lsp").stderr


def test_every_path_on_the_command_line_is_expanded():
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    commands += main.commands["data"].commands.values()
    paths = [p for each in commands for p in each.params if isinstance(p.type, click.Path)]
    assert {type(each.type) for each in paths} == {options.UserPath}
    assert {type(each) for each in paths if each.nargs == -1} == {options.Paths}


def test_specs_and_build_on_different_drives(built, monkeypatch):
    monkeypatch.setattr(os.path, "relpath", lambda *_: ntpath.relpath("C:\\specs", "D:\\build"))
    assert built.build().call("Step", 1) == 2
    built.write(step="")
    assert f"{built.specs / 'step.lsp'} changed" in cli("run", "Step(1)").stderr


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_without_locks(built, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)
    (built.folder / ".lspdsl-lock").touch()
    with BuildFolder(built.folder).locked(on_wait=pytest.fail):
        assert "delete build/.lspdsl-busy" in cli("build").stderr
    assert cli("build").exit_code == 0


def test_without_libyaml(built):
    script = """if True:
        import sys
        sys.modules["yaml._yaml"] = None
        import lspdsl, yaml
        assert not yaml.__with_libyaml__
        assert lspdsl.load().call("Step", 1) == lspdsl.build().call("Step", 1) == 2
    """
    before = (built.folder / "manifest.yaml").read_bytes()
    subprocess.run([sys.executable, "-c", script], check=True)
    assert (built.folder / "manifest.yaml").read_bytes() == before
