import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir

import numpy as np
import pytest

import lspdsl
from lspdsl.networks.layers import OUTPUT_LAYER, SCRATCH_SIZE, STATE_SIZE, Packer, dense
from lspdsl.networks.lstm import lstm_step
from lspdsl.workbench.export import exporting, extras
from tests.support import ROOT, cli

pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

MANUAL = (ROOT / "docs/export.md").read_text()


@pytest.fixture(scope="module")
def exported(tour, tmp_path_factory):
    out = tmp_path_factory.mktemp("both") / "export"
    result = cli("export", "--build", tour / "build", "--out", out)
    assert result.exit_code == 0, result.output
    return out, result.stdout


def page_of_code(folder):
    """The manual's driver, as a reader would save it beside the export."""
    names = {"__name__": "drive"}
    with chdir(folder.parent):
        exec(re.search(r'title="drive.py"\n(.*?)```', MANUAL, re.DOTALL)[1], names)
    names["FOLDER"] = folder
    return names["run"]


def test_every_network_is_written_and_proved_on_every_case(tour, exported):
    out, summary = exported
    stems = ["classifier", "tour.dnn", "tour.lstm", "echo.dnn", "echo.lstm"]
    files = {f"{stem}.{suffix}" for stem in stems for suffix in ("keras", "onnx")}
    assert {path.name for path in out.iterdir()} == {*files, "networks.json"}
    manifest = lspdsl.load(tour / "build").saved.manifest
    cases = len(manifest.signatures) + sum(record.cases for record in manifest.records.values())
    assert summary.count(f"{cases} cases proved") == 2


@pytest.mark.parametrize("format_", ["keras", "onnx"])
def test_a_batch_of_sequences_gives_the_machines_states(tour, exported, format_):
    lstm = lspdsl.load(tour / "build").saved.modules["tour"].controller
    random, vocabulary, packer = np.random.default_rng(0), lstm.vocabulary, Packer()
    kinds = vocabulary.task_rows, vocabulary.operation_rows, vocabulary.symbol_rows
    rows = np.stack([random.choice(list(kind.values()), (2, 5)) for kind in kinds], axis=-1)
    record, (tables, weights) = lstm.pack(packer), packer.arrays()
    blocks = random.uniform(-1, 1, (2, tables[record + STATE_SIZE])).astype(np.float32)
    scratch = np.zeros(tables[record + SCRATCH_SIZE], np.float32)
    converter = pytest.importorskip(f"lspdsl.workbench.export.to_{format_}")
    run = converter.load(exported[0] / f"tour.lstm.{format_}")
    logits, *last = run([np.int32(rows), *np.stack(list(map(lstm.state_in, blocks)), axis=1)])
    for case, block in enumerate(blocks):
        for given, found in zip(rows[case], logits[case], strict=True):
            lstm_step(tables, weights, record, block, 0, scratch, given)
            dense(tables, weights, tables[record + OUTPUT_LAYER], block, 0, scratch, 0)
            np.testing.assert_allclose(found, scratch[: len(found)], atol=1e-4)
        np.testing.assert_allclose([each[case] for each in last], lstm.state_in(block), atol=1e-4)


def test_the_users_keras_backend_plays_no_part(tour, tmp_path):
    command = [sys.executable, "-c", "from lspdsl.cli import main; main()", "export"]
    options = ["--build", tour / "build", "--out", tmp_path, "--format", "keras"]
    subprocess.run([*command, *options], env=os.environ | {"KERAS_BACKEND": "jax"}, check=True)
    assert (tmp_path / "tour.lstm.keras").exists()


def test_keras_files_have_stock_layers_only(exported):
    import keras

    for name in "classifier", "tour.lstm":
        model = keras.saving.load_model(exported[0] / f"{name}.keras", safe_mode=True)
        assert all(type(op) is getattr(keras.layers, type(op).__name__) for op in model.operations)
    example = re.search(r"```python\n(import keras.*?)```", MANUAL, re.DOTALL)[1]
    exec(example.replace("export/std.add", f"{exported[0].as_posix()}/tour"), names := {})
    assert len(names["states"].output.shape) == 3


def test_the_manuals_page_drives_every_kind_of_action(exported):
    run, lines = page_of_code(exported[0]), []
    leaf, node = ["tour.Tree.Leaf"], "tour.Tree.Node"
    assert [run("tour.Cube", n) for n in (-6, 5)] == [[-216], [125]]
    assert run("tour.Far", "Bool.true") == ["'\u0128'"]
    assert run("tour.Leftmost", [node, [node, leaf, 1, leaf], 2, leaf]) == [[node, leaf, 1, leaf]]
    assert run("tour.Say", ["'a'", "'<'"], 7, emit=lines.append) == [[7, 1]]
    assert lines == [[7], ["'<'", 7]]
    with pytest.raises(RuntimeError, match="'zero'"):
        run("tour.Cube", 0)


def test_the_manuals_page_drives_cells(project):
    project.write((ROOT / "tests/stored/format-2-changed/specs/toggle.lsp").read_text()).build()
    exporting.export(project.folder, None, project.root / "export", ["onnx"])
    assert '"overwrite"' in (project.root / "export" / "networks.json").read_text()
    run = page_of_code(project.root / "export")
    assert [run("main.Toggled", ["Bool.true"] * n) for n in (2, 3)] == [
        ["Bool.false"],
        ["Bool.true"],
    ]


def test_the_manuals_page_runs_the_library(library_folder, tmp_path):
    exporting.export(library_folder, None, tmp_path / "export", ["onnx"])
    run = page_of_code(tmp_path / "export")
    assert run("std/add.Add", [8, 3, 7], [9, 5, 8]) == [[7, 9, 5, 1]]
    assert run("std/sort.Sort", [[1, 3], [5], [2]]) == [[[2], [5], [1, 3]]]
    for text, member, parts in ("5/3", "Over", ([5], [3])), ("5/4", "Scaled", ([5, 2, 1], [2])):
        ((tag, (_, first), second),) = run("std/eval.Eval", list(map(repr, text)))
        assert member in tag and (first, second) == parts
    with pytest.raises(RuntimeError, match="read of an empty list"):
        run("std/list.Head", [])


def test_the_vocabularies_are_strict_json(exported):
    text = (exported[0] / "networks.json").read_text()
    assert json.loads(text, parse_constant=pytest.fail)["format"] == 1


def test_a_wrong_conversion_exports_nothing(in_tour, monkeypatch):
    monkeypatch.setattr("lspdsl.workbench.export.tensors._MACHINE_GATES", "ifco")
    (in_tour / "export").mkdir()
    (in_tour / "export/echo.dnn.onnx").write_text("old")
    result = cli("export", "--format", "onnx")
    assert result.exit_code == 1 and "as a .onnx file" in result.stderr and "LSTM" in result.stderr
    assert [path.read_text() for path in (in_tour / "export").iterdir()] == ["old"]


def test_without_the_extra_it_says_what_to_install(in_tour, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    result = cli("export", "--format", "onnx")
    assert result.exit_code == 1 and "pip install '.[onnx]'" in result.stderr


def test_it_needs_the_specs_that_were_built(in_tour):
    shutil.move("specs", "moved")
    assert "say where with --specs" in cli("export", "--format", "onnx").stderr
    assert cli("export", "--format", "onnx", "--specs", "moved").exit_code == 0
    (in_tour / "moved/echo.lsp").write_text("task Echo(digit: Digit):\n    emit(digit, digit)\n")
    assert "not of the specs" in cli("export", "--format", "onnx", "--specs", "moved").stderr
