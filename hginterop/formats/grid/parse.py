"""A grid to tableaux."""

from dataclasses import replace
from unicodedata import is_normalized, normalize

import numpy as np

from hginterop.data.arrays import Floats, Ints
from hginterop.data.grammar import Grammar
from hginterop.data.source import Layout, Source
from hginterop.data.tableaux import Tableaux
from hginterop.errors import AmbiguousError, Choice, HGInteropError, column_letters
from hginterop.formats.grid import grouping, labels, vocabulary
from hginterop.formats.grid.body import Body, read_body
from hginterop.formats.grid.columns import read_columns
from hginterop.formats.grid.describe import COMMENT, OPTIONS, describe, set_aside
from hginterop.formats.grid.grouping import Groups
from hginterop.formats.grid.header import Header, require_header
from hginterop.formats.grid.numbers import Numbers
from hginterop.formats.grid.roles import row_anchors, row_roles
from hginterop.formats.grid.signs import all_negative, signed
from hginterop.formats.grid.survey import IGNORED, Columns
from hginterop.formats.grid.table import NUMBER, TEXT, Codes, DistinctCells, Grid
from hginterop.formats.grid.weights_row import grammar_of, weights_rows
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

_MOST_VERDICTS = 10
"""A column with more distinct values than this holds counts, not words for winner and loser."""


def without_comments(grid: Grid, options: ReadOptions) -> tuple[Grid, dict[int, str]]:
    """The grid without OT-Help's comments and trailing tags, or the rows to ignore; and those rows, with reasons."""
    grid, values = grid.without_columns(labels.annotations(grid)), grid.values
    reasons = {IGNORED: row_roles(grid, options)["ignore"]}
    texts = values.texts.tolist()
    if "/**" in "\0".join(texts):
        reasons[COMMENT] = np.asarray(np.array(["/**" in text for text in texts])[grid.codes].any(axis=0))
    tags = [code for code in values.starting("[").tolist() if texts[code][1:4].casefold() == "end"]
    if tags := [code for code in tags if texts[code].casefold() == labels.END_OF_TABLEAUX]:
        reasons[OPTIONS] = np.logical_or.accumulate(np.isin(grid.codes, tags).any(axis=0))
    aside = {row: reason for reason, mask in reasons.items() for row in grid.rows[mask].tolist()}
    return grid.without_rows(np.logical_or.reduce(list(reasons.values()))), aside


def read_grid(grid: Grid, source: Source, options: ReadOptions) -> Tableaux:
    """The tableaux of a grid. `source` is returned with them, filled in with what was understood."""
    added = [
        f'column {column_letters(c)} ("{text}"): our own results' for c, (_, text) in labels.annotations(grid).items()
    ]
    anchors = row_anchors(grid, options.row)
    grid, dropped = without_comments(grid, options)
    header = require_header(grid, options)
    body = read_body(grid, header, options)
    inputs = _input_codes(grid, header, body)
    names, winners, overt, keys = _candidates(grid, header, body)
    groups = grouping.blocks(body.input_rows >= 0, inputs, keys) if _beside(body) else _opened(body)
    weights = weights_rows(grid, header, body, options)
    columns = read_columns(grid, header, body, groups, weights[0] if weights else None, options)
    _check_merged(grid, header, body, columns)

    valued = columns.constraints if columns.frequency is None else [*columns.constraints, columns.frequency]
    used = body.rows
    if weights or overt:
        used = np.unique(np.concatenate([body.rows, body.overt_rows, weights]).astype(np.intp))
    numbers = Numbers(grid, used, valued, columns.frequency, options)
    frequencies = _frequencies(numbers, body, columns, winners)
    violations = numbers.read(body.rows, columns.constraints, "a number of violations")

    groups, order, notes = grouping.settle(grid, groups, inputs, keys, body.rows, options)
    if order is not None:
        body.rows, body.overt_rows = body.rows[order], body.overt_rows[order]
        inputs, frequencies, violations = inputs[order], frequencies[order], violations[order]
        names = [names[index] for index in order.tolist()]
        if overt:
            overt = [overt[index] for index in order.tolist()]
    if overt:
        frequencies = _once_each(grid, body, groups, overt, frequencies, columns.frequency)

    constraints, abbreviations = _names(grid, header, columns)
    reading = {"decimal": options.decimal, "repeated_inputs": options.repeated_inputs}
    grammars: tuple[Grammar, ...] = ()
    if weights:
        grammar, row = grammar_of(numbers, weights, columns.constraints, constraints, options)
        if row.negated and not options.weight_signs and not options.violation_signs and all_negative(violations):
            raise _which_signs(grid, weights[0])
        grammars, reading["weight_signs"] = (grammar,), row.convention
    marks = signed(violations, options.violation_signs, "violation")
    reading["violation_signs"] = marks.convention
    notes = [*body.notes, *columns.notes, *dict.fromkeys(numbers.notes), *notes, *marks.notes]
    if len(set(constraints)) < len(constraints):
        notes.append("Some constraints have the same name. Their weights can be given only in order.")
    if hidden := np.count_nonzero(np.isin(grid.rows[body.rows], grid.hidden_rows)):
        notes.append(f"{hidden:,} of the candidates are in hidden rows, and are read like the rest.")
    return Tableaux(
        constraints=constraints,
        abbreviations=abbreviations,
        inputs=tuple(_restored(grid, _plain_inputs(header, grid.values.labels(inputs[groups.starts])))),
        candidates=tuple(names),
        violations=marks.values,
        offsets=groups.offsets,
        frequencies=frequencies,
        overt=tuple(overt) if overt else None,
        columns={header.headings[column]: _kept(grid, body.rows, column) for column in columns.kept},
        grammars=grammars,
        notes=tuple(notes),
        source=replace(
            source,
            layout=_layout(grid, header, body, columns, weights),
            description=", ".join(
                filter(None, [describe(grid, header, body, columns, bool(overt)), source.description])
            ),
            set_aside=(*set_aside(grid, header, body, columns, weights, dropped), *added, *source.set_aside),
            reading={name: value for name, value in reading.items() if value},
            rows=anchors,
            row_weights=dict(zip(grammars[0].names, grammars[0].weights, strict=True)) if grammars else None,
        ),
    )


