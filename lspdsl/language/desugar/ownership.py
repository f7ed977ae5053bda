"""Finds the variables that need no cell, as their container plainly has one name.

A variable is *owned* unless its value escapes: to another name, into a container, or to a function
that changes or keeps it. Binding it again is then as good as changing its container in place. It is
*private* if, besides, every value that it is given is new. A declaration that changes only private
variables needs no cells at all.

    seen = set()              # private
    seen.add(x)
    row = grid[i]             # owned, but the list came from elsewhere
    row.append(x)
"""

from collections.abc import Iterable, Sequence

from lspdsl.core.actions import DMS_ARITY
from lspdsl.language.desugar.nodes import Builtin, Change, Closure, Function, Invoke
from lspdsl.language.names import find
from lspdsl.language.syntax import ast

_NEW = ast.List | ast.Set | ast.Dict | ast.Comprehension | ast.Binary | ast.Union
_NEVER_CHANGED = ast.Literal | ast.Text | ast.Decimal
# These look into their operands, and keep none of them.
_READERS = (
    *(ast.Subscript, ast.Slice, ast.Starred, ast.Unary, ast.Binary, ast.Union),
    *(ast.Comparison, ast.Emit, ast.Evaluate, ast.Field),
)


def find_owned(functions: Sequence[Function], has_operators: bool) -> None:
    """With `has_operators`, a class defines an operator, which may keep its operand."""
    uses = {function: _Uses(function, has_operators) for function in functions}
    lenders: dict[tuple[Function, str], list[tuple[Function, str]]] = {}
    for function, found in uses.items():
        for name, callee, parameter in found.lent:
            lenders.setdefault((callee, parameter), []).append((function, name))
    pending = [(f, name) for f, found in uses.items() for name in found.kept | found.changed]
    pending += [(f, name) for f, found in uses.items() for name in found.escaped]
    pending += [each for each in lenders if each[0] not in uses]
    while pending:
        for function, name in lenders.pop(pending.pop(), ()):
            uses[function].escaped.add(name)
            pending.append((function, name))
    called = {callee for found in uses.values() for callee in found.callees}
    for function, found in uses.items():
        function.owned = (
            {*function.inputs, *found.bound} - found.escaped - {*function.root.captures}
        )
        given = function.inputs if function in called or function.is_template else ()
        function.private = function.owned - found.borrowed - {*given}
        # Whether `x += y` changes anything depends on its type, so the checker decides that.
        function.root.is_sharing |= not found.surely_changed <= function.private


