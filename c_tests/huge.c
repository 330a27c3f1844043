/* One board of more than 2^31 cells. It needs 9 GB. */
#include "support.h"

enum { M = 46400, N = 46300 };

/* Blinkers lie at the start, across cell 2^31 and at the end. */
static const int middles[][2] = {{1, 1}, {(1u << 31) / N, (1u << 31) % N}, {M - 2, N - 2}};

static void expect(const life_view *board, int upright) {
    size_t alive = 0;
    for (size_t k = 0; k < (size_t)M * N; k++)
        alive += ((uint8_t *)board->cells)[k * board->cell_type];
    CHECK(alive == 3 * COUNT(middles));
    for (size_t k = 0; k < COUNT(middles); k++)
        for (int d = -1; d <= 1; d++)
            CHECK(*cell_at(board, middles[k][0] + d * upright, middles[k][1] + d * !upright));
}

int main(void) {
    life_view board = {zeroes((size_t)M * N * sizeof(int)), LIFE_CELL_INT32, M, N, 0};
    for (size_t k = 0; k < COUNT(middles); k++)
        for (int d = -1; d <= 1; d++) *cell_at(&board, middles[k][0], middles[k][1] + d) = 1;
    OK(life_step(board.cells, M, N));
    expect(&board, 1);
    OK(life_run(board.cells, M, N, 1001, NULL));
    expect(&board, 0);
    *cell_at(&board, M - 1, N - 1) = 2;
    CHECK(life_step(board.cells, M, N) == LIFE_ERR_BAD_CELL);
    *cell_at(&board, M - 1, N - 1) = 0;
    expect(&board, 0);
    free(board.cells);
    return 0;
}
