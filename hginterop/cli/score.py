from argparse import ArgumentParser, Namespace

from hginterop.analysis.score import choose, score_chosen
from hginterop.cli import common
from hginterop.data.document import Report
from hginterop.extending.formats import Outline

EXAMPLE = """hginterop score tableaux.xlsx -o scored.xlsx
hginterop score tableaux.txt --weights Max=2,Dep=1 --model nhg --noise 2"""


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    common.add_weights(parser)
    common.add_models(parser)
    common.add_temperature(parser)
    common.add_output(parser)


def run(arguments: Namespace) -> None:
    data = common.read(arguments)
    chosen = choose(data, *common.scoring(arguments), arguments.temperature)
    common.outputs(arguments).check(Outline(data, len(chosen)))
    scored = score_chosen(data, chosen)
    common.deliver(Report(data, scored), arguments)
