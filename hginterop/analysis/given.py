"""What the public functions take as their data."""

import os

from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.options.files import ReadOptions
from hginterop.progress import tell

Data = Tableaux | str | os.PathLike[str]
"""Tableaux, or the path of a file of them."""


def as_tableaux(data: object, reading: ReadOptions | None = None) -> Tableaux:
    """Tableaux as they are, or those in a file."""
    if isinstance(data, Tableaux):
        if reading not in (None, ReadOptions()):
            raise HGInteropError("these tableaux have been read already. Give the options for reading with a path.")
        return data
    if not isinstance(data, str | os.PathLike):
        raise HGInteropError(
            f"give the path of a file, or tableaux as hginterop.read returns them, not a {type(data).__name__}"
        )
    from hginterop.formats.files import read_file

    tableaux = read_file(data, reading or ReadOptions())
    tell(tableaux.notes)
    return tableaux
