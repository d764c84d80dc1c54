"""Picks the report for any result that the Python functions return."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from hginterop.data.document import Report
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError

_REPORTS = {"Comparison": "comparison", "Diagnosis": "diagnosis", "Explanation": "explanation"}
"""By the name of a result's class, so that writing a score imports none of them."""


def report_of(what: Any) -> Report:
    if isinstance(what, Tableaux):
        return Report(what)
    if name := _REPORTS.get(type(what).__name__):
        report: Report = getattr(import_module(f"hginterop.report.build.{name}"), f"{name}_report")(what)
        return report
    scored: Any = [what] if isinstance(what, Scored) else what
    if not (isinstance(scored, Sequence) and scored and all(isinstance(s, Scored) for s in scored)):
        raise HGInteropError(f"write takes tableaux or a result, and then a path, not {type(what).__name__}")
    if any(s.data is not scored[0].data for s in scored) or len({s.model for s in scored}) < len(scored):
        raise HGInteropError("results that are written together must be of the same tableaux and different models")
    if all(hasattr(s, "problem") for s in scored):
        from hginterop.analysis.fit.fitting import Fits
        from hginterop.report.build.fitting import fit_report

        return fit_report(Fits(scored[0].problem, list(scored), []))
    return Report(scored[0].data, scored)
