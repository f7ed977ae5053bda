# What dicts and sets are held in: a trie that is walked by a spelling of the key, and a list of the
# keys in the order of their insertion.
import digits, divide, int, list, numbers, ratio, trie, trie_writes

# Each insertion has a serial number, which tells a key that was removed from one put in again.
enum Entry[K, V] = Entry(V, Nat, K)
enum Insertion[K] = Insertion(K, List[Step], Nat)

# The entries; the insertions, latest first; how many keys, insertions and removals there are; and
# the insertions before all those, earliest first. The two lists make a queue, for `popitem`.
enum Table[K, V] = Table(Trie[Entry[K, V]], List[Insertion[K]], Nat, Nat, Nat, List[Insertion[K]])

# Equal keys have one path, whatever their types. No others have it, unless they define `__eq__`.
def path_of(key) -> List[Step]:
    if key is None:
        return [11, 0]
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
                    order = [Insertion(key, path, insertions), *order]
                    return Table(trie, order, Increment(size), Increment(insertions), removals, earliest)

# The table without the key, and its entry if it had one. Once most of the insertions are of keys
# that are gone, those are dropped.
task Remove[K, V](table: Table[K, V], path: List[Step]) -> (Table[K, V], List[Entry[K, V]]):
    match table:
        case Table(trie, order, size, insertions, removals, earliest):
            trie, old = Put(trie, path, [])
            if isEmpty(old):
                return table, old
            if removals < size:
                return Table(trie, order, Decrement(size), insertions, Increment(removals), earliest), old
            order, earliest = _Standing(trie, order), _Standing(trie, earliest)
            return Table(trie, order, Decrement(size), insertions, 0, earliest), old

task _Standing[K, V](trie: Trie[Entry[K, V]], order: List[Insertion[K]]) -> List[Insertion[K]]:
    return [insertion for insertion in order if _Stands(trie, insertion)]

task _Stands[K, V](trie: Trie[Entry[K, V]], insertion: Insertion[K]) -> Bool:
    match insertion:
        case Insertion(_, path, serial):
            match Find(trie, path):
                case [Entry(_, standing, _), *_]: return standing == serial
                case []: return false

task _Order[K, V](table: Table[K, V]) -> List[Insertion[K]]:
    match table:
        case Table(_, order, _, _, [], []): return order
        case Table(trie, order, _, _, _, []): return _Standing(trie, order)
        case Table(trie, order, _, _, _, earliest): return _Standing(trie, order + Reverse(earliest))

# The last key or the first of a table that has some, and the table made ready to find the next.
task KeyAtEnd[K, V](table: Table[K, V], is_last: Bool) -> (Table[K, V], K):
    match table:
        case Table(trie, order, size, insertions, removals, earliest):
            if is_last:
                key, order, earliest = _Front(trie, order, earliest)
            else:
                key, earliest, order = _Front(trie, earliest, order)
            return Table(trie, order, size, insertions, removals, earliest), key

# The first key that stands in `near`, or else from the far end of `far`; and what is left of both.
task _Front[K, V](
    trie: Trie[Entry[K, V]], near: List[Insertion[K]], far: List[Insertion[K]]
) -> (K, List[Insertion[K]], List[Insertion[K]]):
    near = _FromStanding(trie, near)
    if isEmpty(near):
        near, far = _FromStanding(trie, Reverse(far)), near
    match read(near):
        case Insertion(key, _, _): return key, near, far

task _FromStanding[K, V](trie: Trie[Entry[K, V]], order: List[Insertion[K]]) -> List[Insertion[K]]:
    return order if isEmpty(order) or _Stands(trie, read(order)) else _FromStanding(trie, leftShift(order))

task Keys[K, V](table: Table[K, V]) -> List[K]:
    keys: List[K] = []
    for insertion in _Order(table):
        match insertion:
            case Insertion(key, _, _): keys = [key, *keys]
    return keys

task Items[K, V](table: Table[K, V]) -> List[(K, V)]:
    items: List[(K, V)] = []
    for insertion in _Order(table):
        match insertion:
            case Insertion(key, path, _): items = [(key, Value(Entries(table, path))), *items]
    return items

example Keys(Store(Store(Empty(), 'b', [1], 0), 'a', [0], 0)) == "ba"
