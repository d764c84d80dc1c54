"""The format contract: bytes to tableaux, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from hginterop.data.document import Report
from hginterop.data.grammar import Grammar
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError
from hginterop.options.files import ReadOptions, WriteOptions


@dataclass(frozen=True)
class Written:
    """A file's content, not yet on disk."""

    content: bytes
    companions: Mapping[str, bytes] = field(default_factory=dict)
    """Files to go beside it, by the ending that replaces its suffix: '.PairDistribution', '-weights.txt'."""
    notes: tuple[str, ...] = ()
    """What the file could not hold, or what the user needs to know to use it."""


@dataclass(frozen=True)
class Outline:
    """What a run will have to write, as far as that is known before its work."""

    data: Tableaux
    models: int = 0
    """The number of models that will have weights and probabilities."""
    charts: Sequence[str] = ()
    """The names of the charts that may be drawn."""


class Format:
    """A kind of file. To read, override `recognises` and `read`. To write, override `write` or `write_report`."""

    name: ClassVar[str]
    """The suffix of its files, in lower case and without the dot."""
    title: ClassVar[str] = ""

    def recognises(self, content: bytes) -> bool:
        """Whether the content is of this format, whatever the file is called."""
        return False

    def read(self, content: bytes, name: str, options: ReadOptions) -> Tableaux:
        """The tableaux in a file. `name` is for messages, and is never opened."""
        raise NotImplementedError

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        """A file of the tableaux. `scored` has each model's weights and probabilities, and may be empty."""
        raise NotImplementedError

    def write_report(self, report: Report, options: WriteOptions) -> Written:
        """A file of any command's results. Override this to write the sections too, and not the tableaux alone."""
        report = report.of_whole_file()
        return self.write(report.data, report.scored, options)

    def companions(self, outline: Outline) -> Sequence[str]:
        """The endings of the files that `write` will add, so that one in their way is found before the work."""
        return ()

    @classmethod
    def can_read(cls) -> bool:
        return cls.read is not Format.read

    @classmethod
    def can_write(cls) -> bool:
        return cls.write is not Format.write or cls.write_report is not Format.write_report


def grammars_to_write(data: Tableaux, scored: Sequence[Scored]) -> tuple[list[Grammar], list[str]]:
    """The weights that a file should hold, in the order of the constraints, and a note if some can't be used."""
    if scored:
        return [result.grammar() for result in scored], []
    try:
        for problem in filter(None, (grammar.problem for grammar in data.grammars)):
            raise HGInteropError(problem)
        notes = [note for grammar in data.grammars for note in grammar.notes]
        return [data.aligned(grammar).tempered() for grammar in data.grammars], notes
    except HGInteropError as error:
        return [], [f"No weights are written, because of this: {error}"]
