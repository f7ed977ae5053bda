"""A network's logits have the same bits wherever they are worked out, so the proof is exact."""

import dataclasses
import hashlib
import os
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import lspdsl
from lspdsl.artifact.storage import open_build
from lspdsl.compiler.project import load_project
from lspdsl.compiler.units import project_units
from lspdsl.machine import native, vm
from lspdsl.machine.batch import map_on_machines
from lspdsl.networks.layers import Packer, dense, tanh
from lspdsl.networks.vocabulary import CHOICE, operand_head
from tests.support import ROOT


def answers(build, task, *arguments):
    moments = []
    build.run(build.task_index.call(task, arguments), watch=moments.append)
    return [moment.answer for moment in moments]


def digest(found):
    return hashlib.sha256(b"".join(answer.logits.tobytes() for answer in found)).hexdigest()


def compiled_digest(folder, cache=False):
    vm.ADVANCE.compile()
    return digest(answers(lspdsl.load(folder, cache=cache), "Mul", 7, 8))


def test_tanh_has_float32_accuracy():
    x = np.linspace(-12, 12, 1_000_001, dtype=np.float32)
    assert tanh(x).dtype == np.float32
    assert np.abs(tanh(x) - np.tanh(x.astype(float))).max() < 4e-7


def first_layer(tables, weights, inputs, out):
    dense(tables, weights, 1, inputs, 0, out, 0)
    return 0


FIRST_LAYER = native.Kernel(first_layer, "int32 float32 float32 float32")


@pytest.mark.parametrize("outputs", [1, 17, 32, 33, 130])
@pytest.mark.parametrize("zeros", [0, 3, 20])
def test_a_dense_layer_adds_its_terms_from_first_to_last(outputs, zeros):
    *kernel, bias = np.random.default_rng(0).standard_normal((21, outputs), np.float32)
    inputs = np.random.default_rng(1).standard_normal(20, np.float32)
    inputs[:zeros] = inputs[7] = 0
    expected = sum((x * row for x, row in zip(inputs, kernel, strict=True)), bias)
    (packer := Packer()).dense(np.array(kernel), bias)
    for layer in first_layer, FIRST_LAYER:
        layer(*packer.arrays(), inputs, out := np.zeros(192, np.float32))
        assert out[:outputs].tobytes() == expected.tobytes()


def test_interpreted_compiled_and_cached_logits_have_the_same_bits(library_folder, monkeypatch):
    compiled = compiled_digest(library_folder)
    assert compiled_digest(library_folder, cache=True) == compiled
    monkeypatch.setattr(vm.ADVANCE, "_native", None)
    monkeypatch.setattr(vm.ADVANCE, "is_native", lambda: False)
    assert digest(answers(lspdsl.load(library_folder, cache=False), "Mul", 7, 8)) == compiled


def test_a_processor_without_wide_vectors_gives_the_same_bits(library_folder):
    script = f"import {__name__} as t; print(t.compiled_digest({str(library_folder)!r}))"
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=generic, cwd=ROOT)
    assert printed.decode().strip() == compiled_digest(library_folder)


def digest_of_product(task_index, limits, machine, arguments):
    moments = []
    machine.run(task_index.call("Mul", arguments), limits, watch=moments.append)
    return digest(moment.answer for moment in moments)


def test_a_call_in_a_batch_has_the_bits_that_it_has_alone(library, library_folder):
    work = partial(digest_of_product, library.task_index, library.limits)
    chunks = map_on_machines(library.saved, work, [(7, 8), (123, 45)] * 4)
    digests = [each for chunk in chunks for each in chunk]
    assert digests[::2] == [compiled_digest(library_folder)] * 4


def with_piled_up_rounding(lstm, size):
    """The same function in exact arithmetic. Eight units at each end, always alike, add and take
    away `size` in every gate, so float32 rounds all the terms between them, at every step.
    """
    units, w = lstm.units, lstm.weights

    def by_gate(tensor, fill):
        gates = tensor.reshape(-1, 4, units)
        return np.pad(gates, ((0, 0), (0, 0), (8, 8)), constant_values=fill).reshape(len(gates), -1)

    kernel, large = by_gate(w["kernel"], 0), by_gate(np.full(4 * units, size, np.float32), 0)
    weights = {
        "kernel": np.concatenate([kernel[:-units], *[large] * 8, kernel[-units:], *[-large] * 8]),
        "bias": by_gate(w["bias"], 20)[0],
        "output_kernel": np.pad(w["output_kernel"], ((8, 8), (0, 0))),
    }
    return dataclasses.replace(lstm, weights={**w, **weights})


