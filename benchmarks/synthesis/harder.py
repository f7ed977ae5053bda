"""Sixty everyday procedures, 35 on lists and 25 on text, that take more than one map or filter.

A model wrote them without seeing how `lspdsl learn` searches. They are a held-out test: do not
tune the search to them.
"""

from itertools import pairwise

from benchmarks.synthesis.suite import (
    DIGIT,
    DIGITS,
    LETTERS,
    MATRIX,
    NUMBERS,
    REPEATS,
    SENTENCE,
    SHORT_WORD,
    SIGNED,
    SORTED,
    SQUARE,
    STUTTER,
    WORD,
    WORDS,
    Procedure,
    either,
    joined,
    lists,
    mapped,
    matrices,
    number,
    procedure,
    repeating,
    texts,
)


@procedure("(xs: List[Nat]) -> List[Nat]", NUMBERS)
def running_maximum(xs: list[int]) -> list[int]:
    return [max(xs[: i + 1]) for i in range(len(xs))]


@procedure("(xs: List[Nat]) -> List[Nat]", DIGITS)
def without_duplicates(xs: list[int]) -> list[int]:
    out = []
    for x in xs:
        if x not in out:
            out.append(x)
    return out


@procedure("(xs: List[Nat]) -> List[(Nat, Nat)]", REPEATS)
def run_lengths(xs: list[int]) -> list[tuple[int, int]]:
    out = []
    for x in xs:
        if out and out[-1][0] == x:
            out[-1] = (x, out[-1][1] + 1)
        else:
            out.append((x, 1))
    return out


@procedure("(xs: List[Int]) -> Nat", SIGNED)
def best_segment_sum(xs: list[int]) -> int:
    best = here = 0
    for x in xs:
        here = max(0, here + x)
        best = max(best, here)
    return best


@procedure("(xs: List[Nat], k: Nat) -> List[Nat]", NUMBERS, number(1, 4))
def window_maxima(xs: list[int], k: int) -> list[int]:
    return [max(xs[i : i + k]) for i in range(len(xs) - k + 1)]


@procedure("(xs: List[Nat], k: Nat) -> List[List[Nat]]", DIGITS, number(1, 4))
def chunks(xs: list[int], k: int) -> list[list[int]]:
    return [xs[i : i + k] for i in range(0, len(xs), k)]


@procedure("(xs: List[Nat], k: Nat) -> List[Nat]", lists(DIGIT, 1), DIGIT)
def rotate_right(xs: list[int], k: int) -> list[int]:
    cut = len(xs) - k % len(xs)
    return xs[cut:] + xs[:cut]


@procedure("(xs: List[Nat], ys: List[Nat]) -> List[Nat]", lists(DIGIT, 0, 6), lists(DIGIT, 0, 6))
def in_one_list_only(xs: list[int], ys: list[int]) -> list[int]:
    return [x for x in xs if x not in ys] + [y for y in ys if y not in xs]


@procedure("(xs: List[Nat]) -> Nat", REPEATS, where=lambda xs: len(xs) > 0)
def most_frequent(xs: list[int]) -> int:
    return max(xs, key=xs.count)


@procedure("(xs: List[Nat]) -> List[Nat]", DIGITS)
def singletons(xs: list[int]) -> list[int]:
    return [x for x in xs if xs.count(x) == 1]


@procedure("(xs: List[Nat]) -> List[Nat]", NUMBERS)
def evens_then_odds(xs: list[int]) -> list[int]:
    return [x for x in xs if x % 2 == 0] + [x for x in xs if x % 2 == 1]


@procedure("(coefficients: List[Int]) -> List[Int]", SIGNED)
def derivative(coefficients: list[int]) -> list[int]:
    return [i * c for i, c in enumerate(coefficients)][1:]


@procedure("(xs: List[Nat]) -> List[Nat]", NUMBERS)
def above_average(xs: list[int]) -> list[int]:
    return [x for x in xs if x * len(xs) > sum(xs)]


