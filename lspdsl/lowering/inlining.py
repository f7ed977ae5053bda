"""Which calls are inlined: small ones of the library that come to straight-line code.

Such a call costs nothing to prove, as it adds no path. Often it has no branch only because the
caller has just made the record that it matches, as in `Successor(Plus(n))`, which is
`Plus(Increment(n))`. So a body is flattened on trial, and the builder gives up at a branch.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from lspdsl.core.task_id import TaskId
from lspdsl.core.types import LIBRARY_PREFIX, Type, TypeVariable, parts
from lspdsl.ir.procedures import CallSite
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.tasks import is_small

_MOST_NODES = 120
_DEEPEST = 4


class Inlining:
    """The decisions for one task. Validation is told them by site, so a site has just one."""

    def __init__(self, task: TaskId) -> None:
        self._is_hidden = _is_plumbing(task)
        self.decided: dict[CallSite, bool] = {}
        # The calls that are being inlined, outermost first.
        self.within: CallSite = ()
        # Whether a site that was inlined has come up again, where it could not be.
        self.has_conflict = False

    @property
    def inlined(self) -> frozenset[CallSite]:
        return frozenset(site for site, is_inlined in self.decided.items() if is_inlined)

    def site_of(self, call: tast.Call) -> CallSite:
        return (*self.within, (call.span.start, call.span.end, call.task.signature.id))

    def is_worth_a_trial(self, call: tast.Call, has_known_record: bool) -> bool:
        """A call that a trace shows is kept, unless it only takes apart what was just put together.

        One that the spec writes by its name is always kept.
        """
        task, id_ = call.task, call.task.signature.id
        if not id_.origin.startswith(LIBRARY_PREFIX) or is_small(task.signature):
            return False
        if not self.decided.get(self.site_of(call), True) or len(self.within) == _DEEPEST:
            return False
        is_written = call.is_named and not self.within
        if not (id_.internal or (has_known_record and not is_written)):
            return False
        nodes = list(islice(tast.walk(*task.body), _MOST_NODES + 1))
        return len(nodes) <= _MOST_NODES and not any(map(_is_never_inlined, nodes))

    def would_show(self, call: tast.Call) -> bool:
        """Whether a trace would have this call only because the plumbing around it is inlined."""
        callee = call.task.signature.id
        is_shown = callee.origin.startswith(LIBRARY_PREFIX) and not callee.internal
        return is_shown and not self._is_hidden and any(_is_plumbing(t) for *_, t in self.within)

    @contextmanager
    def inside(self, call: tast.Call) -> Iterator[None]:
        outer, self.within = self.within, self.site_of(call)
        try:
            yield
        finally:
            self.within = outer

    def start_again(self) -> None:
        """After a conflict, the calls that were not inlined stay so."""
        self.decided = {site: False for site, is_inlined in self.decided.items() if not is_inlined}
        self.has_conflict = False

    def decide(self, call: tast.Call, is_inlined: bool) -> None:
        site = self.site_of(call)
        self.has_conflict |= self.decided.get(site, is_inlined) != is_inlined
        self.decided[site] = is_inlined


def _is_plumbing(task: TaskId) -> bool:
    """Whether it is the library's work for one of Python's forms, which traces leave out."""
    return task.internal and task.origin.startswith(LIBRARY_PREFIX)


def _is_never_inlined(node: tast.Node) -> bool:
    """Arithmetic on symbols stays where the checker has found its ranges."""
    if isinstance(node, tast.Operator):
        return node.name != "not"
    return isinstance(node, tast.Loop | tast.Comprehension | tast.Widen)


def type_arguments(call: tast.Call) -> Iterator[tuple[TypeVariable, Type]]:
    """What each of the callee's type variables stands for in this call."""
    declared, given = call.task.signature, call.signature
    pairs = [*zip(declared.parameter_types, given.parameter_types, strict=True)]
    pairs += zip(declared.results, given.results, strict=True)
    for wanted, type_ in pairs:
        if isinstance(wanted, TypeVariable):
            yield wanted, type_
        pairs += zip(parts(wanted), parts(type_), strict=False)
