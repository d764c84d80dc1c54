"""Whether frequencies are counts, and so whether statistics that need a sample size may be given."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing, suggestion

ROUND_TOTALS = (100, 1_000, 10_000)
SIZE_COLUMNS = ("tab.prob", "tab_prob", "tabprob", "n", "count", "total", "tokens", "sample size", "sample_size")
"""Headings of bookkeeping columns that probably hold each tableau's number of observations."""

NO_SAMPLE_SIZE = (
    "The frequencies are not whole counts, so the sample size is unknown, and every statistic that needs it is "
    "withheld. Give the observations in each tableau with --sample-size N or --sample-size COLUMN, or in the whole "
    "file with --total-sample-size N."
)


@dataclass(frozen=True, eq=False)
class Sample:
    """The observations that a likelihood is built on."""

    data: Tableaux
    """The tableaux, with their frequencies scaled to any sample size given."""
    size: float | None
    """The number of observations, or None if it is unknown."""
    caveat: str = ""
    """To be shown beside each statistic that needs the size: what it assumes, or why it is withheld."""
    notes: tuple[str, ...] = ()

    @property
    def saturated(self) -> float:
        """The log-likelihood of a model that matches the proportions in every tableau, as read."""
        attested = self.data.frequencies > 0
        return float(self.data.frequencies[attested] @ np.log(self.data.observed[attested]))


def sample_of(data: Tableaux, size: float | str | None = None, total: float | None = None) -> Sample:
    """The data as a sample. `size` is the observations in each tableau, as a number or a column; `total`, in all."""
    totals = data.batch.totals(data.frequencies)
    if not totals.any():
        raise HGInteropError(
            'there are no frequencies to fit. Add a column of them, or give weights to "hginterop score".', data.place
        )
    column = _column(data, size)
    notes = () if column else _unused_columns(data)
    if column is None and size is None and total is None:
        if not is_whole(data.frequencies):
            return Sample(data, None, NO_SAMPLE_SIZE, notes)
        return Sample(data, round(float(totals.sum())), _round_totals(totals[totals > 0]), notes)
    if column is not None:
        sizes, caveat = _column_sizes(data, column, totals), f'Sample sizes are from the column "{column}".'
    elif size is None:
        sizes, caveat = totals, ""
    elif total is None:
        each = _positive(size)
        sizes, caveat = np.where(totals > 0, each, 0.0), f"The sample size is {each:,.10g} in each tableau, as given."
        if np.ptp(totals[totals > 0]) > 0.02 * totals.max():
            notes += (
                "The tableaux have unequal totals, and --sample-size has made them count equally. "
                "--total-sample-size would keep them in proportion.",
            )
    else:
        raise HGInteropError("give --sample-size N (for each tableau) or --total-sample-size N, not both")
    if total is not None:
        sizes = sizes * (_positive(total) / sizes.sum())
        caveat = f"The sample size is {total:,.10g} in all, as given."
    factors = np.divide(sizes, totals, out=np.zeros(len(data)), where=totals > 0)
    scaled = replace(data, frequencies=data.frequencies * factors[data.batch.tableau_of])
    if column is not None and total is None and not is_whole(sizes):
        caveat = (
            f'The column "{column}" is not whole counts, so it only weights the tableaux, and every statistic that '
            "needs a sample size is withheld. Add --total-sample-size N."
        )
        return Sample(scaled, None, caveat, notes)
    return Sample(scaled, round(float(sizes.sum()), 6), caveat, notes)


def is_whole(values: Floats) -> bool:
    """Whole numbers, give or take a spreadsheet formula's rounding."""
    return bool((np.abs(values - np.rint(values)) <= 1e-9 * values).all())


def _round_totals(totals: Floats) -> str:
    for round_total in ROUND_TOTALS:
        exact = np.isclose(totals, round_total, rtol=1e-9)
        # Percentages rounded one by one may total 99 or 101.
        if exact.mean() >= 0.5 and (np.abs(totals - round_total) <= 1).all():
            return (
                f"Every tableau totals {'' if exact.all() else 'about '}{round_total:,}, and this assumes that those "
                "are counts. If they are scaled proportions, give the real number with --sample-size."
            )
    return ""


def _as_number(value: object) -> float:
    try:
        return float(str(value).replace(",", "."))
    except ValueError:
        return math.nan


def _positive(size: float | str) -> float:
    if isinstance(size, str) and "," in size:
        raise HGInteropError(f'write the sample size "{size}" without a comma')
    number = _as_number(size)
    if not 1 <= number <= 1e15:
        raise HGInteropError(f"a sample size is a number of observations, 1 or more, not {size}")
    return number


def _column(data: Tableaux, size: float | str | None) -> str | None:
    """The column that `size` names, or None if it is a number or absent."""
    if not isinstance(size, str):
        return None
    for name in data.columns:
        if name.strip().casefold() == size.strip().casefold():
            return name
    if not math.isnan(_as_number(size)):
        return None
    if size.strip().casefold() in (name.casefold() for name in data.constraints):
        advice = f' It was read as a constraint: add --column "{size}=ignore".'
    else:
        advice = suggestion(size, data.columns) or f" The other columns are: {listing(data.columns) or 'none'}."
    raise HGInteropError(f'there is no column "{size}" to take the sample size from.{advice}', data.place)


def _column_sizes(data: Tableaux, name: str, totals: Floats) -> Floats:
    """Each attested tableau's one value, which may stand on any or all of its rows."""
    cells = data.columns[name]
    values = np.array([math.nan if cell is None else _as_number(cell) for cell in cells])
    starts = data.offsets[:-1]
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    wrong = (totals > 0) & ~((low == high) & (low >= 0) & np.isfinite(low))
    for t in np.flatnonzero(wrong)[:1]:
        found = listing(dict.fromkeys(c for c in cells[starts[t] : data.offsets[t + 1]] if c not in (None, "")))
        raise HGInteropError(
            f'the column "{name}" must hold one number of observations for each tableau, but for the input '
            f'"{data.inputs[t]}" it holds {found or "nothing"}.',
            data.place,
        )
    sizes = np.where(totals > 0, low, 0.0)
    if not sizes.any():
        raise HGInteropError(f'the column "{name}" is 0 in every tableau that has frequencies', data.place)
    return sizes


def _unused_columns(data: Tableaux) -> tuple[str, ...]:
    return tuple(
        f'The column "{name}" was not used. If it holds each tableau\'s number of observations, add '
        f'--sample-size "{name}": that can change the weights a lot.'
        for name in data.columns
        if name.strip().casefold() in SIZE_COLUMNS
    )
