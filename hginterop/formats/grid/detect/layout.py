"""A grid to a Layout: the header, the rows, the weights, the columns, the tableaux, and then the signs."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hginterop.data.layout import Layout, Verdict
from hginterop.errors import AmbiguousError, Choice, HGInteropError
from hginterop.formats.grid import grouping, labels
from hginterop.formats.grid.choices import ForTheUser, ignored_ranges, question, row_answers, row_roles
from hginterop.formats.grid.detect import structure
from hginterop.formats.grid.detect.columns import find_columns
from hginterop.formats.grid.detect.draft import Draft
from hginterop.formats.grid.detect.header import Header, require_header
from hginterop.formats.grid.detect.order import labels_first
from hginterop.formats.grid.detect.own_figures import OwnFigures, follow_the_sheet
from hginterop.formats.grid.detect.rows import Body, find_rows
from hginterop.formats.grid.detect.rules import given
from hginterop.formats.grid.detect.signs import find_signs
from hginterop.formats.grid.detect.survey import Survey
from hginterop.formats.grid.detect.weights_row import TOP, UNLABELLED, TopRow
from hginterop.formats.grid.numbers import decimal_of
from hginterop.formats.grid.table import Grid
from hginterop.options.files import ReadOptions

COMMENT = Verdict("ignore", "ot-help-comment", "an OT-Help comment")
OPTIONS = Verdict("ignore", "ot-help-options", "OT-Help's options")
RESULTS = Verdict("results", "our-own-results", "our own results")
SETTLED = ("settled-by-the-sheet", "the sheet's own figures show it")
DEEPEST = 3
"""The most questions in a row that the sheet's own figures are asked to settle."""
MOST_ANSWERS = 6
_WEIGHTS_FIRST = ("given", "labelled-weights", "weights-of-the-harmonies", "numbers-touching-the-header")


def detect(grid: Grid, options: ReadOptions, depth: int = DEEPEST) -> Layout:
    """A question is not asked if just one of its answers reproduces the sheet's own figures."""
    try:
        return _detect(grid, options)
    except AmbiguousError as doubt:
        if isinstance(doubt, ForTheUser) or not depth or len(doubt.choices) > MOST_ANSWERS:
            raise
        if (layout := _settled(grid, options, doubt.choices, depth - 1)) is None:
            raise
        return layout


def _settled(grid: Grid, options: ReadOptions, choices: tuple[Choice, ...], depth: int) -> Layout | None:
    tried = []
    for choice in choices:
        with suppress(HGInteropError):
            layout = detect(grid, replace(options, **choice.options), depth)  # type: ignore[arg-type]
            if not layout.weights_rows and not any("weights" in str(own.options) for own in choices):
                return None
            tried.append((_support(grid, layout), choice, layout))
    best = max((support for support, _, _ in tried), default=0)
    winners = [(choice, layout) for support, choice, layout in tried if support == best]
    if not best or len(winners) > 1:
        return None
    choice, layout = winners[0]

    def unasked(verdicts: dict[int, Verdict], asked: tuple[str, ...]) -> dict[int, Verdict]:
        return {
            k: Verdict(own.role, *SETTLED) if own.rule == "given" and not asked else own for k, own in verdicts.items()
        }

    note = f"{choice.label}: only that reading reproduces the sheet's own figures."
    rows, columns = unasked(dict(layout.rows), options.row), unasked(dict(layout.columns), options.column)
    return replace(layout, rows=rows, columns=columns, notes=(*layout.notes, note))


def _support(grid: Grid, layout: Layout) -> int:
    """How many of the sheet's own columns the layout reproduces, if it has a weight for every constraint."""
    if layout.weights_row is None:
        return 0
    cells = grid.codes[np.searchsorted(grid.columns, layout.constraint_columns), grid.rows == layout.weights_row]
    whole = [check for check in layout.checks if not check.differing and check.compared == len(layout.candidate_rows)]
    return len(whole) if cells.all() else 0


