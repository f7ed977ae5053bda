"""The lowering of formulas that are computed on digits is proved, or named as tested."""

import operator
from itertools import product
from random import Random

import pytest

import lspdsl
from lspdsl.compiler import units
from lspdsl.compiler.project import load_project
from lspdsl.core.numbers import number_value
from lspdsl.core.symbols import SymbolSet
from lspdsl.core.types import NAT
from lspdsl.core.values import Call
from lspdsl.ir.interpreter import run_lowered, tasks_by_id
from lspdsl.ir.validator import LoweringError
from lspdsl.language import typed_ast as tast
from lspdsl.language.analysis import terms
from lspdsl.lowering import digits, flatten_statements
from lspdsl.lowering.digits import Digits
from lspdsl.verification import translation_validation
from lspdsl.verification.symbolic import bounds, formulas, solver
from lspdsl.verification.symbolic.numbers import CONTRACTS
from lspdsl.verification.translation_validation import Validation, Verdict
from tests.support import STEP, cli

TYPES = "type Byte = 0..255\ntype Big = 0..2999\ntype Signed = -400..400\n"
WIDE = {
    "product": "(a: Big, b: Big) -> Nat:\n    return a * b",
    "sum": "(a: Byte, b: Byte) -> Byte:\n    return (a + b) % 256",
    "difference": "(a: Signed, b: Big) -> Int:\n    return a - b",
    "below zero": "(a: Byte, b: Byte) -> Int:\n    return a - b",
    "offset": "(a: Signed, b: Byte):\n    emit(a - b)",
    "quotient": "(a: Signed, b: 1..300) -> Int:\n    return a // b",
    "remainder": "(a: Big, b: Byte) -> Nat:\n    return a % b if b != 0 else 0",
    "negative remainder": "(a: Signed, b: -300..-1) -> Int:\n    return a % b",
    "comparison": "(a: Big, b: Big) -> Bool:\n    return a > b",
    "choice": "(a: Signed, b: Signed) -> Signed:\n    return a if a <= b else b",
    "distance": "(a: Byte, b: Byte) -> Byte:\n    return a - b if a > b else b - a",
    "guard": """(a: Byte, b: Byte) -> Nat:
    if a < b or a == 200:
        fail "no"
    return (a - b) * b""",
    "nested": "(a: Byte, b: Byte, c: Byte) -> Bool:\n    return (a * b + c) % 97 == c",
    "loop": """(xs: List[Byte]) -> Nat:
    low, high = 1, 0
    for x in xs:
        low = (low + x) % 251
        high = (high * 3 + low) % 241
    return high * 256 + low""",
    "taken apart": """(a: Big, b: Big) -> Nat:
    n: Nat = a * b
    match n:
        case [3, *higher]: return higher
        case _: return n""",
    "call": """(a: Byte, b: Byte, n: Nat) -> Nat:
    return n * (a * b) + n""",
    "small callee": """(a: 0..59, b: 0..59) -> 0..3600:
    return (Tile(a, b) - 1) // b
task Tile(a: 0..59, b: 0..59) -> 1..3600:
    if b == 0:
        fail "no"
    return a * 60 + b""",
}


def validation(project, body):
    loaded = load_project(project.write(f"{TYPES}task F{body}").specs)
    own = [each for each in loaded.modules if each.id == "main"]
    assert any(task.computes_on_digits for task in own[0].tasks) or "Text" in body
    return units.validations(loaded, own)["main.F"]


def assert_refused(project, body):
    with pytest.raises(LoweringError, match=r"main\.F differs from its spec"):
        units.project_units(load_project(project.write(f"{TYPES}task F{body}").specs))


@pytest.mark.parametrize("name", WIDE)
def test_a_wide_formula_is_proved(project, name):
    assert validation(project, WIDE[name]) == Validation(Verdict.PROVED)


def calling(change):
    """A fault that changes the operator and the operands of the calls on digits."""

    def plant(monkeypatch):
        original = Digits._call

        def call(self, type_, name, *operands):
            return original(self, type_, *change(name, operands))

        monkeypatch.setattr(Digits, "_call", call)

    return plant


