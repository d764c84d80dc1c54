import re
from argparse import ArgumentParser, Namespace
from dataclasses import fields, replace
from pathlib import Path

from hginterop.analysis.fit.fitting import FitOptions, fit_all
from hginterop.cli import common
from hginterop.data.document import Report
from hginterop.errors import HGInteropError
from hginterop.extending.formats import Outline
from hginterop.formats.files import format_name, read_file
from hginterop.options.files import ReadOptions
from hginterop.options.numbers import parse_named
from hginterop.report.build.fitting import CHARTS, fit_report

EXAMPLE = """hginterop fit tableaux.xlsx -o fitted.xlsx
hginterop fit tableaux.txt --model maxent --prior-sd 10 --predict wugs.txt"""


def add_fit_options(parser: ArgumentParser) -> None:
    add, number = parser.add_argument_group("fitting").add_argument, common.number
    add("--negative-weights", action="store_true", help="let weights go below 0")
    add("--min-weight", type=number, metavar="W", help="the lowest value of any weight (default 0)")
    add("--max-weight", type=number, metavar="W", help="the highest value of any weight")
    add(
        "--bounds",
        action="append",
        metavar="NAME=LOW:HIGH",
        help="one weight's bounds; either may be left out (repeatable)",
    )
    add("--fix", action="append", metavar="NAME=W", help="hold weights at these values (repeatable)")
    add("--leave-out", action="append", metavar="NAME", help="fit without a constraint (repeatable)")
    add("--prior-sd", type=number, metavar="SD", help="a Gaussian prior on each weight, with this standard deviation")
    add("--prior-mean", type=number, metavar="MU", help="that prior's mean (default 0)")
    add("--prior", metavar="FILE", help="a file with a constraint, a mean and a spread on each line")
    add(
        "--prior-kind",
        choices=("sd", "variance"),
        help="that spread: sd as in maxent.ot, variance as in the MaxEnt Grammar Tool",
    )
    add(
        "--prior-signs",
        choices=("negative", "as-written"),
        help="negative: a mean of -2 in that file is a weight of 2, and 2 is -2; as-written: each is what it says",
    )
    add(
        "--sample-size", metavar="N|COLUMN", help="the observations in each tableau, if the frequencies are proportions"
    )
    add("--total-sample-size", type=number, metavar="N", help="the observations in the whole file")
    add(
        "--intervals",
        choices=("auto", "profile", "quadratic", "none"),
        help="how to find the weights' intervals (default auto)",
    )
    add("--level", type=number, metavar="P", help="their confidence level (default 0.95)")
    add(
        "--starts",
        type=int,
        metavar="N",
        help="starting points, where the likelihood may have several peaks (default 8)",
    )
    add("--seed", type=int, metavar="N", help="the seed of those starts, and of cross-validation (default 0)")


def _bounds(text: str) -> tuple[str, tuple[float | None, float | None]]:
    try:
        name, *ends = re.findall(r"^(.+)=([^:=]*):([^:=]*)$", text)[0]
        low, high = (float(end.replace(",", ".")) if end.strip() else None for end in ends)
    except (IndexError, ValueError):
        raise HGInteropError(f'--bounds takes NAME=LOW:HIGH, as in Max=1:5 or Max=:5, not "{text}"') from None
    return name.strip(), (low, high)


def fit_options(arguments: Namespace) -> FitOptions:
    given = {field.name: getattr(arguments, field.name) for field in fields(FitOptions)}
    given["bounds"] = dict(map(_bounds, arguments.bounds or ())) or None
    given["fix"] = parse_named(";".join(arguments.fix or ())) or None
    return FitOptions(**{name: value for name, value in given.items() if value is not None})


def configure(parser: ArgumentParser) -> None:
    common.add_file(parser)
    common.add_models(parser)
    add_fit_options(parser)
    parser.add_argument(
        "--predict", metavar="FILE", help="give the results for these other tableaux, such as a wug test"
    )
    parser.add_argument("--predict-sheet", metavar="NAME", help="their sheet")
    common.add_temperature(parser)
    parser.add_argument("--save-weights", metavar="OUT.txt", help="write the weights, for --weights to read")
    common.add_output(parser)


def run(arguments: Namespace) -> None:
    data, target = common.read(arguments), arguments.save_weights
    if target and format_name(target) not in ("txt", "tsv"):
        arguments.output, target = [*arguments.output, target], None
    new = None
    if arguments.predict or arguments.predict_sheet:
        new = read_file(arguments.predict or arguments.file, ReadOptions(sheet=arguments.predict_sheet))
    elif arguments.temperature not in (None, 1):
        raise HGInteropError("a temperature acts only in prediction. Add --predict FILE.")
    backends = common.backends(arguments)
    common.outputs(arguments).check(Outline(new or data, len(backends), CHARTS), [Path(target)] if target else [])
    fits = fit_all(data, backends, fit_options(arguments))
    report = fit_report(fits)
    if new:
        scored = [
            fitted.predict(new, 1.0 if arguments.temperature is None else arguments.temperature)
            for fitted in fits.fitted
        ]
        notes = [*data.notes, *fits.sample.notes, *report.notes]
        report = Report(new, scored, report.sections, notes=notes, title="Predictions", methods=report.methods)
    others = {}
    if target:
        from hginterop.formats.weights import weights_file

        others[Path(target)], notes = weights_file([one.grammar() for one in fits.fitted], common.writing(arguments))
        report = replace(report, notes=[*report.notes, *notes])
    common.deliver(report, arguments, others)
