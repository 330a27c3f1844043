/* Boards in the caller's memory, one or many. */
#include "bench.h"

#include <pthread.h>

/* life_run_batch on a copy of `start`. The caller frees view.cells. */
typedef struct {
    life_view view;
    const void *start;
    size_t count, bytes;
    uint64_t generations, *numbers;
    life_options options;
} run_work;

static run_work run_work_new(const void *cells, int cell_type, int m, int n, size_t count,
                             uint64_t generations, life_options options) {
    size_t bytes = count * m * n * cell_type;
    life_view view = {memcpy(allocate(bytes), cells, bytes), cell_type, m, n, 0};
    return (run_work){view, cells, count, bytes, generations, NULL, options};
}

static void run_life(void *state) {
    run_work *work = state;
    OK(life_run_batch(&work->view, work->count, 0, work->generations, &work->options));
}

static void reset_life(void *state) {
    run_work *work = state;
    memcpy(work->view.cells, work->start, work->bytes);
}

static const life_options one_thread = {NULL, LIFE_EDGES_DEAD, 1};

/* Ints, since they cost most to convert. */
static void dense(int side) {
    enum { ONE, PACKED, TORUS, TWO, CONTENDERS };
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
    packed_work_free(&packed);
    free(works[ONE].view.cells);
    free(bytes);
    free(soup);
}

enum { HOST_THREADS = 16 };

static void *run_on_thread(void *work) { return run_life(work), NULL; }

static void run_all_at_once(void *state) {
    pthread_t threads[HOST_THREADS];
    for (int k = 0; k < HOST_THREADS; k++)
        require(!pthread_create(&threads[k], NULL, run_on_thread, (run_work *)state + k),
                "starting a thread");
    for (int k = 0; k < HOST_THREADS; k++) pthread_join(threads[k], NULL);
}

static void reset_all(void *state) {
    for (int k = 0; k < HOST_THREADS; k++) reset_life((run_work *)state + k);
}

static void busy_host(void) {
    uint8_t *soup = random_cells(2600 * 2600, LIFE_CELL_INT8, SOUP);
    run_work alone[HOST_THREADS], usual[HOST_THREADS];
    for (int k = 0; k < HOST_THREADS; k++) {
        usual[k] = alone[k] = run_work_new(soup, LIFE_CELL_INT8, 2600, 2600, 1, 500, one_thread);
        usual[k].options.threads = 0;
    }
    contender all[] = {{run_all_at_once, reset_all, usual, 0},
                       {run_all_at_once, reset_all, alone, 0}};
    race(all, 2, 3);
    report("16 host threads on 2600 x 2600, default threads", all[0].seconds, "one thread each",
           all[1].seconds, AT_LEAST, 0.9);
    for (int k = 0; k < HOST_THREADS; k++) free(alone[k].view.cells);
    free(soup);
}

/* `rule` on a soup, beside another rule or, if that is NULL, packed_step. */
static void other_rule(const char *rule, const char *other, double target) {
    enum { SIDE = 2048 };
    uint8_t *soup = random_cells(SIDE * SIDE, LIFE_CELL_INT8, SOUP);
    packed_work packed = packed_work_new(soup, SIDE, SIDE, 1000);
    run_work work = run_work_new(soup, LIFE_CELL_INT8, SIDE, SIDE, 1, 1000, one_thread),
             rival = work;
    work.options.rule = rule, rival.options.rule = other;
    contender all[] = {{run_life, reset_life, &work, 0}, {run_packed, reset_packed, &packed, 0}};
    if (other) all[1] = (contender){run_life, reset_life, &rival, 0};
    race(all, 2, 0.5);
    char name[80];
    snprintf(name, sizeof name, "%s, 2048 x 2048, 1,000 generations", rule);
    report(name, all[0].seconds, other ? other : "packed_step", all[1].seconds,
           other ? AT_MOST : AT_LEAST, target);
    packed_work_free(&packed);
    free(work.view.cells);
    free(soup);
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

static void run_each(void *state) {
    run_work *work = state;
    OK(life_run_each(&work->view, work->count, 0, work->numbers, &work->options));
}

static void run_traced(void *state) {
    run_work *work = state;
    OK(life_trace_batch(&work->view, work->count, 0, work->generations, work->numbers,
                        &work->options));
}

static void data_set(int generations) {
    enum { BOARDS = 50000, SIDE = 25 };
    uint8_t *soup = random_cells(BOARDS * SIDE * SIDE, LIFE_CELL_INT8, SOUP);
    run_work each = run_work_new(soup, LIFE_CELL_INT8, SIDE, SIDE, BOARDS, generations, one_thread),
             traced = each;
    each.numbers = allocate(BOARDS * sizeof(uint64_t));
    traced.numbers = allocate(BOARDS * (generations + 1) * sizeof(uint64_t));
    for (int k = 0; k < BOARDS; k++) each.numbers[k] = 1 + next_random() % generations;
    contender all[] = {{run_each, reset_life, &each, 0},
                       {run_traced, reset_life, &traced, 0},
                       {run_life, reset_life, &each, 0}};
    race(all, 3, 1);
    char name[80];
    snprintf(name, sizeof name, "50,000 boards, 1 to %d generations each", generations);
    report(name, all[0].seconds, "the most for all", all[2].seconds, AT_MOST, 1.3);
    report("  all traced", all[1].seconds, "the run", all[2].seconds, AT_MOST, 2);
    free(traced.numbers);
    free(each.numbers);
    free(each.view.cells);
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
    busy_host();
    static const char *const rules[] = {"B36/S23", "B3678/S34678", "B1357/S02468", "B0147/S258"};
    for (size_t k = 0; k < sizeof rules / sizeof *rules; k++) other_rule(rules[k], NULL, 1);
    other_rule("B245/S3H", "B1357/S02468", 1.02 /* a tie, give or take noise */);
    other_rule("B13/S012V", "B1357/S02468", 1.02);
    other_rule("/2/3", "B2/S", 2);
    other_rule("345/2/4", "B2/S345", 2);
    other_rule("345/2/256", "345/2/4", 3);
    small_board();
    bytes_against_floor("1000 x 1000 bytes, one generation", 1000, 1, 1, LIFE_EDGES_DEAD, 1.7);
    bytes_against_floor("50,000 byte tori of 25 x 25, 5 generations", 25, 50000, 5,
                        LIFE_EDGES_TORUS, 2.5);
    data_set(5);
    data_set(100);
}
