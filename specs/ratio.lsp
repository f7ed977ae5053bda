# Exact fractions. The operators on `Ratio` are calls of these tasks.
import compare
import decimals
import digits
import divide
import int
import numbers

task Numerator(r: Ratio) -> Int:
    numerator, _ = _Terms(_InLowestTerms(r))
    return numerator

task Denominator(r: Ratio) -> Nat:
    _, denominator = _Terms(_InLowestTerms(r))
    return denominator

# A numerator and a denominator, which may have a common divisor.
task _Terms(r: Ratio) -> (Int, Nat):
    match r:
        case Over(numerator, denominator): return numerator, denominator
        case Scaled(digits, places): return digits, Shifted(1, places)

# The same number as an `Over`.
task _InLowestTerms(r: Ratio) -> Ratio:
    match r:
        case Over(_, _):
            return r
        case Scaled(digits, places):
            numerator, denominator = _Cancelled(digits, places, 1)
            return Over(numerator, denominator)

# Each ten below the line can share a two or a five with the digits.
task _Cancelled(digits: Int, places: Nat, denominator: Nat) -> (Int, Nat):
    if isEmpty(places):
        return digits, denominator
    match Abs(digits):
        case [2 | 4 | 6 | 8, *_]: return _Cancelled(digits // 2, Decrement(places), denominator * 5)
        case [5, *_]: return _Cancelled(digits // 5, Decrement(places), denominator * 2)
        case _: return digits, Shifted(denominator, places)

# `digits / 10 ** places`, with the fewest places.
task _Decimal(digits: Int, places: Nat) -> Ratio:
    if isEmpty(places):
        return Scaled(digits, places)
    match digits:
        case Plus([]): return 0
        case Plus([0, *higher]): return _Decimal(Plus(higher), Decrement(places))
        case Minus([0, *higher]): return _Decimal(Minus(higher), Decrement(places))
        case _: return Scaled(digits, places)

# `numerator / denominator`
task Fraction(numerator: Int, denominator: Nat) -> Ratio:
    if IsZero(denominator):
        raise ZeroDivisionError("division by zero")
    common = Gcd(Abs(numerator), denominator)
    numerator, denominator = numerator // common, denominator // common
    rest, factor, places = _Tens(denominator, 1, 0)
    return Scaled(numerator * factor, places) if rest == 1 else Over(numerator, denominator)

# Makes each two and five of a denominator up to a ten. Its decimals end if nothing else is left.
# All along, `denominator * factor == rest * 10 ** places`.
task _Tens(rest: Nat, factor: Nat, places: Nat) -> (Nat, Nat, Nat):
    match rest:
        case [0, *tenth]: return _Tens(tenth, factor, places + 1)
        case [2 | 4 | 6 | 8, *_]: return _Tens(rest // 2, factor * 5, places + 1)
        case [5, *_]: return _Tens(rest // 5, factor * 2, places + 1)
        case _: return rest, factor, places

# The numerators of any two ratios over the product of their denominators, and those two.
task _Crossed(a: Ratio, b: Ratio) -> (Int, Int, Nat, Nat):
    p, q = _Terms(a)
    r, s = _Terms(b)
    return p * s, r * q, q, s

task AddRatios(a: Ratio, b: Ratio) -> Ratio:
    match a, b:
        case Scaled(x, m), Scaled(y, n):
            x, y, places = Aligned(x, m, y, n)
            return _Decimal(x + y, places)
        case _:
            x, y, q, s = _Crossed(a, b)
            return Fraction(x + y, q * s)

task _Negated(r: Ratio) -> Ratio:
    match r:
        case Over(numerator, denominator): return Over(Negate(numerator), denominator)
        case Scaled(digits, places): return Scaled(Negate(digits), places)

task SubtractRatios(a: Ratio, b: Ratio) -> Ratio:
    match a, b:
        case Scaled(x, m), Scaled(y, n):
            x, y, places = Aligned(x, m, y, n)
            return _Decimal(x - y, places)
        case _:
            return AddRatios(a, _Negated(b))

task MulRatios(a: Ratio, b: Ratio) -> Ratio:
    match a, b:
        case Scaled(x, m), Scaled(y, n):
            return _Decimal(x * y, m + n)
        case _:
            p, q = _Terms(a)
            r, s = _Terms(b)
            return Fraction(p * r, q * s)

task DivideRatios(a: Ratio, b: Ratio) -> Ratio:
    x, y, _, _ = _Crossed(a, b)
    return Fraction(Negate(x) if IsNegative(y) else x, Abs(y))

task CompareRatios(a: Ratio, b: Ratio) -> Order:
    match a, b:
        case Scaled(x, m), Scaled(y, n):
            x, y, _ = Aligned(x, m, y, n)
            return CompareLong(x, y)
        case _:
            x, y, _, _ = _Crossed(a, b)
            return CompareInts(x, y)

# The greatest whole number that is not above `r`.
task Floor(r: Ratio) -> Int:
    numerator, denominator = _Terms(r)
    return numerator // denominator

example Fraction(-6, 8) == -3/4
example AddRatios(1/10, 1/5) == 3/10
example DivideRatios(5, -10) == -1/2
example DivideRatios(1, 0) fails "division by zero"
example Floor(-1/2) == -1

property DividingUndoesMultiplying(a: Ratio, b: Ratio):
    assume b != 0
    assert a * b / b == a

property SubtractingUndoesAdding(a: Ratio, b: Ratio):
    assert a + b - b == a
