# A list that is used by position: a trie, walked by the digits of the position.
import array_reads, digits, list, numbers, sequence, subtract, trie, trie_writes

# The trie, where in it the first element is, and how many there are.
enum Array[T] = Array(Trie[T], Nat, Nat)

task Size[T](a: Array[T]) -> Nat:
    match a:
        case Array(_, _, size): return size

task IsFilled[T](a: Array[T]) -> Bool:
    match a:
        case Array(_, _, size): return not isEmpty(size)

task Copy[T](a: Array[T]) -> Array[T]:
    return a

task FromList[T](xs: List[T]) -> Array[T]:
    trie, size = _Filled(Nil, 0, xs)
    return Array(trie, 0, size)

task ToList[T](a: Array[T]) -> List[T]:
    match a:
        case Array(trie, [], size): return _Below(trie, size, [])
        case Array(trie, first, size): return _Collect(trie, first + size, size, [])

# All the elements below `stop`, then `rest`.
task _Below[T](trie: Trie[T], stop: Nat, rest: List[T]) -> List[T]:
    if isEmpty(stop):
        return rest
    last = Decrement(stop)
    return _Below(trie, last, [read(Find(trie, last)), *rest])

# The `count` elements below `stop`, then `rest`.
task _Collect[T](trie: Trie[T], stop: Nat, count: Nat, rest: List[T]) -> List[T]:
    if isEmpty(count):
        return rest
    last = Decrement(stop)
    return _Collect(trie, last, Decrement(count), [read(Find(trie, last)), *rest])

task Has[T: Comparable](x: T, a: Array[T]) -> Bool:
    for each in a:
        if each == x:
            return true
    return false

# The position that `-n` stands for. If there is none, it is past the end, where nothing is held.
task _FromEnd(size: Nat, n: Nat) -> Nat:
    position, is_negative = SubtractColumns(size, n, 0)
    return size if is_negative else position

# `Get` and its like only tell the signs apart, so they are inlined where the sign is known.
task Get[T](a: Array[T], i: Int) -> T:
    match a, i:
        case Array(trie, first, _), Plus(n): return Element(trie, n, trie, first, n)
        case Array(trie, first, size), Minus(n):
            n = _FromEnd(size, n)
            return Element(trie, n, trie, first, n)

task CharacterAt[T](a: Array[T], i: Int) -> T:
    match a, i:
        case Array(trie, first, _), Plus(n): return _Character(trie, first, n)
        case Array(trie, first, size), Minus(n): return _Character(trie, first, _FromEnd(size, n))

task _Character[T](trie: Trie[T], first: Nat, n: Nat) -> T:
    if not isEmpty(first):
        return _Character(trie, 0, first + n)
    match Find(trie, n):
        case [x, *_]: return x
        case []: raise IndexError("string index out of range")

task ItemAt[T](a: Array[T], i: Int) -> T:
    match Held(a, i):
        case [x, *_]: return x
        case []: raise IndexError("tuple index out of range")

# A list of the element at this position, or an empty one.
task Held[T](a: Array[T], i: Int) -> List[T]:
    match a, i:
        case Array(trie, [], _), Plus(n): return Find(trie, n)
        case Array(trie, first, _), Plus(n): return Find(trie, first + n)
        case Array(trie, first, size), Minus(n): return Find(trie, first + _FromEnd(size, n))

task Extent[T](a: Array[T]) -> (Nat, Nat):
    match a:
        case Array(_, first, size): return first, size

task Set[T](a: Array[T], i: Int, x: T) -> Array[T]:
    match a, i:
        case Array(trie, first, size), Plus(n):
            return Array(_Replaced(trie, first, n, x), first, size)
        case Array(trie, first, size), Minus(n):
            return Array(_Replaced(trie, first, _FromEnd(size, n), x), first, size)

task _Replaced[T](trie: Trie[T], first: Nat, n: Nat, x: T) -> Trie[T]:
    if not isEmpty(first):
        return _Replaced(trie, 0, first + n, x)
    trie, old = Put(trie, n, [x])
    if isEmpty(old):
        raise IndexError("list assignment index out of range")
    return trie

