"""Runs the passes: on the user's functions together, and on the library's one by one as needed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from lspdsl.core.memo import memoised
from lspdsl.errors import Diagnostic, Source, Span, SpecError
from lspdsl.language.desugar import classes, entry_points
from lspdsl.language.desugar.captures import lift, put_in_cells
from lspdsl.language.desugar.decorators import active_decorators
from lspdsl.language.desugar.laziness import is_iterator, may_stop, may_stop_a_map
from lspdsl.language.desugar.module_state import ModuleState
from lspdsl.language.desugar.nodes import (
    SERIAL,
    Builtin,
    Class,
    Closure,
    Findings,
    Function,
    Invoke,
    TopLevel,
    is_callable,
)
from lspdsl.language.desugar.normalisation import Normaliser
from lspdsl.language.desugar.ownership import find_owned
from lspdsl.language.desugar.python_names import TELL_A_STOP, is_exception
from lspdsl.language.desugar.representation import choose_representations
from lspdsl.language.desugar.resolution import Resolver
from lspdsl.language.desugar.scopes import module_variable
from lspdsl.language.desugar.unbound import guard_unbound_names
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared, Kind, find, is_class
from lspdsl.language.syntax import ast

_WRITTEN_OUT = ast.Literal | ast.Text | ast.Decimal | ast.List | ast.Tuple | ast.Unary | ast.Starred


class Desugarer:
    def __init__(self, findings: Findings, library: Callable[[str, Kind], Declared | None]) -> None:
        self.findings, self._library = findings, library
        self.catches = self.stops_maps = self.stops_generators = False
        # The names after each `except`.
        self.caught = set[str]()
        self._runs_code_on_import = False
        self.member_names = set[str]()
        # See `Function.arrays`: these are for attributes, and for the variables in cells.
        self.arrays: dict[str, frozenset[int]] = {}
        self._functions: dict[ast.Node, Function] = {}
        self._classes: dict[ast.Node, Class | None] = {}
        self._variables: dict[ast.Node, bool] = {}
        self._finished = set[Function]()
        self._plain: Class | None = None

    @property
    def catches_misuse(self) -> bool:
        names = "TypeError", "AttributeError", "FrozenInstanceError", "Exception", "BaseException"
        return not self.caught.isdisjoint(names)

    def desugar_own(self, modules: Iterable[Module]) -> list[Diagnostic]:
        """Gives every form that is refused, even if no run gets there, except in a Python file."""
        tops = [_top_level(each) for each in _imports_first(modules)]
        if not tops:
            return []
        self._survey(tops)
        for top in tops:
            Resolver(self, top).module()
        own = [each for each in self._classes.values() if each and not each.module.is_library]
        for cls in own:
            classes.write_constructor(cls)
        roots = [each for each in self._functions.values() if not each.module.is_library]
        roots = [each for each in roots if not (each.owner and each.owner.fault)]
        roots += [
            *filter(None, (each.entry_point for each in roots)),
            *(c.constructor for c in own),
        ]
        functions = [each for root in (*tops, *roots) for each in root.with_inner()]
        lift(functions, {SERIAL}.union(*(each.locals for each in tops)))
        state = ModuleState(tops, functions, _reading_may_change(functions, own))
        for root in roots:
            root.is_outside = isinstance(root.source, ast.Return) and not _may_see_a_change(root)
            root.entry = () if root.is_template else state.entry(root.captures)
        checked = [each for each in functions if not each.module.is_python]
        nodes = ast.walk(*(node for each in checked for node in each.body))
        faults = [node.fault for node in nodes if isinstance(node, ast.Invalid)]
        for top in tops:
            top.body, top.locals = (), set()
        self._finish([*tops, *roots], state.in_cells, own)
        return faults + [c.fault for c in own if c.fault and not c.module.is_python]

    def _survey(self, tops: Sequence[Function]) -> None:
        """What resolution has to know of the whole program."""
        declarations = [(top.module, node) for top in tops for node in top.module.declarations]
        self._runs_code_on_import = any(_may_change_a_list(*each) for each in declarations)
        for top in tops:
            module = top.module
            inner = (each for each in ast.walk(*module.declarations) if isinstance(each, ast.Class))
            written = [each for each in module.declarations if is_class(module, each)]
            found = [self.class_of(module, each) for each in dict.fromkeys([*written, *inner])]
            # A class's type is known by its name.
            counts = Counter(cls.name for cls in found)
            for cls in found:
                if counts[cls.name] > 1 or (
                    cls.source in written and _is_redefined(module, cls.node)
                ):
                    title = f"`{cls.name}` is defined twice in this file"
                    cls.fault = Diagnostic(title, cls.node.name.span, "rename one")
        for cls in filter(None, self._classes.values()):
            self.member_names.update(cls.attributes, cls.methods, cls.variables)
        self.member_names.update(name for _, name in self.findings.attributes)
        nodes = list(ast.walk(*(node for _, node in declarations)))
        self.stops_maps = any(map(may_stop_a_map, nodes))
        tries = [each for each in nodes if isinstance(each, ast.Try)]
        # The library catches the exception with which an object's iteration ends.
        iterates = self.stops_maps or not self.member_names.isdisjoint(["__next__", "__getitem__"])
        self.catches = iterates or bool(tries)
        self.caught = {name for each in tries for n in each.handlers for name in _caught_by(n)}
        self.caught |= {"StopIteration"} if iterates else set()
        can_tell = not self.caught.isdisjoint(TELL_A_STOP)
        self.stops_generators = can_tell and any(map(may_stop, nodes))

    def function(self, module: Module, node: ast.Node) -> Function:
        return self.finished(self.declared(module, node))

    def finished(self, function: Function) -> Function:
        if (root := function.root) not in self._finished:
            if root.role == "constructor" and root.owner:
                classes.write_constructor(root.owner)
            else:
                Resolver(self, root).function()
            lift(list(root.with_inner()), ())
            self._finish([root], set(), [])
        return function

    def declared(self, module: Module, node: ast.Node) -> Function:
        """Of a task, a `def` or a property, or of the expression of an example or a constant."""
        if node not in self._functions:
            self._functions[node] = function = _function(module, node)
            if (
                isinstance(node, ast.Def)
                and _is_redefined(module, node)
                and not _is_last(module, node)
            ):
                # A function's type is known by its name.
                function.name += f"_{node.span.line}"
            if isinstance(node, ast.Task) and entry_points.is_dynamic(module, node):
                function.is_template = True
                function.results = (node.results or None) if module.is_library else None
                if not module.is_library:
                    function.parameters = tuple(replace(n, type=None) for n in node.parameters)
                    is_declared = node in module.declarations
                    task = is_declared and entry_points.entry_point(self, module, node)
                    function.entry_point = _function(module, task) if task else None
        return self._functions[node]

    def class_of(self, module: Module, node: ast.Node) -> Class:
        if node not in self._classes:
            self._classes[node] = None
            self._classes[node] = cls = classes.declare(self, module, node)
            if (
                isinstance(node, ast.Named)
                and node in module.declarations
                and _is_redefined(module, node)
            ):
                cls.fault = Diagnostic(
                    f"`{cls.name}` is defined twice", node.name.span, "rename one"
                )
            cls.attributes += sorted(n for owner, n in self.findings.attributes if owner is node)
            for name in sorted(n for owner, n in self.findings.shadowed if owner is node):
                cls.shadow(name, module_variable(module, f"{name}%{cls.name}"))
        if not (found := self._classes[node]):
            raise SpecError.at(node.span, "this class inherits from itself", "give it another base")
        return found

    def plain_class(self, module: Module) -> Class:
        """What `object()` makes. It is the user's, as only their objects have an identity."""
        span = module.declarations[0].span
        node = ast.Class(span, ast.Name(span, "object"), (), (), ())
        self._plain = self._plain or self.class_of(module, node)
        return self._plain

    def library_class(self, name: str) -> Class | None:
        is_known = is_exception(name) or name == "NotImplementedType"
        found = f"exceptions.{name.rpartition('.')[2]}" if is_known else f"bases.{name}_"
        declared = self._library(found, "class") if is_known or name in classes.BASES else None
        return self.class_of(declared.module, declared.node) if declared else None

    def library_function(self, qualified: str) -> Function:
        declared = cast(Declared, self._library(qualified, "task"))
        return self.declared(declared.module, declared.node)

    def is_variable(self, declared: Declared) -> bool:
        module, node = declared.module, declared.node
        if module.is_library or declared.kind not in ("constant", "task"):
            return declared.kind == "variable"
        if node not in self._variables:
            # The checker reports a constant that depends on itself.
            self._variables[node] = False
            self._variables[node] = (
                node in self.findings.state or self._is_computed(module, node.value)
                if isinstance(node, ast.Constant)
                else bool(active_decorators(module, node)) or _is_redefined(module, node)
            )
        return self._variables[node]

    def _is_computed(self, module: Module, value: ast.Node) -> bool:
        """Whether it surely takes a run, or the top level may change it.

        The checker finds out about arithmetic, and about the changes that functions make.
        """
        match value:
            case ast.Name():
                kinds: list[Kind] = ["variable", "constant", "class", "task"]
                declared = find(module, replace(value, text=value.text.partition(".")[0]), kinds)
                declared = declared or find(module, value, kinds)
                return bool(
                    declared and (declared.kind != "constant" or self.is_variable(declared))
                )
            case ast.Call() if find(module, value.name, ["member"]):
                return any(self._is_computed(module, each) for each in value.arguments)
            case ast.List() if self._runs_code_on_import:
                return True
            case ast.Binary() | ast.Union():
                if any(isinstance(each, ast.List | ast.Text) for each in ast.walk(value)):
                    return True
            case _ if not isinstance(value, _WRITTEN_OUT):
                return True
        return any(self._is_computed(module, each) for each in ast.children(value))

    def _finish(self, roots: Sequence[Function], in_cells: set[str], own: Sequence[Class]) -> None:
        """The passes after lambda lifting."""
        self._finished.update(roots)
        for root in roots:
            put_in_cells(root, in_cells)
        functions = [function for root in roots for function in root.with_inner()]
        resolved = {function: (function.entry, function.body) for function in functions}
        for function in functions:
            nodes = ast.walk(*function.entry, *function.body)
            is_known = function.source in self.findings.sharing or function.owner is not None
            is_known |= self.findings.nests and not function.module.is_library
            function.root.is_sharing |= is_known or any(map(_needs_cells, nodes))
        has_hidden_calls = any(each.is_passed and each.has_effects for each in functions)
        bodies = (node for each in functions if not each.module.is_library for node in each.body)
        has_hidden_calls |= any(map(is_iterator, ast.walk(*bodies)))
        has_operators = any(map(_defines_operators, own))
        # Normalising shows which functions share, and those are normalised with more care.
        _spread_sharing(functions)
        pending = functions
        while pending:
            was_sharing = {function for function in functions if function.is_sharing}
            for function in pending:
                normaliser = Normaliser(function, self.findings, has_hidden_calls, self.catches)
                function.entry, function.body = map(normaliser.block, resolved[function])
            find_owned([each for each in functions if not each.module.is_library], has_operators)
            _spread_sharing(functions)
            pending = [each for each in functions if each.is_sharing and each not in was_sharing]
        for function in functions:
            if not function.module.is_library:
                if self.findings.nests:
                    function.owned, function.private = set(), set()
                guard_unbound_names(function)
        cells = replace(roots[0], arrays={})
        choose_representations(functions, cells)
        self.arrays |= {} if roots[0].module.is_library else cells.arrays


