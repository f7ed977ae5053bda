"""Rare slips are found and shrunk, and a verdict says how much was tried. Nothing is trained."""

from ast import literal_eval
from random import Random

import pytest

from lspdsl.compiler.project import load_project
from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.types import NAT, ListType, tuple_type
from lspdsl.errors import RunError
from lspdsl.reference.executor import Executor
from lspdsl.verification.generators import generate
from lspdsl.verification.properties import PropertyCheck, budget_for
from lspdsl.verification.sampling import Sampler
from lspdsl.verification.subjects import Suite
from lspdsl.verification.workers import started
from tests.support import ROOT, cli


def result_of(project, source):
    loaded = load_project(project.write(source).specs)
    (property_,) = loaded.program.modules["main"].properties
    suite = Suite(loaded.program.own, loaded.input_blocks)
    check = PropertyCheck(property_, suite, budget_for(1, None))
    with started(check.jobs) as wait:
        return check.result(list(map(wait, check.jobs)))


RARE_SLIPS = {
    "one of a thousand": (
        "property P(a: Digit, b: Digit, c: Digit): assert not (a == 4 and b == 8 and c == 6)",
        {"a": "4", "b": "8", "c": "6"},
    ),
    "past a length": (
        "property P(text: Text): assert len(text[:24]) == len(text)",
        {"text": f'"{"a" * 25}"'},
    ),
    "a size in the hundreds": (
        "property P(xs: List[Bool]): assert len(xs) // 12 // 12 == 0",
        {"xs": f"[{', '.join(['false'] * 144)}]"},
    ),
    "next to a constant": ("property P(n: Nat): assert n - 1 != 7319", {"n": "7320"}),
    "a text that it matches": (
        'property P(text: Text): assert "end;" not in text',
        {"text": '"end;"'},
    ),
    "a shared element": (
        "property P(keys: List[Nat], key: Nat): assert key < 100 or key not in keys",
        None,
    ),
    "a run of equal characters": (
        """
        property P(text: Text):
            run, last = 0, ' '
            for c in text:
                run, last = run + 1 if c == last else 1, c
                assert run // 4 < 3
        """,
        None,
    ),
    "one branch after another": (
        """
        task Depth(text: Text) -> Digit:
            if len(text) > 4 and text[0] == '<':
                if text[1] == 'q':
                    if text[2] == '!':
                        if text[3] == '7':
                            return 4
            return 0

        property P(text: Text): assert Depth(text) == 0
        """,
        {"text": '"<q!7a"'},
    ),
}


@pytest.mark.parametrize("name", RARE_SLIPS)
def test_a_rare_slip_is_found_and_shrunk(project, name):
    source, smallest = RARE_SLIPS[name]
    result = result_of(project, source)
    assert result.verdict == "false"
    assert result.counterexample == smallest or not smallest


def test_few_combinations_are_all_tried(project):
    source = (
        "enum E = A | B(Digit)\nproperty P(e: E, n: 0..299):\n assume n > 0\n assert n * n >= n"
    )
    result = result_of(project, source)
    assert (result.verdict, result.inputs) == ("proved", 11 * 299)


def test_an_input_that_is_stopped_spoils_the_proof(project):
    source = """
        task Climb(n: Nat) -> Nat: return Climb(n + 1) if n >= 9 else n
        property P(n: Digit): assert Climb(n) == n
    """
    result = result_of(project, source)
    assert (result.verdict, result.inputs, result.stopped) == ("tested", 9, 1)


def test_other_properties_are_tried_on_thousands_of_inputs(project):
    result = result_of(project, "property P(a: Nat, b: Nat): assert a + b >= a")
    assert result.verdict == "tested" and result.inputs >= 2_000


def test_an_assume_that_never_holds_is_a_fault(project):
    result = result_of(project, "property P(n: Nat):\n assume n + 1 == 0\n assert n == n")
    assert result.verdict == "untested" and "never holds" in result.fault.title


