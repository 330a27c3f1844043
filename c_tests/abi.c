/* Programs are built against these layouts, values and signatures: a change here breaks them.
 * The Makefile also checks that the library exports exactly the functions that are listed here. */
#include "support.h"

#define FIELD(type, name, offset, size)                                                            \
    CHECK(offsetof(type, name) == offset && sizeof(((type *)0)->name) == size)
#define EXPORT(result, name, ...) CHECK((result(*volatile)(__VA_ARGS__)){name})

int main(void) {
    enum { P = sizeof(void *) };
    CHECK(P == 8 && sizeof(life_status) == sizeof(int));
    FIELD(life_options, rule, 0, P), FIELD(life_options, edges, 8, 4),
        FIELD(life_options, threads, 12, 4);
    FIELD(life_view, cells, 0, P), FIELD(life_view, cell_type, 8, 4), FIELD(life_view, m, 12, 4);
    FIELD(life_view, n, 16, 4), FIELD(life_view, row_stride, 24, P);
    FIELD(life_error, line, 0, P), FIELD(life_error, column, 8, P),
        FIELD(life_error, message, 16, 256);
    FIELD(life_rect, row, 0, 4), FIELD(life_rect, column, 4, 4), FIELD(life_rect, m, 8, 4),
        FIELD(life_rect, n, 12, 4);
    FIELD(life_cycle, period, 0, 8), FIELD(life_cycle, start, 8, 8);
    FIELD(life_region, row, 0, 8), FIELD(life_region, column, 8, 8);
    FIELD(life_region, m, 16, 8), FIELD(life_region, n, 24, 8);
    FIELD(life_object, apgcode, 0, P), FIELD(life_object, count, 8, 8);
    FIELD(life_object, period, 16, 8), FIELD(life_object, rows, 24, 8);
    FIELD(life_object, columns, 32, 8), FIELD(life_census, count, 0, P);
    FIELD(life_census, objects, 8, P);
    FIELD(life_identity, kind, 0, 4), FIELD(life_identity, start, 8, 8);
    FIELD(life_identity, period, 16, 8), FIELD(life_identity, rows, 24, 8);
    FIELD(life_identity, columns, 32, 8), FIELD(life_identity, least_population, 40, 8);
    FIELD(life_identity, greatest_population, 48, 8), FIELD(life_identity, heat, 56, 8);
    FIELD(life_identity, apgcode, 64, P), FIELD(life_identity, name, 72, P);
    FIELD(life_identity, description, 80, P), FIELD(life_placed_object, apgcode, 0, P);
    FIELD(life_placed_object, name, 8, P), FIELD(life_placed_object, period, 16, 8);
    FIELD(life_placed_object, rows, 24, 8), FIELD(life_placed_object, columns, 32, 8);
    FIELD(life_placed_object, bounds, 40, 32), FIELD(life_placed_object, population, 72, 8);
    FIELD(life_objects, count, 0, P), FIELD(life_objects, objects, 8, P);
    FIELD(life_search_options, root, 0, P), FIELD(life_search_options, first, 8, 8);
    FIELD(life_search_options, symmetry, 16, P), FIELD(life_search_options, rule, 24, P);
    FIELD(life_search_options, threads, 32, 4), FIELD(life_search_options, progress, 40, P);
    FIELD(life_search_options, user, 48, P), FIELD(life_find, apgcode, 0, P);
    FIELD(life_find, count, 8, 8), FIELD(life_find, samples, 16, 10 * P);
    FIELD(life_haul, rule, 0, P), FIELD(life_haul, symmetry, 8, P), FIELD(life_haul, soups, 16, 8);
    FIELD(life_haul, count, 24, P), FIELD(life_haul, finds, 32, P);
    FIELD(life_haul, longest_lifespan, 40, 8), FIELD(life_haul, longest_seed, 48, P);
    CHECK(sizeof(life_search_options) == 56 && sizeof(life_find) == 96 && sizeof(life_haul) == 56);
    CHECK(sizeof(life_placed_object) == 80);
    CHECK(sizeof(life_region) == 32 && sizeof(life_object) == 40);
    CHECK(sizeof(life_options) == 16 && sizeof(life_view) == 32 && sizeof(life_error) == 272);
    CHECK(sizeof(life_rect) == 16 && sizeof(life_cycle) == 16);

    CHECK(LIFE_EDGES_DEAD == 0 && LIFE_EDGES_TORUS == 1 && LIFE_FORMAT_RLE == 0 &&
          LIFE_FORMAT_CELLS == 1);
    CHECK(LIFE_CELL_INT8 == 1 && LIFE_CELL_INT16 == 2 && LIFE_CELL_INT32 == 4 &&
          LIFE_CELL_INT64 == 8);
    CHECK(LIFE_EDGES_OPEN == 2 && LIFE_FORMAT_MACROCELL == 2);
    CHECK(LIFE_STAMP_COPY == 0 && LIFE_STAMP_OR == 1 && LIFE_STAMP_XOR == 2);
    CHECK(LIFE_STAMP_AND == 3 && LIFE_STAMP_ERASE == 4);
    CHECK(LIFE_OPEN_SETTLE_LIMIT == 250000);
    CHECK(LIFE_KIND_UNKNOWN == 0 && LIFE_KIND_EMPTY == 1 && LIFE_KIND_STILL_LIFE == 2);
    CHECK(LIFE_KIND_OSCILLATOR == 3 && LIFE_KIND_SPACESHIP == 4 && LIFE_KIND_MIXED == 5);
    CHECK(LIFE_KIND_GUN == 6 && LIFE_KIND_PUFFER == 7);
    const life_status in_order[] = {LIFE_OK,
                                    LIFE_ERR_NULL_POINTER,
                                    LIFE_ERR_MISALIGNED,
                                    LIFE_ERR_NEGATIVE_SIZE,
                                    LIFE_ERR_SIZE_OVERFLOW,
                                    LIFE_ERR_OVERLAP,
                                    LIFE_ERR_BAD_CELL,
                                    LIFE_ERR_UNKNOWN_CONSTANT,
                                    LIFE_ERR_BAD_RULE,
                                    LIFE_ERR_UNSUPPORTED_RULE,
                                    LIFE_ERR_OUT_OF_BOUNDS,
                                    LIFE_ERR_NO_MEMORY,
                                    LIFE_ERR_BAD_THREADS,
                                    LIFE_ERR_BAD_DENSITY,
                                    LIFE_ERR_GENERATION_OVERFLOW,
                                    LIFE_ERR_BAD_PATTERN,
                                    LIFE_ERR_UNSUPPORTED_FORMAT,
                                    LIFE_ERR_UNSUPPORTED_TOPOLOGY,
                                    LIFE_ERR_DOES_NOT_FIT,
                                    LIFE_ERR_PATTERN_TOO_LARGE,
                                    LIFE_ERR_BUFFER_TOO_SMALL,
                                    LIFE_ERR_INTERNAL,
                                    LIFE_ERR_INTERRUPTED,
                                    LIFE_ERR_BUSY,
                                    LIFE_ERR_TOO_FEW_STATES,
                                    LIFE_ERR_OPEN_ARRAY,
                                    LIFE_ERR_NOT_SETTLED,
                                    LIFE_ERR_UNNAMED,
                                    LIFE_ERR_BAD_SECONDS,
                                    LIFE_ERR_NOT_IN_PAST,
                                    LIFE_ERR_BAD_SYMMETRY,
                                    LIFE_ERR_BAD_SEED,
                                    LIFE_ERR_DIFFERENT_HAULS};
    for (int value = 0; value < (int)COUNT(in_order); value++) CHECK(in_order[value] == value);

    EXPORT(int, life_step, int *, int, int);
    EXPORT(const char *, life_strerror, int);
    EXPORT(const char *, life_version, void);
    EXPORT(const char *, life_simd, void);
    EXPORT(int, life_run, int *, int, int, uint64_t, const life_options *);
    EXPORT(int, life_run_view, const life_view *, uint64_t, const life_options *);
    EXPORT(int, life_run_batch, const life_view *, size_t, size_t, uint64_t, const life_options *);
    EXPORT(int, life_grid_new, int, int, const life_options *, life_grid **);
    EXPORT(int, life_grid_clone, const life_grid *, life_grid **);
    EXPORT(void, life_grid_free, life_grid *);
    EXPORT(int, life_grid_run, life_grid *, uint64_t);
    EXPORT(int, life_grid_settle, life_grid *, uint64_t, life_cycle *);
    EXPORT(int, life_grid_known_period, const life_grid *, uint64_t *);
    EXPORT(int, life_grid_set_cells, life_grid *, int, int, const life_view *);
    EXPORT(int, life_grid_get_cells, const life_grid *, int, int, const life_view *);
    EXPORT(int, life_grid_set_cell, life_grid *, int, int, int);
    EXPORT(int, life_grid_get_cell, const life_grid *, int, int, int *);
    EXPORT(int, life_grid_paste, life_grid *, int, int, const life_grid *);
    EXPORT(int, life_grid_randomize, life_grid *, double, uint64_t);
    EXPORT(int, life_grid_clear, life_grid *);
    EXPORT(int, life_grid_size, const life_grid *, int *, int *);
    EXPORT(int, life_grid_population, const life_grid *, uint64_t *);
    EXPORT(int, life_grid_bounds, const life_grid *, life_rect *);
    EXPORT(int, life_grid_generation, const life_grid *, uint64_t *);
    EXPORT(int, life_grid_get_options, const life_grid *, life_options *);
    EXPORT(int, life_grid_set_options, life_grid *, const life_options *);
    EXPORT(int, life_grid_parse, const char *, size_t, int, int, life_grid **, life_error *);
    EXPORT(int, life_grid_format, const life_grid *, int, char *, size_t, size_t *);
    EXPORT(int, life_step_rows, int *const *, int, int);
    EXPORT(int, life_rule_check, const char *, int *, life_error *);
    EXPORT(int, life_run_each, const life_view *, size_t, size_t, const uint64_t *,
           const life_options *);
    EXPORT(int, life_trace_batch, const life_view *, size_t, size_t, size_t, uint64_t *,
           const life_options *);
    EXPORT(int, life_grid_set_progress, life_grid *, int (*)(void *, uint64_t), void *);
    EXPORT(int, life_grid_extent, const life_grid *, life_region *);
    EXPORT(int, life_grid_set_memory_limit, life_grid *, size_t);
    EXPORT(int, life_grid_trace, life_grid *, size_t, uint64_t *);
    EXPORT(int, life_grid_census, const life_grid *, life_census **);
    EXPORT(void, life_census_free, life_census *);
    EXPORT(int, life_grid_live_cells, const life_grid *, int64_t *, size_t, size_t *);
    EXPORT(int, life_grid_render, const life_grid *, int64_t, int64_t, int, const life_view *);
    EXPORT(int, life_grid_stamp, life_grid *, int64_t, int64_t, const life_grid *, int, int);
    EXPORT(int, life_grid_run_for, life_grid *, uint64_t, double);
    EXPORT(int, life_grid_rewind, life_grid *, uint64_t);
    EXPORT(int, life_grid_origin, const life_grid *, int64_t *, int64_t *);
    EXPORT(int, life_grid_crop, const life_grid *, const life_region *, life_grid **);
    EXPORT(int, life_grid_identify, const life_grid *, uint64_t, life_identity **);
    EXPORT(void, life_identity_free, life_identity *);
    EXPORT(int, life_grid_objects, const life_grid *, life_objects **);
    EXPORT(void, life_objects_free, life_objects *);
    EXPORT(int, life_search, uint64_t, const life_search_options *, life_haul **, life_error *);
    EXPORT(int, life_haul_add, const life_haul *, const life_haul *, life_haul **);
    EXPORT(void, life_haul_free, life_haul *);
    EXPORT(int, life_grid_soup, const char *, const char *, const char *, life_grid **,
           life_error *);
    return 0;
}
