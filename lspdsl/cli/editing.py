"""The commands for writing specs: `init`, `fmt` and `server`, and completion in the shell."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from lspdsl.cli.options import Paths, UserPath
from lspdsl.core.files import display_name
from lspdsl.errors import LspError, SpecError, plural

_STANDARD_INPUT = Path("-")


@click.command()
@click.argument("folder", metavar="DIR", type=UserPath(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a small project in DIR. No file is ever overwritten."""
    from lspdsl.editor.starter import FIRST_CALL, create_project

    for path in create_project(folder):
        click.echo(display_name(path))
    steps = ["lspdsl build", shlex.join(["lspdsl", "run", FIRST_CALL])]
    if folder.resolve() != Path.cwd():
        steps.insert(0, shlex.join(["cd", display_name(folder)]))
    click.echo("\n  ".join(["\nNext:", *steps]), err=True)


@click.command()
@click.argument("specs", cls=Paths, type=UserPath(allow_dash=True, path_type=Path))
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if a file would change.")
@click.option("--diff", is_flag=True, help="As --check, and print the changes.")
def fmt(specs: tuple[Path, ...], check: bool, diff: bool) -> None:
    """Format SPECS in place, and print the names of the files that change.

    SPECS are files or folders, specs/ by default. - formats standard input to standard output.
    """
    from lspdsl.editor import rewriting

    if _STANDARD_INPUT in specs and specs[1:]:
        raise click.UsageError("- goes with no other file")
    is_piped, is_dry = _STANDARD_INPUT in specs, check or diff
    paths = [_STANDARD_INPUT] if is_piped else rewriting.named_files(specs or [Path("specs")])
    changed = refused = 0
    for path in paths:
        try:
            edit = rewriting.of_stream(sys.stdin.buffer) if is_piped else rewriting.of_file(path)
            if is_piped and not is_dry:
                click.echo(edit.after.encode(), nl=False)
            elif edit.after != edit.before:
                if not is_dry:
                    rewriting.replace_file(path, edit)
                click.echo(edit.diff() if diff else edit.name)
                changed += 1
        except LspError as error:
            click.echo(error if isinstance(error, SpecError) else f"error: {error}", err=True)
            refused += 1
    if is_dry and changed:
        click.echo(f"{plural(changed, 'file')} would change: run `lspdsl fmt`", err=True)
    if refused or (is_dry and changed):
        sys.exit(1)


@click.command()
# Several editors add this flag on their own.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def server() -> None:
    """Serve an editor over standard input and output, by the Language Server Protocol."""
    if not find_spec("pygls"):
        raise LspError(
            "the server needs an extra: run `pip install '.[server]'` in lspdsl's folder"
        )
    from lspdsl.editor.language_server import server

    server.start_io()


def complete_task(ctx: click.Context, _: click.Parameter, start: str) -> list[CompletionItem]:
    """The build's public tasks whose names begin with `start`, for the shell's Tab key."""
    from lspdsl.editor.shell import tasks_starting_with

    tasks = tasks_starting_with(start, Path(ctx.params.get("folder") or "build"))
    return [CompletionItem(name, help=signature) for name, signature in tasks.items()]
