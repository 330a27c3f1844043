/* life_grid: long runs, and one generation a call. */
#include "bench.h"

/* Each run gets a new grid, so that it has learned nothing and has touched no memory. */
typedef struct {
    life_grid *grid;
    life_view start;
    int m, n, row, column;
    uint64_t calls, generations;
} grid_work;

static void reset_grid(void *state) {
    grid_work *work = state;
    life_options options = {NULL, LIFE_EDGES_DEAD, 1};
    life_grid_free(work->grid);
    OK(life_grid_new(work->m, work->n, &options, &work->grid));
    OK(life_grid_set_cells(work->grid, work->row, work->column, &work->start));
}

static void run_grid(void *state) {
    grid_work *work = state;
    for (uint64_t call = 0; call < work->calls; call++)
        OK(life_grid_run(work->grid, work->generations));
}

static void soup(const char *name, int side, uint64_t calls, uint64_t generations, double target) {
    uint8_t *cells = random_cells((size_t)side * side, LIFE_CELL_INT8, SOUP);
    grid_work work = {NULL,       {cells, LIFE_CELL_INT8, side, side, 0}, side, side, 0, 0, calls,
                      generations};
    packed_work packed = packed_work_new(cells, side, side, calls * generations);
    contender all[] = {{run_grid, reset_grid, &work, 0}, {run_packed, reset_packed, &packed, 0}};
    race(all, 2, 1);
    OK(life_grid_get_cells(work.grid, 0, 0, &work.start));
    for (size_t k = 0; k < (size_t)side * side; k++)
        require(cells[k] == packed_cell(&packed, k / side, k % side), name);
    report(name, all[0].seconds, "packed_step", all[1].seconds, AT_LEAST, target);
    life_grid_free(work.grid);
    packed_work_free(&packed);
    free(cells);
}

static void acorn(void) {
    enum { M = 2497, N = 2325, ROW = 1247, COLUMN = 1123, GENERATIONS = 5206 };
    uint8_t seed[3][7] = {{0, 1, 0, 0, 0, 0, 0}, {0, 0, 0, 1, 0, 0, 0}, {1, 1, 0, 0, 1, 1, 1}};
    uint8_t *cells = allocate(M * N);
    for (int row = 0; row < 3; row++) memcpy(cells + (ROW + row) * N + COLUMN, seed[row], 7);
    life_view view = {seed, LIFE_CELL_INT8, 3, 7, 0};
    grid_work tight = {NULL, view, M, N, ROW, COLUMN, 1, GENERATIONS};
    grid_work vast = {NULL, view, 100000, 100000, 50000, 50000, 1, GENERATIONS};
    packed_work packed = packed_work_new(cells, M, N, GENERATIONS);
    contender all[] = {{run_grid, reset_grid, &tight, 0},
                       {run_grid, reset_grid, &vast, 0},
                       {run_packed, reset_packed, &packed, 0}};
    race(all, 3, 4);
    for (int k = 0; k < 2; k++) {
        life_grid *grid = ((grid_work *)all[k].state)->grid;
        uint64_t population;
        OK(life_grid_population(grid, &population));
        require(population == 633, "the acorn's population");
        life_grid_free(grid);
    }
    report("Acorn, 2497 x 2325, 5,206 generations", all[0].seconds, "packed_step", all[2].seconds,
           UNTARGETED, 0);
    report("  on 100,000 x 100,000", all[1].seconds, "2497 x 2325", all[0].seconds, AT_MOST, 1.5);
    packed_work_free(&packed);
    free(cells);
}

static void far_future(void) {
    double slowest = 0;
    for (int trial = 0; trial < 100; trial++) {
        uint8_t *cells = random_cells(50 * 50, LIFE_CELL_INT8, SOUP);
        grid_work work = {
            NULL, {cells, LIFE_CELL_INT8, 50, 50, 0}, 50, 50, 0, 0, 1, 1000000000000000000};
        contender one = {run_grid, reset_grid, &work, 0};
        race(&one, 1, 0);
        if (one.seconds > slowest) slowest = one.seconds;
        life_grid_free(work.grid);
        free(cells);
    }
    report("50 x 50 soup, 10^18 generations, worst of 100", slowest, "the limit", 0.01, AT_MOST, 1);
}

void bench_grid(void) {
    soup("Soup, 2048 x 2048, 20,000 generations", 2048, 1, 20000, 6);
    acorn();
    far_future();
    soup("Soup, 1024 x 1024, 100 calls of one generation", 1024, 100, 1, 2);
    soup("Soup, 4096 x 4096, 100 calls of one generation", 4096, 100, 1, 2);
}
