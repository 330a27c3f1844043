"""Films a pattern, zooming out as it grows: gif.py PATTERN RESULT.gif. It needs Pillow."""

import sys

import liblife
import numpy as np
from PIL import Image

HEIGHT, WIDTH, FRAMES = 180, 400, 90

grid = liblife.Grid.load(sys.argv[1])
frames, shift = [], 0
for _ in range(FRAMES):
    row, column, m, n = grid.bounds
    while m >> shift > HEIGHT or n >> shift > WIDTH:
        shift += 1
    top, left = row + (m - (HEIGHT << shift)) // 2, column + (n - (WIDTH << shift)) // 2
    cells = grid.render((top, left, HEIGHT, WIDTH), shift)
    frames.append(Image.fromarray(np.kron(cells == 0, np.ones((2, 2), bool))))
    grid.run(4 + grid.generation // 16)
frames[0].save(sys.argv[2], save_all=True, append_images=frames[1:], duration=80, loop=0)
