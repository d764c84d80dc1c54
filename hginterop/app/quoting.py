"""Writes a command so that it can be pasted at the prompt: cmd.exe's on Windows, and a POSIX shell's elsewhere."""

import os
import re
import shlex
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./\\:=+-]+")


def command_line(words: Iterable[str]) -> str:
    return for_cmd(words) if os.name == "nt" else shlex.join(words)


def for_cmd(words: Iterable[str]) -> str:
    """The line is read twice: by cmd.exe, and then by the program's C runtime, which splits it into words.

    `subprocess.list2cmdline` provides only for the second. An exclamation mark needs nothing more than quotation
    marks, since the prompt has delayed expansion off by default.
    """
    return " ".join(_word(word) for word in words)


def _word(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    # cmd.exe can't pass a line break on, and would run what follows it as a command.
    word = re.sub(r"[\r\n]+", " ", word)
    # %NAME% is expanded even between quotation marks. In %"NAME"% the name is no variable's, so it is left alone.
    return "%".join(_quoted(part) if part else "" for part in word.split("%")) or '""'


def _quoted(text: str) -> str:
    # The C runtime halves the backslashes that come before a quotation mark, the closing one included.
    text = re.sub(r'(\\+)(?="|$)', r"\1\1", text)
    # It would also take \" for a quotation mark, but cmd.exe would take that for the end of the quotation.
    return '"' + text.replace('"', '""') + '"'
