from argparse import ArgumentParser, Namespace

from hginterop.cli import common
from hginterop.report.build.reading import reading_report

EXAMPLE = "hginterop show tableaux.xlsx --sheet Data"


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    common.add_json(parser)


def run(arguments: Namespace) -> None:
    common.deliver(reading_report(common.read(arguments)), arguments)
