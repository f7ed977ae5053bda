"""Whole programs give what CPython gives. Of each in `programs/`, `main` is called."""

import gc
import math
import re
import sys
import weakref
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from types import ModuleType

import pytest

import lspdsl
from lspdsl.compiler.project import load_project
from lspdsl.compiler.units import project_units
from lspdsl.core.limits import REFERENCE_LIMITS
from lspdsl.core.marshalling import fit_call, values_in_python
from lspdsl.core.types import INT, optional
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import check_program
from lspdsl.reference.executor import Executor
from lspdsl.source.run import Undecided
from lspdsl.verification.oracle import Oracle
from tests.support import cli

ENTRY = "\ndef f() -> str:\n    return repr(main())\n"
PROGRAMS = {
    name: source + ENTRY
    for path in sorted(Path(__file__).with_name("programs").iterdir())
    for name, source in re.findall(r"# --- (.*)\n((?:(?!# --- ).*\n)*)", path.read_text())
}

BANK = """
from dataclasses import dataclass
from enum import Enum

class Kind(Enum):
    IN = 1
    OUT = -1

@dataclass
class Payment:
    kind: Kind
    amount: int

class Overdrawn(Exception):
    pass

class Account:
    def __init__(self):
        self.balance = 0

    def book(self, payment):
        balance = self.balance + (payment.amount if payment.kind is Kind.IN else -payment.amount)
        if balance < 0:
            raise Overdrawn(f"{-balance} missing")
        self.balance = balance

def bounced(account, payments):
    for payment in payments:
        try:
            account.book(payment)
        except Overdrawn:
            yield payment

def first_bounced(payments: list[Payment]) -> Payment | None:
    return next(bounced(Account(), payments), None)

def balance(payments: list[Payment]) -> int:
    account = Account()
    for payment in payments:
        account.book(payment)
    return account.balance

def statement(n: int) -> None:
    print(n)
"""

INFINITE = '''
import math

def negated(xs: list[float], low: float = -math.inf) -> list[float]:
    """
    >>> negated([math.inf])
    [-inf]
    """
    return [-x for x in xs if x > low]

def mixed(n: int, x: float) -> str:
    nothing = () if n else ()
    least = place = None
    for i, each in enumerate([2, 3, 1]):
        if least is None or each < least:
            least, place = each, i
    return str(sorted([math.inf, x, n, place, *nothing]))
'''

MIXED = """
from collections import Counter
from typing import Literal

def position(xs: list[int | str], x: int | str) -> int | bool:
    return xs.index(x) if x in xs else False

def fizz(n: int) -> list[int | str]:
    return [i if i % 3 else "Fizz" for i in range(1, n % 9)]

def letters(text: str, case: Literal["upper", "lower"] | None = None) -> Counter[str]:
    return Counter(text.upper() if case == "upper" else text)
"""

MESSAGES = """
class Unknown(Exception):
    def __init__(self, title):
        super().__init__(f"no book called {title!r}")

class Loud(Exception):
    def __str__(self):
        return "LOUD"

class Late:
    def start(self):
        self.time = 0

def f(n: int) -> None:
    xs = [n]
    xs[0] += 1
    if n == 0: raise Unknown("Nope")
    if n == 1: raise Loud()
    if n == 2: raise ValueError("bad " + str(n))
    if n == 3: raise ValueError(f"{n:03d} and {abs(n)} and {xs}")
    if n == 4: xs[0] = Late().time
    raise ValueError("%d is bad" % n)
"""


def in_cpython(source, monkeypatch):
    # A dataclass looks its module up.
    monkeypatch.setitem(sys.modules, "program", module := ModuleType("program"))
    exec(source, vars(module))
    return module.f()


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_agrees_with_cpython(name, tmp_path, monkeypatch):
    (path := tmp_path / "program.py").write_text(PROGRAMS[name])
    program = check_program(path)
    assert "f" not in dict(program.skipped), str(dict(program.skipped)["f"])
    task = next(each for each in program.own[0].tasks if each.signature.id == "program.f")
    (answer,) = Executor(REFERENCE_LIMITS).call(task, [])
    assert "".join(answer) == in_cpython(PROGRAMS[name], monkeypatch)
    # `build` and `verify` compare with the source interpreter, which may only decline to answer.
    with suppress(Undecided):
        assert Oracle(program.modules.values()).outcome(task, [], []).value == "".join(answer)


