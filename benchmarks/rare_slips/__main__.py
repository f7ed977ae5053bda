"""python -m benchmarks.rare_slips held_out

The search was tuned to the programs in `tuning`, and not to those in `held_out`.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import click

from benchmarks.rare_slips.oracle import Slip, rare_slips, with_line
from lspdsl.core.literals import parse_call
from lspdsl.core.marshalling import fit_call
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import Signature
from lspdsl.errors import LspError
from lspdsl.language.checker.program import check_program
from lspdsl.reference.executor import Executor
from lspdsl.verification.fuzzing import LONG_LIMITS, Budget, Fuzzer
from lspdsl.verification.properties import budget_for, problem_with
from lspdsl.verification.subjects import Suite


def searches(slip: Slip, budget: Budget, seeds: int) -> Iterator[bool]:
    """Whether each search finds it. There are none unless the counterexample holds on the spec."""
    try:
        program = check_program(slip.path, {slip.path: with_line(*slip[:3])})
        module = next(each for each in program.own if each.path == slip.path)
        (property_,) = module.properties
        signature = Signature(TaskId.of("main", "P"), property_.parameters, ())
        known = fit_call(signature, parse_call(f"P({slip.counterexample})")[1], ())
        executor = Executor(LONG_LIMITS, has_coverage=True)
        trial = partial(problem_with, executor, property_)
        if not trial(tuple(known.arguments)):
            return
    except LspError:
        return
    dictionary = Suite([module], {}).dictionary(property_)
    for seed in range(seeds):
        fuzzer = Fuzzer(signature.parameter_types, dictionary, executor, Random(seed))
        yield bool(fuzzer.search(trial, budget).failure)


@click.command()
@click.argument("folder", type=click.Choice(["tuning", "held_out"]))
@click.option("--slips", "most", default=12, help="The most slips to take from one program.")
@click.option("--seeds", default=3, help="How many searches for each slip.")
@click.option("--properties", default=1_000, help="Spend what `verify` does among this many.")
def main(folder: str, most: int, seeds: int, properties: int) -> None:
    outcomes: list[bool] = []
    for path in sorted((Path(__file__).parent / folder).glob("*.lsp")):
        slips, found = list(rare_slips(path)), list[bool]()
        Random(0).shuffle(slips)
        while slips and len(found) < most * seeds:
            found += searches(slips.pop(), budget_for(properties, None), seeds)
        print(f"{path.stem}: {sum(found)} of {len(found)}", flush=True)
        outcomes += found
    print(f"{len(outcomes) // seeds} slips, found in {sum(outcomes)} of {len(outcomes)} searches")


if __name__ == "__main__":
    main()
