"""Where a lowered module of the library is kept between processes."""

from lspdsl.core.stored import Stored
from lspdsl.ir.procedures import LoweredModule
from lspdsl.language import typed_ast as tast
from lspdsl.language.modules import Module
from lspdsl.lowering.split import Style


def stored_lowering(module: Module, style: Style, library_version: str) -> Stored[LoweredModule]:
    """The library's text settles all but which of a module's tasks and instances are in use."""
    nodes = list(tast.walk(*(statement for task in module.tasks for statement in task.body)))
    tasks = [f"{task.signature!r} {task.signature} {task.span.start}" for task in module.tasks]
    shape = [
        node.task.signature.id if isinstance(node, tast.Call) else type(node).__name__
        for node in nodes
    ]
    # Spans and cut points lead back into the typed tree.
    spans = [task.span for task in module.tasks] + [node.span for node in nodes]
    sources = dict.fromkeys(span.source for span in spans)
    key = library_version, module.id, repr(style), " ".join(tasks), " ".join(shape)
    return Stored("lowered", *key, shared=[*nodes, *sources])
