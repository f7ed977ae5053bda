"""The number codec: between Python's numbers, decimal text, and `Nat`, `Int` and `Ratio` values.

A `Nat` is its digits, lowest first and without high zeros: 120 is `[0, 2, 1]`, and 0 is `[]`.
-3 is `[MINUS, [3]]`, 2/3 is `[OVER, [PLUS, [2]], [3]]`, and 0.75 is
`[SCALED, [PLUS, [5, 7]], [2]]`: its digits, and its places after the point.

`int` and `str` refuse numbers past 4,300 digits because they take quadratic time. Long numbers are
converted by divide and conquer instead.
"""

from collections.abc import Sequence
from decimal import MAX_EMAX, MAX_PREC, Context, Decimal
from fractions import Fraction
from itertools import repeat
from math import log
from typing import Any, cast

from lspdsl.core.types import INT, MINUS, NAT, OVER, PLUS, RATIO, SCALED, Type, Variant

_SHORT_DIGITS = 600
_SHORT_BITS = 1900
_LARGEST_EXPONENT = 5000
_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX)
_ZERO_AND_BLANK = 0, ord(" ")
_DIGITS_TO_TEXT = bytes.maketrans(bytes(range(10)), b"0123456789")
_TEXT_TO_DIGITS = bytes.maketrans(b"0123456789", bytes(range(10)))


def number_value(number: int | Fraction, type_: Type) -> list[Any]:
    """The value of a number, which the type must hold."""
    if type_ == RATIO:
        return ratio_values([number], type_)[0]
    if type_ == INT:
        return integer_values([format_integer(number.numerator)])[0]
    return digits_of(format_integer(abs(number.numerator)))


def number_of(value: Any, type_: Type) -> int | Fraction:
    return numbers_of([value], type_)[0]


def numbers_of(values: Sequence[Any], type_: Type) -> list[int | Fraction]:
    """A `Nat` among them may be packed, as its numeral. That of zero may be empty."""
    if not isinstance(type_, Variant):
        numerals = values if values and isinstance(values[0], str) else _numerals(values)
        return [int(n or 0) if len(n) <= _SHORT_DIGITS else parse_natural(n) for n in numerals]
    if type_ == INT:
        magnitudes = zip(values, numbers_of([value[1] for value in values], NAT), strict=True)
        return [-magnitude if value[0] == MINUS else magnitude for value, magnitude in magnitudes]
    numerators = numbers_of([value[1] for value in values], INT)
    seconds = map(int, numbers_of([value[2] for value in values], NAT))
    return [
        Fraction(numerator, 10**second if value[0] == SCALED else second)
        for value, numerator, second in zip(values, numerators, seconds, strict=True)
    ]


def decimal(digits: Any) -> str:
    """A `Nat` in decimal, without high zeros."""
    return _numerals([digits])[0].lstrip("0") or "0"


def digits_of(numeral: str) -> list[Any]:
    return natural_values([numeral])[0]


# These two join all the numbers into one text, which is then reversed and translated in one go.


def _numerals(naturals: Sequence[Any]) -> list[str]:
    """Each has a high zero, so that none is empty."""
    digits: list[int] = []
    for natural in reversed(naturals):
        digits += natural
        digits += _ZERO_AND_BLANK
    return bytearray(digits)[::-1].translate(_DIGITS_TO_TEXT).decode().split()


def natural_values(numerals: Sequence[str]) -> list[list[Any]]:
    digits = " ".join(reversed(numerals))[::-1].encode().translate(_TEXT_TO_DIGITS)
    return list(map(list, map(bytes.rstrip, digits.split(b" "), repeat(b"\0"))))


def integer_values(numerals: Sequence[str], packs: bool = False) -> list[list[Any]]:
    unsigned = [numeral.removeprefix("-") for numeral in numerals]
    magnitudes = unsigned if packs else natural_values(unsigned)
    return [
        [MINUS if digits and numeral[0] == "-" else PLUS, digits]
        for numeral, digits in zip(numerals, magnitudes, strict=True)
    ]


def ratio_values(ratios: Sequence[int | Fraction], type_: Type) -> list[list[Any]]:
    """`type_` is the build's own `Ratio`. In a build of format 1, it has `OVER` alone."""
    has_decimals = SCALED in cast(Variant, type_).cases
    members, firsts, seconds = [], [], []
    for ratio in ratios:
        above, below = ratio.as_integer_ratio()
        places = _places(below) if has_decimals else None
        members.append(OVER if places is None else SCALED)
        firsts.append(above if places is None else above * (10**places // below))
        seconds.append(below if places is None else places)
    fields = integer_values(format_integers(firsts)), natural_values(format_integers(seconds))
    return list(map(list, zip(members, *fields, strict=True)))


def _places(denominator: int) -> int | None:
    """The least power of ten that it divides, if there is one."""
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(log(denominator >> twos, 5))
    return max(twos, fives) if 5**fives << twos == denominator else None


def show_decimal(numerator: int, denominator: int) -> str:
    """A ratio in lowest terms, as `0.25` if its decimals end, and else as `1/3`."""
    if (places := _places(denominator)) is None:
        return "/".join(format_integers([numerator, denominator]))
    digits = format_integer(abs(numerator) * (10**places // denominator)).zfill(places + 1)
    unsigned = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return f"-{unsigned}" if numerator < 0 else unsigned


def parse_ratio(numeral: str) -> Fraction:
    """Reads `-3`, `3/4`, `0.25` or `1e-9`. Raises `ZeroDivisionError` and `OverflowError`."""
    numerator, _, denominator = numeral.removeprefix("-").partition("/")
    mantissa, _, exponent = numerator.partition("e")
    whole, _, places = mantissa.partition(".")
    if len(exponent) > _SHORT_DIGITS or abs(int(exponent or 0)) > _LARGEST_EXPONENT:
        raise OverflowError(f"an exponent is at most {_LARGEST_EXPONENT:,}")
    shift = int(exponent or 0) - len(places)
    above = parse_natural(whole + places) * 10 ** max(shift, 0)
    below = parse_natural(denominator or "1") * 10 ** max(-shift, 0)
    return Fraction(-above if numeral[0] == "-" else above, below)


def parse_natural(numeral: str) -> int:
    if len(numeral) <= _SHORT_DIGITS:
        return int(numeral)
    half = len(numeral) // 2
    high, low = parse_natural(numeral[:-half]), parse_natural(numeral[-half:])
    return int(high * 5**half << half) + low


def format_integers(numbers: Sequence[int]) -> list[str]:
    return [f"{n}" if n.bit_length() <= _SHORT_BITS else format_integer(n) for n in numbers]


def format_integer(number: int) -> str:
    if number.bit_length() <= _SHORT_BITS:
        return str(number)
    return "-" * (number < 0) + str(_as_decimal(abs(number), {}))


def _as_decimal(number: int, powers_of_two: dict[int, Decimal]) -> Decimal:
    if number.bit_length() <= _SHORT_BITS:
        return Decimal(number)
    shift = 1 << ((number.bit_length() - 1).bit_length() - 1)
    if shift not in powers_of_two:
        powers_of_two[shift] = _EXACT.power(2, shift)
    high = _as_decimal(number >> shift, powers_of_two)
    low = _as_decimal(number & ((1 << shift) - 1), powers_of_two)
    return _EXACT.fma(high, powers_of_two[shift], low)
