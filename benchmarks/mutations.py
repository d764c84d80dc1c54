"""How many small changes to the code the tests notice.

    python benchmarks/mutations.py --seed 1 --count 100 [PATH ...]
    python benchmarks/mutations.py --named

The mutations are cosmic-ray's. A place is drawn first, uniformly, and then one of its mutations: otherwise the eleven
replacements of each binary operator, most of them fatal at once, would swamp the rest. Type annotations are no
behaviour and are left alone, and a mutation that does not compile is not counted. Nothing else is excluded, so some
survivors change nothing that a test could see.

Each mutation is made in a temporary copy of the project, with no corpus beside it, and meets the tests that reach its
line. A timeout counts as caught. Tests of the page, the launchers and installation, and those that need another
program, are left out, which can only lower the count. It needs a POSIX system.
"""

import argparse
import ast
import contextlib
import difflib
import faulthandler
import hashlib
import importlib.util
import itertools
import json
import multiprocessing
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import coverage
import platformdirs
import pytest

ROOT = Path(__file__).resolve().parents[1]
LEFT_OUT = ("tests/app/", "tests/platforms/", "tests/core/test_installing.py")
SLOW = 1.0
"""Seconds beyond which a test waits until all the quicker ones have passed."""
MEMORY = 6 << 30
"""Bytes that a mutant may take."""
PASSED = (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
FORKS = multiprocessing.get_context("forkserver")
LIBRARIES = ["coverage", "hypothesis", "mpmath", "openpyxl", "pandas", "pytest", "scipy.stats"]
"""Loaded once, before each run is forked. They take longer to import than most mutations take to catch."""

NAMED = {
    "the verdicts swapped": (r'"is rejected"(.*)"is not rejected"', r'"is not rejected"\1"is rejected"'),
    "no Holm's adjustment": (r"(?<!def )\bholm\((\w+)\)", r"\1"),
    "a Wilson z of 0.5": (r"^def (wilson_log_odds\((?s:.*?)\n)(?=    with )", r"def \1    z = 0.5\n"),
    "ΔAIC in place of ΔBIC": (r"\bbic - bic\.min\(\)", "aic - aic.min()"),
    "nine times the curvature in quadratic intervals": (
        r"\bQuadratic\((\w+), (\w+)\)",
        r'Quadratic(\1, __import__("dataclasses").replace(\2, curvature=9 * \2.curvature))',
    ),
    "no audit": (r"^( +)audit\(.*\)$", r"\1pass"),
    "no guard on merged numbers": (r"if not \w+\.merged:", "if True:"),
    "a largest violation of 3": (r"^LARGEST_VIOLATION = \d+", "LARGEST_VIOLATION = 3"),
}
"""Changes that would each give wrong results in silence, as a pattern and its replacement."""


@dataclass(frozen=True)
class Mutation:
    file: str
    line: int
    before: str
    after: str
    name: str

    def __str__(self) -> str:
        changes = difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), n=0)
        lines = [f"  {line[0]} {line[1:].strip()}" for line in list(changes)[3:]]
        return "\n".join([f"{self.file}:{self.line} ({self.name})", *lines])


@dataclass(frozen=True)
class Reach:
    """What one test runs of the unmutated code, and in how long."""

    test: str
    seconds: float
    lines: dict[str, list[int]]

    @property
    def file(self) -> str:
        return self.test.split("::")[0]


def _in_annotation(node: Any) -> bool:
    while parent := node.parent:
        if parent.type in ("annassign", "tfpdef", "funcdef") and node.get_previous_sibling() in (":", "->"):
            return node.type not in ("suite", "simple_stmt")
        node = parent
    return False


def drawn(sources: dict[str, str], seed: int) -> Iterator[Mutation]:
    """One mutation of each place, in random order."""
    # Imported here, since each run of the tests loads this file again.
    from cosmic_ray.ast import ast_nodes, get_ast
    from cosmic_ray.mutating import mutate_code
    from cosmic_ray.operators.provider import OperatorProvider

    provider, chance = OperatorProvider(), random.Random(seed)
    operators = [provider[name]() for name in provider if not provider[name].arguments()]
    trees = {file: list(ast_nodes(get_ast(source))) for file, source in sources.items()}
    places = [(file, k) for file, nodes in trees.items() for k in range(len(nodes))]
    chance.shuffle(places)
    for file, k in places:
        node = trees[file][k]
        choices = [(op, *place) for op in operators for place in enumerate(op.mutation_positions(node))]
        if not choices or _in_annotation(node):
            continue
        operator, index, ((line, _), _) = chance.choice(choices)
        earlier = sum(1 for other in trees[file][:k] for _ in operator.mutation_positions(other))
        after = mutate_code(sources[file], operator, earlier + index)
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(after, file, "exec")
        except SyntaxError:
            continue
        yield Mutation(file, line, sources[file], after, type(operator).__name__)


