"""Each optimisation saves actions, and validation rejects it where it goes wrong."""

from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.actions import HERE, counted, textbook_calls
from lspdsl.compiler.project import load_project
from lspdsl.core.actions import EMPTY, UNCONS, Operation, Slot, Verb
from lspdsl.core.marshalling import fit_call, values_in_python
from lspdsl.core.symbols import SymbolSet
from lspdsl.ir.interpreter import run_lowered, tasks_by_id
from lspdsl.ir.procedures import paths
from lspdsl.lowering import lower as lowering
from lspdsl.lowering import split
from lspdsl.lowering.builder import Builder
from lspdsl.lowering.flatten_expressions import ExpressionFlattener
from lspdsl.lowering.inlining import Inlining
from lspdsl.verification.translation_validation import Verdict, validate_lowering
from tests.support import Project

SPEC = """
    import int, numbers
    from collections import OrderedDict

    enum Shape = Dot | Box(Nat, Nat)

    task Second(xs: List[Nat]) -> Nat:
        return read(leftShift(xs)) if not isEmpty(xs) else read(xs)

    task StartsWithZero(xs: List[Digit]) -> List[Digit]:
        match xs:
            case []: return [1]
            case [0, *rest]: return rest
            case _: return xs

    task Height(shape: Shape) -> Nat:
        match shape:
            case Dot: return 0
            case Box(_, height): return height

    task Made(a: Nat, b: Nat) -> Nat:
        match Box(a, b):
            case Dot: return 0
            case Box(_, height): return height

    task Gap(a: Nat, b: Nat) -> Int:
        return Plus(a) - Plus(b)

    task Named(a: Nat) -> Int:
        return Successor(Plus(a))

    task Spaced(a: Nat) -> Int:
        return Successor (Plus(a))

    task Mentioned(a: Nat) -> Int:
        return (Plus(a)  # and not Successor(Plus(a))
                + 1)

    task Overwritten(xs: List[Nat], n: Nat) -> Nat:
        ys = xs
        before = len(xs) + len(xs)
        ys.append(n)
        return before + len(xs)

    task Called(xs: List[Nat], n: Nat) -> Nat:
        def grow():
            xs.append(n)

        before = len(xs)
        grow()
        return before + len(xs)

    task Looped(xs: List[Nat], ns: List[Nat]) -> Nat:
        ys = xs
        total = len(xs)
        for n in ns:
            total += len(xs)
            ys.append(n)
        return total

    task Emptied(size: Nat, is_last: Bool) -> Nat:
        d = OrderedDict((n, n) for n in range(size))
        total = 0
        while d:
            total += d.popitem(is_last)[1]
        return total
"""
SHORT = SPEC[: SPEC.index("    task Emptied")]


@pytest.fixture(scope="module")
def lowered(tmp_path_factory):
    return load_project(Project(tmp_path_factory.mktemp("optimised"), None).write(SPEC).specs)


def operations(project, name):
    """Those of a task and its helpers."""
    tasks = [task for task in tasks_by_id(project.modules).values() if task.procedure]
    steps = {
        step
        for task in tasks
        if (task.signature.id.origin, task.signature.name) == ("main", name)
        for path in paths(task.procedure)
        for step in path.steps
    }
    return Counter(str(step.operation) for step in steps)


def wrong_tasks(project):
    own = [task for task in project.tasks if task.signature.id.origin == "main"]
    found = validate_lowering(own, tasks_by_id(project.modules))
    assert Verdict.TESTED not in (each.verdict for each in found.values())
    return {task.name for task, each in found.items() if each.verdict == Verdict.WRONG}


def test_all_is_proved(lowered):
    assert wrong_tasks(lowered) == set()


@pytest.mark.parametrize(
    ("name", "has", "lacks"),
    [
        ("Second", "uncons", {"isEmpty", "look", "leftShift"}),
        ("StartsWithZero", "peek", {"isEmpty", "look", "leftShift", "read"}),
        ("Height", "open", {"look", "read", "unpack"}),
        ("Made", "return", {"pack", "open", "unpack"}),
        ("Gap", "tail call _Difference", {"pack"}),
        ("Named", "tail call Successor", set()),
        ("Spaced", "tail call Successor", set()),
        ("Mentioned", "call Increment", {"tail call Successor"}),
    ],
)
def test_what_is_left_of_a_task(lowered, name, has, lacks):
    found = operations(lowered, name)
    assert has in found and lacks.isdisjoint(found), found


