// liblife for C++17: life.h with ownership, exceptions and size checks. life.h is the manual.
#ifndef LIFE_HPP
#define LIFE_HPP

#include "life.h"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace life {

/// A status other than LIFE_OK. `line` and `column` are those of life_error, or 0.
class Error : public std::runtime_error {
  public:
    explicit Error(life_status code) : Error(code, life_strerror(code)) {}
    Error(life_status code, const char *cause) : runtime_error(cause), status(code) {}
    Error(life_status code, const life_error &cause)
        : runtime_error((cause.line ? "line " + std::to_string(cause.line) + ", column " +
                                          std::to_string(cause.column) + ": "
                                    : "") +
                        cause.message),
          status(code), line(cause.line), column(cause.column) {}

    life_status status;
    std::size_t line = 0, column = 0;
};

enum class Edges { dead = LIFE_EDGES_DEAD, torus = LIFE_EDGES_TORUS, open = LIFE_EDGES_OPEN };
enum class Format {
    rle = LIFE_FORMAT_RLE,
    cells = LIFE_FORMAT_CELLS,
    macrocell = LIFE_FORMAT_MACROCELL
};
enum class Stamp {
    copy = LIFE_STAMP_COPY,
    bit_or = LIFE_STAMP_OR,
    bit_xor = LIFE_STAMP_XOR,
    bit_and = LIFE_STAMP_AND,
    erase = LIFE_STAMP_ERASE
};
using Rect = life_rect;
using Region = life_region;
using Cycle = life_cycle;

struct Options {
    std::string rule = "B3/S23";
    Edges edges = Edges::dead;
    int threads = 0;
};

struct Place {
    std::int64_t row, column;
};

/// A life_object that owns its apgcode.
struct Object {
    std::string apgcode;
    std::uint64_t count, period;
    std::int64_t rows, columns;
};

enum class Kind {
    unknown = LIFE_KIND_UNKNOWN,
    empty = LIFE_KIND_EMPTY,
    still_life = LIFE_KIND_STILL_LIFE,
    oscillator = LIFE_KIND_OSCILLATOR,
    spaceship = LIFE_KIND_SPACESHIP,
    mixed = LIFE_KIND_MIXED,
    gun = LIFE_KIND_GUN,
    puffer = LIFE_KIND_PUFFER
};

/// A life_identity that owns its texts. Those that it lacks are empty.
struct Identity {
    Kind kind;
    std::uint64_t start, period;
    std::int64_t rows, columns;
    std::uint64_t least_population, greatest_population;
    double heat;
    std::string apgcode, name, description;
};

/// A life_placed_object that owns its texts. Those that it lacks are empty.
struct PlacedObject {
    std::string apgcode, name;
    std::uint64_t period;
    std::int64_t rows, columns;
    Region bounds;
    std::uint64_t population;
};

/// A count of generations. Any number converts to one, but one that is out of range throws.
struct Generations {
    template <class Number, class = decltype(static_cast<std::uint64_t>(std::declval<Number>()))>
    Generations(const Number &number) {
        if constexpr (std::is_signed_v<Number>)
            if (!(number >= 0)) throw Error(LIFE_ERR_NEGATIVE_SIZE, "the generations are negative");
        if constexpr (std::is_floating_point_v<Number>)
            if (number >= 0x1p64) throw Error(LIFE_ERR_GENERATION_OVERFLOW);
        count = static_cast<std::uint64_t>(number);
    }
    std::uint64_t count;
};

/// A progress callback. True means stop.
using Callback = std::function<bool(std::uint64_t)>;

/// A life_search_options that owns its texts and its callback.
struct SearchOptions {
    std::string root = "k_test";
    std::uint64_t first = 0;
    std::string symmetry = "C1", rule = "B3/S23";
    int threads = 0;
    Callback progress = nullptr;
};

/// A life_find that owns its texts.
struct Find {
    std::string apgcode;
    std::uint64_t count;
    std::vector<std::string> samples;
};

/// A life_haul that owns its finds and texts. `longest_seed` is empty if no soup settled.
struct Haul {
    std::string rule, symmetry;
    std::uint64_t soups;
    std::vector<Find> finds;
    std::uint64_t longest_lifespan;
    std::string longest_seed;
};

