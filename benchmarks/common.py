"""Timing and table printing for the benchmark scripts."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "hginterop" / "examples"
CORPUS = ROOT.parent / "shared" / "corpus"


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


def table(headings: Sequence[str]) -> Callable[..., None]:
    """Start a Markdown table, and return the function that prints a row."""

    def row(*cells: object) -> None:
        print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)

    print()
    row(*headings)
    row(*["---"] * len(headings))
    return row
