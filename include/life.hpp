// liblife for C++17: life.h with ownership, exceptions and size checks. life.h is the manual.
#ifndef LIFE_HPP
#define LIFE_HPP

#include "life.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace life {

/// A status other than LIFE_OK. `line` and `column` are those of life_error, or 0.
class Error : public std::runtime_error {
  public:
    explicit Error(life_status code) : runtime_error(life_strerror(code)), status(code) {}
    Error(life_status code, const life_error &cause)
        : runtime_error((cause.line ? "line " + std::to_string(cause.line) + ", column " +
                                          std::to_string(cause.column) + ": "
                                    : "") +
                        cause.message),
          status(code), line(cause.line), column(cause.column) {}

    life_status status;
    std::size_t line = 0, column = 0;
};

enum class Edges { dead = LIFE_EDGES_DEAD, torus = LIFE_EDGES_TORUS };
enum class Format { rle = LIFE_FORMAT_RLE, cells = LIFE_FORMAT_CELLS };
using Rect = life_rect;
using Cycle = life_cycle;

struct Options {
    std::string rule = "B3/S23";
    Edges edges = Edges::dead;
    int threads = 0;
};

namespace detail {

inline void check(life_status status) {
    if (status != LIFE_OK) throw Error(status);
}

struct RawOptions : life_options {
    RawOptions(const Options &from)
        : life_options{from.rule.c_str(), static_cast<int>(from.edges), from.threads} {}
    const life_options *get() const { return this; }
};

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

} // namespace detail

// `cells` is any contiguous container of integers, such as a vector, array or span, holding the
// rows one after another. If its size is not that of the boards, std::length_error is thrown.

template <class Cells>
void run_batch(Cells &&cells, std::size_t count, int m, int n, std::uint64_t generations,
               const Options &options = {}) {
    const life_view first = detail::writable(cells, m, n, count);
    detail::check(life_run_batch(&first, count, 0, generations, detail::RawOptions(options).get()));
}

template <class Cells>
void run(Cells &&cells, int m, int n, std::uint64_t generations, const Options &options = {}) {
    run_batch(cells, 1, m, n, generations, options);
}

template <class Cells> void step(Cells &&cells, int m, int n) {
    const life_view board = detail::writable(cells, m, n);
    detail::check(life_run_view(&board, 1, nullptr));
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
        return *this;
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

    void run(std::uint64_t generations) { detail::check(life_grid_run(get(), generations)); }

    /// Empty if the limit came first.
    std::optional<Cycle> settle(std::uint64_t limit = UINT64_MAX) {
        Cycle cycle{};
        detail::check(life_grid_settle(get(), limit, &cycle));
        return cycle.period ? std::optional(cycle) : std::nullopt;
    }

    bool cell(int row, int column) const {
        int alive = 0;
        detail::check(life_grid_get_cell(get(), row, column, &alive));
        return alive;
    }
    void set_cell(int row, int column, bool alive) {
        detail::check(life_grid_set_cell(get(), row, column, alive));
    }

    template <class Cells> void get_cells(Rect where, Cells &&to) const {
        const life_view view = detail::writable(to, where.m, where.n);
        detail::check(life_grid_get_cells(get(), where.row, where.column, &view));
    }
    template <class Cells> void set_cells(Rect where, const Cells &from) {
        const life_view view = detail::view(from, where.m, where.n);
        detail::check(life_grid_set_cells(get(), where.row, where.column, &view));
    }

    void paste(int row, int column, const Grid &from) {
        detail::check(life_grid_paste(get(), row, column, from.get()));
    }
    void randomize(double density, std::uint64_t seed) {
        detail::check(life_grid_randomize(get(), density, seed));
    }
    void clear() { detail::check(life_grid_clear(get())); }

    /// The whole grid, as a rectangle.
    Rect whole() const {
        Rect rect{};
        detail::check(life_grid_size(get(), &rect.m, &rect.n));
        return rect;
    }
    Rect bounds() const { return ask(life_grid_bounds); }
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

    template <class Answer> Answer ask(life_status (*question)(const life_grid *, Answer *)) const {
        Answer answer{};
        detail::check(question(get(), &answer));
        return answer;
    }

    std::unique_ptr<life_grid, Free> grid_;
};

} // namespace life

#endif