@procedure("(xs: List[Nat]) -> List[Nat]", REPEATS)
def positions_of_maximum(xs: list[int]) -> list[int]:
    return [i for i, x in enumerate(xs) if x == max(xs)]


@procedure("(xs: List[Nat]) -> Nat", lists(number(0, 5)))
def smallest_missing(xs: list[int]) -> int:
    n = 0
    while n in xs:
        n += 1
    return n


@procedure("(xs: List[Nat]) -> Nat", lists(number(0, 99), 2, 7))
def smallest_gap(xs: list[int]) -> int:
    ys = sorted(xs)
    return min(b - a for a, b in pairwise(ys))


@procedure("(xs: List[Nat], k: Nat) -> Nat", lists(number(0, 99), 1), number(0, 99))
def closest_to(xs: list[int], k: int) -> int:
    return min(xs, key=lambda x: abs(x - k))


@procedure("(xs: List[Nat], k: Nat) -> List[Nat]", SORTED, number(0, 20))
def insert_in_order(xs: list[int], k: int) -> list[int]:
    return [x for x in xs if x <= k] + [k] + [x for x in xs if x > k]


@procedure("(xs: List[Nat], k: Nat) -> List[Nat]", lists(number(0, 4)), number(0, 4))
def remove_first(xs: list[int], k: int) -> list[int]:
    if k not in xs:
        return list(xs)
    i = xs.index(k)
    return xs[:i] + xs[i + 1 :]


@procedure("(xs: List[Nat]) -> List[Nat]", lists(either(DIGIT, number(0, 0), DIGIT)))
def fill_forward(xs: list[int]) -> list[int]:
    out = []
    for x in xs:
        out.append(out[-1] if x == 0 and out else x)
    return out


@procedure("(xs: List[Nat]) -> List[List[Nat]]", lists(either(DIGIT, DIGIT, DIGIT, number(0, 0))))
def split_at_zeros(xs: list[int]) -> list[list[int]]:
    out = [[]]
    for x in xs:
        if x == 0:
            out.append([])
        else:
            out[-1].append(x)
    return out


@procedure("(xs: List[Int]) -> Nat", SIGNED)
def sign_changes(xs: list[int]) -> int:
    return sum(a * b < 0 for a, b in pairwise(xs))


