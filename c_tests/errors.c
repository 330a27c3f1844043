/* Each kind of bad input gets its own status, and changes nothing. */
#include "support.h"

#include <limits.h>
#include <math.h>
#include <math.h>

static int board[3][4][5], saved[3][4][5];
static int *const cells = &board[0][0][0];

#define REFUSED(call, status) CHECK((call) == (status) && !memcmp(board, saved, sizeof board))
#define VIEW(...) (&(life_view){__VA_ARGS__})
#define OPTIONS(...) (&(life_options){__VA_ARGS__})
#define ASKEW(pointer) ((void *)((char *)(pointer) + 1))

static void bad_view(const life_view *view, life_status status) {
    life_grid *grid;
    REFUSED(life_run_view(view, 0, NULL), status);
    REFUSED(life_run_view(view, 3, NULL), status);
    REFUSED(life_run_batch(view, 2, 0, 3, NULL), status);
    OK(life_grid_new(9, 9, NULL, &grid));
    REFUSED(life_grid_set_cells(grid, 0, 0, view), status);
    CHECK(population_of(grid) == 0);
    if (status != LIFE_ERR_BAD_CELL) REFUSED(life_grid_get_cells(grid, 0, 0, view), status);
    life_grid_free(grid);
}

static void bad_ints(int *first, int m, int n, life_status status) {
    REFUSED(life_step(first, m, n), status);
    REFUSED(life_run(first, m, n, 1, NULL), status);
    REFUSED(life_run(first, m, n, 1000, NULL), status);
    bad_view(VIEW(first, LIFE_CELL_INT32, m, n, 0), status);
}

static void bad_options(const life_options *options, life_status status) {
    life_grid *grid = NULL;
    life_options kept;
    REFUSED(life_run(cells, 4, 5, 1, options), status);
    REFUSED(life_run(NULL, 0, 0, 0, options), status);
    CHECK(life_grid_new(4, 5, options, &grid) == status && !grid);
    OK(life_grid_new(4, 5, OPTIONS("23/36", LIFE_EDGES_TORUS, 3), &grid));
    CHECK(life_grid_set_options(grid, options) == status);
    OK(life_grid_get_options(grid, &kept));
    CHECK(!strcmp(kept.rule, "B36/S23") && kept.edges == LIFE_EDGES_TORUS && kept.threads == 3);
    life_grid_free(grid);
}

