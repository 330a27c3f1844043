/* A glider crosses a board of ints. */
#include <life.h>

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { M = 10, N = 16, FRAMES = 25 };

int main(void) {
    int board[M][N] = {{0, 1, 0}, {0, 0, 1}, {1, 1, 1}};
    for (int generation = 0; generation < FRAMES; generation++) {
        printf("generation %d\n", generation);
        for (int row = 0; row < M; row++)
            for (int column = 0; column < N; column++)
                printf("%c%c", board[row][column] ? 'O' : '.', column < N - 1 ? ' ' : '\n');

        life_status status = life_step(&board[0][0], M, N);
        if (status != LIFE_OK) {
            fprintf(stderr, "life_step: %s\n", life_strerror(status));
            return 1;
        }
        if (isatty(STDOUT_FILENO) && generation < FRAMES - 1) {
            nanosleep(&(struct timespec){0, 80000000}, NULL);
            printf("\033[%dA", M + 1); /* back to the top, to draw over this frame */
        }
    }
    return 0;
}
