"""A report's methods in one paragraph, fit to paste into a paper."""

from contextlib import suppress

from hginterop import __version__, registry
from hginterop.errors import HGInteropError
from hginterop.grammar import without_folders
from hginterop.report.document import Report
from hginterop.report.installed import description
from hginterop.report.scoring import accuracy
from hginterop.scored import Scored


def _definition(model: str) -> str:
    """The first paragraph of the backend's own docstring. A class that is not installed has none to find."""
    with suppress(HGInteropError):
        return description(registry.models.get(model))
    return ""


def _model(scored: Scored) -> str:
    noise = [] if scored.noise is None else [f"noise of standard deviation {scored.noise:g}"]
    settings = [*noise, *(f"{name} = {value}" for name, value in scored.options.items()), accuracy(scored)]
    return f"{scored.title} ({'; '.join(settings)}){f': {text}' if (text := _definition(scored.model)) else '.'}"


def methods_paragraph(report: Report) -> str:
    """The version, each model with its settings, where its weights came from, and the report's own methods."""
    scored = report.scored
    if not scored:
        return " ".join([f"Made with hginterop {__version__}.", *report.methods])
    opening = f"Probabilities were computed with hginterop {__version__}, under "
    opening += "one model." if len(scored) == 1 else f"{len(scored)} models."
    origins = [
        f"The {s.values} were "
        f"{'given' if s.origin.endswith(' given') else f'taken from {without_folders(s.origin)}'}, not fitted here."
        for s in scored
        if not s.fitted
    ]
    return " ".join([opening, *map(_model, scored), *dict.fromkeys(origins), *report.methods])
