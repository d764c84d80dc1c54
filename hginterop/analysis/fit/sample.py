"""Whether frequencies are counts, and so whether statistics that need a sample size may be given."""

import math
from dataclasses import dataclass, replace

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing, suggestion
from hginterop.options.naming import command_named, named
from hginterop.options.numbers import is_number, parse_number

ROUND_TOTALS = (100, 1_000, 10_000)
SIZE_COLUMNS = ("tab.prob", "tab_prob", "tabprob", "n", "count", "total", "tokens", "sample size", "sample_size")
"""Headings of bookkeeping columns that probably hold each tableau's number of observations."""

LARGEST_SAMPLE = 1e15
"""A double holds every whole number up to this."""
UNEQUAL = 0.02
"""Totals that differ by less than this share may be equal ones, rounded."""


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
    def caveats(self) -> list[str]:
        """The caveat, if there is one."""
        return [self.caveat] if self.caveat else []

    @property
    def saturated(self) -> float:
        """The log-likelihood of a model that matches the proportions in every tableau, as read."""
        attested = self.data.frequencies > 0
        return float(self.data.frequencies[attested] @ np.log(self.data.observed[attested]))

    def deviance(self, log_likelihood: float) -> float:
        """Twice the shortfall from `saturated`. NaN if the size is unknown."""
        return math.nan if self.size is None else max(2 * (self.saturated - log_likelihood), 0.0)


def sample_of(data: Tableaux, size: float | str | None = None, total: float | None = None) -> Sample:
    """The data as a sample. `size` is the observations in each tableau, as a number or a column; `total`, in all."""
    totals = data.batch.totals(data.frequencies)
    if not totals.any():
        raise HGInteropError(
            f"there are no frequencies to fit. Add a column of them, or give weights to {command_named('score')}.",
            data.place,
        )
    if isinstance(size, str):
        return _sized_by_column(data, totals, _column(data, size), total)
    if size is not None and total is not None:
        raise HGInteropError(
            f"give {named('sample_size')} (for each tableau) or {named('total_sample_size')}, not both"
        )
    if size is not None:
        return _sized_equally(data, totals, size)
    if total is not None:
        return _sized_in_all(data, totals, totals, total, _unused_columns(data))
    if are_counts(data.frequencies):
        return Sample(data, round(float(totals.sum())), _round_totals(totals[totals > 0]), _unused_columns(data))
    caveat = (
        "The frequencies are not whole counts, so the sample size is unknown, and every statistic that needs it is "
        f"withheld. Give the observations in each tableau with {named('sample_size')} (a number, or a column's "
        f"heading), or in the whole file with {named('total_sample_size')}."
    )
    return Sample(data, None, caveat, _unused_columns(data))


def _scaled(data: Tableaux, totals: Floats, sizes: Floats, caveat: str, notes: tuple[str, ...] = ()) -> Sample:
    """The sample in which each tableau's frequencies sum to its size, in place of its total."""
    factors = np.divide(sizes, totals, out=np.zeros(len(data)), where=totals > 0)
    scaled = replace(data, frequencies=data.frequencies * factors[data.batch.tableau_of])
    return Sample(scaled, round(float(sizes.sum()), 6), caveat, notes)


def _sized_equally(data: Tableaux, totals: Floats, size: float) -> Sample:
    notes = _unused_columns(data)
    if np.ptp(totals[totals > 0]) > UNEQUAL * totals.max():
        notes += (
            f"The tableaux have unequal totals, and {named('sample_size')} has made them count equally. "
            f"{named('total_sample_size')} would keep them in proportion.",
        )
    sizes = np.where(totals > 0, _checked_size(size), 0.0)
    return _scaled(data, totals, sizes, f"The sample size is {size:,.10g} in each tableau, as given.", notes)


def _sized_in_all(data: Tableaux, totals: Floats, shares: Floats, total: float, notes: tuple[str, ...] = ()) -> Sample:
    sizes = shares * (_checked_size(total) / shares.sum())
    return _scaled(data, totals, sizes, f"The sample size is {total:,.10g} in all, as given.", notes)


def _sized_by_column(data: Tableaux, totals: Floats, column: str, total: float | None) -> Sample:
    sizes = _column_sizes(data, column, totals)
    if total is not None:
        return _sized_in_all(data, totals, sizes, total)
    if are_counts(sizes):
        return _scaled(data, totals, sizes, f'Sample sizes are from the column "{column}".')
    caveat = (
        f'The column "{column}" is not whole counts, so it only weights the tableaux, and every statistic that '
        f"needs a sample size is withheld. Give {named('total_sample_size')} too."
    )
    return replace(_scaled(data, totals, sizes, caveat), size=None)


def are_counts(values: Floats) -> bool:
    """Whole numbers, none negative, give or take a spreadsheet formula's rounding."""
    return bool((np.abs(values - np.rint(values)) <= 1e-9 * values).all())


def apportioned(sizes: Floats) -> Floats:
    """Whole numbers with the same sum, rounded: each size's whole part, and one more for the largest remainders."""
    whole = np.floor(sizes)
    spare = round(float(sizes.sum() - whole.sum()))
    whole[np.argsort(whole - sizes, kind="stable")[:spare]] += 1
    return whole


def _round_totals(totals: Floats) -> str:
    for round_total in ROUND_TOTALS:
        exact = np.isclose(totals, round_total, rtol=1e-9)
        # Percentages rounded one by one may total 99 or 101.
        if exact.mean() >= 0.5 and (np.abs(totals - round_total) <= 1).all():
            return (
                f"Every tableau totals {'' if exact.all() else 'about '}{round_total:,}, and this assumes that those "
                f"are counts. If they are scaled proportions, give the real number with {named('sample_size')}."
            )
    return ""


def _checked_size(size: float) -> float:
    if not 1 <= size <= LARGEST_SAMPLE:
        raise HGInteropError(f"a sample size is a number of observations, 1 or more, not {size:g}")
    return size


def _cell_number(data: Tableaux, column: str, cell: str | float | None) -> float:
    """NaN for a cell that holds no number."""
    if not isinstance(cell, str):
        return math.nan if cell is None else cell
    try:
        return parse_number(cell) if is_number(cell) else math.nan
    except HGInteropError as error:
        raise type(error)(f'in the column "{column}", {error.message}', data.place) from None


def _column(data: Tableaux, size: str) -> str:
    """The column that `size` names."""
    for name in data.columns:
        if name.strip().casefold() == size.strip().casefold():
            return name
    if size.strip().casefold() in (name.casefold() for name in data.constraints):
        advice = f" It was read as a constraint: give {named('column', f'{size}=ignore')}."
    else:
        advice = suggestion(size, data.columns) or f" The other columns are: {listing(data.columns) or 'none'}."
    raise HGInteropError(f'there is no column "{size}" to take the sample size from.{advice}', data.place)


def _column_sizes(data: Tableaux, name: str, totals: Floats) -> Floats:
    """Each attested tableau's one value, which may stand on any or all of its rows."""
    cells = data.columns[name]
    values = np.array([_cell_number(data, name, cell) for cell in cells])
    starts = data.offsets[:-1]
    low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
    wrong = (totals > 0) & ~((low == high) & (low >= 0) & np.isfinite(low))
    if wrong.any():
        t = int(wrong.argmax())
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
        f'The column "{name}" was not used. If it holds each tableau\'s number of observations, give '
        f"{named('sample_size', name)}: that can change the weights a lot."
        for name in data.columns
        if name.strip().casefold() in SIZE_COLUMNS
    )
