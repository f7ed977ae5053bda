"""`lspdsl run` and the Python API: what is printed, what is refused, and where a run is stopped."""

import json
import pickle
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

import lspdsl
from lspdsl import Record
from lspdsl.machine import task_index
from lspdsl.machine.vm import Machine
from tests.support import Project, cli, command


@pytest.fixture
def run(library_folder):
    return lambda *arguments, **options: cli(
        "run", "--build", library_folder, *arguments, **options
    )


PRINTED = {
    "Add(738, 859)": "1597",
    " add.Add( 007 , 1_000, ) ": "1007",
    "Sort([5, 2])": "[2, 5]",
    "Compare(1, 2)": "Less",
    "IsZero(0)": "true",
    "Pop([4])": "(4, [])",
    'Reverse("a\\"\\n")': '"\\n\\"a"',
    'Tail("a")': '""',
    "Reverse([[1], [], [-2, 30]])": "[[-2, 30], [], [1]]",
    "Head([X, Peg.Y])": "X",
    "Head(['\\''])": "'\\''",
    "AddRatios(2/4, -3)": "-5/2",
    "AddRatios(0.25, 1e1)": "41/4",
    "Eval('2+3')": "5",
    "Signed(True, 1)": "-1",
    "Reverse([(1, 'ab'), (2, None)])": '[(2, None), (1, "ab")]',
    "Head([{'a': {1, 2, 1}, 'b': set()}])": "{'a': {1, 2}, 'b': set()}",
    "Put(Empty, 1, 2)": "Entry(Empty, 1, 2, Empty, 1)",
    "Hanoi([2, 1], X, Y, Z)": "1 X Z\n2 X Y\n1 Z Y",
    f"Add({'9' * 5000}, 1)": "1" + "0" * 5000,
}


@pytest.mark.parametrize("options", [[], ["--no-cache"], ["--reference"]])
def test_results_are_printed_as_literals(run, options):
    result = run(*options, "--batch", "-", input="\n".join(PRINTED))
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == "\n".join(PRINTED.values()) + "\n"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("Ad(1, 2)", "did you mean `Add`"),
        ("_Find(Empty, 1)", "private"),
        ("Add(1)", "takes 2 arguments, not 1"),
        ("Add(1, -2)", "`b` of Add: -2 is not in Nat"),
        ("Add(1, 1/2)", "not in Nat"),
        ("Add(1, true)", "not in Nat"),
        ('Add(1, "2")', "not in Nat"),
        ("AddDigits(1, 10, 0)", "10 is not in Digit (0..9)"),
        ("AddRatios(1, 1/0)", "not in Ratio"),
        ('Eval("2\u00d73")', "'\u00d7' is not in Char"),
        ("Add(1, 2.0)", "2.0 is not in Nat: a decimal is a Ratio"),
        ("Eval(\u201c2\u201d)", "curly quote"),
        ("Hanoi([1], X, Y, W)", "W is not in Peg"),
        ("Reverse([1, 'a'])", "is not in"),
        ("Add(1, 2) 3", "expected the end"),
        ("Add(1 2)", "column 7"),
        ("Add(1,", "found the end"),
        ("Add", "expected `(`"),
        ("Head(" + "[" * 2000, "1,000 brackets"),
        ("Sort([[3, 1, 2]])", "a list is not in Nat"),
        ("Max([3, 9, 2], 0)", "a list is not in Nat"),
        ("Head(738)", "738 is not in List"),
        ("InsertList(5, 738)", "738 is not in List"),
        ("Reverse([1, [2, 3]])", "is not in"),
        ("Add(True, 1)", "True is not in Nat"),
        ('Eval("caf\udce9")', "not UTF-8"),
        ('MergeSort("ab")', "built only for the types in use"),
    ],
)
def test_a_wrong_call_is_refused(run, call, words):
    result = run(call)
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


def test_wrong_usage_is_status_2(run):
    assert [run().exit_code, run("A()", "--batch", "-").exit_code, run("--nope").exit_code] == [
        2
    ] * 3


