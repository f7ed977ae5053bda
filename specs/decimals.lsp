# Numbers whose decimals end, each as its digits and its places after the point: 0.25 is 25 and 2.
import compare
import digits
import numbers
import subtract

# `n * 10 ** places`
task Shifted(n: Nat, places: Nat) -> Nat:
    return n if isEmpty(places) or isEmpty(n) else Shifted(asNat([0, *n]), Decrement(places))

# The digits of two decimals over the same places, and those places. Most pairs are at most two
# places apart, which a table tells in fewer actions than a subtraction.
task Aligned(x: Int, m: Nat, y: Int, n: Nat) -> (Int, Int, Nat):
    match m, n:
        case [], []:
            return x, y, m
        case [i, *m_tens], [j, *n_tens] if Compare(m_tens, n_tens) == Equal:
            match i - j:
                case 0: return x, y, m
                case -1: return _Tenfold(x), y, n
                case 1: return x, _Tenfold(y), m
                case -2: return _Tenfold(_Tenfold(x)), y, n
                case 2: return x, _Tenfold(_Tenfold(y)), m
                case _: pass
        case _:
            pass
    if m < n:
        return _Padded(x, m, n), y, n
    return x, _Padded(y, n, m), m

task _Tenfold(digits: Int) -> Int:
    match digits:
        case Plus([]): return digits
        case Plus(size): return Plus(asNat([0, *size]))
        case Minus(size): return Minus(asNat([0, *size]))

task _Padded(digits: Int, places: Nat, wanted: Nat) -> Int:
    match digits:
        case Plus([]): return digits
        case Plus(size): return Plus(Shifted(size, Subtract(wanted, places)))
        case Minus(size): return Minus(Shifted(size, Subtract(wanted, places)))

# As `CompareInts`, for numbers that may be long.
task CompareLong(x: Int, y: Int) -> Order:
    match x, y:
        case Plus(a), Plus(b): return _CompareHighFirst(a, b)
        case Minus(a), Minus(b): return _CompareHighFirst(b, a)
        case Minus(_), Plus(_): return Less
        case Plus(_), Minus(_): return Greater

# A float has about 16 digits, and the highest few nearly always settle its order. Passing over a
# digit takes fewer actions than comparing it, and no call.
task _CompareHighFirst(a: Nat, b: Nat) -> Order:
    match a, b:
        case [_, _, _, _, _, _, _, _, _, _, _, _, *x], [_, _, _, _, _, _, _, _, _, _, _, _, *y]:
            order = Compare(x, y)
            return Compare(a, b) if order == Equal else order
        case _:
            return Compare(a, b)

example Shifted(25, 3) == 25000 and Shifted(0, 3) == 0
example Aligned(-5, 1, 125, 3) == (-500, 125, 3) and Aligned(5, 9, 7, 10) == (50, 7, 10)
example CompareLong(1000000000000001, 1000000000000002) == Less

property AligningKeepsTheValues(x: Int, m: 0..12, y: Int, n: 0..12):
    a, b, places = Aligned(x, m, y, n)
    assert a * Shifted(1, m) == x * Shifted(1, places) and b * Shifted(1, n) == y * Shifted(1, places)

property LongNumbersHaveTheUsualOrder(a: Nat, b: Nat, low: Nat):
    x, y = Shifted(a, 11) + low, Shifted(b, 11) + a
    assert CompareLong(x, y) == Compare(x, y) == CompareLong(-y, -x)

inputs Shifted(size: Nat):
    return randint(0, 10**size - 1), randint(0, size)

inputs Aligned(size: Nat):
    return randint(-99, 99), randint(0, size), randint(-99, 99), randint(0, size)
