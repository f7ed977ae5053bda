"""Random programs agree with CPython, or are refused. `--thorough` tries 2,000."""

from random import Random

import pytest

from benchmarks import random_programs
from benchmarks.random_programs import AGREES, FAULTS, as_file, in_cpython, trial
from tests.language.body_generator import (
    DEFAULT_FEATURES,
    FEATURES,
    random_arguments,
    random_source,
)
from tests.language.cpython import ENDLESS, FAILS


@pytest.mark.parametrize("part", range(4))
def test_random_bodies(thorough, part):
    seeds = range(part, 2000 if thorough else 80, 4)
    trials = [trial(seed, DEFAULT_FEATURES, is_lowered=seed % 9 == 0) for seed in seeds]
    assert not [as_file(each) for each in trials if each.verdict.kind in FAULTS]
    assert sum(each.verdict.kind == AGREES for each in trials) >= 0.8 * len(seeds)


@pytest.mark.parametrize("feature", FEATURES)
def test_most_programs_run_in_cpython(feature):
    outcomes = [
        in_cpython(random_source(seed, [feature]), random_arguments(Random(seed)))
        for seed in range(12)
    ]
    assert sum(outcome not in (FAILS, ENDLESS) for outcome in outcomes) >= 8


@pytest.mark.parametrize(
    ("slip", "kind"), [("xs.reverse()", "wrong"), ("xs[9] = 0", "fails"), ("xs.no()", "refused")]
)
def test_a_planted_fault_is_found_and_shrunk(monkeypatch, slip, kind):
    generator = random_programs.generator
    header = f"def {generator.SIGNATURE}:\n"
    body = "    a += 1\n    if ys:\n        xs.sort()\n    return a, b, xs, ys, g, s, d, [], []\n"
    as_spec = generator.as_spec
    monkeypatch.setattr(generator, "as_spec", lambda s: as_spec(s).replace("xs.sort()", slip))
    source, arguments = header + body, (0, 0, [1, 2], [1], [], "", {})
    verdict = random_programs.judge(source, [arguments])
    assert verdict.kind == kind
    shrunk, _ = random_programs.shrink(source, verdict, is_lowered=False)
    assert shrunk.splitlines()[1:-1] == ["    xs.sort()"]
