"""Files of weights and of priors, as people type them and programs write them."""

import json

import pytest

from hginterop.data.grammar import Grammar, Origin
from hginterop.errors import AmbiguousError, HGInteropError
from hginterop.formats.priors import read_priors
from hginterop.formats.weights import weights_file
from hginterop.formats.weights_reading import read_weights
from hginterop.options.files import ReadOptions, WriteOptions
from tests.files.tables import H, X, tabbed
from tests.support import workbook


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "w.txt").write_bytes(text if isinstance(text, bytes) else tabbed(text))
        return path

    return save


def pairs(path, **options):
    (grammar,) = read_weights(path, ReadOptions(**options))
    assert grammar.origin.file == str(path)
    return dict(zip(grammar.names, grammar.weights, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "PkProm 2;*Complex Coda: 0,5",
        "PkProm:|2;*Complex Coda:|1/2",
        "PkProm|=|2;*Complex Coda|=|50%",
        "# from 2019|7;PkProm|2;*Complex Coda|0.5",
        "1|PkProm|2;2|*Complex Coda|0.5",
        "2|PkProm;0.5|*Complex Coda",
        "Name|Rank|Estimate|SE;PkProm|1|2|0.1;*Complex Coda|2|0.5|0.1",
        "Name|Value|Note;PkProm|2;*Complex Coda|0.5|7",
        "Title|of it;Name|Mine;PkProm|2;*Complex Coda|0.5",
        "PkProm|*Complex Coda;2|0.5",
        "|PkProm|*Complex Coda;Weights|2|0.5",
        "Name|PkProm|*Complex Coda;w|-2|-0.5",
        "Input|Output|Freq|PkProm|*Complex Coda;|||2|0.5;x|a|3|1|;|b|1||2",
        '{"PkProm": 2, "*Complex Coda": "0,5"}',
    ],
)
def test_lists_of_weights(saved, text):
    assert pairs(saved(text)) == {"PkProm": 2, "*Complex Coda": 0.5}


@pytest.mark.parametrize("text", ["PKPROM 2", "Name|Weight;PKPROM|2", "Name|Mine;PKPROM|2"])
def test_a_single_weight(saved, text):
    assert pairs(saved(text)) == {"PKPROM": 2}


def test_the_options_on_signs_and_decimal_marks_apply(saved):
    assert pairs(saved("A|-1,296;B|-2"), decimal="comma", weight_signs="as-written") == {"A": -1.296, "B": -2}
    assert pairs(saved("A|1,296;B|2.5")) == {"A": 1296, "B": 2.5}
    assert pairs(saved(b"A;1,296\nB;2")) == {"A": 1.296, "B": 2}
    assert "-2 is read as 2" in read_weights(saved("A|-2"), ReadOptions())[0].notes[0]


def test_weights_on_a_later_sheet(tmp_path):
    path = workbook(tmp_path / "w.xlsx", [["A", 1, 2]], Empty=[], Prose=[["see", "below"]], Last=[["A", 1.5], ["B", 2]])
    assert pairs(path) == {"A": 1.5, "B": 2}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A = 1,296;B = 2", 'cell B1: "1,296" may be 1296 or 1.296.'),
        ("A|1;B|**", 'cell B2: "\\*\\*" is not a weight.'),
        ("A|1;B|#REF!", "cell B2: this cell holds the error"),
        ("A|1;B||x", "cell B2: a weight is missing."),
        (b"A,1\nB,2,5", "cell C2: this number is one too many."),
        (b"A,B\n1,2,5", "cell C2: this number is one too many."),
        ("A|0|9;B|0|9", "line 1: there are several numbers for each name.* with prior="),
        ("Name|Weight|Value;A|0|9;B|0|9", "line 2: there are several numbers"),
        ("A|0|9|9;B|0|9|9", "no weights were found"),
        ("1|2|3;4|5|6", "no weights were found"),
        ("only words", "no weights were found"),
        (b"", "there is nothing in it"),
        (f"{H};{X}", "it holds tableaux, but no weights"),
        (b'"ooTextFile"\n"Sound" 1\nA 1', 'class "Sound"'),
        (b"|weights| after optimization:\nA (mu=0.0, sigma^2=1.0)\tNaN", '"NaN" is not a weight'),
        ('{"A": true}', '"True" is not a weight'),
        ('{"A": 1', "this JSON is neither"),
        ('{"models": {}, "constraints": []}', "this JSON is neither"),
        ('{"models": {"nhg": {"weights": [1]}}, "constraints": ["A", "B"]}', "this JSON is neither"),
        ('{"models": {}, "format_version": 3}', "a later version"),
        ('# hginterop weights {"format_version": 3};Constraint|w;A|1', "a later version"),
        ('# hginterop weights {"columns": [{}, {}]};Constraint|w;A|1', "does not match the rest"),
        ('# hginterop weights {"columns": [{}]};Constraint|w;A|x', 'cell B3: "x" is not a weight'),
    ],
)
def test_faulty_weights(saved, text, said):
    with pytest.raises(HGInteropError, match=said):
        read_weights(saved(text), ReadOptions())


