"""Bytes to text."""

import codecs
import re

from hginterop.errors import HGInteropError, Place
from hginterop.options.naming import named

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
LEGACY = ("cp1252", "mac-roman", "cp1251")
"""What Excel, OTSoft and Praat write otherwise. Each one more makes the others likelier to be mistaken."""
MAC_VOWELS = re.compile(rb"[\x86-\x8f]")
"""MacRoman's á, ä, é, è and the like, which Windows text hardly has."""
WINDOWS_ODDS = 2
"""Without those, a few labels barely tell the two apart (p’a is pía), and far more files come from Windows."""


def _likeliest(content: bytes) -> str | None:
    import chardet

    guesses = chardet.detect_all(
        content,
        max_bytes=len(content) + 1,
        include_encodings=UNICODE + LEGACY,
        compat_names=False,
        ignore_threshold=True,
    )
    odds = {"cp1252": WINDOWS_ODDS} if len(guesses) > 1 and not MAC_VOWELS.search(content) else {}
    return max(guesses, key=lambda guess: guess["confidence"] * odds.get(guess["encoding"] or "", 1))["encoding"]


def decode(content: bytes, name: str = "", encoding: str | None = None) -> tuple[str, str | None]:
    """The text, without a byte order mark, and its encoding if that is not Unicode."""
    encoding = encoding or _likeliest(content)
    try:
        text, known = content.decode(encoding or "utf-8"), codecs.lookup(encoding or "utf-8").name
    except LookupError:
        raise HGInteropError(f'there is no encoding "{encoding}". Usual ones are utf-8, {", ".join(LEGACY)}.') from None
    except UnicodeError:
        message = f"this is not text in {encoding or 'a known encoding'}. Save it as UTF-8 or .xlsx"
        raise HGInteropError(f"{message}, or give {named('encoding')}.", Place(name) if name else None) from None
    return text.removeprefix("\ufeff"), None if known in UNICODE else known
