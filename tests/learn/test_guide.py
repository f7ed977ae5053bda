"""The LSP-AL network."""

import numpy as np
import pytest

from lspdsl.learn.bank import SearchContext
from lspdsl.learn.guide.features import WIDTH
from lspdsl.learn.guide.predictor import SHIPPED_WEIGHTS, Guide
from lspdsl.learn.guide.training_set import Dataset
from tests.support import cli


@pytest.fixture(scope="module")
def library():
    return Dataset()


def test_the_shipped_weights_are_small():
    assert SHIPPED_WEIGHTS.stat().st_size < 2_000_000


def test_it_tells_what_tasks_that_it_never_saw_call(library, tmp_path):
    from lspdsl.learn.guide.training import train

    unseen = library.tasks[::4]
    seen = [task for task in library.tasks if task not in unseen]
    train(library.samples(seen, seed=0), seed=0).save(tmp_path / "weights")
    guide, samples = Guide.load(tmp_path / "weights"), library.samples(unseen, seed=1)
    outputs = guide.outputs(np.stack([each.features for each in samples]))
    is_called = np.array([[task in each.called for task in guide.tasks] for each in samples])
    assert np.mean(outputs[is_called][:, None] > outputs[~is_called]) > 0.7


def test_numpy_runs_the_same_network():
    from lspdsl.learn.guide.training import guide_of, network

    model, shown = network(5), np.random.default_rng(0).random((8, WIDTH), np.float32)
    assert guide_of(model, []).outputs(shown) == pytest.approx(model(shown).numpy(), abs=1e-4)


@pytest.mark.parametrize(("output", "cost"), [(3, 3), (-1, 3), (-5, 4), (-50, 5)])
def test_a_task_that_it_rates_low_comes_later(project, monkeypatch, output, cost):
    costs, priced = {}, SearchContext.costs
    monkeypatch.setattr(Guide, "outputs", lambda guide, _: np.full(len(guide.tasks), output))
    monkeypatch.setattr(
        SearchContext, "costs", lambda *given: costs.update(c := priced(*given)) or c
    )
    (project.specs / "main.lsp").write_text(
        "import digits\ntask F(n: Nat) -> Nat: ...\nexample F(12) == 13\nexample F(99) == 100\n"
    )
    assert "return n + 1" in cli("learn", project.specs / "main.lsp").stdout
    assert {each for call, each in costs.items() if call.form == "Increment({0})"} == {cost}


def test_training_refuses_a_folder_that_is_not_there(project):
    assert "there is no folder" in cli("train-guide", "absent/weights").stderr
