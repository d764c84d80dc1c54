from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hginterop.commands import shared
from hginterop.errors import HGInteropError
from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options import kinds
from hginterop.options.declaring import Option
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.options.fitting import PREDICTION_TEMPERATURE, FitOptions
from hginterop.options.models import ModelOptions
from hginterop.options.naming import named

if TYPE_CHECKING:
    from hginterop.data.document import Report
    from hginterop.data.tableaux import Tableaux

PREDICTING = "predicting"


class Fit(Command):
    """Find each model's best weights from frequencies."""

    name = "fit"
    options = (
        *ModelOptions.declared(),
        *FitOptions.declared(),
        Option(
            "predict",
            None,
            "give the results for these other tableaux, such as a wug test",
            kind=kinds.FILE,
            group=PREDICTING,
        ),
        Option("predict_sheet", None, "their sheet", placeholder="NAME", about="predict", group=PREDICTING),
        replace(PREDICTION_TEMPERATURE, group=PREDICTING),
        Option(
            "save_weights",
            None,
            "write the weights, to be given to another command",
            kind=kinds.TARGET,
            placeholder="OUT.txt",
            group=WriteOptions.heading,
        ),
    )
    example = """hginterop fit tableaux.xlsx -o fitted.xlsx
hginterop fit tableaux.txt --model maxent --prior-sd 10 --predict wugs.txt"""

    def run(self, request: Request) -> Report:
        from hginterop.analysis.fit.fitting import fit_all
        from hginterop.extending.formats import Outline
        from hginterop.formats.weights import weights_file
        from hginterop.report.build.fitting import CHARTS, fit_report
        from hginterop.report.build.prediction import chart_names, prediction_report

        backends, new, saved = shared.backends(request), _to_predict(request), _weights_files(request)
        request.expect(Outline(new or request.data, len(backends), chart_names(new) if new else CHARTS), saved)
        fits = fit_all(request.data, backends, request.options(FitOptions))
        if new:
            temperature = request["temperature"]
            report = prediction_report(fits, [fitted.predict(new, temperature) for fitted in fits.fitted], temperature)
        else:
            report = fit_report(fits)
        for path in saved:
            grammars = [fitted.grammar() for fitted in fits.fitted]
            request.attachments[path], notes = weights_file(grammars, request.options(WriteOptions))
            report = replace(report, notes=[*report.notes, *notes])
        return report


def _to_predict(request: Request) -> Tableaux | None:
    from hginterop.formats.files import read_file

    file, sheet, source = request["predict"], request["predict_sheet"], request.data.source
    if not file and sheet and source and source.path:
        file = source.name
    if file:
        return read_file(file, ReadOptions(sheet=sheet, fitted_constraints=request.data.constraints))
    if sheet or request["temperature"] not in (None, 1):
        what = "a sheet to predict needs its file" if sheet else "a temperature acts only in prediction"
        raise HGInteropError(f"{what}. Add {named('predict', 'FILE')}.")
    return None


def _weights_files(request: Request) -> list[Path]:
    """Only text has a form for weights alone. Any other format holds them with the tableaux, as an output does."""
    from hginterop.formats.files import format_name

    if not request["save_weights"]:
        return []
    path = Path(request["save_weights"])
    if format_name(path) in ("txt", "tsv"):
        return [path]
    request.outputs.append(path)
    return []


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Fit)
