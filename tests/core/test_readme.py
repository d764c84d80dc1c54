import re
import shlex
import shutil

from tests.support import ROOT, SCHWA, run


def test_the_readmes_example_and_the_tutorial_can_be_run_twice(tmp_path, monkeypatch):
    shutil.copytree(SCHWA.parent, tmp_path / "hginterop" / "examples")
    shutil.copy(SCHWA, tmp_path)
    monkeypatch.chdir(tmp_path)
    readme, tutorial = ((ROOT / name).read_text("utf-8") for name in ("README.md", "docs/tutorial.md"))
    lines = re.findall(r"^(?:python run\.py|hginterop) (.* -o .*)", readme + tutorial, re.MULTILINE)
    assert len(lines) == 4
    for line in lines * 2:
        done = run(*shlex.split(line))
        assert done.status == 0, done.err
