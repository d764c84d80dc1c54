"""Storing a file keeps its permissions, and the ledger knows our own outputs."""

import errno
import os
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest

from hginterop.errors import HGInteropError
from hginterop.formats import disk, ledger

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions and links")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@posix
def test_a_new_file_has_the_usual_permissions(tmp_path):
    before = os.umask(0o002)
    try:
        disk.store({tmp_path / "a": b"new", tmp_path / "b": b""})
    finally:
        os.umask(before)
    assert [(path.name, path.read_bytes(), mode(path)) for path in sorted(tmp_path.iterdir())] == [
        ("a", b"new", 0o664),
        ("b", b"", 0o664),
    ]


@posix
@pytest.mark.parametrize(
    ("other", "allowed", "expected"), [(0, False, 0o664), (1, True, 0o664), (1, False, 0o604), (-1, False, 0o604)]
)
def test_a_group_that_cannot_be_kept_loses_its_rights(tmp_path, monkeypatch, other, allowed, expected):
    (path := tmp_path / "a").write_bytes(b"old")
    path.chmod(0o664)
    real, asked = Path.stat, []

    def with_group(own, **options):
        return SimpleNamespace(st_mode=real(own, **options).st_mode, st_gid=5000 + (other if own.name == "a" else 0))

    def chown(_, user, group):
        asked.append((user, group))
        if not allowed:
            raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", with_group)
        patch.setattr(os, "chown", chown)
        disk.store({path: b"new"})
    assert (path.read_bytes(), mode(path), asked) == (b"new", expected, [(-1, 5000 + other)] if other else [])


@posix
def test_a_pipe_or_a_folder_is_no_output(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path, said in (
        (tmp_path / "pipe", "a device or a pipe"),
        (tmp_path, "It is a folder"),
        (tmp_path / "no/a", "folder exists"),
    ):
        with pytest.raises(HGInteropError, match=said):
            disk.check_writable(path)
    disk.check_writable(tmp_path / "a")
    assert [path.name for path in tmp_path.iterdir()] == ["pipe"]


def test_an_unknown_refusal_gets_no_advice(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Broken")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(HGInteropError, match=r"it can't be written \(Broken\)\.$"):
        disk.store({tmp_path / "a": b"new"})


def test_the_ledger(tmp_path):
    path = tmp_path / "a"
    assert ledger.unchanged(path, b"one") is None
    ledger.remember(path, b"one")
    ledger.remember(tmp_path / "b", b"two")
    assert [ledger.unchanged(path, own) for own in (b"one", b"two", b"six", b"ten", b"")] == [
        True,
        False,
        False,
        False,
        False,
    ]
    ledger.forget(path)
    assert (ledger.unchanged(path, b"one"), ledger.unchanged(tmp_path / "b", b"two")) == (None, True)
