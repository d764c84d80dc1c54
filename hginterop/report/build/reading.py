"""What was understood of a file."""

from dataclasses import replace

from hginterop.data.document import Block, Column, Report, Section, Table
from hginterop.data.grammar import Grammar
from hginterop.data.tableaux import Tableaux
from hginterop.errors import Place
from hginterop.report.build.layout import layout_figures, layout_table


def counted(number: float, one: str, many: str = "") -> str:
    return f"{number:,.10g} {one if number == 1 else many or one + 's'}"


def summary(data: Tableaux) -> str:
    """The counts, in a sentence."""
    total = float(data.frequencies.sum())
    return (
        f"{counted(len(data), 'tableau', 'tableaux')}, {counted(len(data.candidates), 'candidate')}"
        f"{'' if data.overt is None else ' (parses of overt forms)'}, {counted(len(data.constraints), 'constraint')}, "
        f"{f'total frequency {total:,.10g}' if total else 'no frequencies'}."
    )


def _found(grammar: Grammar) -> str:
    details = [
        *([f"for {grammar.model}"] if grammar.model else []),
        *([f"Praat's {grammar.strategy} strategy"] if grammar.strategy else []),
        *([] if grammar.noise is None else [f"noise {grammar.noise:g}"]),
    ]
    problem = f" They can't be used as they stand: {grammar.problem}" if grammar.problem else ""
    return f"{grammar.values.capitalize()} found in {'; '.join([str(grammar.origin), *details])}.{problem}"


def _constraints(data: Tableaux) -> Table:
    columns = [Column("Constraint", data.constraints)]
    if data.abbreviations != data.constraints:
        columns.append(Column("Abbreviation", data.abbreviations))
    columns.append(Column("Violations", data.violations.sum(axis=0).tolist()))
    for grammar in data.grammars:
        named = dict(zip(grammar.names, grammar.weights, strict=False))
        cells = [
            named.get(name, named.get(short)) for name, short in zip(data.constraints, data.abbreviations, strict=True)
        ]
        weights = grammar.weights if grammar.names == data.constraints and not grammar.problem else cells
        title = grammar.values[:-1].capitalize() + (f", {grammar.model}" if grammar.model else "")
        columns.append(Column(title, weights))
    return Table("", columns)


def without_aside_note(data: Tableaux) -> Tableaux:
    """For a report that lists in full what was set aside."""
    line = data.source and data.source.aside_note
    return replace(data, notes=tuple(note for note in data.notes if note != line))


def reading_report(data: Tableaux) -> Report:
    source = data.source
    set_aside, layout = (source.set_aside, source.layout) if source else ((), None)
    where = [f"{Place(source.name, source.sheet)}: {source.description or source.format}"] if source else []
    blocks: list[Block] = ["\n".join([*where, summary(data)]), _constraints(data)]
    blocks.append("\n".join(map(_found, data.grammars)) or "No weights found.")
    if layout:
        blocks.append(layout_table(layout))
    blocks.append("\n- ".join(["Set aside:", *set_aside]) if set_aside else "Nothing was set aside.")
    figures = {
        "sheet": source and source.sheet,
        "counts": {
            "tableaux": len(data),
            "candidates": len(data.candidates),
            "constraints": len(data.constraints),
            "total_frequency": data.frequencies.sum(),
            "total_violations": data.violations.sum(),
        },
        "weights_found": [
            {key: getattr(g, key) for key in ("names", "weights", "values", "model", "strategy", "noise", "problem")}
            | {"origin": str(g.origin)}
            for g in data.grammars
        ],
        "set_aside": set_aside,
        "layout": layout and layout_figures(layout),
    }
    notes = [note for grammar in data.grammars for note in grammar.notes]
    return Report(without_aside_note(data), sections=[Section("What was read", blocks)], figures=figures, notes=notes)
