from collections.abc import Callable
from pathlib import Path

from hginterop.errors import HGInteropError, Place
from hginterop.extending.commands import Answer, Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options import kinds
from hginterop.options.declaring import Option
from hginterop.options.files import WriteOptions


class Template(Command):
    """Write a starter workbook."""

    name = "template"
    options = (
        Option("target", None, "the workbook to create", kind=kinds.TARGET, placeholder="OUT.xlsx"),
        *WriteOptions.declared(),
    )
    reads = "nothing"
    argument = "target"
    example = "hginterop template my-tableaux.xlsx"

    def run(self, request: Request) -> Answer:
        from hginterop.formats.files import format_name
        from hginterop.formats.workbook.template import template

        target = request["target"]
        if format_name(target) != "xlsx":
            raise HGInteropError("the template is a workbook. End its name with .xlsx.", Place(target))
        request.attachments[Path(target)] = template()
        return Answer()


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(Template)
