from .._decorators import passed_over

force_accelerate_hooks = passed_over
