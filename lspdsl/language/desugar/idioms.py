"""Rewrites the Python that is not a plain call of the prelude into Python that is."""

import builtins
import math
import string
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from pathlib import PurePath

from lspdsl.core.symbols import CHAR, truth
from lspdsl.errors import Span, SpecError
from lspdsl.language.desugar import formatting
from lspdsl.language.desugar.nodes import Apply, Builtin, Closure, Invoke, refused, spreads
from lspdsl.language.syntax import ast

_ALPHABETS = "digits", "hexdigits", "octdigits", "punctuation", "whitespace"
CONSTANTS: dict[str, str | int | float] = {
    **{f"math.{name}": getattr(math, name) for name in ("pi", "e", "tau", "inf")},
    "sys.maxsize": sys.maxsize,
    **{f"string.{name}": getattr(string, name) for name in _ALPHABETS},
    **{f"string.{name}": text for name, text in vars(string).items() if name.startswith("ascii")},
}
_IRRATIONAL = {
    *("sqrt", "cbrt", "exp", "log", "log2", "log10", "hypot", "dist", "gamma"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "erf"),
    *("radians", "degrees"),
}
_REFLECTION = {
    "getattr",
    "setattr",
    "delattr",
    "vars",
    "dir",
    "globals",
    "locals",
    "eval",
    "exec",
}
_OPERATORS = {"add": "+", "concat": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//"}
_OPERATORS |= {"mod": "%", "pow": "**", "xor": "^", "and_": "&", "or_": "|"}
_OPERATORS |= {"lshift": "<<", "rshift": ">>", "matmul": "@"}
_COMPARISONS = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}
_COMPARISONS |= {"is_": "is", "is_not": "is not"}
_UNARY = {"neg": "-", "pos": "+", "inv": "~", "invert": "~", "not_": "not"}
_OTHER_OPERATORS = "contains", "getitem", "truth", "abs", "itemgetter", "attrgetter", "methodcaller"
# With several arguments, these take one after the other.
_FOLDS = "math.gcd", "math.lcm", "itertools.chain", ".union", ".intersection", ".difference"
_TAKE_NAMED_ITEMS = "dict", "collections.Counter", "collections.OrderedDict", ".update"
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
        for name in (*_OPERATORS, *_COMPARISONS, *_UNARY, *_OTHER_OPERATORS)
    },
}


def python_value(name: ast.Name) -> ast.Node | None:
    """What a name of Python's stands for, where the spec has not declared it."""
    span, text = name.span, name.text
    if text in ("True", "False"):
        return ast.Literal(span, truth(text == "True"))
    if text == "None":
        return Builtin(span, text)
    if text == "NotImplemented":
        return Builtin(span, "new exception", (ast.Text(span, "NotImplementedType"),))
    if text == "__name__":
        return ast.Text(span, PurePath(span.source.name).stem)
    if text == "typing.TYPE_CHECKING":
        return ast.Literal(span, truth(False))
    # Without its import, a name such as `e` or `digits` is more likely a slip.
    is_bare = text in ("inf", "pi")
    match next(
        (v for n, v in CONSTANTS.items() if n == text or (is_bare and n.endswith(f".{text}"))),
        None,
    ):
        case str(letters):
            return ast.Text(span, letters)
        case int(number):
            return ast.Literal(span, number)
        case float(number):
            return (
                Builtin(span, "inf")
                if math.isinf(number)
                else ast.Decimal(span, Fraction(repr(number)))
            )
    return unsupported(name)


def is_exception(name: str) -> bool:
    found = getattr(builtins, name, None)
    return isinstance(found, type) and issubclass(found, BaseException)


def unsupported(name: ast.Name) -> ast.Invalid | None:
    if name.text in _IRRATIONAL or name.text.removeprefix("math.") in _IRRATIONAL:
        hint = "numbers here are exact; `isqrt(n)` and `int(sqrt(n))` round a root down"
        return refused(name.span, f"`{name.text}` is irrational", hint)
    if name.text in ("print", "input", "open"):
        hint = "return the value" if name.text == "print" else "take the data as an argument"
        if name.text == "print" and not name.span.source.is_python:
            hint += ", or write it with `emit(...)`"
        return refused(name.span, f"there is no input or output, and so no `{name.text}`", hint)
    if name.text in _REFLECTION:
        hint = "names and types are settled before a run: use `isinstance`, or a dict"
        return refused(name.span, f"`{name.text}` is reflection", hint)
    return None


