"""What the composed lines say: tasks, and enough else for the reader to know the difference."""

import re
import string
from random import Random

from lspdsl.reader.lines import CROSS

SCRIBBLE = "\N{REPLACEMENT CHARACTER}"
FRACTION = "\N{FRACTION SLASH}"
CIRCLED = "\N{CIRCLED DIGIT THREE}"
INVENTED = "\N{OBJECT REPLACEMENT CHARACTER}"
# Marks that turn up beside numbers.
COMMON_MARKS = "$€£¢|&%!?<>#√π±≠≤°@"
# Many others, so that the network learns "none of mine" and not a list. None is like a sign that
# it reads. `benchmarks/reader.py` measures on marks that are left out of here.
RARE_MARKS = (
    "\\~;'\"_«»“”©®™µ½¼¾ªßþðæñçéüåÅÆÞ₩₽₹₺₿₪ƒ‡¡¿"
    "αβγδεζηθκξρστφωΓΔΘΛΞΠΦдилфцчшщыэюяБДИЛЦШЮЯ"
    "≈≡∈∉∩\N{UNION}⊂⊃∧\N{LOGICAL OR}∀∃∇∫∏∝∠⊥⊕⊗∛↑↓→↔⇒□■△▲◊★♠♥♪✓⌊⌋⌈⌉"
    "ђћљњџŁłĐđŋŒœĦħŧ₦₫₮₱₴₡↵↦↗↘⇔∴∮⊆⊇⊢≪≫≅ԱԲԴԹԽあなはまのを"
    "⌐∟⊣\N{DOWN TACK}∓⊖⊙⊞≃≲≺≻⊓⊔⋈∬℃№℧ℏℵ↕↖↙↩⇀⇐⇑◆◐▷▽☆♣♦☺ĜŠšŽžƏəǂʔςϑϕЃЉФЪ"
)
LETTERS = re.sub("[Xx]", "", string.ascii_letters)  # Between operands, an x is a times sign.
_CLOSING = {"|": "|", "<": ">", "⌊": "⌋", "⌈": "⌉", '"': '"'}

# Near misses of the three keywords first, then words that turn up beside numbers.
_WORDS = """
sqrt short port sport soft sold sum sin cos tan log ln max min mod solve salt start set sat oval
evil even equal ever deal real val exam hand hanol honor hello hanna canoe piano halo tel room
page no total of to is and the for it in on at buy milk eggs call me note test what time list add
"""


def any_text(random: Random) -> str:
    shares = {expression_line: 41, sort_line: 15, hanoi_line: 2, prose: 2, near_miss: 5}
    shares |= {numbered_line: 4, _with_a_mark: 19, _with_many_marks: 12}
    return random.choices(list(shares), list(shares.values()))[0](random)


def expression_line(random: Random) -> str:
    text = expression(random, random.choices(range(1, 9), (1, 9, 9, 7, 4, 2, 1, 1))[0])
    if random.random() < 0.25:
        text = with_other_brackets(random, text)
    if random.random() < 0.08:
        text = divided_twice(random, random.choice(["÷", "/", " / ", " / "]))
    before = in_any_case(random, "eval") + " " if random.random() < 0.12 else ""
    return before + text + ("=" if random.random() < 0.2 else "")


def divided_twice(random: Random, sign: str) -> str:
    """A division with a fraction on one side or on both."""
    numbers = [str(random.randint(1, random.choice([9, 9, 99, 999]))) for _ in range(4)]
    left, right = "/".join(numbers[:2]), "/".join(numbers[2:])
    operands = random.choice([(left, right), (numbers[0], right), (left, numbers[2])])
    rest = random.choice(["", "", random.choice("+-*") + number(random)])
    return sign.join(operands) + rest


def with_other_brackets(random: Random, text: str) -> str:
    """Most pairs of round brackets become square or curly."""
    signs, awaited = [], []
    for sign in text:
        if sign == "(":
            pair = random.choice(["[]", "[]", "[]", "{}", "{}", "()"])
            signs.append(pair[0])
            awaited.append(pair[1])
        else:
            signs.append(awaited.pop() if sign == ")" else sign)
    return "".join(signs)


