/* What the C tests share: checks, random boards and a naive Life of their own. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <life.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))
#define OK(call) CHECK((call) == LIFE_OK)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void *zeroes(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    CHECK(memory);
    return memory;
}

static inline uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

/* Cells of any type. The tests run on little-endian machines, where the first byte is the lowest.
 */
static inline void fill_soup(void *cells, size_t count, int cell_type, uint64_t seed) {
    memset(cells, 0, count * cell_type);
    for (size_t k = 0; k < count; k++)
        ((uint8_t *)cells)[k * cell_type] = next_random(&seed) % 8 < 3;
}

static inline uint8_t *cell_at(const life_view *view, int row, int column) {
    size_t stride = view->row_stride ? view->row_stride : (size_t)view->n * view->cell_type;
    return (uint8_t *)view->cells + row * stride + (size_t)column * view->cell_type;
}

/* A rule as bits: bit k for birth with k neighbours, and bit 9 + k for survival. */
#define CONWAY (1u << 3 | 1u << 11 | 1u << 12)

static inline void naive_run(const life_view *board, uint64_t generations, unsigned rule,
                             int edges) {
    int m = board->m, n = board->n;
    uint8_t *old = (uint8_t *)zeroes((size_t)(m + 2) * (n + 2));
    while (m > 0 && n > 0 && generations--) {
        for (int y = -1; y <= m; y++)
            for (int x = -1; x <= n; x++)
                if (edges == LIFE_EDGES_TORUS || (y >= 0 && y < m && x >= 0 && x < n))
                    old[(y + 1) * (n + 2) + x + 1] = *cell_at(board, (y + m) % m, (x + n) % n);
        for (int y = 0; y < m; y++)
            for (int x = 0; x < n; x++) {
                const uint8_t *up = old + y * (n + 2) + x, *level = up + n + 2,
                              *down = level + n + 2;
                int around =
                    up[0] + up[1] + up[2] + level[0] + level[2] + down[0] + down[1] + down[2];
                *cell_at(board, y, x) = rule >> (9 * level[1] + around) & 1;
            }
    }
    free(old);
}

static inline uint64_t population_of(const life_grid *grid) {
    uint64_t population;
    OK(life_grid_population(grid, &population));
    return population;
}

/* Draws rows of '.' and 'O', separated by '/'. */
static inline void draw(life_grid *grid, int row, int column, const char *rows) {
    for (int x = column; *rows; rows++)
        if (*rows == '/')
            row++, x = column;
        else
            OK(life_grid_set_cell(grid, row, x++, *rows == 'O'));
}

/* A grid's cells in a new buffer. */
static inline life_view cells_of(const life_grid *grid, int cell_type) {
    life_view view = {NULL, cell_type, 0, 0, 0};
    OK(life_grid_size(grid, &view.m, &view.n));
    view.cells = zeroes((size_t)view.m * view.n * cell_type);
    OK(life_grid_get_cells(grid, 0, 0, &view));
    return view;
}

static inline int same_cells(const life_grid *a, const life_grid *b) {
    life_view x = cells_of(a, LIFE_CELL_INT8), y = cells_of(b, LIFE_CELL_INT8);
    int same = x.m == y.m && x.n == y.n && !memcmp(x.cells, y.cells, (size_t)x.m * x.n);
    free(x.cells);
    free(y.cells);
    return same;
}

#endif
