/* Searching soups: the haul, adding hauls, stopping, and what is refused. */
#include "support.h"

#define OPTIONS(...) (&(life_search_options){__VA_ARGS__})

static life_haul *searched(uint64_t soups, const life_search_options *options) {
    life_haul *haul;
    OK(life_search(soups, options, &haul, NULL));
    return haul;
}

static int same_text(const char *a, const char *b) { return a && b ? !strcmp(a, b) : a == b; }

/* Checks that two hauls are equal, and frees them. */
static void same_hauls(life_haul *a, life_haul *b) {
    CHECK(a->soups == b->soups && a->count == b->count && same_text(a->rule, b->rule));
    CHECK(a->longest_lifespan == b->longest_lifespan &&
          same_text(a->longest_seed, b->longest_seed));
    for (size_t k = 0; k < a->count; k++) {
        CHECK(a->finds[k].count == b->finds[k].count &&
              same_text(a->finds[k].apgcode, b->finds[k].apgcode));
        for (int sample = 0; sample < LIFE_MOST_SAMPLES; sample++)
            CHECK(same_text(a->finds[k].samples[sample], b->finds[k].samples[sample]));
    }
    life_haul_free(a), life_haul_free(b);
}

static void one_soup(void) {
    life_haul *haul =
        searched(1, OPTIONS(.root = "r", .first = 7, .symmetry = "C2_4", .rule = "HighLife"));
    life_grid *soup;
    life_cycle cycle;
    life_census *census;
    OK(life_grid_soup(haul->longest_seed, haul->symmetry, haul->rule, &soup, NULL));
    OK(life_grid_settle(soup, LIFE_OPEN_SETTLE_LIMIT, &cycle));
    OK(life_grid_census(soup, &census));
    CHECK(same_text(haul->rule, "B36/S23") && same_text(haul->longest_seed, "r7"));
    CHECK(haul->longest_lifespan == cycle.start && haul->count == census->count && haul->count);
    for (size_t k = 0; k < haul->count; k++) {
        const life_find *find = &haul->finds[k];
        CHECK(same_text(find->apgcode, census->objects[k].apgcode) &&
              find->count == census->objects[k].count);
        CHECK(same_text(find->samples[0], "r7") && !find->samples[1]);
    }
    life_census_free(census), life_grid_free(soup), life_haul_free(haul);
}

static int stop(void *calls, uint64_t done) { return ++*(int *)calls && done > 0; }

static void stopping_and_going_on(void) {
    life_haul *first = NULL, *rest, *sum;
    int calls = 0;
    CHECK(life_search(UINT64_MAX, OPTIONS(.progress = stop, .user = &calls), &first, NULL) ==
          LIFE_ERR_INTERRUPTED);
    CHECK(calls > 0 && first && first->soups < 1000000);
    rest = searched(30, OPTIONS(.first = first->soups, .threads = 1));
    OK(life_haul_add(rest, first, &sum));
    same_hauls(sum, searched(first->soups + 30, NULL));
    life_haul_free(first), life_haul_free(rest);
}

static void refused(const life_search_options *options, life_status status, const char *says) {
    life_haul *haul = NULL;
    life_error error;
    CHECK(life_search(2, options, &haul, &error) == status && !haul && strstr(error.message, says));
}

static void bad_input(void) {
    refused(OPTIONS(.symmetry = "C3"), LIFE_ERR_BAD_SYMMETRY, "'C3'");
    refused(OPTIONS(.symmetry = "C4_1", .rule = "B2/S34H"), LIFE_ERR_BAD_SYMMETRY,
            "B2/S34H lacks the symmetry C4_1");
    refused(OPTIONS(.rule = "B9/S"), LIFE_ERR_BAD_RULE, "'B9/S'");
    refused(OPTIONS(.threads = -1), LIFE_ERR_BAD_THREADS, "negative");
    refused(OPTIONS(.first = UINT64_MAX - 1), LIFE_ERR_BAD_SEED, "2^64");
    refused(OPTIONS(.root = "\xff"), LIFE_ERR_BAD_SEED, "UTF-8");

    life_haul *none = searched(0, NULL), *other = searched(0, OPTIONS(.symmetry = "D8_1")),
              *sum = NULL;
    life_grid *grid = NULL;
    CHECK(none->soups == 0 && none->count == 0 && !none->longest_seed);
    CHECK(life_search(1, NULL, NULL, NULL) == LIFE_ERR_NULL_POINTER);
    CHECK(life_haul_add(none, other, &sum) == LIFE_ERR_DIFFERENT_HAULS);
    CHECK(life_haul_add(none, NULL, &sum) == LIFE_ERR_NULL_POINTER);
    life_haul full = {.soups = UINT64_MAX};
    CHECK(life_haul_add(&full, &full, &sum) == LIFE_ERR_SIZE_OVERFLOW && !sum);
    CHECK(life_grid_soup(NULL, NULL, NULL, &grid, NULL) == LIFE_ERR_NULL_POINTER);
    CHECK(life_grid_soup("", "c1", NULL, &grid, NULL) == LIFE_ERR_BAD_SYMMETRY && !grid);
    life_haul_free(none), life_haul_free(other), life_haul_free(NULL);
}

int main(void) {
    one_soup();
    stopping_and_going_on();
    bad_input();
    return 0;
}
