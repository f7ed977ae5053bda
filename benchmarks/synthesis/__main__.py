"""The command line of the measurements. Each prints a Markdown table, a row as it is known."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks.synthesis import harder, leave_out, lists, trio
from benchmarks.synthesis.suite_tasks import suite_task
from benchmarks.synthesis.trial import ON_LISTS_AND_NUMBERS, WHOLE_LIBRARY, Task, Verdict, attempt
from lspdsl.errors import plural
from lspdsl.learn.guide.predictor import Guide
from lspdsl.learn.guide.training_set import Dataset

timeout_option = click.option(
    "--timeout", default=60.0, show_default=True, help="CPU seconds for each task."
)
only_option = click.option("--only", default="", help="Only tasks with this pattern in their name.")
ways_option = click.option(
    "--search",
    "ways",
    type=click.Choice(["guided", "unguided"]),
    multiple=True,
    default=["guided", "unguided"],
    help="Only this way.",
)
imports_option = click.option(
    "--whole-library",
    "imports",
    flag_value=WHOLE_LIBRARY,
    default=ON_LISTS_AND_NUMBERS,
    help="Import every module, not only those on lists and natural numbers.",
)


class Report:
    """Puts each task to the search with its guide and without, and keeps the score."""

    def __init__(self, timeout: float, ways: Sequence[str], questions: int = 0) -> None:
        self._timeout, self._questions = timeout, questions
        self._tasks = 0
        self._right: Counter[str] = Counter()
        self._seconds: dict[str, list[float]] = {way: [] for way in ways}
        _row(["Task", *map(str.capitalize, ways), f"Found, {ways[0]}"])
        _row(["---"] * (2 + len(ways)))

    def skip(self, name: str, reason: str) -> None:
        _row([name, *["-"] * len(self._seconds), reason])

    def measure(self, task: Task, guide: Guide) -> None:
        verdicts = [
            attempt(task, guide if way == "guided" else None, self._timeout, self._questions)
            for way in self._seconds
        ]
        self._tasks += 1
        for way, verdict in zip(self._seconds, verdicts, strict=True):
            self._right[way] += verdict.word == "right"
            if all(each.word == "right" for each in verdicts):
                self._seconds[way].append(verdict.seconds)
        _row([task.name, *map(_cell, verdicts), verdicts[0].body and f"`{verdicts[0].body}`"])

    def close(self) -> None:
        click.echo("\n* `learn` said that a rival fits too.")
        scores = (f"{self._right[way]} {way}" for way in self._seconds)
        click.echo(f"of {self._tasks}, right: {', '.join(scores)}")
        totals = (f"{sum(seconds):.0f} s {way}" for way, seconds in self._seconds.items())
        click.echo(f"time on the tasks that are right every way: {', '.join(totals)}")


def _cell(verdict: Verdict) -> str:
    mark = "*" if verdict.word == "wrong" and verdict.has_rival else ""
    asked = f", {plural(verdict.questions, 'question')}" if verdict.questions else ""
    return f"{verdict.word}{mark}, {verdict.seconds:.1f} s{asked}"


def _row(cells: Iterable[str]) -> None:
    click.echo(f"| {' | '.join(cells)} |")


@click.group()
def main() -> None:
    """Measure `lspdsl learn`. A procedure counts only if it is right on 200 fresh inputs."""
    threadpool_limits(1)


@main.command("trio")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@timeout_option
@only_option
@ways_option
@imports_option
@click.option("--questions", default=0, help="Answer up to so many, as with `learn --ask`.")
@click.option("--withhold-forms", is_flag=True, help="Also a form that is the whole answer.")
def measure_trio(
    folder: Path,
    timeout: float,
    only: str,
    ways: Sequence[str],
    imports: str,
    questions: int,
    withhold_forms: bool,
) -> None:
    """The tasks of Trio. FOLDER has their `*.examples.txt` files."""
    if not (files := trio.files_in(folder)):
        raise click.BadParameter(f"there is no *.examples.txt in {folder}")
    report, guide = Report(timeout, ways, questions), Guide.load()
    for name in (each for each in files if re.search(only, each)):
        report.measure(trio.read_task(name, files[name], imports, withhold_forms), guide)
    report.close()


@main.command("harder")
@timeout_option
@only_option
@ways_option
def measure_harder(timeout: float, only: str, ways: Sequence[str]) -> None:
    """Procedures on lists and text that need a helper, an accumulator or a nested loop."""
    report, guide = Report(timeout, ways), Guide.load()
    for procedure in (each for each in harder.PROCEDURES if re.search(only, each.name)):
        report.measure(suite_task(procedure, ""), guide)
    report.close()


@main.command("lists")
@timeout_option
@only_option
@ways_option
@imports_option
def measure_lists(timeout: float, only: str, ways: Sequence[str], imports: str) -> None:
    """List functions with numbers and constants in them."""
    report, guide = Report(timeout, ways), Guide.load()
    for name in (each for each in lists.FUNCTIONS if re.search(only, each)):
        report.measure(lists.list_task(name, imports), guide)
    report.close()


@main.command("leave-out")
@click.argument("tasks")
@timeout_option
@ways_option
def measure_leaving_out(tasks: str, timeout: float, ways: Sequence[str]) -> None:
    """The library's TASKS, such as Add,Mul: those that `train-guide --hold-out` was given."""
    library, report, guide = Dataset(), Report(timeout, ways), Guide.load()
    for each in (each for each in library.tasks if each.signature.name in tasks.split(",")):
        if task := leave_out.library_task(library, each):
            report.measure(task, guide)
        else:
            report.skip(each.signature.name, "too few random inputs have an answer")
    report.close()


main()
