"""A grid as a PNG."""

import struct
import zlib

import numpy as np

from . import _native
from ._places import whole

SIDE = 512


def picture(grid: _native.Grid) -> bytes:
    """The whole of a small grid, or the live part of a large one, up to SIDE pixels across."""
    everything = whole(grid)
    top, left, m, n = everything if max(everything[2:]) <= SIDE else grid.extent()
    shift = (max(m - 1, n - 1, 0) // SIDE).bit_length()
    pixels = np.zeros([max(-(-side >> shift), 1) for side in (m, n)], np.uint8)
    if shift:
        grid.render(top, left, shift, pixels)
        pixels = pixels.clip(max=1)
    elif m and n:
        grid.get_cells(top, left, pixels)
    # A pixel is black if any of its cells is not dead. Up close, dying cells are grey.
    zoom = min(16, SIDE // max(pixels.shape))
    grey = np.array([240, 0, 160], np.uint8)[pixels.clip(max=2)].repeat(zoom, 0).repeat(zoom, 1)

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", grey.shape[1], grey.shape[0], 8, 0, 0, 0, 0)
    rows = zlib.compress(np.pad(grey, ((0, 0), (1, 0))).tobytes())
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND")
