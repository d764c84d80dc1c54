from argparse import ArgumentParser, Namespace
from pathlib import Path

from hginterop.cli import common
from hginterop.errors import HGInteropError, Place
from hginterop.formats.files import format_name
from hginterop.formats.workbook.template import template
from hginterop.report.saving import Outputs

EXAMPLE = "hginterop template my-tableaux.xlsx"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="OUT.xlsx", help="the workbook to create")
    common.add_writing(parser)


def run(arguments: Namespace) -> None:
    path = Path(arguments.target)
    if format_name(path) != "xlsx":
        raise HGInteropError("the template is a workbook. End its name with .xlsx.", Place(arguments.target))
    common.tell([], Outputs([path], common.writing(arguments)).store([(path, template())]))
