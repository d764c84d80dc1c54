"""Options for reading and writing files. The command line and the page build their controls from these fields."""

from dataclasses import dataclass, field, fields
from typing import Any

from hginterop.errors import HGInteropError


def _option(help: str, default: Any = None, **argument: Any) -> Any:
    return field(default=default, metadata={"help": help, **argument})


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a keyword of `hginterop.read`, and an option: `weight_signs` is `--weight-signs`."""

    sheet: str | None = _option("the sheet that holds the tableaux", metavar="NAME")
    violation_signs: str | None = _option(
        "negative: -1 is a violation; as-written: -1 is a reward", choices=("negative", "as-written")
    )
    weight_signs: str | None = _option(
        "negative: -2 in the file is a weight of 2; as-written: it is -2", choices=("negative", "as-written")
    )
    column: tuple[str, ...] = _option(
        "the role of a column, by its letter or heading: input, candidate, parse, frequency, constraint or ignore "
        "(repeatable)",
        (),
        metavar="COLUMN=ROLE",
        action="append",
    )
    row: tuple[str, ...] = _option(
        "the role of a row, or of rows such as 20-35 or 20-: weights, candidate or ignore (repeatable)",
        (),
        metavar="ROW=ROLE",
        action="append",
    )
    repeated_inputs: str | None = _option(
        "whether blocks with the same input are separate tableaux, or are pooled as one", choices=("separate", "pool")
    )
    decimal: str | None = _option("point: 1,000 is a thousand; comma: 1,000 is one", choices=("point", "comma"))
    weights_from: str | None = _option(
        "in an annotated workbook, use your own row of weights, or the summary sheet's", choices=("row", "summary")
    )
    moved_rows: str | None = _option(
        "in an annotated workbook, accept that candidates have moved to other tableaux since the last run",
        choices=("accept",),
    )
    frequencies: str | None = _option("a Praat file with the frequencies for a Praat grammar", metavar="FILE")
    distribution: str | None = _option(
        "which of several distributions in a Praat Collection to use, by name or number", metavar="NAME"
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            value, choices = getattr(self, option.name), option.metadata.get("choices")
            if option.metadata.get("action") == "append":
                object.__setattr__(self, option.name, (value,) if isinstance(value, str) else tuple(value or ()))
            elif choices and value is not None and value not in choices:
                raise HGInteropError(f'{option.name} is {" or ".join(choices)}, not "{value}"')


@dataclass(frozen=True)
class WriteOptions:
    """Each field is a keyword of `hginterop.write`, and an option of the commands that write."""

    overwrite: bool = _option(
        "replace an existing file even if it is not our own unchanged output", False, action="store_true"
    )
    allow_all_negative: bool = _option(
        "write violations or weights that are all negative to text or CSV, which can't record that they are rewards",
        False,
        action="store_true",
    )
