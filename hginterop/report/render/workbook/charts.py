"""Charts as Excel's own, drawn from numbers on a sheet."""

import math
from itertools import count
from typing import Any

from openpyxl.chart import BarChart, ScatterChart
from openpyxl.chart.chartspace import ChartContainer, ChartSpace
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.marker import Marker
from openpyxl.chart.plotarea import PlotArea
from openpyxl.chart.series import Series as Plotted
from openpyxl.chart.series import SeriesLabel, XYSeries
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties
from openpyxl.xml.functions import tostring

from hginterop.data.document import PALETTE, Chart, Series
from hginterop.errors import column_letters
from hginterop.formats.ooxml.drawing import chart_text
from hginterop.formats.ooxml.page import Page
from hginterop.formats.ooxml.sheet import Value
from hginterop.formats.ooxml.styles import HEADING, Style

MARKERS = ("circle", "square", "triangle", "diamond", "x", "plus", "circle")


def _series(chart: Chart) -> list[Series]:
    line = [Series("Perfect fit", [0.0, 1.0], [0.0, 1.0], "line", colour=len(PALETTE) - 1)] if chart.diagonal else []
    return [*chart.series, *line]


def list_points(page: Page, chart: Chart) -> int:
    """Add four columns a series: x, y, and the interval's reach down and up. Return the first of them."""
    first = len(page.widths)
    columns = count(first)
    for series in _series(chart):
        parts: list[list[Value]] = [list(series.x), list(series.y)]
        for ends in (series.low, series.high):
            parts.append([abs(end - y) for end, y in zip(ends or [math.nan] * len(series.y), series.y, strict=True)])
        if chart.categories:
            index = {round(x): k for k, x in enumerate(series.x)}
            parts = [[part[index[k]] if k in index else None for k in range(len(chart.categories))] for part in parts]
            parts[0] = list(chart.categories)
        for title, values in zip((chart.title, series.label, "Down to", "Up to"), parts, strict=True):
            column = next(columns)
            page.widths[column], page.cells[0, column] = 14, (title, HEADING)
            for row, value in enumerate(values, 1):
                if isinstance(value, str) or (value is not None and math.isfinite(value)):
                    page.cells[row, column] = value, Style()
    return first


def _plotted(chart: Chart, series: Series, number: int, sheet: str, top: int, column: int) -> Any:
    def cells(offset: int, first: int = 2, last: int = len(chart.categories or series.y) + 1) -> str:
        letters = column_letters(column + offset)
        return "'{}'!${}${}:${}${}".format(sheet.replace("'", "''"), letters, top + first, letters, top + last)

    shade = (number if series.colour is None else series.colour) % len(PALETTE)
    colour = PALETTE[shade][1:]
    plotted: Any = (Plotted if chart.categories else XYSeries)(
        idx=number, order=number, tx=SeriesLabel(strRef=StrRef(cells(1, 1, 1)))
    )
    if series.low is not None:
        minus, plus = (NumDataSource(numRef=NumRef(cells(offset))) for offset in (2, 3))
        plotted.errBars = ErrorBars(
            errDir=None if chart.categories else "y",
            errBarType="both",
            errValType="cust",
            noEndCap=False,
            plus=plus,
            minus=minus,
            spPr=GraphicalProperties(ln=LineProperties(solidFill="333333")),
        )
    if chart.categories:
        plotted.cat, plotted.val = AxDataSource(strRef=StrRef(cells(0))), NumDataSource(numRef=NumRef(cells(1)))
        plotted.spPr = GraphicalProperties(solidFill="BBBBBB" if colour == "000000" else colour)
        plotted.invertIfNegative = False
        return plotted
    plotted.xVal, plotted.yVal = AxDataSource(numRef=NumRef(cells(0))), NumDataSource(numRef=NumRef(cells(1)))
    plotted.marker, plotted.smooth = Marker("none"), False
    plotted.spPr = GraphicalProperties(ln=LineProperties(solidFill=colour, w=15_000))
    if series.style == "points":
        symbol: Any = MARKERS[shade]
        plotted.marker = Marker(symbol, 7, GraphicalProperties(solidFill=colour, ln=LineProperties(solidFill=colour)))
        plotted.spPr = GraphicalProperties(ln=LineProperties(noFill=True))
    return plotted


def chart_xml(chart: Chart, sheet: str, top: int, first: int) -> str:
    """`first` is the column at which `list_points` put its numbers on that sheet, from the row `top`."""
    drawn: Any = BarChart(gapWidth=80) if chart.categories else ScatterChart(scatterStyle="lineMarker")
    drawn.title, drawn.x_axis.title, drawn.y_axis.title = map(chart_text, (chart.title, chart.x_title, chart.y_title))
    drawn.varyColors, drawn.legend.position = False, "b"
    drawn.series = [_plotted(chart, series, k, sheet, top, first + 4 * k) for k, series in enumerate(_series(chart))]
    for part in (drawn.title, drawn.x_axis.title, drawn.y_axis.title, drawn.legend):
        part.overlay = False
    for title, size in ((drawn.title, 1200), (drawn.x_axis.title, 1000), (drawn.y_axis.title, 1000)):
        title.tx.rich.p[0].pPr.defRPr.sz = size
    drawn.x_axis.majorGridlines = None
    drawn.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E0E0E0"))
    for axis in (drawn.x_axis, drawn.y_axis):
        axis.delete, axis.tickLblPos = False, "low"
        if chart.diagonal:
            axis.scaling.min, axis.scaling.max = 0, 1
    ends = [end for s in chart.series for end in (*s.y, *(s.high or ())) if math.isfinite(end)]
    if chart.categories and max(ends, default=0) > 0:
        # LibreOffice would cut off an interval that reaches past the bars.
        unit = 10.0 ** math.floor(math.log10(max(ends)))
        drawn.y_axis.scaling.max = math.ceil(max(ends) / unit) * unit
    return _xml(drawn)


def _xml(drawn: Any) -> str:
    area: Any = PlotArea()
    if isinstance(drawn, BarChart):
        area.barChart, area.catAx = drawn, drawn.x_axis
    else:
        area.scatterChart, area.valAx = drawn, drawn.x_axis
    # Each axis that is set is added to those before.
    area.valAx = drawn.y_axis
    container = ChartContainer(drawn.title, plotArea=area, legend=drawn.legend, plotVisOnly=True, dispBlanksAs="gap")
    tree: Any = ChartSpace(roundedCorners=False, chart=container).to_tree()
    for bars in tree.iter("errBars"):
        # openpyxl writes these two in an order that the schema forbids.
        plus, minus = bars.find("plus"), bars.find("minus")
        bars.remove(minus)
        bars.insert(list(bars).index(plus) + 1, minus)
    return str(tostring(tree).decode())
