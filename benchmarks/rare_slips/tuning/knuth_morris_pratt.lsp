task find(text: str, word: str) -> int:
    border = [0] * len(word)
    k = 0
    for i in range(1, len(word)):
        while k > 0 and word[i] != word[k]:
            k = border[k - 1]
        if word[i] == word[k]:
            k += 1
        border[i] = k
    k = 0
    for i in range(len(text)):
        while k > 0 and text[i] != word[k]:
            k = border[k - 1]
        if text[i] == word[k]:
            k += 1
        if k == len(word):
            return i - k + 1
    return -1

property ItFindsTheFirst(text: str, word: str):
    assume len(word) > 0
    assert find(text, word) == text.find(word)