def applied(function: ast.Node, arguments: Sequence[ast.Node]) -> ast.Node:
    """A call of a function that is given by name, as in `map(str.lower, words)`."""
    span = function.span
    match function:
        case ast.Name():
            return ast.Call(span, function, tuple(arguments))
        case ast.Attribute():
            return ast.MethodCall(span, function, tuple(arguments))
    return ast.MethodCall(span, ast.Attribute(span, function, ast.CALL), tuple(arguments))


def of_any_arity(function: ast.Node) -> ast.Lambda:
    """A built-in as a value. The type of its arguments says how many there are."""
    span, arguments = function.span, ast.Name(function.span, "%arguments")
    items = [ast.Subscript(span, arguments, (ast.Literal(span, n),)) for n in range(2)]
    call = applied(function, [ast.Starred(span, arguments)])
    for count in 2, 1, 0:
        operands = Builtin(span, "len", (arguments,)), ast.Literal(span, count)
        test = ast.Comparison(span, ("==",), operands)
        call = ast.Conditional(span, test, applied(function, items[:count]), call)
    return ast.Lambda(span, (ast.Parameter(span, arguments, None, None, "*"),), call)


def mapped(span: Span, name: str, arguments: Sequence[ast.Node], may_change: bool) -> ast.Node:
    """`map` and `filter` are generator expressions.

    `may_change` says that the function's name may stand for another before the last item is drawn.
    """
    if len(arguments) < 2 or (name == "filter" and len(arguments) > 2):
        raise SpecError.at(span, f"`{name}` takes a function and a list", f"write `{name}(f, xs)`")
    function, *lists = arguments
    is_held = getattr(function, "text", "") == "%function"
    is_plain = isinstance(function, ast.Name | ast.Attribute) or (
        isinstance(function, ast.Lambda)
        and not any(n.default or n.stars for n in function.parameters)
    )
    if (may_change and not is_held) or not is_plain:
        # It is evaluated once.
        held = ast.Name(function.span, "%function")
        call = ast.Call(span, ast.Name(span, name), (held, *lists))
        parameters = (ast.Parameter(span, held, None, None),)
        return applied(ast.Lambda(span, parameters, call), [function])
    if isinstance(function, ast.Lambda) and len(function.parameters) == len(lists):
        names, value = tuple(each.name for each in function.parameters), function.value
    else:
        names = tuple(ast.Name(span, f"%item{n}") for n in range(len(lists)))
        value = names[0] if getattr(function, "text", "") == "None" else applied(function, names)
    target, items = names[0], lists[0]
    if len(lists) > 1:
        return _generator(value, ast.Tuple(span, names), Builtin(span, "zip", tuple(lists)))
    if name == "filter":
        return _generator(target, target, items, value)
    return _generator(value, target, items)


def has_a_generator(*written: ast.Node) -> bool:
    return any(
        getattr(each, "kind", "") == "generator"
        or (isinstance(each, ast.Call) and each.name.text in ("map", "filter"))
        for each in ast.walk(*written)
    )


def unfolded(span: Span, name: str, arguments: Sequence[ast.Node]) -> ast.Node | None:
    """`zip` or `product` of three or more is a generator expression over pairs of pairs."""
    keywords = tuple(each for each in arguments if isinstance(each, ast.Keyword))
    given = arguments[: len(arguments) - len(keywords)]
    if name == "itertools.product" and keywords and given[1:]:
        return Builtin(span, f"{name}/*", (ast.List(span, tuple(given)), *keywords))
    if spreads(arguments) or len(given) in ((0, 2) if name == "zip" else (0, 1, 2)):
        return None
    names = [ast.Name(span, f"%item{n}") for n in range(len(given))]
    target: ast.Node = names[0]
    items = given[0]
    for count in range(1, len(given)):
        before = (ast.Keyword(span, "before", ast.Literal(span, count)),) if keywords else ()
        target = ast.Tuple(span, (target, names[count]))
        items = Builtin(span, name, (items, given[count], *keywords, *before))
    return replace(_generator(ast.Tuple(span, tuple(names)), target, items), span=span)


