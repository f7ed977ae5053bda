# Python's dict, OrderedDict and Counter.
import builtins, exceptions, table

def of_pairs(pairs):
    d = Empty()
    for key, value in pairs:
        d[key] = value
    return d

def dict_of(source=[]):
    return updated(Empty(), source)

# For `f(**d)`.
def only_keywords(d, names):
    if any(key not in names for key in d):
        raise type_error("a keyword is for no parameter")
    return true

def keyword(d, name):
    if name not in d:
        raise type_error("an argument is missing")
    return d[name]

# For `**rest` in a pattern.
def others(d, keys):
    return {key: d[key] for key in d if key not in keys}

def from_keys(keys, value=None):
    return {key: value for key in keys}

def contains(d, key):
    return not isEmpty(Entries(d, path_in(d, key)))

def item(d, key):
    match Entries(d, path_in(d, key)):
        case [Entry(value, _, _), *_]: return value
        case []: raise KeyError(key)

def get(d, key, default=None):
    entries = Entries(d, path_in(d, key))
    return default if isEmpty(entries) else Value(entries)

def put(d, key, value):
    return Store(d, key, path_in(d, key), value)

def put_default(d, key, default=None):
    entries = Entries(d, path_in(d, key))
    if isEmpty(entries):
        return put(d, key, default), default
    return d, Value(entries)

def pop(d, key, default=Absent):
    d, entries = Remove(d, path_in(d, key))
    if isinstance(default, Omitted):
        match entries:
            case [Entry(value, _, _), *_]: return d, value
            case []: raise KeyError(key)
    return d, default if isEmpty(entries) else Value(entries)

def delete(d, key):
    return pop(d, key)[0]

def pop_last(d, last=true):
    if not d:
        if isinstance(d, OrderedDict):
            raise KeyError("dictionary is empty")
        raise KeyError("popitem(): dictionary is empty")
    d, key = KeyAtEnd(d, bool(last))
    d, value = pop(d, key)
    return d, (key, value)

def cleared(d):
    return Empty()

# A pattern asks an object by its `get`.
def matched(d, key):
    return d.get(key) if isinstance(d, Object) else d[key]

def updated(d, source):
    # CPython reads a dict directly, unless its class has its own `__iter__`.
    if isinstance(source, Object) and isinstance(source, dict) and not hasattr(source, "_own_iter_"):
        return updated(d, source._held_)
    if isinstance(source, Object) and hasattr(source, "keys"):
        return updated(d, [(key, source[key]) for key in source.keys()])
    for key, value in Items(source) if isinstance(source, dict) else source:
        d[key] = value
    return d

def values(d):
    return [value for _, value in Items(d)]

def same(a, b):
    return len(a) == len(b) and all(key in b and value == b[key] for key, value in Items(a))

def same_in_order(a, b):
    return same(a, b) and (not isinstance(b, OrderedDict) or Keys(a) == Keys(b))

def moved_to_end(d, key, last=true):
    d, value = pop(d, key)
    return put(d, key, value) if last else updated(OrderedDict([(key, value)]), d)

# The cursor has what is next, the version that the loop began with, and a dict's later insertions.
def loop_start(d):
    if isinstance(d, set | frozenset):
        return [*d], Version(d)
    near, far = FromStart(d)
    return near, Version(d), far

def loop_goes_on(d, cursor):
    if cursor[1] != Version(d):
        if isinstance(d, OrderedDict):
            if isEmpty(cursor[0]):
                return false
            raise RuntimeError("OrderedDict mutated during iteration")
        if cursor[1][0] == len(d):
            fail "the keys changed while a loop went through them"
        if isinstance(d, set):
            raise RuntimeError("Set changed size during iteration")
        raise RuntimeError("dictionary changed size during iteration")
    return not isEmpty(cursor[0])

def loop_place(d, cursor):
    if isinstance(d, set | frozenset):
        return read(cursor[0]), (leftShift(cursor[0]), cursor[1])
    near, far = Onward(d, leftShift(cursor[0]), cursor[2])
    return KeyOf(read(cursor[0])), (near, cursor[1], far)

def loop_item(d, key):
    return key

def counter_of(source=[]):
    return counted(Empty(), source)

def count_of(counter, key):
    return get(counter, key, 0)

def counted(counter, source, sign=1):
    if isinstance(source, Object) and isinstance(source, Mapping):
        return counted(counter, dict_of(source), sign)
    if isinstance(source, dict):
        for key, count in Items(source):
            counter[key] = get(counter, key, 0) + sign * count
    elif source is not None:
        for key in source:
            counter[key] = get(counter, key, 0) + sign
    return counter

def uncounted(counter, source):
    return counted(counter, source, -1)

def forget(counter, key):
    return pop(counter, key, 0)[0]

def positive(counter):
    return {key: count for key, count in Items(counter) if count > 0}

def counter_sum(a, b):
    return positive(counted(a, b))

def counter_difference(a, b):
    return positive(uncounted(a, b))

def counter_negated(counter):
    return positive(uncounted(Empty(), counter))

def counter_union(a, b):
    return positive({key: max(count_of(a, key), count_of(b, key)) for key in [*a, *b]})

def counter_intersection(a, b):
    return positive({key: min(count, count_of(b, key)) for key, count in Items(a)})

def counts_at_most(a, b):
    return not counter_difference(a, b)

def counts_at_least(a, b):
    return counts_at_most(b, a)

def counts_below(a, b):
    return counts_at_most(a, b) and not counts_at_most(b, a)

def counts_above(a, b):
    return counts_below(b, a)

def elements(counter):
    return [key for key, count in Items(counter) for _ in range(count)]

def same_counts(a, b):
    if isinstance(b, Counter):
        return not any(values(uncounted(a, b)))
    return same(a, b)

def most_common(counter, n=None):
    items = sorted(Items(counter), key=lambda item: item[1], reverse=true)
    return items if n is None else items[: max(n, 0)]

def total(counter):
    return sum(values(counter))

# Reading a `defaultdict`. Here `d` is the cell, which is overwritten.
def item_or_default(d, key, factory):
    entries = Entries(d, path_in(d, key))
    if not isEmpty(entries):
        return Value(entries)
    value = factory()
    d[key] = value
    return value
