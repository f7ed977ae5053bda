# `+` and `*` on `Nat`s. The methods are those of `add` and `mul`, which follow the paper's
# procedures. Here a column calls no subtask but its tables, and takes far fewer actions.
import digits

type Carry = 0..1

task _ColumnSum(a: Digit, b: Digit, carry: Carry) -> (Digit, Carry):
    total = a + b + carry
    return total % 10, total // 10

task ColumnProduct(a: Digit, b: Digit, carry: Digit) -> (Digit, Digit):
    total = a * b + carry
    return total % 10, total // 10

task AddNats(a: Nat, b: Nat) -> Nat:
    return _AddColumns(a, b, 0)

# `a + b + carry`. Taking two columns at a time saves a call and a return.
task _AddColumns(a: Nat, b: Nat, carry: Carry) -> Nat:
    if isEmpty(a):
        return b if carry == 0 else Increment(b)
    if isEmpty(b):
        return a if carry == 0 else Increment(a)
    digit, carry = _ColumnSum(read(a), read(b), carry)
    # A column whose digit is zero has a higher one after it.
    match leftShift(a), leftShift(b):
        case [], higher: return asNat([digit, *(higher if carry == 0 else Increment(higher))])
        case higher, []: return asNat([digit, *(higher if carry == 0 else Increment(higher))])
        case [x, *a], [y, *b]:
            second, carry = _ColumnSum(x, y, carry)
            return asNat([digit, second, *_AddColumns(a, b, carry)])

task MulNats(a: Nat, b: Nat) -> Nat:
    match a:
        # As in `2 * n`: one long row is cheaper than a short one for each digit.
        case [factor]: return _AddRow(b, factor, 0, 0, 0)
        case _: return _AddRows(a, b, 0)

# `a * b + total`: add the row of the lowest digit of `b`, which settles the lowest digit of all.
task _AddRows(a: Nat, b: Nat, total: Nat) -> Nat:
    if isEmpty(a) or isEmpty(b):
        return total
    if read(b) != 0:
        total = _AddRow(a, read(b), 0, total, 0)
    higher = leftShift(b)
    if isEmpty(higher):
        return total
    if isEmpty(total):
        return asNat([0, *_AddRows(a, higher, total)])
    return asNat([read(total), *_AddRows(a, higher, leftShift(total))])

# `a * factor + tens + total + carry`, for a factor above zero.
task _AddRow(a: Nat, factor: Digit, tens: Digit, total: Nat, carry: Carry) -> Nat:
    if isEmpty(a):
        if not isEmpty(total):
            return _AddColumns(total, PutDigit(tens, a), carry)
        # A product's tens are at most 8, so nothing is carried further.
        digit, _ = _ColumnSum(tens, 0, carry)
        return a if digit == 0 else asNat([digit, *a])
    digit, tens = ColumnProduct(read(a), factor, tens)
    if isEmpty(total):
        digit, carry = _ColumnSum(digit, 0, carry)
        return asNat([digit, *_AddRow(leftShift(a), factor, tens, total, carry)])
    digit, carry = _ColumnSum(digit, read(total), carry)
    match leftShift(a), leftShift(total):
        case [x, *a], [y, *total]:
            second, tens = ColumnProduct(x, factor, tens)
            second, carry = _ColumnSum(second, y, carry)
            return asNat([digit, second, *_AddRow(a, factor, tens, total, carry)])
        case a, total:
            return asNat([digit, *_AddRow(a, factor, tens, total, carry)])

example AddNats(738, 859) == 1597 and AddNats(999, 1) == 1000
example MulNats(567, 834) == 472878 and MulNats(25, 400) == 10000
example isEmpty(MulNats(0, 25)) and isEmpty(MulNats(25, 0))

property MultiplyingDistributes(a: Nat, b: Nat, c: Nat):
    assert MulNats(a, AddNats(b, c)) == AddNats(MulNats(b, a), MulNats(c, a))
