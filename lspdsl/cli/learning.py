"""`lspdsl learn`, and `train-guide` for the network that steers it."""

from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lspdsl.cli.options import UserPath
from lspdsl.errors import CallError, LspError, did_you_mean, plural

if TYPE_CHECKING:
    from lspdsl.learn.questions import Ambiguity, Fit

_EXISTING_FILE = UserPath(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=UserPath(path_type=Path))
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="How long to search, for the whole file.",
)
@click.option("--write", is_flag=True, help="Edit FILE instead of printing it.")
@click.option("--ask", is_flag=True, help="Ask for an answer where two procedures fit.")
@click.option("--guide", type=_EXISTING_FILE, help="Weights from `train-guide` to steer by.")
@click.option("--no-guide", is_flag=True, help="Search by size alone.")
def learn(
    file: Path, timeout: float, write: bool, ask: bool, guide: Path | None, no_guide: bool
) -> None:
    """Find the bodies that FILE leaves as `...`, from its examples and properties."""
    from lspdsl.learn import driver
    from lspdsl.learn.guide.predictor import SHIPPED_WEIGHTS, Guide

    if isnan(timeout):
        raise click.BadParameter("it is not a number.", param_hint="--timeout")
    if guide and no_guide:
        raise click.UsageError("--guide and --no-guide exclude each other.")
    network = None if no_guide else Guide.load(guide or SHIPPED_WEIGHTS)
    learnt = driver.learn(file, driver.Options(timeout, network, ask=_ask if ask else None))
    is_changed = learnt.bodies or learnt.draft.additions
    if is_changed and write:
        try:
            learnt.draft.write(learnt.bodies)
        except (LspError, OSError):
            # The search may have taken minutes, so its result is not thrown away.
            click.echo(learnt.draft.filled(learnt.bodies), nl=False)
            raise
        if learnt.bodies:
            click.echo(f"filled in {', '.join(learnt.bodies)}", err=True)
        if learnt.draft.additions:
            click.echo(f"added {plural(len(learnt.draft.additions), 'example')}", err=True)
    elif is_changed:
        click.echo(learnt.draft.filled(learnt.bodies), nl=False)
    for name, fit in learnt.fits.items():
        click.echo(_fit_note(name, fit), err=True)
    for name, ambiguity in learnt.ambiguities.items():
        click.echo(
            f"note: another procedure for {name} fits too. Add the example that is right:\n"
            f"  {ambiguity.example(ambiguity.ours)}  # this one\n"
            f"  {ambiguity.example(ambiguity.theirs)}  # the other",
            err=True,
        )
    if learnt.missing:
        reasons = (f"no procedure for {name}: {why}" for name, why in learnt.missing.items())
        raise LspError("\nerror: ".join(reasons))


def _fit_note(name: str, fit: "Fit") -> str:
    evidence = plural(fit.examples, "example")
    if fit.properties:
        evidence += f" and {fit.properties} {'property' if fit.properties == 1 else 'properties'}"
    note = f"note: {name} was fitted to {evidence}, and may be wrong on any other input."
    if fit.suggested:
        note += "\nCheck what it gives here. If a line is wrong, correct it and add it:"
    return "\n  ".join([note, *fit.suggested])


def _ask(ambiguity: "Ambiguity") -> str | None:
    click.echo(
        f"Two procedures fit. For {ambiguity.call}, one gives {ambiguity.ours} "
        f"and the other {ambiguity.theirs}.",
        err=True,
    )
    while True:
        try:
            question = "What is right? (a value, `fails`, or nothing to stop)"
            typed = click.prompt(question, "", show_default=False, prompt_suffix=" ", err=True)
            return ambiguity.example(ambiguity.answer(typed)) if typed.strip() else None
        except click.Abort:
            click.echo(err=True)
            return None
        except CallError as error:
            click.echo(f"error: {error}", err=True)


@click.command()
@click.argument("weights", type=UserPath(dir_okay=False, writable=True, path_type=Path))
@click.option(
    "--hold-out", default="", metavar="TASKS", help="Library tasks not to learn from: Add,Mul."
)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
def train_guide(weights: Path, hold_out: str, seed: int) -> None:
    """Train the network that steers `learn`, and save it as WEIGHTS."""
    from lspdsl.learn.guide.training_set import Dataset

    if not weights.parent.is_dir():
        raise LspError(f"there is no folder {weights.parent}")
    library = Dataset()
    tasks = {task.signature.name: task for task in library.tasks}
    for name in filter(None, hold_out.replace(" ", "").split(",")):
        if not tasks.pop(name, None):
            raise click.BadParameter(f"there is no task `{name}`. {did_you_mean(name, tasks)}")
    from lspdsl.learn.guide.training import train

    train(library.samples(tasks.values(), seed), seed).save(weights)
    click.echo(f"saved {weights}")
