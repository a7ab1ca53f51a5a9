"""What the plugin needs of mypy's messages and analysers beyond the plugin API. A misfit fails loudly."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from mypy.checker import TypeChecker
from mypy.checker_state import checker_state
from mypy.errorcodes import NAME_DEFINED, ErrorCode
from mypy.errors import ErrorInfo, Errors, ErrorWatcher
from mypy.nodes import Context, Expression, MypyFile, TypeInfo
from mypy.options import Options
from mypy.plugin import AnalyzeTypeContext
from mypy.semanal import SemanticAnalyzer
from mypy.server.trigger import make_trigger
from mypy.traverser import all_return_statements
from mypy.typeanal import TypeAnalyser
from mypy.types import Type, UnboundType

from typed_nn.checker.report import Span

_FOREIGN = "the typed_nn plugin does not fit this version of mypy"


def _analysers(ctx: AnalyzeTypeContext) -> tuple[TypeAnalyser, SemanticAnalyzer | None]:
    """The second is missing where the type checker reads an expression as a type."""
    assert isinstance(ctx.api, TypeAnalyser), _FOREIGN
    return ctx.api, ctx.api.api if isinstance(ctx.api.api, SemanticAnalyzer) else None


class DefaultAnalysis:
    """Lets a hook hand a type back to mypy, which then asks for a hook again and must get none."""

    def __init__(self) -> None:
        self._asked = False

    def analyze(self, ctx: AnalyzeTypeContext, written: UnboundType) -> Type:
        self._asked = True
        try:
            return _analysers(ctx)[0].visit_unbound_type_nonoptional(written, False)
        finally:
            self._asked = False

    def is_asked_for(self) -> bool:
        asked, self._asked = self._asked, False
        return asked


def names_a_class(ctx: AnalyzeTypeContext) -> bool:
    """Whether the type is a base or is being given another name, rather than describing a value."""
    analyser, _ = _analysers(ctx)
    renamed = analyser.defining_alias and not ctx.type.args
    return analyser.nesting_level == 0 and (analyser.allow_type_any or renamed)


def starts_a_module(ctx: AnalyzeTypeContext) -> bool:
    """Mypy begins each top level, also one without annotations, by declaring `__name__` this way."""
    return ctx.type.name == "__builtins__.str"


def withdraw_undefined_name(ctx: AnalyzeTypeContext, name: Context) -> None:
    """Mypy has looked each quoted size up, in search of type variables, before a hook can erase it."""
    if semantic := _analysers(ctx)[1]:
        errors, place = semantic.errors, (name.line, name.column, NAME_DEFINED)
        said = errors.error_info_map.get(errors.file, [])
        said[:] = [info for info in said if (info.line, info.column, info.code) != place]


def type_of(expression: Expression) -> Type | None:
    """The type of an expression in the statement that mypy is checking."""
    checker = checker_state.type_checker
    if not isinstance(checker, TypeChecker):
        return None
    if checker.has_type(expression):
        return checker.lookup_type(expression)
    # Mypy tries overloads and results out, and gives their messages after it has dropped the types.
    with (
        checker.msg.filter_errors(),
        checker.local_type_map,
        checker.binder.frame_context(can_skip=False, discard=True),
    ):
        return checker.expr_checker.accept(expression)


def enclosing_class() -> TypeInfo | None:
    """The innermost class around what mypy is checking."""
    stack = checker_state.type_checker.scope.stack if checker_state.type_checker else []
    return next((each for each in reversed(stack) if isinstance(each, TypeInfo)), None)


def returned_type(line: int, column: int) -> Type | None:
    """The type of the `return` statement there, in the function that is being checked."""
    function = checker_state.type_checker.scope.current_function() if checker_state.type_checker else None
    for statement in all_return_statements(function) if function else ():
        if statement.expr and (statement.line, statement.column) == (line, column):
            return type_of(statement.expr)
    return None


def recheck_upon_change(fullname: str) -> None:
    """Have the daemon check the current function again when the named definition changes."""
    checker = checker_state.type_checker
    if isinstance(checker, TypeChecker) and checker.options.fine_grained_incremental:
        target = checker.errors.current_target() or checker.tree.fullname
        checker.tree.plugin_deps.setdefault(make_trigger(fullname), set()).add(target)


class Module(NamedTuple):
    """What mypy must know of a module to take messages for it."""

    name: str
    path: str
    options: Options
    imported_from: list[tuple[str, int]]


class Log:
    """The messages of a build. `hides` is shown each new one, and may turn it away."""

    def __init__(self, errors: Errors, hides: Callable[[str, ErrorInfo], bool]) -> None:
        self._errors = errors
        self._watcher = ErrorWatcher(errors, filter_errors=hides)
        self.reattach()

    @classmethod
    def of(cls, ctx: AnalyzeTypeContext, hides: Callable[[str, ErrorInfo], bool]) -> Log | None:
        semantic = _analysers(ctx)[1]
        return cls(semantic.errors, hides) if semantic else None

    def reattach(self) -> bool:
        """Whether that was needed, as it is each time that the daemon has wiped the log."""
        if self._watcher in self._errors._watchers:
            return False
        self._errors._watchers.insert(0, self._watcher)
        return True

    def current_module(self) -> Module:
        errors = self._errors
        return Module(errors.current_module() or "", errors.file, errors.options, errors.import_context())

    def is_silenced(self, path: str) -> bool:
        return path in self._errors.ignored_files

    def holds(self, module: Module, info: ErrorInfo) -> bool:
        return info in self._errors.error_info_map.get(module.path, ())

    @contextmanager
    def about(self, module: Module, tree: MypyFile) -> Iterator[None]:
        """Direct what follows at the module's top level, under its options and ignore comments."""
        errors = self._errors
        before = errors.file, errors.target_module, errors.options, errors.scope
        imported_from = errors.import_context()
        errors.set_file(module.path, module.name, module.options)
        errors.set_import_context(module.imported_from)
        errors.set_file_ignored_lines(module.path, tree.ignored_lines)
        try:
            yield
        finally:
            errors.set_file(*before)
            errors.set_import_context(imported_from)

    def say(self, severity: str, span: Span, text: str, code: ErrorCode) -> ErrorInfo | None:
        """Give the message unless it is ignored or its code is disabled."""
        lines = range(span.line, max(span.line, span.end_line) + 1)
        info = self._errors.report(
            span.line,
            span.column,
            text,
            code,
            severity=severity,
            origin_span=lines,
            end_line=span.end_line,
            end_column=span.end_column,
        )
        return info if self.holds(self.current_module(), info) else None

    def add_note(self, error: ErrorInfo, span: Span, text: str) -> None:
        """The comments on the note's own line have no say: it stands or falls with its error."""
        errors = self._errors
        errors.note_for_info(errors.file, error, text, error.code)
        note = errors.error_info_map[errors.file][-1]
        note.line, note.column, note.end_line, note.end_column = span[1:]
        note.parent_error = error

    def keep_notes_with_errors(self, module: Module) -> None:
        """Mypy sorts by line only within a run of one import context, so each stray note gets its own."""
        said = self._errors.error_info_map.get(module.path, [])
        strays = [info for info in said if _place(info) != _place(info.parent_error or info)]
        if strays and not module.options.show_error_context:
            said.sort(key=lambda info: _place(info.parent_error or info))
            for number, note in enumerate(strays):
                note.import_ctx = [(module.path, -number)]


def _place(info: ErrorInfo) -> tuple[int, int]:
    return info.line, info.column
