/* Life in someone else's process: fork, dlclose, host threads, small stacks and hard limits.
 * It loads the library by dlopen, so that dlclose really unloads it. */
#include "support.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Large enough that a call starts threads. */
enum { M = 2600, N = 2700, GENERATIONS = 70, BYTES = M * N };
static uint8_t before[BYTES], after[BYTES];
static void *library;
#define CALL(name) (__extension__(__typeof__(name) *) dlsym(library, #name))

/* This stands in for libc's, to count the threads that the library starts. */
static int threads_started, threads_taking_signals;
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument) {
    sigset_t blocked;
    CHECK(!pthread_sigmask(SIG_BLOCK, NULL, &blocked));
    threads_taking_signals += !sigismember(&blocked, SIGUSR1);
    int error = (__extension__(__typeof__(pthread_create) *)
                     dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, run, argument);
    __atomic_add_fetch(&threads_started, !error, __ATOMIC_RELAXED);
    return error;
}

static life_status run(uint8_t *cells, int threads) {
    life_view view = {memcpy(cells, before, BYTES), LIFE_CELL_INT8, M, N, 0};
    life_status status =
        CALL(life_run_view)(&view, GENERATIONS, &(life_options){NULL, LIFE_EDGES_TORUS, threads});
    CHECK(status == LIFE_OK || status == LIFE_ERR_NO_MEMORY);
    CHECK(!memcmp(cells, status == LIFE_OK ? after : before, BYTES));
    return status;
}

/* The threads that a successful call starts. */
static int threads_for(int limit) {
    static uint8_t cells[BYTES];
    int already = threads_started;
    OK(run(cells, limit));
    return threads_started - already;
}

static void in_child(void (*test)(void)) {
    pid_t child = fork();
    if (child == 0) {
        alarm(120);
        test();
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Without threads, most of these checks would prove nothing. */
static void starts_threads(void) {
    CHECK(threads_for(0) > 0 && "this test needs two CPUs");
    CHECK(threads_taking_signals == 0);
}

static void *cancel_self(void *finished) {
    static uint8_t cells[BYTES];
    life_grid *grid;
    int already = threads_started;
    CHECK(!pthread_cancel(pthread_self()));
    OK(run(cells, 0));
    OK(CALL(life_grid_new)(2000, 2000, &(life_options){NULL, LIFE_EDGES_OPEN, 0}, &grid));
    OK(CALL(life_grid_randomize)(grid, 0.5, 1));
    OK(CALL(life_grid_run)(grid, 100));
    *(int *)finished = threads_started > already;
    pthread_testcancel();
    return NULL;
}

static void cancellation_waits_for_the_call(void) {
    pthread_t thread;
    void *result;
    int finished = 0;
    CHECK(!pthread_create(&thread, NULL, cancel_self, &finished) && !pthread_join(thread, &result));
    CHECK(finished && result == PTHREAD_CANCELED);
}

/* The deepest tree that there can be, with the most layers. */
static void deep_tree(void *cells) {
    static const char far[] =
        "#CXRLE Pos=-1000000000000000000,0\nx = 0, y = 0, rule = 2-i34q/3/256\n"
        "bo$2bo$3o$999999999999999999b2o$999999999999999999b2o!";
    life_grid *grid, *copy;
    life_cycle cycle;
    size_t length;
    OK(CALL(life_grid_parse)(far, strlen(far), 0, 0, &grid, NULL));
    OK(CALL(life_grid_set_memory_limit)(grid, 3 << 20));
    OK(CALL(life_grid_run)(grid, 1LL << 59));
    OK(CALL(life_grid_settle)(grid, 100, &cycle));
    OK(CALL(life_grid_clone)(grid, &copy));
    OK(CALL(life_grid_stamp)(copy, 0, 0, grid, 3, LIFE_STAMP_XOR));
    OK(CALL(life_grid_format)(copy, LIFE_FORMAT_MACROCELL, cells, BYTES, &length));
    CALL(life_grid_free)(copy);
    OK(CALL(life_grid_parse)(cells, length, 0, 0, &copy, NULL));
    OK(CALL(life_grid_render)(copy, -3, -3, 58, &(life_view){cells, LIFE_CELL_INT8, 9, 9, 0}));
    CALL(life_grid_free)(copy);
    CALL(life_grid_free)(grid);
}

static void one_cpu(void) {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(sched_getcpu(), &set);
    CHECK(!sched_setaffinity(0, sizeof set, &set));
    CHECK(threads_for(0) == 0 && threads_for(8) == 0);
}

static void no_thread_can_start(void) {
    if (geteuid() == 0) CHECK(!setuid(65534)); /* the limit does not bind root */
    CHECK(!setrlimit(RLIMIT_NPROC, &(struct rlimit){0, 0}));
    CHECK(threads_for(0) == 0);
}

static void no_memory_is_left(void) {
    static uint8_t cells[BYTES];
    void **hoard = NULL;
    CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){256 << 20, 256 << 20}));
    for (size_t size = 1 << 18; size >= sizeof *hoard; size /= 2)
        for (void **block; (block = malloc(size)); hoard = block) *block = hoard;
    CHECK(run(cells, 0) == LIFE_ERR_NO_MEMORY);
    /* Memory comes back little by little, until the call works. */
    while (run(cells, 0) != LIFE_OK) {
        void **block = hoard;
        hoard = *block;
        free(block);
    }
}