def test_our_own_file_holds_every_setting(saved):
    names, origin = ("-um", "12", '"A"'), Origin("file", str(saved("")))
    fitted = {"statuses": ("fixed", "left out", "determined"), "remarks": ("fixed", "left out", "")}
    grammars = (
        Grammar(names, (1.5, 0, 2), origin, model="nhg", noise=2.0, options={"a": "b"}, left_out=("12",), **fitted),
        Grammar(names, (-1, -2, 0), origin, "log weights", strategy="ExponentialHG", tolerance=0.01),
    )
    content, notes = weights_file(grammars, WriteOptions())
    first, *rest = content.decode().split("\r\n")
    assert rest == ["Constraint\tnhg\tWeight", "'-um\t1.5\t-1", "12\t0\t-2", '"""A"""\t2\t0', ""]
    assert json.loads(first.removeprefix("# hginterop weights "))["format_version"] == 2
    assert ["apostrophe" in note for note in notes] == [True]
    assert read_weights(saved(content), ReadOptions()) == grammars
    resaved = "\n".join(['"' + first.replace('"', '""') + '"\t\t', *rest]).encode()
    assert read_weights(saved(resaved), ReadOptions()) == grammars
    # What a fit said does not hold once a weight is gone.
    assert read_weights(saved(content.replace(b"12\t0\t-2\r\n", b"")), ReadOptions())[0].statuses == ()


def test_weights_that_were_negated_in_our_own_file(saved):
    text = '# hginterop weights {"columns": [{"values": "weights", "statuses": ["odd"], "remarks": [""]}]};C|w;A|-2'
    (grammar,) = read_weights(saved(text), ReadOptions())
    assert (grammar.weights, grammar.statuses) == ((2,), ())


@pytest.mark.parametrize(
    ("text", "kind", "signs", "mu", "sigma", "notes"),
    [
        ("A|0|10;B|1.5|0.5", "sd", None, [0, 1.5], [10, 0.5], 0),
        ("Priors;1|A|0|10;2|B|-1|2", "sd", None, [0, -1], [10, 2], 0),
        ("Constraint|Mu|Sigma;A|0|10;B|1|2", None, None, [0, 1], [10, 2], 0),
        ("SD|Mean|Constraint name;10|0|A;2|1|B", None, None, [0, 1], [10, 2], 0),
        ("μ|Constraint|St. dev;0|A|10;1|B|2", None, "negative", [0, -1], [10, 2], 1),
        ("Name|Centre|Width;A|0|10;B|1|2", "sd", "as-written", [0, 1], [10, 2], 0),
        ("A|0|200;B|0|8", "variance", None, [0, 0], [10, 2], 1),
        ("A|0|200;B|-3|8", "variance", None, [0, 3], [10, 2], 2),
        ("Name|Mu|Sigma^2;A|0|200;B|3|8", "variance", "as-written", [0, 3], [10, 2], 1),
        ("Name|Mu|Sigma;A|0|200;B|3|8", "variance", "negative", [0, -3], [10, 2], 2),
    ],
)
def test_priors(saved, text, kind, signs, mu, sigma, notes):
    """The MaxEnt Grammar Tool's penalty w²/200 is w²/(2 × 10²)."""
    priors = read_priors(saved(text), kind, signs)
    assert (priors.names, priors.mu, priors.sigma, len(priors.notes)) == (["A", "B"], mu, sigma, notes)


@pytest.mark.parametrize(
    ("text", "kind", "said"),
    [
        ("A|1;B|2", "sd", "a constraint, a mean and a spread"),
        ("A|0|1", None, 'Give prior_kind="sd" or prior_kind="variance"'),
        ("Name|Mu|Variance;A|0|1", None, "cell C1: this variance may be"),
        ("A|0|1;B|0|0", "sd", "cell C2: a prior's spread must be above 0, not 0"),
        ("A|0|-1", "sd", "cell C1: a prior's spread must be above 0"),
        ("A|0|1;B|0", "sd", "cell C2: a spread is missing"),
        ("A|x|1;B|0|1", "sd", 'cell B1: "x" is not a mean'),
        ("A|0|1,000;B|0|1", "sd", 'cell C1: "1,000" may be 1000 or 1.'),
        (b"A,0,1\nB,0,2,5", "sd", "cell D2: this number is one too many"),
    ],
)
def test_faulty_priors(saved, text, kind, said):
    with pytest.raises(HGInteropError, match=said):
        read_priors(saved(text), kind)


def test_a_positive_mean_for_the_tool_is_asked_about(saved):
    with pytest.raises(AmbiguousError, match=r"cell B2: .* a mean of 0.5 to prefer a weight of -0.5") as caught:
        read_priors(saved("A|0|8;B|0.5|8"), "variance")
    assert [choice.options["prior_signs"] for choice in caught.value.choices] == ["as-written", "negative"]
