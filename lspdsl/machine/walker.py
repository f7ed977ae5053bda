"""Links cells into lists, and follows lists into a flat array, as kernel code."""

from lspdsl.networks.simd import Buffer

NO_ROOM, NO_LIST = -1, -2


def divide(rests: Buffer, lists: Buffer, sizes: Buffer) -> int:
    """Cuts one chain of cells, each of which leads to the one below it, into lists.

    `lists` has the length of each, and gets its first cell. `sizes` has the number of lists, and
    the chain's first cell.
    """
    cell: int = sizes[1]
    for index in range(sizes[0]):
        length = lists[index]
        if length:
            lists[index] = cell
            cell -= length
            rests[cell + 1] = 0
    return cell


def walk(firsts: Buffer, rests: Buffer, lists: Buffer, items: Buffer, sizes: Buffer) -> int:
    """Writes the elements of the lists to `items`, end to end, and gives where they end.

    `lists` has the first cell of each, and gets where it ends. `sizes` has the number of lists, the
    room in `items`, and whether a 0 follows each list.
    """
    count, room = 0, sizes[1]
    for index in range(sizes[0]):
        cell = lists[index]
        if cell < 0:
            return NO_LIST
        while cell > 0:
            if count >= room:
                return NO_ROOM
            items[count] = firsts[cell]
            cell, count = rests[cell], count + 1
        if sizes[2]:
            if count >= room:
                return NO_ROOM
            items[count], count = 0, count + 1
        lists[index] = count
    return count
