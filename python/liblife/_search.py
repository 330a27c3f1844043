"""Running many random soups, and counting what they leave."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from . import _native
from ._checks import Progress, checked_count


@dataclass(frozen=True, slots=True)
class Haul:
    """What some soups of one rule and symmetry have left. Hauls add up, in any order, and pickle.

    `census` counts each apgcode, and under "growing" or "unsettled" the soups that did not settle.
    `samples` has the first ten seeds of each. `longest` is the lifespan and seed of the
    longest-lived soup that settled: the first, if several tie.
    """

    # Pickles name the class by this, so they do not depend on which file it is in.
    __module__ = "liblife"

    rule: str
    symmetry: str
    soups: int
    census: Counter[str] = field(repr=False)
    samples: dict[str, list[str]] = field(repr=False)
    longest: tuple[int, str] | None

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Haul):
            return NotImplemented
        return self._from_fields(_native.add_hauls(self._fields(), other._fields()))

    def __radd__(self, other: int) -> Self:
        """`sum` starts from 0."""
        return self if other == 0 else NotImplemented

    def _fields(self) -> tuple[Any, ...]:
        finds = [(code, count, self.samples.get(code, [])) for code, count in self.census.items()]
        return self.rule, self.symmetry, self.soups, finds, self.longest

    @classmethod
    def _from_fields(cls, fields: tuple[Any, ...]) -> Self:
        rule, symmetry, soups, finds, longest = fields
        census = Counter({code: count for code, count, _ in finds})
        samples = {code: seeds for code, _, seeds in finds}
        return cls(rule, symmetry, soups, census, samples, longest)


def search(
    soups: int,
    root: str = "k_test",
    first: int = 0,
    symmetry: str = "C1",
    rule: str | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Haul:
    """Run so many random soups, and count their objects as `settle` and `census` would.

    A seed is `root` followed by a number from `first` on, and `Grid.soup` makes its soup.
    `progress` is given the number of soups done since it was last called, like tqdm's `update`.

    If Ctrl-C or an exception in `progress` stops the search, that exception has an attribute
    `haul`. It is of the first `haul.soups` of the range, so a later call can go on from there.
    """
    numbers = root, checked_count("first", first), checked_count("soups", soups)
    fields, exception = _native.search(numbers, symmetry, rule, threads, progress)
    haul = Haul._from_fields(fields)
    if exception is not None:
        vars(exception)["haul"] = haul
        raise exception
    return haul
