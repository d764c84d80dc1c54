"""Third parties' plugins, good and broken, as installed packages seen by a fresh process."""

import json
import os
import subprocess
import sys

import openpyxl
import pytest

from hginterop.extending import hooks as hookspecs
from tests.support import ROOT, SCHWA, THREE, from_the_guide, install_plugin, workbook

MODULE = """
import numpy as np
import hginterop

class Model(hginterop.TableauBackend):
    name = {name!r}

    def tableau(self, violations, weights):
        {body}

@hginterop.hookimpl
def register_models(register):
    register(Model)
"""
UNIFORM = "return np.full(len(violations), -np.log(len(violations)))"


COMMAND = """
import hginterop

class Own(hginterop.Command):
    name = "own"
    options = {options}

    def run(self, request):
        {body}

@hginterop.hookimpl
def register_commands(register):
    register(Own)
"""
TITLES = """
import hginterop

class Titles(hginterop.Format):
    name = "titles"

    def write_report(self, report, options):
        return hginterop.Written(",".join(section.title for section in report.sections).encode())

@hginterop.hookimpl
def register_formats(register):
    register(Titles)
"""


@pytest.fixture
def install(tmp_path):
    def install(package, name, source, group="models"):
        install_plugin(tmp_path, package, group, name, source)

    return install


@pytest.fixture
def command(tmp_path):
    def command(*words):
        done = subprocess.run(
            [sys.executable, "-m", "hginterop", *map(str, words)],
            env={**os.environ, "PYTHONPATH": str(tmp_path)},
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr
        return done

    return command


def test_a_third_partys_model_is_listed_and_scores(install, command):
    install("fair", "uniform", MODULE.format(name="uniform", body=UNIFORM))
    assert "uniform (fair)" in command("plugins").stdout
    done = command("score", THREE, "--weights", "1,1,1", "--model", "uniform", "--json")
    assert json.loads(done.stdout)["models"]["uniform"]["probabilities"] == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("verb", [("score", "--weights", "1,1,1,1,1,1"), ("fit",)], ids=["score", "fit"])
@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("raise KeyError('oops')", "KeyError"),
        ("return np.full(len(violations), np.nan)", "NaN"),
        ("return np.zeros(1)", "shape"),
        ("return np.full(len(violations), 1 / len(violations))", "sum to"),
    ],
)
def test_a_wrong_models_numbers_never_reach_the_output(install, command, tmp_path, verb, body, complaint):
    install("faulty", "bad", MODULE.format(name="bad", body=body))
    done = command(verb[0], SCHWA, *verb[1:], "--model", "bad", "-o", tmp_path / "out.xlsx")
    assert done.returncode == 1
    assert '"bad"' in done.stderr
    assert complaint in done.stderr
    assert not done.stdout
    assert not (tmp_path / "out.xlsx").exists()


def test_a_plugin_is_imported_only_by_commands_that_use_it(install, command):
    install("broken", "bad", "print('imported')\nimport no_such_library")
    fine = command("score", THREE, "--weights", "15,8,8")
    assert fine.returncode == 0
    assert "imported" not in fine.stdout
    for words in (["score", THREE, "--weights", "15,8,8", "--model", "bad"], ["plugins"]):
        done = command(*words)
        assert done.returncode == 1
        assert "broken" in done.stderr
        assert "no_such_library" in done.stderr
    assert "normal-maxent" in done.stdout


def test_two_plugins_claiming_one_name(install, command):
    install("rival", "nhg", MODULE.format(name="nhg", body=UNIFORM))
    done = command("score", THREE, "--weights", "15,8,8")
    assert done.returncode == 1
    assert 'hginterop and rival each claim the model "nhg"' in done.stderr
    assert command("score", THREE, "--weights", "15,8,8", "--model", "maxent").returncode == 0


