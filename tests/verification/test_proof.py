"""The checks can fail, and the networks really do the work."""

import dataclasses
import re

import numpy as np
import pytest

import lspdsl
from lspdsl.artifact.storage import open_build
from lspdsl.compiler.build import build as build_specs
from lspdsl.compiler.project import load_project
from lspdsl.core.limits import Limits
from lspdsl.ir.cases import ava_episodes, avo_episodes
from lspdsl.ir.procedures import paths
from lspdsl.language import typed_ast as tast
from lspdsl.lowering import flatten_statements
from lspdsl.reference.executor import Executor
from lspdsl.verification import translation_validation
from tests.support import MAIN, ROOT, STEP, cli
from tests.tampering import change_manifest, change_weights, read_manifest


def scrambled(tensor):
    return np.random.default_rng(0).permutation(tensor.ravel()).reshape(tensor.shape)


def one_nan(tensor):
    tensor = tensor.copy()
    tensor.flat[-1] = np.nan
    return tensor


def refusal():
    result = cli("verify", "--tries", 40)
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


def test_an_honest_build_verifies(built):
    result = cli("verify", "--verbose", "--tries", 40)
    assert result.exit_code == 0
    assert re.search(r"\n  Step +10 +\d+\.\d\d +1/1 +1/1 +10 +1/1", result.stdout)
    assert re.search(r"\n  Tell .* 2/2", result.stdout)
    assert not (built.root / ".hypothesis").exists()


@pytest.mark.parametrize("change", [scrambled, one_nan, lambda tensor: tensor * np.float32(0.3)])
@pytest.mark.parametrize(
    ("module", "network", "case"),
    [
        ("step", "dnn", r"step\.Step: the DNN .* for Step\(\d\)"),
        ("main", "lstm", r"main\.StepAll: the LSTM .* specs/main.lsp:\d+:\d+, having read"),
        ("classifier", "dnn", r"the classifier .* for \w+\(\.\.\.\)"),
    ],
)
def test_changed_weights_are_caught(built, module, network, case, change):
    change_weights(built.folder, module, network, change)
    assert re.search(case, refusal())


@pytest.mark.parametrize(
    ("words", "case"),
    [
        (lambda m: m["modules"]["step"]["dnn"]["heads"]["result 0"], "for Step("),
        (lambda m: m["modules"]["main"]["lstm"]["heads"]["choice"], "having read"),
        (lambda m: m["modules"]["main"]["lstm"]["symbols"], "having read"),
        (lambda m: m["modules"]["main"]["lstm"]["tasks"], "having read"),
        (lambda m: m["classifier"]["dnn"]["heads"]["choice"], "the classifier"),
    ],
)
def test_a_reordered_vocabulary_is_caught(built, words, case):
    change_manifest(built.folder, lambda manifest: words(manifest).reverse())
    assert case in refusal()


@pytest.mark.parametrize(("module", "network"), [("step", "dnn"), ("main", "lstm")])
def test_weights_so_large_that_a_sum_could_overflow_are_caught(built, module, network):
    # This makes every margin wider.
    change_weights(built.folder, module, f"{network}.output", lambda t: t * np.float32(2**30))
    assert "far too large" in refusal()
    assert "far too large" in cli("run", "Step(1)").stderr


def test_a_changed_message_signature_or_record_is_caught(built):
    original = (built.folder / "manifest.yaml").read_text()

    def after(change):
        (built.folder / "manifest.yaml").write_text(original)
        change_manifest(built.folder, change)
        return refusal()

    def reword(manifest):
        choices = manifest["modules"]["main"]["dnn"]["heads"]["choice"]
        choices[choices.index(["fail", "zero"])][1] = "none"

    assert "for Tell(0)" in after(reword)
    assert "StepAll is not in the build" in after(
        lambda m: m["signatures"]["main.StepAll"].update(results=["Digit"])
    )
    assert "does not record" in after(lambda m: m["proof"]["step.Step"].update(cases=99))


def test_specs_that_differ_from_the_networks_are_caught(built):
    built.write(step=STEP.replace("n + 1", "n + 3"))
    assert "for Step(" in refusal()


def test_a_false_property_gets_a_shrunk_counterexample(built):
    built.write(MAIN + "\n    property Wrong(xs: List[Digit]):\n        assert StepAll(xs) == []\n")
    assert "property `Wrong` is false for xs = [0]" in refusal()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("assume n > 9\n        assert true", "never holds"),
        ("Tell(n)\n        assert true", 'n = 0\n.*fails with "zero"'),
    ],
)
def test_a_property_must_run_and_finish(built, body, words):
    built.write(f"{MAIN}\n    property P(n: Digit):\n        {body}\n")
    assert re.search(words, refusal(), re.DOTALL)


