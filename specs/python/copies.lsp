# `deepcopy` of a value that holds objects, and `asdict` and `astuple`.
import table

# A container that is being copied claims to be this much longer, so that a second visit shows.
const _Mark = 1000000000

# The second copy is made only to take the marks off again.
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