def test_a_class_must_have_its_entry_points_name(install, command):
    install("muddled", "mine", MODULE.format(name="nhg", body=UNIFORM))
    assert 'registers "nhg"' in command("plugins").stderr


def test_a_commands_report_goes_to_help_the_terminal_json_and_the_users_workbook(install, command, tmp_path):
    install("tally", "tally", from_the_guide("tally.py"), "commands")
    assert "count the candidates that violate each constraint" in command("--help").stdout
    assert "the fewest violations that count (default 1)" in command("tally", "--help").stdout
    rows = [["Input", "Output", "Frequency", "A", "B"], ["x", "a", 1, 2, 1], ["", "b", 3, 0, 1], ["", "c", 0, 3, 2]]
    book = workbook(tmp_path / "a.xlsx", rows, Mine=[["kept"]])
    assert json.loads(command("tally", book, "--at-least", "2", "--json").stdout)["tally"] == [2, 1]
    assert command("tally", book, "-o", book).stdout.split()[-4:] == ["A", "2", "B", "3"]
    saved = openpyxl.load_workbook(book)
    assert saved["Mine"]["A1"].value == "kept"
    assert ("B", 3) in [row[:2] for row in saved["Tally"].values]
    assert "--at-least must be 1 or more" in command("tally", book, "--at-least", "0").stderr


def test_a_commands_output_is_refused_before_its_work(install, command, tmp_path):
    install("own", "own", COMMAND.format(options=(), body="raise KeyError('worked')"), "commands")
    thesis = workbook(tmp_path / "thesis.xlsx", [["mine"]])
    assert "may hold your work" in command("own", THREE, "-o", thesis).stderr


@pytest.mark.parametrize(
    ("options", "body", "complaint"),
    [
        ((), "raise KeyError('oops')", "KeyError"),
        ((), "return 'done'", "must return a hginterop.Report, not str"),
        ((), "hginterop.Table('t', [hginterop.Column('a', [1]), hginterop.Column('b', [])])", "one length"),
        ("(hginterop.Option('sheet', '', ''),)", "pass", "names are taken: sheet"),
        ("hginterop.Option('n', 1, '')", "pass", "a tuple"),
    ],
)
def test_a_faulty_command_is_named(install, command, options, body, complaint):
    install("faulty", "own", COMMAND.format(options=options, body=body), "commands")
    done = command("own", THREE)
    assert (done.returncode, done.stdout) == (1, "")
    assert 'the command "own" (from faulty)' in done.stderr
    assert complaint in done.stderr


def test_a_command_that_does_not_load_leaves_the_others_working(install, command):
    install("broken", "own", "import no_such_library", "commands")
    assert "it does not load" in command("--help").stdout
    assert command("show", THREE).returncode == 0
    assert "no_such_library" in command("own", THREE).stderr


def test_a_switch_that_is_on_can_be_turned_off(install, command):
    body = "return hginterop.Report(request.data, figures={'on': request['tidy']})"
    install(
        "own", "own", COMMAND.format(options="(hginterop.Option('tidy', True, '100% tidy'),)", body=body), "commands"
    )
    assert json.loads(command("own", THREE, "--json").stdout)["on"] is True
    assert json.loads(command("own", THREE, "--json", "--no-tidy").stdout)["on"] is False
    assert "100% tidy" in command("own", "--help").stdout


def test_a_third_partys_format_writes_any_report(install, command, tmp_path):
    install("titles", "titles", TITLES, "formats")
    assert command("diagnose", SCHWA, "--model", "maxent", "-o", tmp_path / "a.titles").returncode == 0
    assert "Conclusion" in (tmp_path / "a.titles").read_text().split(",")


def test_every_hook_has_docs():
    hooks = {name: hook for name, hook in vars(hookspecs).items() if hasattr(hook, "hginterop_spec")}
    guide = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    assert hooks
    for name, hook in hooks.items():
        assert hook.__doc__
        assert f"| `{name}(" in guide
