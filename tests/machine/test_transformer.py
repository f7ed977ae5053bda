"""The transformer controller, from the settings to the kernel's bits."""

import dataclasses
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import lspdsl
from lspdsl.artifact.storage import decode_networks, open_build
from lspdsl.compiler.project import load_project
from lspdsl.compiler.units import project_units
from lspdsl.machine import vm, workspace
from lspdsl.networks.layers import SCRATCH_SIZE, STATE_SIZE, Packer
from lspdsl.networks.transformer import exp, transformer_step
from lspdsl.workbench import Recorder
from tests.support import ROOT, cli


@pytest.fixture
def saved(transformers):
    return open_build(transformers / "build")


def logits_of(build):
    steps = []
    build.run(build.task_index.call("StepAll", [[3, 9]]), watch=steps.append)
    return [step.answer.logits.tobytes() for step in steps]


def with_weights(saved, changed):
    main = saved.modules["main"]
    controller = dataclasses.replace(main.controller, weights=main.controller.weights | changed)
    networks = dataclasses.replace(main, controller=controller)
    return dataclasses.replace(saved, modules=saved.modules | {"main": networks})


def test_the_settings_choose_each_modules_controller_and_its_sizes(saved):
    found = {name: each.controller for name, each in saved.modules.items() if each.controller}
    kinds = {name: controller.kind for name, controller in found.items()}
    assert kinds == {"main": "transformer", "echo": "transformer", "twice": "lstm"}
    assert found["main"].sizes[:2] == (2, 4)
    assert found["echo"].sizes[:3] == (2, 3, 7)


def test_it_answers_and_verifies_whatever_the_settings_say_now(transformers, project):
    shutil.copytree(transformers, project.root, dirs_exist_ok=True)
    project.settings("modules: {echo: {operands: value}}")
    build, lines = lspdsl.load(), []
    assert build.call("StepAll", [9, 0, 4] * 200) == [0, 1, 5] * 200
    build.call("Twice", 7, emit=lines.append)
    assert lines == [(7,), (7,)]
    assert cli("verify", "--tries", 2).exit_code == 0
    assert cli("report").exit_code == 0


def test_exp_is_accurate_and_always_finite():
    x = np.linspace(-32, 0, 5001, dtype=np.float32)
    found = np.array(list(map(exp, x)))
    assert found.dtype == np.float32
    assert np.abs(found / np.exp(x.astype(float)) - 1).max() < 1e-5
    assert [exp(np.float32(each)) for each in (-1e30, -np.inf, np.nan)] == [found[0]] * 3


def test_interpreted_compiled_and_cached_logits_have_the_same_bits(saved, monkeypatch):
    vm.ADVANCE.compile()
    compiled = logits_of(lspdsl.Build(saved, cache=False))
    assert logits_of(lspdsl.Build(saved)) == compiled
    monkeypatch.setattr(vm.ADVANCE, "_native", None)
    monkeypatch.setattr(vm.ADVANCE, "is_native", lambda: False)
    assert logits_of(lspdsl.Build(saved, cache=False)) == compiled


@pytest.mark.thorough
def test_a_processor_without_wide_vectors_gives_the_same_bits(saved):
    script = f"""if True:
        import lspdsl, {__name__} as t
        t.vm.ADVANCE.compile()
        print(t.logits_of(lspdsl.load({str(saved.folder)!r})))
    """
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=generic, cwd=ROOT)
    assert printed.decode().strip() == str(logits_of(lspdsl.Build(saved)))


def test_the_kernel_is_a_causal_transformer_as_textbooks_have_it(transformers, saved):
    """In float64, on all positions at once, from the stream that the recorder reports."""
    w = {k: t.astype(float) for k, t in saved.modules["main"].controller.weights.items()}
    arrays = Recorder(transformers / "build").record("Tell", 3).arrays("main")
    x, steps = arrays["residual"][:, 0].astype(float), len(arrays["index"])
    assert steps > 3 and len(set(arrays["task_id"])) == 1

    def norm(x, name):
        scaled = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return scaled * w[name][0] + w[name][1]

    def dense(x, name):
        return x @ w[f"{name}_kernel"].reshape(x.shape[1], -1) + w[f"{name}_bias"]

    for n in range(2):
        qkv = dense(norm(x, f"{n}.attention_norm"), f"{n}.qkv")
        q, k, v = qkv.reshape(steps, 3, 4, -1).transpose(1, 2, 0, 3)
        odds = np.tril(np.exp(q @ k.mT / np.sqrt(q.shape[-1])))
        shares = odds / odds.sum(-1, keepdims=True)
        x = x + dense((shares @ v).swapaxes(0, 1).reshape(steps, -1), f"{n}.projection")
        units = dense(norm(x, f"{n}.mlp_norm"), f"{n}.expansion").clip(0)
        x = x + dense(units, f"{n}.contraction")
        recorded = arrays["attention"][:, n, :, :steps].swapaxes(0, 1)
        np.testing.assert_allclose(recorded, shares, atol=1e-4)
        np.testing.assert_allclose(arrays["residual"][:, n + 1], x, atol=1e-3)
    logits = norm(x, "final_norm") @ w["output_kernel"]
    np.testing.assert_allclose(arrays["logits"], logits, atol=1e-3)


