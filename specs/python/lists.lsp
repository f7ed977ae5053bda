# What Python does with a list, a text or a tuple, where that needs no trie.
import array, builtins, compare, digits, identity, int, list, numbers, sequence

task Copy[T](xs: List[T]) -> List[T]:
    return xs

# The list from a position on. It is empty if there is no such position.
task _Reached[T](xs: List[T], i: Int) -> List[T]:
    match i:
        case Plus(n): return Drop(xs, n)
        case Minus(n): return Drop(Reverse(xs), Decrement(n))

# These differ in their message, and in whether the position can be below zero.
task Get[T](xs: List[T], i: Int) -> T:
    match _Reached(xs, i):
        case [x, *_]: return x
        case []: raise IndexError("list index out of range")

task GetFromStart[T](xs: List[T], n: Nat) -> T:
    match Drop(xs, n):
        case [x, *_]: return x
        case []: raise IndexError("list index out of range")

task CharacterAt[T](text: List[T], i: Int) -> T:
    match _Reached(text, i):
        case [x, *_]: return x
        case []: raise IndexError("string index out of range")

task CharacterFromStart[T](text: List[T], n: Nat) -> T:
    match Drop(text, n):
        case [x, *_]: return x
        case []: raise IndexError("string index out of range")

task ItemAt[T](items: List[T], i: Int) -> T:
    match _Reached(items, i):
        case [x, *_]: return x
        case []: raise IndexError("tuple index out of range")

def in_range(numbers, i):
    if not -len(numbers) <= i < len(numbers):
        raise IndexError("range object index out of range")
    return array.Get(numbers, i)

task From[T](xs: List[T], start: Int) -> List[T]:
    match start:
        case Plus(n): return Drop(xs, n)
        case Minus(n): return Reverse(Take(Reverse(xs), n))

task Before[T](xs: List[T], stop: Int) -> List[T]:
    match stop:
        case Plus(n): return Take(xs, n)
        case Minus(n): return Reverse(Drop(Reverse(xs), n))

task Between[T](xs: List[T], start: Int, stop: Int) -> List[T]:
    return Drop(Before(xs, stop), Clamped(start, Length(xs)) if IsNegative(start) else Abs(start))

task Repeated[T](xs: List[T], times: Int) -> List[T]:
    backwards = Reverse(xs)
    made: List[T] = []
    for _ in range(times):
        made = ReverseOnto(backwards, made)
    return made

# `xs`, which has to have this many elements, or at least as many.
task Unpacked[T](xs: List[T], count: Nat, has_rest: Bool) -> List[T]:
    match Compare(Length(xs), count):
        case Less if has_rest:
            raise ValueError(f"not enough values to unpack (expected at least {count}, got {Length(xs)})")
        case Less: raise ValueError(f"not enough values to unpack (expected {count}, got {Length(xs)})")
        case Greater if not has_rest: raise ValueError(f"too many values to unpack (expected {count})")
        case _: return xs

# The positions of a slice with a step, among `size` elements.
def _positions(size, start, stop, step):
    start, stop, step = slice_ends(size, start, stop, step)
    return range(start, stop, step)

def slice_ends(size, start, stop, step):
    step = 1 if step is None else step
    if step > 0:
        first = 0 if start is None else Clamped(start, size)
        return first, size if stop is None else Clamped(stop, size), step
    if step == 0:
        raise ValueError("slice step cannot be zero")
    return _from_the_top(size, start, size - 1), _from_the_top(size, stop, -1), step

def _from_the_top(size, bound, default):
    if bound is None:
        return default
    return min(bound, size - 1) if bound >= 0 else max(bound + size, -1)

def stepped(xs, start, stop, step):
    return [xs[i] for i in _positions(len(xs), start, stop, step)]

def spliced(xs, start, stop, items):
    low = 0 if start is None else Clamped(start, len(xs))
    high = len(xs) if stop is None else max(low, Clamped(stop, len(xs)))
    items = list(items)
    if len(items) != high - low:
        return xs[:low] + items + xs[high:]
    for i, item in enumerate(items, low):
        xs[i] = item
    return xs

def put_stepped(xs, start, stop, step, items):
    if step is None or step == 1:
        return spliced(xs, start, stop, items)
    positions, items = _positions(len(xs), start, stop, step), [*items]
    given, size = Length(items), Length(positions)
    if given != size:
        raise ValueError(f"attempt to assign sequence of size {given} to extended slice of size {size}")
    for i, item in zip(positions, items):
        xs[i] = item
    return xs

def without_slice(xs, start, stop):
    return spliced(xs, start, stop, [])

def without_stepped(xs, start, stop, step):
    positions = set(_positions(len(xs), start, stop, step))
    return [x for i, x in enumerate(xs) if i not in positions]

def extended(xs, items):
    return Extend(xs, list(items))

def cleared(xs):
    return []

def count(xs, item):
    return sum(1 for x in xs if x == item)

def index(xs, item, start=0, stop=None):
    for i, x in enumerate(xs[start:] if stop is None else xs[start:stop], Clamped(start, len(xs))):
        if x == item:
            return i
    if isinstance(xs, tuple):
        raise ValueError("tuple.index(x): x not in tuple")
    # Python would print its address.
    if isinstance(item, Object) and not hasattr(item, "__repr__"):
        raise ValueError("the object is not in list")
    if isinstance(xs, deque):
        raise ValueError(f"{item!r} is not in deque")
    raise ValueError(f"{item!r} is not in list")

def remove(xs, item):
    if isinstance(xs, deque):
        return Delete(xs, index(xs, item))
    for i, x in enumerate(xs):
        if x == item:
            return Delete(xs, i)
    raise ValueError("list.remove(x): x not in list")

def loop_start(items):
    return 0

def loop_goes_on(items, cursor):
    return cursor < len(items)

def loop_place(items, cursor):
    return cursor, cursor + 1

def loop_item(items, place):
    return items[place]

# What `<` answers for two sets of which neither holds the other. No comparison is true of it.
enum NoOrder = Unordered

# Of two tuples, whose items may be of different types.
def order(a, b):
    if not a:
        return Less if b else Equal
    if not b:
        return Greater
    if a[0] == b[0]:
        return order(a[1:], b[1:])
    if isinstance(a[0], set | frozenset):
        return Less if a[0] < b[0] else Greater if a[0] > b[0] else Unordered
    return Less if a[0] < b[0] else Greater

def same_items(a, b):
    if not a or not b:
        return not a and not b
    return a[0] == b[0] and same_items(a[1:], b[1:])

def same_nested(a, b):
    if isinstance(a, Cell) and isinstance(b, Cell) and is_same(a, b):
        return true
    if isinstance(a, str) or isinstance(b, str) or len(a) != len(b):
        return false
    if not isinstance(a, dict):
        return all(x == y for x, y in zip(a, b))
    if isinstance(a, OrderedDict) and isinstance(b, OrderedDict) and [*a] != [*b]:
        return false
    return all(key in b and a[key] == b[key] for key in a)

def nested_order(a, b):
    for x, y in zip(a, b):
        if x != y:
            return Less if x < y else Greater
    return Compare(len(a), len(b))

example Between("abcde", -4, -1) == "bcd" and From("abc", -2) == "bc"
example Repeated("ab", 2) == "abab" and Get("abc", -3) == 'a'
