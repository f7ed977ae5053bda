import numbers

task Same(n: Int) -> Int:
    return n
