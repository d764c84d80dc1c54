import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from hginterop import Batch
from hginterop.data.grouping import distinct_rows, linked_groups


@pytest.mark.parametrize("seed", range(10))
def test_groups_are_scipys_components(seed):
    adjacent = np.random.default_rng(seed).random((40, 40)) < 0.02
    count, labels = connected_components(adjacent, directed=False)
    assert linked_groups(adjacent).tolist() == (np.arange(count)[:, None] == labels).tolist()


def test_rows_that_differ_by_rounding_are_one():
    assert len(distinct_rows(np.array([[0.1 + 0.2, 0.0], [0.3, -0.0], [0.3, 1e-9]]))) == 2


def test_tableaux_with_the_same_key_are_still_told_apart(monkeypatch):
    monkeypatch.setattr("hginterop.data.batch.row_keys", lambda rows: np.zeros(len(rows)))
    batch = Batch.of([[[0, 1], [1, 0]], [[0, 2], [1, 0]], [[0, 1], [1, 0]]])
    distinct, rows = batch.distinct()
    assert len(distinct) == 2
    assert distinct.violations[rows].tolist() == batch.violations.tolist()
