"""Decides what negative violations and weights stand for."""

from dataclasses import dataclass, replace

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.data.layout import Pattern, Signs, Verdict
from hginterop.errors import Choice
from hginterop.formats.grid import labels
from hginterop.formats.grid.choices import ForTheUser, Question
from hginterop.formats.grid.computed import all_whole
from hginterop.formats.grid.detect.draft import Draft
from hginterop.formats.grid.detect.rules import STORED, Rules, given
from hginterop.formats.grid.signs import pattern_of
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

BY_THE_SHEET = "the sheet's own probabilities show it"


@dataclass(frozen=True, eq=False)
class Written:
    """The violations or the weights, as they are written."""

    values: Floats
    pattern: Pattern
    vouched_for: bool = False
    """Whether mixed signs are surely meant."""
    guarded: bool = False


SIGNS = Rules[Written]()


@SIGNS.give("negative", "all that are not 0 are negative")
def all_negative(written: Written) -> bool:
    return written.pattern == "all negative"


@SIGNS.ask("most of the violations are negative, but this one is not.", "either", "negative", "as-written")
def mostly_negative(written: Written) -> bool:
    return written.pattern == "mostly negative" and not written.vouched_for


@SIGNS.ask("this is the only negative violation, and its column has positive ones.", "either", "as-written")
def lone_negative(written: Written) -> bool:
    if written.pattern != "some negative" or written.vouched_for or written.guarded:
        return False
    rows, columns = np.nonzero(written.values < 0)
    if len(rows) > 1:
        return False
    own = written.values[:, columns[0]]
    return all_whole(own) and bool((own > 0).any())


@SIGNS.give("as-written", "not all are negative")
def as_written(written: Written) -> bool:
    return True


def find_signs(draft: Draft, options: ReadOptions, sheets_sign: int | None) -> int:
    """Return the product of the two signs. `sheets_sign` is what the sheet's own probabilities show it to be."""
    grid, constraints = draft.grid, draft.constraints
    marks = draft.values(constraints) if (grid.values.numbers < 0).any() else np.zeros((0, 0))
    ours = grid.own or any(labels.is_tagged(draft.header.headings[column]) for column in constraints)
    written = Written(marks, pattern_of(marks), ours, grid.guarded)
    found = {"violation_signs": _signs(draft, "violation_signs", written, options.violation_signs)}
    if draft.weights:
        weights = draft.written_weights(constraints)
        found["weight_signs"] = _signs(
            draft, "weight_signs", Written(weights, pattern_of(weights), True), options.weight_signs
        )
        if not any(signs.verdict.rule in ("given", "stored") for signs in found.values()):
            found |= _agreeing(draft, found["violation_signs"], found["weight_signs"], sheets_sign)
    draft.signs = found
    return -1 if sum(signs.verdict.role == "negative" for signs in found.values()) == 1 else 1


def _signs(draft: Draft, name: str, written: Written, chosen: str | None) -> Signs:
    if chosen:
        return Signs(given(chosen), written.pattern)
    stored, rule = draft.grid.signs.get(name), SIGNS.decide(written)
    # Version 1 stored a convention that nobody had asked for too, and with no pattern.
    if stored and stored.holds_for(written.pattern) and (stored.pattern or stored.convention != rule.role):
        return Signs(Verdict(stored.convention, "stored", STORED), written.pattern)
    if not rule.answers:
        return Signs(rule.verdict, written.pattern)
    odd = written.values > 0 if written.pattern == "mostly negative" else written.values < 0
    row, column = np.argwhere(odd)[0]
    wordings = {
        "either": "Both -1 and 1 are violations",
        "negative": "-1 is a violation, and 1 a reward",
        "as-written": "1 is a violation, and -1 a reward",
    }
    ways = ", or ".join(f"{named(name, role)} if {wordings[role].replace('Both', 'both')}" for role in rule.answers)
    place = draft.grid.place(int(draft.body.rows[row]), draft.constraints[column])
    choices = [Choice(wordings[role], {name: role}) for role in rule.answers]
    raise ForTheUser(f"{rule.reason} If that is a slip, correct it. Or give {ways}.", place, choices, rule.name)


def _agreeing(draft: Draft, marks: Signs, weights: Signs, sheets_sign: int | None) -> dict[str, Signs]:
    """The change that makes the two agree with the sheet's own probabilities. The weights stay positive if they can."""
    negated = [signs.verdict.role == "negative" for signs in (marks, weights)]
    if sheets_sign is None and all(negated):
        raise _which_signs(draft)
    if sheets_sign in (None, -1 if sum(negated) == 1 else 1):
        return {}
    name, signs = ("violation_signs", marks) if weights.pattern == "none negative" else ("weight_signs", weights)
    role = "as-written" if signs.verdict.role == "negative" else "negative"
    return {name: replace(signs, verdict=Verdict(role, "sheets-own-signs", BY_THE_SHEET))}


def _which_signs(draft: Draft) -> Question:
    readings = {
        "Both stand for positive numbers": ("negative", "negative"),
        "Both are meant as written": ("as-written", "as-written"),
        "Only the violations stand for positive numbers": ("negative", "as-written"),
    }
    return Question(
        "the weights and the violations are all negative, so their products are positive. If both stand for positive "
        f"numbers, give {named('violation_signs', 'negative')} and {named('weight_signs', 'negative')}. For either "
        "that is meant as it is, give as-written instead.",
        draft.grid.place(draft.weights[0]),
        [Choice(label, {"violation_signs": v, "weight_signs": w}) for label, (v, w) in readings.items()],
        "both-negative",
    )
