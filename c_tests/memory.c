/* How much each call allocates, and what it does when each allocation in turn fails.
 * It replaces malloc and mmap, so it needs glibc. */
#include "support.h"

#include <errno.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);

static long calls, fail_at = -1, live_bytes, peak_bytes;

static int refuse(void) {
    errno = ENOMEM;
    return __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED) == fail_at;
}

static void count_bytes(long bytes) {
    long now = __atomic_add_fetch(&live_bytes, bytes, __ATOMIC_RELAXED);
    if (now > peak_bytes) peak_bytes = now;
}

static void *count(void *memory, int sign) {
    count_bytes(sign * (long)malloc_usable_size(memory));
    return memory;
}

void *mmap(void *at, size_t size, int access, int kind, int file, off_t offset) {
    if (refuse()) return MAP_FAILED;
    count_bytes(size);
    return (void *)syscall(SYS_mmap, at, size, access, kind, file, offset);
}
void *mremap(void *at, size_t old, size_t size, int flags, ...) {
    if (refuse()) return MAP_FAILED;
    count_bytes(size - old);
    return (void *)syscall(SYS_mremap, at, old, size, flags);
}
int munmap(void *at, size_t size) {
    count_bytes(-size);
    return syscall(SYS_munmap, at, size);
}

void *malloc(size_t size) { return refuse() ? NULL : count(__libc_malloc(size), 1); }
void *calloc(size_t items, size_t size) {
    /* As tcmalloc's and mimalloc's do, this writes every page. */
    void *memory = refuse() ? NULL : count(__libc_malloc(items * size), 1);
    return memory ? memset(memory, 0, items * size) : NULL;
}
void *realloc(void *old, size_t size) {
    return refuse() ? NULL : count(__libc_realloc(count(old, -1), size), 1);
}
int posix_memalign(void **memory, size_t alignment, size_t size) {
    return refuse() || !(*memory = count(__libc_memalign(alignment, size), 1)) ? ENOMEM : 0;
}
void free(void *memory) { __libc_free(count(memory, -1)); }

enum { M = 2000, N = 2100, BYTES = M * N };
static uint8_t cells[BYTES];
static life_grid *grid, *made;
static life_cycle cycle;
static size_t bytes_in_use;
static int edges;

static life_status view_of(int m, int n, size_t boards) {
    return life_run_batch(&(life_view){cells, LIFE_CELL_INT8, m, n, 0}, boards, 0, 140, NULL);
}
static life_status large(void) { return view_of(M, N, 1); }
static life_status thin(void) { return view_of(90000, 3, 1); }
static life_status many(void) { return view_of(70, 90, 600); }
static life_status tiny(void) { return view_of(9, 7, 60000); }
static life_status create(void) { return life_grid_new(300, 200, NULL, &made); }
static life_status create_open(void) {
    return life_grid_new(3, 2, &(life_options){NULL, LIFE_EDGES_OPEN, 0}, &made);
}
static life_status clone_grid(void) { return life_grid_clone(grid, &made); }
static life_status clear(void) { return life_grid_clear(grid); }
static life_status run(void) { return life_grid_run(grid, 100000); }
static life_status settle(void) { return life_grid_settle(grid, 20000, &cycle); }
static life_status go_back(void) {
    long failing = fail_at;
    fail_at = -1;
    OK(life_grid_run(grid, 1100));
    calls = 0, fail_at = failing;
    life_status status = life_grid_rewind(grid, 1060);
    fail_at = -1;
    uint64_t generation;
    OK(life_grid_generation(grid, &generation));
    CHECK(generation == (status ? 1100 : 1060));
    long tried = calls;
    OK(life_grid_rewind(grid, status ? 0 : 1060));
    calls = tried;
    return status;
}
static life_status parse(void) { return life_grid_parse("\xff\xfeo\0!\0", 6, 90, 70, &made, NULL); }
static life_status format(void) {
    size_t length;
    return life_grid_format(grid, LIFE_FORMAT_RLE, (char *)cells, BYTES, &length);
}

static life_status macrocell(void) {
    static char text[100000];
    size_t length;
    life_status status = life_grid_format(grid, LIFE_FORMAT_MACROCELL, text, sizeof text, &length);
    return status ? status : life_grid_parse(text, length, 0, 0, &made, NULL);
}
static life_status gunzip(void) {
    static const char file[] =
        "\x1f\x8b\x08\0\0\0\0\0\0\x03\x33\xce\x57\x04\0\xed\xe5\x60\x77\x03\x00\x00\x00";
    return life_grid_parse(file, sizeof file - 1, 0, 0, &made, NULL);
}
static life_status convert(void) {
    return life_grid_set_options(grid, &(life_options){"/2/5", LIFE_EDGES_OPEN, 0});
}
static life_status stamp(void) { return life_grid_stamp(grid, 0, 0, grid, 2, LIFE_STAMP_XOR); }
static life_status crop(void) { return life_grid_crop(grid, &(life_region){1, 2, 80, 90}, &made); }
static life_status refill(void) { return life_grid_randomize(grid, 0.5, 2); }
static life_status census(void) {
    life_census *found = NULL;
    life_grid *pulsar = NULL;
    life_status status = life_grid_parse("10o!", 4, 0, 0, &pulsar, NULL);
    if (!status) status = life_grid_run(pulsar, 9);
    if (!status) status = life_grid_census(pulsar, &found);
    CHECK(status || found->objects[0].period == 15);
    life_census_free(found);
    life_grid_free(pulsar);
    return status;
}

