"""Dressed tableaux are read rightly, or asked about with an answer that leads to the right reading."""

import csv
from collections import defaultdict

import pytest

import hginterop
from tests.files.dressing import Dressed
from tests.support import SHARED, needs_corpus

CASES, PARTS = 2000, 8
FAULTS = SHARED / "faults" / "reading"


@pytest.mark.parametrize("part", range(PARTS))
def test_none_is_misread_and_at_most_a_fifth_get_a_question(part, tmp_path):
    outcomes = defaultdict(list)
    for seed in range(part, CASES, PARTS):
        case = Dressed(seed)
        outcomes[case.outcome(*case.saved(tmp_path, excel=seed % 5 == 0))].append(seed)
    asked, _ = outcomes.pop("asked"), outcomes.pop("right")
    assert not outcomes
    assert len(asked) <= CASES / PARTS / 5


@needs_corpus
def test_the_files_that_were_misread():
    with (FAULTS / "expected.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert len(rows) == 23
    for row in rows:
        if row["role"] == "question":
            with pytest.raises(hginterop.HGInteropError):
                hginterop.read(FAULTS / row["file"])
            continue
        # Its first column of numbers may be the frequencies.
        data = hginterop.read(
            FAULTS / row["file"], column=["D=constraint"] if row["file"] == "input-in-header-row.txt" else []
        )
        found = [len(data), len(data.candidates), len(data.constraints), data.frequencies.sum(), data.violations.sum()]
        expected = [row[key] for key in ("inputs", "candidates", "constraints", "total_frequency", "total_violations")]
        assert found == pytest.approx([float(own or ours) for own, ours in zip(expected, found, strict=True)]), row[
            "file"
        ]
