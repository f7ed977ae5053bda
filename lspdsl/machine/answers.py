"""A node's instruction in the terms of the spec, with the activations behind it."""

from typing import NamedTuple, cast

from lspdsl.artifact.storage import SavedBuild
from lspdsl.core.actions import Action, Slot
from lspdsl.core.symbols import Symbol
from lspdsl.core.types import Signature
from lspdsl.machine import layout
from lspdsl.machine.decide import Workspace, port_of
from lspdsl.machine.instructions import InstructionSet
from lspdsl.machine.memory import Array
from lspdsl.machine.words import SymbolWords
from lspdsl.networks.dnn import Dnn
from lspdsl.networks.layers import STATE_SIZE, WORK
from lspdsl.networks.module import ModuleNetworks
from lspdsl.networks.network import Controller, ControllerState, Network
from lspdsl.networks.vocabulary import CHOICE, Floats


class Answer(NamedTuple):
    task: Signature
    network: Network
    action: Action
    # The arguments that a DNN has been given.
    arguments: tuple[Symbol, ...]
    # A controller's hidden vector after the step, or a DNN's last hidden layer.
    hidden: Floats
    logits: Floats
    # None for a DNN.
    state: ControllerState | None
    # All the floats that a controller keeps, which `state` is part of.
    block: Floats | None = None


class _Linked(NamedTuple):
    """A network, with the sizes and places of its activations."""

    network: Network
    state_size: int
    work: int
    units: int
    outputs: int


class NodeReader:
    """Reads the nodes of a machine. `space` is always its present workspace."""

    def __init__(self, build: SavedBuild, instructions: InstructionSet, words: SymbolWords) -> None:
        self._tasks, self._symbols = instructions.tasks, words.symbols
        self._modules = [build.modules.get(module) for module in instructions.modules]
        self._networks: dict[tuple[int, int], _Linked] = {}
        self._actions: dict[tuple[int, ...], Action] = {}

    def _network(self, space: Workspace, node: int) -> _Linked:
        nodes = space.nodes.data
        key = nodes[node + layout.MODULE], nodes[node + layout.NETWORK]
        if key not in self._networks:
            module = cast(ModuleNetworks, self._modules[key[0]])
            network = module.dnn if key[1] == layout.DNN else cast(Controller, module.controller)
            record = space.tables[port_of(space, node) + layout.PARAMETERS]
            sizes = (int(space.tables[record + field]) for field in (STATE_SIZE, WORK))
            self._networks[key] = _Linked(network, *sizes, *network.weights["output_kernel"].shape)
        return self._networks[key]

    def action(self, space: Workspace, node: int) -> Action | None:
        """None if no network has chosen one: at a fault, and while a DNN's arguments are read."""
        nodes = space.nodes.data
        chosen, first = nodes[node + layout.CHOSEN], node + layout.OPERANDS
        if chosen == 0 or nodes[node + layout.OPCODE] < layout.FAIL:
            return None
        words = nodes[first : first + nodes[node + layout.COUNT]]
        key = nodes[node + layout.MODULE], nodes[node + layout.NETWORK], chosen, *words
        if key not in self._actions:
            operation = self._network(space, node).network.vocabulary.heads.choices[CHOICE][
                chosen - 1
            ]
            operands = (self._symbols[word] if word < 0 else Slot(word) for word in words)
            self._actions[key] = Action(operation, tuple(operands))
        return self._actions[key]

    def replace_state(self, space: Workspace, node: int, state: ControllerState) -> None:
        controller = cast(Controller, self._network(space, node).network)
        block = space.states[space.nodes[node + layout.STATE] :]
        for part, given in zip(controller.state_in(block), state, strict=True):
            part[:] = given

    def answer(self, space: Workspace, node: int, action: Action, frame: Array) -> Answer:
        """With copies of the activations, which the kernel has just inspected."""
        nodes = space.nodes.data
        network, state_size, work, units, outputs = self._network(space, node)
        task, logits = self._tasks[nodes[node + layout.TASK]], space.scratch[:outputs].copy()
        if isinstance(network, Dnn):
            words = frame[: nodes[node + layout.INPUTS] - 1].tolist()
            arguments = tuple(map(self._symbols.__getitem__, words))
            hidden = space.scratch[work : work + units].copy()
            return Answer(task, network, action, arguments, hidden, logits, None)
        first = nodes[node + layout.STATE]
        block = space.states[first : first + state_size].copy()
        state = cast(Controller, network).state_in(block)
        return Answer(task, network, action, (), block[:units], logits, state, block)
