"""`run --html`: one page that steps through a run."""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from lspdsl.core.values import Call, Emit, Value, show_several
from lspdsl.errors import LspError, RunError, plural, shorten
from lspdsl.ir.interpreter import tasks_by_id
from lspdsl.machine.events import ImpossibleAction
from lspdsl.machine.runner import Build
from lspdsl.workbench.markup import asset, page, tag
from lspdsl.workbench.output import output_file
from lspdsl.workbench.slot_labels import assigned_names
from lspdsl.workbench.sources import project_of
from lspdsl.workbench.timeline import Timeline, TimelineFull

_LONGEST_OUTCOME = 120


class RunPage(NamedTuple):
    html: bytes
    results: Sequence[Value]
    failure: RunError | None


def run_with_page(
    build: Build, specs: Path | None, path: Path, call: Call, emit: Emit
) -> Sequence[Value]:
    """A run that fails gets its page too, and then raises as it would without one."""
    with output_file(path) as file:
        run = run_page(build, specs, call, emit)
        file.write(run.html)
    if run.failure:
        raise run.failure
    return run.results


def run_page(build: Build, specs: Path | None, call: Call, emit: Emit | None) -> RunPage:
    try:
        project = project_of(build.saved, specs)
        tasks, names, no_source = tasks_by_id(project.modules), assigned_names(project.program), ""
    except LspError as error:
        if specs:
            raise
        tasks, names, no_source = {}, {}, f"The spec cannot be shown: {error}"
    timeline = Timeline(build.saved.manifest, tasks, names, call)
    is_whole = _watch(build, call, timeline)
    # Watching is slow, and may have stopped early. The answer comes from a run of its own.
    failure: RunError | None = None
    try:
        results = build.run(call, emit)
        outcome = f"= {show_several(results, call.signature.results)}" if results else ""
    except RunError as error:
        results, failure, outcome = (), error, f"fails: {error.message}"
    header = _header(timeline, outcome, failure is not None, is_whole)
    return RunPage(_page(timeline, header, no_source), results, failure)


def _watch(build: Build, call: Call, timeline: Timeline) -> bool:
    """Whether the timeline has every step of the run."""
    try:
        build.run(call, watch=timeline)
    except RunError:
        return True
    except (TimelineFull, ImpossibleAction):
        return False
    return True


def _header(timeline: Timeline, outcome: str, has_failed: bool, is_whole: bool) -> Element:
    steps = plural(len(timeline.steps), "step")
    ending = tag("span", shorten(outcome, _LONGEST_OUTCOME), class_="bad" if has_failed else "good")
    if has_failed and is_whole:
        ending = tag(
            "a", ending, href=f"#{len(timeline.steps)}", title="Go to this step", class_="bad"
        )
    return tag(
        "header",
        tag("h1", f"{timeline.call} ", ending),
        tag("p", steps if is_whole else f"only the first {steps} are shown", id="extent"),
    )


def _page(timeline: Timeline, header: Element, no_source: str) -> bytes:
    data = json.dumps(timeline.as_data() | {"noSource": no_source}, separators=(",", ":"))
    # Base 64 has no character that could end the script.
    packed = b64encode(gzip.compress(data.encode(), compresslevel=6, mtime=0)).decode()
    return page(
        timeline.call,
        "run.css",
        header,
        *fromstring(asset("run.xhtml")),
        tag("script", packed, id="data", type="text/plain"),
        tag("script", asset("tree.js") + asset("run.js"), type="module"),
    )