def _function(module: Module, node: ast.Node) -> Function:
    if not isinstance(node, ast.Task | ast.Property):
        return Function("", node.span, module, ast.Return(node.span, node), is_template=False)
    results = node.results if isinstance(node, ast.Task) else ()
    function = Function(
        node.name.text, node.name.span, module, node, None, node.parameters, results
    )
    function.is_template = any(is_callable(each.type) for each in node.parameters)
    return function


def _top_level(module: Module) -> Function:
    span = Span(Source(module.id, ""), 0, 0)
    span = replace(module.declarations[0].span, start=0, end=0) if module.declarations else span
    return Function("module", span, module, TopLevel(span))


def _imports_first(modules: Iterable[Module]) -> Iterator[Module]:
    own, seen = list(modules), set[Module]()

    def visit(module: Module) -> Iterator[Module]:
        if module in own and module not in seen:
            seen.add(module)
            for imported in module.imports.values():
                yield from visit(imported)
            yield module

    return (each for module in own for each in visit(module))


def _is_redefined(module: Module, node: ast.Named) -> bool:
    return module.is_python and _definitions(module)[node.name.text] > 1


def _is_last(module: Module, node: ast.Def) -> bool:
    found = find(module, node.name, ["task"])
    return node not in module.declarations or bool(found and found.node is node)


