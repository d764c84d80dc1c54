"""Sorts the rows under the header into candidates, weights, and what is set aside."""

from dataclasses import dataclass, field

import numpy as np

from hginterop.data.arrays import Bools, Ints
from hginterop.errors import HGInteropError
from hginterop.formats.grid import vocabulary
from hginterop.formats.grid.header import SAMPLE_ROWS, Header
from hginterop.formats.grid.roles import ask_row, ask_rows, row_roles
from hginterop.formats.grid.table import BLANK, NUMBER, TEXT, Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

NOTE, TOTALS, FURTHER = "a title or note", "totals", "a further table"
WEIGHT_LABELS = ("weight", "weights")
LONGEST_NAME = 30
"""Over a column of words, a longer heading is a remark."""
NEAR_ROWS = 20
"""This many candidates show whether the input stands on every row."""
TALLEST = 200
"""The rows above a subtotal that it may sum."""
FOOT_ROWS = 10
"""The last rows, which may be priors or sums."""
MOST_NOTES, MOST_CAPTIONS = 3, 50
"""A long file must not flood the user with notes, nor be compared with itself at every caption."""


@dataclass
class Body:
    core: list[int]
    """The first run of named columns, which are surely constraints."""
    rows: Ints = field(init=False)
    """The candidates."""
    input_rows: Ints = field(init=False)
    """For each candidate, the row that gives its input, or -1 if it continues a tableau."""
    overt_rows: Ints = field(init=False)
    """For each candidate, the row that has its output and frequency, which in a staircase is above it."""
    headers: list[int] = field(default_factory=list)
    """Repeats of the header."""
    weights: list[int] = field(default_factory=list)
    """Rows of weights among or under the tableaux."""
    aside: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def core_columns(grid: Grid, header: Header) -> tuple[list[int], list[int]]:
    """The columns by which rows are judged: those before the constraints, and the first run of constraints."""
    sample = grid.kinds[:, header.start : header.start + SAMPLE_ROWS]
    sample = sample[:, (sample[header.edge + 1 :] >= NUMBER).any(axis=0)]
    wordy = ((sample == TEXT).sum(axis=1) > (sample >= NUMBER).sum(axis=1)).tolist()
    before: list[int] = []
    core: list[int] = []
    for column in range(header.candidate + 1, grid.width):
        heading = header.headings[column]
        known = header.keys[column] in vocabulary.HEADINGS or vocabulary.frequency_rank(heading) is not None
        if column in (header.label, header.input) or (
            wordy[column] and (known or not heading or len(heading) > LONGEST_NAME)
        ):
            continue
        if heading and not known and not wordy[column]:
            core.append(column)
        elif core:
            break
        elif not wordy[column]:
            before.append(column)
    return (before, core) if core else (before[:1], [column for column in before[1:] if header.headings[column]])


def read_body(grid: Grid, header: Header, options: ReadOptions) -> Body:
    return _Rows(grid, header, options).read()