def expression(random: Random, operands: int) -> str:
    times = random.choice([CROSS, CROSS, CROSS, "*", "*", "·", "·"])
    signs = ["+", "+", "+", "-", "-", times, times, *random.choice(["//", "//", "÷÷"])]
    decimals = random.choice([0, 0, 0, 0.5])

    def part(count: int, first: bool) -> str:
        if count == 1:
            value = number(random, decimals)
            if random.random() < 0.06:
                return f"-{value}" if first or random.random() < 0.25 else f"(-{value})"
            return value
        split = random.randint(1, count - 1)
        left, right = group(split, first), group(count - split, False)
        implied = right.startswith("(") and random.random() < 0.05
        return left + ("" if implied else random.choice(signs)) + right

    def group(count: int, first: bool) -> str:
        if random.random() < (0.45 if count > 1 else 0.01):
            return ("-(" if first and random.random() < 0.05 else "(") + part(count, True) + ")"
        return part(count, first)

    return f"({part(operands, True)})" if random.random() < 0.03 else part(operands, True)


def number(random: Random, decimals: float = 0) -> str:
    length = random.choices((1, 2, 3, 4, 5, random.randint(6, 14)), (36, 34, 17, 7, 3, 2))[0]
    digits = [random.choice("123456789" if length > 1 else "0123456789123456789")]
    while len(digits) < length:  # Doubled digits are the ones that get read as one.
        digits.append(random.choice([*string.digits, "0", digits[-1]]))
    whole = "".join(digits)
    if random.random() >= decimals:
        return whole
    fraction = "".join(random.choices(string.digits, k=random.choice([1, 1, 2, 2, 3, 4])))
    return random.choices([whole[:3], "0", ""], (75, 23, 2))[0] + "." + fraction


def sort_line(random: Random) -> str:
    numbers = _number_list(random, random.randint(1, 11))
    if random.random() < 0.07:
        amounts = [
            random.randrange(10 ** random.randint(2, 5)) for _ in range(random.randint(2, 5))
        ]
        numbers = random.choice([", ", ", ", " "]).join(f"{amount:,}" for amount in amounts)
    if random.random() < 0.07:
        numbers = with_other_brackets(random, f"({numbers})")
    return f"{in_any_case(random, 'sort')} {numbers}"


def hanoi_line(random: Random) -> str:
    return f"{in_any_case(random, 'hanoi')} {random.randint(0, random.choice([9, 9, 30]))}"


def marked_line(random: Random, mark: str) -> str:
    """A task but for a mark: before, after or around numbers, or in place of a sign or a digit."""
    text = expression(random, random.choice([1, 2, 2, 2, 3, 3, 4]))
    if random.random() < 0.1:
        text = f"{in_any_case(random, 'sort')} {_number_list(random, random.randint(2, 5))}"
    numbers = list(re.finditer(r"-?[\d.]+" if mark in _CLOSING else r"[\d.]+", text))
    start, end = random.choice(numbers).span()
    if mark in _CLOSING and random.random() < (0.85 if mark == "|" else 0.2):
        end = random.choice([each.end() for each in numbers if each.end() >= end])
        start += text[start] == "-" and start > 0
        inside = random.choice(["", "", "-"]) + text[start:end].lstrip("-")
        return text[:start] + mark + inside + _CLOSING[mark] + text[end:]
    before, after = text[:start] + mark + text[start:], text[:end] + mark + text[end:]
    return random.choice(
        [
            before,
            after,
            before if mark in "$€£#√" else after,
            re.sub(r"[\d.]+", lambda n: mark + n[0] if mark in "$€£#√" else n[0] + mark, text),
            text[:end] + mark + number(random) + text[end:],
            text[: random.choice([start, end - 1])] + mark + text[end:],
        ]
    )


