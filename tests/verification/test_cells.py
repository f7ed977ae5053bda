"""Uses of cells are effects: lowering keeps them in order, and the checks notice if it does not."""

from dataclasses import replace
from functools import partial

import pytest

from lspdsl.compiler.project import load_project
from lspdsl.core.actions import Operation, Verb
from lspdsl.core.limits import REFERENCE_LIMITS
from lspdsl.core.values import Call
from lspdsl.ir.interpreter import run_lowered, tasks_by_id
from lspdsl.ir.validator import LoweringError, validate
from lspdsl.lowering.builder import Builder
from lspdsl.reference.cycles import endless_part
from lspdsl.reference.executor import Executor
from lspdsl.verification.termination.analysis import Termination
from lspdsl.verification.translation_validation import Verdict, validate_lowering
from tests.cells import SPEC, cell_type, check_with_cells

SHARED = [[3, 7, 8, 9, 9, 3]]


@pytest.fixture
def load(project, monkeypatch):
    monkeypatch.setattr("lspdsl.compiler.project.check_program", check_with_cells)
    return lambda text=SPEC: load_project(project.write(text).specs)


def named(project, name):
    return next(task for task in project.tasks if task.signature.name == name)


def run(project, name, *arguments):
    call = Call(named(project, name).signature, list(arguments))
    return run_lowered(tasks_by_id(project.modules), call, print)


def verdicts(project):
    found = validate_lowering(project.tasks, tasks_by_id(project.modules))
    return {task.name: each.verdict for task, each in found.items()}


@pytest.mark.parametrize("operands", ["reference", "value"])
def test_both_interpreters_share_cells_and_the_lowering_is_proved(project, load, operands):
    project.settings(f"operands: {operands}")
    loaded = load()
    for name, arguments, results in [
        ("Shared", [3], SHARED),
        ("Circle", [[1, 2], [0] * 5], [[2, 1, 0, 2, 1]]),
    ]:
        assert Executor(REFERENCE_LIMITS).call(named(loaded, name), arguments) == results
        assert run(loaded, name, *arguments) == results
    validate(loaded.modules)
    assert set(verdicts(loaded).values()) == {Verdict.PROVED}


def dropping(step, builder, operation, operands, types, is_pure=False, **options):
    return step(builder, operation, operands, types, True, **options)


def merging(step, builder, operation, operands, *others, **options):
    steps = builder.at.block.steps
    equal = (s for s in steps if (s.operation, s.operands) == (operation, tuple(operands)))
    earlier = next(equal, None)
    return earlier.results if earlier else step(builder, operation, operands, *others, **options)


def delaying_the_load(step, builder, *arguments, **options):
    """Moves the first `load` to just after this step."""
    results, steps = step(builder, *arguments, **options), builder.at.block.steps
    steps.append(steps.pop(next(n for n, s in enumerate(steps) if str(s.operation) == "load")))
    return results


@pytest.mark.parametrize(
    ("operation", "fault"),
    [
        ("overwrite", dropping),
        ("load", merging),
        ("overwrite", delaying_the_load),
        ("newCell", merging),
        ("call _Bump", merging),
    ],
)
def test_a_fault_in_the_order_of_effects_is_found(load, monkeypatch, operation, fault):
    step = Builder.step

    def faulty(builder, done, *others, **options):
        is_target = str(done) == operation and "Shared" in builder.entry.span.text
        return (partial(fault, step) if is_target else step)(builder, done, *others, **options)

    monkeypatch.setattr(Builder, "step", faulty)
    loaded = load()
    assert run(loaded, "Shared", 3) != SHARED
    assert verdicts(loaded)["Shared"] == Verdict.WRONG


@pytest.mark.parametrize(
    ("task", "operation", "problem"),
    [
        ("_First", Operation(Verb.DMS, "load"), r"takes List\[T\] for a cell"),
        ("_Bump", Operation(Verb.DMS, "read"), r"has \(DigitCell\) where `read` needs"),
        ("_Bump", Operation(Verb.UNPACK, 1), "unpacks 1 field from DigitCell"),
        ("_Bump", Operation(Verb.DMS, "overwrite"), r"where `overwrite` needs \(DigitCell, Digit"),
    ],
)
def test_a_cell_is_neither_a_list_nor_a_record(load, task, operation, problem):
    (module,) = load().modules
    tasks = [
        replace(each, procedure=replace(each.procedure, operation=operation))
        if each.signature.id == f"main.{task}"
        else each
        for each in module.tasks
    ]
    with pytest.raises(LoweringError, match=problem):
        validate([replace(module, tasks=tuple(tasks))])


