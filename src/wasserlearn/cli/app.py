"""The entry point: it lists the commands, and turns every failure into one message."""

import importlib
import io
import pkgutil
import sys
import warnings

import typer

from wasserlearn.cli import commands
from wasserlearn.cli.terminal import note

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback()
def wasserlearn() -> None:
    """Classify, map and compare images and documents with optimal transport."""


for module in pkgutil.iter_modules(commands.__path__):
    command = getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name)
    app.command()(command)


def main() -> None:
    warnings.showwarning = lambda message, *where, **options: note(f"Warning: {message}")
    if isinstance(sys.stdout, io.TextIOWrapper):  # As in files: any name can be written back.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app()
    except (ValueError, OSError, ImportError, MemoryError) as error:
        note(f"Error: {error}")
        sys.exit(1)
