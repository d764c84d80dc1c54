from argparse import ArgumentParser, Namespace

from hginterop.analysis.compare.comparison import compare_all
from hginterop.analysis.compare.cross_validation import validate_all
from hginterop.cli import common
from hginterop.cli.fit import add_fit_options, fit_options
from hginterop.extending.formats import Outline
from hginterop.report.build.comparison import comparison_report
from hginterop.report.build.fitting import CHARTS

EXAMPLE = """hginterop compare tableaux.xlsx
hginterop compare first.txt second.txt --model maxent --without Dep
hginterop compare tableaux.xlsx --folds 5 --by input --prior-sds 1,3,10"""


def _numbers(text: str) -> list[float]:
    return [common.number(part) for part in text.split(";" if ";" in text else ",")]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="tableaux, all with the same observations")
    common.add_reading(parser)
    common.add_models(parser)
    add = parser.add_argument_group("comparing").add_argument
    add(
        "--without",
        action="append",
        default=[],
        metavar="NAMES",
        help="also fit without these constraints (repeatable)",
    )
    add("--no-tests", action="store_true", help="skip the likelihood-ratio test of each constraint")
    add("--folds", type=int, metavar="K", help="cross-validate with this many folds")
    add("--by", choices=("token", "input"), help="what the folds divide (default token)")
    add("--prior-sds", type=_numbers, default=[], metavar="SD,SD", help="priors' standard deviations to cross-validate")
    add(
        "--prior-means", type=_numbers, default=[], metavar="MU,MU", help="priors' means, each tried with each of those"
    )
    add_fit_options(parser)
    common.add_output(parser)


def run(arguments: Namespace) -> None:
    files, backends = [common.read(arguments, path) for path in arguments.files], common.backends(arguments)
    common.outputs(arguments).check(Outline(files[0], len(backends), CHARTS))
    result = compare_all(files, backends, fit_options(arguments), arguments.without, not arguments.no_tests)
    validations, grid = [], (arguments.prior_sds, arguments.prior_means)
    if arguments.folds is not None or arguments.by or any(grid):
        split = 5 if arguments.folds is None else arguments.folds, arguments.by or "token"
        validations = [validate_all(fits.data, backends, fits.options, *split, *grid) for fits in result.sets]
    common.deliver(comparison_report(result, validations), arguments)
