"""Finds the comparisons in a file that tell the models apart, and tests logit and probit uniformity on them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from hginterop.analysis.backends import Model
from hginterop.analysis.diagnose import conclusion
from hginterop.analysis.diagnose.contexts import MOST_CANDIDATES, find_contexts
from hginterop.analysis.diagnose.findings import Change, Contrasts, Square, change_between, change_label, describe
from hginterop.analysis.diagnose.intervals import Interval, contrast
from hginterop.analysis.diagnose.pairing import find_links, independent, oriented
from hginterop.analysis.diagnose.predictions import SPLIT, Prediction, Split
from hginterop.analysis.diagnose.squares import find_squares
from hginterop.analysis.diagnose.uniformity import Design, Test, design, run_tests
from hginterop.analysis.fit.fitting import Fits, fit_all
from hginterop.analysis.given import Data, as_tableaux
from hginterop.analysis.keywords import Keywords
from hginterop.analysis.scales import LOGIT, SCALES, Scale
from hginterop.data.arrays import Bools, Ints
from hginterop.errors import HGInteropError
from hginterop.options.analyses import MOST, DiagnoseOptions
from hginterop.options.declaring import documented
from hginterop.options.files import ReadOptions
from hginterop.options.fitting import FitOptions
from hginterop.options.models import ModelOptions
from hginterop.progress import task

if TYPE_CHECKING:
    import pandas as pd

MOST_LISTED = 10_000


@documented(DiagnoseOptions, FitOptions, ModelOptions, ReadOptions)
def diagnose(data: Data, models: Model | Iterable[Model] = (), *, most: int = MOST, **keywords: Any) -> "Diagnosis":
    """Fit each model, and test uniformity. `most` limits the changes, the pairs of each, and the squares listed.

    A model's own options are keywords too.
    """
    given = Keywords.sorted(models, keywords)
    backends = given.backends()
    return Diagnosis(fit_all(as_tableaux(data, given.reading), backends, given.fitting), most)


class Diagnosis:
    """The tests depend on the data alone, and not on which models were fitted."""

    changes: list[Change]
    """The best supported first."""
    pairs: Contrasts
    splits: dict[str, Split]
    """The two terms of each pair's probit change, for each model whose σ_d depends on the violations."""
    joint: dict[str, Test]
    """By scale, over every change found, listed or not. There are none if the frequencies are not counts."""
    squares: list[Square]
    corners: Contrasts
    """The contexts and contrasts of the squares."""

    def __init__(self, fits: Fits, most: int = MOST) -> None:
        if not isinstance(most, int | np.integer) or not 2 <= most <= MOST_LISTED:
            raise HGInteropError(f"the most comparisons to list lies between 2 and {MOST_LISTED:,}, not {most}")
        self.fits, self.data, self.counted = fits, fits.sample.data, fits.sample.size is not None
        if left_out := fits.spec.left_out:
            self.data = replace(self.data, violations=self.data.batch_without(left_out).violations)
        with task("Diagnosing", 3) as advance:
            self.contexts = find_contexts(self.data)
            self.links = find_links(self.contexts)
            self.predictions = [Prediction(fitted, self.contexts) for fitted in fits.fitted]
            advance(1)
            self._find_changes(most)
            advance(1)
            self._find_squares(most)

    def __repr__(self) -> str:
        return f"<Diagnosis: {len(self.changes)} changes, {len(self.pairs)} pairs, {len(self.squares)} squares>"

    def _find_changes(self, most: int) -> None:
        links, contexts = self.links, self.contexts
        listed = min(links.repeated, most)
        bounds = np.searchsorted(links.change, np.arange(links.repeated + 1))
        start, end, change = (part[: bounds[-1]] for part in (links.start, links.end, links.change))
        self.joint = self._tests(start, end, number=None, count=1)[0]
        stop = bounds[listed]
        (start, end), change = oriented(contexts, start[:stop], end[:stop]), change[:stop]
        tests = self._tests(start, end, change, listed)
        shown = np.arange(stop) - bounds[change] < most
        start, end, change = start[shown], end[shown], change[shown]
        spans = pairwise(np.searchsorted(change, np.arange(listed + 1)).tolist())
        self.changes = [
            Change(change_between(self.data, contexts, start[a], end[a]), pairs, range(a, b), own)
            for (a, b), pairs, own in zip(spans, np.diff(bounds[: listed + 1]).tolist(), tests, strict=True)
        ]
        self.pairs = self._contrasts(np.column_stack([start, end]), subtracted=[1, 0])
        self.splits = {p.fitted.model: split for p in self.predictions if (split := p.split(start, end))}

    def _find_squares(self, most: int) -> None:
        corners = find_squares(self.contexts, self.links, most)
        count = len(corners)
        start, end = corners.reshape(-1, 2).T
        tests = self._tests(start, end, np.repeat(np.arange(count), 2), count)
        rows = self._observed(LOGIT, np.column_stack([start ^ 1, end])).estimate.reshape(-1, 2).tolist()
        between = partial(change_between, self.data, self.contexts)
        self.squares = [
            Square(between(first, across), between(first, down), (top, bottom), own)
            for (first, across, down, _), (top, bottom), own in zip(corners.tolist(), rows, tests, strict=True)
        ]
        self.corners = self._contrasts(corners, subtracted=[0, 1, 1, 0])

    def _tests(self, start: Ints, end: Ints, number: Ints | None, count: int) -> list[dict[str, Test]]:
        """Each of `count` tests on each scale. `number` says which test each pair is for; None means a joint test."""
        if not self.counted:
            return [{} for _ in range(count)]
        contexts, results = self.contexts, {}
        bounds = [0, len(start)] if number is None else np.searchsorted(number, np.arange(count + 1)).tolist()
        # Where all tableaux are binary, both scales use the same pairs, and so the same design.
        designs: dict[bytes, Design] = {}
        for scale in SCALES:
            used = self._usable(scale, start, end, bounds)
            if not used.any():
                results[scale.name] = [Test()] * count
                continue
            if (key := used.tobytes()) not in designs:
                designs[key] = design(contexts, start[used], end[used], None if number is None else number[used], count)
            results[scale.name] = run_tests(designs[key], scale, contexts.counts(scale.binary_only))
        return [{name: tests[k] for name, tests in results.items()} for k in range(count)]

    def _usable(self, scale: Scale, start: Ints, end: Ints, bounds: list[int]) -> Bools:
        """The pairs that have this scale and, within each test's `bounds`, share no observations."""
        if scale.binary_only:
            return np.asarray(self.contexts.binary[start >> 1] & self.contexts.binary[end >> 1])
        used = np.zeros(len(start), bool)
        for a, b in pairwise(bounds):
            used[a:b] = independent(self.contexts, start[a:b], end[a:b])
        return used

    def _observed(self, scale: Scale, sides: Ints) -> Interval:
        return contrast(scale, self.contexts.counts(scale.binary_only), sides, self.counted, self.fits.options.level)

    def _contrasts(self, sides: Ints, subtracted: list[int]) -> Contrasts:
        known, signed = describe(self.data, self.contexts, sides), sides ^ np.array(subtracted)
        return Contrasts(
            [tuple(known[side] for side in row) for row in sides.tolist()],
            {s.name: self._observed(s, signed) for s in SCALES},
            {p.fitted.model: {s.name: p.contrast(s, signed) for s in SCALES} for p in self.predictions},
        )

    @property
    def conclusion(self) -> list[str]:
        """A few sentences."""
        sentences = []
        if not self.changes:
            sentences.append(
                f"This file has no usable pairs. A test of uniformity needs one change, in one or two constraints, to "
                f"separate at least two pairs of observed contexts, and among the {len(self.contexts):,} here "
                "none does."
            )
        if not self.counted:
            return [*sentences, self.fits.sample.caveat]
        if self.changes:
            sentences += conclusion.uniformity(self.joint, self.changes, self.predictions)
        sentences += [*conclusion.constant_differences(self.squares), *conclusion.best_fit(self.fits.fitted)]
        return [*sentences, *self.fits.sample.caveats]

    @property
    def notes(self) -> list[str]:
        """What was left out, and what does not carry over."""
        notes, table, data = [], self.contexts.table, self.data
        if not table.binary.all():
            notes.append(
                "Where a tableau has over two candidates, they are compared two at a time. Logit uniformity carries "
                "over to those pairwise odds. Probit uniformity, σ_d and the split of the probit change do not, so "
                "they use only tableaux of two candidates. No test counts an observation twice."
            )
        if table.batch.sizes.max(initial=0) > MOST_CANDIDATES:
            notes.append(f"In long tableaux, only the {MOST_CANDIDATES} likeliest candidates are compared.")
        if (np.bincount(data.outcomes) > 1).any():
            notes.append("An overt form with several parses has no one set of violations, so it is in no comparison.")
        if self.links.searched < self.contexts.found:
            notes.append(
                f"Pairs were sought among the {self.links.searched:,} contexts with the most observations, "
                f"of {self.contexts.found:,}."
            )
        return notes

    def to_frame(self) -> "pd.DataFrame":
        """One row a pair: its contexts, its observed changes with their intervals, and each model's predictions."""
        labels = {"change": [change.label for change in self.changes for _ in change.rows]}
        terms = {f"{model}_{name}": getattr(split, name) for model, split in self.splits.items() for name in SPLIT}
        return _frame({**labels, **dict(_columns(self.pairs, ("from", "to"))), **terms})

    def squares_frame(self) -> "pd.DataFrame":
        """One row a square."""
        labels = {name: [change_label(getattr(square, name)) for square in self.squares] for name in ("across", "down")}
        tests = {
            f"{scale.name}_{name}": [getattr(square.tests.get(scale.name, Test()), name) for square in self.squares]
            for scale in SCALES
            for name in ("statistic", "p", "p_holm")
        }
        corners = _columns(self.corners, ("top_left", "top_right", "bottom_left", "bottom_right"))
        return _frame({**labels, **dict(corners), **tests})

    def tests_frame(self) -> "pd.DataFrame":
        """One row for each change and scale, then the joint tests."""
        named = [*((change.label, change.tests) for change in self.changes), ("joint", self.joint)]
        rows = [{"change": label, "scale": s, **asdict(test)} for label, tests in named for s, test in tests.items()]
        return _frame({name: [row[name] for row in rows] for name in ("change", "scale", *asdict(Test()))})


def _columns(contrasts: Contrasts, places: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    for k, place in enumerate(places):
        for name in ("input", "candidate", "rival"):
            yield f"{place}_{name}", [getattr(row[k], name) for row in contrasts.contexts]
        yield f"{place}_frequency", [row[k].frequencies[0] for row in contrasts.contexts]
        yield f"{place}_rival_frequency", [row[k].frequencies[1] for row in contrasts.contexts]
    for scale, observed in contrasts.observed.items():
        yield from {scale: observed.estimate, f"{scale}_low": observed.low, f"{scale}_high": observed.high}.items()
        yield from ((f"{model}_{scale}", values[scale]) for model, values in contrasts.predicted.items())


def _frame(columns: Mapping[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns)
