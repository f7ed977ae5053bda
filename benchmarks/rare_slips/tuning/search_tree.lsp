enum Tree = Leaf | Node(Tree, Nat, Tree)

task insert(tree: Tree, x: Nat) -> Tree:
    match tree:
        case Node(left, key, right):
            if x < key:
                return Node(insert(left, x), key, right)
            if x > key:
                return Node(left, key, insert(right, x))
            return tree
        case _:
            return Node(Leaf, x, Leaf)

task least(tree: Tree, above: Nat) -> Nat:
    match tree:
        case Node(left, key, _):
            return least(left, key)
        case _:
            return above

task without_least(tree: Tree) -> Tree:
    match tree:
        case Node(left, key, right):
            if left == Leaf:
                return right
            return Node(without_least(left), key, right)
        case _:
            return Leaf

task delete(tree: Tree, x: Nat) -> Tree:
    match tree:
        case Node(left, key, right):
            if x < key:
                return Node(delete(left, x), key, right)
            if x > key:
                return Node(left, key, delete(right, x))
            if left == Leaf:
                return right
            if right == Leaf:
                return left
            return Node(left, least(right, key), without_least(right))
        case _:
            return Leaf

task holds(tree: Tree, x: Nat) -> bool:
    match tree:
        case Node(left, key, right):
            return x == key or holds(left if x < key else right, x)
        case _:
            return False

property OnlyOneKeyGoes(keys: List[Nat], gone: Nat, asked: Nat):
    tree = Leaf
    for key in keys:
        tree = insert(tree, key)
    assert holds(delete(tree, gone), asked) == (asked in keys and asked != gone)
