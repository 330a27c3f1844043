"""Searches random 16 x 16 soups: soup_search.py [COUNT]"""

import sys
from collections import Counter

import liblife

objects: Counter[str] = Counter()
lifespans = {}
for seed in range(int(sys.argv[1]) if sys.argv[1:] else 2000):
    soup = liblife.Grid(16, 16, edges="open")
    soup.randomize(0.5, seed)
    # A few soups grow for ever.
    if cycle := soup.settle():
        objects += soup.census()
        lifespans[seed] = cycle.start

for apgcode, count in objects.most_common(10):
    print(f"{count:8} {apgcode}")
best = max(lifespans, key=lambda seed: lifespans[seed])
soup.clear()
soup.randomize(0.5, best)
print(f"\nThis soup lives for {lifespans[best]:,} generations:\n{soup.format()}")
