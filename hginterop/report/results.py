"""Picks the report for any result that the Python functions return."""

from collections.abc import Sequence

from hginterop.errors import HGInteropError
from hginterop.report.document import Report
from hginterop.scored import Scored
from hginterop.tableaux import Tableaux


def report_of(what: object) -> Report:
    if isinstance(what, Tableaux):
        return Report(what)
    scored = [what] if isinstance(what, Scored) else what
    if isinstance(scored, Sequence) and scored and all(isinstance(s, Scored) for s in scored):
        if any(s.data is not scored[0].data for s in scored) or len({s.model for s in scored}) < len(scored):
            raise HGInteropError("results that are written together must be of the same tableaux and different models")
        return Report(scored[0].data, scored)
    raise HGInteropError(f"write takes tableaux or a result, and then a path, not {type(what).__name__}")
