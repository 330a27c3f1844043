/* Random cases that nothing was tuned to, ranked by their ratio to the best baseline.
 *
 * A run's baseline is the faster of rolling_step and packed_step, each on the very same cells: the
 * one written for their type, the other with plain loops to pack and unpack them. Both check
 * nothing, and play B3/S23 with dead edges whatever the case asks for. Reading and writing a grid
 * are compared with those same loops, and counting with a loop of popcounts. SEED, CASES and
 * MOST_CELLS in the environment change the sample. */
#include "bench.h"

#include <math.h>

#define PICK(...)                                                                                  \
    ((const double[]){                                                                             \
        __VA_ARGS__})[next_random() % (sizeof((const double[]){__VA_ARGS__}) / sizeof(double))]

typedef struct {
    char name[112];
    const char *baseline;
    double ours, theirs;
} outcome;

static outcome *outcomes;
static size_t recorded;

typedef struct {
    run_work life;
    packed_work packed;
    void *scratch;
    int steps;
    uint8_t *bytes;
    life_grid *grid;
} sweep_case;

/* life_grid_set_cells must check every cell before it changes one, so this does too. */
static void pack(void *state) {
    sweep_case *work = state;
    const life_view *view = &work->life.view;
    uint8_t seen = 0;
    size_t row_bytes = (size_t)view->n * view->cell_type;
    for (int row = 0; row < view->m; row++)
        for (size_t k = 0; k < row_bytes; k++)
            seen |= ((uint8_t *)view->cells)[row * view->row_stride + k];
    volatile uint8_t kept = seen;
    (void)kept;
    packed_convert(&work->packed, &work->life.view, 1);
}

static void unpack(void *state) {
    sweep_case *work = state;
    packed_convert(&work->packed, &work->life.view, 0);
}

static life_view board_of(const sweep_case *work, size_t index) {
    life_view board = work->life.view;
    board.cells = (char *)board.cells + index * board.m * board.row_stride;
    return board;
}

static void convert_all(void *state) {
    sweep_case *work = state;
    for (size_t k = 0; k < work->life.count; k++) {
        life_view board = board_of(work, k);
        packed_convert(&work->packed, &board, 1);
        packed_convert(&work->packed, &board, 0);
    }
}

static void roll_all(void *state) {
    sweep_case *work = state;
    for (size_t k = 0; k < work->life.count; k++) {
        life_view board = board_of(work, k);
        rolling_view(&board, work->steps, work->scratch);
    }
}

static void count_words(void *state) {
    const packed_work *work = &((sweep_case *)state)->packed;
    uint64_t count = 0;
    for (size_t k = 0; k < (work->m + 2) * (work->words + 2); k++)
        count += __builtin_popcountll(work->now[k]);
    volatile uint64_t kept = count;
    (void)kept;
}

static void set_cells(void *state) {
    sweep_case *work = state;
    OK(life_grid_set_cells(work->grid, 0, 0, &work->life.view));
}

static void get_cells(void *state) {
    sweep_case *work = state;
    OK(life_grid_get_cells(work->grid, 0, 0, &work->life.view));
}

static void count_cells(void *state) {
    uint64_t population;
    OK(life_grid_population(((sweep_case *)state)->grid, &population));
}

static void record(const char *call, const char *board, double ours, const char *baseline,
                   double theirs) {
    outcome *next = &outcomes[recorded++];
    *next = (outcome){"", baseline, ours, theirs};
    snprintf(next->name, sizeof next->name, "%s %s", call, board);
}

static void duel(const char *call, const char *board, void (*ours)(void *), const char *baseline,
                 void (*theirs)(void *), sweep_case *work) {
    contender both[] = {{ours, NULL, work, 0}, {theirs, NULL, work, 0}};
    race(both, 2, 0.004);
    record(call, board, both[0].seconds, baseline, both[1].seconds);
}

static double up_to(double most) {
    return floor(exp(log(most + 1) * (next_random() >> 11) / 0x1p53));
}

