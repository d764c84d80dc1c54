"""Charts as SVG, PDF or PNG. matplotlib is imported only when something is drawn."""

import io
import math
import re
import textwrap
import threading
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.document import PALETTE, Chart, Report, Series
from hginterop.errors import HGInteropError, listing
from hginterop.extending.formats import Written
from hginterop.progress import task
from hginterop.report.build.charts import charts_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARKERS = "os^DvPX"
DASHES = ("solid", (0, (5, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5)))
"""With the markers, these keep the series apart in black and white."""
WIDTH = 5.6
"""Inches: a journal's text width, at which the type is 9 points."""
DOTS_AN_INCH = 300
MOST_VECTOR_POINTS = 2000
LONGEST_LABEL = 44
SPARE_FONTS = ("Charis SIL", "Noto Sans", "Segoe UI", "Arial Unicode MS", "Noto Sans CJK JP", "Microsoft YaHei")
"""For characters beyond DejaVu Sans, which comes with matplotlib and has all of the IPA."""

STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#555555",
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "hginterop",
    "pdf.fonttype": 42,
}
UNDATED: dict[str, dict[str, str | None]] = {
    "svg": {"Creator": "hginterop", "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": "hginterop", "CreationDate": None},
    "png": {"Software": "hginterop"},
}

# matplotlib's settings and font objects belong to the whole process.
_drawing = threading.Lock()


def endings(names: Sequence[str], suffix: str) -> list[str]:
    """The ending of each chart's own file. A lone chart needs none."""
    found: list[str] = []
    for number, name in enumerate(names if len(names) > 1 else (), 1):
        stem = re.sub(r"[^\w-]+", "-", name)
        found.append(f"-{stem}-{number}.{suffix}" if f"-{stem}.{suffix}" in found else f"-{stem}.{suffix}")
    return found


def render(report: Report, suffix: str) -> Written:
    """All of a report's charts as lettered panels of one figure, with each chart alone as a companion."""
    charts = charts_of(report)
    if not charts:
        raise HGInteropError("there is nothing to draw: pictures need weights or frequencies.")
    companions: dict[str, bytes] = {}
    with task("Drawing", 2 * len(charts)) as advance:
        for ending, chart in zip(endings([chart.name for chart in charts], suffix), charts, strict=False):
            companions[ending] = draw([chart], suffix)
            advance(1)
        content = draw(charts, suffix)
    missing = [] if suffix == "svg" else _fonts(charts)[1]
    note = f"No font here has {listing(missing)}, shown as boxes. An .svg file leaves the font to its viewer."
    return Written(content, companions, (note,) if missing else ())


