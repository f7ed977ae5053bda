"""The search runs tasks as Python. That must agree with the reference executor."""

from random import Random

import pytest

from lspdsl.core.types import NAT
from lspdsl.errors import LimitError, RunError
from lspdsl.language.checker.program import check_program
from lspdsl.learn.native_values import (
    FAILURES,
    TOGETHER,
    Exhausted,
    StepCounter,
    to_native,
    to_value,
)
from lspdsl.learn.probes import Probes
from lspdsl.learn.translation import Translator
from lspdsl.reference.executor import Executor
from lspdsl.verification.fuzzing import DRAWN_LIMITS
from tests.support import ROOT

# To the search a ratio is a `Fraction`, in lowest terms. These private tasks give other terms.
SEE_A_DECIMALS_FORM = {"std/ratio._Terms", "std/ratio._Crossed"}


@pytest.mark.parametrize("folder", ["specs", "specs/examples"])
def test_every_shipped_task_gives_what_the_spec_gives(folder):
    program, counter = check_program(ROOT / folder), StepCounter()
    translator = Translator(program, counter)
    sampler = Probes(Random(0), [0, 10, 12, 105, tuple("12+(")])
    compared = 0
    for task in (task for module in program.own for task in module.tasks):
        signature = task.signature.bind(dict.fromkeys(task.signature.variables, NAT))
        if task.emits or not signature.results or signature.id in SEE_A_DECIMALS_FORM:
            continue
        # A built-in's instance is tried through its callers: some take only `None` or `[]`.
        if signature.id.origin and signature.id.internal:
            continue
        for size in range(5):
            given = sampler.arguments(signature.parameter_types, size)
            counter.allow(300)
            try:
                ours = translator.task(task, signature)(*given)
            except Exhausted:
                continue
            except FAILURES:
                ours = None
            try:
                arguments = list(map(to_value, given, signature.parameter_types))
                results = Executor(DRAWN_LIMITS).call(task, arguments)
                natives = list(map(to_native, results, signature.results))
                theirs = natives[0] if len(natives) == 1 else (TOGETHER, *natives)
            except LimitError:
                continue
            except RunError:
                theirs = None
            assert ours == theirs, (signature.id, given)
            compared += theirs is not None
    assert compared > 100
