/* Times liblife through its C interface beside baselines.h. Arguments choose sections. */
#include "bench.h"

#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double time_calls(const contender *one, long calls) {
    if (one->reset) one->reset(one->state);
    double start = now();
    for (long call = 0; call < calls; call++) one->run(one->state);
    return (now() - start) / calls;
}

void race(contender *all, int count, double budget) {
    enum { MOST = 10, ROUNDS = 201 };
    static double times[MOST][ROUNDS];
    long calls[MOST];
    int rounds = 0;
    require(count <= MOST, "too many contenders");
    for (int k = 0; k < count; k++) calls[k] = 1;
    for (double end = now() + budget; rounds < ROUNDS && (rounds < 3 || now() < end); rounds++)
        for (int k = 0; k < count; k++) {
            times[k][rounds] = time_calls(&all[k], calls[k]);
            /* Short calls are repeated, so that the clock's own cost does not count. */
            if (!all[k].reset) calls[k] = 1 + (long)(budget / 40 / count / times[k][rounds]);
        }
    for (int k = 0; k < count; k++) {
        qsort(times[k], rounds, sizeof(double), ascending);
        all[k].seconds = times[k][rounds / 2];
    }
}

static void print_time(double seconds) {
    static const char *const units[] = {"s ", "ms", "us", "ns"};
    int unit = 0;
    for (; seconds < 1 && unit < 3; unit++) seconds *= 1000;
    printf(" %7.2f %s |", seconds, units[unit]);
}

void report(const char *work, double ours, const char *baseline, double theirs, bound kind,
            double target) {
    double ratio = kind == AT_MOST ? ours / theirs : theirs / ours;
    printf("| %-50s |", work);
    print_time(ours);
    printf(" %-15s |", baseline);
    print_time(theirs);
    printf(" %7.2f x %s |", ratio, kind == AT_MOST ? "time " : "speed");
    if (kind != UNTARGETED)
        printf(" %s %g%s", kind == AT_MOST ? "<=" : ">=", target,
               (kind == AT_MOST ? ratio <= target : ratio >= target) ? "" : ", missed");
    printf(" |\n");
    fflush(stdout);
}

void require(int condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "benchmark failed: %s\n", what);
    exit(1);
}

void *allocate(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    require(memory != NULL, "out of memory");
    return memory;
}

char *read_whole(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    require(file && !fseek(file, 0, SEEK_END), path);
    char *text = allocate(*length = ftell(file));
    rewind(file);
    require(fread(text, 1, *length, file) == *length && !fclose(file), path);
    return text;
}

uint64_t next_random(void) {
    static uint64_t state = 0x2545f4914f6cdd1d;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

void *random_cells(size_t count, int cell_type, double density) {
    uint8_t *cells = allocate(count * cell_type);
    uint64_t threshold = (uint64_t)(density * 4294967296.0);
    for (size_t k = 0; k < count; k++) cells[k * cell_type] = next_random() >> 32 < threshold;
    return cells;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } sections[] = {{"step", bench_step},
                    {"run", bench_run},
                    {"grid", bench_grid},
                    {"look", bench_look},
                    {"patterns", bench_patterns}};
    printf("liblife %s on %s\n\n", life_version(), life_simd());
    printf(
        "| Work | liblife | Baseline | Its time | Ratio | Target |\n|---|--:|---|--:|--:|---|\n");
    for (size_t k = 0; k < sizeof sections / sizeof *sections; k++) {
        int chosen = argc == 1;
        for (int arg = 1; arg < argc; arg++) chosen |= !strcmp(argv[arg], sections[k].name);
        if (chosen) sections[k].run();
    }
    return 0;
}
