"""Specs are held against their source: no false alarm, no crash, and no claim beyond the runs."""

import json

import pytest

import lspdsl
from lspdsl.compiler import comparison, testing
from lspdsl.language.checker import conditions, truth
from lspdsl.machine.vm import Machine
from lspdsl.reference.executor import Executor
from lspdsl.verification.examples import OUR_FAULT
from tests.support import MAIN, STEP, cli
from tests.verification.comparing import tried

RIGHT_SPECS = {
    "records": """
        enum Tree[T] = Leaf | Node(Tree[T], T, Tree[T])
        task F(tree: Tree[Digit], x: Digit) -> Tree[Digit]:
            match tree:
                case Leaf: return Node(Leaf, x, Leaf)
                case Node(left, y, right) if x < y: return Node(F(left, x), y, right)
                case Node(left, y, right): return Node(left, y, F(right, x))
    """,
    "a record keeps a list as it was": """
        enum Box = B(List[Nat])
        task F(xs: List[Nat], other: Box) -> (Box, Box):
            box = B(xs)
            xs.append(1)
            match other:
                case B(ys): ys.append(1)
            return box, other
    """,
    "the library's lists are values": """
        import list
        task F(xs: List[Nat]) -> List[Nat]:
            ys = Concat([], xs)
            ys.append(2)
            return xs
    """,
    "emits, then a failure": """
        enum Side = Near | Far
        task F(text: Text, side: Side):
            for c in text:
                if c == 'b': fail "no b"
                emit(c, side, [c, c], c < 'c')
    """,
    "a Nat as its digits": """
        task F(n: Nat, d: Digit) -> (Nat, List[Digit]):
            match n:
                case [_, *rest]: return [d, *rest], rest
                case []: return n, rightShift(newList(), d)
    """,
    "generic and comparable": """
        task Later[T: Comparable](a: T, b: T) -> T: return b if a < b else a
        task F[T](xs: Stack[T], a: Text) -> (T, Text): return read(xs), Later(a, "b")
    """,
    "a function as an argument": """
        task Twice(g: Callable[[Digit], Digit], d: Digit) -> Digit: return g(g(d))
        task F(d: Digit) -> Digit: return Twice(lambda x: (x + 3) % 10, d)
    """,
    "sets, dicts and ratios": """
        task F(xs: list[Digit]) -> (set[Digit], dict[Digit, float], int | None):
            return set(xs), {x: x / 4 + 0.5 for x in xs}, xs[0] if xs else None
    """,
    "a type with no room": "task F(n: Nat, m: Nat) -> Nat: return n - m",
}


@pytest.mark.parametrize("name", RIGHT_SPECS)
def test_a_right_spec_agrees_with_its_source(project, name):
    found = tried(project, RIGHT_SPECS[name])
    assert (found.faults, found.not_compared) == ([], {})
    assert found.tasks["main.F"].tried.compared >= 10


@pytest.fixture
def wrong_negation(monkeypatch, nothing_stored):
    """`not` does nothing."""
    for module in conditions, truth:
        monkeypatch.setattr(module, "negated", lambda _, condition: condition)


@pytest.mark.usefixtures("wrong_negation")
@pytest.mark.parametrize(
    ("claim", "words"),
    [("F(1) not in 4..5", "holds in CPython"), ("F(1) not in 1..3", "is false in CPython")],
)
@pytest.mark.parametrize("command", ["check", "build"])
def test_the_examples_run_on_the_source(project, command, claim, words):
    project.write(f"task F(n: Digit) -> Digit: return n\nexample {claim}")
    assert f"{OUR_FAULT}: this example {words}" in cli(command).stderr


@pytest.mark.usefixtures("wrong_negation")
def test_a_property_is_held_against_its_own_source(project):
    source = "task F(): pass\nproperty P(n: Digit): assert (1 if n else 0) == (0 if n > 0 else 1)"
    (fault,) = tried(project, source).faults
    assert "property `P` holds on the spec, but is false in CPython for n = 0" in fault


def test_a_property_says_how_many_of_its_inputs_were_compared(project, monkeypatch):
    source = "task F(n: 0..999) -> Bool: return n < 7\nproperty P(n: 0..999): assert F(n) or n > 6"
    assert tried(project, source, tries=None).properties["main.P"].compared == 1_000
    monkeypatch.setattr(testing, "_STEPS_IN_ALL", 0)
    result = tried(project, tries=None).properties["main.P"]
    assert (result.verdict, result.inputs) == ("proved", 1_000) and 0 < result.compared < 1_000


def answering(monkeypatch, change):
    call = Executor.call
    monkeypatch.setattr(Executor, "call", lambda *arguments: change(call(*arguments)))


def test_the_calls_that_a_property_makes_are_compared(project, monkeypatch):
    answering(monkeypatch, lambda results: [[]] if results == [list("mimic")] else results)
    source = """
        task F(text: Text) -> Text: return text
        property P(): assert F([chr(ord(c) + 1) for c in "lhlhb"]) != ""
    """
    (fault,) = tried(project, source).faults
    assert 'F("mimic") gives "" on the spec, but gives "mimic" in CPython' in fault


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda _: [7], "gives 7 on the spec"),
        (lambda _: [[[7]]], "gives a value that is not of its type"),
        (lambda results: results + 1, "has given a value the wrong type"),
    ],
)
def test_a_value_that_is_not_of_its_type_is_a_difference(project, monkeypatch, change, words):
    answering(monkeypatch, change)
    (fault,) = tried(project, "task F(text: Text) -> Text: return text").faults
    assert f'{OUR_FAULT}: F("")' in fault and words in fault


