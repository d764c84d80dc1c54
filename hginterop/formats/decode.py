"""Bytes to text."""

from contextlib import suppress

from hginterop.errors import HGInteropError, Place


def decode(content: bytes, name: str = "") -> str:
    """The text, without a byte order mark."""
    # Detection takes longer than reading most files, and UTF-8 needs none.
    if b"\0" not in content:
        with suppress(UnicodeDecodeError):
            return content.decode("utf-8-sig")
    import chardet

    encoding = chardet.detect(content, max_bytes=len(content), prefer_superset=True)["encoding"]
    try:
        return content.decode(encoding or "ascii").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        message = "this is not text in a known encoding. Save it as UTF-8, or as an .xlsx workbook."
        raise HGInteropError(message, Place(name) if name else None) from None