def replaced(old, new):
    return calling(lambda name, operands: (new if name == old else name, *operands))


def swapped(old):
    return calling(lambda name, operands: (name, *(operands[::-1] if name == old else operands)))


def setting(owner, name, value):
    return lambda monkeypatch: monkeypatch.setattr(owner, name, value)


def narrowing(change):
    original = Digits._narrowed
    return setting(Digits, "_narrowed", lambda self, term, s: original(self, term, change(s)))


def or_equal(name, order, original=digits.orders_for):
    return original({">": ">=", "==": ">="}.get(name, name), order)


FAULTS = {
    "* as +": (replaced("*", "+"), ["product", "call"]),
    "+ as *": (replaced("+", "*"), ["sum", "loop"]),
    "// as %": (replaced("//", "%"), ["quotient"]),
    "% as //": (replaced("%", "//"), ["remainder", "negative remainder"]),
    "- swapped": (swapped("-"), ["difference", "offset", "below zero"]),
    "% swapped": (swapped("%"), ["remainder"]),
    "< swapped": (swapped("<"), ["comparison", "choice"]),
    "> as >=": (setting(digits, "orders_for", or_equal), ["comparison", "nested"]),
    "base nine": (setting(digits, "_TEN", terms.constant(9)), ["product", "loop"]),
    "no sign": (setting(digits, "MINUS", digits.PLUS), ["difference", "quotient"]),
    "a Nat below zero": (setting(Digits, "_type_for", lambda *_: NAT), ["below zero"]),
    "a digit too few": (narrowing(lambda s: s & SymbolSet.between(0, 99)), ["sum", "loop"]),
    "the greatest lost": (narrowing(lambda s: s - SymbolSet.of([s.bounds[1]])), ["sum", "offset"]),
}


@pytest.mark.parametrize(
    ("fault", "name"), [(fault, name) for fault in FAULTS for name in FAULTS[fault][1]]
)
def test_a_planted_fault_fails_validation(project, monkeypatch, nothing_stored, fault, name):
    FAULTS[fault][0](monkeypatch)
    assert_refused(project, WIDE[name])


def drop_emits_of_text(monkeypatch):
    original = flatten_statements._Flattener._statement

    def forgetful(self, node, later):
        if not isinstance(node, tast.Emit) or isinstance(
            node.values[0].type, SymbolSet | type(NAT)
        ):
            original(self, node, later)

    monkeypatch.setattr(flatten_statements._Flattener, "_statement", forgetful)


UNDECIDED = """(a: Big, b: Big, xs: Text):
    n: Nat = a * b
    emit(n)
    if a == 1234 and b == 2345:
        emit(xs)"""
_STEP = "    if read(xs) == 'a':\n        n = (n + 1) % 10\n    xs = leftShift(xs)\n"
MANY_PATHS = f"(xs: Text, n: Digit) -> Digit:\n{_STEP * 20}    emit(xs)\n    return n"


def test_too_many_cases_hide_no_difference(project, monkeypatch, nothing_stored):
    # `b * a` is as right as `a * b`, but to see that takes nine million cases.
    swapped("*")(monkeypatch)
    monkeypatch.setattr(solver, "_LONG_TRY_STEPS", 20_000)
    assert validation(project, UNDECIDED) == (Verdict.TESTED, "a formula in it has too many cases")
    drop_emits_of_text(monkeypatch)
    assert_refused(project, UNDECIDED)


def test_too_many_paths_hide_no_difference(project, monkeypatch, nothing_stored):
    monkeypatch.setattr(translation_validation._Simulation, "_merged", _gives_up)
    monkeypatch.setattr(translation_validation, "_STEPS", 10_000)
    assert validation(project, MANY_PATHS) == (Verdict.TESTED, "it has too many paths")
    drop_emits_of_text(monkeypatch)
    assert_refused(project, MANY_PATHS)


def _gives_up(*_):
    raise translation_validation.OutOfSteps