@memoised
def _definitions(module: Module) -> Counter[str]:
    named = (each for each in module.declarations if isinstance(each, ast.Named))
    return Counter(each.name.text for each in named)


def _caught_by(handler: ast.Handler) -> Iterator[str]:
    if not handler.type:
        return iter(["BaseException"])
    names = (each.text for each in ast.walk(handler.type) if isinstance(each, ast.Name))
    return (each.rpartition(".")[2] for each in names)


def _may_change_a_list(module: Module, node: ast.Node) -> bool:
    """Whether running it, at the top level of the module, may."""
    if isinstance(node, ast.Constant):
        calls = (each for each in ast.walk(node) if isinstance(each, ast.Call | ast.MethodCall))
        return not all(isinstance(n, ast.Call) and find(module, n.name, ["member"]) for n in calls)
    if isinstance(node, ast.Task):
        return bool(active_decorators(module, node))
    inert = ast.Named, ast.Example, ast.Inputs, ast.Import, ast.FromImport, ast.Invalid
    return isinstance(node, ast.Class) or not isinstance(node, inert)


def _may_see_a_change(example: Function) -> bool:
    nodes = list(ast.walk(*example.body))
    uses = Counter(node.text for node in nodes if isinstance(node, ast.Name))
    calls = [each for each in nodes if isinstance(each, Invoke)]
    uses.update(name for each in calls for name in each.function.captures if name != SERIAL)
    calls = [each for each in calls if each.function.has_effects]
    passed = [n for call in calls for n in ast.walk(*call.arguments) if isinstance(n, ast.Name)]
    if any(uses[name] > 1 for call in calls for name in call.function.captures):
        return True
    repeated = (name for name in passed if uses[name.text] > 1)
    return any(not find(example.module, name, ["member", "task"]) for name in repeated)


