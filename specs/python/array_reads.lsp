# `xs[n]` on an array, which is the most common call of all. See `trie_writes` for why it is apart.
import trie

# The element at `first + n` in the trie `root`. As `first` is nearly always zero, this walks to `n`
# and asks only then. It has come to `node`, with the digits of `path` to go.
task Element[T](node: Trie[T], path: Nat, root: Trie[T], first: Nat, n: Nat) -> T:
    match node, path:
        case Node(_, a, b, c, d, e, f, g, h, i, j, _, _), [digit, *rest]:
            match digit:
                case 0: return Element(a, rest, root, first, n)
                case 1: return Element(b, rest, root, first, n)
                case 2: return Element(c, rest, root, first, n)
                case 3: return Element(d, rest, root, first, n)
                case 4: return Element(e, rest, root, first, n)
                case 5: return Element(f, rest, root, first, n)
                case 6: return Element(g, rest, root, first, n)
                case 7: return Element(h, rest, root, first, n)
                case 8: return Element(i, rest, root, first, n)
                case 9: return Element(j, rest, root, first, n)
        case _ if not isEmpty(first):
            n = first + n
            return Element(root, n, root, 0, n)
        case Node([x, *_], _, _, _, _, _, _, _, _, _, _, _, _), _:
            return x
        case _:
            raise IndexError("list index out of range")
