from collections.abc import Callable
from importlib import import_module
from threading import Thread

from hginterop.errors import HGInteropError
from hginterop.extending.commands import Answer, Command, Request
from hginterop.extending.hooks import hookimpl
from hginterop.options.declaring import Option

PORT = 8765
SLOW_TO_IMPORT = (
    "scipy.special",
    "scipy.optimize",
    "scipy.spatial",
    "hginterop.report.render.workbook.charts",
    "matplotlib.figure",
)


class App(Command):
    """Do all of this on a page in your browser."""

    name = "app"
    options = (
        Option("port", PORT, "the port; 0 for any free one"),
        Option("no_browser", False, "only print the address"),
    )
    reads = "nothing"
    example = "hginterop app"

    def run(self, request: Request) -> Answer:
        import webbrowser

        from hginterop.app.server import HOST, create_server

        port = request["port"]
        if not 0 <= port < 2**16:
            raise HGInteropError(f"a port is a number from 0 to 65535, not {port}")
        server = create_server(port)
        address = f"http://{HOST}:{server.effective_port}/"
        if port not in (0, int(server.effective_port)):
            print(f"Port {port} is in use.", end=" ")
        print(f"hginterop is at {address}\nKeep this window open. Press Ctrl-C to stop.", flush=True)
        if not request["no_browser"]:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        for name in SLOW_TO_IMPORT:
            import_module(name)
        server.run()
        return Answer()


@hookimpl
def register_commands(register: Callable[[type[Command]], None]) -> None:
    register(App)
