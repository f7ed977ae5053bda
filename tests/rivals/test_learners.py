"""Each learner solves a small case that it must, on data from the specs."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.rivals import lags, length, papers, tables
from benchmarks.rivals.learners.classifier import solve
from benchmarks.rivals.learners.compression import History
from benchmarks.rivals.learners.guessing import ARCHITECTURES, Signals, guess, is_right
from benchmarks.rivals.learners.hierarchy import Hierarchy
from benchmarks.rivals.learners.hopfield import storkey
from benchmarks.rivals.learners.recipe import Recipe
from benchmarks.rivals.trials import Trials
from tests.support import with_slow


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return Trials(tmp_path_factory.mktemp("trials"))


@pytest.fixture(scope="module")
def addition(trials):
    return length.Experiment(replace(length.PROBLEMS[0], pool=40), trials)


@pytest.fixture(scope="module")
def prediction(trials):
    return lags.Experiment(lags.PREDICTION, 20, trials)


@pytest.fixture(scope="module")
def products():
    return tables.Experiment(tables.PROBLEMS[1])


@pytest.mark.parametrize("cell", with_slow(length.CELLS, ["GRU", "Elman"]))
def test_a_recurrent_network_learns_to_add_columns(addition, cell):
    untrained, trained = (addition.train(cell, 32, 0.015, steps, seed=0) for steps in (1, 800))
    assert addition.accuracy(untrained, addition.validation[-1]) == 0
    assert addition.accuracy(trained, addition.validation[-1]) > 0.9


@pytest.mark.parametrize(
    ("name", "question", "inputs", "labels"),
    [
        ("Addition", [[8, 9], [3, 6]], [[8, 3, 0], [19, 16, 10]], [7, 0, 1]),
        ("Sort", [7, 0, 3], [[7, 0, 3, 20, 10, 13]], [-1, -1, -1, 0, 3, 7]),
        ("Reverse", [1, 1, 0], [[1, 1, 0, 4, 2, 3]], [-1, -1, -1, 0, 1, 1]),
        ("Parity", [1, 0, 0], [[1, 0, 0]], [-1, -1, 1]),
    ],
)
def test_no_symbol_of_an_answer_is_shown_before_it_is_due(name, question, inputs, labels):
    (problem,) = (each for each in length.PROBLEMS if each.name == name)
    answer = problem.ask((problem.answers or problem.ours).answer, question)
    laid_out = problem.lay_out(np.array(question)[:, None], np.array(answer)[:, None], problem.base)
    assert [each[..., 0].tolist() for each in laid_out] == [inputs, labels]


@pytest.mark.parametrize("problem", lags.PROBLEMS, ids=lambda problem: problem.name)
def test_the_class_cannot_be_told_from_the_last_symbols(problem, trials):
    data = lags.Experiment(problem, 20, trials).training
    for symbols in data.symbols[-20:]:
        common = symbols == np.bincount(symbols).argmax()
        assert 0.35 < data.classes[common].mean() < 0.65


@pytest.mark.parametrize("learner", lags.LEARNERS)
def test_a_learner_bridges_twenty_steps(prediction, learner):
    assert not prediction.rival(learner, rate=0.01, budget=8, seed=0)["solved"]
    assert prediction.rival(learner, rate=0.01, budget=5000, seed=0)["solved"]


@pytest.mark.parametrize(
    ("learner", "solves"), [("Elman", False), ("Hierarchy", True), ("Chunker", True)]
)
def test_with_the_methods_of_1992_it_takes_history_compression(prediction, learner, solves):
    result = prediction.rival(learner, rate=0.3, budget=5000, seed=0, is_dated=True)
    assert result["solved"] == solves


def test_the_second_level_reads_only_the_opener(prediction):
    random = np.random.default_rng(0)
    hierarchy = Hierarchy(lags.PREDICTION.features, Recipe(0.01, random))
    solve(hierarchy, prediction.training, prediction.test, 5000, 8, random)
    whole = History.whole(prediction.test.symbols)
    reduced = whole.only(hierarchy.levels[0].read(whole))
    assert len(hierarchy.levels) == 2
    assert reduced.symbols.tolist() == whole.symbols[:1].tolist()


@pytest.mark.parametrize("architecture", ["one unit", "A1"])
def test_guessing_latches(trials, architecture):
    result = lags.Experiment(lags.LATCH, 20, trials).guessing(architecture, budget=20_000, seed=0)
    assert result["found"] and result["accuracy"] > 0.95
    assert result["guesses"] < result["sequences"]


def test_guessing_gives_up_at_its_budget():
    same_signal_twice = Signals(np.ones((3, 1, 2), np.float32), np.array([3, 3]), np.array([0, 1]))
    random = np.random.default_rng(0)
    guessed = guess(ARCHITECTURES["A2"], same_signal_twice, same_signal_twice, 300, random)
    assert (guessed.found, guessed.guesses) == (False, 300)


def test_a_guess_is_judged_where_each_sequence_ends():
    copies_its_input = np.array([0, 0, 0, 0, 50], np.float32).reshape(5, 1, 1)
    inputs = np.array([[[1, 1]], [[-1, -1]]], np.float32)
    signals = Signals(inputs, lengths=np.array([1, 2]), classes=np.array([1, 1]))
    right = is_right(ARCHITECTURES["one unit"], copies_its_input, signals)
    assert right.tolist() == [[True], [False]]


def test_guessing_latches_real_values():
    runs = papers.simulate(papers.VARIANTS[0], variance=0.2, simulations=3)["runs"]
    assert all(run["guesses"] < 200 and run["accuracy"] > 0.9 for run in runs)


@pytest.mark.parametrize(("rule", "bits"), [("Hebbian", 1024), ("Storkey", 512)])
def test_a_classic_hopfield_network_needs_bound_keys(products, rule, bits):
    assert products.classic(rule, is_bound=True, bits=bits, seed=0)["recalled"] >= 95
    assert products.classic(rule, is_bound=False, bits=64, seed=0)["recalled"] < 60


def test_storkeys_rule_is_the_one_of_its_definition():
    patterns = np.random.default_rng(0).choice([-1.0, 1.0], (4, 6))
    expected = np.zeros((6, 6))
    for x in patterns:
        field = expected @ x[:, None] - expected * x
        expected += (np.outer(x, x) - x[:, None] * field.T - field * x) / 6
        np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(storkey(patterns), expected, atol=1e-6)


def test_a_modern_hopfield_network_recalls_a_table_if_it_is_sharp(products):
    assert products.modern(sharpness=4, seed=0)["recalled"] == 100
    assert products.modern(sharpness=0.01, seed=0)["recalled"] < 50


def test_a_deep_belief_network_learns_a_table(products):
    assert products.belief(units=64, rate=0.01, epochs=2000, seed=0)["recalled"] == 100


def test_our_networks_learn_a_table(products):
    assert products.ours(seed=0)["recalled"] == 100


def test_our_networks_latch_at_a_lag_they_never_saw(trials):
    networks, cost = lags.LATCH.spec.compile(seed=1)
    experiment = lags.Experiment(lags.LATCH, 20, trials)
    assert experiment.accuracy_of(networks) == 1
    assert experiment.accuracy_of(lambda signal: 0) < 0.7
    assert networks([-2, *[4] * 1000]) == 0
    assert cost["cases"] < 50
