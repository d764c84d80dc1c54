"""The web application. It answers only its own page, on this computer, and touches no file that a request names."""

import mimetypes
import re
import socket
from collections.abc import Callable
from importlib.resources import files
from io import BytesIO
from typing import Any
from uuid import UUID

from flask import Flask, Response, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue
from waitress.server import create_server as waitress_server
from werkzeug.exceptions import HTTPException

from hginterop.app import controls, replies
from hginterop.app.actions import Actions
from hginterop.app.settings import Settings
from hginterop.app.tabs import Superseded, Tab, Tabs
from hginterop.errors import HGInteropError
from hginterop.formats.size_limits import FILE_BYTES
from hginterop.formats.workbook.template import template
from hginterop.models import DEFAULT_MODELS
from hginterop.options import kinds
from hginterop.options.models import WEIGHTS
from hginterop.options.naming import speaking
from hginterop.report.build.installed import installed
from hginterop.report.output import suffixes
from hginterop.report.render.page import stylesheet

HOST = "127.0.0.1"
EXAMPLES = {
    "french-schwa.txt": (
        "French schwa",
        "Frequencies to fit. The counts are reconstructed from published proportions.",
    ),
    "three-candidates.txt": ("Three candidates", "Equal harmony, unequal probability."),
}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
STATIC_TYPES = {".js": "text/javascript", ".css": "text/css"}
"""Python takes these from the Windows registry, which often has text/plain. A browser then refuses the file."""
_SETTINGS_BYTES = 2**21


def create_app(port: int) -> Flask:
    for suffix, kind in STATIC_TYPES.items():
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = FILE_BYTES
    _add_guards(app, port)
    _add_pages(app)
    tabs = Tabs()
    _add_work(app, tabs)
    _add_tab_controls(app, tabs)
    return app


def _add_guards(app: Flask, port: int) -> None:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}

    @app.before_request
    def guard() -> None:
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        site = request.headers.get("Sec-Fetch-Site", "none")
        foreign = origin not in (None, f"http://{host}") or site not in ("none", "same-origin")
        # Another site's page can't add a header of its own without asking first, and we never agree.
        if host not in hosts or foreign or (request.method == "POST" and "X-Hginterop" not in request.headers):
            abort(403, "hginterop answers only its own page, at the address that it printed.")

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> ResponseReturnValue:
        return {"message": error.description}, error.code or 500


def _add_pages(app: Flask) -> None:
    @app.get("/")
    def index() -> str:
        found = installed()
        usual = [model for name in DEFAULT_MODELS for model in found["models"] if model["name"] == name]
        return render_template(
            "index.html",
            **found,
            examples=EXAMPLES,
            usual=usual,
            suffixes=suffixes(),
            controls=controls,
            switch=kinds.SWITCH,
            weights=WEIGHTS,
        )

    @app.get("/report.css")
    def styles() -> Response:
        return Response(stylesheet(), mimetype="text/css")

    @app.get("/examples/<name>")
    def example(name: str) -> Response:
        if name not in EXAMPLES:
            abort(404)
        return Response((files("hginterop") / "examples" / name).read_bytes(), mimetype="text/plain")

    @app.get("/template.xlsx")
    def starter() -> Response:
        return _attachment("tableaux.xlsx", template())


def _known(tabs: Tabs, key: UUID) -> Tab:
    return tabs.get(key) or abort(410, "This tab's file has been forgotten. Open it again.")


def _add_work(app: Flask, tabs: Tabs) -> None:
    @app.post("/tabs/<uuid:key>/file")
    def receive(key: UUID) -> ResponseReturnValue:
        name = re.sub(r"[\x00-\x1f\x7f]", " ", re.split(r"[/\\]", request.args.get("name", ""))[-1])[-200:].strip(". ")
        content, tab = request.get_data(cache=False), tabs.get(key, create=True)
        assert tab

        def work() -> Any:
            tab.receive(_turn(), name or "tableaux", content)
            return {}

        return _answer(tab, work)

    @app.post("/tabs/<uuid:key>/<any(view, explain, export):action>")
    def act(key: UUID, action: str) -> ResponseReturnValue:
        tab, request.max_content_length = _known(tabs, key), _SETTINGS_BYTES
        sent = request.get_json(force=True)

        def work() -> Any:
            with tab.working(_turn()):
                if not tab.files:
                    abort(410)
                settings = Settings.of(sent)
                with speaking(controls.Page(settings.tab)):
                    return getattr(Actions(tab, settings), action)()

        return _answer(tab, work)


def _add_tab_controls(app: Flask, tabs: Tabs) -> None:
    @app.post("/tabs/<uuid:key>/progress")
    def progress(key: UUID) -> ResponseReturnValue:
        return tab.progress if (tab := tabs.get(key)) else {}

    @app.post("/tabs/<uuid:key>/cancel")
    def cancel(key: UUID) -> ResponseReturnValue:
        _known(tabs, key).supersede(_turn())
        return {}

    @app.post("/tabs/<uuid:key>/close")
    def close(key: UUID) -> ResponseReturnValue:
        tabs.close(key)
        return {}

    @app.get("/tabs/<uuid:key>/download")
    def download(key: UUID) -> Response:
        return _attachment(*(_known(tabs, key).download or abort(404)))


def _turn() -> int:
    return request.args.get("turn", 0, int)


def _attachment(name: str, content: bytes) -> Response:
    return send_file(BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)


def _answer(tab: Tab, work: Callable[[], Any]) -> ResponseReturnValue:
    try:
        reply: dict[str, Any] = work()
    except Superseded:
        return {"message": "Cancelled."}, 409
    except HGInteropError as error:
        return replies.refusal(error, tab.files), 422
    except MemoryError:
        return {"message": "This needs more memory than is free. Close other programs, or split the file."}, 422
    return reply


def create_server(port: int) -> Any:
    """A server on that port or, if it is busy, on any free one. Its buffers are large, so nothing spills to disk."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        listener = socket.create_server((HOST, 0))
    sizes: dict[str, Any] = {
        "max_request_body_size": FILE_BYTES + 1,
        "inbuf_overflow": FILE_BYTES + 2,
        "outbuf_overflow": 2**40,
    }
    return waitress_server(create_app(listener.getsockname()[1]), sockets=[listener], threads=16, **sizes)
