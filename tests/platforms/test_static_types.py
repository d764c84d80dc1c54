import mimetypes

import pytest

from hginterop.app.server import create_app
from tests.support import ROOT

RIGHT = {".js": "text/javascript", ".css": "text/css"}


@pytest.mark.parametrize("path", sorted((ROOT / "hginterop/app/static").glob("[!.]*")), ids=lambda path: path.name)
def test_a_static_file_has_its_type_whatever_the_registry_says(path):
    # This is what Python does with each entry of the Windows registry.
    mimetypes.add_type("text/plain", path.suffix)
    with create_app(8765).test_client().get(f"/static/{path.name}", headers={"Host": "127.0.0.1:8765"}) as reply:
        assert (reply.status_code, reply.mimetype) == (200, RIGHT[path.suffix])
