"""What each task of the Trio set means, in Python.

The set has examples only, so these were written for this benchmark, from the tasks' names and
examples. Each is held against its examples before it judges anything.
"""

from collections.abc import Callable
from functools import reduce
from itertools import groupby
from typing import Any

from benchmarks.synthesis.trial import MODULE
from lspdsl.core.symbols import Member

List = tuple[Any, ...]
Tree = tuple[Any, ...]

LEAF, NODE = (Member(f"{MODULE}.Tree", "Leaf"),), Member(f"{MODULE}.Tree", "Node")
NONE, SOME = (Member(f"{MODULE}.Option", "None"),), Member(f"{MODULE}.Option", "Some")


def _fold(tree: Tree, leaf: Any, node: Callable[[Any, Any, Any], Any]) -> Any:
    """`node` gets left, value and right, wherever the task's trees keep the value."""
    if tree == LEAF:
        return leaf
    left, right = (_fold(part, leaf, node) for part in tree[1:] if type(part) is tuple)
    return node(left, next(part for part in tree[1:] if type(part) is not tuple), right)


def _in_order(tree: Tree) -> Any:
    return _fold(tree, (), lambda left, value, right: (*left, value, *right))


def _height(tree: Tree) -> Any:
    return _fold(tree, 0, lambda left, _, right: 1 + max(left, right))


def _is_balanced(tree: Tree) -> bool:
    sides = tree[2:]
    return not sides or (
        abs(_height(sides[0]) - _height(sides[1])) <= 1 and all(map(_is_balanced, sides))
    )


def _at_level(tree: Tree, level: int) -> int:
    if tree == LEAF:
        return 0
    return 1 if level == 0 else _at_level(tree[1], level - 1) + _at_level(tree[3], level - 1)


def _tree_insert(tree: Tree, n: int) -> Tree:
    if tree == LEAF:
        return NODE, LEAF, n, LEAF
    _, left, value, right = tree
    if n == value:
        return tree
    if n < value:
        return NODE, _tree_insert(left, n), value, right
    return NODE, left, value, _tree_insert(right, n)


def _list_insert(xs: List, n: int) -> List:
    if not xs or n < xs[0]:
        return n, *xs
    return xs if n == xs[0] else (xs[0], *_list_insert(xs[1:], n))


def _value(expression: Tree) -> Any:
    member, *operands = expression
    if member.name in ("INT", "BOOL"):
        return operands[0]
    a, b = _value(operands[0]), _value(operands[-1])
    if member.name == "DIV":
        return a // b
    arithmetic = {"ADD": a + b, "MUL": a * b, "SUB": max(a - b, 0)}
    logic = {"NOT": not a, "ANDALSO": a and b, "ORELSE": a or b, "IMPLY": b or not a}
    return (arithmetic | logic)[member.name]


def _tree_map(function: Callable[[int], int], tree: Tree) -> Any:
    return _fold(tree, LEAF, lambda left, value, right: (NODE, left, function(value), right))


# The functions that can be passed, by type: the set's own, and a last one that it does not have.
# Each has the name of its task, and an expression in `a` and `b`.
FUNCTIONS = {
    "nat -> bool": {"is_even": "a % 2 == 0", "is_nonzero": "a != 0", "is_small": "a < 4"},
    "nat -> nat": {"inc": "a + 1", "zero": "0", "div2": "a // 2", "square": "a * a"},
    "nat -> nat -> nat": {"plus": "a + b", "shifted": "2 * a + b"},
}

MEANINGS: dict[str, Callable[..., Any]] = {
    "bool_always_false": lambda _: False,
    "bool_always_true": lambda _: True,
    "bool_band": lambda a, b: a and b,
    "bool_bor": lambda a, b: a or b,
    "bool_impl": lambda a, b: b or not a,
    "bool_neg": lambda a: not a,
    "bool_xor": lambda a, b: a != b,
    **dict.fromkeys(("expr", "expr_boolean", "expr_div", "expr_sub"), _value),
    "list_append": lambda xs, ys: xs + ys,
    "list_compress": lambda xs: tuple(x for x, _ in groupby(xs)),
    "list_concat": lambda lists: sum(lists, ()),
    "list_drop": lambda xs, n: xs[n:],
    "list_dropeven": lambda xs: tuple(x for x in xs if x % 2),
    "list_even_parity": lambda xs: sum(xs) % 2 == 0,
    "list_filter": lambda function, xs: tuple(filter(function, xs)),
    "list_fold": lambda function, start, xs: reduce(function, xs, start),
    "list_map": lambda function, xs: tuple(map(function, xs)),
    "list_hd": lambda xs: xs[0] if xs else 0,
    "list_inc": lambda xs: tuple(x + 1 for x in xs),
    "list_last": lambda xs: (SOME, xs[-1]) if xs else NONE,
    "list_last2": lambda xs: (SOME, *xs[-2:]) if len(xs) > 1 else NONE,
    "list_length": len,
    "list_make": lambda n: (0,) * n,
    "list_nth": lambda xs, n: xs[n] if n < len(xs) else 0,
    "list_pairwise_swap": lambda xs: tuple(xs[i ^ 1] for i in range(len(xs) // 2 * 2)),
    "list_range": lambda a, b: (a, *range(a - 1, b - 1, -1)),
    **dict.fromkeys(("list_rev_append", "list_rev_fold", "list_rev_snoc"), lambda xs: xs[::-1]),
    "list_rev_tailcall": lambda xs, ys: xs[::-1] + ys,
    "list_snoc": lambda xs, n: (*xs, n),
    "list_sort_sorted_insert": lambda xs: reduce(_list_insert, xs, ()),
    "list_sorted_insert": _list_insert,
    "list_stutter": lambda xs: tuple(x for x in xs for _ in range(2)),
    "list_sum": sum,
    "list_take": lambda n, xs: xs[:n],
    "list_tl": lambda xs: xs[1:],
    "nat_add": lambda a, b: a + b,
    "nat_iseven": lambda n: n % 2 == 0,
    "nat_max": max,
    "nat_mul": lambda a, b: a * b,
    "nat_pred": lambda n: max(n - 1, 0),
    "nat_sub": lambda a, b: max(a - b, 0),
    "tree_balanced": _is_balanced,
    "tree_binsert": _tree_insert,
    "tree_collect_leaves": _in_order,
    "tree_count_leaves": lambda tree: len(_in_order(tree)) + 1,
    "tree_count_nodes": lambda tree: len(_in_order(tree)),
    "tree_height": _height,
    "tree_inorder": _in_order,
    "tree_lastleft": lambda tree: (*_in_order(tree), 0)[0],
    "tree_map": _tree_map,
    "tree_nodes_at_level": _at_level,
    "tree_notexist": lambda n, tree: n not in _in_order(tree),
    "tree_postorder": lambda tree: _fold(tree, (), lambda a, value, b: (*a, *b, value)),
    "tree_preorder": lambda tree: _fold(tree, (), lambda a, value, b: (value, *a, *b)),
    "tree_sum": lambda tree: sum(_in_order(tree)),
}
