"""Sorts the rows under the header into candidates, inputs, weights, and what is set aside."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hginterop.data.arrays import Bools, Ints
from hginterop.data.layout import Verdict
from hginterop.errors import HGInteropError
from hginterop.formats.grid import grouping, labels, vocabulary
from hginterop.formats.grid.choices import ForTheUser, Question, lines, question, row_answers, row_roles
from hginterop.formats.grid.detect.foot import DEEPEST, FOOT, Foot, likely_counts, strays
from hginterop.formats.grid.detect.header import Header
from hginterop.formats.grid.detect.outline import Outline, Row
from hginterop.formats.grid.detect.row_rules import FURTHER, TOTALS, WEIGHT_LABELS, rule_for
from hginterop.formats.grid.detect.rules import Rule, given
from hginterop.formats.grid.table import BLANK, NUMBER, Grid
from hginterop.options.files import ReadOptions
from hginterop.options.naming import named

REPEATED_HEADER = Verdict("header", "repeated-header", "it repeats the header")
INPUT_ROW = Verdict("input", "input-above-candidates", "an input, above its candidates")
INPUT_AND_WEIGHTS = Verdict("weights", "input-with-weights", "an input, with a number for each constraint")
OVERT_ROW = Verdict("overt", "overt-above-parses", "an overt form, above its parses")
SUBTOTAL = Verdict("ignore", "subtotal", f"{TOTALS}: it is the sum of its tableau")
MOST_CAPTIONS = 50


@dataclass
class Body:
    rows: Ints
    """The candidates."""
    input_rows: Ints
    """For each candidate, the row that gives its input, or -1 if it continues a tableau."""
    overt_rows: Ints
    """For each candidate, the row that has its output and frequency, which in a staircase is above it."""
    core: list[int]
    """The first run of named columns, which are mostly constraints."""
    verdicts: dict[int, Verdict]
    notes: list[str] = field(default_factory=list)

    def with_role(self, role: str) -> list[int]:
        return sorted(row for row, verdict in self.verdicts.items() if verdict.role == role)


def find_rows(grid: Grid, header: Header, options: ReadOptions) -> Body:
    return _Rows(grid, header, options).read()


def _latest(marked: Bools) -> Ints:
    """For each row, the last marked row up to it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


