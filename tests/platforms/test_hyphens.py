"""Values that begin with a hyphen, for options of a parser, of a group and of an exclusive group."""

import pytest

from tests.support import THREE, run, workbook


def test_a_value_may_begin_with_a_hyphen(tmp_path):
    rows = [["", "", "", "A", "B"], ["-um-", "x", 1, 1, 0], ["", "y", 1, 0, 1]]
    path = workbook(tmp_path / "a.xlsx", [["notes"]], **{"-s": rows})
    done = run("explain", path, "--sheet", "-s", "--input", "-um-", "--weights", "-1,2", "--model", "maxent")
    assert done.status == 0, done.err
    assert "-um-" in done.out


@pytest.mark.parametrize("option", ["--json", "--sheet=a", "-h"])
def test_an_option_is_not_taken_for_a_value(option):
    assert "--weights: expected one argument" in run("score", THREE, "--weights", option).err


def test_a_switch_takes_no_value():
    assert "unrecognized arguments: -x" in run("score", THREE, "--json", "-x").err
