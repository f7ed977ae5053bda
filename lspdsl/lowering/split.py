"""Unfolds blocks into the trees that a controller follows, and gives every value its slot.

A block becomes a function of its live values, and a jump a tail call (Appel, "SSA is Functional
Programming", 1998). That is done where paths rejoin, a tree grows long, or its cases would
multiply: a helper task takes over, and its controller starts from a clean state.

A branch on the shape of a list or a record takes the value apart in the same action. The steps that
would have read those parts are then left out.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from math import inf, prod
from typing import NamedTuple, assert_never, cast

from lspdsl.core.actions import (
    COMPLEX,
    EMPTY,
    PEEK,
    RETURN,
    UNCONS,
    Action,
    Operand,
    Operation,
    Slot,
    Verb,
)
from lspdsl.core.symbols import BOOL, FALSE, TRUE, Symbol, SymbolSet
from lspdsl.core.task_id import TaskId
from lspdsl.core.types import Signature, Variant
from lspdsl.errors import Span, SpecError
from lspdsl.ir.procedures import Branch, Copy, Dependence, Do, Look, LoweredTask, Node
from lspdsl.language import typed_ast as tast
from lspdsl.lowering import ssa
from lspdsl.lowering.compute import is_memorable
from lspdsl.lowering.liveness import Liveness
from lspdsl.lowering.ssa import RULED_OUT, Block, End, Goto, HelperTable, Instruction, Switch, Var

MAX_WAITING_VALUES = 200
MAX_CASES_BY_VALUE = 20_000
# A block this short is repeated on each path that reaches it, which is cheaper than a helper.
_SHORT_BLOCK = 3
_IS_EMPTY, _READ, _LEFT_SHIFT = (Operation(Verb.DMS, n) for n in ("isEmpty", "read", "leftShift"))


@dataclass(frozen=True)
class Style:
    # As in the paper: the controller writes out the symbols that it passes on, and makes each DMS
    # call and each call of a task that the spec has.
    by_value: bool = False
    # A tree is cut when a path has this many steps, or a step this many cases.
    steps: float = 16
    cases: float = 200


BY_REFERENCE = Style()
# A table's operands have to be read together, so by value a tree is allowed more cases.
BY_VALUE = Style(by_value=True, cases=1_000)
UNSPLIT = Style(by_value=True, steps=inf, cases=inf)


class Helpers:
    """The helper tasks of one module. Equal tables are one task."""

    def __init__(self) -> None:
        self.tasks: list[LoweredTask] = []
        self._tables: dict[HelperTable, TaskId] = {}
        self._made: dict[str, int] = {}

    def new_id(self, owner: Signature) -> TaskId:
        self._made[owner.id] = self._made.get(owner.id, 0) + 1
        return owner.id.with_helper(self._made[owner.id])

    def table_id(self, table: HelperTable, owner: Signature, span: Span) -> TaskId:
        if table not in self._tables:
            self._tables[table] = self.new_id(owner)
            parameters = tuple((f"x{n}", symbols) for n, symbols in enumerate(table.inputs))
            verdicts = {
                arguments: Action(RULED_OUT) if answer is None else Action(RETURN, (answer,))
                for arguments, answer in zip(product(*table.inputs), table.answers, strict=True)
            }
            signature = Signature(self._tables[table], parameters, (table.result,))
            self.tasks.append(LoweredTask(signature, span, verdicts, None))
        return self._tables[table]


@dataclass(frozen=True)
class _Frame:
    """What holds at a node of a tree."""

    slots: Mapping[Var, Operand]
    size: int
    # The declared symbols of each slot that holds one.
    types: Mapping[int, SymbolSet]
    # For each slot that has been looked at, the symbols that lead here.
    read: Mapping[int, SymbolSet] = field(default_factory=dict)
    dependent: Mapping[int, Dependence] = field(default_factory=dict)
    steps: int = 0
    # What a DMS call or an unpack of a slot would answer, where the frame has that already.
    known: Mapping[tuple[Operation, Operand], tuple[Operand, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, parameters: list[Var]) -> "_Frame":
        return cls({}, 0, {}).with_answers(parameters)

    def with_answers(self, answers: list[Var]) -> "_Frame":
        placed = dict(enumerate(answers, self.size))
        slots = {var: Slot(index) for index, var in placed.items()}
        types = {n: var.type for n, var in placed.items() if isinstance(var.type, SymbolSet)}
        size = self.size + len(answers)
        return replace(
            self, slots={**self.slots, **slots}, size=size, types={**self.types, **types}
        )

    def after(self, goto: Goto) -> "_Frame":
        return self.placing(goto.target.parameters, map(self.operand, goto.arguments))

    def placing(self, values: Iterable[Var], operands: Iterable[Operand]) -> "_Frame":
        placed = dict(zip(values, operands, strict=True))
        types = {
            operand.index: var.type
            for var, operand in placed.items()
            if isinstance(operand, Slot) and isinstance(var.type, SymbolSet)
        }
        return replace(self, slots={**self.slots, **placed}, types={**types, **self.types})

    def answers_to(self, step: Instruction) -> tuple[Operand, ...] | None:
        match step.operation, step.operands:
            case Operation() as operation, (Var() as whole,) if whole in self.slots:
                return self.known.get((operation, self.slots[whole]))
        return None

    def operand(self, value: ssa.Operand) -> Operand:
        return self.slots[value] if isinstance(value, Var) else value

    def cases_with(self, slots: list[int]) -> int:
        """How many cases reach a node here once these slots have been read too."""
        sets = {slot: self.types[slot] for slot in slots} | dict(self.read)
        return prod(symbols.size for slot, symbols in sets.items() if slot not in self.dependent)


class _Opening(NamedTuple):
    """An `uncons`, a `peek` or an `open`: what it may look at, and how many slots it fills."""

    operation: Operation
    symbols: SymbolSet
    parts: int


def split(entry: Block, signature: Signature, style: Style, helpers: Helpers) -> Node:
    return _Splitter(entry, signature, style, helpers).procedure


class _Splitter:
    def __init__(self, entry: Block, signature: Signature, style: Style, helpers: Helpers) -> None:
        self._signature = signature
        self._style = style
        self._helpers = helpers
        self._liveness = Liveness(entry)
        self._continuations: dict[tuple[Block, int], TaskId] = {}
        self._pending: deque[tuple[Block, int]] = deque()
        self.procedure = self._unfold(entry, 0, _Frame.of(list(entry.parameters)))
        while self._pending:
            block, index = place = self._pending.popleft()
            live = self._liveness.live(block, index)
            parameters = tuple((f"x{n}", var.type) for n, var in enumerate(live))
            helper = Signature(self._continuations[place], parameters, signature.results)
            procedure = self._unfold(block, index, _Frame.of(live))
            named = {} if index else block.shared | {v: v.name for v in block.parameters}
            names = tuple(named.get(var, "") for var in live)
            verdicts: dict[tuple[Symbol, ...], Action] = {(): Action(COMPLEX)}
            cut_point = block.cut_point if index == 0 and self._is_shared(block) else None
            helpers.tasks.append(
                LoweredTask(helper, block.span, verdicts, procedure, names, cut_point)
            )

    def _is_shared(self, block: Block) -> bool:
        if self._liveness.predecessors[block] < 2 or _is_short(block, 0):
            return False
        # Paths that entered a loop apart would each be validated through it, and through the next.
        return _is_loop(block) or block.enters_loop or not self._leads_on(block, 0)

    def _leads_on(self, block: Block, index: int) -> bool:
        """Whether a helper from here would do next to nothing but call another."""
        if len(block.steps) - index >= _SHORT_BLOCK or not isinstance(block.exit, Goto):
            return False
        return self._liveness.predecessors[block.exit.target] > 1

    def _unfold(self, block: Block, index: int, frame: _Frame) -> Node:
        while True:
            if index < len(block.steps) and (answers := frame.answers_to(block.steps[index])):
                frame, index = frame.placing(block.steps[index].results, answers), index + 1
            elif index == len(block.steps) and isinstance(goto := block.exit, Goto):
                block, index, frame = goto.target, 0, frame.after(goto)
                if self._is_shared(block):
                    return self._continue_in_helper(block, 0, frame)
            else:
                break
        item = block.steps[index] if index < len(block.steps) else cast(Switch | End, block.exit)
        # A helper would have to look again at what is known here.
        is_settled = isinstance(item, Switch) and not isinstance(frame.operand(item.subject), Slot)
        is_long = frame.steps >= self._style.steps and not is_settled
        if is_long and not (_is_short(block, index) or self._leads_on(block, index)):
            return self._continue_in_helper(block, index, frame)
        if not self._style.by_value and (opening := _opening(block, index, frame)):
            if frame.read and frame.cases_with([]) * opening.symbols.size > self._style.cases:
                return self._continue_in_helper(block, index, frame)
            return self._open(opening, block, index, frame)
        unread = self._to_read(item, frame)
        if unread and frame.read and frame.cases_with(unread) > self._style.cases:
            return self._continue_in_helper(block, index, frame)
        if unread:
            return self._look(unread, item.span, block, index, frame)
        match item:
            case Switch():
                return self._branch(item, frame)
            case End():
                return Do(item.operation, self._operands(item, frame), item.span)
            case Instruction():
                return self._do(item, self._operands(item, frame), block, index, frame)
            case _:
                assert_never(item)

    def _to_read(self, item: Instruction | Switch | End, frame: _Frame) -> list[int]:
        if isinstance(item, Switch):
            values: tuple[ssa.Operand, ...] = (item.subject,)
        else:
            values = item.operands if self._is_by_value(item) else ()
        slots = (o.index for o in map(frame.operand, values) if isinstance(o, Slot))
        return [
            slot for slot in dict.fromkeys(slots) if slot in frame.types and slot not in frame.read
        ]

    def _is_by_value(self, item: Instruction | End) -> bool:
        return self._style.by_value and not isinstance(item.operation, HelperTable)

    def _operands(self, item: Instruction | End, frame: _Frame) -> tuple[Operand | Copy, ...]:
        by_value = self._is_by_value(item)
        return tuple(
            Copy(each.index)
            if by_value and isinstance(each, Slot) and each.index in frame.read
            else each
            for each in map(frame.operand, item.operands)
        )

    def _look(self, unread: list[int], span: Span, block: Block, index: int, frame: _Frame) -> Node:
        cases = frame.cases_with(unread)
        if cases > MAX_CASES_BY_VALUE and self._style != UNSPLIT:
            title = f"by value, {span.quoted()} has {cases:,} cases, past {MAX_CASES_BY_VALUE:,}"
            raise SpecError.at(span, title, "set `operands: reference` for this module")
        if any(frame.types[slot].size == 0 for slot in unread):
            return Do(RULED_OUT, (), span)
        read = {**frame.read, **{slot: frame.types[slot] for slot in unread}}
        # The tree is not cut between these looks and the step that needs them.
        steps = min(frame.steps + len(unread), self._style.steps - 1)
        node = self._unfold(block, index, replace(frame, read=read, steps=int(steps)))
        for slot in reversed(unread):
            node = Look(slot, frame.types[slot], span, node, frame.dependent.get(slot))
        return node

    def _open(self, opening: _Opening, block: Block, index: int, frame: _Frame) -> Node:
        step, (operation, symbols, parts), first = block.steps[index], opening, frame.size
        whole = cast(Slot, frame.operand(step.operands[0]))
        slots = tuple(map(Slot, range(first, first + parts)))
        known: dict[tuple[Operation, Operand], tuple[Operand, ...]]
        if operation.verb == Verb.OPEN:
            known = {(Operation(Verb.UNPACK, n), whole): slots[1 : 1 + n] for n in range(1, parts)}
            outcomes = [(symbols, known | {(_READ, whole): slots[:1]})]
        else:
            empty = SymbolSet.of([EMPTY if operation == PEEK else TRUE])
            known = {(_READ, whole): slots[-2:-1], (_LEFT_SHIFT, whole): slots[-1:]}
            outcomes = [
                (empty, {(_IS_EMPTY, whole): (TRUE,)}),
                (symbols - empty, known | {(_IS_EMPTY, whole): (FALSE,)}),
            ]
        arms: list[tuple[SymbolSet, Node]] = []
        for leading, known in outcomes:
            after = replace(
                frame,
                size=first + parts,
                types={**frame.types, first: symbols},
                read={**frame.read, first: leading},
                known={**frame.known, **known},
                steps=frame.steps + 1,
            )
            arm = self._unfold(block, index, after)
            is_nested = isinstance(arm, Branch) and arm.slot == first
            arms += cast(Branch, arm).arms if is_nested else [(leading, arm)]
        branch = Branch(first, tuple(arms))
        return Look(first, symbols, step.span, branch, operation=operation, subject=whole.index)

    def _branch(self, switch: Switch, frame: _Frame) -> Node:
        subject, ruled_out = frame.operand(switch.subject), Do(RULED_OUT, (), switch.span)
        if not isinstance(subject, Slot):
            targets = (target for symbols, target in switch.arms if subject in symbols)
            return next((self._unfold(target, 0, frame) for target in targets), ruled_out)
        possible = frame.read[subject.index]
        arms: list[tuple[SymbolSet, Node]] = []
        for symbols, target in switch.arms:
            if (leading := symbols & possible).size:
                read = {**frame.read, subject.index: leading}
                arm = self._unfold(target, 0, replace(frame, read=read, steps=frame.steps + 1))
                arms.append((leading, arm))
                possible -= leading
        if possible.size:
            arms.append((possible, ruled_out))
        return Branch(subject.index, tuple(arms))

    def _do(
        self,
        step: Instruction,
        operands: tuple[Operand | Copy, ...],
        block: Block,
        index: int,
        frame: _Frame,
    ) -> Node:
        operation = step.operation
        if isinstance(operation, HelperTable):
            operation = Operation(
                Verb.CALL, self._helpers.table_id(operation, self._signature, step.span)
            )
        if operation.verb == Verb.CALL and _is_tail_position(block, index):
            return Do(Operation(Verb.TAIL_CALL, operation.target), operands, step.span)
        after = replace(
            frame.with_answers(list(step.results)),
            dependent={**frame.dependent, **_dependences(step, frame)},
            steps=frame.steps + 1,
        )
        return Do(operation, operands, step.span, self._unfold(block, index + 1, after))

    def _continue_in_helper(self, block: Block, index: int, frame: _Frame) -> Node:
        live = self._liveness.live(block, index)
        span = block.steps[index].span if index < len(block.steps) else block.span
        if len(live) > MAX_WAITING_VALUES:
            title = (
                f"{len(live):,} values wait for their use here; the limit is {MAX_WAITING_VALUES}"
            )
            raise SpecError.at(span, title, "put them in a list as they are made")
        if (block, index) not in self._continuations:
            self._continuations[block, index] = self._helpers.new_id(self._signature)
            self._pending.append((block, index))
        operation = Operation(Verb.TAIL_CALL, self._continuations[block, index])
        return Do(operation, tuple(map(frame.operand, live)), span)


def _opening(block: Block, index: int, frame: _Frame) -> _Opening | None:
    """The action for a step that reads a value's shape, if the block then branches on that."""
    if index + 1 != len(block.steps) or not _is_branched_on(step := block.steps[index], block):
        return None
    whole, arms = step.operands[0], cast(Switch, block.exit).arms
    if not (isinstance(whole, Var) and isinstance(frame.operand(whole), Slot)):
        return None
    if step.operation == _READ and isinstance(whole.type, Variant):
        most = max(map(len, whole.type.cases.values()))
        members = cast(SymbolSet, step.results[0].type)
        return _Opening(Operation(Verb.OPEN, most), members, 1 + most)
    if step.operation != _IS_EMPTY:
        return None
    for filled in (arm for symbols, arm in arms if FALSE in symbols):
        steps = [each for each in filled.steps if not frame.answers_to(each)]
        reads = {each.operation: each for each in steps}
        is_only_read = all(each.operands == (whole,) for each in steps)
        if is_only_read and {_READ} <= reads.keys() <= {_READ, _LEFT_SHIFT}:
            heads = reads[_READ].results[0].type
            if isinstance(heads, SymbolSet) and _is_branched_on(reads[_READ], filled):
                return _Opening(PEEK, heads | SymbolSet.of([EMPTY]), 2)
    return _Opening(UNCONS, BOOL, 3)