def test_a_batch_goes_on_after_a_failure(run):
    result = run("--batch", "-", input='Add(1, 2)\nEval("1/0")\nNope()\nAdd(3, 4)\n')
    assert result.exit_code == 1
    assert result.stdout == "3\nfail: division by zero\nfail: there is no task `Nope`\n7\n"
    assert re.search(r"<stdin>:2: error: division by zero\n  \S+:\d+, in _Calculate", result.stderr)


def test_json(run):
    calls = [
        'Eval("1/2")',
        "Divide(7, 2)",
        "Hanoi([1], X, Y, Z)",
        'IF2PF("-1")',
        'Words("\\"")',
        "Head([])",
    ]
    answers = [
        json.loads(line)
        for line in run("--json", "--batch", "-", input="\n".join(calls)).stdout.splitlines()
    ]
    assert [answer.pop("call") for answer in answers] == calls
    assert answers == [
        {"emitted": [], "result": "1/2"},
        {"emitted": [], "result": [3, 1]},
        {"emitted": [[1, "X", "Y"]], "result": None},
        {"emitted": [], "result": [{"Number": [1]}, "Negation"]},
        {"emitted": [], "result": ['"']},
        {"emitted": [], "fail": "read of an empty list", "in": ["Head"]},
    ]


def test_a_trace_shows_simple_and_complex_calls(run):
    result = run("--trace", "MulDigits(7, 3, 9)")
    assert result.stdout == "(0, 3)\n"
    assert result.stderr.splitlines()[:3] == [
        "MulDigits(7, 3, 9)",
        "  MulDigits(7, 3, 0)",
        "  = (1, 2) (simple)",
    ]
    assert "  Head([31, 5])\n  = 31\n" in run("--trace", "Sort([31, 5])").stderr
    assert "  Tail(...)\n" in run("--trace", f'Drop("{"x" * 300}", 1)').stderr
    assert "CalcPF([Number(3/2), Negation])" in run("--trace", 'Eval("-1.5")').stderr


def test_python_values(library):
    assert library.call("Add", np.int64(738), 859) == 1597
    assert library.call("Eval", "(3+2)/4") == Fraction(5, 4)
    assert library.call("Pop", ["ab", "c"]) == ("ab", ["c"])
    assert library.call("IsZero", 0) is True
    assert library.call("Put", "Empty", 1, [True]) == Record(
        "Entry", Record("Empty"), 1, [True], Record("Empty"), 1
    )
    for wrong in 1.0, True, None, "1":
        with pytest.raises(lspdsl.CallError):
            library.call("Add", wrong, 1)
    assert library.call("Eval", np.str_("6*7")) == 42
    leaf = Record("Entry", "Empty", 1, 2, "Empty", 1)
    assert library.call("Head", ["Empty", leaf]) == Record("Empty")
    with pytest.raises(lspdsl.CallError, match=r"1\.5j is no value"):
        library.call("Head", [1.5j])


def test_an_error_in_an_emit_callback_is_the_callers(library):
    with pytest.raises(OverflowError):
        library.call("HanoiOutput", 10**400, "X", "Y", emit=lambda line: float(line[0]))


def test_a_limit_error_can_cross_processes(library_folder):
    with pytest.raises(lspdsl.LimitError) as stopped:
        lspdsl.load(library_folder, limits=lspdsl.Limits(5, 5, 5, 5)).call("Add", 99, 99)
    copy = pickle.loads(pickle.dumps(stopped.value))
    assert (copy.limit, str(copy)) == ("steps", str(stopped.value))


def test_an_emit_callback_may_call_again(library):
    sums = []
    library.call(
        "Hanoi",
        [2, 1],
        "X",
        "Y",
        "Z",
        emit=lambda line: sums.append(library.call("Add", line[0], 1)),
    )
    assert sums == [2, 3, 2]