def test_a_value_that_is_too_deep_for_cpython_is_compared_with_the_spec(project):
    source = """
        enum Chain = End | Link(Chain)
        task F(n: 9000..9000) -> Chain:
            chain = End
            for _ in range(n): chain = Link(chain)
            return chain
    """
    found = tried(project, source)
    assert (found.faults, found.tasks["main.F"].tried.runs) == ([], 1)
    assert found.not_compared == {"main.F": "a value nests deeper than CPython can follow"}


def test_an_example_may_recurse_deeper_than_cpython(project):
    source = """
        task F(n: int) -> int: return sum(F(m) + 1 for m in [n - 1] if m >= 0)
        example F(20000) == 20000
    """
    assert tried(project, source, tries=5).faults == []


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("task F(g: Callable[[Digit], Digit]) -> Digit: return g(1)", "only other tasks can call"),
        ("task _F(n: Nat) -> Nat: return _F(n + 1)", "every run of it was stopped"),
        ("task F(n: Digit) -> 0..9 | Bool: return n > 4", "both truth values and numbers"),
    ],
)
def test_a_task_that_was_not_compared_is_named_with_the_reason(project, source, reason):
    found = tried(project, f"{source}\ntask G(): pass", tries=5)
    ((name, words),) = found.not_compared.items()
    assert reason in words and found.faults == []
    assert found.caveats[0] == f"not compared with CPython: {name}"
    assert found.as_json()["not_compared"] == {name: words}


HALVE = """
    task Halve(low: Nat, high: Nat) -> Nat:
        while low < high:
            low = (low + high) // 2
        return low
"""


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("property P(n: Nat): assert Halve(0, n) == n", "property `P` never ends for n = 1"),
        ("inputs Halve(size: Nat): return 0, size", "Halve(0, 1) never ends"),
    ],
)
def test_an_endless_loop_on_a_valid_input_is_a_fault(project, claim, words):
    (fault,) = tried(project, f"{HALVE}    {claim}").faults
    assert words in fault and "main.lsp:2 starts a round with the same values" in fault


@pytest.mark.parametrize("call", ["Pong(n)", "(Pong(n) + 1) % 10"])
def test_an_endless_recursion_on_a_valid_input_is_a_fault(project, call):
    source = f"""
        task Ping(n: Digit) -> Digit: return n if n < 6 else {call}
        task Pong(n: Digit) -> Digit: return Ping(15 - n) if n > 5 else n
        property P(n: Digit): assert Ping(n) < 10
    """
    (fault,) = tried(project, source).faults
    assert "never ends for n = 6" in fault and "a call of itself with the same arguments" in fault


def test_a_long_run_that_repeats_finished_calls_and_loops_is_only_stopped(project):
    source = """
        task Drain(n: Digit) -> Digit:
            while n > 0: n -= 1
            return n
        task Via(n: Digit) -> Digit: return Drain(n)
        task Slow(n: Nat) -> Nat:
            return n if n < 9 else Slow(n + 1 + Via(3) + Via(3))
        property P(n: Digit): assert Slow(n) == n
    """
    found = tried(project, source, tries=5)
    assert found.faults == []
    assert found.properties["main.P"].smallest_stop.call == "P(9)"


def test_a_task_whose_smallest_inputs_are_endless_is_still_tried(project):
    source = """
        task Twos(n: Nat, count: Nat) -> Nat:
            return count if n % 2 == 1 else Twos(n // 2, count + 1)
    """
    found = tried(project, source, tries=20)
    result = found.tasks["main.Twos"].tried
    assert (found.faults, result.smallest_stop.call) == ([], "Twos(0, 0)") and result.compared


def test_stopped_runs_are_in_the_last_line_the_report_and_the_json(project):
    project.write("task Spin(n: Digit) -> Digit: return Spin(n) if n > 7 else n").build()
    caveat = "2 runs stopped at a limit, the smallest Spin(8)"
    assert cli("verify").stdout.endswith(f"8 runs agreed with CPython; {caveat}.\n")
    report = lspdsl.verify()
    assert report.ok and repr(report).endswith(caveat)
    task = json.loads(cli("verify", "--json").stdout)["tasks"]["main.Spin"]
    assert task.items() >= {"compared": 8, "stopped": 2, "smallest_stopped": "Spin(8)"}.items()


@pytest.mark.usefixtures("nothing_stored")
def test_a_build_that_differs_leaves_the_previous_one(built, monkeypatch):
    manifest, run = built.folder / "manifest.yaml", Machine.run
    before = manifest.read_bytes()
    monkeypatch.setattr(Machine, "run", lambda *a: [r if r != 7 else 1 for r in run(*a)])
    built.write(step=f"{STEP}    # An edit.\n")
    message = cli("build").stderr
    assert f"{OUR_FAULT}: Step(6) gives 1 on the networks, but gives 7 in CPython" in message
    assert "not saved" in message and manifest.read_bytes() == before


def test_a_module_is_compared_again_when_it_or_its_imports_change(built, monkeypatch, tmp_path):
    compared, examples = [], comparison.example_faults
    monkeypatch.setattr(
        comparison, "example_faults", lambda m, c: compared.append(m.id) or examples(m, c)
    )

    def compared_after(**modules):
        compared.clear()
        built.write(**modules).build()
        return compared

    # No earlier run of the tests has seen this text.
    step = f"{STEP}    # {tmp_path} {tmp_path.stat().st_mtime_ns}\n"
    assert compared_after(step=step) == ["main", "step"]
    assert compared_after() == []
    assert compared_after(main=f"{MAIN}    # An edit.\n") == ["main"]
    built.settings("modules: {step: {operands: value}}")
    assert compared_after() == ["main", "step"]
