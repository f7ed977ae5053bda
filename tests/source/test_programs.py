"""The interpreter of the source on whole `.py` files, against plain `exec` of the same text."""

import sys
import types
from textwrap import dedent

import pytest

from lspdsl.core.limits import Limits
from lspdsl.core.symbols import Member
from lspdsl.errors import LimitError
from lspdsl.language.modules import Loader
from lspdsl.language.syntax import ast
from lspdsl.source.interpreter import Interpreter
from lspdsl.source.objects import as_record
from lspdsl.source.run import Undecided
from lspdsl.source.values import Record

LIMITS = Limits(steps=20_000, cells=50_000, lines=100)


def runner(folder, source, name="main.py", **others):
    """Calls `f`."""
    for file, text in {name: source, **{f"{k}.py": v for k, v in others.items()}}.items():
        (folder / file).write_text(dedent(text))
    loader = Loader(folder, {})
    module = loader.user_module(folder / name)
    assert not loader.faults
    *_, f = (n for n in module.declarations if isinstance(n, ast.Task) and n.name.text == "f")
    interpreter = Interpreter(LIMITS)
    return lambda *arguments: interpreter.call(module, f, arguments)


def by_exec(source, n, monkeypatch):
    monkeypatch.setitem(sys.modules, "main", module := types.ModuleType("main"))
    exec(dedent(source), vars(module))
    try:
        return repr(module.f(n))
    except BaseException as error:
        return type(error).__name__, str(error)


