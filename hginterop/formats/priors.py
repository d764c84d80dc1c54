"""Files of Gaussian priors: a constraint, a mean and a spread on each line."""

import math
import os
import re
from dataclasses import dataclass

from hginterop.errors import AmbiguousError, Choice, HGInteropError, Place
from hginterop.formats.disk import FilePath, load
from hginterop.formats.lists import Listing, grids_of
from hginterop.options.naming import named

_KINDS = {
    "sd": ("sigma", "σ", "sd", "stdev", "stddev", "standarddeviation"),
    "variance": ("sigma2", "sigma²", "σ2", "σ²", "sigmasquared", "variance", "var"),
}
_MEANS = ("mu", "μ", "µ", "mean")


@dataclass(frozen=True)
class Priors:
    names: list[str]
    mu: list[float]
    sigma: list[float]
    """Standard deviations, as in a penalty of (w - μ)² / 2σ²."""
    notes: list[str]


def read_priors(path: FilePath, kind: str | None, signs: str | None = None) -> Priors:
    """`kind` says what the third column holds: "sd", or "variance" as in the MaxEnt Grammar Tool.

    `signs` is "negative" if each mean stands for its opposite, or "as-written".
    """
    name = os.fspath(path)
    tables = (Listing(grid) for grid in grids_of(load(path), name))
    table = next((table for table in tables if any(len(table.filled(row)) > 2 for row in table.rows)), None)
    if table is None:
        raise HGInteropError("a prior file has a constraint, a mean and a spread on each line.", Place(name))
    grid, rows = table.grid, [row for row in table.rows if len(table.filled(row)) > 1]
    *_, label, mean, spread = table.filled(next(row for row in rows if len(table.filled(row)) > 2))
    table.check_surplus(rows, [*table.filled(rows[0]), label, mean, spread])
    if {mean, spread}.isdisjoint(table.numeric(rows[0])):
        header = rows.pop(0)
        keys = [re.sub(r"[\s^*_.]", "", text.casefold()) for text in grid.texts(header)]
        label = next((column for column, key in enumerate(keys) if key.startswith("constraint")), label)
        mean = next((column for column, key in enumerate(keys) if key in _MEANS), mean)
        for said, headings in _KINDS.items():
            if found := [column for column, key in enumerate(keys) if key in headings]:
                if said == "variance" and kind is None:
                    raise _which_variance(grid.place(header, found[0]))
                spread, kind = found[0], kind or said
    if kind is None:
        raise HGInteropError(
            "its third column may be a standard deviation, as in maxent.ot, or a variance, as in the MaxEnt Grammar "
            f"Tool. Give {named('prior_kind', 'sd')} or {named('prior_kind', 'variance')}.",
            Place(name),
        )
    mu = [table.number(row, mean, "a mean") for row in rows]
    spreads = [table.number(row, spread, "a spread") for row in rows]
    for row, value in zip(rows, spreads, strict=True):
        if value <= 0:
            raise HGInteropError(f"a prior's spread must be above 0, not {value:g}.", grid.place(row, spread))
    notes = []
    if kind == "variance":
        spreads = [math.sqrt(value / 2) for value in spreads]
        notes.append("The prior is the MaxEnt Grammar Tool's, (w - μ)²/σ² with no factor 2, so our σ is √(σ²/2).")
        if signs is None and max(mu, default=0) > 0:
            raise _which_signs(max(mu), grid.place(rows[mu.index(max(mu))], mean))
        signs = signs or "negative"
    if signs == "negative" and any(mu):
        mu = [0.0 - value for value in mu]
        notes.append("Its means are negated, as the MaxEnt Grammar Tool's weights are inside it, so -2 is read as 2.")
    return Priors([grid.text(row, label) for row in rows], mu, spreads, notes)


def _which_variance(place: Place) -> HGInteropError:
    return HGInteropError(
        "this variance may be an ordinary one, or the MaxEnt Grammar Tool's, which has no factor 2. For the Tool's, "
        f'give {named("prior_kind", "variance")}. Otherwise put its square root, under the heading "sd".',
        place,
    )


def _which_signs(mean: float, place: Place) -> AmbiguousError:
    """The Tool holds its weights as negative numbers, and its source compares each mean with them unchanged."""
    return AmbiguousError(
        f"going by its source code, the MaxEnt Grammar Tool takes a mean of {mean:g} to prefer a weight of {-mean:g}. "
        f"To do the same, give {named('prior_signs', 'negative')}. "
        f"If {mean:g} is meant, give {named('prior_signs', 'as-written')}.",
        place,
        [
            Choice(f"A weight of {mean:g} is meant", {"prior_signs": "as-written"}),
            Choice("Do as the MaxEnt Grammar Tool does", {"prior_signs": "negative"}),
        ],
    )