@pytest.mark.parametrize("margin", ["", "    "], ids=["later", "inner"])
def test_a_handler_unbinds_its_name_for_other_handlers(tmp_path, margin):
    second = "try: int('y')\nexcept ValueError as e: pass\n"
    read = "return str(e)\n" if margin else "try: int('z')\nexcept ValueError: return str(e)\n"
    body = "try: int('x')\nexcept ValueError as e:\n    pass\n" + indent(second + read, margin)
    (path := tmp_path / "program.py").write_text("def f() -> str:\n" + indent(body, "    "))
    result = cli("run", "--reference", "--specs", path, "f()")
    assert result.exit_code == 1
    assert "invalid literal" not in result.output


def test_a_checked_program_is_freed(tmp_path):
    """The language server checks one, and runs its examples, for each keystroke."""
    (path := tmp_path / "program.py").write_text(PROGRAMS["copies of objects"])
    program = check_program(path)
    task = next(each for each in program.own[0].tasks if each.signature.id == "program.f")
    Executor(REFERENCE_LIMITS).call(task, [])
    modules = [weakref.ref(each) for each in program.modules.values()]
    del program, task
    gc.collect()
    assert modules
    assert not any(each() for each in modules)


def test_infinity_comes_in_and_goes_out(tmp_path):
    (path := tmp_path / "far.py").write_text(INFINITE)
    assert lspdsl.check(path).ok

    def run(call):
        return cli("run", "--reference", "--specs", path, call).output.strip()

    assert run("negated([inf, 1/2, -inf])") == "[-inf, -1/2]"
    assert run('negated([3], float("inf"))') == "[]"
    assert run("mixed(1, 2.5)") == '"[1, 2, 2.5, inf]"'
    project = load_project(path)
    project_units(project)  # Validates the lowering, in which `int`s and `float`s keep their tags.
    signature = next(each for each in project.tasks if each.signature.id == "far.negated").signature
    given = fit_call(signature, [[math.inf, 2], -math.inf], ()).arguments
    assert values_in_python(given, signature.parameter_types) == ([math.inf, 2], -math.inf)


def test_values_of_several_types_come_in_and_go_out(tmp_path):
    (path := tmp_path / "mixed.py").write_text(MIXED)
    # This compares drawn inputs with CPython too.
    build = lspdsl.build(path, tmp_path / "build")
    assert build.call("position", ["a", 0], 0) == 1
    assert build.call("position", ["0"], 0) is False
    assert build.call("letters", "aA", "upper") == {"A": 2}
    assert build.call("letters", "aA", None) == {"a": 1, "A": 1}

    def run(*arguments):
        return cli("run", "--build", tmp_path / "build", *arguments).output

    assert run("fizz(5)") == '[1, 2, "Fizz", 4]\n'
    assert '"result": [1, 2, "Fizz"]' in run("--json", "fizz(4)")
    assert "true is not in Int | Text" in run("position([], true)")


def test_a_run_fails_with_pythons_message(tmp_path):
    (path := tmp_path / "messages.py").write_text(MESSAGES)
    task = next(each for each in check_program(path).own[0].tasks if each.signature.is_public)
    exec(MESSAGES, names := {})
    for n in range(6):
        with pytest.raises(Exception) as in_python:
            names["f"](n)
        with pytest.raises(lspdsl.RunError) as ours:
            Executor(REFERENCE_LIMITS).call(task, fit_call(task.signature, [n], ()).arguments)
        assert ours.value.message == str(in_python.value)


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    (path := tmp_path_factory.mktemp("bank") / "bank.py").write_text(BANK)
    return path


