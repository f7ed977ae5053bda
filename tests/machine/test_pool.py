"""The pool behind `verify`, `data` and `run --batch`, in processes that have no other thread."""

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from textwrap import dedent

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

PREAMBLE = """
import os, signal, threading
from itertools import count, repeat
import lspdsl, lspdsl.machine.pool
from lspdsl.machine.batch import map_in_processes
from lspdsl.verification.workers import started
lspdsl.machine.pool.thread_count = lambda: 2

def is_forked():
    with started([os.getpid]) as wait:
        return wait(os.getpid) != os.getpid()
"""


def script(text):
    return [sys.executable, "-W", "error::DeprecationWarning", "-c", PREAMBLE + dedent(text)]


def printed(text):
    done = subprocess.run(script(text), cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert done.stderr == ""
    return done.stdout.strip()


@pytest.mark.parametrize(
    "use",
    [
        "with started([spin, spin]) as wait: wait(spin)",
        "[*map_in_processes(spin, 'ab', repeat(1))]",
    ],
)
def test_busy_workers_die_with_their_parent(use):
    spin = "def spin(*_):\n    os.write(1, b'%d\\n' % os.getpid())\n    while True: pass\n"
    with subprocess.Popen(script(spin + use), 0, cwd=ROOT, stdout=subprocess.PIPE) as parent:
        workers = [int(parent.stdout.readline()) for _ in range(2)]
        parent.kill()
        # The pipe ends once no worker has it open.
        if not select.select([parent.stdout], [], [], 60)[0]:
            for worker in workers:
                with suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
            pytest.fail("a worker runs on")


def test_a_worker_that_is_killed_halfway_through_its_reply_gives_an_error():
    assert "a worker process was killed" in printed("""
        from multiprocessing.connection import Connection

        def die_in_replying(item):
            def send_a_part(pipe, content):
                os.write(pipe.fileno(), content[:2])
                signal.raise_signal(signal.SIGKILL)

            if item == 3:
                Connection._send = send_a_part

        try:
            [*map_in_processes(die_in_replying, count(), repeat(1))]
        except lspdsl.LspError as error:
            print(error)
    """)


def test_an_error_in_a_job_is_raised_as_it_is():
    found = printed("""
        class Unpicklable(Exception):
            def __reduce__(self): raise TypeError

        def fail(): raise Unpicklable("mine")

        with started([fail, os.getpid]) as wait:
            try:
                wait(fail)
            except Unpicklable as error:
                print(error, wait(os.getpid) != os.getpid())
    """)
    assert found == "mine True"


def test_a_process_with_another_thread_is_not_forked():
    found = printed("""
        print(is_forked(), is_forked())
        os.register_at_fork(before=lambda: print("forked"))
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        print(is_forked(), *map_in_processes(abs, [-1, -2], repeat(2)))
    """)
    assert found == "True True\nFalse [1, 2]"


def test_neither_training_nor_the_progress_display_leaves_a_thread():
    found = printed("""
        from lspdsl.cli.tables import progress_display

        lspdsl.build(text="task Flip(b: Bool) -> Bool: return not b")
        os.environ["FORCE_COLOR"] = "1"
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        with progress_display():
            print(is_forked())
    """)
    assert found == "True"
