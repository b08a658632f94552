"""The Matplotlib style and figure helpers that the charts share."""

from base64 import b64encode
from io import BytesIO

import numpy as np
from matplotlib.figure import Figure

TEXT_COLOR = "#1f2933"
MUTED_COLOR = "#9aa5b1"
PRIMARY_COLOR = "#2563a8"
ACCENT_COLOR = "#e07b24"
FIGURE_WIDTH_INCHES = 11
DOTS_PER_INCH = 130
RC_PARAMS = {
    "axes.edgecolor": MUTED_COLOR,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.size": 9,
    "legend.frameon": False,
    "text.color": TEXT_COLOR,
    "text.parse_math": False,  # an action name may contain a dollar sign
}


def create_subplots(
    row_count: int, column_count: int, height_inches: float, **gridspec_options: object
) -> tuple[Figure, np.ndarray]:
    """Return a figure of the page's width, and its axes `[row_count, column_count]`."""
    figure = Figure((FIGURE_WIDTH_INCHES, height_inches), layout="constrained")
    return figure, figure.subplots(row_count, column_count, squeeze=False, gridspec_kw=gridspec_options)


def encode_data_uri(figure: Figure) -> str:
    """Render `figure` as a PNG image in a `data:` URI."""
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=DOTS_PER_INCH)
    return "data:image/png;base64," + b64encode(buffer.getvalue()).decode()
