# Python's set: a table whose values do not matter.
import table

def set_of(items=[]):
    return union(Empty(), items)

def add(s, item):
    return Store(s, item, path_in(s, item), true)

def discard(s, item):
    s, _ = Remove(s, path_in(s, item))
    return s

def remove(s, item):
    s, entries = Remove(s, path_in(s, item))
    if isEmpty(entries):
        raise KeyError(item)
    return s

def pop(s):
    if not s:
        raise KeyError("pop from an empty set")
    least = read(ascending(s))
    return discard(s, least), least

def union(s, items):
    for item in unordered(items):
        s = add(s, item)
    return s

# Of two equal elements, Python keeps that of the smaller set.
def intersection(s, items):
    if isinstance(items, set | frozenset) and len(items) > len(s):
        return set_of([item for item in unordered(s) if item in items])
    return set_of([item for item in unordered(items) if item in s])

def difference(s, items):
    for item in unordered(items):
        s = discard(s, item)
    return s

def union_of(sets):
    return set_of([item for each in sets for item in each])

def intersection_of(sets):
    return set_of([item for item in sets[0] if all(item in each for each in sets)])

def symmetric_difference(s, items):
    return union(difference(s, items), difference(set_of(items), s))

def is_superset(s, items):
    return all(item in s for item in unordered(items))

def is_subset(s, items):
    return is_superset(set_of(items), s)

def is_proper_subset(a, b):
    return len(a) < len(b) and is_superset(b, a)

def is_proper_superset(a, b):
    return is_proper_subset(b, a)

def is_disjoint(s, items):
    return not any(item in s for item in unordered(items))

def same(a, b):
    return len(a) == len(b) and is_superset(a, b)

# Python promises no order for a set. Here it is ascending, with objects in the order of their
# creation, and `None` last.
def ascending(s):
    present, absent = [], []
    for item in unordered(s):
        if item is None:
            absent = [item]
        else:
            present = [item, *present]
    return (sorted(present) if isinstance(present, Ordered) else sorted(present, key=lambda item: _rank(item))) + absent

def _rank(value):
    if value is None:
        return 5, 0
    if isinstance(value, tuple):
        return 1, _ranks(value)
    if isinstance(value, str):
        return 2, value
    if isinstance(value, Object):
        return 3, serial(value)
    if isinstance(value, frozenset):
        return 4, [_rank(each) for each in value]
    return 0, value

def _ranks(values):
    return (_rank(values[0]),) + _ranks(values[1:]) if values else ()
