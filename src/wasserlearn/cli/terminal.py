"""What the commands tell the user. Notes go to stderr, so that stdout holds only results."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wasserlearn.data.dataset import Dataset


def note(message: object) -> None:
    print(message, file=sys.stderr)


@contextmanager
def naming_files(images: "Dataset", tests: "Dataset | None" = None) -> Iterator[None]:
    """Make an error about a sample name its file."""
    from wasserlearn.core.validation import SampleError

    try:
        yield
    except SampleError as error:
        names = tests.names if tests and error.problem.startswith("of the test") else images.names
        raise ValueError(f"{names[error.index]} {error.problem}") from None


@contextmanager
def noting_compilation() -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled."""
    from numba.core import event

    class Listener(event.Listener):
        noted = False

        def on_start(self, event: Any) -> None:
            if not self.noted:
                self.noted = True
                is_kept = event.data["dispatcher"].stats.cache_path is not None
                how_often = "once" if is_kept else "until NUMBA_CACHE_DIR names a writable folder"
                note(f"Compiling for this machine, for under a minute. This happens {how_often}.")

        def on_end(self, event: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
