"""hginterop as users install it: outside the checkout, in an environment of its own."""

import json
import os
import re
import shutil
import site
import subprocess
import urllib.request
import venv
from contextlib import contextmanager
from uuid import uuid4

import pytest

from tests.support import ROOT, SCHWA, THREE, from_the_guide


class Environment:
    """It borrows the libraries of this one, for speed, but not its hginterop or plugins."""

    def __init__(self, folder):
        self.folder, self.programs = folder, folder / "env" / ("Scripts" if os.name == "nt" else "bin")
        venv.create(folder / "env", with_pip=True, symlinks=os.name != "nt")
        own = self.call("python", "-c", "import site; print(site.getsitepackages()[-1])").strip()
        for entry in os.scandir(site.getsitepackages()[-1]):
            if "hginterop" not in entry.name and not os.path.exists(target := os.path.join(own, entry.name)):  # noqa: PTH110, PTH118
                os.symlink(entry.path, target) if not entry.name.startswith(("pip", "setuptools")) else None  # noqa: PTH211

    def call(self, program, *words):
        done = subprocess.run(
            [self.programs / program, *map(str, words)], cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def pip(self, *words):
        return self.call("python", "-m", "pip", "--quiet", *words)

    @contextmanager
    def page(self):
        """A function that sends a request to a running `hginterop app`, and returns the reply."""
        command = [self.programs / "hginterop", "app", "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                address = re.search(r"http://\S+", app.stdout.readline())[0]
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                direct.addheaders = [("X-Hginterop", "page")]
                yield lambda path, body=None: direct.open(address + path, body).read()
            finally:
                app.terminate()


@pytest.fixture
def copy(tmp_path):
    if os.name == "nt":
        pytest.skip("needs symbolic links")
    (folder := tmp_path / "source").mkdir()
    shutil.copytree(ROOT / "hginterop", folder / "hginterop", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def test_from_a_wheel_with_the_page_and_the_guides_plugins(tmp_path, copy):
    env = Environment(tmp_path)
    env.pip("wheel", "--no-deps", "--wheel-dir", "dist", copy)
    env.pip("install", *(tmp_path / "dist").glob("*.whl"))
    shutil.rmtree(copy)
    env.call("hginterop", "template", "t.xlsx")
    assert "Deviance" in env.call("hginterop", "fit", "t.xlsx", "-o", "out.xlsx", "-o", "out.html")
    with env.page() as send:
        for path in ("", "static/app.js", "report.css", "template.xlsx", "examples/french-schwa.txt"):
            assert send(path)

    (plugin := tmp_path / "lapsing").mkdir()
    for name in ("lapsing.py", "pyproject.toml"):
        (plugin / name).write_text(from_the_guide(name))
    assert len((plugin / "lapsing.py").read_text().splitlines()) < 30
    env.pip("install", plugin)
    words = [SCHWA, "--model", "lapsing", "--json", "--option"]
    scored = json.loads(env.call("hginterop", "score", *words, "lapse=1", "--weights", "1,2,3,4,5,6"))
    assert scored["models"]["lapsing"]["probabilities"] == pytest.approx([0.5] * 16)
    fitted = json.loads(env.call("hginterop", "fit", *words, "lapse=0"))
    assert fitted["models"]["lapsing"]["deviance"] == pytest.approx(14.64, abs=0.01)

    (plugin := tmp_path / "tally").mkdir()
    (plugin / "tally.py").write_text(from_the_guide("tally.py"))
    recipe = from_the_guide("pyproject.toml").replace("lapsing", "tally").replace(".models", ".commands")
    (plugin / "pyproject.toml").write_text(recipe)
    assert len((plugin / "tally.py").read_text().splitlines() + recipe.splitlines()) < 40
    env.pip("install", plugin)
    assert json.loads(env.call("hginterop", "tally", THREE, "--at-least", "2", "--json"))["tally"] == [0, 1, 0]
    with env.page() as send:
        assert b">Tally</button>" in send("")
        send(f"tabs/{(tab := uuid4())}/file?name=a.txt", THREE.read_bytes())
        settings = {"view": "command-tally", "command": "tally", "fields": {"at_least": "2"}}
        reply = json.loads(send(f"tabs/{tab}/view", json.dumps(settings).encode()))
        assert re.findall(r">(\d)</td>", reply["html"]) == ["0", "1", "0"]


def test_from_a_git_url(tmp_path, copy):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "all"],
    ):
        subprocess.run(["git", *words], cwd=copy, check=True, capture_output=True)
    env = Environment(tmp_path)
    env.pip("install", f"git+{copy.as_uri()}")
    assert "0.598651" in env.call(
        "hginterop", "score", copy / "hginterop/examples/three-candidates.txt", "--weights", "15,8,8"
    )
