/* Every threaded path, for ThreadSanitizer to watch. Each must agree with one thread. */
#include "support.h"

static void compare(int m, int n, size_t count, uint64_t generations, int edges) {
    size_t bytes = count * m * n;
    life_view alone = {zeroes(bytes), LIFE_CELL_INT8, m, n, 0}, together = alone;
    fill_soup(alone.cells, bytes, LIFE_CELL_INT8, 1);
    together.cells = memcpy(zeroes(bytes), alone.cells, bytes);
    OK(life_run_batch(&alone, count, 0, generations, &(life_options){NULL, edges, 1}));
    OK(life_run_batch(&together, count, 0, generations, &(life_options){NULL, edges, 0}));
    CHECK(!memcmp(alone.cells, together.cells, bytes));
    free(alone.cells);
    free(together.cells);
}

int main(void) {
    compare(3001, 4500, 1, 60, LIFE_EDGES_TORUS);
    compare(7500, 7300, 1, 33, LIFE_EDGES_TORUS);
    compare(300, 70001, 1, 12, LIFE_EDGES_DEAD);
    compare(9, 2000000, 1, 60, LIFE_EDGES_TORUS);
    compare(2000000, 9, 1, 60, LIFE_EDGES_TORUS);
    compare(25, 25, 30000, 5, LIFE_EDGES_TORUS);
    compare(70, 90, 3000, 20, LIFE_EDGES_DEAD);
    compare(270, 290, 300, 20, LIFE_EDGES_DEAD);
    puts("no race was seen");
    return 0;
}
