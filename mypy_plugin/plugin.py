"""The plugin class, which only routes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from mypy.nodes import MypyFile, SymbolNode, TypeInfo
from mypy.options import Options
from mypy.plugin import (
    AnalyzeTypeContext,
    AttributeContext,
    ClassDefContext,
    FunctionContext,
    FunctionSigContext,
    MethodContext,
    MethodSigContext,
    Plugin,
    ReportConfigContext,
)
from mypy.types import FunctionLike, Type

from . import attributes, calls, erasure, generics, operators
from .internals import DefaultAnalysis
from .session import Session


class ShapePlugin(Plugin):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._default = DefaultAnalysis()

    @cached_property
    def _session(self) -> Session:
        # Not in the constructor, where mypy would call an error in the settings a fault of the plugin.
        return Session(self.options)

    def set_modules(self, modules: dict[str, MypyFile]) -> None:
        super().set_modules(modules)
        self._session.begin(modules)

    def report_config_data(self, ctx: ReportConfigContext) -> str | None:
        return self._session.cache_token(ctx)

    def get_additional_indirect_deps(self, file: MypyFile) -> set[str]:
        """The one hook that runs after a module is checked, whatever is in it."""
        self._session.finish(file)
        return set()

    def get_type_analyze_hook(self, fullname: str) -> Callable[[AnalyzeTypeContext], Type] | None:
        if self._default.is_asked_for():
            return None
        self._session.keep_up()
        # Each module's analysis begins with `str`, also if it has no annotation.
        if fullname == "builtins.str":
            erasure.make_tensor_a_class(self._session.modules)
            operators.lend_to_torch(self._session.modules)
            return self._observe if self._session.must_observe else None
        if fullname.startswith(erasure.NEVER_SIZED):
            return None
        return erasure.hook_for(self._find(fullname), self._default)

    def get_customize_class_mro_hook(self, fullname: str) -> Callable[[ClassDefContext], None] | None:
        if _is_local(fullname) or erasure.takes_sizes(self._find(fullname)):
            return generics.make_sizes_covariant
        return None

    def get_base_class_hook(self, fullname: str) -> Callable[[ClassDefContext], None] | None:
        base = self._find(fullname)
        is_module = isinstance(base, TypeInfo) and base.has_base(erasure.MODULE)
        return attributes.declare_registered if is_module else None

    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        is_undeclared = fullname.startswith(f"{erasure.MODULE}.") and self._find(fullname) is None
        return attributes.undeclared if is_undeclared else None

    def get_function_signature_hook(
        self, fullname: str
    ) -> Callable[[FunctionSigContext], FunctionLike] | None:
        if fullname.startswith(erasure.NEVER_SIZED):
            return None
        return (
            generics.call_signature
            if _is_local(fullname) or generics.has_sizes(self._find(fullname))
            else None
        )

    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        if fullname.startswith("typed_nn."):
            return erasure.erase_result
        return calls.mark_unannotated if fullname.startswith("torch.") else None

    def get_method_signature_hook(self, fullname: str) -> Callable[[MethodSigContext], FunctionLike] | None:
        if fullname.endswith(".__call__"):
            return calls.forward_signature
        if fullname.startswith(erasure.NEVER_SIZED):
            return None
        owner, _, name = fullname.rpartition(".")
        cls = self._find(owner)
        method = cls.get(name) if isinstance(cls, TypeInfo) else None
        return (
            generics.call_signature
            if _is_local(owner) or (method and generics.has_sizes(method.node))
            else None
        )

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        if fullname.endswith(".__call__"):
            cls = self._find(fullname.removesuffix(".__call__"))
            # A class inside a function cannot be looked up.
            return calls.forward_result if cls is None or calls.calls_forward(cls) else None
        if fullname.startswith(f"{erasure.CONTAINERS}Parameter"):
            return calls.mark_item
        return calls.mark_unannotated if fullname.startswith("torch.") else None

    def _find(self, fullname: str) -> SymbolNode | None:
        symbol = self.lookup_fully_qualified(fullname) if "." in fullname else None
        return symbol.node if symbol else None

    def _observe(self, ctx: AnalyzeTypeContext) -> Type:
        self._session.observe(ctx)
        return self._default.analyze(ctx, ctx.type)


def _is_local(fullname: str) -> bool:
    """What is defined inside a function cannot be looked up."""
    return "." not in fullname or "@" in fullname
