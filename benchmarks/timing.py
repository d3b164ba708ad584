"""Timing rivals in turns within one run, so that a busy machine slows them all alike."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

SHORTEST_TURN = 0.02  # Seconds; a quicker call is repeated for this long.


@dataclass
class Race:
    """Each rival's best time for one call, and what that call returned."""

    seconds: dict[str, float]
    results: dict[str, Any]

    def fastest_peer(self, ours: str = "covey") -> str:
        return min((name for name in self.seconds if name != ours), key=self.seconds.__getitem__)

    def speedup(self, ours: str = "covey") -> float:
        """Return how many times faster we are than the fastest of the others."""
        return self.seconds[self.fastest_peer(ours)] / self.seconds[ours]


@dataclass
class Row:
    """One line of a table of results."""

    case: str
    race: Race
    remark: str = ""

    def __str__(self) -> str:
        peer, seconds = self.race.fastest_peer(), self.race.seconds
        times = f"{duration(seconds['covey'])} | {peer} {duration(seconds[peer])}"
        return f"| {self.case} | {times} | {self.race.speedup():.2f}x | {self.remark} |"


def race(rivals: Mapping[str, Callable[[], Any]], rounds: int = 3, pause: float = 0.05) -> Race:
    """Call the rivals in turn, `rounds` times over, and keep the best time of each.

    The pause before each turn lets another library's idle threads stop spinning. A rival that
    has taken three times as long as the second best in two rounds sits out the rest.
    """
    seconds, results = dict.fromkeys(rivals, math.inf), {}
    for number in range(rounds):
        hopeless = 3 * sorted(seconds.values())[:2][-1] if number > 1 else math.inf
        for name, run in rivals.items():
            if seconds[name] > hopeless:
                continue
            time.sleep(pause)
            end = time.perf_counter() + SHORTEST_TURN
            while (start := time.perf_counter()) < end:
                results[name] = run()
                seconds[name] = min(seconds[name], time.perf_counter() - start)
    return Race(seconds, results)


def best_time(run: Callable[[], Any], rounds: int = 3) -> float:
    """Return the least time that a call took, in seconds."""
    return race({"run": run}, rounds, pause=0).seconds["run"]


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} us"


def summary(speedups: Iterable[float]) -> str:
    """Return the geometric mean and the worst of several speedups, as a line to print."""
    values = list(speedups)
    mean = math.exp(sum(map(math.log, values)) / len(values))
    return f"geometric mean {mean:.1f}x, worst {min(values):.1f}x, of {len(values)}"


def process(*words: object, **environment: str) -> int:
    """Run Python with these arguments, and return its peak memory in MB."""
    # A child's peak starts from its parent's size, so a small process stands between.
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], capture_output=True, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", script, sys.executable, *map(str, words)]
    peak = int(subprocess.check_output(command, env=os.environ | environment))
    return round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
