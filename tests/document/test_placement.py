"""Where a new fact or proposal goes."""

import itertools
import json

import pytest

from memfile.document import Revision, Section, parse
from memfile.git.blobs import merge_lines
from support import RULE, fact, memory


def added(text, line, section=Section.FACTS):
    revision = Revision(parse(text))
    revision.add_new(section, line)
    return revision.result()


def numbered(number, source="Dana"):
    return fact(f"Service {number} listens on port {8000 + number}", source)


def proposal(number):
    return f"- Pin library {number} · observed in: task {number} · 2026-12-18"


def share_in_conflict(base, lines, section):
    """Of all pairs of these additions, under plain `git merge-file`."""
    sides = [added(base, line, section).data for line in lines]
    pairs = list(itertools.combinations(sides, 2))
    return sum(not merge_lines(base.encode(), *pair)[1] for pair in pairs) / len(pairs)


@pytest.mark.parametrize("files", [0, 1, 5, 20])
def test_few_pairs_of_new_facts_conflict(files):
    lines = [numbered(n, f"src/m{n % files}.py:{n}" if files else "Dana") for n in range(1, 41)]
    assert share_in_conflict(memory(*sorted(lines[:20])), lines[20:], Section.FACTS) <= 0.15


def test_few_pairs_of_new_proposals_conflict():
    lines = [proposal(number) for number in range(40)]
    assert share_in_conflict(memory(proposed=lines[:20]), lines[20:], Section.PROPOSED) <= 0.15


def new_facts(base, source):
    """For twenty different additions: the facts of the result, and where the new one is."""
    for number in range(100, 120):
        facts = added(base, numbered(number, source)).facts
        yield facts, next(at for at, entry in enumerate(facts) if str(number) in entry.text)


def groups_of_new_facts(base, source):
    return {facts[at].group for facts, at in new_facts(base, source)}


def test_a_fact_stands_beside_those_that_cite_its_file():
    base = memory(numbered(1), numbered(2), numbered(3, "pay.py:3"), numbered(4), numbered(5))
    assert {at for _, at in new_facts(base, "pay.py#refund")} == {2, 3}


GROUPED = memory(
    numbered(1),
    *("", "### Staging", numbered(2, "stage.py:1"), numbered(3, "both.py:1"), numbered(4, "Lee")),
    *("", "### Production", numbered(5, "both.py:2")),
)


@pytest.mark.parametrize(
    "source, group", [("stage.py:9", ("Staging",)), ("both.py:9", ()), ("new.py", ()), ("Lee", ())]
)
def test_a_fact_joins_a_group_only_if_its_file_is_cited_there_alone(source, group):
    assert groups_of_new_facts(GROUPED, source) == {group}


@pytest.mark.parametrize(
    "lines", [["### Staging", numbered(1)], ["", "<staging>", "", numbered(1), "", "</staging>"]]
)
def test_where_every_fact_is_in_a_group_a_new_one_is_in_none(lines):
    assert groups_of_new_facts(memory(*lines), "Dana") == {()}


@pytest.mark.parametrize("bullet", ["  - ", "1. "])
def test_an_indented_or_numbered_list_is_only_appended_to(bullet):
    base = memory(*(numbered(n).replace("- ", bullet, 1) for n in range(3)))
    assert {at for _, at in new_facts(base, "Dana")} == {3}


def test_a_promoted_rule_does_not_join_the_last_group(folder):
    folder.write("MEMORY.md", memory(rules=["### Never", RULE], proposed=[proposal(1)]))
    assert folder.run("promote", "Pin library", "--why", "it broke once").code == 0
    assert [rule.group for rule in parse(folder.read()).entries_in(Section.RULES)] == [
        (),
        ("Never",),
    ]


def test_a_restored_fact_returns_to_its_group(folder):
    folder.write("MEMORY.md", GROUPED)
    assert folder.run("forget", "port 8004").code == 0
    assert folder.run("restore", "port 8004").code == 0
    assert folder.read() == GROUPED


def test_a_line_removed_before_groups_were_recorded_is_restored(folder):
    folder.write("MEMORY.md", memory())
    record = {"version": 1, "path": "MEMORY.md", "section": "FACTS", "text": "The sky is blue"}
    record |= {"lines": [fact("The sky is blue")], "reason": "expired", "day": "2026-12-01"}
    folder.write(".memfile/local/removed.jsonl", json.dumps(record | {"successor": ""}))
    assert folder.run("restore", "sky").code == 0
    assert folder.read() == memory(fact("The sky is blue"))