def _reading_may_change(functions: Sequence[Function], classes_: Sequence[Class]) -> bool:
    """As it does an iterator or a `defaultdict`, and may through a property or a special method."""
    methods = (each for cls in classes_ for each in cls.methods.items())
    return any(
        method.has_effects
        and name != "__init__"
        and (name.endswith("__") or method.role == "property")
        for name, method in methods
    ) or any(
        is_iterator(node) or getattr(node, "name", "") == "defaultdict"
        for function in functions
        for node in ast.walk(*function.body)
    )


def _defines_operators(cls: Class) -> bool:
    plain = ("init", "post_init", "repr", "str", "len", "iter", "next", "hash", "eq", "lt", "bool")
    return any(
        name.endswith("__") and name.strip("_") not in plain
        for name in (*cls.methods, *cls.variables)
    )


def _needs_cells(node: ast.Node) -> bool:
    """A `Counter` needs none, but it has to stay one where a signature says `dict`."""
    names = {"defaultdict", "collections.Counter", "collections.ChainMap", "bounded deque"}
    names |= {"attempt", "variable", "imported", "with attributes"}
    return (
        is_iterator(node)
        or isinstance(node, ast.Attribute)
        or (isinstance(node, Builtin) and node.name in names)
    )


def _spread_sharing(functions: Sequence[Function]) -> None:
    """Cells pass from callers to callees and back. The library's own containers are values."""
    neighbours: dict[Function, list[Function]] = {function.root: [] for function in functions}
    pending = [root for root in neighbours if root.is_sharing]
    for function in functions if pending else ():
        for node in ast.walk(*function.entry, *function.body):
            if isinstance(node, Invoke | Closure) and node.function.root in neighbours:
                neighbours[function.root].append(node.function.root)
                neighbours[node.function.root].append(function.root)
    while pending:
        for other in neighbours[pending.pop()]:
            if not other.is_sharing:
                other.is_sharing = True
                pending.append(other)
    for function in functions:
        function.is_sharing = function.root.is_sharing and not function.module.is_library
