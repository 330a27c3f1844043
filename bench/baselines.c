/* The loops of baselines.h, and life_step, as contenders. */
#include "baselines.h"
#include "bench.h"

void run_floor(void *state) {
    floor_work *work = state;
    volatile uint32_t seen = memory_floor(work->cells, work->bytes);
    (void)seen;
}

int_work int_work_new(const int *cells, int m, int n, int generations) {
    size_t bytes = (size_t)m * n * sizeof(int);
    int *scratch = allocate((2 * (size_t)n + 18) * sizeof(int));
    return (int_work){memcpy(allocate(bytes), cells, bytes), scratch, m, n, generations};
}

void int_work_free(int_work *work) {
    free(work->cells);
    free(work->scratch);
}

void run_life_step(void *state) {
    int_work *work = state;
    for (int k = 0; k < work->generations; k++) life_step(work->cells, work->m, work->n);
}

void run_rolling(void *state) {
    int_work *work = state;
    for (int k = 0; k < work->generations; k++)
        rolling_step(work->cells, work->m, work->n, work->scratch);
}

void run_textbook(void *state) {
    int_work *work = state;
    for (int k = 0; k < work->generations; k++) textbook_step(work->cells, work->m, work->n);
}

#define ROLLING_VIEW(type)                                                                         \
    for (int k = 0; view->cell_type == sizeof(type) && k < generations; k++) {                     \
        int m = view->m, n = view->n;                                                              \
        size_t pitch = view->row_stride / sizeof(type);                                            \
        type *restrict above = scratch, *restrict sums = above + n + 16;                           \
        memset(above, 0, n * sizeof *above);                                                       \
        sums[0] = sums[n + 1] = 0;                                                                 \
        for (int i = 0; i < m; i++) {                                                              \
            type *restrict row = (type *)view->cells + i * pitch;                                  \
            if (i + 1 < m)                                                                         \
                for (int j = 0; j < n; j++) {                                                      \
                    sums[j + 1] = above[j] + row[j] + row[j + pitch];                              \
                    above[j] = row[j];                                                             \
                }                                                                                  \
            else                                                                                   \
                for (int j = 0; j < n; j++) sums[j + 1] = above[j] + row[j];                       \
            for (int j = 0; j < n; j++)                                                            \
                row[j] = (type)((sums[j] + sums[j + 1] + sums[j + 2] - row[j]) | row[j]) == 3;     \
        }                                                                                          \
    }

void rolling_view(const life_view *view, int generations, void *scratch) {
    ROLLING_VIEW(uint8_t)
    ROLLING_VIEW(uint16_t)
    ROLLING_VIEW(uint32_t)
    ROLLING_VIEW(uint64_t)
}

static size_t packed_bytes(const packed_work *work) {
    return (work->m + 2) * (work->words + 2) * sizeof(uint64_t);
}

static size_t packed_index(const packed_work *work, size_t row, size_t column) {
    return (row + 1) * (work->words + 2) + 1 + column / 64;
}

/* Called with a constant type, these become a load or store of that width. */
static inline uint64_t cell(const void *row, size_t column, int type) {
    return type == 1   ? ((const uint8_t *)row)[column]
           : type == 2 ? ((const uint16_t *)row)[column]
           : type == 4 ? ((const uint32_t *)row)[column]
                       : ((const uint64_t *)row)[column];
}

static inline void set_cell(void *row, size_t column, int type, int alive) {
    if (type == 1) ((uint8_t *)row)[column] = alive;
    if (type == 2) ((uint16_t *)row)[column] = alive;
    if (type == 4) ((uint32_t *)row)[column] = alive;
    if (type == 8) ((uint64_t *)row)[column] = alive;
}

static inline __attribute__((always_inline)) void convert(packed_work work, const life_view *view,
                                                          int type, int packing) {
    char *cells = view->cells;
    size_t stride = view->row_stride ? view->row_stride : work.n * type;
    for (size_t row = 0; row < work.m; row++, cells += stride)
        for (size_t column = 0; column < work.n; column += 64) {
            size_t count = work.n - column < 64 ? work.n - column : 64;
            uint64_t *place = &work.now[packed_index(&work, row, column)],
                     word = packing ? 0 : *place;
            for (size_t bit = 0; bit < count; bit++)
                if (packing)
                    word |= cell(cells, column + bit, type) << bit;
                else
                    set_cell(cells, column + bit, type, word >> bit & 1);
            if (packing) *place = word;
        }
}

void packed_convert(packed_work *work, const life_view *view, int packing) {
#pragma GCC unroll 4
    for (int type = 1; type <= 8; type *= 2)
        if (view->cell_type == type)
            packing ? convert(*work, view, type, 1) : convert(*work, view, type, 0);
}

packed_work packed_work_new(const uint8_t *cells, int m, int n, uint64_t generations) {
    packed_work work = {NULL, NULL, NULL, generations, m, n, ((size_t)n + 63) / 64};
    work.start = allocate(packed_bytes(&work));
    work.now = allocate(packed_bytes(&work));
    work.next = allocate(packed_bytes(&work));
    packed_convert(&work, &(life_view){(void *)cells, LIFE_CELL_INT8, m, n, 0}, 1);
    memcpy(work.start, work.now, packed_bytes(&work));
    return work;
}

void packed_work_free(packed_work *work) {
    free(work->start);
    free(work->now);
    free(work->next);
}

void reset_packed(void *state) {
    packed_work *work = state;
    memcpy(work->now, work->start, packed_bytes(work));
}

void run_packed(void *state) {
    packed_work *work = state;
    for (uint64_t k = 0; k < work->generations; k++) {
        uint64_t *next = work->next;
        packed_step(next, work->now, work->m, work->words);
        work->next = work->now;
        work->now = next;
    }
}

int packed_cell(const packed_work *work, size_t row, size_t column) {
    return work->now[packed_index(work, row, column)] >> column % 64 & 1;
}
