"""Runs hginterop from this folder, first installing it and its plugins into .venv if need be.

python run.py score FILE -o OUT.xlsx    any hginterop command
python run.py test                      the tests; further arguments go to pytest
python run.py lint                      ruff, mypy and the check on imports
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PLUGINS = sorted(path.parent for path in ROOT.glob("plugins/*/pyproject.toml"))


def install(extra: str) -> None:
    """Install what is needed, unless that was done since the last change to a pyproject.toml."""
    recipe = b"".join(bytes(folder) + (folder / "pyproject.toml").read_bytes() for folder in [ROOT, *PLUGINS])
    stamp = VENV / f"installed-{extra}-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not PYTHON.exists() or not any(PYTHON.parent.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    packages = [f".[{extra}]" if extra else ".", *(str(folder) for folder in PLUGINS)]
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, *(f"--editable={package}" for package in packages)], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed: see pip's message above. It needs an internet connection.")
    stamp.touch()


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("hginterop needs Python 3.11 or later. It is free at python.org.")
    if words[:1] == ["test"]:
        install("test")
        return subprocess.call([str(PYTHON), "-m", "pytest", "-q", "-n", "auto", *words[1:]], cwd=ROOT)
    if words == ["lint"]:
        install("lint")
        sources = [str(path.parent) for path in ROOT.glob("plugins/*/hginterop_*/__init__.py")]
        checks = [
            ["ruff", "check"],
            ["ruff", "format", "--check"],
            ["mypy", "hginterop", "run.py", *sources],
            ["lint-imports"],
        ]
        return max(abs(subprocess.call([str(PYTHON.parent / tool), *rest], cwd=ROOT)) for tool, *rest in checks)
    install("")
    return subprocess.call([str(PYTHON), "-m", "hginterop", *words])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
