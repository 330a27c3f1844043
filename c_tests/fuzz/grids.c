/* Any sequence of calls on an open grid, under any rule, with little memory and interruptions.
 * A board that is too large for its edges to matter makes the same calls, and must agree. */
#include "input.h"

enum { SIDE = 440, MIDDLE = SIDE / 2, MOST_GENERATIONS = 170 };

static void choose_rule(char *text) {
    static const char *const named[] = {"Life",      "Life", "HighLife", "tlife",   "B2/S34H",
                                        "B13/S012V", "/2/3", "345/2/4",  "2/13/21", "3/2/200"};
    static const char digits[] = "AAABCDEFIQgZfuw+";
    if (take(4)) {
        strcpy(text, named[take(COUNT(named))]);
        return;
    }
    /* The first digit leaves out B0, under which a board and an open grid show different cells. */
    int length = take(2) ? 86 : 22;
    strcpy(text, "MAPA");
    for (int k = 1; k < length; k++) text[3 + k] = digits[take(16)];
    strcpy(text + 3 + length, take(3) ? "" : "/5");
}

static int now_and_then(void *grid, uint64_t generation) {
    (void)generation;
    population_of(grid);
    return take(2);
}

static uint64_t generation_of(const life_grid *grid) {
    uint64_t generation;
    OK(life_grid_generation(grid, &generation));
    return generation;
}

/* The board's middle is at `far` on the open grid. */
static void compare(const life_grid *plane, const life_grid *board, int64_t far) {
    int32_t pictures[2][9 * 11];
    int shift = take(9), row = take(SIDE) - MIDDLE, column = take(SIDE) - MIDDLE;
    life_region a, b;
    OK(life_grid_render(plane, far + row, column - far, shift,
                        &(life_view){pictures[0], LIFE_CELL_INT32, 9, 11, 0}));
    OK(life_grid_render(board, MIDDLE + row, MIDDLE + column, shift,
                        &(life_view){pictures[1], LIFE_CELL_INT32, 9, 11, 0}));
    OK(life_grid_extent(plane, &a));
    OK(life_grid_extent(board, &b));
    CHECK(!memcmp(pictures[0], pictures[1], sizeof *pictures) &&
          population_of(plane) == population_of(board));
    CHECK(a.m == b.m && a.n == b.n &&
          (!a.m || (a.row - far == b.row - MIDDLE && a.column + far == b.column - MIDDLE)));
}

static life_status stamp(life_grid *plane, life_grid *board, int64_t far) {
    life_grid *patch;
    int row = take(40) - 40, column = take(40) - 40, orientation = take(8), mode = take(5);
    OK(life_grid_new(1 + take(take(2) ? 6 : 40), 1 + take(20), NULL, &patch));
    OK(life_grid_randomize(patch, 0.4, take(256)));
    life_status status = life_grid_stamp(plane, far + row, column - far, patch, orientation, mode);
    if (status == LIFE_OK)
        OK(life_grid_stamp(board, MIDDLE + row, MIDDLE + column, patch, orientation, mode));
    life_grid_free(patch);
    return status;
}

static void save_and_load(life_grid **plane, int format) {
    size_t length;
    OK(life_grid_set_memory_limit(*plane, 0));
    OK(life_grid_format(*plane, format, NULL, 0, &length));
    char *text = zeroes(length);
    OK(life_grid_format(*plane, format, text, length + 1, &length));
    life_grid_free(*plane);
    OK(life_grid_parse(text, length, 0, 0, plane, NULL));
    free(text);
}

/* The open grid forgets its past when it is saved, so it may be the only one to refuse. */
static life_status rewind_both(life_grid *plane, life_grid *board, uint64_t generation) {
    life_status status = life_grid_rewind(plane, generation);
    if (status == LIFE_OK) OK(life_grid_rewind(board, generation));
    return status == LIFE_ERR_NOT_IN_PAST ? LIFE_OK : status;
}

/* Settling looks far ahead, so it is stopped at the first chance. */
static int at_once(void *user, uint64_t generation) { return (void)user, (void)generation, 1; }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = data, input_end = data + size;
    char rule[100];
    life_grid *plane, *board, *copy;
    int64_t far = take(2) ? 0 : ((int64_t)1 << take(60)) - 1;
    choose_rule(rule);
    OK(life_grid_new(take(3), take(3), &(life_options){rule, LIFE_EDGES_OPEN, 1}, &plane));
    OK(life_grid_new(SIDE, SIDE, &(life_options){rule, LIFE_EDGES_DEAD, 1}, &board));

    for (int calls = 0; input < input_end && calls < 30; calls++) {
        uint64_t before = generation_of(plane), populations[MOST_GENERATIONS + 1];
        int generations = take(take(2) ? 3 : 100) % (MOST_GENERATIONS + 1 - before);
        life_status status = LIFE_OK;
        life_census *census = NULL;
        life_cycle cycle;
        OK(life_grid_set_progress(plane, now_and_then, plane));
        switch (take(15)) {
        case 0:
        case 1:
        case 2:
            status = stamp(plane, board, far);
            break;
        case 3:
            OK(life_grid_set_memory_limit(plane, take(4) ? 1 + 20 * take(60000) : 0));
            break;
        case 4:
            if ((status = life_grid_clone(plane, &copy))) break;
            life_grid_free(plane);
            plane = copy;
            break;
        case 5:
            save_and_load(&plane, take(2) ? LIFE_FORMAT_RLE : LIFE_FORMAT_MACROCELL);
            break;
        case 6:
            choose_rule(rule);
            status = life_grid_set_options(plane, &(life_options){rule, LIFE_EDGES_OPEN, 1});
            if (status != LIFE_ERR_NO_MEMORY)
                CHECK(life_grid_set_options(board, &(life_options){rule, 0, 1}) == status);
            break;
        case 7:
            status = life_grid_trace(plane, generations, populations);
            CHECK(status || populations[generations] == population_of(plane));
            break;
        case 8:
            OK(life_grid_set_progress(plane, at_once, NULL));
            status = life_grid_settle(plane, generations, &cycle);
            if (status == LIFE_OK && cycle.period) status = life_grid_census(plane, &census);
            CHECK(status != LIFE_ERR_NOT_SETTLED);
            life_census_free(census);
            life_identity *it = NULL;
            life_objects *list = NULL;
            if (!status) status = life_grid_identify(plane, 0, &it);
            CHECK(status || !cycle.period ||
                  (it->start == cycle.start && it->period == cycle.period));
            if (!status) status = life_grid_objects(plane, &list);
            uint64_t cells = 0;
            for (size_t k = 0; list && k < list->count; k++) cells += list->objects[k].population;
            CHECK(status || cells == population_of(plane));
            life_identity_free(it), life_objects_free(list);
            break;
        case 9:
            status = life_grid_run_for(plane, generations, 0);
            break;
        case 10:
            status = rewind_both(plane, board, before - take(40) % (before + 1));
            before = generation_of(board);
            break;
        default:
            status = life_grid_run(plane, generations);
            CHECK(generation_of(plane) == before + (status ? 0 : generations) ||
                  status == LIFE_ERR_INTERRUPTED);
        }
        CHECK(status == LIFE_OK || status == LIFE_ERR_NO_MEMORY || status == LIFE_ERR_INTERRUPTED ||
              status == LIFE_ERR_TOO_FEW_STATES);
        CHECK(generation_of(plane) - before <= (uint64_t)generations);
        OK(life_grid_run(board, generation_of(plane) - before));
        compare(plane, board, far);
    }
    life_grid_free(plane);
    life_grid_free(board);
    return 0;
}
