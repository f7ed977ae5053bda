# Python's functions and operators on numbers, and those of `math`.
import digits, divide, int, numbers, numeral, power, ratio, strings, subtract

task IsNonzeroInt(n: Int) -> Bool:
    return not isEmpty(Abs(n))

task IsNonzeroRatio(r: Ratio) -> Bool:
    return IsNonzeroInt(_Above(r))

# A number with the sign of `r`.
task _Above(r: Ratio) -> Int:
    match r:
        case Over(numerator, _): return numerator
        case Scaled(digits, _): return digits

task AbsRatio(r: Ratio) -> Ratio:
    return -r if IsNegative(_Above(r)) else r

task Ceiling(r: Ratio) -> Int:
    return -Floor(-r)

task Truncated(r: Ratio) -> Int:
    return Ceiling(r) if IsNegative(_Above(r)) else Floor(r)

task RatioQuotient(a: Ratio, b: Ratio) -> Ratio:
    return Floor(a / b)

task RatioRemainder(a: Ratio, b: Ratio) -> Ratio:
    return a - Floor(a / b) * b

# Each gives the divisor back, once it is known not to be zero.
def divisor(n):
    if not n and isinstance(n, float):
        raise ZeroDivisionError("float division by zero")
    return n

def floor_divisor(n):
    if n:
        return n
    if isinstance(n, float):
        raise ZeroDivisionError("float floor division by zero")
    raise ZeroDivisionError("integer division or modulo by zero")

def modulus(n):
    if n:
        return n
    if isinstance(n, float):
        raise ZeroDivisionError("float modulo")
    raise ZeroDivisionError("integer modulo by zero")

def quotient_and_remainder(a, b):
    if not b and (isinstance(a, float) or isinstance(b, float)):
        raise ZeroDivisionError("float divmod()")
    b = floor_divisor(b)
    return a // b, a % b

# A half goes to the even neighbour.
task Nearest(r: Ratio) -> Int:
    up = Floor(r + 1/2)
    return up - up % 2 if up - r == 1/2 else up

def rounded(number, ndigits=None):
    if ndigits is None:
        return Nearest(number)
    scale = RatioPower(10, ndigits)
    result = Nearest(number * scale) / scale
    return result if isinstance(number, float) else Floor(result)

task IntPower(base: Int, exponent: Int) -> Int:
    return Signed(IsNegative(base) and exponent % 2 == 1, NatPower(Abs(base), exponent))

task NatPower(base: Nat, exponent: Int) -> Nat:
    if IsNegative(exponent):
        if isEmpty(base):
            raise ZeroDivisionError("0.0 cannot be raised to a negative power")
        fail "a power below zero is no whole number: write the base as a decimal, such as 2.0"
    return Power(base, Abs(exponent))

task RatioPower(base: Ratio, exponent: Int) -> Ratio:
    if IsNegative(exponent):
        if base == 0:
            raise ZeroDivisionError("0.0 cannot be raised to a negative power")
        base = 1 / base
    if exponent == 0:
        return 1
    # A power keeps lowest terms, and the fewest places.
    match base:
        case Over(p, q): return Over(IntPower(p, Abs(exponent)), Power(q, Abs(exponent)))
        case Scaled(digits, places): return Scaled(IntPower(digits, Abs(exponent)), places * Abs(exponent))

def any_power(base, exponent):
    return RatioPower(base, exponent) if exponent < 0 else base**exponent

task ModularPower(base: Int, exponent: Int, modulus: Int) -> Int:
    if modulus == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    if IsNegative(exponent):
        return _ModularPower(_Inverse(base, modulus), -exponent, modulus)
    return _ModularPower(base, exponent, modulus)

