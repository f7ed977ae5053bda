"""Each faulty spec, with the place and the words that its error must have."""

from textwrap import dedent

import pytest

from lspdsl.compiler.check import check
from lspdsl.errors import SpecError
from tests.support import cli

T = "task T(n: Digit, c: Char, xs: List[Digit], big: Nat) -> Digit:\n"


def in_task(*lines):
    return T + "".join(f"    {line}\n" for line in lines)


ERRORS = [
    # Habits from Python, and other slips of syntax
    ("def T(n: Digit) -> Digit:\n    return n\n", "1:1", "starts with `task`"),
    ("task T(n: Digit) -> Digit\n    return n\n", "1:26", "`:` is missing"),
    ("task T(n) -> Digit:\n    return n\n", "1:8", "needs a type"),
    ("tsak T():\n    pass\n", "1:1", "did you mean `task`"),
    ("task T():\npass\n", "2:1", "indented block must follow"),
    ("task T(for: Digit):\n    pass\n", "1:8", "`for` is a keyword"),
    (in_task("while = 1"), "2:11", "`while` is a keyword"),
    (in_task("if n > 1: return 1", "else if n > 0: return 2"), "3:5", "`elif`"),
    (in_task("if n = 1: return 1"), "2:10", "compare with `==`"),
    (in_task("if n > 1 && n < 3: return 1"), "2:14", "`and`"),
    (in_task('x = "ab'), "2:9", "never closed"),
    (in_task("x = \u201cab\u201d"), "2:9", "curly quote"),
    (in_task("x =\u00a01"), "2:8", "no-break space"),
    (in_task('x = "\\u12"'), "2:9", "escape"),
    (in_task("return (n + 1"), "2:12", "`(` is never closed"),
    (in_task("x = 1", "  return x"), "3:7", "no block is open"),
    (T + "    if n > 0:\n        return 1\n  return 0\n", "4:3", "matches no block"),
    (T + "    x = 1\n\treturn x\n", "3:1", "mixes tabs and spaces"),
    (in_task("try:", "    pass"), "2:5", "has no `except`"),
    (in_task("return big / 2"), "2:12", "make this place"),
    ("enum E:\n    A\n", "1:7", "members follow"),
    ("enum P = P(x: Nat)\n", "1:12", "fields have no names"),
    (in_task("..."), "2:5", "lspdsl learn"),
    # Names
    (in_task("return m"), "2:12", "no value `m`"),
    (in_task("return Head(xs)"), "2:12", "add `import list`"),
    ("import list\n" + in_task("return Haed(xs)"), "3:12", "did you mean `Head`"),
    ("import compare\n" + in_task("return _CompareColumns(1)"), "3:12", "private"),
    ("import sort\n" + in_task("return Head(xs)"), "3:12", "add `import list`"),
    ("import lsit\n", "1:8", "did you mean `list`"),
    ("import main\n", "1:8", "cycle"),
    ("task T(): pass\ntask T(): pass\n", "2:6", "declared twice"),
    ("enum E = a | B\n", "1:10", "capital"),
    ("enum A = X\nenum B = X\nconst C = X\n", "3:11", "`main.A.X` or `main.B.X`"),
    ("type A = List[A]\n", "1:6", "defined by itself"),
    ("const A = A\n", "1:7", "depends on itself"),
    ("type A = 9..0\n", "1:10", "not a range"),
    ("import compare\nexample compare._CompareColumns(1)\n", "2:9", "are private"),
    # Types
    ("task T(n: Int) -> Nat:\n    return n\n", "2:12", "`ToNat`"),
    (in_task("return big % 11"), "2:12", "can be 10"),
    (in_task("if n > 0: return 1"), "1:6", "without returning"),
    (in_task("return c"), "2:12", "expected Digit, but `c` is Char"),
    (in_task("return true"), "2:12", "expected Digit"),
    (in_task("return big"), "2:12", "has any size"),
    (in_task("return n, n"), "2:12", "is (Digit, Digit)"),
    (in_task("return T(n)"), "2:12", "takes 4 arguments, not 1"),
    (in_task("sorted(xs)", "return 0"), "2:5", "not used"),
    (in_task("if '1' == 1: return 1", "return 0"), "2:8", "cannot compare"),
    (in_task("x = xs + xs", "return 0"), "2:9", "number or as a list"),
    (in_task("x = xs < xs", "return 0"), "2:9", "number or as a list"),
    (in_task("x = rightShift(xs, c)", "return 0"), "2:24", "expected Digit"),
    (in_task("x = c + 1", "return 0"), "2:9", "ord(c)"),
    (in_task("assume n > 0", "return 0"), "2:5", "belongs in a property"),
    (in_task("break"), "2:5", "belongs in a loop"),
    ("enum E = A | B\ntask T(e: E) -> Bool:\n    return e < A\n", "3:12", "no order"),
    ("enum E = A\nenum F = B\nexample A == B\n", "3:9", "cannot compare E with F"),
    ("task T[A](a: A) -> Bool:\n    return a == a\n", "2:12", "never inspected"),
    ("task T[A](a: A):\n    emit(a)\n", "2:10", "never emitted"),
    ("task T(s: Stack[Digit]) -> List[Digit]:\n    return s\n", "2:12", "not a Stack"),
    ('task T() -> Text:\n    return "caf\u00e9"\n', "2:12", "'\u00e9' is not in Char"),
    ("import mergesort\nenum E = A | B\nexample MergeSort([A, B]) == []\n", "3:9", "no order"),
    ("task T(a: Nat = 1, b: Nat): pass\n", "1:20", "defaults last"),
    ("property P(n: Nat):\n    pass\n", "1:10", "asserts nothing"),
    # A number is not its digits
    (in_task("emit([xs, big])", "return 0"), "2:15", "a number is not its digits"),
    (in_task("emit(xs if n > 0 else big)", "return 0"), "2:27", "a number is not its digits"),
    (in_task("emit([1, 2] in [big])", "return 0"), "2:10", "a number is not its digits"),
    (in_task("emit(big == xs)", "return 0"), "2:10", "a number is not its digits"),
    (in_task("emit(xs != 21)", "return 0"), "2:10", "a number is not its digits"),
    (in_task("x: List[Nat] = [xs]", "return 0"), "2:21", "a number is not its digits"),
    (in_task("x: List[List[Digit]] = [12]", "return 0"), "2:29", "a number is not its digits"),
    (in_task("if n > 0: x = big", "else: x = xs", "emit(x)", "return 0"), "4:10", "on one path"),
    (
        "task L[T: Comparable](a: T, b: T): emit(a < b)\n" + in_task("L(big, xs)", "return 0"),
        "3:12",
        "a number is not its digits",
    ),
    # Python's forms that are refused
    (in_task("print(n)", "return 0"), "2:5", "no input or output"),
    (in_task("x = math.sqrt(big)", "return 0"), "2:9", "irrational"),
    (in_task("x = big ** 0.5", "return 0"), "2:16", "irrational"),
    (in_task("yield n", "return 0"), "2:5", "`yield` belongs in a `def`"),
    ("import socket\n", "1:8", "cannot be imported"),
    (in_task("xs.apend(1)", "return 0"), "2:5", "did you mean `append`"),
    (in_task("x = str(iter(xs))", "return 0"), "2:9", "cannot be made into text"),
    (in_task("x = hash((big, 1))", "return 0"), "2:14", "`hash` cannot take"),
    (in_task("x = {xs: 1}", "return 0"), "2:9", "a key is"),
    (in_task("x = (1, 2)", "x[0] = 3", "return 0"), "3:5", "changing an element"),
    (in_task("x = [1] == (1,)", "return 0"), "2:9", "cannot compare"),
    # The range test
    (in_task("return n + 1"), "2:12", "can be 10, outside Digit (0..9) when n = 9"),
    (in_task("return 12"), "2:12", "outside Digit"),
    (in_task("return 9 // n"), "2:17", "can be 0"),
    (in_task("x = 9 % (n - 3)", "return 0"), "2:14", "can be 0 when n = 3"),
    (in_task("if n > 0: n = n - 1", "return n - 1"), "3:12", "can be -1"),
    (in_task("x: Digit = n * 2", "return 0"), "2:16", "can be 10"),
    (in_task("x = rightShift(xs, n + 1)", "return 0"), "2:24", "can be 10"),
    (in_task("x: Nat = n - 1", "return 0"), "2:14", "can be -1"),
    (
        in_task(
            "if read(xs) > 0:", "    xs = leftShift(xs)", "    return read(xs) - 1", "return 0"
        ),
        "4:16",
        "read(xs) = 0",
    ),
    (
        "task S() -> Digit:\n    emit(1)\n    return 1\n"
        + in_task("if S() > 0: return S() - 1", "return 0"),
        "5:24",
        "can be -1",
    ),
    (in_task("if false:", "    while n > 0: n -= 1", "return n + 1"), "4:12", "can be 10"),
    # Patterns
    (in_task("match n:", "    case 0..3: return 1", "    case 5: return 2"), "2:11", "4 | 6..9"),
    (in_task("match xs:", "    case []: return 1", "    case [x]: return 2"), "2:11", "[_, _, *_]"),
    (in_task("match n:", "    case x if x > 0: return 1"), "2:11", "does not cover"),
    (in_task("match n:", "    case 'a': return 1"), "3:14", "cannot match"),
    (
        "enum E = A | B(E)\ntask T(e: E):\n    match e:\n        case B(A) | A: pass\n",
        "3:11",
        "B(B(_))",
    ),
    (in_task("match xs:", "    case [x] | []: return 1"), "3:14", "only some"),
    (in_task("match xs:", "    case [x] | [_, *x]: return 1"), "3:14", "a different type"),
    # What lowering adds is never named
    (in_task("for x in n: pass", "return 0"), "2:14", "expected a list"),
    (in_task("x = [y + c for y in xs]", "return 0"), "2:14", "`+` cannot take Char"),
    ('task T(s: Text = "\\r"):\n    pass\n', "1:18", "holds what a Text cannot"),
    (in_task("return len(xs, 5)"), "2:12", "`len` cannot take 2 arguments"),
    (in_task("x = big + xs", "return 0"), "2:15", "number or as a list"),
    (in_task("x = []", "for y in xs: x = [x]", "return 0"), "3:5", "grows with every round"),
    # Limits
    (
        "task T(a: 0..999, b: 0..999) -> 0..998001:\n    return a * b\n",
        "2:12",
        "998,002 distinct results",
    ),
    ("task T(a: 0..99999) -> Bool:\n    return a % 7 == 0\n", "2:12", "100,000 cases"),
    (
        "task T(a: 0..9999, b: 0..9999) -> Digit:\n    return a * b - b * a\n",
        "2:12",
        "100,000,000 cases",
    ),
    (in_task("x = n + 2", *["x = x * x"] * 20, "return x % 10"), "23:5", "10,000 bits"),
    (in_task("return " + "-(" * 300 + "n" + ")" * 300), "2:", "nested more than 200"),
    (f'task T() -> Text:\n    return "{"a" * 6000}"\n', "2:12", "5,000 steps"),
    (f"task T(x: {'List[' * 60}Nat{']' * 60}): pass\n", "1:", "more than 50 parts"),
    (
        "enum T = L | N(T, T)\nconst C0 = L\n"
        + "".join(f"const C{n + 1} = N(C{n}, C{n})\n" for n in range(14)),
        "16:13",
        "20,000 parts",
    ),
    # Examples
    ("task T() -> Digit: return 1\nexample T() == 2\n", "2:1", "left side is 1, the right 2"),
    ("task T() -> Digit: return 1\nexample T() fails\n", "2:1", "does not fail"),
    ('task T(): fail "a"\nexample T() fails "b"\n', "2:1", 'fails with "a"'),
    ("task T(): emit(1)\nexample T() emits [1, 2]\n", "2:1", "line 2 is missing"),
    ("task T(n: Nat) -> Nat: return [1, *T(n)]\nexample T(1) == 1\n", "2:1", "nested calls, in T"),
]


