# The iterators of `itertools` and `heapq` that are always lazy, as they may be endless.
import array, iterators, list

def count(start=0, step=1):
    start += 0
    while true:
        yield start
        start = start + step

def cycle(iterable):
    backwards = []
    for item in iterable:
        yield item
        backwards = [item, *backwards]
    while backwards:
        yield from Reverse(backwards)

def repeat(object, times=None):
    made = 0
    while times is None or made < times:
        yield object
        made += 1

def first_of(iterable, stop):
    return sliced(iterable, 0, stop)

def sliced(iterable, start, stop, step=None):
    if stop is not None and stop < 0:
        raise ValueError("Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    if start is not None and start < 0:
        raise ValueError("Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize.")
    if step is not None and step < 1:
        raise ValueError("Step for islice() must be a positive integer or None.")
    return _sliced(over(iterable), 0 if start is None else start, stop, 1 if step is None else step)

def _sliced(source, wanted, stop, step):
    position, end = 0, None if stop is None else max(wanted, stop)
    while (end is None or position < end) and moves_on(source):
        if position == wanted and (stop is None or position < stop):
            yield current(source)
            wanted += step
        position += 1

def taken_while(predicate, iterable):
    for item in iterable:
        if not predicate(item):
            return
        yield item

def dropped_while(predicate, iterable):
    is_dropping = true
    for item in iterable:
        if not (is_dropping and predicate(item)):
            is_dropping = false
            yield item

def failing(predicate, iterable):
    return filtered(lambda item: not (item if predicate is None else predicate(item)), iterable)

def compressed(data, selectors):
    for item, selector in zipped(data, selectors):
        if selector:
            yield item

def star_mapped(function, iterable):
    return mapped(lambda row: function(*row), iterable)

def grouped(iterable, key=None):
    # `ahead` has the next item with its key, once that has been read.
    source, ahead, number = over(iterable), [], 0

    def has_more():
        nonlocal ahead
        if isEmpty(ahead) and moves_on(source):
            item = current(source)
            ahead = [(item if key is None else key(item), item)]
        return not isEmpty(ahead)

    def members(shared, own_number):
        nonlocal ahead
        while own_number == number and has_more() and read(ahead)[0] == shared:
            item, ahead = read(ahead)[1], []
            yield item

    while has_more():
        shared = read(ahead)[0]
        yield shared, members(shared, number)
        number += 1
        while has_more() and read(ahead)[0] == shared:
            ahead = []

def tee(iterable, n=2):
    if n < 0:
        raise ValueError("n must be >= 0")
    source, seen = over(iterable), FromList([])

    def reader():
        nonlocal seen
        position = 0
        while position < Size(seen) or moves_on(source):
            if position == Size(seen):
                seen = Append(seen, current(source))
            yield Get(seen, position)
            position += 1

    return tuple([reader() for _ in range(n)])

def zipped_longest(iterables, fillvalue=None):
    sources = _iterators(iterables)
    while true:
        row, has_any = _next_row(sources, fillvalue)
        if not has_any:
            return
        yield row

def _iterators(iterables):
    return (over(iterables[0]),) + _iterators(iterables[1:]) if iterables else ()

def _next_row(sources, default):
    if not sources:
        return (), false
    has_one = moves_on(sources[0])
    item = current(sources[0]) if has_one else default
    rest, has_any = _next_row(sources[1:], default)
    return (item,) + rest, has_one or has_any

def merged(iterables, key=None, reverse=false):
    heads = [head for source in [*_iterators(iterables)] for head in _head(source, key)]
    while heads:
        best = 0
        for n, head in enumerate(heads):
            if (heads[best][0] < head[0] if reverse else head[0] < heads[best][0]):
                best = n
        _, item, source = heads[best]
        yield item
        heads = heads[:best] + _head(source, key) + heads[best + 1 :]

def _head(source, key):
    if not moves_on(source):
        return []
    item = current(source)
    return [(item if key is None else key(item), item, source)]
