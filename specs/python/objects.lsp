# What Python gives a class: its defaults, and the methods of dataclasses, named tuples and enums.
import builtins, exceptions, lists

def text_of(self):
    return self.__str__() + "" if hasattr(self, "__str__") else representation(self)

def representation(self):
    if hasattr(self, "__repr__"):
        return self.__repr__() + ""
    unsupported("an object without `__repr__` prints its address")

def contains(self, wanted):
    return any((isinstance(item, Object) and item is wanted) or item == wanted for item in self)

def index_of(items, wanted):
    for position, item in enumerate(items):
        if (isinstance(item, Object) and item is wanted) or item == wanted:
            return position
    raise ValueError("sequence.index(x): x not in sequence")

def own_length(answer):
    if answer < 0:
        raise ValueError("__len__() should return >= 0")
    return AtLeastZero(answer)

def own_truth(answer):
    if not isinstance(answer, bool):
        raise type_error("`__bool__` has to give a `bool`")
    return answer

def is_same(self, other):
    return True if self is other else NotImplemented

def unhashable(self):
    unsupported("an object that has `__eq__` and no `__hash__` cannot be a key")

# `@dataclass` and `NamedTuple`

def with_fields(self):
    return qualified_name(self) + "(" + _named(field_names(self, "repr"), fields(self, "repr")) + ")"

def _named(names, values):
    if not names:
        return ""
    first = names[0] + "=" + repr(values[0])
    return first + ", " + _named(names[1:], values[1:]) if names[1:] else first

def compared_fields(self):
    return fields(self, "compare")

def same_fields(a, b):
    return compared_fields(a) == compared_fields(b) if type(b) is type(a) else NotImplemented

def fields_lt(a, b):
    return compared_fields(a) < compared_fields(b) if type(b) is type(a) else NotImplemented

def fields_le(a, b):
    return compared_fields(a) <= compared_fields(b) if type(b) is type(a) else NotImplemented

def fields_gt(a, b):
    return compared_fields(a) > compared_fields(b) if type(b) is type(a) else NotImplemented

def fields_ge(a, b):
    return compared_fields(a) >= compared_fields(b) if type(b) is type(a) else NotImplemented

def as_dict(self):
    return dict(zip(field_names(self, "init"), fields(self, "init")))

# `@total_ordering`. Python derives the other three from whichever one a class has.

def le_from_lt(a, b): return a.__lt__(b) or a == b
def gt_from_lt(a, b): return not a.__lt__(b) and a != b
def ge_from_lt(a, b): return not a.__lt__(b)
def lt_from_le(a, b): return a.__le__(b) and a != b
def gt_from_le(a, b): return not a.__le__(b)
def ge_from_le(a, b): return not a.__le__(b) or a == b
def lt_from_gt(a, b): return not a.__gt__(b) and a != b
def le_from_gt(a, b): return not a.__gt__(b)
def ge_from_gt(a, b): return a.__gt__(b) or a == b
def lt_from_ge(a, b): return not a.__ge__(b)
def le_from_ge(a, b): return not a.__ge__(b) or a == b
def gt_from_ge(a, b): return a.__ge__(b) and a != b

# `Enum`

def member(self, symbol, name, value):
    self._symbol_, self.name, self.value = symbol, name, value

def member_with_init(self, symbol, name, value):
    member(self, symbol, name, value)
    self._init_(*(value if isinstance(value, tuple) else (value,)))

def member_text(self):
    return type(self).__name__ + "." + self.name

def member_repr(self):
    return "<" + member_text(self) + ": " + repr(self.value) + ">"

def distinct_members(members):
    for i, each in enumerate(members):
        if any(other.value == each.value for other in members[:i]):
            fail "two members of an `Enum` turn out to have one value: write the values out"
    return members

def member_of_value(members, value):
    for each in members:
        if each is value or each.value == value:
            return each
    raise ValueError(f"{value!r} is not a valid {type(members[0]).__name__}")

# In a signature, an object is a record of its fields, and a member of an enum is a symbol.

def exported[T](value) -> T:
    return as_record(value)

def imported(value, classes):
    if value is None:
        return None
    if not isinstance(value, HoldsRecords):
        return value
    if isinstance(value, Record):
        cls, values = of_record(value, classes)
        if isinstance(values, tuple):
            return cls(*imported(values, classes))
        return next(each for each in cls.__members__.values() if each._symbol_ == value)
    if isinstance(value, dict):
        return {imported(key, classes): imported(item, classes) for key, item in value.items()}
    if isinstance(value, tuple):
        return (imported(value[0], classes),) + imported(value[1:], classes) if value else ()
    items = [imported(item, classes) for item in value]
    return set(items) if isinstance(value, set) else items

# `IntEnum`

def number_of(self): return self.value
def number_text(self): return str(self.value)
def number_truth(self): return self.value != 0
def number_eq(a, b): return a.value == b
def number_lt(a, b): return a.value < b
def number_le(a, b): return a.value <= b
def number_gt(a, b): return a.value > b
def number_ge(a, b): return a.value >= b
def number_add(a, b): return a.value + b
def number_sub(a, b): return a.value - b
def number_rsub(a, b): return b - a.value
def number_mul(a, b): return a.value * b
def number_mod(a, b): return a.value % b

# What `__getitem__` is given for `xs[a:b]`.
class slice:
    def __init__(self, start, stop, step):
        self.start, self.stop, self.step = start, stop, step

    def indices(self, length):
        return slice_ends(length, self.start, self.stop, self.step)

    def __repr__(self):
        return f"slice({self.start}, {self.stop}, {self.step})"

def slice_of(first, stop=Absent, step=None):
    return slice(None, first, None) if isinstance(stop, Omitted) else slice(first, stop, step)

def item_by(items, index):
    if isinstance(index, slice):
        return items[index.start : index.stop : index.step]
    return items[index.__index__()]

# A function that is given attributes, as in `wrapper.calls = 0`.
class function:
    def __init__(self, called):
        self._called_ = called

    def __call__(self, *arguments, **keywords):
        called = self._called_
        return called(*arguments, **keywords)

def with_attributes(called):
    return called if isinstance(called, Object) else function(called)

def no_attribute(owner, name):
    raise AttributeError(f"'{owner}' object has no attribute '{name}'")
