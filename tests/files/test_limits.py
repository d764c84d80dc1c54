"""Oversized and damaged files: every outcome is a reading or a clear error."""

import random
import subprocess
import sys
import zipfile

import openpyxl
import pytest

import hginterop
from hginterop.formats import size_limits
from tests.files.test_grids import BODY, HEAD, LAYOUTS, saved
from tests.support import SCHWA, THREE, libreoffice, run, workbook


def capped(*words):
    """The command, with 2 GB of address space and 20 seconds of processor time."""
    resource = pytest.importorskip("resource")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return subprocess.run(
        [sys.executable, "-m", "hginterop", *map(str, words)], preexec_fn=cap, capture_output=True, text=True
    )


def too_large(path):
    with path.open("wb") as file:
        file.truncate(size_limits.FILE_BYTES + 1)


def bomb(path):
    with (
        zipfile.ZipFile(workbook(path, [HEAD, *BODY]), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("x", "w") as part,
    ):
        part.writelines([bytes(2**20)] * (size_limits.UNPACKED_BYTES // 2**20 + 1))


OVER = {
    "200 MB": too_large,
    "MB when unpacked": bomb,
    "rows": lambda path: path.write_text("\t\t\tA\n" + "x\ta\t1\t1\n" * size_limits.ROWS),
    "columns": lambda path: path.write_text("\t\t" + "\tA" * size_limits.COLUMNS + "\nx\ta\t1\t1\n"),
    "candidates in a tableau": lambda path: path.write_text(
        "\t\t\tA\nx" + "".join(f"\tc{k}\t1\t1\n" for k in range(size_limits.CANDIDATES + 1))
    ),
    "tableaux": lambda path: path.write_text('"ooTextFile"\n"OTGrammar" 1 "A" 1 1 0 2000000000'),
}


@pytest.mark.parametrize("limit", OVER)
def test_past_a_limit(tmp_path, limit):
    OVER[limit](path := tmp_path / "big")
    done = capped("show", path)
    assert done.returncode == 1
    assert "over the limit" in done.stderr
    assert limit in done.stderr


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_stray_cell_in_the_last_row_and_column(tmp_path, suffix):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", [HEAD, *BODY]))
    book.active["XFD1048576"] = "stray"
    book.save(path)
    done = capped(
        "score",
        path if suffix == "xlsx" else libreoffice(path, suffix),
        "--weights",
        "1,1,1",
        "-o",
        tmp_path / "b.xlsx",
    )
    assert done.returncode == 0, done.stderr
    assert len(hginterop.read(tmp_path / "b.xlsx").candidates) == 5


def mutated(content, rng):
    pieces = [
        b"\t",
        b"\n",
        b",",
        b'"',
        b"-1",
        b"1e999",
        b"*",
        b"\0",
        b"\xff",
        b"weights",
        b"<",
        b"!",
        b"9999999999",
        b"NA",
        b"0",
        b" ",
    ]
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        insert = rng.choice([b"", rng.choice(pieces), content[other : other + rng.randrange(40)]])
        content = content[:at] + insert + content[at + rng.choice([0, 1, 5, 30]) :]
    return content


def assert_clear(*words):
    done = run(*words)
    assert done.status in (0, 1)
    assert "failed with" not in done.err


@pytest.mark.parametrize("layout", LAYOUTS)
def test_fuzzed_grids(tmp_path, layout):
    rng = random.Random(layout)
    content = saved(path := tmp_path / "a.txt", LAYOUTS[layout], rng.choice("\t,;")).read_bytes()
    for _ in range(60):
        path.write_bytes(mutated(content, rng))
        assert_clear("show", path)


@pytest.mark.parametrize("kind", ["text", "binary", "weights", "json", "prior"])
def test_fuzzed_praat_weights_and_priors(tmp_path, kind):
    import parselmouth

    path, rng = tmp_path / "a.Collection", random.Random(kind)
    run("convert", SCHWA, path, "--weights", "1,2,3,4,5,6", "--model", "nhg")
    words = ["score", path, "--model", "maxent"]
    if kind == "binary":
        parselmouth.praat.call(parselmouth.praat.call("Read from file", str(path)), "Save as binary file", str(path))
    elif kind == "prior":
        (path := tmp_path / "p.csv").write_text("Constraint,Mu,Sigma\nMax,0,10\nDep,1,2.5\n")
        words = ["fit", SCHWA, "--model", "maxent", "--prior", path, "--intervals", "none"]
    elif kind != "text":
        run("score", THREE, "--weights", "1,2,3", "-o", tmp_path / "b.txt", "-o", tmp_path / "b.json")
        words = ["score", THREE, "--weights", path := tmp_path / ("b.json" if kind == "json" else "b-weights.txt")]
    content = path.read_bytes()
    for _ in range(120):
        path.write_bytes(mutated(content, rng))
        assert_clear(*words)


def test_fuzzed_workbooks(tmp_path):
    run("score", workbook(tmp_path / "a.xlsx", LAYOUTS["Solver"]), "-o", tmp_path / "a.xlsx")
    source, rng = zipfile.ZipFile(tmp_path / "a.xlsx"), random.Random(0)
    for _ in range(120):
        chosen = rng.choice([name for name in source.namelist() if "theme" not in name and "docProps" not in name])
        with zipfile.ZipFile(path := tmp_path / "b.xlsx", "w") as copy:
            for name in source.namelist():
                copy.writestr(name, mutated(source.read(name), rng) if name == chosen else source.read(name))
        assert_clear("score", path, "-o", tmp_path / "c.xlsx")
