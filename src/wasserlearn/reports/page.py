"""Self-contained HTML pages: one file that needs no network, in which users' text stays text."""

import base64
import io
import warnings
from functools import cache
from typing import TYPE_CHECKING, Any

import jinja2

from wasserlearn.core.files import PathLike, whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def write_page(template: str, path: PathLike, **context: Any) -> None:
    """Fill one of ``templates/``, and write it to a file that appears only when whole."""
    html = _environment().get_template(template).render(context)
    with whole_file(path) as draft:
        # File names that are not valid Unicode reach us as lone surrogates.
        draft.write_text(html, encoding="utf-8", errors="replace")


def data_uri(content: bytes, media_type: str) -> str:
    """An address that holds its own content."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode('ascii')}"


def figure_uri(figure: "Figure") -> str:
    """A Matplotlib figure as an inline SVG, for the ``src`` of an ``<img>``."""
    from matplotlib import rc_context

    svg = io.BytesIO()
    # Text is left to the browser, which has fonts for scripts that Matplotlib's lack.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "wasserlearn"}
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return data_uri(svg.getvalue(), "image/svg+xml")


def figure_text(label: Any, width: int = 24) -> str:
    """A user's label as Matplotlib must get it: short, printable, and never read as a formula."""
    text = "".join(char if char.isprintable() else "?" for char in str(label))
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[len(text) - (width - 1) // 2 :]}"
    return text.replace("$", r"\$")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wasserlearn.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = figure_uri
    environment.filters["percent"] = lambda share, digits=1: f"{share:.{digits}%}"
    environment.filters["thousands"] = "{:,}".format
    return environment
