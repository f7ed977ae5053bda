"""`@cache` and `@lru_cache`: the function gets a dict of its answers."""

from dataclasses import replace

from lspdsl.language.desugar.nodes import Builtin, Function, assign, when
from lspdsl.language.desugar.scopes import module_variable
from lspdsl.language.syntax import ast

_DEFAULT_SIZE = 128
_UNBOUNDED = -1


def cache_size(function: ast.Task, decorator: ast.Node | None = None) -> int | None:
    """How many answers it keeps, or -1 for all. None unless its innermost decorator is a cache."""
    if not function.decorators or decorator not in (None, function.decorators[-1]):
        return None
    match function.decorators[-1]:
        case ast.Name(text="cache" | "functools.cache"):
            return _UNBOUNDED
        case ast.Name(text="lru_cache" | "functools.lru_cache"):
            return _DEFAULT_SIZE
        case ast.Call(name=ast.Name(text="lru_cache" | "functools.lru_cache")) as call:
            match call.arguments:
                case ():
                    return _DEFAULT_SIZE
                case (ast.Keyword(name="maxsize", value=size),) | (size,):
                    match size:
                        case ast.Binary(
                            operator="**",
                            left=ast.Literal(symbol=int(base)),
                            right=ast.Literal(symbol=int(power)),
                        ) if 0 <= power < 64:
                            return max(int(base**power), 0)
                    if isinstance(size, ast.Literal) and isinstance(size.symbol, int):
                        return max(size.symbol, 0)
                    return _UNBOUNDED if getattr(size, "text", "") == "None" else None
    return None


def memo_of(function: Function) -> ast.Name:
    """The module variable that holds the cache of a function at the top of a file."""
    name = module_variable(function.module, f"{function.name}%memo")
    return ast.Name(function.span, name.replace(".", "_"))


def with_cache(
    node: ast.Task, name: ast.Name, memo: ast.Name, size: int
) -> tuple[ast.Def, ast.Def]:
    """Two local `def`s: the body, and under `name` the one that asks `memo`."""
    span = node.name.span
    inner, answer = (ast.Name(span, f"{node.name.text}%{part}") for part in ("body", "answer"))
    names = tuple(parameter.name for parameter in node.parameters)
    key = names[0] if len(names) == 1 else ast.Tuple(span, names)
    entry = ast.Subscript(span, memo, (key,))

    is_new = ast.Comparison(span, ("not in",), (key, memo))
    body: ast.Block = (
        when(is_new, assign(entry, ast.Call(span, inner, names))),
        ast.Return(span, entry),
    )
    if size != _UNBOUNDED:
        # The dict is in the order of last use, so its first key is the one to forget.
        is_full = ast.Comparison(
            span, (">",), (Builtin(span, "len", (memo,)), ast.Literal(span, size))
        )
        oldest = ast.Subscript(
            span, memo, (Builtin(span, "next", (Builtin(span, "iter", (memo,)),)),)
        )
        taken = assign(answer, Builtin(span, ".pop", (memo, key)))
        body = (
            when(is_new, assign(answer, ast.Call(span, inner, names)), otherwise=(taken,)),
            assign(entry, answer),
            when(is_full, ast.Delete(span, (oldest,))),
            ast.Return(span, answer),
        )
    decorators = node.decorators[:-1] if name is node.name else ()
    plain = tuple(
        replace(each, default=None, stars="", is_keyword_only=False) for each in node.parameters
    )
    return (
        ast.Def(node.span, inner, (), plain, (), node.body),
        ast.Def(
            node.span,
            name,
            (),
            node.parameters if name is node.name else plain,
            (),
            body,
            decorators,
        ),
    )


def keeping(asking: ast.Def, memo: ast.Name) -> ast.Def:
    """Each round of a loop makes a function with its own cache, which it keeps as a default."""
    own = ast.Parameter(memo.span, memo, None, memo, is_keyword_only=True)
    return replace(asking, parameters=(*asking.parameters, own))
