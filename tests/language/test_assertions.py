"""Properties, examples and `inputs` blocks see what a task does to its arguments."""

from textwrap import indent

import pytest

import lspdsl
from lspdsl.compiler.check import check
from lspdsl.compiler.project import load_project
from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.reference.executor import ClaimError, Executor
from tests.language.cpython import as_spec, in_cpython

TASKS = """
PAIR = [1, 2]
ZEROS = [0] * 2

def push(xs: list[int]) -> int:
    xs.append(7)
    return len(xs)

def flip(xs: list[int]) -> list[int]:
    xs.reverse()
    return xs

def push_twice(xs: list[int]) -> None:
    push(xs)
    push(xs)

def spoil(xs: list[int]) -> int:
    xs.append(7)
    xs = [0]
    return len(xs)

"""
LOUD = "task loud(xs: list[int]):\n    xs.append(7)\n    emit(len(xs))\n\n"


def spec_of(text):
    return as_spec(TASKS) + LOUD + text + "\n"


def as_property(body):
    return "property P(d: 0..1):\n" + indent(f"xs = [d, 5]\n{body}", "    ")


@pytest.mark.parametrize(
    ("steps", "value"),
    [
        ("n = push(xs)", "len(xs)"),
        ("flip(xs)", "xs[0] + xs[0]"),
        ("push_twice(xs)", "len(xs)"),
        ("pass", "len(xs) + push(xs) * len(xs)"),
        ("push(list(xs))", "len(xs)"),
        ("g = [xs[:]]\npush(g[0])", "len(g[0])"),
        ("def g(): return push(xs)\ng()", "len(xs)"),
        ("ys = [push(xs) for _ in range(3)]", "ys[2]"),
        ("spoil(xs)", "len(xs)"),
        ("ys = xs\npush(xs)", "len(ys)"),
    ],
)
def test_a_property_sees_a_change(project, steps, value):
    source = TASKS + "def f(d):\n" + indent(f"xs = [d, 5]\n{steps}\nreturn {value}", "    ")
    expected = in_cpython(source, "f", [0])
    project.write(spec_of(as_property(f"{steps}\nassert {value} != {expected}")))
    (module,) = load_project(project.specs).program.own
    with pytest.raises(ClaimError):
        Executor(EXAMPLE_LIMITS).try_property(module.properties[0], [0])


def test_a_property_sees_a_change_by_the_call_that_emits(project):
    project.write(spec_of(as_property("assert loud(xs) emits [3]\nassert len(xs) == 3")))
    (module,) = load_project(project.specs).program.own
    Executor(EXAMPLE_LIMITS).try_property(module.properties[0], [0])


@pytest.mark.parametrize(
    "claim",
    [
        "push(PAIR) == 3 and len(PAIR) == 3",
        "push(ZEROS) == 3 and len(ZEROS) == 3",
        "PAIR == flip(PAIR)",
        "push(PAIR) == 3 and loud(PAIR) emits [4]",
        "push(flip(PAIR)[len(PAIR)] * PAIR) fails",
        "[push(xs) + len(xs) for xs in [[1]]] == [4]",
    ],
)
def test_an_example_sees_a_change(project, claim):
    project.write(spec_of(f"example {claim}"))
    assert check(project.specs)[1] == 1


def test_examples_that_see_a_change_build(project):
    claims = "push(PAIR) == 3 and len(PAIR) == 3", "push(ZEROS) == 3", "PAIR == flip(PAIR)"
    build = project.write(spec_of("\n".join(f"example {each}" for each in claims))).build()
    assert build.call("push", [1]) == 2


def test_a_property_may_pass_a_copy_to_a_task_that_widens_it(project):
    task = "task halve(xs: list[int]) -> list[float]:\n    xs[0] /= 2\n    return xs\n\n"
    project.write(task + as_property("assert halve(list(xs))[0] * 2 == xs[0]") + "\n")
    (module,) = load_project(project.specs).program.own
    Executor(EXAMPLE_LIMITS).try_property(module.properties[0], [1])


def test_each_example_starts_with_the_constants_as_written(project):
    examples = "push(PAIR) == 3", "flip(PAIR) == [2, 1]", "push(ZEROS) == 3", "loud(PAIR) emits [3]"
    project.write(spec_of("\n".join(f"example {each}" for each in examples)))
    assert check(project.specs)[1] == 4


def test_an_inputs_block_sees_a_change(project):
    body = "xs = [n]\npush(xs)\nassert len(xs) == {}\nreturn xs"
    block = "inputs flip(n: Nat):\n" + indent(body, "    ")
    project.write(spec_of(block.format(2)))
    check(project.specs)
    project.write(spec_of(block.format(1)))
    with pytest.raises(lspdsl.SpecError):
        check(project.specs)


@pytest.mark.parametrize(
    "text",
    [
        'task f(n: int):\n    assert (n > 0, "positive")',
        'task f(n: int):\n    def g(): assert(n > 0, "positive")\n    g()',
        'property P(d: Digit):\n    assert (d > 0, "positive")',
        'property P(d: Digit):\n    assume (d > 0, "positive")\n    assert d',
        'example (1 > 2, "greater")',
    ],
)
def test_a_tuple_cannot_be_asserted(project, text):
    project.write(text + "\n")
    with pytest.raises(lspdsl.SpecError) as error:
        check(project.specs)
    (fault,) = error.value.diagnostics
    assert "always true" in fault.title
