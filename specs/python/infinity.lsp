# Numbers with `float("inf")` among them.
import arithmetic, compare

enum Extended[T] = Below | Finite(T) | Above

task Finished[T](n: Extended[T]) -> T:
    match n:
        case Finite(value): return value
        case _: fail "infinity stands where a finite number is needed"

def order(a, b):
    match a, b:
        case Finite(x), Finite(y): return Less if x < y else Equal if x == y else Greater
        case Below, Below: return Equal
        case Above, Above: return Equal
        case Below, _: return Less
        case _, Above: return Less
        case _: return Greater

def plus(a, b):
    match a, b:
        case Finite(x), Finite(y): return Finite(x + y)
        case Finite(_), _: return b
        case Below, Above: fail "infinity minus infinity is no number"
        case Above, Below: fail "infinity minus infinity is no number"
        case _: return a

def negated(n):
    match n:
        case Finite(x): return Finite(-x)
        case Below: return Above
        case Above: return Below

def minus(a, b):
    return plus(a, negated(b))

def times(a, b):
    match a, b:
        case Finite(x), Finite(y): return Finite(x * y)
        case _ if a == 0 or b == 0: fail "infinity times zero is no number"
        case _: return Above if (a > 0) == (b > 0) else Below

def over(a, b):
    match a, b:
        case Finite(x), Finite(y): return Finite(x / y)
        case Finite(_), _: return Finite(0.0)
        case _, Finite(y): return times(a, Finite(1 / y))
        case _: fail "infinity over infinity is no number"

def raised(base, exponent):
    match base:
        case Finite(x): return Finite(x**exponent)
        case _ if exponent <= 0: return Finite(1.0 if exponent == 0 else 0.0)
        case _: return base if exponent % 2 == 1 else Above

def parsed(text):
    word = text.strip().lower()
    if word in ["inf", "+inf", "infinity", "+infinity"]:
        return Above
    return Below if word in ["-inf", "-infinity"] else Finite(float(text))

def size_of(n):
    return negated(n) if n < 0 else n

def as_ratio(n):
    match n:
        case Finite(x): return Finite(AsRatio(x))
        case Below: return Below
        case Above: return Above

def size_as_ratio(n):
    return size_of(as_ratio(n))

def rounded_to(n, ndigits):
    match n:
        case Finite(x): return Finite(rounded(x, ndigits))
        case _ if ndigits is None: return Finite(truncated(n))
        case _: return n

def truncated(n):
    if is_infinite(n):
        raise OverflowError("cannot convert float infinity to integer")
    return whole(Finished(n))

def is_nonzero(n):
    return n != 0

def is_infinite(n):
    match n:
        case Finite(_): return false
        case _: return true
