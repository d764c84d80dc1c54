"""Which weights a model gets."""

from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hginterop
from hginterop import Grammar, HGInteropError, Tableaux

NAMES = ("Max-IO", "Agree(back,local)", "*V=V")
DATA = replace(Tableaux.from_arrays([[[1, 0, 0], [0, 1, 1]]], constraints=NAMES), abbreviations=("Max", "Agr", "VV"))


def weights(given=None, data=DATA, model="maxent"):
    return hginterop.score(data, model, given).weights.tolist()


@pytest.mark.parametrize(
    "given",
    [
        "2,1.5,-3",
        " 2, 1.5, −3 ",
        "2 1,5 -3",
        "2;1,5;-3",
        "Max=2,Agr=1.5,VV=-3",
        "*V=V=-3,Agree(back,local)=1,5,Max-IO=2",
        "max = 2; AGR = 15e-1; vv = -3",
        [2, 1.5, -3],
        {"VV": -3, "Max-IO": 2, "Agr": 1.5},
        pd.Series({"VV": -3, "Max-IO": 2, "Agr": 1.5}),
    ],
)
def test_ways_to_give_the_same_weights(given):
    assert weights(given) == [2, 1.5, -3]


@given(st.lists(st.floats(-1e6, 1e6), min_size=3, max_size=3), st.permutations(range(3)))
def test_typed_weights_are_read_exactly_in_any_order(numbers, order):
    assert weights(",".join(map(repr, numbers))) == numbers
    assert weights(",".join(f"{NAMES[k]}={numbers[k]!r}" for k in order)) == numbers


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("1,2", r"none for \*V=V"),
        ("1,2,3,4", "no constraint is left for 4"),
        ("1,,3", "is not a weight"),
        ("1,x,3", '"x" is not a weight'),
        ("1,nan,3", '"nan" is not a weight'),
        ("Max=1,Agr=1", r"no weight for \*V=V"),
        ("Maks=1,Agr=1,VV=1", 'no constraint "Maks".*Did you mean "Max"'),
        ("Max=1,Max-IO=2,Agr=1,VV=1", '"Max-IO" has two weights'),
        ("Max=1,Max=2", "two values"),
        ("Max=x", "not a name and a number"),
        ("nowhere.txt", "no such file"),
        ("1e200,1,1", "Scale them down"),
        (None, "there are no weights"),
    ],
)
def test_wrong_weights_are_named(given, complaint):
    with pytest.raises(HGInteropError, match=complaint):
        weights(given)


def test_each_model_takes_its_own_stored_weights():
    stored = [
        Grammar(NAMES, (1, 2, 3), "here", model="maxent"),
        Grammar(NAMES, (4, 5, 6), "there", model="nhg", noise=2),
    ]
    data = replace(DATA, grammars=tuple(stored))
    assert weights(data=data) == [1, 2, 3]
    assert weights(data=data, model="nhg") == [4, 5, 6]
    assert hginterop.score(data, "nhg").noise == 2
    with pytest.raises(HGInteropError, match="none for normal-maxent"):
        weights(data=data, model="normal-maxent")


def test_rankings_are_never_taken_for_weights():
    data = replace(DATA, grammars=(Grammar(NAMES, (100, 99, 98), "it", "rankings", strategy="OptimalityTheory"),))
    with pytest.raises(HGInteropError, match="are rankings"):
        weights(data=data)


def test_a_result_applies_to_new_tableaux_by_name():
    scored = hginterop.score(DATA, "nhg", [1, 2, 3], noise=2)
    again = hginterop.score(Tableaux.from_arrays([[[1, 0, 0], [0, 0, 1]]], constraints=NAMES[::-1]), weights=scored)
    assert (again.model, again.noise, again.weights.tolist()) == ("nhg", 2, [3, 2, 1])


@pytest.mark.parametrize(
    "text",
    [
        "Max 2,0\nAgr 1,5\nVV -3,0",
        "2\tMax\n1.5\tAgr\n-3\tVV",
        "Weights, second run\n\nMax,2\nAgr,1.5\nVV,-3",
        "Contrainte;Poids\nMax;2\nAgr;1,5\nVV;-3",
        "Constraint\tEstimate\tSE\nMax\t2\t0.1\nAgr\t1.5\t0.2\nVV\t-3\t0.4",
        '"","name","weight"\n"1","Max",2\n"2","Agr",1.5\n"3","VV",-3',
        "  Max   Agr    VV\n2.000 1.500 -3.000",
    ],
)
def test_lists_as_people_type_them(tmp_path, text):
    (path := tmp_path / "w.txt").write_text(text)
    assert weights(path) == [2, 1.5, -3]


@pytest.mark.parametrize(("text", "cell"), [("Max,2\nAgr,1,5\nVV,3", "C2"), ("Max,Agr,VV\n2,1,5,3", "D2")])
def test_a_weight_split_by_its_decimal_comma_is_refused(tmp_path, text, cell):
    (path := tmp_path / "w.csv").write_text(text)
    with pytest.raises(HGInteropError, match=f"cell {cell}.*decimal comma"):
        weights(path)
