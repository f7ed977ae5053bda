"""Holds the front end against CPython on random programs.

python -m benchmarks.random_programs --count 2000 --seed 0 --features aliases,closures --keep bad
"""

import ast
import re
import sys
import traceback
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from copy import deepcopy
from functools import lru_cache, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from textwrap import dedent, indent
from types import CodeType, FrameType
from typing import Any, NamedTuple

import click

from lspdsl.compiler.project import load_project
from lspdsl.compiler.units import project_units
from lspdsl.core.columns import CollectorPaused
from lspdsl.core.limits import EXAMPLE_LIMITS
from lspdsl.core.marshalling import fit_call, values_in_python
from lspdsl.errors import RunError, SpecError
from lspdsl.language.checker.program import check_program
from lspdsl.machine.pool import pool
from lspdsl.reference.executor import Executor
from lspdsl.source.values import AscendingSet, Instance
from tests.language import body_generator as generator
from tests.language.cpython import ENDLESS, FAILS, as_lowered, exact

AGREES, REFUSED, WRONG, FAILS_ALONE, CRASH = "agree", "refused", "wrong", "fails", "crash"
# CPython answered on none of the inputs, and lspdsl did not answer either.
UNANSWERED = "unanswered"
FAULTS = WRONG, FAILS_ALONE, CRASH
KINDS = AGREES, REFUSED, *FAULTS, UNANSWERED

_INPUTS, _MOST_LINES, _MOST_ELEMENTS = 5, 1500, 400
_FILE = "<random program>"


class Verdict(NamedTuple):
    kind: str
    # What the programs with one fault are likely to have in common.
    cause: str = ""
    detail: str = ""
    arguments: Any = None


class Trial(NamedTuple):
    seed: int
    features: list[str]
    verdict: Verdict
    source: str


class _TooLong(BaseException):
    """No `except Exception` of the program's stops it."""


class _OrderedSets(ast.NodeTransformer):
    """Makes each set by a call of `set`, for which the source interpreter's class stands in."""

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """An `Instance` knows when it was made, which is its place in a set."""
        node.bases = node.bases or [ast.Name("Instance", ast.Load())]
        return self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        node.type = node.type or ast.Name("Exception", ast.Load())
        return self.generic_visit(node)

    def visit_Set(self, node: ast.expr) -> ast.expr:
        return ast.Call(ast.Name("set", ast.Load()), [self.generic_visit(node)], [])

    visit_SetComp = visit_Set


def _is_large(values: list[Any]) -> bool:
    """The list grows as it is gone through."""
    objects = set[int]()
    for value in values:
        if isinstance(value, Instance) and id(value) not in objects:
            objects.add(id(value))
            values += vars(value).values()
        elif isinstance(value, dict):
            values += value.values()
        elif isinstance(value, list | tuple | set | deque):
            values += value
        elif isinstance(value, str):
            values += [None] * len(value)
        if len(values) > _MOST_ELEMENTS or (isinstance(value, int) and abs(value) > 10**40):
            return True
    return False


@lru_cache(maxsize=1)
def _code(source: str) -> CodeType:
    tree = ast.fix_missing_locations(_OrderedSets().visit(ast.parse(source)))
    return compile(tree, _FILE, "exec")


def in_cpython(source: str, arguments: Sequence[Any]) -> Any:
    """A run that is long, or whose values grow large, counts as `ENDLESS`."""
    names: dict[str, Any] = {"set": AscendingSet, "Instance": Instance}
    lines = iter(range(_MOST_LINES))

    def watch(frame: FrameType, *_: object) -> Any:
        if frame.f_code.co_filename != _FILE:
            return None
        if next(lines, None) is None or _is_large([*frame.f_locals.values()]):
            raise _TooLong
        return watch

    exec(_code(source), names)
    given, outer = deepcopy(arguments), sys.gettrace()
    sys.settrace(watch)
    try:
        return exact(names["f"](*given))
    except (_TooLong, RecursionError):
        return ENDLESS
    except Exception:
        return FAILS
    finally:
        sys.settrace(outer)


def _suffix(source: str) -> str:
    return ".py" if generator.is_python(source) else ".lsp"