static life_status identify(void) {
    /* A blinker by a glider's lane, a gun, and a table that leans on a wall. */
    static const char *const texts[] = {
        "bo$2bo$3o6$14b3o!", "x = 4, y = 2, rule = B3/S23:P4,2\no2bo$4o!",
        "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$"
        "11bo3bo$12b2o!"};
    life_status status = LIFE_OK;
    for (size_t k = 0; k < COUNT(texts) && !status; k++) {
        life_grid *pattern = NULL;
        life_identity *it = NULL;
        life_objects *list = NULL;
        status = life_grid_parse(texts[k], strlen(texts[k]), 0, 0, &pattern, NULL);
        if (!status) status = life_grid_identify(pattern, 100, &it);
        if (!status && k < 2) status = life_grid_objects(pattern, &list);
        CHECK(status || it->kind != LIFE_KIND_UNKNOWN);
        life_objects_free(list), life_identity_free(it), life_grid_free(pattern);
    }
    return status;
}

static life_status search(void) {
    life_haul *haul = NULL, *sum = NULL;
    life_status status =
        life_search(3, &(life_search_options){.first = 1, .threads = 1}, &haul, NULL);
    if (!status) status = life_haul_add(haul, haul, &sum);
    if (!status) status = life_grid_soup(haul->longest_seed, NULL, NULL, &made, NULL);
    CHECK(status || sum->finds[0].count == 2 * haul->finds[0].count);
    life_haul_free(haul), life_haul_free(sum);
    return status;
}

/* A digest of all that a call could have changed. */
static uint64_t state(void) {
    uint64_t hash, generation;
    life_view view = cells_of(grid, LIFE_CELL_INT8);
    OK(life_grid_generation(grid, &generation));
    hash = generation + 7 * population_of(grid) + 31 * cycle.start +
           (made ? 1 + population_of(made) : 0);
    for (size_t k = 0; k < bytes_in_use; k++) hash = hash * 1099511628211u + cells[k];
    for (int k = 0; k < view.m * view.n; k++)
        hash = hash * 1099511628211u + ((uint8_t *)view.cells)[k];
    free(view.cells);
    return hash;
}

/* Makes the call with its allocation number `failing` refused. Returns how many it tried. */
static long attempt(life_status (*call)(void), long failing, uint64_t *result) {
    long leaked = -live_bytes;
    fill_soup(cells, bytes_in_use, LIFE_CELL_INT8, 1);
    OK(life_grid_new(edges ? 9 : 90, edges ? 13 : 130, &(life_options){NULL, edges, 0}, &grid));
    OK(life_grid_randomize(grid, 0.3, 1));
    made = NULL, cycle.start = 0;
    uint64_t before = state();
    calls = 0, fail_at = failing;
    life_status status = call();
    long tried = calls;
    fail_at = -1;
    if (failing < 0) *result = state();
    CHECK(status == LIFE_OK ? state() == *result
                            : status == LIFE_ERR_NO_MEMORY && failing >= 0 && state() == before);
    life_grid_free(made);
    life_grid_free(grid);
    CHECK(failing < 0 || leaked + live_bytes == 0); /* glibc keeps a little for its first threads */
    return tried;
}

static long scratch(void *board, int m, int n, size_t boards) {
    long already = peak_bytes = live_bytes;
    OK(life_run_batch(&(life_view){board, LIFE_CELL_INT8, m, n, 0}, boards, 0, 1000,
                      &(life_options){NULL, 0, 1}));
    return peak_bytes - already;
}

