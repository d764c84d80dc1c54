"""The command that the page shows, given to this system's own shell: cmd.exe on Windows."""

import json
import subprocess
import sys

import pytest

from hginterop.app.footer import same_command
from hginterop.app.quoting import command_line, for_cmd
from hginterop.app.settings import Settings

WORDS = [
    "Q&A.xlsx",
    "a|b",
    "<in>",
    "a^b",
    "^",
    "*Coda(x),Dep;Max=2",
    "my data.xlsx",
    "it's",
    "ə̃ José",
    "",
    "50%",
    "%PATH%",
    "a %PATH% & %PATH:a=b% c",
    "!PATH!",
    "$PATH",
    'say "a&b" & c',
    '"',
    'one" & two',
    "my folder\\",
    "folder\\",
    'a\\"b',
    "a\\%PATH%",
]


def received(line, folder):
    (folder / "words.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = f"{command_line([sys.executable, 'words.py'])} {line}"
    done = subprocess.run(line, shell=True, cwd=folder, input="", capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("word", WORDS)
def test_a_word_arrives_as_it_was_and_leaves_the_next_alone(word, tmp_path):
    assert received(command_line([word, "b & c"]), tmp_path) == [word, "b & c"]


def test_the_pages_command_is_quoted(tmp_path):
    line = same_command(Settings(reading={"sheet": "a|b"}), "show", ["Q&A.xlsx"])
    assert received(line, tmp_path) == ["hginterop", "show", "Q&A.xlsx", "--sheet", "a|b"]


@pytest.mark.parametrize(
    ("word", "written"),
    [
        ("--model", "--model"),
        ("Q&A.xlsx", '"Q&A.xlsx"'),
        ("%PATH%", '%"PATH"%'),
        ('a"b', '"a""b"'),
        ("a b\\", '"a b\\\\"'),
        ("a\r\nb", '"a b"'),
    ],
)
def test_what_is_written_for_cmd(word, written):
    assert for_cmd([word]) == written
