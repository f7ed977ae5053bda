"""Wide, branchy, long and large specs build and prove with the default settings."""

import shutil
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings

import lspdsl
from benchmarks.hard_specs import FAILS, HARD_SPECS
from benchmarks.random_specs import build_and_compare, draw_specs
from lspdsl.compiler.project import load_project
from lspdsl.compiler.units import validations
from lspdsl.ir.interpreter import run_lowered, tasks_by_id
from tests.lowering.agreement import count_agreeing_runs
from tests.lowering.spec_generator import specs
from tests.support import cli, with_slow

SLOW = "clock_one_guard", "date_guards_first", "hundred_tasks", "late_use", "patternless_table"


@pytest.mark.parametrize("name", with_slow(HARD_SPECS, SLOW))
def test_kind(project, name):
    spec = HARD_SPECS[name]
    build = project.with_library_weights().write(spec.source).build()
    for arguments in spec.calls:
        try:
            found = build.call(spec.task, *arguments)
        except lspdsl.RunError as failure:
            assert "internal" not in failure.message
            found = FAILS
        assert found == spec.answer(*arguments)


def test_helper_tasks_stay_out_of_traces_and_messages(project):
    project.write("""
        task Outer(text: Text) -> Digit:
            return (Inner(text) + 1) % 10

        task Inner(text: Text) -> Digit:
            total = 0
            for c in text:
                if c not in '0'..'9':
                    fail "not a digit"
                total = (total + ord(c)) % 10
            return total
    """).build()
    assert cli("run", "--trace", 'Outer("12")').stderr == 'Outer("12")\n  Inner("12")\n  = 9\n= 0\n'
    shutil.rmtree(project.specs)
    assert cli("run", 'Outer("1x")').stderr == "error: not a digit\n  in Outer > Inner\n"


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(source=specs())
def test_random_specs_are_lowered_faithfully(tmp_path, source):
    (tmp_path / "main.lsp").write_text(source)
    project = load_project(tmp_path)
    found = validations(project, project.modules)
    assert {each.verdict for each in found.values()} <= {"proved", "tested"}
    assert (
        count_agreeing_runs(project, partial(run_lowered, tasks_by_id(project.modules)), tries=10)
        > 0
    )


def test_networks_of_random_specs_agree_with_the_source_tree(project):
    project.with_library_weights()
    for source in draw_specs(count=4, seed=0):
        assert build_and_compare(source, project.root).runs > 0
