"""Runs any command: parses its options, reads its files, and saves what it reports."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hginterop.commands import ORDER
from hginterop.errors import HGInteropError, PluginError, listing
from hginterop.extending import registry
from hginterop.extending.commands import Answer, Command, Request
from hginterop.options.declaring import Option, check_known
from hginterop.options.files import JSON, OUTPUT, ReadOptions, WriteOptions
from hginterop.options.naming import command_named, named

if TYPE_CHECKING:
    from hginterop.data.document import Report
    from hginterop.data.tableaux import Tableaux
    from hginterop.formats.disk import FilePath
    from hginterop.report.saving import Outputs

EVERY_REPORTS_OPTIONS = (*ReadOptions.declared(), OUTPUT, JSON, *WriteOptions.declared())


@dataclass(frozen=True)
class Outcome:
    result: Report | Answer
    notes: Sequence[str]
    """The report's, and those on the files."""
    written: Sequence[Path]
    has_outputs: bool = False
    """Whether the report itself went to a file."""


def command_names() -> list[str]:
    names = registry.commands.names()
    return [name for name in ORDER if name in names] + [name for name in names if name not in ORDER]


def _culprit(cls: type[Command]) -> str:
    return f'the command "{cls.name}" (from {cls.__module__})'


def options_of(cls: type[Command]) -> tuple[Option, ...]:
    """A command's own options, and those for reading and writing."""
    if not isinstance(cls.options, tuple | list) or not all(isinstance(own, Option) for own in cls.options):
        raise PluginError(f"{_culprit(cls)} must have a tuple of hginterop.Option as its options")
    options = list(cls.options)
    if cls.reads != "nothing":
        options += [own for own in EVERY_REPORTS_OPTIONS if own.name != cls.argument]
    names = ["help", "files", *(own.name for own in options)]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise PluginError(f"{_culprit(cls)} declares options whose names are taken: {listing(twice)}")
    return tuple(options)


def values_of(cls: type[Command], given: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each of a command's options, from typed text or from Python."""
    options = options_of(cls)
    check_known(given, options)
    values = {own.name: own.parse(given.get(own.name)) for own in options}
    if cls.argument and not values[cls.argument]:
        raise HGInteropError(f"{command_named(cls.name)} needs {named(cls.argument)}")
    return values


def result_of(cls: type[Command], request: Request) -> Report | Answer:
    """What the command returns, if that keeps to the contract. No file is touched."""
    from hginterop.data.document import Report

    with registry.blaming(_culprit(cls)):
        result = cls().run(request)
    expected = Answer if cls.reads == "nothing" else Report
    if not isinstance(result, expected):
        raise PluginError(f"{_culprit(cls)} must return a hginterop.{expected.__name__}, not {type(result).__name__}")
    return result


def run_command(cls: type[Command], files: Sequence[Tableaux | FilePath], given: Mapping[str, Any]) -> Outcome:
    from hginterop.formats.files import read_file
    from hginterop.report.saving import Outputs

    _check_count(cls, len(files))
    values = values_of(cls, given)
    paths, inputs = list(map(Path, values.get("output", ()))), _inputs(cls, files, values)

    def outputs() -> Outputs:
        return Outputs(paths, WriteOptions.among(values), inputs)

    outputs().check_unrelated()
    reading = ReadOptions.among(values)
    tableaux = [read_file(file, reading) if isinstance(file, str | os.PathLike) else file for file in files]
    request = Request(values, tableaux, paths, check=lambda outline, others: outputs().check(outline, others))
    return _saved(result_of(cls, request), request, outputs())


def _check_count(cls: type[Command], count: int) -> None:
    if cls.reads == "nothing" and count:
        raise HGInteropError(f"{command_named(cls.name)} takes no tableaux")
    if cls.reads != "nothing" and not count:
        raise HGInteropError(f"{command_named(cls.name)} needs tableaux, or their file")
    if cls.reads == "one" and count > 1:
        raise HGInteropError(f"{command_named(cls.name)} takes one file of tableaux, not {count}")


def _inputs(cls: type[Command], files: Sequence[Tableaux | FilePath], values: Mapping[str, Any]) -> list[FilePath]:
    """Whatever may be a file that the run reads."""
    found = [values[own.name] for own in options_of(cls) if own.takes.may_name_a_file and not own.takes.writes]
    for file in files:
        found.append(file if isinstance(file, str | os.PathLike) else file.source and file.source.path)
    return [name for name in found if isinstance(name, str | os.PathLike)]


def _saved(result: Report | Answer, request: Request, outputs: Outputs) -> Outcome:
    if isinstance(result, Answer):
        return Outcome(result, (), outputs.store(list(request.attachments.items())))
    remarks, written = outputs.save(result, request.attachments)
    return Outcome(result, [*result.all_notes(), *remarks], written, has_outputs=bool(request.outputs))
