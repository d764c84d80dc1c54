"""Options are declared once, parsed alike everywhere, and named in the words of the interface in use."""

import ast
import inspect
import pickle
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hginterop
from hginterop.app.server import create_app
from hginterop.options.numbers import TwoReadingsError, parse_list, parse_number, parse_whole
from tests.support import ROOT, SCHWA, THREE, run


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,5", 1.5),
        ("0,125", 0.125),
        ("1.296", 1.296),
        ("1,296.5", 1296.5),
        ("1.296,5", 1296.5),
        ("1,000,000", 1e6),
        ("1 296", 1296),
        ("1234,567", 1234.567),
        (" −2e3 ", -2000),
        ("95%", 0.95),
    ],
)
def test_a_number_with_one_reading(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "nan", "inf", "1,2,3", "1_000", "two", None, True])
def test_what_is_no_number(text):
    with pytest.raises(hginterop.HGInteropError, match="is not a number"):
        parse_number(text)


@given(st.integers(1000, 999_999))
def test_a_number_with_two_readings_is_asked_about(number):
    with pytest.raises(TwoReadingsError, match=f"may be {number} or"):
        parse_number(f"{number:,}")
    with pytest.raises(TwoReadingsError):
        parse_whole(f"{number:,}".replace(",", "."))


@given(st.lists(st.integers(-9999, 9999).map(lambda n: n / 100), min_size=2, max_size=5))
def test_a_list_reads_the_same_with_decimal_commas(numbers):
    assert parse_list(",".join(map(str, numbers))) == numbers
    assert parse_list(";".join(map(str, numbers)).replace(".", ",")) == numbers


@pytest.mark.parametrize(
    "words",
    [
        ["fit", "--total-sample-size", "1,296"],
        ["fit", "--total-sample-size", "1.296"],
        ["fit", "--sample-size", "1,296"],
        ["fit", "--prior-sd", "1,000"],
        ["fit", "--bounds", "NoSchwa=0:1,000"],
        ["fit", "--fix", "NoSchwa=1,000"],
        ["score", "--noise", "1,000"],
        ["simulate", "--sample-size", "1,000"],
        ["compare", "--prior-sds", "1,000"],
    ],
    ids=" ".join,
)
def test_the_command_line_asks_about_such_a_number(words):
    done = run(words[0], SCHWA, *words[1:])
    assert done.status == 1
    assert f"for {words[1]}," in done.err
    assert " may " in done.err


def test_each_option_of_a_fit_is_a_flag_a_keyword_and_a_field():
    page = create_app(80).test_client().get("/", headers={"Host": "localhost"}).text
    flags, keywords = run("fit", "--help").out, inspect.signature(hginterop.fit).parameters
    for option in (*hginterop.FitOptions.declared(), *hginterop.ReadOptions.declared()):
        assert f"--{option.name.replace('_', '-')}" in flags
        assert option.name in keywords or option.name in inspect.signature(hginterop.read).parameters
        assert option.help[:12] in " ".join((hginterop.fit.__doc__ + hginterop.read.__doc__).split())
        names_a_file = option.name in ("prior", "prior_kind", "prior_signs", "frequencies")
        assert (f'name="{option.name}"' in page) != names_a_file


def test_a_message_names_an_option_as_the_interface_does():
    assert "add --prior-sd" in run("fit", SCHWA, "--prior-mean", "2").err
    with pytest.raises(hginterop.HGInteropError, match="add prior_sd="):
        hginterop.fit(SCHWA, prior_mean=2)


def test_no_message_spells_out_a_flag():
    spelled = []
    for path in [*(ROOT / "hginterop").rglob("*.py"), *ROOT.glob("plugins/*/hginterop_*/*.py")]:
        tree = ast.parse(path.read_bytes())
        docstrings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
        for node in ast.walk(tree):
            text = node.value if isinstance(node, ast.Constant) and node not in docstrings else None
            is_example = isinstance(text, str) and re.search(r"hginterop [a-z]+ \S+\.", text)
            if isinstance(text, str) and re.search(r"(^|[\s(])(--[a-z]|-o )", text) and not is_example:
                spelled.append(path.relative_to(ROOT).as_posix())
    assert set(spelled) == {"hginterop/cli/parsing.py"}


def test_help_does_not_wait_for_numpy():
    script = "import sys, hginterop.cli\ntry: hginterop.cli.main(['--help'])\nfinally: print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.endswith("False\n")


def test_python_runs_any_command(tmp_path):
    report = hginterop.run("score", THREE, weights=[15, 8, 8], model="maxent", output=tmp_path / "a.html")
    assert report.scored[0].probabilities[0] == pytest.approx(1 / (1 + 2 / 2.718281828))
    assert "0.576117" in (tmp_path / "a.html").read_text("utf-8")
    hginterop.write(hginterop.run("show", hginterop.read(THREE)), tmp_path / "b.html")
    assert "3 candidates" in (tmp_path / "b.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "keywords", "complaint"),
    [
        (["scroe", THREE], {}, 'Did you mean "score"'),
        (["score"], {}, "needs tableaux"),
        (["score", THREE, THREE], {}, "one file of tableaux, not 2"),
        (["score", 3], {}, "not a int"),
        (["plugins", THREE], {}, "takes no tableaux"),
        (["score", THREE], {"wieghts": [1]}, 'Did you mean "weights"'),
        (["show", THREE], {"json": True}, 'no option "json"'),
        (["convert", THREE], {}, "needs output="),
        (["explain", THREE], {"input": "a", "tableau": 1}, "input= or tableau=, not both"),
    ],
)
def test_a_bad_call_from_python_says_what_to_do(arguments, keywords, complaint):
    with pytest.raises(hginterop.HGInteropError, match=complaint):
        hginterop.run(*arguments, **keywords)


def test_score_takes_a_path():
    assert hginterop.score(str(THREE), "nhg", [15, 8, 8]).probabilities[0] == pytest.approx(0.598651, abs=1e-6)


def test_a_question_can_be_pickled(tmp_path):
    (path := tmp_path / "a.csv").write_text("Input,Output,Foo,A\nx,a,1,2\nx,b,0,1\n")
    with pytest.raises(hginterop.AmbiguousError) as raised:
        hginterop.read(path)
    again = pickle.loads(pickle.dumps(raised.value))
    assert (str(again), again.place, again.choices) == (str(raised.value), raised.value.place, raised.value.choices)
