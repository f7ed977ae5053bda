"""Searches the inputs of a task or a property, with all that its specs say about them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from random import Random

from lspdsl.core.types import Type
from lspdsl.errors import LimitError
from lspdsl.language import typed_ast as tast
from lspdsl.language.call_graph import CallGraph, callees_in
from lspdsl.language.checker.input_blocks import InputsBlock
from lspdsl.language.checker.subtyping import fits
from lspdsl.language.modules import Module
from lspdsl.language.syntax import ast
from lspdsl.reference.cycles import QUICK_STEPS, endless_part
from lspdsl.verification.dictionary import Dictionary
from lspdsl.verification.enumeration import Arguments, all_inputs, combinations_of
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget, Fuzzer, Interpreter, try_each
from lspdsl.verification.generators import Generator, ValidInputs
from lspdsl.verification.oracle import Subject
from lspdsl.verification.tally import Tally, Trial

_LONG_LOOK = 60_000


@dataclass(frozen=True)
class Suite:
    """The modules that are tested. Only their constants and examples go into dictionaries."""

    modules: Sequence[Module]
    blocks: Mapping[tuple[str, str], InputsBlock]
    graph: CallGraph = field(default_factory=CallGraph)

    @cached_property
    def plain_tasks(self) -> dict[ast.Node, tast.Task]:
        """By its declaration, each task that is compared with its source and is not generic."""
        return {
            node: task
            for module in self.modules
            for task in compared_tasks(module)
            for node in module.declarations
            if isinstance(node, ast.Task)
            and node.name.text == task.signature.name
            and not node.type_parameters
        }

    def dictionary(self, subject: Subject) -> Dictionary:
        called = callees_in(tast.walk(*subject.body))
        reached = {subject, *called}.union(*map(self.graph.reached_from, called))
        tasks = [task for module in self.modules for task in module.tasks if task in reached]
        examples = [
            example
            for module in self.modules
            if subject in module.properties or not reached.isdisjoint(module.tasks)
            for example in module.examples
        ]
        code = [node for each in dict.fromkeys([subject, *tasks]) for node in each.body]
        return Dictionary(code, examples)

    def block_for(
        self, subject: Subject, types: Sequence[Type]
    ) -> tuple[InputsBlock, dict[int, int]] | None:
        """Its own block, or that of a task which a property hands its parameters to."""
        everything = {n: n for n in range(len(types))}
        if isinstance(subject, tast.Task):
            options = [(_key(subject), everything)]
        else:
            module = next(each for each in self.modules if subject in each.properties)
            options = [((module.id, subject.name), everything)]
            names = [name for name, _ in subject.parameters]
            for call in (n for n in tast.walk(*subject.body) if isinstance(n, tast.Call)):
                # The checker may have converted a parameter, which keeps its span.
                places = {
                    names.index(part.name): n
                    for n, each in enumerate(call.arguments)
                    for part in tast.walk(each)
                    if isinstance(part, tast.Variable)
                    and part.span == each.span
                    and part.name in names
                }
                if places and len(places) == len(call.arguments):
                    options.append((_key(call.task), places))
        for key, places in options:
            block = self.blocks.get(key)
            results = block.task.signature.results if block else ()
            if (
                block
                and len(results) == len(places)
                and all(fits(results[n], types[p]) for p, n in places.items())
            ):
                return block, places
        return None


def compared_tasks(module: Module) -> Iterator[tast.Task]:
    """Those that it declares, each once for each type that it is built for."""
    names = {
        n.name.text for n in module.declarations if isinstance(n, ast.Task) and module.is_task(n)
    }
    for task in module.tasks:
        id_ = task.signature.id
        # A private task of the library may count on its callers to keep a number in its one form.
        # That of a `.py` file is a doctest, which runs as an example.
        is_open = id_.is_public or not (id_.internal or module.is_library or module.is_python)
        if is_open and id_.origin == module.id and id_.name in names:
            yield task


def _key(task: tast.Task) -> tuple[str, str]:
    return task.signature.id.origin, task.signature.name


class Endless(str):
    """The problem with an input on which a run never ends: it says what repeats."""


class Search:
    """`trial` has to run on `interpreter`, whose coverage guides the search.

    An endless run is a problem in a property, and on what an `inputs` block draws. A task's other
    inputs may be ones that it was never meant for. Without `finds_cycles`, no run is looked into.
    """

    def __init__(
        self,
        suite: Suite,
        subject: Subject,
        types: Sequence[Type],
        interpreter: Interpreter,
        trial: Trial,
        generator: Generator,
        finds_cycles: bool = True,
    ) -> None:
        self._suite, self._subject, self._interpreter = suite, subject, interpreter
        found = suite.block_for(subject, types)
        self._valid = ValidInputs(found[0], types, found[1], generator) if found else None
        self._types = self._valid.types if self._valid else types
        self._must_end = finds_cycles and (bool(found) or isinstance(subject, tast.Property))
        self._given_trial = trial
        self.combinations = combinations_of(self._types)

    def try_all(self, start: int = 0, stop: int | None = None) -> Tally:
        inputs = islice(all_inputs(self._types), start, stop)
        return try_each(self._trial, inputs, self._interpreter)

    def run(self, budget: Budget) -> Tally:
        subject, dictionary = self._subject, self._suite.dictionary(self._subject)
        name = subject.signature.name if isinstance(subject, tast.Task) else subject.name
        fuzzer = Fuzzer(self._types, dictionary, self._interpreter, Random(name))
        if not (valid := self._valid):
            fuzzer.seeds = (
                dictionary.calls.get(subject, []) if isinstance(subject, tast.Task) else []
            )
            return fuzzer.search(self._trial, budget)
        seen: set[int] = set()

        def on_new_input(encoded: Arguments) -> str | None:
            # Many lists of choices give the same input, which counts once.
            arguments = valid.decoded(encoded)
            if arguments is None or (key := hash(repr(arguments))) in seen:
                return None
            seen.add(key)
            return self._trial(arguments)

        fuzzer.generator = valid.drawn
        return fuzzer.search(on_new_input, budget)

    def smallest_failure(self, tally: Tally) -> tuple[Arguments, str] | None:
        """The smallest arguments that are found to have a problem, and the problem."""
        self._interpreter.limits, failure = LONG_LIMITS, tally.failure
        # One stopped run gets a longer look, in case it takes many steps to come back to a state.
        if not failure and tally.smallest_stop:
            encoded = tally.smallest_stop[0]
            if problem := self._cycle(self._decoded(encoded), _LONG_LOOK):
                failure = encoded, problem
        if not failure:
            return None
        # Imported here: Hypothesis takes long to load, and most runs find nothing to shrink.
        from lspdsl.verification.shrinking import shrunk

        retry = self._cycle if isinstance(failure[1], Endless) else self._given_trial

        def trial(encoded: Arguments) -> str | None:
            arguments = self._decoded(encoded)
            return None if arguments is None else retry(arguments)

        smallest, problem = shrunk(failure, self._types, trial)
        return self._decoded(smallest) or (), problem

    def smallest_stop(self, tally: Tally) -> tuple[Arguments, str] | None:
        stop = tally.smallest_stop
        return stop and (self._decoded(stop[0]) or (), stop[1])

    def _trial(self, arguments: Arguments) -> str | None:
        try:
            return self._given_trial(arguments)
        except LimitError:
            if problem := self._cycle(arguments):
                return problem
            raise

    def _cycle(self, arguments: Arguments | None, steps: int = QUICK_STEPS) -> str:
        if arguments is None or not self._must_end:
            return ""
        return Endless(endless_part(self._subject, arguments, steps))

    def _decoded(self, encoded: Arguments) -> Arguments | None:
        return self._valid.decoded(encoded) if self._valid else encoded
