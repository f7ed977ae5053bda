enum Tree = Leaf | Node(Tree, Nat, Tree)

task insert(tree: Tree, x: Nat) -> Tree:
    match tree:
        case Node(left, key, right) if x < key:
            return Node(insert(left, x), key, right)
        case Node(left, key, right):
            return tree if x == key else Node(left, key, insert(right, x))
        case _:
            return Node(Leaf, x, Leaf)

task trimmed(tree: Tree, low: Nat, high: Nat) -> Tree:
    match tree:
        case Node(left, key, right):
            if key < low:
                return trimmed(right, low, high)
            if key > high:
                return trimmed(left, low, high)
            return Node(trimmed(left, low, high), key, trimmed(right, low, high))
        case _:
            return Leaf

task holds(tree: Tree, x: Nat) -> bool:
    match tree:
        case Node(left, key, right):
            return x == key or holds(left if x < key else right, x)
        case _:
            return False

property TheRangeIsKept(keys: List[Nat], low: Nat, high: Nat, asked: Nat):
    tree = Leaf
    for key in keys:
        tree = insert(tree, key)
    assert holds(trimmed(tree, low, high), asked) == (asked in keys and low <= asked <= high)
