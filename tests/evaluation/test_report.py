import json

import pytest


def runs(name, tasks, off, on, each=3):
    """A slice whose arms have `off` and `on` passes, dealt round its tasks."""
    return [
        {"task": f"{name}-{at % tasks}", "slice": name, "arm": arm, "passed": at < passes}
        | {"tokens": {"off": 1000, "on": 1250}[arm]}
        for arm, passes in (("off", off), ("on", on))
        for at in range(tasks * each)
    ]


ILLUSTRATION = [
    *runs("discovery", 12, 18, 33),
    *runs("unrelated", 20, 54, 53),
    *runs("changed fact", 8, 12, 7),
]


@pytest.fixture
def report(folder):
    def run(rows, *args, **env):
        folder.write("r.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
        return folder.run("eval", "report", "r.jsonl", *args, **env)

    return run


def test_the_illustrative_table(report):
    found = report(ILLUSTRATION, "--format", "json").json
    rows = [*found["slices"], found["total"]]
    assert (found["version"], found["verdict"]) == (1, "hold")
    assert [(r["name"], round(r["difference"], 1), round(r["margin"], 1)) for r in rows] == [
        ("discovery", 41.7, 18.7),
        ("unrelated", -1.7, 11.1),
        ("changed fact", -20.8, 27.0),
        ("total", 7.5, 11.1),
    ]
    assert len(found["failures"]) == 240 - 84 - 93
    assert (found["failures"][0]["slice"], found["failures"][0]["arm"]) == ("changed fact", "on")


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        (runs("a", 20, 50, 20), "hurt"),
        (runs("a", 20, 20, 50), "helped"),
        (runs("a", 20, 20, 21), "inconclusive"),
        (runs("a", 20, 20, 20), "inconclusive"),
        (runs("a", 1, 0, 50, each=50), "inconclusive"),
        (runs("a", 20, 10, 50) + runs("b", 20, 33, 30), "helped"),  # a fall of exactly 5 points
        (runs("a", 20, 10, 50) + runs("b", 20, 34, 30), "hold"),
        (runs("a", 20, 10, 50) + runs("b", 2, 3, 3)[:6], "inconclusive"),  # b has no on arm
    ],
)
def test_verdicts(report, rows, verdict):
    assert report(rows, "--format", "json").json["verdict"] == verdict
    assert report(rows).out.startswith(f"Verdict: {verdict}\n")


def test_the_paired_interval_decides_where_wald_disagrees(report):
    rows = runs("a", 1, 0, 30, each=30) + runs("b", 3, 45, 45, each=30)
    found = report(rows, "--format", "json").json
    assert found["total"]["difference"] > found["total"]["margin"]
    assert found["verdict"] == "inconclusive"
    assert found["total"]["tasks_to_settle"] > 4


def test_a_task_in_one_arm_is_named_and_not_paired(report):
    lone = [{"task": "lone", "slice": "a", "arm": "on", "passed": False}] * 50
    result = report(runs("a", 20, 20, 50) + lone)
    assert result.out.startswith("Verdict: helped")
    assert "one arm only: lone" in result.out


@pytest.mark.parametrize("rows", [[], runs("a", 2, 1, 1)[:6]])
def test_nothing_to_compare_is_an_error(report, rows):
    result = report(rows)
    assert (result.code, result.out) == (2, "")
    assert "nothing to compare" in result.err


def test_the_text_fits_80_columns_and_loses_no_figure(report):
    text = report(ILLUSTRATION).out
    assert max(map(len, text.splitlines())) <= 80
    for figure in ("18/36", "92%", "41.7", "18.7", "27.0", "1,250", "+25.0%", "would"):
        assert figure in text


def test_a_bar_clears_the_zero_line_only_when_settled(report):
    text = report(runs("gain", 20, 20, 50) + runs("open", 20, 20, 21)).out
    gain, undecided, _ = (line for line in text.splitlines() if "●" in line)
    zero = gain.index("│")
    assert zero < gain.index("┣")
    assert undecided.index("┣") < zero < undecided.index("┫")


def test_names_stay_text(report):
    text = report(runs("[red]\x1b[2J", 2, 1, 1)).out
    assert "[red]<U+001B>[2J" in text
    assert "\x1b" not in text


def test_failures_in_a_slice_that_fell_come_first(report):
    rows = runs("steady", 20, 30, 30) + runs("fell", 2, 6, 5)
    rows += [row | {"task": "worst"} for row in runs("steady", 1, 3, 0)]
    failures = report(rows, "--format", "json").json["failures"]
    assert [failure["task"] for failure in failures[:2]] == ["fell-1", "worst"]
