"""Loading `.py` files: what is set aside, what is imported, and what their doctests become."""

from textwrap import dedent

import pytest

from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.errors import LspError
from lspdsl.language.modules import Loader
from lspdsl.language.syntax import ast
from lspdsl.source.interpreter import Interpreter


@pytest.fixture
def load(tmp_path):
    """Loads the first of the files, whose names have `_` for their dot."""

    def loaded(**files):
        paths = [tmp_path / "shapes" / ".".join(name.rsplit("_", 1)) for name in files]
        paths[0].parent.mkdir(exist_ok=True)
        for path, text in zip(paths, files.values(), strict=True):
            path.write_text(dedent(text).lstrip("\n"))
        loader = Loader(paths[0].parent, {})
        return loader.user_module(paths[0]), loader

    return loaded


def invalid(module):
    return [node for node in ast.walk(*module.declarations) if isinstance(node, ast.Invalid)]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("import math, numpy as np", {"np"}),
        ("from os.path import join, split as cut", {"join", "cut"}),
        ("from ..up import a", {"a"}),
        ("with open(f('a b')) as file:\n    TABLE[0] = len(file)", {"file", "TABLE"}),
        ("@cache\nasync def g(a): pass", {"g"}),
        ("@a b\ndef g(a): pass", {"g"}),
        ("x = 1j", set()),
        ("def g():\n    if a:\n        import re", {"re"}),
    ],
)
def test_what_is_foreign_stays_in_the_tree_with_its_names(load, text, names):
    module, loader = load(main_py=f"{text}\ndef f(): pass")
    assert not loader.faults and module.declarations[-1].name.text == "f"
    assert set().union(*(node.names for node in invalid(module))) == names and invalid(module)


def test_a_file_that_python_would_refuse_stops_only_what_imports_it(load):
    module, loader = load(main_py="from broken import g\nimport main", broken_py="x = (")
    titles = sorted(node.fault.title for node in invalid(module))
    assert not loader.faults and "cycle" in titles[0] and "never closed" in titles[1]
    assert "never closed" in load(broken_py="x = (")[1].faults[0].title


def test_the_block_for_a_script_is_skipped(load):
    module, _ = load(main_py="if __name__ == '__main__':\n    import os; n = 1\nelse:\n    n = 2")
    assert [node.span.text for node in module.declarations] == ["n = 2"]


@pytest.mark.parametrize(
    ("name", "line", "is_file"),
    [
        ("main_py", "import stack", True),
        ("main_py", "from .stack import f", True),
        ("main_py", "from shapes.stack import f", True),
        ("main_lsp", "from stack import f", True),
        ("main_lsp", "import stack", False),
    ],
)
def test_a_python_file_is_read_only_if_it_is_imported(load, name, line, is_file):
    module, loader = load(**{name: line}, stack_py="def f(): pass", other_py="(")
    assert module.imports["stack"].is_python == is_file
    assert not loader.faults and "other.py" not in loader.fingerprints


def test_two_files_cannot_be_one_module(load):
    with pytest.raises(LspError, match="would both be module `a`"):
        load(main_lsp="import a, b", a_lsp="", a_py="", b_py="import a")


PRELUDE = """
    COUNT = [0]
    def half(n: int) -> float: return n / 2
    def third(n: int) -> float: return n / 3
    def check(n):
        if n: raise ValueError(f"bad {n}")
    def ticket():
        COUNT[0] += 1
        return COUNT[0]
"""
# Each with how many examples it makes, and a slip that has to be noticed.
DOCTESTS = {
    "lone calls": (">>> half(1)\n0.5\n>>> third(n=1)\n0.3333333333333333", 2, ("0.33", "0.34")),
    "a lone failure": (
        ">>> check(1)\nTraceback (most recent call last):\nValueError: bad 1",
        1,
        ("1", "0"),
    ),
    "rounded floats": (">>> [third(1), (2, 1)]\n[0.3333333333333333, (2, 1)]", 1, ("0.33", "0.4")),
    "state between calls": (">>> ticket()\n1\n>>> ticket()\n2", 1, ("2", "1")),
    "a session": (
        ">>> xs = [1]\n>>> xs.append('a')\n>>> xs\n[1, 'a']",
        1,
        ("append('a')", "pop()"),
    ),
    "a name that is bound again": (">>> half = abs\n>>> half(-2)\n2", 1, ("\n2", "\n-1")),
    "a set": (">>> {3} | {8}\n{8, 3}", 1, ("{3}", "{4}")),
    "print": (">>> print(*'ab', 1, sep='-')\na-b-1\n>>> print()\n<BLANKLINE>", 1, ("'-'", "'+'")),
    "a loop": (
        ">>> for n in range(2):\n...     print(n, end=' ')\n...     'x' * n\n0 ''\n1 'x'",
        1,
        ("(2)", "(3)"),
    ),
    "a message": (
        ">>> n = 2\n>>> check(n)\nTraceback (most recent call last):\n  ...\nValueError: bad 2",
        1,
        ("n = 2", "n = 3"),
    ),
    "options": (
        ">>> 1 // 0  # doctest: +SKIP\n>>> [1, 2]  # doctest: +NORMALIZE_WHITESPACE\n[1,\n   2]",
        1,
        ("   2]", "   3]"),
    ),
    "an escape": (">>> from main import half\n>>> len('\\\\n')\n1", 1, ("\\\\n", "ab")),
}


@pytest.mark.parametrize("name", DOCTESTS)
def test_a_doctest_holds_just_if_it_does_in_python(load, name):
    def verdicts(text):
        module, _ = load(main_py=f'"""\n{text}\n"""\n{dedent(PRELUDE)}')
        examples = [node for node in module.declarations if isinstance(node, ast.Example)]
        outcomes = [Interpreter(EXAMPLE_LIMITS).evaluate(module, each) for each in examples]
        return [
            bool(o.error if e.outcome else o.value) for e, o in zip(examples, outcomes, strict=True)
        ]

    text, count, slip = DOCTESTS[name]
    assert verdicts(text) == [True] * count
    assert not all(verdicts(text.replace(*slip)))


def test_the_parts_of_a_doctest_point_into_the_docstring(load):
    module, _ = load(
        main_py='''
        class A:
            def f(self):
                r"""Two\\nlines.
                >>> for one in [
                ...     two]: three(b"")
                >>> four = five
                """
        '''
    )
    names = [node for node in ast.walk(*module.declarations[1:]) if isinstance(node, ast.Name)]
    places = {(each.span.text, each.span.line) for each in names if each.text in ("four", "five")}
    assert places == {("four", 6), ("five", 6)}
    assert invalid(module)[0].fault.span.line == 5
