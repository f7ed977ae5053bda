task least_after(items: list[int], at: int, x: int, low: int, high: int) -> int:
    n = len(items)
    tree = items + items
    for i in range(n - 1, 0, -1):
        tree[i] = min(tree[2 * i], tree[2 * i + 1])
    i = at + n
    tree[i] = x
    while i > 1:
        i = i // 2
        tree[i] = min(tree[2 * i], tree[2 * i + 1])
    low += n
    high += n
    best = tree[low]
    while low < high:
        if low % 2 == 1:
            best = min(best, tree[low])
        if high % 2 == 1:
            best = min(best, tree[high - 1])
        low = (low + 1) // 2
        high = high // 2
    return best

property ItIsTheLeastOfTheSlice(items: list[int], at: int, x: int, low: int, high: int):
    assume 0 <= at < len(items) and 0 <= low < high <= len(items)
    changed = items[:at] + [x] + items[at + 1 :]
    assert least_after(items, at, x, low, high) == min(changed[low:high])
