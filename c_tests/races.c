/* Every threaded path, for ThreadSanitizer to watch. Each must agree with one thread. */
#include "support.h"

#include <pthread.h>

/* The linker sends every pthread_create here. Our own threads go past it. */
static int threads_started;
int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    int error = __real_pthread_create(thread, attributes, run, argument);
    __atomic_fetch_add(&threads_started, !error, __ATOMIC_RELAXED);
    return error;
}

#define THREADED(call) (threads_started = 0, (call), CHECK(threads_started > 0))

static void compare(int m, int n, size_t count, uint64_t generations, int edges) {
    size_t bytes = count * m * n;
    life_view alone = {zeroes(bytes), LIFE_CELL_INT8, m, n, 0}, together = alone;
    fill_soup(alone.cells, bytes, LIFE_CELL_INT8, 1);
    together.cells = memcpy(zeroes(bytes), alone.cells, bytes);
    OK(life_run_batch(&alone, count, 0, generations, &(life_options){NULL, edges, 1}));
    THREADED(OK(life_run_batch(&together, count, 0, generations, &(life_options){NULL, edges, 0})));
    CHECK(!memcmp(alone.cells, together.cells, bytes));
    free(alone.cells);
    free(together.cells);
}

static life_grid *soup(int side, int edges, int threads) {
    life_grid *grid;
    OK(life_grid_new(side, side, &(life_options){"B25/S4", edges, threads}, &grid));
    OK(life_grid_randomize(grid, 0.3, 1));
    return grid;
}

static int look_and_stop(void *grid, uint64_t generation) {
    return generation > 40 && population_of(grid) > 0;
}

/* A threaded run that is interrupted, and threaded copies of the result. */
static void threaded_grid(void) {
    life_grid *alone = soup(4000, LIFE_EDGES_TORUS, 1), *together = soup(4000, LIFE_EDGES_TORUS, 0);
    uint64_t generation;
    OK(life_grid_set_progress(together, look_and_stop, together));
    THREADED(CHECK(life_grid_run(together, 1u << 30) == LIFE_ERR_INTERRUPTED));
    OK(life_grid_set_progress(together, NULL, NULL));
    OK(life_grid_generation(together, &generation));
    OK(life_grid_rewind(together, generation - 1));
    OK(life_grid_run(alone, generation - 1));
    THREADED(CHECK(same_cells(alone, together)));
    life_grid_free(alone);
    life_grid_free(together);
}

/* This is no atomic: the callback never runs twice at once. */
static int count_calls(void *calls, uint64_t generation) {
    ++*(long *)calls;
    return generation != 3;
}

static void *read_all(void *grid) {
    life_view pixels = {zeroes(64 * 64), LIFE_CELL_INT8, 64, 64, 0};
    life_grid *copy;
    size_t length;
    OK(life_grid_render(grid, 0, 0, 5, &pixels));
    OK(life_grid_format(grid, LIFE_FORMAT_RLE, NULL, 0, &length));
    OK(life_grid_format(grid, LIFE_FORMAT_MACROCELL, NULL, 0, &length));
    OK(life_grid_clone(grid, &copy));
    CHECK(population_of(copy) == population_of(grid) && same_cells(copy, grid));
    life_grid_free(copy);
    free(pixels.cells);
    return NULL;
}

static void concurrent_readers(int edges) {
    life_grid *grid = soup(2000, edges, 0);
    pthread_t readers[3];
    long calls = 0;
    OK(life_grid_run(grid, 3));
    OK(life_grid_set_progress(grid, count_calls, &calls));
    for (int k = 0; k < 3; k++) CHECK(!__real_pthread_create(&readers[k], NULL, read_all, grid));
    for (int k = 0; k < 3; k++) CHECK(!pthread_join(readers[k], NULL));
    life_grid_free(grid);
}

/* An open grid's populations are forecast on several threads. */
static void forecast(void) {
    life_grid *grid;
    life_identity *it;
    OK(life_grid_new(1500, 1500, &(life_options){"B/S012345678", LIFE_EDGES_OPEN, 0}, &grid));
    OK(life_grid_randomize(grid, 0.002, 1));
    THREADED(OK(life_grid_identify(grid, 0, &it)));
    CHECK(it->kind == LIFE_KIND_STILL_LIFE && it->least_population == population_of(grid));
    life_identity_free(it), life_grid_free(grid);
}

static int stop_searching(void *unused, uint64_t done) { return !unused && done > 300; }

static void search(void) {
    life_haul *haul, *alone;
    THREADED(CHECK(life_search(1u << 30, &(life_search_options){.progress = stop_searching}, &haul,
                               NULL) == LIFE_ERR_INTERRUPTED));
    OK(life_search(haul->soups, &(life_search_options){.threads = 1}, &alone, NULL));
    CHECK(haul->count == alone->count && haul->finds[0].count == alone->finds[0].count);
    life_haul_free(haul), life_haul_free(alone);
}

int main(void) {
    search();
    forecast();
    threaded_grid();
    concurrent_readers(LIFE_EDGES_DEAD);
    concurrent_readers(LIFE_EDGES_OPEN);
    compare(3001, 4500, 1, 60, LIFE_EDGES_TORUS);
    compare(7500, 7300, 1, 33, LIFE_EDGES_TORUS);
    compare(300, 70001, 1, 12, LIFE_EDGES_DEAD);
    compare(1600, 20000, 1, 20, LIFE_EDGES_TORUS);
    compare(2000000, 9, 1, 60, LIFE_EDGES_TORUS);
    compare(25, 25, 30000, 5, LIFE_EDGES_TORUS);
    compare(70, 90, 3000, 20, LIFE_EDGES_DEAD);
    compare(270, 290, 300, 20, LIFE_EDGES_DEAD);
    puts("no race was seen");
    return 0;
}
