import io
import multiprocessing
import os
import signal
import subprocess

from tests.cli.workspace import COMMAND, CORRECT, WRONG
from typed_nn.checker.report import Report
from typed_nn.cli import progress
from typed_nn.cli.workers import check_in_parallel

FILES = [f"{number:02}.py" for number in range(40)]


def sign(path):
    if path == "killed.py":
        os.kill(os.getpid(), signal.SIGKILL)
    if path == "quits.py":
        os._exit(3)
    return Report(path, operations=os.getpid())


def test_every_file_is_answered_once_and_neighbours_stay_together():
    answers = list(check_in_parallel(FILES, sign, 2))
    assert sorted(path for path, _ in answers) == FILES
    worker_of = {path: report.operations for path, report in answers}
    assert len(set(worker_of.values()) - {os.getpid()}) == 2
    assert len({worker_of[path] for path in FILES[:5]}) == 1
    assert not multiprocessing.active_children()


def test_a_dead_worker_is_an_internal_error_on_its_file_alone():
    files = [*FILES[:2], "killed.py", *FILES[2:], "quits.py"]
    reports = dict(check_in_parallel(files, sign, 2))
    assert sorted(reports) == sorted(files)
    failures = {path: report.failures[0] for path, report in reports.items() if report.failures}
    assert {path: (failure.text, failure.internal) for path, failure in failures.items()} == {
        "killed.py": ("the process checking this file was killed by signal 9", True),
        "quits.py": ("the process checking this file ended with status 3", True),
    }


def test_stopping_early_leaves_no_worker():
    answers = check_in_parallel(FILES, sign, 2)
    next(answers)
    answers.close()
    assert not multiprocessing.active_children()


def test_output_is_the_same_for_any_number_of_workers(project):
    for number, name in enumerate(FILES[:9]):
        project.write(f"m{name}", (CORRECT, WRONG, "import m00\nm00.y.view(7)\n")[number % 3])
    alone = project.check("--no-cache", "--jobs", "1")
    together = subprocess.run([*COMMAND, "check", "--jobs", "3"], capture_output=True, text=True)
    assert len(alone.places) == 6
    assert (together.returncode, together.stdout, together.stderr) == alone


def test_progress_shows_only_on_a_terminal_and_is_wiped(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    stream = io.StringIO()
    assert list(progress.with_progress("abc", 3, stream)) == ["a", "b", "c"]
    assert not stream.getvalue()
    stream.isatty = lambda: True
    assert list(progress.with_progress("abc", 3, stream)) == ["a", "b", "c"]
    assert "1 of 3 files" in stream.getvalue()
    assert stream.getvalue().endswith(" \r")
