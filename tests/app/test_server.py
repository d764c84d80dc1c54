"""The guards, on a test client and on sockets of the tests' own."""

import io
import socket
import zipfile
from uuid import uuid4

import pytest

from hginterop.app.server import create_app, create_server
from hginterop.formats.size_limits import FILE_BYTES
from tests.support import SCHWA

OURS = {"Host": "127.0.0.1:8765", "X-Hginterop": "page"}


@pytest.fixture
def tab():
    client, base = create_app(8765).test_client(), f"/tabs/{uuid4()}"

    def send(action, method="POST", headers=OURS, **body):
        return client.open(
            action if action.startswith("/") else f"{base}/{action}", method=method, headers=headers, **body
        )

    assert send("file?name=../../schwa%0D%0A.txt", data=SCHWA.read_bytes()).status_code == 200
    return send


@pytest.mark.parametrize(
    "headers",
    [
        {**OURS, "Host": "example.test:8765"},
        {**OURS, "Origin": "http://example.test"},
        {**OURS, "Origin": "http://127.0.0.1:9000"},
        {**OURS, "Sec-Fetch-Site": "cross-site"},
        {"Host": OURS["Host"]},
    ],
)
def test_foreign_requests_are_refused(tab, headers):
    assert tab("view", json={}).status_code == 200
    assert tab("view", json={}, headers=headers).status_code == 403


@pytest.mark.parametrize(
    "settings",
    [
        {"reading": {"frequencies": str(SCHWA)}},
        {"fitting": {"prior": str(SCHWA)}},
        {"weights": str(SCHWA)},
        {"command": "simulate", "fields": {"weights": str(SCHWA)}},
        {"command": "simulate", "fields": {"output": ["out.txt"]}},
        {"command": "template"},
        {"command": "fit", "fields": {"predict": str(SCHWA)}},
        {"options": {"prior": str(SCHWA)}},
        {"page": "x"},
        [],
    ],
)
def test_no_request_names_a_path(tab, settings):
    assert "not one that this page makes" in tab("view", json=settings).json["message"]
    assert tab("/examples/..%2Fapi.py", "GET").status_code == 404


def test_companions_come_in_a_zip_under_a_plain_name(tab):
    assert tab("export", json={"suffix": "otgrammar"}).json["name"] == "schwa  -converted.zip"
    names = zipfile.ZipFile(io.BytesIO(tab("download", "GET").data)).namelist()
    assert [name.rpartition(".")[2] for name in names] == ["otgrammar", "PairDistribution"]


def test_the_size_limit_and_closing(tab):
    assert (
        tab("file?name=big.txt", data=b"x", environ_overrides={"CONTENT_LENGTH": str(FILE_BYTES + 1)}).status_code
        == 413
    )
    tab("close")
    assert tab("view", json={}).status_code == 410


def test_a_busy_port_gives_another_on_loopback():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        server = create_server(busy.getsockname()[1])
        assert server.effective_host == "127.0.0.1"
        assert int(server.effective_port) != busy.getsockname()[1]
        server.close()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fitting": {"prior_sd": "1,000"}}, 'For “Prior\'s SD”, "1,000" may be 1000 or 1.'),
        ({"fitting": {"prior_mean": "2"}}, "add “Prior's SD”"),
        (
            {"mode": "score", "weights": {"nhg": [*"111101"]}, "fitting": {"leave_out": ["Dep"]}},
            "“Leave out” acts only",
        ),
        ({"noise": "much"}, 'For “Noise (SD)”, "much" is not a number.'),
        ({"mode": "score", "weights": {"maxent": ["1,296", *"11111"]}}, '"1,296" may be 1296 or 1.296.'),
    ],
)
def test_a_message_names_the_pages_own_field(tab, settings, message):
    assert message in tab("view", json={"mode": "fit", **settings}).json["message"]