def test_a_cell_is_loaded_again_only_after_a_change(lowered):
    assert operations(lowered, "Overwritten")["load"] == 2


def test_a_table_that_repeats_its_records_does_not_keep_them_all_live(project):
    rows = ", ".join(f"Row({n})" for n in range(split.MAX_WAITING_VALUES + 1))
    spec = f"enum Row = Row(0..999)\n\ntask Rows() -> List[Row]:\n    return [{rows}, {rows}]"
    helpers = load_project(project.write(spec).specs).modules[-1].tasks
    assert max(len(each.signature.parameters) for each in helpers) <= 2


def test_by_value_the_actions_are_the_papers(project):
    paper = load_project(project.write(SHORT).settings("operands: value").specs)
    assert {"isEmpty", "look", "read"} <= operations(paper, "StartsWithZero").keys()
    assert "tail call SubtractInts" in operations(paper, "Gap")


def head_of_an_empty_list(patch):
    """The parts of a list are taken as known even where it is empty."""
    answers_to = split._Frame.answers_to

    def wrong(frame, step):
        is_read = step.operation == Operation(Verb.DMS, "read") and frame.known
        return answers_to(frame, step) or ((Slot(frame.size - 2),) if is_read else None)

    patch.setattr(split._Frame, "answers_to", wrong)


def changed_openings(change):
    def plant(patch):
        opened = split._Splitter._open
        patch.setattr(split._Splitter, "_open", lambda *given: change(opened(*given)))

    return plant


def empty_taken_for_zero(look):
    if look.operation == UNCONS or EMPTY not in look.symbols:
        return look
    swapped = {SymbolSet.of([EMPTY]): SymbolSet.of([0]), SymbolSet.of([0]): SymbolSet.of([EMPTY])}
    arms = tuple((swapped.get(symbols, symbols), arm) for symbols, arm in look.then.arms)
    return replace(look, then=replace(look.then, arms=arms))


def first_field_opened(patch):
    answers_to = split._Frame.answers_to

    def wrong(frame, step):
        found = answers_to(frame, step)
        return found and found[::-1]

    patch.setattr(split._Frame, "answers_to", wrong)


def first_field_forwarded(patch):
    field_of = Builder.field_of
    patch.setattr(Builder, "field_of", lambda b, record, member, _: field_of(b, record, member, 0))


def inlined_with_swapped_arguments(patch):
    start = ExpressionFlattener.__init__

    def wrong(self, builder, library, inline):
        def swapped(call, given):
            return inline(
                call, given[::-1] if call.task.signature.name == "SubtractInts" else given
            )

        start(self, builder, library, swapped)

    patch.setattr(ExpressionFlattener, "__init__", wrong)


def inlined_in_silence(patch):
    patch.setattr(Inlining, "inlined", frozenset())


def loads_never_forgotten(patch):
    patch.setattr(Builder, "forget_loads", lambda _: None)


@pytest.mark.parametrize(
    ("plant", "wrong"),
    [
        (head_of_an_empty_list, {"Second"}),
        (changed_openings(empty_taken_for_zero), {"StartsWithZero"}),
        (first_field_opened, {"Height"}),
        (first_field_forwarded, {"Made"}),
        (inlined_with_swapped_arguments, {"Gap"}),
        (inlined_in_silence, {"Gap"}),
        (loads_never_forgotten, {"Overwritten", "Called", "Looped"}),
    ],
)
def test_a_planted_fault_is_rejected(lowered, monkeypatch, plant, wrong):
    """Only the spec's own module is lowered again."""
    plant(monkeypatch)
    module = lowering._lower_module(lowered.program.own[-1], None, split.BY_REFERENCE, [])
    modules = [module if each.id == module.id else each for each in lowered.modules]
    assert wrong <= wrong_tasks(replace(lowered, modules=modules))


@pytest.mark.parametrize("is_last", [True, False])
def test_popitem_does_not_cost_the_whole_length(lowered, is_last):
    task = lowered.signatures["main.Emptied"]
    short, long = (fit_call(task, [size, is_last], ()) for size in (15, 60))
    assert counted(lowered, long)[0].total() < 6 * counted(lowered, short)[0].total()
    results = run_lowered(tasks_by_id(lowered.modules), short, print)
    assert values_in_python(results, task.results) == (105,)


def test_the_actions_of_a_textbook_bubble_sort():
    project = load_project(HERE / "textbook.lsp")
    rounds = 30 * 29 // 2
    assert counted(project, next(textbook_calls(project)))[0].total() < 90 * rounds
