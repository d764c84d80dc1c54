"""Each command, and the same action on the page in a real browser, on a small file and on the largest."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import EXAMPLES, FOLDER, best, command, corpus_file, python, table
from playwright.sync_api import Page, sync_playwright

import hginterop


def timed(page: Page, action: Callable[[], object]) -> float:
    """Until the reply to the action has been drawn. Where the page first shows rough figures, until those have."""
    start = time.perf_counter()
    with page.expect_response(re.compile("/(view|explain|export)"), timeout=0):
        action()
    page.evaluate("new Promise(requestAnimationFrame)")
    seconds = time.perf_counter() - start
    page.wait_for_function("() => document.body.ariaBusy === 'false'", timeout=0)
    return seconds


def on_the_page(page: Page, path: Path) -> dict[str, float]:
    times = {"show": timed(page, lambda: page.set_input_files("#file", path))}
    times["convert"] = timed(page, lambda: page.click("#download-other"))
    times["score"] = timed(page, lambda: page.click("#score"))
    times["a weight change"] = timed(page, lambda: page.locator("#weights input").first.fill("1.5"))
    times["score -o"] = timed(page, lambda: page.click("#download"))
    times["explain"] = timed(page, lambda: page.locator("table.tableaux button").first.click())
    page.keyboard.press("Escape")
    times["compare"] = timed(page, lambda: page.click("#fit"))
    times["diagnose"] = timed(page, lambda: page.click("#tab-diagnostics"))
    times["diagnose -o .html"] = timed(page, lambda: page.click("#download-report"))
    return times


def as_commands(path: Path) -> dict[str, float]:
    weights, out = ["--weights", ",".join("1" * len(hginterop.read(path).constraints))], FOLDER / "out"
    words = {
        "show": ["show", path],
        "convert": ["convert", path, f"{out}.xlsx"],
        "score": ["score", path, *weights],
        "score -o": ["score", path, *weights, "-o", f"{out}.xlsx"],
        "explain": ["explain", path, "--tableau", 1, *weights],
        "simulate": ["simulate", path, *weights, "--model", "nhg", "-o", f"{out}.txt"],
        "fit": ["fit", path],
        "compare": ["compare", path],
        "diagnose": ["diagnose", path],
        "diagnose -o .html": ["diagnose", path, "-o", f"{out}.html"],
    }
    return {name: best(command(*own), 1) for name, own in words.items()}


def main() -> None:
    small, rng = EXAMPLES / "french-schwa.txt", np.random.default_rng()
    row, baseline = (
        table(["Command", "Seconds", "Ratio to `import scipy.special, openpyxl`"]),
        best(python("-c", "import scipy.special, openpyxl"), 7),
    )
    scoring = ["score", small, "--weights", "1,2,1,1,1,0", "-o", FOLDER / "a.xlsx"]
    for name, words in {
        "score -o (goal: 2)": scoring,
        "plugins": ["plugins"],
        "template": ["template", FOLDER / "t.xlsx"],
    }.items():
        row(name, ours := best(command(*words), 7), ours / baseline)
    app = [sys.executable, "-m", "hginterop", "app", "--port", "0", "--no-browser"]
    with subprocess.Popen(app, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            page, columns = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
            for path in (small, corpus_file("MaxEntInput.csv")):
                page.goto(address)
                columns += [as_commands(path), on_the_page(page, path)]
            row = table(["Seconds", "16 rows: command", "page", "43,140 rows: command", "page"])
            for name in [*columns[0], "a weight change"]:
                row(name, *(column.get(name, "") for column in columns))
            row = table(["A weight change on 100 candidates (goal: 0.2 s)", "Seconds"])
            for count, width in ((25, 8), (10, 8), (1, 5), (1, 10)):
                hginterop.write(hginterop.read(list(rng.poisson(0.6, (count, 100 // count, width)))), FOLDER / "b.txt")
                page.goto(address)
                timed(page, lambda: page.set_input_files("#file", FOLDER / "b.txt"))
                timed(page, lambda: page.click("#score"))
                row(
                    f"{count} × {100 // count} candidates, {width} constraints",
                    timed(page, lambda: page.locator("#weights input").first.fill("1.5")),
                )
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