@procedure("(xs: List[Nat]) -> Nat", NUMBERS, where=lambda xs: len(xs) % 2 == 1)
def median(xs: list[int]) -> int:
    return sorted(xs)[len(xs) // 2]


@procedure("(xs: List[Nat]) -> List[Nat]", DIGITS)
def next_pascal_row(xs: list[int]) -> list[int]:
    return [a + b for a, b in zip([0, *xs], [*xs, 0], strict=False)]


@procedure("(xs: List[Nat]) -> List[Nat]", DIGITS)
def suffix_sums(xs: list[int]) -> list[int]:
    return [sum(xs[i:]) for i in range(len(xs))]


@procedure("(xs: List[Nat], k: Nat) -> List[Nat]", NUMBERS, number(2, 4))
def drop_every_kth(xs: list[int], k: int) -> list[int]:
    return [x for i, x in enumerate(xs, 1) if i % k != 0]


@procedure("(xs: List[Nat]) -> List[Nat]", REPEATS)
def occurrence_numbers(xs: list[int]) -> list[int]:
    return [xs[: i + 1].count(x) for i, x in enumerate(xs)]


@procedure("(floors: List[Nat]) -> Nat", DIGITS)
def distance_travelled(floors: list[int]) -> int:
    return sum(abs(b - a) for a, b in pairwise(floors))


@procedure("(rows: List[List[Nat]]) -> List[Nat]", SQUARE)
def antidiagonal(rows: list[list[int]]) -> list[int]:
    return [row[-1 - i] for i, row in enumerate(rows)]


@procedure("(rows: List[List[Nat]]) -> List[Nat]", MATRIX)
def snake(rows: list[list[int]]) -> list[int]:
    return [x for i, row in enumerate(rows) for x in (row[::-1] if i % 2 else row)]


@procedure(
    "(rows: List[List[Nat]], k: Nat) -> List[(Nat, Nat)]", matrices(number(0, 3)), number(0, 3)
)
def cells_holding(rows: list[list[int]], k: int) -> list[tuple[int, int]]:
    return [(i, j) for i, row in enumerate(rows) for j, x in enumerate(row) if x == k]


@procedure("(xs: List[Nat]) -> Bool", either(DIGITS, SORTED, mapped(lambda xs: xs[::-1], SORTED)))
def is_monotonic(xs: list[int]) -> bool:
    steps = list(pairwise(xs))
    return all(a <= b for a, b in steps) or all(a >= b for a, b in steps)


@procedure("(xs: List[Int]) -> Bool", SIGNED)
def never_overdrawn(xs: list[int]) -> bool:
    return all(sum(xs[: i + 1]) >= 0 for i in range(len(xs)))


@procedure("(xs: List[Nat]) -> Bool", REPEATS)
def has_majority(xs: list[int]) -> bool:
    return any(2 * xs.count(x) > len(xs) for x in xs)


@procedure("(xs: List[Nat]) -> Bool", lists(DIGIT, 2, 7))
def parity_alternates(xs: list[int]) -> bool:
    return all(a % 2 != b % 2 for a, b in pairwise(xs))


@procedure("(s: Text) -> Text", SENTENCE)
def acronym(s: str) -> str:
    return "".join(word[0].upper() for word in s.split())


@procedure("(s: Text) -> Text", SENTENCE)
def reverse_word_order(s: str) -> str:
    return " ".join(reversed(s.split()))


@procedure("(s: Text) -> Text", SENTENCE)
def capitalize_words(s: str) -> str:
    return " ".join(word[0].upper() + word[1:] for word in s.split())


@procedure("(s: Text) -> Text", STUTTER)
def compress(s: str) -> str:
    out, start = "", 0
    for i, c in enumerate(s):
        if s[i + 1 : i + 2] != c:
            out += c + str(i + 1 - start)
            start = i + 1
    return out


@procedure(
    "(s: Text) -> Text", joined(lambda rng: rng.choice(LETTERS) + rng.choice("1234"), "", 0, 4)
)
def expand(s: str) -> str:
    return "".join(s[i] * int(s[i + 1]) for i in range(0, len(s), 2))


@procedure(
    "(s: Text) -> Text",
    mapped(lambda s: s[0].lower() + s[1:], joined(mapped(str.capitalize, SHORT_WORD), "", 1, 4)),
)
def camel_to_snake(s: str) -> str:
    return "".join("_" + c.lower() if c.isupper() else c for c in s)


@procedure(
    "(s: Text, t: Text) -> Nat",
    texts("acgt", 0, 8),
    texts("acgt", 0, 8),
    where=lambda s, t: len(s) == len(t),
)
def hamming_distance(s: str, t: str) -> int:
    return sum(a != b for a, b in zip(s, t, strict=False))


@procedure("(s: Text) -> Nat", texts("01", 1, 7))
def binary_value(s: str) -> int:
    n = 0
    for c in s:
        n = 2 * n + int(c)
    return n


@procedure("(s: Text, part: Text) -> Nat", texts("aab", 0, 12), texts("aab", 1, 3))
def count_overlapping(s: str, part: str) -> int:
    return sum(s[i : i + len(part)] == part for i in range(len(s)))


@procedure("(s: Text) -> Text", texts(LETTERS + "#" * 12))
def apply_backspaces(s: str) -> str:
    out = ""
    for c in s:
        out = out[:-1] if c == "#" else out + c
    return out


@procedure("(s: Text) -> Nat", STUTTER)
def longest_letter_run(s: str) -> int:
    best = run = 0
    for i, c in enumerate(s):
        run = run + 1 if i and c == s[i - 1] else 1
        best = max(best, run)
    return best


@procedure(
    "(s: Text) -> Text", joined(mapped(str.capitalize, texts(LETTERS, 2, 5)), fewest=1, most=4)
)
def abbreviate_name(s: str) -> str:
    *given, family = s.split()
    return "".join(name[0] + ". " for name in given) + family


@procedure("(word: Text, guesses: Text) -> Text", texts("aelnrst", 1, 8), texts("aelnrst", 0, 5))
def hangman(word: str, guesses: str) -> str:
    return "".join(c if c in guesses else "_" for c in word)


@procedure("(s: Text) -> Text", texts(LETTERS, 0, 5))
def mumble(s: str) -> str:
    return "-".join(c.upper() + c * i for i, c in enumerate(s))


@procedure("(words: List[Text]) -> List[Text]", WORDS)
def right_align(words: list[str]) -> list[str]:
    width = max((len(word) for word in words), default=0)
    return [" " * (width - len(word)) + word for word in words]


@procedure("(words: List[Text]) -> Text", lists(SHORT_WORD, 1, 5))
def join_with_and(words: list[str]) -> str:
    if len(words) == 1:
        return words[0]
    return ", ".join(words[:-1]) + " and " + words[-1]


@procedure(
    "(s: Text) -> Text", joined(either(SHORT_WORD, mapped("({})".format, SHORT_WORD)), "", 0, 4)
)
def remove_bracketed(s: str) -> str:
    out, inside = "", False
    for c in s:
        if c in "()":
            inside = c == "("
        elif not inside:
            out += c
    return out


@procedure(
    "(s: Text) -> Text",
    mapped(" ".join, repeating(["a", "the", "cat", "is", "on", "it", "red", "we"], 3)),
)
def drop_repeated_words(s: str) -> str:
    words = s.split()
    return " ".join(word for i, word in enumerate(words) if word not in words[:i])


@procedure("(s: Text, k: Nat) -> Text", WORD, number(1, 8))
def truncate(s: str, k: int) -> str:
    return s if len(s) <= k else s[:k] + "..."


@procedure("(s: Text) -> Text", joined(texts(LETTERS, 1, 8), most=3))
def numeronyms(s: str) -> str:
    return " ".join(w[0] + str(len(w) - 2) + w[-1] if len(w) > 3 else w for w in s.split())


@procedure("(s: Text) -> List[Nat]", SENTENCE)
def word_starts(s: str) -> list[int]:
    return [i for i, c in enumerate(s) if c != " " and (i == 0 or s[i - 1] == " ")]


@procedure("(s: Text) -> Text", STUTTER)
def hide_later_firsts(s: str) -> str:
    return s[:1] + "".join("*" if c == s[0] else c for c in s[1:])


@procedure(
    "(s: Text) -> Bool", texts("()", 2, 8), where=lambda s: abs(s.count("(") - s.count(")")) <= 1
)
def is_balanced(s: str) -> bool:
    depth = 0
    for c in s:
        depth += 1 if c == "(" else -1
        if depth < 0:
            return False
    return depth == 0


@procedure("(s: Text, t: Text) -> Bool", texts("abcd", 1, 4), texts("abcd"))
def is_subsequence(s: str, t: str) -> bool:
    i = 0
    for c in t:
        if i < len(s) and s[i] == c:
            i += 1
    return i == len(s)


@procedure("(words: List[Text]) -> Bool", lists(texts("ant", 2, 4), 2, 4))
def is_word_chain(words: list[str]) -> bool:
    return all(a[-1] == b[0] for a, b in pairwise(words))


PROCEDURES: list[Procedure] = [p for p in globals().values() if isinstance(p, Procedure)]
