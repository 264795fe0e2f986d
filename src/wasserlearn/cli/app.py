"""The entry point: it lists the commands, and turns every failure into one message."""

import io
import sys
import warnings
from typing import Annotated

import typer

from wasserlearn.cli.commands.compare import compare
from wasserlearn.cli.commands.demo import demo
from wasserlearn.cli.commands.distances import distances
from wasserlearn.cli.commands.embed import embed
from wasserlearn.cli.commands.evaluate import evaluate
from wasserlearn.cli.commands.fit import fit
from wasserlearn.cli.commands.predict import predict
from wasserlearn.cli.terminal import note

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (demo, fit, predict, evaluate, distances, embed, compare):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("wasserlearn", version("wasserlearn"))
        raise typer.Exit


@app.callback()
def wasserlearn(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Classify, map and compare images and documents with optimal transport."""


def main() -> None:
    warnings.showwarning = lambda message, *where, **options: note(f"Warning: {message}")
    if isinstance(sys.stdout, io.TextIOWrapper):  # As in files: any name can be written back.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app()
    except (ValueError, OSError, ImportError, MemoryError) as error:
        note(f"Error: {_describe(error)}")
        sys.exit(1)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error) or "There is not enough memory."
