/* Boards, rows and texts that begin or end at a page that may not be touched. */
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ROWS = 1100 };
static size_t page;

/* `count` areas of `size` bytes, with a forbidden page before, between and after them. */
static char *fenced(size_t count, size_t size) {
    char *memory =
        mmap(NULL, count * (size + page) + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    for (size_t k = 0; k < count; k++)
        CHECK(!mprotect(memory + page + k * (size + page), size, PROT_READ | PROT_WRITE));
    return memory + page;
}

/* Takes a board through every call that reads or writes one. */
static void exercise(life_view view) {
    life_view expected = {zeroes((size_t)view.m * view.n), LIFE_CELL_INT8, view.m, view.n, 0};
    life_options torus = {NULL, LIFE_EDGES_TORUS, 0};
    life_grid *grid;
    fill_soup(expected.cells, (size_t)view.m * view.n, LIFE_CELL_INT8, view.m * 99 + view.n);
    OK(life_grid_new(view.m + 3, view.n + 5, NULL, &grid));
    OK(life_grid_set_cells(grid, 3, 5, &expected));
    OK(life_grid_get_cells(grid, 3, 5, &view));
    OK(life_grid_set_cells(grid, 0, 0, &view));
    OK(life_grid_get_cells(grid, 0, 0, &view));
    life_grid_free(grid);

    OK(view.cell_type == LIFE_CELL_INT32 && !view.row_stride ? life_step(view.cells, view.m, view.n)
                                                             : life_run_view(&view, 1, NULL));
    OK(life_run_view(&view, 0, NULL));
    OK(life_run_view(&view, 6, &torus));
    naive_run(&expected, 1, CONWAY, LIFE_EDGES_DEAD);
    naive_run(&expected, 6, CONWAY, LIFE_EDGES_TORUS);
    for (int row = 0; row < view.m; row++)
        for (int column = 0; column < view.n; column++)
            CHECK(*cell_at(&view, row, column) == *cell_at(&expected, row, column));
    free(expected.cells);
}

int main(void) {
    static const int sides[] = {1, 2, 3, 4, 7, 9, 16, 17, 31, 50, 64, 65, 131, MOST_ROWS};
    page = sysconf(_SC_PAGESIZE);
    size_t room = 64 * page, row_room = 3 * page;
    char *area = fenced(1, room), *rows = fenced(MOST_ROWS, row_room);
    for (int type = LIFE_CELL_INT8; type <= LIFE_CELL_INT64; type *= 2)
        for (size_t k = 0; k < COUNT(sides) * COUNT(sides); k++) {
            int m = sides[k / COUNT(sides)], n = sides[k % COUNT(sides)];
            size_t row_bytes = (size_t)n * type;
            if (m * n > 20000) continue;
            exercise((life_view){area, type, m, n, 0});
            exercise((life_view){area + room - m * row_bytes, type, m, n, 0});
            exercise((life_view){rows, type, m, n, row_room + page});
            exercise((life_view){rows + row_room - row_bytes, type, m, n, row_room + page});
            if (m * row_bytes <= row_room) {
                life_view first = {rows + row_room - m * row_bytes, type, m, n, 0};
                for (int board = 0; board < 19; board++)
                    memset(rows + board * (row_room + page), 0, row_room);
                OK(life_run_batch(&first, 19, row_room + page, 2, NULL));
            }
        }

    static const char glider[] = "x = 3, y = 3, rule = B3/S23:T9,7\nbo$2bo$3o";
    char *text = memcpy(area + room - strlen(glider), glider, strlen(glider));
    life_grid *grid;
    size_t length;
    OK(life_grid_parse(text, strlen(glider), 0, 0, &grid, NULL));
    CHECK(population_of(grid) == 5);
    for (int format = LIFE_FORMAT_RLE; format <= LIFE_FORMAT_CELLS; format++) {
        OK(life_grid_format(grid, format, NULL, 0, &length));
        OK(life_grid_format(grid, format, area + room - length - 1, length + 1, &length));
        CHECK(strlen(area + room - length - 1) == length);
    }
    life_grid_free(grid);
    return 0;
}
