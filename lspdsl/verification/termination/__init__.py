"""Shows that tasks end, where that can be shown.

analysis      follows a task's paths, and relates the sizes before each call or round to those after
memory        what is known of the contents of cells on one path
sizes         what is known of lengths and numbers on one path, as linear inequalities
linear        what such inequalities imply
size_change   whether every endless run would make some size fall for ever
"""
