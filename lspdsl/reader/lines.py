"""The lines that the reader accepts, and how it spells them.

The network's spelling is lower case, has only round brackets, and has a blank only where that
parts two words, two numbers, or an exercise from its number, or sets one slash wider than
another: `sort5,31 2`, `3. 4+5`, `12 /2/3`.
"""

import re
import string
from itertools import accumulate

CROSS = "\N{MULTIPLICATION SIGN}"  # or a letter x between operands; `*` is a star or a raised dot
FOREIGN = "?"  # any mark that is not in the alphabet
THOUSANDS = "_"  # a comma set closer than the others in a list: sort 1,500, 20
TURNED = "\N{ANTICLOCKWISE OPEN CIRCLE ARROW}"  # any character that is upside down or mirrored
ALPHABET = (
    f"{string.digits}+-*/().,=:^{FOREIGN} {string.ascii_lowercase}{CROSS}÷{THOUSANDS}{TURNED}"
)

_FOLDED = str.maketrans(
    dict(zip("·[]{}²³", ["*", "(", ")", "(", ")", "^2", "^3"], strict=True))
    | dict.fromkeys(THOUSANDS + TURNED, FOREIGN)
)
_SHOWN = str.maketrans({",": ", ", CROSS: "*", THOUSANDS: ",", TURNED: FOREIGN})
_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_OPERAND = rf"-?(?:\(-?)*{_NUMBER}\)*"
_OPERATOR = rf"(?:[-+*/{CROSS}÷]| /|(?=\())"  # 2(3+4) leaves its sign out.
_LIST = rf"-?{_NUMBER}(?:[, {THOUSANDS}]-?{_NUMBER})*"
_LINE = re.compile(
    rf"(?:eval)?{_OPERAND}(?:{_OPERATOR}{_OPERAND})*=?"
    rf"|sort(?:{_LIST}|\({_LIST}\))"
    r"|hanoi(?:\d+|\(\d+\))"
)


def is_task(spelling: str) -> bool:
    """Whether this is an expression, a sort or a hanoi. One stroke or ring alone is a doodle."""
    depths = list(accumulate((sign == "(") - (sign == ")") for sign in spelling))
    return len(spelling) > 1 and min(depths) >= 0 == depths[-1] and bool(_LINE.fullmatch(spelling))


def ambiguity(spelling: str) -> str | None:
    """What to write instead, if the meaning hangs on spacing or on a shape that two signs share."""
    if spelling.startswith("sort"):
        commas = [group.count(",") for group in spelling.split()]
        has_thousands = bool(re.search(r",\d{3}(?!\d)", spelling))  # sort 1,500 20
        has_decimal_commas = max(commas) == 1 and sum(commas) > 1  # sort 1,5 2,5
        if THOUSANDS in spelling or (len(commas) > 1 and (has_thousands or has_decimal_commas)):
            return "write 1500 for 1,500 and 1.5 for 1,5, and part all the numbers alike"
    if re.search(rf"/-?{_NUMBER} ?/", spelling):  # 12 / 2/3 is 18, and 12/2 / 3 is 2.
        return "write (12/2)/3 or 12/(2/3) for 12/2/3"
    if CROSS + "-" in spelling:
        return "2x-3 may have an unknown, so write 2x(-3) for a product"
    if re.match(r"\(\d{1,2}\)-", spelling):
        return "(1)-2 may be exercise 1, so leave out its number or the brackets"
    return None


def has_foreign_mark(spelling: str) -> bool:
    """Whether it has what no task has: a mark outside the alphabet, a stray letter, a numbering."""
    after_keyword = re.sub("^[a-z]{3,}", "", spelling)
    return bool(re.search(rf"[a-z^:{FOREIGN}]|^\(?\d+[.)]+ ", after_keyword))


def may_be_upside_down(spelling: str) -> bool:
    """Whether some of it looks turned, or each of its signs is a sign when turned too."""
    return TURNED in spelling or set(spelling) <= set(f"0125689l+-*/().={CROSS}÷")


def gist(spelling: str) -> str:
    """Without the differences that no answer depends on, such as a last `=`, or `*` for a cross."""
    if spelling.startswith("sort"):
        return spelling.replace(",", " ")
    return re.sub(f"{CROSS}(?!-)", "*", _with_slashes(spelling)).removesuffix("=")


def is_reordering(spelling: str, other: str) -> bool:
    """Whether two lines are one plain sum or product, as `1+8` and `8+1` are."""
    one, two = gist(spelling), gist(other)
    return one == two or any(
        set(one) <= set(string.digits + sign) and sorted(one.split(sign)) == sorted(two.split(sign))
        for sign in "+*"
    )


def spell(text: str) -> str:
    """The network's spelling of a text."""
    text = re.sub(" +", " ", text.lower().translate(_FOLDED))
    parting = r"(?<=[\d.)]) (?=\d)|(?<=[a-z]) (?=[a-z])"
    if re.search(r"\S/\S", text):
        parting += r"|(?<=\d) (?=/)"
    if text.startswith("sort"):
        parting += r"|(?<=\d) (?=-?[\d.])"
        if " " in text.removeprefix("sort").strip():
            text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", THOUSANDS, text)
    kept = re.sub(parting, "\0", re.sub(r"^(\(\d+\)) ", "\\1\0", text))
    return "".join(
        sign if sign in ALPHABET + "\0" else FOREIGN for sign in kept if sign != " "
    ).replace("\0", " ")


def present(spelling: str) -> str:
    """A spelling as a person would type it: `sort 5, 31 2`."""
    spaced = re.sub(r"^(eval|sort|hanoi)(?=[^a-z ])", r"\1 ", _with_slashes(spelling))
    return spaced.translate(_SHOWN).strip()


def _with_slashes(spelling: str) -> str:
    """A `÷` is a `/` unless one follows its divisor: `6÷2/3` divides by a fraction."""
    return re.sub(rf"÷(?!-?(?:{_NUMBER}|\(.*\)) ?/)", "/", spelling)