def margin(answer):
    heads = answer.network.vocabulary.heads
    used = CHOICE, *map(operand_head, range(len(answer.action.operands)))
    ranked = (np.sort(answer.logits[heads.units[head]]) for head in used)
    return min((float(each[-1] - each[-2]) for each in ranked if len(each) > 1), default=np.inf)


def test_the_proof_sees_the_very_rounding_that_a_run_has(built):
    saved = open_build(built.folder)
    (unit,) = (each for each in project_units(load_project(built.specs)) if each.id == "main")
    # These take `StepAll` through all its cases.
    calls = [("StepAll", []), ("StepAll", [3])]
    honest = [each.action for call in calls for each in answers(lspdsl.Build(saved), *call)]
    margins = []
    for size in 0, 2**14, 2**18, 2**20, 2**22, 2**24:
        lstm = with_piled_up_rounding(saved.modules["main"].controller, size)
        networks = dataclasses.replace(saved.modules["main"], controller=lstm)
        (proved,) = (
            each.least_margin
            for each in unit.prove(networks)
            if (each.network, each.task.signature.name) == ("LSTM", "StepAll")
        )
        crafted = dataclasses.replace(saved, modules=saved.modules | {"main": networks})
        build = lspdsl.Build(crafted, limits=lspdsl.Limits(steps=1000))
        try:
            found = [each for call in calls for each in answers(build, *call)]
        except lspdsl.RunError:
            found = []
        assert ([each.action for each in found] == honest) == (proved > 0)
        if proved > 0:
            assert min(margin(each) for each in found if each.network is lstm) == proved
        margins.append(proved)
    assert margins[0] >= 1 > margins[-1]
    assert len(set(margins)) > 3


def double(numbers):
    return 2 * numbers[0]


def is_loaded_from_disk():
    """Compiles as a new process would."""
    kernel = native.Kernel(double, "int64")
    was_there = kernel.load()
    assert kernel(np.array([21], np.int64)) == 42
    return was_there


def test_compiling_leaves_the_callers_numba_settings_alone(tmp_path, monkeypatch):
    import numba

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert not is_loaded_from_disk()
    assert int(os.environ.get("NUMBA_OPT", 3)) == numba.config.OPT


def test_a_kernel_compiles_with_no_folder_for_its_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert [is_loaded_from_disk(), is_loaded_from_disk()] == [False, False]


@pytest.mark.parametrize(
    "damage", [lambda code: code[:100], lambda code: code[:100] + bytes(200) + code[300:]]
)
def test_damaged_machine_code_is_compiled_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert [is_loaded_from_disk(), is_loaded_from_disk()] == [False, True]
    (file,) = tmp_path.rglob("*.o")
    file.write_bytes(damage(file.read_bytes()))
    assert [is_loaded_from_disk(), is_loaded_from_disk()] == [False, True]


def test_the_first_run_after_installing_waits_for_no_compiler(library_folder, tmp_path):
    script = f"""if True:
        import sys, lspdsl
        assert lspdsl.load({str(library_folder)!r}).call("Add", 738, 859) == 1597
        assert "numba" not in sys.modules
    """
    fresh = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=fresh, check=True)


@pytest.mark.thorough
def test_kernels_compile_where_numbas_jit_is_disabled(built, tmp_path):
    script = """if True:
        import numba, lspdsl
        assert lspdsl.verify("build", tries=2).ok
        lspdsl.machine.vm.ADVANCE.compile()
        assert lspdsl.load().call("StepAll", [1, 9]) == [2, 0] and numba.config.DISABLE_JIT
    """
    disabled = os.environ | {"XDG_CACHE_HOME": str(tmp_path), "NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", script], env=disabled, check=True)
