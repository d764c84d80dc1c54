"""Where tableaux begin."""

from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np

from hginterop.data.arrays import Bools, Ints
from hginterop.errors import AmbiguousError, Choice, listing
from hginterop.formats import size_limits
from hginterop.formats.grid.table import Codes, Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named


@dataclass(frozen=True)
class Groups:
    starts: Ints
    """The index of each tableau's first candidate."""
    size: int

    @cached_property
    def offsets(self) -> Ints:
        return np.append(self.starts, self.size)

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def tableau_of(self) -> Ints:
        return np.repeat(np.arange(len(self.starts)), self.sizes)

    def with_duplicates(self, candidates: Ints) -> Ints:
        """The tableaux in which some candidate comes twice."""
        span = int(candidates.max()) + 1
        keys = np.sort(self.tableau_of * span + candidates)
        return np.unique(keys[1:][keys[1:] == keys[:-1]] // span)


def filled_down(codes: Codes) -> Ints:
    """With each blank replaced by what is above it."""
    latest = np.maximum.accumulate(np.where(codes != 0, np.arange(len(codes)), 0))
    return np.asarray(codes[latest], np.intp)


def runs_of(codes: Ints) -> Groups:
    return Groups(np.flatnonzero(np.diff(codes, prepend=-1)), len(codes))


def pooled(groups: Groups, codes: Ints) -> tuple[Groups, Ints]:
    """The tableaux with the same code as one, and the candidates' new order."""
    _, earliest, inverse = np.unique(codes, return_index=True, return_inverse=True)
    homes = earliest[inverse][groups.tableau_of]
    order = np.argsort(homes, kind="stable")
    return runs_of(homes[order]), order


def blocks(inputs: Ints, candidates: Ints) -> Groups:
    """The tableaux where every row has an input."""
    runs = runs_of(inputs)
    starts = [runs.starts]
    for run in runs.with_duplicates(candidates).tolist():
        first, end = runs.offsets[run : run + 2].tolist()
        period = _period(candidates[first:end].tolist())
        starts.append(np.arange(first + period, end, period))
    return Groups(np.sort(np.concatenate(starts)), len(inputs)) if len(starts) > 1 else runs


def _period(labels: list[int]) -> int:
    """The length of the shortest list of two or more different labels that, repeated, makes these."""
    size = len(labels)
    for period in range(2, size // 2 + 1):
        if size % period == 0 and labels[period] == labels[0] and labels[period:] == labels[:-period]:
            return period if len(set(labels[:period])) > 1 else size
    return size


def recurring(groups: Groups, inputs: Ints, candidates: Ints) -> tuple[Bools, Bools]:
    """The tableaux whose input has come before, and those of them that share no candidate with an earlier one.

    `inputs` has a code for each tableau.
    """
    order = np.argsort(inputs, kind="stable")
    again, same = np.zeros(len(inputs), bool), inputs[order[1:]] == inputs[order[:-1]]
    again[order[1:][same]] = True
    if not again.any():
        return again, again
    involved = again.copy()
    involved[order[:-1][same]] = True
    rows = np.flatnonzero(involved[groups.tableau_of])
    tableaux = groups.tableau_of[rows]
    keys = inputs[tableaux] * (int(candidates.max()) + 1) + candidates[rows]
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    strangers = again.copy()
    strangers[tableaux[tableaux[first][inverse] < tableaux]] = False
    return again, strangers


def _check_lookalikes(grid: Grid, groups: Groups, inputs: Ints, rows: Ints) -> None:
    """Where lone candidates are rare, one whose input is nearly its neighbour's is probably a slip of the keys."""
    lone = np.flatnonzero(groups.sizes == 1).tolist()
    rare = len(lone) <= 2 + len(groups.starts) // 50 and len(lone) < len(groups.starts)
    if not rare:
        return
    for t in lone:
        own, *others = grid.values.labels(inputs[groups.starts[[t, max(t - 1, 0), min(t + 1, len(groups.starts) - 1)]]])
        for other in others:
            if own != other and len({normalize("NFKC", text).casefold().rstrip(".") for text in (own, other)}) == 1:
                raise AmbiguousError(
                    f'the input "{own}" has just one candidate, and is nearly the same as "{other}" next to it. '
                    f"If they are one input, correct it. If not, give {named('repeated_inputs', 'separate')}.",
                    grid.place(int(rows[groups.starts[t]])),
                    [Choice("They are different inputs", {"repeated_inputs": "separate"})],
                )


def settle(
    grid: Grid, groups: Groups, inputs: Ints, candidates: Ints, rows: Ints, options: ReadOptions
) -> tuple[Groups, Ints | None, list[str]]:
    """The tableaux once recurring inputs are dealt with, the candidates' new order if they are pooled, and notes."""
    notes, order = [], None
    if options.repeated_inputs is None:
        _check_lookalikes(grid, groups, inputs, rows)
    codes = inputs[groups.starts]
    again, strangers = recurring(groups, codes, candidates)
    # Tableaux with no input are not thereby the same.
    again, strangers = again & (codes != 0), strangers & (codes != 0)
    if strangers.any() and options.repeated_inputs is None:
        later = int(strangers.argmax())
        first, second = rows[groups.starts[[int((codes == codes[later]).argmax()), later]]].tolist()
        raise AmbiguousError(
            f'the input "{grid.values.labels(codes[[later]])[0]}" was already in row {grid.line(first)}, with other '
            f"candidates. If these rows belong together, give {named('repeated_inputs', 'pool')}, or sort them by "
            f"input. If they are different tableaux, give {named('repeated_inputs', 'separate')}.",
            grid.place(second),
            [
                Choice("Each block is a tableau of its own", {"repeated_inputs": "separate"}),
                Choice("Rows with the same input are one tableau", {"repeated_inputs": "pool"}),
            ],
        )
    if again.any():
        repeated = np.unique(codes[again])
        names = listing(grid.values.labels(repeated), 3)
        if options.repeated_inputs == "pool":
            groups, order = pooled(groups, codes)
            inputs, candidates, rows = inputs[order], candidates[order], rows[order]
            notes.append(f"Blocks with the same input are pooled as one tableau: {names}.")
        else:
            notes.append(f"Some inputs come more than once, and are a separate tableau each time: {names}.")
    largest = int(groups.sizes.argmax())
    place = grid.place(int(rows[groups.starts[largest]]))
    size_limits.check(int(groups.sizes[largest]), size_limits.CANDIDATES, "candidates in a tableau", place)
    if len(doubled := groups.with_duplicates(candidates)):
        names = listing(grid.values.labels(inputs[groups.starts[doubled]]), 3)
        notes.append(f"Some tableaux have the same candidate twice, and both are kept: {names}.")
    if groups.size > 1 and len(groups.starts) == groups.size:
        notes.append("Every tableau has just one candidate. Check that the inputs are in the right column.")
    return groups, order, notes
