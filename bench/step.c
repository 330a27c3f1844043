/* life_step. */
#include "bench.h"

#include <math.h>

/* A random board, on which life_step has been checked against rolling_step. */
static int_work checked_board(int m, int n) {
    int *cells = random_cells((size_t)m * n, LIFE_CELL_INT32, SOUP);
    int_work work = int_work_new(cells, m, n, 1);
    run_rolling(&work);
    OK(life_step(cells, m, n));
    require(!memcmp(cells, work.cells, (size_t)m * n * sizeof(int)), "life_step's result");
    free(cells);
    return work;
}

static void small_shapes(void) {
    double ours = 0, rolling = 0, worst_ours = 0, worst_textbook = 1;
    char worst[64] = "";
    for (int m = 1; m <= 50; m++)
        for (int n = 1; n <= 50; n++) {
            int_work work = checked_board(m, n);
            contender all[] = {{run_life_step, NULL, &work, 0},
                               {run_rolling, NULL, &work, 0},
                               {run_textbook, NULL, &work, 0}};
            race(all, 3, 0.001);
            ours += log(all[0].seconds) / 2500;
            rolling += log(all[1].seconds) / 2500;
            if (m >= 3 && n >= 3 && all[0].seconds / all[2].seconds > worst_ours / worst_textbook) {
                worst_ours = all[0].seconds;
                worst_textbook = all[2].seconds;
                snprintf(worst, sizeof worst, "life_step, worst shape from 3 x 3 (%d x %d)", m, n);
            }
            int_work_free(&work);
        }
    report("life_step, 2,500 shapes, geometric mean", exp(ours), "rolling_step", exp(rolling),
           AT_LEAST, 4);
    report(worst, worst_ours, "textbook_step", worst_textbook, AT_LEAST, 1);
}

static void against_floor(int side, double target) {
    int_work work = checked_board(side, side);
    floor_work traffic = {work.cells, (size_t)side * side * sizeof(int)};
    contender all[] = {{run_life_step, NULL, &work, 0}, {run_floor, NULL, &traffic, 0}};
    char name[64];
    race(all, 2, 0.5);
    snprintf(name, sizeof name, "life_step, %d x %d", side, side);
    report(name, all[0].seconds, "memory_floor", all[1].seconds, AT_MOST, target);
    int_work_free(&work);
}

static void run_rows(void *rows) { OK(life_step_rows(rows, 50, 50)); }

void bench_step(void) {
    int_work home = checked_board(50, 50);
    int *rows[50];
    for (int row = 0; row < 50; row++) rows[row] = random_cells(50, LIFE_CELL_INT32, SOUP);
    contender all[] = {
        {run_life_step, NULL, &home, 0}, {run_rows, NULL, rows, 0}, {run_rolling, NULL, &home, 0}};
    race(all, 3, 0.5);
    report("life_step, 50 x 50", all[0].seconds, "rolling_step", all[2].seconds, AT_LEAST, 3.3);
    report("life_step_rows, 50 x 50", all[1].seconds, "rolling_step", all[2].seconds, AT_LEAST, 2);
    for (int row = 0; row < 50; row++) free(rows[row]);
    int_work_free(&home);
    small_shapes();
    static const int in_cache[] = {256, 333, 512, 1000, 1024, 1501, 2048};
    for (size_t k = 0; k < sizeof in_cache / sizeof *in_cache; k++) against_floor(in_cache[k], 1.4);
    against_floor(7001, 1.1);
    against_floor(8192, 1.1);
}
