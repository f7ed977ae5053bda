"""A spec file with unfilled bodies, and the same file with bodies put in."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lspdsl.core.files import display_name, read_text
from lspdsl.core.replacing import replace_if_unchanged
from lspdsl.errors import LspError, Source, Span, SpecError
from lspdsl.language.syntax import ast
from lspdsl.language.syntax.parser import parse
from lspdsl.learn.printing import IndentedLine

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_STUB: list[IndentedLine] = [(0, 'fail "this body is not filled in"')]

Bodies = Mapping[str, Sequence[IndentedLine]]


class Draft:
    def __init__(self, path: Path) -> None:
        if path.is_dir():
            raise LspError(f"{display_name(path)} is a folder: name the file with the `...` in it")
        self.path = path
        self._text = read_text(path)
        self._saved = path.read_bytes()
        declarations = parse(display_name(path), self._text)
        # The `...` of each task that has one, by the task's name.
        self.holes = {
            node.name.text: _whole_body(node, hole)
            for node in declarations
            if isinstance(node, ast.Task)
            for hole in _holes_in(node)
        }
        blocks = (node.body for node in declarations if isinstance(node, ast.Task | ast.Property))
        indents = [before for body in blocks if (before := _before(body[0].span)).isspace()]
        self._indent = indents[0] if indents else "    "
        # Lines to put at the end.
        self.additions: list[str] = []

    def for_checking(self, bodies: Bodies) -> str:
        """The text with these bodies. Any other fails, on its own line, so no line moves."""
        return self._edited(self._text, dict.fromkeys(self.holes, _STUB) | dict(bodies))

    def as_written(self, error: SpecError) -> SpecError:
        """An error in `for_checking({})`, quoting the user's lines and not the stand-in bodies."""
        source = Source(display_name(self.path), self._text)
        starts = [line.start() for line in _LINE.finditer(self._text)]

        def moved(span: Span) -> Span:
            if span.source.name != source.name:
                return span
            start = starts[span.line - 1] + span.column - 1
            return Span(source, start, start + span.end - span.start)

        return SpecError(replace(each, span=moved(each.span)) for each in error.diagnostics)

    def filled(self, bodies: Bodies) -> bytes:
        """The file with these bodies, and every other byte as it was."""
        mark = BOM_UTF8 if self._saved.startswith(BOM_UTF8) else b""
        return mark + self._edited(self._saved.decode("utf-8-sig"), bodies).encode()

    def write(self, bodies: Bodies) -> None:
        if not replace_if_unchanged(self.path, self._saved, self.filled(bodies)):
            raise LspError(
                f"{display_name(self.path)} changed during the search, and is left as it is"
            )

    def _edited(self, text: str, bodies: Bodies) -> str:
        lines: list[tuple[str, str]] = _LINE.findall(text)
        for name, body in bodies.items():
            hole = self.holes[name]
            line, ending = lines[hole.line - 1]
            before, after = line[: hole.column - 1], line[hole.column + 2 :]
            if body is _STUB:
                new = [before + body[0][1] + after]
            elif before.isspace():
                new = [before + self._indent * n + words if n >= 0 else words for n, words in body]
                new[0] += after
            else:
                new = [before.rstrip() + after]
                new += [self._indent * (level + 1) + words for level, words in body]
            lines[hole.line - 1] = (ending or lines[0][1] or "\n").join(new), ending
        text, newline = "".join(line + ending for line, ending in lines), lines[0][1] or "\n"
        if self.additions and not text.endswith(("\n", "\r")):
            text += newline
        return text + "".join(line + newline for line in self.additions)


def _before(span: Span) -> str:
    return span.source.text[span.start - span.column + 1 : span.start]


def _holes_in(task: ast.Task) -> list[ast.Hole]:
    """The `...` of a `tuple[int, ...]` is none."""
    nodes = list(ast.walk(*task.body))
    in_types = {each for n in nodes if isinstance(n, ast.Subscript) for each in n.arguments}
    return [node for node in nodes if isinstance(node, ast.Hole) and node not in in_types]


def _whole_body(task: ast.Task, hole: ast.Hole) -> Span:
    match task.body:
        case [last] | [ast.Evaluate(value=ast.Text()), last] if last is hole:
            pass
        case _:
            hint = "move this part into a task of its own, with examples of its own"
            raise SpecError.at(hole.span, "`learn` finds whole bodies only", hint)
    if isinstance(task, ast.Def):
        hint = "write `task` for `def`, with a type for each parameter and for the result"
        raise SpecError.at(task.name.span, "`learn` finds only tasks", hint)
    if not task.results:
        hint = "let it return what it would emit, and emit that in another task"
        raise SpecError.at(hole.span, "`learn` finds only tasks that have a result", hint)
    return hole.span
