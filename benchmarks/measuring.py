"""Measures commands and the language server: their time and their memory."""

from __future__ import annotations

import asyncio
import re
import subprocess
import sysconfig
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

TYPED_NN = str(Path(sysconfig.get_path("scripts"), "typed-nn"))


class RowError(Exception):
    """A command failed, so its time means nothing."""


class Job:
    """A command in a folder. `before` runs ahead of each timing, outside it."""

    def __init__(
        self,
        folder: Path,
        command: Sequence[str],
        before: Callable[[], None] | None = None,
        *,
        may_find_errors: bool = True,
    ) -> None:
        self.folder, self.command, self.before = folder, command, before
        self.may_find_errors = may_find_errors
        self.output = ""

    def seconds(self) -> float:
        if self.before:
            self.before()
        started = time.perf_counter()
        done = subprocess.run(self.command, cwd=self.folder, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if done.returncode and not (self.may_find_errors and only_found_errors(done)):
            raise RowError(
                f"{' '.join(self.command)} in {self.folder}:\n{(done.stderr or done.stdout)[-1000:]}"
            )
        self.output = done.stdout
        return seconds

    def megabytes(self) -> float:
        """The peak of the process and its workers together. Sampling takes time, so this run is not timed."""
        process = subprocess.Popen(self.command, cwd=self.folder, stdout=subprocess.DEVNULL)
        peak = 0
        while process.poll() is None:
            peak = max(peak, kilobytes_of_family(process.pid))
            time.sleep(0.01)
        return peak / 1024

    @property
    def coverage(self) -> str:
        """Shown beside each time, because giving up is fast."""
        found = re.search(r"checked (.*) tensor", self.output)
        return f"{found[1]} operations checked" if found else "no shapes checked"


def only_found_errors(done: subprocess.CompletedProcess[str]) -> bool:
    """typed-nn also ends with 2 for a notebook's cell that IPython refuses, but has then checked the rest."""
    failures = done.stderr.splitlines()
    only_skipped_cells = bool(failures) and all(line.endswith("; this cell is skipped") for line in failures)
    return done.returncode == 1 or (done.returncode == 2 and only_skipped_cells)


def kilobytes_of_family(pid: int) -> int:
    """Proportional set sizes, so that pages shared since the fork count once."""
    with suppress(OSError):
        own = re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return (int(own[1]) if own else 0) + sum(kilobytes_of_family(int(child)) for child in children)
    return 0


async def edit_latencies(file: Path, edits: int, yardstick: Job) -> list[tuple[float, float]]:
    """Each edit puts a new mistake into the model's head, and is done when that mistake is reported.

    The yardstick runs after each, so that a busy moment falls on both alike.
    """
    client = LanguageClient("benchmark", "1")
    published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(TYPED_NN, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    uri, text = file.as_uri(), file.read_text(encoding="utf-8")
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", 0, text))
    )
    await asyncio.wait_for(published.get(), 60)
    latencies = []
    for version in range(1, edits + 1):
        change = types.TextDocumentContentChangeWholeDocument(text.replace("16 * 7 * 7", str(version)))
        document = types.VersionedTextDocumentIdentifier(version=version, uri=uri)
        started = time.perf_counter()
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        answer = await asyncio.wait_for(published.get(), 60)
        if any(diagnostic.code == "shape" for diagnostic in answer.diagnostics):
            latencies.append((time.perf_counter() - started, yardstick.seconds()))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()  # type: ignore[no-untyped-call]
    if len(latencies) < edits:
        raise RowError("the language server missed a mistake")
    return latencies
