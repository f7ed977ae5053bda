"""Numbers the tasks, symbols, messages and types that instructions refer to."""

from collections.abc import Hashable, Mapping
from typing import Generic, TypeVar, cast

from lspdsl.core.actions import EMPTY, LOWERED_DMS_ARITY, Operand, Operation, Slot, Verb
from lspdsl.core.symbols import SymbolSet
from lspdsl.core.types import Signature, Type
from lspdsl.machine import layout
from lspdsl.machine.words import SymbolWords

_Key = TypeVar("_Key", bound=Hashable)

_DMS_OPCODES = {
    "newList": layout.NEW,
    "newStack": layout.NEW,
    "isEmpty": layout.IS_EMPTY,
    "read": layout.READ,
    "write": layout.WRITE,
    "leftShift": layout.LEFT_SHIFT,
    "rightShift": layout.RIGHT_SHIFT,
    "load": layout.READ,
    "overwrite": layout.OVERWRITE,
}


class Numbering(dict[_Key, int], Generic[_Key]):
    """Gives each key the next number when it is first looked up."""

    def __missing__(self, key: _Key) -> int:
        self[key] = number = len(self)
        return number


class InstructionSet:
    """The linker spells a network's answers with this, and the proof spells the spec's."""

    def __init__(self, signatures: Mapping[str, Signature]) -> None:
        self.signatures = signatures
        self.tasks = list(signatures.values())
        self.task_numbers = {task: number for number, task in enumerate(signatures)}
        self.words = SymbolWords()
        self.modules = Numbering[str]()
        self.messages = Numbering[str]()
        self.line_types = Numbering[tuple[Type, ...]]()
        # The types of the results that are written digit by digit.
        self.spelled_types = Numbering[SymbolSet]()
        self._cell_types = Numbering[Hashable]()

    def operand(self, operand: Operand) -> int:
        return operand.index if isinstance(operand, Slot) else self.words[operand]

    def operation(self, operation: Operation) -> tuple[int, int, int]:
        """Its opcode, its argument, and how many operands it takes unless it is a return."""
        verb, target = operation
        match verb:
            case Verb.CALL | Verb.TAIL_CALL:
                opcode, callee = layout.CALL if verb == Verb.CALL else layout.TAIL_CALL, str(target)
                return opcode, self.task_numbers[callee], len(self.signatures[callee].parameters)
            case Verb.DMS:
                # The argument is only for the proof, to tell a `load` from a `read`.
                name = str(target)
                return _DMS_OPCODES[name], int(name == "load"), LOWERED_DMS_ARITY[name]
            case Verb.NEW_CELL:
                return layout.PACK, 1 + self._cell_types[target], 1
            case Verb.PACK:
                return layout.PACK, 0, max(cast(int, target), 0)
            case Verb.UNPACK:
                return layout.UNPACK, max(cast(int, target), 0), 1
            case Verb.LOOK:
                return layout.LOOK, 0, 1
            case Verb.UNCONS:
                return layout.UNCONS, 0, 1
            case Verb.PEEK:
                return layout.PEEK, self.words[EMPTY], 1
            case Verb.OPEN:
                return layout.OPEN, max(cast(int, target), 0), 1
            case Verb.EMIT:
                types = cast(tuple[Type, ...], target)
                return layout.EMIT, self.line_types[types], len(types)
            case Verb.RETURN:
                return layout.RETURN, 0, 0
            case Verb.FAIL:
                return layout.FAIL, self.messages[str(target)], 0
            case Verb.COMPLEX:
                return layout.COMPLEX, 0, 0

    def entering(self, module: str) -> tuple[int, int, int]:
        """The same for the classifier's choice."""
        return layout.ENTER, self.modules[module], 0