static void boards(void) {
    bad_ints(NULL, 4, 5, LIFE_ERR_NULL_POINTER);
    bad_ints(ASKEW(cells), 4, 5, LIFE_ERR_MISALIGNED);
    bad_ints(cells, -1, 5, LIFE_ERR_NEGATIVE_SIZE);
    bad_ints(cells, 0, INT_MIN, LIFE_ERR_NEGATIVE_SIZE);
    bad_ints(cells, INT_MAX, INT_MAX, LIFE_ERR_SIZE_OVERFLOW);
    bad_ints((int *)(UINTPTR_MAX - 15), 4, 5, LIFE_ERR_SIZE_OVERFLOW);
    bad_view(NULL, LIFE_ERR_NULL_POINTER);
    bad_view(ASKEW(VIEW(cells, LIFE_CELL_INT32, 4, 5, 0)), LIFE_ERR_MISALIGNED);
    bad_view(VIEW(cells, LIFE_CELL_INT32, 4, 5, 22), LIFE_ERR_MISALIGNED);
    bad_view(VIEW(cells, LIFE_CELL_INT32, 4, 5, 16), LIFE_ERR_OVERLAP);
    bad_view(VIEW(cells, LIFE_CELL_INT32, 4, 5, (size_t)-20), LIFE_ERR_SIZE_OVERFLOW);
    bad_view(VIEW(cells, 0, 4, 5, 0), LIFE_ERR_UNKNOWN_CONSTANT);
    bad_view(VIEW(cells, 3, 0, 0, 0), LIFE_ERR_UNKNOWN_CONSTANT);

    const life_view *first = VIEW(cells, LIFE_CELL_INT32, 4, 5, 0);
    REFUSED(life_run_batch(first, 3, 76, 1, NULL), LIFE_ERR_OVERLAP);
    REFUSED(life_run_batch(first, 3, 82, 1, NULL), LIFE_ERR_MISALIGNED);
    REFUSED(life_run_batch(first, SIZE_MAX / 8, 0, 1, NULL), LIFE_ERR_SIZE_OVERFLOW);
    REFUSED(life_run_batch(first, 0, 0, 1, NULL), LIFE_OK);
    REFUSED(life_run_batch(NULL, 0, 0, 1, NULL), LIFE_OK);
    REFUSED(life_run_batch(VIEW(NULL, LIFE_CELL_INT8, 7, 0, 0), SIZE_MAX, 0, 1, NULL), LIFE_OK);
    REFUSED(life_run(cells, 4, 5, 0, NULL), LIFE_OK);

    bad_options(OPTIONS("B3/S29", 0, 0), LIFE_ERR_BAD_RULE);
    bad_options(OPTIONS("B3/S23:T4,5", 0, 0), LIFE_ERR_BAD_RULE);
    bad_options(OPTIONS("R5,C0,M1", 0, 0), LIFE_ERR_UNSUPPORTED_RULE);
    bad_options(OPTIONS(NULL, 3, 0), LIFE_ERR_UNKNOWN_CONSTANT);
    bad_options(OPTIONS(NULL, 0, -1), LIFE_ERR_BAD_THREADS);
    bad_options(ASKEW(OPTIONS(NULL, 0, 0)), LIFE_ERR_MISALIGNED);

    board[2][3][4] = saved[2][3][4] = 2;
    REFUSED(life_run_batch(first, 3, 0, 1, NULL), LIFE_ERR_BAD_CELL);
    const int bad[] = {2, 3, -1, 256, INT_MIN};
    for (size_t k = 0; k < COUNT(bad); k++) {
        board[0][3][4] = saved[0][3][4] = bad[k];
        bad_ints(cells, 4, 5, LIFE_ERR_BAD_CELL);
    }
}

