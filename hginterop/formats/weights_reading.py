"""Reads files of weights: lists of names and values, other programs' results, and our own."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from hginterop.data.grammar import Grammar, Origin
from hginterop.errors import HGInteropError, Place
from hginterop.formats.cells import typed_number
from hginterop.formats.decode import decode
from hginterop.formats.disk import FilePath, load
from hginterop.formats.files import parse
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.detect.header import NoTableauxError
from hginterop.formats.grid.labels import unguarded
from hginterop.formats.grid.signs import signed
from hginterop.formats.grid.table import Grid
from hginterop.formats.lists import Listing, grids_of
from hginterop.formats.signatures import is_praat, is_spreadsheet
from hginterop.formats.stored_settings import check_version, with_settings
from hginterop.formats.text import TOOL_RESULTS
from hginterop.formats.weights import FIRST_WORDS
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named
from hginterop.options.numbers import is_number

_TOOL_LINE = re.compile(r"^(.+?) \(mu=[^\n]*\)\t(\S+)\s*$", re.MULTILINE)
_PAIR = re.compile(r"([^\t]*?[^\s,;=:])(?: *[=:] *| +)([^\s=:]+)")
_VALUE_HEADINGS = vocabulary.WEIGHTS | {"estimate", "value", "values", "initialvalue", "ranking", "rankingvalue"}
_PRIOR_COLUMNS = 3
"""A name, a mean and a spread. A wider table with no heading for weights is something else altogether."""


def read_weights(path: FilePath, options: ReadOptions) -> tuple[Grammar, ...]:
    """The grammars in a file. Only the options on signs and decimal marks apply to it."""
    content, name = load(path), os.fspath(path)
    options = ReadOptions.among({name: getattr(options, name) for name in ("weight_signs", "decimal", "weights_from")})
    if is_praat(content):
        return _with_tableaux(content, name, options)
    if not is_spreadsheet(content):
        text = decode(content, name)[0].strip()
        if text.startswith("{"):
            return _from_json(text, name)
        if text.lstrip('"').startswith(FIRST_WORDS):
            return _ours(content, text, name, options)
        if TOOL_RESULTS in text:
            return (_from_the_tool(text, name),)
        content = _tabbed(text) or content
    try:
        return _with_tableaux(content, name, options)
    except NoTableauxError:
        message = "no weights were found. List each constraint's name and its weight, one pair a line."
        unread = HGInteropError(message, Place(name))
    except HGInteropError as error:
        unread = error
    return (_first_list(content, name, options, unread),)


def _with_tableaux(content: bytes, name: str, options: ReadOptions) -> tuple[Grammar, ...]:
    grammars = parse(content, name, options).grammars
    if not grammars:
        raise HGInteropError("it holds tableaux, but no weights.", Place(name))
    return tuple(replace(grammar, origin=replace(grammar.origin, file=name)) for grammar in grammars)


def _from_the_tool(text: str, name: str) -> Grammar:
    """The MaxEnt Grammar Tool's results."""
    pairs = _TOOL_LINE.findall(text.rpartition(TOOL_RESULTS)[2].replace("\r", "\n"))
    weights = tuple(typed_number(weight, "a weight", Place(name)) for _, weight in pairs)
    return Grammar(tuple(constraint for constraint, _ in pairs), weights, Origin("file", name))


def _grammar(names: Sequence[str], values: Sequence[float], file: str, options: ReadOptions) -> Grammar:
    weights = signed(values, options.weight_signs, "weight")
    return Grammar(tuple(names), tuple(weights.values.tolist()), Origin("file", file), notes=weights.notes)


def _tabbed(text: str) -> bytes | None:
    """Lines such as "*Complex Coda 2" or "Max = 1,5" with a tab between name and weight, if all are of that kind."""
    lines = []
    for line in filter(None, map(str.strip, text.splitlines())):
        pair = _PAIR.fullmatch(line)
        if not pair or not is_number(pair[2]):
            return None
        lines.append(f"{pair[1]}\t{pair[2]}")
    return "\n".join(lines).encode()


