"""The command line: words in, an exit status out."""

import errno
import io
import os
import sys
from collections.abc import Sequence

from hginterop.cli.parsing import parse
from hginterop.commands.running import run_command
from hginterop.errors import HGInteropError
from hginterop.options.flags import CommandLine
from hginterop.options.naming import speaking

_READER_GONE = {errno.EPIPE, errno.EINVAL} if os.name == "nt" else {errno.EPIPE}
_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A console that lacks IPA shows an escape for it. Redirected output is a file, and so UTF-8.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        try:
            with speaking(CommandLine()):
                _run(list(sys.argv[1:] if argv is None else argv))
        finally:
            sys.stdout.flush()  # Also after --help, which leaves by SystemExit.
    except HGInteropError as error:
        from hginterop.report.render.terminal import printable

        print(f"Error: {printable(str(error), keep_lines=True)}", file=sys.stderr)
        return 1
    except MemoryError:
        print("Error: this needs more memory than is free. Close other programs, or split the file.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except OSError as error:
        if error.filename or error.errno not in _READER_GONE | _NO_ROOM:
            raise
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in _READER_GONE:  # As with `| head`.
            return 141
        print(f"Error: the output could not be written: {error.strerror}.", file=sys.stderr)
        return 1
    return 0


def _run(words: list[str]) -> None:
    call = parse(words)
    outcome = run_command(call.command, call.files, call.given)
    # This brings in numpy, which help and a mistyped command do without.
    from hginterop.cli.printing import show

    show(outcome, as_json=bool(call.given.get("json")))
