"""liblife through ctypes alone. For NumPy arrays use the package, which checks type and order."""

import ctypes

life = ctypes.CDLL("liblife.so.0")
life.life_step.argtypes = [ctypes.POINTER(ctypes.c_int), ctypes.c_int, ctypes.c_int]
life.life_strerror.restype = ctypes.c_char_p

m, n = 4, 3
board = (ctypes.c_int * (m * n))(0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0)
if status := life.life_step(board, m, n):
    raise RuntimeError(life.life_strerror(status).decode())
for row in range(m):
    print(*board[row * n : (row + 1) * n])
