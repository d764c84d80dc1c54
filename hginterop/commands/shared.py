"""What several commands make of a request's options."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from hginterop.extending.commands import Request
from hginterop.options.files import ReadOptions

if TYPE_CHECKING:
    from hginterop.extending.models import Backend


def backends(request: Request) -> list[Backend]:
    from hginterop.analysis.backends import make_backends

    return make_backends(request["model"], request["noise"], request["tolerance"], request["option"])


def scoring(request: Request) -> dict[str, Any]:
    """The models, weights and settings, as the keywords of `choose`."""
    return {
        "models": request["model"],
        "weights": request["weights"],
        "noise": request["noise"],
        "tolerance": request["tolerance"],
        "options": request["option"],
        "reading": request.options(ReadOptions),
    }
