"""Third parties' plugins, good and broken, as installed packages seen by a fresh process."""

import json
import os
import subprocess
import sys

import pytest

from hginterop.extending import hooks as hookspecs
from tests.support import ROOT, SCHWA, THREE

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


@pytest.fixture
def install(tmp_path):
    def install(package, name, source):
        (tmp_path / f"{package}.py").write_text(source)
        info = tmp_path / f"{package}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[hginterop.models]\n{name} = {package}\n")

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


def test_every_hook_has_docs():
    hooks = {name: hook for name, hook in vars(hookspecs).items() if hasattr(hook, "hginterop_spec")}
    guide = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    assert hooks
    for name, hook in hooks.items():
        assert hook.__doc__
        assert f"| `{name}(" in guide
