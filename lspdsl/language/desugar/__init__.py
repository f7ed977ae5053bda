"""Rewrites Python's forms into the core language and calls of built-ins.

The passes, in the order that `desugarer` runs them:

resolution       gives each name its meaning (`meanings`, `lookup`), and rewrites the calls that are
                 not plain ones (`built_in_calls`, `idioms`, `higher_order`, `formatting`,
                 `caching`, `laziness`)
captures         lifts inner functions, and puts the variables that they share in cells
normalisation    fixes the order of evaluation (`hoisting`), and simplifies loops (`iteration`)
ownership        finds the variables whose containers need no cell
unbound          tests the names that only some paths bind
representation   chooses the lists to hold as arrays
"""
