"""What the library's arithmetic on digits is taken to mean.

Lowering computes a formula that is too wide for a table by writing its operands out as digits, and
calling one of the tasks below. The tree has no such call. So the validator passes over it, and puts
the number that it stands for in the place of its result:

    AddNats(digits of a, digits of b)   gives   digits of (a + b)

That these tasks do so, and emit nothing, is trusted. All else is checked: that the operands are
the digits of numbers, that the call cannot fail, and that the tree's value is made of the result.
"""

from lspdsl.core.types import INT, LIBRARY_PREFIX, NAT, PLUS, Type
from lspdsl.verification.symbolic.formulas import NIL, Formula, apply, constant

_TASKS: dict[Type, dict[str, str]] = {
    NAT: {
        "columns.AddNats": "+",
        "subtract.Subtract": "-",
        "columns.MulNats": "*",
        "divide.Quotient": "//",
        "divide.Remainder": "%",
        "compare.Compare": "order",
        "digits.LowestDigit": "lowest digit",
    },
    INT: {
        "int.AddInts": "+",
        "int.SubtractInts": "-",
        "int.MulInts": "*",
        "int.IntQuotient": "//",
        "int.IntRemainder": "%",
        "int.CompareInts": "order",
    },
}
# By task id: the type of its operands, and its operator. This is not read from the prelude, which
# is where lowering looks.
CONTRACTS = {
    LIBRARY_PREFIX + task: (type_, op)
    for type_, tasks in _TASKS.items()
    for task, op in tasks.items()
}
_ZERO, _TEN = constant(0), constant(10)


def number_in(value: Formula, type_: Type) -> Formula:
    """The number that a `Nat` or an `Int` stands for. It has no value if that is malformed."""
    if value.op == "widen" and value.detail == type_:
        return value.operands[0]
    if type_ == INT and value.op == "cons" and value.operands[0] is constant(PLUS):
        rest = value.operands[1]
        if rest.op == "cons" and rest.operands[1] is NIL:
            return number_in(rest.operands[0], NAT)
    return apply("number", value, detail=type_)


def requirements(type_: Type, op: str, numbers: list[Formula]) -> list[Formula]:
    """The tests that hold where a call does not fail."""
    tests = [apply("same", each, each) for each in numbers if each.op == "number"]
    if op in ("//", "%"):
        tests.append(apply("!=", numbers[1], _ZERO))
    if op == "-" and type_ == NAT:
        tests.append(apply(">=", apply("-", *numbers), _ZERO))
    return tests


def results(type_: Type, op: str, numbers: list[Formula]) -> tuple[Formula, ...]:
    if op == "lowest digit":
        higher = apply("//", *numbers, _TEN)
        return apply("%", *numbers, _TEN), apply("widen", higher, detail=NAT)
    result = apply(op, *numbers)
    return (result if op == "order" else apply("widen", result, detail=type_),)
