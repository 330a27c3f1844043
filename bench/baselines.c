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

static size_t packed_bytes(const packed_work *work) {
    return (work->m + 2) * (work->words + 2) * sizeof(uint64_t);
}

static size_t packed_index(const packed_work *work, size_t row, size_t column) {
    return (row + 1) * (work->words + 2) + 1 + column / 64;
}

packed_work packed_work_new(const uint8_t *cells, int m, int n, uint64_t generations) {
    packed_work work = {NULL, NULL, NULL, generations, m, n, ((size_t)n + 63) / 64};
    work.start = allocate(packed_bytes(&work));
    work.now = allocate(packed_bytes(&work));
    work.next = allocate(packed_bytes(&work));
    for (size_t row = 0; row < work.m; row++)
        for (size_t column = 0; column < work.n; column++)
            work.now[packed_index(&work, row, column)] |= (uint64_t)*cells++ << column % 64;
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