def named(sources: dict[str, str]) -> Iterator[Mutation]:
    for name, (pattern, replacement) in NAMED.items():
        found = [(file, match) for file, source in sources.items() for match in re.finditer(pattern, source, re.M)]
        if len(found) != 1:
            sys.exit(f"The pattern for {name} matches {len(found)} places. Bring NAMED up to date.")
        file, match = found[0]
        before = sources[file]
        after = before[: match.start()] + match.expand(replacement) + before[match.end() :]
        yield Mutation(file, before.count("\n", 0, match.start()) + 1, before, after, name)


def _watched(mutation: Mutation) -> set[int]:
    """The lines of the mutated statement. For what runs at import, those of the function or of all functions."""
    line, tree = mutation.line, ast.parse(mutation.before)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and not _is_stub(node)]
    for function in functions:
        first = min((decorator.lineno for decorator in function.decorator_list), default=function.lineno)
        if first <= line < function.body[0].lineno:
            return _lines(function.body)
    if any(line in _lines(function.body) for function in functions):
        around = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and line in _lines([node])]
        return set(range(max(node.lineno for node in around), line + 1))
    return {line for function in functions for line in _lines(function.body)}


def _is_stub(function: ast.FunctionDef) -> bool:
    return all(isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant) for part in function.body)


def _lines(statements: Sequence[ast.stmt]) -> set[int]:
    return set(range(statements[0].lineno, (statements[-1].end_lineno or 0) + 1))


def chosen_tests(mutation: Mutation, reaches: Sequence[Reach]) -> list[Reach]:
    """The tests that may notice, quick ones first, and then by how much of the module their file runs a second."""
    watched, folder = _watched(mutation), mutation.file.rpartition("/")[0]
    if watched:
        tests = [reach for reach in reaches if not watched.isdisjoint(reach.lines.get(mutation.file, ()))]
    else:  # A module of constants or contracts is used by its neighbours.
        tests = [reach for reach in reaches if any(file.startswith(folder) for file in reach.lines)]

    def promise(file: str) -> float:
        own = [reach for reach in tests if reach.file == file and reach.seconds <= SLOW]
        lines = {line for reach in own for line in reach.lines.get(mutation.file, ())}
        return len(lines) ** 2 / (SLOW + sum(reach.seconds for reach in own))

    promises = {file: promise(file) for file in {reach.file for reach in tests}}
    return sorted(tests, key=lambda reach: (reach.seconds > SLOW, -promises[reach.file], reach.file, reach.seconds))


class Copies:
    """Copies of the project, one for each job."""

    def __init__(self, folder: Path, jobs: int) -> None:
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        names = subprocess.run(listing, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
        self.files = {name: (ROOT / name).read_bytes() for name in sorted(names) if (ROOT / name).is_file()}
        self._free: SimpleQueue[Path] = SimpleQueue()
        for job in range(jobs):
            project = folder / str(job) / "project"
            for name in self.files:
                (project / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, project / name)
            self._free.put(project)
        # A test file's reach stays valid while only other test files, documents and benchmarks change.
        self._common = hashlib.sha256()
        for name, content in self.files.items():
            if not re.search(r"/test_\w+\.py$|\.md$|^benchmarks/(?!mutations)", name):
                self._common.update(name.encode() + content)

    @contextlib.contextmanager
    def _borrowed(self) -> Iterator[Path]:
        project = self._free.get()
        try:
            yield project
        finally:
            self._free.put(project)

    def reaches(self, file: str) -> list[Reach]:
        """Run a file's tests on the unmutated code, which they must pass."""
        key = self._common.copy()
        key.update(file.encode() + self.files[file])
        cached = platformdirs.user_cache_path("hginterop-mutations", ensure_exists=True) / f"{key.hexdigest()}.json"
        if not cached.exists():
            with self._borrowed() as project:
                if not _passes(project, [file], Recorder(cached)):
                    sys.exit(f"{file} fails with no mutation:\n{(project.parent / 'log').read_text()}")
        return [Reach(*row) for row in json.loads(cached.read_text())]

    def caught(self, mutation: Mutation, tests: Sequence[Reach]) -> bool:
        if not tests:
            return False
        limits = {reach.test: 30 + 5 * max(r.seconds for r in tests if r.file == reach.file) for reach in tests}
        with self._borrowed() as project:
            _rewrite(project / mutation.file, mutation.after)
            passed = _passes(project, sorted({reach.file for reach in tests}), Runner(limits))
            _rewrite(project / mutation.file, mutation.before)
        return not passed


def _rewrite(path: Path, source: str) -> None:
    path.write_text(source, encoding="utf-8")
    # Python would trust the old bytecode of a file of the same size, written in the same second.
    Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)


