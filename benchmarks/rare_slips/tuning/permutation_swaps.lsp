task swaps(start: list[int], goal: list[int]) -> list[int]:
    items = list(start)
    place = {x: i for i, x in enumerate(items)}
    for i in range(len(items)):
        j = place[goal[i]]
        if j != i:
            place[items[i]] = j
            items[i], items[j] = items[j], items[i]
    return items

property ItReachesTheGoal(start: list[int], goal: list[int]):
    assume len(set(start)) == len(start) and sorted(start) == sorted(goal)
    assert swaps(start, goal) == goal
