"""Faults that are put into the compiler on purpose end in an error, and never in a build."""

from dataclasses import replace
from typing import get_args

import pytest

import lspdsl
from lspdsl.artifact.storage import open_build
from lspdsl.compiler import project as projects
from lspdsl.compiler.project import load_project
from lspdsl.compiler.units import Unit
from lspdsl.core.actions import COMPLEX, LOOK, PEEK, RETURN, UNCONS, Action, Operation, Slot, Verb
from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.symbols import DIGIT, SymbolSet
from lspdsl.ir.procedures import Branch, Copy, Do, Look, paths
from lspdsl.ir.validator import LoweringError, validate
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import check_program
from lspdsl.lowering import flatten_statements
from lspdsl.lowering.lower import lower
from lspdsl.lowering.split import BY_REFERENCE, BY_VALUE
from lspdsl.reference.executor import Executor
from lspdsl.training.settings import ModuleSettings
from tests.support import MAIN, ROOT, STEP, cli


def rewritten(node, change):
    """`change` gives a node's replacement, or something false to go on below it."""
    if node is None:
        return None
    if changed := change(node):
        return changed
    if isinstance(node, Branch):
        return replace(node, arms=tuple((s, rewritten(arm, change)) for s, arm in node.arms))
    return replace(node, then=rewritten(node.then, change))


def with_task(modules, name, change):
    return [
        replace(m, tasks=tuple(change(t) if t.signature.id == name else t for t in m.tasks))
        for m in modules
    ]


def with_nodes(modules, name, change):
    return with_task(modules, name, lambda t: replace(t, procedure=rewritten(t.procedure, change)))


def plant(monkeypatch, change):
    def faulty(*arguments):
        program, modules = lower(*arguments)
        return program, with_nodes(modules, "main.Tell", change)

    monkeypatch.setattr(projects, "lower", faulty)


def on(kind, **changes):
    """Changes the first nodes of a class, or with a verb. Each change is given the node."""

    def change(node):
        is_meant = type(node) is kind or (type(node) is Do and node.operation.verb == kind)
        return is_meant and replace(node, **{name: new(node) for name, new in changes.items()})

    return change


def on_dependence(**changes):
    def change(node):
        if dependence := getattr(node, "dependence", None):
            fields = {name: new(dependence) for name, new in changes.items()}
            return replace(node, dependence=replace(dependence, **fields))
        return None

    return change


DROPPED_ARM = on(Branch, arms=lambda n: n.arms[1:])
REPEATED_ARM = on(Branch, arms=lambda n: (*n.arms, n.arms[0]))
FALSE_ANSWER = on_dependence(answers=lambda d: {**d.answers, (3,): 7})


@pytest.fixture
def lowered(project):
    return load_project(project.write(MAIN, step=STEP).specs).modules


@pytest.mark.parametrize("style", [BY_REFERENCE, BY_VALUE])
@pytest.mark.parametrize("specs", ["specs", "tests/features"])
def test_what_the_compiler_lowers_is_valid(specs, style):
    validate(lower(check_program(ROOT / specs), lambda _: style)[1])


@pytest.mark.parametrize(
    ("task", "change", "words"),
    [
        ("StepAll", DROPPED_ARM, "has no arm for (true|false)"),
        ("StepAll", REPEATED_ARM, "has an arm for (true|false), which cannot reach"),
        ("StepAll", on(Branch, slot=lambda _: 0), r"\$0 without a look"),
        ("StepAll", on(Look, slot=lambda _: 0), r"looks for Bool in \$0, which holds List"),
        ("StepAll", on(Look, slot=lambda _: 2), r"uses \$2 before it is filled"),
        ("StepAll", on(Look, then=lambda n: n), r"looks at \$1 twice"),
        ("StepAll", on(Verb.RETURN, operands=lambda _: (Slot(-1),)), "before it is filled"),
        ("StepAll", on(Verb.RETURN, operands=lambda _: (Copy(0),)), "without a look"),
        ("StepAll", on(Verb.RETURN, operands=lambda _: (1,)), r"`return` needs \(List"),
        ("StepAll", on(Verb.RETURN, then=lambda n: n), "goes on after `return`"),
        ("StepAll", on(Verb.CALL, then=lambda _: None), "stops after `call Step`"),
        ("StepAll", on(Verb.CALL, operands=lambda _: ()), r"\(\) where `call Step` needs"),
        ("StepAll", on(Verb.CALL, operands=lambda _: (Slot(0),)), r"`call Step` needs \(Digit"),
        ("StepAll", on(Verb.CALL, operation=lambda _: Operation(Verb.CALL, "a.B")), "not exist"),
        ("StepAll", on(Verb.DMS, operands=lambda _: (1,)), "where `isEmpty` needs"),
        ("StepAll", on(Verb.DMS, operation=lambda _: Operation(Verb.DMS, "sort")), "not have"),
        ("StepAll", on(Verb.DMS, operation=lambda _: Operation(Verb.UNPACK, 1)), "unpacks 1"),
        ("StepAll", on(Verb.DMS, operation=lambda _: Operation(Verb.PACK, 1)), "without a member"),
        (
            "StepAll",
            on(
                Verb.CALL,
                operation=lambda _: Operation(Verb.TAIL_CALL, "step.Step"),
                then=lambda _: None,
            ),
            r"has \(Digit\) where `tail call Step` needs \(List",
        ),
        ("Tell", on(Look, symbols=lambda _: SymbolSet.between(0, 8)), "which holds Digit"),
        ("Tell", on(Verb.EMIT, operands=lambda n: n.operands[1:]), "where `emit` needs"),
        ("Tell", FALSE_ANSWER, "not those of step.Step"),
        ("Tell", on_dependence(answers=lambda _: {(1,): 2}), "not those of step.Step"),
        ("Tell", on_dependence(arguments=lambda _: (3,)), "a call that did not fill it"),
    ],
)
def test_a_malformed_procedure_is_refused(project, task, change, words):
    project.write(MAIN, step=STEP).settings("operands: value")
    with pytest.raises(LoweringError, match=words):
        validate(with_nodes(load_project(project.specs).modules, f"main.{task}", change))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (on(Look, slot=lambda _: 0), r"takes \$0 for the first answer of `uncons`"),
        (on(Look, subject=lambda _: 1), r"uses \$1 before it is filled"),
        (on(Look, operation=lambda _: LOOK), r"takes \$1 for the first answer of `look`"),
        (on(Look, operation=lambda _: PEEK), r"looks for Bool in \$1, which holds .*Empty"),
        (on(Look, operation=lambda _: Operation(Verb.OPEN, 2)), "opens List.*no record"),
        (on(Verb.CALL, operation=lambda _: UNCONS), "cannot do `uncons`"),
    ],
)
def test_a_value_that_is_taken_apart_wrongly_is_refused(lowered, change, words):
    with pytest.raises(LoweringError, match=words):
        validate(with_nodes(lowered, "main.StepAll", change))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda verdicts: dict(list(verdicts.items())[1:]), "a verdict for each"),
        (lambda verdicts: dict(reversed(verdicts.items())), "a verdict for each"),
        (lambda verdicts: {**verdicts, (1,): Action(RETURN, (10,))}, "`return 10`"),
        (lambda verdicts: {**verdicts, (1,): Action(COMPLEX)}, "`complex`"),
        (lambda verdicts: {**verdicts, (1,): Action(RETURN, (5,))}, "not those of step.Step"),
    ],
)
def test_malformed_verdicts_are_refused(lowered, change, words):
    modules = with_task(lowered, "step.Step", lambda t: replace(t, verdicts=change(t.verdicts)))
    with pytest.raises(LoweringError, match=words):
        validate(modules)


