"""The command line. Each command is a module with `EXAMPLE`, `configure(parser)` and `run(arguments)`."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from hginterop.errors import HGInteropError, suggestion
from hginterop.options.flags import CommandLine
from hginterop.options.naming import speaking

COMMANDS = {
    "show": "print what was understood of a file",
    "score": "compute each candidate's probability from weights",
    "fit": "find each model's best weights from frequencies",
    "compare": "say which model or constraint set the data favour",
    "simulate": "draw new frequencies from a grammar",
    "explain": "work one tableau through, step by step",
    "diagnose": "test logit and probit uniformity on the data",
    "convert": "move tableaux between OTSoft, CSV, Excel and Praat",
    "plugins": "list the installed models and formats",
    "template": "write a starter workbook",
    "app": "do all of this on a page in your browser",
}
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
            arguments = _parse(list(sys.argv[1:] if argv is None else argv))
            with speaking(CommandLine()):
                arguments.run(arguments)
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


def _parse(words: list[str]) -> argparse.Namespace:
    """Only the chosen command is imported, so that none pays for another's libraries."""
    parser = argparse.ArgumentParser(
        prog="hginterop",
        description="Stochastic Harmonic Grammar on OTSoft, Excel and Praat files.",
        epilog='example:\n  hginterop fit tableaux.xlsx -o fitted.xlsx\n\n"hginterop COMMAND --help" says more.',
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hginterop {import_module('hginterop').__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if words[:1] == [name]:
            module = import_module(f"hginterop.cli.{name}")
            takes_value = {"-h": False, "--help": False}
            module.configure(_recording(command, takes_value))
            command.epilog = "example:\n" + "\n".join(f"  {line}" for line in module.EXAMPLE.splitlines())
            command.set_defaults(run=module.run)
            return command.parse_args(_attach_values(words[1:], takes_value))
    if words and not words[0].startswith("-"):
        parser.error(f'there is no command "{words[0]}".{suggestion(words[0], COMMANDS)}')
    parser.parse_args(words or ["--help"])
    parser.error("name a command first")


def _recording(parser: Any, takes_value: dict[str, bool]) -> Any:
    """Have a parser and its groups note each option as it is added, since argparse has no public list of them."""
    add, group, exclusive = parser.add_argument, parser.add_argument_group, parser.add_mutually_exclusive_group

    def add_argument(*names: str, **settings: Any) -> argparse.Action:
        action: argparse.Action = add(*names, **settings)
        takes_value.update(dict.fromkeys(action.option_strings, action.nargs is None))
        return action

    parser.add_argument = add_argument
    parser.add_argument_group = lambda *titles, **settings: _recording(group(*titles, **settings), takes_value)
    parser.add_mutually_exclusive_group = lambda **settings: _recording(exclusive(**settings), takes_value)
    return parser


def _attach_values(words: list[str], takes_value: dict[str, bool]) -> list[str]:
    """Join an option to a value that begins with a hyphen, such as the weights -1,2 or the input -um-."""
    joined: list[str] = []
    for word in words:
        is_value = word.startswith("-") and word.partition("=")[0] not in takes_value
        if is_value and joined and takes_value.get(joined[-1]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