class _Rows:
    """Most rows are plainly candidates. Only the rest are looked at one by one."""

    def __init__(self, grid: Grid, header: Header, options: ReadOptions) -> None:
        self.grid, self.header, self.options = grid, header, options
        self.before, self.core = core_columns(grid, header)
        self.valued = self.before + self.core
        self.given = row_roles(grid, options)
        kinds = grid.kinds
        self.under = np.arange(grid.height) >= header.start
        self.labelled: Bools = kinds[header.label].astype(bool)
        self.inputs = np.zeros(grid.height, np.int32) if header.input is None else grid.codes[header.input]
        self.has_input = self.inputs.astype(bool)
        self.violated: Bools = np.asarray((kinds[self.core] >= NUMBER).any(axis=0))
        self.numeric: Bools = self.violated | (kinds[self.before] >= NUMBER).any(axis=0)
        self.worded: Bools = (kinds[self.valued] == TEXT).any(axis=0)
        self.gap: Bools = np.diff(grid.rows, prepend=0) > 1
        self.repeats = self._same(header.names_row) & self.under
        self.headers = self.repeats | (self._same(header.abbreviations_row) & self.under)
        self.solid: Bools = self.labelled & self.violated & self.under & ~self.headers
        self.last_solid = int(np.flatnonzero(self.solid).max(initial=header.start))
        self.taken: Bools = self.labelled & self.under & ~self.headers
        self.body = Body(self.core)
        self.captions: list[int] = []

    def _same(self, row: int | None) -> Bools:
        """The rows that repeat a row of the header."""
        columns = self.core or self.valued
        if row is None or not (self.grid.kinds[columns, row] == TEXT).any():
            return np.zeros(self.grid.height, bool)
        same: Bools = (self.grid.codes[columns] == self.grid.codes[columns, row][:, None]).all(axis=0)
        return same

    def read(self) -> Body:
        grid, header, body = self.grid, self.header, self.body
        if header.start >= grid.height:
            raise HGInteropError("there are no candidates under this header.", grid.place(header.names_row))
        openers, steps = self._stairs()
        continues = self._continues()
        # Where most candidates have an empty row above them, one parts nothing.
        self.spaced = 2 * np.count_nonzero(self.gap & continues) > continues.sum() > 1
        special = np.isin(
            grid.codes[header.label], grid.values.find(vocabulary.spellings(vocabulary.TOTALS + WEIGHT_LABELS))
        )
        late = np.arange(grid.height) >= self.last_solid
        odd = ~self.labelled | special | late | (~self.numeric & (self.worded | self.gap)) | self.given["weights"]
        odd &= self.under & ~(self.headers | openers | steps | self.given["candidate"])
        self.taken |= self.given["candidate"] & self.under
        end = grid.height
        for row in np.flatnonzero(odd).tolist():
            role = self._role(row)
            self.taken[row] = role == "candidate"
            if role == FURTHER:
                end = self._end_at(row)
                break
            if role == "weights":
                body.weights.append(row)
            elif role != "candidate":
                body.aside[row] = role
        self.taken[end:] = False
        body.rows = rows = np.flatnonzero(self.taken)
        if not len(rows):
            raise HGInteropError("there are no candidates under this header.", grid.place(header.names_row))
        body.headers = np.flatnonzero(self.headers[:end]).tolist()
        if header.input is None:
            openers = self.repeats | (np.arange(grid.height) == header.names_row)
            openers[1:] &= ~openers[:-1]
        body.input_rows = self._sources(openers | (self.taken & self.has_input), rows)
        body.overt_rows = rows
        if steps.any():
            body.overt_rows = self._latest(steps | (self.taken & (grid.kinds[header.candidate] != BLANK)))[rows]
        if body.input_rows[0] < 0:
            message = "the first candidate has no input. Type one here."
            raise HGInteropError(message, grid.place(int(rows[0]), header.input))
        self._check_captions()
        self._check_foot()
        self._drop_dittos()
        return body

    def _continues(self) -> Bools:
        """The candidates that don't open a tableau."""
        continues: Bools = self.taken & (~self.has_input | (self.inputs == np.roll(self.inputs, 1)))
        return continues

    @staticmethod
    def _latest(marked: Bools) -> Ints:
        """For each row, the last marked row up to it, or -1."""
        return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))

    def _sources(self, giving: Bools, rows: Ints) -> Ints:
        latest = self._latest(giving)[rows]
        return np.where(latest > np.concatenate([[-1], rows[:-1]]), latest, -1)

    def _stairs(self) -> tuple[Bools, Bools]:
        """The rows that hold only an input, and those that hold only an overt form, in a table laid out that way."""
        header = self.header
        bare = self.under & ~self.labelled & ~self.violated & ~self.worded & ~self.headers
        overt = self.grid.kinds[header.candidate] != BLANK
        steps = bare & overt
        if not self.labelled[header.start]:
            childless = np.flatnonzero(steps & ~np.append(self.labelled[1:] & ~overt[1:], False))
            if len(childless) and childless[0] < self.last_solid:
                message = "this overt form has no parse. Add one in the row under it, or delete the row."
                raise HGInteropError(message, self.grid.place(int(childless[0]), header.candidate))
            steps[childless] = False
            leads_on = np.append((self.labelled | steps)[1:] & ~self.has_input[1:], False)
            return bare & self.has_input & (steps | (~self.numeric & leads_on)), steps
        return np.zeros_like(bare), np.zeros_like(bare)

    def _role(self, row: int) -> str:
        """ "candidate", "weights", or the reason for setting the row aside."""
        grid = self.grid
        if self.given["weights"][row]:
            return "weights"
        if self.worded[row] and not self.numeric[row]:
            return self._text_row(row)
        if not self.labelled[row]:
            return self._numbers_row(row) if self.numeric[row] else self._note_row(row)
        if row == self.header.start:
            return "candidate"
        label, opens = grid.text(row, self.header.label), self.has_input[row]
        last, counted = row >= self.last_solid, (grid.kinds[self.before, row] >= NUMBER).any()
        if label.casefold().rstrip(":") in WEIGHT_LABELS and not opens and not counted and self.violated[row]:
            if self.headers[row - 1] or (last and (self.gap[row] or self._every_row(row))):
                return "weights"
            if last:
                raise ask_row(grid, self.options, f'"{label}" may be a candidate.', row, ("weights", "candidate"))
        if label.casefold().rstrip(":") in vocabulary.TOTALS and self.numeric[row]:
            if self._sums(row) or (last and not opens and (self.gap[row] or self._every_row(row))):
                return TOTALS
            if last and not opens:
                raise self._candidate_or_not(row)
        if row == self.last_solid and counted and self._sums(row, least=4):
            raise self._candidate_or_not(row)
        return "candidate" if self.violated[row] else self._empty_row(row)

    def _candidate_or_not(self, row: int) -> HGInteropError:
        doubt = f'"{self.grid.text(row, self.header.label)}" may be a candidate, or a note or total under the tableau.'
        return ask_row(self.grid, self.options, doubt, row, ("candidate", "ignore"), self.header.label)

    def _every_row(self, row: int) -> bool:
        """Whether the candidates just above this row all have their input beside them."""
        above = self._above(row)[-NEAR_ROWS:]
        return len(above) > 1 and bool(self.inputs[above].all()) and len(set(self.inputs[above])) < len(above)

    def _above(self, row: int) -> Ints:
        """The nearest candidates above a row."""
        first = max(row - TALLEST, 0)
        return first + np.flatnonzero(self.taken[first:row])

    def _sums(self, row: int, least: int = 2) -> bool:
        """Whether the row's numbers are the sums of the last few candidates, or of them all."""
        grid = self.grid
        columns = [column for column in self.valued if grid.kinds[column, row] == NUMBER]
        above = np.flatnonzero(self.taken[:row]) if row >= self.last_solid else self._above(row)
        totals = grid.values.numbers[grid.codes[columns, row]]
        if np.count_nonzero(totals) < least - 1 or len(above) < least:
            return False
        sums = np.cumsum(grid.values.numbers[grid.codes[:, above[::-1]][columns]], axis=1)
        matches = np.asarray(np.isclose(sums, totals[:, None], rtol=1e-3).all(axis=0))
        return bool(matches[-1] if least > 2 else matches[1:].any())

    def _empty_row(self, row: int) -> str:
        """A label with no violations: a candidate that has none, or a note that stands in the column of candidates."""
        grid, opens = self.grid, self.has_input[row] and self.inputs[row] != self.inputs[row - 1]
        joined = row + 1 < grid.height and self.labelled[row + 1] and self.inputs[row + 1] in (0, self.inputs[row])
        parted = (self.gap[row] and not self.spaced) or not self.taken[row - 1]
        if self.headers[row - 1] or (row - 1 in self.body.weights[-1:] and row < self.last_solid):
            return "candidate"
        if not self.labelled[row - 1] and row - 1 not in self.body.aside:
            return "candidate"
        if opens:
            alone = not joined and (not self.numeric[row] or (parted and not self._gaps_between(row)))
            prose = parted and not self.numeric[row : row + 2].any() and not self._gaps_between(row)
            if row > self.last_solid and (alone or prose):
                return self._noted(row)
            return "candidate"
        if self.has_input[row]:
            return "candidate" if self.taken[row - 1] or row < self.last_solid else NOTE
        if self._every_row(row) and not self.numeric[row]:
            return self._noted(row)
        label = grid.text(row, self.header.label)
        longest = max((len(grid.text(other, self.header.label)) for other in self._above(row)), default=0)
        sentence = not self.numeric[row] and label.count(" ") > 1 and len(label) > 2 * longest
        if parted and (sentence or (row > self.last_solid and row - 1 in self.body.aside)):
            return NOTE
        followed = joined and self.violated[row + 1]
        if sentence or (parted and not followed and (row > self.last_solid or not self.numeric[row])):
            raise self._candidate_or_not(row)
        return "candidate"

    def _gaps_between(self, row: int) -> bool:
        """Whether empty rows part the tableaux above."""
        return bool(self.gap[self._above(row)[1:]].any())

    def _noted(self, row: int) -> str:
        if len(self.body.notes) < MOST_NOTES:
            line = self.grid.line(row)
            self.body.notes.append(
                f'Row {line} ("{self.grid.text(row, self.header.label)}") has no violations, and is '
                f"taken for a note. If it is a candidate, give {named('row', f'{line}=candidate')}."
            )
        return NOTE

    def _text_row(self, row: int) -> str:
        """Text where numbers belong: a mistyped candidate, a note, or the header of another table."""
        grid = self.grid
        texts = {grid.text(row, column) for column in self.valued} - {""}
        shared = texts & {self.header.headings[column] for column in self.core}
        heads = len(texts) > 1 and max(map(len, texts)) > 1
        apart = self.gap[row] or not self.taken[row - 1]
        if row > self.last_solid and (apart or not self.labelled[row]):
            return FURTHER if heads else NOTE
        if shared and row < self.last_solid:
            raise ask_rows(
                grid,
                self.options,
                "this header names other constraints than the first, or has them in another order. "
                "Make the headers the same, or read one table.",
                row,
                self._either_table(row),
            )
        if apart and row > self.header.start and (heads or self._names_table(row)):
            return FURTHER
        return "candidate" if self.labelled[row] else self._note_row(row)

    def _names_table(self, row: int) -> bool:
        """Whether the row has headings such as Constraint and Weight."""
        texts = [self.grid.text(row, column) for column in self.valued]
        return any(
            vocabulary.is_weights(text) or (len(text) > 1 and vocabulary.key(text) in vocabulary.HEADINGS)
            for text in texts
        )

    def _either_table(self, row: int) -> dict[str, str]:
        line = self.grid.line(row)
        return {"Only the upper table is wanted": f"{line}-=ignore"}

    def _note_row(self, row: int) -> str:
        """A row with no candidate and no numbers."""
        grid, text = self.grid, self.grid.text(row, self.header.input)
        if self.header.parse is not None and grid.kinds[self.header.candidate, row] and row < self.last_solid:
            raise self._unnamed(row, ("ignore",))
        if row > self.last_solid:
            return NOTE
        if not text:
            if self.gap[row] and grid.codes[: self.header.edge + 1, row].any():
                self.captions.append(row)
            return NOTE
        if self.labelled[row + 1] and not self.inputs[row + 1] and not self.headers[row + 1]:
            if text.startswith(("# ", "//", "% ")):
                return NOTE
            doubt = f'"{text}" has no candidate beside it. If it is an input, move it down to its first candidate.'
            raise ask_row(grid, self.options, doubt, row, ("ignore",), self.header.input)
        if self.inputs[row] in self.inputs[[row - 1, row + 1]]:
            raise self._unnamed(row, ("candidate", "ignore"))
        if self.gap[row]:
            self.captions.append(row)
        return NOTE

    def _numbers_row(self, row: int) -> str:
        """A row with numbers, but no candidate."""
        grid = self.grid
        texts = [text for text in grid.texts(row)[: (self.core or self.valued)[0]] if text]
        own = self.has_input[row] and self.inputs[row] in self.inputs[row - 1 : row + 2 : 2]
        if not own and (any(map(vocabulary.is_weights, texts)) or (self.headers[row - 1] and not texts)):
            return "weights"
        if not own and any(text.casefold().rstrip(":") in vocabulary.TOTALS for text in texts):
            return TOTALS
        # Between tableaux, a candidate whose label is missing could match a short run of sums by chance.
        apart = row > self.last_solid or (self.inputs[row + 1] if self.inputs[row] else not self.violated[row])
        if not own and apart and self._sums(row):
            return TOTALS
        if row > self.last_solid and not own:
            if self.gap[row] or not self.taken[row - 1] or self.inputs[row]:
                return "numbers with no candidate"
            raise self._unnamed(row, ("candidate", "weights", "ignore"))
        if (
            self.gap[row]
            and not texts
            and not self.spaced
            and not self.gap[row + 1]
            and self.inputs[row + 1]
            and (grid.kinds[self.core, row] == NUMBER).all()
        ):
            return FURTHER
        raise self._unnamed(row, ("candidate", "ignore"))

    def _unnamed(self, row: int, roles: tuple[str, ...]) -> HGInteropError:
        doubt = "this row has no candidate. Type its label here, such as ∅ for an empty form."
        return ask_row(self.grid, self.options, doubt, row, roles, self.header.label)

    def _end_at(self, row: int) -> int:
        self.body.aside.update(dict.fromkeys(range(row, self.grid.height), FURTHER))
        if row < self.last_solid:
            self.body.notes.append(
                f"The tableaux end at row {self.grid.line(row - 1)}. The table under them has headings or weights of "
                "its own, and is not read."
            )
        return row

    def _drop_dittos(self) -> None:
        """Where every other input would have just one candidate, a recurring NA or ditto mark is no input."""
        body, inputs = self.body, self.inputs[self.body.rows]
        if self.grid.own or not inputs.all():
            return
        for code in self.grid.values.find(vocabulary.DITTOS):
            ditto = inputs == code
            if not ditto[0] and (ditto[1:] & ~ditto[:-1]).sum() > 1 and (ditto[1:] | (np.diff(inputs) != 0)).all():
                body.input_rows[ditto] = -1
                body.notes.append(f"The input {self.grid.values.cells[code]} is read as the same as the one above it.")

    def _check_foot(self) -> None:
        """Priors or sums under the last tableau, labelled in the column of candidates, look like more of them."""
        grid, rows = self.grid, self.body.rows
        first = int(np.flatnonzero(self.body.input_rows >= 0)[-1]) + 1
        foot, upper = rows[first:], rows[:first]
        counted = np.asarray((grid.kinds[self.before[:1]] >= NUMBER).any(axis=0))
        beside = len(upper) > 1 and self._every_row(int(upper[-1]) + 1)
        for index, row in list(enumerate(foot.tolist()))[-FOOT_ROWS:]:
            label = grid.text(row, self.header.label)
            if (
                self.given["candidate"][row]
                or (grid.codes[self.header.label, upper] == grid.codes[self.header.label, row]).any()
            ):
                continue
            parted = self.gap[row] and not self.spaced and not self.body.weights and not self.headers[row - 1]
            unlike = beside or (counted[rows[: first + index]].all() and not counted[foot[index:]].any())
            if label.casefold().rstrip(":") in vocabulary.STATISTICS or (parted and unlike):
                under_means = grid.text(row - 1, self.header.label).casefold() in ("mu", "μ")
                start = row - 1 if under_means else row
                lines = f"{grid.line(start)}-{grid.line(int(foot[-1]))}"
                answers = {"They are not": f"{lines}=ignore", "They are candidates": f"{lines}=candidate"}
                doubt = (
                    f'the rows from "{grid.text(start, self.header.label)}" down may not be part of the last tableau.'
                )
                raise ask_rows(grid, self.options, doubt, start, answers, self.header.label)

    def _check_captions(self) -> None:
        """A caption may head more of the same tableaux, or a second version of them."""
        rows = self.body.rows
        for caption in self.captions[:MOST_CAPTIONS]:
            upper, lower = rows[rows < caption], rows[rows > caption]
            if not len(lower) or not len(upper):
                continue
            filled = [self.grid.kinds[:, part] >= NUMBER for part in (upper, lower)]
            other = (filled[0].all(axis=1) & ~filled[1].any(axis=1)) | (filled[1].all(axis=1) & ~filled[0].any(axis=1))
            other = np.asarray(other)[max(self.valued, default=0) + 1 :]
            if (again := np.intersect1d(self.inputs[upper], self.inputs[lower]).any()) or other.any():
                answers = {"Both tables are wanted": f"{self.grid.line(caption)}=ignore"} | self._either_table(caption)
                doubt = "some of the inputs above come again" if again else "the table has other columns than above"
                raise ask_rows(self.grid, self.options, f"under this note, {doubt}.", caption, answers)
