# What `Int` and `Ratio` are made of. Their names need no import; their members do.
# Literals are read and printed by these two shapes. To make a value, call `Signed` or `Fraction`:
# they keep to the rules below, on which every task relies.

# Zero is `Plus(0)`.
enum Int = Plus(Nat) | Minus(Nat)

# In lowest terms, with a denominator above zero.
enum Ratio = Over(Int, Nat)