def as_lambda(
    span: Span, name: str, arguments: Sequence[ast.Node], is_built_in: Callable[[ast.Node], bool]
) -> ast.Node:
    """`partial`, `itemgetter` and their kin. An argument that is no literal is evaluated once."""
    held: dict[ast.Name, ast.Node] = {}

    def once(node: ast.Node) -> ast.Node:
        if isinstance(node, ast.Keyword | ast.Starred):
            return replace(node, value=once(node.value))
        if isinstance(node, ast.Literal | ast.Text | ast.Unary) and not any(
            isinstance(each, ast.Name) for each in ast.walk(node)
        ):
            return node
        held[parameter := ast.Name(node.span, f"%held{len(held)}")] = node
        return parameter

    def written(node: ast.Node) -> str:
        if (text := ast.text_of(node)) is None:
            raise SpecError.at(node.span, "a name that is computed is reflection", "write it out")
        return text

    if not arguments:
        raise SpecError.at(span, f"`{name}` needs an argument", "give it one")
    # A built-in is called by its name, as only then can it take keywords.
    is_named = is_built_in(arguments[0]) and isinstance(arguments[-1], ast.Keyword)
    given = [arguments[0], *map(once, arguments[1:])] if is_named else list(map(once, arguments))
    item, parts = ast.Name(span, "%item"), list[ast.Node]()
    if name == "partial":
        function, *fixed = given
        keywords = [each for each in fixed if isinstance(each, ast.Keyword)]
        first = fixed[: len(fixed) - len(keywords)]
        parts.append(
            applied(function, [*first, item if is_named else ast.Starred(span, item), *keywords])
        )
    elif name == "operator.methodcaller":
        parts.append(applied(ast.Attribute(span, item, written(given[0])), given[1:]))
    elif name == "operator.itemgetter":
        parts += (ast.Subscript(span, item, (each,)) for each in given)
    else:
        start: ast.Node = item
        paths = (written(each).split(".") for each in given)
        parts += (reduce(lambda a, b: ast.Attribute(span, a, b), path, start) for path in paths)
    own = ast.Parameter(span, item, None, None, "*" if name == "partial" and not is_named else "")
    made = ast.Lambda(span, (own,), ast.Tuple(span, tuple(parts)) if parts[1:] else parts[0])
    parameters = tuple(ast.Parameter(span, each, None, None) for each in held)
    return applied(ast.Lambda(span, parameters, made), list(held.values())) if held else made


def _generator(element: ast.Node, target: ast.Node, items: ast.Node, *tests: ast.Node) -> ast.Node:
    clause = ast.Clause(items.span, target, items, tests)
    return ast.Comprehension(element.span, element, (clause,), "generator")


def merged(node: ast.Dict) -> ast.Node:
    """`{**a, k: v}` is `dict(a) | {k: v}`."""
    parts = (
        Builtin(each.span, "dict", (each.value,))
        if isinstance(each, ast.DoubleStarred)
        else ast.Dict(each.span, (each,))
        for each in node.items
    )
    return reduce(lambda a, b: ast.Binary(node.span, "|", a, b), list[ast.Node](parts))


def as_display(call: ast.Call) -> ast.Dict:
    """`dict(a, k=v, **b)` is `{**a, "k": v, **b}`."""

    def item(node: ast.Node) -> ast.Node:
        if isinstance(node, ast.Keyword):
            return ast.Tuple(node.span, (ast.Text(node.span, node.name), node.value))
        return node if isinstance(node, ast.DoubleStarred) else ast.DoubleStarred(node.span, node)

    return ast.Dict(call.span, tuple(map(item, call.arguments)))


