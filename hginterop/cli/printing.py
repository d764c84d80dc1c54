"""Prints a command's results on standard output, and its notes on standard error."""

import json
import sys
from dataclasses import replace

from hginterop.commands.running import Outcome
from hginterop.errors import HGInteropError, listing
from hginterop.extending.commands import Answer
from hginterop.report.render import terminal


def show(outcome: Outcome, as_json: bool) -> None:
    if text := _json(outcome) if as_json else _text(outcome):
        print(text, flush=True)
    for note in dict.fromkeys(outcome.notes):
        print(terminal.wrapped(f"Note: {note}"), file=sys.stderr)
    if outcome.written:
        print(terminal.printable(f"Wrote {listing(outcome.written, 20)}"), file=sys.stderr)
    if isinstance(outcome.result, Answer) and outcome.result.problem:
        raise HGInteropError(outcome.result.problem)


def _json(outcome: Outcome) -> str:
    from hginterop.report.render.as_json import dumps

    if isinstance(outcome.result, Answer):
        return json.dumps(outcome.result.figures)
    return dumps(replace(outcome.result, notes=outcome.notes))


def _text(outcome: Outcome) -> str:
    if isinstance(outcome.result, Answer):
        return terminal.wrapped(outcome.result.text)
    return terminal.render(outcome.result, tableaux=not outcome.has_outputs)
