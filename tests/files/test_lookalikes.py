"""Rows and columns that look like candidates, constraints or frequencies, and are not."""

import pytest

import hginterop

MARKS = [[1, 0], [0, 1], [1, 0], [0, 2]]
COUNTS = [30, 10, 2, 2]


def read(tmp_path, before=(), after=(), inputs="x_y_", frequency=("Freq", *COUNTS), foot="", **options):
    """Two tableaux, with further columns before and after the constraints."""
    columns = [("Input", *(label.strip("_") for label in inputs)), ("Output", *"abab"), frequency, *before]
    columns += [*zip(("Max", "Dep"), *MARKS, strict=True), *after]
    (path := tmp_path / "a.txt").write_text(
        "\n".join("\t".join(map(str, row)) for row in zip(*columns, strict=True)) + foot, "utf-8"
    )
    return hginterop.read(path, **options)


def is_right(data, counts=COUNTS):
    found = data.inputs, data.constraints, data.violations.tolist(), data.frequencies.tolist()
    return found == (("x", "y"), ("Max", "Dep"), MARKS, counts)


@pytest.mark.parametrize(
    "column", [("%", 75, 25, 50, 50), ("Anteil", 0.75, 0.25, 0.5, 0.5), ("N", 40, 40, 4, 4), ("Total", 40, 40, 4, 4)]
)
def test_a_column_made_from_the_frequencies_is_no_constraint(tmp_path, column):
    assert is_right(read(tmp_path, before=[column]))


def test_fractional_violations_with_no_frequencies_are_a_constraint(tmp_path):
    data = read(tmp_path, before=[("Effort", 0.5, 0, 0.2, 0)], frequency=("Freq", 0, 0, 0, 0))
    assert data.constraints == ("Effort", "Max", "Dep")


def test_predictions_and_trial_numbers_are_no_constraints(tmp_path):
    assert is_right(read(tmp_path, after=[("Pred p(SR|UR)", 0.7, 0.2, 0.4, 0.3), ("Trial id", 1, 1, 2, 2)]))
    assert is_right(read(tmp_path, after=[("Subject_no", 7, 7, 8, 8)]))


@pytest.mark.parametrize(
    ("first", "second", "setting"),
    [
        (("Frequency", 900, 900, 17, 17), ("Observed", *COUNTS), "D=frequency"),
        (("N", 40, "", 4, ""), ("Observed", *COUNTS), "D=frequency"),
        (("Exp1", 31, 10, 2, 2), ("Exp2", 50, 9, 1, 3), "D=ignore"),
    ],
)
def test_rival_frequencies_are_asked_about(tmp_path, first, second, setting):
    with pytest.raises(hginterop.AmbiguousError, match=setting):
        read(tmp_path, [second], frequency=first)
    assert is_right(
        read(tmp_path, [second], frequency=first, column=[setting]),
        list((first if "ignore" in setting else second)[1:]),
    )


@pytest.mark.parametrize("marks", [("✓", "", "", "✓"), ("Yes", "no", "no", "yes")])
def test_winners_in_words(tmp_path, marks):
    assert is_right(read(tmp_path, frequency=("Winner", *marks)), [1, 0, 0, 1])


@pytest.mark.parametrize("ditto", ["NA", "nan", '"', "-"])
def test_a_ditto_continues_the_tableau(tmp_path, ditto):
    assert is_right(read(tmp_path, inputs=["x", ditto, "y", ditto]))


@pytest.mark.parametrize(
    ("inputs", "foot", "rows"),
    [
        ("x_y_", "\n\tmu\t\t0\t0\n\tsigma\t\t10\t10", "6-7"),
        ("xxyy", "\n\n\tSeen\t44\t6\t3\n\tDue\t44\t5.9\t3.1", "7-8"),
    ],
)
def test_statistics_under_the_last_tableau_are_asked_about(tmp_path, inputs, foot, rows):
    with pytest.raises(hginterop.AmbiguousError, match=f'row="{rows}=ignore"'):
        read(tmp_path, inputs=inputs, foot=foot)
    assert is_right(read(tmp_path, inputs=inputs, foot=foot, row=[f"{rows}=ignore"]))
