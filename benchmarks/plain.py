"""The library's Add, Mul and Hanoi, task for task, as plain Python functions on pairs."""

from lspdsl.core.numbers import format_integer, parse_natural


def to_nat(number):
    digits = ()
    for digit in format_integer(number).lstrip("0").encode():
        digits = digit - 48, digits
    return digits


def from_nat(digits):
    text = bytearray()
    while digits:
        digit, digits = digits
        text.append(digit + 48)
    return parse_natural(text[::-1].decode() or "0")


def head(xs):
    return xs[0]


def tail(xs):
    return xs[1]


def insert_list(x, xs):
    return x, xs


def lowest_digit(n):
    return n or (0, n)


def put_digit(digit, n):
    return n if not n and digit == 0 else (digit, n)


def add_digits(a, b, carry):
    total = a + b + carry
    return total % 10, total // 10


def add(a, b):
    return add_columns(a, b, 0)


def add_columns(a, b, carry):
    if carry == 0 and not a:
        return b
    if carry == 0 and not b:
        return a
    x, a = lowest_digit(a)
    y, b = lowest_digit(b)
    digit, carry = add_digits(x, y, carry)
    return insert_list(digit, add_columns(a, b, carry))


def mul_digits(a, b, carry):
    if carry == 0:
        return a * b % 10, a * b // 10
    units, tens = mul_digits(a, b, 0)
    units, over = add_digits(units, carry, 0)
    tens, _ = add_digits(tens, 0, over)
    return units, tens


def mul_by_digit(a, digit, carry):
    if not a:
        return carry
    x, higher = a
    carried, carry = lowest_digit(carry)
    units, tens = mul_digits(x, digit, carried)
    return put_digit(units, mul_by_digit(higher, digit, add(carry, put_digit(tens, ()))))


def mul(a, b):
    return mul_rows(a, b, ())


def mul_rows(a, b, carry):
    if not b:
        return carry
    digit, higher = b
    units, carry = lowest_digit(mul_by_digit(a, digit, carry))
    return put_digit(units, mul_rows(a, higher, carry))


def hanoi(disks, source, target, spare, emit):
    if disks:
        hanoi(tail(disks), source, spare, target, emit)
        hanoi_output(head(disks), source, target, emit)
        hanoi(tail(disks), spare, target, source, emit)


def hanoi_output(disk, source, target, emit):
    emit((disk, source, target))