def test_objects_generators_and_exceptions_run_on_the_networks(bank):
    folder, payments = bank.with_name("build"), "[Payment(IN, 5), Payment(OUT, 9), Payment(OUT, 2)]"
    lspdsl.build(bank, folder)
    assert cli("run", "--build", folder, f"first_bounced({payments})").output == "Payment(OUT, 9)\n"
    named = "first_bounced(payments=[Payment(amount=9, kind=Kind.OUT)])"
    assert cli("run", "--build", folder, named).output == "Payment(OUT, 9)\n"
    assert "4 missing" in cli("run", "--build", folder, f"balance({payments})").output


def test_a_refused_form_is_not_taken_for_a_wrong_type(tmp_path):
    (path := tmp_path / "shown.py").write_text(
        "class A:\n    def __repr__(self): return input()\n"
        "def f(n: int) -> str: return repr(A() if n else 1)\n"
    )
    with pytest.raises(lspdsl.SpecError, match="no `input`"):
        check_program(path)


def test_a_class_whose_making_would_run_code_stops_what_depends_on_it(tmp_path):
    (path := tmp_path / "hooks.py").write_text(
        "made = []\nclass A:\n    def __init_subclass__(cls): made.append(1)\nclass B(A): pass\n"
        "def f() -> int: return len(made)\n"
    )
    with pytest.raises(lspdsl.SpecError, match="__init_subclass__"):
        check_program(path)


def test_computed_members_of_an_enum_are_never_taken_to_differ(tmp_path):
    (path := tmp_path / "program.py").write_text(
        "from enum import Enum\nclass E(Enum):\n    A = 1 + 1\n    B = 2\n"
        "def f() -> int: return len(E)\n"
    )
    task = next(each for each in check_program(path).own[0].tasks if each.signature.is_public)
    with pytest.raises(lspdsl.RunError):
        Executor(REFERENCE_LIMITS).call(task, [])


def test_a_function_that_cannot_be_built_stops_no_other(bank):
    ((name, fault),) = check_program(bank).skipped
    assert name == "statement" and "`print`" in fault.title


def test_code_with_no_try_above_it_makes_no_exception(bank):
    tasks = {task.signature.id: task for task in load_project(bank).tasks}
    reached = [tasks["bank.balance"]]
    for task in reached:
        calls = (node for node in tast.walk(*task.body) if isinstance(node, tast.Call))
        reached += {each.task for each in calls} - {*reached}
    names = {task.signature.name for task in reached}
    assert "Account.book" in names and "Overdrawn" not in names
    assert any(task.signature.name == "Overdrawn" for task in tasks.values())


def test_a_local_that_is_read_early_is_not_taken_for_the_constant_of_its_name(tmp_path):
    (path := tmp_path / "early.py").write_text(
        "x = 1\ndef f() -> int:\n    y = x\n    x = 2\n    return y\n"
    )
    with pytest.raises(lspdsl.SpecError, match="not bound yet"):
        check_program(path)


def test_a_member_of_the_spec_wins_over_an_imported_class(tmp_path):
    (tmp_path / "other.py").write_text("class Box: pass\ndef f() -> int: return 1\n")
    (path := tmp_path / "main.lsp").write_text(
        "import other\nenum Shape = Box(Nat, Nat)\n"
        "task Height(s: Shape) -> Nat:\n    match s:\n        case Box(_, h): return h\n"
        "example Height(Box(1, 2)) == 2\n"
    )
    assert lspdsl.check(path).ok


def test_exceptions_need_no_brackets_as_in_python_3_14(tmp_path):
    (path := tmp_path / "bare.py").write_text(
        'def f(s: str) -> int:\n    """\n    >>> f(""), f("x"), f("7")\n    (0, 0, 7)\n    """\n'
        "    try: return int(s[0])\n    except IndexError, ValueError: return 0\n"
    )
    assert lspdsl.check(path).ok and not check_program(path).skipped


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("class A: pass\n    A = int\n    return len([A()])", "bound again"),
        ("box = Box()\n    box.__len__ = lambda: 5\n    return len(box)", "in the class"),
        ("Box.__len__ = lambda self: 5\n    return len(Box())", "cannot be replaced"),
    ],
)
def test_what_would_change_a_class_in_a_run_is_refused(body, cause, tmp_path):
    (path := tmp_path / "boxes.py").write_text(
        f"class Box:\n    def __len__(self): return 1\ndef f() -> int:\n    {body}\n"
    )
    with pytest.raises(lspdsl.SpecError, match=cause):
        check_program(path)


