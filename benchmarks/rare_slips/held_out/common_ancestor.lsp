task depth(parent: dict[int, int], x: int) -> int:
    steps = 0
    while x in parent and parent[x] < x:
        x = parent[x]
        steps += 1
    return steps

task distance(parent: dict[int, int], a: int, b: int) -> int:
    above_a = depth(parent, a)
    above_b = depth(parent, b)
    steps = 0
    while a != b:
        if above_a == 0 and above_b == 0:
            return -1
        if above_a >= above_b:
            a = parent[a]
            above_a -= 1
        else:
            b = parent[b]
            above_b -= 1
        steps += 1
    return steps

property ItCountsTheEdgesBetween(parent: dict[int, int], a: int, b: int):
    ups = [a]
    while ups[-1] in parent and parent[ups[-1]] < ups[-1]:
        ups.append(parent[ups[-1]])
    downs = [b]
    while downs[-1] in parent and parent[downs[-1]] < downs[-1]:
        downs.append(parent[downs[-1]])
    apart = len([x for x in ups + downs if (x in ups) != (x in downs)])
    assert distance(parent, a, b) == (apart if ups[-1] == downs[-1] else -1)
