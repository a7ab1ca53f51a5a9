from _checker import unchanged

from .._decorators import passed_over

use_kernel_forward_from_hub = passed_over
use_kernel_func_from_hub = passed_over
use_kernelized_func = passed_over
use_experts_implementation = unchanged