@pytest.mark.usefixtures("nothing_stored")
def test_whole_runs_catch_a_fault_in_lowering(project, monkeypatch):
    original = flatten_statements._Flattener._statement

    def forgetful(self, node, later):
        if not isinstance(node, tast.Emit):
            original(self, node, later)

    monkeypatch.setattr(flatten_statements._Flattener, "_statement", forgetful)
    project.write("task Loud(xs: Text):\n    if xs != []: emit(xs)\n")
    assert "`emit` is lowered as `return`" in cli("build").stderr
    # Whole runs are the second line of defence, for a task that the validator cannot decide.
    undecided = translation_validation.Validation(translation_validation.Verdict.TESTED)
    monkeypatch.setattr(translation_validation, "_validate", lambda *_: undecided)
    assert "emits no more on the networks, but emits" in cli("build").stderr


HARD_TABLE = "task Mix(a: Digit, b: Digit) -> 0..30:\n    return (a * a * b + 7 * b) % 31\n"


def test_an_unproved_network_is_never_saved(project):
    project.write(HARD_TABLE).settings("dnn_units: 1")
    result = cli("build")
    assert result.exit_code == 1
    assert re.search(r"nothing was saved for main\.Mix: .* for Mix\(\d, \d\)", result.stderr)
    assert not (project.folder / "manifest.yaml").exists()
    assert not list(project.folder.glob("weights/main*"))


def test_a_network_that_stalls_is_widened(project):
    project.write(HARD_TABLE).settings("dnn_units: 5")
    module, _ = build_specs(project.specs, project.folder)
    assert module.histories["dnn"]["attempts"] > 1
    assert lspdsl.load().call("Mix", 3, 5) == 18


def test_scrambling_any_network_of_the_library_makes_some_example_go_wrong(library_folder):
    saved, program = open_build(library_folder), load_project(ROOT / "specs").program
    limits = Limits(steps=50_000, depth=1000, cells=10_000, lines=1000)

    def goes_wrong(damaged, examples):
        run = lspdsl.Build(damaged, limits=limits).run
        executor = Executor(limits, delegate=lambda task, call, emit: run(call, emit))
        try:
            return any(executor.evaluate(e)[0].name != "true" for e in examples if not e.fails)
        except lspdsl.RunError:
            return True

    def damage(network):
        return dataclasses.replace(
            network, weights={k: scrambled(w) for k, w in network.weights.items()}
        )

    examples = program.modules["std/add"].examples
    assert not goes_wrong(saved, examples)
    assert goes_wrong(dataclasses.replace(saved, classifier=damage(saved.classifier)), examples)
    for module, networks in saved.modules.items():
        for kind, network in networks.by_kind.items():
            if network.vocabulary.heads.size > 1:
                modules = saved.modules | {
                    module: dataclasses.replace(
                        networks, **{"dnn" if kind == "dnn" else "controller": damage(network)}
                    )
                }
                damaged = dataclasses.replace(saved, modules=modules)
                assert goes_wrong(damaged, program.modules[module].examples), (module, kind)


@pytest.mark.parametrize("operands", ["reference", "value"])
def test_a_changed_table_leaves_no_caller_with_a_stale_proof(built, operands):
    built.settings(f"operands: {operands}").build()
    lines = []
    built.write(
        MAIN.replace("(1, Odd)", "(1, Even)"), step=STEP.replace("n + 1", "n * 3")
    ).build().call("Tell", 2, emit=lines.append)
    assert lines == [(2, "Odd")]
    assert cli("verify", "--tries", 40).exit_code == 0


def test_avo_runs_through_every_value_of_each_variable(project):
    project.write("""
        task Pass(a: 0..29, b: 0..29, xs: Text) -> (0..29, 0..29, Text):
            return b, a, xs
    """).settings("operands: value")
    (path,) = paths(load_project(project.specs).modules[0].tasks[0].procedure)
    sample, everything = avo_episodes(path, repeats=3, seed=0), ava_episodes(path)
    assert len(everything) == 900
    assert 150 < len(sample) <= 2 * 30 * 3
    assert all(set(column) == set(range(30)) for column in sample.reads.T)
    steps = list(everything)[30 * 4 + 7]
    assert [(given, str(action)) for given, action in steps] == [
        (None, "look $1"),
        (4, "look $0"),
        (7, "return 4 7 $2"),
    ]


def test_the_manifest_records_cases_and_margins(library_folder):
    proof = read_manifest(library_folder)["proof"]
    assert proof["std/add.AddDigits"]["cases"] == 200
    assert 0 < proof["std/add.AddDigits"]["sampled"] < 200
    assert min(record["least_margin"] for record in proof.values()) >= 1


def test_the_papers_modules_build_by_value(project, thorough):
    modules = "eval, hanoi, sort, string" if thorough else "add, hanoi"
    build = project.write(f"import {modules}").settings("operands: value").build()
    assert build.call("Add", 738, 859) == 1597
    if thorough:
        assert build.call("Eval", "2*(738+859)") == 3194
        assert build.call("Words", "sort 5") == ["sort", "5"]
    heads = read_manifest(project.folder)["modules"]["std/add"]["lstm"]["heads"]
    assert set(range(10)) <= set(heads["operand 0"])
