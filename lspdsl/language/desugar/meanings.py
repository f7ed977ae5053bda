"""What kind of thing a name stands for in a scope. Nothing here resolves an expression."""

from dataclasses import dataclass, replace
from typing import cast

from lspdsl.language import prelude
from lspdsl.language.desugar import idioms, python_names
from lspdsl.language.desugar.nodes import Class, TopLevel, refused
from lspdsl.language.desugar.scopes import Declarations, Scope, only_values
from lspdsl.language.names import Declared, imported_names, unaliased
from lspdsl.language.syntax import ast

# What `specs/python/` can call besides.
_RUNTIME_CALLS = (
    *("unordered", "resize", "loop_start", "loop_goes_on", "loop_place", "loop_item", "returned"),
    *("serial", "fields", "field_names", "in_flight", "as_record", "of_record", "factory_name"),
    *("path_in", "twin_of", "with_each_attribute", "qualified_name"),
)


@dataclass(frozen=True)
class Meanings:
    program: Declarations
    scope: Scope

    @property
    def is_at_the_top(self) -> bool:
        return isinstance(self.scope.function.source, TopLevel)

    @property
    def is_in_a_hash(self) -> bool:
        """There any number will do that equal values share, as it shows in no answer."""
        root = self.scope.function.root
        return root.name.endswith(".__hash__") or root.module.is_library

    def python_name(self, node: ast.Name) -> str:
        return unaliased(self.scope.function.module, node.text)

    def builtin_named(self, name: str) -> str | None:
        if self.scope.function.module.is_runtime and name in _RUNTIME_CALLS:
            return name.replace("_", " ")
        return idioms.FUNCTIONS.get(name) or prelude.names().get(name)

    def is_value(self, name: ast.Name) -> bool:
        owner, _ = split(name)
        kinds = self.scope.find(name, "variable", "constant", "class")
        function = self.scope.find(name, "task")
        python = python_names.python_value(replace(name, text=self.python_name(name)))
        return bool(
            name.text in self.scope.names
            or kinds
            or (function and self.program.is_variable(function))
            or (python and not isinstance(python, ast.Invalid))
            or (owner and self.is_value(owner))
        )

    def is_built_in(self, node: ast.Node) -> bool:
        if not isinstance(node, ast.Name) or self.is_value(node) or self.scope.find(node, "task"):
            return False
        return self.builtin_named(self.python_name(node)) is not None

    def is_variable(self, node: ast.Node) -> bool:
        """Whether it is one, or an attribute of any value."""
        if not isinstance(node, ast.Name):
            return isinstance(node, ast.Attribute)
        head = replace(node, text=node.text.partition(".")[0])
        return isinstance(self.scope.names.get(head.text), str) or bool(
            self.scope.find(head, "variable")
        )

    def is_literal(self, name: ast.Name) -> bool:
        """A constant of the core language does not hide the built-in of its name."""
        declared = None if name.text in self.scope.names else self.scope.find(name, "constant")
        return bool(declared and not self.program.is_variable(declared))

    def own_enum(self, name: ast.Name) -> Class | None:
        """What `cls` is in a class method of an enum, as one with members has no subclasses."""
        method = self.scope.function.root
        if not (method.role == "class" and method.owner and method.owner.enum_members):
            return None
        bound = (n.text for each in ast.walk(method.source) for n in ast.bound_by(each))
        is_first = self.scope.names.get(name.text) in [n.name.text for n in method.parameters[:1]]
        return method.owner if is_first and name.text not in bound else None

    def only_value(self, name: ast.Name) -> ast.Node | None:
        """What is assigned to a name that nothing else binds."""
        scope = self.scope
        if self.is_literal(name):
            return getattr(cast(Declared, scope.find(name, "constant")).node, "value", None)
        if name.text in scope.names and not self.is_at_the_top:
            return only_values((scope.function.root.source,)).get(name.text)
        is_variable = scope.find(name, "variable", "constant")
        declarations = scope.function.module.declarations
        return only_values(declarations).get(name.text) if is_variable else None

    def template(self, node: ast.Node) -> str | None:
        """The text of a literal, or of a name that stands for one."""
        return ast.text_of((isinstance(node, ast.Name) and self.only_value(node)) or node)

    def failed_import(self, node: ast.Name) -> ast.Node | None:
        head = node.text.partition(".")[0]
        invalid = (n for n in self.scope.function.module.declarations if isinstance(n, ast.Invalid))
        return next((ast.Invalid(node.span, n.fault) for n in invalid if head in n.names), None)

    def bound_otherwise(self, name: ast.Name, declared: Declared) -> ast.Node | None:
        """Before its `def` has run a name may stand for a built-in, and later for an import."""
        module, start = self.scope.function.module, declared.node.span.start
        if not (module.is_python and declared.module is module):
            return None
        is_early = self.is_at_the_top and name.span.start < start
        imports = (
            (n for n in module.declarations if isinstance(n, ast.FromImport))
            if name.text in imported_names(module)
            else ()
        )
        later = (
            alias.text for each in imports if each.span.start > start for alias in each.aliases
        )
        if is_early or name.text in later:
            title = f"`{name.text}` does not stand for its `def` here"
            return refused(name.span, title, "give the function another name")
        return None


def split(name: ast.Name) -> tuple[ast.Name | None, str]:
    """`a.b.c` as `a.b` and `c`."""
    owner, _, last = name.text.rpartition(".")
    span = replace(name.span, end=min(name.span.start + len(owner), name.span.end))
    return ast.Name(span, owner) if owner else None, last
