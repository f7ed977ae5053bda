"""The validator accepts what lowering makes, and rejects whatever means something else."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from random import Random

import pytest

from benchmarks.hard_specs import HARD_SPECS
from lspdsl.compiler.project import load_project
from lspdsl.core.limits import Limits
from lspdsl.core.symbols import DIGIT
from lspdsl.core.values import Call
from lspdsl.errors import LimitError
from lspdsl.ir.interpreter import run_lowered, tasks_by_id
from lspdsl.ir.procedures import LoweredModule
from lspdsl.ir.validator import LoweringError, validate
from lspdsl.language.analysis.terms import OPERATORS
from lspdsl.verification.differential import outcome_of
from lspdsl.verification.sampling import Sampler
from lspdsl.verification.translation_validation import Verdict, validate_lowering
from tests.lowering.faults import faulty_versions
from tests.support import ROOT, cli

loaded = cache(lambda folder: load_project(ROOT / folder))


def verdicts(project):
    found = validate_lowering(project.tasks, tasks_by_id(project.modules))
    return {task: each.verdict for task, each in found.items()}


@pytest.mark.parametrize("folder", ["specs", "specs/examples", "tests/features"])
def test_every_task_is_proved(folder):
    assert {t: v for t, v in verdicts(loaded(folder)).items() if v != Verdict.PROVED} == {}


def test_a_guard_on_a_wide_formula_shows_its_sign(tmp_path):
    (tmp_path / "main.lsp").write_text(HARD_SPECS["clock_one_guard"].source)
    assert {*verdicts(load_project(tmp_path)).values()} == {Verdict.PROVED}


def outcomes(tasks, task):
    """What a task does on some small inputs."""
    signature = task.signature.bind(dict.fromkeys(task.signature.variables, DIGIT))
    sampler = Sampler(Random(0), (0, 2), 4, "a1 ")
    for size in range(8):
        call = Call(signature, sampler.values(signature.parameter_types, size // 2))
        outcome = outcome_of(partial(run_lowered, tasks, call, limits=Limits(steps=1500)))
        yield None if isinstance(outcome.failure, LimitError) else outcome.told(call)


def changes_meaning(tasks, task, expected):
    try:
        found = list(outcomes(tasks, task))
    except (AssertionError, AttributeError, LookupError, TypeError, ValueError):
        return True
    return any(
        None not in pair and pair[0] != pair[1] for pair in zip(found, expected, strict=True)
    )


def test_single_faults_that_change_a_tasks_meaning_are_rejected(thorough):
    """Runs only pick the faults that count. The validator sees no input."""
    project = loaded("specs/examples")
    tasks, sources = tasks_by_id(project.modules), {t.signature.id: t for t in project.tasks}
    # Random inputs are of no use on a task that takes a trie.
    written = [task for task in tasks.values() if not task.signature.id.internal]
    faults = [fault for task in written for fault in faulty_versions(task, tasks)]
    expected = cache(lambda task: list(outcomes(tasks, task)))
    rejected = Counter()
    for kind, faulty in faults if thorough else Random(0).sample(faults, 450):
        source = sources[faulty.signature.id.owner]
        changed = {**tasks, faulty.signature.id: faulty}
        if changes_meaning(changed, source, expected(source)):
            (verdict, _), *_ = validate_lowering([source], changed).values()
            assert verdict == Verdict.WRONG or is_malformed(changed), (kind, faulty.signature.id)
            rejected[kind] += verdict == Verdict.WRONG
    assert rejected.total() >= 200 and len(+rejected) >= 7, rejected


def is_malformed(tasks):
    try:
        validate([LoweredModule("all", tuple(tasks.values()), ())])
    except LoweringError:
        return True
    return False


def test_a_corrupted_operator_fails_the_build(project, monkeypatch):
    monkeypatch.setitem(OPERATORS, "%", lambda a, b: a % b if a != 13 else 0)
    project.write("task Sum(a: Digit, b: Digit) -> List[Digit]:\n    return [(a + b) % 10]")
    result = cli("build")
    assert result.exit_code == 1 and "main.Sum differs from its spec: on line 2" in result.stderr
    assert not (project.folder / "manifest.yaml").exists()


def test_a_wrong_hint_cannot_pass_a_task():
    project = loaded("specs/examples")
    tasks = {name: replace(t, cut_point=None) for name, t in tasks_by_id(project.modules).items()}
    found = validate_lowering([t for t in project.tasks if t.signature.name == "Parity"], tasks)
    assert [each.verdict for each in found.values()] == [Verdict.WRONG]


@pytest.mark.parametrize("then", ["xs = leftShift(xs)", "for x in xs: emit(x)"])
def test_paths_that_rejoin_are_not_multiplied(project, then):
    step = f"    if read(xs) > 4:\n        n = (n + 1) % 10\n    {then}\n"
    project.write(f"task Count(xs: List[Digit], n: Digit) -> Digit:\n{step * 40}    return n")
    assert verdicts(load_project(project.specs)) == {"main.Count": Verdict.PROVED}
