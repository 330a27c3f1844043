// Times lifelib's tile engine under B3/S23: upattern GENERATIONS < cells.rle
// It prints the seconds and the population. The headers are those of the python-lifelib package.
#include <upattern.h>

#include <chrono>
#include <iostream>
#include <iterator>

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    apg::upattern<apg::VTile28, 28> tiles;
    tiles.insertPattern(std::string(std::istreambuf_iterator<char>(std::cin), {}));
    const auto start = std::chrono::steady_clock::now();
    tiles.advance(apg::rule2int("b3s23"), 0, std::stoull(argv[1]));
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << seconds.count() << ' ' << tiles.totalPopulation() << '\n';
}
