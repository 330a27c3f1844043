/* Any sequence of calls on a grid and on the caller's boards, against the naive Life. */
#include "input.h"

typedef struct {
    unsigned rule;
    char text[24];
    life_options options;
} game;

static void choose_game(game *chosen) {
    chosen->rule = take(3) ? CONWAY : (unsigned)take(1 << 18);
    char *end = chosen->text;
    for (int bit = 0; bit < 18; bit++) {
        if (bit % 9 == 0) *end++ = bit ? 'S' : 'B';
        if (chosen->rule >> bit & 1) *end++ = '0' + bit % 9;
    }
    *end = 0;
    chosen->options.rule = chosen->text;
    chosen->options.edges = take(2);
    chosen->options.threads = take(3);
}

/* `count` boards of soup, ending exactly where their memory does. */
static life_view choose_boards(int m, int n, int count) {
    int type = 1 << take(4), pitch = n + (take(3) ? 0 : take(9));
    size_t cells = (size_t)count * m * pitch - (pitch - n);
    life_view view = {malloc(cells * type), type, m, n, (size_t)pitch * type};
    fill_soup(view.cells, cells, type, take(256));
    return view;
}

static life_view part(life_view view, int row, int column, int m, int n) {
    view.cells = cell_at(&view, row, column);
    view.m = m, view.n = n;
    return view;
}

static void copy(life_view to, life_view from) {
    for (int k = 0; k < to.m * to.n; k++)
        *cell_at(&to, k / to.n, k % to.n) = *cell_at(&from, k / to.n, k % to.n);
}

static void check_same(life_view a, life_view b) {
    for (int row = 0; row < a.m; row++)
        for (int column = 0; column < a.n; column++)
            CHECK(*cell_at(&a, row, column) == *cell_at(&b, row, column));
}

static life_view blank(int m, int n) {
    return (life_view){zeroes((size_t)m * n), LIFE_CELL_INT8, m, n, n};
}

static void run_batch(int m, int n, int generations, const game *chosen) {
    int count = 1 + take(m * n < 1000 ? 40 : 2);
    life_view first = choose_boards(m, n, count), expected = blank(count * m, n);
    copy(expected, part(first, 0, 0, count * m, n));
    OK(life_run_batch(&first, count, 0, generations / count, &chosen->options));
    for (int k = 0; k < count; k++) {
        life_view board = part(expected, k * m, 0, m, n);
        naive_run(&board, generations / count, chosen->rule, chosen->options.edges);
    }
    check_same(expected, part(first, 0, 0, count * m, n));
    free(first.cells);
    free(expected.cells);
}

static void settle(life_grid *grid, life_view expected, int limit, const game *chosen) {
    uint64_t before, after;
    life_cycle cycle;
    OK(life_grid_generation(grid, &before));
    OK(life_grid_settle(grid, limit, &cycle));
    OK(life_grid_generation(grid, &after));
    CHECK(after - before <= (uint64_t)limit && (cycle.period || after - before == (uint64_t)limit));
    naive_run(&expected, after - before, chosen->rule, chosen->options.edges);
    if (cycle.period && cycle.period <= (uint64_t)limit && cycle.start <= after) {
        life_view now = cells_of(grid, LIFE_CELL_INT8);
        for (uint64_t k = 1; k <= cycle.period; k++) {
            naive_run(&now, 1, chosen->rule, chosen->options.edges);
            CHECK(!memcmp(now.cells, expected.cells, (size_t)now.m * now.n) == (k == cycle.period));
        }
        free(now.cells);
        OK(life_grid_run(grid, cycle.period << 40));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = data, input_end = data + size;
    int across = 1 + take(take(2) ? 300 : 20), along = 1 + take(take(2) ? 60000 / across : 100),
        turned = take(2);
    int m = turned ? along : across, n = turned ? across : along;
    life_view expected = blank(m, n);
    life_grid *grid, *other;
    game chosen;
    choose_game(&chosen);
    OK(life_grid_new(m, n, &chosen.options, &grid));

    /* The naive Life is slow, so each input gets only so many cell updates. */
    for (int budget = 4000000; input < input_end && budget > 0;) {
        int row = take(m), column = take(n),
            generations = take(take(2) ? 10 : 300) % (1 + budget / (m * n));
        int most = take(2) ? 9 : 60000, rows = 1 + take(m - row) % most,
            columns = 1 + take(n - column) % most;
        life_view window = part(expected, row, column, rows, columns),
                  patch = choose_boards(rows, columns, 1);
        budget -= (generations + 3) * (m + 2) * (n + 2);
        switch (take(10)) {
        case 0:
            OK(life_grid_set_cells(grid, row, column, &patch));
            copy(window, patch);
            break;
        case 1:
            OK(life_grid_new(rows, columns, NULL, &other));
            OK(life_grid_set_cells(other, 0, 0, &patch));
            OK(life_grid_paste(grid, row, column, other));
            life_grid_free(other);
            copy(window, patch);
            break;
        case 2:
            OK(life_grid_set_cell(grid, row, column, *cell_at(&window, 0, 0) ^= 1));
            break;
        case 3:
            OK(life_grid_get_cells(grid, row, column, &patch));
            check_same(window, patch);
            break;
        case 4:
            OK(life_grid_clone(grid, &other));
            life_grid_free(grid);
            grid = other;
            break;
        case 5:
            choose_game(&chosen);
            OK(life_grid_set_options(grid, &chosen.options));
            break;
        case 6:
            run_batch(rows, columns, generations, &chosen);
            break;
        case 7:
            settle(grid, expected, generations, &chosen);
            break;
        default:
            OK(life_grid_run(grid, generations));
            naive_run(&expected, generations, chosen.rule, chosen.options.edges);
        }
        free(patch.cells);
    }

    life_view result = cells_of(grid, LIFE_CELL_INT32);
    check_same(result, expected);
    OK(life_step(result.cells, m, n));
    naive_run(&expected, 1, CONWAY, LIFE_EDGES_DEAD);
    check_same(result, expected);
    free(result.cells);
    free(expected.cells);
    life_grid_free(grid);
    return 0;
}
