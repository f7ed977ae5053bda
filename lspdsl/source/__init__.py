"""Runs a spec's source in CPython. This is the oracle for the front end and the prelude.

It starts from the syntax tree, and shares no name resolution, types or built-ins with the compiler.
"""