PICK = """
    task Pick(xs: List[Nat], i: Nat) -> Nat:
        return xs[i]

    inputs Pick(size: Nat):
        xs = sample(range(1000), size)
        shuffle(xs)
        return xs, randint(0, size - 1)
"""


def test_a_property_that_hands_its_parameters_to_a_task_gets_that_tasks_inputs(project):
    source = (
        PICK
        + "\n    property P(i: Nat, n: Digit, xs: List[Nat]): assert xs.index(Pick(xs, i)) == i"
    )
    result = result_of(project, source.replace("1000", "300"))
    assert result.verdict == "tested" and result.inputs > 20


def test_a_counterexample_from_a_block_is_shrunk_and_still_valid(project):
    source = """
        property P(xs: List[Nat], i: Nat): assert xs[i] < 40 or i < 2

        inputs P(size: Nat):
            return [randint(10, 99) for _ in range(size)], choice(range(size))
    """
    xs, i = map(literal_eval, result_of(project, source).counterexample.values())
    assert i >= 2 and xs == [10] * i + [40]


def test_a_block_adds_nothing_to_what_is_trained(project):
    with_block = load_project(project.write(PICK).specs).signatures
    assert with_block == load_project(project.write(PICK.partition("inputs")[0]).specs).signatures


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("inputs Pick", "inputs Pik", "no task or property `Pik`"),
        ("(size: Nat)", "(size: Text)", "takes one number"),
        ("return xs, randint(0, size - 1)", "return xs, 'a'", "expected Nat"),
        ("randint(0, size - 1)", "randint(size, 0)", "randint has no number to choose from"),
        ("return xs[i]", "return choice(xs)", "only an `inputs` block can draw at random"),
        (
            "return xs[i]",
            "return any_of(xs)\n\n    def any_of(xs):\n        return choice(xs)",
            "only an `inputs` block can draw at random",
        ),
    ],
)
def test_check_names_a_fault_in_a_block(project, old, new, message):
    project.write(PICK.replace(old, new))
    assert message in cli("check").stderr


@pytest.mark.parametrize("folder", ["specs", "specs/examples"])
def test_the_shipped_blocks_draw_inputs_that_their_tasks_answer(folder):
    project, random, executor = load_project(ROOT / folder), Random(0), Executor(EXAMPLE_LIMITS)
    for task in (task for module in project.program.own for task in module.tasks):
        if block := project.input_blocks.get((task.signature.id.origin, task.signature.name)):
            failures = 0
            for size in range(1, 9) if task.signature.is_public else ():
                arguments = generate(block, executor, size, random.randrange)
                try:
                    executor.call(task, arguments)
                except RunError:
                    failures += 1
            assert failures <= 2, task.signature.id
    assert len(project.input_blocks) >= 10


def test_drawn_and_mutated_sets_and_dicts_have_no_repeats():
    types = [ListType(NAT, "Set"), ListType(tuple_type(NAT, NAT), "Dict")]
    sampler = Sampler(Random(0), largest_number=5)
    values = sampler.values(types, 9)
    for _ in range(300):
        elements, pairs = values = sampler.mutated(values, types, {})
        assert len({*map(repr, elements)}) == len(elements)
        assert len({repr(key) for _, key, _ in pairs}) == len(pairs)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("any(rows[i][i - i] == Corner(rows) for i in range(len(rows)))", "tested"),
        ("Corner(rows) == rows[1][0]", "false"),
    ],
)
def test_a_block_draws_anew_at_each_call_of_another_modules_def(project, claim, verdict):
    project.write(draw="def digits(n): return sample(range(10), n)\ndef unused(n): return n")
    source = f"""
        import draw
        task Corner(rows: List[List[Nat]]) -> Nat: return rows[0][0]
        inputs Corner(size: Nat): return [digits(3), digits(3)]
        property P(rows: List[List[Nat]]): assert {claim}
    """
    assert result_of(project, source).verdict == verdict
