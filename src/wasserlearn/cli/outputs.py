"""Checks on -o, made before the work starts."""

from contextlib import suppress
from pathlib import Path


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that cannot be written, or that would replace an input or an image."""
    from PIL import Image

    from wasserlearn.core.files import check_writable

    check_writable(output)
    if not output.is_file():
        return
    if any(source and source.exists() and output.samefile(source) for source in inputs):
        raise ValueError(f"{output} is also an input, and would be lost. Choose another name.")
    with suppress(OSError), Image.open(output):
        raise ValueError(f"{output} is an image, and would be lost. Choose another name.")


def output_format(output: Path | None, formats: list[str], *inputs: Path | None) -> str:
    """Check an output, and tell its format by its name. Stdout, pipes and devices take CSV."""
    from wasserlearn.core.files import is_stream

    if output is None:
        return "csv"
    check_output(output, *inputs)
    if "csv" in formats and is_stream(output):
        return "csv"
    suffix = output.suffix.lower().removeprefix(".")
    if (found := "html" if suffix == "htm" else suffix) not in formats:
        endings = " or ".join(f".{name}" for name in formats)
        raise ValueError(f"Cannot tell what to write to {output}. End it with {endings}.")
    return found
