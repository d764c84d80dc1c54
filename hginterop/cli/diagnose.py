from argparse import ArgumentParser, Namespace

from hginterop.analysis.diagnose.diagnosis import MOST, Diagnosis
from hginterop.analysis.fit.fitting import fit_all
from hginterop.cli import common
from hginterop.cli.fit import add_fit_options, fit_options
from hginterop.extending.formats import Outline
from hginterop.report.build.diagnosis import chart_names, diagnosis_report

EXAMPLE = """hginterop diagnose tableaux.xlsx
hginterop diagnose tableaux.xlsx -o report.html -o figures.pdf"""


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    common.add_models(parser)
    parser.add_argument(
        "--most",
        type=int,
        default=MOST,
        metavar="N",
        help=f"the most changes, pairs of each, and squares to test and list (default {MOST})",
    )
    add_fit_options(parser)
    common.add_output(parser)


def run(arguments: Namespace) -> None:
    data, backends = common.read(arguments), common.backends(arguments)
    common.outputs(arguments).check(Outline(data, len(backends), chart_names([backend.name for backend in backends])))
    fits = fit_all(data, backends, fit_options(arguments))
    common.deliver(diagnosis_report(Diagnosis(fits, arguments.most)), arguments)
