"""Whole sessions, written out in advance: how the server ends, and what it sends a plain editor."""

import json
import os
import re
import subprocess

from tests.cli.workspace import COMMAND


def session(*messages, capabilities=None, stdout=subprocess.PIPE):
    """Gives the exit status, standard error, and the results of the requests by their methods."""
    start = ("initialize", {"processId": None, "rootUri": None, "capabilities": capabilities or {}})
    sent = b""
    for method, params in (start, ("initialized", {}), *messages):
        is_request = method in ("initialize", "shutdown", "textDocument/hover", "textDocument/inlayHint")
        message = {"jsonrpc": "2.0", "method": method, "params": params} | (
            {"id": method} if is_request else {}
        )
        body = json.dumps(message).encode()
        sent += b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
    done = subprocess.run([*COMMAND, "lsp"], input=sent, stdout=stdout, stderr=subprocess.PIPE, timeout=120)
    answers = map(
        json.loads, re.split(rb"Content-Length: .*?\r\n\r\n", done.stdout or b"", flags=re.DOTALL)[1:]
    )
    return done.returncode, done.stderr, {one["id"]: one["result"] for one in answers if "id" in one}


def test_without_shutdown_the_status_is_1():
    assert session(("exit", None))[:2] == (1, b"")


def test_an_editor_that_goes_away_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as unread:
        assert session(stdout=unread)[:2] == (1, b"")


def test_a_plain_editor_gets_plain_text_and_status_0_after_shutdown(tmp_path):
    document = {"uri": (tmp_path / "a.py").as_uri()}
    text = "import torch\nx = torch.ones(2, 3)\n"
    start, end = ({"line": line, "character": 0} for line in (1, 2))
    status, errors, results = session(
        (
            "textDocument/didOpen",
            {"textDocument": {**document, "languageId": "python", "version": 1, "text": text}},
        ),
        ("textDocument/hover", {"textDocument": document, "position": start}),
        ("textDocument/inlayHint", {"textDocument": document, "range": {"start": start, "end": end}}),
        ("shutdown", None),
        ("exit", None),
        capabilities={"textDocument": {"hover": {"contentFormat": ["plaintext"]}}},
    )
    assert (status, errors) == (0, b"")
    plain = {"kind": "plaintext", "value": "Tensor[2, 3]"}
    assert results["textDocument/hover"]["contents"] == plain
    assert [hint["tooltip"] for hint in results["textDocument/inlayHint"]] == [plain]
