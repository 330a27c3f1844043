// life.hpp.
#include "support.h"

#include <life.hpp>

#include <array>
#include <thread>
#include <vector>

template <class Exception, class Call> static Exception thrown(Call call) {
    try {
        call();
    } catch (const Exception &exception) {
        return exception;
    }
    CHECK(!"nothing was thrown");
    abort();
}

template <class Cell> static void containers() {
    std::array<Cell, 12> board{0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0};
    const std::array<Cell, 12> after{0, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0};
    life::step(board, 4, 3);
    CHECK(board == after);
    thrown<std::length_error>([&] { life::step(board, 4, 4); });
    thrown<std::length_error>([&] { life::run_batch(board, 3, 2, 3, 1); });
    CHECK(thrown<life::Error>([&] { life::step(board, -4, -3); }).status == LIFE_ERR_NEGATIVE_SIZE);
    CHECK(thrown<life::Error>([&] { life::run(board, 4, 3, 1, {"B9"}); }).status ==
          LIFE_ERR_BAD_RULE);
    CHECK(board == after);
    life::run_batch(board, 2, 2, 3, 1, {"B012345678/S", life::Edges::torus});
    for (size_t k = 0; k < board.size(); k++) CHECK(board[k] == !after[k]);
}

static void grids() {
    life::Grid glider = life::Grid::parse("bo$2bo$3o!"), grid(6, 10, {"Life", life::Edges::torus});
    grid.paste(1, 2, glider);
    life::Grid copy = grid;
    CHECK(!grid.settle(4) && grid.bounds().column == 3 && copy.bounds().column == 2);
    CHECK(grid.settle()->period == 120 && grid.generation() == 120 && grid.known_period() > 0);
    copy.run(120);
    CHECK(life::Grid::parse(grid.format()).format(life::Format::cells) ==
          copy.format(life::Format::cells));

    std::vector<long> cells(60);
    grid.get_cells(grid.whole(), cells);
    CHECK(cells[13] == 1 && grid.cell(1, 3));
    grid.clear();
    grid.set_cell(5, 9, true);
    grid.set_cells({0, 0, 1, 3}, std::vector<char>{1, 1, 1});
    thrown<std::length_error>([&] { grid.get_cells({0, 0, 2, 2}, cells); });
    CHECK(grid.population() == 4);
    grid.set_options({"23/36"});
    CHECK(grid.options().rule == "B36/S23" && grid.options().edges == life::Edges::dead);
    grid.randomize(1, 0);
    grid.run(1);

    copy = std::move(grid);
    CHECK(copy.population() == 4);
    CHECK(thrown<life::Error>([&] { grid.run(1); }).status == LIFE_ERR_NULL_POINTER);
    life::Error error = thrown<life::Error>([] { life::Grid::parse("x = 1, y = 1\no?!"); });
    CHECK(error.line == 2 && error.column == 2 && strstr(error.what(), "line 2, column 2: "));
    CHECK(thrown<life::Error>([] { life::Grid::parse({}); }).status == LIFE_ERR_BAD_PATTERN);
}

static void rows_and_batches() {
    std::vector<std::vector<int>> board{{1, 1}, {1, 0}};
    life::step(board);
    CHECK(board[1][1] == 1);
    board[1].push_back(0);
    thrown<std::length_error>([&] { life::step(board); });

    std::vector<char> pairs{1, 1, 1, 1, 1, 1};
    life::run_each(pairs, 1, 3, {0, 1});
    CHECK((life::trace_batch(pairs, 2, 1, 3, 2) == std::vector<std::uint64_t>{3, 1, 0, 1, 0, 0}));
    thrown<life::Error>([&] { life::run(pairs, 2, 3, -1); });
    thrown<life::Error>([&] { life::run_each(pairs, 1, 3, std::vector<int>{1, -1}); });
    CHECK(strstr(thrown<life::Error>([&] { life::run(pairs, 2, 3, 1, {"R2,C0"}); }).what(),
                 "Larger than Life"));
    std::array<bool, 1> bools{true};
    CHECK(thrown<life::Error>([&] { life::run(bools, 1, 1, 1, {"/2/3"}); }).status ==
          LIFE_ERR_TOO_FEW_STATES);
    thrown<life::Error>([&] { life::Grid(1, 1, {"/2/3"}).get_cells({0, 0, 1, 1}, bools); });
}

