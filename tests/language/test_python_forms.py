"""Pasted Python gives what CPython gives: on the spec, as lowered, and on the networks."""

from pathlib import Path
from random import Random

import pytest

import lspdsl
from lspdsl.compiler.project import load_project
from lspdsl.language import prelude
from tests.language.cpython import as_lowered, as_spec, in_cpython, in_lspdsl, on_the_spec
from tests.support import ROOT

SOURCE = Path(__file__).with_name("pasted.py").read_text()
CALLS = [
    ("slices", [1, 2, 3, 4, 5], 1, -1),
    ("slices", [1, 2, 3], -7, 9),
    ("slices", [], 0, 0),
    ("changes", [3, -9, 4, 1, 5], 2),
    ("changes", [3, 1], 0),
    ("words", "To be, or not to be"),
    ("words", ""),
    ("roman", "XIV"),
    ("roman", "L"),
    ("components", [(5, 1), (-2, 7), (1, 30)]),
    ("distances", {"a": [("b", 0.5), ("c", 2)], "b": [("c", 0.25)]}, "a"),
    ("heapsort", [5, -1, 12, 5, 0, 7]),
    ("common_subsequence", "banana", "atana"),
    ("paths", 12, 12),
    ("first_repeat", [1, 2, 3, 1, 3], None),
    ("first_repeat", [1, 1], 1),
    ("numbers", -10, 4),
    ("numbers", 1, 3),
    ("numbers", 13, 1),
    ("numbers", 1, 0),
    ("anagrams", "listen", "silent"),
    ("anagrams", "abb", "c"),
    ("merged", [[10, 8], [1, 3], [6, 2]]),
    ("longest_run", [100, 4, 1, 3, 2]),
]


@pytest.fixture(scope="module")
def specs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pasted")
    (folder / "pasted.lsp").write_text(as_spec(SOURCE))
    return folder


@pytest.fixture(scope="module")
def pasted(specs):
    return load_project(specs)


@pytest.fixture(scope="module")
def build(specs):
    return lspdsl.build(specs, specs / "build")


@pytest.mark.parametrize("call", CALLS, ids=str)
def test_it_agrees_with_cpython(pasted, build, call):
    name, *arguments = call
    expected = in_cpython(SOURCE, name, arguments)
    for run in on_the_spec(pasted), as_lowered(pasted), build.run:
        assert in_lspdsl(pasted, run, name, arguments) == expected


def test_a_failure_has_the_users_message_and_functions(build):
    with pytest.raises(lspdsl.RunError, match=r"cannot divide 1 by zero\n.*, in numbers\n"):
        build.call("numbers", 1, 0)


def test_only_the_users_tasks_can_be_called(build):
    assert "visit" not in {task.name for task in build.tasks}
    assert [task.name for task in build.tasks].count("sift") == 1


@pytest.mark.parametrize(
    ("task", "make", "most"),
    [
        # Four times the elements, each with a deeper heap and a longer position.
        ("heapsort", lambda draw, n: [draw.choices(range(100), k=n)], 7),
        ("common_subsequence", lambda draw, n: ["".join(draw.choices("ab", k=n // 10))] * 2, 20),
        ("components", lambda draw, n: [[(i, draw.randrange(n)) for i in range(n)]], 6),
    ],
)
def test_actions_grow_as_the_textbook_says(build, task, make, most):
    steps = []
    for size in 200, 800:
        build.call(task, *make(Random(0), size))
        steps.append(build.steps)
    assert steps[1] < most * steps[0]


def test_only_the_library_tasks_in_use_are_built(project):
    project.write("task Twice(n: Nat) -> Nat:\n    return n + n\n")
    names = {task.name for task in load_project(project.specs).signatures.values()}
    assert {"Twice", "AddNats"} <= names
    assert not {"Reverse", "MulNats"} & names


def test_the_librarys_own_examples_hold():
    from lspdsl.compiler.check import check

    assert check(ROOT / "specs" / "python")[1] > 10


def test_the_manual_names_every_built_in():
    words = {*(ROOT / "docs" / "python-forms.md").read_text().replace("`", " ").split()}
    assert {name.rpartition(".")[2] for name in prelude.names()} - words == set()


def test_a_comparable_task_takes_literals_through_built_ins(project):
    project.write(
        """
task Ordered[T: Comparable](xs: List[T]) -> List[T]: return sorted(xs)
task Top[T: Comparable](xs: List[T]) -> T: return max(xs)
task First[T: Comparable](xs: List[T], a: T) -> T: return xs[0] if a in xs + xs else a
task IsEarly(c: 'a'..'c') -> Bool: return c < 'c'
task Small(n: Nat) -> List[Nat]: return [n + x for x in Ordered([3, 1, 2])]

example Ordered([3, 1, 2]) == [1, 2, 3] and Top([4, 70]) == 70
example Ordered("cab") == "abc" and Ordered(["b", "a"]) == ["a", "b"] and Top("acb") == 'c'
example IsEarly(First("abc", 'b'))
"""
    )
    assert project.build().call("Small", 10) == [11, 12, 13]


def test_a_lambda_without_parameters_follows_a_header_on_its_line(project):
    project.write(
        "def one(): return (lambda: 1)()\ntask F() -> Nat: return one()\nexample F() == 1\n"
    )
    assert lspdsl.check(project.specs).ok
