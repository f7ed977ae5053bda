"""An uncached batch in worker processes: how it ends, when that is not at the end of its file."""

import os
import select
import signal
import subprocess
from functools import partial
from itertools import repeat

import pytest

import lspdsl
from lspdsl.machine.batch import map_in_processes, map_on_machines
from tests.support import cli, command

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    for module in "machine.pool", "cli.running":
        monkeypatch.setattr(f"lspdsl.{module}.thread_count", lambda: 2)


@pytest.mark.parametrize("calls", [0, 2, 50])
def test_the_calls_before_an_unreadable_line_are_answered(built, calls):
    (built.root / "calls").write_bytes(b"Step(1)\n" * calls + b"Step(\xe9)\nStep(2)\n")
    result = cli("run", "--no-cache", "--batch", "calls")
    assert (result.stdout, result.exit_code) == ("2\n" * calls, 1)
    assert f"calls:{calls + 1}: this file is not UTF-8" in result.stderr


@posix_only
def test_a_pipe_that_is_given_by_name_is_answered_call_by_call(built):
    arguments = command("run", "--no-cache", "--batch", "/dev/stdin")
    with subprocess.Popen(arguments, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdin.write(b"Step(1)\n")
        assert select.select([run.stdout], [], [], 60)[0]
        assert run.stdout.readline() == b"2\n"


@posix_only
def test_a_worker_that_is_killed_gives_a_clear_error():
    with pytest.raises(lspdsl.LspError, match="a worker process was killed"):
        list(map_in_processes(signal.raise_signal, [signal.SIGKILL], repeat(1)))


def call_until_killed(call, limits, machine, is_endless):
    while is_endless:
        machine.run(call, limits)


@pytest.mark.parametrize("forks", [True, False])
def test_closing_the_results_stops_the_runs_under_way(built, monkeypatch, forks):
    if not forks:
        monkeypatch.setattr("lspdsl.machine.pool.can_fork", lambda: False)
    build = lspdsl.load(built.folder)
    long_call = build.task_index.call("StepAll", [[1] * 50_000])
    work = partial(call_until_killed, long_call, build.limits)
    chunks = map_on_machines(build.saved, work, [False, True, True])
    assert next(chunks) == [None]
    chunks.close()
