"""Specs that use cells directly, so that the back end is tested apart from what the checker makes.

`enum XCell = XCell(T)` declares a type of cell, and `XCell(x)` is `newCell`. A call of a task whose
name starts with `_Load` is a `load`, and with `_Put` an `overwrite`.
"""

from lspdsl.core.types import CELL
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.program import check_program

_STAND_INS = {"_Load": "load", "_Put": "overwrite"}


def cell_type(name, content):
    return f"""
enum {name}Cell = {name}Cell({content})
task _Load{name}(cell: {name}Cell) -> {content}: fail "a stand-in"
task _Put{name}(cell: {name}Cell, content: {content}) -> {name}Cell: fail "a stand-in"
"""


def check_with_cells(*arguments):
    program = check_program(*arguments)
    for module in program.own:
        module.tasks[:] = [task for task in module.tasks if not _dms_name(task)]
        for node in list(tast.walk(*(node for task in module.tasks for node in task.body))):
            if isinstance(node, tast.Call) and _dms_name(node.task):
                _make_dms_call(node, _dms_name(node.task), node.arguments)
            elif isinstance(node, tast.MakeRecord) and node.member.name.endswith("Cell"):
                _make_dms_call(node, "newCell", node.fields)
        for cell in [each for each in module.enums if str(each).endswith("Cell")]:
            module.enums.remove(cell)
            cell.cases[CELL] = cell.cases.popitem()[1]
    return program


def _dms_name(task):
    return next((v for k, v in _STAND_INS.items() if task.signature.name.startswith(k)), None)


def _make_dms_call(node, name, arguments):
    call = tast.DmsCall(node.span, node.type, name, arguments, node.type)
    object.__setattr__(node, "__class__", tast.DmsCall)
    object.__setattr__(node, "__dict__", vars(call))


# Aliases, an impure call that is made twice, a generic task on cells, and a cycle among garbage.
SPEC = (
    cell_type("Digit", "Digit")
    + cell_type("Ring", "List[Link]")
    + """
enum Link = Link(Digit, RingCell)

task _Bump(cell: DigitCell) -> Digit:
    _ = _PutDigit(cell, (_LoadDigit(cell) + 1) % 10)
    return _LoadDigit(cell)

task _First[T](xs: List[T]) -> T:
    return read(xs)

task Shared(n: Digit) -> List[Digit]:
    one, other = DigitCell(n), DigitCell(n)
    before = _LoadDigit(one)
    _ = _PutDigit(_First([one, other]), 7)
    after = _LoadDigit(one)
    return [before, after, _Bump(one), _Bump(one), _LoadDigit(one), _LoadDigit(other)]

task _Join(cell: RingCell, digit: Digit, to: RingCell):
    _ = _PutRing(cell, [Link(digit, to)])

task Circle(xs: List[Digit], steps: List[Digit]) -> List[Digit]:
    first = RingCell([])
    last = first
    for x in xs:
        lost, following = RingCell([]), RingCell([])
        _Join(lost, x, lost)
        _Join(last, x, following)
        last = following
    _Join(last, 0, first)
    seen: List[Digit] = []
    for _ in steps:
        match read(_LoadRing(first)):
            case Link(digit, to):
                seen, first = [digit, *seen], to
    return seen
"""
)
