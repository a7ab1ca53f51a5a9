from typed_nn import rules

def interpolate(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: Any = "nearest",
    align_corners: Any = None,
    recompute_scale_factor: Any = None,
    antialias: Any = False,
) -> rules.torch.nn.resampling.interpolate: ...
def upsample(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: Any = "nearest",
    align_corners: Any = None,
) -> rules.torch.nn.resampling.interpolate: ...
def upsample_nearest(
    input: Tensor, size: Any = None, scale_factor: Any = None
) -> rules.torch.nn.resampling.interpolate: ...
def upsample_bilinear(
    input: Tensor, size: Any = None, scale_factor: Any = None
) -> rules.torch.nn.resampling.interpolate(mode="bilinear"): ...
def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: Any = "bilinear",
    padding_mode: Any = "zeros",
    align_corners: Any = None,
) -> rules.torch.nn.resampling.grid_sample: ...
def affine_grid(theta: Tensor, size: Sizes, align_corners: Any = None) -> rules.torch.nn.resampling.affine_grid: ...
def pixel_shuffle(input: Tensor, upscale_factor: Size) -> rules.torch.nn.resampling.pixel_shuffle: ...
def pixel_unshuffle(input: Tensor, downscale_factor: Size) -> rules.torch.nn.resampling.pixel_unshuffle: ...
def channel_shuffle(input: Tensor, groups: Size) -> rules.torch.nn.resampling.channel_shuffle: ...
def native_channel_shuffle(input: Tensor, groups: Size) -> rules.torch.nn.resampling.channel_shuffle: ...
