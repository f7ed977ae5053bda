# A twelve-way trie, which arrays and tables are made of. It is walked by the steps of a path, such
# as the digits of a position, so it compares nothing and never needs balancing.

# A digit, or one of two marks that the paths of keys need.
type Step = 0..11

# A node holds a list of at most one value, and has a child for each step.
enum Trie[T] = Nil | Node(
    List[T],
    Trie[T], Trie[T], Trie[T], Trie[T], Trie[T], Trie[T],
    Trie[T], Trie[T], Trie[T], Trie[T], Trie[T], Trie[T],
)

# What is held at the end of the path.
task Find[T](trie: Trie[T], path: List[Step]) -> List[T]:
    match trie, path:
        case Nil, _:
            return []
        case Node(held, _, _, _, _, _, _, _, _, _, _, _, _), []:
            return held
        case Node(_, a, b, c, d, e, f, g, h, i, j, k, l), [step, *rest]:
            match step:
                case 0: return Find(a, rest)
                case 1: return Find(b, rest)
                case 2: return Find(c, rest)
                case 3: return Find(d, rest)
                case 4: return Find(e, rest)
                case 5: return Find(f, rest)
                case 6: return Find(g, rest)
                case 7: return Find(h, rest)
                case 8: return Find(i, rest)
                case 9: return Find(j, rest)
                case 10: return Find(k, rest)
                case 11: return Find(l, rest)

# Whether something was ever put at the end of the path, or below it.
task Reaches[T](trie: Trie[T], path: List[Step]) -> Bool:
    match trie, path:
        case Nil, _: return false
        case _, []: return true
        case Node(_, a, b, c, d, e, f, g, h, i, j, k, l), [step, *rest]:
            return Reaches([a, b, c, d, e, f, g, h, i, j, k, l][step], rest)
