"""The liblife package: arrays in place, then a grid."""

import liblife
import numpy as np

board = np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]])
liblife.step(board)
for row in board:
    print(*row)

grid = liblife.Grid.parse("bo$2bo$3o!", shape=(6, 10))
grid.edges = "torus"
print(grid.settle())
