"""What a user is asked to check: a body's answers on new calls, and where two procedures differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from lspdsl.core.literals import parse_call
from lspdsl.core.marshalling import fit_call
from lspdsl.core.types import NAT, Signature, tuple_type
from lspdsl.core.values import show
from lspdsl.errors import CallError
from lspdsl.language import typed_ast as tast
from lspdsl.learn.function_parameters import FirstOrder
from lspdsl.learn.native_values import Arguments, Native, literal_text
from lspdsl.learn.problem import Failing, Pair, Problem
from lspdsl.learn.search import DistinguishingInput

FAILS = "fails"


def _answer_text(answer: Native, problem: Problem) -> str:
    return FAILS if isinstance(answer, Failing) else literal_text(answer, problem.result)


def _example(call: str, answer: str) -> str:
    return f"example {call} {answer if answer == FAILS else f'== {answer}'}"


@dataclass(frozen=True)
class Fit:
    """All that speaks for a body: how many examples and properties it was fitted to."""

    examples: int
    properties: int
    # An `example` line for each of a few new inputs, with the body's answer.
    suggested: list[str]

    @classmethod
    def of(
        cls,
        problem: Problem,
        constraints: Sequence[tast.Example | tast.Property],
        suggested: Sequence[Pair],
        spec: FirstOrder,
    ) -> Self:
        examples = sum(isinstance(each, tast.Example) for each in constraints)
        lines = [
            _example(spec.as_written(problem.call_text(given)), _answer_text(answer, problem))
            for given, answer in suggested
        ]
        return cls(examples, len(constraints) - examples, lines)


@dataclass(frozen=True)
class Ambiguity:
    signature: Signature
    given: Arguments
    call: str
    # What the procedure and its rival answer: a literal, or `FAILS`.
    ours: str
    theirs: str

    @classmethod
    def of(cls, problem: Problem, found: DistinguishingInput, spec: FirstOrder) -> Self:
        answers = (_answer_text(each, problem) for each in (found.ours, found.theirs))
        call = spec.as_written(problem.call_text(found.given))
        return cls(problem.signature, found.given, call, *answers)

    def answer(self, typed: str) -> str:
        """What was typed, as a literal. Raises `CallError` unless it could be an answer."""
        if typed.strip() == FAILS:
            return FAILS
        # A question has numbers for any type variable.
        results = self.signature.bind(dict.fromkeys(self.signature.variables, NAT)).results
        type_ = tuple_type(*results) if len(results) > 1 else results[0]
        reader = Signature(self.signature.id, (("", type_),), ())
        try:
            # In brackets of its own, a tuple may be typed without any.
            call = fit_call(reader, parse_call(f"_(({typed}))")[1], ())
        except CallError as error:
            # Its place is in the call that was made up here.
            raise CallError(re.sub(r"^(column \d+|argument `` of \S+): ", "", str(error))) from None
        return show(call.arguments[0], type_)

    def example(self, answer: str) -> str:
        return _example(self.call, answer)
