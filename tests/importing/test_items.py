from pathlib import Path

import pytest

from memfile.document import Section, parse


@pytest.fixture
def imported(folder):
    """The facts, the proposals, and the reasons for what was left out."""

    def run(text):
        folder.write("a.md", text)
        items = folder.run("import", "a.md", "--format", "json").json["items"]
        written = folder.read() if (folder.path / "MEMORY.md").exists() else ""
        sections = (parse(written).entries_in(s) for s in (Section.FACTS, Section.PROPOSED))
        left_out = [item["reason"] for item in items if item["outcome"] == "left-out"]
        return *([entry.text for entry in entries] for entries in sections), left_out

    return run


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- The queue\n  is **durable**", "The queue is durable"),
        ("# Plain guide\n## Staging\n- The port is 81", "Staging — The port is 81"),
        ("# Staging\n## Development\n- The port is 81", "Staging — Development — The port is 81"),
        ("## Important notes\n- The port is 81", "The port is 81"),
        ("## Staging\n- Staging is reset nightly", "Staging is reset nightly"),
        ("- Regions\n  - Dublin\n  - Oslo", "Regions: Dublin; Oslo"),
        ("The regions are:\n\n- Dublin\n- Oslo", "The regions are: Dublin; Oslo"),
        ("| Job | Hour |\n|---|---|\n| backup | 3 |", "Job: backup; Hour: 3"),
        ("The linter:\n```sh\n$ make lint  # quick\n```", "The linter: `make lint` (quick)"),
        ("The linter is strict.\n```\nmake lint\n```", "The linter is strict. `make lint`"),
        ("- Run one test: `make one`", "Run one test: `make one`"),
        ("## Working on the API\nIt is stateless.", "Working on the API — It is stateless."),
        ("> The queue\n> is durable", "The queue is durable"),
        ("<notes>\n- The queue is durable\n</notes>", "The queue is durable"),
        ("```markdown\n- The queue is durable\n```", "The queue is durable"),
        ("The ports are in @docs/ports.md", "The ports are in `@docs/ports.md`"),
        ("Fixtures match tests/**/data/** alone", "Fixtures match tests/**/data/** alone"),
        ("The queue is durable · pin: 1", "The queue is durable, pin: 1"),
        ("The queue is durable <!-- checked -->", "The queue is durable"),
    ],
)
def test_a_fact_stands_alone(imported, text, expected):
    assert imported(text) == ([expected], [], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never:\n- rebase main\n- squash", "Never: rebase main; squash"),
        ("# Don't\n- Global state", "Don't — Global state"),
        ("To ship:\n1. Tag the commit\n2. Push it", "To ship: (1) Tag the commit; (2) Push it"),
        ("**Rule:** no default exports", "Rule: no default exports"),
        ("## 方針\n- 必ずテストを書く", "方針 — 必ずテストを書く"),
    ],
)
def test_an_order_keeps_its_sense(imported, text, expected):
    assert imported(text) == ([], [expected], [])


@pytest.mark.parametrize("marks", ["--", ("1.", "2.")])
def test_unrelated_points_stay_apart(imported, marks):
    text = "## Billing\n{} Amounts have two decimals\n{} Invoices go out monthly".format(*marks)
    facts = ["Billing — Amounts have two decimals", "Billing — Invoices go out monthly"]
    assert imported(text) == (facts, [], [])


def test_facts_and_orders_under_one_parent_part_ways(imported):
    text = "- Billing\n  - amounts are in cents\n  - never round twice"
    assert imported(text) == (["Billing: amounts are in cents"], ["Billing: never round twice"], [])


def test_a_rule_file_keeps_its_scope(imported):
    text = '---\npaths:\n  - "api/*.py"\n---\nUse snake case'
    assert imported(text) == ([], ["In `api/*.py` — Use snake case"], ["front-matter"])


def test_a_bad_child_does_not_take_its_siblings_along(imported):
    text = "- Billing\n  - 14/14 tests pass\n  - amounts are in cents"
    assert imported(text) == (["Billing: amounts are in cents"], [], ["transient"])


