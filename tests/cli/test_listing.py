"""`check --emit`."""

import re

import pytest

from tests.support import ROOT, cli

SPEC = """\
enum Shape = Dot | Box(Digit, List[Digit])

task Walk(shape: Shape, xs: List[Digit], c: Char) -> Nat:
    match shape, xs:
        case Box(0 | 1, [y, *rest]), _ if y > 2:
            emit(chr(ord(c) // 2), [y, *rest])
        case _, []:
            fail "empty"
        case _, _:
            pass
    for x in xs:
        if not (x == 1 or c in 'a'..'z'):
            break
        elif x > 5:
            emit(Box(x - 1 if x < 9 else 0, [y for y in xs if y != x]))
    while not isEmpty(xs):
        xs = leftShift(xs)
    return Walk(Dot, xs, c)
"""
CORE = """\
 3 | main.Walk(shape: Shape, xs: List[Digit], c: Char) -> Nat  # main.lsp
 4 |   match shape, xs:
 5 |     case Box(0..1, [y, *rest]), _ if y > 2:
 6 |       emit(chr(ord(c) // 2), [y, *rest])
 7 |     case _, []:
 8 |       fail "empty"
 9 |     case _, _:
 9 |       pass
11 |   for x in xs:
12 |     if not ((x == 1) or (c in 'a'..'z')):
13 |       break
14 |     elif x > 5:
15 |       emit(Box((x - 1) if (x < 9) else 0, [y for y in xs if (y != x)]))
16 |   while not isEmpty(xs):
17 |     xs = leftShift(xs)
18 |   return main.Walk(Dot(), xs, c)
"""


def test_the_core_tree_has_the_specs_lines_and_names(project):
    printed = cli("check", project.write(SPEC).specs, "--emit", "core").stdout
    assert re.sub(r"y%\d+", "y", printed) == CORE


@pytest.mark.parametrize("form", ["core", "lowered"])
def test_only_the_users_modules_are_printed(project, form):
    project.write("import add\n\ntask Twice(n: Nat) -> Nat:\n    return Add(n, n)")
    printed = cli("check", "--emit", form).stdout
    assert re.findall(r"(?m)^(?:\d \| )?([^\s(]+)\(", printed) == ["main.Twice"]
    assert "std/add.Add" in printed


def test_a_line_of_the_library_is_given_with_its_file(project):
    project.write("task Least(xs: List[Nat]) -> Nat:\n    return min(xs)")
    assert re.search(r"(?m)^ *builtins\.lsp:\d+ \| ", cli("check", "--emit", "core").stdout)


def test_the_lowered_form_is_printed_with_its_helper_tasks():
    printed = cli("check", ROOT / "specs" / "examples" / "parity.lsp", "--emit", "lowered").stdout
    assert f"```text\n{printed}```" in (ROOT / "docs" / "how-it-works.md").read_text("utf-8")


def test_every_task_of_the_features_has_a_listing():
    core, lowered = (
        cli("check", ROOT / "tests" / "features", "--emit", form).stdout
        for form in ("core", "lowered")
    )
    tasks = re.findall(r"(?m)^ *\d+ \| (\w[^(]*)\(", core)
    assert tasks and tasks == re.findall(r"(?m)^(\w[^(#]*)\(", lowered)
