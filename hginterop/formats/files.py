"""Reads a file's tableaux, in whichever format recognises it."""

import os
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, Place
from hginterop.extending import registry
from hginterop.formats.disk import FilePath, load, real_path
from hginterop.options.files import ReadOptions


def format_name(path: FilePath) -> str:
    return Path(path).suffix.removeprefix(".").casefold()


def parse(content: bytes, name: str, options: ReadOptions) -> Tableaux:
    """The tableaux in a file's content. Its suffix's format has the first look, then every other."""
    suffix = format_name(name)
    by_suffix = [registry.formats.get(suffix)] if suffix in registry.formats.names() else []
    for cls in chain(by_suffix, registry.formats.working()):
        with registry.blaming(f'reading {name} as "{cls.name}"'):
            if (reader := cls()).recognises(content):
                return reader.read(content, name, options)
    raise HGInteropError(
        "this kind of file holds no tableaux. Give a spreadsheet, tab-delimited text, CSV or a Praat grammar.",
        Place(name),
    )


def read_file(path: FilePath, options: ReadOptions) -> Tableaux:
    """A file's tableaux, with the frequencies of the file that the options name, or that we wrote beside it."""
    data, other = parse(load(path), os.fspath(path), options), options.frequencies
    if data.source:
        data = replace(data, source=replace(data.source, path=real_path(path)))
    if other is None and data.source and data.source.companion:
        other = str(Path(path).with_suffix(data.source.companion))
        if not os.path.exists(other):  # noqa: PTH110
            return replace(data, notes=(*data.notes, f"Its frequencies were in {other}, which is not there."))
        data = replace(data, notes=(*data.notes, f"The frequencies are from {other}."))
    if other is None:
        return data
    from hginterop.formats.praat.frequencies import with_frequency_file

    return with_frequency_file(data, load(other), os.fspath(other), options.distribution)