def rewritten(call: Builtin) -> ast.Node:
    """A call whose arguments are resolved already."""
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
        case "pow", [base, exponent]:
            return ast.Binary(span, "**", base, exponent)
        case _ if name.startswith("operator."):
            return _operation(call)
        case "str" | "repr", [value]:
            return formatting.spelled(span, name, value)
        case "zip", [ast.Starred(value=rows)]:
            return Builtin(span, "transposed", (rows,))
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
        case ".update" | ".difference_update", [owner, *others] if others[1:] or _has_star(others):
            return Builtin(
                span,
                name,
                (
                    owner,
                    Builtin(
                        span, "itertools.chain.from_iterable", (ast.List(span, tuple(others)),)
                    ),
                ),
            )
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
    return call


def _with_named_items(
    call: Builtin, given: Sequence[ast.Node], keywords: Sequence[ast.Keyword]
) -> ast.Node:
    """`dict(a=1)` is `dict({"a": 1})`."""
    span, first = call.span, given[: call.name == ".update"]
    pairs = (ast.Tuple(span, (ast.Text(each.span, each.name), each.value)) for each in keywords)
    items: ast.Node = ast.Dict(span, tuple(pairs))
    if given[len(first) :]:
        if call.name != "dict":
            return refused(
                span, "this takes a container or keywords, not both", "make it two calls"
            )
        items = ast.Binary(span, "|", replace(call, arguments=tuple(given)), items)
    return replace(call, arguments=(*first, items))


def _has_star(arguments: Sequence[ast.Node]) -> bool:
    return any(isinstance(each, ast.Starred) for each in arguments)


def _rounded(span: Span, function: str, value: ast.Node) -> ast.Node | None:
    """A root or a logarithm is exact once it is rounded, also with a literal added to it."""
    match value:
        case ast.Binary(operator="+", right=ast.Literal(symbol=int(n))) if n >= 0:
            whole = _rounded(span, function, value.left)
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


def is_lazy(node: ast.Node) -> bool:
    """Whether Python has a lazy iterator or a view here, while this node makes a list."""
    if isinstance(node, Builtin):
        return node.name in ("iter", "transposed") or bool(node.entry and node.entry.is_lazy)
    return isinstance(node, ast.Comprehension) and node.kind == "generator"


def has_effects(items: ast.Node) -> bool:
    """Whether an iterator may change something as it goes, so that it matters how far it gets."""
    return is_lazy(items) and any(
        isinstance(each, Apply)
        or (isinstance(each, Invoke | Closure) and each.function.has_effects)
        or (isinstance(each, Builtin) and (each.changes or _is_a_stream(each)))
        for each in ast.walk(items)
    )


def is_iterator(node: ast.Node) -> bool:
    """Whether it is as lazy as in Python: see `laziness`."""
    return isinstance(node, Builtin) and (node.name.startswith("lazy ") or _is_a_stream(node))


def _is_a_stream(call: Builtin) -> bool:
    return bool(call.entry and call.entry.view == "Iterator")


def message_of(exception: ast.Node) -> ast.Node:
    """What a `raise` fails with if nothing catches it."""
    if not isinstance(exception, ast.Call) or not exception.arguments:
        name = exception.name if isinstance(exception, ast.Call) else exception
        return ast.Text(exception.span, name.span.text)
    first, name = exception.arguments[0], ast.Text(exception.span, exception.name.text)
    if name.text == "KeyError" and isinstance(first, ast.Name):
        key = ast.Field(first.span, first, "repr", "")
        return ast.Interpolation(first.span, (replace(name, text="KeyError: "), key))
    return message_text(first, name)


def names_the_message(statement: ast.Node, following: ast.Node | None) -> bool:
    match statement, following:
        case (
            ast.Assign(targets=(ast.Name(text=name),), value=ast.Text() | ast.Interpolation()),
            ast.Raise(exception=ast.Call(arguments=(ast.Name(text=raised),))),
        ):
            return name == raised
    return False


def message_text(message: ast.Node | None, otherwise: ast.Text) -> ast.Node:
    if isinstance(message, ast.Literal) and isinstance(message.symbol, str):
        return ast.Text(message.span, message.symbol)
    return message if isinstance(message, ast.Text | ast.Interpolation) else otherwise
