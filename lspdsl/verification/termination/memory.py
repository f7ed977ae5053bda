"""What one path knows of the contents of cells, by store forwarding.

A `load` gives what the latest `overwrite` or `load` of the same cell had. Two cells of one type may
be the same, so overwriting one forgets the others. The content of the cell in `xs` is measured as
if it were one more variable, `*xs`. To a task it is one more parameter, and one more result.
"""

from collections.abc import Collection, Iterable, Mapping

from lspdsl.core.memo import memoised
from lspdsl.core.types import Type, content_of, is_cell
from lspdsl.language import typed_ast as tast
from lspdsl.verification.symbolic.formulas import Formula

# A variable that a local function shares is a cell, and the list in it may be one too.
_DEEPEST_CELL = 2

# By a cell's type and its formula.
Memory = Mapping[tuple[Type, Formula], Formula]
Typed = tuple[str, Type]


def forgetting(memory: Memory, types: Collection[Type]) -> dict[tuple[Type, Formula], Formula]:
    return {cell: content for cell, content in memory.items() if cell[0] not in types}


def overwritten_in(*roots: tast.Node) -> set[Type]:
    """The types of the cells that the trees overwrite themselves."""
    calls = (node for node in tast.walk(*roots) if isinstance(node, tast.DmsCall))
    return {call.arguments[0].type for call in calls if call.name == "overwrite"}


def cells_among(variables: Iterable[Typed]) -> list[Typed]:
    """The variables that are cells, and after each of them its content, if that is a cell."""
    cells = []
    for name, type_ in variables:
        for stars in range(_DEEPEST_CELL):
            if is_cell(type_) and name != "_":
                cells.append(("*" * stars + name, type_))
                type_ = content_of(type_)
    return cells


def contents(cells: Iterable[Typed]) -> list[Typed]:
    return [(f"*{name}", content_of(type_)) for name, type_ in cells]


@memoised
def inputs_of(task: tast.Task) -> list[Typed]:
    """Its parameters, and then what their cells hold when it is called."""
    parameters = task.signature.parameters
    return [*parameters, *contents(cells_among(parameters))]


def outputs_of(task: tast.Task) -> list[Type]:
    """Its results, and then what the cells of its parameters hold when it returns."""
    held = inputs_of(task)[len(task.signature.parameters) :]
    return [*task.signature.results, *(type_ for _, type_ in held)]
