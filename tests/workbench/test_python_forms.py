"""Traces, the page, probing and data show what the user wrote, not what it was rewritten into."""

import gzip
import json
import re
from base64 import b64decode

import pytest

from lspdsl.compiler.project import load_project
from lspdsl.workbench import Recorder
from tests.support import cli
from tests.workbench.test_solutions import lines as solution_lines

UNBUILT = """\
from collections import deque

task Churn(xs: List[Nat]) -> Nat:
    queue, table, best = deque(xs), {}, float("inf")
    for x in xs:
        queue.appendleft(x)
        queue.pop()
        best = min(best, x)
        if x in table:
            del table[x]
        else:
            table[x] = "in"
    return len(queue) + len(table) + (best > 0)
"""
SHARING = """\
from collections import defaultdict

task Grid(n: Nat) -> List[List[Nat]]:
    rows = [[0] * 2] * 2 + [[0] * 2]
    for i in range(n):
        rows[i][0] = 7
    return rows

task Grouped(x: Digit) -> Nat:
    last, seen = 0, defaultdict(list)
    def add(y):
        nonlocal last
        last = y
        seen[y].append(y)
    add(x)
    return len(seen)

task Ring(n: Nat) -> Nat:
    def tie(xs):
        xs.append(xs)
        return xs
    return len(tie([]))

task Lazy(xs: List[Nat]) -> Nat:
    def first(it):
        return next(it)
    return first(iter(xs))
"""


@pytest.fixture(scope="module")
def sharing(tmp_path_factory):
    path = tmp_path_factory.mktemp("sharing") / "main.lsp"
    path.write_text(UNBUILT + SHARING)
    return load_project(path)


def steps(specs, call, detail):
    options = "--specs", specs, "--calls", "-", "--format", "prompt", "--detail", detail
    result = cli("data", "runs", call.partition("(")[0], *options, input=call)
    return json.loads(result.stdout)["steps"]


@pytest.mark.parametrize(
    "lines",
    [
        [
            "Turn([1, 2])",
            *("  Swap([1, 2], 1)", "  (now a = [2, 1])", "  Swap([2, 1], 1)", "  (now a = [1, 2])"),
            "= [1, 2]",
        ],
        ["Swap([1, 2], 1)"],
        [
            "Reach([[1], [0]])",
            *("  visit(0)", "    visit(1)"),
            *("    = true (now seen = {0, 1})", "  = true (now seen = {0, 1})"),
            "= {0, 1}",
        ],
    ],
    ids=lambda lines: lines[0],
)
def test_a_trace_has_the_users_calls_once(pasted, lines):
    assert cli("run", "--trace", lines[0], "--build", pasted / "build").stderr.splitlines() == lines
    calls = [step for step in steps(pasted / "pasted.lsp", lines[0], "calls") if "call " in step]
    assert calls == [f"call {line.strip()}" for line in lines[1:] if line.strip()[0].isalpha()]


def test_a_function_that_a_built_in_calls_is_shown(pasted):
    trace = cli("run", "--trace", "Mirrored([1, 2])", "--build", pasted / "build").stderr
    assert re.findall(r"(?m)^  (\w+\(\d\))\n  = (\d)", trace) == [
        ("mirror(1)", "8"),
        ("mirror(2)", "7"),
    ]


def test_the_page_has_the_users_calls_values_and_lines(pasted):
    cli("run", "Reach([[1], [0]])", "--build", pasted / "build", "--html", pasted / "run.html")
    packed = re.search(r'type="text/plain">(.*?)<', (pasted / "run.html").read_text())[1]
    page = json.loads(gzip.decompress(b64decode(packed)))
    rows = [(depth, page["texts"][text]) for _, depth, text, _, _ in page["rows"]]
    assert rows == [(0, "Reach([[1], [0]])"), (1, "visit(0)"), (2, "visit(1)")]
    assert [(depth, text) for _, depth, text, *_ in page["calls"]] == rows
    assert [name for name, _ in page["sources"]] == ["pasted.lsp"]
    own = [
        (labels, slots) for _, _, is_plumbing, labels, slots in page["frames"] if not is_plumbing
    ]
    assert 0 < len(own) < len(page["frames"])
    shown = {page["texts"][value] for _, slots in own for _, value in slots}
    assert {"[[1], [0]]", "{0, 1}"} <= shown
    assert not re.search("Array|Table|%", str([shown, [labels for labels, _ in own]]))


def test_a_recording_puts_a_built_ins_steps_where_the_spec_uses_it(pasted):
    recorded = Recorder(pasted / "build").record("Turn", [1, 2]).steps
    assert all(step.action == step.expected for step in recorded)
    assert {(step.task, step.path[-10:]) for step in recorded} == {
        ("Turn", "pasted.lsp"),
        ("Swap", "pasted.lsp"),
    }
    assert {step.module for step in recorded if step.source == "a[i]" and step.is_plumbing} >= {
        "array_reads"
    }


@pytest.mark.parametrize(
    ("call", "traced"),
    [
        ("Grid(3)", "call Reverse([[0, 0], [0, 0]])"),
        ("Grouped(4)", "return (now last = 4, seen = {4: [4]})"),
        ("Ring(0)", "return [[...]] (now xs = [[...]])"),
        ("Lazy([4])", "tail call first(iterator)"),
    ],
)
def test_a_shared_value_is_shown_as_python_had_it_at_that_step(sharing, call, traced):
    assert traced in solution_lines(sharing, call, "calls")


def test_rounds_show_lists_and_dicts_as_python_has_them(sharing):
    rounds = solution_lines(sharing, "Churn([5, 12, 5, 5])", "rounds")
    assert rounds[2:] == [
        'round 1: x = 5, queue = [5, 5, 12, 5], table = {5: "in"}, best = 5',
        'round 2: x = 12, queue = [12, 5, 5, 12], table = {5: "in", 12: "in"}',
        'round 3: x = 5, queue = [5, 12, 5, 5], table = {12: "in"}',
        'round 4: x = 5, queue = [5, 5, 12, 5], table = {12: "in", 5: "in"}',
    ]
