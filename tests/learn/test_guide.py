"""The LSP-AL network."""

from itertools import accumulate
from random import Random

import numpy as np
import pytest

from lspdsl.learn.attempts import Sketch
from lspdsl.learn.bodies import parameters_of
from lspdsl.learn.forms import forms_on
from lspdsl.learn.guide.predictor import SHIPPED_WEIGHTS, Guide
from lspdsl.learn.guide.training_set import Dataset
from lspdsl.learn.native_values import StepCounter, sorts_in
from lspdsl.learn.problem import Problem
from lspdsl.learn.search_terms import Kind, applied
from tests.support import cli

RANDOM = Random(0)
LISTS = [tuple(RANDOM.choices(range(50), k=3 + n % 6)) for n in range(12)]


@pytest.fixture(scope="module")
def library():
    return Dataset()


def advice_on(library, function):
    signature = next(iter(library.shapes))
    answers = {(xs,): tuple(function(xs)) for xs in LISTS}
    forms = list(forms_on(sorts_in(signature.results)))
    source = applied(*parameters_of(signature))
    return Guide.load().adviser(Problem(signature, answers, forms, StepCounter())), forms, source


def test_a_form_is_cheaper_where_the_examples_point_to_it(library):
    uses = {
        "sorted({0})": lambda xs: sorted(xs)[1:],
        "list(accumulate({0}))": lambda xs: list(accumulate(xs))[::-1],
    }
    costs = {}
    for used, function in uses.items():
        adviser, forms, _ = advice_on(library, function)
        priced = adviser(Sketch()).pricing([each for each in forms if each.kind is Kind.CALL])
        costs[used] = {each.form: cost for each, cost in priced.items()}
    assert all(costs[a][a] < costs[b][a] for a in uses for b in uses if a != b)


def test_a_sketch_is_likelier_where_its_values_bear_on_the_answers(library):
    def odds(function):
        adviser, forms, source = advice_on(library, function)
        iteration = next(each for each in forms if "pairwise" in each.form)
        return adviser(Sketch(False, applied(iteration, source))).odds

    assert odds(lambda xs: map(max, xs, xs[1:])) > 3 * odds(lambda xs: [3 * x for x in xs])


def test_the_shipped_weights_are_small():
    assert SHIPPED_WEIGHTS.stat().st_size < 2_000_000


def test_training_teaches_it_and_numpy_runs_the_same_network(library, tmp_path, monkeypatch):
    from lspdsl.learn.guide.training import guide_of, network, train

    monkeypatch.setattr(library, "shapes", dict(list(library.shapes.items())[:2]))
    samples = library.samples(library.tasks[:2], programs=60, seed=0)
    train(samples * 16, seed=0).save(tmp_path / "weights")
    guide = Guide.load(tmp_path / "weights")
    features = np.stack([each.features for each in samples], dtype=np.float32)
    log_odds, is_right = guide.outputs(features)[:, 0], [each.uses is not None for each in samples]
    assert log_odds.mean(where=is_right) > log_odds.mean(where=np.invert(is_right)) + 0.5

    model = network(features.shape[1], 5)
    ours = guide_of(model, "abcd").outputs(features)
    assert ours == pytest.approx(model(features).numpy(), abs=1e-4)


def test_training_refuses_a_folder_that_is_not_there(project):
    assert "there is no folder" in cli("train-guide", "absent/weights").stderr
