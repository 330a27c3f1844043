/* Any text, as a rule and as a file: it is refused with a cause, or survives being saved. */
#include "../support.h"

/* NULL if the format cannot hold the grid. */
static char *saved(const life_grid *grid, int format, size_t *length) {
    life_status status = life_grid_format(grid, format, NULL, 0, length);
    if (status == LIFE_ERR_PATTERN_TOO_LARGE || status == LIFE_ERR_TOO_FEW_STATES ||
        *length > 1000000)
        return NULL;
    char *text = zeroes(*length);
    OK(life_grid_format(grid, format, text, *length + 1, length));
    return text;
}

static void save_and_load(const life_grid *grid, int format) {
    life_grid *again;
    size_t length;
    char *first = saved(grid, format, &length);
    if (!first) return;
    OK(life_grid_parse(first, length, 0, 0, &again, NULL));
    char *second = saved(again, format, &length);
    CHECK(!strcmp(first, second));
    free(first);
    free(second);
    life_grid_free(again);
}

static void as_file(const char *text, size_t length, int m, int n) {
    life_grid *grid = NULL;
    life_error error;
    life_status status = life_grid_parse(text, length, m, n, &grid, &error);
    if (status != LIFE_OK) {
        CHECK(!grid && status != LIFE_ERR_INTERNAL && error.message[0] &&
              error.column <= length / 2 * 3 + 2); /* UTF-16 may grow by half as UTF-8. */
        for (const char *byte = error.message; *byte; byte++) CHECK(*byte >= ' ' && *byte <= '~');
        return;
    }
    uint64_t population;
    life_region extent;
    uint8_t pixels[9];
    OK(life_grid_extent(grid, &extent));
    OK(life_grid_render(grid, extent.row, extent.column, length % 63,
                        &(life_view){pixels, LIFE_CELL_INT8, 3, 3, 0}));
    if (life_grid_population(grid, &population) == LIFE_OK && population < 100000) {
        save_and_load(grid, LIFE_FORMAT_RLE);
        save_and_load(grid, LIFE_FORMAT_CELLS);
    }
    save_and_load(grid, LIFE_FORMAT_MACROCELL);
    life_grid_free(grid);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *rule = memcpy(zeroes(size), data, size);
    life_grid *grid;
    life_options options = {rule, LIFE_EDGES_DEAD, 1};
    life_status status = life_grid_new(1, 1, &options, &grid);
    CHECK(status == LIFE_OK || status == LIFE_ERR_BAD_RULE || status == LIFE_ERR_UNSUPPORTED_RULE);
    if (status == LIFE_OK) {
        OK(life_grid_get_options(grid, &options));
        OK(life_grid_set_options(grid, &options));
        life_grid_free(grid);
    }

    /* A short file may rightly fill billions of cells, which would leave no time for the others. So
     * one with a long number in it gets only the small board. */
    size_t digits = 0, longest = 0;
    for (size_t k = 0; k < size; k++) {
        digits = data[k] >= '0' && data[k] <= '9'  ? digits + 1
                 : data[k] <= ' ' || data[k] > '~' ? digits
                                                   : 0;
        if (digits > longest) longest = digits;
    }
    as_file((const char *)data, size, 37, 150);
    if (longest <= 3) as_file((const char *)data, size, 0, 0);
    free(rule);
    return 0;
}
