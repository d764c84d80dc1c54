"""Loads and stores files, and says what to do when the system refuses."""

import errno
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from hginterop.errors import HGInteropError, Place
from hginterop.formats.size_limits import FILE_BYTES

FilePath = str | os.PathLike[str]

_FULL = "The disk is full. Free some space, or choose another disk."
_BAD_NAME = 'Choose a shorter name, without any of < > : " | ? *.'
_NO_FOLDER = "Check that its folder exists."
_READ_ONLY_FOLDER = "You may not add files to its folder. Choose another folder."
_READ_ONLY_FILE = "It is marked as read-only. Remove the mark, or choose another name."
_LOCKED = "If it is open in Excel or another program, close it and try again."
_ADVICE = {
    errno.ENOENT: _NO_FOLDER,
    errno.ENOTDIR: _NO_FOLDER,
    errno.EISDIR: "It is a folder. Name a file inside it.",
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EFBIG: _FULL,
    errno.EROFS: _READ_ONLY_FOLDER,
    errno.ENAMETOOLONG: _BAD_NAME,
    errno.EINVAL: _BAD_NAME,
    errno.EILSEQ: _BAD_NAME,
    errno.ELOOP: "It is a link that leads back to itself. Name the real file.",
}


@contextmanager
def _explained(path: FilePath, verb: str, denied: str = _LOCKED) -> Iterator[None]:
    """Turn the system's refusal into advice. `denied` is the advice for a lack of permission."""
    place = Place(os.fspath(path))
    try:
        yield
    except OSError as error:
        advice = _ADVICE.get(error.errno or 0, "")
        if isinstance(error, PermissionError):
            # Windows says this of a folder too.
            advice = _ADVICE[errno.EISDIR] if os.path.isdir(path) else denied  # noqa: PTH112
        if isinstance(error, FileNotFoundError) and verb == "opened":
            raise HGInteropError("there is no such file. Check its name and folder.", place) from None
        raise HGInteropError(f"it can't be {verb} ({error.strerror}). {advice}".rstrip(), place) from None


def real_path(path: FilePath) -> Path:
    """The file that a name stands for, through any links. Unlike `Path.resolve`, it does not raise on a loop."""
    if "\0" in os.fspath(path):
        raise HGInteropError("a file's name can't hold a null character.")
    return Path(os.path.realpath(path))


def load(path: FilePath) -> bytes:
    """A file's content, up to the size limit."""
    real_path(path)
    with _explained(path, "opened"), Path(path).open("rb") as file:
        content = file.read(min(os.fstat(file.fileno()).st_size or FILE_BYTES, FILE_BYTES) + 1)
    if len(content) > FILE_BYTES:
        message = f"it is over the limit of {FILE_BYTES // 2**20} MB. Split it into smaller files."
        raise HGInteropError(message, Place(os.fspath(path)))
    return content


def _mode(path: Path) -> int | None:
    """The permissions of a file that may be written over, or None if there is no file."""
    with _explained(path, "written", _READ_ONLY_FOLDER):
        try:
            mode = path.stat().st_mode
        except FileNotFoundError:
            return None
    if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
        raise HGInteropError("it is a device or a pipe, not a file. Choose another name.", Place(str(path)))
    # A rename would get past the file's own write protection, so ask for it first.
    with _explained(path, "written", _LOCKED if mode & stat.S_IWUSR else _READ_ONLY_FILE):
        path.open("r+b").close()
    return stat.S_IMODE(mode)


def _draft(path: Path, content: bytes, cleanup: ExitStack) -> Path:
    """A temporary file beside the target. At no time can anyone read it who could not read the target."""
    mode, target = _mode(path), real_path(path)
    draft = target.with_name(f".hginterop-{os.urandom(6).hex()}.tmp")

    def create(name: str, flags: int) -> int:
        return os.open(name, flags, 0o666 if mode is None else 0o600)

    with _explained(path, "written", _READ_ONLY_FOLDER), open(draft, "xb", opener=create) as file:
        cleanup.callback(draft.unlink, missing_ok=True)
        if content:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode if _take_group(draft, target) else mode & ~stat.S_IRWXG)
    return draft


def _take_group(draft: Path, target: Path) -> bool:
    """Give the draft the target's group, and say whether it now has it."""
    group = target.stat().st_gid
    if draft.stat().st_gid != group:
        try:
            os.chown(draft, -1, group)
        except PermissionError:
            return False
    return True


def check_writable(path: Path) -> None:
    """Refuse now what `store` would refuse later, but for a full disk."""
    real_path(path)
    with ExitStack() as cleanup:
        _draft(path, b"", cleanup)


def store(files: Mapping[Path, bytes]) -> None:
    """Write each file beside its target, then swap them in, so that a failure leaves the old ones whole."""
    with ExitStack() as cleanup:
        drafts = {path: _draft(path, content, cleanup) for path, content in files.items()}
        for path, draft in drafts.items():
            with _explained(path, "written"):
                draft.replace(real_path(path))
