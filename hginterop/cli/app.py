import webbrowser
from argparse import ArgumentParser, Namespace
from importlib import import_module
from threading import Thread

from hginterop.errors import HGInteropError

EXAMPLE = "hginterop app"
PORT = 8765
SLOW_TO_IMPORT = (
    "scipy.special",
    "scipy.optimize",
    "scipy.spatial",
    "hginterop.report.render.workbook.charts",
    "matplotlib.figure",
)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=PORT, metavar="N", help=f"the port (default {PORT}; 0 for any free one)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: Namespace) -> None:
    from hginterop.app.server import HOST, create_server

    if not 0 <= arguments.port < 2**16:
        raise HGInteropError(f"a port is a number from 0 to 65535, not {arguments.port}")
    server = create_server(arguments.port)
    address = f"http://{HOST}:{server.effective_port}/"
    busy = f"Port {arguments.port} is in use. " * (arguments.port not in (0, int(server.effective_port)))
    print(f"{busy}hginterop is at {address}\nKeep this window open. Press Ctrl-C to stop.", flush=True)
    if not arguments.no_browser:
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    for name in SLOW_TO_IMPORT:
        import_module(name)
    server.run()