class _Uses:
    def __init__(self, function: Function, has_operators: bool) -> None:
        self._function, self._has_operators = function, has_operators
        self.bound, self.escaped = set[str](), set[str]()
        # Those that are given a value which may not be new, and those that are returned.
        self.borrowed, self.kept = set[str](), set[str]()
        self.changed, self.surely_changed = set[str](), set[str]()
        self.lent: list[tuple[str, Function, str]] = []
        self.callees = set[Function]()
        self._each(each.default for each in function.parameters)
        self._each((*function.entry, *function.body))

    def _each(self, nodes: Iterable[ast.Node | None]) -> None:
        for node in filter(None, nodes):
            self._keep(node)

    def _read(self, *nodes: ast.Node | None) -> None:
        """The value is used up where it stands."""
        for node in nodes:
            match node:
                case ast.Logic() | ast.Conditional() | ast.Keyword():
                    self._read(*ast.children(node))
                case Closure():
                    self._lend(node.function, node.captured)
                case ast.Node() if not isinstance(node, ast.Name):
                    self._keep(node)

    def _keep(self, node: ast.Node) -> None:
        """The value may get another name."""
        match node:
            case ast.Name():
                self.escaped.add(node.text)
            case ast.Assign():
                self._assignment(node)
            case ast.Return(value=ast.Node() as value):
                self._return(value)
            case ast.Binary() | ast.Union() if self._has_operators:
                self._each(ast.children(node))
            case ast.Subscript() if self._has_operators:
                self._read(node.value)
                self._each(node.arguments)
            case ast.Comparison(operators=("in" | "not in",)) if self._has_operators:
                self._keep(node.operands[0])
                self._read(node.operands[1])
            case Builtin() if self._has_operators and node.name.endswith("="):
                self._read(node.arguments[0])
                self._each(node.arguments[1:])
            case Builtin():
                for position, each in enumerate(node.arguments):
                    self._keep(each) if node.keeps(position) else self._read(each)
            case Invoke():
                self._lend(node.function, node.arguments)
            case ast.Call():
                for position, each in enumerate(node.arguments):
                    self._keep(each) if self._stores(node, position) else self._read(each)
            case ast.Conditional():
                self._read(node.condition)
                self._each([node.then, node.otherwise])
            case ast.Arm() | ast.While() | ast.Claim():
                self._read(node.condition)
                self._each(each for each in ast.children(node) if each is not node.condition)
            case ast.For():
                self._bind(node.target, None)
                self._read(node.items)
                self._each([*node.body, *node.otherwise])
            case ast.Clause():
                self._read(node.items, *node.conditions)
            case ast.Case():
                for name in ast.bound_by(node):
                    self._bind(name, None)
                self._read(node.guard)
                self._each(node.body)
            case ast.Comparison() if _asks_for_identity(node):
                self._each(node.operands)
            case _ if isinstance(node, _READERS):
                self._read(*ast.children(node))
            case _:
                self._each(ast.children(node))

    def _assignment(self, node: ast.Assign) -> None:
        (target,), value = node.targets, node.value
        if isinstance(node, Change):
            self.changed.add(node.receiver.text)
            if node.call.changes:
                self.surely_changed.add(node.receiver.text)
            for result in ast.items_of(target)[1:]:
                self._bind(result, None)
        elif isinstance(target, ast.Tuple) and len(target.items) == len(ast.items_of(value)) > 1:
            self._in_parallel(target.items, ast.items_of(value))
            return
        else:
            self._bind(target, value if isinstance(target, ast.Name) else None)
        is_taken_apart = isinstance(target, ast.Tuple) and isinstance(value, ast.Name)
        self._read(value) if is_taken_apart else self._each([value])

    def _in_parallel(self, targets: Sequence[ast.Node], values: Sequence[ast.Node]) -> None:
        """In `above, row = row, []`, the list is shared only if `above` goes on to share it."""
        rebound = {each.text for each in targets if isinstance(each, ast.Name)}
        for target, value in zip(targets, values, strict=True):
            self._bind(target, value)
            match target, value:
                case ast.Name(text=new), ast.Name(text=old) if old in rebound:
                    self.lent.append((old, self._function, new))
                case _:
                    self._keep(value)

    def _bind(self, target: ast.Node, value: ast.Node | None) -> None:
        names = {name.text for name in ast.names_in(target)}
        self.bound |= names
        if not _is_new(value):
            self.borrowed |= names

    def _return(self, value: ast.Node) -> None:
        """A variable ends with its function, so its value can move on."""
        if isinstance(value, ast.Conditional):
            self._read(value.condition)
            self._return(value.then)
            self._return(value.otherwise)
            return
        moved = set[str]()
        for item in ast.items_of(value):
            if isinstance(item, ast.Name) and item.text not in moved:
                moved.add(item.text)
            else:
                self._keep(item)
        self.kept |= moved

    def _lend(self, callee: Function, arguments: Sequence[ast.Node]) -> None:
        # An example passes nothing that it could read again.
        if not self._function.is_outside:
            self.callees.add(callee)
        for parameter, argument in zip(callee.inputs, arguments, strict=False):
            if isinstance(argument, ast.Name):
                self.lent.append((argument.text, callee, parameter))
            else:
                self._keep(argument)

    def _stores(self, call: ast.Call, position: int) -> bool:
        """The library's tasks and the DMS copy a list, and keep only what they take as a `T`."""
        declared = find(self._function.module, call.name, ["task"])
        if not declared or not isinstance(task := declared.node, ast.Task):
            return position > 0 or call.name.text not in DMS_ARITY
        variables = {each.name.text for each in task.type_parameters}
        written = task.parameters[position].type if position < len(task.parameters) else None
        return not isinstance(written, ast.Subscript) and any(
            isinstance(each, ast.Name) and each.text in variables
            for each in ast.walk(*ast.items_of(written))
        )


def _asks_for_identity(node: ast.Comparison) -> bool:
    is_fixed = any(
        isinstance(n, ast.Literal) or getattr(n, "name", "") == "None" for n in node.operands
    )
    return not is_fixed and any(each.startswith("is") for each in node.operators)


def _is_new(value: ast.Node | None) -> bool:
    match value:
        case ast.Subscript(arguments=(ast.Slice(),)):
            return True
        case ast.Conditional():
            return _is_new(value.then) and _is_new(value.otherwise)
        case Builtin():
            return value.name == "None" or bool(value.entry and value.entry.view)
    return isinstance(value, _NEW | _NEVER_CHANGED)
