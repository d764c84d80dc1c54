"""Picks the report for any result that the Python functions return.

Each kind of result is imported only once the simpler kinds are ruled out, so that writing a score loads no fitter.
"""

from collections.abc import Sequence

from hginterop.data.document import Report
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError


def report_of(what: object) -> Report:
    if isinstance(what, Report):
        return what
    if isinstance(what, Tableaux):
        return Report(what)
    if isinstance(what, Scored):
        return _of_scores([what])
    if isinstance(what, Sequence) and what and all(isinstance(item, Scored) for item in what):
        return _of_scores(what)
    return _of_analysis(what)


def _of_scores(scored: Sequence[Scored]) -> Report:
    data = scored[0].data
    if not all(one.data.is_copy_of(data) for one in scored) or len({one.model for one in scored}) < len(scored):
        raise HGInteropError("results that are written together must be of the same tableaux and different models")
    if not any(one.fitted for one in scored):
        return Report(data, scored)

    from hginterop.analysis.fit.fitting import Fits, Fitted
    from hginterop.report.build.fitting import fit_report, own_methods

    fitted = [one for one in scored if isinstance(one, Fitted)]
    if len(fitted) == len(scored):
        return fit_report(Fits(fitted[0].spec, fitted, no_fit=[]))
    return Report(data, scored, methods=[own_methods(one) for one in fitted])


def _of_analysis(what: object) -> Report:
    from hginterop.analysis.compare.comparison import Comparison
    from hginterop.analysis.compare.cross_validation import Validation
    from hginterop.analysis.diagnose.diagnosis import Diagnosis
    from hginterop.analysis.explain.explanation import Explanation
    from hginterop.report.build import comparison, diagnosis, explanation

    match what:
        case Comparison():
            return comparison.comparison_report(what)
        case Validation():
            return comparison.validation_report(what)
        case Diagnosis():
            return diagnosis.diagnosis_report(what)
        case Explanation():
            return explanation.explanation_report(what)
    raise HGInteropError(f"write takes tableaux or a result, and then a path, not {type(what).__name__}")
