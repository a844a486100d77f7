"""A checkpoint that an amend has made invalid must not make review ask less."""

import pytest
from review.test_trust import BACKUPS, REFUND, TESTS, approve_everything

from support import BY_CLAUDE, CLAUDE, RULE, fact, memory

START = {
    "MEMORY.md": memory(REFUND),
    "AGENTS.md": "- Use pnpm\n- Never push to main\n",
    ".memfile.toml": "instructions = true\n",
}
EDITS = {
    "a new fact": ("MEMORY.md", REFUND, f"{REFUND}\n{BACKUPS}"),
    "a deleted fact": ("MEMORY.md", f"{REFUND}\n", ""),
    "a replaced fact": ("MEMORY.md", REFUND, fact("The refund window is 30 days", "Sam")),
    "a later review date": ("MEMORY.md", "2027-01-30", "2027-02-10"),
    "a new instruction": ("AGENTS.md", "pnpm\n", "pnpm\n- Sign each commit\n"),
    "a deleted instruction": ("AGENTS.md", "- Use pnpm\n", ""),
    "a replaced instruction": ("AGENTS.md", "push to main", "push to main or release"),
    "a lower budget": ("MEMORY.md", "2000", "1000"),
}


def review_and_amend(repo):
    """The amend brings a rule that no commit approves, so no valid checkpoint follows."""
    repo.commit()
    approve_everything(repo)
    repo.edit(RULE, f"{RULE}\n{TESTS}")
    repo.git("commit", "--all", "--amend", "--no-edit")
    repo.edit(f"\n{TESTS}", "")
    repo.commit()
    assert repo.run("review").code == 0


def outstanding(repo):
    changes = repo.run("review", "--format", "json").json["changes"]
    return [change for change in changes if change["status"] in ("pending", "violation")]


@pytest.fixture
def reviewed(repo):
    repo.commit(START)
    approve_everything(repo)
    return repo


@pytest.mark.parametrize("verdict", ["--approve", "--reject"])
@pytest.mark.parametrize("edit", EDITS)
def test_what_it_approved_cannot_be_taken_back_unseen(reviewed, edit, verdict):
    name, old, new = EDITS[edit]
    reviewed.edit(old, new, name)
    approved = reviewed.read(name)
    review_and_amend(reviewed)
    reviewed.commit(START, BY_CLAUDE)
    (change,) = outstanding(reviewed)
    assert change["agent"]
    assert reviewed.run("review", verdict, change["id"]).code == 0
    assert reviewed.read(name) == (approved if verdict == "--reject" else START[name])
    assert reviewed.run("review").code == 0


def test_nor_can_a_file_that_it_approved_be_deleted(reviewed):
    reviewed.write("web/AGENTS.md", "- Use tabs\n")
    review_and_amend(reviewed)
    reviewed.git("rm", "web/AGENTS.md")
    reviewed.commit(message=BY_CLAUDE)
    (change,) = outstanding(reviewed)
    assert (change["path"], change["old"]) == ("web/AGENTS.md", "- Use tabs")
    assert reviewed.run("review", "--approve", change["id"]).code == 0


def test_with_no_other_checkpoint_a_replaced_fact_is_asked_about(repo):
    repo.write("MEMORY.md", memory(REFUND))
    review_and_amend(repo)
    repo.edit("90 days", "30 days")
    assert sorted(change["kind"] for change in outstanding(repo)) == ["added", "deleted"]


def test_a_fact_that_it_approved_may_expire(repo):
    repo.write("MEMORY.md", memory(REFUND))
    review_and_amend(repo)
    later = {"MEMFILE_TODAY": "2027-06-01"}
    repo.run("expire", "--commit", **later)
    assert "ok expired" in repo.review(**later)
    assert repo.run("review", **later).code == 0


def test_a_person_may_reject_a_fact_that_it_approved(repo):
    repo.write("MEMORY.md", memory(REFUND))
    review_and_amend(repo)
    assert repo.run("review", "--reject", "refund").code == 0
    assert "refund" not in repo.read()


@pytest.fixture
def amended_by_an_agent(reviewed):
    reviewed.edit(REFUND, f"{REFUND}\n{BACKUPS}")
    reviewed.commit()
    approve_everything(reviewed)
    reviewed.git("commit", "--amend", "--allow-empty", "--no-edit", "--trailer", CLAUDE)
    assert reviewed.review() == ["pending added"]
    return reviewed


def test_an_agents_amend_does_not_hide_a_deletion(amended_by_an_agent):
    amended_by_an_agent.commit(START, BY_CLAUDE)
    assert amended_by_an_agent.review() == ["pending deleted"]


def test_rejecting_what_is_asked_again_settles_it(amended_by_an_agent):
    assert amended_by_an_agent.run("review", "--reject", "Backups").code == 0
