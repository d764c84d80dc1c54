"""Runs hginterop from this folder, first installing it and its plugins into .venv if they have changed.

python run.py score FILE -o OUT.xlsx    any hginterop command
python run.py test                      the tests; further arguments go to pytest
python run.py lint                      ruff, mypy and the check on imports

The install is a plain copy. An editable one rests on .pth files, which Python skips if iCloud has marked them hidden,
and which Python 3.11 on Windows misreads if the folder's name is not ASCII.

Old versions of Python must be able to load this file, so that it can tell their users what to do.
"""

import hashlib
import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
RECORD = VENV / "installed.json"
"""The digest of each package as it was installed, and the extras that came with hginterop."""


class Package(NamedTuple):
    name: str
    folder: Path
    build_tools: "list[str]"
    digest: str


def describe(folder: Path) -> Package:
    """The digest covers pyproject.toml and the source, and is the same wherever the folder is."""
    import tomllib

    recipe = (folder / "pyproject.toml").read_bytes()
    settings = tomllib.loads(recipe.decode())
    digest = hashlib.sha256(recipe)
    for source in settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]:
        for path in sorted((folder / source).rglob("*")):
            if path.is_file() and path.parent.name != "__pycache__" and not path.name.startswith("."):
                digest.update(bytes(path.relative_to(folder)) + hashlib.sha256(path.read_bytes()).digest())
    return Package(settings["project"]["name"], folder, settings["build-system"]["requires"], digest.hexdigest())


def environment_works() -> bool:
    """It does not if it was left half made, came from another computer, or was made by a Python that is gone."""
    probe = "import pip, sys; sys.exit(sys.version_info < (3, 11) or sys.maxsize < 2**32)"
    try:
        return subprocess.run([str(PYTHON), "-I", "-c", probe], capture_output=True).returncode == 0
    except OSError:
        return False


def create_environment() -> None:
    try:
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not set up {VENV}: {error}\nCopy this folder into your Documents folder, and start it there.")


def pip(*words: str) -> None:
    command = [str(PYTHON), "-P", "-m", "pip", "--quiet", "--disable-pip-version-check", *words]
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed: see pip's message above. New libraries need an internet connection.")


def install(*extras: str) -> None:
    """Bring .venv up to date. pip uses the network only for a library that is not there yet."""
    if not environment_works():
        create_environment()
    record = json.loads(RECORD.read_bytes()) if RECORD.exists() else {"digests": {}, "extras": []}
    folders = [ROOT, *sorted(path.parent for path in ROOT.glob("plugins/*/pyproject.toml"))]
    packages = [describe(folder) for folder in folders]
    wanted = {
        "digests": {package.name: package.digest for package in packages},
        "extras": sorted({*record["extras"], *extras}),
    }
    if record == wanted:
        return
    if record["digests"] and record["extras"] == wanted["extras"]:
        print(f"Updating {VENV}.", file=sys.stderr)
    else:
        print(f"Installing into {VENV}. This takes a minute or two, once.", file=sys.stderr)

    gone = [name for name in record["digests"] if name not in wanted["digests"]]
    changed = [package for package in packages if record["digests"].get(package.name) != package.digest]
    if record["extras"] != wanted["extras"] and packages[0] not in changed:
        changed.append(packages[0])
    # If this is interrupted, the next start must trust none of these packages, even if the source is put back.
    record["digests"].update(dict.fromkeys([*gone, *(package.name for package in changed)], ""))
    RECORD.write_text(json.dumps(record))
    if gone:
        pip("uninstall", "--yes", *gone)
    if changed:
        reinstall(changed, list(wanted["extras"]))
    RECORD.write_text(json.dumps(wanted))


def reinstall(packages: "list[Package]", extras: "list[str]") -> None:
    """pip removes a package's old files first. The build tools stay in .venv, or each build would download them."""
    pip("install", *sorted({tool for package in packages for tool in package.build_tools}))
    requirements = []
    for package in packages:
        own = ",".join(extras) if package.folder == ROOT else ""
        # Given a plain path, pip would take brackets in the folder's name for extras.
        requirements.append(f"{package.name}[{own}] @ {package.folder.as_uri()}")
    pip("install", "--no-build-isolation", "--prefer-binary", *requirements)


def lint() -> int:
    """The tools are run through Python, since their own scripts name the place where .venv was made."""
    sources = [str(path.parent) for path in ROOT.glob("plugins/*/hginterop_*/__init__.py")]
    checks = [
        ["-m", "ruff", "check"],
        ["-m", "ruff", "format", "--check"],
        ["-m", "mypy", "hginterop", "run.py", *sources],
        ["-c", "from importlinter.cli import lint_imports_command; lint_imports_command()"],
    ]
    return max(abs(subprocess.call([str(PYTHON), *check], cwd=ROOT)) for check in checks)


def main(words: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("hginterop needs Python 3.11 or later. It is free at python.org.")
    if sys.maxsize < 2**32:
        sys.exit("hginterop needs a 64-bit Python, and this one is 32-bit. The 64-bit one is free at python.org.")
    if words[:1] == ["test"]:
        install("test")
        return subprocess.call([str(PYTHON), "-m", "pytest", "-q", "-n", "auto", *words[1:]], cwd=ROOT)
    if words == ["lint"]:
        install("lint")
        return lint()
    install()
    # -P keeps the current folder off sys.path, so that neither the source nor a user's own .py file is imported.
    return subprocess.call([str(PYTHON), "-P", "-m", "hginterop", *words])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
