"""States a procedure that is written in Python as a spec with random examples."""

from random import Random

from benchmarks.synthesis.suite import Procedure
from benchmarks.synthesis.trial import FRESH_INPUTS, Task, checked, example
from lspdsl.core.columns import convert_each
from lspdsl.core.fitting import fit
from lspdsl.learn.native_values import TOGETHER, to_native
from lspdsl.learn.problem import Pair

_EXAMPLES = 14


def suite_task(procedure: Procedure, imports: str) -> Task:
    lines = [imports, f"task F{procedure.signature}: ..."]
    signature, random = checked("\n".join(lines))[1].signature, Random(procedure.name)
    types, results = signature.parameter_types, signature.results
    every = (*types, *results)

    def drawn() -> Pair:
        given = procedure.draw(random)
        answer = procedure.function(*given)
        values = (*given, *(answer if len(results) > 1 else [answer]))
        natives = list(map(to_native, convert_each(fit, values, every), every))
        answers = natives[len(types) :]
        return tuple(natives[: len(types)]), (TOGETHER, *answers) if answers[1:] else answers[0]

    examples = [example(signature, drawn()) for _ in range(_EXAMPLES + FRESH_INPUTS)]
    return Task(
        procedure.name, "\n".join([*lines, *examples[:_EXAMPLES], ""]), examples[_EXAMPLES:]
    )
