"""Puts the facts of a worked solution into words, one line each."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from lspdsl.core.cells import Cell, elements
from lspdsl.core.symbols import quote
from lspdsl.core.types import ListType, Signature, Type, is_text, parts
from lspdsl.machine.events import StepEvent
from lspdsl.machine.held_values import as_linked
from lspdsl.machine.trace import Show, written_name
from lspdsl.workbench.data.facts import Change, Equation, Fact
from lspdsl.workbench.operator_tasks import COMPARISON

# A literal of more characters than this is large: it is not written out twice as an argument.
LARGE = 30
# What an emitted line starts with, among other steps.
EMIT = "emit"
_RELATIONS = {"Less": "<", "Equal": "==", "Greater": ">"}


class Wording:
    """For one solution, whose prompt has given the task's arguments."""

    def __init__(
        self, show: Show, task: Signature, arguments: Sequence[Cell], only_emits: bool
    ) -> None:
        self._show = show
        self._emit = "" if only_emits else f"{EMIT} "
        # The latest literal of each variable, and every large literal so far.
        pairs = zip(task.parameters, arguments, strict=True)
        self._variables = {name: show(cell, type_) for (name, type_), cell in pairs}
        self._written = set(self._variables.values())

    def lines(self, facts: Sequence[Fact]) -> Iterator[tuple[Fact, str]]:
        """Leaves out a fact that has nothing new."""
        for fact, following in zip_longest(facts, facts[1:]):
            if isinstance(fact, Change):
                line = self._change(fact)
            elif not isinstance(fact, Equation):
                line = (self._emit + plain_line(fact, self._show)).strip()
            elif fact.sign:
                line = self._arithmetic(fact)
            else:
                line = "" if self._is_restated(fact, following) else self._equation(fact)
            if line:
                yield fact, line

    def _is_restated(self, fact: Equation, following: Fact | None) -> bool:
        """Whether it is another module's call, whose large result the next step has anyway."""
        if not fact.is_foreign or not isinstance(following, Equation | Change):
            return False
        cells = following.results if isinstance(following, Equation) else _cells(following)
        result, type_ = fact.results[0], fact.transition.answer_types[0]
        return any(cell is result for cell in cells) and len(self._show(result, type_)) > LARGE

    def _arithmetic(self, fact: Equation) -> str:
        left, right = map(self._show, fact.arguments, fact.transition.operand_types)
        result = self._show(fact.results[0], fact.transition.answer_types[0])
        left, right = (each if each.isdigit() else f"({each})" for each in (left, right))
        if fact.sign == COMPARISON:
            return f"{left} {_RELATIONS[result]} {right}"
        return f"{left} {fact.sign} {right} = {result}"

    def _equation(self, fact: Equation) -> str:
        call, task = fact.transition, fact.transition.entry.task
        arguments = list(map(self._show, fact.arguments, call.operand_types))
        literals = list(map(self._show, fact.results, call.answer_types))
        del arguments[: task.captures]
        for position, literal in enumerate(arguments):
            if len(literal) > LARGE:
                parameter = written_name(task.parameters[task.captures + position][0])
                arguments[position] = self._large_argument(parameter, literal)
        self._written.update(literals)
        results = ", ".join(self._variable_of(literal) or literal for literal in literals)
        results = f"({results})" if len(literals) > 1 else results
        return f"{task.name}({', '.join(arguments)}) = {results}"

    def _variable_of(self, literal: str) -> str:
        """The variable that holds a large value, if there is one."""
        if len(literal) <= LARGE:
            return ""
        return next((name for name, held in self._variables.items() if held == literal), "")

    def _large_argument(self, parameter: str, literal: str) -> str:
        """It goes by its variable's name, or once it has been written, by its parameter's."""
        if name := self._variable_of(literal):
            return name
        if literal in self._written and parameter and parameter not in self._variables:
            return parameter
        self._written.add(literal)
        return literal

    def _change(self, fact: Change) -> str:
        assignments: list[str] = []
        for name, value in fact.variables.items():
            before = fact.before.get(name)
            if name in fact.context:
                continue
            if not before or (
                before[0] is not value[0] and self._show(*before) != self._show(*value)
            ):
                assignments += self._assignments(name, value, before)
        if not assignments:
            return ""
        literals = {name: self._show(*value) for name, value in fact.variables.items()}
        context = [
            f"{name} = {literals[name]}"
            for name in fact.context
            if self._variable_of(literals[name]) != name
        ]
        self._variables |= literals
        return f"{fact.label}: {', '.join(context + assignments)}"

    def _assignments(
        self, place: str, value: tuple[Cell, Type], before: tuple[Cell, Type] | None
    ) -> list[str]:
        """Of a large list or dict, only the elements that are new, if that is much shorter."""
        literal = self._show(*value)
        whole = [f"{place} = {literal}"]
        if len(literal) <= LARGE or not before:
            return whole
        new, old = dict(self._items(*value)), dict(self._items(*before))
        if not old or old.keys() - new.keys():
            return whole
        changed: list[str] = []
        for key, item in new.items():
            if key not in old or self._show(*old[key]) != self._show(*item):
                changed += self._assignments(f"{place}[{key}]", item, old.get(key))
        return changed if 0 < 2 * len(", ".join(changed)) <= len(whole[0]) else whole

    def _items(self, cell: Cell, type_: Type) -> Iterator[tuple[str, tuple[Cell, Type]]]:
        """The elements that an index or a key leads to."""
        cell, type_ = as_linked(cell, type_)
        if not isinstance(type_, ListType) or is_text(type_) or type_.kind == "Set":
            return
        for index, item in enumerate(elements(cell)):
            if type_.kind == "Dict":
                key, value = zip(elements(item[1]), parts(type_.element), strict=True)
                yield self._show(*key), value
            else:
                yield str(index), (item, type_.element)


def _cells(change: Change) -> list[Cell]:
    return [cell for cell, _ in change.variables.values()]


def plain_line(emit: StepEvent, show: Show) -> str:
    """An emitted line with no quotes around its texts and characters. It stays on one line."""
    words = []
    for cell, type_ in zip(emit.operands, emit.transition.operand_types, strict=True):
        if isinstance(cell, str) or is_text(type_):
            text = cell if isinstance(cell, str) else "".join(elements(cell))
            words.append("".join(c if c.isprintable() else quote(c, '"')[1:-1] for c in text))
        else:
            words.append(show(cell, type_))
    return " ".join(words)
