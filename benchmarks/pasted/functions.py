"""Finds the functions whose annotations a task can state, and runs their doctests in CPython."""

import ast
import contextlib
import copy
import doctest
import io
import re
import signal
import sys
import types
import typing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from inspect import signature
from pathlib import Path

from lspdsl.language.python_imports import PYTHON_MODULES, file_beside

_SECONDS_A_FILE = 5
_MOST_CALLS = 12
_SCALARS = (int, float, bool, str, type(None))
RAISES = "raises"
# Only an `inputs` block may draw at random, and files import `doctest` just to run themselves.
_MODULES = {*PYTHON_MODULES, "doctest"} - {"random"}


@dataclass(frozen=True)
class Function:
    name: str
    # Arguments, and CPython's result or `RAISES`.
    calls: list[tuple[tuple[object, ...], object]]


def can_state(hint: object) -> bool:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        others = {*arguments} - {type(None)}
        return others == {int, float} or (len(others) == 1 and can_state(*others))
    if origin in (list, set, dict, tuple, Sequence):
        return all(each is ... or can_state(each) for each in arguments)
    return hint in _SCALARS


def fits(value: object, hint: object) -> bool:
    """Doctests also pass values of other types, to see them refused."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in arguments)
    if origin is None:
        if isinstance(value, str):
            return hint is str and re.fullmatch(r"[ -~\t\n]*", value) is not None
        is_number = type(value) in (int, float) and abs(value) < float("inf")
        return is_number if hint is float else type(value) is hint
    if not isinstance(value, origin) or isinstance(value, str | range):
        return False
    if origin is dict:
        return all(fits(k, arguments[0]) and fits(v, arguments[1]) for k, v in value.items())
    if origin is tuple and ... not in arguments:
        return len(value) == len(arguments) and all(map(fits, value, arguments))
    return all(fits(item, arguments[0]) for item in value)


def has_a_false_doctest(path: Path) -> bool:
    """In CPython. A file that cannot run by itself, or needs a later Python, is taken as right."""
    if not (module := _executed(path)):
        return False
    runner = doctest.DocTestRunner()
    with _quietly():
        for test in doctest.DocTestFinder().find(module):
            runner.run(test, out=len)
    return runner.failures > 0


def _executed(path: Path) -> types.ModuleType | None:
    """Runs the file, so it has to be one that you trust."""
    module = types.ModuleType(path.stem)
    sys.modules.setdefault(path.stem, module)
    try:
        with _quietly():
            exec(compile(path.read_text("utf-8"), path, "exec"), vars(module))
    except (Exception, SystemExit):
        return None
    return module


def functions_in(path: Path) -> Iterator[Function]:
    if not (module := _executed(path)):
        return
    tree = ast.parse(path.read_text("utf-8"))
    hints = {
        node.name: hint
        for node in tree.body
        if isinstance(node, ast.FunctionDef) and (hint := _hints(vars(module)[node.name], node))
    }
    for name, hint in hints.items():
        calls = [
            (arguments, result)
            for arguments, result in _doctest_calls(module, name)
            if all(map(fits, arguments, hint.values()))
        ]
        # A task whose name starts so cannot be called from outside.
        if calls and not name.startswith("_"):
            yield Function(name, calls[:_MOST_CALLS])


def _hints(function: object, node: ast.FunctionDef) -> dict[str, object] | None:
    try:
        hints = typing.get_type_hints(function)
    except Exception:
        return None
    names = [argument.arg for argument in node.args.args + node.args.kwonlyargs]
    is_whole = [*names, "return"] == list(hints) and not node.args.vararg and not node.args.kwarg
    return hints if is_whole and all(map(can_state, hints.values())) else None


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(_SECONDS_A_FILE)
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        signal.alarm(0)


def _doctest_calls(module: types.ModuleType, name: str) -> list[tuple[tuple[object, ...], object]]:
    function, calls = vars(module)[name], []

    def recorded(*arguments: object, **keywords: object) -> object:
        bound = signature(function).bind(*arguments, **keywords)
        bound.apply_defaults()
        given = copy.deepcopy(tuple(bound.arguments.values()))
        try:
            result = function(*arguments, **keywords)
        except (TimeoutError, RecursionError):
            raise
        except Exception:
            calls.append((given, RAISES))
            raise
        calls.append((given, copy.deepcopy(result)))
        return result

    names = vars(module) | {name: recorded}
    with _quietly():
        for example in doctest.DocTestParser().get_examples(function.__doc__ or ""):
            try:
                exec(example.source, names)
            except TimeoutError:
                break
            except Exception:
                continue
    return calls


def imports_only_what_lspdsl_has(path: Path, seen: frozenset[Path] = frozenset()) -> bool:
    """At its top level and in its doctests. Files beside it count if they do the same."""
    for name in re.findall(
        r"(?m)^(?: *>>> )?(?:import|from(?= \S+ import)) \.?([\w.]*)", path.read_text("utf-8")
    ):
        if beside := file_beside(path, name):
            if beside not in seen and not imports_only_what_lspdsl_has(beside, seen | {path}):
                return False
        elif name.partition(".")[0] not in _MODULES:
            return False
    return True