def draw(charts: Sequence[Chart], suffix: str) -> bytes:
    """One figure, the same bytes each time, whatever the user's own matplotlib settings. Any thread may call this."""
    from matplotlib import style
    from matplotlib.figure import Figure

    across = 1 if len(charts) == 1 else 2 if len(charts) <= 6 else 3
    rows = [charts[k : k + across] for k in range(0, len(charts), across)]
    heights = [max(map(_height, row)) for row in rows]
    fonts, file = [*_fonts(charts)[0], "sans-serif"], io.BytesIO()
    with _drawing, style.context(["default", {**STYLE, "font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((WIDTH * across, sum(heights)), layout="constrained")
        panels = figure.subfigures(len(rows), across, squeeze=False, height_ratios=heights).flat
        for number, (chart, panel) in enumerate(zip(charts, panels, strict=False)):
            axes = panel.subplots()
            marks = _plot(chart, axes)
            letter = f"({chr(97 + number % 26)}) " if len(charts) > 1 else ""
            panel.suptitle(_folded(letter + chart.title, 62), x=0.01, ha="left", size=10, weight="bold")
            if len(marks) > 1:
                labels = [_label(series.label) for series in chart.series]
                columns = max(1, min(len(labels), 76 // (max(map(len, labels)) + 6)))
                panel.legend(marks, labels, loc="outside lower center", ncols=columns, columnspacing=1.2)
        dots = DOTS_AN_INCH / math.sqrt(across) if suffix == "png" else 200
        figure.savefig(file, format=suffix, dpi=dots, metadata=UNDATED[suffix])
    return file.getvalue()


def _height(chart: Chart) -> float:
    if not chart.categories:
        return 4.6 if chart.diagonal else 4.0
    lines = max(label.count("\n") for label in map(_category, chart.categories)) + 1
    return 1.5 + len(chart.categories) * max(0.06 + 0.16 * lines, 0.1 * min(len(chart.series), 6))


def _plot(chart: Chart, axes: "Axes") -> list[Any]:
    """Draw a chart, and return each series' mark for the legend. Categories go down the side, where labels fit."""
    sideways = bool(chart.categories)
    marks = [_series(axes, series, number, sideways) for number, series in enumerate(chart.series)]
    titles = chart.y_title if sideways else chart.x_title, chart.x_title if sideways else chart.y_title
    axes.set_xlabel(_folded(titles[0], 50))
    axes.set_ylabel("" if sideways else _folded(titles[1], 50))
    axes.grid(axis="x" if sideways else "both")
    if sideways:
        count = len(chart.categories)
        axes.set_yticks(range(count), map(_category, chart.categories))
        axes.set_ylim(count - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.axvline(0, color="#888888", linewidth=0.8, zorder=1)
        for band in range(0, count, 2):
            axes.axhspan(band - 0.5, band + 0.5, color="#f5f5f5", linewidth=0, zorder=0)
    if chart.diagonal:
        axes.plot([0, 1], [0, 1], color="#888888", linewidth=0.8, zorder=1)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    return marks


def _series(axes: "Axes", series: Series, number: int, sideways: bool) -> Any:
    index = number if series.colour is None else series.colour
    colour = PALETTE[index % len(PALETTE)]
    x, y = np.asarray(series.x, dtype=float), np.asarray(series.y, dtype=float)
    crowded = len(x) > MOST_VECTOR_POINTS

    def plot(along: Floats, values: Floats, **look: Any) -> Any:
        return axes.plot(*((values, along) if sideways else (along, values)), color=colour, **look)[0]

    if series.low is not None and series.high is not None:
        ends = np.array([series.low, series.high, np.full(len(x), np.nan)], dtype=float)
        ends[:2] = np.where(np.isfinite(ends[:2]), ends[:2], y)
        plot(np.repeat(x, 3), ends.T.ravel(), linewidth=1.1, alpha=0.85 if len(x) < 60 else 0.3, rasterized=crowded)
    if series.style == "line":
        return plot(x, y, linewidth=1.5, linestyle=DASHES[index % len(DASHES)])
    size, alpha = (5, 0.9) if sideways or len(x) < 100 else (3.5, 0.6) if len(x) < 1000 else (2.5, 0.4)
    look = {"marker": MARKERS[index % len(MARKERS)], "markersize": size, "markeredgewidth": 0, "alpha": alpha}
    return plot(x, y, linestyle="none", rasterized=crowded, zorder=3, **look)


def _plain(text: str) -> str:
    """Text on one line, without the control characters that XML forbids."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)


def _label(text: str) -> str:
    """A label of bounded length. It loses its middle, since labels that belong together often differ at the end."""
    letters = re.findall(r".[\u0300-\u036f\u1dc0-\u1dff]*", _plain(text))
    half = LONGEST_LABEL // 2
    return "".join(letters if len(letters) <= LONGEST_LABEL else [*letters[:half], "…", *letters[1 - half :]])


def _category(text: str) -> str:
    return "\n".join(map(_label, text.split("\n")[:3]))


def _folded(text: str, width: int) -> str:
    return textwrap.fill(_plain(text), width, max_lines=3, placeholder=" …", break_on_hyphens=False)


def _texts(chart: Chart) -> Iterator[str]:
    yield from (chart.title, chart.x_title, chart.y_title, *chart.categories)
    yield from (series.label for series in chart.series)


def _fonts(charts: Sequence[Chart]) -> tuple[list[str], list[str]]:
    """The installed fonts that the charts' text needs, and the characters that none of them has."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager
    from matplotlib.ft2font import FT2Font

    wanted = {c for chart in charts for text in _texts(chart) for c in text if unicodedata.category(c)[0] not in "CZ"}
    installed, fonts = set(fontManager.get_font_names()), ["DejaVu Sans"]
    for name in (*fonts, *SPARE_FONTS):
        if wanted and name in installed:
            with _drawing:
                font = FT2Font(findfont(FontProperties(family=[name], style="normal", weight="normal")))
            if found := {c for c in wanted if font.get_char_index(ord(c))}:
                wanted -= found
                fonts.append(name)
    return list(dict.fromkeys(fonts)), sorted(wanted)
