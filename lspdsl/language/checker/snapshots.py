"""A loop goes through a snapshot of its container, unless its body may change that container."""

from collections.abc import Iterable, Iterator, Sequence

from lspdsl.core.types import Variant
from lspdsl.errors import Span
from lspdsl.language import typed_ast as tast
from lspdsl.language.call_graph import CallGraph, callees_in
from lspdsl.language.checker.cells import CellClass, class_of
from lspdsl.language.checker.context import Snapshot


def changed_while_read(snapshots: Iterable[Snapshot]) -> Iterator[Span]:
    """What those loops go through that have to read their container anew in each round."""
    graph, known = CallGraph(), dict[tuple[tast.Task, str], set[CellClass]]()

    def touched(nodes: Sequence[tast.Node], call: str) -> set[CellClass]:
        inside = list(tast.walk(*nodes))
        tasks = {task for each in callees_in(inside) for task in (each, *graph.reached_from(each))}
        for task in tasks:
            if (task, call) not in known:
                known[task, call] = _operands(tast.walk(*task.body), call)
        return _operands(inside, call).union(*(known[task, call] for task in tasks))

    for span, items, body in snapshots:
        read = {class_of(items)} if isinstance(items, Variant) else set[CellClass]()
        if isinstance(items, Sequence):
            read = touched(items, "load")
        if read & touched(body, "overwrite"):
            yield span


def _operands(nodes: Iterable[tast.Node], call: str) -> set[CellClass]:
    calls = (node for node in nodes if isinstance(node, tast.DmsCall) and node.name == call)
    return {class_of(node.arguments[0].type) for node in calls}
