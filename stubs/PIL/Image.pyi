"""An image is its mode and its size. A method that changes neither gives the image itself, so that paths join.

That is sound because a method that changes them in place only makes them unknown.
"""

import numpy as np
from _checker import is_constant, surely, unknown, unknown_size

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

class Image:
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
