"""Builds the command line from the installed commands and their declared options."""

import argparse
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

from hginterop import __version__
from hginterop.commands.running import command_names, options_of
from hginterop.errors import PluginError, suggestion
from hginterop.extending import registry
from hginterop.extending.commands import Command
from hginterop.options import kinds
from hginterop.options.declaring import Option
from hginterop.options.flags import SHORT_FLAGS, flag

FILE_HELP = "tableaux: a spreadsheet, OTSoft text, CSV or a Praat grammar"


@dataclass(frozen=True)
class Call:
    command: type[Command]
    files: list[str]
    given: Mapping[str, Any]
    """The options, as they were typed."""


def parse(words: list[str]) -> Call:
    """Only the chosen command is imported, so that none pays for another's libraries."""
    if not words or words[0] not in command_names():
        _without_a_command(words)
    cls = registry.commands.get(words[0])
    given = vars(_parser(cls).parse_args(_attach_values(words[1:], options_of(cls))))
    return Call(cls, given.pop("files", []), given)


def _without_a_command(words: list[str]) -> NoReturn:
    parser = argparse.ArgumentParser(
        prog="hginterop",
        description="Stochastic Harmonic Grammar on OTSoft, Excel and Praat files.",
        epilog='example:\n  hginterop fit tableaux.xlsx -o fitted.xlsx\n\n"hginterop COMMAND --help" says more.',
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"hginterop {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    if words and not words[0].startswith("-"):
        parser.error(f'there is no command "{words[0]}".{suggestion(words[0], command_names())}')
    for name in command_names():
        commands.add_parser(name, help=_literal(_summary(name)))
    parser.parse_args(words[:1] or ["--help"])
    parser.error("name a command first")


def _summary(name: str) -> str:
    try:
        text = registry.description(registry.commands.get(name)).removesuffix(".")
    except PluginError:
        return 'it does not load: "hginterop plugins" says why'
    return text[0].lower() + text[1:] if text[1:2].islower() else text


def _literal(text: str) -> str:
    """argparse takes a percent sign in help for a format."""
    return text.replace("%", "%%")


def _usage(cls: type[Command]) -> str:
    files = {"one": ["FILE"], "several": ["FILE [FILE ...]"], "nothing": []}[cls.reads]
    argument = [_placeholder(own) for own in cls.options if own.name == cls.argument]
    return " ".join(["%(prog)s", *files, *argument, "[options]"])


def _placeholder(own: Option) -> str:
    return "{" + ",".join(own.choices) + "}" if own.choices else own.placeholder or own.takes.placeholder


def _parser(cls: type[Command]) -> argparse.ArgumentParser:
    options = options_of(cls)
    example = cls.example or f"hginterop {cls.name} tableaux.xlsx"
    parser = argparse.ArgumentParser(
        prog=f"hginterop {cls.name}",
        usage=_usage(cls),
        description="\n".join(line.strip() for line in (cls.__doc__ or "").splitlines()),
        epilog="example:\n" + "\n".join(f"  {line}" for line in example.splitlines()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    if cls.reads != "nothing":
        parser.add_argument("files", nargs=1 if cls.reads == "one" else "+", metavar="FILE", help=FILE_HELP)
    groups: dict[str, Any] = {"": parser}
    for own in options:
        if own.name == cls.argument:
            parser.add_argument(own.name, metavar=_placeholder(own), help=_literal(own.help))
            continue
        if own.group not in groups:
            groups[own.group] = parser.add_argument_group(own.group)
        groups[own.group].add_argument(*_flags(own), dest=own.name, default=None, **_shape(own))
    return parser


def _flags(own: Option) -> list[str]:
    return [SHORT_FLAGS[own.name], flag(own.name)] if own.name in SHORT_FLAGS else [flag(own.name)]


def _shape(own: Option) -> dict[str, Any]:
    text = _literal(own.described)
    if own.takes is kinds.SWITCH:
        return {"action": argparse.BooleanOptionalAction if own.default else "store_true", "help": text}
    if own.takes.repeats:
        return {"action": "append", "metavar": _placeholder(own), "help": f"{text}; repeatable"}
    return {"metavar": _placeholder(own), "help": text}


def _attach_values(words: list[str], options: tuple[Option, ...]) -> list[str]:
    """Join an option to a value that begins with a hyphen, such as the weights -1,2 or the input -um-."""
    takes_value = {word: own.takes is not kinds.SWITCH for own in options for word in _flags(own)}
    takes_value |= {"-h": False, "--help": False}
    joined: list[str] = []
    for word in words:
        is_value = word.startswith("-") and word.partition("=")[0] not in takes_value
        if is_value and joined and takes_value.get(joined[-1]):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