static void grids(void) {
    life_grid *grid = NULL, *other;
    life_cycle cycle;
    uint64_t number;
    int value;
    CHECK(life_grid_new(-1, 1, NULL, &grid) == LIFE_ERR_NEGATIVE_SIZE);
    CHECK(life_grid_new(INT_MAX, INT_MAX, NULL, &grid) == LIFE_ERR_NO_MEMORY && !grid);
    OK(life_grid_new(4, 5, NULL, &grid));
    OK(life_grid_clone(grid, &other));
    draw(grid, 1, 1, "OOO");

    const life_view *row = VIEW(board[1], LIFE_CELL_INT32, 1, 5, 0);
    const life_status null[] = {
        life_grid_new(1, 1, NULL, NULL),      life_grid_clone(grid, NULL),
        life_grid_clone(NULL, &other),        life_grid_run(NULL, 1),
        life_grid_settle(grid, 1, NULL),      life_grid_settle(NULL, 1, &cycle),
        life_grid_known_period(grid, NULL),   life_grid_set_cells(NULL, 0, 0, row),
        life_grid_get_cells(NULL, 0, 0, row), life_grid_set_cell(NULL, 0, 0, 1),
        life_grid_get_cell(grid, 0, 0, NULL), life_grid_paste(grid, 0, 0, NULL),
        life_grid_randomize(NULL, 0.5, 1),    life_grid_clear(NULL),
        life_grid_size(grid, &value, NULL),   life_grid_population(grid, NULL),
        life_grid_bounds(grid, NULL),         life_grid_generation(grid, NULL),
        life_grid_get_options(grid, NULL),    life_grid_set_options(NULL, NULL)};
    for (size_t k = 0; k < COUNT(null); k++) CHECK(null[k] == LIFE_ERR_NULL_POINTER);
    const life_status off[] = {
        life_grid_set_cells(grid, 0, 1, row),   life_grid_set_cells(grid, -1, 0, row),
        life_grid_get_cells(grid, 4, 0, row),   life_grid_get_cells(grid, INT_MAX, INT_MAX, row),
        life_grid_set_cell(grid, 0, 5, 1),      life_grid_get_cell(grid, 0, -1, &value),
        life_grid_get_cell(grid, 4, 0, &value), life_grid_paste(grid, 1, 0, other),
        life_grid_paste(grid, 0, 1, grid)};
    for (size_t k = 0; k < COUNT(off); k++) REFUSED(off[k], LIFE_ERR_OUT_OF_BOUNDS);
    OK(life_grid_paste(grid, 0, 0, grid));
    OK(life_grid_set_cells(grid, 1, 5, VIEW(NULL, LIFE_CELL_INT8, 3, 0, 0)));
    OK(life_grid_get_cells(grid, 4, 0, VIEW(NULL, LIFE_CELL_INT8, 0, 5, 0)));
    CHECK(life_grid_population(grid, ASKEW(&cycle)) == LIFE_ERR_MISALIGNED);
    CHECK(life_grid_set_cell(grid, 0, 0, 2) == LIFE_ERR_BAD_CELL);
    const double densities[] = {-0.1, 1.1, NAN};
    for (size_t k = 0; k < COUNT(densities); k++)
        CHECK(life_grid_randomize(grid, densities[k], 1) == LIFE_ERR_BAD_DENSITY);
    OK(life_grid_run(grid, UINT64_MAX - 1));
    CHECK(life_grid_run(grid, 3) == LIFE_ERR_GENERATION_OVERFLOW);

    OK(life_grid_generation(grid, &number));
    draw(other, 1, 1, "OOO");
    CHECK(number == UINT64_MAX - 1 && same_cells(grid, other));
    life_grid_free(other);
    life_grid_free(grid);
    life_grid_free(NULL);
}

static void bad_file(const char *text, int m, life_status status, size_t line) {
    life_grid *grid = NULL;
    life_error error;
    size_t length = text ? strlen(text) : 1;
    CHECK(life_grid_parse(text, length, m, m, &grid, NULL) == status);
    CHECK(life_grid_parse(text, length, m, m, &grid, &error) == status);
    CHECK(!grid && error.line == line && (error.column > 0) == (line > 0) &&
          strlen(error.message) > 9);
}

static void files(void) {
    bad_file(NULL, 0, LIFE_ERR_NULL_POINTER, 0);
    bad_file("o!", -1, LIFE_ERR_NEGATIVE_SIZE, 0);
    bad_file("\nhello world", 0, LIFE_ERR_BAD_PATTERN, 2);
    bad_file("PK\3\4", 0, LIFE_ERR_UNSUPPORTED_FORMAT, 0);
    bad_file("x = 1, y = 1, rule = B3/S23:S9\no!", 0, LIFE_ERR_UNSUPPORTED_TOPOLOGY, 1);
    bad_file("3o!", 2, LIFE_ERR_DOES_NOT_FIT, 0);
    bad_file("x = 1, y = 1, rule = B3/S23:T70000\no!", 0, LIFE_ERR_PATTERN_TOO_LARGE, 0);

    life_grid *grid;
    life_error error = {1, 1, "stale"};
    char text[200] = "?????";
    size_t length = 9;
    CHECK(life_grid_parse("o!", SIZE_MAX, 0, 0, &grid, NULL) == LIFE_ERR_SIZE_OVERFLOW);
    CHECK(life_grid_parse("o!", 2, 0, 0, NULL, NULL) == LIFE_ERR_NULL_POINTER);
    CHECK(life_grid_parse("o!", 2, 0, 0, &grid, ASKEW(&error)) == LIFE_ERR_MISALIGNED);
    OK(life_grid_parse("O.O, and what follows", 3, 0, 0, &grid, &error));
    CHECK(error.line == 0 && error.column == 0 && !error.message[0]);
    CHECK(life_grid_format(grid, 3, NULL, 0, &length) == LIFE_ERR_UNKNOWN_CONSTANT && length == 0);
    CHECK(life_grid_format(grid, LIFE_FORMAT_CELLS, text, 6, NULL) == LIFE_ERR_NULL_POINTER);
    CHECK(life_grid_format(grid, LIFE_FORMAT_CELLS, NULL, 6, &length) == LIFE_ERR_NULL_POINTER);
    CHECK(life_grid_format(grid, LIFE_FORMAT_CELLS, text, 0, &length) == LIFE_ERR_BUFFER_TOO_SMALL);
    CHECK(life_grid_format(grid, LIFE_FORMAT_CELLS, text, length, &length) ==
          LIFE_ERR_BUFFER_TOO_SMALL);
    CHECK(length > 4 && !strcmp(text, "?????"));
    OK(life_grid_format(grid, LIFE_FORMAT_CELLS, text, length + 1, &length));
    CHECK(length == strlen(text) && !strcmp(text + length - 5, "\nO.O\n"));
    life_grid_free(grid);
}

