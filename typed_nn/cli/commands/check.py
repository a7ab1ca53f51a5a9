"""`typed-nn check`: the gate."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from typed_nn.checker.report import Report
from typed_nn.cli.coverage import ranked
from typed_nn.cli.discovery import find_files
from typed_nn.cli.errors import CommandError
from typed_nn.cli.outcome import Outcome, count, gather
from typed_nn.cli.progress import with_progress
from typed_nn.cli.runs import read_runs, with_runs
from typed_nn.settings import Settings
from typed_nn.workspace.checking import Checker, settings_for
from typed_nn.workspace.documents import display_path

_DEFAULT_BASELINE = "typed-nn-baseline.json"
# Each worker reads the stubs and the shared imports anew, which less work than this does not repay.
_FILES_PER_WORKER = 4
_BYTES_PER_WORKER = 30_000


def run(options: Namespace) -> int:
    if options.write_baseline and options.no_baseline:
        raise CommandError("--write-baseline and --no-baseline contradict each other")
    runs = read_runs(options.runs)
    settings = with_runs(_overridden(settings_for(options.paths), options), runs)
    files, failures, notices = find_files(options.paths, settings)
    files = list(dict.fromkeys([*files, *(run.script for run in runs)]))
    checker = Checker(settings)
    if options.no_cache or not files:
        reports = dict(_check(files, checker, options.jobs))
    else:
        reports = _check_through_cache(files, checker, options.jobs, settings.root)
    outcome = gather({path: reports[path] for path in files}, settings, checker.check, failures, notices)
    if not options.no_baseline:
        outcome = _with_baseline(outcome, files, settings, options)
    if options.explain:
        outcome = outcome._replace(advice=ranked(outcome.by_file))
    name = options.format or ("pretty" if sys.stdout.isatty() else "text")
    import_module(f"typed_nn.cli.formats.{name}").write(outcome, sys.stdout, sys.stderr)
    return outcome.status


def _overridden(settings: Settings, options: Namespace) -> Settings:
    return settings._replace(
        strict=settings.strict if options.strict is None else options.strict,
        disable=(*settings.disable, *options.disable),
        exclude=(*settings.exclude, *options.exclude),
        min_coverage=settings.min_coverage if options.min_coverage is None else options.min_coverage,
        baseline=Path(options.baseline) if options.baseline else settings.baseline,
    )


def _check_through_cache(
    files: Sequence[str], checker: Checker, jobs: int | None, root: Path
) -> dict[str, Report]:
    from typed_nn.cli.cache import Cache
    from typed_nn.stamps import Stamps

    cache = Cache(root, Stamps(checker.stub_folders, checker.search_path, checker.plan))
    reports = {path: report for path in files if (report := cache.get(path))}
    try:
        for path, report in _check([path for path in files if path not in reports], checker, jobs):
            reports[path] = report
            cache.put(path, report)
    finally:  # An interrupted run keeps what it got done.
        cache.save()
    return reports


def _check(files: Sequence[str], checker: Checker, jobs: int | None) -> Iterator[tuple[str, Report]]:
    jobs = min(jobs or _worthwhile_workers(files), len(files))
    if jobs > 1:
        from typed_nn.cli.workers import check_in_parallel

        import_module("typed_nn.checker.project")  # Once, before the fork.
        reports = check_in_parallel(files, checker.check, jobs)
    else:
        reports = ((path, checker.check(path)) for path in files)
    return with_progress(reports, len(files), sys.stderr)


def _worthwhile_workers(files: Sequence[str]) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    size = 0
    for path in files:
        with suppress(OSError):
            size += os.path.getsize(path)
    return min(cores, len(files) // _FILES_PER_WORKER, size // _BYTES_PER_WORKER)


def _with_baseline(outcome: Outcome, files: Sequence[str], settings: Settings, options: Namespace) -> Outcome:
    file = settings.baseline or settings.root / _DEFAULT_BASELINE
    if not (options.write_baseline or settings.baseline or file.exists()):
        return outcome
    from typed_nn.cli.baseline import apply_baseline, write_baseline

    if options.write_baseline:
        root = settings.root.resolve()
        is_whole = any(root.is_relative_to(os.path.realpath(path)) for path in options.paths)
        recorded = write_baseline(file, outcome, files, is_whole_project=is_whole)
        print(f"Recorded {count(recorded, 'finding')} in {display_path(str(file))}", file=sys.stderr)
    return apply_baseline(file, outcome, files)
