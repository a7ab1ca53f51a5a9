from PIL.Image import _made

def _same_shape(image, *args, **kwargs):
    return image
autocontrast = _same_shape
equalize = _same_shape
flip = _same_shape
invert = _same_shape
mirror = _same_shape
posterize = _same_shape
solarize = _same_shape

def grayscale(image):
    return image.convert("L")
def fit(image, size, *args, **kwargs):
    return _made(image.mode, size[0], size[1])
pad = fit
def contain(image, *args, **kwargs):
    return _made(image.mode)
cover = contain
crop = contain
expand = contain
scale = contain
def exif_transpose(image, *, in_place=False):
    return image.thumbnail() if in_place else _made(image.mode)
