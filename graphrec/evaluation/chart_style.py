"""What the report's charts share: their look, and the way from a figure to the text of an SVG image."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import matplotlib
from matplotlib.figure import Figure

ChartArguments = ParamSpec("ChartArguments")

WIDTH = 10.5
STRONG, PALE, INK = "#2166ac", "#a9c8e4", "#1f2933"
_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,  # the name of a strategy or a group may contain $
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa5b1",
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


def as_svg(draw: Callable[ChartArguments, Figure]) -> Callable[ChartArguments, str]:
    @wraps(draw)
    def drawn(*args: ChartArguments.args, **kwargs: ChartArguments.kwargs) -> str:
        text = io.StringIO()
        style = matplotlib.rc_context(_STYLE | {"svg.hashsalt": draw.__name__})  # type: ignore[arg-type]
        with style, warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "Glyph .* missing|Matplotlib currently does not support"
            )  # the browser draws the text
            no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            draw(*args, **kwargs).savefig(text, format="svg", metadata=no_metadata)
        return text.getvalue()[text.getvalue().index("<svg") :]

    return drawn
