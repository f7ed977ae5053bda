"""Runs the passes: on the user's functions together, and on the library's one by one as needed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lspdsl.errors import Diagnostic
from lspdsl.language.desugar.captures import lift
from lspdsl.language.desugar.idioms import is_iterator
from lspdsl.language.desugar.lookup import is_written_out
from lspdsl.language.desugar.nodes import Builtin, Findings, Function, Invoke, refused
from lspdsl.language.desugar.normalisation import Normaliser
from lspdsl.language.desugar.ownership import find_owned
from lspdsl.language.desugar.representation import choose_representations
from lspdsl.language.desugar.resolution import Resolver
from lspdsl.language.desugar.unbound import guard_unbound_names
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared, find
from lspdsl.language.syntax import ast

_HAS_A_BODY = (ast.Task, ast.Property)


class Desugarer:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self._functions: dict[ast.Node, Function] = {}
        self._finished = set[Function]()
        self._state: dict[str, ast.Node] = {}
        # The user's declarations and examples.
        self.own: list[Function] = []

    def desugar_own(self, modules: Iterable[Module]) -> list[Diagnostic]:
        """Gives every form in the user's modules that is refused, even if no run gets there."""
        declarations = [(module, node) for module in modules for node in module.declarations]
        self.own = [
            self.declared(module, node.subject if isinstance(node, ast.Example) else node)
            for module, node in declarations
            if isinstance(node, (*_HAS_A_BODY, ast.Example))
        ]
        constants = [
            self.declared(module, node.value)
            for module, node in declarations
            if isinstance(node, ast.Constant) and not is_written_out(node.value)
        ]
        # A constant's other faults are reported where it is used.
        functions = [f for f in self._desugar([*self.own, *constants]) if f.root not in constants]
        self.own += constants
        self.findings.stepwise.update(
            node
            for node, each in self._functions.items()
            if isinstance(each.source, ast.Return)
            and each not in constants
            and _reads_what_it_may_change(each)
        )
        nodes = (node for function in functions for node in ast.walk(*function.body))
        faults = [node.fault for node in nodes if isinstance(node, ast.Invalid)]
        title = "this constant is computed from one that is changed"
        hint = "compute it in the task that uses it"
        return faults + [Diagnostic(title, each.span, hint) for each in constants if each.captures]

    def function(self, module: Module, node: ast.Node) -> Function:
        return self.finished(self.declared(module, node))

    def finished(self, function: Function) -> Function:
        if function.root not in self._finished:
            self._desugar([function.root])
        return function

    def expression(self, module: Module, node: ast.Node) -> tuple[Function, ast.Node]:
        """An example or a constant, as the function that it stands in and its value."""
        function = self.function(module, node)
        return function, self.value_of(function)

    def value_of(self, function: Function) -> ast.Node:
        *steps, last = *function.entry, *function.body
        assert isinstance(last, ast.Return) and last.value
        fixed = {*function.constants, *function.captures}
        values = {
            name.text: each.value
            for each in steps
            if isinstance(each, ast.Assign)
            for name in ast.bound_by(each)
        }
        if len(steps) > len(fixed):
            title = "this takes several steps, and cannot stand outside a body"
            return refused(function.span, title, "put it in a task or a property")

        def inlined(part: ast.Node) -> ast.Node:
            if isinstance(part, ast.Name) and part.text in fixed:
                return inlined(values[part.text] or part)
            return ast.with_children(part, inlined)

        return inlined(last.value) if steps else last.value

    def declared(self, module: Module, node: ast.Node) -> Function:
        if node not in self._functions and not isinstance(node, _HAS_A_BODY):
            value = _in_a_lambda(node) if node in self.findings.stepwise else node
            self._functions[node] = Function("", node.span, module, ast.Return(node.span, value))
        elif node not in self._functions and isinstance(node, _HAS_A_BODY):
            function = Function(node.name.text, node.name.span, module, node)
            function.parameters = node.parameters
            function.results = node.results if isinstance(node, ast.Task) else ()
            if isinstance(node, ast.Def) and not module.is_library:
                function.parameters = tuple(replace(each, type=None) for each in node.parameters)
                function.results = None
            elif isinstance(node, ast.Def):
                function.results = node.results or None
            self._functions[node] = function
        return self._functions[node]

    def _desugar(self, roots: Sequence[Function]) -> list[Function]:
        def function_of(declared: Declared) -> Function:
            return self.declared(declared.module, declared.node)

        self._finished.update(roots)
        for root in roots:
            Resolver(root, function_of, self.findings).resolve()
            self._state |= root.state
        functions = [function for root in roots for function in root.with_inner()]
        lift(functions, self._state)
        resolved = {function: (function.entry, function.body) for function in functions}
        for function in functions:
            nodes = ast.walk(*function.entry, *function.body)
            is_known = function.source in self.findings.sharing
            function.root.is_sharing |= is_known or any(map(_needs_cells, nodes))
        has_hidden_calls = any(each.is_passed and each.has_effects for each in functions)
        # Normalising shows which functions share, and those are normalised with more care.
        _spread_sharing(functions)
        pending = functions
        while pending:
            was_sharing = {function for function in functions if function.is_sharing}
            for function in pending:
                normaliser = Normaliser(function, self.findings, has_hidden_calls)
                function.entry, function.body = map(normaliser.block, resolved[function])
            find_owned([each for each in functions if not each.module.is_library])
            _spread_sharing(functions)
            pending = [each for each in functions if each.is_sharing and each not in was_sharing]
        for function in functions:
            if not function.module.is_library:
                guard_unbound_names(function)
        if functions:
            choose_representations(functions)
        return functions


def _reads_what_it_may_change(example: Function) -> bool:
    nodes = list(ast.walk(example.body[-1]))
    uses = Counter(node.text for node in nodes if isinstance(node, ast.Name))
    calls = [node for node in nodes if isinstance(node, Invoke)]
    calls = [call for call in calls if call.function.is_sharing or call.function.has_effects]
    passed = (n for call in calls for n in ast.walk(*call.arguments) if isinstance(n, ast.Name))
    repeated = (name for name in passed if uses[name.text] > 1)
    return any(not find(example.module, name, ["member", "task"]) for name in repeated)


def _in_a_lambda(value: ast.Node) -> ast.Node:
    span = value.span
    return ast.MethodCall(span, ast.Attribute(span, ast.Lambda(span, (), value), ast.CALL), ())


def _needs_cells(node: ast.Node) -> bool:
    """A `Counter` needs none, but it has to stay one where a signature says `dict`."""
    names = "defaultdict", "collections.Counter"
    return is_iterator(node) or (isinstance(node, Builtin) and node.name in names)


def _spread_sharing(functions: Sequence[Function]) -> None:
    """Cells pass from callers to callees and back. The library's own containers are values."""
    neighbours: dict[Function, list[Function]] = {function.root: [] for function in functions}
    pending = [root for root in neighbours if root.is_sharing]
    for function in functions if pending else ():
        for node in ast.walk(*function.body):
            if isinstance(node, Invoke) and node.function.root in neighbours:
                neighbours[function.root].append(node.function.root)
                neighbours[node.function.root].append(function.root)
    while pending:
        for other in neighbours[pending.pop()]:
            if not other.is_sharing:
                other.is_sharing = True
                pending.append(other)
    for function in functions:
        function.is_sharing = function.root.is_sharing and not function.module.is_library
