"""How many rare slips in textbook data structures the search of `verify` finds."""
