/* Loads a pattern, runs it on a board of a given size, animates it and saves the result. */
#include <life.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const char usage[] = "usage: play PATTERN ROWS COLUMNS GENERATIONS [RESULT.rle]\n"
                            "Rows and columns of 0 take the size from the file.\n"
                            "Ctrl-C ends the animation early, and still saves.\n";
enum { MOST_FRAMES = 600, MOST_ROWS = 200, MOST_COLUMNS = 400 };
static volatile sig_atomic_t interrupted;

static void interrupt(int signal) { interrupted = signal; }

static void fail(const char *subject, const char *cause) {
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(1);
}

static void check(life_status status) {
    if (status != LIFE_OK) fail("liblife", life_strerror(status));
}

static uint64_t number(const char *text, uint64_t most) {
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno || value > most)
        fail(text, "not a whole number in range");
    return value;
}

static life_grid *load(const char *path, int m, int n) {
    FILE *file = fopen(path, "rb");
    char *text = NULL;
    size_t length = 0;
    for (size_t capacity = 4096; file && !feof(file) && !ferror(file); capacity *= 2) {
        if (!(text = realloc(text, capacity))) fail(path, strerror(errno));
        length += fread(text + length, 1, capacity - length, file);
    }
    if (!file || ferror(file)) fail(path, strerror(errno));
    fclose(file);

    life_grid *grid;
    life_error error;
    if (life_grid_parse(text, length, m, n, &grid, &error) != LIFE_OK) {
        if (error.line == 0) fail(path, error.message);
        fprintf(stderr, "%s:%zu:%zu: %s\n", path, error.line, error.column, error.message);
        exit(1);
    }
    free(text);
    return grid;
}

static void save(const life_grid *grid, const char *path) {
    size_t length;
    check(life_grid_format(grid, LIFE_FORMAT_RLE, NULL, 0, &length));
    char *text = malloc(length + 1);
    if (!text) fail(path, strerror(errno));
    check(life_grid_format(grid, LIFE_FORMAT_RLE, text, length + 1, &length));
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(text, 1, length, file) != length || fclose(file))
        fail(path, strerror(errno));
    free(text);
}

static int least(int a, int b) { return a < b ? a : b; }

/* Draws as much of the board's middle as the terminal holds, two rows to a line. */
static void draw(const life_grid *grid) {
    static uint8_t cells[MOST_ROWS + 1][MOST_COLUMNS];
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) || window.ws_row < 3)
        window = (struct winsize){24, 80, 0, 0};
    int m, n;
    check(life_grid_size(grid, &m, &n));
    life_view view = {memset(cells, 0, sizeof cells), LIFE_CELL_INT8,
                      least(m, least(MOST_ROWS, 2 * window.ws_row - 4)),
                      least(n, least(MOST_COLUMNS, window.ws_col)), MOST_COLUMNS};
    check(life_grid_get_cells(grid, (m - view.m) / 2, (n - view.n) / 2, &view));
    printf("\033[H\033[J");
    for (int row = 0; row < view.m; row += 2, putchar('\n'))
        for (int column = 0; column < view.n; column++)
            fputs((const char *[]){" ", "▀", "▄",
                                   "█"}[cells[row][column] + 2 * cells[row + 1][column]],
                  stdout);
}

static void print_status(const life_grid *grid) {
    uint64_t generation, population;
    check(life_grid_generation(grid, &generation));
    check(life_grid_population(grid, &population));
    printf("generation %" PRIu64 ", population %" PRIu64 "\n", generation, population);
}

int main(int argc, char **argv) {
    if (argc != 5 && argc != 6) return fputs(usage, stderr), 2;
    uint64_t left = number(argv[4], UINT64_MAX);
    life_grid *grid = load(argv[1], (int)number(argv[2], INT_MAX), (int)number(argv[3], INT_MAX));

    if (isatty(STDOUT_FILENO)) {
        /* The first Ctrl-C waits for the frame in hand; a second ends the program at once. */
        sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESETHAND},
                  NULL);
        for (uint64_t stride = left / MOST_FRAMES + 1; left > 0 && !interrupted;) {
            draw(grid);
            print_status(grid);
            nanosleep(&(struct timespec){0, 33000000}, NULL);
            if (stride > left) stride = left;
            check(life_grid_run(grid, stride));
            left -= stride;
        }
        draw(grid);
    } else {
        check(life_grid_run(grid, left));
    }
    print_status(grid);
    if (argc == 6) save(grid, argv[5]);
    life_grid_free(grid);
    return 0;
}