@pytest.mark.parametrize(
    "call", ["sys.getsizeof(1)", "UserDict()", "ascii(1)", "[sys.intern]", "'a'.encode()"]
)
def test_what_only_python_has_is_not_taken_for_a_slip(call, tmp_path):
    (path := tmp_path / "lacking.py").write_text(
        f"import sys\nfrom collections import UserDict\ndef f() -> str: return repr({call})\n"
    )
    with pytest.raises(lspdsl.SpecError, match=r"Python's .* is not supported"):
        check_program(path)


@pytest.mark.parametrize(
    "start",
    [
        "def patch():\n    global abs\n    abs = lambda n: 0\nfirst = 0",
        "first = abs(-1)\nabs = lambda n: 0",
        "first = abs\ndef abs(n): return 0",
    ],
)
def test_a_built_in_is_not_taken_for_what_hides_it_later(start, tmp_path):
    (path := tmp_path / "hidden.py").write_text(
        f"{start}\ndef f() -> int: return len([first]) + abs(-2)\n"
    )
    with pytest.raises(lspdsl.SpecError, match=r"still Python's own|does not stand for"):
        check_program(path)


@pytest.mark.parametrize(
    "source",
    [
        "def bind():\n    global g\n    g = lambda: 1\n"
        "def f() -> int:\n    n = g()\n    bind()\n    return n",
        "def f() -> int:\n    def g():\n        yield from own\n"
        "    own = g()\n    return len([*own])",
    ],
)
def test_a_run_fails_where_cpython_raises(source, tmp_path):
    (path := tmp_path / "raises.py").write_text(source + "\n")
    task = next(each for each in check_program(path).own[0].tasks if each.signature.is_public)
    with pytest.raises(lspdsl.RunError):
        Executor(REFERENCE_LIMITS).call(task, [])


@pytest.mark.parametrize(
    "written", ["int | None = None", "int = None", "Optional[Optional[int]]", "Maybe | None"]
)
def test_a_signature_has_only_one_none(written, tmp_path):
    (path := tmp_path / "maybe.py").write_text(
        "from typing import Optional\nMaybe = int | None\n"
        f"def f(n: {written}) -> int: return n or 0\n"
    )
    task = next(each for each in check_program(path).own[0].tasks if each.signature.is_public)
    assert task.signature.parameter_types == (optional(INT),)


@pytest.mark.parametrize(
    ("member", "use", "cause"),
    [
        ("__hash__ = None", "xs = {Odd()}", "cannot be a key"),
        ("def __radd__(self, other): return []", "xs = [1]; xs += Odd()", "calls `__radd__`"),
    ],
)
def test_a_special_method_is_never_passed_over(member, use, cause, tmp_path):
    (path := tmp_path / "odd.py").write_text(
        f"class Odd:\n    {member}\n    def __iter__(self): yield 1\n"
        f"def f() -> int:\n    {use}\n    return len(xs)\n"
    )
    with pytest.raises(lspdsl.SpecError, match=cause):
        check_program(path)


def test_a_doctest_that_cannot_run_stops_no_other(tmp_path):
    (path := tmp_path / "shout.py").write_text(
        '''
def shout(text: str) -> str:
    """
    >>> shout("a")
    'A'
    >>> shout("\N{EURO SIGN}")
    '\N{EURO SIGN}'
    """
    return text.upper()

def codes(text: str) -> list[int]:
    """
    >>> codes(12)
    Traceback (most recent call last):
    AttributeError: 'int' object has no attribute 'lower'
    """
    found, known = [], ["a"]
    for letter in text.lower():
        try:
            found.append(known.index(letter))
        except ValueError:
            pass
    return found
''',
        "utf-8",
    )
    assert lspdsl.check(path).ok
    (cause,) = {fault.title for _, fault in check_program(path).skipped}
    assert "ASCII" in cause
    project_units(load_project(path))  # Lowers the code that no run reaches too.
