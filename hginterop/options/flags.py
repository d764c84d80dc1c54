"""Options as the command line spells them."""

import re


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


class CommandLine:
    """The command line's words for options and commands."""

    def option(self, name: str, value: object) -> str:
        if value is None or value is True:
            return flag(name)
        if re.fullmatch(r"[\w.,:=/+-]+", str(value)):
            return f"{flag(name)} {value}"
        return f'{flag(name)} "{value}"'

    def command(self, name: str) -> str:
        return f'"hginterop {name}"'
