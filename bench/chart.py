"""Draws the benchmark's headline rows: chart.py TABLE.md CHART.svg"""

import math
import sys
from html import escape
from pathlib import Path

HEADLINES = [
    "life_step, 50 x 50",
    "life_run, 4096 x 4096, 1,000 generations",
    "Python, 1000 x 1000 uint8, one step",
    "B2-a3/S23-a4i, 2048 x 2048, 64 generations",
    "Open soup under /2/3, 2^8",
    "acorn, 2^13",
    "breeder, 2^30",
    "metapixel-galaxy, 2^22",
    "unlimited-novelty, 2^18",
    "Open grids, 15 patterns, geometric mean",
    "Searching soups, B3/S23, C1",
]
LEFT, DECADE, PITCH = 350, 180, 26


def main(table: str, chart: str) -> None:
    lines = Path(table).read_text().splitlines()
    cells = ([cell.strip() for cell in line.split("|")] for line in lines if line.startswith("|"))
    rows = {row[1].split(" (")[0]: row for row in cells}
    bottom = 36 + PITCH * len(HEADLINES)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="860" height="{bottom + 28}"'
        ' font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="20" font-weight="bold">Speed over each rival: {lines[0]}</text>',
    ]
    for power in range(3):
        x = LEFT + power * DECADE
        parts.append(f'<path d="M{x} 30V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{10**power}x</text>')
    for index, work in enumerate(HEADLINES):
        y, ratio = 36 + PITCH * index, float(rows[work][5].split()[0])
        width = max(0, round(DECADE * math.log10(ratio)))
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{escape(work)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{width}" height="18" fill="#2b7a78"/>',
            f'<text x="{LEFT + width + 6}" y="{y + 14}">{ratio:.1f}x {rows[work][3]}</text>',
        ]
    Path(chart).write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
