# Python's built-in functions on several values.
import digits, int, list, numbers

# The default of a parameter for which `None` is a value like any other.
enum Omitted = Absent

def list_of(items=[]):
    return [*items]

def reversed_of(items):
    if isinstance(items, set | frozenset):
        raise TypeError(f"'{type(items).__name__}' object is not reversible")
    return Reverse([*items])

# How many numbers a range has, whose ends are this far apart.
task RangeSize(distance: Int, step: Int) -> Nat:
    if step == 0:
        raise ValueError("range() arg 3 must not be zero")
    if distance == 0 or IsNegative(distance) != IsNegative(step):
        return 0
    return Decrement(Abs(distance)) // Abs(step) + 1

task AtLeastZero(n: Int) -> Nat:
    match n:
        case Plus(size): return size
        case Minus(_): return 0

def below(stop):
    numbers = []
    for number in reversed(range(stop)):
        numbers = [number, *numbers]
    return numbers

def between(start, stop):
    backwards = []
    for number in range(start, stop):
        backwards = [number, *backwards]
    return Reverse(backwards)

def is_between(number, start, stop):
    if number is None:
        return false
    return start <= number < stop and (not isinstance(number, float) or number.is_integer())

def stepping(start, stop, step):
    backwards = []
    for number in range(start, stop, step):
        backwards = [number, *backwards]
    return Reverse(backwards)

def enumerated(items, start=0):
    return [(i, item) for i, item in enumerate(items, start)]

# `xs` are the rows of `before` arguments.
def zipped(xs, ys, strict=false, before=1):
    xs, ys, pairs = [*xs], [*ys], []
    while not isEmpty(xs) and not isEmpty(ys):
        xs, ys, pairs = leftShift(xs), leftShift(ys), [(read(xs), read(ys)), *pairs]
    if strict and not (isEmpty(xs) and isEmpty(ys)):
        Uneven(before, isEmpty(ys))
    return Reverse(pairs)

task Uneven(before: Nat, is_shorter: Bool):
    how = "shorter" if is_shorter else "longer"
    if before == 1:
        raise ValueError(f"zip() argument 2 is {how} than argument 1")
    raise ValueError(f"zip() argument {before + 1} is {how} than arguments 1-{before}")

def transposed(rows, strict=false):
    rows, columns = [[*row] for row in rows], []
    while rows and all(rows):
        columns = [tuple([read(row) for row in rows]), *columns]
        rows = [leftShift(row) for row in rows]
    for before, row in enumerate(rows if strict else []):
        if isEmpty(row) != isEmpty(read(rows)):
            Uneven(before, isEmpty(row))
    return Reverse(columns)

def total(items, start=0):
    if isinstance(start, str):
        raise TypeError("sum() can't sum strings [use ''.join(seq) instead]")
    for item in unordered(items):
        start = start + item
    return start

def any_of(items):
    return any(item for item in unordered(items))

def all_of(items):
    return all(item for item in unordered(items))

def first(items, default=Absent):
    for item in items:
        return item
    if isinstance(default, Omitted):
        if isinstance(items, Iterator) and (result := returned(items)) is not None:
            raise StopIteration(result)
        raise StopIteration
    return default

def first_of_object(source, default=Absent):
    if isinstance(default, Omitted):
        return source.__next__()
    try:
        return source.__next__()
    except StopIteration:
        return default

# Equal values cannot be told apart, so without a key their order does not matter.
def _candidates(items, key):
    return [*unordered(items)] if key is None else [*items]

def _extreme(items, key, precedes):
    best = read(items)
    best_rank = best if key is None else key(best)
    for item in leftShift(items):
        rank = item if key is None else key(item)
        if precedes(rank, best_rank):
            best, best_rank = item, rank
    return best

def least(items, key=None, default=Absent):
    items = _candidates(items, key)
    if not isEmpty(items):
        return _extreme(items, key, lambda a, b: a < b)
    if isinstance(default, Omitted):
        raise ValueError("min() arg is an empty sequence")
    return default

def greatest(items, key=None, default=Absent):
    items = _candidates(items, key)
    if not isEmpty(items):
        return _extreme(items, key, lambda a, b: a > b)
    if isinstance(default, Omitted):
        raise ValueError("max() arg is an empty sequence")
    return default

# Each item of an iterator gets its key before the next is drawn, which may change it.
def ranked(items, key):
    backwards = []
    for item in items:
        backwards = [(item if key is None else key(item), item), *backwards]
    return Reverse(backwards)

def least_drawn(items, key=None, default=Absent):
    pairs = ranked(items, key)
    return least(pairs, lambda pair: pair[0])[1] if pairs else least([], None, default)

def greatest_drawn(items, key=None, default=Absent):
    pairs = ranked(items, key)
    return greatest(pairs, lambda pair: pair[0])[1] if pairs else greatest([], None, default)

# The machine's stack has a limit of its own.
def ignored(limit):
    return None

def lesser(a, b):
    return b if b < a else a

def greater(a, b):
    return b if b > a else a

# Stable, as Python's is, also in reverse. The keys are computed from the first item to the last.
def sorted_of(items, *, key=None, reverse=false):
    items = _candidates(items, key)
    if key is None:
        items = Reverse(items) if reverse else items
        items = _merge_sort(items, lambda a, b: _no_order() if isinstance(a, set | frozenset) else a < b)
    else:
        ranked = [(key(item), item) for item in items]
        ranked = _merge_sort(Reverse(ranked) if reverse else ranked, lambda a, b: a[0] < b[0])
        items = [pair[1] for pair in ranked]
    return Reverse(items) if reverse else items

# Of two sets neither need be the lesser, so the result would depend on the method of sorting.
def _no_order():
    unsupported("sets cannot be sorted, as `<` only asks for a subset")

def _merge_sort(items, precedes):
    if isEmpty(items) or isEmpty(leftShift(items)):
        return items
    front, back = _Halves(items, items, [])
    xs, ys, merged = _merge_sort(front, precedes), _merge_sort(back, precedes), []
    while not isEmpty(xs) and not isEmpty(ys):
        if precedes(read(ys), read(xs)):
            ys, merged = leftShift(ys), [read(ys), *merged]
        else:
            xs, merged = leftShift(xs), [read(xs), *merged]
    return ReverseOnto(merged, ys if isEmpty(xs) else xs)

# One element moves to the front half for each two of `ahead`.
task _Halves[T](back: List[T], ahead: List[T], front: List[T]) -> (List[T], List[T]):
    match ahead:
        case [_, _, *rest]: return _Halves(leftShift(back), rest, [read(back), *front])
        case _: return Reverse(front), back

task Present[T](value: T | None) -> T:
    if value is None:
        fail "`None` stands where a value is needed"
    return value

task WrongType[T]() -> T:
    fail "a value is not of a type that its place can take"

task Unbound[T]() -> T:
    fail "a name is read before it is bound"

# A number as one of a small set of symbols, which the compiler gives as `T`.
def symbol_of[T](n):
    for symbol in T:
        if symbol == n:
            return symbol
    fail "a number is outside the type of its place"

example RangeSize(10, 3) == 4 and RangeSize(-10, -5) == 2 and RangeSize(3, -1) == 0
