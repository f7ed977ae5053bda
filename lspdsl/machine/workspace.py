"""The memory that a machine's networks work in: nodes, states and hash tables.

With the cache, it holds every step that the networks have answered in this process. Without it,
it holds one step for each call under way.
"""

import numpy as np

from lspdsl.machine import layout
from lspdsl.machine.decide import HALF_BITS, Workspace, begin, resume
from lspdsl.machine.hashing import insert, new_table, with_room
from lspdsl.machine.instructions import InstructionSet
from lspdsl.machine.linker import Image
from lspdsl.machine.memory import NetworkFault, grown
from lspdsl.machine.words import SymbolWords
from lspdsl.networks.layers import aligned_zeros
from lspdsl.networks.vocabulary import symbol_spelled_as

# The types of a workspace's arrays, which every kernel that evaluates a network takes first.
WORKSPACE_TYPES = "int32 float32 int32 float32 float32 int64"
# A transformer's state takes kilobytes, so deep recursion could fill the memory within the limits.
_STATE_BYTES, _STATE_BYTES_PER_CALL = 2**30, 2048


class TooManyStates(Exception):
    """The networks' states have no more room."""


def new_workspace(image: Image, nodes: int) -> Workspace:
    """Each of these nodes has a state of its own."""
    records = np.zeros((nodes, image.node_size), np.int32)
    records[:, layout.STATE] = np.arange(nodes) * image.state_size
    floats = aligned_zeros(nodes * image.state_size), aligned_zeros(image.scratch_size)
    return Workspace(image.tables, image.weights, records.ravel(), *floats, new_table())


def with_spelling(
    space: Workspace, instructions: InstructionSet, words: SymbolWords, type_: int, number: int
) -> Workspace:
    """The workspace, knowing the word for a number that a DNN writes as a result of this type."""
    symbol = symbol_spelled_as(number, list(instructions.spelled_types)[type_])
    spellings = with_room(space.spellings)
    insert(spellings.data, type_, number, words[symbol])
    return space._replace(spellings=spellings)


class NodeStore:
    def __init__(self, image: Image, is_cached: bool) -> None:
        self._image, self._is_cached = image, is_cached
        # The cache's first nodes are the tasks' entries.
        self.entries = len(image.instructions.tasks) if is_cached else 0
        self.space = new_workspace(image, self.entries + 256)
        self.space.nodes.reshape(-1, image.node_size)[: self.entries, layout.TASK] = range(
            self.entries
        )
        # A hash table from a look and the symbol that it has found to the next node.
        self.edges = new_table()

    def start(self, task: int) -> int:
        """The first node of a whole run."""
        if self._is_cached:
            return task * self._image.node_size
        begin(self.space.nodes.data, 0, task, layout.CLASSIFIER, 0)
        return 0

    def make_room(self, last_node: int, last_state: int, depth_limit: int) -> None:
        """For a step after the node and the state at these addresses."""
        nodes, states = self.space.nodes, self.space.states
        if last_node > len(nodes) - 2 * self._image.node_size:
            nodes = grown(nodes, 2 * len(nodes))
        if last_state > len(states) - 2 * self._image.state_size:
            if 2 * states.nbytes > max(_STATE_BYTES, depth_limit * _STATE_BYTES_PER_CALL):
                raise TooManyStates
            if 2 * len(states) > np.iinfo(nodes.dtype).max:
                raise MemoryError
            states = aligned_zeros(2 * len(states))
            states[: len(self.space.states)] = self.space.states
        self.space = self.space._replace(nodes=nodes, states=states)
        self.edges = with_room(self.edges)

    def spell(self, node: int, words: SymbolWords) -> None:
        """Gives a word to the result that this node's DNN has written, and has it asked again."""
        nodes, operands = self.space.nodes.data, node + layout.OPERANDS
        type_, number = (
            nodes[node + layout.ARGUMENT],
            nodes[operands] << HALF_BITS | nodes[operands + 1],
        )
        try:
            self.space = with_spelling(self.space, self._image.instructions, words, type_, number)
        except IndexError:
            raise NetworkFault from None
        resume(nodes, node, 0)
