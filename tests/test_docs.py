"""Runs the README and the docs, block by block, in a folder that has the library built.

An `lsp` block must check, and one with a title is saved under that name, as is a `yaml` block.
A `console` block has commands and what they print, where `...` stands for any text.
A `python` block of `>>>` lines is a doctest.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from lspdsl.verification import properties
from tests.support import ROOT, cli

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def run_console(block):
    for line, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(line, comments=True)
        assert program == "lspdsl", line
        result = cli(*arguments)
        pattern = re.escape(expected.strip()).replace(re.escape("..."), ".*")
        outputs = result.stdout, result.output
        assert any(re.fullmatch(pattern, o.strip(), re.DOTALL) for o in outputs), (
            line,
            result.output,
        )
        assert (result.exit_code != 0) == bool(re.search("error|fail|would", expected)), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(project, library_folder, monkeypatch, thorough, page):
    if page.name == "tutorial.md" and not thorough:
        monkeypatch.setattr(properties, "DEFAULT_TRIES", 200)
    shutil.copytree(ROOT / "specs", project.specs, dirs_exist_ok=True)
    blocks = BLOCK.findall(page.read_text("utf-8"))
    needs_build = re.compile(r"\A>>>|^\$ lspdsl (?!check|run --reference --specs)", re.MULTILINE)
    if any(needs_build.search(text) for _, _, text in blocks):
        project.with_library_weights().build()
    for number, (kind, title, text) in enumerate(blocks):
        path = Path(title or f"block{number}/spec.lsp")
        if title or kind == "lsp":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        if kind == "lsp" and not title:
            assert cli("check", path).stderr == ""
        elif kind == "console":
            run_console(text)
        elif kind == "python" and text.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
            assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_library_page_names_every_public_task():
    page = (ROOT / "docs" / "library.md").read_text("utf-8")
    specs = "".join(path.read_text("utf-8") for path in (ROOT / "specs").glob("*.lsp"))
    assert [
        task for task in re.findall(r"(?m)^task ([A-Z]\w*)", specs) if f"`{task}" not in page
    ] == []
