// Searches soups as apgsearch does, on lifelib's tiles and classifier: soups RULE SYMMETRY COUNT
// It prints the seconds and the number of blocks. The headers are those of the python-lifelib
// package, generated for that one rule. TOTALISTIC chooses the tiles that only B/S rules can use.
//
// A soup whose population never repeats goes on by HashLife, to liblife's limits. apgsearch spends
// more on those, since it fits a law to their growth.
#include <classifier.h>
#include <soup/hashsoup.h>
#include <upattern.h>

#include <chrono>
#include <iostream>

using Census = std::map<std::string, int64_t>;
#ifdef TOTALISTIC
#ifdef __AVX512F__
constexpr int ROWS = 44;
#else
constexpr int ROWS = 28;
#endif
using Tiles = apg::upattern<apg::VTile<ROWS>, 28, ROWS>;
#else
using Tiles = apg::upattern<apg::UTile<2, 1>, 16>;
#endif

// Runs until the population has been the same ten times in a row, or has repeated for 40 rounds.
static bool stabilise(Tiles &tiles) {
    int populations[40] = {};
    for (int round = 0, same = 0, repeated = 0; round < 600; round++) {
        tiles.advance(0, 0, round < 400 ? 12 : 60);
        const int population = tiles.totalPopulation();
        same = population == populations[(round + 39) % 40] ? same + 1 : 0;
        repeated = population == populations[round % 40] ? repeated + 1 : 0;
        populations[round % 40] = population;
        if (same == 10 || repeated == 40) return true;
    }
    return false;
}

// Cuts the ash along its envelope over so many generations, and names the pieces.
static Census classify(Tiles &tiles, apg::classifier &classifier, int generations) {
    Census census;
    tiles.clearHistory();
    tiles.decache();
    tiles.advance(0, 1, generations);
#ifdef TOTALISTIC
    apg::incubator<56, 2 * ROWS> incubator;
    apg::copycells(&tiles, &incubator);
    classifier.deeppurge(census, incubator, nullptr, true, false);
#else
    std::vector<apg::bitworld> layers(2);
    tiles.extractPattern(layers);
    classifier.census(census, layers, nullptr, true);
#endif
    return census;
}

static bool grows(apg::pattern soup) {
    const int LEAP = 1 << 14, MOST_CELLS = 1 << 14;
    for (int generation = 0; generation < 250000; generation += LEAP) {
        soup = soup[LEAP];
        if (soup.totalPopulation() > MOST_CELLS) return true;
    }
    return false;
}

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    apg::lifetree<uint32_t, 1> tree(1000);
    apg::classifier classifier(&tree, argv[1]);
    classifier.gmax = 1024;
    Census all;
    const auto start = std::chrono::steady_clock::now();
    for (int number = 0; number < std::stoi(argv[3]); number++) {
        auto soup = apg::hashsoup("k_test" + std::to_string(number), argv[2]);
        Tiles tiles;
        // Gliders are deleted at the rim, in all four directions.
        tiles.extremal_mask = 15;
        tiles.insertPattern(soup);
        for (int envelope = 6; envelope < 1000; envelope *= 6) {
            if (!stabilise(tiles)) {
                all[grows(apg::pattern(&tree, soup, argv[1])) ? "growing" : "unsettled"]++;
                break;
            }
            const Census census = classify(tiles, classifier, envelope);
            if (census.count("PATHOLOGICAL")) continue;
            for (const auto &[apgcode, count] : census) all[apgcode] += count;
            break;
        }
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::cout << seconds.count() << ' ' << all["xs4_33"] << '\n';
}
