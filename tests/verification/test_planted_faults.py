"""A fault in the front end or the prelude is caught on a spec with no example and no property."""

import inspect
from dataclasses import replace
from textwrap import dedent

import pytest

from lspdsl.language import modules, prelude
from lspdsl.language.checker import conditions, operators, patterns, subscripts, truth
from lspdsl.verification.examples import OUR_FAULT
from tests.support import cli, with_slow
from tests.verification.comparing import tried

pytestmark = pytest.mark.usefixtures("nothing_stored")


def in_prelude(name, family, task):
    def plant(monkeypatch):
        entry = prelude.entries()[name]
        wrong = replace(entry, tasks={**entry.tasks, family: task})
        monkeypatch.setitem(prelude.entries(), name, wrong)

    return plant


def edited(text, old, new):
    assert text.count(old) == 1, "the place of this fault has changed"
    return text.replace(old, new)


def in_library(module, old, new):
    def plant(monkeypatch):
        read, path = modules.read_text, modules.LIBRARY / "python" / f"{module}.lsp"
        text = edited(read(path), old, new)
        monkeypatch.setattr(modules, "read_text", lambda each: text if each == path else read(each))

    return plant


def in_checker(function, old, new):
    def plant(monkeypatch):
        names = dict(function.__globals__)
        exec(edited(dedent(inspect.getsource(function)), old, new), names)
        # Other modules have imported the function itself.
        monkeypatch.setattr(function, "__code__", names[function.__name__].__code__)

    return plant


FAULTS = {
    "isalnum leaves out digits": (
        in_prelude(".isalnum", "Char", "strings.IsLetter"),
        "(c: Char) -> bool: return c.isalnum()",
    ),
    "rstrip strips both ends": (
        in_prelude(".rstrip/2", "str", "strings.stripped"),
        "(s: str) -> str: return s.rstrip('xy')",
    ),
    "removesuffix removes a prefix": (
        in_prelude(".removesuffix", "str", "strings.WithoutPrefix"),
        "(s: str, end: str) -> str: return s.removesuffix(end)",
    ),
    "max is min": (
        in_prelude("max", "any", "builtins.least"),
        "(xs: list[Digit]) -> Digit: return max(xs)",
    ),
    "a slice keeps the other side": (
        in_prelude("[a:]", "List", "lists.Before"),
        "(s: str) -> str: return s[-2:]",
    ),
    "a piece of text is compared whole": (
        in_prelude("text in", "any", "search.SameLists"),
        "(piece: str, s: str) -> bool: return piece in s",
    ),
    "nine is no digit": (
        in_library("strings", "return c in '0'..'9'", "return c in '0'..'8'"),
        "(s: str) -> bool: return s.isdigit()",
    ),
    "an empty text is letters": (
        in_library("strings", 'text != "" and all(IsLetter(c)', "all(IsLetter(c)"),
        "(s: str) -> bool: return s.isalpha()",
    ),
    "a tab is no blank": (
        in_library("strings", r'Blanks = " \t\n"', r'Blanks = " \n"'),
        "(s: str) -> str: return s.lstrip()",
    ),
    "a digit is part of a word": (
        in_library("strings", "Titled(rest, IsLetter(c))", "Titled(rest, IsLetterOrDigit(c))"),
        "(s: str) -> str: return s.title()",
    ),
    "max takes the last of equals": (
        in_library("builtins", "lambda a, b: a > b", "lambda a, b: a >= b"),
        "(xs: list[Digit]) -> Digit: return max(xs, key=lambda x: x // 4)",
    ),
    "sorted is not stable": (
        in_library(
            "builtins", "if precedes(read(ys), read(xs))", "if not precedes(read(xs), read(ys))"
        ),
        "(xs: list[Digit]) -> list[Digit]: return sorted(xs, key=lambda x: x // 4)",
    ),
    "a position from the end is off by one": (
        in_library("lists", "Drop(Reverse(xs), Decrement(n))", "Drop(Reverse(xs), n)"),
        "(s: str, i: int) -> Char: return s[i]",
    ),
    "xor is or": (
        in_checker(operators.binary, '"^": [1]', '"^": [1, 2]'),
        "(a: bool, b: bool) -> bool: return a ^ b",
    ),
    "texts are joined the other way round": (
        in_checker(operators.concatenation, "[left, right]", "[right, left]"),
        "(a: str, b: str) -> str: return a + b",
    ),
    "a zero that may be None is true": (
        in_checker(truth.as_condition, "inside.node", "is_member(later, SOME)"),
        "(n: Digit | None) -> Digit: return 1 if n else 2",
    ),
    "a range of numbers lacks its end": (
        in_checker(patterns.PatternChecker._number_test, '("<=", "<=")', '("<=", "<")'),
        "(n: Nat) -> bool:\n match n:\n  case 300..417: return true\n  case _: return false",
    ),
    "a tuple is counted from its start": (
        in_checker(subscripts._item, "position % length", "abs(position)"),
        "(t: tuple[Digit, Digit, Digit]) -> Digit: return t[-1]",
    ),
    "a chain compares with its first operand": (
        in_checker(conditions.chain, ".term), following", ".term), left"),
        "(a: Digit, b: Digit, c: Digit) -> bool: return a < b < c",
    ),
    "or gives the operand that and would": (
        in_checker(conditions.logic, "if goes_on else (again, last)", "if 1 else ()"),
        "(a: Digit, b: Digit) -> Digit: return a or b",
    ),
}
# These are trained in every run of the tests, and the others with `--thorough`.
TRAINED = "xor is or", "isalnum leaves out digits", "a tuple is counted from its start"


@pytest.mark.parametrize("name", FAULTS)
def test_the_source_differs_from_the_faulty_spec_and_from_no_other(project, monkeypatch, name):
    plant, task = FAULTS[name]
    assert tried(project, f"task F{task}").faults == []
    plant(monkeypatch)
    (fault,) = tried(project, tries=None).faults
    assert f"{OUR_FAULT}: F(" in fault


@pytest.mark.parametrize("name", with_slow(FAULTS, FAULTS.keys() - TRAINED))
def test_build_or_verify_catches_it_on_the_networks(project, monkeypatch, name):
    plant, task = FAULTS[name]
    plant(monkeypatch)
    project.write(f"task F{task}")
    result = cli("build")
    if result.exit_code:
        assert not (project.folder / "manifest.yaml").exists()
    else:
        result = cli("verify")
    assert result.exit_code == 1
    assert f"{OUR_FAULT}: F(" in result.stderr and "on the networks" in result.stderr