def visible(grid: Grid, options: ReadOptions) -> tuple[Grid, dict[int, Verdict], dict[int, Verdict]]:
    """The grid without our results, OT-Help's additions and what is to be ignored; and those rows and columns."""
    columns = dict.fromkeys(ignored_ranges(grid, options), given("ignore")) | dict.fromkeys(
        labels.annotations(grid), RESULTS
    )
    columns = {place: own for place, own in columns.items() if grid.codes[grid.columns == place].any()}
    grid, values = grid.without_columns(columns), grid.values
    masks = {given("ignore"): row_roles(grid, options)["ignore"]}
    if "/**" in values.joined:
        masks[COMMENT] = np.asarray(np.array(["/**" in text for text in values.texts.tolist()])[grid.codes].any(axis=0))
    tags = [code for code in values.starting("[").tolist() if values.texts[code][1:4].casefold() == "end"]
    if tags := [code for code in tags if values.texts[code].casefold() == labels.END_OF_TABLEAUX]:
        masks[OPTIONS] = np.logical_or.accumulate(np.isin(grid.codes, tags).any(axis=0))
    rows = {row: verdict for verdict, mask in masks.items() for row in grid.rows[mask].tolist()}
    return labels_first(grid.without_rows(np.logical_or.reduce(list(masks.values())))), rows, columns


def _detect(whole: Grid, options: ReadOptions) -> Layout:
    grid, dropped_rows, dropped_columns = visible(whole, options)
    header = require_header(grid, options)
    body = find_rows(grid, header, options)
    inputs, candidates = structure.input_codes(grid, header, body), structure.candidate_codes(grid, header, body)
    groups, grouped = structure.first_groups(body, inputs, candidates)
    weights = _weights_rows(grid, header, body, options)
    columns = find_columns(Survey(grid, header, body, groups, weights[0] if weights else None, options))

    frequency = columns.with_role("frequency")
    used = (
        np.unique(np.concatenate([body.rows, body.overt_rows, weights]).astype(np.intp))
        if len(grid.values.two_ways)
        else body.rows
    )
    decimal = options.decimal or decimal_of(
        grid, used, [*columns.with_role("constraint"), *frequency], columns.only("frequency")
    )
    draft = Draft(grid, header, body, groups, columns, weights, decimal, {"tableaux": grouped})

    groups, order, notes = grouping.settle(grid, groups, inputs, candidates, body.rows, options)
    draft.regroup(groups, order)
    if order is not None:
        inputs, draft.structure["tableaux"] = inputs[order], structure.POOLED
    figures, constraints = OwnFigures(draft), draft.constraints
    follow_the_sheet(figures, inputs, may_regroup=options.repeated_inputs is None)
    structure.find_parses(draft, options)
    if draft.groups is groups and "parses" not in draft.structure:
        draft.notes += notes
    if draft.groups is not groups or draft.header is not header or draft.constraints != constraints:
        figures = OwnFigures(draft)

    sign = find_signs(draft, options, figures.sign)
    if draft.signs["violation_signs"].verdict.role == "either":
        figures = OwnFigures(draft, unsigned=True)
    draft.checks = figures.checks(sign)
    return draft.layout(dropped_rows, dropped_columns)


def _weights_rows(grid: Grid, header: Header, body: Body, options: ReadOptions) -> list[int]:
    """Give each row above the tableaux its role. Return the rows of weights: above, only those with the best claim."""
    chosen, verdicts = row_roles(grid, options)["weights"], body.verdicts
    columns = body.core or list(range(header.edge + 1, grid.width))
    for row in set(range(header.start)) - {header.names_row, header.abbreviations_row, *verdicts}:
        rule = TOP.decide(TopRow(grid, header, row, columns, body.rows))
        if rule.answers and not chosen[row]:
            answers = row_answers(grid, [row], rule.answers)
            raise question(rule.reason, grid.place(row, header.label), options, "row", answers, rule.name)
        verdicts[row] = given("weights") if chosen[row] else rule.verdict
    rows = body.with_role("weights")
    if chosen.any():
        best = "given"
    elif any(verdicts[row].rule in ("weights-among-tableaux", "weights-as-a-label") for row in rows):
        best = "labelled-weights"
    else:
        best = next((name for name in _WEIGHTS_FIRST if any(verdicts[row].rule == name for row in rows)), "")
    for row in rows:
        if verdicts[row].rule != best and (chosen.any() or verdicts[row].rule in _WEIGHTS_FIRST):
            verdicts[row] = Verdict(
                "ignore", "numbers-above-the-table", "other weights" if chosen.any() else UNLABELLED
            )
    return body.with_role("weights")
