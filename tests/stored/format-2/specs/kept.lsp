import echo

enum Tree = Leaf | Node(Tree, Digit, Tree)

task Mirror(tree: Tree) -> Tree:
    match tree:
        case Leaf: return tree
        case Node(left, digit, right): return Node(Mirror(right), digit, Mirror(left))

task Swap(r: Ratio, n: Int) -> (Int, Ratio):
    return n, r

task Tell(bits: List[Bool]):
    for bit in bits:
        Echo(bit)
    fail "no more"

example Mirror(Node(Leaf, 5, Node(Leaf, 6, Leaf))) == Node(Node(Leaf, 6, Leaf), 5, Leaf)
