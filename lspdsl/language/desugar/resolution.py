"""Name resolution in statements. It also rewrites what only Python has: decorators and classes."""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from lspdsl.language.desugar import (
    caching,
    classes,
    exceptions,
    generators,
    laziness,
    matching,
    messages,
    python_names,
)
from lspdsl.language.desugar.decorators import active_decorators, with_attributes
from lspdsl.language.desugar.lookup import Lookup
from lspdsl.language.desugar.nodes import (
    ALWAYS_TRUE,
    PYTHON_TYPES,
    Apply,
    Builtin,
    ClassName,
    Closure,
    Function,
    Invoke,
    Let,
    Rethrow,
    Throw,
    TopLevel,
    assign,
    refused,
    when,
)
from lspdsl.language.desugar.scopes import Declarations, Scope, module_variable
from lspdsl.language.modules import imported_by
from lspdsl.language.names import declared_in, is_class
from lspdsl.language.python_imports import python_import_faults
from lspdsl.language.syntax import ast


class Resolver:
    """Resolves a module's statements, or one function of the library, with all that is inside."""

    def __init__(self, program: Declarations, outermost: Function) -> None:
        self._program, self._outermost = program, outermost
        # Top-level statements are moved into tasks, so their names differ from all others.
        suffixes = (f"{n}%{outermost.module.id}" for n in count(1))
        self._lookup = Lookup(program, Scope(outermost, ChainMap(), suffixes))
        # The `except` clauses around a statement: the name that each binds, and what it has caught.
        self._local_classes = set[ast.Node]()
        self._handlers: list[tuple[str, ast.Name]] = []

    def module(self) -> None:
        """Its functions and classes are defined where they stand, as in Python."""
        top = self._outermost
        variables = (each for each in declared_in(top.module) if self._program.is_variable(each))
        names = {each.name.text: module_variable(top.module, each.name.text) for each in variables}
        top.locals.update(names.values())
        self._lookup.scope.names.update(names)
        for node in (each for each in top.module.declarations if not isinstance(each, ast.Invalid)):
            if steps := exceptions.with_regions(top, self._block((node,))):
                top.body += (Let(node.span, steps, Builtin(node.span, "None")),)
        self._bodies()

    def function(self) -> None:
        self._lookup.define(self._outermost)
        self._bodies()

    def _bodies(self) -> None:
        while self._lookup.pending:
            function, outer = self._lookup.pending.popleft()
            if not function.parent:
                outer = Scope(function, ChainMap(), map(str, count(1)))
                if (cls := function.owner) and cls.source in self._local_classes:
                    outer.names[cls.name] = cls.constructor
            body = tuple(_with_caches(tuple(with_attributes(_body_of(function)))))
            self._lookup.scope = scope = outer.inside(function, body)
            function.parameters = tuple(
                replace(each, name=scope.renamed(each.name)) for each in function.parameters
            )
            is_generator, body = generators.yields(*body), self._block(body)
            if is_generator and function.is_template:
                body = generators.rewritten(scope, body, self._program)
            function.body = exceptions.with_regions(function, body)

    def _block(self, block: ast.Block) -> ast.Block:
        resolved: list[ast.Node] = []
        for before, node, after in zip((None, *block), block, (*block[1:], None), strict=False):
            if isinstance(node, ast.Raise):
                if node.cause and not isinstance(node.cause, ast.Name):
                    resolved += self._statement(ast.Evaluate(node.cause.span, node.cause))
                resolved.append(self._raise(node, before))
            elif self._program.catches or not messages.names_the_message(node, after):
                resolved += self._statement(node)
        return tuple(resolved)

    def _statement(self, node: ast.Node) -> Iterator[ast.Node]:
        scope, value, target = self._lookup.scope, self._lookup.value, self._lookup.target
        is_at_the_top = isinstance(scope.function.source, TopLevel)
        match node:
            case ast.Named() | ast.Example() | ast.Inputs() if (
                is_at_the_top and node in scope.function.module.declarations
            ):
                yield from self._declaration(node)
            case ast.Class():
                yield from self._local_class(node)
            case (
                ast.Def(name=name) | ast.Assign(targets=(ast.Name() as name,), value=ast.Lambda())
            ) if isinstance(function := scope.names.get(name.text), Function):
                yield from self._lookup.define(function)
            case ast.Def() if caching.cache_size(node) is not None:
                title = "a cached function cannot stand inside a statement at the top of a file"
                yield assign(target(node.name), refused(node.name.span, title, "move it out"))
            case ast.Def():
                yield assign(target(node.name), self._decorated(node, value(node)))
            case ast.Assign(value=ast.Yield() as given):
                yield from self._statement(ast.Evaluate(node.span, given))
                yield from self._statement(replace(node, value=ast.Name(node.span, "None")))
            case (
                ast.Assign(value=ast.YieldFrom() as given)
                | ast.Return(value=ast.YieldFrom() as given)
            ):
                source = scope.variable(node.span)
                yield assign(source, Builtin(node.span, "lazy iter", (value(given.value),)))
                yield from self._statement(ast.Evaluate(node.span, replace(given, value=source)))
                result = Builtin(given.span, "returned", (source,))
                yield from self._statement(replace(node, value=result))
            case ast.Assign(value=ast.Node() as given):
                yield self._assignment(node, given)
            case ast.Update():
                may_keep = not self._program.member_names.isdisjoint(
                    ("__iadd__", "__add__", "__ior__", "__or__")
                )
                operand = value(node.value, is_consumed=not may_keep)
                place = target(node.target) if "." in getattr(node.target, "text", "") else None
                yield replace(node, target=place or value(node.target), value=operand)
            case ast.Delete():
                yield replace(node, targets=tuple(map(target, node.targets)))
            case ast.Import() | ast.FromImport():
                names = [
                    n for n in imported_by(node) if n.text not in scope.function.module.imports
                ]
                faults = (fault for name in names for fault in python_import_faults(name))
                yield from (ast.Invalid(node.span, each) for each in faults if not is_at_the_top)
            case ast.Claim(condition=ast.Tuple(items=(_, *_))):
                hint = f'leave the brackets out: `{node.keyword} condition, "message"`'
                invalid = refused(node.condition.span, ALWAYS_TRUE, hint)
                yield from self._statement(replace(node, condition=invalid))
            case ast.Fail() if "fail" in scope.names or scope.find(
                ast.Name(node.span, "fail"), "task"
            ):
                title = "`fail` ends the run, and does not call your `fail`"
                yield refused(node.span, title, "give that another name")
            case ast.Claim(keyword="assert") if not isinstance(scope.function.source, ast.Property):
                message = messages.message_text(
                    node.message, ast.Text(node.span, f"{node.span.text} fails")
                )
                arguments = (node.message,) if node.message else ()
                error = ast.Call(node.span, ast.Name(node.span, "AssertionError"), arguments)
                is_false = ast.Unary(node.condition.span, "not", value(node.condition))
                yield replace(when(is_false, self._throw(node, message, error)), span=node.span)
            case ast.Claim():
                yield replace(node, condition=value(node.condition), message=None)
            case ast.If():
                arms = (
                    replace(arm, condition=value(arm.condition), body=self._block(arm.body))
                    for arm in node.arms
                )
                yield replace(node, arms=tuple(arms), otherwise=self._block(node.otherwise))
            case ast.Match() if matching.needs_tests(node, self._lookup):
                yield from self._block(matching.as_tests(node, scope))
            case ast.Match():
                cases = tuple(map(self._case, node.cases))
                yield replace(node, subject=value(node.subject), cases=cases)
            case ast.For():
                if (
                    generators.yields(node)
                    or _rebinds_its_function(node)
                    or _may_leave_a_function_uncalled(node)
                    or (self._program.catches and _draws_on_a_generator(node.items))
                ):
                    self._lookup.kept.add(node.items.span)
                items = value(node.items, is_consumed=True)
                blocks = map(self._block, (node.body, node.otherwise))
                yield ast.For(node.span, target(node.target), items, *blocks)
            case ast.While():
                blocks = map(self._block, (node.body, node.otherwise))
                yield ast.While(node.span, value(node.condition), *blocks)
            case ast.Try():
                yield from self._try(node)
            case ast.Evaluate(value=ast.Yield(value=given)):
                yield ast.Yield(node.span, value(given or ast.Name(node.span, "None")))
            case ast.Evaluate(value=ast.YieldFrom(value=items)):
                item = scope.variable(node.span)
                body = (ast.Evaluate(node.span, ast.Yield(node.span, item)),)
                yield from self._statement(ast.For(node.span, item, items, body))
            case ast.Evaluate(value=ast.Call(name=name, arguments=(ast.Text(text=cause),))) if (
                name.text == "unsupported" and scope.function.module.is_runtime
            ):
                yield refused(node.span, cause, "convert the value first")
            case ast.Evaluate(value=ast.Call(name=ast.Name(text="print")) as call) if is_at_the_top:
                parts = (n.value if isinstance(n, ast.Keyword) else n for n in call.arguments)
                yield assign(ast.Name(node.span, "_"), value(ast.Tuple(node.span, tuple(parts))))
            case ast.Hole() if scope.function.owner or scope.function.module.is_python:
                pass
            case ast.Evaluate(value=ast.Text()) | ast.Assign() | ast.Nonlocal() | ast.Global():
                pass
            case _:
                yield ast.with_children(node, value)

    def _declaration(self, node: ast.Node) -> Iterator[ast.Node]:
        lookup, module = self._lookup, self._outermost.module
        variable = lookup.scope.names.get(node.name.text) if isinstance(node, ast.Named) else None
        target = isinstance(variable, str) and ast.Name(node.span, variable)
        match node:
            case ast.Constant() if target:
                annotation = None if self._is_hint(node.type) else node.type
                yield ast.Assign(node.span, (target,), annotation, lookup.value(node.value))
            case ast.Task() | ast.Property() | ast.Example():
                source = node.subject if isinstance(node, ast.Example) else node
                function = self._program.declared(module, source)
                yield from self._definition(function)
                if function.entry_point:
                    lookup.define(function.entry_point)
                if target and isinstance(node, ast.Task):
                    yield assign(target, self._decorated(node, Closure(node.span, function)))
            case ast.Class() | ast.Constant() if is_class(module, node):
                yield from self._class(node)
                if target:
                    yield assign(
                        target, lookup.constructor(node, self._program.class_of(module, node))
                    )

    def _definition(self, function: Function) -> Iterator[ast.Node]:
        """A cache lasts as long as the call from outside does."""
        yield from self._lookup.define(function)
        if isinstance(task := function.source, ast.Task) and caching.cache_size(task) is not None:
            self._outermost.locals.add((memo := caching.memo_of(function)).text)
            yield assign(memo, ast.Dict(memo.span, ()))

    def _class(self, node: ast.Node) -> Iterator[ast.Node]:
        """Its attributes are variables of the module, which only its body knows by their names."""
        lookup, cls = self._lookup, self._program.class_of(self._outermost.module, node)
        outer = lookup.scope
        if cls.fault:
            # What its decorators and hooks may change depends on this, and so cannot be built.
            made = self._decorated(cls.node, ast.Invalid(node.span, cls.fault))
            reached = tuple(map(lookup.value, classes.names_in_hooks(cls)))
            if reached or cls.node.decorators:
                yield ast.Evaluate(node.span, Apply(node.span, made, reached))
        lookup.scope = replace(outer, names=outer.names.new_child(), is_class=True)
        self._outermost.locals.update(cls.variables.values())
        for name, member in () if cls.fault else cls.members:
            if isinstance(member, Function):
                yield from self._definition(member)
                value: ast.Node = Closure(member.span, member)
                if name not in cls.variables:
                    lookup.scope.names[name] = member
                    continue
                value = self._decorated(member.source, value)
            elif isinstance(member, ClassName):
                yield from self._class(member.cls.source)
                value = lookup.constructor(member, member.cls)
            elif name not in cls.variables:
                continue
            else:
                value = lookup.value(member)
            lookup.scope.names[name] = cls.variables[name]
            yield assign(ast.Name(value.span, cls.variables[name]), value)
        lookup.scope = outer

    def _local_class(self, node: ast.Class) -> Iterator[ast.Node]:
        """It is as one at the top of the file, if it needs nothing of the function around it."""
        scope, name = self._lookup.scope, node.name.text
        cls = self._program.class_of(scope.function.module, node)
        nodes = list(ast.walk(*node.bases, *node.body))
        read = {each.text.partition(".")[0] for each in nodes if isinstance(each, ast.Name)}
        read -= {each.name.text for each in nodes if isinstance(each, ast.Parameter)} | {name}
        scope.names[name] = cls.constructor
        self._local_classes.add(node)
        if (
            read & scope.names.keys()
            or isinstance(scope.function.source, TopLevel)
            or cls.variables
            or [*self._class(node)]
        ):
            title = "a class in a function cannot use its variables, or have class attributes"
            cls.fault = refused(node.name.span, title, "move it to the top of the file").fault
        if scope.is_bound_again(name):
            title = f"the class `{name}` is bound again in its function"
            cls.fault = refused(node.name.span, title, "give the variable another name").fault
        if cls.fault:
            yield ast.Invalid(node.span, cls.fault)

    def _decorated(self, node: ast.Node, function: ast.Node) -> ast.Node:
        for decorator in reversed(active_decorators(self._outermost.module, node)):
            function = Apply(decorator.span, self._lookup.value(decorator), (function,))
        return function

    def _assignment(self, node: ast.Assign, value: ast.Node) -> ast.Assign:
        targets = tuple(map(self._lookup.target, node.targets))
        is_unpacked = all(isinstance(each, ast.Tuple | ast.List) for each in targets)
        if is_unpacked and self._program.catches:
            self._lookup.kept.may_stop_early(value)
        is_hint = self._is_hint(node.annotation) or not isinstance(targets[0], ast.Name)
        annotation = None if is_hint else node.annotation
        return ast.Assign(node.span, targets, annotation, self._lookup.value(value, is_unpacked))

    def _is_hint(self, annotation: ast.Node | None) -> bool:
        """Python's annotations state nothing: `total: int = 0` may go on to hold a ratio."""
        scope = self._lookup.scope
        return scope.function.module.is_python or any(
            isinstance(node, ast.Text)
            or (
                isinstance(node, ast.Name)
                and (node.text.rpartition(".")[2] in PYTHON_TYPES or scope.find(node, "class"))
            )
            for node in ast.walk(*ast.items_of(annotation))
        )

    def _case(self, node: ast.Case) -> ast.Case:
        lookup = self._lookup

        def pattern(part: ast.Node) -> ast.Node:
            if not isinstance(part, ast.Name):
                return ast.with_children(part, pattern)
            if part.text in ("True", "False", "None"):
                return lookup.value(part)
            return lookup.scope.renamed(part) if ast.captures(part) and part.text != "_" else part

        guard = node.guard and lookup.value(node.guard)
        return ast.Case(node.span, pattern(node.pattern), guard, self._block(node.body))

    # Exceptions

    def _raise(self, node: ast.Raise, before: ast.Node | None) -> ast.Node:
        exception = node.exception
        for name, caught in reversed(self._handlers):
            if not exception or getattr(exception, "text", None) == name:
                return Rethrow(node.span, caught)
        if not exception:
            return ast.Fail(node.span, ast.Text(node.span, "there is no exception to raise again"))
        if (
            isinstance(before, ast.Assign)
            and isinstance(exception, ast.Call)
            and messages.names_the_message(before, node)
        ):
            worded: ast.Node = replace(exception, arguments=ast.items_of(before.value))
        else:
            worded = exception
        message = self._computed_message(worded) or messages.message_of(worded)
        exception = exception if self._program.catches else worded
        is_class = isinstance(exception, ast.Name) and (
            python_names.is_exception(exception.text) or self._lookup.scope.find(exception, "class")
        )
        if isinstance(exception, ast.Name) and is_class:
            exception = ast.Call(exception.span, exception, ())
        return self._throw(node, message, exception)

    def _computed_message(self, exception: ast.Node) -> ast.Node | None:
        """In a Python file, where the class or an expression makes the text."""
        if not (self._outermost.module.is_python and isinstance(exception, ast.Call)):
            return None
        if exception.name.text == "KeyError":
            return None
        declared = self._lookup.scope.find(exception.name, "class")
        methods = self._program.class_of(declared.module, declared.node).methods if declared else {}
        own = (methods[name] for name in ("__init__", "__str__") if name in methods)
        value: ast.Node = exception
        if all(each.module.is_library for each in own):
            literals = ast.Text, ast.Literal, ast.Interpolation, ast.Keyword, ast.Starred
            if len(exception.arguments) != 1 or isinstance(
                value := exception.arguments[0], literals
            ):
                return None
        return ast.Interpolation(value.span, (ast.Field(value.span, value, "str", ""),))

    def _throw(self, node: ast.Node, message: ast.Node, exception: ast.Node) -> ast.Fail:
        is_made = self._program.catches or self._outermost.module.is_library
        parts = tuple(map(self._shown, getattr(message, "parts", [message])))
        made = self._lookup.value(exception) if is_made else None
        return Throw(node.span, ast.Interpolation(message.span, parts), made)

    def _shown(self, part: ast.Text | ast.Field) -> ast.Text | ast.Field:
        """In a spec, a field that has a call or a format stays as it is written."""
        if (
            isinstance(part, ast.Field)
            and not part.format
            and all(map(_only_reads, ast.walk(part.value)))
        ):
            value = self._lookup.value(part.value)
            if not any(
                isinstance(each, ast.Invalid | Invoke | Apply | Let) for each in ast.walk(value)
            ):
                return replace(part, value=value)
        if isinstance(part, ast.Field) and self._outermost.module.is_python:
            text = self._lookup.value(ast.Interpolation(part.span, (part,)))
            return ast.Field(part.span, text, "", "")
        return part if isinstance(part, ast.Text) else ast.Text(part.span, part.span.text)

    def _try(self, node: ast.Try) -> ast.Block:
        lookup, scope = self._lookup, self._lookup.scope
        if node.final and generators.yields(*node.body, *node.handlers, *node.otherwise):
            title = "a `yield` cannot stand before a `finally`"
            return (refused(node.span, title, "Python runs that when it frees the generator"),)
        body = self._block(node.body)
        if node.handlers:
            caught, error, arms = scope.temporary(node.span), scope.temporary(node.span), []
            for each in node.handlers:
                name = each.name.text if each.name else ""
                bound = (n.text for inner in ast.walk(*each.body) for n in ast.bound_by(inner))
                self._handlers.append(("" if name in bound else name, caught))
                binding = (assign(lookup.target(each.name), error),) if each.name else ()
                types = each.type or ast.Name(each.span, "BaseException")
                test = lookup.type_test(each.span, error, types)
                arms.append(ast.Arm(each.span, test, (*binding, *self._handled(each))))
                self._handlers.pop()
            handler = (
                assign(error, Builtin(node.span, "exception", (caught,))),
                ast.If(node.span, tuple(arms), (Rethrow(node.span, caught),)),
            )
            body = exceptions.guarded(scope, body, caught, handler, self._block(node.otherwise))
        if node.final:
            caught = scope.temporary(node.span)
            again = (Rethrow(node.span, caught),)
            body = exceptions.guarded(scope, body, caught, again, final=self._block(node.final))
        return body

    def _handled(self, handler: ast.Handler) -> ast.Block:
        """Python unbinds the name after `as` when the handler is left."""
        function, name = self._lookup.scope.function, handler.name
        if (
            not name
            or not _is_read_after(handler, name.text, function.source)
            or generators.yields(*handler.body)
        ):
            return self._block(handler.body)
        function.nonlocals.add(self._lookup.scope.renamed(name).text)
        return self._try(
            ast.Try(handler.span, handler.body, (), (), (ast.Delete(name.span, (name,)),))
        )


