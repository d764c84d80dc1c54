"""Remembers the files that we wrote, so that an unchanged one may be replaced and no other.

Text and CSV have no place for a seal, so the ledger is kept in the user's cache folder. It holds only hashes: each
entry is named after a path, and holds that of the content. Losing it is safe, since no file then counts as ours.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from hginterop.formats.disk import real_path


def _entry(path: Path) -> Path:
    name = sha256(os.fsencode(os.path.normcase(real_path(path)))).hexdigest()
    return user_cache_path("hginterop", appauthor=False) / "outputs" / name


def unchanged(path: Path, content: bytes) -> bool | None:
    """Whether this is what we last wrote there. None if we know of no such write."""
    try:
        return _entry(path).read_bytes() == sha256(content).digest()
    except OSError:
        return None


def remember(path: Path, content: bytes) -> None:
    with suppress(OSError):
        entry = _entry(path)
        entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        entry.write_bytes(sha256(content).digest())


def forget(path: Path) -> None:
    with suppress(OSError):
        _entry(path).unlink()
