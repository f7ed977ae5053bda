"""The interpreter of the source, alone. The checker is left out, so that nothing is refused."""

import copy
import re
from collections import ChainMap, Counter, OrderedDict, deque
from fractions import Fraction

import pytest

from lspdsl.core.limits import Limits
from lspdsl.errors import LimitError
from lspdsl.language import prelude
from lspdsl.language.modules import Loader
from lspdsl.language.syntax import ast
from lspdsl.source.built_ins import BuiltIns
from lspdsl.source.interpreter import Interpreter
from lspdsl.source.objects import Objects
from lspdsl.source.operators import Operators
from lspdsl.source.run import Run, Undecided
from tests.language.cpython import FAILS, as_spec, exact, in_cpython

LIMITS = Limits(steps=20_000, cells=50_000, lines=100)


def runner(project, source):
    """Calls the task `f`."""
    loader = Loader(project.write(source).specs, {})
    module = loader.user_module(project.specs / "main.lsp")
    assert not loader.faults
    (task,) = (n for n in module.declarations if type(n) is ast.Task and n.name.text == "f")
    interpreter = Interpreter(LIMITS)
    return lambda *arguments: interpreter.call(module, task, copy.deepcopy(arguments))


def function(body):
    return "def f(xs: list[int]) -> object:\n    " + body.replace("\n", "\n    ") + "\n"


BODIES = {
    "two names for a list": "ys = xs\nys += [1]\nzs = ys\nzs = zs + [2]\nreturn [xs, ys, zs]",
    "rows that are one": "grid = [xs] * 2\ngrid[0].append(7)\nreturn grid",
    "a list that grows under its loop": (
        "for x in xs:\n    if x > 1: xs.append(x // 2)\nreturn xs"
    ),
    "a late closure": "fs = [lambda: x for x in xs]\nreturn [g() for g in fs]",
    "a default that lasts": (
        "def note(x, seen=[]):\n    seen.append(x)\n    return len(seen)\n"
        "return [note(x) for x in xs]"
    ),
    "nonlocal": (
        "n = 0\ndef bump(x):\n    nonlocal n\n    n += x\n    return n\n"
        "return [n + bump(x) + n for x in xs]"
    ),
    "a generator is used up": "g = (x * x for x in xs)\nreturn [9 in g, sum(g), sum(g)]",
    "a generator stops early": "return any(6 // x == 2 for x in xs)",
    "a position is evaluated once": "ys = [0] * 4\nys[xs.pop() % 4] += 5\nreturn [xs, ys]",
    "targets from left to right": "i = 0\ni, xs[i] = 1, 8\nreturn xs",
    "else on loops": (
        "for x in xs:\n    if x < 0: break\nelse:\n    return 'none'\n"
        "while x < 0:\n    x += 3\nelse:\n    return x"
    ),
    "a name that no round bound": "for x in xs: pass\nreturn x",
    "a local hides a built-in": "len = sum\nreturn len(xs)",
    "a comprehension has its own names": "x = 5\nys = [(y := x) for x in xs]\nreturn [x, y, ys]",
    "chains and operands as values": "return [0 < len(xs) <= 3 != xs[0], xs and xs[0] or -1]",
    "signs": "return [[x // -2, x % -3, -x ** 2, ~x, x >> 1, x << 2, x ^ 5] for x in xs]",
    "slices": "ys = xs[::-2]\nxs[1:] = ys\ndel xs[:1]\na, *b = xs\nreturn [a, b, ys[-9:9]]",
    "the order of a dict": (
        "d = {x: i for i, x in enumerate(xs)}\nd[d.pop(3, 3)] = 0\nd |= {1: 1}\nreturn d"
    ),
    "a dict grows under its loop": "d = dict.fromkeys(xs)\nfor k in d: d[k + 9] = 0\nreturn d",
    "sets": "s = set(xs)\nt = s\ns -= {3}\nreturn [sorted(t | {4}), t <= {0, 1}]",
    "formats": "return [f'{x:>4}|{x:03b}|{x!r}|{x=}' + '{}{a}'.format(x, a=[x]) for x in xs]",
    "halves go to even": "return [round(x / 2) for x in xs]",
    "a key, and ties": "return [sorted(xs, key=abs, reverse=True), max(xs, key=lambda x: x % 2)]",
    "patterns": (
        "match xs:\n    case [] | [0]: return 0\n    case [a, *rest] if a > 2: return rest\n"
        "    case [-1, b]: return [a, b]\n    case _: return a"
    ),
    "raise and assert": "assert xs, 'empty'\nif xs[0] == 3: raise ValueError('three')\nreturn 1",
}
INPUTS = [], [0], [3, 0], [-1, 1], [1, 3, -3, 5, 3]


@pytest.mark.parametrize("name", BODIES)
def test_it_gives_what_cpython_gives_on_the_same_text(project, name):
    source = function(BODIES[name])
    run = runner(project, as_spec(source))
    for xs in INPUTS:
        outcome = run(xs)
        found = FAILS if outcome.error else exact(outcome.value)
        assert repr(found) == repr(in_cpython(source, "f", [xs])), xs


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("10**30 / 3", Fraction(10**30, 3)),
        ("float('0.1') * 3", Fraction(3, 10)),
        ("int((10**40 - 1) ** 0.5)", 10**20 - 1),
        ("['a', 'b'] == 'ab'", True),
    ],
)
def test_it_differs_from_cpython_where_the_language_does(project, expression, value):
    assert runner(project, f"task f() -> object: return {expression}")().value == value


