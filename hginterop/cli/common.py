"""The options that several commands share, and the one way that results leave."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from hginterop.analysis.backends import make_backends
from hginterop.data.document import Report
from hginterop.data.tableaux import Tableaux
from hginterop.errors import HGInteropError, listing
from hginterop.extending.models import Backend
from hginterop.formats.files import read_file
from hginterop.options.files import ReadOptions, WriteOptions
from hginterop.report.render import terminal
from hginterop.report.saving import Outputs


def number(text: str) -> float:
    """A number, with a decimal point or comma."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise ArgumentTypeError(f'"{text}" is not a number') from None


def _add_fields(parser: ArgumentParser, title: str, options: type[ReadOptions | WriteOptions]) -> None:
    group = parser.add_argument_group(title)
    for own in options.declared():
        shape: dict[str, Any] = {"action": "store_true"}
        if own.default is not False:
            shape = {"action": "append" if own.takes.repeats else "store", "choices": own.choices or None}
        group.add_argument(f"--{own.name.replace('_', '-')}", default=None, help=own.help, **shape)


def _given(arguments: Namespace, options: type[ReadOptions | WriteOptions]) -> dict[str, Any]:
    values = {field.name: getattr(arguments, field.name, None) for field in fields(options)}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items() if v is not None}


def add_reading(parser: ArgumentParser) -> None:
    _add_fields(parser, "reading the file", ReadOptions)


def add_writing(parser: ArgumentParser) -> None:
    _add_fields(parser, "writing", WriteOptions)


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="tableaux: a spreadsheet, OTSoft text, CSV or a Praat grammar")
    add_reading(parser)


def add_models(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        action="append",
        default=[],
        metavar="NAME",
        help="a model (repeatable; default: maxent, normal-maxent and nhg, or those that the weights are for)",
    )
    parser.add_argument(
        "--option", action="append", default=[], metavar="NAME=VALUE", help="a model's own option (repeatable)"
    )
    parser.add_argument("--noise", type=number, metavar="SD", help="the noise's standard deviation (default 1)")
    parser.add_argument(
        "--tolerance", type=number, metavar="T", help="the largest error in a probability (default 1e-4)"
    )


def add_weights(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--weights", metavar="WEIGHTS", help="in order (15,8,8), by name (Max=2,Dep=1) or a file (default: FILE's own)"
    )


def add_temperature(parser: ArgumentParser) -> None:
    text = "divide every harmony by T when predicting, as maxent.ot can"
    parser.add_argument("--temperature", type=number, metavar="T", help=text)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="OUT",
        help="a file to write (repeatable); the suffix picks the format: .xlsx, .html, .json, .txt, .OTGrammar, ...",
    )
    add_json(parser)
    add_writing(parser)


def reading(arguments: Namespace) -> ReadOptions:
    return ReadOptions(**_given(arguments, ReadOptions))


def writing(arguments: Namespace) -> WriteOptions:
    return WriteOptions(**_given(arguments, WriteOptions))


def model_options(arguments: Namespace) -> dict[str, object]:
    options: dict[str, object] = {}
    for text in arguments.option:
        name, equals, value = text.partition("=")
        if not equals:
            raise HGInteropError(f'--option takes NAME=VALUE, as in --option ties=skip, not "{text}"')
        options[name.strip().replace("-", "_")] = value.strip()
    return options


def backends(arguments: Namespace) -> list[Backend]:
    return make_backends(arguments.model, arguments.noise, arguments.tolerance, model_options(arguments))


def scoring(
    arguments: Namespace,
) -> tuple[list[str], str | None, float | None, float | None, dict[str, object], ReadOptions]:
    """The models, weights and settings, in the order that `choose` takes them."""
    settings = arguments.noise, arguments.tolerance, model_options(arguments), reading(arguments)
    return arguments.model, arguments.weights, *settings


def outputs(arguments: Namespace) -> Outputs:
    """The files that -o names. A name that can't be written is refused at once."""
    named = [getattr(arguments, name, None) for name in ("file", "predict", "weights", "prior", "frequencies")]
    inputs = [*getattr(arguments, "files", ()), *filter(None, named)]
    return Outputs(getattr(arguments, "output", ()), writing(arguments), inputs)


def read(arguments: Namespace, path: str | None = None) -> Tableaux:
    """The tableaux of FILE. Where the results are to go is checked first."""
    outputs(arguments)
    return read_file(path or arguments.file, reading(arguments))


def deliver(report: Report, arguments: Namespace, others: Mapping[Path, bytes] | None = None) -> None:
    """Write each -o file, print the results, and put the notes on standard error."""
    remarks, written = outputs(arguments).save(report, others)
    notes = [*report.all_notes(), *remarks]
    if getattr(arguments, "json", False):
        from hginterop.report.render.as_json import dumps

        print(dumps(replace(report, notes=notes)))
    elif text := terminal.render(report, tableaux=not getattr(arguments, "output", ())):
        print(text, flush=True)
    tell(notes, written)


def tell(notes: Iterable[str], written: Sequence[Path] = ()) -> None:
    for note in dict.fromkeys(notes):
        print(terminal.wrapped(f"Note: {note}"), file=sys.stderr)
    if written:
        print(terminal.printable(f"Wrote {listing(written, 20)}"), file=sys.stderr)
