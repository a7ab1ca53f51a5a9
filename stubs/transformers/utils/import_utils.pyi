from .._decorators import passed_over

requires = passed_over

def _LazyModule(*args, **kwargs) -> None: ...
def define_import_structure(module_path, prefix=None):
    return {frozenset(): {}}
def requires_backends(obj, backends) -> None: ...
def torch_compilable_check(cond, msg, error_type=ValueError):
    if isinstance(cond, bool):
        assert cond, msg if isinstance(msg, str) else "gets inputs that do not fit each other"
def is_torch_available():
    return True
def is_tracing(tensor=None):
    return False
is_torchdynamo_compiling = is_tracing
is_torchdynamo_exporting = is_tracing