def _first_list(content: bytes, name: str, options: ReadOptions, otherwise: HGInteropError) -> Grammar:
    """The weights on the first sheet that lists some. Failing that, the first fault in a list is raised."""
    faults = []
    for grid in grids_of(content, name):
        try:
            if grammar := _listed(grid, options):
                return grammar
        except HGInteropError as error:
            faults.append(error)
    raise faults[0] if faults else otherwise


def _listed(grid: Grid, options: ReadOptions) -> Grammar | None:
    """Names down a column with their weights beside them, or along a row with their weights under them."""
    table = Listing(grid, options.decimal)
    rows = [row for row in table.rows if len(table.filled(row)) > 1]
    first = next((index for index, row in enumerate(rows) if table.numeric(row)), None)
    if first is None:
        return None
    headings = {c: grid.text(rows[first - 1], c) for c in table.filled(rows[first - 1])} if first else {}
    rows = rows[first:]
    numeric = table.numeric(rows[0])
    filled = [column for column in table.filled(rows[0]) if grid.text(rows[0], column) not in ("=", ":")]
    headed = [column for column in numeric if vocabulary.key(headings.get(column, "")) in _VALUE_HEADINGS]
    texts = [column for column in filled if column not in numeric]
    if headings and len(rows) == 1 and not headed and all(vocabulary.is_weights(grid.text(rows[0], c)) for c in texts):
        table.check_surplus(rows, list(headings))
        columns = [column for column in headings if column not in texts]
        values = [table.number(rows[0], column, "a weight") for column in columns]
        return _grammar([headings[column] for column in columns], values, grid.where.file, options)
    left = (texts or filled)[0]
    numeric = [column for column in numeric if column > left] or numeric
    if len(numeric) > 1 and len(headed) != 1:
        if len(filled) > _PRIOR_COLUMNS or not texts:
            return None
        raise HGInteropError(
            'there are several numbers for each name. Head the right column "weight". '
            f"If it is a prior, give it with {named('prior')}.",
            grid.place(rows[0]),
        )
    table.check_surplus(rows, [*headings, *filled])
    names, column = [grid.text(row, left).rstrip(":") for row in rows], (headed or numeric)[0]
    return _grammar(names, [table.number(row, column, "a weight") for row in rows], grid.where.file, options)


def _ours(content: bytes, text: str, name: str, options: ReadOptions) -> tuple[Grammar, ...]:
    head = text.splitlines()[0].rstrip("\t")
    # A spreadsheet that saves the file again puts this line in quotation marks.
    if head.startswith('"'):
        head = head[1:-1].replace('""', '"')
    try:
        record = json.loads(head.removeprefix(FIRST_WORDS))
        check_version(record, name)
        table = Listing(next(grids_of(content, name)), options.decimal)
        rows, grammars = range(2, table.grid.height), []
        names = unguarded([table.grid.text(row, 0) for row in rows], integers=False)
        for column, settings in enumerate(record["columns"], 1):
            own = options if settings.get("values") == "weights" else replace(options, weight_signs="as-written")
            values = [table.number(row, column, "a weight") for row in rows]
            grammars.append(with_settings(_grammar(names, values, name, own), settings))
    except HGInteropError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        raise HGInteropError(
            "its first line, which records the models, does not match the rest. Delete that line.", Place(name)
        ) from None
    return tuple(grammars)


def _from_json(text: str, name: str) -> tuple[Grammar, ...]:
    origin = Origin("file", name)
    unknown = HGInteropError("this JSON is neither hginterop's results nor names with their weights.", Place(name))
    try:
        record = json.loads(text)
        if "models" not in record:
            weights = tuple(typed_number(str(value), "a weight", Place(name)) for value in record.values())
            return (Grammar(tuple(record), weights, origin),)
        check_version(record, name)
        names, grammars = tuple(map(str, record["constraints"])), []
        for model, own in record["models"].items():
            weights = tuple(float(own["weights"][k]) for k in range(len(names)))
            grammars.append(with_settings(Grammar(names, weights, origin, model=model), own))
    except HGInteropError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise unknown from None
    if not grammars:
        raise unknown
    return tuple(grammars)
