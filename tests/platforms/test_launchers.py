"""The launcher for this system, with Pythons that are made to look missing, old or 32-bit, and a stand-in run.py."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

WINDOWS = os.name == "nt"
LAUNCHER = "Start on Windows.bat" if WINDOWS else "Start on macOS.command"
PAUSE = "Press any key" if WINDOWS else "Press Return"
OLD, NARROW = "sys.version_info = (3, 9, 6)", "sys.maxsize = 2**31 - 1"
STORE_ALIAS = "print('Python was not found', file=sys.stderr); os._exit(9009)"

posix_only = pytest.mark.skipif(WINDOWS, reason="tests the macOS launcher")


class Computer:
    def __init__(self, root):
        self.root, self.folder, self.places = root, root / "José & (co)!", []
        self.folder.mkdir()
        shutil.copy(ROOT / LAUNCHER, self.folder)
        (self.folder / "run.py").write_text("import sys; print('ran', sys.argv[1:])")
        self.variables = {**os.environ, "LOCALAPPDATA": str(root), "PROGRAMFILES": str(root)}

    def script(self, place, name, text):
        (self.root / place).mkdir(exist_ok=True)
        (self.root / place / name).write_text(f"#!/bin/sh\n{text}\n")
        (self.root / place / name).chmod(0o755)
        self.places.append(self.root / place)

    def add_python(self, disguise="", name="python3"):
        """A real Python, which runs `disguise` as it starts."""
        (place := self.root / f"python {len(self.places)}").mkdir()
        (place / "sitecustomize.py").write_text(f"import os, sys\n{disguise}")
        if WINDOWS:
            self.variables["PYTHONPATH"] = str(place)
            self.places.append(Path(sys.base_prefix))
        else:
            self.script(place.name, name, f'PYTHONPATH="{place}" exec "{sys.executable}" "$@"')

    def start(self, *words):
        places = os.pathsep.join(map(str, self.places))
        if WINDOWS:
            command, cwd = [LAUNCHER], self.folder
            variables = {**self.variables, "PATH": places, "WINEPATH": places}
        else:
            # Finder starts it in the home folder.
            command, cwd = [self.folder / LAUNCHER], self.root
            variables = {**self.variables, "HGINTEROP_PYTHON_PATH": places, "PATH": f"{places}:{os.defpath}"}
        return subprocess.run(
            [*command, *words], shell=WINDOWS, cwd=cwd, env=variables, input="\n", capture_output=True, text=True
        )


@pytest.fixture
def computer(tmp_path):
    return Computer(tmp_path)


def test_it_opens_the_page(computer):
    computer.add_python()
    done = computer.start()
    assert (done.returncode, done.stdout.strip()) == (0, "ran ['app']")


def test_arguments_and_the_status_pass_through(computer):
    computer.add_python()
    (computer.folder / "run.py").write_text("import sys; print(sys.argv[1:]); sys.exit(3)")
    done = computer.start("show", "my data.xlsx")
    assert (done.returncode, done.stdout.strip()) == (3, "['show', 'my data.xlsx']")


@pytest.mark.parametrize(
    ("disguise", "problem"),
    [(None, "is not installed"), (STORE_ALIAS, "is not installed"), (OLD, "is too old"), (NARROW, "is 32-bit")],
    ids=["none", "alias", "old", "32-bit"],
)
def test_it_says_what_is_wrong_with_python_and_waits(computer, disguise, problem):
    if disguise:
        computer.add_python(disguise)
    done = computer.start()
    assert (done.returncode, done.stderr) == (1, "")
    for words in (problem, "python.org/downloads", PAUSE):
        assert words in done.stdout


def test_it_waits_after_a_failed_setup(computer):
    computer.add_python()
    (computer.folder / "run.py").write_text("raise SystemExit('no connection')")
    done = computer.start()
    assert (done.returncode, done.stderr.strip()) == (1, "no connection")
    assert PAUSE in done.stdout


def test_it_says_when_it_has_left_its_folder(computer):
    computer.add_python()
    (computer.folder / "run.py").unlink()
    done = computer.start()
    assert "must stay in the hginterop folder" in done.stdout
    assert PAUSE in done.stdout


@pytest.mark.skipif(not WINDOWS, reason="tests the Windows launcher")
def test_a_python_that_is_not_on_the_path_is_found(computer):
    installed = computer.root / "Programs" / "Python" / "Python313"
    installed.mkdir(parents=True)
    for path in [Path(sys.base_prefix, "python.exe"), *Path(sys.base_prefix).glob("*.dll")]:
        shutil.copy(path, installed)
    computer.variables["PYTHONHOME"] = sys.base_prefix
    assert "ran ['app']" in computer.start().stdout


@posix_only
@pytest.mark.parametrize("name", ["python3", "python3.13"])
def test_a_good_python_is_found_behind_an_old_one(computer, name):
    computer.add_python(OLD)
    computer.add_python(name=name)
    assert computer.start().stdout == "ran ['app']\n"


@posix_only
@pytest.mark.parametrize("has_tools", [False, True])
def test_apples_python_is_tried_only_if_the_developer_tools_are_there(computer, has_tools):
    computer.script("apple", "xcode-select", "exit 0" if has_tools else "exit 2")
    computer.script("apple", "python3", "touch tried; exit 1")
    assert "is not installed" in computer.start().stdout
    assert (computer.root / "tried").exists() == has_tools


def test_each_launcher_has_its_systems_line_ends():
    batch = (ROOT / "Start on Windows.bat").read_bytes()
    assert batch.count(b"\n") == batch.count(b"\r\n")
    assert b"\r" not in (ROOT / "Start on macOS.command").read_bytes()