PROGRAMS = {
    "a ring of objects": """
        class Node:
            __slots__ = ("value", "next")
            def __init__(self, value, next=None): self.value = value; self.next = next or self
        def f(n):
            first = last = Node(0)
            for i in range(n):
                last.next = last = Node(i, first) if i % 2 else Node(-i)
                last.value += 1
            a = first.next.next
            del first.value
            return [a is first, a in [first], {a: 1}.get(last), last.next.next.value]
    """,
    "inheritance": """
        from abc import ABC, abstractmethod
        from typing import Generic, TypeVar
        T = TypeVar("T", bound="Shape")
        class Shape(ABC, Generic[T]):
            made = 0
            def __init__(self): Shape.made += 1; self.__secret = 7
            @abstractmethod
            def area(self): ...
            @classmethod
            def unit(cls): return cls(1)
            @staticmethod
            def twice(x): return 2 * x
            def __repr__(self): return f"{self.__class__.__name__}:{self.area()}:{self.__secret}"
        class Square(Shape[int]):
            def __init__(self, side):
                super().__init__()
                self.side, self.__secret = side, 8
            @property
            def side(self): return self._side
            @side.setter
            def side(self, side):
                if side == 3: raise ValueError(f"no {side}")
                self._side = side
            def area(self): return self.twice(self.side) ** 2
        def f(n):
            s = Square(n) if n else Shape()
            kinds = isinstance(s, Shape | None), isinstance(s, int | Square), type(s) is Square
            return [s, Square.unit(), s.made, kinds, type(s).__name__, isinstance(s, object)]
    """,
    "special methods": """
        from functools import total_ordering
        @total_ordering
        class V:
            def __init__(self, *xs): self.xs = list(xs)
            def __add__(self, o): return V(*map(sum, zip(self, o)))
            def __rtruediv__(self, k): return repr(k)
            def __iadd__(self, x): self.xs.append(x); return self
            def __neg__(self): return V(*(-x for x in self))
            def __pow__(self, k): return k
            def __len__(self): return len(self.xs)
            def __getitem__(self, i): return self.xs[i]
            def __setitem__(self, i, x): self.xs[i] = x
            def __contains__(self, x): return x == 9
            def __eq__(self, o): LOG.append("eq"); return isinstance(o, V) and self.xs == o.xs
            def __ne__(self, o): return "ne"
            def __lt__(self, o): return self.xs < o.xs
            def __hash__(self): return len(self)
            def __call__(self, *, k=1): return k
            def __str__(self): return "v"
            def __repr__(self): return f"V{self.xs}"
            __radd__ = __add__
        LOG = []
        def f(n):
            v = w = V(*range(n))
            v += 5
            v[0] += 2
            found = [v + -v, 1 / v, v**2, w is v, 9 in v, bool(V()), v != w, v >= V(2), v(k=n)]
            return [found, [v] == [V(1)], sorted([v, V()]), f"{v}{v!r}", len({v, V(7)}), LOG]
    """,
    "records": """
        from collections import namedtuple
        from dataclasses import dataclass, field, replace
        from enum import Enum, auto
        from typing import ClassVar, NamedTuple
        class Color(Enum):
            RED = auto()
            BLUE = auto()
        @dataclass(order=True)
        class Item:
            count: ClassVar[int] = 0
            rank: int
            tags: list[str] = field(default_factory=list, compare=False)
            def __post_init__(self): Item.count += 1
        @dataclass(frozen=True)
        class Key:
            n: "int" = 0
        class Point(NamedTuple):
            x: int
            y: int = 2
            def norm(self): return self.x + self.y
        Pair = namedtuple("Pair", "a b")
        def f(n):
            if n == 3: Key().n = 1
            x, y = p = Point(n)._replace(y=5)
            colors = [Color(n), Color["RED"].value, Color.BLUE.name, list(Color)]
            items = sorted([Item(n), replace(Item(2, ["a"]), rank=0)])
            points = [p, p.norm(), p == (x, y), Pair(1, b=2)]
            return [items, Item.count, {Key(1), Key(1)}, points, colors]
    """,
    "generators": """
        def naturals():
            n = 0
            while True:
                yield n
                n += 1
        def tree(n):
            if n:
                below = yield from tree(n - 1)
                got = yield n, below
                return got or n
        class Down:
            def __init__(self, n): self.n = n
            def __iter__(self): return self
            def __next__(self):
                if not self.n: raise StopIteration
                self.n -= 1
                return self.n
        def f(n):
            g, d = naturals(), Down(n)
            found = [next(g), list(zip(tree(n), g)), next(g), iter(d) is d, [d].pop() is d, sum(d)]
            t = tree(n)
            return [found, next(t), t.send(9)]
    """,
    "exceptions": """
        class Empty(BaseException): pass
        class Bad(ValueError):
            def __init__(self, n): super().__init__(f"bad {n}"); self.n = n
        def risky(n, log):
            log.append(n)
            if n == 0: raise Empty
            if n == 1: raise Bad(n) from None
            if n == 2: raise OverflowError("mine")
            assert n != 3, f"is {n}"
            return [lambda: int("x"), lambda: {}[n], [].pop, lambda: n / 0, lambda: None.a][n - 4]()
        def f(n):
            log = []
            for i in range(n, 9):
                try:
                    try: risky(i, log)
                    except Bad as e: log.append((e.n, e.args)); raise
                    finally: log.append("finally")
                except (ValueError, LookupError) as e: log.append(repr(e))
                except Exception as e: log.append(f"{type(e).__name__}: {e}")
                else: log.append("else")
            rest = map(int, "x1")
            try: next(rest)
            except: return log, next(rest)
    """,
    "module state": """
        import math as m, collections.abc
        from heapq import *
        from collections import deque as Queue
        MEMO = {}
        total = 0
        for i in range(3): total += i; MEMO[i] = total
        SIZE = len(MEMO)
        MEMO[9] = max = max(MEMO)
        def bump(k, seen=[]):
            global total, fresh
            total += k; fresh = k
            seen.append(k)
            return seen
        bump(10)
        try: import numpy_is_not_here
        except ImportError: pass
        def f(n):
            heappush(h := [], m.gcd(n, 6))
            q = Queue([1, 2], maxlen=2)
            q.appendleft(n)
            return [bump(n), total, fresh, MEMO, SIZE, max, i, h, q, q == [n, 1], __name__]
        if __name__ == "__main__":
            total = 1 // 0
    """,
    "stars and decorators": """
        import functools
        def counted(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                wrapper.calls += 1
                return function(*args, **kwargs)
            wrapper.calls = 0
            return wrapper
        @counted
        def g(a, /, b=1, *rest, c, **others): return a, b, rest, c, {**others, "z": 0}
        def h(a, *, b): return a
        def f(n):
            found = [g(*range(n + 1), c=2, **{"d": 3}), g.calls, g.__name__, f"{n:>{n + 2}}"]
            return h(1, 2) if n == 3 else found
    """,
    "patterns": """
        from dataclasses import dataclass
        @dataclass
        class P:
            x: int
            y: int
        def kind(value):
            match value:
                case P(0, y=0 | 1 as Y): return Y
                case P(x, y) if x < y: return "up"
                case True: return "true"
                case 1 | 2.5: return "number"
                case int(k) | str(k): return k
                case first, *middle, last: return middle
                case {"a": [a], **rest}: return a, rest
        def f(n):
            values = [P(0, n), P(n, 2), n, n == 1, "abc", (1, n, 3), {"a": [n], "b": 2}, None]
            return list(map(kind, values))
    """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_gives_what_exec_gives(tmp_path, monkeypatch, name):
    run = runner(tmp_path, PROGRAMS[name])
    expected = [by_exec(PROGRAMS[name], n, monkeypatch) for n in range(4)]
    assert any(isinstance(each, str) for each in expected)
    for n, wanted in enumerate(expected):
        outcome = run(n)
        error = outcome.error and (outcome.error.__cause__ or outcome.error)
        assert ((type(error).__name__, str(error)) if error else repr(outcome.value)) == wanted


def test_a_set_of_objects_is_in_the_order_of_their_creation(tmp_path):
    source = """
        class Box:
            def __init__(self, n): self.n = n
        def f(n): return [box.n for box in set(reversed([Box(-i) for i in range(n)]))]
    """
    assert runner(tmp_path, source)(50).value == [-i for i in range(50)]


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("while True: pass", LimitError),
        ("return open", Undecided),
        ("return g()", Undecided),
        ("fail 'no'", None),
    ],
)
def test_no_handler_sees_the_end_of_a_run(tmp_path, body, ending):
    source = f"""
        def g(): return g()
        task f() -> int:
            try:
                {body}
            except BaseException: emit(1)
            finally: return 2
    """
    run = runner(tmp_path, source, "main.lsp")
    if ending:
        with pytest.raises(ending):
            run()
    else:
        assert (run().error.message, run().lines) == ("no", [])


