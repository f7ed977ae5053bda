# Python's set: a table whose values do not matter.
import table

def set_of(items=[]):
    return union(Empty(), items)

def add(s, item):
    return Store(s, item, path_of(item), true)

def discard(s, item):
    s, _ = Remove(s, path_of(item))
    return s

def remove(s, item):
    s, entries = Remove(s, path_of(item))
    if isEmpty(entries):
        fail "the set has no such element"
    return s

def union(s, items):
    for item in unordered(items):
        s = add(s, item)
    return s

def intersection(s, items):
    return set_of([item for item in unordered(items) if item in s])

def difference(s, items):
    for item in unordered(items):
        s = discard(s, item)
    return s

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

# Python promises no order for a set. Here it is ascending, with `None` last.
def ascending(s):
    present, absent = [], []
    for item in unordered(s):
        if item is None:
            absent = [item]
        else:
            present = [item, *present]
    return sorted(present) + absent
