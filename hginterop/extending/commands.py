"""The command contract: options, and a function from a request to a report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar

from hginterop.options.declaring import Option, Options

# Listing the commands imports each of them, and should not have to wait for numpy.
if TYPE_CHECKING:
    from hginterop.data.document import Report
    from hginterop.data.tableaux import Tableaux
    from hginterop.extending.formats import Outline

Group = TypeVar("Group", bound=Options)


@dataclass(frozen=True, eq=False)
class Request:
    """One run of a command. It is the same from the command line, Python and the page."""

    values: Mapping[str, Any]
    """Each option's value, parsed, or else its default."""
    files: Sequence[Tableaux] = ()
    outputs: list[Path] = field(default_factory=list)
    """Where the report will be written."""
    attachments: dict[Path, bytes] = field(default_factory=dict)
    """Further files, which the command adds. They are saved together with the report."""
    check: Callable[[Outline, Sequence[Path]], None] | None = None

    @property
    def data(self) -> Tableaux:
        return self.files[0]

    def __getitem__(self, option: str) -> Any:
        return self.values[option]

    def options(self, group: type[Group]) -> Group:
        return group.among(self.values)

    def expect(self, outline: Outline, attachments: Sequence[Path] = ()) -> None:
        """Say what will be written, so that a companion or attachment in the way is refused before the work."""
        if self.check:
            self.check(outline, attachments)


@dataclass(frozen=True)
class Answer:
    """What a command that reads no tableaux has to say."""

    text: str = ""
    figures: Mapping[str, Any] = field(default_factory=dict)
    """The same, for JSON."""
    problem: str = ""
    """An error, to be given after the text."""


class Command(ABC):
    """Something to do with tableaux. The first paragraph of a subclass's docstring says what, in help."""

    name: ClassVar[str]
    title: ClassVar[str] = ""
    """Its tab on the page. It defaults to `name`."""
    options: ClassVar[tuple[Option, ...]] = ()
    """Its own. A command that reads tableaux also has the options for reading and writing."""
    example: ClassVar[str] = ""
    """Command lines for its help."""
    reads: ClassVar[Literal["one", "several", "nothing"]] = "one"
    """How many files of tableaux it takes."""
    argument: ClassVar[str] = ""
    """An option that must be given, and that the command line takes by its place, after the files."""
    on_page: ClassVar[bool] = True
    """Whether the page gives it a tab, as it can if the command reads tableaux and has no `argument`."""

    @abstractmethod
    def run(self, request: Request) -> Report | Answer:
        """Do the work. It prints nothing and writes no file."""
