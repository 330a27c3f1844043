/* life_run, life_run_view and life_run_batch. */
#include "bench.h"

run_work run_work_new(const void *cells, int cell_type, int m, int n, size_t count,
                      uint64_t generations, life_options options) {
    size_t bytes = count * m * n * cell_type;
    life_view view = {memcpy(allocate(bytes), cells, bytes), cell_type, m, n, 0};
    return (run_work){view, cells, count, bytes, generations, options};
}

void run_life(void *state) {
    run_work *work = state;
    OK(life_run_batch(&work->view, work->count, 0, work->generations, &work->options));
}

void reset_life(void *state) {
    run_work *work = state;
    memcpy(work->view.cells, work->start, work->bytes);
}

static const life_options one_thread = {NULL, LIFE_EDGES_DEAD, 1};

/* Ints, since they cost most to convert. */
static void dense(int side) {
    enum { ONE, PACKED, TORUS, TWO, EIGHT, CONTENDERS };
    size_t area = (size_t)side * side;
    int *soup = random_cells(area, LIFE_CELL_INT32, SOUP);
    uint8_t *bytes = allocate(area);
    for (size_t k = 0; k < area; k++) bytes[k] = soup[k];
    packed_work packed = packed_work_new(bytes, side, side, 1000);
    run_work works[CONTENDERS];
    contender all[CONTENDERS];
    works[ONE] = run_work_new(soup, LIFE_CELL_INT32, side, side, 1, 1000, one_thread);
    for (int k = 0; k < CONTENDERS; k++) {
        works[k] = works[ONE];
        all[k] = (contender){run_life, reset_life, &works[k], 0};
    }
    all[PACKED] = (contender){run_packed, reset_packed, &packed, 0};
    works[TORUS].options.edges = LIFE_EDGES_TORUS;
    works[TWO].options.threads = 0;
    works[EIGHT].options.threads = 8;
    race(all, CONTENDERS, 1.5);

    /* packed_step rounds the width up to whole words, so only then is its board the same. */
    const int *result = works[ONE].view.cells;
    for (size_t k = 0; side % 64 == 0 && k < area; k++)
        require(result[k] == packed_cell(&packed, k / side, k % side), "life_run's result");

    char name[80];
    snprintf(name, sizeof name, "life_run, %d x %d, 1,000 generations", side, side);
    report(name, all[ONE].seconds, "packed_step", all[PACKED].seconds, AT_LEAST, 2.4);
    report("  on a torus", all[TORUS].seconds, "dead edges", all[ONE].seconds, AT_MOST, 1.1);
    report("  default threads", all[TWO].seconds, "one thread", all[ONE].seconds, AT_LEAST,
           side >= 4096 ? 1.7 : 0.95 /* a tie, give or take noise */);
    if (side >= 4096)
        report("  eight threads", all[EIGHT].seconds, "default threads", all[TWO].seconds, AT_MOST,
               1.2);
    packed_work_free(&packed);
    free(works[ONE].view.cells);
    free(bytes);
    free(soup);
}

static void other_rule(const char *rule) {
    enum { SIDE = 2048 };
    uint8_t *soup = random_cells(SIDE * SIDE, LIFE_CELL_INT8, SOUP);
    packed_work packed = packed_work_new(soup, SIDE, SIDE, 1000);
    run_work work = run_work_new(soup, LIFE_CELL_INT8, SIDE, SIDE, 1, 1000, one_thread);
    work.options.rule = rule;
    contender all[] = {{run_life, reset_life, &work, 0}, {run_packed, reset_packed, &packed, 0}};
    race(all, 2, 0.5);
    char name[80];
    snprintf(name, sizeof name, "%s, 2048 x 2048, 1,000 generations", rule);
    report(name, all[0].seconds, "packed_step", all[1].seconds, AT_LEAST, 1);
    packed_work_free(&packed);
    free(work.view.cells);
    free(soup);
}

static void run_ints(void *state) {
    int_work *work = state;
    life_run(work->cells, work->m, work->n, work->generations, NULL);
}

static void small_board(void) {
    int *soup = random_cells(50 * 50, LIFE_CELL_INT32, SOUP);
    run_work work = run_work_new(soup, LIFE_CELL_INT32, 50, 50, 1, 200, one_thread);
    int_work rolling = int_work_new(soup, 50, 50, 200);
    run_life(&work);
    run_rolling(&rolling);
    require(!memcmp(work.view.cells, rolling.cells, work.bytes), "the small board's result");
    contender all[] = {{run_life, reset_life, &work, 0}, {run_rolling, NULL, &rolling, 0}};
    race(all, 2, 0.3);
    report("life_run, 50 x 50, 200 generations", all[0].seconds, "rolling_step", all[1].seconds,
           AT_LEAST, 25);
    int_work_free(&rolling);
    free(work.view.cells);
    free(soup);
}

static void one_generation_of_ints(int side) {
    int *soup = random_cells((size_t)side * side, LIFE_CELL_INT32, SOUP);
    int_work work = int_work_new(soup, side, side, 1);
    contender all[] = {{run_ints, NULL, &work, 0}, {run_life_step, NULL, &work, 0}};
    race(all, 2, 0.3);
    char name[80];
    snprintf(name, sizeof name, "life_run, %d x %d, one generation", side, side);
    /* Both run the same kernel, so this can only be a tie: the 5% is for noise. */
    report(name, all[0].seconds, "life_step", all[1].seconds, AT_MOST, 1.05);
    int_work_free(&work);
    free(soup);
}

static void bytes_against_floor(const char *name, int side, size_t count, int generations,
                                int edges, double target) {
    uint8_t *soup = random_cells(count * side * side, LIFE_CELL_INT8, SOUP);
    run_work work = run_work_new(soup, LIFE_CELL_INT8, side, side, count, generations, one_thread);
    work.options.edges = edges;
    floor_work traffic = {work.view.cells, work.bytes};
    contender all[] = {{run_life, NULL, &work, 0}, {run_floor, NULL, &traffic, 0}};
    race(all, 2, 0.5);
    report(name, all[0].seconds, "memory_floor", all[1].seconds, AT_MOST, target);
    free(work.view.cells);
    free(soup);
}

void bench_run(void) {
    static const int sides[] = {1024, 1100, 2531, 4096, 7001, 16384};
    for (size_t k = 0; k < sizeof sides / sizeof *sides; k++) dense(sides[k]);
    static const char *const rules[] = {"B36/S23", "B3678/S34678", "B1357/S02468", "B0147/S258"};
    for (size_t k = 0; k < sizeof rules / sizeof *rules; k++) other_rule(rules[k]);
    small_board();
    bytes_against_floor("1000 x 1000 bytes, one generation", 1000, 1, 1, LIFE_EDGES_DEAD, 1.7);
    one_generation_of_ints(50);
    one_generation_of_ints(1000);
    bytes_against_floor("50,000 byte tori of 25 x 25, 5 generations", 25, 50000, 5,
                        LIFE_EDGES_TORUS, 2.5);
}