def _rebinds_its_function(loop: ast.For) -> bool:
    """`map` and `filter` go on with the function that they were given."""
    calls = (each for each in ast.walk(loop.items) if isinstance(each, ast.Call))
    given = (n for each in calls if each.name.text in ("map", "filter") for n in each.arguments[:1])
    heads = {each.text.partition(".")[0] for each in given if isinstance(each, ast.Name)}
    return bool(heads) and any(
        n.text in heads for each in ast.walk(loop) for n in ast.bound_by(each)
    )


def _may_leave_a_function_uncalled(loop: ast.For) -> bool:
    """As in `accumulate(xs, lambda a, b: a // b)`, which might raise after the last round."""
    given = () if laziness.is_generator(loop.items) else ast.children(loop.items)
    exits = (each for each in ast.walk(*loop.body) if isinstance(each, ast.Return | ast.Jump))
    return any(isinstance(each, ast.Lambda) for each in given) and any(exits)


def _draws_on_a_generator(items: ast.Node) -> bool:
    """As in `zip(map(int, xs), ys)`. If that raises, a handler sees how far the loop came."""
    return len(getattr(items, "clauses", ())) > 1 or laziness.has_a_generator(*ast.children(items))


def _only_reads(node: ast.Node) -> bool:
    if isinstance(node, ast.Call):
        return node.name.text in ("len", "type")
    return isinstance(node, ast.Name | ast.Attribute | ast.Binary | ast.Unary | ast.Literal)