static void *every_kind_of_call(void *cells) {
    static const char glider[] = "x = 3, y = 3, rule = B36/S23:T90,70\nbo$2bo$3o!";
    life_grid *grid;
    life_cycle cycle;
    size_t length;
    OK(run(cells, 0));
    OK(CALL(life_run_batch)(&(life_view){cells, LIFE_CELL_INT8, 64, 64, 0}, 900, 0, 50,
                            &(life_options){"B2/S", 0, 0}));
    OK(CALL(life_run_view)(&(life_view){cells, LIFE_CELL_INT8, 50000, 9, 0}, 50, NULL));
    OK(CALL(life_run_view)(&(life_view){cells, LIFE_CELL_INT8, 100, 200, 0}, 5, NULL));
    OK(CALL(life_step)(memset(cells, 0, BYTES), 1000, 1000));
    OK(CALL(life_grid_parse)(glider, strlen(glider), 0, 0, &grid, NULL));
    OK(CALL(life_grid_settle)(grid, UINT64_MAX, &cycle));
    OK(CALL(life_grid_format)(grid, LIFE_FORMAT_RLE, cells, BYTES, &length));
    CHECK(cycle.period == 4 * 630);
    life_census *census;
    OK(CALL(life_grid_census)(grid, &census));
    CALL(life_census_free)(census);
    CALL(life_grid_free)(grid);
    life_haul *haul;
    OK(CALL(life_search)(2, &(life_search_options){.rule = "B3/S2-i34q"}, &haul, NULL));
    CALL(life_haul_free)(haul);
    OK(CALL(life_search)(1, &(life_search_options){.rule = "345/2/4"}, &haul, NULL));
    CALL(life_haul_free)(haul);
    deep_tree(cells);
    return cells;
}

static void eight_threads_on_small_stacks(void) {
    pthread_t threads[8];
    pthread_attr_t attributes;
    size_t least = sysconf(_SC_THREAD_STACK_MIN);
    CHECK(!pthread_attr_init(&attributes));
    CHECK(!pthread_attr_setstacksize(&attributes, least > 65536 ? least : 65536));
    for (int k = 0; k < 8; k++)
        CHECK(!pthread_create(&threads[k], &attributes, every_kind_of_call, zeroes(BYTES)));
    for (int k = 0; k < 8; k++) {
        void *cells;
        CHECK(!pthread_join(threads[k], &cells));
        free(cells);
    }
}

static int open_files(void) {
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void load(void) { CHECK((library = dlopen("liblife.so", RTLD_NOW))); }

int main(void) {
    fill_soup(before, BYTES, LIFE_CELL_INT8, 1);
    memcpy(after, before, BYTES);
    naive_run(&(life_view){after, LIFE_CELL_INT8, M, N, 0}, GENERATIONS, CONWAY, LIFE_EDGES_TORUS);

    load();
    in_child(no_memory_is_left);
    CHECK(threads_for(1) == 0);
    starts_threads();
    in_child(starts_threads);
    in_child(cancellation_waits_for_the_call);
    in_child(one_cpu);
    in_child(no_thread_can_start);
    in_child(eight_threads_on_small_stacks);

    /* More rounds than a process has thread-local keys. */
    int files = open_files();
    for (int round = 0; round < 1100; round++) {
        CHECK(!dlclose(library) && !dlopen("liblife.so", RTLD_NOW | RTLD_NOLOAD));
        load();
        starts_threads();
    }
    CHECK(open_files() == files);
    return 0;
}
