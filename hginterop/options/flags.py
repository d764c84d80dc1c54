"""Options as the command line spells them."""

import re

SHORT_FLAGS = {"output": "-o"}


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


class CommandLine:
    """The command line's words for options and commands."""

    def option(self, name: str, value: object) -> str:
        word = SHORT_FLAGS.get(name, flag(name))
        if value is None or value is True:
            return word
        if re.fullmatch(r"[\w.,:=/+-]+", str(value)):
            return f"{word} {value}"
        return f'{word} "{value}"'

    def command(self, name: str) -> str:
        return f'"hginterop {name}"'
