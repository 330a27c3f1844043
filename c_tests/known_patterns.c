/* Published results, through life_step, life_run and life_grid. */
#include "support.h"

#define GLIDER ".O./..O/OOO"
static const life_options torus = {NULL, LIFE_EDGES_TORUS, 0};

static life_grid *start(int m, int n, const life_options *options, int row, int column,
                        const char *rows) {
    life_grid *grid;
    OK(life_grid_new(m, n, options, &grid));
    draw(grid, row, column, rows);
    return grid;
}

/* Runs the grid, and checks that the other interfaces get the same board. */
static void run(life_grid *grid, uint64_t generations) {
    life_options options;
    life_view ran = cells_of(grid, LIFE_CELL_INT32), stepped = cells_of(grid, LIFE_CELL_INT32);
    size_t bytes = (size_t)ran.m * ran.n * sizeof(int);
    OK(life_grid_get_options(grid, &options));
    OK(life_run(ran.cells, ran.m, ran.n, generations, &options));
    if (!strcmp(options.rule, "B3/S23") && options.edges == LIFE_EDGES_DEAD && bytes < 100000) {
        for (uint64_t k = 0; k < generations; k++) OK(life_step(stepped.cells, ran.m, ran.n));
        CHECK(!memcmp(ran.cells, stepped.cells, bytes));
    }
    OK(life_grid_run(grid, generations));
    OK(life_grid_get_cells(grid, 0, 0, &stepped));
    CHECK(!memcmp(ran.cells, stepped.cells, bytes));
    free(ran.cells);
    free(stepped.cells);
}

static void populations(life_grid *grid, uint64_t generation, uint64_t then, uint64_t next) {
    run(grid, generation);
    CHECK(population_of(grid) == then);
    run(grid, 1);
    CHECK(population_of(grid) == next);
    life_grid_free(grid);
}

static void settles(life_grid *grid, uint64_t first, uint64_t period) {
    life_grid *copy;
    life_cycle cycle;
    uint64_t number;
    OK(life_grid_clone(grid, &copy));
    OK(life_grid_settle(grid, UINT64_MAX, &cycle));
    OK(life_grid_generation(grid, &number));
    CHECK(cycle.start == first && cycle.period == period && number == first + period);
    OK(life_grid_known_period(grid, &number));
    CHECK(number > 0 && number % period == 0);
    run(copy, first);
    CHECK(same_cells(grid, copy));
    life_grid_free(copy);
    life_grid_free(grid);
}

static void becomes(life_grid *grid, uint64_t generations, life_grid *expected) {
    run(grid, generations);
    CHECK(same_cells(grid, expected));
    life_grid_free(expected);
    life_grid_free(grid);
}

/* `rule` on an inverted torus is `inverse` on the torus, inverted. */
static void inverts(const char *rule, const char *inverse) {
    enum { M = 70, N = 131 };
    static uint8_t plain[M * N], inverted[M * N];
    fill_soup(plain, M * N, LIFE_CELL_INT8, 5);
    for (int k = 0; k < M * N; k++) inverted[k] = !plain[k];
    OK(life_run_view(&(life_view){inverted, LIFE_CELL_INT8, M, N, 0}, 33,
                     &(life_options){rule, LIFE_EDGES_TORUS, 0}));
    OK(life_run_view(&(life_view){plain, LIFE_CELL_INT8, M, N, 0}, 33,
                     &(life_options){inverse, LIFE_EDGES_TORUS, 0}));
    for (int k = 0; k < M * N; k++) CHECK(inverted[k] == !plain[k]);
}

static void editing(void) {
    life_grid *grid = start(40, 90, NULL, 10, 62, GLIDER),
              *stamp = start(3, 4, NULL, 0, 0, "OO/OO");
    life_rect box;
    life_cycle cycle;
    uint64_t number;
    int alive;
    OK(life_grid_settle(grid, 8, &cycle));
    OK(life_grid_bounds(grid, &box));
    CHECK(cycle.period == 0 && box.row == 12 && box.column == 64 && box.m == 3 && box.n == 3);
    OK(life_grid_paste(grid, 12, 63, stamp));
    OK(life_grid_get_cell(grid, 13, 64, &alive));
    OK(life_grid_settle(grid, 1, &cycle));
    CHECK(alive && population_of(grid) == 4 && cycle.period == 1 && cycle.start == 8);
    OK(life_grid_run(grid, 1000));
    OK(life_grid_set_options(grid, &(life_options){"B3/S", LIFE_EDGES_DEAD, 1}));
    OK(life_grid_known_period(grid, &number));
    OK(life_grid_settle(grid, 9, &cycle));
    CHECK(number == 0 && population_of(grid) == 0 && cycle.start == 1010);
    OK(life_grid_randomize(grid, 1, 0));
    CHECK(population_of(grid) == 40 * 90);
    OK(life_grid_clear(grid));
    OK(life_grid_generation(grid, &number));
    OK(life_grid_bounds(grid, &box));
    life_options kept;
    OK(life_grid_get_options(grid, &kept));
    CHECK(number == 0 && box.m == 0 && box.n == 0 && !strcmp(kept.rule, "B3/S") &&
          kept.threads == 1);
    life_grid_free(stamp);
    life_grid_free(grid);
}

