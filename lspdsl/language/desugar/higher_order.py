"""Built-ins that take or make a function become generator expressions and `lambda`s."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

from lspdsl.errors import Span, SpecError
from lspdsl.language.desugar.laziness import has_a_generator
from lspdsl.language.desugar.nodes import Builtin, spreads
from lspdsl.language.syntax import ast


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
        and not _may_capture(function.value)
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


def _may_capture(body: ast.Node) -> bool:
    """Each call of a `lambda` has variables of its own, while the rounds of a loop share theirs."""
    return has_a_generator(body) or any(
        isinstance(n, ast.Lambda | ast.Walrus) for n in ast.walk(body)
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
    own = [ast.Parameter(span, item, None, None)]
    if name == "partial" and is_named:
        count = sum(not isinstance(each, ast.Keyword) for each in given)
        parts.append(applied(given[0], [*given[1:count], item, *given[count:]]))
    elif name == "partial":
        own, passed = _passing_on(span, [each for each in given if isinstance(each, ast.Keyword)])
        function, *fixed = (each for each in given if not isinstance(each, ast.Keyword))
        parts.append(applied(function, [*fixed, *passed]))
    elif name == "operator.methodcaller":
        parts.append(applied(ast.Attribute(span, item, written(given[0])), given[1:]))
    elif name == "operator.itemgetter":
        parts += (ast.Subscript(span, item, (each,)) for each in given)
    else:
        start: ast.Node = item
        paths = (written(each).split(".") for each in given)
        parts += (reduce(lambda a, b: ast.Attribute(span, a, b), path, start) for path in paths)
    made = ast.Lambda(span, tuple(own), ast.Tuple(span, tuple(parts)) if parts[1:] else parts[0])
    parameters = tuple(ast.Parameter(span, each, None, None) for each in held)
    return applied(ast.Lambda(span, parameters, made), list(held.values())) if held else made


def _passing_on(
    span: Span, keywords: Sequence[ast.Keyword]
) -> tuple[list[ast.Parameter], list[ast.Node]]:
    """The parameters `*items, key=value, **options`, and the arguments that hand them on."""
    items, options = ast.Name(span, "%items"), ast.Name(span, "%options")
    parameters = [ast.Parameter(span, items, None, None, "*")]
    arguments: list[ast.Node] = [ast.Starred(span, items)]
    for each in keywords:
        name = ast.Name(each.span, each.name)
        parameters.append(ast.Parameter(span, name, None, each.value, is_keyword_only=True))
        arguments.append(replace(each, value=name))
    parameters.append(ast.Parameter(span, options, None, None, "**"))
    return parameters, [*arguments, ast.DoubleStarred(span, options)]


def _generator(element: ast.Node, target: ast.Node, items: ast.Node, *tests: ast.Node) -> ast.Node:
    clause = ast.Clause(items.span, target, items, tests)
    return ast.Comprehension(element.span, element, (clause,), "generator")