static void one_case(double most_cells) {
    double area = up_to(most_cells), across = up_to(sqrt(area));
    int m = PICK(across, area / across, sqrt(area)), n = area / m, type = PICK(1, 2, 4, 8);
    size_t count = PICK(1, 1, 1, up_to(fmin(1e6, most_cells / area)));
    int generations = PICK(1, 2, 3, 10, 1000), power = 64;
    while (power < n * type) power *= 2;
    size_t stride = PICK(n * type, n * type, (n + 3) * type, power);
    if (count * m * stride > 2 * most_cells * type + 4096) stride = (size_t)n * type;
    double density = PICK(SOUP, SOUP, SOUP, 0, 0.01, 1);
    const char *rule = (const char *[]){NULL, NULL, "B36/S23", "B0147/S258"}[next_random() % 4];
    life_options options = {rule, PICK(LIFE_EDGES_DEAD, LIFE_EDGES_TORUS), 1};

    int pitch = stride / type;
    void *start = random_cells(count * m * pitch, type, density);
    sweep_case work = {.life = run_work_new(start, type, m, pitch, count, generations, options),
                       .bytes = random_cells((size_t)m * n, LIFE_CELL_INT8, density)};
    work.life.view.n = n, work.life.view.row_stride = stride;
    /* The baselines' time does not depend on the cells, so ten steps will do. */
    int steps = work.steps = fmin(generations, 10);
    work.scratch = allocate((2 * (size_t)n + 18) * type);
    work.packed = packed_work_new(work.bytes, m, n, steps);
    OK(life_grid_new(m, n, &options, &work.grid));

    /* Only a long run's time depends on the cells. */
    contender runs[] = {{run_life, generations > 10 ? reset_life : NULL, &work.life, 0},
                        {roll_all, NULL, &work, 0},
                        {run_packed, NULL, &work.packed, 0},
                        {convert_all, NULL, &work, 0}};
    race(runs, 4, 0.01);
    double rolling = runs[1].seconds * generations / steps;
    double packed = count * runs[2].seconds * generations / steps + runs[3].seconds;

    char board[64], call[48];
    snprintf(board, sizeof board, "%d x %d int%d%s, %g%%", m, n, 8 * type,
             pitch > n ? " padded" : "", 100 * density);
    snprintf(call, sizeof call, "run %d, %s%s, %zu of", generations, rule ? rule : "Life",
             options.edges ? " torus" : "", count);
    record(call, board, runs[0].seconds, rolling < packed ? "rolling_step" : "packed_step",
           fmin(rolling, packed));
    duel("set_cells", board, set_cells, "packing loop", pack, &work);
    duel("get_cells", board, get_cells, "unpacking loop", unpack, &work);
    duel("population", board, count_cells, "popcount loop", count_words, &work);

    life_grid_free(work.grid);
    packed_work_free(&work.packed);
    free(work.scratch);
    free(work.bytes);
    free(work.life.view.cells);
    free(start);
}

static int worst_first(const void *a, const void *b) {
    const outcome *x = a, *y = b;
    double first = x->theirs / x->ours, second = y->theirs / y->ours;
    return (first > second) - (first < second);
}

static double setting(const char *name, double otherwise) {
    return getenv(name) ? atof(getenv(name)) : otherwise;
}

void bench_sweep(void) {
    size_t cases = setting("CASES", 600);
    outcomes = allocate(4 * cases * sizeof *outcomes);
    for (int k = setting("SEED", 0); k > 0; k--) next_random();
    for (size_t k = 0; k < cases; k++) one_case(setting("MOST_CELLS", 3e7));
    qsort(outcomes, recorded, sizeof *outcomes, worst_first);
    for (size_t k = 0; k < recorded; k++)
        report(outcomes[k].name, outcomes[k].ours, outcomes[k].baseline, outcomes[k].theirs,
               AT_LEAST, 1);
    free(outcomes);
}