namespace detail {

/// What a progress callback has thrown. It must not cross the library, so it waits here, on the
/// thread of the call that it stops.
inline thread_local std::exception_ptr pending;

inline void check(life_status status) {
    if (status == LIFE_ERR_INTERRUPTED && pending)
        std::rethrow_exception(std::exchange(pending, nullptr));
    if (status != LIFE_OK) throw Error(status);
}

inline int call_back(void *callback, std::uint64_t done) noexcept {
    try {
        return (*static_cast<Callback *>(callback))(done);
    } catch (...) {
        pending = std::current_exception();
        return 1;
    }
}

inline std::string text(const char *or_null) { return or_null ? or_null : ""; }

/// Frees what a call has made, whatever is thrown.
template <class T> auto owned(T *made, void (*free)(T *)) {
    return std::unique_ptr<T, void (*)(T *)>(made, free);
}

/// Options whose rule has been checked, so that an error can say what is wrong with it.
struct RawOptions : life_options {
    RawOptions(const Options &from)
        : life_options{from.rule.c_str(), static_cast<int>(from.edges), from.threads} {
        life_error cause;
        if (from.rule == "B3/S23")
            rule = nullptr;
        else if (life_status status = life_rule_check(rule, &states, &cause))
            throw Error(status, cause);
    }
    const life_options *get() const { return this; }

    /// The same, if `Cell` can hold the rule's states.
    template <class Cell> const life_options *for_cells() const {
        if (std::is_same_v<std::remove_cv_t<Cell>, bool> && states > 2)
            throw Error(LIFE_ERR_TOO_FEW_STATES);
        return this;
    }
    int states = 2;
};

/// Room for the populations of `count` boards.
inline std::vector<std::uint64_t> populations(std::size_t count, Generations generations) {
    if (generations.count >= SIZE_MAX / (count + 1)) throw Error(LIFE_ERR_SIZE_OVERFLOW);
    return std::vector<std::uint64_t>(count * (generations.count + 1));
}

template <class Cells>
using Cell = std::remove_pointer_t<decltype(std::data(std::declval<Cells &>()))>;

/// The first of `count` boards that fill `cells` exactly.
template <class Cells> life_view view(Cells &cells, int m, int n, std::size_t count = 1) {
    static_assert(std::is_integral_v<Cell<Cells>>, "cells must be integers or bool");
    if (m < 0 || n < 0) throw Error(LIFE_ERR_NEGATIVE_SIZE);
    const std::uint64_t area = std::uint64_t(m) * std::uint64_t(n), size = std::size(cells);
    if (area == 0 ? size != 0 : size % area != 0 || size / area != count)
        throw std::length_error("a container of " + std::to_string(size) + " cells is not " +
                                std::to_string(count) + " x " + std::to_string(m) + " x " +
                                std::to_string(n));
    return {const_cast<std::remove_const_t<Cell<Cells>> *>(std::data(cells)),
            int(sizeof(Cell<Cells>)), m, n, 0};
}

template <class Cells> life_view writable(Cells &cells, int m, int n, std::size_t count = 1) {
    static_assert(!std::is_const_v<Cell<Cells>>, "these cells are written, so cannot be const");
    return view(cells, m, n, count);
}

/// Copies a haul that the library has made, and frees it.
inline Haul take(life_haul *made) {
    const auto haul = owned(made, life_haul_free);
    std::vector<Find> finds;
    for (const life_find *find = haul->finds; finds.size() < haul->count; find++) {
        const auto end = std::find(std::begin(find->samples), std::end(find->samples), nullptr);
        finds.push_back({find->apgcode, find->count, {find->samples, end}});
    }
    return {haul->rule,       haul->symmetry,         haul->soups,
            std::move(finds), haul->longest_lifespan, text(haul->longest_seed)};
}

/// A haul as C sees it.
struct RawHaul : life_haul {
    explicit RawHaul(const Haul &from)
        : life_haul{from.rule.c_str(),
                    from.symmetry.c_str(),
                    from.soups,
                    from.finds.size(),
                    nullptr,
                    from.longest_lifespan,
                    from.longest_seed.empty() ? nullptr : from.longest_seed.c_str()} {
        for (const Find &find : from.finds) {
            all.push_back({find.apgcode.c_str(), find.count, {}});
            for (std::size_t k = 0; k < find.samples.size() && k < LIFE_MOST_SAMPLES; k++)
                all.back().samples[k] = find.samples[k].c_str();
        }
        finds = all.data();
    }
    std::vector<life_find> all;
};

} // namespace detail

