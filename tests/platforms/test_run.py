"""run.py, on a project of a few lines with no dependencies. Only the first start in each test may use the network."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

RECIPE = """
[build-system]
requires = ["hatchling>=1.27"]
build-backend = "hatchling.build"
[project]
name = "{name}"
version = "1"
[tool.hatch.build.targets.wheel]
packages = ["{name}"]
"""
MAIN = """
import importlib.util, sys
print(*[name for name in sys.argv[1:] if importlib.util.find_spec(name)])
"""


def add_package(folder, name):
    (folder / name).mkdir(parents=True)
    (folder / name / "__init__.py").touch()
    (folder / "pyproject.toml").write_text(RECIPE.format(name=name))


def start(folder, *words, **variables):
    variables = {**os.environ, "PIP_NO_INDEX": "1", "PYTHONIOENCODING": "utf-8", **variables}
    command = [sys.executable, "run.py", *words]
    return subprocess.run(command, cwd=folder, env=variables, input="", capture_output=True, encoding="utf-8")


def found(folder, *modules, **variables):
    """Those of the modules that the installed hginterop can import."""
    done = start(folder, *modules, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "José 100% #1 [a b]"
    add_package(folder, "hginterop")
    add_package(folder / "plugins" / "one", "hginterop_one")
    (folder / "hginterop" / "__main__.py").write_text(MAIN)
    (folder / "hginterop" / "old.py").touch()
    shutil.copy(ROOT / "run.py", folder)
    return folder


def test_the_install_is_plain_and_follows_the_source_of_a_copied_folder(project):
    modules = ["hginterop.old", "hginterop.new", "hginterop_one", "hginterop_two", "run"]
    # What another computer's environment looks like from here: a Python that does not run.
    broken = project / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    broken.parent.mkdir(parents=True)
    broken.write_text("")
    assert found(project, *modules, PIP_NO_INDEX="0") == ["hginterop.old", "hginterop_one"]
    assert not list(project.glob(".venv/**/*hginterop*.pth"))

    copy = shutil.copytree(project, project.with_name("Zoë's copy"), symlinks=True)
    (copy / "hginterop" / ".DS_Store").touch()
    (copy / "hginterop" / "__pycache__").mkdir()
    (copy / "hginterop" / "__pycache__" / "old.pyc").touch()
    unchanged = start(copy, *modules)
    assert (unchanged.stdout.split(), unchanged.stderr) == (["hginterop.old", "hginterop_one"], "")

    (copy / "hginterop" / "old.py").rename(copy / "hginterop" / "new.py")
    shutil.rmtree(copy / "plugins" / "one")
    add_package(copy / "plugins" / "two", "hginterop_two")
    assert found(copy, *modules) == ["hginterop.new", "hginterop_two"]
    assert found(project, *modules) == ["hginterop.old", "hginterop_one"]


def test_a_failed_update_is_reported_and_made_good(project):
    assert found(project, "hginterop_one", PIP_NO_INDEX="0") == ["hginterop_one"]
    recipe = (project / "pyproject.toml").read_text()
    (project / "plugins").rename(project / "aside")
    (project / "pyproject.toml").write_text(recipe.replace("[project]", '[project]\ndependencies = ["six"]'))
    failed = start(project, PIP_FIND_LINKS=str(project))
    assert failed.returncode == 1
    assert "internet connection" in failed.stderr

    (project / "aside").rename(project / "plugins")
    (project / "pyproject.toml").write_text(recipe)
    assert found(project, "hginterop_one") == ["hginterop_one"]


def test_a_folder_that_cannot_hold_the_environment_is_reported(project):
    (project / ".venv").touch()
    assert start(project).stderr.startswith("Could not set up")


@pytest.mark.parametrize(
    ("disguise", "need"), [("sys.version_info = (3, 9, 6)", "3.11 or later"), ("sys.maxsize = 2**31 - 1", "64-bit")]
)
def test_an_unsuitable_python_is_refused_before_any_setup(project, tmp_path, disguise, need):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; {disguise}")
    assert need in start(project, PYTHONPATH=str(tmp_path)).stderr
    assert not (project / ".venv").exists()
