"""The forms in which names are shown and matched."""

import re
from unicodedata import normalize

_SMALL = re.compile(r"\\s\{([^{}]*)\}")
_STYLED = re.compile(r"%%([^%]+)%|\^\^([^^]+)\^")
_ESCAPED = re.compile(r"\\([%#^_]) ")


def without_markup(name: str) -> str:
    """A name without Praat's marks for small capitals, italics and superscripts.

    Its marks for bold and subscripts stay, since names such as *C## and *[+voice]/__# mean them.
    """
    if "\\" not in name and not _STYLED.search(name):
        return name
    plain = _STYLED.sub(lambda found: found[found.lastindex or 0], _SMALL.sub(r"\1", name))
    return _ESCAPED.sub(r"\1", plain)


def loosely(name: str) -> str:
    """A label without its letter case, spacing and markup."""
    return "".join(normalize("NFC", without_markup(name)).casefold().split())