/// If the callback stops it, the haul is of fewer soups: the first of the range.
inline Haul search(std::uint64_t soups, SearchOptions options = {}) {
    const life_search_options raw{
        options.root.c_str(), options.first,   options.symmetry.c_str(),
        options.rule.c_str(), options.threads, options.progress ? detail::call_back : nullptr,
        &options.progress};
    life_haul *made;
    life_error cause;
    const life_status status = life_search(soups, &raw, &made, &cause);
    const std::exception_ptr thrown = std::exchange(detail::pending, nullptr);
    if (status != LIFE_OK && status != LIFE_ERR_INTERRUPTED) throw Error(status, cause);
    Haul haul = detail::take(made);
    if (thrown) std::rethrow_exception(thrown);
    return haul;
}

inline Haul operator+(const Haul &a, const Haul &b) {
    const detail::RawHaul first(a), second(b);
    life_haul *sum;
    detail::check(life_haul_add(&first, &second, &sum));
    return detail::take(sum);
}

// `cells` is any contiguous container of integers, such as a vector, array or span, holding the
// rows one after another. If its size is not that of the boards, std::length_error is thrown.

template <class Cells>
void run_batch(Cells &&cells, std::size_t count, int m, int n, Generations generations,
               const Options &options = {}) {
    const life_view first = detail::writable(cells, m, n, count);
    detail::check(life_run_batch(&first, count, 0, generations.count,
                                 detail::RawOptions(options).for_cells<detail::Cell<Cells>>()));
}

/// There is a board for each of the `generations`.
template <class Cells, class Counts = std::vector<Generations>>
void run_each(Cells &&cells, int m, int n, const Counts &generations, const Options &options = {}) {
    std::vector<std::uint64_t> counts;
    for (Generations each : generations) counts.push_back(each.count);
    const life_view first = detail::writable(cells, m, n, counts.size());
    detail::check(life_run_each(&first, counts.size(), 0, counts.data(),
                                detail::RawOptions(options).for_cells<detail::Cell<Cells>>()));
}

/// Returns `count` rows of `generations + 1` populations.
template <class Cells>
std::vector<std::uint64_t> trace_batch(Cells &&cells, std::size_t count, int m, int n,
                                       Generations generations, const Options &options = {}) {
    const life_view first = detail::writable(cells, m, n, count);
    std::vector<std::uint64_t> populations = detail::populations(count, generations);
    detail::check(life_trace_batch(&first, count, 0, generations.count, populations.data(),
                                   detail::RawOptions(options).for_cells<detail::Cell<Cells>>()));
    return populations;
}

template <class Cells>
void run(Cells &&cells, int m, int n, Generations generations, const Options &options = {}) {
    run_batch(cells, 1, m, n, generations, options);
}

template <class Cells> void step(Cells &&cells, int m, int n) {
    const life_view board = detail::writable(cells, m, n);
    detail::check(life_run_view(&board, 1, nullptr));
}

inline void step(std::vector<std::vector<int>> &board) {
    const std::size_t n = board.empty() ? 0 : board[0].size();
    if (board.size() > INT_MAX || n > INT_MAX) throw Error(LIFE_ERR_SIZE_OVERFLOW);
    std::vector<int *> rows;
    rows.reserve(board.size());
    for (std::vector<int> &row : board) {
        if (row.size() != n) throw std::length_error("the board's rows differ in length");
        rows.push_back(row.data());
    }
    detail::check(life_step_rows(rows.data(), int(rows.size()), int(n)));
}

/// Owns a life_grid. Copies are independent. One that has been moved from throws when it is used.
class Grid {
  public:
    Grid(int m, int n, const Options &options = {}) {
        life_grid *made = nullptr;
        detail::check(life_grid_new(m, n, detail::RawOptions(options).get(), &made));
        grid_.reset(made);
    }
    Grid(const Grid &other) : grid_(other.ask(life_grid_clone)) {}
    Grid(Grid &&) noexcept = default;
    Grid &operator=(Grid other) noexcept {
        grid_.swap(other.grid_);
        progress_.swap(other.progress_);
        return *this;
    }

