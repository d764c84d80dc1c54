from argparse import ArgumentParser, Namespace

from hginterop.analysis.score import with_weights
from hginterop.cli import common
from hginterop.data.document import Report

EXAMPLE = """hginterop convert tableaux.xlsx tableaux.txt
hginterop convert tableaux.txt grammar.OTGrammar --weights 15,8,8 --model nhg"""


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    parser.add_argument(
        "output",
        nargs=1,
        metavar="OUT",
        help="the suffix picks the format: .txt, .csv, .xlsx, .OTGrammar, .Collection, ...",
    )
    common.add_weights(parser)
    common.add_models(parser)
    common.add_json(parser)
    common.add_writing(parser)


def run(arguments: Namespace) -> None:
    data = with_weights(common.read(arguments), *common.scoring(arguments))
    aside = data.source.set_aside if data.source else ()
    notes = ["\n- ".join(["Only the tableaux and weights are converted. This is left out:", *aside])] if aside else []
    common.deliver(Report(data, notes=notes), arguments)
