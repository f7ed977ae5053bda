"""Rewrites the Python that is not a plain call of the prelude into Python that is."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from lspdsl.core.symbols import CHAR, truth
from lspdsl.errors import Span
from lspdsl.language.desugar import formatting
from lspdsl.language.desugar.laziness import is_lazy
from lspdsl.language.desugar.nodes import Builtin, assign, refused, spreads
from lspdsl.language.syntax import ast

_OPERATORS = {"add": "+", "concat": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//"}
_OPERATORS |= {"mod": "%", "pow": "**", "xor": "^", "and_": "&", "or_": "|"}
_OPERATORS |= {"lshift": "<<", "rshift": ">>", "matmul": "@"}
_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}
_COMPARISONS |= {"is_": "is", "is_not": "is not"}
_UNARY = {"neg": "-", "pos": "+", "inv": "~", "invert": "~", "not_": "not"}
_IN_PLACE = {f"i{name.rstrip('_')}": symbol for name, symbol in _OPERATORS.items()}
ARITIES = {f"operator.{name}": 2 for name in (*_OPERATORS, *_COMPARISONS, *_IN_PLACE)}
# These stand for a statement.
STATEMENTS = tuple(f"operator.{name}" for name in (*_IN_PLACE, "setitem", "delitem"))
_OTHER_OPERATORS = (
    *("abs", "call", "contains", "countOf", "delitem", "getitem", "index", "indexOf", "setitem"),
    *("truth", "attrgetter", "itemgetter", "methodcaller"),
)
# With several arguments, these take one after the other.
_FOLDS = "math.gcd", "math.lcm", "itertools.chain", ".union", ".intersection", ".difference"
# With how many arguments come before the items.
_TAKE_NAMED_ITEMS = dict.fromkeys(("collections.Counter", "collections.OrderedDict"), 0)
_TAKE_NAMED_ITEMS |= {".update": 1, "defaultdict": 1}
VIEWS = ".keys", ".values", ".items"
_ROUNDINGS = {"int": "down", "math.floor": "down", "math.ceil": "up", "round": "nearest"}
_BASES = {"log2": 2, "log10": 10}
# The functions that are rewritten here, by what a spec may call them.
FUNCTIONS = {
    **{name: name for name in ("bool", "filter", "format", "isinstance", "iter", "map", "pow")},
    "zip": "zip",
    "type": "type",
    "hasattr": "hasattr",
    "issubclass": "issubclass",
    "callable": "callable",
    "typing.cast": "cast",
    "dataclasses.replace": "replace",
    **dict.fromkeys(("deepcopy", "copy.deepcopy"), "deepcopy"),
    **dict.fromkeys(("defaultdict", "collections.defaultdict"), "defaultdict"),
    **{prefix + name: name for name in ("sqrt", *_BASES) for prefix in ("", "math.")},
    **dict.fromkeys(("partial", "functools.partial"), "partial"),
    **{name: f"operator.{name}" for name in ("itemgetter", "attrgetter")},
    **{
        f"operator.{name}": f"operator.{name}"
        for name in (*_OPERATORS, *_COMPARISONS, *_UNARY, *_IN_PLACE, *_OTHER_OPERATORS)
    },
}


def merged(node: ast.Dict) -> ast.Node:
    """`{**a, k: v}` is `dict(a) | {k: v}`."""
    parts = (
        Builtin(each.span, "dict", (each.value,))
        if isinstance(each, ast.DoubleStarred)
        else ast.Dict(each.span, (each,))
        for each in node.items
    )
    return reduce(lambda a, b: ast.Binary(node.span, "|", a, b), list[ast.Node](parts))


def as_display(span: Span, named: Sequence[ast.Node]) -> ast.Dict:
    """`k=v, **b` is `{"k": v, **b}`."""
    items = (
        ast.Tuple(n.span, (ast.Text(n.span, n.name), n.value)) if isinstance(n, ast.Keyword) else n
        for n in named
    )
    return ast.Dict(span, tuple(items))


def rewritten(call: Builtin) -> ast.Node:
    """A call whose arguments are resolved already."""
    made = _rewritten(call)
    for keyword in (each for each in call.arguments if isinstance(each, ast.Keyword)):
        is_none = getattr(keyword.value, "name", "") == "None"
        if not (is_none or isinstance(made, ast.Invalid) or keyword.value in ast.walk(made)):
            title = f"`{call.name.lstrip('.')}` cannot take `{keyword.name}=` here"
            return refused(keyword.span, title, "pass it by position, or leave it out")
    return made


def _rewritten(call: Builtin) -> ast.Node:
    span, name, arguments = call.span, call.name, call.arguments
    given = [each for each in arguments if not isinstance(each, ast.Keyword)]
    keywords = tuple(each for each in arguments if isinstance(each, ast.Keyword))
    match name, given:
        case "float", [ast.Text(text=text)] if text.lower().lstrip("+-") in ("inf", "infinity"):
            infinity = Builtin(span, "inf")
            return ast.Unary(span, "-", infinity) if text.startswith("-") else infinity
        case _, [value] if (
            not keywords and name in _ROUNDINGS and (whole := _rounded(span, name, value))
        ):
            return whole
        case "pow", [_, _] if [each.name for each in keywords] == ["mod"]:
            return replace(call, arguments=(*given, keywords[0].value))
        case "pow", [base, exponent]:
            return ast.Binary(span, "**", base, exponent)
        case _ if name.startswith("operator."):
            return _operation(call)
        case "str" | "repr", [value]:
            return formatting.spelled(span, name, value)
        case "zip", [ast.Starred(value=rows)]:
            return Builtin(span, "transposed", (rows, *keywords))
        case "min" | "max", [_, _, *_] if not keywords and not _has_star(given):
            choice = "lesser" if name == "min" else "greater"
            return reduce(lambda a, b: Builtin(span, choice, (a, b)), given)
        case "min" | "max", [_, _, *_] | [ast.Starred()]:
            return Builtin(span, name, (ast.List(span, tuple(given)), *keywords))
        case "math.gcd" | "math.lcm", [] | [_] if not _has_star(given):
            return Builtin(span, f"{name}/*", (ast.List(span, tuple(given)),))
        case "itertools.chain", _ if _has_star(given):
            return Builtin(span, f"{name}.from_iterable", (ast.List(span, tuple(given)),))
        case "itertools.product", _ if _has_star(given):
            return Builtin(span, f"{name}/*", (ast.List(span, tuple(given)), *keywords))
        case _, [_, _, _, *_] if name in _FOLDS and not _has_star(given):
            return reduce(lambda a, b: Builtin(span, name, (a, b)), given)
        case ".intersection_update", [owner, first, *others] if others:
            common = Builtin(span, ".intersection", (Builtin(span, "set", (first,)), *others))
            return Builtin(span, name, (owner, rewritten(common)))
        case "itertools.zip_longest" | "heapq.merge", _:
            return Builtin(span, name, (ast.Tuple(span, tuple(given)), *keywords))
        case "collections.deque", _ if given[1:] or any(n.name == "maxlen" for n in keywords):
            is_none = getattr(getattr(arguments[-1], "value", arguments[-1]), "name", "") == "None"
            return (
                replace(call, arguments=arguments[:-1])
                if is_none
                else replace(call, name="bounded deque")
            )
        case _ if name in _TAKE_NAMED_ITEMS and keywords:
            return _with_named_items(call, given, keywords)
        case ".strip" | ".lstrip" | ".rstrip", [
            text,
            ast.Text(text=listed) | ast.Literal(symbol=str(listed)),
        ]:
            # No text has any other character.
            possible = "".join(each for each in listed if each in CHAR)
            return replace(call, arguments=(text, ast.Text(given[1].span, possible)))
        case ".replace", [
            text,
            ast.Text(text=old) | ast.Literal(symbol=str(old)),
            ast.Text() | ast.Literal(),
        ] if any(each not in CHAR for each in old):
            return ast.Binary(span, "+", text, ast.Text(span, ""))
        case "any" | "all", [ast.Comprehension(kind="generator") as items]:
            return _short_circuit(span, name, items)
        case "next", [ast.Comprehension(kind="generator") as items, *default]:
            return Builtin(span, name, (replace(items, kind="first"), *default))
        case ("collections.ChainMap", []) | (".new_child", [_]) if not keywords:
            return replace(call, arguments=(*given, ast.Dict(span, ())))
        case "bool", []:
            return ast.Literal(span, truth(False))
        case "iter", [_, _]:
            return replace(call, name="lazy iter")
        case "callable", [value]:
            return Builtin(span, "isinstance", (value, ast.Text(span, "Callable")))
        case "type", [value]:
            return ast.Attribute(span, value, "__class__")
        case "next", [items, *_] if not is_lazy(items) or getattr(items, "name", "") in VIEWS:
            return replace(call, name="next of iterator")
    return call


def _operation(call: Builtin) -> ast.Node:
    """A function of `operator`."""
    span, name = call.span, call.name.removeprefix("operator.")
    match name, () if spreads(call.arguments) else call.arguments:
        case _, [left, right] if name in _OPERATORS:
            return ast.Binary(span, _OPERATORS[name], left, right)
        case _, [left, right] if name in _COMPARISONS:
            return ast.Comparison(span, (_COMPARISONS[name],), (left, right))
        case _, [operand] if name in _UNARY:
            return ast.Unary(span, _UNARY[name], operand)
        case "getitem", [items, index]:
            return ast.Subscript(span, items, (index,))
        case "contains", [items, item]:
            return ast.Comparison(span, ("in",), (item, items))
        case "truth" | "abs", [operand]:
            return Builtin(span, "bool" if name == "truth" else name, (operand,))
        case "index", [operand]:
            return Builtin(span, "whole", (operand,))
        case "countOf", [items, item]:
            return Builtin(span, ".count", (Builtin(span, "list", (items,)), item))
        case "indexOf", [items, item]:
            return Builtin(span, "index of", (items, item))
    return call


def as_function(span: Span, name: str) -> ast.Def:
    """One of `STATEMENTS`, before name resolution: `iadd` is `def iadd(a, b): a += b; return a`."""
    name = name.removeprefix("operator.")
    a, b, c = names = [ast.Name(span, each) for each in "abc"]
    place = ast.Subscript(span, a, (b,))
    body: ast.Block
    if name in _IN_PLACE:
        body = ast.Update(span, a, _IN_PLACE[name], b), ast.Return(span, a)
    else:
        body = (assign(place, c) if name == "setitem" else ast.Delete(span, (place,)),)
    given = names if name == "setitem" else names[:2]
    parameters = tuple(ast.Parameter(span, each, None, None) for each in given)
    return ast.Def(span, ast.Name(span, name), (), parameters, (), body)


def _with_named_items(
    call: Builtin, given: Sequence[ast.Node], keywords: Sequence[ast.Keyword]
) -> ast.Node:
    """`Counter(a=1)` is `Counter({"a": 1})`."""
    span, first = call.span, given[: _TAKE_NAMED_ITEMS[call.name]]
    if given[len(first) :]:
        return refused(span, "this takes a container or keywords, not both", "make it two calls")
    return replace(call, arguments=(*first, as_display(span, keywords)))


def _has_star(arguments: Sequence[ast.Node]) -> bool:
    return any(isinstance(each, ast.Starred) for each in arguments)


def _rounded(span: Span, function: str, value: ast.Node) -> ast.Node | None:
    """A root or a logarithm is exact once it is rounded, also with a literal added to it."""
    match value:
        case ast.Binary(operator="+", right=ast.Literal(symbol=int(n))) if n >= 0:
            # A half goes to the even side, which an odd number would change.
            whole = None if function == "round" and n % 2 else _rounded(span, function, value.left)
            return whole and replace(value, left=whole)
        case Builtin(name=name, arguments=(number,)) if name in _BASES and function != "round":
            base = ast.Literal(span, _BASES[name])
            return Builtin(span, f"log {_ROUNDINGS[function]}", (number, base))
    square = _square_of(value)
    return square and Builtin(span, f"root {_ROUNDINGS[function]}", (square,))


def _square_of(root: ast.Node) -> ast.Node | None:
    match root:
        case Builtin(name="sqrt", arguments=(square,)):
            return square
        case ast.Binary(operator="**", right=ast.Decimal(value=half)) if half == Fraction(1, 2):
            return root.left
        case ast.Binary(operator="**", right=ast.Binary(operator="/", left=one, right=two)):
            is_half = (getattr(one, "symbol", 0), getattr(two, "symbol", 0)) == (1, 2)
            return root.left if is_half else None
    return None


def _short_circuit(span: Span, name: str, items: ast.Node) -> ast.Node:
    """`any` looks for the first element that is true, and `all` for the first that is not."""
    assert isinstance(items, ast.Comprehension)
    *outer, last = items.clauses
    test = items.element if name == "any" else ast.Unary(span, "not", items.element)
    clauses = (*outer, replace(last, conditions=(*last.conditions, test)))
    found = Builtin(
        span, "bool", (ast.Comprehension(span, ast.Literal(span, 0), clauses, "first"),)
    )
    return found if name == "any" else ast.Unary(span, "not", found)
