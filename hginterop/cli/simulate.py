from argparse import ArgumentParser, Namespace
from dataclasses import replace

from hginterop.analysis.score import score_all
from hginterop.analysis.simulate import simulate
from hginterop.cli import common
from hginterop.data.document import Report
from hginterop.errors import HGInteropError, listing
from hginterop.extending.formats import Outline
from hginterop.report.render.terminal import tableaux_text

EXAMPLE = "hginterop simulate fitted.xlsx --model nhg --sample-size 100 --seed 1 -o simulated.txt"


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    common.add_weights(parser)
    common.add_models(parser)
    parser.add_argument(
        "--sample-size", type=int, metavar="N", help="observations for each tableau (default: as in FILE)"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same data (default 0)"
    )
    common.add_output(parser)


def run(arguments: Namespace) -> None:
    data = common.read(arguments)
    common.outputs(arguments).check(Outline(replace(data, frequencies=data.frequencies + 1)))
    scored = score_all(data, *common.scoring(arguments))
    if len(scored) > 1:
        raise HGInteropError(f"choose one model to simulate, with --model: {listing(s.model for s in scored)}.")
    report = Report(simulate(scored[0], arguments.sample_size, arguments.seed), notes=[*data.notes, *scored[0].notes])
    if not arguments.output and not arguments.json:
        print(tableaux_text(report))
    common.deliver(report, arguments)
