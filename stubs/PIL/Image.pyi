"""An image is its mode and its size. A method that changes neither gives the image itself, so that paths join.

That is sound because a method that changes them in place only makes them unknown.
"""

import numpy as np
from _checker import image_header, is_constant, surely, unknown, unknown_size, write_image
from _files import File

_BANDS = {
    "1": "1", "L": "L", "P": "P", "I": "I", "F": "F", "I;16": "I", "LA": "LA", "PA": "PA", "RGB": "RGB",
    "HSV": "HSV", "LAB": "LAB", "YCbCr": ("Y", "Cb", "Cr"), "RGBA": "RGBA", "RGBX": "RGBX", "CMYK": "CMYK",
}
_ELEMENTS = {"1": "bool", "I": "int32", "F": "float32", "I;16": "uint16"}

def _side(value):
    return value if surely(isinstance(value, int)) else unknown_size()

def _made(mode, width=None, height=None):
    image = Image()
    image.mode, image.width, image.height = mode, _side(width), _side(height)
    return image

def _some_mode():
    return unknown("the mode of an image")

class Transpose:
    FLIP_LEFT_RIGHT, FLIP_TOP_BOTTOM, ROTATE_90, ROTATE_180, ROTATE_270, TRANSPOSE, TRANSVERSE = 0, 1, 2, 3, 4, 5, 6

FLIP_LEFT_RIGHT = 0
FLIP_TOP_BOTTOM = 1
ROTATE_90 = 2
ROTATE_180 = 3
ROTATE_270 = 4
TRANSPOSE = 5
TRANSVERSE = 6

class Image:
    def __getattr__(self, name):
        return unknown(f"no rule for `Image.{name}`")
    @property
    def __array_interface__(self):
        return unknown()
    def __enter__(self):
        return self
    def __exit__(self, *error) -> None: ...
    @property
    def size(self):
        return self.width, self.height
    def _has_mode(self):
        return is_constant(self.mode) and self.mode in _BANDS
    def _channels(self):
        return len(_BANDS[self.mode]) if self._has_mode() else unknown_size()
    def __array__(self):
        sides = _side(self.height), _side(self.width)
        if not self._has_mode():
            return np.empty((*sides, *unknown("the mode of an image")), unknown())
        return np.empty(sides if self._channels() == 1 else (*sides, self._channels()), _ELEMENTS.get(self.mode, "uint8"))
    def convert(self, mode=None, *args, **kwargs):
        if is_constant(mode) and surely(mode == self.mode):
            return self
        return _made(_some_mode() if mode is None else mode, self.width, self.height)
    def resize(self, size, *args, **kwargs):
        return _made(self.mode, size[0], size[1])
    transform = resize
    def crop(self, box=None):
        return self if box is None else _made(self.mode, box[2] - box[0], box[3] - box[1])
    def rotate(self, angle, resample=0, expand=False, *args, **kwargs):
        return self if surely(not expand) else _made(self.mode)
    def transpose(self, method):
        if surely(method in (0, 1, 3)) or surely(self.width == self.height):
            return self
        return _made(self.mode, self.height, self.width) if is_constant(method) else _made(self.mode)
    def copy(self):
        return _made(self.mode, self.width, self.height)
    def filter(self, filter):
        return self
    def point(self, lut, mode=None):
        return self if mode is None else self.convert(mode)
    def quantize(self, *args, **kwargs):
        return self.convert("P")
    def getbands(self):
        return tuple(_BANDS[self.mode]) if self._has_mode() else _some_mode()
    def getchannel(self, channel):
        return self if surely(self._channels() == 1) else self.convert("L" if self._has_mode() else _some_mode())
    def split(self):
        return tuple(self.getchannel(band) for band in self.getbands())
    def save(self, fp, *args, **kwargs):
        write_image(fp)
    def thumbnail(self, *args, **kwargs):
        self.width, self.height = unknown_size(), unknown_size()
    def putalpha(self, *args, **kwargs):
        self.mode = _some_mode()
    putpalette = putalpha
    def seek(self, *args, **kwargs):
        self.mode, self.width, self.height = _some_mode(), unknown_size(), unknown_size()
        return unknown()
    draft = seek

def open(fp, mode="r", formats=None):
    mode, width, height = image_header(fp.name if surely(isinstance(fp, File)) else fp)
    return _made(mode or _some_mode(), width, height)

def new(mode, size, color=0):
    return _made(mode, size[0], size[1])

def frombytes(mode, size, *args, **kwargs):
    return new(mode, size)

def merge(mode, bands):
    return new(mode, bands[0].size)

def blend(im1, im2, alpha):
    return im1

def fromarray(obj, mode=None):
    if not surely(isinstance(obj, np.ndarray)) or not surely(obj.ndim in (2, 3)):
        return _made(_some_mode() if mode is None else mode)
    if mode is None:
        mode = _some_mode()
        if surely(obj.ndim == 3):
            assert obj.shape[2] <= 4, f"takes [height, width, channels] with up to 4 channels, but gets {obj}"
            if is_constant(obj.shape[2]) and obj.shape[2] > 1:
                mode = ("LA", "RGB", "RGBA")[obj.shape[2] - 2]
        else:
            for element, name in ((np.uint8, "L"), (np.bool_, "1"), (np.int32, "I"), (np.float32, "F"), (np.float64, "F")):
                mode = name if surely(obj.dtype == element) else mode
    return _made(mode, obj.shape[1], obj.shape[0])
