import sys
import warnings
from typing import NamedTuple

import pytest

from wasserlearn.cli.app import main


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a command in this process, through the real entry point."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["wasserlearn", *map(str, arguments)])
        with warnings.catch_warnings(), pytest.raises(SystemExit) as stop:
            main()
        return Finished(stop.value.code, *capsys.readouterr())

    return run
