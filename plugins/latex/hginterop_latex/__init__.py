"""Tableaux as a LaTeX document, each ready to paste into a paper."""

import math
import re
from collections.abc import Callable, Iterator, Sequence

from hginterop import Format, Grammar, Scored, Tableaux, WriteOptions, Written, grammars_to_write, hookimpl

MOST_CANDIDATES = 2000
ROWS_ON_A_PAGE = 36
DIGITS = 3

PREAMBLE = r"""% Written by hginterop. Compile with xelatex or lualatex.
% To use a tableau in a paper, copy these lines and its \tableau.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{fontspec,graphicx}
\IfFontExistsTF{Charis SIL}{\setmainfont{Charis SIL}[Ligatures=TeXOff]}{%
  \IfFontExistsTF{Doulos SIL}{\setmainfont{Doulos SIL}[Ligatures=TeXOff]}{%
    \IfFontExistsTF{Times New Roman}{\setmainfont{Times New Roman}[Ligatures=TeXOff]}{%
      \setmainfont{DejaVu Serif}[Ligatures=TeXOff]}}}
% A character that the main font lacks comes from one that has it.
\IfFontExistsTF{DejaVu Sans}{\newfontfamily\sparefont{DejaVu Sans}}{%
  \IfFontExistsTF{Segoe UI Symbol}{\newfontfamily\sparefont{Segoe UI Symbol}}{%
    \IfFontExistsTF{Arial Unicode MS}{\newfontfamily\sparefont{Arial Unicode MS}}{\let\sparefont\relax}}}
\newcommand{\glyph}[2]{\iffontchar\font#1 #2\else{\sparefont #2}\fi}
% A tableau that is too wide is shrunk to the line.
\newcommand{\tableau}[1]{\par\bigskip\noindent\sbox0{#1}%
  \ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\par}
\renewcommand{\arraystretch}{1.2}
\begin{document}"""

_SPECIAL = re.compile(
    r"[\\{}$&#%_^~\[*<>|\"'`]|-(?=-)|[\x00-\x1f\x7f-\x9f]|[^\W\x00-\u036f][\u0300-\u036f]*|[\u2000-\U0010ffff]"
)


def _character(found: re.Match[str]) -> str:
    code = ord(found[0][0])
    if code < 32 or 127 <= code < 160:
        return " "
    return rf"\symbol{{{code}}}{{}}" if code < 127 else rf"\glyph{{{code}}}{{{found[0]}}}"


def escaped(label: str) -> str:
    """A label that prints as it was typed, whatever it holds."""
    return _SPECIAL.sub(_character, label)


def _number(value: float, digits: int | None = None) -> str:
    if math.isnan(value):
        return ""
    text = (
        rf"{'-' * (value < 0)}\infty"
        if math.isinf(value)
        else f"{value:z.6g}"
        if digits is None
        else f"{value:z.{digits}f}"
    )
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r"\\times10^{\1\2}", text) + "$"


def _probability(scored: Scored, value: float, row: int) -> str:
    digits = min(scored.digits, DIGITS)
    tiny = value < 0.5 * 10**-digits and scored.log_probabilities[row] > -math.inf
    text = f"${{<}}{10**-digits:.{digits}f}$" if tiny else _number(value, digits)
    return f"{text}?" if scored.undetermined is not None and scored.undetermined[row] else text


def _weights(grammar: Grammar) -> list[str]:
    """A weight that a fit did not determine stands in brackets."""
    loose = grammar.loose
    return [
        f"({_number(w, 1)})" if loose[k] else _number(w, 2 if grammar.remarks else None)
        for k, w in enumerate(grammar.weights)
    ]


def _tableaux(data: Tableaux, scored: Sequence[Scored], grammars: Sequence[Grammar], count: int) -> Iterator[str]:
    titles = {s.model: s.title for s in scored}
    shown = grammars[:1] if len({(g.weights, g.values) for g in grammars}) == 1 else grammars
    names = [escaped(titles.get(g.model or "", g.model or "")) if len(shown) > 1 else "" for g in shown]
    results: list[tuple[str, Callable[[int], str]]] = []
    for name, grammar in zip(names, shown, strict=True):
        if (harmony := data.harmony(grammar.weights, grammar.values)) is not None:
            digits = 2 if grammar.remarks else None
            results.append((f"$H$ {name}", lambda row, h=harmony, d=digits: _number(h[row], d)))  # type: ignore[misc]
    if data.frequencies.any():
        results.append(("Observed", lambda row: _number(data.observed[row], DIGITS) * (int(data.outcomes[row]) == row)))
    for s in scored:
        results.append((f"$P$ {escaped(s.title)}", lambda row, s=s: _probability(s, s.probabilities[row], row)))  # type: ignore[misc]
    head = [
        " & ".join([rf"\textit{{{name or g.values}}}", *_weights(g), *[""] * len(results)]) + r" \\"
        for name, g in zip(names, shown, strict=True)
    ]
    columns = "|l||" + "c|" * len(data.constraints)
    if results:
        columns += "|" + "r|" * len(results)
    for t in range(count):
        titled = [
            escaped(data.inputs[t]),
            *(rf"\textsc{{{escaped(name)}}}" for name in data.abbreviations),
            *(title for title, _ in results),
        ]
        rows = range(data.offsets[t], data.offsets[t + 1])[:MOST_CANDIDATES]
        for start in range(0, len(rows), ROWS_ON_A_PAGE):
            yield rf"\tableau{{\begin{{tabular}}{{{columns}}}\hline"
            yield " & ".join(titled) + r" \\"
            yield from head
            yield r"\hline\hline"
            for row in rows[start : start + ROWS_ON_A_PAGE]:
                label = data.candidates[row] if data.overt is None else f"{data.overt[row]} → {data.candidates[row]}"
                marks = (_number(mark) if mark else "" for mark in data.violations[row].tolist())
                yield " & ".join([escaped(label), *marks, *(cell(row) for _, cell in results)]) + r" \\ \hline"
            yield r"\end{tabular}}"


class LaTeX(Format):
    name = "tex"
    title = "LaTeX tableaux"

    def write(self, data: Tableaux, scored: Sequence[Scored], options: WriteOptions) -> Written:
        grammars, notes = grammars_to_write(data, scored)
        count = max(int(data.offsets.searchsorted(MOST_CANDIDATES, "right")) - 1, 1)
        if len(data.candidates) > MOST_CANDIDATES:
            notes.append(f"The LaTeX file stops after {count:,} tableaux, or {MOST_CANDIDATES:,} candidates.")
        settings = [f"% {s.model}: noise {s.noise:g}" for s in scored if s.noise is not None]
        lines = [PREAMBLE, *settings, *_tableaux(data, scored, grammars, count), r"\end{document}", ""]
        return Written(
            "\n".join(lines).encode(errors="replace"), notes=(*notes, "Compile it with xelatex or lualatex.")
        )


@hookimpl
def register_formats(register: Callable[[type[Format]], None]) -> None:
    register(LaTeX)