task Append[T](a: Array[T], x: T) -> Array[T]:
    match a:
        case Array(trie, first, size) if isEmpty(first):
            trie, _ = Put(trie, size, [x])
            return Array(trie, first, Increment(size))
        case Array(trie, first, size):
            trie, _ = Put(trie, first + size, [x])
            return Array(trie, first, Increment(size))

task Extend[T](a: Array[T], xs: List[T]) -> Array[T]:
    match a:
        case Array(trie, first, size):
            trie, stop = _Filled(trie, first + size, xs)
            return Array(trie, first, stop if isEmpty(first) else Subtract(stop, first))

# The trie with `xs` from `place` on, and the place after them.
task _Filled[T](trie: Trie[T], place: Nat, xs: List[T]) -> (Trie[T], Nat):
    if isEmpty(xs):
        return trie, place
    trie, _ = Put(trie, place, [read(xs)])
    return _Filled(trie, Increment(place), leftShift(xs))

# With no room in front, it makes as much room as it has elements, so that this is seldom needed.
task Prepend[T](a: Array[T], x: T) -> Array[T]:
    match a:
        case Array(_, [], size):
            return Extend(Array(Nil, size, 0), [x, *ToList(a)])
        case Array(trie, first, size):
            trie, _ = Put(trie, Decrement(first), [x])
            return Array(trie, Decrement(first), Increment(size))

task PopLast[T](a: Array[T]) -> (Array[T], T):
    match a:
        case Array(_, _, []):
            raise IndexError("pop from empty list")
        case Array(trie, first, size):
            size = Decrement(size)
            trie, old = Put(trie, size if isEmpty(first) else first + size, [])
            return Array(trie, first, size), read(old)

task PopFirst[T](a: Array[T]) -> (Array[T], T):
    match a:
        case Array(_, _, []):
            raise IndexError("pop from an empty deque")
        case Array(trie, first, size):
            return Array(trie, Increment(first), Decrement(size)), read(Find(trie, first))

task PopAt[T](a: Array[T], i: Int) -> (Array[T], T):
    match Held(a, i):
        case [x, *_]: return _Without(a, i), x
        case [] if IsFilled(a): raise IndexError("pop index out of range")
        case []: raise IndexError("pop from empty list")

task Delete[T](a: Array[T], i: Int) -> Array[T]:
    if isEmpty(Held(a, i)):
        raise IndexError("list assignment index out of range")
    return _Without(a, i)

task _Without[T](a: Array[T], i: Int) -> Array[T]:
    place = Clamped(i, Size(a))
    if isEmpty(place):
        others, _ = PopFirst(a)
        return others
    others, after = _Cut(a, Increment(place), [])
    others, _ = PopLast(others)
    return Extend(others, after)

task Insert[T](a: Array[T], i: Int, x: T) -> Array[T]:
    place = Clamped(i, Size(a))
    if isEmpty(place):
        return Prepend(a, x)
    before, after = _Cut(a, place, [])
    return Extend(before, [x, *after])

# The first `size` elements; and the others, then `rest`.
task _Cut[T](a: Array[T], size: Nat, rest: List[T]) -> (Array[T], List[T]):
    if Size(a) == size:
        return a, rest
    others, last = PopLast(a)
    return _Cut(others, size, [last, *rest])

# A bound of a slice, as a position from 0 to `size`.
task Clamped(i: Int, size: Nat) -> Nat:
    match i:
        case Plus(n): return n if n < size else size
        case Minus(n): return size - n if n < size else 0

task Between[T](a: Array[T], start: Int, stop: Int) -> List[T]:
    match a:
        case Array(trie, first, size):
            low, high = Clamped(start, size), Clamped(stop, size)
            return _Collect(trie, first + high, high - low, []) if low < high else []

task Before[T](a: Array[T], stop: Int) -> List[T]:
    return Between(a, 0, stop)

task From[T](a: Array[T], start: Int) -> List[T]:
    return Between(a, start, Size(a))

example ToList(Insert(FromList("ac"), 1, 'b')) == "abc"
example Get(Prepend(FromList("bc"), 'a'), -3) == 'a'
example Get(FromList("abc"), 3) fails
example Between(FromList("abcde"), -4, 3) == "bc"

property AnArrayHoldsItsList(xs: List[Nat], x: Nat):
    a, last = PopLast(Append(Prepend(FromList(xs), x), x))
    assert ToList(a) == [x, *xs] and last == x and Size(a) == Length(xs) + 1
