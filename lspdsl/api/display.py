"""What a notebook shows of a build and of a run."""

from collections.abc import Sequence
from math import isinf
from xml.etree.ElementTree import Element, tostring

from lspdsl.artifact.storage import SavedBuild
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import LIBRARY_PREFIX, module_name
from lspdsl.core.values import Call
from lspdsl.errors import plural
from lspdsl.machine.runner import Build
from lspdsl.workbench.markup import tag
from lspdsl.workbench.run_page import run_page

_COLUMNS = "task", "module", "networks", "cases proved", "least margin"
_TEXT_COLUMNS = 3


class Stepper:
    """The page that steps through a run."""

    def __init__(self, build: Build, call: Call) -> None:
        self._task = call.signature.name
        self.html = run_page(build, None, call, None).html.decode()

    def __repr__(self) -> str:
        return f"<Stepper: a run of {self._task}>"

    def _repr_html_(self) -> str:
        # Without a base of its own, the page's links to its steps would lead to the notebook.
        page = self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "box-sizing: border-box; width: 100%; height: 600px; border: 1px solid #8884"
        return _html(tag("iframe", srcdoc=page, sandbox="allow-scripts", title=self, style=style))


def build_table(saved: SavedBuild) -> str:
    """A row for each of the user's tasks. Those of the library that serve them share one."""
    tasks = [saved.manifest.signatures[task] for task in saved.manifest.records]
    public = [task for task in tasks if task.is_public]
    own = [task for task in public if not task.id.origin.startswith(LIBRARY_PREFIX)] or public
    rows = [_cells(saved, str(task), [task.id]) for task in own]
    if others := [task.id for task in tasks if task not in own]:
        rows.append(_cells(saved, f"({plural(len(others), 'other task')})", others))
    body = tag("tbody", *(_row("td", cells) for cells in rows))
    # These classes keep MathJax from reading users' text as formulas.
    classes = "tex2jax_ignore mathjax_ignore"
    table = tag("table", tag("thead", _row("th", _COLUMNS)), body, class_=classes)
    notes = [
        tag("p", f"The lowering of {task.label} is tested, not proved: {reason}", class_=classes)
        for task in tasks
        if (reason := saved.manifest.records[task.id].tested)
    ]
    return "".join(map(_html, [table, *notes]))


def _cells(saved: SavedBuild, name: str, tasks: Sequence[TaskId]) -> list[str]:
    records = [saved.manifest.records[task] for task in tasks]
    modules = list(dict.fromkeys(task.module for task in tasks))
    kinds = dict.fromkeys(kind for module in modules for kind in saved.modules[module].by_kind)
    margin = min(record.least_margin for record in records)
    return [
        name,
        module_name(modules[0]) if len(modules) == 1 else plural(len(modules), "module"),
        ", ".join(kinds),
        f"{sum(record.cases for record in records):,}",
        "-" if isinf(margin) else f"{margin:.2f}",
    ]


def _row(kind: str, cells: Sequence[str]) -> Element:
    left = (tag(kind, cell, style="text-align: left") for cell in cells[:_TEXT_COLUMNS])
    return tag("tr", *left, *(tag(kind, cell) for cell in cells[_TEXT_COLUMNS:]))


def _html(element: Element) -> str:
    return tostring(element, "unicode", method="html")
