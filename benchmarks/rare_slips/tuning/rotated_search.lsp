task position(items: list[int], x: int) -> int:
    low = 0
    high = len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == x:
            return middle
        if items[low] <= items[middle]:
            if items[low] <= x and x < items[middle]:
                high = middle - 1
            else:
                low = middle + 1
        elif items[middle] < x and x <= items[high]:
            low = middle + 1
        else:
            high = middle - 1
    return -1

property ItFindsWhatIsThere(keys: list[int], turn: int, x: int):
    assume len(set(keys)) == len(keys) and 0 <= turn < len(keys)
    items = sorted(keys)[turn:] + sorted(keys)[:turn]
    assert position(items, x) == (items.index(x) if x in items else -1)