static void rows(void) {
    int *first = board[1][0], *second = board[1][2];
    REFUSED(life_step_rows(NULL, 2, 5), LIFE_ERR_NULL_POINTER);
    REFUSED(life_step_rows((int *[]){first, NULL}, 2, 5), LIFE_ERR_NULL_POINTER);
    REFUSED(life_step_rows((int *[]){first, ASKEW(second)}, 2, 5), LIFE_ERR_MISALIGNED);
    REFUSED(life_step_rows((int *[]){first, second, first + 4}, 3, 5), LIFE_ERR_OVERLAP);
    REFUSED(life_step_rows((int *[]){first, board[0][3]}, 2, 5), LIFE_ERR_BAD_CELL);
    REFUSED(life_step_rows((int *[]){first}, -1, 5), LIFE_ERR_NEGATIVE_SIZE);
    REFUSED(life_step_rows(NULL, 3, 0), LIFE_OK);
}

static void open_grids(void) {
    life_grid *grid, *other;
    life_census *census = NULL;
    life_error error;
    life_rect bounds;
    int64_t places[2];
    size_t count;
    int states;
    const life_view *pixel = VIEW(board[1], LIFE_CELL_INT32, 1, 1, 0);
    REFUSED(life_run(board[1][0], 4, 5, 1, OPTIONS(NULL, LIFE_EDGES_OPEN, 0)), LIFE_ERR_OPEN_ARRAY);
    REFUSED(life_run_each(pixel, 1, 0, NULL, NULL), LIFE_ERR_NULL_POINTER);
    REFUSED(life_trace_batch(pixel, 1, 0, 1, NULL, NULL), LIFE_ERR_NULL_POINTER);
    REFUSED(life_trace_batch(pixel, 1, 0, SIZE_MAX, (uint64_t *)places, NULL),
            LIFE_ERR_SIZE_OVERFLOW);
    CHECK(life_rule_check("W30", NULL, &error) == LIFE_ERR_UNSUPPORTED_RULE &&
          strstr(error.message, "'W30'"));
    OK(life_rule_check("Star Wars", &states, NULL));
    CHECK(states == 4);

    OK(life_grid_parse("b2o$2o$bo!", 10, 0, 0, &other, NULL));
    CHECK(life_grid_census(other, &census) == LIFE_ERR_NOT_SETTLED && !census);
    OK(life_grid_new(4, 5, OPTIONS("/2/3", LIFE_EDGES_OPEN, 0), &grid));
    OK(life_grid_set_cell(grid, -1, -1, 2));
    CHECK(life_grid_set_cell(grid, 0, 0, 3) == LIFE_ERR_BAD_CELL);
    CHECK(life_grid_census(grid, &census) == LIFE_ERR_NOT_SETTLED);
    CHECK(life_grid_identify(grid, 9, NULL) == LIFE_ERR_NULL_POINTER);
    CHECK(life_grid_objects(NULL, &(life_objects *){NULL}) == LIFE_ERR_NULL_POINTER);
    life_identity_free(NULL), life_objects_free(NULL);
    CHECK(life_grid_set_options(grid, OPTIONS(NULL, LIFE_EDGES_OPEN, 0)) ==
          LIFE_ERR_TOO_FEW_STATES);
    CHECK(life_grid_set_options(grid, OPTIONS("/2/3", 0, 0)) == LIFE_ERR_DOES_NOT_FIT);
    CHECK(life_grid_stamp(other, 0, 0, grid, 0, LIFE_STAMP_OR) == LIFE_ERR_TOO_FEW_STATES);
    CHECK(life_grid_stamp(grid, 0, 0, other, 8, 0) == LIFE_ERR_UNKNOWN_CONSTANT);
    CHECK(life_grid_stamp(grid, 0, 0, other, 0, -1) == LIFE_ERR_UNKNOWN_CONSTANT);
    CHECK(life_grid_stamp(grid, INT64_MIN, INT64_MAX, other, 0, 0) == LIFE_ERR_OUT_OF_BOUNDS);
    CHECK(life_grid_stamp(grid, 1LL << 60, 0, other, 0, 0) == LIFE_ERR_OUT_OF_BOUNDS);
    CHECK(life_grid_stamp(grid, 0, 0, other, 0, 5) == LIFE_ERR_UNKNOWN_CONSTANT);
    CHECK(life_grid_origin(grid, places, NULL) == LIFE_ERR_NULL_POINTER);
    CHECK(life_grid_crop(grid, NULL, &other) == LIFE_ERR_NULL_POINTER);
    CHECK(life_grid_crop(grid, &(life_region){0, 0, -1, 1}, &other) == LIFE_ERR_NEGATIVE_SIZE);
    CHECK(life_grid_crop(grid, &(life_region){0, 0, 1LL << 31, 1}, &other) ==
          LIFE_ERR_SIZE_OVERFLOW);
    CHECK(life_grid_crop(grid, &(life_region){INT64_MAX, 0, 1, 1}, &other) ==
          LIFE_ERR_OUT_OF_BOUNDS);
    OK(life_grid_stamp(grid, 1LL << 40, 0, other, 0, 0));
    CHECK(life_grid_bounds(grid, &bounds) == LIFE_ERR_SIZE_OVERFLOW);
    CHECK(life_grid_live_cells(grid, places, 1, &count) == LIFE_ERR_BUFFER_TOO_SMALL && count == 6);
    REFUSED(life_grid_render(grid, 0, 0, -1, pixel), LIFE_ERR_NEGATIVE_SIZE);
    REFUSED(life_grid_render(grid, 0, 0, 63, pixel), LIFE_ERR_SIZE_OVERFLOW);
    life_grid_free(other);
    life_grid_free(grid);
    life_census_free(NULL);
}

