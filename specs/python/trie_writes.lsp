# Writing into a trie. A module's network is as wide as all its tasks need, and a step takes twice
# as long at 32 units as at 16. So reading, which is far more common, has modules of its own.
import trie

# The trie with `new` at the end of the path, and what was held there.
task Put[T](trie: Trie[T], path: List[Step], new: List[T]) -> (Trie[T], List[T]):
    match trie, path:
        case Nil, _:
            n = trie
            if isEmpty(path):
                return Node(new, n, n, n, n, n, n, n, n, n, n, n, n), []
            return Put(Node([], n, n, n, n, n, n, n, n, n, n, n, n), path, new)
        case Node(old, a, b, c, d, e, f, g, h, i, j, k, l), []:
            return Node(new, a, b, c, d, e, f, g, h, i, j, k, l), old
        case Node(held, a, b, c, d, e, f, g, h, i, j, k, l), [step, *rest]:
            match step:
                case 0: a, old = Put(a, rest, new)
                case 1: b, old = Put(b, rest, new)
                case 2: c, old = Put(c, rest, new)
                case 3: d, old = Put(d, rest, new)
                case 4: e, old = Put(e, rest, new)
                case 5: f, old = Put(f, rest, new)
                case 6: g, old = Put(g, rest, new)
                case 7: h, old = Put(h, rest, new)
                case 8: i, old = Put(i, rest, new)
                case 9: j, old = Put(j, rest, new)
                case 10: k, old = Put(k, rest, new)
                case 11: l, old = Put(l, rest, new)
            return Node(held, a, b, c, d, e, f, g, h, i, j, k, l), old
