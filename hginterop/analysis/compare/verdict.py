"""What a comparison allows one to say, in plain words."""

import math
from collections.abc import Mapping

from hginterop.analysis.compare.leads import Lead
from hginterop.analysis.compare.misfit import Misfit
from hginterop.analysis.significance import ALPHA, p_equals
from hginterop.errors import listing
from hginterop.options.naming import command_named, named

STRONG = 0.001
LEAST_LEAD = 2
"""In log-likelihood, between fits that are not nested. In small samples, Vuong's test overrates smaller leads."""


def verdict(best: str, leads: Mapping[str, Lead]) -> str:
    """`best` has the lowest AIC, and `leads` its lead over each other fit. The least decisive of them is cited."""
    if any(math.isnan(own.p) for own in leads.values()):
        return (
            f"{best} has the lowest AIC, but that is no verdict, since AIC makes no allowance for a prior. "
            f"Cross-validation does: use {command_named('compare')} with {named('folds', 5)}."
        )
    doubts = {label: own.p if own.difference >= (0 if own.df else LEAST_LEAD) else 1.0 for label, own in leads.items()}
    nearest = max(doubts, key=doubts.__getitem__)
    evidence = _evidence(nearest, leads[nearest])
    if close := [label for label, p in doubts.items() if p >= ALPHA]:
        return f"The data don't choose among {listing([best, *close])}. {best} has the lowest AIC, and {evidence}."
    return f"The data {'strongly ' if doubts[nearest] < STRONG else ''}favour {best}: {evidence}."


def _evidence(rival: str, lead: Lead) -> str:
    gap = f"its log-likelihood is {abs(lead.difference):,.1f} {'below' if lead.difference < 0 else 'above'} that of"
    if lead.df is None:
        return f"{gap} {rival}, with a standard error of {lead.standard_error:,.1f}"
    return f"{gap} {rival}, with G² = {2 * abs(lead.difference):,.2f}, df = {lead.df}, {p_equals(lead.p)}"


def misfit_verdict(best: str, test: Misfit | None) -> list[str]:
    """Only a significant misfit is worth a sentence."""
    if test is None or test.p >= ALPHA:
        return []
    figures = f"deviance {test.deviance:,.2f}, df = {test.df}, {p_equals(test.p)}"
    return [f'{best} misses the data by more than chance ({figures}), most of all for "{test.worst_input}".']
