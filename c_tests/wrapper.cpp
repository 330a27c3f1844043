// life.hpp.
#include "support.h"

#include <life.hpp>

#include <array>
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
    life::Error error = thrown<life::Error>([] { life::Grid::parse("x = 1, y = 1\noq!"); });
    CHECK(error.line == 2 && error.column == 2 && strstr(error.what(), "line 2, column 2: "));
    CHECK(thrown<life::Error>([] { life::Grid::parse({}); }).status == LIFE_ERR_BAD_PATTERN);
}

int main() {
    containers<bool>();
    containers<std::uint16_t>();
    containers<int>();
    containers<std::int64_t>();
    grids();
}
