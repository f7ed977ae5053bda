task can_pop(pushes: list[int], pops: list[int]) -> bool:
    stack = []
    done = 0
    for x in pushes:
        stack.append(x)
        while len(stack) > 0 and stack[-1] == pops[done]:
            stack.pop()
            done += 1
    return done == len(pops)

property ItAvoidsOnePattern(pushes: list[int], pops: list[int]):
    assume len(set(pushes)) == len(pushes) and sorted(pushes) == sorted(pops)
    order = [pushes.index(x) for x in pops]
    n = len(order)
    blocked = any(order[j] < order[k] < order[i] for k in range(n) for j in range(k) for i in range(j))
    assert can_pop(pushes, pops) == (not blocked)