def test_a_task_converts_its_own_result_after_an_exception_in_another(tmp_path):
    source = """
        task g() -> str: raise KeyError
        task numbers(n: int) -> list[float]: yield from range(n)
        task f() -> float:
            for _ in range(2000):
                try: g()
                except KeyError: pass
            return sum(numbers(3) + [1])
    """
    assert repr(runner(tmp_path, source, "main.lsp")().value) == "Fraction(4, 1)"


def test_a_statement_stops_only_the_calls_that_depend_on_it(tmp_path):
    source = """
        import numpy
        TABLE = [1]
        BROKEN = TABLE[0] // 0
        FOREIGN = numpy.zeros(3)
        def slow():
            while True: pass
        SLOW = slow()
        print(TABLE.append(2))
        with open("file") as file: pass
        def f(n): return TABLE if n == 0 else BROKEN if n == 1 else FOREIGN if n == 2 else SLOW
    """
    run = runner(tmp_path, source)
    assert run(0).value == [1, 2] and run(1).error
    with pytest.raises(Undecided):
        run(2)
    with pytest.raises(LimitError):
        run(3)


@pytest.mark.parametrize("name", ["main.py", "main.lsp"])
def test_modules_share_their_state_within_a_call(tmp_path, name):
    counter = """
        count = 0
        def max(*_): return -1
        def bump():
            global count
            count += 1
        bump()
    """
    source = """
        import counter as c
        from counter import bump as step, count
        step()
        def f(n):
            c.count += n
            step()
            return c.count, count, c.max(1, 2)
    """
    run = runner(tmp_path, source, name, counter=counter)
    assert [run(10).value, run(10).value] == [(13, 1, -1)] * 2


def test_records_are_objects_inside(tmp_path):
    source = """
        from dataclasses import dataclass
        from enum import Enum
        class Color(Enum):
            RED = 1
            BLUE = 2
        @dataclass
        class Dot:
            x: int
            color: Color
        def f(dots: list[Dot], *, by: int) -> Dot:
            return Dot(dots[0].x + by, Color(dots[0].color.value + 1))
    """
    dot, red = Member("main.Dot", "Dot"), Record(Member("main.Color", "RED"))
    result = as_record(runner(tmp_path, source)([Record(dot, (1, red))], 2).value)
    assert (result.member, result.fields[0]) == (dot, 3)
    assert as_record(result.fields[1]) == Record(Member("main.Color", "BLUE"))


@pytest.mark.parametrize(
    "statement",
    [
        *("A.__subclasses__()", "A.__class__", "A.mro()", "A().__dict__", "A.m.__globals__"),
        *("super(A, A).__class__", "E._convert_", "(x for x in '').gi_frame", "type(A)()"),
        *("ValueError().__traceback__", "A().m.__func__", "A.__bases__ = ()", "len.run = 0"),
        *("class B(set): pass", "class B: __annotations__ = {}", "dataclass(ValueError)"),
    ],
)
def test_no_object_leads_out_of_the_run(tmp_path, statement):
    source = f"""
        class A:
            def m(self): pass
        class E(Enum): X = 1
        def f():
            {statement}
    """
    with pytest.raises(Undecided, match="the interpreter has no"):
        runner(tmp_path, source)()
