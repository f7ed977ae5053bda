"""Labels the slots of a frame: by the name that the spec gives a value, or else by what made it.

A step's source text is no label for its answer. For `match c`, a helper task answers with the
number of the case, and for `[a, b]` the first `rightShift` answers with `[b]`.
"""

from collections.abc import Mapping, Sequence

from lspdsl.core.actions import Action, Operation, Slot, Verb, dms_operation
from lspdsl.core.symbols import show_symbol
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import LIBRARY_PREFIX
from lspdsl.errors import Span, shorten
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import Program

_LONGEST_LABEL = 40

# Maps a call, by its place and its operation, to the names that its results are assigned to.
AssignedNames = Mapping[tuple[Span | None, Operation], Sequence[str]]


def assigned_names(program: Program) -> AssignedNames:
    bodies = (task.body for module in program.modules.values() for task in module.tasks)
    found: dict[tuple[Span | None, Operation], Sequence[str]] = {}
    for node in (node for body in bodies for node in tast.walk(*body)):
        match node:
            case tast.Assign(names=names, values=(tast.Call(span=span, task=task),)):
                found[span, Operation(Verb.CALL, task.signature.id)] = names
            case tast.Assign(names=names, values=(tast.DmsCall(span=span) as call,)):
                found[span, dms_operation(call.name, call.result)] = names
    return found


def operand_labels(action: Action, slots: Sequence[str]) -> list[str]:
    return [slots[o.index] if isinstance(o, Slot) else show_symbol(o) for o in action.operands]


def answer_labels(action: Action, slots: Sequence[str], count: int, span: Span | None) -> list[str]:
    """As in `Head(text)`, or `Pop(stack)[0]` and `Pop(stack)[1]`."""
    operation, name = action.operation, str(action.operation)
    if operation.verb == Verb.CALL:
        name = "helper" if operation.callee.helper else operation.callee.name
    label = f"{name}({', '.join(operand_labels(action, slots))})"
    if span and operation.verb == Verb.CALL and _is_built_in(operation.callee):
        label = " ".join(span.text.partition("\n")[0].split())
    label = shorten(label, _LONGEST_LABEL)
    return [label] if count == 1 else [f"{label}[{n}]" for n in range(count)]


def _is_built_in(task: TaskId) -> bool:
    """Its name means nothing to the user, so its answer goes by the source, such as `xs[i]`."""
    return task.internal and not task.helper and task.origin.startswith(LIBRARY_PREFIX)
