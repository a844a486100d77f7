import runpy

import pytest

from memfile.evaluation.analysis import Paired, Rate, student
from support import ROOT

SIMULATION = runpy.run_path(str(ROOT / "benchmarks/interval_coverage.py"))


def paired(passes, runs=3):
    return Paired([(Rate(off, runs), Rate(on, runs)) for off, on in passes])


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (5, 2.571), (10, 2.228), (120, 1.980)])
def test_students_t_matches_the_tables(freedom, t):
    assert student(freedom) == pytest.approx(t, abs=0.001)


def test_the_interval_is_students_over_the_tasks():
    # Differences of 100, 0, 100, 0 and 50 points: mean 50, standard deviation 50.
    interval = paired([(0, 2), (1, 1), (0, 2), (2, 2), (1, 2)], runs=2)
    assert (interval.difference, interval.margin) == pytest.approx((50, 2.7764 * 50 / 5**0.5))


def test_repeating_one_task_settles_nothing():
    assert not paired([(0, 500)], runs=500).settled


def test_a_few_tasks_that_agree_settle_nothing():
    assert not paired([(0, 1)] * 3, runs=1).settled
    assert paired([(0, 1)] * 6, runs=1).settled


def test_the_tasks_said_to_be_needed_do_settle_it():
    pattern = [(3, 0), (1, 2), (2, 1), (1, 1), (0, 1)]
    few = paired(pattern * 4)
    needed = few.tasks_to_settle()
    assert paired(pattern * (needed // 5 + 1)).settled
    assert not paired(pattern * (needed // 5 - 2)).settled


@pytest.mark.parametrize("population", SIMULATION["POPULATIONS"])
def test_the_paired_interval_covers_the_truth_95_times_in_100(population):
    covered, _ = SIMULATION["coverage"](population, tasks=20, runs=3, trials=1000, seed=1)
    assert covered == pytest.approx(0.95, abs=0.025)
