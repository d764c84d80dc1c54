"""Timing and table printing for the benchmark scripts."""

import logging
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "hginterop" / "examples"
CORPUS = ROOT.parent / "shared" / "corpus"
WORK = tempfile.TemporaryDirectory()
FOLDER = Path(WORK.name)
logging.disable()
sys.path.insert(0, str(ROOT))


def rscript(program: str, *arguments: object) -> list[float]:
    """The numbers that an R program prints."""
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs R with mvtnorm: Debian's r-cran-mvtnorm.")
    (FOLDER / "peer.R").write_text(program)
    command = ["Rscript", str(FOLDER / "peer.R"), *map(str, arguments)]
    return [float(word) for word in subprocess.run(command, check=True, capture_output=True).stdout.split()]


def corpus_file(name: str) -> Path:
    found = next(CORPUS.glob(f"*/{name}"), None)
    if found is None:
        sys.exit(f"This benchmark needs {name} from the corpus, in {CORPUS}.")
    return found


def best(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of several runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: object) -> Callable[[], object]:
    """A run of a fresh Python process, for `best`."""
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def command(*arguments: object) -> Callable[[], object]:
    """A run of the whole hginterop command, for `best`."""
    return python("-m", "hginterop", *arguments)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{float(f'{value:.2g}'):,.0f}" if value >= 100 else f"{value:.2g}" if value < 1 else f"{value:.1f}"


def table(headings: Sequence[str]) -> Callable[..., None]:
    """Start a Markdown table, and return the function that prints a row."""

    def row(*cells: object) -> None:
        print("| " + " | ".join(map(_cell, cells)) + " |", flush=True)

    print()
    row(*headings)
    row(*["---"] * len(headings))
    return row