def test_the_limits_may_change_between_calls(library_folder):
    build = lspdsl.load(library_folder)
    roomy, hanoi = build.limits, ("Hanoi", [5, 4, 3, 2, 1], "X", "Y", "Z")
    build.call(*hanoi)
    build.limits = lspdsl.Limits(depth=3)
    with pytest.raises(lspdsl.LimitError, match="3 nested calls"):
        build.call(*hanoi)
    build.limits = roomy
    build.call(*hanoi)


def test_the_cache_only_remembers_what_the_networks_answered(library):
    def counts(cache):
        machine, counted = Machine(library.saved, cache), []
        for _ in range(2):
            before = machine.evaluations
            call = library.task_index.call("Reverse", [[1] * 50])
            assert machine.run(call, library.limits) == call.arguments
            counted.append(machine.evaluations - before)
        return counted, machine.steps

    (first, again), actions = counts(cache=True)
    assert 0 < first < 20
    assert again == 0
    assert counts(cache=False) == ([actions, actions], actions)


@pytest.mark.parametrize(("forks", "options"), [(True, []), (True, ["--json"]), (False, [])])
def test_calls_side_by_side_give_what_they_give_alone(run, tmp_path, monkeypatch, forks, options):
    if not forks:
        monkeypatch.setattr("lspdsl.machine.pool.can_fork", lambda: False)
    texts = [
        *PRINTED,
        'Eval("1/0")',
        f"Hanoi({list(range(11, 0, -1))}, X, Y, Z)",
        f"Length({[0] * 500})",
        *(f'Eval("{n}*(7-{n})/3")' for n in range(8)),
    ]
    (tmp_path / "calls").write_text("\n".join([*texts, "Nope()", *texts[:3]]))
    assert (
        run("--no-cache", "--batch", tmp_path / "calls", *options).output
        == run("--batch", tmp_path / "calls", *options).output
    )


ENDLESS = """
    task Spin(n: Digit) -> Digit:
        return Spin(n)

    task Dive(xs: Text) -> Text:
        return ['a', *Dive(xs)]

    task Hoard(xs: Text) -> Text:
        return Hoard(['a', 'b', *xs])

    task Chatter(n: Digit):
        emit(n)
        Chatter(n)

    enum Tree = Leaf | Node(Tree, Tree)

    task Double(times: Text, tree: Tree = Leaf) -> Tree:
        return tree if isEmpty(times) else Double(leftShift(times), Node(tree, tree))

    task Chain(links: Text) -> Tree:
        return Leaf if isEmpty(links) else Node(Leaf, Chain(leftShift(links)))
"""


@pytest.fixture(scope="module")
def endless(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("endless"), None).write(ENDLESS)
    project.build()
    return project.folder


@pytest.mark.parametrize("options", [[], ["--reference"]])
@pytest.mark.parametrize(
    ("call", "limit", "message"),
    [
        ("Spin(1)", "steps", "stopped at the limit of 1,000 steps"),
        ('Dive("")', "depth", "at the limit of 1,000 nested calls\n"),
        ("Chatter(1)", "lines", "stopped at the limit of 1,000 emitted lines"),
        (f'Double("{"x" * 60}")', "cells", "at the limit of 1,000 cells"),
    ],
)
def test_an_option_sets_each_limit(endless, options, call, limit, message):
    result = cli("run", "--build", endless, *options, f"--max-{limit}", 1000, call)
    assert result.exit_code == 1
    assert message in result.stderr
    assert f"--max-{limit} raises it" in result.stderr
    assert result.stdout == "1\n" * 1000 * (limit == "lines")


def test_on_the_spec_cells_in_use_are_counted_too(endless):
    result = cli("run", "--build", endless, "--reference", "--max-cells", 1000, 'Hoard("")')
    assert "at the limit of 1,000 cells" in result.stderr


def capped(*arguments):
    """The command, in a process that cannot have more than 2 GB."""
    cap = "import os, resource, sys; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))"
    return [
        sys.executable,
        "-c",
        f"{cap}; os.execv(sys.argv[1], sys.argv[1:])",
        *command(*arguments),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="The memory cap is Linux's.")
