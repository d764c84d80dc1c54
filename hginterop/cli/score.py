from argparse import ArgumentParser, Namespace

from hginterop.analysis.score import score_all
from hginterop.cli import common
from hginterop.report.document import Report

EXAMPLE = """hginterop score tableaux.xlsx -o scored.xlsx
hginterop score tableaux.txt --weights Max=2,Dep=1 --model nhg --noise 2"""


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    common.add_weights(parser)
    common.add_models(parser)
    parser.add_argument(
        "--temperature",
        type=common.number,
        default=1.0,
        metavar="T",
        help="divide every harmony by T, as maxent.ot can",
    )
    common.add_output(parser)


def run(arguments: Namespace) -> None:
    data = common.read(arguments)
    scored = score_all(
        data,
        arguments.model,
        arguments.weights,
        arguments.noise,
        arguments.tolerance,
        common.model_options(arguments),
        common.reading(arguments),
        arguments.temperature,
    )
    common.deliver(Report(data, scored), arguments)
