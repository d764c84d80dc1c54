"""Tables in a shorthand: | parts the cells, and ; the rows."""

import re

import pytest

from hginterop.errors import AmbiguousError, HGInteropError
from hginterop.formats.files import parse
from hginterop.options.files import ReadOptions

H = "Input|Output|Freq|Max|Dep"
OTSOFT = "|||Max|Dep;|||M|D"
X, Y = "x|a|3|1|;|b|1||2", "y|c|5|2|1;|d|2||3"
XX, YY = "x|a|3|1|;x|b|1||2", "y|c|5|2|1;y|d|2||3"
"""The same, with the input on every row."""
LABELS, COUNTS, MARKS = "x:a,b y:c,d", [3, 1, 5, 2], [[1, 0], [0, 2], [2, 1], [0, 3]]


def tabbed(table):
    return table.replace("|", "\t").replace(";", "\n").encode()


def read(table, **options):
    return parse(tabbed(table), "a.txt", ReadOptions(**options))


def labels(data):
    """As in LABELS."""
    bounds = zip(data.inputs, data.offsets, data.offsets[1:], strict=False)
    return " ".join(f"{input}:{','.join(data.candidates[start:end])}" for input, start, end in bounds)


def assert_plain(data):
    assert (labels(data), data.constraints) == (LABELS, ("Max", "Dep"))
    assert (data.frequencies.tolist(), data.violations.tolist()) == (COUNTS, MARKS)


def aside(data):
    """What was set aside and why, without the excerpts."""
    return [re.sub(r' \(".*"\):', ":", line) for line in data.source.set_aside]


def remarks(data):
    """The notes, but for the lines on what was set aside and on the sheet's own figures."""
    return tuple(note for note in data.notes if not note.startswith("Set aside: ") and "sheet's own" not in note)


def refusal(table, **options):
    """The message of an error that is no question, after the file's name."""
    with pytest.raises(HGInteropError) as caught:
        read(table, **options)
    assert not isinstance(caught.value, AmbiguousError)
    return str(caught.value).removeprefix("a.txt").lstrip(",: ")


def question(table, **options):
    """The message after the file's name, and the setting that each answer adds."""
    with pytest.raises(AmbiguousError) as caught:
        read(table, **options)
    values = [value for choice in caught.value.choices for value in choice.options.values()]
    answers = " ".join(value if isinstance(value, str) else value[-1] for value in values)
    return str(caught.value).removeprefix("a.txt").lstrip(",: "), answers


def with_columns(*columns, before=(), weights=None, short=None, frequency="Freq 3 1 5 2"):
    """The usual tableaux with more columns after the constraints, or `before` them.

    Each is a heading and four cells, parted by spaces, with _ for a blank and ~ for a space. `weights` and `short` are
    further rows of the header, which begin under Max.
    """
    given = ["Input x _ y _", "Output a b c d", *filter(None, [frequency]), *before]
    cells = [column.split() for column in [*given, "Max 1 _ 2 _", "Dep _ 2 1 3", *columns]]
    rows = ["|".join("" if cell == "_" else cell.replace("~", " ") for cell in row) for row in zip(*cells, strict=True)]
    more = ["|" * len(given) + row for row in (short, weights) if row]
    return ";".join([rows[0], *more, *rows[1:]])
