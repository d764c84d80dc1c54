"""Tableaux as Praat's text objects."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from hginterop.data.grammar import Grammar
from hginterop.data.scored import Scored
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.formats import Written, grammars_to_write
from hginterop.formats.cells import number_text
from hginterop.formats.grid.labels import distinct_inputs, protected, with_overt_forms
from hginterop.formats.praat.objects import COMPANION
from hginterop.formats.praat.reading import PLACEHOLDER, VALUES
from hginterop.formats.praat.tokens import COMMENT
from hginterop.formats.stored_settings import stored_settings
from hginterop.formats.weights import weights_file
from hginterop.options.files import WriteOptions

LARGEST_MARK = 32_767
USUAL = "HarmonicGrammar"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _file(kind: str, lines: list[str]) -> bytes:
    return "\n".join(['File type = "ooTextFile"', f'Object class = "{kind}"', "", *lines, ""]).encode(errors="replace")


def _labels(data: Tableaux) -> tuple[list[str], list[str]]:
    """Praat finds a tableau by its input, so each must be different."""
    return list(map(_quoted, distinct_inputs(data.inputs))), list(map(_quoted, protected(with_overt_forms(data))))


def _pair_lines(data: Tableaux) -> list[str]:
    inputs, candidates = _labels(data)
    rows = zip(data.batch.tableau_of.tolist(), candidates, data.frequencies.tolist(), strict=True)
    return [f"{len(candidates)} pairs", *(f"{inputs[t]} {label} {number_text(weight)}" for t, label, weight in rows)]


def pair_distribution(data: Tableaux) -> Written:
    if not data.frequencies.any():
        raise HGInteropError("there are no frequencies to write to a PairDistribution.")
    note = "A PairDistribution holds only the frequencies. For the violations and weights, write an .OTGrammar file."
    return Written(_file("PairDistribution", ["! Written by hginterop", *_pair_lines(data)]), notes=(note,))


def _scale(data: Tableaux, grammar: Grammar | None, strategy: str) -> int:
    """The least factor that makes every mark whole. Where the best candidate simply wins, that changes nothing."""
    marks, scale = np.unique(data.violations).tolist(), 1
    for mark in marks:
        fraction = Fraction(mark).limit_denominator(LARGEST_MARK)
        scale = math.lcm(scale, fraction.denominator)
        if not math.isclose(fraction, mark, rel_tol=1e-14) or scale * max(-marks[0], marks[-1]) > LARGEST_MARK:
            raise HGInteropError(
                f"Praat takes only whole violations up to {LARGEST_MARK:,}, and no common factor makes these so "
                f"(one is {mark:g}). Round them, or write another format."
            )
    if scale > 1 and grammar and grammar.model and (not grammar.strategy or "MaximumEntropy" in strategy):
        raise HGInteropError(
            f"Praat cuts fractional violations to whole numbers, and scaling them up would change the probabilities of "
            f"{grammar.model}. Multiply the violations by {scale} and divide the weights by {scale}, or write "
            "another format."
        )
    return scale


def _settings(grammar: Grammar | None, strategy: str) -> tuple[dict[str, object], list[str]]:
    if grammar is None:
        return {"weights": False}, [
            f"There are no weights, so each ranking is {PLACEHOLDER:g}, as in a new Praat grammar."
        ]
    if grammar.from_praat:
        return {}, []
    noise = grammar.noise if grammar.noise is not None or grammar.model else 1.0
    record = stored_settings(replace(grammar, noise=noise, tolerance=None))
    del record["values"]
    notes = [f"In Praat, enter an evaluation noise of {noise or 0:g}. The strategy is {strategy}."]
    if grammar.model and not grammar.strategy:
        notes = [
            f"Praat has no strategy for {grammar.model}, and will give other probabilities. hginterop reads "
            "the model back."
        ]
    if left_out := grammar.left_out:
        notes.append(
            f"Praat will add noise to the constraints that were left out: {listing(left_out)}. Remove them there."
        )
    if own := [f"{name}={value}" for name, value in grammar.options.items()]:
        notes.append(f"Praat ignores the model's options ({listing(own)}), and splits ties evenly.")
    return record, notes


def _grammar_lines(data: Tableaux, grammar: Grammar | None, companion: bool) -> tuple[list[str], list[str]]:
    values = grammar.values if grammar else "rankings"
    strategy = (grammar and grammar.strategy) or next((name for name in VALUES if VALUES[name] == values), USUAL)
    scale = _scale(data, grammar, strategy)
    record, notes = _settings(grammar, strategy)
    if scale > 1:
        notes.append(
            f"Praat takes only whole violations, so all are multiplied by {scale}. That changes no winner "
            f"under {strategy}."
        )
    short = data.abbreviations if data.abbreviations != data.constraints else None
    record |= {
        "strategy": strategy,
        "scale": scale if scale > 1 else None,
        "abbreviations": short,
        "frequencies": companion or None,
    }
    lines = [COMMENT + json.dumps({key: value for key, value in record.items() if value not in (None, (), {})})]
    lines += [f"<{strategy}>", "0 ! leak", f"{len(data.constraints)} constraints"]
    for k, name in enumerate(data.constraints):
        ranking = number_text(grammar.weights[k] if grammar else PLACEHOLDER)
        lines.append(f"constraint [{k + 1}]: {_quoted(name)} {ranking} {ranking} 1")
    lines += ["", "0 fixed rankings", "", f"{len(data)} tableaus"]
    inputs, candidates = _labels(data)
    marks = np.rint(data.violations * scale).astype(int).tolist()
    for t, (start, size) in enumerate(zip(data.offsets.tolist(), data.batch.sizes.tolist(), strict=False)):
        lines.append(f"input [{t + 1}]: {inputs[t]} {size}")
        lines += (
            f"   candidate [{k + 1}]: {candidates[start + k]} {' '.join(map(str, marks[start + k]))}"
            for k in range(size)
        )
    return lines, notes


def grammar_file(data: Tableaux, scored: Sequence[Scored], options: WriteOptions, together: bool) -> Written:
    """An OTGrammar, with its frequencies beside it or, if `together`, in one Collection."""
    grammars, remarks = grammars_to_write(data, scored)
    counted = bool(data.frequencies.any())
    grammar = min(grammars, key=lambda g: (g.strategy != USUAL, not g.strategy), default=None)
    lines, notes = _grammar_lines(data, grammar, companion=counted and not together)
    companions = {}
    if grammar and len(grammars) > 1:
        companions["-weights.txt"], more = weights_file(grammars, options)
        notes += [*more, f'A grammar has one model, here {grammar.model}. The file ending "-weights.txt" has them all.']
    if len(set(data.inputs)) < len(data):
        notes.append(
            "Praat finds a tableau by its input, so one that comes again is tagged, as in {#2}. hginterop "
            "drops the tags."
        )
    if data.columns:
        notes.append(f"Praat has no place for the other columns: {listing(data.columns)}.")
    if counted and data.overt is not None:
        notes.append("Each overt form's frequency stands on its first parse. Praat would take that parse as observed.")
    if together:
        pairs = ['"PairDistribution" "frequencies"', *_pair_lines(data)] if counted else []
        content = _file("Collection", [f"{2 if counted else 1} objects", '"OTGrammar 2" "grammar"', *lines, "", *pairs])
        return Written(content, companions, (*notes, *remarks))
    if counted:
        companions[COMPANION] = pair_distribution(data).content
        notes.append(
            f"The frequencies are in the {COMPANION} file. Keep it beside the grammar, and they are read with it."
        )
    return Written(_file("OTGrammar 2", lines), companions, (*notes, *remarks))
