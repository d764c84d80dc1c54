"""Praat's two encodings of an object, behind one interface."""

import math
import re
import struct
from abc import ABC, abstractmethod

import numpy as np

from hginterop.data.arrays import Floats
from hginterop.errors import HGInteropError, Place
from hginterop.formats import size_limits
from hginterop.formats.decode import decode
from hginterop.formats.signatures import BINARY_PRAAT

STRATEGIES = (
    *("OptimalityTheory", "HarmonicGrammar", "LinearOT", "ExponentialHG", "MaximumEntropy", "PositiveHG"),
    "ExponentialMaximumEntropy",
)
COMMENT = "! hginterop "

# Words and comments are skipped. A run of whole numbers on one line is one match, which makes large grammars quick.
_TOKEN = re.compile(
    r'(?:\s+|![^\n]*|(?!\.\d)[^\s"<!0-9+-]\S*)*+(?:"((?:[^"]|"")*+)"|((?:-?[0-9]{1,5}[ '
    r'\t]++)*[.0-9+-]\S*)|(<\S*)|(")|\Z)'
)
_END, _STRING, _NUMBERS, _WORD, _OPEN_QUOTE = range(5)
"""The kinds of token, which are the numbers of that pattern's groups."""
_KINDS = {
    _END: "the end of the file",
    _STRING: "a text in quotation marks",
    _NUMBERS: "a number",
    _WORD: "a word in <>",
    _OPEN_QUOTE: "a quotation that is never closed",
}


class Tokens(ABC):
    name: str
    binary = False
    comment = ""
    """What we recorded in the file, if we wrote it."""

    @abstractmethod
    def string(self, what: str) -> str: ...

    @abstractmethod
    def real(self, what: str) -> float: ...

    @abstractmethod
    def integer(self, what: str) -> int: ...

    @abstractmethod
    def kind(self) -> str:
        """An object's class, with its version."""

    @abstractmethod
    def strategy(self) -> str: ...

    @abstractmethod
    def candidates(self, count: int, width: int) -> tuple[list[str], Floats]:
        """Each candidate's label and marks."""

    def skip_numbers(self) -> bool:
        """Pass over any numbers that come next, and say whether there were some."""
        return False

    def continues(self) -> bool:
        """Whether a text in quotation marks comes next."""
        return False

    def error(self, message: str) -> HGInteropError:
        return HGInteropError(message, Place(self.name))

    def count(self, what: str, most: int, least: int = 0) -> int:
        if (number := self.integer(f"the number of {what}")) < least:
            raise self.error(f"there can't be {number} {what}.")
        size_limits.check(number, most, what, Place(self.name))
        return number


