"""Standard output that can't be written to."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import SCHWA, run

COMMANDS = [["show", SCHWA], ["plugins", "--json"], ["--help"]]


def into(output, words):
    command = [sys.executable, "-m", "hginterop", *words]
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    return subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, env=buffered)


@pytest.mark.parametrize("words", COMMANDS)
def test_a_closed_pipe_ends_the_command_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = into(writer, words)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("words", COMMANDS)
def test_a_full_output_is_an_error_of_one_line(words):
    with Path("/dev/full").open("wb") as full:
        done = into(full, words)
    assert (done.returncode, done.stderr) == (1, "Error: the output could not be written: No space left on device.\n")


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "Full", "a file"), OSError(errno.EMFILE, "Too many")])
def test_other_failures_are_not_blamed_on_the_output(monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("hginterop.cli.printing.show", fail)
    with pytest.raises(OSError, match=error.strerror):
        run("plugins")
