task Toggled(bits: List[Bool]) -> Bool:
    state = false
    def toggle(bit):
        nonlocal state
        state = state != bit
        return bit
    for bit in bits:
        toggle(bit)
    return state
