"""Inputs on which a user should check a procedure, made by putting the examples into one another.

Such an input has only the examples' symbols, and often keeps their rules: balanced brackets inside
balanced brackets are balanced.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from random import Random

from lspdsl.core.types import NUMBER_TYPES, ListType, Type, Variant
from lspdsl.learn.native_values import (
    Arguments,
    Native,
    OutOfTime,
    atoms,
    magnitude,
    to_native,
    to_value,
    weight,
)
from lspdsl.learn.problem import Failing, Pair, Problem
from lspdsl.verification.sampling import without_repeats

_SUGGESTIONS, _DRAWS = 3, 150
# A user has to work out the answer, so an input has at most this many parts.
_HEAVIEST = 48
_STRETCH = 5


def suggestions(
    problem: Problem, known: Iterable[Pair], judge: Callable[[Arguments], tuple[Native, bool]]
) -> list[Pair]:
    """`judge` gives the procedure's answer, or None, and whether a rival gives another.

    The best inputs are those on which a rival differs. Next are those that get the answer of an
    example, as the procedure may overlook what was added, and then those with most new stretches.
    `known` has its answers on random inputs, in case the examples make too few or the time is up.
    """
    judged: dict[Arguments, tuple[Native, bool]] = {}
    with suppress(OutOfTime):
        for given in sorted(_crossings(problem), key=magnitude):
            if (verdict := judge(given))[0] is not None:
                judged[given] = verdict
    if len(judged) < _SUGGESTIONS:
        judged = {given: (answer, False) for given, answer in known if answer is not None} | judged
    judged = {given: verdict for given, verdict in judged.items() if given not in problem.answers}
    seen = set[Arguments]().union(*(_stretches(given) for given, _ in problem.steering))
    chosen: list[Pair] = []

    def merit(given: Arguments) -> tuple[bool, bool, bool, int]:
        answer, is_disputed = judged[given]
        is_old = answer in problem.answers.values()
        return not isinstance(answer, Failing), is_disputed, is_old, len(_stretches(given) - seen)

    while judged and len(chosen) < _SUGGESTIONS:
        best = max(judged, key=merit)
        chosen.append((best, judged.pop(best)[0]))
        seen |= _stretches(best)
    return chosen


def _stretches(given: Arguments) -> set[Arguments]:
    parts = tuple(atoms(given))
    return {parts[start : start + _STRETCH] for start in range(len(parts) - _STRETCH + 1)}


def _crossings(problem: Problem) -> list[Arguments]:
    """The examples of a generic task may be of different types, so it gets none."""
    pool, random = [given for given, _ in problem.pairs], Random(0)
    if not pool or problem.signature.variables:
        return []
    heaviest = min(2 * max(map(weight, pool)), _HEAVIEST)
    types, examples = problem.signature.parameter_types, list(pool)
    for _ in range(_DRAWS):
        pairs = zip(random.choice(pool), random.choice(examples), types, strict=True)
        crossed = tuple(_crossed(*each, random) for each in pairs)
        if crossed not in pool and weight(crossed) <= heaviest:
            pool.append(crossed)
    return pool[len(examples) :]


def _crossed(outer: Native, inner: Native, type_: Type, random: Random) -> Native:
    if isinstance(type_, ListType):
        cut = random.randint(0, len(outer))
        value = to_value(outer[:cut] + inner + outer[cut:], type_)
        return to_native(without_repeats(value, type_), type_)
    if not isinstance(type_, Variant) or type_ in NUMBER_TYPES or len(outer) == 1:
        return random.choice((outer, inner))
    fields = type_.fields(outer[0])
    place = random.randrange(len(fields))
    if fields[place] != type_ and outer[0] != inner[0]:
        return outer
    # A tree takes the other as a subtree, and any other record a part of the same field.
    part = inner if fields[place] == type_ else inner[place + 1]
    part = _crossed(outer[place + 1], part, fields[place], random)
    return *outer[: place + 1], part, *outer[place + 2 :]
