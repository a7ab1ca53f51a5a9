"""Standard output and standard error that take nothing."""

import json
import os
import subprocess
import sys

import pytest

from tests.cli.workspace import COMMAND, WRONG

pytestmark = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")

FULL = "typed-nn: error: cannot write to standard output: No space left on device\n"
CLOSED = "typed-nn: error: cannot write to standard output: it is closed\n"
COMMANDS = [
    *(["check", "--format", name] for name in ("text", "pretty", "json", "github", "sarif")),
    ["shapes", "a.py"],
    ["summary", "torch.nn:Linear(2, 3)", "--input", "2"],
    ["--version"],
    ["--help"],
]


@pytest.mark.parametrize("argv", COMMANDS, ids=" ".join)
def test_each_command_names_output_that_is_full_or_closed(project, monkeypatch, argv):
    project.write("a.py", WRONG)
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "w") as full, open(writer, "w") as unread:
        for stream, said in ((full, FULL), (None, CLOSED), (unread, "")):
            with monkeypatch.context() as patch:
                patch.setattr(sys, "stdout", stream)
                ran = project.run(*argv)
            assert (ran.status, ran.err) == (2, said)


def redirected(redirection, *argv):
    script = f'exec "$@" {redirection}'
    return subprocess.run(
        ["sh", "-c", script, "sh", *COMMAND, *argv], capture_output=True, text=True, input=""
    )


@pytest.mark.parametrize(
    ("redirection", "said"), [(">/dev/full", FULL), (">&-", CLOSED), (">/dev/full 2>&1", "")]
)
def test_the_process_ends_with_status_2(project, redirection, said):
    done = redirected(redirection, "--version")
    assert (done.returncode, done.stderr) == (2, said)


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_lost_remarks_change_neither_the_status_nor_the_document(project, redirection):
    project.write("a.py", WRONG)
    project.check()
    done = redirected(redirection, "check", "--format", "json")
    assert (done.returncode, len(json.loads(done.stdout)["findings"])) == (1, 1)
