"""A grid as a PNG, for notebooks."""

import struct
import zlib

import numpy as np

from . import _native

SIDE = 512


def picture(grid: _native.Grid) -> bytes:
    """The whole of a small grid, or the live part of a large one, about SIDE pixels across."""
    top, left, m, n = (0, 0, *grid.size()) if max(grid.size()) <= SIDE else grid.bounds()
    # A pixel is black if any of its cells is alive.
    shrink = max(m - 1, n - 1, 0) // SIDE + 1
    pixels = np.zeros((max(-(-m // shrink), 1), max(-(-n // shrink), 1)), np.uint8)
    band = max(1, min(shrink, 2**24 // max(n, 1)))
    for y in range(len(pixels) if m and n else 0):
        end = min((y + 1) * shrink, m)
        for row in range(y * shrink, end, band):
            cells = np.empty((min(band, end - row), n), np.uint8)
            grid.get_cells(top + row, left, cells)
            pixels[y] |= np.maximum.reduceat(cells.max(axis=0), np.arange(0, n, shrink))
    zoom = min(16, SIDE // max(pixels.shape))
    grey = np.where(pixels, 0, 240).astype(np.uint8).repeat(zoom, axis=0).repeat(zoom, axis=1)

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", grey.shape[1], grey.shape[0], 8, 0, 0, 0, 0)
    rows = zlib.compress(np.pad(grey, ((0, 0), (1, 0))).tobytes())
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + rows) + chunk(b"IEND")
