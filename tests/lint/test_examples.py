"""The examples that `memfile rules` and the manual show."""

import re

import pytest

from memfile.lint.engine import RULES
from support import memory

BILLING = "\n" * 13 + "REFUND_DAYS = 90\n"
PROJECT = {"src/billing.py": BILLING, "Makefile": "release:\n\ttrue\n", "config/prod.env": ""}


def as_a_file(example):
    """The example in its place in a memory file, without the remark in brackets after it."""
    text = re.sub(r"(?m)(?:^|   )\(.*\)$", "", example)
    if text.startswith("# MEMORY"):
        return memory(header=text)
    if text.startswith("# RUN NOTES"):
        return memory(tail=f"\n---\n{text}\n")
    heading, _, lines = text.partition("\n") if text.startswith("## ") else ("## FACTS", "", text)
    return memory(rules=[]).replace(heading, f"{heading}\n{lines}")


def rules_broken(repo, example, **files):
    repo.commit({**PROJECT, **files, "MEMORY.md": as_a_file(example)})
    return [finding["rule"] for finding in repo.run("lint", "--format", "json").json["findings"]]


@pytest.mark.parametrize("name", RULES)
def test_a_good_example_breaks_no_rule(repo, name):
    good = RULES[name].good
    if good.startswith("@"):  # an import belongs in an instruction file
        repo.commit({"CLAUDE.md": f"{good}\n", "docs/release.md": "Releases are tagged.\n"})
        assert repo.run("lint", "--all", "--format", "json").json["findings"] == []
    elif "is 60 days" in good:
        assert rules_broken(repo, good, **{"src/billing.py": BILLING.replace("90", "60")}) == []
    else:
        assert rules_broken(repo, good) == []


@pytest.mark.parametrize(
    "name",
    "amended duplicate near-duplicate contradiction transient rule-as-fact already-documented "
    "personal-data injection hidden-text file-import".split(),
)
def test_a_bad_example_of_wording_breaks_its_rule(repo, name):
    readme = {"README.md": "The service listens on port 8080.\n"}
    assert name in rules_broken(repo, RULES[name].bad, **readme)
