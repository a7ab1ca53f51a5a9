"""The element types."""

from typed_nn import rules

bool = rules.promotion.named("bool")
uint8 = rules.promotion.named("uint8")
uint16 = rules.promotion.named("uint16")
uint32 = rules.promotion.named("uint32")
uint64 = rules.promotion.named("uint64")
int8 = rules.promotion.named("int8")
int16 = rules.promotion.named("int16")
int32 = rules.promotion.named("int32")
int64 = rules.promotion.named("int64")
float16 = rules.promotion.named("float16")
bfloat16 = rules.promotion.named("bfloat16")
float32 = rules.promotion.named("float32")
float64 = rules.promotion.named("float64")
complex32 = rules.promotion.named("complex32")
complex64 = rules.promotion.named("complex64")
complex128 = rules.promotion.named("complex128")
short = rules.promotion.named("int16")
int = rules.promotion.named("int32")
long = rules.promotion.named("int64")
half = rules.promotion.named("float16")
float = rules.promotion.named("float32")
double = rules.promotion.named("float64")
chalf = rules.promotion.named("complex32")
cfloat = rules.promotion.named("complex64")
cdouble = rules.promotion.named("complex128")

def finfo(type: Any = None) -> rules.torch.conversion.float_limits: ...
def iinfo(type: Any) -> rules.torch.conversion.integer_limits: ...
