# Iterators that are as lazy as Python's. Each is three closures, which share its state.
import builtins, exceptions, list

# The first moves on and says whether there was another element. The second gives that element, and
# the third what a generator has just returned.
enum Iterator[A, C, R] = Iterator(A, C, R)

def moves_on(iterator):
    match iterator:
        case Iterator(advance, _, _): return advance()

def current(iterator):
    match iterator:
        case Iterator(_, element, _): return element()

def returned(iterator):
    match iterator:
        case Iterator(_, _, result): return result()

# `step` gives a list of the next element, or an empty one.
def asking(step):
    held = []

    def advance():
        nonlocal held
        held = step()
        return not isEmpty(held)

    return Iterator(advance, lambda: read(held), lambda: None)

# The same, but `step` is not asked again once it has given none.
def stepping(step):
    held, is_over = [], false

    def advance():
        nonlocal held, is_over
        if not is_over:
            held = step()
            is_over = isEmpty(held)
        return not is_over

    return Iterator(advance, lambda: read(held), lambda: None)

# Only whoever first finds a generator at its end gets its result.
def returning(source, result):
    is_over, was_over = false, false

    def advance():
        nonlocal is_over, was_over
        was_over = is_over
        is_over = not moves_on(source)
        return not is_over

    return Iterator(advance, lambda: current(source), lambda: None if was_over else result())

def strictly_stepping(step):
    def guarded():
        try:
            return step()
        except StopIteration:
            raise RuntimeError("generator raised StopIteration")

    return stepping(guarded)

def drained(iterator):
    backwards = []
    for item in iterator:
        backwards = [item, *backwards]
    return Reverse(backwards)

# In a loop whose body may change what it goes through, the cursor is the iterator.
def start_of(items):
    return over(items)

def goes_on(items, cursor):
    return moves_on(cursor)

def place_of(items, cursor):
    return current(cursor), cursor

def item_at(items, place):
    return place

def has(iterator, wanted):
    for item in iterator:
        if item == wanted:
            return true
    return false

# It reads a container as that is at each step, so it sees changes.
def over(items):
    if isinstance(items, Iterator):
        return items
    if items is None:
        fail "`None` stands where a value is needed"
    if isinstance(items, Object):
        return _of_object(items)
    if isinstance(items, View):
        match items:
            case View(_, iterator, _): return iterator()
    cursor = loop_start(items)

    def step():
        nonlocal cursor
        if not loop_goes_on(items, cursor):
            return []
        place, cursor = loop_place(items, cursor)
        return [loop_item(items, place)]

    return stepping(step)

# What `iter` gives. For an object that may be the object itself.
def own(items):
    return items.__iter__() if isinstance(items, Object) and hasattr(items, "__iter__") else over(items)

def _of_object(items):
    if not hasattr(items, "__iter__"):
        return over([*items]) if isinstance(items, tuple) else _by_position(items)
    source = items.__iter__()
    if isinstance(source, Object):
        return _by_next(source)
    if not isinstance(source, Iterator):
        raise type_error("`__iter__` has to give an iterator")
    return source

def _by_next(source):
    def step():
        try:
            return [source.__next__()]
        except StopIteration:
            return []

    return asking(step)

def _by_position(items):
    position = 0
    while true:
        try:
            item = items.__getitem__(position)
        except IndexError:
            return
        yield item
        position += 1

def _by_position_down(items, length):
    for position in reversed(range(length)):
        try:
            item = items[position]
        except IndexError:
            return
        yield item

def backwards(items):
    if isinstance(items, dict):
        return over(reversed(items))
    if isinstance(items, Object):
        return _by_position_down(items, len(items))
    left = len(items)

    def step():
        nonlocal left
        if not 0 < left <= len(items):
            return []
        left -= 1
        return [items[left]]

    return stepping(step)

def values(d):
    return mapped(lambda key: d[key], d)

def pairs(d):
    return mapped(lambda key: (key, d[key]), d)

def values_backwards(d):
    return mapped(lambda key: d[key], backwards(d))

def pairs_backwards(d):
    return mapped(lambda key: (key, d[key]), backwards(d))

def elements(counter):
    return flattened(mapped(lambda key: [key] * counter[key], counter))