def _passes(project: Path, files: Sequence[str], plugin: "Recorder | Runner") -> bool:
    tests = FORKS.Process(target=_run_tests, args=(project, files, plugin))
    tests.start()
    assert tests.pid
    try:
        tests.join()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(tests.pid, signal.SIGKILL)  # A test that timed out may have left a child behind.
    return tests.exitcode in PASSED


def _run_tests(project: Path, files: Sequence[str], plugin: "Recorder | Runner") -> None:
    """In a process of its own."""
    os.setsid()
    os.chdir(project)
    sys.path.insert(0, str(project))
    os.environ.update(PYTHONPATH=str(project), PATH=str(Path(sys.executable).parent))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    with (project.parent / "log").open("w") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    origin = importlib.util.find_spec("hginterop")
    assert origin and Path(origin.origin or "").is_relative_to(project), "the copy's code is not what is imported"
    options = ["-xq", "--tb=line", "-p", "no:cacheprovider", f"--basetemp={project.parent / 'temporary'}"]
    sys.exit(int(pytest.main([*options, *files], plugins=[plugin])))


class Recorder:
    """Notes the lines that each test runs. What a fixture runs counts for the whole file, which may share it."""

    def __init__(self, path: Path) -> None:
        self.path, self.seconds = path, dict[str, float]()

    def pytest_sessionstart(self) -> None:
        self.project = Path.cwd()
        self.coverage = coverage.Coverage(data_file=None, include=[f"{self.project}/hginterop/*"], config_file=False)
        self.coverage.start()
        self.coverage.switch_context("fixtures")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        self.coverage.switch_context(item.nodeid)
        start = time.process_time()
        try:
            return (yield)
        finally:
            self.seconds[item.nodeid] = time.process_time() - start
            self.coverage.switch_context("fixtures")

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.coverage.stop()
        data, rows = self.coverage.get_data(), []
        for test, seconds in self.seconds.items():
            data.set_query_contexts(["^fixtures$", f"^{re.escape(test)}$"])
            lines = {os.path.relpath(file, self.project): data.lines(file) for file in data.measured_files()}
            rows.append([test, seconds, {file: own for file, own in lines.items() if own}])
        if exitstatus in PASSED:
            self.path.write_text(json.dumps(rows))


class Runner:
    """Runs the given tests in the given order, each within its time."""

    def __init__(self, limits: dict[str, float]) -> None:
        self.limits = limits

    def pytest_sessionstart(self) -> None:
        faulthandler.dump_traceback_later(120, exit=True, file=sys.__stdout__ or 1)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        found = {item.nodeid: item for item in items}
        items[:] = [found[test] for test in self.limits if test in found]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        faulthandler.dump_traceback_later(self.limits[nodeid], exit=True, file=sys.__stdout__ or 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", default=["hginterop/analysis", "hginterop/formats"], help="code to mutate")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--tests", nargs="+", default=["tests", "plugins"], help="only the tests in these paths")
    parser.add_argument("--named", action="store_true", help="make the eight changes of NAMED, one at a time")
    options = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    FORKS.set_forkserver_preload(LIBRARIES)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        copies = Copies(Path(folder).resolve(), options.jobs)

        def within(paths: Sequence[str]) -> list[str]:
            return [
                name for name in copies.files if name.endswith(".py") and any(map(Path(name).is_relative_to, paths))
            ]

        sources = {
            name: copies.files[name].decode() for name in within(["hginterop"] if options.named else options.paths)
        }
        mutations = list(
            named(sources) if options.named else itertools.islice(drawn(sources, options.seed), options.count)
        )
        files = [name for name in within(options.tests) if "/test_" in name and not name.startswith(LEFT_OUT)]
        reaches = [reach for own in pool.map(copies.reaches, files) for reach in own]
        print(f"{len(reaches)} tests pass with no mutation.", flush=True)
        tests = [chosen_tests(mutation, reaches) for mutation in mutations]
        count = 0
        for mutation, own, caught in zip(mutations, tests, pool.map(copies.caught, mutations, tests), strict=True):
            count += caught
            if not caught:
                print(f"Survived {len(own)} tests: {mutation}", flush=True)
        print(f"Caught {count} of {len(mutations)}.")


if __name__ == "__main__":
    main()