static void on_the_plane(void) {
    life_grid *acorn =
        start(0, 0, &(life_options){NULL, LIFE_EDGES_OPEN, 0}, -1, -3, ".O...../...O.../OO..OOO");
    life_cycle cycle;
    life_census *census;
    OK(life_grid_settle(acorn, 10000, &cycle));
    OK(life_grid_census(acorn, &census));
    CHECK(cycle.start == 5206 && cycle.period == 4 && population_of(acorn) == 633 &&
          census->count == 10);
    const life_object glider = census->objects[3];
    CHECK(!strcmp(glider.apgcode, "xq4_153") && glider.count == 13 && glider.period == 4 &&
          glider.rows == -1 && glider.columns == 1);
    life_census_free(census);

    life_identity *it;
    OK(life_grid_identify(acorn, 0, &it));
    CHECK(it->kind == LIFE_KIND_MIXED && it->least_population == 633 && !it->apgcode && !it->name);
    CHECK(!strcmp(it->description, "mixed objects of period 4 from generation 5206"));
    life_identity_free(it);

    life_objects *list;
    OK(life_grid_objects(acorn, &list));
    const life_placed_object top = list->objects[0];
    life_region extent;
    OK(life_grid_extent(acorn, &extent));
    CHECK(list->count == 139 && !strcmp(top.name, "glider") && !strcmp(top.apgcode, "xq4_153"));
    CHECK(top.period == 4 && top.rows == -1 && top.bounds.row == extent.row && top.population == 5);
    life_objects_free(list);
    life_grid_free(acorn);
}

/* This takes a moment only if it costs what lives. */
static void a_tall_and_empty_file(void) {
    static char text[20000] = "x = 65, y = 16384000, rule = B3/S23:P65,16384000\n";
    for (int k = 0; k < 1000; k++) strcat(text, "o16383$");
    strcat(text, "!");
    life_grid *grid;
    life_rect box;
    size_t length;
    OK(life_grid_parse(text, strlen(text), 0, 0, &grid, NULL));
    for (int k = 0; k < 20; k++) {
        OK(life_grid_bounds(grid, &box));
        OK(life_grid_format(grid, LIFE_FORMAT_RLE, text, sizeof text, &length));
    }
    CHECK(box.m == 999 * 16383 + 1 && length < 8000);
    life_grid_free(grid);
}

int main(void) {
    on_the_plane();
    a_tall_and_empty_file();
    static const char diehard[] = "......O./OO....../.O...OOO";
    populations(start(525, 501, NULL, 258, 240, ".OO/OO./.O."), 1102, 118, 116);
    populations(start(2497, 2325, NULL, 1247, 1123, ".O...../...O.../OO..OOO"), 5205, 635, 633);
    populations(start(23, 18, NULL, 4, 6, diehard), 129, 2, 0);
    settles(start(23, 18, NULL, 4, 6, diehard), 130, 1);
    settles(start(9, 16, NULL, 3, 3, "..O....O../OO.OOOO.OO/..O....O.."), 0, 15);
    for (int n = 5; n <= 140; n += n < 20 ? 1 : 15)
        settles(start(n, n, &torus, 0, 0, GLIDER), 0, 4 * n);
    settles(start(6, 10, &torus, 0, 0, GLIDER), 0, 120);
    settles(start(8, 8, NULL, 0, 0, GLIDER), 23, 1);
    settles(start(0, 8, &torus, 0, 0, ""), 0, 1);
    becomes(start(8, 8, NULL, 0, 0, GLIDER), 23, start(8, 8, NULL, 6, 6, "OO/OO"));
    becomes(start(6, 10, &torus, 0, 0, GLIDER), 120000000000000000,
            start(6, 10, NULL, 0, 0, GLIDER));

    static const char replicator[] = "..OOO/.O..O/O...O/O..O./OOO..";
    life_grid *two = start(11, 11, NULL, 1, 1, replicator);
    draw(two, 5, 5, replicator);
    becomes(start(11, 11, &(life_options){"B36/S23", LIFE_EDGES_DEAD, 0}, 3, 3, replicator), 12,
            two);

    inverts("B3678/S34678", "B3678/S34678");
    inverts("B0123478/S01234678", "B3/S23");
    editing();
    return 0;
}