static void time_travel(void) {
    for (int edges = 0; edges < 3; edges++) {
        life_grid *grid;
        uint64_t generation;
        OK(life_grid_new(300, 300, OPTIONS("B25/S4", edges, 0), &grid));
        OK(life_grid_run(grid, 5));
        OK(life_grid_randomize(grid, 0.3, 1));
        uint64_t population = population_of(grid);
        CHECK(life_grid_run_for(grid, 1, -1) == LIFE_ERR_BAD_SECONDS);
        CHECK(life_grid_run_for(grid, 1, NAN) == LIFE_ERR_BAD_SECONDS);
        CHECK(life_grid_run_for(grid, UINT64_MAX, 1) == LIFE_ERR_GENERATION_OVERFLOW);
        OK(life_grid_run_for(grid, 3, INFINITY));
        CHECK(life_grid_rewind(grid, 4) == LIFE_ERR_NOT_IN_PAST);
        CHECK(life_grid_rewind(grid, 9) == LIFE_ERR_NOT_IN_PAST);
        do {
            OK(life_grid_run_for(grid, 1LL << 50, 0));
            OK(life_grid_generation(grid, &generation));
        } while (generation == 8);
        OK(life_grid_rewind(grid, 5));
        CHECK(population_of(grid) == population);
        life_grid_free(grid);
    }
}

