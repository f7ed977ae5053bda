# Whether two containers are one. The machine compares nothing, so this changes the size that one
# claims to have, looks whether the other's has changed too, and changes it back.
import arithmetic, array, int, ratio, table

task ArrayResized[T](a: Array[T], by: Int) -> Array[T]:
    match a:
        case Array(trie, first, size): return Array(trie, first, ToNat(size + by))

task TableResized[K, V](t: Table[K, V], by: Int) -> Table[K, V]:
    match t:
        case Table(trie, order, size, insertions, removals, earliest):
            return Table(trie, order, ToNat(size + by), insertions, removals, earliest)

def is_same(a, b):
    size = len(b)
    resize(a, 1)
    has_grown = len(b) != size
    resize(a, -1)
    return has_grown

# Python promises only that no two objects have the same.
def id_of(value):
    if value is None:
        return 1_000_000_000
    if not isinstance(value, Object):
        unsupported("only an object of a class has an `id` here")
    return serial(value) + 1_000_000_000

# CPython takes the float's own value modulo 2 ** 61 - 1, where halving is a rotation of the bits.
task HashOfFloat(r: Ratio) -> Int:
    held = AsFloat(abs(r))
    size = Numerator(held) * 2 ** ((1 - BitLength(Denominator(held))) % 61)
    return HashOfWhole(-size if r < 0 else size)

def hash_of_object(value):
    if not isinstance(value, OwnHash):
        unsupported("the `hash` of this object would show how CPython hashes its parts")
    return HashOfWhole(value.__hash__())

# An exception has no serial number, so this looks whether both lose their arguments.
def is_same_exception(a, b):
    arguments = a.args
    del a.args
    has_lost_them = not hasattr(b, "args")
    a.args = arguments
    return has_lost_them

# CPython has one object for each small number.
def is_same_number(a, b):
    if a == b and not -5 <= a <= 256:
        fail "two equal numbers may or may not be one object: write `==`"
    return a == b
