"""Which tasks each task can lead to."""

from collections.abc import Iterable

from lspdsl.language import typed_ast as tast


class CallGraph:
    def __init__(self) -> None:
        self._callees: dict[tast.Task, list[tast.Task]] = {}
        self._reached: dict[tast.Task, frozenset[tast.Task]] = {}
        self._kinds: dict[tast.Task, set[type]] = {}

    def callees(self, task: tast.Task) -> list[tast.Task]:
        if task not in self._callees:
            nodes = list(tast.walk(*task.body))
            self._callees[task] = callees_in(nodes)
            self._kinds[task] = set(map(type, nodes))
        return self._callees[task]

    def reached_from(self, task: tast.Task) -> frozenset[tast.Task]:
        """By one call or more, so it holds the task itself only if that is recursive."""
        if task not in self._reached:
            reached, pending = set[tast.Task](), [task]
            while pending:
                new = [each for each in self.callees(pending.pop()) if each not in reached]
                reached.update(new)
                pending += new
            self._reached[task] = frozenset(reached)
        return self._reached[task]

    def cycle_of(self, task: tast.Task) -> list[tast.Task]:
        """The tasks that it leads to and that lead back to it."""
        found = (each for each in self.reached_from(task) if task in self.reached_from(each))
        return sorted(found, key=lambda each: each.signature.id)

    def has(self, task: tast.Task, *kinds: type) -> bool:
        """Whether its own body has a node of one of these kinds."""
        self.callees(task)
        return not self._kinds[task].isdisjoint(kinds)

    def can_emit(self, task: tast.Task) -> bool:
        return any(self.has(each, tast.Emit) for each in (task, *self.reached_from(task)))


def callees_in(nodes: Iterable[tast.Node]) -> list[tast.Task]:
    return list(dict.fromkeys(node.task for node in nodes if isinstance(node, tast.Call)))
