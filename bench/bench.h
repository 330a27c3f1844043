/* What the benchmark's sections share: timing in turn, random boards and the report. */
#ifndef BENCH_H
#define BENCH_H

#include <life.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A piece of work to time. `reset`, if there is one, runs untimed before every call of `run`. */
typedef struct {
    void (*run)(void *), (*reset)(void *);
    void *state;
    double seconds; /* set by race() */
} contender;

/* Times the contenders in turn, round after round for about `budget` seconds, and at least three
 * rounds. Each gets its median time for one call. */
void race(contender *all, int count, double budget);

typedef enum { AT_LEAST, AT_MOST, UNTARGETED } bound;

/* Prints a row: our time, the baseline's, and their ratio beside its target. AT_MOST compares our
 * time over theirs; the others compare speeds. */
void report(const char *work, double ours, const char *baseline, double theirs, bound kind,
            double target);

/* Ends the benchmark unless `condition` holds. */
void require(int condition, const char *what);
#define OK(call) require((call) == LIFE_OK, #call)

void *allocate(size_t bytes); /* zeroed */
char *read_whole(const char *path, size_t *length);
uint64_t next_random(void);
/* `count` cells of `cell_type`, each alive with the given chance. */
void *random_cells(size_t count, int cell_type, double density);
#define SOUP 0.37

/* memory_floor as a contender. */
typedef struct {
    void *cells;
    size_t bytes;
} floor_work;
void run_floor(void *work);

/* `generations` steps of a board of ints by each of the one-step functions. */
typedef struct {
    int *cells, *scratch, m, n, generations;
} int_work;
int_work int_work_new(const int *cells, int m, int n, int generations);
void int_work_free(int_work *work);
void run_life_step(void *work), run_rolling(void *work), run_textbook(void *work);

/* `generations` of packed_step from a board of bytes. Conversion is not timed. */
typedef struct {
    uint64_t *start, *now, *next, generations;
    size_t m, n, words;
} packed_work;
packed_work packed_work_new(const uint8_t *cells, int m, int n, uint64_t generations);
void packed_work_free(packed_work *work);
void run_packed(void *work), reset_packed(void *work);
int packed_cell(const packed_work *work, size_t row, size_t column);

void bench_step(void), bench_run(void), bench_grid(void), bench_patterns(void), bench_look(void);

#endif
