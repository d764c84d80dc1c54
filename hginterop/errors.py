"""Errors meant for users: each says what is wrong, where, and how to fix it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


def column_letters(column: int) -> str:
    """A 0-based column as a spreadsheet names it: A, B, ..., AA."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


@dataclass(frozen=True)
class Place:
    """Somewhere in a file. `row` and `column` count from 0."""

    file: str
    sheet: str | None = None
    row: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        parts = [self.file] if self.sheet is None else [self.file, f"sheet {self.sheet}"]
        if self.row is not None and self.column is not None:
            parts.append(f"cell {column_letters(self.column)}{self.row + 1}")
        elif self.row is not None:
            parts.append(f"{'line' if self.sheet is None else 'row'} {self.row + 1}")
        elif self.column is not None:
            parts.append(f"column {column_letters(self.column)}")
        return ", ".join(parts)


class HGInteropError(ValueError):
    """Something the user can put right. The command line prints it without a traceback."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(f"{place}: {message}" if place else message)
        self.message = message
        self.place = place

    def __reduce__(self) -> tuple[object, ...]:
        """So that it reaches the parent of a worker process, whatever a subclass's constructor takes."""
        return _rebuilt, (type(self), self.args), vars(self)


def _rebuilt(cls: type[HGInteropError], args: tuple[object, ...]) -> HGInteropError:
    return cls.__new__(cls, *args)


@dataclass(frozen=True)
class Choice:
    """One way to settle an ambiguity: its wording, and the `ReadOptions` fields that it sets."""

    label: str
    options: Mapping[str, object]


class AmbiguousError(HGInteropError):
    """A file with several plausible readings. The message names the option; the page offers `choices`."""

    def __init__(self, message: str, place: Place | None, choices: Iterable[Choice]) -> None:
        super().__init__(message, place)
        self.choices = tuple(choices)


class PluginError(HGInteropError):
    """A plugin that failed to load, raised, or broke its contract."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """' Did you mean "Max"?' if a known name is close to the typed one, else ''."""
    from difflib import get_close_matches

    folded = {name.casefold(): name for name in known}
    close = get_close_matches(typed.casefold(), folded, n=1, cutoff=0.55)
    return f' Did you mean "{folded[close[0]]}"?' if close else ""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names joined by commas, cut short when there are many."""
    items = [str(name) for name in names]
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