def test_the_default_limits_stop_endless_runs_within_2_gb(endless):
    calls = 'Dive("")\nHoard("")\n'
    result = subprocess.run(
        capped("run", "--build", endless, "--batch", "-"),
        input=calls,
        capture_output=True,
        text=True,
    )
    assert "out of memory" not in result.stderr
    assert result.stdout.splitlines() == [
        "fail: stopped at the limit of 5,000,000 nested calls",
        "fail: stopped at the limit of 20,000,000 cells of memory",
    ]


def test_verify_reports_a_task_that_never_ends(endless):
    result = cli("verify", "--build", endless, "--tries", 2)
    assert result.exit_code == 1
    assert re.search(r"no input that was tried finishes: Spin\(\d+\) stopped", result.stderr)


def test_verify_passes_a_task_whose_every_run_is_long(project):
    project.write("""
        task Slow(a: 0..39, b: 0..39, c: 0..39, xs: Text) -> Text:
            if c > 0: return Slow(a, b, c - 1, xs)
            if b > 0: return Slow(a, b - 1, 39, xs)
            return Slow(a - 1, 39, 39, xs) if a > 0 else xs

        task Slowest() -> Text:
            return Slow(39, 39, 39, "")
    """).build()
    assert cli("verify", "--tries", 1).exit_code == 0


def test_comparable_tasks_can_be_called_beyond_their_examples(project):
    project.write("""
        task Larger[T: Comparable](a: T, b: T) -> T:
            return b if a < b else a

        task Smaller[T: Comparable](a: T, b: T) -> T:
            return a if a < b else b

        example Smaller('b', 'a') == 'a'
    """)
    build = project.with_library_weights().build()
    assert (build.call("Larger", 31, 5), build.call("Smaller", "y", "x")) == (31, "x")


def test_a_call_picks_the_version_for_its_values_as_they_are_written(project):
    project.write("""
        task Larger[T: Comparable](a: T, b: T) -> T:
            return b if a < b else a

        task Uses(d: Digit, n: Nat, text: Text) -> (List[Digit], Nat, Text, List[Text]):
            return Larger([d, 9], [9, d]), Larger(n, n), Larger(text, text), Larger([text], [])

        task Smaller[T: Comparable](a: T, b: T) -> T:
            return a if a < b else b
    """)
    build = project.with_library_weights().build()
    for a, b in (19, 91), ([1, 9], [9, 1]), ("ab", "b"), (["a", "b"], ["b"]):
        assert build.call("Larger", a, b) == b
    with pytest.raises(lspdsl.CallError, match="a list is not in Nat"):
        build.call("Smaller", [1, 9], [2, 1])


def test_a_million_digits_elements_and_calls_deep(run):
    assert run(f"Add({'9' * 10**6}, 1)").stdout == "1" + "0" * 10**6 + "\n"
    assert run(f'Length("{"ab" * 500_000}")').stdout == "1000000\n"


def test_a_deep_record_is_printed(endless):
    printed = cli("run", "--build", endless, f'Chain("{"x" * 20_000}")').stdout
    assert printed == "Node(Leaf, " * 20_000 + "Leaf" + ")" * 20_000 + "\n"


def test_lines_stream_and_a_closed_pipe_ends_quietly(endless):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command("run", "--build", endless, "--max-lines", 10**15, "Chatter(7)"), **pipes
    ) as run:
        assert run.stdout.readline() == b"7\n"
        run.stdout.close()
        assert run.stderr.read() == b""
    assert run.returncode == 141


@pytest.mark.parametrize(
    "arguments",
    [("run", 'Eval("1+2")'), ("run", "--reference", 'eval.Eval("1")'), ("data", "runs", "Eval")],
)
def test_a_library_task_that_is_not_imported_names_its_import(built, arguments):
    assert "it is in the library, so add `import eval` to a spec" in cli(*arguments).stderr


def test_importing_is_enough_for_every_task_that_the_hint_names(library):
    assert all(map(library.task_index.versions, task_index._library_modules()))
