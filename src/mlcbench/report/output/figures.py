"""Draw a figure as SVG and PNG, or as PDF. The same results give the same bytes."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from cycler import cycler
from matplotlib import font_manager, rc_context, rcParamsDefault
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.ticker import LogFormatter, LogLocator, NullLocator, StrMethodFormatter
from PIL import Image

from mlcbench.report.blocks import Canvas, Figure
from mlcbench.report.generic import COLOURS

DOTS_PER_INCH = 130
# DejaVu Sans comes with matplotlib. These fill its gaps in a PNG, where the machine has them.
FALLBACK_FONTS = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "SimHei", "Noto Sans Devanagari")


@cache
def _style() -> dict[Any, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    # Starting from the defaults keeps a user's matplotlibrc out of the report.
    return {key: value for key, value in dict.items(rcParamsDefault) if key != "backend"} | {
        "text.parse_math": False,  # a $ in a label is a dollar sign
        "svg.fonttype": "none",  # text stays text: small, searchable, and in any script that the viewer has
        "svg.hashsalt": "mlcbench",
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
        "font.family": ["DejaVu Sans", *(name for name in FALLBACK_FONTS if name in installed), "sans-serif"],
        "font.size": 8.5,
        "axes.titlesize": 9,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": "#777777",
        "axes.titley": 1.0,  # a fixed place spares measuring every tick label once more
        "axes.formatter.useoffset": False,
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "lines.linewidth": 1.3,
        "lines.markersize": 4,
    }


@contextmanager
def _drawn(figure: Figure) -> Iterator[tuple[Canvas, FigureCanvasAgg]]:
    with rc_context(_style()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        canvas = Canvas(figsize=figure.size, dpi=DOTS_PER_INCH, layout="constrained")
        pixels = FigureCanvasAgg(canvas)
        figure.draw(canvas)
        _plain_log_ticks(canvas)
        yield canvas, pixels


def as_pdf(figure: Figure) -> bytes:
    """The figure as PDF, cut to what is drawn."""
    pdf = io.BytesIO()
    with _drawn(figure) as (canvas, _):
        canvas.savefig(pdf, format="pdf", bbox_inches="tight", metadata={"CreationDate": None})
    return pdf.getvalue()


def render(figure: Figure) -> tuple[bytes, bytes]:
    """The figure as SVG and as PNG."""
    svg, png = io.StringIO(), io.BytesIO()
    with _drawn(figure) as (canvas, pixels):
        pixels.draw()
        image = Image.frombuffer("RGBA", pixels.get_width_height(), pixels.buffer_rgba()).convert("RGB")  # type: ignore[arg-type]
        # A palette makes the file a third of the size. Its commonest colour, the paper, is kept pure white.
        indexed = image.quantize(method=Image.Quantize.FASTOCTREE)
        indexed.putpalette([255 if level > 250 else level for level in indexed.getpalette() or []])
        indexed.save(png, "png", dpi=(DOTS_PER_INCH, DOTS_PER_INCH))
        canvas.set_layout_engine("none")
        FigureCanvasSVG(canvas).print_svg(svg, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    # XML forbids control characters, which a label may hold.
    return re.sub(r"(?<=\n) +|[\x00-\x08\x0b\x0c\x0e-\x1f]", "", svg.getvalue()).encode(), png.getvalue()


def _plain_log_ticks(canvas: Canvas) -> None:
    """Matplotlib writes a logarithmic axis's ticks as mathematics, which is switched off here."""
    for axes in canvas.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatter):
                axis.set_major_formatter(StrMethodFormatter("{x:g}"))
                low, high = sorted(axis.get_view_interval())
                if axis.get_scale() == "log" and high < 200 * low:
                    axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            if isinstance(axis.get_minor_formatter(), LogFormatter):
                axis.set_minor_locator(NullLocator())  # minor ticks are slow to draw
