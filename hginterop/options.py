"""Options for reading and writing files. The command line and the page build their controls from these fields."""

from dataclasses import dataclass, field
from typing import Any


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
        "the role of a column, by its letter or heading (repeatable)", (), metavar="COLUMN=ROLE", action="append"
    )
    frequencies: str | None = _option("a Praat file with the frequencies for a Praat grammar", metavar="FILE")
    distribution: str | None = _option(
        "which of several distributions in a Praat Collection to use, by name or number", metavar="NAME"
    )


@dataclass(frozen=True)
class WriteOptions:
    """Each field is a keyword of `hginterop.write`, and an option of the commands that write."""

    allow_all_negative: bool = _option(
        "write violations or weights that are all negative to text or CSV, which can't record that they are rewards",
        False,
        action="store_true",
    )
