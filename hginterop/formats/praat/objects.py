"""The Praat objects that hold tableaux or frequencies."""

from dataclasses import dataclass, field

from hginterop.data.arrays import Floats
from hginterop.data.names import without_markup
from hginterop.errors import Place
from hginterop.formats import size_limits
from hginterop.formats.grid.labels import ARROW
from hginterop.formats.praat.tokens import BinaryTokens, TextTokens, Tokens
from hginterop.formats.signatures import BINARY_PRAAT, HEADLESS_PRAAT

COMPANION = ".PairDistribution"
"""The suffix of the file of frequencies that we write beside a grammar."""
_MOST_OBJECTS = 10_000


@dataclass
class OTGrammar:
    name: str
    strategy: str = "OptimalityTheory"
    constraints: list[str] = field(default_factory=list)
    rankings: list[float] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    marks: list[Floats] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    """What bears on learning alone."""


@dataclass
class Frequencies:
    """A PairDistribution, or one column of a Distributions object, in which a row need not name its input."""

    kind: str
    name: str
    pairs: list[tuple[str | None, str, float]]
    notes: tuple[str, ...] = ()


def objects(content: bytes, name: str, encoding: str | None = None) -> tuple[list[OTGrammar], list[Frequencies], str]:
    """A file's grammars and frequencies, and our comment if it has one."""
    tokens = BinaryTokens(content, name) if content.startswith(BINARY_PRAAT) else TextTokens(content, name, encoding)
    if start := HEADLESS_PRAAT.match(content):
        version = 2 if start[2] else 1 if start[1] else 0
        return [_grammar(tokens, "", version, fixed_rankings=b"fixed rankings" in content)], [], ""
    grammars, frequencies = [], []
    kind, label = tokens.kind(), ""
    several = kind == "Collection"
    for _ in range(tokens.count("objects", _MOST_OBJECTS) if several else 1):
        if several:
            kind, label = tokens.kind(), tokens.string("an object's name")
        if kind in ("OTGrammar", "OTGrammar 0", "OTGrammar 1", "OTGrammar 2"):
            grammars.append(_grammar(tokens, label, version=int(kind.removeprefix("OTGrammar") or 0)))
        elif kind == "PairDistribution":
            frequencies.append(_pairs(tokens, label))
        elif kind == "Distributions":
            frequencies += _distributions(tokens, label)
        else:
            raise tokens.error(
                f'it holds a Praat object of class "{kind[:40]}". Save only an OTGrammar, with any PairDistribution '
                "or Distributions."
            )
    return grammars, frequencies, tokens.comment


def _grammar(tokens: Tokens, name: str, version: int, fixed_rankings: bool = True) -> OTGrammar:
    grammar, plasticities = OTGrammar(name), []
    if version >= 1:
        grammar.strategy = tokens.strategy()
    if version >= 2 and (leak := tokens.real("the leak")):
        grammar.unused.append(f"the leak of {leak:g}")
    width = tokens.count("constraints", size_limits.COLUMNS, least=1)
    for _ in range(width):
        grammar.constraints.append(without_markup(tokens.string("a constraint's name")))
        grammar.rankings.append(tokens.real("a ranking"))
        tokens.real("a disharmony")
        plasticities.append(tokens.real("a plasticity") if version >= 2 else 1)
    if set(plasticities) != {1}:
        grammar.unused.append("the constraints' plasticities")
    if tokens.binary:
        for _ in range(width):
            tokens.integer("the order of the constraints")
    if fixed := tokens.count("fixed rankings", size_limits.ROWS) if fixed_rankings else 0:
        grammar.unused.append(f"the fixed rankings ({fixed})")
    for _ in range(2 * fixed):
        tokens.integer("a fixed ranking")
    for _ in range(tokens.count("tableaux", size_limits.ROWS, least=1)):
        grammar.inputs.append(tokens.string("an input"))
        count = tokens.count("candidates in a tableau", size_limits.CANDIDATES, least=1)
        size_limits.check_table(len(grammar.candidates) + count, width, Place(tokens.name))
        labels, marks = tokens.candidates(count, width)
        grammar.candidates += labels
        grammar.marks.append(marks)
    if not name and tokens.continues():
        raise tokens.error(
            "there are more tableaux or candidates than it declares, and Praat would drop them. Correct the counts."
        )
    return grammar


def _weight(tokens: Tokens) -> float:
    if (weight := tokens.real("a frequency")) < 0:
        raise tokens.error(f"a frequency can't be negative, as {weight:g} is.")
    return weight


def _pairs(tokens: Tokens, name: str) -> Frequencies:
    found = Frequencies("PairDistribution", name, [])
    for _ in range(tokens.count("pairs", size_limits.ROWS)):
        found.pairs.append((tokens.string("an input"), tokens.string("an output"), _weight(tokens)))
        if tokens.skip_numbers():
            found.notes = ("Only the first number after each pair is its frequency. The others are not read.",)
    if not name and tokens.continues():
        found.notes += (
            f"The file declares {len(found.pairs):,} pairs but holds more. As in Praat, the rest are not read.",
        )
    return found


def _distributions(tokens: Tokens, name: str) -> list[Frequencies]:
    """In text each row's label is beside its numbers. In binary all the labels come first."""
    height = tokens.count("rows", size_limits.ROWS) if tokens.binary else 0
    width = tokens.count("columns", size_limits.COLUMNS)
    rows = [tokens.string("a row's label") for _ in range(height)]
    labels = [tokens.string("a column's label") for _ in range(width)]
    names = [name if width == 1 else label or f"{name} {k}".strip() for k, label in enumerate(labels, 1)]
    columns = [Frequencies("Distributions", own, []) for own in names]
    for row in range(height if tokens.binary else tokens.count("rows", size_limits.ROWS)):
        input, arrow, output = (rows[row] if rows else tokens.string("a row's label")).partition(ARROW)
        for column in columns:
            column.pairs.append((input, output, _weight(tokens)) if arrow else (None, input, _weight(tokens)))
    return columns
