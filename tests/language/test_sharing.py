"""Second names, closures, lazy iterators and values of mixed types mean what they do in CPython."""

from textwrap import dedent, indent

import pytest

import lspdsl
from lspdsl.compiler.project import load_project
from lspdsl.core.types import holds_cells
from lspdsl.language import typed_ast as tast
from lspdsl.verification.translation_validation import Verdict
from tests.language.cpython import in_cpython, in_lspdsl, on_the_spec

HEAD = """
from collections import Counter, defaultdict
from copy import deepcopy
from functools import lru_cache
from itertools import accumulate

def f(xs: list[int], s: str) -> str:
"""
ARGUMENTS = [3, 1, 4, 1], "a(b)a"

SHARED = {
    "repeated rows": "g = [[0] * 2] * 2\ng[0][1] = xs[0]\nreturn str(g)",
    "passed twice": "def move(a, b): a.append(b.pop(0))\nmove(xs, xs)\nreturn str(xs)",
    "a row that outlives its dict": """
        d = {0: [1]}
        row, popped = d[0], d.popitem()[1]
        row.append(2)
        return str(popped)""",
    "a wider value through a second name": "ys = xs\nys[0] = None\nreturn str(xs)",
    "a queue that grows in its loop": """
        queue = same = xs[:1]
        for n in queue:
            if n: same.append(n - 1)
        return str(queue)""",
    "a trie of dicts": """
        root = {}
        for word in s, s[:3], "b":
            node = root
            for c in word: node = node.setdefault(c, {})
            node["end"] = True
        return str(["end" in root["b"], "end" in root["a"], len(root["a"]["("]["b"])])""",
    "identity": "g = [xs, xs[:], xs]\nreturn str([g[0] is g[1], g[0] is g[2], xs is not g[1]])",
    "a deep copy": "g = [xs, [5]]\nh = deepcopy(g)\nh[0].pop()\nreturn str([g, h])",
}
CLOSURES = {
    "two counters": """
        def counter():
            n = 0
            def tick():
                nonlocal n
                n += 1
                return n
            return tick
        a, b = counter(), counter()
        return str([a(), a(), b()])""",
    "late and early binding": """
        late, early = [lambda: x for x in xs], [lambda x=x: x for x in xs]
        return str([late[0](), early[0]()])""",
    "a table of functions": """
        ops = {"a": lambda n: n + 1, "b": lambda n: n * 2}
        return str([ops[c](5) for c in s if c in ops])""",
    "a factory runs on a miss only": """
        ids = defaultdict(lambda: len(ids))
        def number(table, c): return table[c]
        return str([number(ids, c) for c in s])""",
    "a cache that forgets": """
        calls = []
        @lru_cache(maxsize=2)
        def seen(n): calls.append(n)
        for n in xs + xs: seen(n)
        return str(calls)""",
}
ITERATORS = {
    "kept in a name": "it = iter(xs)\nreturn str([next(it), sum(a * b for a, b in zip(it, it))])",
    "left halfway": """
        for x in (xs.pop() for _ in range(2) for _ in range(2)): break
        return str(xs)""",
    "reads a variable late": """
        k, out = 1, []
        for x in accumulate(xs, lambda a, b: a + b * k):
            k += 1
            out.append(x)
        return str(out)""",
    "runs after an earlier operand": "it = (xs.pop() for _ in s[:2])\nreturn str([xs, list(it)])",
    "chunks": "return str([list(t) for t in zip(*[iter(xs)] * 2)])",
    "columns of rows that change": """
        g = [xs, xs[:]]
        columns = zip(*g)
        g[0][0] = 9
        return str(list(next(columns)))""",
    "a view": "d = {1: 1}\nkeys = d.keys()\nd[2] = 2\nreturn str([len(keys), sum(keys)])",
}
TAGS = {
    "a text or a number": 'return " ".join(map(str, ["odd" if x % 2 else x for x in xs]))',
    "a position or False": """
        def place(x):
            for i, y in enumerate(xs):
                if y == x: return i
            return False
        return str([place(3) is False, place(7) is False, place(7) == 0, place(4) + 1])""",
    "a bool among numbers": "xs.append(xs[0] > 0)\nreturn str(xs)",
    "nested lists": """
        def depth(x): return 1 + max(map(depth, x), default=0) if isinstance(x, list) else 0
        stack = [[]]
        for c in s:
            if c == "(": stack.append([])
            elif c == ")": stack[-2].append(stack.pop())
            else: stack[-1].append(c)
        return str([depth(stack), depth([1, [2, [3]]])])""",
    "infinity and floats": """
        numbers = [1, 2.5, float("inf")]
        return str([isinstance(n, float) for n in numbers])""",
    "a text or a list of characters": """
        d = {"name": s, "grades": ["A", "B"]}
        return str([d["grades"], d["name"], {"k": s}.get(s, [])])""",
    "a type that a second round adds": """
        stack = []
        for c in "2" + s:
            if c.isdigit(): stack.append(int(c))
            elif c == "b": stack.append("xy" * stack[0])
            else: stack.append(c)
        return "".join(stack[1:])""",
    "a number beside a list": """
        d = {"n": 0, "xs": xs}
        d["n"] += sum(d["xs"])
        return str(d["n"])""",
    "counts beside characters": """
        runs = []
        for c in sorted(s):
            if runs and runs[-1][0] == c: runs[-1][1] += 1
            else: runs.append([c, 1])
        return str(runs)""",
    "a capture whose guard fails": """
        match xs[0]:
            case n if n > 7: pass
            case 0 | 1: n = 5
            case _: pass
        return str(n)""",
    "a Counter or a dict": """
        counts = {}
        for _ in xs: counts = Counter(s)
        counts.update({"a": 1})
        return str(counts["a"])""",
}
BODIES = SHARED | CLOSURES | ITERATORS | TAGS