# A task whose name has `Ends` does so on every input, and each other one does not.
ENDINGS = (
    "import sequence\n"
    + cell_type("Text", "Text")
    + cell_type("Other", "Text")
    + cell_type("Nat", "Nat")
    + cell_type("Outer", "TextCell")
    + cell_type("Ring", "List[RingCell]")
    + """
task _EndsDraining(c: TextCell):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))

task _DrainsAnother(c: TextCell, d: TextCell):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(d, leftShift(_LoadText(c)))

task _RefillsAnAlias(c: TextCell, d: TextCell):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))
        _ = _PutText(d, "a")

task _EndsFillingAnotherType(c: TextCell, d: OtherCell):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))
        _ = _PutOther(d, "a")

task _EndsRefilling(c: TextCell) -> Char:
    _ = _PutText(c, "aa")
    return 'a'

task _RefillsInACall(c: TextCell, d: TextCell):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))
        _ = _EndsRefilling(d)

task _RefillsInALoop(c: TextCell, xs: Text):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))
        for x in xs:
            _ = _PutText(c, [x])

task _EndsAfterAComprehension(c: TextCell, xs: Text):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))
        ys = [x for x in xs]

task _RefillsInAComprehension(c: TextCell, xs: Text):
    while not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))
        ys = [_EndsRefilling(c) for x in xs]

task _InASecondRound(c: TextCell, xs: Text) -> Char:
    _ = _PutText(c, "")
    ys = [_EndsRefilling(c) if isEmpty(_LoadText(c)) else _InASecondRound(c, xs) for x in xs]
    return read(ys)

task _EndsAtTheLength(c: TextCell):
    i: Nat = 0
    while i < Length(_LoadText(c)):
        _ = _PutText(c, write(_LoadText(c), 'a'))
        i += 1

task _GrowsBeforeTheCursor(c: TextCell):
    i: Nat = 0
    while i < Length(_LoadText(c)):
        _ = _PutText(c, ['a', *_LoadText(c)])
        i += 1

task _EndsCounting(c: TextCell, n: Nat):
    while n > 0:
        _ = _EndsRefilling(c)
        n -= 1

task _EndsTaking(c: NatCell) -> Nat:
    for _ in "a":
        _ = _PutNat(c, _LoadNat(c) // 2)
    return _LoadNat(c)

task _EndsByASummary(c: NatCell):
    while _LoadNat(c) > 0:
        _ = _PutNat(c, _LoadNat(c) - 1)
        _ = _EndsTaking(c)

task _EndsGiving(cells: List[NatCell]) -> Nat:
    before = _LoadNat(read(cells))
    for c in cells:
        _ = _PutNat(c, 0 if before > 0 else 1)
    return before

task _ExpectsTheSameAnswer(cells: List[NatCell]):
    if _EndsGiving(cells) < _EndsGiving(cells):
        _ExpectsTheSameAnswer(cells)

task _EndsRecursing(c: TextCell):
    if not isEmpty(_LoadText(c)):
        _ = _PutText(c, leftShift(_LoadText(c)))
        _EndsRecursing(c)

task _RestoresAndRecurses(c: TextCell):
    before = _LoadText(c)
    if not isEmpty(before):
        _ = _PutText(c, leftShift(before))
        _RestoresAndRecurses(c)
        _ = _PutText(c, before)
        _RestoresAndRecurses(c)

task _EndsThroughTwoCells(c: OuterCell):
    while not isEmpty(_LoadText(_LoadOuter(c))):
        _ = _PutText(_LoadOuter(c), leftShift(_LoadText(_LoadOuter(c))))

task _SwapsTheInnerCell(c: OuterCell):
    while not isEmpty(_LoadText(_LoadOuter(c))):
        _ = _PutText(_LoadOuter(c), leftShift(_LoadText(_LoadOuter(c))))
        _ = _PutOuter(c, TextCell("a"))

task _ShrinksACopy(c: TextCell):
    copy = c
    while not isEmpty(_LoadText(c)):
        copy = TextCell(leftShift(_LoadText(c)))
        _ = _LoadText(copy)

task _GoesRoundARing(c: RingCell):
    for following in _LoadRing(c):
        _GoesRoundARing(following)
"""
)


def test_exactly_the_tasks_that_end_are_shown_to(load):
    program = load(ENDINGS).program
    termination, (module,) = Termination(program), program.own
    ends = {task.signature.name: not termination.obstacle(task) for task in module.tasks}
    assert [name for name, is_shown in ends.items() if ("Ends" in name) != is_shown] == []


@pytest.mark.parametrize(("step", "is_endless"), [("- 1", False), ("+ 0", True)])
@pytest.mark.parametrize(
    "body",
    [
        "while _LoadNat(c) > 0:\n        _ = _PutNat(c, _LoadNat(c) STEP)",
        "if _LoadNat(c) > 0:\n        _Go(_PutNat(c, _LoadNat(c) STEP))",
    ],
)
def test_a_state_repeats_only_if_the_cells_do(load, body, step, is_endless):
    text = f"task _Go(c: NatCell):\n    {body}\ntask Start(n: Nat): _Go(NatCell(n))"
    start = named(load(cell_type("Nat", "Nat") + text.replace("STEP", step)), "Start")
    assert bool(endless_part(start, [[9]])) == is_endless
