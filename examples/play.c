/* Plays any pattern file in the terminal, zoomed to fit, and saves the result. */
#include <life.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char usage[] = "usage: play PATTERN [GENERATIONS]\n"
                            "       play PATTERN ROWS COLUMNS GENERATIONS [RESULT.rle|.mc]\n"
                            "Rows and columns of 0 take the file's board, or an endless plane.\n"
                            "Ctrl-C ends the run early, and still saves.\n";
enum { MOST_FRAMES = 600, MOST_ROWS = 200, MOST_COLUMNS = 400 };
static volatile sig_atomic_t interrupted;

static void interrupt(int signal) { interrupted = signal; }

static int is_interrupted(void *user, uint64_t generation) {
    (void)user, (void)generation;
    return interrupted;
}

static void fail(const char *subject, const char *cause) {
    fprintf(stderr, "%s: %s\n", subject, cause);
    exit(1);
}

static void check(life_status status) {
    if (status != LIFE_OK && status != LIFE_ERR_INTERRUPTED) fail("liblife", life_strerror(status));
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

/* The old file is replaced only once the new one is whole. */
static void save(const life_grid *grid, const char *path) {
    const char *suffix = strrchr(path, '.');
    int format = suffix && !strcmp(suffix, ".mc") ? LIFE_FORMAT_MACROCELL : LIFE_FORMAT_RLE;
    size_t length;
    check(life_grid_format(grid, format, NULL, 0, &length));
    char *text = malloc(length + 1), *real = realpath(path, NULL), *temporary;
    if (!text || asprintf(&temporary, "%s.%ld.tmp", real ? real : path, (long)getpid()) < 0)
        fail(path, strerror(errno));
    check(life_grid_format(grid, format, text, length + 1, &length));

    /* A pipe or a device cannot be replaced. */
    struct stat old;
    int exists = !stat(path, &old), replaces = !exists || S_ISREG(old.st_mode);
    FILE *file = replaces ? fopen(temporary, "wbx") : fopen(path, "wb");
    if (!file) fail(path, strerror(errno));
    signal(SIGXFSZ, SIG_IGN);
    if ((exists && replaces && (access(path, W_OK) || fchmod(fileno(file), old.st_mode))) ||
        fwrite(text, 1, length, file) != length || fflush(file) ||
        (replaces && fsync(fileno(file))) || fclose(file) ||
        (replaces && rename(temporary, real ? real : path))) {
        const char *cause = strerror(errno);
        remove(temporary);
        fail(path, cause);
    }
    free(temporary);
    free(real);
    free(text);
}

static int least(int a, int b) { return a < b ? a : b; }

/* Whether `length` cells from `start` on lie in `room` cells from `first` on. */
static int fits(int64_t start, int64_t length, int64_t first, int64_t room) {
    return start >= first && start + length <= first + room;
}

/* Draws a board, or an open grid's live cells, two rows to a line. The camera moves only if it
 * must. */
static void draw(const life_grid *grid) {
    static uint8_t pixels[MOST_ROWS][MOST_COLUMNS];
    static int64_t top, left;
    static int shift;
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) || window.ws_row < 4 || window.ws_col < 4)
        window = (struct winsize){24, 80, 0, 0};
    int m = least(MOST_ROWS, 2 * window.ws_row - 4), n = least(MOST_COLUMNS, window.ws_col);

    life_options options;
    life_region shown;
    int rows, columns;
    check(life_grid_get_options(grid, &options));
    check(life_grid_size(grid, &rows, &columns));
    check(life_grid_extent(grid, &shown));
    if (options.edges != LIFE_EDGES_OPEN) {
        while ((rows - 1) >> shift >= m || (columns - 1) >> shift >= n) shift++;
        m = ((rows - 1) >> shift) + 1, n = ((columns - 1) >> shift) + 1;
    } else if (!fits(shown.row, shown.m, top, (int64_t)m << shift) ||
               !fits(shown.column, shown.n, left, (int64_t)n << shift)) {
        while (shift < 54 && (shown.m >> shift > m - m / 8 - 1 || shown.n >> shift > n - n / 8 - 1))
            shift++;
        top = shown.row + shown.m / 2 - ((int64_t)m << shift) / 2;
        left = shown.column + shown.n / 2 - ((int64_t)n << shift) / 2;
    }
    check(life_grid_render(
        grid, top, left, shift,
        &(life_view){memset(pixels, 0, sizeof pixels), LIFE_CELL_INT8, m, n, MOST_COLUMNS}));
    printf("\033[H\033[J");
    static const char *const halves[2][2] = {{" ", "▄"}, {"▀", "█"}};
    for (int row = 0; row < m; row += 2, putchar('\n'))
        for (int column = 0; column < n; column++)
            fputs(halves[pixels[row][column] > 0][pixels[row + 1][column] > 0], stdout);
    printf("1:%" PRIu64 ", ", (uint64_t)1 << shift);
}

static void print_status(const life_grid *grid) {
    uint64_t generation, population;
    check(life_grid_generation(grid, &generation));
    check(life_grid_population(grid, &population));
    printf("generation %" PRIu64 ", population %" PRIu64 "\n", generation, population);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc == 4 || argc > 6) return fputs(usage, stderr), 2;
    int has_size = argc > 4, is_shown = isatty(STDOUT_FILENO);
    uint64_t left = argc > 2 ? number(argv[has_size ? 4 : 2], UINT64_MAX) : MOST_FRAMES;
    life_grid *grid =
        has_size ? load(argv[1], (int)number(argv[2], INT_MAX), (int)number(argv[3], INT_MAX))
                 : load(argv[1], 0, 0);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = SA_RESETHAND}, NULL);
    check(life_grid_set_progress(grid, is_interrupted, NULL));

    for (uint64_t stride = is_shown ? (left - 1) / MOST_FRAMES + 1 : left; left > 0 && !interrupted;
         left -= stride) {
        if (is_shown) {
            draw(grid);
            print_status(grid);
            nanosleep(&(struct timespec){0, 33000000}, NULL);
        }
        if (stride > left) stride = left;
        check(life_grid_run(grid, stride));
    }
    if (is_shown) draw(grid);
    print_status(grid);
    if (argc == 6) save(grid, argv[5]);
    life_grid_free(grid);
    return 0;
}
