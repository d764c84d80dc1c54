"""Results are values: they can't be altered, can be compared and kept in sets, and work each figure out once."""

import ast
import dataclasses
import inspect
from abc import ABC
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pytest
from pytest import approx

import hginterop
from hginterop.progress import listening
from tests.statistics.backends import Curved
from tests.statistics.samples import VOWELS, contests, tableaux

LOOSE = contests([[1, 1, 0], [0, 0, 1], [1, 0, 0]], [[30, 10], [9, 0], [0, 0]])
AVERAGE = tableaux([[[2, 0], [1, 1], [0, 2], [0, 2]]], [[5, 3, 2, 2]])
RESULTS = {
    "fit": lambda: hginterop.fit(LOOSE),
    "search": lambda: hginterop.fit(LOOSE, Curved),
    "compare": lambda: hginterop.compare(AVERAGE),
    "cross_validate": lambda: hginterop.cross_validate(LOOSE, "maxent"),
    "diagnose": lambda: hginterop.diagnose(hginterop.read(VOWELS)),
    "explain": lambda: hginterop.explain(AVERAGE, 1, [1, 2]),
    "explain two": lambda: hginterop.explain(LOOSE, 1, [1, 2, 3]),
}


def parts(value, path="", seen=None):
    """Every object of hginterop's analysis within a result, by its path, including those made on demand."""
    seen = {} if seen is None else seen
    if id(value) in seen:
        return
    seen[id(value)] = value
    if isinstance(value, list | tuple):
        inner = dict(enumerate(value))
    elif isinstance(value, Mapping):
        inner = dict(enumerate(value.values()))
    elif type(value).__module__.startswith("hginterop.analysis"):
        yield path, value
        lazy = inspect.getmembers(type(value), lambda member: isinstance(member, cached_property))
        inner = {**{name: getattr(value, name) for name, _ in lazy}, **vars(value)}
    else:
        return
    for name, part in inner.items():
        yield from parts(part, f"{path}.{name}", seen)


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_no_record_can_be_altered_and_comparing_two_raises_nothing(make):
    """Generated equality would ask for the truth of an array, and raise."""
    first, second = dict(parts(make())), dict(parts(make()))
    records = {path: part for path, part in first.items() if dataclasses.is_dataclass(part)}
    assert records
    for path, record in records.items():
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(record, dataclasses.fields(record)[0].name, None)
        assert (record == second[path]) in (True, False)
        if any(isinstance(value, np.ndarray) for value in vars(record).values()):
            assert record in {record}


def shares(label, work):
    """The distinct shares of a task that are reported as done."""
    seen = []
    with listening(lambda own, share: own.startswith(label) and seen.append(share)):
        work()
    return [share for share in dict.fromkeys(seen) if share]


@pytest.mark.parametrize(
    ("label", "work", "steps"),
    [
        ("Intervals for MaxEnt", lambda: hginterop.fit(LOOSE, fix={"A": 0}).intervals, 2),
        ("Fitting", lambda: hginterop.compare(LOOSE), 3),
        ("Testing", lambda: hginterop.compare(LOOSE, ["maxent", "nhg"]).tests_frame(), 6),
        ("Cross-validating", lambda: hginterop.cross_validate(LOOSE, folds=4, prior_sds=[1, 2]), 24),
    ],
)
def test_progress_goes_to_the_end_in_even_steps(label, work, steps):
    assert shares(label, work) == approx(np.arange(1, steps + 1) / steps)


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_every_part_keeps_the_contract_of_its_base(make):
    """A method with no body would return None unless it is abstract, and a property must be one in each subclass."""
    for kind in {type(part) for _, part in parts(make())}:
        for base in [own for own in kind.__mro__[1:] if ABC in own.__bases__ and "analysis" in own.__module__]:
            (source,) = ast.parse(inspect.getsource(base)).body
            stubs = {
                own.name
                for own in source.body
                if isinstance(own, ast.FunctionDef) and isinstance(own.body[-1], ast.Expr)
            }
            assert stubs == base.__abstractmethods__
            assert all(callable(getattr(base, name)) == callable(getattr(kind, name)) for name in stubs)


@pytest.mark.parametrize("name", ["fit", "compare", "cross_validate", "diagnose"])
def test_an_option_that_the_help_lists_takes_effect(name):
    function = getattr(hginterop, name)
    assert "max_weight" in inspect.getdoc(function)
    found = [part for _, part in parts(function(contests([[1]], [[35, 15]]), "maxent", max_weight=0))]
    heights = [5 * part.held_out for part in found if hasattr(part, "held_out")]
    heights += [part.log_likelihood for part in found if isinstance(part, hginterop.Fitted)]
    assert heights == approx([50 * np.log(0.5)])
