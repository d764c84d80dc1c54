from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from hginterop.commands import shared
from hginterop.errors import HGInteropError, listing
from hginterop.extending.commands import Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options import kinds
from hginterop.options.declaring import Option
from hginterop.options.models import WEIGHTS, ModelOptions
from hginterop.options.naming import named

if TYPE_CHECKING:
    from hginterop.data.document import Report


class Simulate(Command):
    """Draw new frequencies from a grammar."""

    name = "simulate"
    options = (
        WEIGHTS,
        *ModelOptions.declared(),
        Option(
            "sample_size",
            None,
            "observations for each tableau",
            kind=kinds.WHOLE,
            label="Observations to draw",
            unset="as in the file",
        ),
        Option("seed", 0, "the same seed gives the same data"),
    )
    example = "hginterop simulate fitted.xlsx --model nhg --sample-size 100 --seed 1 -o simulated.txt"

    def run(self, request: Request) -> Report:
        from hginterop.analysis.score import choose, score_chosen
        from hginterop.analysis.simulate import simulate
        from hginterop.data.document import Report
        from hginterop.extending.formats import Outline

        data = request.data
        request.expect(Outline(replace(data, frequencies=data.frequencies + 1, grammars=())))
        chosen = choose(data, **shared.scoring(request))
        if len(chosen) > 1:
            names = listing(backend.name for backend, _ in chosen)
            raise HGInteropError(f"choose one model to simulate, with {named('model')}: {names}.")
        (scored,) = score_chosen(data, chosen)
        return Report(simulate(scored, request["sample_size"], request["seed"]), notes=[*data.notes, *scored.notes])


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Simulate)
