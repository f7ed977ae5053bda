"""Mark-compact garbage collection of cells, as kernel code.

A cell refers only to older cells, unless it has been overwritten. So one pass from the newest marks
what is live, and one pass from the oldest slides it down. A reference to a younger cell, which the
first pass has left behind, is followed at once and is moved last. This is bitmap marking with a
finger (Jones, Hosking and Moss, *The Garbage Collection Handbook*), and it handles cycles.
"""

from lspdsl.networks.simd import Buffer, kernel_function

# While marking, `moved_to` has 0 for a cell that is not marked. A cell that waits to be followed
# has the next one that waits, or this.
_MARKED = -1


@kernel_function
def _mark_behind(firsts: Buffer, rests: Buffer, moved_to: Buffer, finger: int) -> None:
    """Marks what the cell at the finger leads to. The pass will itself follow the older cells."""
    cell = finger
    waiting = _MARKED
    while True:
        for part in (firsts[cell], rests[cell]):
            if part > 0 and not moved_to[part]:
                moved_to[part] = waiting
                if part > finger:
                    waiting = part
        if waiting == _MARKED:
            return
        cell, waiting = waiting, moved_to[waiting]


def compact(firsts: Buffer, rests: Buffer, stack: Buffer, moved_to: Buffer, sizes: Buffer) -> int:
    """`sizes` has the top of the stack and the first free cell. Gives the first free one after."""
    top, free, points_forward = sizes[0], sizes[1], False
    for index in range(top):
        if stack[index] > 0:
            moved_to[stack[index]] = _MARKED
    for cell in range(free - 1, 0, -1):
        if moved_to[cell]:
            if firsts[cell] < cell:
                moved_to[max(firsts[cell], 0)] = moved_to[rests[cell]] = _MARKED
            else:
                points_forward = True
                _mark_behind(firsts, rests, moved_to, cell)
    moved_to[0], kept = 0, 1
    for cell in range(1, free):
        if moved_to[cell]:
            first = firsts[cell]
            # It is read whether or not it is needed, so that the choice compiles without a branch.
            moved = moved_to[max(first, 0)]
            firsts[kept] = moved if (first > 0) & (first < cell) else first
            rests[kept] = moved_to[rests[cell]]
            moved_to[cell], kept = kept, kept + 1
    for cell in range(1, kept if points_forward else 0):
        if firsts[cell] >= cell:
            firsts[cell] = moved_to[firsts[cell]]
    for index in range(top):
        if stack[index] > 0:
            stack[index] = moved_to[stack[index]]
    return kept
