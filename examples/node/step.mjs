// liblife through koffi: npm install koffi && node step.mjs
import koffi from "koffi";

const life = koffi.load("liblife.so.0");
const step = life.func("int life_step(_Inout_ int *board, int m, int n)");
const strerror = life.func("const char *life_strerror(int status)");

const [m, n] = [4, 3];
const board = Int32Array.of(0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0);
const status = step(board, m, n);
if (status !== 0) throw new Error(strerror(status));
for (let row = 0; row < m; row++) console.log(board.subarray(row * n, (row + 1) * n).join(" "));
