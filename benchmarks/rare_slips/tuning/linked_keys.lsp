task bypassed(after: dict[int, int], gone: int) -> dict[int, int]:
    result = {}
    for key, target in after.items():
        if key != gone:
            if target != gone:
                result[key] = target
            elif gone in after and after[gone] != gone:
                result[key] = after[gone]
    return result

task reaches(after: dict[int, int], a: int, b: int) -> bool:
    for _ in range(len(after)):
        if a == b or a not in after:
            break
        a = after[a]
    return a == b

property OthersStayLinked(after: dict[int, int], gone: int, a: int, b: int):
    assume a != gone and b != gone
    assert reaches(bypassed(after, gone), a, b) == reaches(after, a, b)
