"""Types that meet in a loop, locals that hide functions, and the keys of a dict that changes."""

from textwrap import indent

import pytest

import lspdsl
from lspdsl.compiler.project import load_project
from tests.language.cpython import as_lowered, as_spec, in_cpython, in_lspdsl, on_the_spec

AROUND = """
from collections import defaultdict

SIZE = 2
ZEROS = [0] * SIZE
CODES = [ord("a")]

def double(n: int) -> int:
    return 2 * n

def count(n: int) -> int:
    return -1

def f(xs: list[int]) -> list[int]:
"""
CLASHES = [
    "v = 0\nfor x in xs:\n    if x: v = [x]\nreturn [int(v == 0)]",
    "v = 0\nwhile xs:\n    if xs.pop(): v = 'ab'\nreturn [v, v]",
    "v = 0\nfor x in xs:\n    match x:\n        case 2: v = [x]\n        case _: pass\nreturn [v]",
    "v = 0\nfor x in xs:\n    for y in xs:\n        if x < y: v = [y]\nreturn [v]",
    "v = 0\nfor x in xs:\n    for y in xs:\n        if x < y:\n            v = [y]\n"
    "            break\nreturn [v]",
    "v = 0\nwhile True:\n    if not xs: return [v]\n    if xs.pop(): v = [1]",
    "v = []\nfor x in xs:\n    if x: v.append('ab')\n    else: v.append(x)\nreturn [len(v)]",
    "v = 0\nys = [x for x in xs if x and (v := [x])]\nreturn [v]",
    "v = []\ndef g(n):\n    for x in range(n):\n        if x: v.append('ab')\n"
    "        else: v.append(x)\n        g(x)\ng(3)\nreturn [len(v)]",
    "v, w = 0, 0\nfor x in xs:\n    if x: v = w\n    w = [x]\n    w = w if x else []\nreturn [v]",
]
HIDDEN = [
    ("double = 3\nreturn [double(double)]", "cannot be called"),
    ("return [read(xs) for read in xs]", "cannot be called"),
    ("ord = 1\nreturn [ord('a')]", "cannot be called"),
    ("double = double(1)\nreturn [double]", "not bound yet"),
    ("len = len(xs)\nreturn [len]", "not bound yet"),
    ("def fail(n): xs.append(n)\nfail(1)\nreturn xs", "ends the run"),
]
ACCEPTED = [
    # A name that clashes is not read again, or is bound anew first.
    "v = n = 0\nfor x in xs:\n    if x: v = [x]\n    n += x\nreturn [n]",
    "v = n = 0\nfor x in xs:\n    v = x\n    n += v\n    if x: v = [x]\nv = 1\nreturn [n, v]",
    *(
        f"def g({name}): return {name}(xs)\nreturn [g(lambda ys: ys[-1])]"
        for name in ("double", "f", "read", "isEmpty", "ord", "chr", "asNat", "len", "sqrt")
    ),
    "def g(double):\n    def h(): return double(5)\n    return h()\nreturn [g(lambda n: -n)]",
    "def g(double): return list(map(double, xs))\nreturn g(lambda n: -n)",
    "def g(double): return sorted(xs, key=double)\nreturn g(lambda n: -n)",
    "def g(h): return [double(1) for double in [h]]\nreturn g(lambda n: -n)",
    "def g(h):\n    read = h\n    return read(xs)\nreturn [g(lambda ys: ys[-1])]",
    "double = lambda n: -n\ndef read(ys): return ys[-1]\nreturn [double(read(xs))]",
    "def type(n): return n % 2\nreturn [x for x in xs if type(x) == 1]",
    "def int(): return 7\nd = defaultdict(int)\nreturn [d[1]]",
    "def defaultdict(n): return [n]\nd = defaultdict(5)\nreturn [d[0]]",
    "str = 'aba'\nreturn list(map(str.count, 'ab'))",
    "return [len(w) for w in map(str.strip, [' ab ', 'c'])]",
    # The file is `main.lsp`.
    "main = xs\nreturn [main.count(2)]",
    "SIZE, ord = 5, 1\nreturn ZEROS + CODES + [SIZE, ord]",
    "d = {1: [], 5: [7]}\nfor k in d: d[1].append(k)\nreturn d[1]",
    "d = {'a': [], 'bcd': [7]}\nfor k in d: d[k].append(len(k))\nreturn d['bcd']",
    "d = {1: [], 5: [7]}\nfor i, k in enumerate(d): d[1].append(i + k)\nreturn d[1]",
    "g = [{1: [], 5: [7]}]\nfor k in g[0]: g[0][1].append(k)\nreturn g[0][1]",
    "d = {(1, 2): [], (5, 6): [7]}\nfor k in d: d[1, 2].append(k[1])\nreturn d[1, 2]",
    "d = defaultdict(list)\nd[1] = []\nd[5] = [7]\nfor k in d: d[1].append(k)\nreturn d[1]",
    "g = [[1], [2]]\nfor row in g: g[1].append(len(row))\nreturn g[1]",
]


def source_of(body):
    return AROUND + indent(body, "    ") + "\n"


@pytest.mark.parametrize(("body", "cause"), HIDDEN)
def test_it_is_refused_with_one_error(project, body, cause):
    project.write(as_spec(source_of(body)))
    with pytest.raises(lspdsl.SpecError) as error:
        load_project(project.specs)
    (fault,) = error.value.diagnostics
    assert cause in fault.title


@pytest.mark.parametrize("body", ACCEPTED)
def test_it_agrees_with_cpython(project, body):
    project.write(as_spec(source_of(body)))
    loaded = load_project(project.specs)
    expected = in_cpython(source_of(body), "f", [[3, 2, 0, 4]])
    assert isinstance(expected, list)
    for run in on_the_spec(loaded), as_lowered(loaded):
        assert in_lspdsl(loaded, run, "f", [[3, 2, 0, 4]]) == expected


@pytest.mark.parametrize("body", CLASHES)
def test_types_that_meet_in_a_loop_keep_their_tags(project, body):
    head, _, result = body.rpartition("return ")
    result, newline, tail = result.partition("\n")
    source = source_of(f"{head}return [len(str({result}))]{newline}{tail}")
    project.write(as_spec(source))
    loaded = load_project(project.specs)
    expected = in_cpython(source, "f", [[3, 2, 0, 4]])
    assert isinstance(expected, list)
    assert in_lspdsl(loaded, on_the_spec(loaded), "f", [[3, 2, 0, 4]]) == expected


@pytest.mark.parametrize("change", ["xs.append(None)", "xs[0] = float('inf')"])
def test_the_caller_sees_a_wider_value_in_a_parameter(project, change):
    source = f"def put(xs: list[int]) -> None:\n    {change}\n\n"
    source += "def f(xs: list[int]) -> bool:\n    put(xs)\n    return xs[-1] != 1\n"
    project.write(as_spec(source))
    loaded = load_project(project.specs)
    assert in_lspdsl(loaded, on_the_spec(loaded), "f", [[1]]) == in_cpython(source, "f", [[1]])