def test_the_proof_fails_on_scrambled_weights(transformers, saved):
    units = project_units(load_project(transformers / "specs"))
    unit = next(each for each in units if each.id == "main")
    assert all(proof.holds for proof in unit.prove(saved.modules["main"]))
    embedding = saved.modules["main"].controller.weights["embedding"]
    scrambled = with_weights(saved, {"embedding": embedding[::-1]}).modules["main"]
    assert {each.network for each in unit.prove(scrambled) if not each.holds} == {"transformer"}


def test_the_largest_weights_give_finite_states_even_past_the_last_position(saved):
    random, controller = np.random.default_rng(0), saved.modules["main"].controller
    extremes = np.float32([-(2**24), 2**24])
    largest = {name: random.choice(extremes, t.shape) for name, t in controller.weights.items()}
    packer = Packer()
    record = dataclasses.replace(controller, weights=largest).pack(packer)
    tables, weights = packer.arrays()
    state, scratch = (np.zeros(tables[record + n], np.float32) for n in (STATE_SIZE, SCRATCH_SIZE))
    with np.errstate(all="ignore"):
        for row in range(controller.sizes.context + 2):
            transformer_step(tables.data, weights, record, state, 0, scratch, 0, 1, row % 3)
            assert np.isfinite(state).all()
    assert controller.state_in(state).keys.shape[1] == controller.sizes.context


@pytest.mark.parametrize("name", ["0.qkv_kernel", "1.qkv_kernel", "1.mlp_norm", "positions"])
@pytest.mark.parametrize("damage", ["missing", "flat"])
def test_a_file_with_a_misshapen_tensor_is_refused(saved, name, damage):
    entry = saved.manifest.modules["main"]
    tensors = safetensors.numpy.load_file(saved.folder / entry.file)
    tensor = tensors.pop(f"transformer.{name}")
    if damage == "flat":
        tensors[f"transformer.{name}"] = tensor.ravel()
    with pytest.raises(lspdsl.BuildError, match="does not fit"):
        decode_networks(safetensors.numpy.save(tensors), entry.dnn, entry.controller, "file")


def test_deep_recursion_stops_before_its_states_fill_the_memory(saved, monkeypatch):
    monkeypatch.setattr(workspace, "_STATE_BYTES", 0)
    monkeypatch.setattr(workspace, "_STATE_BYTES_PER_CALL", 512)
    build = lspdsl.Build(saved, cache=False, limits=lspdsl.Limits(depth=30_000))
    with pytest.raises(lspdsl.RunError, match="states"):
        build.call("StepAll", [1] * 29_000)
    assert build.call("StepAll", [1]) == [2]


def test_patching_keys_and_values(transformers):
    recorder = Recorder(transformers / "build", max_steps=200)

    def logits(patch):
        return [step.logits.tolist() for step in recorder.record("Tell", 3, patch=patch).steps]

    honest, changed = logits(None), logits(lambda step: (step.keys, -step.values))
    assert logits(lambda step: step.state) == honest
    assert changed[0] == honest[0] and changed[1] != honest[1]
    with pytest.raises(lspdsl.LspError, match=r"\(keys, values\) with 2 by 1 by \d+ finite"):
        logits(lambda step: (step.hidden, step.hidden))


def test_keras_and_onnx_say_which_format_takes_it(transformers, tmp_path):
    for format_ in "keras", "onnx":
        options = "--build", transformers / "build", "--out", tmp_path / "out"
        assert "`--format torch`" in cli("export", "--format", format_, *options).stderr
    assert not (tmp_path / "out").exists()
