"""The mode and the size of an image file, as Pillow reads them from its header."""

from __future__ import annotations

import struct
from contextlib import suppress
from typing import TypeAlias

from typed_nn.checker.evaluator.registry import native
from typed_nn.checker.library.outside import asking, disk, paths
from typed_nn.checker.state.run import Run
from typed_nn.checker.values.objects import Value

# Mode, width and height. The mode is None where the header alone does not settle it.
Header: TypeAlias = tuple[str | None, int, int]

# Most headers are short, but in a JPEG file metadata and a thumbnail may come before the size.
_BYTES_TRIED = (1 << 10, 1 << 17)
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def _png(data: bytes) -> Header:
    width, height, bits, colour = struct.unpack_from(">IIBB", data, 16)
    modes = {0: "1" if bits == 1 else "L", 2: "RGB", 3: "P", 4: "LA", 6: "RGBA"}
    return modes.get(colour) if bits <= 8 else None, width, height


def _jpeg(data: bytes) -> Header | None:
    at = 2
    while True:
        start, marker, length = struct.unpack_from(">BBH", data, at)
        if start != 0xFF:
            return None
        if marker in _JPEG_FRAMES:
            height, width, channels = struct.unpack_from(">HHB", data, at + 5)
            return {1: "L", 3: "RGB", 4: "CMYK"}.get(channels), width, height
        at += 1 if marker == 0xFF else 2 + length


def _gif(data: bytes) -> Header:
    width, height, flags = struct.unpack_from("<HHB", data, 6)
    greys = bytes(level for level in range(2 << (flags & 7)) for _ in range(3))
    return None if flags < 0x80 else "L" if data.startswith(greys, 13) else "P", width, height


def _bmp(data: bytes) -> Header | None:
    length, width, height, _, bits, compression = struct.unpack_from("<IiiHHI", data, 14)
    return ("RGB" if bits >= 16 and not compression else None, width, abs(height)) if length >= 40 else None


_FORMATS = {b"\x89PNG": _png, b"\xff\xd8": _jpeg, b"GIF8": _gif, b"BM": _bmp}


def _header(run: Run, path: str) -> Header | None:
    for count in _BYTES_TRIED:
        data = disk.head(run, path, count) or b""
        with suppress(struct.error):
            return next((read(data) for start, read in _FORMATS.items() if data.startswith(start)), None)
    return None


@native("_checker.image_header")
def _image_header(run: Run, name: Value) -> Value:
    path = disk.locate(run, name)
    header = _header(run, path) if path else None
    if not header or min(header[1:]) <= 0:
        run.diagnostics.gaps += 1
        return None, None, None
    mode, width, height = header
    return (
        mode,
        asking.set_as(run, width, "the width of the image in the file"),
        asking.set_as(run, height, "the height of the image in the file"),
    )


@native("_checker.write_image")
def _write_image(run: Run, name: Value) -> None:
    """An image of unknown name is taken to replace no checkpoint or config."""
    if paths.text_of(run, name) is not None:
        disk.write(run, name)
