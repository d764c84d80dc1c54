"""The options for reading and writing files."""

from dataclasses import dataclass, field

from hginterop.options import kinds
from hginterop.options.declaring import Option, Options, option

SIGNS = ("negative", "as-written")


@dataclass(frozen=True)
class ReadOptions(Options):
    """The keywords of `hginterop.read`."""

    heading = "reading the file"

    sheet: str | None = option(None, "the sheet that holds the tableaux", placeholder="NAME")
    violation_signs: str | None = option(
        None,
        "negative: -1 is a violation; as-written: -1 is a reward; either: both -1 and 1 are violations",
        (*SIGNS, "either"),
    )
    weight_signs: str | None = option(None, "negative: -2 in the file is a weight of 2; as-written: it is -2", SIGNS)
    column: tuple[str, ...] = option(
        (),
        "the role of a column, by its heading or letter, or of columns such as H-K: "
        "input, candidate, parse, frequency, constraint or ignore",
        placeholder="COLUMN=ROLE",
    )
    row: tuple[str, ...] = option(
        (),
        "the role of a row, or of rows such as 20-35 or 20-: weights, input, candidate or ignore",
        placeholder="ROW=ROLE",
    )
    repeated_inputs: str | None = option(
        None, "whether blocks with the same input are separate tableaux, or are pooled as one", ("separate", "pool")
    )
    decimal: str | None = option(None, "point: 1,000 is a thousand; comma: 1,000 is one", ("point", "comma"))
    encoding: str | None = option(
        None, "that of a text file, such as cp1252, mac-roman, cp1250 or shift-jis", placeholder="NAME"
    )
    weights_from: str | None = option(
        None, "in an annotated workbook, use your own row of weights, or the summary sheet's", ("row", "summary")
    )
    moved_rows: str | None = option(
        None, "in an annotated workbook, accept that candidates have moved to other tableaux", ("accept",)
    )
    frequencies: str | None = option(None, "a Praat file with the frequencies for a Praat grammar", kind=kinds.FILE)
    distribution: str | None = option(
        None, "which of several distributions in a Praat Collection to use, by name or number", placeholder="NAME"
    )
    fitted_constraints: tuple[str, ...] = field(default=(), compare=False)
    """Not a keyword: in tableaux to be predicted, a column with one of these names is a constraint."""


@dataclass(frozen=True)
class WriteOptions(Options):
    """The keywords of `hginterop.write`."""

    heading = "writing"

    allow_all_negative: bool = option(
        False,
        "write violations or weights that are all negative to text or CSV, which can't record that they are rewards",
    )
    overwrite: bool = option(False, "replace an existing file even if it is not our own unchanged output")


OUTPUT = Option(
    "output",
    (),
    "a file to write; the suffix picks the format: .xlsx, .html, .json, .txt, .OTGrammar, ...",
    kind=kinds.TARGETS,
    group=WriteOptions.heading,
)
JSON = Option("json", False, "print one JSON object", group=WriteOptions.heading)
