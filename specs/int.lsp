# Whole numbers with a sign. The operators on `Int` are calls of these tasks.
import compare
import digits
import divide
import numbers
import subtract

task Abs(n: Int) -> Nat:
    match n:
        case Plus(size): return size
        case Minus(size): return size

task ToNat(n: Int) -> Nat:
    match n:
        case Plus(size): return size
        case Minus(_): fail "a Nat cannot go below zero"

task IsNegative(n: Int) -> Bool:
    match n:
        case Plus(_): return false
        case Minus(_): return true

# The Int of this size and sign.
task Signed(is_negative: Bool, size: Nat) -> Int:
    return Minus(size) if is_negative and not IsZero(size) else Plus(size)

task _Below(size: Nat) -> Int:
    return Signed(true, size)

task Negate(n: Int) -> Int:
    match n:
        case Plus([]): return n
        case Plus(size): return Minus(size)
        case Minus(size): return Plus(size)

task AddInts(a: Int, b: Int) -> Int:
    match a, b:
        case Plus(x), Plus(y): return Plus(x + y)
        case Plus(x), Minus(y): return _Difference(x, y)
        case Minus(x), Plus(y): return _Difference(y, x)
        case Minus(x), Minus(y): return Minus(x + y)

# `a - b`. Positions and counters are often one digit, and then a second try is only a table's answer.
task _Difference(a: Nat, b: Nat) -> Int:
    match a, b:
        case [_, _, *_], _: return _LongDifference(a, b)
        case _, []: return Plus(a)
        case [], _: return Minus(b)
        case [x], [y]:
            digit, borrow = SubtractDigits(x, y, 0)
            if borrow == 0:
                return 0 if digit == 0 else Plus(asNat(write(a, digit)))
            digit, _ = SubtractDigits(y, x, 0)
            return Minus(asNat(write(a, digit)))
        case _: return _LongDifference(a, b)

task _LongDifference(a: Nat, b: Nat) -> Int:
    difference, is_negative = SubtractColumns(a, b, 0)
    if not is_negative:
        return Plus(difference)
    difference, _ = SubtractColumns(b, a, 0)
    return Minus(difference)

# `n + 1`
task Successor(n: Int) -> Int:
    match n:
        case Plus(size): return Plus(Increment(size))
        case Minus(size): return Signed(true, Decrement(size))

# `n - 1`
task Predecessor(n: Int) -> Int:
    match n:
        case Plus([]): return -1
        case Plus(size): return Plus(Decrement(size))
        case Minus(size): return Minus(Increment(size))

task SubtractInts(a: Int, b: Int) -> Int:
    match a, b:
        case Plus(x), Plus(y): return _Difference(x, y)
        case Plus(x), Minus(y): return Plus(x + y)
        case Minus(x), Plus(y): return Minus(x + y)
        case Minus(x), Minus(y): return _Difference(y, x)

task MulInts(a: Int, b: Int) -> Int:
    match a, b:
        case Plus(x), Plus(y): return Plus(x * y)
        case Minus(x), Minus(y): return Plus(x * y)
        case _: return _Below(Abs(a) * Abs(b))

# Rounds down, as Python does.
task IntQuotient(a: Int, b: Int) -> Int:
    match a, b:
        case Plus(x), Plus(y): return Plus(x // y)
        case Minus(x), Plus(y): return Minus(Increment(Decrement(x) // y))
        case _, Minus(y): return IntQuotient(Negate(a), Plus(y))

# Has the sign of `b`, as in Python.
task IntRemainder(a: Int, b: Int) -> Int:
    match a, b:
        case Plus(x), Plus(y): return Plus(x % y)
        case Minus(x), Plus(y): return Plus(Subtract(y, Increment(Decrement(x) % y)))
        case _, Minus(y): return Negate(IntRemainder(Negate(a), Plus(y)))

task CompareInts(a: Int, b: Int) -> Order:
    match a, b:
        case Plus(x), Plus(y): return Compare(x, y)
        case Minus(x), Minus(y): return Compare(y, x)
        case Minus(_), Plus(_): return Less
        case Plus(_), Minus(_): return Greater

example ToNat(-1) fails
example AddInts(-12, 5) == -7
example SubtractInts(5, 5) == 0
example MulInts(-3, -4) == 12
example IntQuotient(-7, 2) == -4 and IntRemainder(-7, 2) == 1
example CompareInts(-10, -9) == Less

property SubtractingUndoesAdding(a: Int, b: Int):
    assert a + b - b == a

property TheRemainderIsSmall(a: Int, b: Int):
    assume b != 0
    assert 0 <= a % b < b or b < a % b <= 0

inputs ToNat(size: Nat):
    return randint(0, 10**size - 1)