static void open_grids() {
    life::Grid grid(0, 0, {"Life", life::Edges::open}), glider = life::Grid::parse("xq4_153");
    grid.stamp(-5, -5, glider, 2, life::Stamp::bit_or);
    thrown<life::Error>([&] { grid.run(-1); });
    CHECK(thrown<life::Error>([&] { grid.set_cell(0, 0, 2); }).status == LIFE_ERR_BAD_CELL);
    CHECK(grid.settle()->period == 4 && grid.census().at(0).apgcode == "xq4_153");
    CHECK(grid.identify().kind == life::Kind::spaceship && grid.identify(0).name == "glider");
    CHECK(grid.objects().at(0).bounds.row == grid.extent().row);
    grid.run(4e12);
    CHECK(grid.trace(2).back() == 5 && grid.live_cells().at(0).row == grid.extent().row);
    grid.rewind(7);
    grid.run_for(2, std::chrono::hours(1));
    CHECK(grid.generation() == 9);
    life::Grid part = grid.crop(grid.extent());
    CHECK(part.origin().row == grid.extent().row && part.population() == 5);
    part.stamp(0, 0, part, 0, life::Stamp::erase);
    CHECK(part.population() == 0);
    std::array<int, 1> pixel;
    grid.render(grid.extent().row, grid.extent().column, 2, pixel, 1, 1);
    CHECK(pixel[0] == 5 &&
          life::Grid::parse(grid.format(life::Format::macrocell)).population() == 5);

    life::Grid seeds = life::Grid::parse("x = 4, y = 2, rule = Seeds\n2obo$b3o!");
    seeds.set_progress([](std::uint64_t) { return true; });
    CHECK(thrown<life::Error>([&] { seeds.run(1 << 30); }).status == LIFE_ERR_INTERRUPTED);
    seeds.set_progress([](std::uint64_t) -> bool { throw 7; });
    CHECK(thrown<int>([&] { seeds.run(1 << 30); }) == 7);
}

/// Each thread gets the exception that the callback threw on that thread.
static void concurrent_readers() {
    life::Grid gun = life::Grid::parse("24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
                                       "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!");
    gun.run(4e8);
    gun.set_progress([](std::uint64_t) -> bool { throw std::this_thread::get_id(); });
    auto read = [&] {
        CHECK(thrown<std::thread::id>([&] { gun.format(); }) == std::this_thread::get_id());
    };
    std::thread first(read), second(read);
    first.join();
    second.join();
}

static void soups() {
    life::SearchOptions options;
    options.symmetry = "D8_4";
    const life::Haul whole = life::search(40, options), first = life::search(15, options);
    options.first = first.soups;
    const life::Haul sum = life::search(25, options) + first;
    CHECK(sum.soups == 40 && sum.longest_seed == whole.longest_seed && sum.symmetry == "D8_4");
    CHECK(sum.finds.at(0).samples == whole.finds.at(0).samples &&
          sum.finds[0].samples.size() == 10);
    CHECK(life::Grid::soup(sum.longest_seed, "D8_4").settle()->start == sum.longest_lifespan);
    CHECK(thrown<life::Error>([&] { sum + life::search(1); }).status == LIFE_ERR_DIFFERENT_HAULS);
    CHECK(strstr(thrown<life::Error>([] { life::Grid::soup("a", "C9"); }).what(), "'C9'"));

    options.progress = [](std::uint64_t) { return true; };
    CHECK(life::search(1ull << 50, options).soups < 1000000);
    options.progress = [](std::uint64_t) -> bool { throw 7; };
    CHECK(thrown<int>([&] { life::search(1ull << 50, options); }) == 7);
}

int main() {
    soups();
    concurrent_readers();
    rows_and_batches();
    open_grids();
    containers<bool>();
    containers<std::uint16_t>();
    containers<int>();
    containers<std::int64_t>();
    grids();
}
