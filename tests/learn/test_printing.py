"""A printed body means what its term does. Bodies are Python, so CPython is the oracle."""

import itertools
import math
from random import Random

from lspdsl.core.symbols import BOOL, CHAR
from lspdsl.core.types import INT, TEXT, ListType, Signature
from lspdsl.learn.bodies import WHOLE, Procedure, parameters_of
from lspdsl.learn.forms import forms_on
from lspdsl.learn.loops import bound_by, fits
from lspdsl.learn.native_values import FAILURES, StepCounter
from lspdsl.learn.printing import body_lines
from lspdsl.learn.probes import Probes
from lspdsl.learn.search_terms import Kind, applied

NUMBERS = ListType(INT)
# Each has a name that the printer would like for a variable of its own.
PARAMETERS = {
    "i": INT,
    "total": INT,
    "value": BOOL,
    "c": CHAR,
    "text": TEXT,
    "items": NUMBERS,
    "x": NUMBERS,
    "runs": ListType(NUMBERS),
    "words": ListType(TEXT),
}
SIGNATURE = Signature("main.F", tuple(PARAMETERS.items()), (INT,))
VARIABLES = parameters_of(SIGNATURE)
FORMS = list(forms_on(list(dict.fromkeys(PARAMETERS.values()))))
ITERATIONS = [each for each in FORMS if each.kind is Kind.ITERATION]
MAKERS = [
    each
    for each in FORMS
    if each not in ITERATIONS
    and (each.kind is not Kind.LOOP or any(fits(each, iteration) for iteration in ITERATIONS))
]
PROBES = Probes(Random(0), [0, 1, 2, 3, "aab 1A"])
INPUTS = [PROBES.arguments(SIGNATURE.parameter_types, size) for size in (0, 2, 4, 5, 6, 6)]
NAMES = {"true": True, "false": False, "gcd": math.gcd, "prod": math.prod} | vars(itertools)


def drawn(random, forms, sort, depth, scope):
    makers = [
        each
        for each in forms
        if each.result == sort and not (each.needs_statements and scope is not VARIABLES)
    ]
    if not depth or not makers or random.random() < 0.15:
        named = [each for each in scope if each.result == sort]
        return applied(random.choices(named, [1 + 3 * (v not in VARIABLES) for v in named])[0])
    maker, first = random.choice(makers), []
    if maker.kind is Kind.LOOP:
        iteration = random.choice([each for each in ITERATIONS if fits(maker, each)])
        sources = (drawn(random, forms, each, depth - 1, scope) for each in iteration.parameters)
        first = [applied(iteration, *sources)]
        scope = [*scope, *bound_by(iteration, len(scope), maker.detail.state)]
    parts = (drawn(random, forms, each, depth - 1, scope) for each in maker.parameters)
    return applied(maker, *first, *parts)


def nested(make, value):
    return make(nested(make, each) for each in value) if isinstance(value, list | tuple) else value


def assert_means_the_same(term):
    procedure = Procedure(WHOLE, (term,), StepCounter())
    lines = ["    " * (level + 1) + text for level, text in body_lines(procedure, SIGNATURE)]
    source = "\n".join([f"def F({', '.join(PARAMETERS)}):", *lines])
    exec(source, names := dict(NAMES))
    compared = 0
    for given in INPUTS:
        procedure.counter.allow(5000)
        try:
            wanted = procedure(*given)
        except FAILURES:
            continue
        try:
            answer = nested(tuple, names["F"](*nested(list, given)))
        except (*FAILURES, NameError) as failure:
            answer = failure
        assert answer == wanted, f"{source}\non {given}: {answer!r}, not {wanted!r}"
        compared += 1
    return compared


def test_random_terms():
    random, compared = Random(0), 0
    for _ in range(1000):
        # With few forms to draw from, a term repeats its parts.
        forms = random.sample(MAKERS, random.choice((20, 60, 200)))
        sort = random.choice(forms).result
        compared += assert_means_the_same(drawn(random, forms, sort, 3, VARIABLES))
    assert compared > 3000