def numbered_line(random: Random) -> str:
    """An exercise with its number or letter before it."""
    count = str(random.randint(1, random.choice([9, 9, 30])))
    letter = random.choice([*"abcdefghABCD", "i", "ii", "iv"])
    label = random.choices(
        [
            f"{count}.",
            f"{count})",
            f"({count})",
            random.choice([f"{letter})", f"({letter})", f"{letter}."]),
            random.choice([f"{count}.)", f"{count}:", f"Q{count}.", f"#{count}", f"[{count}]"]),
            CIRCLED,
        ],
        (45, 15, 15, 13, 8, 4),
    )[0]
    exercise = expression(random, random.randint(2, 4)) + random.choice(["", "", "="])
    return label + random.choice([" ", " ", " ", "  "]) + exercise


def in_any_case(random: Random, word: str) -> str:
    return random.choice([word, word, word.capitalize(), word.upper()])


def _number_list(random: Random, count: int) -> str:
    partings = random.choices([[", "], [","], [" "], [", ", ",", " "]], (45, 20, 31, 4))[0]
    decimals, negatives = (0.4 * (random.random() < 0.05) for _ in range(2))
    numbers = [number(random, decimals)[:6] for _ in range(count)]
    if bound := random.choices([None, 10, 100, 1000], (55, 8, 27, 10))[0]:  # numbers of one size
        numbers = [str(random.randrange(bound)) for _ in range(count)]
    items = ["-" * (random.random() < negatives) + each for each in numbers]
    return "".join(item + random.choice(partings) for item in items).rstrip(", ")


def _word(random: Random) -> str:
    if random.random() < 0.5:
        return in_any_case(random, random.choice(_WORDS.split()))
    letters = random.choices(string.ascii_lowercase + "aeiostnrlh", k=random.randint(2, 7))
    return in_any_case(random, "".join(letters))


def prose(random: Random) -> str:
    words = [_word(random) for _ in range(random.randint(1, 3))]
    if random.random() < 0.4:
        words.append(
            random.choice([number(random), _number_list(random, 3), expression(random, 2)])
        )
    return " ".join(words)


def _mark(random: Random) -> str:
    kinds = (COMMON_MARKS, "||||$!", RARE_MARKS, LETTERS, INVENTED)
    return random.choice(random.choices(kinds, (25, 12, 31, 28, 4))[0])


def _with_a_mark(random: Random) -> str:
    return marked_line(random, _mark(random))


def _with_many_marks(random: Random) -> str:
    """A line costs as much to learn from whether it has one mark or six."""
    marks = [_mark(random) for _ in range(5)]
    signs = list(expression(random, random.randint(2, 3)))
    for mark in marks + random.choices(marks, k=random.randint(0, 2)):
        signs.insert(random.randint(0, len(signs)), mark)
    return "".join(signs)


def near_miss(random: Random) -> str:
    """Something that a reader who knew only tasks would take for one."""
    text = expression(random, random.randint(1, 3))
    digit = random.choice([i for i, sign in enumerate(text) if sign.isdigit()])
    before, through, after = text[:digit], text[: digit + 1], text[digit + 1 :]
    unknown = random.choice("xxxyyabnkm")
    return random.choice(
        [
            f"{text}={number(random)}",
            f"{random.choice(['', number(random)])}{unknown}{random.choice('+-=')}{text}",
            f"{text}{random.choice('+-=')}{random.choice(['', number(random)])}{unknown}",
            f"{through}^{random.choice('2223345')}{after.lstrip(string.digits + '.')}",
            f"{through}^{random.choice('2223789')}{after.lstrip(string.digits + '.')}",
            through + random.choice("²²³") + after.lstrip(string.digits + "."),
            f"{through}{random.choice('::,')}{number(random)}{after}",
            text + random.choice("+-/()") if random.random() < 0.5 else random.choice("+/)") + text,
            before + SCRIBBLE + after,
            random.choice(
                [FRACTION, f"{text}+{FRACTION}", f"{FRACTION}-{text}", through + FRACTION]
            ),
            SCRIBBLE * random.randint(1, 4),
            _number_list(random, random.randint(2, 5)),
        ]
    )
