/* Rendering, stamping and tracing a grid, settling an open one, and the cost of progress. */
#include "bench.h"

#define COLLECTION "/usr/share/golly/Patterns/"
#define ACORN "bo$3bo$2o2b3o!"

typedef struct {
    life_grid *grid;
    const life_grid *other;
    life_view view;
    int64_t row, column;
    int shift, orientation;
    uint64_t generations;
    life_progress progress;
} look_work;

static void render(void *state) {
    look_work *work = state;
    OK(life_grid_render(work->grid, work->row, work->column, work->shift, &work->view));
}

static void get_cells(void *state) {
    look_work *work = state;
    OK(life_grid_get_cells(work->grid, 0, 0, &work->view));
}

static void count(void *state) {
    uint64_t population;
    OK(life_grid_population(((look_work *)state)->grid, &population));
}

static life_grid *soup(int side, int edges) {
    life_grid *grid;
    OK(life_grid_new(side, side, &(life_options){NULL, edges, 1}, &grid));
    OK(life_grid_randomize(grid, SOUP, 1));
    return grid;
}

static life_grid *parsed(const char *text, size_t length, int side) {
    life_grid *grid;
    OK(life_grid_parse(text, length, side, side, &grid, NULL));
    return grid;
}

/* Reports the slowest zoom from `first` to `last` of a frame that is centred on the pattern. */
static void frames(const char *name, life_grid *grid, int first, int last, int is_dense) {
    life_region extent;
    life_options options;
    OK(life_grid_extent(grid, &extent));
    OK(life_grid_get_options(grid, &options));
    options.threads = 1;
    OK(life_grid_set_options(grid, &options));
    look_work work = {.grid = grid, .view = {allocate(1920 * 1080), LIFE_CELL_INT8, 1080, 1920, 0}};
    double worst[2] = {0, 1};
    int worst_shift = 0;
    for (work.shift = first; work.shift <= last; work.shift++) {
        work.row = extent.row + extent.m / 2 - ((int64_t)540 << work.shift);
        work.column = extent.column + extent.n / 2 - ((int64_t)960 << work.shift);
        contender all[] = {{render, NULL, &work, 0},
                           {is_dense ? count : get_cells, NULL, &work, 0}};
        race(all, 2, 0.05);
        if (all[0].seconds / all[1].seconds > worst[0] / worst[1])
            worst[0] = all[0].seconds, worst[1] = all[1].seconds, worst_shift = work.shift;
    }
    char title[80];
    snprintf(title, sizeof title, "A frame of %s, at worst (2^%d)", name, worst_shift);
    report(title, worst[0], is_dense ? "its population" : "get_cells", worst[1], AT_MOST, 2);
    free(work.view.cells);
    life_grid_free(grid);
}

static void frames_of_file(const char *name, const char *path) {
    size_t length;
    char *text = read_whole(path, &length);
    frames(name, parsed(text, length, 0), 0, 12, 0);
    free(text);
}

static void stamp(void *state) {
    look_work *work = state;
    OK(life_grid_stamp(work->grid, 101, 203, work->other, work->orientation, LIFE_STAMP_XOR));
}

static void paste(void *state) {
    look_work *work = state;
    OK(life_grid_paste(work->grid, 101, 203, work->other));
}

static void stamps(void) {
    life_grid *other = soup(1500, LIFE_EDGES_DEAD);
    look_work work = {.grid = soup(2000, LIFE_EDGES_DEAD), .other = other};
    double worst[2] = {0, 1};
    for (; work.orientation < 8; work.orientation++) {
        contender all[] = {{stamp, NULL, &work, 0}, {paste, NULL, &work, 0}};
        race(all, 2, 0.05);
        if (all[0].seconds / all[1].seconds > worst[0] / worst[1])
            worst[0] = all[0].seconds, worst[1] = all[1].seconds;
    }
    report("Stamping 1500 x 1500, worst orientation", worst[0], "paste", worst[1], AT_MOST, 3);
    life_grid_free(work.grid);
    life_grid_free(other);
}

static void copy_other(void *state) {
    look_work *work = state;
    life_grid_free(work->grid);
    OK(life_grid_clone(work->other, &work->grid));
    OK(life_grid_set_progress(work->grid, work->progress, NULL));
}

static void run(void *state) {
    look_work *work = state;
    OK(life_grid_run(work->grid, work->generations));
}

static void trace(void *state) {
    static uint64_t populations[1001];
    OK(life_grid_trace(((look_work *)state)->grid, 1000, populations));
}

static void settle(void *state) {
    life_cycle cycle;
    OK(life_grid_settle(((look_work *)state)->grid, 250000, &cycle));
    require(cycle.start == 5206, "the acorn's lifespan");
}

static int go_on(void *user, uint64_t generation) { return (void)user, (void)generation, 0; }

static void against_run(const char *name, void (*call)(void *), life_progress progress,
                        life_grid *grid, uint64_t generations, double target) {
    look_work plain = {.other = grid, .generations = generations}, work = plain;
    work.progress = progress;
    contender all[] = {{call, copy_other, &work, 0}, {run, copy_other, &plain, 0}};
    race(all, 2, progress ? 4 : 0.5);
    report(name, all[0].seconds, "life_grid_run", all[1].seconds, AT_MOST, target);
    life_grid_free(plain.grid);
    life_grid_free(work.grid);
    life_grid_free(grid);
}

void bench_look(void) {
    life_grid *sparse = parsed(ACORN, strlen(ACORN), 100000);
    OK(life_grid_run(sparse, 5206));
    frames("the acorn on 100,000^2", sparse, 0, 12, 0);
    frames_of_file("a Turing machine",
                   COLLECTION "Life/Signal-Circuitry/Turing-Machine-3-state.rle");
    frames_of_file("metapixel-galaxy", COLLECTION "HashLife/metapixel-galaxy.mc.gz");
    frames("a soup of 16384^2", soup(16384, LIFE_EDGES_DEAD), 3, 12, 1);
    stamps();
    against_run("Tracing a soup of 2048 x 2048, 1,000 generations", trace, NULL,
                soup(2048, LIFE_EDGES_DEAD), 1000, 2);
    against_run("Settling the open acorn", settle, NULL, parsed(ACORN, strlen(ACORN), 0), 5206, 5);
    against_run("With progress: open soup of 1024 x 1024, 2^14", run, go_on,
                soup(1024, LIFE_EDGES_OPEN), 1 << 14, 1.05);
    size_t length;
    char *text = read_whole(COLLECTION "HashLife/metapixel-galaxy.mc.gz", &length);
    against_run("With progress: metapixel-galaxy, 2^22", run, go_on, parsed(text, length, 0),
                1 << 22, 1.05);
    free(text);
}
