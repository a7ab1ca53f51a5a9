"""`typed-nn shapes`: the source, with each line's shape in the margin."""

from __future__ import annotations

import os
import sys
from argparse import Namespace

from typed_nn.cli.errors import CommandError
from typed_nn.cli.formats.json import write_shapes
from typed_nn.cli.formats.text import write_failures
from typed_nn.cli.listing import write_listing
from typed_nn.cli.outcome import closing_lines, gather
from typed_nn.cli.runs import read_runs, with_runs
from typed_nn.workspace.checking import Checker, settings_for
from typed_nn.workspace.documents import Documents


def run(options: Namespace) -> int:
    path = os.path.abspath(options.file)
    if not os.path.isfile(path):
        reason = "a folder; name one file" if os.path.isdir(path) else "no such file"
        raise CommandError(f"{options.file}: {reason}")
    # The minimum is meant for a whole project, not for one file of it.
    settings = with_runs(settings_for([path]), read_runs(options.runs))._replace(min_coverage=None)
    checker = Checker(settings)
    report = checker.check(path, observe=True)
    outcome = gather({path: report}, settings, checker.check)
    if options.format == "json":
        write_shapes(Documents()[path], report, outcome, sys.stdout, sys.stderr)
        return outcome.status
    if report.observations or not report.failures:
        write_listing(Documents()[path], report, outcome.messages, sys.stdout)
    write_failures(outcome, sys.stderr)
    print(*closing_lines(outcome), sep="\n")
    return outcome.status
