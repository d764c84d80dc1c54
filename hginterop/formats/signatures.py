"""Tells kinds of file by how they begin, without the cost of importing their readers."""

import re

ZIP, OLE = b"PK\3\4", b"\xd0\xcf\x11\xe0"
HEADLESS_PRAAT = re.compile(
    rb'(?i)(?:\xef\xbb\xbf)?\s*(<\w+>\s*)?([^\n"]*leak\s*)?\d+ constraints:?\s*constraint \[1\]: *"'
)
"""A grammar as other programs write it, without Praat's first two lines."""
BINARY_PRAAT = b"ooBinaryFile"


def is_spreadsheet(content: bytes) -> bool:
    return content.startswith((ZIP, OLE))


def is_praat(content: bytes) -> bool:
    """Whether it is a binary Praat file, or a text one in any encoding."""
    first = content[:400].replace(b"\0", b"").lstrip().replace(b"\r", b"\n").partition(b"\n")[0]
    return content.startswith(BINARY_PRAAT) or b"ooTextFile" in first or bool(HEADLESS_PRAAT.match(content))
