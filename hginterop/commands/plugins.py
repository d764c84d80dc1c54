from collections.abc import Callable

from hginterop.extending.commands import Answer, Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.files import JSON
from hginterop.options.naming import named


class Plugins(Command):
    """List the installed models, formats and commands."""

    name = "plugins"
    options = (JSON,)
    reads = "nothing"
    example = "hginterop plugins"

    def run(self, request: Request) -> Answer:
        from hginterop.report.build.installed import installed

        found = installed()
        lines = [f"Models ({named('model', 'NAME')})"]
        for model in found["models"]:
            lines += [f"  {model['name']} ({model['package']})", f"      {model['description']}".rstrip()]
            for option in model["options"]:
                setting = f"{option['name']}={'|'.join(option['choices']) or 'VALUE'}"
                lines.append(f"      {named('option')} {setting}: {option['help']} (default {option['default']})")
        lines.append("\nFormats")
        for kind in found["formats"]:
            ways = " and ".join(way for way in ("reads", "writes") if kind[way])
            lines.append(f"  .{kind['name']:<17} {ways:<17} {kind['title']} ({kind['package']})")
        lines.append("\nCommands")
        for command in found["commands"]:
            lines.append(f"  {command['name']:<18} {command['description']} ({command['package']})")
        return Answer("\n".join(lines), found, "\n".join(problem["error"] for problem in found["problems"]))


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Plugins)
