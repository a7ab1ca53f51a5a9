"""When each module's report goes into mypy's messages, in a single run and under the daemon."""

from __future__ import annotations

import os
from pathlib import Path

from mypy.errors import CompileError, ErrorInfo
from mypy.nodes import Block, MypyFile
from mypy.options import Options
from mypy.plugin import AnalyzeTypeContext, ReportConfigContext

from typed_nn.settings import Settings, SettingsError, load_settings

from .excuses import Excuses
from .internals import Log, Module, starts_a_module
from .messages import Writer, is_reveal_note, reveals_at
from .reports import Reports


class Session:
    """The daemon wipes all messages for each changed file, and makes anew only those that mypy itself gave.

    So after each wipe the reports of all modules are written again, importers of the change checked anew.
    """

    def __init__(self, options: Options) -> None:
        self.modules: dict[str, MypyFile] = {}
        self._settings = _find_settings(options)
        self._reports = Reports(options, self._settings)
        self._is_daemon = options.fine_grained_incremental
        self._has_workers = options.num_workers > 0
        self._log: Log | None = None
        self._excuses: dict[str, Excuses] = {}
        self._followed: dict[str, Module] = {}
        self._last_said: dict[str, ErrorInfo | None] = {}

    def begin(self, modules: dict[str, MypyFile]) -> None:
        """So far `modules` holds just those that mypy has parsed because its cache lacks them."""
        self.modules = modules
        paths = sorted(os.path.abspath(tree.path) for tree in modules.values())
        root = os.path.join(self._settings.root, "")
        own = [path for path in paths if path.startswith(root) and self._reports.is_own(path)]
        if own and not self._has_workers:
            self._reports.check_ahead(own)

    @property
    def must_observe(self) -> bool:
        return self._is_daemon or self._log is None

    def keep_up(self) -> None:
        if self._is_daemon and self._log and self._log.reattach():
            self._catch_up(self._log)

    def observe(self, ctx: AnalyzeTypeContext) -> None:
        """Only a hook's context leads to mypy's messages, and `finish` is given none."""
        if self._log is None and (log := Log.of(ctx, self._hides)):
            self._log, self._writer = log, Writer(log, self._settings)
        # The daemon looks for unused ignore comments before it calls `finish`, and often never calls it.
        if self._is_daemon and self._log and starts_a_module(ctx):
            self._write(self._log, self._log.current_module())

    def finish(self, tree: MypyFile) -> None:
        assert self._log is not None, "the typed_nn plugin found no way to this mypy's messages"
        if tree.is_stub or self._log.is_silenced(tree.path):
            return
        module = self._log.current_module()
        assert module.name == tree.fullname, "the typed_nn plugin does not fit this version of mypy"
        self._write(self._log, module)
        self._excuses[module.name] = Excuses(tree).after_checking()

    def cache_token(self, ctx: ReportConfigContext) -> str | None:
        """Mypy asks before it knows whether it will show a module's errors. The last run's answer stands."""
        path = os.path.abspath(ctx.path)
        if not self._reports.is_own(path) or not (store := self._reports.store):
            return None
        if ctx.is_check:
            shown = store.was_shown(path)
        else:
            shown = self._log is None or not self._log.is_silenced(ctx.path)
            store.set_shown(path, shown)
        return self._reports.token(path) if shown else None

    def _is_checked(self, log: Log, module: Module) -> bool:
        tree = self.modules.get(module.name)
        if tree is None or log.is_silenced(module.path) or _is_ignored_whole(tree):
            return False
        return self._reports.is_own(os.path.abspath(module.path))

    def _write(self, log: Log, module: Module) -> None:
        """Write the module's report, unless it stands already."""
        if not self._is_checked(log, module):
            self._followed.pop(module.name, None)
            return
        self._followed[module.name] = module
        said = self._last_said.get(module.name)
        if said is None or not log.holds(module, said):
            report = self._reports.to_show(os.path.abspath(module.path))
            with log.about(module, self.modules[module.name]):
                self._last_said[module.name] = self._writer.write(report)
        log.keep_notes_with_errors(module)

    def _catch_up(self, log: Log) -> None:
        self._reports.forget_what_changed()
        self._excuses.clear()
        # The module that is being analysed may have new options, and `observe` comes to it next.
        for module in list(self._followed.values()):
            if module.name != log.current_module().name:
                self._write(log, module)

    def _hides(self, path: str, info: ErrorInfo) -> bool:
        log, tree = self._log, self.modules.get(info.module or "")
        if log is None or tree is None or self._writer.is_writing or log.is_silenced(path):
            return False
        if is_reveal_note(info):
            checked = self._is_checked(log, log.current_module())
            return checked and reveals_at(self._reports.to_show(os.path.abspath(path)), info)
        return self._excuses.setdefault(tree.fullname, Excuses(tree)).cover(info)


def _find_settings(options: Options) -> Settings:
    """Those of the working folder or, if it has none, those beside mypy's own."""
    try:
        here = load_settings(Path.cwd())
        if here.file or options.config_file is None:
            return here
        beside = load_settings(Path(options.config_file))
    except SettingsError as error:
        raise CompileError([f"typed_nn.mypy: error: {error}"]) from error
    return beside if beside.file else here


def _is_ignored_whole(tree: MypyFile) -> bool:
    """Of a file that opens with `# type: ignore`, one parser keeps nothing and the other a dead block."""
    return all(isinstance(statement, Block) and statement.is_unreachable for statement in tree.defs)
