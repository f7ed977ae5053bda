task range_sum(items: list[int], low: int, high: int) -> int:
    tree = [0] + items
    for i in range(1, len(tree)):
        above = i + (i & -i)
        if above < len(tree):
            tree[above] += tree[i]
    total = 0
    while high > low:
        total += tree[high]
        high -= high & -high
    while low > high:
        total -= tree[low]
        low -= low & -low
    return total

property ItSumsTheSlice(items: list[int], low: int, high: int):
    assume 0 <= low <= high <= len(items)
    assert range_sum(items, low, high) == sum(items[low:high])
