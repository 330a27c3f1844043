/* Reading and writing RLE, beside bgolly. */
#include "bench.h"

#include <unistd.h>

typedef struct {
    life_grid *grid;
    char path[32], command[128];
} file_work;

static void write_file(void *state) {
    file_work *work = state;
    size_t length;
    OK(life_grid_format(work->grid, LIFE_FORMAT_RLE, NULL, 0, &length));
    char *text = allocate(length + 1);
    OK(life_grid_format(work->grid, LIFE_FORMAT_RLE, text, length + 1, &length));
    FILE *file = fopen(work->path, "wb");
    require(file && fwrite(text, 1, length, file) == length && !fclose(file), "writing a file");
    free(text);
}

static void read_file(void *state) {
    file_work *work = state;
    size_t length;
    char *text = read_whole(work->path, &length);
    life_grid_free(work->grid);
    OK(life_grid_parse(text, length, 0, 0, &work->grid, NULL));
    free(text);
}

static void run_command(void *state) { require(!system(((file_work *)state)->command), "bgolly"); }

static file_work soup_file(int side) {
    file_work work = {NULL, "/tmp/liblife-XXXXXX.rle", ""};
    require(!close(mkstemps(work.path, 4)), "making a file");
    OK(life_grid_new(side, side, NULL, &work.grid));
    OK(life_grid_randomize(work.grid, SOUP, 1));
    write_file(&work);
    snprintf(work.command, sizeof work.command, "bgolly -q -q -m 0 %s >/dev/null", work.path);
    return work;
}

void bench_patterns(void) {
    file_work soup = soup_file(4096), small = soup_file(1024), tiny = soup_file(1), copy = soup;
    uint64_t before, after;
    OK(life_grid_population(soup.grid, &before));
    snprintf(copy.command, sizeof copy.command, "bgolly -q -q -m 0 -o %s %s >/dev/null 2>&1",
             small.path, soup.path);
    contender all[] = {{read_file, NULL, &soup, 0},   {write_file, NULL, &soup, 0},
                       {write_file, NULL, &small, 0}, {read_file, NULL, &small, 0},
                       {run_command, NULL, &tiny, 0}, {run_command, NULL, &soup, 0},
                       {run_command, NULL, &copy, 0}};
    int golly = !system("command -v bgolly >/dev/null");
    race(all, golly ? 7 : 4, 5);
    OK(life_grid_population(soup.grid, &after));
    require(before == after, "the file's population");
    if (golly) {
        /* bgolly's start-up is taken off its reading, and its reading off its writing. */
        report("Reading a 4096 x 4096 soup", all[0].seconds, "bgolly",
               all[5].seconds - all[4].seconds, AT_MOST, 0.5);
        report("Writing it", all[1].seconds, "bgolly", all[6].seconds - all[5].seconds, AT_MOST,
               0.5);
    } else {
        fputs("bgolly is not installed, so files are not compared with it\n", stderr);
    }
    report("Reading 4096 x 4096", all[0].seconds, "16 x 1024 x 1024", 16 * all[3].seconds, AT_MOST,
           1.25);
    report("Writing 4096 x 4096", all[1].seconds, "16 x 1024 x 1024", 16 * all[2].seconds, AT_MOST,
           1.25);
    file_work *files[] = {&soup, &small, &tiny};
    for (int k = 0; k < 3; k++) {
        remove(files[k]->path);
        life_grid_free(files[k]->grid);
    }
}