class TextTokens(Tokens):
    def __init__(self, content: bytes, name: str, encoding: str | None = None) -> None:
        text = decode(content, name, encoding)[0]
        self.name, self._text = name, text.replace("\r\n", "\n").replace("\r", "\n")
        headed = "ooTextFile" in self._text[:400]
        self._start = self._at = (self._text + "\n").index("\n", self._text.find("ooTextFile")) if headed else 0
        self._numbers: list[str] = []
        if found := re.search(rf"(?m)^{COMMENT}(.*)", self._text):
            self.comment = found[1]

    def error(self, message: str) -> HGInteropError:
        return HGInteropError(message, Place(self.name, row=self._text.count("\n", 0, self._start)))

    def _peek(self) -> re.Match[str]:
        found = _TOKEN.match(self._text, min(self._at, len(self._text)))
        assert found
        return found

    def _next(self, kind: int, what: str) -> str:
        found = self._peek()
        if self._numbers or found.lastindex != kind:
            kind = _NUMBERS
            if not self._numbers:
                kind = found.lastindex or _END
                self._start = found.start(kind)
            there = _KINDS[kind]
            raise self.error(f"Praat expects {what} here, but finds {there}. Check the counts and marks above it.")
        self._start, self._at = found.start(kind), found.end()
        return found[kind]

    def string(self, what: str) -> str:
        return self._next(_STRING, what).replace('""', '"')

    def _value(self, word: str, what: str) -> float:
        above, _, below = word.removesuffix("%").partition("/")
        try:
            value = float(above.replace(",", ".")) / float(below or 1) / (100 if word.endswith("%") else 1)
        except (ValueError, ZeroDivisionError):
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f'"{word[:40]}" is not a number, as {what} must be.')
        if "," in word or word[0] == ".":
            raise self.error(f'Praat would not read "{word}" as {value:g}. Write it as {value:g}.')
        return value

    def real(self, what: str) -> float:
        self._numbers = self._numbers or self._next(_NUMBERS, what).split()[::-1]
        return self._value(self._numbers.pop(), what)

    def integer(self, what: str) -> int:
        if (value := self.real(what)) != int(value):
            raise self.error(f"{what} must be a whole number, not {value:g}.")
        return int(value)

    def kind(self) -> str:
        if bare := re.compile(r"\s*(OTGrammar(?: \d)?|PairDistribution|Distributions)[ \t]*\n").match(
            self._text, self._at
        ):
            self._at = bare.end()
            return bare[1]
        return self.string("the class of an object")

    def strategy(self) -> str:
        word = self._next(_WORD, "a decision strategy such as <HarmonicGrammar>").strip("<>")
        found = [name for name in STRATEGIES if name.casefold() == word.casefold()]
        if not found:
            raise self.error(f"<{word[:40]}> is none of Praat's decision strategies: {', '.join(STRATEGIES)}.")
        return found[0]

    def continues(self) -> bool:
        return self._peek().lastindex == _STRING

    def skip_numbers(self) -> bool:
        skipped, self._numbers = bool(self._numbers), []
        while (found := self._peek()).lastindex == _NUMBERS:
            self._at, skipped = found.end(), True
        return skipped

    def candidates(self, count: int, width: int) -> tuple[list[str], Floats]:
        labels, marks, what = [], [], f"a candidate's {width} marks"
        for _ in range(count):
            labels.append(self.string("a candidate"))
            words = self._next(_NUMBERS, what).split()
            if len(words) == width and words[-1].isascii() and words[-1].isdigit() and len(words[-1]) < 6:
                marks += words
                continue
            self._numbers = words[::-1]
            for _ in range(width):
                if (mark := self.real(what)) != int(mark):
                    raise self.error(
                        f"Praat would cut the mark {mark:g} to {int(mark)}. Use whole numbers, or a spreadsheet."
                    )
                marks.append(repr(mark))
        return labels, np.array(marks, dtype=float).reshape(count, width)


class BinaryTokens(Tokens):
    binary = True

    def __init__(self, content: bytes, name: str) -> None:
        self.name, self._content, self._at = name, content, len(BINARY_PRAAT)

    def _bytes(self, size: int, what: str) -> bytes:
        self._at += size
        if self._at > len(self._content):
            raise self.error(f"the file is cut short, or damaged: it ends before {what}. Save it again from Praat.")
        return self._content[self._at - size : self._at]

    def string(self, what: str) -> str:
        if (size := int.from_bytes(self._bytes(2, what))) != 0xFFFF:
            return self._bytes(size, what).decode("latin-1")
        units = [self._bytes(2, what) for _ in range(int.from_bytes(self._bytes(2, what)))]
        # The length counts characters, and one outside the basic plane takes two units.
        for unit in units:
            if 0xD8 <= unit[0] <= 0xDB:
                units.append(self._bytes(2, what))
        return b"".join(units).decode("utf-16-be", "replace")

    def real(self, what: str) -> float:
        if not math.isfinite(value := struct.unpack(">d", self._bytes(8, what))[0]):
            raise self.error(f"{what} is undefined.")
        return float(value)

    def integer(self, what: str) -> int:
        return int.from_bytes(self._bytes(4, what), signed=True)

    def kind(self) -> str:
        return self._bytes(self._bytes(1, "an object")[0], "an object").decode("latin-1")

    def strategy(self) -> str:
        if (number := self._bytes(1, "the decision strategy")[0]) >= len(STRATEGIES):
            raise self.error(f"its decision strategy, number {number}, is not one that we know.")
        return STRATEGIES[number]

    def candidates(self, count: int, width: int) -> tuple[list[str], Floats]:
        labels, marks = [], []
        for _ in range(count):
            labels.append(self.string("a candidate"))
            if self.integer("a candidate's marks") != width:
                raise self.error("the file is damaged: a candidate has the wrong number of marks.")
            marks.append(self._bytes(2 * width, "a candidate's marks"))
        return labels, np.frombuffer(b"".join(marks), ">i2").reshape(count, width).astype(float)