def _beside(body: Body) -> bool:
    return bool((body.input_rows == body.rows).all())


def _opened(body: Body) -> Groups:
    return Groups(np.flatnonzero(body.input_rows >= 0), len(body.rows))


def _label_codes(grid: Grid, rows: Ints, column: int) -> Ints:
    codes = grid.codes[column, rows]
    for index in np.flatnonzero(grid.values.kinds[codes] > NUMBER).tolist():
        if fault := grid.fault(rows[index], column):
            raise HGInteropError(fault.reason, grid.place(rows[index], column))
    return np.asarray(codes, np.intp)


def _input_codes(grid: Grid, header: Header, body: Body) -> Ints:
    """For each candidate, the code of its input."""
    rows = np.maximum.accumulate(body.input_rows)
    column = header.input
    if column is None:
        column = int(np.flatnonzero(grid.codes[: header.candidate + 1, header.names_row])[-1])
    codes = _label_codes(grid, rows, column)
    used = np.flatnonzero(np.bincount(codes))
    texts = grid.values.labels(used)
    if is_normalized("NFC", "\0".join(texts)):
        return codes
    # An accent may be typed as one character or as two, and the input is the same.
    first, same = dict[str, int](), np.arange(used[-1] + 1)
    same[used] = [
        first.setdefault(normalize("NFC", text), code) for text, code in zip(texts, used.tolist(), strict=True)
    ]
    return same[codes]


def _plain_inputs(header: Header, inputs: list[str]) -> list[str]:
    if header.input is not None:
        return inputs
    return [text[6:].strip() if text.casefold().startswith("input:") else text for text in inputs]


def _restored(grid: Grid, texts: list[str]) -> list[str]:
    return labels.untagged(labels.unguarded(texts, integers=grid.own) if grid.own or grid.guarded else texts)


def _candidates(grid: Grid, header: Header, body: Body) -> tuple[list[str], Ints, list[str], Ints]:
    """Their labels, those with a hand, their overt forms if any, and codes that are equal for equal candidates."""
    keys = _label_codes(grid, body.rows, header.label)
    names, winners = labels.without_hands(grid.values.labels(keys))
    if len(winners):
        keys = DistinctCells().add(names, len(names)).astype(np.intp)
    names = _restored(grid, names)
    if header.parse is not None:
        # An overt form may stand on its first parse alone.
        filled = np.where(grid.codes[header.candidate, body.overt_rows] != 0, body.overt_rows, -1)
        rows, opened = np.maximum.accumulate(filled), np.maximum.accumulate(body.input_rows)
        if len(lacking := np.flatnonzero((rows < 0) | ((rows < opened) & (not _beside(body))))):
            place = grid.place(body.rows[lacking[0]], header.candidate)
            raise HGInteropError("this parse has no overt form. Type one here.", place)
        codes = _label_codes(grid, rows, header.candidate)
        overt, winners = labels.without_hands(grid.values.labels(codes))
        keys = np.unique(codes * len(grid.values.cells) + keys, return_inverse=True)[1]
    else:
        overt, names = labels.parted(names)
    return names, winners, overt, keys


def _frequencies(numbers: Numbers, body: Body, columns: Columns, winners: Ints) -> Floats:
    grid, column = numbers.grid, columns.frequency
    frequencies = np.zeros(len(body.rows))
    if column is not None and (won := _verdicts(grid, grid.codes[column, body.overt_rows])) is not None:
        frequencies = won
    elif column is not None:
        frequencies = numbers.read(body.overt_rows, [column], "a frequency")[:, 0]
        if frequencies.min() < 0:
            row = int(body.overt_rows[(frequencies < 0).argmax()])
            message = f"a frequency can't be negative, as {grid.text(row, column)} is. Type a count or a proportion."
            raise HGInteropError(message, grid.place(row, column))
    if columns.pointers is not None:
        winners = np.flatnonzero(grid.codes[columns.pointers, body.rows])
    if not frequencies.any():
        frequencies[winners] = 1
    elif len(winners):
        numbers.notes.append("The pointing hands are not used, since there are frequencies.")
    return frequencies


