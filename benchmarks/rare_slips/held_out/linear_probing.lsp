task holds_after(keys: list[int], gone: int, asked: int) -> bool:
    size = len(keys) + 1
    used = [False] * size
    table = [0] * size
    for key in keys:
        i = key * key % size
        while used[i] and table[i] != key:
            i = (i + 1) % size
        used[i] = True
        table[i] = key
    i = gone * gone % size
    while used[i] and table[i] != gone:
        i = (i + 1) % size
    if used[i]:
        used[i] = False
        j = (i + 1) % size
        while used[j]:
            home = table[j] * table[j] % size
            if (j - home) % size >= (j - i) % size:
                table[i] = table[j]
                used[i] = True
                used[j] = False
                i = j
            j = (j + 1) % size
    i = asked * asked % size
    while used[i] and table[i] != asked:
        i = (i + 1) % size
    return used[i]

property OnlyOneKeyGoes(keys: list[int], gone: int, asked: int):
    assert holds_after(keys, gone, asked) == (asked in keys and asked != gone)
