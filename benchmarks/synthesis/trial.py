"""One task put to `learn`, and the verdict on what comes back."""

import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from lspdsl.core.types import Signature
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import Program, check_program
from lspdsl.language.modules import library_files
from lspdsl.learn.components import Components, called_by
from lspdsl.learn.draft import Draft
from lspdsl.learn.driver import Options, learn
from lspdsl.learn.guide.predictor import Guide
from lspdsl.learn.native_values import (
    FAILURES,
    Arguments,
    Native,
    StepCounter,
    TaskKey,
    key_of,
    literal_text,
    result_type,
    sort_of,
)
from lspdsl.learn.probes import Probes
from lspdsl.learn.problem import Pair
from lspdsl.learn.questions import Ambiguity
from lspdsl.learn.search_terms import Kind
from lspdsl.learn.translation import Translator
from lspdsl.verification.examples import run_examples

FRESH_INPUTS = 200
# The module that every task is written in, and so the owner of its enums.
MODULE = "draft"
ON_LISTS_AND_NUMBERS = "import add, compare, divide, list, mul, search, sequence, sort, subtract"
WHOLE_LIBRARY = f"import {', '.join(library_files())}"


@dataclass(frozen=True)
class Task:
    name: str
    # A spec with one unfilled task.
    text: str
    # Examples that the search never sees.
    fresh: Sequence[str]
    withheld: Collection[TaskKey | str] = ()
    # Gives the true answer to a question, as a user would type it.
    oracle: Callable[[Ambiguity], str] | None = None


@dataclass(frozen=True)
class Verdict:
    # "right", "wrong" (it passes the examples, but not every fresh input) or "none".
    word: str
    seconds: float
    body: str = ""
    has_rival: bool = False
    questions: int = 0


def example(signature: Signature, pair: Pair, *functions: str) -> str:
    """`functions` are passed before the pair's arguments."""
    given, answer = pair
    arguments = ", ".join([*functions, *map(literal_text, given, signature.parameter_types)])
    expected = literal_text(answer, result_type(signature.results))
    return f"example {signature.name}({arguments}) == {expected}"


@contextmanager
def saved(text: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{MODULE}.lsp")
        path.write_text(text, "utf-8")
        yield path


def checked(text: str) -> tuple[Program, tast.Task]:
    """The program of a spec, and its first task."""
    with saved(text) as path:
        program = check_program(path, {path: Draft(path).for_checking({})})
    return program, next(t for t in program.modules[MODULE].tasks if not t.signature.id.instance)


def fresh_inputs(task: tast.Task, seen: Collection[Arguments]) -> Iterator[Arguments]:
    """Lists of up to 10 elements and numbers up to 13. A small domain is gone through again."""
    sampler, types = Probes(Random(2023)), task.signature.parameter_types
    while True:
        drawn = [sampler.arguments(types, 1 + place % 10) for place in range(10 * FRESH_INPUTS)]
        new = [given for given in dict.fromkeys(drawn) if given not in seen]
        yield from new if len(new) >= FRESH_INPUTS else drawn


def with_callers(program: Program, tasks: Collection[TaskKey]) -> set[TaskKey]:
    """A library that lacks these tasks lacks whatever is built on them too."""
    return {*tasks} | {
        key_of(task.signature)
        for module in program.modules.values()
        for task in module.tasks
        if not called_by(*task.body).isdisjoint(tasks)
    }


def equivalents(
    program: Program, task: tast.Task, fresh: Sequence[Pair], forms: bool = False
) -> set[TaskKey | str]:
    """The library tasks that give these answers wherever they give any, in some order of their
    arguments, and their helpers in the same module. With `forms`, Python's forms that do."""
    counter, signature = StepCounter(), task.signature
    components = Components(program, program.modules[MODULE], Translator(program, counter))
    sorts = tuple(map(sort_of, signature.parameter_types))

    def agrees(function: Callable[..., Native], order: tuple[int, ...]) -> bool:
        answered = 0
        for given, answer in fresh:
            counter.allow(100_000)
            try:
                if (value := function(*(given[place] for place in order))) not in (answer, None):
                    return False
                answered += value is not None
            except FAILURES:
                continue
        return answered > len(fresh) // 5

    same = {
        operation.task or operation.form
        for operation in components.operations(signature, [key_of(signature)])
        for order in permutations(range(len(sorts)))
        if (operation.task or (forms and operation.kind in (Kind.CALL, Kind.JOIN)))
        and operation.result == sort_of(result_type(signature.results))
        and operation.parameters == tuple(sorts[place] for place in order)
        and agrees(operation.function, order)
    }
    helpers = {
        helper
        for module in program.modules.values()
        for each in module.tasks
        if key_of(each.signature) in same
        for helper in called_by(*each.body)
        if helper[0] == module.id
    }
    return same | helpers


def attempt(task: Task, guide: Guide | None, timeout: float, questions: int = 0) -> Verdict:
    """The timeout counts CPU seconds, so that other work on the machine changes nothing."""
    asked: list[Ambiguity] = []

    def ask(question: Ambiguity) -> str | None:
        if not task.oracle or len(asked) == questions:
            return None
        asked.append(question)
        return question.example(question.answer(task.oracle(question)))

    options = Options(timeout, guide, task.withheld, time.process_time, ask if questions else None)
    with saved(task.text) as path:
        start = time.process_time()
        learnt = learn(path, options)
        seconds = time.process_time() - start
    if learnt.missing:
        return Verdict("none", seconds, questions=len(asked))
    with saved(learnt.draft.filled(learnt.bodies).decode() + "\n".join(task.fresh)) as path:
        word = "wrong" if run_examples(check_program(path).modules[MODULE].examples) else "right"
    body = " ".join(text for lines in learnt.bodies.values() for _, text in lines)
    return Verdict(word, seconds, body, bool(learnt.ambiguities), len(asked))
