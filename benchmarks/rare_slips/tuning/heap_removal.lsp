task pushed(items: list[int], x: int) -> list[int]:
    heap = items + [x]
    i = len(heap) - 1
    while i > 0 and heap[i] < heap[(i - 1) // 2]:
        heap[i], heap[(i - 1) // 2] = heap[(i - 1) // 2], heap[i]
        i = (i - 1) // 2
    return heap

task removed(items: list[int], x: int) -> list[int]:
    heap = list(items)
    i = heap.index(x)
    last = heap.pop()
    if i == len(heap):
        return heap
    while i > 0 and last < heap[(i - 1) // 2]:
        heap[i] = heap[(i - 1) // 2]
        i = (i - 1) // 2
    while 2 * i + 1 < len(heap):
        child = 2 * i + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if last <= heap[child]:
            break
        heap[i] = heap[child]
        i = child
    heap[i] = last
    return heap

property ItStaysAHeap(items: list[int], x: int):
    assume x in items
    heap = []
    for item in items:
        heap = pushed(heap, item)
    rest = removed(heap, x)
    assert all(rest[(i - 1) // 2] <= rest[i] for i in range(1, len(rest)))
    assert sum(rest) + x == sum(items)
