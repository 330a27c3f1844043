// liblife from C++: a container in place, then a grid. Failures are exceptions.
#include <life.hpp>

#include <iostream>
#include <vector>

int main() {
    std::vector<int> board{0, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0};
    life::step(board, 4, 3);
    for (std::size_t k = 0; k < board.size(); k++)
        std::cout << board[k] << (k % 3 < 2 ? ' ' : '\n');

    life::Grid grid(6, 10, {"B3/S23", life::Edges::torus});
    grid.paste(0, 0, life::Grid::parse("bo$2bo$3o!"));
    std::cout << "period " << grid.settle()->period << '\n';
}