def mapped(function, items):
    source = over(items)
    return asking(lambda: [function(current(source))] if moves_on(source) else [])

def filtered(test, items):
    source = over(items)

    def step():
        for item in source:
            if test(item):
                return [item]
        return []

    return asking(step)

def until(function, sentinel):
    while (item := function()) != sentinel:
        yield item

def until_stop(source):
    def advance():
        try:
            return moves_on(source)
        except StopIteration:
            return false

    return Iterator(advance, lambda: current(source), lambda: None)

# A generator is over once it has raised, and cannot be drawn on from inside itself.
def closing(source):
    is_over, is_running = false, false

    def advance():
        nonlocal is_over, is_running
        if is_running:
            raise ValueError("generator already executing")
        if is_over:
            return false
        is_over, is_running = true, true
        try:
            is_over = not moves_on(source)
        except StopIteration:
            raise RuntimeError("generator raised StopIteration")
        finally:
            is_running = false
        return not is_over

    return Iterator(advance, lambda: current(source), lambda: None)

def has_all(members, items):
    return all(item in members for item in items)

def has_none(members, items):
    return not any(item in members for item in items)

# CPython stops once it has found all the members.
def common(members, items):
    found = set()
    for item in items:
        if item in members:
            found.add(item)
            if len(found) == len(members):
                break
    return found

def flattened(groups):
    for group in groups:
        yield from group

def numbered(items, start=0):
    source = over(items)

    def step():
        nonlocal start
        if not moves_on(source):
            return []
        start += 1
        return [(start - 1, current(source))]

    return asking(step)

def zipped(xs, ys, strict=false, before=1):
    first, second = over(xs), over(ys)

    def step():
        has_first = moves_on(first)
        x = [current(first)] if has_first else []
        has_second = (has_first or strict) and moves_on(second)
        if strict and has_first != has_second:
            Uneven(before, has_first)
        return [(read(x), current(second))] if has_second else []

    return stepping(step)

def columns(rows, strict=false):
    sources = [over(row) for row in rows]

    def step():
        column = []
        for source in sources:
            if not moves_on(source):
                if strict and column:
                    Uneven(len(column), true)
                for before, other in enumerate(leftShift(sources) if strict else []):
                    if moves_on(other):
                        Uneven(before + 1, false)
                return []
            column = [current(source), *column]
        return [tuple(Reverse(column))] if sources else []

    return stepping(step)

def chained(xs, ys=[]):
    yield from xs
    yield from ys

def accumulated(items, func=None, initial=None):
    total = []
    if initial is not None:
        total = [initial]
        yield initial
    for item in items:
        total = [item if isEmpty(total) else read(total) + item if func is None else func(read(total), item)]
        yield read(total)

def neighbours(items):
    last = []
    for item in items:
        before, last = last, [item]
        if not isEmpty(before):
            yield read(before), item

# `d.keys()` and the like, kept in a name. Its closures give a list and an iterator of what the dict holds.
enum View[L, I, P] = View(L, I, P)
enum Part = OfKeys | OfValues | OfItems | OfOrderedKeys | OfOrderedValues | OfOrderedItems

def keys_view(d):
    return View(lambda: d.keys(), lambda: over(d), OfOrderedKeys if isinstance(d, OrderedDict) else OfKeys)

def values_view(d):
    return View(lambda: d.values(), lambda: values(d), OfOrderedValues if isinstance(d, OrderedDict) else OfValues)

def items_view(d):
    return View(lambda: d.items(), lambda: pairs(d), OfOrderedItems if isinstance(d, OrderedDict) else OfItems)

def listed(view):
    match view:
        case View(contents, _, _): return contents()

def view_name(view):
    match view:
        case View(_, _, OfKeys): return "dict_keys"
        case View(_, _, OfValues): return "dict_values"
        case View(_, _, OfItems): return "dict_items"
        case View(_, _, OfOrderedKeys): return "odict_keys"
        case View(_, _, OfOrderedValues): return "odict_values"
        case View(_, _, OfOrderedItems): return "odict_items"

def as_set(view):
    if not isinstance(view, View):
        return view if isinstance(view, set | frozenset) else set(view)
    if view_name(view) in ["dict_values", "odict_values"]:
        fail "the values of a dict are no set: put `list(...)` or `set(...)` around them"
    return set(view)
