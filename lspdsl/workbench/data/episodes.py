"""The episodes that a task's networks are trained on (AVO) and proved on (AVA)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lspdsl.compiler.project import Project
from lspdsl.core.actions import Action
from lspdsl.core.symbols import Symbol, show_symbol
from lspdsl.core.types import Signature
from lspdsl.ir.cases import (
    Episodes,
    Positions,
    all_values,
    all_values_of_one,
    ava_episodes,
    avo_episodes,
)
from lspdsl.ir.procedures import LoweredTask, Path, paths
from lspdsl.training.settings import ModuleSettings
from lspdsl.workbench.data.rows import Choice, DataRecord, DataStep, Shard, spell_action


class _Block(NamedTuple):
    """Cases of one kind, a row each, and what turns rows into episodes."""

    cases: Positions
    episodes: Callable[[Positions], Iterator[list[DataStep]]]


def episode_records(
    project: Project,
    task: Signature,
    shard: Shard,
    sampling: str = "avo",
    seed: int | None = None,
    repeats: int | None = None,
) -> Iterator[DataRecord]:
    """With the seed and the repeats left to the settings, AVO is what training starts from."""
    module = next(m for m in project.modules if any(t.signature is task for t in m.tasks))
    settings = project.settings.of(module.id)
    settings = replace(
        settings,
        sampling=sampling,
        seed=settings.seed if seed is None else seed,
        repeats=repeats or settings.repeats,
    )
    tasks = [each for each in module.tasks if each.signature.id.owner == task.id]
    blocks = [block for each in tasks for block in _blocks(each, settings)]
    wanted, first = shard.of(sum(len(block.cases) for block in blocks)), 0
    for block in blocks:
        start, stop = max(wanted.start - first, 0), max(wanted.stop - first, 0)
        for index, steps in enumerate(block.episodes(block.cases[start:stop]), first + start):
            choice = steps[0][0]
            columns: dict[str, str | int] = {"task": choice.task, "network": choice.network}
            yield DataRecord(index, steps, columns, f"{choice.task} {choice.network}")
        first += len(block.cases)


def _blocks(task: LoweredTask, settings: ModuleSettings) -> Iterator[_Block]:
    is_all, draw = settings.sampling == "ava", (settings.repeats, settings.seed)
    sizes = [symbols.size for symbols in task.dnn_inputs]
    cases = all_values(sizes) if is_all else all_values_of_one(sizes, *draw)
    yield _Block(cases, partial(_dnn_episodes, task))
    for path in paths(task.procedure) if task.procedure else ():
        episodes = ava_episodes(path) if is_all else avo_episodes(path, *draw)
        yield _Block(episodes.reads, partial(_controller_episodes, task, settings.controller, path))


def _dnn_episodes(task: LoweredTask, cases: Positions) -> Iterator[list[DataStep]]:
    inputs, line = task.dnn_inputs, task.span.line
    for case in cases:
        arguments = tuple(symbols.symbols[n] for symbols, n in zip(inputs, case, strict=True))
        yield [_step(task, "dnn", arguments, task.verdicts[arguments], line)]


def _controller_episodes(
    task: LoweredTask, kind: str, path: Path, cases: Positions
) -> Iterator[list[DataStep]]:
    lines = [step.span.line for step in path.steps]
    for episode in Episodes(path, cases):
        yield [
            _step(task, kind, () if given is None else (given,), action, line)
            for (given, action), line in zip(episode, lines, strict=True)
        ]


def _step(
    task: LoweredTask, network: str, given: tuple[Symbol, ...], action: Action, line: int
) -> DataStep:
    text = " ".join([*map(show_symbol, given), "->", spell_action(action)])
    return Choice(task.signature.id, network, given, action, line), 0, text