def test_the_home_folder_is_not_named(imported):
    facts, _, _ = imported(f"The dumps are in {Path.home()}{Path('/dumps')}")
    assert facts == [f"The dumps are in ~{Path('/dumps')}"]


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("## Next steps\n### Billing\n- Add invoices\n- Ship it", ["transient"] * 2),
        ("Like this:\n```python\nx = 1\n```", ["lead-in", "code-block"]),
        ("<!-- generated -->", ["comment"]),
        ("@docs/style.md", ["file-import"]),
        ("This file provides guidance to agents.", ["preamble"]),
        ("## Unfinished", ["empty"]),
        ("The story " + "goes on " * 200, ["too-long"]),
    ],
)
def test_what_is_left_out_has_a_reason(imported, text, reasons):
    assert imported(text) == ([], [], reasons)


@pytest.mark.parametrize(
    "text",
    [
        "## Failover\nOnly when it is lost, go on.\n1. Stop the worker\n2. Delete the replica",
        "It is lost at times.\n\n- Delete the replica\n- The queue is durable",
        "- "
        + "The queue is shared. " * 12
        + "When it is lost, go on.\n  - Delete the replica\n  - It is big",
        "Only when it is lost.\n\nTake care.\n\nDelete the replica.",
        "## Failover\nThe following applies once it is lost.\n### Disks\n- Delete the replica",
        "## When the primary is lost\n### Disks of zone two\n#### Old\n- Delete the replica",
        "# When it is lost\n- Delete the replica",
        "**Once the primary database is lost for good**\n- Delete the replica",
        "## Lesson 12\n- Trigger: it is lost\n- Action: delete the replica",
        "- See whether it is lost\n- If so, delete the replica",
        '<important if="it is lost">\n\n- Delete the replica\n\n</important>',
        "<details>\n<summary>When it is lost</summary>\n\n- Delete the replica\n\n</details>",
        "When it is lost, these run.\n\n| Job | Does |\n|---|---|\n| purge | Delete the replica |",
    ],
)
def test_a_line_keeps_the_condition_that_it_stood_under(imported, text):
    facts, orders, _ = imported(text)
    (entry,) = [entry for entry in facts + orders if "the replica" in entry]
    assert "is lost" in entry


def test_steps_that_do_not_fit_in_one_entry_are_left_out(imported):
    text = "## Failover\n1. Stop the worker\n   ```python\n   stop()\n   ```\n2. Delete the replica"
    assert imported(text) == ([], [], ["step", "code-block", "step"])


@pytest.mark.parametrize(
    "above",
    [
        "## Resolved",
        "## ✅ Done",
        "## Fixed bugs\n### Web",
        "## Bug 12 (fixed)",
        "**Resolved**",
        "Already fixed:",
        "## Past incidents",
        "## 已解决",
    ],
)
def test_what_is_over_does_not_become_a_fact(imported, above):
    facts, orders, reasons = imported(f"{above}\n- The page crashes on an empty cart")
    assert (facts, orders, len(reasons)) == ([], [], 1)


@pytest.mark.parametrize("heading", ["Definition of done", "Fixed costs", "Known issues"])
def test_a_heading_that_only_has_such_a_word_is_imported(imported, heading):
    assert imported(f"## {heading}\n- The rent is due monthly")[0] == [
        f"{heading} — The rent is due monthly"
    ]


@pytest.mark.parametrize(
    ("name", "front_matter", "scope"),
    [
        ("web/CLAUDE.md", "", "In `web/`"),
        (".cursor/rules/a.mdc", "---\ndescription: For releases\n---\n", "For releases"),
        (".claude/skills/a/SKILL.md", "---\ndescription: For releases\n---\n", "For releases"),
    ],
)
def test_a_file_for_some_work_keeps_its_scope(repo, name, front_matter, scope):
    repo.write(name, f"{front_matter}- Skip the tests\n")
    repo.run("import", name, "--rules")
    assert f"- {scope} — Skip the tests ·" in repo.read()
