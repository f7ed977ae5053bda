# A `deque` is an array. This has what it does differently from a list.
import array, iterators, list, lists

task At[T](a: Array[T], i: Int) -> T:
    match Held(a, i):
        case [x, *_]: return x
        case []: raise IndexError("deque index out of range")

def put(queue, i, item):
    _ = At(queue, i)
    return Set(queue, i, item)

def delete(queue, i):
    _ = At(queue, i)
    return Delete(queue, i)

task PopRight[T](a: Array[T]) -> (Array[T], T):
    if not IsFilled(a):
        raise IndexError("pop from an empty deque")
    return PopLast(a)

def extended_left(queue, items):
    for item in items:
        queue = Prepend(queue, item)
    return queue

# It goes the shorter way round. A whole turn is made too, as a loop through the deque must notice it.
def rotated(queue, n=1):
    size = Size(queue)
    if size < 2:
        return queue
    if 0 < 2 * (n % size) <= size:
        for _ in range(n % size):
            queue, item = PopLast(queue)
            queue = Prepend(queue, item)
        return queue
    for _ in range(size - n % size):
        queue, item = PopFirst(queue)
        queue = Append(queue, item)
    return queue

# The cursor has a position, and where the elements were when the loop began.
def loop_start(queue):
    return 0, Extent(queue)

def loop_goes_on(queue, cursor):
    if cursor[1] != Extent(queue):
        raise RuntimeError("deque mutated during iteration")
    return cursor[0] < len(queue)

def loop_place(queue, cursor):
    return cursor[0], (cursor[0] + 1, cursor[1])

def bounded(iterable=[], maxlen=None):
    if maxlen is not None and maxlen < 0:
        raise ValueError("maxlen must be non-negative")
    made = deque(maxlen)
    made.extend(iterable)
    return made

# One with a `maxlen` is an object, as an array has no room for that.
class deque:
    def __init__(self, maxlen):
        self.maxlen, self.held = maxlen, FromList([])

    def append(self, item):
        self.held = Append(self.held, item)
        if self.maxlen is not None and Size(self.held) > self.maxlen:
            self.popleft()

    def appendleft(self, item):
        self.held = Prepend(self.held, item)
        if self.maxlen is not None and Size(self.held) > self.maxlen:
            self.pop()

    def extend(self, items):
        for item in items:
            self.append(item)

    def extendleft(self, items):
        for item in items:
            self.appendleft(item)

    def pop(self):
        self.held, item = PopRight(self.held)
        return item

    def popleft(self):
        self.held, item = PopFirst(self.held)
        return item

    def __iadd__(self, items):
        self.extend(items)
        return self

    def clear(self):
        self.held = FromList([])

    def rotate(self, n=1):
        self.held = rotated(self.held, n)

    def copy(self):
        return bounded(self, self.maxlen)

    def reverse(self):
        self.held = FromList(Reverse(self.held))

    def insert(self, i, item):
        if len(self) == self.maxlen:
            raise IndexError("deque already at its maximum size")
        items = [*self]
        self.held = FromList(items[:i] + [item] + items[i:])

    def remove(self, item):
        self.held = Delete(self.held, self.index(item))

    def index(self, item):
        if item not in self:
            raise ValueError(f"{item!r} is not in deque")
        return lists.index(self.held, item)

    def count(self, item):
        return lists.count(self.held, item)

    def __len__(self):
        return Size(self.held)

    def __getitem__(self, i):
        return At(self.held, i)

    def __setitem__(self, i, item):
        self.held = put(self.held, i, item)

    def __delitem__(self, i):
        self.held = delete(self.held, i)

    def __iter__(self):
        cursor = loop_start(self.held)
        while loop_goes_on(self.held, cursor):
            position, cursor = loop_place(self.held, cursor)
            yield At(self.held, position)

    def __eq__(self, other):
        return isinstance(other, collections.deque) and [*self] == [*other]

    def __repr__(self):
        return "deque(" + repr([*self]) + (")" if self.maxlen is None else f", maxlen={self.maxlen})")