def test_the_cache_keeps_what_is_only_tested(project, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    project.write(
        f"{STEP}\n    task Zero(n: Nat) -> Bool:\n        return IsZero(n)\n    import digits"
    )
    original = translation_validation._validate

    def undecided(task, program):
        if task.signature.name in ("Step", "IsZero"):
            return Validation(Verdict.TESTED, "it is hard")
        return original(task, program)

    def named():
        found = units.project_units(load_project(project.specs))
        return {task: reason for unit in found for task, reason in unit.tested.items()}

    with monkeypatch.context() as patch:
        patch.setattr(translation_validation, "_validate", undecided)
        assert named() == {"main.Step": "it is hard", "std/digits.IsZero": "it is hard"}
    # The library's verdict comes from the cache now.
    assert named() == {"std/digits.IsZero": "it is hard"}


def test_the_summary_of_a_build_says_tested(built, monkeypatch):
    assert "tested" not in cli("build").stdout
    undecided = Validation(Verdict.TESTED, "it is hard")
    monkeypatch.setattr(translation_validation, "_validate", lambda *_: undecided)
    *lines, last = cli("build").stdout.splitlines()
    assert "The lowering of Step is tested, not proved: it is hard" in lines
    assert last.startswith("Built ")
    loaded = lspdsl.load(built.folder)
    assert "only tested" in repr(loaded)
    assert "only tested" in repr(lspdsl.verify(loaded, tries=1))
    assert "The lowering of Step is tested, not proved: it is hard" in loaded._repr_html_()


PYTHON = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
}


def test_the_trusted_number_tasks_agree_with_python(project, thorough):
    """On every pair of small numbers, on those next to a power of ten, and on some at random."""
    tasks = tasks_by_id(load_project(project.write("import int\nimport columns").specs).modules)
    random = Random(0)
    small = range(120 if thorough else 12)
    edges = [10**n + step for n in (2, 3, 9, 18)[: 4 if thorough else 2] for step in (-1, 0, 1)]
    drawn = [
        [random.randrange(10 ** random.randrange(20)) for _ in "ab"]
        for _ in range(200 if thorough else 10)
    ]
    pairs = [*product(small, repeat=2), *product([0, 1, 7, *edges], repeat=2), *drawn]
    for task, (type_, op) in CONTRACTS.items():
        for a, b in pairs:
            if type_ != NAT:
                a, b = a * random.choice([1, -1]), b * random.choice([1, -1])
            if (op in ("//", "%") and b == 0) or (op == "-" and type_ == NAT and a < b):
                continue
            if op == "lowest digit":
                given, expected = [a], [a % 10, number_value(a // 10, NAT)]
            elif op == "order":
                given, expected = [a, b], [formulas.ORDERS[(a > b) - (a < b)]]
            else:
                given, expected = [a, b], [number_value(PYTHON[op](a, b), type_)]
            call = Call(tasks[task].signature, [number_value(each, type_) for each in given])
            assert list(run_lowered(tasks, call, pytest.fail)) == expected, (task, a, b)


def test_bounds_hold_every_value():
    ranges = [(low, high) for low in range(-4, 5) for high in range(low, 5)]
    for left, right in product(ranges, repeat=2):
        pairs = list(product(range(left[0], left[1] + 1), range(right[0], right[1] + 1)))
        for op, function in PYTHON.items():
            formula = formulas.apply(op, formulas.unknown(), formulas.unknown())
            values = [function(a, b) for a, b in pairs if b or op not in ("//", "%")]
            if values:
                low, high = bounds.of_arithmetic(formula, left, right)
                assert low <= min(values) and max(values) <= high, (op, left, right)
        assert set(bounds.signs(left, right)) == {(a > b) - (a < b) for a, b in pairs}
        for allowed in [-1], [0], [1], [-1, 0], [0, 1], [-1, 1]:
            low, high = bounds.tightened(left, right, allowed)
            assert all(low <= a <= high for a, b in pairs if (a > b) - (a < b) in allowed)
