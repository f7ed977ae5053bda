# What dicts and sets are held in: a trie that is walked by a spelling of the key, and a list of the
# keys in the order of their insertion.
import digits, divide, infinity, int, list, numbers, ratio, trie, trie_writes

# An insertion is a key, its path and a serial number, which tells a key that was removed from one
# put in again. It is a tuple, so that a cursor can widen with its dict.
type Path = List[Step]
enum Entry[K, V] = Entry(V, Nat, K)

# The entries; the insertions, latest first; how many keys and insertions there are; how many removals
# have left their insertion behind; and the insertions before all those, earliest first. The two
# lists make a deque, so that a loop can start at once and `popitem` finds either end.
enum Table[K, V] = Table(Trie[Entry[K, V]], List[(K, Path, Nat)], Nat, Nat, Nat, List[(K, Path, Nat)])

# Equal keys have one path, whatever their types. No others have it, unless they define `__eq__`.
def path_of(key) -> List[Step]:
    if key is None:
        return [11, 0]
    if isinstance(key, Extended):
        return _onto(key, []) if is_infinite(key) else path_of(Finished(key))
    if isinstance(key, Nat):
        digits: Nat = key
        return digits
    if isinstance(key, Int):
        return _PathOfWhole(key)
    if isinstance(key, Ratio):
        return _PathOfWhole(Numerator(key)) if Denominator(key) == 1 else _RatioOnto(key, [])
    if isinstance(key, int):
        return path_of(key + 0)
    return _onto(key, [])

# No spelling starts another, so those of a tuple's items can follow one another.
def _onto(key, rest: List[Step]) -> List[Step]:
    if key is None:
        return [11, 0, *rest]
    if isinstance(key, Extended):
        return [11, 8 if key > 0 else 9, *rest] if is_infinite(key) else _onto(Finished(key), rest)
    if isinstance(key, float):
        return _RatioOnto(key, rest)
    if isinstance(key, int):
        return _WholeOnto(key, rest)
    if isinstance(key, str):
        return [11, 3, *_TextOnto(key, rest)]
    if isinstance(key, tuple):
        return [11, 4, *_items_onto(key, rest)]
    if isinstance(key, frozenset):
        for path in sorted([_onto(item, []) for item in unordered(key)]):
            rest = path + rest
        return [11, 7, *_WholeOnto(len(key), rest)]
    if isinstance(key, Object) and hasattr(key, "__eq__"):
        return _hash_onto(key.__hash__(), rest)
    if isinstance(key, Object):
        return [11, 6, *_WholeOnto(serial(key), rest)]
    unsupported("a key is a number, a text, `None`, an object, or a tuple or a frozenset of those")

const _Modulus = 2305843009213693951
const _Beyond = 10000000000000000000

# A whole number's is Python's. Any other is its path, with two digits for each step, times
# `_Beyond`. So an object that has the hash of a value gets the path of that value.
def hash_of(value):
    if isinstance(value, Object) and not isinstance(value, tuple) and hasattr(value, "__hash__"):
        own = value.__hash__()
        return own + 0 if isinstance(own, int) else hash_of(own)
    if isinstance(value, int):
        return HashOfWhole(value)
    if isinstance(value, float) and Denominator(value) == 1:
        return HashOfWhole(Numerator(value))
    return _Packed(_onto(value, [])) * _Beyond

def hash_of_text(text):
    number = 0
    for c in text:
        number = (100 * number + ord(c)) % 1_000_000_007
    return number

task HashOfWhole(n: Int) -> Int:
    size = Signed(IsNegative(n), Abs(n) % _Modulus)
    return -2 if size == -1 else size