def _is_branched_on(step: Instruction, block: Block) -> bool:
    is_switch = isinstance(block.exit, Switch) and step.results == (block.exit.subject,)
    return is_switch and step.operation in (_IS_EMPTY, _READ)


def _is_loop(block: Block) -> bool:
    return isinstance(block.cut_point, tast.Loop | tast.Clause | tast.Comprehension)


def _is_short(block: Block, index: int) -> bool:
    """Whether the call ends within a few steps and with no branch."""
    steps = len(block.steps) - index
    for _ in range(_SHORT_BLOCK):
        if not isinstance(block.exit, Goto):
            break
        block = block.exit.target
        steps += len(block.steps)
    return isinstance(block.exit, End) and steps <= _SHORT_BLOCK


def _is_tail_position(block: Block, index: int) -> bool:
    """Whether the results of a step are the task's, with nothing in between."""
    if index + 1 < len(block.steps):
        return False
    results, exit_ = block.steps[index].results, block.exit
    passed: dict[ssa.Operand, ssa.Operand] = {}
    visited = {block}
    while isinstance(exit_, Goto) and not exit_.target.steps and exit_.target not in visited:
        passed.update({var: passed.get(given, given) for var, given in exit_.passed.items()})
        visited.add(exit_.target)
        exit_ = exit_.target.exit
    if not isinstance(exit_, End) or exit_.operation != RETURN:
        return False
    return tuple(passed.get(operand, operand) for operand in exit_.operands) == results


def _dependences(step: Instruction, frame: _Frame) -> dict[int, Dependence]:
    if not step.table or step.table.can_fail:
        return {}
    arguments: list[Symbol | Copy] = []
    for operand in map(frame.operand, step.operands):
        if isinstance(operand, Slot) and operand.index not in frame.read:
            return {}
        arguments.append(Copy(operand.index) if isinstance(operand, Slot) else operand)
    rows, sizes = step.table.rows, [each.detail.size for each in step.table.parameters]
    # Only a DNN's answers are proved one by one, so no others may be assumed.
    if not is_memorable(sizes, lambda: len(set(rows.values()))):
        return {}
    columns = ({key: row[n] for key, row in rows.items()} for n in range(len(step.results)))
    return {slot: Dependence(tuple(arguments), c) for slot, c in enumerate(columns, frame.size)}
