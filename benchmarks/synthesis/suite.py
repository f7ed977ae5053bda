"""Procedures written in Python, each with a signature and a way to draw inputs for it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")
Drawer = Callable[[Random], T]


@dataclass(frozen=True)
class Procedure:
    name: str
    signature: str
    """In lspdsl, without the name: `(xs: List[Nat], k: Nat) -> List[Nat]`."""
    function: Callable[..., Any]
    draw: Drawer[tuple[Any, ...]]
    """Draws arguments on which `function` is defined."""


def procedure(
    signature: str, *drawers: Drawer[Any], where: Callable[..., bool] = lambda *_: True
) -> Callable[[Callable[..., Any]], Procedure]:
    """Declare a function as a procedure, with one drawer for each parameter.

    Arguments are drawn until they satisfy `where`. For a truth value a coin first picks the
    answer, since examples that nearly all agree would say little.
    """

    def declare(function: Callable[..., Any]) -> Procedure:
        def draw(rng: Random) -> tuple[Any, ...]:
            answer = rng.random() < 0.5 if signature.endswith("-> Bool") else None
            while True:
                arguments = tuple(drawer(rng) for drawer in drawers)
                if where(*arguments) and (answer is None or function(*arguments) == answer):
                    return arguments

        return Procedure(function.__name__, signature, function, draw)

    return declare


def number(low: int, high: int) -> Drawer[int]:
    """From `low` to `high`, both included."""
    return lambda rng: rng.randint(low, high)


def one_of(choices: Sequence[T]) -> Drawer[T]:
    return lambda rng: rng.choice(choices)


def either(*drawers: Drawer[T]) -> Drawer[T]:
    return lambda rng: rng.choice(drawers)(rng)


def mapped(function: Callable[[T], U], drawer: Drawer[T]) -> Drawer[U]:
    return lambda rng: function(drawer(rng))


def lists(item: Drawer[T], shortest: int = 0, longest: int = 10) -> Drawer[list[T]]:
    """The shortest lists are edge cases that say little, so they come up less often."""
    lengths = range(shortest, longest + 1)
    weights = [min(rank, 3) for rank in range(1, len(lengths) + 1)]
    return lambda rng: [item(rng) for _ in range(rng.choices(lengths, weights)[0])]


def repeating(values: Sequence[T], kinds: int) -> Drawer[list[T]]:
    """Lists of only `kinds` of the values, chosen anew for each list, so that items repeat."""
    return lambda rng: lists(one_of(rng.sample(values, kinds)))(rng)


def matrices(item: Drawer[T], square: bool = False) -> Drawer[list[list[T]]]:
    """One to four rows of the same length, one to four."""
    side = one_of([1, 2, 2, 3, 3, 3, 4, 4])

    def draw(rng: Random) -> list[list[T]]:
        height = side(rng)
        width = height if square else side(rng)
        return [[item(rng) for _ in range(width)] for _ in range(height)]

    return draw


def texts(alphabet: str, shortest: int = 0, longest: int = 10) -> Drawer[str]:
    return mapped("".join, lists(one_of(alphabet), shortest, longest))


def joined(word: Drawer[str], separator: str = " ", fewest: int = 0, most: int = 5) -> Drawer[str]:
    return mapped(separator.join, lists(word, fewest, most))


DIGIT = number(0, 9)
DIGITS = lists(DIGIT)
NUMBERS = lists(number(0, 99))
SIGNED = lists(number(-9, 9))
REPEATS = repeating(range(10), 4)
SORTED = mapped(sorted, lists(number(0, 20), longest=7))
ROWS = lists(lists(DIGIT, longest=4), longest=4)
MATRIX = matrices(DIGIT)
SQUARE = matrices(DIGIT, square=True)

# Vowels are about as common as in English.
LETTERS = ascii_lowercase + "aeiou" * 2
WORD = texts(LETTERS)
SHORT_WORD = texts(LETTERS, 1, 5)
STUTTER = mapped("".join, repeating(ascii_lowercase, 3))
MIXED = texts(LETTERS + LETTERS.upper() + "0123456789" * 2 + "   ,.!-")
WORDS = lists(SHORT_WORD, longest=5)
SENTENCE = joined(SHORT_WORD)
