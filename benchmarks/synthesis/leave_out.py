"""The paper's own test: take each task out of the library in turn, and look for it again."""

from itertools import chain
from random import Random

from benchmarks.synthesis.trial import FRESH_INPUTS, WHOLE_LIBRARY, Task, example, with_callers
from lspdsl.core.types import NAT
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.tasks import symbol_cases
from lspdsl.learn.guide.training_set import Dataset
from lspdsl.learn.native_values import (
    Arguments,
    Native,
    key_of,
    magnitude,
)
from lspdsl.learn.probes import Probes

_EXAMPLES = 16
_MOST_DRAWS = 6000


def library_task(library: Dataset, task: tast.Task) -> Task | None:
    """None if so few random inputs have an answer that a procedure could not be judged."""
    signature, random = task.signature, Random(task.signature.id)
    function, own = library.translator.task(task), library.example_inputs(task)
    # Without long numbers, a task that works digit by digit would look simpler than it is.
    sampler = Probes(random, [*own, *range(1000), tuple(" aZ,-+0123456789")])
    drawn = (sampler.arguments(signature.parameter_types, n % 8) for n in range(_MOST_DRAWS))
    answered: dict[Arguments, Native] = {}
    for given in chain(own, drawn):
        answered.update(library.pairs(function, [given] * (given not in answered)))
        if len(answered) == _EXAMPLES + FRESH_INPUTS:
            break
    pairs = list(answered.items())
    examples, fresh = sorted(pairs[:_EXAMPLES], key=magnitude), pairs[_EXAMPLES:]
    # A task on symbols may have fewer inputs than that, and is then judged on all the others.
    if len(fresh) < FRESH_INPUTS and not symbol_cases(signature.parameter_types):
        return None

    source = task.span.source.text
    header = source[task.span.start : source.index(":\n", task.span.start)]
    lines = [WHOLE_LIBRARY, f"task {header}: ..."]
    concrete = signature.bind(dict.fromkeys(signature.variables, NAT))
    lines += [example(concrete, pair) for pair in examples]
    unseen, withheld = [example(concrete, each) for each in fresh], [key_of(signature)]
    return Task(
        signature.name, "\n".join([*lines, ""]), unseen, with_callers(library.program, withheld)
    )
