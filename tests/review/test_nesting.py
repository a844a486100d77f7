"""What a rule or fact is nested under is part of what it says."""

import pytest

from memfile.document import Revision, parse
from memfile.errors import MemfileError
from support import BY_CLAUDE, fact, memory


def rules(layout):
    """`A  B` is the rule B under the rule A. A lower-case letter is a bullet without fields."""
    words = {"A": "On staging only", "B": "Reset the database", "C": "In production too"}
    lines = []
    for line in layout.split("/"):
        letter = line.strip()
        fields = " · why: incident · added: 2026-09-01" * letter.isupper()
        lines.append(f"{line.removesuffix(letter)}- {words[letter.upper()]}{fields}")
    return memory(rules=lines)


RENESTED = [
    ("A/B/C", "A/  B/C"),
    ("A/  B/C", "A/B/C"),
    ("A/  B/C", "A/C/  B"),
    ("A/  B/C", "C/  B/A"),
    ("A/  C/  B", "A/  C/    B"),
    ("A/  c/  b", "A/  c/    b"),
]


@pytest.mark.parametrize(("before", "after"), RENESTED)
def test_only_a_person_may_nest_a_rule_anew(repo, before, after):
    repo.commit({"MEMORY.md": rules(before)})
    repo.git("switch", "-c", "work")
    repo.write("MEMORY.md", rules(after))
    repo.git("add", "-A")
    assert "agent-edited-rules" in repo.run("lint", "--staged", AI_AGENT="1").out
    repo.commit(message=BY_CLAUDE)
    (change,) = repo.run("review", "--format", "json").json["changes"]
    assert (change["status"], change["kind"]) == ("violation", "moved")

    assert repo.run("review", "--reject", change["id"]).code == 0
    assert set(repo.review()) <= {"ok tidied"}
    repo.commit({"MEMORY.md": rules(after)}, BY_CLAUDE)
    assert repo.run("review", "--approve", change["id"]).code == 0


@pytest.mark.parametrize("after", ["C/A/  B", "A/    B/C"])
def test_order_and_the_width_of_an_indent_are_layout(repo, after):
    repo.commit({"MEMORY.md": rules("A/  B/C")})
    repo.git("switch", "-c", "work")
    repo.commit({"MEMORY.md": rules(after)}, BY_CLAUDE)
    assert repo.run("review").code == 0


def test_an_approval_does_not_follow_a_rule_under_another(repo):
    repo.commit({"MEMORY.md": rules("A/C")})
    repo.git("switch", "-c", "work")
    repo.commit({"MEMORY.md": rules("A/  B/C")})
    assert repo.run("review", "--approve", "Reset").code == 0
    repo.commit({"MEMORY.md": rules("A/C/  B")}, BY_CLAUDE)
    assert repo.review() == ["violation moved"]


def test_a_fact_that_is_nested_anew_is_pending(branch):
    branch.edit("- Deploys", "  - Deploys")
    assert branch.review() == ["pending moved"]


def test_an_edit_keeps_a_fact_under_its_lead():
    document = parse(memory(fact("On staging"), "  " + fact("The port is 81")))
    lead, nested = document.facts
    revision = Revision(document)
    revision.update(nested, {"confirmed": "2026-12-20"})
    assert revision.result().facts[1].lead.text == "On staging"
    revision.remove(lead, "expired")
    with pytest.raises(MemfileError, match="nested under one that would go"):
        revision.result()
