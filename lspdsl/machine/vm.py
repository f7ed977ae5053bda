"""Drives the run loop: gives it room, hands its lines on, and holds it to its limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from struct import Struct
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lspdsl.artifact.storage import SavedBuild
from lspdsl.core.actions import Action, emptiness_message
from lspdsl.core.failures import SHOWN, filled_in
from lspdsl.core.limits import Limits
from lspdsl.core.values import Call, Emit, Line, Value
from lspdsl.errors import Link, RunError
from lspdsl.machine import kernel, layout
from lspdsl.machine.answers import Answer, NodeReader
from lspdsl.machine.collector import compact
from lspdsl.machine.instructions import InstructionSet
from lspdsl.machine.kernel import (
    BASE,
    FRAME,
    FRAME_SIZE,
    FREE,
    FUEL,
    NODE,
    TOP,
    WRITTEN,
)
from lspdsl.machine.linker import Image, link
from lspdsl.machine.memory import WALK, Dms, NetworkFault, TooManyCells, grown, view_of
from lspdsl.machine.native import Kernel
from lspdsl.machine.workspace import WORKSPACE_TYPES, NodeStore, TooManyStates
from lspdsl.networks.network import ControllerState

ADVANCE = Kernel(
    kernel.advance, f"{WORKSPACE_TYPES} int64 int32 int32 int32 int32 int32 int64", WALK
)
_COMPACT = Kernel(compact, "int32 int32 int32 int32 int64")

# The loop comes back after this many actions, to hand over emitted lines and to hear Ctrl-C.
_CACHED_SLICE, _UNCACHED_SLICE, _INTERPRETED_SLICE = 4_000_000, 100_000, 50
_FIRST_CELLS = 1 << 16
# Memory that one run has grown is kept for the next, unless it is more than this.
_MOST_WORDS_KEPT = 8_000_000
_BUFFERED_LINES = 65_536
# Reading a cell out for a line takes as long as this many steps.
_STEPS_PER_CELL = 100
# The registers up to `FUEL`.
_START = Struct(f"{FUEL + 1}q")

_images = WeakKeyDictionary[SavedBuild, Image]()


@dataclass(frozen=True)
class NetworkStep:
    """A network's answer, just before it is carried out."""

    answer: Answer
    action: Action
    # How many calls are under way below this one.
    depth: int
    # Gives the call's controller another state for its next step. Only without the cache.
    replace_state: Callable[[ControllerState], None]


Watch = Callable[[NetworkStep], object]


class _Once(dict[bytes, Line]):
    """Decodes each distinct line once, in half the time that `functools.cache` takes."""

    def __init__(self, decode: Callable[[bytes], Line]) -> None:
        self._decode = decode

    def __missing__(self, row: bytes) -> Line:
        self[row] = line = self._decode(row)
        return line


def image_of(build: SavedBuild) -> Image:
    """Machines share it."""
    if build not in _images:
        dnns = {module: each.dnn for module, each in build.modules.items()}
        controllers = {m: each.controller for m, each in build.modules.items() if each.controller}
        instructions = InstructionSet(build.manifest.signatures)
        _images[build] = link(instructions, build.classifier, dnns, controllers)
    return _images[build]