class _Rows(Outline):
    """Most rows are plainly candidates. Only the rest are put to the rules."""

    def __init__(self, grid: Grid, header: Header, options: ReadOptions) -> None:
        super().__init__(grid, header)
        self.options, self.given = options, row_roles(grid, options)
        self.doubts: dict[Rule[Any], list[int]] = {}
        self.notes: list[str] = []

    def read(self) -> Body:
        grid, header = self.grid, self.header
        self._require(header.start < grid.height)
        openers, steps = self._stairs()
        openers |= self._input_rows()
        self._judge_odd_rows(self.under & ~(self.headers | openers | steps))
        self._judge_foot()
        self._check_statistics()
        if self.doubts:
            raise self._question(*next(iter(self.doubts.items())))
        rows = np.flatnonzero(self.taken)
        self._require(len(rows) > 0)
        for mask, verdict in ((self.headers, REPEATED_HEADER), (openers, INPUT_ROW), (steps, OVERT_ROW)):
            self.verdicts = dict.fromkeys(np.flatnonzero(mask).tolist(), verdict) | self.verdicts
        if header.inputs in ("corner", "none"):
            corners = self.repeats | (np.arange(grid.height) == header.names_row)
            openers |= corners & ~np.append(False, corners[:-1])
        latest = _latest(openers | (self.taken & (self.inputs != 0)))[rows]
        input_rows = np.where(latest > np.concatenate([[-1], rows[:-1]]), latest, -1)
        if input_rows[0] < 0:
            message = "the first candidate has no input. Type one here."
            raise HGInteropError(message, grid.place(int(rows[0]), header.input))
        overt_rows = rows
        if steps.any():
            overt_rows = _latest(steps | (self.taken & (grid.kinds[header.candidate] != BLANK)))[rows]
        body = Body(rows, input_rows, overt_rows, self.core, self.verdicts, self.notes)
        self._check_captions(rows)
        self._check_parted_foot(body)
        self._drop_dittos(body)
        return body

    def _require(self, candidates: bool) -> None:
        if not candidates:
            raise HGInteropError("there are no candidates under this header.", self.grid.place(self.header.names_row))

    def _stairs(self) -> tuple[Bools, Bools]:
        """The rows that hold only an input, and those that hold only an overt form, in a table laid out that way."""
        header = self.header
        bare = self.under & ~self.labelled & ~self.violated & ~self.worded & ~self.headers
        if self.labelled[header.start]:
            return np.zeros_like(bare), np.zeros_like(bare)
        overt = self.grid.kinds[header.candidate] != BLANK
        steps = bare & overt
        childless = np.flatnonzero(steps & ~np.append(self.labelled[1:] & ~overt[1:], False))
        if len(childless) and childless[0] < self.last_solid:
            message = "this overt form has no parse. Add one in the row under it, or delete the row."
            raise HGInteropError(message, self.grid.place(int(childless[0]), header.candidate))
        steps[childless] = False
        leads_on = np.append((self.labelled | steps)[1:] & (self.inputs[1:] == 0), False)
        return bare & (self.inputs != 0) & (steps | (~self.numeric & leads_on)), steps

    def _input_rows(self) -> Bools:
        """The rows that the user calls inputs, and those with an input in the candidates' column."""
        found = self.given["input"].copy()
        if self.header.inputs == "rows":
            values, codes = self.grid.values, self.grid.codes[self.header.label]
            inputs = [code for code in values.starting("/Ii").tolist() if vocabulary.is_input(values.texts[code])]
            found |= np.isin(codes, inputs) & ~self.given["candidate"]
            self.verdicts |= dict.fromkeys(np.flatnonzero(found & self.violated).tolist(), INPUT_AND_WEIGHTS)
        self.taken &= ~found
        self.verdicts = dict.fromkeys(np.flatnonzero(found).tolist(), INPUT_ROW) | self.verdicts
        return found

    def _judge_odd_rows(self, undecided: Bools) -> None:
        grid = self.grid
        words = grid.values.find(vocabulary.spellings(vocabulary.TOTALS + WEIGHT_LABELS))
        odd = ~self.labelled | np.isin(grid.codes[self.header.label], words)
        odd |= ~self.numeric & (self.worded | self.gap | np.roll(self.repeats, -1) | self.titles)
        odd[self.last_solid :] = odd[self.header.start] = True
        for role in ("weights", "candidate"):
            chosen = self.given[role] & self.under
            self.taken[chosen] = role == "candidate"
            self.verdicts |= dict.fromkeys(np.flatnonzero(chosen).tolist(), given(role))
            odd &= ~chosen
        for row in np.flatnonzero(odd & undecided).tolist():
            rule = rule_for(Row(self, row))
            if rule.role == "end":
                self._end_at(row, rule.name)
                return
            self._record(row, rule)

    def _record(self, row: int, rule: Rule[Any]) -> None:
        self.taken[row] = rule.role == "candidate"
        self.verdicts[row] = rule.verdict
        if rule.answers:
            self.doubts.setdefault(rule, []).append(row)

    def _end_at(self, row: int, rule: str) -> None:
        self.taken[row:] = False
        self.verdicts |= dict.fromkeys(range(row, self.grid.height), Verdict("ignore", rule, FURTHER))
        if row < self.last_solid:
            line = self.grid.line(row - 1)
            self.notes.append(
                f"The tableaux end at row {line}. The table under them has headings or weights of its own, and is not "
                f"read. To read it instead, give {named('row', f'1-{line}=ignore')}."
            )

    def _judge_foot(self) -> None:
        """Take rows off the foot while a rule applies. Then look for a subtotal under each tableau."""
        rows = np.flatnonzero(self.taken)
        if self.grid.own or not self.core or len(rows) < 2:
            return
        counts = likely_counts(self, rows, self.options)
        for depth in range(min(DEEPEST, len(rows) - 1)):
            foot = Foot(self, rows[: len(rows) - depth], counts)
            rule = None if self.given["candidate"][foot.row.at] or foot.is_ours else FOOT.first(foot)
            if rule is None:
                break
            self._record(foot.row.at, rule)
        self._judge_strays(counts)
        rows = np.flatnonzero(self.taken)
        found = Foot(self, rows, counts).subtotals(rows)
        summing = rows[found.rows]
        if not len(summing) or self.given["candidate"][summing].any():
            return
        if labels.is_tagged(self.grid.text(summing[0], self.header.label)):
            return
        if not found.sure:
            doubt = "the last row of a tableau may be a candidate, or the sum of its frequencies."
            raise self._ask(doubt, summing.tolist(), ("candidate", "ignore"), "subtotal-or-candidate")
        self.taken[summing] = False
        self.verdicts |= dict.fromkeys(summing.tolist(), SUBTOTAL)

    def _judge_strays(self, counts: int | None) -> None:
        rows = np.flatnonzero(self.taken)
        if len(rows) < 4:
            return
        odd = strays(self, rows, counts)
        for row in odd[~self.given["candidate"][odd]].tolist():
            foot = Foot(self, np.append(np.setdiff1d(rows, odd, assume_unique=True), row), counts)
            if not foot.is_ours and (rule := FOOT.first(foot)):
                self._record(row, rule)

    def _check_statistics(self) -> None:
        """Priors under the last tableau, labelled in the column of candidates, look like more of them."""
        unsettled = self.taken.copy()
        unsettled[[row for rows in self.doubts.values() for row in rows]] = True
        rows, codes = np.flatnonzero(unsettled), self.grid.codes[self.header.label]
        for index in range(max(len(rows) - DEEPEST, 1), len(rows)):
            row = Row(self, int(rows[index]))
            if row.word not in vocabulary.STATISTICS or self.given["candidate"][row.at]:
                continue
            inputs = grouping.filled_down(self.inputs)
            if codes[row.at] not in codes[rows[:index]] and inputs[rows[index - 1]] == inputs[rows[-1]]:
                under_means = Row(self, int(rows[index - 1])).word in ("mu", "μ")
                raise self._ask_of_foot(rows[index - under_means :], "labelled-as-a-statistic")

    def _ask_of_foot(self, rows: Ints, rule: str) -> Question:
        doubt = f'the rows from "{Row(self, int(rows[0])).label}" down may not be part of the last tableau.'
        return self._ask(doubt, rows.tolist(), ("ignore", "candidate"), rule)

    def _ask(self, doubt: str, rows: list[int], roles: tuple[str, ...], rule: str) -> Question:
        column = self.header.input if "input" in roles else self.header.label
        answers = row_answers(self.grid, rows, roles)
        return question(doubt, self.grid.place(rows[0], column), self.options, "row", answers, rule)

    def _question(self, rule: Rule[Any], rows: list[int]) -> Question:
        rows = sorted(rows)
        if rule.answers == ("table",):
            return self._which_table(rule.reason, rows[0], {}, rule.name)
        texts = (self.grid.text(row, self.header.label) or self.grid.text(row, self.header.input) for row in rows)
        return self._ask(rule.doubt([f'"{text}"' for text in texts]), rows, rule.answers, rule.name)

    def _which_table(self, doubt: str, row: int, more: dict[str, str], rule: str) -> Question:
        """`row` is the first of the lower table. It is offered whole only if it has a header."""
        answers = more | {"Only the upper table is wanted": f"{self.grid.line(row)}-=ignore"}
        first = self.header.start if more else 0
        answers["Only the lower table is wanted"] = f"{self.grid.line(first)}-{self.grid.line(row) - (not more)}=ignore"
        return question(doubt, self.grid.place(row), self.options, "row", answers, rule, ForTheUser)

    def _drop_dittos(self, body: Body) -> None:
        """Where every other input would have just one candidate, a recurring NA or ditto mark is no input."""
        inputs = self.inputs[body.rows]
        if self.grid.own or not inputs.all():
            return
        for code in self.grid.values.find(vocabulary.DITTOS):
            ditto = inputs == code
            if not ditto[0] and (ditto[1:] & ~ditto[:-1]).sum() > 1 and (ditto[1:] | (np.diff(inputs) != 0)).all():
                body.input_rows[ditto] = -1
                body.notes.append(f"The input {self.grid.values.cells[code]} is read as the same as the one above it.")

    def _check_parted_foot(self, body: Body) -> None:
        """Rows under an empty one, unlike the candidates above, may not belong to the last tableau."""
        rows, codes = body.rows, self.grid.codes[self.header.label]
        first = int(np.flatnonzero(body.input_rows >= 0)[-1]) + 1
        if self.spaced or body.with_role("weights"):
            return
        for index in range(max(first, len(rows) - DEEPEST), len(rows)):
            row = int(rows[index])
            if not self.gap[row] or self.headers[row - 1] or self.given["candidate"][row]:
                continue
            beside = first > 1 and Row(self, int(rows[first - 1]) + 1).inputs_on_every_row
            uncounted = self.counted[rows[:index]].all() and not self.counted[rows[index:]].any()
            if (beside or uncounted) and codes[row] not in codes[rows[:first]]:
                raise self._ask_of_foot(rows[index:], "rows-under-a-gap")

    def _check_captions(self, rows: Ints) -> None:
        """A caption may head more of the same tableaux, or a second version of them."""
        notes = [row for row, verdict in self.verdicts.items() if verdict.rule in ("note", "title")]
        captions = [
            row
            for row in sorted(notes)
            if rows[0] < row < rows[-1] and self.gap[row] and self.grid.codes[: self.header.edge + 1, row].any()
        ]
        beyond = self.grid.kinds[max(self.valued, default=0) + 1 :] >= NUMBER if captions else None
        for caption in captions[:MOST_CAPTIONS]:
            assert beyond is not None
            upper, lower = rows[rows < caption], rows[rows > caption]
            over, under = beyond[:, upper], beyond[:, lower]
            other = (over.all(axis=1) & ~under.any(axis=1)) | (under.all(axis=1) & ~over.any(axis=1))
            if (again := np.intersect1d(self.inputs[upper], self.inputs[lower]).any()) or other.any():
                doubt = "some of the inputs above come again" if again else "the table has other columns than above"
                both = {"Both tables are wanted": f"{lines(self.grid, captions)}=ignore"}
                raise self._which_table(f"under this note, {doubt}.", caption, both, "caption")
