# Python's dicts, sets, sorting and text methods, each of which is a task of the library.

task Top(text: Text, k: Nat) -> List[Text]:
    counts = {}
    for word in text.lower().split():
        counts[word] = counts.get(word, 0) + 1
    ranked = sorted(counts.items(), key=lambda p: (-p[1], p[0]))
    return [w for w, _ in ranked[:k]]

task Lis(xs: List[Int]) -> Int:
    best = [1] * len(xs)
    for i in range(len(xs)):
        for j in range(i):
            if xs[j] < xs[i]:
                best[i] = max(best[i], best[j] + 1)
    return max(best) if xs else 0

task Primes(n: Nat) -> Text:
    seen = set()
    out = []
    for p in range(2, n + 1):
        if p not in seen:
            out.append(str(p))
            for q in range(p * p, n + 1, p):
                seen.add(q)
    return ", ".join(out)

example Lis([3, 1, 2]) == 2
example Primes(10) == "2, 3, 5, 7"
example Top("a b a", 1) == ["a"]