@pytest.mark.parametrize(("source", "place", "words"), ERRORS, ids=[row[2] for row in ERRORS])
def test_error(project, source, place, words):
    (project.specs / "main.lsp").write_text(source, "utf-8")
    with pytest.raises(SpecError) as error:
        check(project.specs)
    (diagnostic,) = error.value.diagnostics
    assert str(diagnostic.span).startswith(f"specs/main.lsp:{place}")
    assert words in f"{diagnostic.title} {diagnostic.hint}"
    assert diagnostic.hint


def test_several_errors_are_shown_with_their_lines(project):
    project.write("""
        task Next(n: Digit) -> Digit:
            x = nn
            return n + 1
    """)
    result = cli("check")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == dedent("""\
        specs/main.lsp:2:9: error: there is no value `nn`
          2 |     x = nn
            |         ^^
          hint: did you mean `n`?

        specs/main.lsp:3:12: error: `n + 1` can be 10, outside Digit (0..9) when n = 9
          3 |     return n + 1
            |            ^^^^^
          hint: rule that out with a condition, or widen the type
    """)


def test_every_refused_form_is_reported_at_once(project):
    project.write("""
        task F(xs: list[int]) -> int:
            print(xs)
            try:
                y = xs[0]
            except IndexError:
                y = 0
            if y > 0:
                return math.log(y)
            return xs.size()

        class Point(set):
            pass
    """)
    with pytest.raises(SpecError) as error:
        check(project.specs)
    assert [fault.span.line for fault in error.value.diagnostics] == [2, 8, 9, 11]


def test_a_header_that_is_refused_hides_no_other_form(project):
    project.write("import re\n\nasync def total(xs):\n    pass\n\ntask F():\n    print(total(1))\n")
    with pytest.raises(SpecError) as error:
        check(project.specs)
    assert [fault.span.line for fault in error.value.diagnostics] == [1, 3, 7]


def test_parsing_goes_on_after_a_syntax_error(project):
    project.write("task A()\n    pass\n\nwith B():\n    pass\n", other="task C(:\n")
    with pytest.raises(SpecError) as error:
        check(project.specs)
    places = [str(diagnostic.span) for diagnostic in error.value.diagnostics]
    assert places == ["specs/main.lsp:1:9", "specs/main.lsp:4:1", "specs/other.lsp:1:7"]
