// liblife as WebAssembly: node wasm.mjs target/wasm32-unknown-unknown/release/life.wasm
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const life = instance.exports;

// Pages that we add to the memory are ours. A call that allocates may replace memory.buffer, so
// the array is made anew each time.
const [m, n] = [4, 3];
const address = life.memory.grow(1) * 65536;
const board = () => new Int32Array(life.memory.buffer, address, m * n);

board().set([0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0]);
const status = life.life_step(address, m, n);
if (status !== 0) throw new Error(`life_step failed with status ${status}`);
for (let row = 0; row < m; row++) console.log(board().subarray(row * n, (row + 1) * n).join(" "));

// A uint64_t is a BigInt. The glider ends as a block in the corner.
if (life.life_run(address, m, n, 1000n, 0) !== 0) throw new Error("life_run failed");
console.log(board().join(""));
