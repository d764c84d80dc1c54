from argparse import ArgumentParser, Namespace

from hginterop.analysis.explain.explanation import explain
from hginterop.analysis.fit.fitting import FitOptions
from hginterop.cli import common
from hginterop.cli.fit import add_fit_options, fit_options
from hginterop.extending.formats import Outline
from hginterop.report.build.explanation import explanation_report

EXAMPLE = """hginterop explain tableaux.xlsx --input /pat/
hginterop explain tableaux.txt --tableau 3 --weights 15,8,8 --candidate b -o worked.html"""


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--input", metavar="LABEL", help="the tableau's input; slashes may be left out")
    which.add_argument("--tableau", type=int, metavar="N", help="the tableau's number, counting from 1")
    parser.add_argument(
        "--candidate", action="append", default=[], metavar="LABEL", help="a candidate to work through (repeatable)"
    )
    common.add_weights(parser)
    common.add_models(parser)
    parser.add_argument("--fit", action="store_true", help="use fitted weights, as is done anyway if FILE has none")
    add_fit_options(parser)
    common.add_output(parser)


def run(arguments: Namespace) -> None:
    fitting, data = fit_options(arguments), common.read(arguments)
    common.outputs(arguments).check(Outline(data, len(arguments.model) or 1))
    result = explain(
        data,
        arguments.tableau if arguments.input is None else arguments.input,
        arguments.weights,
        arguments.model,
        candidates=arguments.candidate,
        noise=arguments.noise,
        tolerance=arguments.tolerance,
        reading=common.reading(arguments),
        options=common.model_options(arguments),
        fit=fitting if arguments.fit or fitting != FitOptions() else None,
    )
    common.deliver(explanation_report(result), arguments)
