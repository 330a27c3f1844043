/* One board across many ranks: mpicc mpi.c $(pkg-config --cflags --libs life) && mpirun -n 3 a.out
 *
 * Each rank holds a strip of rows, and K rows of each neighbour's. The strip's cut edges spoil one
 * more row each generation, so after K of them just those borrowed rows are wrong, and are swapped
 * again. Any number of ranks prints the same line. */
#include <life.h>

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 1000, N = 700, K = 16, GENERATIONS = 200 };

static void fail(const char *cause) {
    fprintf(stderr, "%s\n", cause);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* A random number for each cell of the whole board. */
static uint64_t noise(uint64_t cell) {
    for (int round = 0; round < 2; round++) cell = (cell ^ cell >> 29) * 0x9e3779b97f4a7c15u + 1;
    return cell >> 16;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (M / ranks < K) fail("too many ranks: each needs at least K rows");

    /* The first and last rank borrow nothing beyond the board's real, dead edges. */
    size_t first = (size_t)M * rank / ranks, rows = (size_t)M * (rank + 1) / ranks - first;
    int up = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        down = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    int above = rank > 0 ? K : 0, below = rank < ranks - 1 ? K : 0;
    life_view strip = {malloc((above + rows + below) * N), LIFE_CELL_INT8, above + rows + below, N,
                       0};
    if (!strip.cells) fail("out of memory");
    uint8_t *own = (uint8_t *)strip.cells + above * N, *end = own + rows * N;
    for (size_t k = 0; k < rows * N; k++) own[k] = noise(first * N + k) % 3 == 0;

    for (int left = GENERATIONS; left > 0; left -= K) {
        MPI_Sendrecv(own, K * N, MPI_BYTE, up, 0, end, below * N, MPI_BYTE, down, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Sendrecv(end - K * N, K * N, MPI_BYTE, down, 0, strip.cells, above * N, MPI_BYTE, up, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        life_status status =
            life_run_view(&strip, left < K ? left : K, &(life_options){.threads = 1});
        if (status != LIFE_OK) fail(life_strerror(status));
    }

    uint64_t mine[2] = {0, 0}, all[2];
    for (size_t k = 0; k < rows * N; k++)
        mine[0] += own[k], mine[1] += own[k] * noise(first * N + k);
    MPI_Reduce(mine, all, 2, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("population %" PRIu64 ", checksum %016" PRIx64 "\n", all[0], all[1]);
    free(strip.cells);
    return MPI_Finalize();
}
