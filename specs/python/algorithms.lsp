# Python's `heapq`, `bisect`, `itertools` and `functools.reduce`. A heap is a list that a spec can
# see, so each element has to end up where CPython puts it.
import builtins, list, sequence

# Puts `item` at `place` or above it, though not above `top`.
def _risen(heap, top, place, item):
    while place > top:
        parent = (place - 1) // 2
        if not item < heap[parent]:
            break
        heap[place], place = heap[parent], parent
    heap[place] = item
    return heap

# The gap at `top` sinks along the lesser children to a leaf, and `item` rises from there.
def _sunk(heap, top, item):
    place = top
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], place = heap[child], child
    return _risen(heap, top, place, item)

def heap_push(heap, item):
    heap.append(item)
    return _risen(heap, 0, len(heap) - 1, item)

def heap_pop(heap):
    last = heap.pop()
    return heap_replace(heap, last) if heap else (heap, last)

def heap_replace(heap, item):
    least = heap[0]
    return _sunk(heap, 0, item), least

def heap_push_pop(heap, item):
    return heap_replace(heap, item) if heap and heap[0] < item else (heap, item)

def heapified(heap):
    for top in reversed(range(len(heap) // 2)):
        heap = _sunk(heap, top, heap[top])
    return heap

def smallest(n, items, key=None):
    return sorted(items, key=key)[:n] if n > 0 else []

def largest(n, items, key=None):
    return sorted(items, key=key, reverse=true)[:n] if n > 0 else []

def _bisected(xs, low, high, is_before):
    if low < 0:
        fail "a search cannot start below zero"
    # CPython marks a bound that was left out with -1.
    high = len(xs) if high is None or high == -1 else high
    while low < high:
        middle = (low + high) // 2
        if is_before(xs[middle]):
            low = middle + 1
        else:
            high = middle
    return low

def bisect_left(xs, item, lo=0, hi=None):
    return _bisected(xs, lo, hi, lambda x: x < item)

def bisect_right(xs, item, lo=0, hi=None):
    return _bisected(xs, lo, hi, lambda x: not item < x)

def inserted_left(xs, item):
    xs.insert(bisect_left(xs, item), item)
    return xs

def inserted_right(xs, item):
    xs.insert(bisect_right(xs, item), item)
    return xs

def reduced(function, items, initial=Absent):
    items = [*items]
    if isinstance(initial, Omitted):
        initial, items = read(items), leftShift(items)
    for item in items:
        initial = function(initial, item)
    return initial

def accumulated(items, func=None):
    totals = []
    for item in items:
        if not isEmpty(totals):
            item = read(totals) + item if func is None else func(read(totals), item)
        totals = [item, *totals]
    return Reverse(totals)

def neighbours(items):
    return zipped(items, [*items][1:])

def chained(xs, ys):
    return [*xs, *ys]

def pairs(xs, ys):
    return [(x, y) for x in xs for y in ys]

def powers(items, repeat):
    if repeat <= 0:
        if repeat != 0:
            fail "a count cannot be below zero"
        return [tuple([])]
    rests = powers(items, repeat - 1)
    return [tuple([item, *rest]) for item in items for rest in rests]

def combinations(items, r):
    items = [*items]
    if r < 0:
        fail "a count cannot be below zero"
    spare = Length(items) - r
    return [] if spare < 0 else _chosen(items, r, spare)

# `spare` items are left out. Counting them avoids the choices that would run out of items.
def _chosen(items, r, spare):
    if r == 0 or spare == 0:
        return [tuple([] if r == 0 else items)]
    with_first = [tuple([read(items), *rest]) for rest in _chosen(leftShift(items), r - 1, spare)]
    return with_first + _chosen(leftShift(items), r, spare - 1)

def permutations(items, r=None):
    items = [*items]
    if r is not None and r < 0:
        fail "a count cannot be below zero"
    return [] if r is not None and r > Length(items) else _arranged(items, r)

def _arranged(items, r):
    if (isEmpty(items) if r is None else r == 0):
        return [tuple([])]
    return [
        tuple([item, *rest])
        for i, item in enumerate(items)
        for rest in _arranged(items[:i] + items[i + 1 :], None if r is None else r - 1)
    ]
