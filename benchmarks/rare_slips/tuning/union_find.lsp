task root(parent: dict[int, int], x: int) -> int:
    while x in parent:
        x = parent[x]
    return x

task joined(edges: list[tuple[int, int]], a: int, b: int) -> bool:
    parent = {}
    size = {}
    for u, v in edges:
        p = root(parent, u)
        q = root(parent, v)
        if p != q:
            if size.get(p, 1) < size.get(q, 1):
                parent[p] = q
                size[q] = size.get(p, 1) + size.get(q, 1)
            else:
                parent[q] = p
                size[p] = size.get(p, 1) + size.get(q, 1)
    return root(parent, a) == root(parent, b)

property ItIsReachability(edges: list[tuple[int, int]], a: int, b: int):
    seen = [a]
    for _ in edges:
        for u, v in edges:
            if (u in seen) != (v in seen):
                seen = seen + [v if u in seen else u]
    assert joined(edges, a, b) == (b in seen)