class Machine:
    def __init__(self, build: SavedBuild, cache: bool = True) -> None:
        self._image = image = image_of(build)
        self._set, self._is_cached = image.instructions, cache
        self._words = self._set.words.copy()
        self._reader = NodeReader(build, self._set, self._words)
        self._line_types = list(self._set.line_types)
        self._line_size = 1 + max(map(len, self._line_types), default=0)
        self._lines = np.zeros(_BUFFERED_LINES * self._line_size, np.int32)
        self._register_array = np.zeros(kernel.REGISTERS, np.int64)
        self._registers = registers = self._register_array.data
        registers[kernel.IS_CACHED], registers[kernel.LINE_SIZE] = cache, self._line_size
        registers[kernel.NODE_SIZE], registers[kernel.STATE_SIZE] = (
            image.node_size,
            image.state_size,
        )
        most_arguments = max((len(task.parameters) for task in self._set.tasks), default=0)
        self._first_slots = 4096 + 4 * image.node_size + most_arguments
        # The limit on nested calls that the kernel has been told.
        self._depth = 0
        self._forget()
        self._start_small()
        # The actions of the latest run.
        self.steps = 0

    @property
    def evaluations(self) -> int:
        """How many actions the networks have been evaluated for, in all runs."""
        return self._registers[kernel.EVALUATIONS]

    def run(
        self, call: Call, limits: Limits, emit: Emit | None = None, watch: Watch | None = None
    ) -> list[Value]:
        self._begin(call, limits.depth)
        try:
            self._carry_on(limits, emit, watch)
            words = self._slots[: self._registers[TOP]].tolist()
            return self._dms.values(words, call.signature.results, limits.cells, call.is_packed)
        except NetworkFault:
            message = (
                "a network chose an impossible action, which a proved, unpatched one never does"
            )
            raise RunError(message, self._chain()) from None
        except TooManyCells:
            raise limits.exceeded("cells", self._chain()) from None
        except TooManyStates:
            message = "the networks' states take too much memory: a higher --max-depth allows more"
            failure = RunError(message, self._chain())
            self._forget()
            self._bind()
            raise failure from None
        except KeyboardInterrupt:
            # Interpreted, the kernel may have been stopped halfway through writing a node.
            self._forget()
            self._bind()
            raise

    def _forget(self) -> None:
        image = self._image
        self._store, self._answers = NodeStore(image, self._is_cached), dict[int, Answer]()
        self._registers[kernel.FREE_NODE] = self._store.entries * image.node_size
        self._registers[kernel.FREE_STATE] = self._store.entries * image.state_size

    def _start_small(self) -> None:
        self._dms = Dms(self._words, *np.zeros((2, _FIRST_CELLS), np.int32))
        self._stack = np.zeros(self._first_slots, np.int32)
        self._frames = np.zeros(1024 * FRAME_SIZE, np.int32)
        self._bind()

    def _bind(self) -> None:
        """Points the kernel at the arrays. It must follow whenever one of them is replaced."""
        space, dms, registers, image = self._store.space, self._dms, self._registers, self._image
        registers[kernel.LAST_NODE] = len(space.nodes) - 2 * image.node_size
        registers[kernel.LAST_STATE] = len(space.states) - 2 * image.state_size
        registers[kernel.LAST_TOP] = len(self._stack) - 2 * image.node_size
        registers[kernel.LAST_CELL] = len(dms.firsts) - image.node_size
        registers[kernel.LAST_LINE] = len(self._lines) - self._line_size
        deepest = min(len(self._frames) // FRAME_SIZE - 1, self._depth)
        registers[kernel.LAST_FRAME] = (deepest - 1) * FRAME_SIZE
        memory = dms.firsts, dms.rests, self._stack, self._frames, self._lines
        self._is_native, self._bound_cells = ADVANCE.is_native(), dms.firsts
        self._is_large = len(dms.firsts) + len(self._stack) > _MOST_WORDS_KEPT
        native_slice = _CACHED_SLICE if self._is_cached else _UNCACHED_SLICE
        self._slice = native_slice if self._is_native else _INTERPRETED_SLICE
        self._slots, self._frame_words = view_of(self._stack), view_of(self._frames)
        self._advance = ADVANCE.bind([*space, self._store.edges, *memory, self._register_array])
        dms.bind()

    def _begin(self, call: Call, depth: int) -> None:
        if self._is_large:
            self._start_small()
        dms, signature = self._dms, call.signature
        words, free = dms.load(call.arguments, signature.parameter_types)
        if dms.firsts is not self._bound_cells or depth != self._depth:
            self._depth = depth
            self._bind()
        for slot, word in enumerate(words):
            self._slots[slot] = word
        self._frame_words[kernel.CALLED] = task = self._set.task_numbers[signature.id]
        # Without fuel, a watched run first decides an action and does not carry it out.
        _START.pack_into(self._registers, 0, self._store.start(task), 0, len(words), 0, free, 0, 0)
        self.steps = dms.exported = 0
        self._shown: Line | None = None

    def _carry_on(self, limits: Limits, emit: Emit | None, watch: Watch | None) -> None:
        registers, lines, status = self._registers, 0, layout.NO_ROOM
        while (spare := limits.steps - self.steps - self._dms.exported * _STEPS_PER_CELL) > 0:
            if not self._is_native and ADVANCE.is_native():
                self._bind()
            if not watch:
                registers[FUEL] = spare if spare < self._slice else self._slice
            elif status == layout.PAUSED:
                self._show(watch, registers[NODE])
                registers[FUEL] = 1
            fuel, status = registers[FUEL], self._advance()
            self.steps += fuel - registers[FUEL]
            if registers[WRITTEN]:
                lines += self._hand_over(emit, limits, limits.lines - lines)
            if status == layout.DONE:
                return
            self._attend_to(status, limits)
        raise limits.exceeded("steps", self._chain())

    def _attend_to(self, status: int, limits: Limits) -> None:
        node = self._registers[NODE]
        if status == layout.NO_ROOM:
            try:
                self._make_room(limits)
            finally:
                self._bind()
        elif status == layout.SPELL:
            self._store.spell(node, self._words)
            self._bind()
        elif status in (layout.FAIL, layout.EMPTY):
            self.steps += 1
            action = cast(Action, self._reader.action(self._store.space, node))
            target = str(action.operation.target)
            message = (
                filled_in(target, self._shown)
                if status == layout.FAIL
                else emptiness_message(target)
            )
            raise RunError(message, self._chain())
        elif status == layout.FAULT:
            raise NetworkFault

    def _make_room(self, limits: Limits) -> None:
        registers, dms, width = self._registers, self._dms, self._image.node_size
        node, top, free = registers[NODE], registers[TOP], registers[FREE]
        nodes = self._store.space.nodes.data
        if registers[FRAME] + 2 * FRAME_SIZE > len(self._frames):
            self._frames = grown(self._frames, 2 * len(self._frames))
        if registers[FRAME] // FRAME_SIZE >= limits.depth and nodes[node] == layout.CALL:
            raise limits.exceeded("depth", self._chain())
        self._store.make_room(
            max(node, registers[kernel.FREE_NODE]),
            max(nodes[node + layout.STATE], registers[kernel.FREE_STATE]),
            limits.depth,
        )
        if top > len(self._stack) - 2 * width:
            self._stack = grown(self._stack, 2 * len(self._stack))
        if free > len(dms.firsts) - width:
            arrays = dms.firsts, dms.rests, self._stack, np.zeros(free, np.int32)
            registers[FREE] = free = _COMPACT(*arrays, np.array([top, free], np.int64))
            if free > limits.cells:
                raise TooManyCells
            # The next sweep must be paid for by as many new cells as it will have to visit.
            if (wanted := 2 * free + top + 2 * width) > len(dms.firsts):
                dms.resize(min(2 * wanted, wanted + limits.cells // 4))
        if top > 2 * limits.cells:
            raise TooManyCells

    def _hand_over(self, emit: Emit | None, limits: Limits, allowed: int) -> int:
        """Give the buffered lines to `emit`, and say how many they were."""
        rows = self._lines[: self._registers[WRITTEN]].view((np.void, 4 * self._line_size))
        self._registers[WRITTEN] = 0

        def line_of(row: bytes) -> Line:
            kind, *words = memoryview(row).cast("i")
            types = self._line_types[kind]
            values = self._dms.values(words[: len(types)], types, limits.cells)
            if self._dms.exported * _STEPS_PER_CELL > limits.steps:
                raise limits.exceeded("steps", self._chain())
            return Line(tuple(values), types)

        if memoryview(rows[-1].tobytes()).cast("i")[1:2].tolist() == [self._set.words[SHOWN]]:
            self._shown, rows = line_of(rows[-1].tobytes()), rows[:-1]
        if emit and len(rows):
            emit(list(map(_Once(line_of).__getitem__, rows[:allowed].tolist())))
        if len(rows) > allowed:
            raise limits.exceeded("lines", self._chain())
        return len(rows)

    def _show(self, watch: Watch, node: int) -> None:
        if answer := self._answers.get(node) or self._answer_at(node):
            if self._is_cached:
                self._answers[node] = answer
            depth = self._registers[FRAME] // FRAME_SIZE
            watch(NetworkStep(answer, answer.action, depth, partial(self._replace_state, node)))

    def _answer_at(self, node: int) -> Answer | None:
        space = self._store.space
        if not (action := self._reader.action(space, node)):
            return None
        self._registers[FUEL] = kernel.INSPECT
        self._advance()
        return self._reader.answer(space, node, action, self._stack[self._registers[BASE] :])

    def _replace_state(self, node: int, state: ControllerState) -> None:
        if self._is_cached:
            raise ValueError("a state can be replaced only without the cache")
        self._reader.replace_state(self._store.space, node, state)

    def _chain(self) -> list[str]:
        """Each call under way: the task that was called, and the one that it has tail-called."""
        nodes, (links, names, is_written) = self._store.space.nodes, self._task_columns
        frames = self._frames[: self._registers[FRAME] + FRAME_SIZE].reshape(-1, FRAME_SIZE)
        current = nodes[np.append(frames[1:, kernel.RESUME], self._registers[NODE]) + layout.TASK]
        called = frames[:, kernel.CALLED]
        pairs = np.stack([called, current], axis=1)[is_written[called]]
        is_shown = np.ones(pairs.shape, bool)
        is_shown[:, 0] = names[pairs[:, 0]] != names[pairs[:, 1]]
        return cast(list[str], links[pairs[is_shown]].tolist())

    @cached_property
    def _task_columns(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """By task: its link in a chain, a number for its name, and whether it is no helper."""
        tasks = self._set.tasks
        links = np.empty(len(tasks), object)
        for number, task in enumerate(tasks):
            links[number] = Link(task.name)
            links[number].task = task.id
        _, names = np.unique([task.name for task in tasks], return_inverse=True)
        return links, names, np.array([not task.is_helper for task in tasks])