def source_of(body, name="f"):
    return HEAD.replace("def f", f"def {name}") + indent(dedent(body).strip(), "    ") + "\n"


def as_spec(source):
    return source.replace("\ndef f", "\ntask f")


@pytest.mark.parametrize("name", BODIES)
def test_it_agrees_with_cpython(project, name):
    source = source_of(BODIES[name])
    loaded = load_project(project.write(as_spec(source)).specs)
    expected = in_cpython(source, "f", ARGUMENTS)
    assert expected not in ("fails", "endless")
    assert in_lspdsl(loaded, on_the_spec(loaded), "f", ARGUMENTS) == expected


def test_the_networks_agree_and_the_lowering_is_proved(project):
    names = "a trie of dicts", "two counters", "kept in a name", "a text or a number", "identity"
    sources = {f"f{n}": source_of(BODIES[name], f"f{n}") for n, name in enumerate(names)}
    build = project.write("".join(map(as_spec, sources.values()))).build()
    for name, source in sources.items():
        assert build.call(name, *ARGUMENTS) == in_cpython(source, name, ARGUMENTS)
    details = lspdsl.verify(build, tries=5).details
    assert details["verified"]
    tasks = details["tasks"]
    assert {task["lowering"] for task in tasks.values()} == {Verdict.PROVED.value}


def test_a_deep_copy_keeps_its_rows_shared(project):
    project.write(as_spec(source_of("g = deepcopy([xs] * 2)\ng[0].pop()\nreturn str(g)")))
    loaded = load_project(project.specs)
    assert in_lspdsl(loaded, on_the_spec(loaded), "f", ARGUMENTS) == "[[3, 1, 4], [3, 1, 4]]"


@pytest.mark.parametrize(
    ("body", "has_cells"),
    [
        ("ys = []\nfor x in xs: ys.append(x)\nreturn str(ys)", False),
        ("def last(ys): return ys[-1]\nxs.append(1)\nreturn str(last(xs))", False),
        ("g = [xs, xs]\nreturn str(g)", False),
        ("g = [xs, xs]\ng[0].pop()\nreturn str(g)", True),
    ],
)
def test_only_what_is_changed_under_a_second_name_gets_a_cell(project, body, has_cells):
    loaded = load_project(project.write(as_spec(source_of(body))).specs)
    nodes = (node for task in loaded.tasks for node in tast.walk(*task.body))
    assert any(holds_cells(n.type) for n in nodes if isinstance(n, tast.Expression)) == has_cells


@pytest.mark.parametrize(
    "top",
    [
        "HELD = defaultdict(int)\ndef touch(n): return HELD[n]",
        "HELD = defaultdict(list)\ndef touch(n):\n    HELD[n].append(n)\n    return HELD[n][0]",
        "HELD = [1]\ndef touch(n, into=HELD): into.append(n)",
        "A = []\ndef touch(n): A.append(n)\ntouch(1)\nHELD = A[:]",
    ],
)
def test_a_constant_is_changed_without_its_name(project, top):
    source = source_of("touch(5)\nreturn str(len(HELD))").replace("\ndef f", f"{top}\ndef f")
    loaded = load_project(project.write(as_spec(source)).specs)
    assert in_lspdsl(loaded, on_the_spec(loaded), "f", ARGUMENTS) == in_cpython(
        source, "f", ARGUMENTS
    )


def test_a_text_is_not_compared_with_a_list(project):
    project.write(as_spec(source_of("return str(sorted(s) == s)")))
    with pytest.raises(lspdsl.SpecError, match="a text never equals a list"):
        load_project(project.specs)


def test_a_counter_stays_one_through_a_signature(project):
    project.write("""
        task letters(s: str) -> dict[str, int]: return Counter(s)
        task zeds(s: str) -> int: return letters(s)["z"]
    """)
    loaded = load_project(project.specs)
    assert in_lspdsl(loaded, on_the_spec(loaded), "zeds", ["ab"]) == 0


def test_a_set_is_gone_through_in_ascending_order(project):
    loaded = load_project(project.write(as_spec(source_of("return str([*{9, *xs}])"))).specs)
    assert in_lspdsl(loaded, on_the_spec(loaded), "f", ARGUMENTS) == "[1, 3, 4, 9]"
