"""Searches the inputs of a task or a property, with all that its specs say about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from lspdsl.core.types import Type
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.input_blocks import InputsBlock
from lspdsl.language.checker.subtyping import fits
from lspdsl.language.modules import Module
from lspdsl.reference.executor import Executor
from lspdsl.verification.call_graph import CallGraph, callees_in
from lspdsl.verification.dictionary import Dictionary
from lspdsl.verification.enumeration import Arguments
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget, Fuzzer
from lspdsl.verification.generators import ValidInputs
from lspdsl.verification.tally import Tally, Trial

Subject = tast.Task | tast.Property


@dataclass(frozen=True)
class Suite:
    """The modules that are tested. Only their constants and examples go into dictionaries."""

    modules: Sequence[Module]
    blocks: Mapping[tuple[str, str], InputsBlock]
    graph: CallGraph = field(default_factory=CallGraph)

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
                # As written: the checker may have converted a list that is used by position.
                places = {
                    names.index(each.span.text): n
                    for n, each in enumerate(call.arguments)
                    if each.span.text in names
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


def _key(task: tast.Task) -> tuple[str, str]:
    return task.signature.id.origin, task.signature.name


class Search:
    """`trial` has to run the spec on `executor`, whose coverage guides the search."""

    def __init__(
        self,
        suite: Suite,
        subject: Subject,
        types: Sequence[Type],
        executor: Executor,
        trial: Trial,
    ) -> None:
        self._suite, self._subject, self._executor, self._trial = suite, subject, executor, trial
        found = suite.block_for(subject, types)
        self._valid = ValidInputs(found[0], types, found[1], executor) if found else None
        self._types = self._valid.types if self._valid else types

    def run(self, budget: Budget) -> Tally:
        subject, dictionary = self._subject, self._suite.dictionary(self._subject)
        name = subject.signature.name if isinstance(subject, tast.Task) else subject.name
        fuzzer = Fuzzer(self._types, dictionary, self._executor, Random(name))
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

    def shrunk(self, failure: tuple[Arguments, str]) -> tuple[Arguments, str]:
        """The smallest arguments that are found to have a problem, and the problem."""
        # Imported here: Hypothesis takes long to load, and most runs find nothing to shrink.
        from lspdsl.verification.shrinking import shrunk

        def trial(encoded: Arguments) -> str | None:
            arguments = self._decoded(encoded)
            return None if arguments is None else self._trial(arguments)

        self._executor.limits = LONG_LIMITS
        smallest, problem = shrunk(failure, self._types, trial)
        return self._decoded(smallest) or (), problem

    def _decoded(self, encoded: Arguments) -> Arguments | None:
        return self._valid.decoded(encoded) if self._valid else encoded