    static Grid soup(const std::string &seed, const std::string &symmetry = "C1",
                     const std::string &rule = "B3/S23") {
        life_grid *made;
        life_error cause;
        if (life_status status =
                life_grid_soup(seed.c_str(), symmetry.c_str(), rule.c_str(), &made, &cause))
            throw Error(status, cause);
        return Grid(made);
    }

    static Grid parse(std::string_view text, int m = 0, int n = 0) {
        life_grid *made = nullptr;
        life_error cause{};
        life_status status =
            life_grid_parse(text.empty() ? "" : text.data(), text.size(), m, n, &made, &cause);
        if (status != LIFE_OK) throw Error(status, cause);
        return Grid(made);
    }

    std::string format(Format kind = Format::rle) const {
        std::size_t length = 0;
        detail::check(life_grid_format(get(), static_cast<int>(kind), nullptr, 0, &length));
        std::string text(length, '\0');
        detail::check(
            life_grid_format(get(), static_cast<int>(kind), text.data(), length + 1, &length));
        return text;
    }

    /// `callback` gets the generation, and returns whether to stop. That throws an Error with
    /// LIFE_ERR_INTERRUPTED; what the callback itself throws is passed on. Copies do not inherit
    /// it.
    void set_progress(std::function<bool(std::uint64_t)> callback) {
        auto next = std::make_unique<Callback>(std::move(callback));
        detail::check(
            life_grid_set_progress(get(), *next ? detail::call_back : nullptr, next.get()));
        progress_ = std::move(next);
    }
    void set_memory_limit(std::size_t bytes) {
        detail::check(life_grid_set_memory_limit(get(), bytes));
    }

    void run(Generations generations) { detail::check(life_grid_run(get(), generations.count)); }

    /// Runs for about so much `time` at most. generation() says how far it got.
    void run_for(Generations generations, std::chrono::duration<double> time) {
        run_for(generations, time.count());
    }
    void run_for(Generations generations, double seconds) {
        detail::check(life_grid_run_for(get(), generations.count, seconds));
    }
    void rewind(Generations generation) {
        detail::check(life_grid_rewind(get(), generation.count));
    }

    /// Runs, and returns `generations + 1` populations.
    std::vector<std::uint64_t> trace(Generations generations) {
        std::vector<std::uint64_t> populations = detail::populations(1, generations);
        detail::check(life_grid_trace(get(), generations.count, populations.data()));
        return populations;
    }

    /// Empty if the limit came first.
    std::optional<Cycle> settle(Generations limit) {
        Cycle cycle{};
        detail::check(life_grid_settle(get(), limit.count, &cycle));
        return cycle.period ? std::optional(cycle) : std::nullopt;
    }
    std::optional<Cycle> settle() { return settle(default_settle_limit()); }
    /// A board must repeat in the end, so it has no limit.
    std::uint64_t default_settle_limit() const {
        return options().edges == Edges::open ? LIFE_OPEN_SETTLE_LIMIT : UINT64_MAX;
    }

    Identity identify(Generations limit) const {
        life_identity *made = nullptr;
        detail::check(life_grid_identify(get(), limit.count, &made));
        const auto it = detail::owned(made, life_identity_free);
        return {Kind(it->kind),
                it->start,
                it->period,
                it->rows,
                it->columns,
                it->least_population,
                it->greatest_population,
                it->heat,
                detail::text(it->apgcode),
                detail::text(it->name),
                it->description};
    }
    Identity identify() const { return identify(default_settle_limit()); }

    std::vector<PlacedObject> objects() const {
        life_objects *made = nullptr;
        detail::check(life_grid_objects(get(), &made));
        const auto list = detail::owned(made, life_objects_free);
        std::vector<PlacedObject> objects;
        for (const life_placed_object *it = list->objects; objects.size() < list->count; it++)
            objects.push_back({detail::text(it->apgcode), detail::text(it->name), it->period,
                               it->rows, it->columns, it->bounds, it->population});
        return objects;
    }

    std::vector<Object> census() const {
        life_census *made = nullptr;
        detail::check(life_grid_census(get(), &made));
        const auto census = detail::owned(made, life_census_free);
        std::vector<Object> objects;
        for (const life_object *kind = made->objects; objects.size() < made->count; kind++)
            objects.push_back(
                {kind->apgcode, kind->count, kind->period, kind->rows, kind->columns});
        return objects;
    }

