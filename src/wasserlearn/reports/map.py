"""An interactive map in one offline HTML file."""

import colorsys
from collections.abc import Sequence
from typing import Any

import numpy as np
from bokeh.document import Document
from bokeh.embed import components
from bokeh.models import ColumnDataSource, CustomJS, HoverTool, WheelZoomTool
from bokeh.palettes import Category10_10
from bokeh.plotting import figure
from bokeh.resources import Resources
from bokeh.transform import linear_cmap
from sklearn.utils import check_array

from wasserlearn.core.files import PathLike
from wasserlearn.core.units import is_missing
from wasserlearn.data.dataset import Dataset
from wasserlearn.reports.page import write_page
from wasserlearn.reports.thumbnails import thumbnail

_EXCERPT_LENGTH = 300
# Thumbnails shrink as a map grows, so that the file stays at tens of megabytes.
_THUMBNAIL_PIXELS = 50_000_000
# Bokeh escapes the value of every @column.
_TOOLTIP_PARTS = {
    "thumbnail": '<img src="@thumbnail" alt="" style="width: 112px; image-rendering: pixelated">',
    "name": "<div><strong>@name</strong></div>",
    "label": "<div>Label: @label</div>",
    "cluster": "<div>Cluster: @cluster</div>",
    "excerpt": "<div>@excerpt</div>",
}


def write_map(
    coordinates: Any,
    path: PathLike,
    *,
    samples: Sequence[Any] | np.ndarray | Dataset | None = None,
    labels: Any = None,
    clusters: Any = None,
    names: Sequence[str] | None = None,
    title: str = "Map",
    description: str = "",
) -> None:
    """Write a map that pans, zooms, and shows a sample when the pointer is on its point.

    Parameters
    ----------
    coordinates : array of shape (n, d)
        The first two columns are drawn.
    path : str or Path
    samples : n images, n texts or a Dataset, optional
        A dataset brings its own labels and names.
    labels, clusters : arrays of shape (n,), optional
        What to colour the points by. With both, the page has a switch.
    names : n strings, optional
        Sample numbers by default.
    title, description : str
    """
    if isinstance(samples, Dataset):
        labels = samples.labels if labels is None else labels
        names = samples.names if names is None else names
        samples = samples.texts or samples.samples
    points = check_array(coordinates, dtype=np.float32, ensure_min_features=2)
    given = {"sample": samples, "label": labels, "cluster": clusters, "name": names}
    for kind, values in given.items():
        if values is not None and len(values) != len(points):
            raise ValueError(f"Give one {kind} a point: got {len(values)} for {len(points)}.")
    columns: dict[str, Any] = {"x": points[:, 0], "y": points[:, 1]}
    columns["name"] = [str(name) for name in (range(len(points)) if names is None else names)]
    if samples is not None:
        columns |= _previews(list(samples))
    legends = {}
    for kind, values in {"cluster": clusters, "label": labels}.items():
        if values is not None:
            filled = ["" if is_missing(value) else value for value in values]
            groups, codes, counts = np.unique(filled, return_inverse=True, return_counts=True)
            columns |= {kind: groups.astype(str)[codes].tolist(), f"{kind}_code": codes}
            legends[kind] = list(zip(groups, _colors(len(groups)), counts.tolist(), strict=True))
    script, plot = components(_plot(columns, legends))
    library = Resources("inline", components=["bokeh", "bokeh-gl"], log_level="warn").render_js()
    write_page(
        "map.html",
        path,
        title=title,
        description=description,
        legends=legends,
        library=library,
        script=script,
        plot=plot,
    )


def _previews(samples: list[Any]) -> dict[str, list[str]]:
    if all(isinstance(sample, str) for sample in samples):
        return {"excerpt": [_excerpt(text) for text in samples]}
    for index, sample in enumerate(samples):
        if np.ndim(sample) != 2:
            raise ValueError(
                f"Sample {index} is not a 2-D image. Give images or texts, or leave samples out."
            )
    size = int(np.clip(np.sqrt(_THUMBNAIL_PIXELS / len(samples)), 48, 112))
    return {"thumbnail": [thumbnail(image, size) for image in samples]}


def _excerpt(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _EXCERPT_LENGTH else f"{line[:_EXCERPT_LENGTH]}…"


def _colors(count: int) -> list[str]:
    """Ten well-known colours, then hues a golden angle apart in three shades."""
    more = (colorsys.hls_to_rgb(0.382 * k % 1, (0.3, 0.72, 0.5)[k % 3], 0.7) for k in range(count))
    codes = ["#" + bytes(round(255 * value) for value in color).hex() for color in more]
    return [*Category10_10, *codes][:count]


def _plot(columns: dict[str, Any], legends: dict[str, list[Any]]) -> figure:
    plot = figure(
        tools="pan,box_zoom,reset,save",
        match_aspect=True,
        sizing_mode="stretch_both",
        output_backend="webgl",
        outline_line_color=None,
        lod_threshold=None,
    )
    plot.axis.visible = plot.grid.visible = False
    plot.toolbar.logo = None
    fills = {}
    for kind, legend in legends.items():
        palette = [color for _, color, _ in legend]
        fills[kind] = linear_cmap(f"{kind}_code", palette, -0.5, len(palette) - 0.5)
    dots = plot.scatter(
        source=ColumnDataSource(columns),
        size=float(np.clip(40 / len(columns["x"]) ** 0.25, 3, 11)),
        fill_color=next(iter(fills.values()), Category10_10[0]),
        line_color=None,
        fill_alpha=0.8,
        selection_fill_alpha=1,
        nonselection_fill_alpha=0.07,
    )
    parts = "".join(part for column, part in _TOOLTIP_PARTS.items() if column in columns)
    tooltip = f'<div style="max-width: 320px; overflow-wrap: anywhere">{parts}</div>'
    zoom = WheelZoomTool(zoom_on_axis=False)
    plot.add_tools(zoom, HoverTool(tooltips=tooltip, limit=1, visible=False))
    plot.toolbar.active_scroll = zoom
    mappers = {kind: fill.transform for kind, fill in fills.items()}
    ready = CustomJS(args={"dots": dots, "mappers": mappers}, code="connectLegend(dots, mappers)")
    document = Document()
    document.add_root(plot)
    document.js_on_event("document_ready", ready)
    return plot
