from argparse import ArgumentParser, Namespace
from pathlib import Path

from hginterop.cli import common
from hginterop.errors import HGInteropError, Place
from hginterop.formats.files import format_name, store
from hginterop.formats.xlsx.template import template

EXAMPLE = "hginterop template my-tableaux.xlsx"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="OUT.xlsx", help="the workbook to create")


def run(arguments: Namespace) -> None:
    path, content = Path(arguments.target), template()
    if format_name(path) != "xlsx":
        raise HGInteropError("the template is a workbook. End its name with .xlsx.", Place(arguments.target))
    if path.is_file() and path.stat().st_size and path.read_bytes() != content:
        raise HGInteropError("it already exists, and may hold your work. Choose another name.", Place(arguments.target))
    store({path: content})
    common.tell([], [path])