task _ModularPower(base: Int, exponent: Int, modulus: Int) -> Int:
    if exponent == 0:
        return 1 % modulus
    root = _ModularPower(base, exponent // 2, modulus)
    square = root * root % modulus
    return square * base % modulus if exponent % 2 == 1 else square

# By the extended Euclidean algorithm.
task _Inverse(n: Int, modulus: Int) -> Int:
    a, b, x, y = n % Abs(modulus), Abs(modulus), 1, 0
    while b != 0:
        a, b, x, y = b, a % b, y, x - a // b * y
    if a != 1:
        raise ValueError("base is not invertible for the given modulus")
    return x

# Three bits at a time: the remainders by eight.
task _SharedBits(a: Nat, b: Nat) -> Nat:
    if isEmpty(a) or isEmpty(b):
        return 0
    a, x = Divide(a, 8)
    b, y = Divide(b, 8)
    x_bits, _ = LowestDigit(x)
    y_bits, _ = LowestDigit(y)
    return _SharedBits(a, b) * 8 + PutDigit(_SharedOfThree(x_bits, y_bits), 0)

task _SharedOfThree(x: Digit, y: Digit) -> 0..7:
    return x % 2 * (y % 2) + x // 2 % 2 * (y // 2 % 2) * 2 + x // 4 % 2 * (y // 4 % 2) * 4

# In two's complement, a number below zero has just the bits that `-n - 1` lacks.
task BitAnd(a: Int, b: Int) -> Int:
    match a, b:
        case Plus(x), Plus(y): return _SharedBits(x, y)
        case Plus(x), Minus(y): return a - _SharedBits(x, Decrement(y))
        case Minus(x), _: return b - BitAnd(Decrement(x), b)

task BitOr(a: Int, b: Int) -> Int:
    return a + b - BitAnd(a, b)

task BitXor(a: Int, b: Int) -> Int:
    shared = BitAnd(a, b)
    return a + b - shared - shared

task Invert(n: Int) -> Int:
    return -n - 1

task _ShiftCount(places: Int) -> Nat:
    match places:
        case Plus(n): return n
        case Minus(_): raise ValueError("negative shift count")

def shifted_left(n, places):
    return n * Power(2, _ShiftCount(places))

def shifted_right(n, places):
    return n // Power(2, _ShiftCount(places))

task BitLength(n: Int) -> Nat:
    return 0 if n == 0 else BitLength(Abs(n) // 2) + 1

task BitCount(n: Int) -> Nat:
    return 0 if n == 0 else BitCount(Abs(n) // 2) + Abs(n) % 2

def whole(value=0, base=None):
    if isinstance(value, str):
        return ParseInt(value) if base is None else ParseInBase(value, base)
    if base is not None:
        raise TypeError("int() can't convert non-string with explicit base")
    return Truncated(value) if isinstance(value, float) else value + 0

task AsRatio(r: Ratio = 0) -> Ratio:
    return r

task IsWhole(r: Ratio) -> Bool:
    match r:
        case Over(_, denominator): return denominator == 1
        case Scaled(_, places): return isEmpty(places)

task CommonDivisor(a: Int, b: Int) -> Nat:
    return Gcd(Abs(a), Abs(b))

task CommonMultiple(a: Int, b: Int) -> Nat:
    return 0 if a == 0 else Abs(a) // CommonDivisor(a, b) * Abs(b)

task Root(n: Int) -> Nat:
    if IsNegative(n):
        raise ValueError("isqrt() argument must be nonnegative")
    root, _ = _RootAndRest(Abs(n))
    return root

# The root of a hundredth of the number, and then one more digit: squares differ by odd numbers.
task _RootAndRest(n: Nat) -> (Nat, Nat):
    if isEmpty(n):
        return n, n
    units, tenth = LowestDigit(n)
    tens, hundredth = LowestDigit(tenth)
    root, rest = _RootAndRest(hundredth)
    root, rest = PutDigit(0, root), PutDigit(units, PutDigit(tens, rest))
    odd = root + root + 1
    while odd <= rest:
        root, rest, odd = root + 1, Subtract(rest, odd), odd + 2
    return root, rest

task RootDown(r: Ratio) -> Nat:
    n = Floor(r)
    if IsNegative(n):
        raise ValueError("math domain error")
    root, _ = _RootAndRest(Abs(n))
    return root

# The nearest number with 53 bits.
task AsFloat(r: Ratio) -> Ratio:
    exponent = BitLength(Numerator(r)) - BitLength(Denominator(r))
    if not -1020 < exponent < 1023:
        fail "a number is outside the range of a float"
    scale = RatioPower(2, 53 - exponent if r < RatioPower(2, exponent) else 52 - exponent)
    return Nearest(r * scale) / scale

# No root of a whole number ends in a half.
# A half goes to the even side.
task RootNearest(r: Ratio) -> Nat:
    twice = RootDown(4 * r)
    return twice // 2 if twice % 4 == 1 and twice * twice == 4 * r else (twice + 1) // 2

task RootUp(r: Ratio) -> Nat:
    root = RootDown(r)
    return root if root * root == r else root + 1

task LogDown(n: Int, base: Nat) -> Nat:
    if n <= 0:
        raise ValueError("math domain error")
    return 0 if n < base else LogDown(n // base, base) + 1

task LogUp(n: Int, base: Nat) -> Nat:
    down = LogDown(n, base)
    return down if Power(base, down) == n else down + 1

task Factorial(n: Int) -> Nat:
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    return product(range(1, n + 1))

task Arrangements(n: Int, k: Int) -> Nat:
    if n < 0:
        raise ValueError("n must be a non-negative integer")
    if k < 0:
        raise ValueError("k must be a non-negative integer")
    return 0 if k > n else product(range(n - k + 1, n + 1))

task Choices(n: Int, k: Int) -> Nat:
    in_order = Arrangements(n, k)
    return 0 if isEmpty(in_order) else in_order // Factorial(k)

def arrangements(n, k=None):
    return Factorial(n) if k is None else Arrangements(n, k)

def product(items, start=1):
    for item in unordered(items):
        start = start * item
    return start

def common_divisor(items):
    divisor = 0
    for item in items:
        divisor = CommonDivisor(divisor, item)
    return divisor

def common_multiple(items):
    multiple = 1
    for item in items:
        multiple = CommonMultiple(multiple, item)
    return multiple

def exact_sum(items):
    return AsRatio(sum(items))

def is_close(a, b, rel_tol=1e-9, abs_tol=0):
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    if isinf(a) or isinf(b):
        return a == b
    return abs(a - b) <= max(rel_tol * abs(a), rel_tol * abs(b), abs_tol)

def never(number):
    return false

def is_finite(number):
    return not isinf(number)

def with_sign_of(size, sign):
    return float(-abs(size) if sign < 0 else abs(size))

task TruncatedRemainder(a: Ratio, b: Ratio) -> Ratio:
    if b == 0:
        raise ValueError("math domain error")
    return a - Truncated(a / b) * b

task FractionAndWhole(r: Ratio) -> (Ratio, Ratio):
    return r - Truncated(r), Truncated(r)

example Nearest(5/2) == 2 and Nearest(-7/2) == -4 and Nearest(8/3) == 3
example BitAnd(-6, 15) == 10 and BitXor(12, 10) == 6 and BitOr(-8, 3) == -5
example ModularPower(3, -1, 7) == 5 and Root(1000) == 31 and Choices(5, 2) == 10