def _compiled(source: str, is_lowered: bool) -> Callable[[Sequence[Any]], Any]:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"main{_suffix(source)}")
        path.write_text(generator.as_spec(source))
        project = load_project(path) if is_lowered else None
        program = project.program if project else check_program(path)
    if faults := [fault for name, fault in program.skipped if name == "f"]:
        raise SpecError(faults)
    if project:
        project_units(project)  # Validates the lowering.
    task = next(t for module in program.own for t in module.tasks if t.signature.name == "f")

    def run(arguments: Sequence[Any]) -> Any:
        call = fit_call(task.signature, arguments, ())
        if project:
            values = as_lowered(project)(call)
        else:
            values = Executor(EXAMPLE_LIMITS).call(task, call.arguments)
        results = values_in_python(values, task.signature.results)
        return exact(results if len(results) > 1 else results[0])

    return run


def _without_names(message: str) -> str:
    return re.sub(r"\d+", "N", re.sub(r"`[^`]*`", "`_`", message))


def judge(source: str, inputs: Sequence[Any], is_lowered: bool = False) -> Verdict:
    cases = [(each, in_cpython(source, each)) for each in inputs]
    cases = [case for case in cases if case[1] != ENDLESS]
    is_answered = any(expected != FAILS for _, expected in cases)
    arguments = inputs[0]
    try:
        run = _compiled(source, is_lowered)
        for arguments, expected in cases:
            try:
                found = run(arguments)
            except RunError as failure:
                if expected != FAILS:
                    detail = f"CPython: {expected}\nlspdsl: {failure}"
                    return Verdict(FAILS_ALONE, _without_names(failure.message), detail, arguments)
            else:
                if found != expected:
                    cause = "CPython raises" if expected == FAILS else "another value"
                    return Verdict(
                        WRONG, cause, f"CPython: {expected}\nlspdsl:  {found}", arguments
                    )
    except SpecError as error:
        if is_answered:
            arguments = next(each for each, expected in cases if expected != FAILS)
            first = error.diagnostics[0]
            return Verdict(REFUSED, _without_names(first.title), first.title, arguments)
    except Exception as error:
        cause = f"{type(error).__name__} in {traceback.extract_tb(error.__traceback__)[-1].name}"
        return Verdict(CRASH, cause, traceback.format_exc(limit=-4), arguments)
    return Verdict(AGREES if is_answered else UNANSWERED)


def _fewer_results(nodes: Sequence[ast.expr]) -> Iterator[list[str]]:
    results = [*map(ast.unparse, nodes)]
    for i, (node, empty) in enumerate(zip(nodes, generator.EMPTY_RESULTS, strict=True)):
        if isinstance(node, ast.List):
            lists = (node.elts[:n] + node.elts[n + 1 :] for n in range(len(node.elts)))
            smaller = [ast.unparse(ast.List(items)) for items in lists]
        else:
            smaller = [] if results[i] == empty else [empty]
        yield from ([*results[:i], each, *results[i + 1 :]] for each in smaller)


def _first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])


def _smaller(source: str) -> Iterator[str]:
    """Without one statement, with a block in place of its statement, or with one result less."""
    lines, tree = source.splitlines(keepends=True), ast.parse(source)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    for node in sorted(statements, key=lambda node: -node.lineno):
        first = _first_line(node)
        before, after = "".join(lines[: first - 1]), "".join(lines[node.end_lineno :])
        margin = " " * node.col_offset
        if node is tree.body[-1].body[-1]:
            for results in _fewer_results(node.value.elts):
                yield f"{before}{margin}return {', '.join(results)}\n"
        elif node is not tree.body[-1] and not isinstance(node, ast.Return | ast.ImportFrom):
            yield before + after
            if (
                isinstance(node, ast.If | ast.For | ast.While | ast.Try)
                and node.body[0].lineno > first
            ):
                block = "".join(lines[first : node.body[-1].end_lineno])
                yield before + indent(dedent(block), margin) + after


def _without_unused(source: str) -> str:
    """`check` refuses a `def` that nothing names."""
    lines = source.splitlines(keepends=True)
    with suppress(SyntaxError):
        for node in ast.parse(source).body[:-1]:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                rest = "".join(lines[: _first_line(node) - 1] + lines[node.end_lineno :])
                if node.name not in generator.names_in(rest):
                    return _without_unused(rest)
    return source


def shrink(source: str, verdict: Verdict, is_lowered: bool) -> tuple[str, Verdict]:
    """A smaller program with the same fault on the same input, which ends alike in CPython."""

    def ending(text: str) -> str:
        try:
            outcome = in_cpython(text, verdict.arguments)
        except Exception:  # In its top-level statements.
            return "no program"
        return outcome if outcome in (FAILS, ENDLESS) else "answers"

    wanted, position, is_smaller = ending(source), 0, False
    while True:
        candidates = list(map(_without_unused, _smaller(source)))
        if position >= len(candidates):
            if not is_smaller:
                return re.sub(r"\n{3,}", "\n\n", source).lstrip(), verdict
            position, is_smaller = 0, False
        elif ending(text := candidates[position]) == wanted and (
            (found := judge(text, [verdict.arguments], is_lowered))[:2] == verdict[:2]
        ):
            source, verdict, is_smaller = text, found, True
        else:
            position += 1


