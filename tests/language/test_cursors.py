"""Loops that stop early, and the ends of a dict: what they give, and what they cost in actions."""

import pytest

from lspdsl.compiler.project import load_project
from lspdsl.core.cells import to_value
from lspdsl.core.marshalling import fit_call, to_python
from lspdsl.ir.interpreter import Interpreter, tasks_by_id
from lspdsl.verification.termination.analysis import Termination

# Each makes a container of `size` elements, and then uses its first few `rounds` times.
SOURCE = """
from collections import OrderedDict

def of_a_list(size: int, rounds: int) -> int:
    xs, total = [i % 7 for i in range(size)], 0
    for i in range(rounds):
        xs[1] += 1
        for x in xs:
            if x == 0:
                continue
            total += x
            if x == 3:
                break
        else:
            total = -1
    return total

def of_a_dict(size: int, rounds: int) -> int:
    d, total = {i: i % 7 for i in range(size)}, 0
    for i in range(rounds):
        for key, value in d.items():
            total += key * value
            if value == 3:
                break
    return total

def at_both_ends(size: int, rounds: int) -> int:
    d, total = OrderedDict((i, i) for i in range(size)), 0
    for i in range(rounds):
        for key in d:
            del d[key]
            break
        d.pop(i + 3, 0)
        d[size + 2 * i] = d[size + 2 * i + 1] = key_of_last = d.popitem()[0]
        total = (7 * total + key_of_last + d.popitem(last=False)[0]) % 1000
        d[-i] = i
    return total
"""
NAMES = ["of_a_list", "of_a_dict", "at_both_ends"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    (path := tmp_path_factory.mktemp("cursors") / "main.py").write_text(SOURCE)
    return load_project(path)


def actions(project, name, *arguments):
    """The run has to give what CPython does."""
    exec(SOURCE, functions := {})
    signature = project.signatures[f"main.{name}"]
    run = Interpreter(tasks_by_id(project.modules), fit_call(signature, arguments, ()))
    *others, (_, last) = run.steps()
    result = to_python(to_value(last.operands[0], 100), signature.results[0])
    assert result == functions[name](*arguments)
    return len(others)


@pytest.mark.parametrize("name", NAMES)
def test_the_cost_does_not_go_by_the_length(project, name):
    small, large = (actions(project, name, n, 6) - actions(project, name, n, 1) for n in (25, 95))
    assert large <= 1.25 * small


def test_a_dict_keeps_its_order_as_it_shrinks_and_grows(project):
    actions(project, "at_both_ends", 24, 18)


def test_such_a_loop_is_shown_to_end(project):
    analysis = Termination(project.program)
    tasks = (task for task in project.tasks if task.signature.name in NAMES[:2])
    assert {analysis.obstacle(task) for task in tasks} == {None}
