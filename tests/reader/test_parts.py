"""The grammar and the decoder, each against a plainer statement of the same thing."""

from collections import Counter
from itertools import groupby, product

import numpy as np
import pytest

from lspdsl.reader.decoding import spellings
from lspdsl.reader.guessing import choose
from lspdsl.reader.lines import ALPHABET, CROSS, ambiguity, is_reordering, is_task, present, spell
from lspdsl.reader.reading import SURE
from lspdsl.reader.recogniser import BLANK


def test_beam_search_equals_the_sum_over_all_paths():
    used = [ALPHABET.index("1"), ALPHABET.index("+"), BLANK]
    frames = np.zeros((4, BLANK + 1))
    frames[:, used] = np.random.default_rng(0).dirichlet([3, 3, 3], 4)
    expected = Counter()
    for path in product(used, repeat=4):
        spelling = "".join(ALPHABET[index] for index, _ in groupby(path) if index != BLANK)
        expected[spelling] += frames[range(4), path].prod()
    assert spellings(frames) == pytest.approx(dict(expected))


@pytest.mark.parametrize(
    "text",
    [
        *("42", "-(1+.5)*-2=", "eval 2(3+4)", "(3)(4)", "3/4÷1/2"),
        *("sort 7", "sort 5, -31 2.5", "sort (3, 1)", "hanoi 12"),
    ],
)
def test_tasks(text):
    assert is_task(spell(text))
    assert present(spell(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1",
        "1+",
        "(1+2",
        "1)+(2",
        "1.2.3",
        "1 2",
        "1,5+2",
        "1=1",
        "sort",
        "sort 1,",
        "hanoi 2.5",
        "sort (1, 2), 3",
        "3. 4+5",
        "3) 4+5",
        "(3) (4+5)",
        "[3]  (4+5)",
        "$12+$30",
        "1_000+2",
        "2²",
    ],
)
def test_no_tasks(text):
    assert not is_task(spell(text))


@pytest.mark.parametrize(
    "text",
    [
        "12 / 2/3",
        "3/4 / 1/2",
        "6/-.5/3",
        f"2{CROSS}-3",
        "(1)-2+3",
        "sort 1,500 20",
        "sort 1,500, 20",
        "sort 1,5 2,5 7",
    ],
)
def test_ambiguous_spellings(text):
    assert is_task(spell(text))
    assert ambiguity(spell(text))


@pytest.mark.parametrize(
    "text",
    [
        *("6÷2/3", "8÷4÷2", "1/2+3/4", "2*-3", f"2{CROSS}(-3)"),
        *("sort 5,31 2", "sort 1, 500, 20", "sort 300,100,200"),
    ],
)
def test_unambiguous_spellings(text):
    assert not ambiguity(spell(text))


def test_spelling_folds_case_and_signs():
    assert spell("Eval {6 ÷ [2 · 5]} %") == "eval(6÷(2*5))?"


def test_a_division_sign_is_shown_only_where_a_slash_follows_its_divisor():
    assert present(f"8÷4{CROSS}2÷1/2÷(3)/4") == "8/4*2÷1/2÷(3)/4"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("1+8", "8+1=", True),
        (f"6{CROSS}8", "8*6", True),
        ("8-1", "1-8", False),
        ("1+8*6", "8*6+1", False),
        ("16+98", "86+91", False),
    ],
)
def test_reorderings(one, other, expected):
    assert is_reordering(one, other) == expected


def test_a_task_wins_over_a_slightly_likelier_non_task():
    assert choose({"(1+21": 0.55, "(1+2)": 0.45}).spelling == "(1+2)"


@pytest.mark.parametrize("pair", [("sort5,3", "sort5 3"), ("8÷4", "8/4"), ("2*3", f"2{CROSS}3=")])
def test_spellings_of_one_task_are_no_rivals(pair):
    assert choose(dict.fromkeys(pair, 0.5)).confidence == 1


def test_a_clear_non_task_is_not_bent_into_a_task():
    assert choose({"(1+21": 0.99, "(1+2)": 0.01}).spelling == "(1+21"


@pytest.mark.parametrize(
    "candidates",
    [
        {"1+7": 0.55, "1+1": 0.45},
        {"1+7": 0.3},
        {"6÷2/3": 0.6, "6/2/3": 0.4},
        {"2*-3": 0.6, f"2{CROSS}-3": 0.4},
    ],
)
def test_rivals_seen_or_unseen_make_a_reading_unsure(candidates):
    assert choose(candidates).confidence < SURE
