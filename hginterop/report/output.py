"""Renders a report in the format that a file's suffix names."""

import os
from pathlib import Path

from hginterop.data.document import Report
from hginterop.errors import HGInteropError, Place, listing, suggestion
from hginterop.extending import registry
from hginterop.extending.formats import Outline
from hginterop.extending.known_plugins import install_hint
from hginterop.formats.disk import FilePath
from hginterop.formats.files import format_name
from hginterop.options.files import WriteOptions


def suffixes() -> list[str]:
    """Every suffix that can be written."""
    return sorted(cls.name for cls in registry.formats.working() if cls.can_write())


def check_target(path: FilePath) -> None:
    """Refuse a suffix that nothing writes, before any long work."""
    suffix = format_name(path)
    if suffix in registry.formats.names() and registry.formats.get(suffix).can_write():
        return
    known = [f".{name}" for name in suffixes()]
    hint = install_hint(suffix) or suggestion(f".{suffix}", known)
    problem = (
        f"nothing installed writes .{suffix} files." if suffix else "the suffix picks the format, and it has none."
    )
    raise HGInteropError(f"{problem}{hint} Choose from {listing(known, 30)}.", Place(os.fspath(path)))


def render(report: Report, path: FilePath, options: WriteOptions) -> tuple[dict[Path, bytes], tuple[str, ...]]:
    """The content of the file and of its companions, by path, and the notes on them. Nothing is saved."""
    check_target(path)
    suffix, target = format_name(path), Path(path)
    with registry.blaming(f'writing the format "{suffix}"'):
        written = registry.formats.get(suffix)().write_report(report, options)
    companions = {_beside(target, ending): content for ending, content in written.companions.items()}
    return {target: written.content, **companions}, written.notes


def companions(outline: Outline, path: Path) -> list[Path]:
    """The files that will go beside this one."""
    suffix = format_name(path)
    with registry.blaming(f'writing the format "{suffix}"'):
        return [_beside(path, ending) for ending in registry.formats.get(suffix)().companions(outline)]


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(path.stem + ending)
