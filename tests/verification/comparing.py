"""What `verify` runs, with the reference executor in place of the networks. Nothing is trained."""

from lspdsl.compiler.project import load_project
from lspdsl.compiler.testing import Tests
from lspdsl.compiler.units import validations
from lspdsl.verification.differential import Comparer
from lspdsl.verification.oracle import Oracle
from lspdsl.verification.results import TaskResult, Verification
from lspdsl.verification.subjects import Suite


def tried(project, source=None, tries=100):
    loaded = load_project(project.write(source).specs)
    program, found = loaded.program, Verification()
    lowering = validations(loaded, [m for m in loaded.modules if m.id == "main"])
    for task in program.modules["main"].tasks:
        found.tasks[task.signature.id] = TaskResult(task.signature, lowering[task.signature.id])
    comparer = Comparer(Oracle(program.modules.values()), None)
    tests = Tests(Suite(program.own, loaded.input_blocks), comparer, tries)
    tests.report(found, lambda job: job(), lambda *_: None)
    return found