def trial(
    seed: int, features: Sequence[str], is_lowered: bool = False, shrunk: Sequence[str] = ()
) -> Trial:
    """`shrunk` has the kinds of verdict for which the program is shrunk."""
    random = Random(seed)
    inputs = [generator.random_arguments(random) for _ in range(_INPUTS)]
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning), CollectorPaused():
        source = generator.random_source(seed, features)
        verdict = judge(source, inputs, is_lowered)
        if verdict.kind in shrunk:
            source, verdict = shrink(source, verdict, is_lowered)
    return Trial(seed, generator.random_features(seed, features), verdict, source)


def as_file(found: Trial) -> str:
    kind, cause, detail, arguments = found.verdict
    heading = f"{kind} ({cause}); seed {found.seed}: {', '.join(found.features)}"
    comment = indent(f"{heading}\nf{arguments}\n{detail.rstrip()}", "# ", lambda _: True)
    return f"{comment}\n{generator.as_spec(found.source)}"


def report(trials: Sequence[Trial]) -> Iterator[str]:
    yield f"{'':18}" + "".join(f"{kind:>11}" for kind in KINDS)
    for name in [*sorted({name for each in trials for name in each.features}), "all"]:
        kinds = Counter(each.verdict.kind for each in trials if name in [*each.features, "all"])
        yield f"{name:18}" + "".join(f"{kinds[kind]:11}" for kind in KINDS)
    yield "\nfails: where CPython answers. unanswered: CPython answers on none of the inputs."
    for kind in REFUSED, *FAULTS:
        seeds: dict[str, list[int]] = {}
        for each in trials:
            if each.verdict.kind == kind:
                seeds.setdefault(each.verdict.cause, []).append(each.seed)
        if seeds:
            yield f"\n{kind}"
        for cause, its in sorted(seeds.items(), key=lambda item: -len(item[1])):
            yield f"{len(its):6}  {cause} (seed {', '.join(map(str, its[:3]))})"


def _features(context: click.Context, option: click.Option, text: str) -> list[str]:
    names = list(filter(None, text.split(",")))
    if unknown := set(names) - set(generator.FEATURES):
        known = ", ".join(generator.FEATURES)
        raise click.BadParameter(f"there is no {', '.join(sorted(unknown))}; there are {known}")
    return names


@click.command()
@click.option("--count", default=200, help="How many programs to draw.")
@click.option("--seed", default=0, help="The first program's seed. The others count up from it.")
@click.option(
    "--features",
    default=",".join(generator.DEFAULT_FEATURES),
    callback=_features,
    show_default=True,
    help="Each program uses up to three of these. With '', only the plain forms.",
)
@click.option("--keep", type=Path, help="A folder for the programs that show a fault, shrunk.")
@click.option("--keep-refused", is_flag=True, help="Keep those that are refused too.")
@click.option("--lowered", is_flag=True, help="Validate the lowered program, and run that.")
@click.option("--parallel", is_flag=True, help="Use every core.")
def main(
    count: int,
    seed: int,
    features: list[str],
    keep: Path | None,
    keep_refused: bool,
    lowered: bool,
    parallel: bool,
) -> None:
    """Exits with status 1 if a program shows a fault."""
    kept = () if not keep else (*FAULTS, REFUSED) if keep_refused else FAULTS
    run = partial(trial, features=features, is_lowered=lowered, shrunk=kept)
    trials = []
    # An interrupted run still reports what it has found.
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        submit = stack.enter_context(pool(run)) if parallel else lambda each: partial(run, each)
        for wait in [submit(each) for each in range(seed, seed + count)]:
            trials.append(found := wait())
            if keep and found.verdict.kind in kept:
                keep.mkdir(parents=True, exist_ok=True)
                (keep / f"{found.verdict.kind}_{found.seed}{_suffix(found.source)}").write_text(
                    as_file(found)
                )
    click.echo("\n".join(report(trials)))
    sys.exit(any(each.verdict.kind in FAULTS for each in trials))


if __name__ == "__main__":
    main()
