"""Reading text against pandas, and annotating a workbook against openpyxl's bare load and save."""

import re
import zipfile
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
from common import FOLDER, best, corpus_file, table

import hginterop

TEXTS = {
    "MaxEntInput.csv": 2,
    "lexical_input_surface_me_training_1.csv": 1,
    "OTSoft_simpleNEst_GLA_PDDP_nodiaBackup.txt": 2,
}
"""With their rows of header."""
WORKBOOK = "maxent_out_no_wugs_no_context_positive_weights.xlsx"


def tenfold_text(path: Path, header: int) -> Path:
    lines = path.read_bytes().splitlines()
    (larger := FOLDER / path.name).write_bytes(b"\n".join(lines[:header] + lines[header:] * 10))
    return larger


def tenfold_workbook(path: Path) -> Path:
    with (
        zipfile.ZipFile(path) as source,
        zipfile.ZipFile(larger := FOLDER / path.name, "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name in source.namelist():
            content = source.read(name)
            if name.endswith("sheet1.xml"):
                head, body, tail = re.fullmatch(rb'(?s)(.*?)(<row r="3".*)(</sheetData>.*)', content).groups()
                body, count = (
                    re.sub(rb'<f t="shared"[^>]*/>|<f t="shared".*?</f>', b"<f>0</f>", body),
                    body.count(b"<row "),
                )
                moved = (
                    re.sub(rb'( r="[A-Z]*)(\d+)', lambda m, shift=k * count: m[1] + b"%d" % (int(m[2]) + shift), body)
                    for k in range(10)
                )
                content = head + b"".join(moved) + tail
            copy.writestr(name, content)
    return larger


def annotate(path: Path) -> None:
    data = hginterop.read(path)
    hginterop.write([hginterop.score(data, model) for model in ("maxent", "normal-maxent", "nhg")], FOLDER / "out.xlsx")


def main() -> None:
    row = table(["Reading (goal: at most 3)", "Size", "hginterop (s)", "pandas", "Ratio"])
    for name, header in TEXTS.items():
        for size, path in (("1×", corpus_file(name)), ("10×", tenfold_text(corpus_file(name), header))):
            peer = partial(pd.read_csv, path, sep="," if name.endswith("csv") else "\t", low_memory=False)
            ours, theirs = best(partial(hginterop.read, path), 5), best(peer, 5)
            row(f"`{name}`", size, ours, theirs, ours / theirs)
    row = table(["Annotating (goal: at most 0.5)", "Size", "hginterop (s)", "openpyxl", "Ratio"])
    for size, path in (("1×", corpus_file(WORKBOOK)), ("10×", tenfold_workbook(corpus_file(WORKBOOK)))):
        repeats = 2 if size == "1×" else 1
        ours = best(partial(annotate, path), repeats)
        theirs = best(lambda path=path: openpyxl.load_workbook(path).save(FOLDER / "peer.xlsx"), repeats)
        row(f"`{WORKBOOK}`", size, ours, theirs, ours / theirs)


if __name__ == "__main__":
    main()
