"""Paths and helpers that many tests share."""

import csv
import json
import re
import shutil
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "fixtures"
EXAMPLES = ROOT / "hginterop" / "examples"
SCHWA = EXAMPLES / "french-schwa.txt"
THREE = EXAMPLES / "three-candidates.txt"
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"

needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus of linguists' files is absent")


def manifest(*roles, ending=""):
    """The corpus files with any of those roles, as rows of its manifest; none if the corpus is absent."""
    if not CORPUS.is_dir():
        return []
    with (CORPUS / "MANIFEST.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if (not roles or row["role"] in roles) and row["file"].endswith(ending)]


def corpus_file(name):
    """The corpus file of that name. The test is skipped if the corpus is absent."""
    if not CORPUS.is_dir():
        pytest.skip("the corpus of linguists' files is absent")
    return next(CORPUS.glob(f"*/{name}"))


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not strict JSON"))


def run(*arguments):
    """Run the command line in this process."""
    from hginterop.cli import main

    out, err = StringIO(), StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    return Run(status, out.getvalue(), err.getvalue())


SETTLING = {"UseListed.xlsx": {"row": "26-=ignore"}, "Ilokano_data.txt": {"distribution": "1"}}
"""The options that the untidy files' refusals ask for."""


def read_corpus(row):
    import hginterop

    return hginterop.read(CORPUS / row["file"], sheet=row["sheet"] or None, **SETTLING.get(Path(row["file"]).name, {}))


def essentials(data):
    """All that makes two readings the same tableaux."""
    arrays = (data.offsets, data.frequencies, data.violations)
    return data.constraints, data.inputs, data.candidates, data.overt, *(array.tolist() for array in arrays)


def workbook(path, rows, corner=(0, 0), **others):
    """Save rows of cells as the sheet Data, and any other sheets."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, cells in {"Data": rows, **others}.items():
        sheet = book.create_sheet(name)
        for r, row in enumerate(cells, 1 + corner[0]):
            for c, value in enumerate(row, 1 + corner[1]):
                sheet.cell(r, c, None if value == "" else value)
    book.save(path)
    return path


def libreoffice(path, suffix):
    """The file as LibreOffice saves it in that format, with its formulas computed."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = path.parent / "saved"
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True)
    return folder / f"{path.stem}.{suffix}"


def from_the_guide(name):
    """A file that docs/plugins.md shows."""
    guide = (ROOT / "docs" / "plugins.md").read_text("utf-8")
    return re.search(rf"`{re.escape(name)}`:\s+```\w+\n(.*?)```", guide, re.DOTALL)[1]


def install_plugin(folder, package, group, name, source):
    """Lay a package out as pip does. A process with `folder` on its PYTHONPATH finds it."""
    (folder / f"{package}.py").write_text(source, "utf-8")
    (info := folder / f"{package}-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[hginterop.{group}]\n{name} = {package}\n")
