"""Saves reports without costing the user a file.

An existing file is replaced only if it is the workbook being annotated, or our own output that is unchanged and that
this run does not read, or if the new bytes are the same.
"""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hginterop.data.document import Report
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, Place
from hginterop.extending.formats import Outline
from hginterop.formats import ledger
from hginterop.formats.disk import FilePath, check_writable, real_path, store
from hginterop.formats.files import format_name, parse, read_file
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.options.naming import named
from hginterop.report import output

SIGNATURE = b"hginterop"
"""It stands in the bytes of all that we write, but for text and CSV, which have no place for it."""
ANNOTATED_SUFFIXES = ("xlsx", "xlsm")


class Outputs:
    """The files that one run writes. `inputs` are those that it reads."""

    def __init__(self, paths: Iterable[FilePath], options: WriteOptions, inputs: Iterable[FilePath] = ()) -> None:
        self.paths, self.options, self.inputs = list(map(Path, paths)), options, list(inputs)
        for path in self.paths:
            output.check_target(path)
            check_writable(path)

    def check_unrelated(self) -> None:
        """Before anything is read, refuse each file that the run does not read and is sure not to replace."""
        self._refuse(path for path in self.paths if not self._is_input(path))

    def check(self, outline: Outline, others: Sequence[Path] = ()) -> None:
        """Before the work, refuse each file that is sure to be refused after it."""
        paths = [path for path in self.paths if not (outline.models and _annotates(outline.data, path))]
        companions = [companion for path in paths for companion in output.companions(outline, path)]
        self._refuse([*paths, *companions, *others])

    def _refuse(self, paths: Iterable[Path]) -> None:
        for path in paths:
            check_writable(path)
            if (old := self._in_the_way(path)) and not _may_come_out_alike(path, old):
                raise self._refusal(path, old)

    def save(self, report: Report, others: Mapping[Path, bytes] | None = None) -> tuple[list[str], list[Path]]:
        """Write every file, or none. `others` are ready already. Return the notes on them, and their paths."""
        files, notes, annotated = list((others or {}).items()), list[str](), set[Path]()
        for path in self.paths:
            own = report
            if (report.scored or report.sections) and _annotates(report.data, path):
                own = self._on_the_present_file(report, path)
                annotated.add(path)
            rendered, remarks = output.render(own, path, self.options)
            files += rendered.items()
            notes += remarks
        return notes, self.store(files, annotated)

    def store(self, files: Sequence[tuple[Path, bytes]], annotated: Set[Path] = frozenset()) -> list[Path]:
        """Write files that are ready. Those `annotated` are the user's own, with our results added."""
        distinct = _distinct(files)
        theirs = annotated | self._check_replaced({p: new for p, new in distinct.items() if p not in annotated})
        store(distinct)
        for path, content in distinct.items():
            if path in theirs:
                ledger.forget(path)
            else:
                ledger.remember(path, content)
        return list(distinct)

    def _check_replaced(self, files: Mapping[Path, bytes]) -> set[Path]:
        """Refuse any file that would be lost. Return those that stay the user's, being written with the same bytes."""
        alike = set()
        for path, new in files.items():
            check_writable(path)
            if old := self._in_the_way(path):
                if old != new:
                    raise self._refusal(path, old)
                if not ledger.unchanged(path, old):
                    alike.add(path)
        return alike

    def _is_input(self, path: Path) -> bool:
        return any(_same_file(path, other) for other in self.inputs)

    def _in_the_way(self, path: Path) -> bytes:
        """The content of a file that is not ours to replace. It is empty if there is none."""
        if self.options.overwrite or not path.exists():
            return b""
        old = path.read_bytes()
        return b"" if ledger.unchanged(path, old) and not self._is_input(path) else old

    def _refusal(self, path: Path, old: bytes) -> HGInteropError:
        if self._is_input(path):
            problem = "it is read by this command, and the output would replace all that is in it."
        elif ledger.unchanged(path, old) is False:
            problem = "it already exists, and has been changed since hginterop wrote it."
        else:
            problem = "it already exists, and may hold your work."
        return HGInteropError(f"{problem} {_way_out()}", Place(str(path)))

    def _on_the_present_file(self, report: Report, path: Path) -> Report:
        """The workbook may have been saved again since it was read, and what was added must stay."""
        report = report.of_whole_file()
        source = report.data.source
        assert source
        if path.read_bytes() == source.content:
            return report
        with suppress(HGInteropError):
            present = read_file(path, source.options)
            if present.same_tableaux(report.data):
                return replace(report, data=present)
        if self.options.overwrite:
            return report
        raise HGInteropError(
            f"its tableaux have changed since they were read. Read it again. {_way_out()}", Place(str(path))
        )


def _way_out() -> str:
    return f"Choose another name, or give {named('overwrite', True)} to replace it."


def _same_file(path: Path, other: FilePath) -> bool:
    try:
        return path.samefile(other)
    except (OSError, ValueError):
        return False


def _annotates(data: Tableaux, path: Path) -> bool:
    """Whether results written there go into the very workbook that the tableaux came from."""
    source = data.source
    if not source or not source.path or source.format != "xlsx":
        return False
    return format_name(path) in ANNOTATED_SUFFIXES and _same_file(path, source.path)


def _may_come_out_alike(path: Path, content: bytes) -> bool:
    """Whether we may have written these bytes, as on another computer. Only the work can then tell if they differ."""
    if ledger.unchanged(path, content) is False:
        return False
    if SIGNATURE in content:
        return True
    try:
        data = parse(content, path.name, ReadOptions(violation_signs="as-written"))
        return output.render(Report(data), path, WriteOptions(allow_all_negative=True))[0][path] == content
    except HGInteropError:
        return False


def _distinct(files: Sequence[tuple[Path, bytes]]) -> dict[Path, bytes]:
    """Each file once. Letter case does not tell names apart, since on Windows and macOS it does not."""
    first: dict[str, bytes] = {}
    for path, content in files:
        if first.setdefault(os.fspath(real_path(path)).casefold(), content) != content:
            raise HGInteropError("two different outputs would have this name. Rename one.", Place(str(path)))
    return dict(files)