@pytest.mark.parametrize(
    ("source", "fits", "does_not"),
    [
        ("task f(n: int) -> str: return chr(n)", 97, 200),
        ("task f(n: int) -> int: return n if n else None", 1, 0),
        ("task f(n: Nat) -> Nat: return n - 2", 2, 1),
    ],
)
def test_it_notes_where_a_type_has_no_room(project, source, fits, does_not):
    run = runner(project, source)
    assert (run(does_not).may_fail, run(fits).may_fail) == (True, False)


def test_each_run_starts_afresh(project):
    source = """
        SEEN = []
        task f(n: int) -> object:
            SEEN.append(n)
            emit(SEEN)
            SEEN.append(n)
            return SEEN
    """
    run = runner(project, source)
    assert [(each.value, each.lines) for each in map(run, (1, 2))] == [
        ([1, 1], [([1],)]),
        ([2, 2], [([2],)]),
    ]


NESTED = "a, b = [0], [0]\nfor _ in range(60): a, b = [a, a], [b, b]\n"


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        ("while True: pass", "steps"),
        ("return sum(range(10**15))", "steps"),
        ("return list(permutations(range(30)))", "steps"),
        ("return list(product('ab', repeat=60))", "steps"),
        ("return factorial(10**9)", "steps"),
        ("return 'a'.center(10**12)", "steps"),
        ("ys = [0] * 40000\nfor _ in range(20): max(ys)", "steps"),
        ("ys = [0] * 40000\nfor _ in range(20): ys.reverse()", "steps"),
        ("for _ in range(500): 3**8000 / 7", "steps"),
        *((f"{NESTED}return {each}", "steps") for each in ("a == b", "a < b", "max([a, b])")),
        ("ys = [1]\nys.extend(iter(ys))", "steps"),
        ("ys = [1]\nys += accumulate(ys)", "steps"),
        ("return [0] * 10**12", "cells"),
        ("return [[0] * 1000] * 1000", "cells"),
        ("return 9 ** 9 ** 9", "cells"),
        ("return 1 << 10**12", "cells"),
        ("return f'{1:1000000000000}'", "cells"),
        ("return ('a' * 1000).replace('a', 'a' * 1000)", "cells"),
        ("n = 3\nwhile True: n *= n", "cells"),
        ("ys = [1]\nwhile True: ys += ys", "cells"),
        ("ys = [1]\nwhile True: ys = [*ys, *ys]", "cells"),
        ("while True: emit(1)", "lines"),
    ],
)
def test_a_run_is_stopped_at_a_limit(project, body, limit):
    with pytest.raises(LimitError) as stop:
        runner(project, as_spec(function(body)))([])
    assert stop.value.limit == limit


def test_a_record_that_shares_its_parts_counts_them_all(project):
    source = """
        enum Tree = Leaf | Fork(Tree, Tree)
        task f() -> Tree:
            tree = Leaf
            for _ in range(60): tree = Fork(tree, tree)
            return tree
    """
    with pytest.raises(LimitError, match="cells"):
        runner(project, source)()


def test_a_recursion_past_cpythons_stack_is_undecided_and_no_failure(project):
    run = runner(project, "task f(n: int) -> int: return f(n - 1) + 1 if n else 0")
    assert run(300).value == 300
    with pytest.raises(Undecided, match="recurses deeper"):
        run(6_000)


@pytest.mark.parametrize(
    "expression",
    [
        *("open", "eval", "exec", "getattr", "globals", "print", "__import__", "__builtins__"),
        *(
            "xs.__class__",
            "xs.__len__",
            "f.__globals__",
            "len.function(xs)",
            "sys.modules",
            "math.log",
        ),
    ],
)
def test_a_name_that_the_language_lacks_is_out_of_reach(project, expression):
    run = runner(project, as_spec(function(f"found = {expression}\nreturn found")))
    with pytest.raises(Undecided, match="the interpreter has no"):
        run([])


def test_a_format_reads_no_attribute(project):
    with pytest.raises(Undecided, match="reads no attribute"):
        runner(project, as_spec(function("return '{0.__class__}'.format(xs)")))([])


def test_it_knows_every_name_of_the_prelude():
    run = Run(LIMITS)
    operators = Operators(run)
    python, unknown = BuiltIns(run, operators), []
    for spelling, name in prelude.names().items():
        owner, _, last = name.rpartition(".")
        if name.startswith("."):
            holders = [], deque(), set(), "", 1, Counter(), OrderedDict(), ChainMap(), slice(1)
            is_known = any(has_method(python, each, last) for each in holders)
        elif owner in python.names:
            is_known = has_method(python, python.names[owner], last)
        else:
            is_known = spelling in Objects(run, python).names
        unknown += [] if is_known else [spelling]
    assert unknown == []
    signs = {name for name in prelude.entries() if re.fullmatch(r"[-+*/%&|^]+|<<|>>", name)}
    assert len(signs) == 12 and signs <= operators.by_symbol().keys()


def has_method(python, value, name):
    try:
        return bool(python.method(value, name))
    except (AttributeError, Undecided):
        return False
