"""Files of weights: lists of names and values, other programs' results, and our own."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace

from hginterop.data.grammar import Grammar, Origin
from hginterop.errors import HGInteropError, Place
from hginterop.formats.decode import decode
from hginterop.formats.disk import FilePath, load
from hginterop.formats.files import parse
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.cells import number_text
from hginterop.formats.grid.labels import GUARD_NOTE, guarded, quoted_if_needed, unguarded
from hginterop.formats.grid.signs import check_writable, signed
from hginterop.formats.grid.table import Grid
from hginterop.formats.lists import Listing, grids_of
from hginterop.formats.stored_settings import FORMAT_VERSION, check_version, stored_settings, with_settings
from hginterop.options.files import ReadOptions, WriteOptions

_OURS = "# hginterop weights "
_TOOL_LINE = re.compile(r"^(.+?) \(mu=[^\n]*\)\t(\S+)\s*$", re.MULTILINE)
_PAIR = re.compile(r"([^\t]*?[^\s,;=:])(?: *[=:] *| +)([-+−]?[0-9]*[.,]?[0-9]+(?:[eE][-+]?[0-9]+)?)")
_VALUE_HEADINGS = vocabulary.WEIGHTS | {"estimate", "value", "values", "initialvalue", "ranking", "rankingvalue"}


def weights_file(grammars: Sequence[Grammar], options: WriteOptions) -> tuple[bytes, list[str]]:
    """A tab-delimited file with a column for each model, and notes."""
    notes = [note for g in grammars if g.values == "weights" for note in check_writable(g.weights, options, "weight")]
    settings = list(map(stored_settings, grammars))
    lines = [_OURS + json.dumps({"format_version": FORMAT_VERSION, "columns": settings})]
    lines.append("\t".join(["Constraint", *(g.model or "Weight" for g in grammars)]))
    plain = [" ".join(name.split()) for name in grammars[0].names]
    names = guarded(plain, integers=False)
    notes += [GUARD_NOTE] if names != plain else []
    for k, name in enumerate(quoted_if_needed(names)):
        lines.append("\t".join([name, *(number_text(g.weights[k]) for g in grammars)]))
    return "".join(f"{line}\r\n" for line in lines).encode(errors="replace"), notes


def read_weights(path: FilePath, options: ReadOptions) -> tuple[Grammar, ...]:
    """The grammars in a file. Only the options on signs and decimal marks apply to it."""
    content, name = load(path), os.fspath(path)
    options = ReadOptions(weight_signs=options.weight_signs, decimal=options.decimal, weights_from=options.weights_from)
    if not content.startswith((b"PK", b"\xd0\xcf", b"ooBinary")):
        text = decode(content, name).strip()
        if text.startswith("{"):
            return _from_json(text, name)
        if text.lstrip('"').startswith(_OURS):
            return _ours(content, text, name, options)
        content = _tabbed(text) or content
        if "|weights| after optimization" in text:
            pairs = _TOOL_LINE.findall(text.rpartition("|weights| after optimization")[2].replace("\r", "\n"))
            try:
                return (Grammar(tuple(n for n, _ in pairs), tuple(float(w) for _, w in pairs), Origin("file", name)),)
            except ValueError as error:
                raise HGInteropError(f"a weight is not a number ({error}).", Place(name)) from None
    try:
        data = parse(content, name, options)
    except HGInteropError as error:
        if b"ooTextFile" in content[:200].replace(b"\0", b"") or content.startswith(b"ooBinary"):
            raise
        unread = error
    else:
        if data.grammars:
            return tuple(replace(g, origin=replace(g.origin, file=name)) for g in data.grammars)
        unread = HGInteropError("it holds tableaux, but no weights.", Place(name))
    problems = []
    for grid in grids_of(content, name):
        try:
            if grammar := _listed(grid, options):
                return (grammar,)
        except HGInteropError as error:
            problems.append(error)
    if problems or "no tableaux were found" not in unread.message:
        raise next(iter(problems), unread)
    raise HGInteropError(
        "no weights were found. List each constraint's name and its weight, one pair a line.", Place(name)
    )


def _grammar(names: Sequence[str], values: Sequence[float], file: str, options: ReadOptions) -> Grammar:
    weights, note = signed(values, options.weight_signs, "weight")
    return Grammar(tuple(names), tuple(weights.tolist()), Origin("file", file), notes=(note,) if note else ())


def _tabbed(text: str) -> bytes | None:
    """Lines such as "*Complex Coda 2" or "Max = 1,5" with a tab between name and weight, if all are of that kind."""
    pairs = [_PAIR.fullmatch(line.strip()) for line in text.splitlines() if line.strip()]
    return "\n".join(f"{pair[1]}\t{pair[2]}" for pair in pairs if pair).encode() if pairs and all(pairs) else None


def _listed(grid: Grid, options: ReadOptions) -> Grammar | None:
    """Names down a column with their weights beside them, or along a row with their weights under them."""
    table = Listing(grid, options.decimal)
    rows = [row for row in table.rows if len(table.filled(row)) > 1]
    first = next((index for index, row in enumerate(rows) if table.numeric(row)), None)
    if first is None:
        return None
    top, rows = rows[first - 1] if first else None, rows[first:]
    heads = [] if top is None else table.filled(top)
    filled = [column for column in table.filled(rows[0]) if grid.text(rows[0], column) not in ("=", ":")]
    named = [
        c for c in table.numeric(rows[0]) if top is not None and vocabulary.key(grid.text(top, c)) in _VALUE_HEADINGS
    ]
    texts = [column for column in filled if column not in table.numeric(rows[0])]
    if (
        top is not None
        and len(rows) == 1
        and not named
        and all(vocabulary.is_weights(grid.text(rows[0], c)) for c in texts)
    ):
        table.check_surplus(rows, heads)
        columns = [column for column in heads if column not in texts]
        values = [table.number(rows[0], column, "a weight") for column in columns]
        return _grammar([grid.text(top, column) for column in columns], values, grid.where.file, options)
    left = (texts or filled)[0]
    numeric = [column for column in filled if column not in texts and column > left] or table.numeric(rows[0])
    if len(numeric) > 1 and len(named) != 1:
        if len(filled) > 3 or not texts:
            return None
        message = 'there are several numbers for each name. Head the right column "weight". A prior goes with --prior.'
        raise HGInteropError(message, grid.place(rows[0]))
    table.check_surplus(rows, [*heads, *filled])
    names, column = [grid.text(row, left).rstrip(":") for row in rows], (named or numeric)[0]
    return _grammar(names, [table.number(row, column, "a weight") for row in rows], grid.where.file, options)


def _ours(content: bytes, text: str, name: str, options: ReadOptions) -> tuple[Grammar, ...]:
    head = text.splitlines()[0].rstrip("\t")
    try:
        # A spreadsheet that saves the file again puts this line in quotation marks.
        record = json.loads((head[1:-1].replace('""', '"') if head[0] == '"' else head).removeprefix(_OURS))
        check_version(record, name)
        table = Listing(next(grids_of(content, name)), options.decimal)
        rows, grammars = [row for row in range(table.grid.height) if table.grid.rows[row] > table.grid.rows[1]], []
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
    try:
        record = json.loads(text)
        if "models" not in record:
            return (Grammar(tuple(record), tuple(map(float, record.values())), Origin("file", name)),)
        check_version(record, name)
        names = tuple(map(str, record["constraints"]))
        grammars = [
            with_settings(
                Grammar(
                    names, tuple(float(own["weights"][k]) for k in range(len(names))), Origin("file", name), model=model
                ),
                own,
            )
            for model, own in record["models"].items()
        ]
        return (grammars[0], *grammars[1:])
    except HGInteropError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise HGInteropError(
            "this JSON is neither hginterop's results nor names with their weights.", Place(name)
        ) from None
