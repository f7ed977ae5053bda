"""Symbolic execution of a task's typed tree, for translation validation and for termination.

formulas    values in terms of a task's arguments, and what each operator means
bounds      what an operator can give, from the least and greatest of its operands
solver      which symbols a formula can be on a path, by enumeration
paths       how a test, a pattern or a DMS call forks a path
execution   every path through a body
lowered     the same for the lowered form
numbers     what the library's arithmetic on digits is taken to mean

It shares no operator table, evaluator or range analysis with the checker or with lowering.
"""
