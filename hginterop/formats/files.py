"""Opens and saves files, and picks their format."""

import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hginterop import registry
from hginterop.errors import HGInteropError, Place
from hginterop.formats.limits import FILE_BYTES
from hginterop.options import ReadOptions
from hginterop.tableaux import Tableaux

FilePath = str | os.PathLike[str]

_LOCKED = "If it is open in Excel or another program, close it and try again."


def format_name(path: FilePath) -> str:
    return Path(path).suffix.removeprefix(".").casefold()


def load(path: FilePath) -> bytes:
    """A file's content, up to the size limit."""
    place = Place(os.fspath(path))
    try:
        with Path(path).open("rb") as file:
            content = file.read(min(os.fstat(file.fileno()).st_size or FILE_BYTES, FILE_BYTES) + 1)
    except FileNotFoundError:
        raise HGInteropError("there is no such file. Check its name and folder.", place) from None
    except OSError as error:
        advice = "Name a file inside it." if Path(path).is_dir() else _LOCKED
        raise HGInteropError(f"it can't be opened ({error.strerror}). {advice}", place) from None
    if len(content) > FILE_BYTES:
        raise HGInteropError(f"it is over the limit of {FILE_BYTES // 2**20} MB. Split it into smaller files.", place)
    return content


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
    if other is None and data.source and data.source.companion:
        other = str(Path(path).with_suffix(data.source.companion))
        found = Path(other).exists()
        note = (
            f"The frequencies are from {other}." if found else f"Its frequencies were in {other}, which is not there."
        )
        data, other = replace(data, notes=(*data.notes, note)), other if found else None
    if other is None:
        return data
    from hginterop.formats.praat.frequencies import with_frequency_file

    return with_frequency_file(data, load(other), os.fspath(other), options.distribution)


def store(files: Mapping[Path, bytes]) -> None:
    """Write each file beside its target, then swap them in, so that a failure leaves the old ones whole."""
    with ExitStack() as cleanup:
        try:
            drafts = {}
            for path, content in files.items():
                target = path.resolve()
                drafts[path] = draft = target.with_name(f".hginterop-{os.urandom(6).hex()}.tmp")
                with draft.open("xb") as file:
                    cleanup.callback(draft.unlink, missing_ok=True)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                if target.exists():
                    # A rename would get past the file's own write protection, so ask for it first.
                    target.open("r+b").close()
                    shutil.copymode(target, draft)
            for path, draft in drafts.items():
                draft.replace(path.resolve())
        except OSError as error:
            advice = "Check that its folder exists." if isinstance(error, FileNotFoundError) else _LOCKED
            raise HGInteropError(f"it can't be written ({error.strerror}). {advice}", Place(str(path))) from None
