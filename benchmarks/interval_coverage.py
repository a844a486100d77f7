"""How often the 95% intervals of `memfile eval report` hold the true difference.

    python benchmarks/interval_coverage.py [--trials 4000] [--seed 0]

Each trial draws tasks from a population with a known mean effect, then draws their runs.
"""

import argparse
import random

from memfile.evaluation.analysis import Paired, Rate, wald

SIZES = [(5, 3), (10, 3), (20, 1), (20, 3), (40, 3), (40, 10)]  # tasks, and runs in each arm


def alike(rng):
    return 0.6, 0.7


def uneven_difficulty(rng):
    off = 0.9 * rng.betavariate(0.5, 0.5)
    return off, off + 0.1


def uneven_effect(rng):
    return rng.betavariate(0.6, 0.6), rng.betavariate(0.9, 0.6)


def rarely_decisive(rng):
    return (0.05, 0.95) if rng.random() < 0.15 else (0.9, 0.9)


# Name -> how to draw a task's chances of passing with memory off and on, and their mean gap.
POPULATIONS = {
    "All tasks alike": (alike, 10),
    "Difficulty varies": (uneven_difficulty, 10),
    "Memory's effect varies": (uneven_effect, 10),
    "Memory decides 15% of tasks": (rarely_decisive, 13.5),
}


def coverage(population, tasks, runs, trials, seed):
    """The shares of trials in which the paired and the Wald interval hold the truth."""
    draw, truth = POPULATIONS[population]
    rng = random.Random(seed)
    paired_hits = wald_hits = 0
    for _ in range(trials):
        pairs = [
            tuple(
                Rate(sum(rng.random() < chance for _ in range(runs)), runs) for chance in draw(rng)
            )
            for _ in range(tasks)
        ]
        arms = (Rate(sum(r.passed for r in arm), tasks * runs) for arm in zip(*pairs, strict=True))
        paired, plain = Paired(pairs), wald(*arms)
        paired_hits += paired.low <= truth <= paired.high
        wald_hits += plain.low <= truth <= plain.high
    return paired_hits / trials, wald_hits / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    print("| Tasks × runs | " + " | ".join(POPULATIONS) + " |")
    print("|---|" + "--:|" * len(POPULATIONS))
    for tasks, runs in SIZES:
        shares = (coverage(name, tasks, runs, args.trials, args.seed) for name in POPULATIONS)
        cells = " | ".join(f"{paired:.1%} ({plain:.1%})" for paired, plain in shares)
        print(f"| {tasks} × {runs} | {cells} |")


if __name__ == "__main__":
    main()