static long resident_bytes(void) {
    struct rusage usage;
    CHECK(!getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss * 1024;
}

static void footprints(void) {
    OK(life_grid_new(100000, 100000, NULL, &grid));
    draw(grid, 50000, 50000, ".O...../...O.../OO..OOO");
    OK(life_grid_run(grid, 5206));
    OK(life_grid_clone(grid, &made));
    CHECK(population_of(made) == 633 && resident_bytes() < 100000000);
    life_grid_free(made);
    life_grid_free(grid);

    /* Neither an array of dead cells nor clearing takes room. */
    enum { SIDE = 30000 };
    void *dead = mmap(NULL, SIDE * SIDE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    OK(life_grid_new(SIDE, SIDE, NULL, &grid));
    OK(life_grid_set_cells(grid, 0, 0, &(life_view){dead, LIFE_CELL_INT8, SIDE, SIDE, 0}));
    long reserved = live_bytes;
    OK(life_grid_clear(grid));
    CHECK(live_bytes == reserved && resident_bytes() < 100000000);
    /* It maps fresh pages, but can do without. */
    for (long failing = 0; failing < 3; failing++) {
        draw(grid, 7, 7, "OOO");
        OK(life_grid_run(grid, 9));
        calls = 0, fail_at = failing;
        OK(life_grid_clear(grid));
        fail_at = -1;
        draw(grid, 6, 6, "OO/OO");
        OK(life_grid_run(grid, 9));
        CHECK(population_of(grid) == 4 && live_bytes == reserved);
    }
    life_grid_free(grid);
    munmap(dead, SIDE * SIDE);

    OK(life_grid_new(9, 9, &(life_options){NULL, LIFE_EDGES_TORUS, 0}, &grid));
    calls = 0;
    OK(life_grid_render(grid, 0, 0, 3, &(life_view){NULL, LIFE_CELL_INT8, 0, INT32_MAX, 0}));
    CHECK(calls == 0);
    life_grid_free(grid);

    long before = resident_bytes(), area = 20000L * 20000;
    OK(life_grid_new(20000, 20000, NULL, &grid));
    OK(life_grid_randomize(grid, 0.5, 1));
    OK(life_grid_run(grid, 200));
    CHECK(resident_bytes() - before < area * 3.3 / 8);
    life_grid_free(grid);

    enum { CELLS = 100000000 };
    static const int shorter[] = {1, 17, 65, 129, 10000};
    void *board = zeroes(CELLS);
    for (size_t k = 0; k < COUNT(shorter); k++) {
        /* Rows are padded to a multiple of 16, and columns to one of 64. */
        long side = shorter[k], length = CELLS / 10 / side;
        CHECK(scratch(board, side, length, 1) < (side + 15) / 16 * 16 * length * 7 / 8);
        CHECK(scratch(board, length, side, 1) < (side + 63) / 64 * 64 * length * 7 / 8);
    }
    CHECK(scratch(board, 10000, 10000, 1) < CELLS * 3.5 / 8);
    CHECK(scratch(board, 100, 100, 10000) < scratch(board, 100, 100, 2) + 1000);
    CHECK(scratch(board, 25, 25, 50000) == 0);
    calls = 0;
    OK(life_step(board, 3000, 4000));
    CHECK(calls == 0);
    free(board);
}

static life_grid *open_soup(int side, const char *rule, size_t limit) {
    life_grid *soup;
    OK(life_grid_new(side, side, &(life_options){rule, LIFE_EDGES_OPEN, 0}, &soup));
    OK(life_grid_set_memory_limit(soup, limit));
    OK(life_grid_randomize(soup, 0.37, 1));
    return soup;
}

static void open_footprints(void) {
    enum { MB = 1 << 20 };
    long already = peak_bytes = live_bytes;
    grid = open_soup(64, "B34/S34", 0);
    OK(life_grid_run(grid, 8000));
    CHECK(population_of(grid) > 2000000 && peak_bytes - already < 60 * MB);
    OK(life_grid_clear(grid));
    CHECK(live_bytes - already < MB);
    life_grid_free(grid);

    /* A store is mapped in whole huge pages, which adds up to 8 MB that need not be resident. */
    static const int sides[] = {600, 3000};
    for (size_t k = 0; k < COUNT(sides); k++) {
        life_census *found = NULL;
        size_t length;
        peak_bytes = live_bytes;
        grid = open_soup(sides[k], NULL, 16 * MB);
        OK(life_grid_run(grid, 301));
        OK(life_grid_format(grid, LIFE_FORMAT_MACROCELL, NULL, 0, &length));
        OK(life_grid_format(grid, LIFE_FORMAT_RLE, NULL, 0, &length));
        /* The larger has too many cells to list within the limit. */
        CHECK(life_grid_settle(grid, 100000, &cycle) == (k ? LIFE_ERR_NO_MEMORY : LIFE_OK));
        CHECK(life_grid_census(grid, &found) == (k ? LIFE_ERR_NO_MEMORY : LIFE_OK));
        CHECK(peak_bytes - already < (16 + 8) * MB);
        life_census_free(found);
        life_grid_free(grid);
    }
}

/* Returns how many allocations it has made to fail. */
static long fail_each(life_status (*const *all)(void), size_t count) {
    long failures = 0;
    for (size_t k = 0; k < count; k++) {
        uint64_t result;
        long allocations = attempt(all[k], -1, &result);
        for (long failing = 0; failing < allocations; failing++, failures++)
            attempt(all[k], failing, &result);
    }
    return failures;
}

int main(void) {
    footprints();
    open_footprints();
    life_status (*const on_arrays[])(void) = {large, thin, many, tiny};
    life_status (*const on_grids[])(void) = {
        create, create_open, clone_grid, clear,  run,    settle,  parse, format,  macrocell,
        gunzip, convert,     stamp,      refill, census, go_back, crop,  identify};
    bytes_in_use = BYTES;
    CHECK(fail_each(on_arrays, COUNT(on_arrays)) > 20);
    bytes_in_use = 10000;
    CHECK(fail_each(on_grids, COUNT(on_grids)) > 50);
    CHECK(fail_each((life_status(*const[])(void)){search}, 1) > 100);
    edges = LIFE_EDGES_OPEN;
    CHECK(fail_each(on_grids, COUNT(on_grids)) > 200);
    return 0;
}
