"""Cells on the networks: in the run loop, the collector, the manifest and traces."""

from random import Random

import numpy as np
import pytest

import lspdsl
from lspdsl.machine.collector import compact
from lspdsl.machine.vm import _COMPACT
from tests.cells import SPEC, check_with_cells
from tests.support import Project, cli


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("cells"), None).write(SPEC)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lspdsl.compiler.project.check_program", check_with_cells)
        # CPython would run the stand-ins.
        patch.setattr("lspdsl.compiler.build.compare_with_source", lambda *_: None)
        project.build()
    project.specs.rename(project.root / "gone")
    return project.folder


@pytest.mark.parametrize("cache", [True, False])
def test_a_change_is_seen_by_every_name(folder, cache):
    assert lspdsl.load(folder, cache=cache).call("Shared", 3) == [3, 7, 8, 9, 9, 3]


def test_a_ring_outlives_collections_and_lost_cycles_do_not(folder):
    digits = [n * n % 10 for n in range(50_000)]
    # The run makes 10 cells for each digit, and at most 7 of them stay in use.
    build = lspdsl.load(folder, limits=lspdsl.Limits(cells=9 * len(digits)))
    assert build.call("Circle", digits, [0] * 50_003) == [*digits, 0, *digits[:2]][::-1]


def test_a_trace_shows_a_cell_as_its_content_at_that_time(folder):
    lines = cli("run", "--trace", "Shared(3)", "--build", folder).stderr.splitlines()
    assert [line.strip() for line in lines[1:7]] == [
        *("_First([3, 3])", "= 3"),
        *("_Bump(7)", "= 8 (now cell = 8)", "_Bump(8)", "= 9 (now cell = 9)"),
    ]
    ring = cli("run", "--trace", "Circle([1], [])", "--build", folder).stderr
    assert "(now cell = [Link(1, [])])" in ring and "(now cell = ..., to = ...)" in ring


def shape(firsts, rests, roots):
    """The cells that the roots lead to, numbered in the order in which they are met."""
    numbers, order = {}, []

    def number(word):
        if word > 0 and word not in numbers:
            order.append(word)
            numbers[word] = len(order)
        return numbers.get(word, word)

    return list(map(number, roots)), [(number(firsts[c]), number(rests[c])) for c in order]


@pytest.mark.parametrize("is_native", [False, True])
def test_the_collector_keeps_exactly_what_can_be_reached(is_native):
    random = Random(0)
    for size in [*range(2, 40)] * 20:
        firsts = np.int32([0, *(random.randrange(-size // 3, size) for _ in range(1, size))])
        rests = np.int32([0, *(random.choice([0, random.randrange(n)]) for n in range(1, size))])
        stack = np.int32([random.randrange(-1, size) for _ in range(2)])
        before = shape(firsts, rests, stack)
        arrays = firsts, rests, stack, np.zeros(size, np.int32), np.int64([2, size])
        free = (_COMPACT if is_native else compact)(*arrays)
        assert (shape(firsts, rests, stack), free) == (before, 1 + len(before[1]))
