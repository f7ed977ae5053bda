"""`check`: parse, type-check and lower the specs, then run their examples."""

from pathlib import Path

from lspdsl.compiler.project import Project, load_project
from lspdsl.errors import SpecError
from lspdsl.language.syntax import ast
from lspdsl.verification.examples import run_examples
from lspdsl.verification.generators import block_fault
from lspdsl.verification.oracle import Oracle


def check(specs: Path, overrides: str = "", compares_later: bool = False) -> tuple[Project, int]:
    """Gives the project, and how many examples ran.

    `build` compares later, and only what has changed. For it, CPython just judges false examples.
    """
    project = load_project(specs, overrides=overrides)
    own = (module for module in project.program.own if not module.is_library)
    # The library's blocks are checked only when they are used.
    has_blocks = any(isinstance(node, ast.Inputs) for m in own for node in m.declarations)
    blocks = project.input_blocks.values() if has_blocks else ()
    faults = []
    if not compares_later or run_examples(project.examples):
        faults = run_examples(project.examples, oracle=Oracle(project.program.modules.values()))
    if faults := [*faults, *filter(None, map(block_fault, blocks))]:
        raise SpecError(faults)
    return project, len(project.examples)
