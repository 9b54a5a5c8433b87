"""The network as a figure for a manuscript: the page's own layout, with names alone."""

import re
import textwrap

import numpy as np
from matplotlib.collections import PatchCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path

from synthbn.model.network import Network
from synthbn.report.figures import COLOURS, house_style
from synthbn.report.graph import Box, draw

_PAGE = 6.3, 8.0  # inches
_POINTS = 72
_LEAST_TYPE, _MOST_TYPE = 6, 10
_EDGE, _HEAD = 14, 10  # in the drawing's pixels
_INK, _WASH = "#56616d", "#e6f0f8"


@house_style()
def network_figure(network: Network) -> Figure | None:
    """None if its names would be too small to read on a page."""
    drawing = draw(network)
    width, height = drawing.width + 2 * _EDGE, drawing.height + 2 * _EDGE
    inches = min(_PAGE[0] / width, _PAGE[1] / height, 1 / 120)
    names = [textwrap.wrap(box.node.name, 18, max_lines=3, placeholder="…") or [""] for box in drawing.boxes]
    size = min(_MOST_TYPE, _POINTS * inches * min(map(_room, drawing.boxes, names)))
    if size < _LEAST_TYPE:
        return None
    figure = Figure(figsize=(width * inches, height * inches))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-_EDGE, width - _EDGE), ylim=(height - _EDGE, -_EDGE))
    axes.set_axis_off()
    for band in drawing.bands:
        axes.add_artist(Rectangle((-_EDGE, band.y), width, band.height - 4, facecolor="#f4f6f9", zorder=0))
        behind = {"facecolor": "#f4f6f9", "linewidth": 0, "pad": 1}
        axes.text(0, band.y + 16, band.name, size=min(size, 8), weight="bold", va="center", bbox=behind)
    lines, heads = [], []
    for arrow in drawing.arrows:
        points = np.array(re.findall(r"-?[\d.]+", arrow.path), dtype=np.float64).reshape(-1, 2)
        share = arrow.frequency
        curve = Path(points, [Path.MOVETO, *[Path.CURVE4] * (len(points) - 1)])
        dashes = "--" if share is not None and share < 0.5 else "-"
        lines.append(PathPatch(curve, fill=False, ec=_INK, lw=0.8 if share is None else 0.5 + 1.3 * share, ls=dashes))
        along = points[-1] - next(point for point in points[::-1] if (point != points[-1]).any())
        along *= _HEAD / np.hypot(*along)
        across = 0.45 * along[::-1] * (1, -1)
        heads.append([points[-1] + across, points[-1] + along, points[-1] - across])
    axes.add_collection(PatchCollection(lines, match_original=True))
    axes.add_collection(PolyCollection(heads, facecolors=_INK))
    for box, name in zip(drawing.boxes, names, strict=True):
        role, tall = box.node.role, box.label.height
        fill = {"outcome": COLOURS[0], "group": "white"}.get(role, _WASH)
        axes.add_artist(Rectangle((box.x, box.y), box.width, tall, fc=fill, ec=COLOURS[0], lw=0.8, zorder=2))
        colour = "white" if role == "outcome" else "black"
        centre = box.x + box.width / 2, box.y + tall / 2
        axes.text(*centre, "\n".join(name), size=size, color=colour, ha="center", va="center")
    return figure


def _room(box: Box, lines: list[str]) -> float:
    """The largest type that fits, in the drawing's pixels."""
    return min((box.width - 12) / (0.6 * max(1, *map(len, lines))), box.label.height / (1.3 * len(lines)))
