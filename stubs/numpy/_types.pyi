from typed_nn import rules

bool = rules.promotion.named("bool")
int8 = rules.promotion.named("int8")
int16 = rules.promotion.named("int16")
int32 = rules.promotion.named("int32")
int64 = rules.promotion.named("int64")
uint8 = rules.promotion.named("uint8")
uint16 = rules.promotion.named("uint16")
uint32 = rules.promotion.named("uint32")
uint64 = rules.promotion.named("uint64")
float16 = rules.promotion.named("float16")
float32 = rules.promotion.named("float32")
float64 = rules.promotion.named("float64")
complex64 = rules.promotion.named("complex64")
complex128 = rules.promotion.named("complex128")
bool_ = rules.promotion.named("bool")
byte = rules.promotion.named("int8")
ubyte = rules.promotion.named("uint8")
short = rules.promotion.named("int16")
intc = rules.promotion.named("int32")
int_ = rules.promotion.named("int64")
intp = rules.promotion.named("int64")
longlong = rules.promotion.named("int64")
half = rules.promotion.named("float16")
single = rules.promotion.named("float32")
double = rules.promotion.named("float64")
csingle = rules.promotion.named("complex64")
cdouble = rules.promotion.named("complex128")
newaxis = None
pi = 3.141592653589793
e = 2.718281828459045
inf = 1e999
nan = inf - inf

def dtype(dtype: Any) -> rules.numpy.arrays.named_dtype: ...
def _cast(input: Any, dtype: Any) -> rules.numpy.arrays.astype: ...
