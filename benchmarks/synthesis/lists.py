"""List functions with numbers and constants in them, written for this benchmark by a model.

Each gets 12 random examples, with lists of up to 10 numbers below 100 or below 10.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from math import prod
from random import Random
from typing import Any

from benchmarks.synthesis.trial import FRESH_INPUTS, Task, checked, equivalents, example

_EXAMPLES = 12

# What a function makes of a list, and the bound on that list's numbers.
FUNCTIONS: dict[str, tuple[Callable[[list[int]], Any], int]] = {
    "add 7 to each": (lambda xs: [x + 7 for x in xs], 100),
    "3x + 41 of each": (lambda xs: [3 * x + 41 for x in xs], 100),
    "each mod 4": (lambda xs: [x % 4 for x in xs], 100),
    "tens of each": (lambda xs: [x // 10 for x in xs], 100),
    "keep above 4": (lambda xs: [x for x in xs if x > 4], 10),
    "keep multiples of 3": (lambda xs: [x for x in xs if x % 3 == 0], 100),
    "drop the 5s": (lambda xs: [x for x in xs if x != 5], 10),
    "7 for each 2": (lambda xs: [7 if x == 2 else x for x in xs], 10),
    "squares of the even": (lambda xs: [x * x for x in xs if x % 2 == 0], 10),
    "add the first to each": (lambda xs: [x + xs[0] for x in xs], 100),
    "add its position to each": (lambda xs: [x + i for i, x in enumerate(xs)], 100),
    "only the third": (lambda xs: xs[2:3], 100),
    "second to fifth": (lambda xs: xs[1:5], 100),
    "drop the third": (lambda xs: xs[:2] + xs[3:], 100),
    "drop the last two": (lambda xs: xs[:-2], 100),
    "last three": (lambda xs: xs[-3:], 100),
    "insert 62 after two": (lambda xs: [*xs[:2], 62, *xs[2:]], 100),
    "38 for the second": (lambda xs: [38 if i == 1 else x for i, x in enumerate(xs)], 100),
    "wrap in constants": (lambda xs: [81, 4, 17, *xs, 55, 9], 100),
    "swap the first two": (lambda xs: xs[1::-1] + xs[2:], 100),
    "swap the first and the fourth": (
        lambda xs: [xs[3], *xs[1:3], xs[0], *xs[4:]] if len(xs) > 3 else xs,
        100,
    ),
    "rotate left": (lambda xs: xs[1:] + xs[:1], 100),
    "rotate right": (lambda xs: xs[-1:] + xs[:-1], 100),
    "mirror": (lambda xs: xs + xs[::-1], 100),
    "length in front": (lambda xs: [len(xs), *xs], 100),
    "sort downwards": (lambda xs: sorted(xs, reverse=True), 100),
    "two smallest": (lambda xs: sorted(xs)[:2], 100),
    "every other": (lambda xs: xs[::2], 100),
    "0 after each": (lambda xs: [y for x in xs for y in (x, 0)], 100),
    "last of each value": (lambda xs: [x for i, x in enumerate(xs) if x not in xs[i + 1 :]], 10),
    "first of each value": (lambda xs: list(dict.fromkeys(xs)), 10),
    "running totals": (lambda xs: list(accumulate(xs)), 10),
    "sums of neighbours": (lambda xs: [a + b for a, b in pairwise(xs)], 100),
    "up to the first 0": (lambda xs: xs[: [*xs, 0].index(0)], 5),
    "3 if there is one, else 9": (lambda xs: [*xs, 3 if 3 in xs else 9], 10),
    "count the 1s": (lambda xs: xs.count(1), 5),
    "sum of the odd": (lambda xs: sum(x for x in xs if x % 2), 100),
    "product": (prod, 10),
    "largest": (lambda xs: max(xs, default=0), 100),
    "has a 6": (lambda xs: 6 in xs, 10),
    "longer than 4": (lambda xs: len(xs) > 4, 100),
}


def list_task(name: str, imports: str) -> Task:
    function, bound = FUNCTIONS[name]
    random = Random(name)
    lists = [
        [random.randrange(bound) for _ in range(random.randint(0, 10))]
        for _ in range(_EXAMPLES + FRESH_INPUTS)
    ]
    answers = list(map(function, lists))
    result = {list: "List[Nat]", int: "Nat", bool: "Bool"}[type(answers[0])]
    lines = [imports, f"task F(xs: List[Nat]) -> {result}: ..."]
    for xs, answer in zip(lists[:_EXAMPLES], answers, strict=False):
        lines.append(f"example F({xs}) == {str(answer).lower()}")
    fresh = [
        ((tuple(xs),), tuple(answer) if isinstance(answer, list) else answer)
        for xs, answer in zip(lists[_EXAMPLES:], answers[_EXAMPLES:], strict=True)
    ]
    text = "\n".join(lines) + "\n"
    program, task = checked(text)
    unseen = [example(task.signature, pair) for pair in fresh]
    return Task(name, text, unseen, equivalents(program, task, fresh))