    int cell(int row, int column) const {
        int state = 0;
        detail::check(life_grid_get_cell(get(), row, column, &state));
        return state;
    }
    void set_cell(int row, int column, int state) {
        detail::check(life_grid_set_cell(get(), row, column, state));
    }

    template <class Cells> void get_cells(Rect where, Cells &&to) const {
        const life_view view = detail::writable(to, where.m, where.n);
        check_type<detail::Cell<Cells>>();
        detail::check(life_grid_get_cells(get(), where.row, where.column, &view));
    }
    template <class Cells> void set_cells(Rect where, const Cells &from) {
        const life_view view = detail::view(from, where.m, where.n);
        check_type<detail::Cell<const Cells>>();
        detail::check(life_grid_set_cells(get(), where.row, where.column, &view));
    }

    /// `to` is a picture of m x n.
    template <class Cells>
    void render(std::int64_t row, std::int64_t column, int shift, Cells &&to, int m, int n) const {
        static_assert(!std::is_same_v<detail::Cell<Cells>, bool>, "a bool cannot hold a count");
        const life_view view = detail::writable(to, m, n);
        detail::check(life_grid_render(get(), row, column, shift, &view));
    }

    std::vector<Place> live_cells() const {
        std::size_t count = 0;
        detail::check(life_grid_live_cells(get(), nullptr, 0, &count));
        std::vector<Place> places(count);
        detail::check(life_grid_live_cells(get(), reinterpret_cast<std::int64_t *>(places.data()),
                                           count, &count));
        return places;
    }

    /// A new open grid, whose frame is the `region`.
    Grid crop(Region region) const {
        life_grid *made = nullptr;
        detail::check(life_grid_crop(get(), &region, &made));
        return Grid(made);
    }

    void paste(int row, int column, const Grid &from) {
        detail::check(life_grid_paste(get(), row, column, from.get()));
    }
    void stamp(std::int64_t row, std::int64_t column, const Grid &from, int orientation = 0,
               Stamp mode = Stamp::copy) {
        detail::check(
            life_grid_stamp(get(), row, column, from.get(), orientation, static_cast<int>(mode)));
    }
    void randomize(double density, std::uint64_t seed) {
        detail::check(life_grid_randomize(get(), density, seed));
    }
    void clear() { detail::check(life_grid_clear(get())); }

    /// The whole board or frame, as a rectangle.
    Rect whole() const {
        Rect rect{};
        detail::check(life_grid_size(get(), &rect.m, &rect.n));
        return rect;
    }
    /// Where row 0, column 0 lies in the coordinates of the grid's file.
    Place origin() const {
        Place place{};
        detail::check(life_grid_origin(get(), &place.row, &place.column));
        return place;
    }
    Rect bounds() const { return ask(life_grid_bounds); }
    Region extent() const { return ask(life_grid_extent); }
    std::uint64_t population() const { return ask(life_grid_population); }
    std::uint64_t generation() const { return ask(life_grid_generation); }
    std::uint64_t known_period() const { return ask(life_grid_known_period); }

    Options options() const {
        const life_options raw = ask(life_grid_get_options);
        return {raw.rule, static_cast<Edges>(raw.edges), raw.threads};
    }
    void set_options(const Options &options) {
        detail::check(life_grid_set_options(get(), detail::RawOptions(options).get()));
    }

    /// For calls to life.h. The Grid still owns it.
    life_grid *get() noexcept { return grid_.get(); }
    const life_grid *get() const noexcept { return grid_.get(); }

  private:
    struct Free {
        void operator()(life_grid *grid) const noexcept { life_grid_free(grid); }
    };

    explicit Grid(life_grid *grid) : grid_(grid) {}

    template <class Cell> void check_type() const {
        if (std::is_same_v<std::remove_cv_t<Cell>, bool>)
            detail::RawOptions(options()).for_cells<Cell>();
    }

    template <class Answer> Answer ask(life_status (*question)(const life_grid *, Answer *)) const {
        Answer answer{};
        detail::check(question(get(), &answer));
        return answer;
    }

    std::unique_ptr<life_grid, Free> grid_;
    std::unique_ptr<Callback> progress_;
};

} // namespace life

#endif
