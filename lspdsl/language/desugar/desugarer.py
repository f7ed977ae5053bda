"""Runs the passes: on the user's functions together, and on the library's one by one as needed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lspdsl.errors import Diagnostic
from lspdsl.language.desugar.effects import find_effects
from lspdsl.language.desugar.idioms import decorated_body
from lspdsl.language.desugar.nodes import Function, refused
from lspdsl.language.desugar.normalisation import Normaliser
from lspdsl.language.desugar.representation import choose_representations
from lspdsl.language.desugar.resolution import Resolver
from lspdsl.language.desugar.unbound import guard_unbound_names
from lspdsl.language.modules import Module
from lspdsl.language.names import Declared
from lspdsl.language.syntax import ast

_HAS_A_BODY = (ast.Task, ast.Property)


class Desugarer:
    def __init__(self) -> None:
        self._functions: dict[ast.Node, Function] = {}
        self._finished = set[Function]()
        # The user's functions, inner ones included.
        self.own: list[Function] = []
        # Each node of an example, and the copy of it that is checked, with constants inlined.
        self.copies: list[tuple[ast.Node, ast.Node]] = []

    def desugar_own(self, modules: Iterable[Module]) -> list[Diagnostic]:
        """Gives every form in the user's modules that is refused, even if no run gets there."""
        roots = [
            self.declared(module, node)
            for module in modules
            for node in module.declarations
            if isinstance(node, _HAS_A_BODY)
        ]
        self.own = self._desugar(roots)
        nodes = (node for function in self.own for node in ast.walk(*function.body))
        return [node.fault for node in nodes if isinstance(node, ast.Invalid)]

    def function(self, module: Module, node: ast.Node) -> Function:
        return self.finished(self.declared(module, node))

    def finished(self, function: Function) -> Function:
        if function.root not in self._finished:
            self._desugar([function.root])
        return function

    def expression(self, module: Module, node: ast.Node) -> tuple[Function, ast.Node]:
        """An example or a constant, as the function that it stands in and its value."""
        function = Function("", node.span, module, ast.Return(node.span, node))
        functions = self._desugar([function])
        if not module.is_library:
            self.own += functions
        *steps, last = function.body
        assert isinstance(last, ast.Return) and last.value
        values = {
            each.targets[0].span.text: each.value for each in steps if isinstance(each, ast.Assign)
        }
        if len(steps) > len(function.constants):
            title = "this takes several steps, and cannot stand outside a body"
            return function, refused(node.span, title, "put it in a task or a property")

        def inlined(part: ast.Node) -> ast.Node:
            if isinstance(part, ast.Name) and part.text in function.constants:
                copy = inlined(values.get(part.span.text) or part)
            else:
                copy = ast.with_children(part, inlined)
            self.copies.append((part, copy))
            return copy

        return function, inlined(last.value) if steps else last.value

    def declared(self, module: Module, node: ast.Node) -> Function:
        if node not in self._functions:
            assert isinstance(node, _HAS_A_BODY)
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
            source = root.source
            body = source.body if isinstance(source, ast.Property) else (source,)
            body = decorated_body(source) if isinstance(source, ast.Task) else body
            Resolver(root, function_of).resolve(body)
        functions = [function for root in roots for function in root.with_inner()]
        find_effects(functions)
        for function in functions:
            Normaliser(function).normalise()
            if not function.module.is_library:
                guard_unbound_names(function)
        if functions:
            choose_representations(functions)
        return functions
