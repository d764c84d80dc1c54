"""A report's methods in one paragraph, fit to paste into a paper."""

from contextlib import suppress

from hginterop import __version__
from hginterop.data.document import Report
from hginterop.data.grammar import Origin
from hginterop.data.scored import Scored
from hginterop.errors import HGInteropError
from hginterop.extending import registry
from hginterop.report.build.scoring import accuracy


def _definition(model: str) -> str:
    """The first paragraph of the backend's own docstring. A class that is not installed has none to find."""
    with suppress(HGInteropError):
        return registry.description(registry.models.get(model))
    return ""


def _model(scored: Scored) -> str:
    noise = [] if scored.noise is None else [f"noise of standard deviation {scored.noise:g}"]
    settings = [*noise, *(f"{name} = {value}" for name, value in scored.grammar().settings().items()), accuracy(scored)]
    return f"{scored.title} ({'; '.join(settings)}){f': {text}' if (text := _definition(scored.model)) else '.'}"


def _origin(scored: Scored) -> str:
    how = "given" if scored.origin == Origin("given") else f"taken from {scored.origin.without_folders()}"
    return f"The {scored.values} were {how}, not fitted here."


def methods_paragraph(report: Report) -> str:
    """The version, each model with its settings, where its weights came from, and the report's own methods."""
    scored = report.scored
    if not scored:
        return " ".join([f"Made with hginterop {__version__}.", *report.methods])
    opening = f"Probabilities were computed with hginterop {__version__}, under "
    opening += "one model." if len(scored) == 1 else f"{len(scored)} models."
    origins = [_origin(s) for s in scored if not s.fitted]
    return " ".join([opening, *map(_model, scored), *dict.fromkeys(origins), *report.methods])