def test_the_answers_of_a_table_too_large_for_a_dnn_are_not_assumed(project):
    project.write("""
        task Wide(a: 0..59, b: 0..59) -> 0..177:
            return 2 * a + b

        task Show(a: 0..1):
            emit(a)
            emit(Wide(a, 7))
    """).settings("operands: value")
    modules = load_project(project.specs).modules
    wide, show, *_ = next(module for module in modules if module.id == "main").tasks
    assert not wide.dnn_inputs
    assert [look.dependence for path in paths(show.procedure) for look in path.looks] == [None] * 2
    validate(modules)


@pytest.mark.parametrize("command", ["build", "verify"])
@pytest.mark.parametrize("change", [DROPPED_ARM, FALSE_ANSWER])
def test_build_and_verify_validate_first(built, monkeypatch, command, change):
    plant(monkeypatch, change)
    before = {path: path.read_bytes() for path in built.folder.rglob("*.*")}
    result = cli(command)
    assert result.exit_code == 1
    assert "internal error: as lowered, main.Tell" in result.stderr
    assert {path: path.read_bytes() for path in built.folder.rglob("*.*")} == before


@pytest.mark.parametrize("change", [DROPPED_ARM, REPEATED_ARM])
def test_the_proof_itself_drops_no_case(built, change):
    modules = with_nodes(load_project(built.specs).modules, "main.StepAll", change)
    project = replace(load_project(built.specs), modules=modules)
    unit = Unit("main", ModuleSettings(), project, next(m for m in modules if m.id == "main"))
    with pytest.raises(LoweringError, match="exactly one arm"):
        unit.prove(open_build(built.folder).modules["main"])


@pytest.mark.usefixtures("nothing_stored")
def test_a_build_that_fails_an_example_does_not_replace_the_last_one(built, monkeypatch):
    monkeypatch.setattr("lspdsl.compiler.units.validate_lowering", lambda *_: {})
    wrong_number = on(Verb.EMIT, operands=lambda n: (9, *n.operands[1:]))
    plant(monkeypatch, wrong_number)
    result = cli("build")
    assert result.exit_code == 1
    assert "the networks differ from the spec's source" in result.stderr
    assert "9 Odd" in result.stderr
    lines = []
    lspdsl.load().call("Tell", 1, emit=lines.append)
    assert lines == [(1, "Odd")]


class NewStatement(tast.Node):
    pass


class NewExpression(tast.Expression):
    pass


@pytest.mark.parametrize(
    "statement", [NewStatement, lambda span: tast.Return(span, (NewExpression(span, DIGIT),))]
)
def test_an_unknown_node_is_neither_run_nor_lowered(project, statement):
    program = check_program(project.write(STEP).specs)
    (task,) = program.own[0].tasks
    task.body.insert(0, statement(task.span))
    with pytest.raises(AssertionError, match="unreachable"):
        Executor(EXAMPLE_LIMITS).call(task, [1])
    with pytest.raises(AssertionError, match="unreachable"):
        flatten_statements.flatten(task, program.operator, has_simple=False)


def test_the_unions_that_dispatches_are_checked_against_have_every_node():
    nodes = {c for c in vars(tast).values() if isinstance(c, type) and issubclass(c, tast.Node)}
    abstract = {tast.Node, tast.Expression, tast.Branch, tast.Loop}
    others = {tast.Clause, tast.Arm, tast.Case, tast.Example, tast.Property, tast.Shown}
    assert nodes - abstract - others == {*get_args(tast.AnyStatement | tast.AnyExpression)}
