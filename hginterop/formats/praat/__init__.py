"""Praat's OTGrammar, PairDistribution and Collection files."""

from collections.abc import Callable, Sequence

from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.extending.formats import Format, Outline, Written
from hginterop.extending.hooks import hookimpl
from hginterop.formats.praat.objects import COMPANION
from hginterop.formats.signatures import is_praat
from hginterop.options.files import ReadOptions, WriteOptions


class PraatGrammar(Format):
    name = "otgrammar"
    title = "Praat grammar"

    def recognises(self, content: bytes) -> bool:
        return is_praat(content)

    def read(self, content: bytes, name: str, options: ReadOptions) -> Tableaux:
        from hginterop.formats.praat.reading import read_praat

        return read_praat(content, name, options)

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        from hginterop.formats.praat.writing import grammar_file

        return grammar_file(data, scored, options, together=isinstance(self, PraatCollection))

    def companions(self, outline: Outline) -> Sequence[str]:
        endings = ["-weights.txt"] if outline.models > 1 else []
        if outline.data.frequencies.any() and not isinstance(self, PraatCollection):
            endings.append(COMPANION)
        return endings


class PraatCollection(PraatGrammar):
    name = "collection"
    title = "Praat grammar and frequencies in one file"


class PraatPairs(PraatGrammar):
    name = "pairdistribution"
    title = "Praat frequencies, to go with a grammar"

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        from hginterop.formats.praat.writing import pair_distribution

        return pair_distribution(data)

    def companions(self, outline: Outline) -> Sequence[str]:
        return ()


@hookimpl
def register_formats(register: Callable[[type[Format]], None]) -> None:
    for cls in (PraatGrammar, PraatCollection, PraatPairs):
        register(cls)
