# `collections.ChainMap`. Its maps are the caller's own, so it sees their changes.
import iterators

def of_maps(*maps):
    return ChainMap(maps)

class ChainMap:
    def __init__(self, maps):
        self._maps = maps

    def new_child(self, m):
        return ChainMap((m, *self._maps))

    @property
    def parents(self):
        return ChainMap(self._maps[1:])

    @property
    def maps(self):
        unsupported("the list of a `ChainMap`'s maps is not kept")

    def __getitem__(self, key):
        for each in self._maps:
            if key in each or isinstance(each, defaultdict | Counter):
                return each[key]
        raise KeyError(key)

    def __setitem__(self, key, value):
        first = self._maps[0]
        first[key] = value

    def __delitem__(self, key):
        first = self._maps[0]
        if key not in first:
            raise KeyError(f"Key not found in the first mapping: {key!r}")
        del first[key]

    def __copy__(self):
        unsupported("a `ChainMap` cannot be copied")

    def __contains__(self, key): return any(key in each for each in self._maps)
    def __len__(self): return len(self.keys())
    def __iter__(self): return over(self.keys())
    def __eq__(self, other): return dict(self.items()) == other
    def __repr__(self): return "ChainMap(" + ", ".join([repr(each) for each in self._maps]) + ")"
    def get(self, key, default=None): return self[key] if key in self else default
    def keys(self): return list({key: 0 for each in reversed(self._maps) for key in each})
    def values(self): return [self[key] for key in self.keys()]
    def items(self): return [(key, self[key]) for key in self.keys()]
