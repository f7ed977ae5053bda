"""The errors that lspdsl reports to its users."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

_WIDEST_EXCERPT = 120
_MOST_DIAGNOSTICS = 20
_LONGEST_CHAIN = 12


class LspError(Exception):
    """The root of every fault in a spec, a build or a run. Its text is meant for the user."""


@dataclass(frozen=True, eq=False)
class Source:
    """A text that errors can point into."""

    name: str
    text: str

    @property
    def is_python(self) -> bool:
        return self.name.endswith(".py")


@dataclass(frozen=True, slots=True)
class Span:
    """The characters of a source from `start` up to `end`."""

    source: Source
    start: int
    end: int

    def __reduce__(self) -> tuple[object, ...]:
        """Stored trees load twice as fast as with a slotted dataclass's own `__setstate__`."""
        return Span, (self.source, self.start, self.end)

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def quoted(self) -> str:
        """The text, cut to fit into a sentence."""
        return f"`{shorten(' '.join(self.text.split()))}`"

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The first line of the span, with carets under it."""
        offset = self.column - 1
        line = self.source.text[self.start - offset :].partition("\n")[0]
        cut = max(0, offset - _WIDEST_EXCERPT // 2) if len(line) > _WIDEST_EXCERPT else 0
        line, offset = line[cut : cut + _WIDEST_EXCERPT], offset - cut
        line = "".join(c if c.isprintable() else " " for c in line)
        carets = "^" * max(1, min(self.end - self.start, len(line.rstrip()) - offset))
        gutter = " " * len(str(self.line))
        return f"  {self.line} | {line}\n  {gutter} | {' ' * offset}{carets}"


NOWHERE = Span(Source("", ""), 0, 0)


@dataclass(frozen=True)
class Diagnostic:
    """One fault at one place."""

    title: str
    span: Span
    hint: str = ""
    # Whether it is for a form that Python has and lspdsl lacks, whatever value leads to it.
    is_refusal: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.report("error")

    def report(self, label: str) -> str:
        report = f"{self.span}: {label}: {self.title}\n{self.span.excerpt()}"
        return f"{report}\n  hint: {self.hint}" if self.hint else report


class _CompilerError(LspError):
    """A fault that lies in specs or a build, and not in the Python that met it."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would not lead to the fault."""
        return str(self).splitlines()


class SpecError(_CompilerError):
    """Faults in specs or settings, in the order of their places."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = sorted(
            dict.fromkeys(diagnostics), key=lambda d: (d.span.source.name, d.span.start)
        )
        super().__init__(self.diagnostics)

    @classmethod
    def at(cls, span: Span, title: str, hint: str = "") -> "SpecError":
        return cls([Diagnostic(title, span, hint)])

    def __str__(self) -> str:
        reports = [str(diagnostic) for diagnostic in self.diagnostics[:_MOST_DIAGNOSTICS]]
        if unshown := len(self.diagnostics) - len(reports):
            reports.append(f"... and {plural(unshown, 'more error')}")
        return "\n\n".join(reports)


class BuildError(_CompilerError):
    """A build cannot be made, or a saved one cannot be used."""


class CallError(LspError):
    """A call was refused before it ran."""


class Link(str):
    """A task's name in a chain of calls."""

    # The id of the task, or of its helper, that was running.
    task: str


class Place(NamedTuple):
    """Where a call under way was. It is one of several lines, if the last is not the first."""

    file: str
    line: int
    last_line: int
    function: str
    text: str
    # How many such calls were directly within each other.
    depth: int = 1

    def __str__(self) -> str:
        lines = f"{self.line}-{self.last_line}" if self.last_line > self.line else self.line
        depth = f" ({self.depth:,} deep)" if self.depth > 1 else ""
        text = "".join(c if c.isprintable() else " " for c in shorten(self.text, _WIDEST_EXCERPT))
        return f"{self.file}:{lines}, in {self.function}{depth}\n    {text}"


class RunError(LspError):
    """A run ended without a result. `chain` has the tasks under way, outermost first."""

    # Finding the places takes the specs and some time, so it waits until they are asked for.
    locate: Callable[[], list[Place]] | None = None

    def __init__(self, message: str, chain: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.chain = chain

    @cached_property
    def places(self) -> list[Place]:
        """The user's lines, innermost first. Without the specs at hand, there are none."""
        return self.locate() if self.locate else []

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self.args, vars(self) | {"places": self.places, "locate": None}

    def __str__(self) -> str:
        if self.places:
            return "\n  ".join([self.message, *_abridged(list(map(str, self.places)))])
        counts = [(task, sum(1 for _ in calls)) for task, calls in groupby(self.chain)]
        links = [task if count == 1 else f"{task} ({count:,} deep)" for task, count in counts]
        return f"{self.message}\n  in {' > '.join(_abridged(links))}" if links else self.message


def _abridged(links: list[str]) -> list[str]:
    if len(links) <= _LONGEST_CHAIN:
        return links
    half = _LONGEST_CHAIN // 2
    return [*links[:half], f"... {len(links) - _LONGEST_CHAIN:,} more", *links[-half:]]


class LimitError(RunError):
    """A run was stopped at a limit. Unlike a `fail`, this says nothing about the task's answer."""

    def __init__(self, message: str, chain: Sequence[str] = (), limit: str = "") -> None:
        super().__init__(message, chain)
        self.limit = limit


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint that names the known word most like `word`, or nothing."""
    by_lower_case = {name.lower(): name for name in known}
    closest = get_close_matches(word.lower(), by_lower_case, n=1)
    return f"did you mean `{by_lower_case[closest[0]]}`?" if closest else ""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def shorten(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."
