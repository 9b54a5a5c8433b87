"""The look of every figure, and its bytes: the same for the same results, whatever the user's matplotlib settings."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.typing import LineStyleType

# Okabe and Ito's colours. Dashes and markers tell the curves apart in grey too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00", "#56B4E9")
DASHES: tuple[LineStyleType, ...] = ("-", "--", "-.", ":")
MARKERS = "osD^v"
GUIDE: dict[str, Any] = {"color": "#9aa4af", "linewidth": 0.8}
_STYLE: dict[str, Any] = {
    "svg.hashsalt": "synthbn",
    "text.parse_math": False,
    "font.size": 11,
    "figure.constrained_layout.h_pad": 0.1,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#56616d",
    "axes.grid": True,
    "grid.color": "#e8ebef",
    "legend.frameon": False,
    "legend.fontsize": 10,
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box; the page's tables spell the name in full.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def svg(figure: Figure) -> str:
    return _saved(figure, "svg", metadata={"Date": None, "Creator": None}).decode()


def png(figure: Figure) -> bytes:
    """At 300 dpi, as journals ask."""
    return _saved(figure, "png", metadata={"Software": None}, pil_kwargs={"compress_level": 1})


@house_style()
def _saved(figure: Figure, kind: str, **options: Any) -> bytes:
    if layout := figure.get_layout_engine():
        # Laid out once: each further pass takes as long as drawing, and would nudge the axes and so change the bytes.
        layout.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=300, **options)
    return buffer.getvalue()
