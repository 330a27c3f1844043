"""Rows of the benchmark's table, as `report` in main.c prints them."""


def spell(value: float, unit: str) -> str:
    if unit == "MB":
        return f"{value / 1e6:7.1f} MB"
    for name, scale in [("s ", 1.0), ("ms", 1e3), ("us", 1e6)]:
        if value * scale >= 1:
            return f"{value * scale:7.2f} {name}"
    return f"{value * 1e9:7.2f} ns"


def faster(work: str, ours: float, rival: str, theirs: float, target: float) -> None:
    """Print a row whose target is to be at least so many times as fast."""
    verdict = f">= {target:g}{'' if theirs >= target * ours else ', missed'}"
    _row(
        work, spell(ours, "s"), rival, spell(theirs, "s"), f"{theirs / ours:7.2f} x speed", verdict
    )


def within(
    work: str, ours: float, rival: str, theirs: float, target: float, unit: str = "s"
) -> None:
    """Print a row whose target is to take at most so many times the time or memory."""
    verdict = f"<= {target:g}{'' if ours <= target * theirs else ', missed'}"
    ratio = f"{ours / theirs:7.2f} x {'time ' if unit == 's' else 'size '}"
    _row(work, spell(ours, unit), rival, spell(theirs, unit), ratio, verdict)


def _row(work: str, ours: str, rival: str, theirs: str, ratio: str, verdict: str) -> None:
    print(f"| {work:50} | {ours} | {rival:15} | {theirs} | {ratio} | {verdict} |", flush=True)
