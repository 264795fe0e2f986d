"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

# Enough to vectorise sums, while NaN and inf keep their meaning.
REORDER = frozenset({"reassoc", "contract", "nsz", "arcp"})


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first use, without the GIL, and keep the result on disk where that is possible.

    The cache misses edits to a callee in another file: after one, delete ``__pycache__``.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    if "fastmath" in options:
        options["fastmath"] = set(options["fastmath"])
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # Raised where no folder is writable.
        compiled.enable_caching()
    return compiled