task _Packed(path: List[Step]) -> Nat:
    return 1 if isEmpty(path) else asNat([read(path) % 10, read(path) // 10, *_Packed(leftShift(path))])

task _Unpacked(digits: List[Digit], rest: List[Step]) -> List[Step]:
    match digits:
        case [low, high, *higher]: return [(10 * high + low) % 12, *_Unpacked(higher, rest)]
        case _: return rest

# The hash of a dataclass is the tuple of its fields.
def _hash_onto(own, rest: List[Step]) -> List[Step]:
    if not isinstance(own, int):
        return _onto(own, rest)
    packed, left = Divide(Abs(own), _Beyond)
    return _Unpacked(packed, rest) if isEmpty(left) and own > 0 else _WholeOnto(own, rest)

# Open addressing, for keys that define `__eq__`: unequal ones that have one path go on down from its
# end. A node stays when its entry is removed, so the search ends only where there is none.
def probed_path(table, key) -> List[Step]:
    path, free = _home(key), []
    while Reaches(_Entries(table), path):
        match Entries(table, path):
            case [Entry(_, _, held), *_]:
                if (isinstance(key, Object) and not isinstance(key, tuple) and held is key) or held == key:
                    return path
            case []: free = [path, *free]
        path = path + [10]
    return path if isEmpty(free) else read(Reverse(free))

def _home(key) -> List[Step]:
    if isinstance(key, Object) and not isinstance(key, tuple) and hasattr(key, "__eq__"):
        own = key.__hash__()
        return path_of(own) if not isinstance(own, int) or Abs(own) < _Beyond else _hash_onto(own, [])
    return path_of(key)

task _Entries[K, V](table: Table[K, V]) -> Trie[Entry[K, V]]:
    match table:
        case Table(trie, _, _, _, _, _): return trie

def _items_onto(items, rest: List[Step]) -> List[Step]:
    return _onto(items[0], _items_onto(items[1:], rest)) if items else [11, 5, *rest]

task _PathOfWhole(n: Int) -> List[Step]:
    match n:
        case Plus(size): return size
        case Minus(_): return _WholeOnto(n, [])

task _WholeOnto(n: Int, rest: List[Step]) -> List[Step]:
    match n:
        case Plus(size): return _DigitsOnto(size, [10, *rest])
        case Minus(size): return [11, 1, *_DigitsOnto(size, [10, *rest])]

task _DigitsOnto(digits: List[Digit], rest: List[Step]) -> List[Step]:
    return rest if isEmpty(digits) else _DigitsOnto(leftShift(digits), [read(digits), *rest])

task _RatioOnto(r: Ratio, rest: List[Step]) -> List[Step]:
    if Denominator(r) == 1:
        return _WholeOnto(Numerator(r), rest)
    return [11, 2, *_WholeOnto(Numerator(r), _WholeOnto(Denominator(r), rest))]

task _TextOnto(text: Text, rest: List[Step]) -> List[Step]:
    match text:
        case []: return [11, *rest]
        case [c, *others]: return [ord(c) // 12, ord(c) % 12, *_TextOnto(others, rest)]

task Empty[K, V]() -> Table[K, V]:
    return Table(Nil, [], 0, 0, 0, [])

task Copy[K, V](table: Table[K, V]) -> Table[K, V]:
    return table

task Size[K, V](table: Table[K, V]) -> Nat:
    match table:
        case Table(_, _, size, _, _, _): return size

task IsFilled[K, V](table: Table[K, V]) -> Bool:
    return not isEmpty(Size(table))

# Two tables that come from one another have the same keys if these are equal.
task Version[K, V](table: Table[K, V]) -> (Nat, Nat):
    match table:
        case Table(_, _, size, insertions, _, _): return size, insertions

task Entries[K, V](table: Table[K, V], path: List[Step]) -> List[Entry[K, V]]:
    match table:
        case Table(trie, _, _, _, _, _): return Find(trie, path)

task Value[K, V](entries: List[Entry[K, V]]) -> V:
    match read(entries):
        case Entry(value, _, _): return value

task Store[K, V](table: Table[K, V], key: K, path: List[Step], value: V) -> Table[K, V]:
    match table:
        case Table(trie, order, size, insertions, removals, earliest):
            match Find(trie, path):
                case [Entry(_, serial, first), *_]:
                    trie, _ = Put(trie, path, [Entry(value, serial, first)])
                    return Table(trie, order, size, insertions, removals, earliest)
                case []:
                    trie, _ = Put(trie, path, [Entry(value, insertions, key)])
                    order = [(key, path, insertions), *order]
                    table = Table(trie, order, Increment(size), Increment(insertions), removals, earliest)
                    return _Turned(table, insertions, size)

# Turns the latest insertions round, if their count ends in a nine for each digit of the size. That
# is once in more than `size` insertions, which pay for it.
task _Turned[K, V](table: Table[K, V], count: Nat, digits: Nat) -> Table[K, V]:
    match digits, count, table:
        case [], _, Table(trie, order, size, insertions, removals, earliest):
            return Table(trie, [], size, insertions, removals, earliest + Reverse(order))
        case [_, *digits], [9, *count], _:
            return _Turned(table, count, digits)
        case _:
            return table

# The table without the key, and its entry if it had one. Once most of the insertions are of keys
# that are gone, or the earliest have run out, those that stand are shared between the two lists.
task Remove[K, V](table: Table[K, V], path: List[Step]) -> (Table[K, V], List[Entry[K, V]]):
    match table:
        case Table(trie, order, size, insertions, removals, earliest):
            trie, old = Put(trie, path, [])
            match old, earliest:
                case [], _:
                    return table, old
                case [Entry(_, gone, _), *_], [(_, _, first), *later] if gone == first:
                    earliest = later if isEmpty(removals) else _FromStanding(trie, later)
                case _:
                    removals = Increment(removals)
            if not isEmpty(earliest) and removals < size:
                return Table(trie, order, Decrement(size), insertions, removals, earliest), old
            order = order + Reverse(earliest)
            order = order if isEmpty(removals) else _Standing(trie, order)
            order, earliest = _Shared(order, order, [])
            return Table(trie, order, Decrement(size), insertions, 0, earliest), old

# The later half of the insertions, and the earlier half turned round. `ahead` goes twice as fast.
task _Shared[T](order: List[T], ahead: List[T], passed: List[T]) -> (List[T], List[T]):
    match ahead:
        case [_, _, *ahead]: return _Shared(leftShift(order), ahead, [read(order), *passed])
        case _: return Reverse(passed), Reverse(order)

task _Standing[K, V](trie: Trie[Entry[K, V]], order: List[(K, Path, Nat)]) -> List[(K, Path, Nat)]:
    return [insertion for insertion in order if _Stands(trie, insertion)]

task _Stands[K, V](trie: Trie[Entry[K, V]], insertion: (K, Path, Nat)) -> Bool:
    match insertion:
        case (_, path, serial):
            match Find(trie, path):
                case [Entry(_, standing, _), *_]: return standing == serial
                case []: return false

# The last key or the first of a table that has some, and the table made ready to find the next.
task KeyAtEnd[K, V](table: Table[K, V], is_last: Bool) -> (Table[K, V], K):
    match table:
        case Table(trie, order, size, insertions, removals, earliest):
            if is_last:
                order, earliest = Onward(table, order, earliest)
            else:
                earliest, order = Onward(table, earliest, order)
            key = KeyOf(read(order if is_last else earliest))
            return Table(trie, order, size, insertions, removals, earliest), key

task KeyOf[K](insertion: (K, Path, Nat)) -> K:
    match insertion:
        case (key, _, _): return key

task FromStart[K, V](table: Table[K, V]) -> (List[(K, Path, Nat)], List[(K, Path, Nat)]):
    match table:
        case Table(_, order, _, _, _, earliest): return Onward(table, earliest, order)

# `near` from its first insertion that stands, or else `far` from its far end; and what is left.
task Onward[K, V](
    table: Table[K, V], near: List[(K, Path, Nat)], far: List[(K, Path, Nat)]
) -> (List[(K, Path, Nat)], List[(K, Path, Nat)]):
    match table:
        case Table(trie, _, _, _, removals, _):
            near = near if isEmpty(removals) else _FromStanding(trie, near)
            if isEmpty(near):
                return Reverse(far) if isEmpty(removals) else _FromStanding(trie, Reverse(far)), near
            return near, far

task _FromStanding[K, V](trie: Trie[Entry[K, V]], order: List[(K, Path, Nat)]) -> List[(K, Path, Nat)]:
    return order if isEmpty(order) or _Stands(trie, read(order)) else _FromStanding(trie, leftShift(order))

# All the insertions that stand, latest first, in two parts.
task _Order[K, V](table: Table[K, V]) -> List[List[(K, Path, Nat)]]:
    match table:
        case Table(_, order, _, _, [], earliest): return [order, Reverse(earliest)]
        case Table(trie, order, _, _, _, earliest): return [_Standing(trie, order + Reverse(earliest))]

task Keys[K, V](table: Table[K, V]) -> List[K]:
    keys: List[K] = []
    for part in _Order(table):
        for insertion in part:
            keys = [KeyOf(insertion), *keys]
    return keys

task Items[K, V](table: Table[K, V]) -> List[(K, V)]:
    items: List[(K, V)] = []
    for part in _Order(table):
        for insertion in part:
            match insertion:
                case (key, path, _): items = [(key, Value(Entries(table, path))), *items]
    return items

example Keys(Store(Store(Empty(), 'b', [1], 0), 'a', [0], 0)) == "ba"
