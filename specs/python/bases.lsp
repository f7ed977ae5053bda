# What a class inherits from a container, or from an interface of `collections.abc`.
# Each has Python's name and an underscore. The constructor puts an empty container in `_held_`.
import builtins, iterators

class Iterator_(ABC):
    @abstractmethod
    def __next__(self): pass

    def __iter__(self): return self

class Sequence_(ABC):
    @abstractmethod
    def __getitem__(self, i): pass

    @abstractmethod
    def __len__(self): pass

    def __iter__(self):
        i = 0
        while True:
            try:
                item = self[i]
            except IndexError:
                return
            yield item
            i += 1

    def __reversed__(self): return (self[i] for i in reversed(range(len(self))))
    def count(self, value): return [*self].count(value)

    def index(self, value):
        for i, item in enumerate(self):
            if item == value:
                return i
        raise ValueError()

# The views of a `Mapping` go through its own methods.
class _MappingView:
    def __init__(self, mapping): self.mapping = mapping
    def __len__(self): return len(self.mapping)
    def __eq__(self, other): unsupported("put `list(...)` or `set(...)` around the view of a `Mapping`")

class _Keys(_MappingView):
    def __iter__(self): return over(self.mapping)
    def __contains__(self, key): return key in self.mapping

class _Values(_MappingView):
    def __iter__(self): return values(self.mapping)

class _Items(_MappingView):
    def __iter__(self): return pairs(self.mapping)

    def __contains__(self, item):
        key, value = item
        try:
            return self.mapping[key] == value
        except KeyError:
            return False

class Mapping_(ABC):
    @abstractmethod
    def __getitem__(self, key): pass

    @abstractmethod
    def __iter__(self): pass

    @abstractmethod
    def __len__(self): pass

    def get(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            return default

    def __contains__(self, key):
        try:
            _ = self[key]
        except KeyError:
            return False
        return True

    def __eq__(self, other):
        return dict(self.items()) == dict(other.items()) if isinstance(other, Mapping) else NotImplemented

    def keys(self): return _Keys(self)
    def values(self): return _Values(self)
    def items(self): return _Items(self)

class MutableMapping_(Mapping_):
    @abstractmethod
    def __setitem__(self, key, value): pass

    @abstractmethod
    def __delitem__(self, key): pass

    def pop(self, key, default=Absent):
        try:
            value = self[key]
        except KeyError:
            if isinstance(default, Omitted):
                raise
            return default
        del self[key]
        return value

    def popitem(self):
        for key in self:
            return key, self.pop(key)
        raise KeyError()

    def clear(self):
        try:
            while True:
                _ = self.popitem()
        except KeyError:
            pass

    def update(self, source=(), **named):
        for key, value in _pairs(source):
            self[key] = value
        for key, value in named.items():
            self[key] = value

    def setdefault(self, key, default=None):
        try:
            return self[key]
        except KeyError:
            self[key] = default
        return default

def _pairs(source):
    if isinstance(source, dict) or (isinstance(source, Object) and hasattr(source, "keys")):
        return over([*dict(source).items()])
    return over(source)

# As in CPython, a method of a container does not call those that a subclass overrides.
class Container:
    def __len__(self): return len(self._held_)
    def __contains__(self, item): return item in self._held_
    def __iter__(self): return over(self._held_)
    def __reversed__(self): return backwards(self._held_)
    def __repr__(self): return repr(self._held_)
    def __eq__(self, other): return self._held_ == _held(other)
    def __ne__(self, other): return self._held_ != _held(other)
    def __delitem__(self, key): del self._held_[key]
    def __setitem__(self, key, value): self._held_[key] = value
    def __copy__(self): unsupported("`copy` cannot take a class that inherits from a container")
    def clear(self): self._held_.clear()
    def copy(self): return self._held_.copy()

def _held(value):
    return value._held_ if isinstance(value, Container) else value

class list_(Container):
    def __init__(self, items=()):
        self._held_.clear()
        list_.extend(self, items)

    def __getitem__(self, i): return self._held_[i]
    def __add__(self, other): return self._held_ + _held(other)
    def __radd__(self, other): return other + self._held_
    def __mul__(self, n): return self._held_ * n
    def __lt__(self, other): return self._held_ < _held(other)
    def __le__(self, other): return self._held_ <= _held(other)
    def __gt__(self, other): return self._held_ > _held(other)
    def __ge__(self, other): return self._held_ >= _held(other)
    def append(self, item): self._held_.append(item)
    def count(self, item): return self._held_.count(item)
    def index(self, *arguments): return self._held_.index(*arguments)
    def insert(self, i, item): self._held_.insert(i, item)
    def pop(self, i=-1): return self._held_.pop(i)
    def remove(self, item): self._held_.remove(item)
    def reverse(self): self._held_.reverse()
    def sort(self, key=None, reverse=False): self._held_.sort(key=key, reverse=reverse)

    def extend(self, items):
        for item in over([*self._held_]) if items is self else over(items):
            self._held_.append(item)

    def __iadd__(self, items):
        list_.extend(self, items)
        return self

class dict_(Container):
    def __init__(self, source=(), **named): dict_.update(self, source, **named)
    def get(self, key, default=None): return self._held_.get(key, default)
    def keys(self): return keys_view(self._held_)
    def values(self): return values_view(self._held_)
    def items(self): return items_view(self._held_)
    def pop(self, key, default=Absent): return self._held_.pop(key, default)
    def popitem(self): return self._held_.popitem()
    def setdefault(self, key, default=None): return self._held_.setdefault(key, default)

    def __getitem__(self, key):
        if hasattr(self, "__missing__") and key not in self._held_:
            return self.__missing__(key)
        return self._held_[key]

    def update(self, source=(), **named):
        for key, value in _pairs(source):
            self._held_[key] = value
        self._held_.update(named)

# This one does call them.
class OrderedDict_(dict_):
    def __init__(self, source=(), **named): MutableMapping_.update(self, source, **named)
    def _own_iter_(self): pass
    def __repr__(self): return type(self).__name__ + (f"({[*self.items()]})" if self._held_ else "()")
    def copy(self): unsupported("`copy` cannot take a class that inherits from `OrderedDict`")
    def move_to_end(self, key, last=True): self._held_.move_to_end(key, last)
    def popitem(self, last=True): return self._held_.popitem(last)
    def update(self, source=(), **named): MutableMapping_.update(self, source, **named)

    def setdefault(self, key, default=None):
        if key in self:
            return self[key]
        self[key] = default
        return default
