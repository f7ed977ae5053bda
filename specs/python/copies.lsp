# `deepcopy`, `asdict` and `astuple`.
import list, table

# A container that is being copied claims to be this much longer, so that a second visit shows.
const _Mark = 1000000000

# Where all the containers at one depth have one type, they are copied a depth at a time.
def nested_copy(value):
    return read(_copies([value]))

# One that occurs twice is copied once. Its mark says where its copy is.
def _copies(parts):
    if isEmpty(parts):
        return parts
    first = read(parts)
    if not isinstance(first, HoldsCells):
        return parts
    if not isinstance(first, Cell):
        return _with_copied_contents(parts)
    distinct, places = [], []
    for part in parts:
        if len(part) < _Mark:
            distinct.append(part)
            resize(part, len(distinct) * _Mark)
        places = [len(part) // _Mark - 1, *places]
    for place, part in enumerate(distinct, 1):
        resize(part, -place * _Mark)
    twins = _with_copied_contents([*distinct])
    return [twins[place] for place in Reverse(places)]

def _with_copied_contents(parts):
    contents = _copies([item for part in parts for item in (part.values() if isinstance(part, dict) else part)])
    backwards = []
    for part in parts:
        twin = twin_of(part)
        if not isinstance(part, set):
            for place in [*part] if isinstance(part, dict) else [*range(len(part))]:
                twin[place], contents = read(contents), leftShift(contents)
        backwards = [twin, *backwards]
    return Reverse(backwards)

# For any other value. The second copy is made only to take the marks off again.
def deep_copy(value):
    made = _copy(value, Memo(_Mark))
    _ = _copy(value, Memo(-_Mark))
    return made

class Memo:
    def __init__(self, mark):
        self.mark, self.twins = mark, Empty()

def _copy(value, memo):
    if value is None:
        return None
    if isinstance(value, Object):
        return _of_object(value, memo)
    if isinstance(value, Method):
        unsupported("`deepcopy` cannot copy a bound method")
    if isinstance(value, tuple):
        return (_copy(value[0], memo),) + _copy(value[1:], memo) if value else ()
    if not isinstance(value, list | deque | dict | set | frozenset):
        return value
    if not isinstance(value, Cell):
        return _refilled(value, memo)
    if memo.mark < 0:
        resize(value, memo.mark)
    if len(value) >= _Mark:
        fail "deepcopy cannot copy a value that holds one container twice"
    twin = twin_of(value)
    if memo.mark > 0:
        resize(value, memo.mark)
    return _refilled(twin, memo)

def _refilled(twin, memo):
    if isinstance(twin, frozenset):
        return frozenset([_copy(item, memo) for item in twin])
    if isinstance(twin, dict):
        pairs = [(_copy(key, memo), _copy(item, memo)) for key, item in twin.items()]
        twin.clear()
        for key, item in pairs:
            twin[key] = item
        return twin
    items = [_copy(item, memo) for item in twin]
    twin.clear()
    if isinstance(twin, set):
        twin.update(items)
    else:
        twin.extend(items)
    return twin

def _of_object(value, memo):
    if isinstance(value, Enum):
        return value
    if hasattr(value, "__deepcopy__"):
        unsupported("`deepcopy` does not call `__deepcopy__`")
    known = memo.twins.get(serial(value))
    if type(known) is type(value):
        return known
    twin, twins = twin_of(value), memo.twins
    twins[serial(value)] = twin
    memo.twins = twins
    return with_each_attribute(twin, lambda held: _copy(held, memo))

def as_dict(obj):
    return _unfolded(obj, lambda names, values: dict(zip(names, values)))

def as_tuple(obj):
    return _unfolded(obj, lambda names, values: values)

def _unfolded(value, make):
    if value is None:
        return None
    if isinstance(value, Dataclass):
        return make(field_names(value, "all"), _unfolded(fields(value, "all"), make))
    if isinstance(value, Object):
        return deepcopy(value)
    if isinstance(value, tuple):
        return (_unfolded(value[0], make),) + _unfolded(value[1:], make) if value else ()
    if isinstance(value, list):
        return [_unfolded(item, make) for item in value]
    if isinstance(value, dict):
        return {key: _unfolded(item, make) for key, item in value.items()}
    return deepcopy(value)