def _verdicts(grid: Grid, codes: Codes) -> Floats | None:
    """1 for each winner, if the cells hold only ticks, or words such as yes and no."""
    used = np.flatnonzero(np.bincount(codes))
    if len(used) > _MOST_VERDICTS:
        return None
    said = dict(zip(used.tolist(), map(str.casefold, grid.values.labels(used)), strict=True))
    won = [code for code, word in said.items() if word in vocabulary.WON]
    if won and set(said.values()) <= {"", *vocabulary.WON, *vocabulary.LOST}:
        return np.isin(codes, won).astype(float)
    return None


def _once_each(
    grid: Grid, body: Body, groups: Groups, overt: list[str], frequencies: Floats, column: int | None
) -> Floats:
    """Each overt form's frequency, which may be repeated on its parses, put on the first of them alone."""
    forms = DistinctCells().add(overt, len(overt))
    keys = groups.tableau_of * (int(forms.max()) + 1) + forms
    _, first, form_of = np.unique(keys, return_index=True, return_inverse=True)
    largest = np.zeros(len(first))
    np.maximum.at(largest, form_of, frequencies)
    if len(odd := np.flatnonzero((frequencies > 0) & (frequencies != largest[form_of]))):
        raise HGInteropError(
            f'the parses of "{overt[odd[0]]}" have different frequencies, but only the overt form is observed. '
            "Put its frequency on one parse, or the same on each.",
            grid.place(body.overt_rows[odd[0]], column),
        )
    once = np.zeros(len(overt))
    once[first] = largest
    return once


def _names(grid: Grid, header: Header, columns: Columns) -> tuple[tuple[str, ...], tuple[str, ...]]:
    for column in columns.constraints:
        _label_codes(grid, np.array([header.names_row]), column)
    names = [header.headings[column] or f"Column {grid.letter(column)}" for column in columns.constraints]
    short = names
    if (row := header.abbreviations_row) is not None:
        short = [grid.text(row, column) or name for column, name in zip(columns.constraints, names, strict=True)]
    return tuple(_restored(grid, names)), tuple(_restored(grid, short))


def _which_signs(grid: Grid, row: int) -> AmbiguousError:
    readings = {
        "Both stand for positive numbers": ("negative", "negative"),
        "Both are meant as written": ("as-written", "as-written"),
        "Only the violations stand for positive numbers": ("negative", "as-written"),
    }
    return AmbiguousError(
        "the weights and the violations are all negative, so their products are positive. If both stand for positive "
        f"numbers, give {named('violation_signs', 'negative')} and {named('weight_signs', 'negative')}. For either "
        "that is meant as it is, give as-written instead.",
        grid.place(row),
        [Choice(label, {"violation_signs": v, "weight_signs": w}) for label, (v, w) in readings.items()],
    )


def _check_merged(grid: Grid, header: Header, body: Body, columns: Columns) -> None:
    """A number in a merged cell may count for each cell that it covers, or only for the first."""
    if not grid.merged:
        return
    rows = grid.rows[body.rows]
    valued = {int(grid.columns[c]): c for c in columns.constraints}
    if columns.frequency is not None and header.parse is None:
        valued[int(grid.columns[columns.frequency])] = columns.frequency
    for (top, left), (bottom, right) in grid.merged:
        if left in valued and (index := int(np.searchsorted(rows, top))) < len(rows) and rows[index] == top:
            row, column = int(body.rows[index]), valued[left]
            covers = (index + 1 < len(rows) and rows[index + 1] <= bottom) or (right > left and left + 1 in valued)
            if covers and grid.values.numbers[grid.codes[column, row]]:
                message = "this number is in a merged cell. Unmerge it, and type it wherever it counts."
                raise HGInteropError(message, grid.place(row, column))


def _kept(grid: Grid, rows: Ints, column: int) -> tuple[str | float | None, ...]:
    """A bookkeeping column's values: numbers if they all are, and None for a blank."""
    codes = grid.codes[column, rows]
    kinds = grid.values.kinds[codes]
    if (kinds == TEXT).any():
        return tuple(text or None for text in grid.values.labels(codes))
    return tuple(
        n if code else None for n, code in zip(grid.values.numbers[codes].tolist(), codes.tolist(), strict=True)
    )


def _layout(grid: Grid, header: Header, body: Body, columns: Columns, weights: list[int]) -> Layout:
    header_rows = [header.names_row, *filter(None, [header.abbreviations_row]), *body.headers]
    return Layout(
        header_rows=tuple(grid.rows[header_rows].tolist()),
        candidate_rows=grid.rows[body.rows],
        input_column=int(grid.columns[header.candidate if header.input is None else header.input]),
        candidate_column=int(grid.columns[header.label]),
        constraint_columns=tuple(grid.columns[columns.constraints].tolist()),
        weights_row=int(grid.rows[weights[0]]) if weights else None,
    )
