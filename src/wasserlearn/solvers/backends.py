"""Where arrays live: in NumPy, or on a GPU in CuPy or PyTorch."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from wasserlearn.core.validation import check_choice


@dataclass(frozen=True)
class Backend:
    """An array API namespace and one of its devices.

    ``batch_entries`` is the size of array that keeps it busy: on a CPU, what fits the cache.
    """

    xp: Any
    device: Any
    to_numpy: Callable[[Any], np.ndarray]
    batch_entries: int

    def asarray(self, values: np.ndarray) -> Any:
        return self.xp.asarray(values, device=self.device)


def backend_for(device: str) -> Backend:
    """NumPy for "cpu". For "cuda", CuPy or else PyTorch, whichever sees a GPU."""
    if check_choice("device", device, ["cpu", "cuda"]) == "cpu":
        return Backend(np, None, np.asarray, 2**16)
    with suppress(ImportError):
        import array_api_compat.cupy
        import cupy

        if cupy.cuda.is_available():
            return Backend(array_api_compat.cupy, None, cupy.asnumpy, 2**23)
    with suppress(ImportError):
        import array_api_compat.torch
        import torch

        if torch.cuda.is_available():
            return Backend(array_api_compat.torch, "cuda", lambda array: array.cpu().numpy(), 2**23)
    raise ValueError(
        'The device "cuda" needs an NVIDIA GPU, and CuPy or PyTorch built for it. '
        'None was found. Install one, or use "cpu".'
    )
