"""What Python shares, keeps, or works out in a certain order: the same answer, or a refusal."""

from textwrap import indent

import pytest

import lspdsl
from lspdsl.compiler.project import load_project
from tests.language.cpython import as_spec, in_cpython, in_lspdsl, on_the_spec

AROUND = """
from collections import defaultdict
from copy import deepcopy
from functools import cache, lru_cache

PRIMES = [2, 3]

def primes() -> list[int]:
    return PRIMES

@cache
def single(n: int) -> list[int]:
    return [n]

def f(xs: list[int]) -> list[int]:
"""
REFUSED = [
    ("xs.sort(key=lambda x: len(xs) * x)\nreturn xs", "being sorted"),
    ("d = defaultdict(int)\nreturn list(d | {1: 2})", "would lose the default"),
    ("g = []\ng.append(g)\nemit(g)\nreturn []", "containers of its own kind"),
    ("return [deque([1, 2]).pop(0)]", "not a `deque`"),
    ("it = iter([1])\nreturn [len(it)]", "cannot take an iterator"),
    ("return [map(abs, [1])[0]]", "cannot take an iterator"),
    ("return [{1: 2}.keys()[0]]", "has no positions"),
]
ACCEPTED = [
    "g = [xs[:]]\nfor row in g: row += [2]\nreturn g[0]",
    "def g(a, b): return [a, b]\nreturn g(b=xs.pop(), a=xs.pop())",
    "g = [[1], [2]]\ng[-1].append(g.pop()[0])\nreturn g[0]",
    "g = [[1], [2]]\ng[-1][0] += g.pop()[0]\nreturn g[0]",
    "def g():\n    nonlocal xs\n    xs = [5]\n    return 2\nxs.append(g())\nreturn xs",
    "def g(h):\n    nonlocal xs\n    xs = [5]\n    return h()\nreturn g(lambda: xs)",
    "ys = primes()\nys.append(5)\nreturn primes()",
    "single(1).append(2)\nreturn single(1)",
    "def g(acc=[]): return acc\ng().append(2)\nreturn g()",
    "def g(acc=[]):\n    acc += [1]\n    return acc[:]\ng()\nreturn g()",
    "ys = []\nys += (x for x in xs if x not in ys)\nreturn ys",
    "@lru_cache(maxsize=1)\ndef g(n): xs.append(n)\ng(1)\nreturn xs",
    "return [*xs, xs.pop()]",
    "def g(a, b): return [a, b]\nreturn g(b=xs[0], a=len(xs))",
    "n = 1\ndef g(k):\n    nonlocal n\n    n += k\n    return n\nreturn [g(g(2)), n]",
    "def g():\n    nonlocal xs\n    xs = [5]\n    return 0\ndef h(k): return xs[k:]\nreturn h(g())",
    "pegs = [xs, [9]]\npegs[1].append(pegs[0].pop())\nreturn pegs[1]",
    "g = defaultdict(list)\ng[1].append(len(g[2]))\nreturn g[1]",
    "ys = list(primes())\nys.append(5)\nreturn ys + primes()",
    "for y in (10 // x for x in xs if x != 3):\n    return [y]\nreturn []",
    "low = min([float('inf'), *xs[4:]])\nreturn [int(1 / low), int(low / -2 < 0)]",
    "xs[::2] = [7, 8]\nxs[::-1] = xs[:]\nreturn xs",
    "return [x for x in xs if x in range(1, 4) and x / 2 not in range(9)]",
]


def source_of(body):
    return AROUND + indent(body, "    ") + "\n"


@pytest.mark.parametrize(("body", "cause"), REFUSED)
def test_it_is_refused_by_its_cause(project, body, cause):
    project.write(as_spec(source_of(body)))
    with pytest.raises(lspdsl.SpecError) as error:
        load_project(project.specs)
    assert cause in error.value.diagnostics[0].title


@pytest.mark.parametrize("body", ACCEPTED)
def test_it_agrees_with_cpython(project, body):
    project.write(as_spec(source_of(body)))
    loaded = load_project(project.specs)
    expected = in_cpython(source_of(body), "f", [[3, 2, 0, 4]])
    assert isinstance(expected, list)
    assert in_lspdsl(loaded, on_the_spec(loaded), "f", [[3, 2, 0, 4]]) == expected