static int meddle(void *grid, uint64_t generation) {
    uint64_t read;
    OK(life_grid_generation(grid, &read));
    CHECK(read == generation && life_grid_clear(grid) == LIFE_ERR_BUSY &&
          life_grid_run(grid, 1) == LIFE_ERR_BUSY);
    life_grid_free(grid);
    return population_of(grid) > 0;
}

static void callbacks(void) {
    for (int edges = 0; edges < 3; edges++) {
        life_grid *grid;
        life_cycle cycle;
        OK(life_grid_new(300, 300, OPTIONS("B25/S4", edges, 0), &grid));
        OK(life_grid_randomize(grid, 0.3, 1));
        OK(life_grid_set_progress(grid, meddle, grid));
        CHECK(life_grid_run(grid, 1LL << 50) == LIFE_ERR_INTERRUPTED);
        CHECK(life_grid_settle(grid, UINT64_MAX, &cycle) == LIFE_ERR_INTERRUPTED);
        life_grid_free(grid);
    }
}

static int stop(void *calls, uint64_t generation) {
    (void)generation;
    return ++*(int *)calls;
}

/* Makes a long call of its own, during which it must not be called again. */
static int look_inside(void *grid, uint64_t generation) {
    static int depth;
    life_census *census;
    CHECK(++depth == 1 && generation < 1u << 30);
    CHECK(life_grid_census(grid, &census) == LIFE_ERR_NOT_SETTLED);
    return depth--;
}

/* Each of these calls would take seconds. */
static void other_long_calls(void) {
    static const char gun[] = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
                              "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";
    life_grid *far, *grid;
    size_t length;
    int calls = 0;
    OK(life_grid_parse(gun, sizeof gun - 1, 0, 0, &far, NULL));
    OK(life_grid_run(far, 400000000));
    OK(life_grid_set_progress(far, stop, &calls));
    CHECK(life_grid_format(far, LIFE_FORMAT_RLE, NULL, 0, &length) == LIFE_ERR_INTERRUPTED);

    OK(life_grid_new(100000, 100000, OPTIONS(NULL, LIFE_EDGES_OPEN, 0), &grid));
    draw(grid, 0, 0, "OOO");
    OK(life_grid_set_progress(grid, stop, &calls));
    CHECK(life_grid_paste(grid, 0, 0, far) == LIFE_ERR_INTERRUPTED);
    CHECK(life_grid_randomize(grid, 0.3, 1) == LIFE_ERR_INTERRUPTED);
    CHECK(calls == 3 && population_of(grid) == 3);
    life_grid_free(far);
    life_grid_free(grid);

    OK(life_grid_new(600, 600, OPTIONS("B25/S4", LIFE_EDGES_OPEN, 0), &grid));
    OK(life_grid_randomize(grid, 0.3, 1));
    OK(life_grid_set_progress(grid, look_inside, grid));
    CHECK(life_grid_run(grid, 1u << 30) == LIFE_ERR_INTERRUPTED);
    life_grid_free(grid);
}

int main(void) {
    fill_soup(board, sizeof board / sizeof(int), LIFE_CELL_INT32, 1);
    memcpy(saved, board, sizeof board);
    boards();
    rows();
    grids();
    open_grids();
    time_travel();
    callbacks();
    other_long_calls();
    files();
    return 0;
}
