task moved(keys: list[int], x: int, target: int) -> list[int]:
    after = {keys[i - 1]: keys[i] for i in range(len(keys))}
    before = {keys[i]: keys[i - 1] for i in range(len(keys))}
    head = keys[0]
    if x == head:
        head = after[x]
    after[before[x]] = after[x]
    before[after[x]] = before[x]
    after[x] = after[target]
    before[after[target]] = x
    after[target] = x
    before[x] = target
    result = []
    for _ in keys:
        head = before[head]
        result.append(head)
    return result[::-1]

property ItMovesBehindTheTarget(keys: list[int], x: int, target: int):
    assume x in keys and target in keys and x != target and len(set(keys)) == len(keys)
    rest = [key for key in keys if key != x]
    cut = rest.index(target) + 1
    assert moved(keys, x, target) == rest[:cut] + [x] + rest[cut:]