def _is_read_after(handler: ast.Handler, name: str, function: ast.Node) -> bool:
    """Whether its name may be read without another `except ... as` binding it first."""
    nodes = list(ast.walk(function))
    handlers = [n for n in nodes if isinstance(n, ast.Handler) and n.name and n.name.text == name]
    if any(handler in ast.walk(*each.body) for each in handlers):
        return True
    outside = {*nodes} - {*ast.walk(*handlers)}
    return any(isinstance(n, ast.Name) and n.text.partition(".")[0] == name for n in outside)


def _body_of(function: Function) -> ast.Block:
    match node := function.source:
        case ast.Lambda():
            return (ast.Return(node.value.span, node.value),)
        case ast.Task() if not function.parent and (size := caching.cache_size(node)) is not None:
            span, name = function.span, ast.Name(function.span, f"{node.name.text}%cached")
            call = ast.Call(span, name, tuple(each.name for each in node.parameters))
            return *caching.with_cache(node, name, caching.memo_of(function), size), ast.Return(
                span, call
            )
        case ast.Task() | ast.Property():
            return node.body
    return (node,)


def _with_caches(block: ast.Block, is_in_loop: bool = False) -> Iterator[ast.Node]:
    for node in block:
        if isinstance(node, ast.Def) and (size := caching.cache_size(node)) is not None:
            memo = ast.Name(node.name.span, f"{node.name.text}%memo")
            yield assign(memo, ast.Dict(memo.span, ()))
            body, asking = caching.with_cache(node, node.name, memo, size)
            yield from (body, caching.keeping(asking, memo) if is_in_loop else asking)
        elif isinstance(node, ast.Named):
            yield node
        else:
            yield _with_caches_inside(node, is_in_loop or isinstance(node, ast.For | ast.While))


def _with_caches_inside(node: ast.Node, is_in_loop: bool) -> ast.Node:
    return ast.with_blocks(node, lambda _, inner: tuple(_with_caches(inner, is_in_loop)))
