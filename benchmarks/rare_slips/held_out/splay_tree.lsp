enum Tree = Leaf | Node(Tree, Nat, Tree)

task splay(tree: Tree, x: Nat) -> Tree:
    match tree:
        case Node(Node(a, p, b), g, c) if x < g:
            match splay(a if x < p else b, x):
                case Node(u, y, v) if x < p:
                    return Node(u, y, Node(v, p, Node(b, g, c)))
                case Node(u, y, v) if x > p:
                    return Node(Node(a, p, u), y, Node(v, g, c))
                case _:
                    return Node(a, p, Node(b, g, c))
        case Node(a, g, Node(b, p, c)) if x > g:
            match splay(b if x < p else c, x):
                case Node(u, y, v) if x < p:
                    return Node(Node(a, g, u), y, Node(v, p, c))
                case Node(u, y, v) if x > p:
                    return Node(Node(Node(a, g, b), p, u), y, v)
                case _:
                    return Node(Node(a, g, b), p, c)
        case _:
            return tree

task insert(tree: Tree, x: Nat) -> Tree:
    match tree:
        case Node(left, key, right) if x < key:
            return Node(insert(left, x), key, right)
        case Node(left, key, right):
            return tree if x == key else Node(left, key, insert(right, x))
        case _:
            return Node(Leaf, x, Leaf)

task holds(tree: Tree, x: Nat) -> bool:
    match tree:
        case Node(left, key, right):
            return x == key or holds(left if x < key else right, x)
        case _:
            return False

property SplayingKeepsTheKeys(keys: List[Nat], x: Nat, asked: Nat):
    tree = Leaf
    for key in keys:
        tree = insert(tree, key)
    assert holds(splay(tree, x), asked) == (asked in keys)
