"""What the default branch trusts, and what an entry's place and punctuation count for."""

import pytest

from support import BY_CLAUDE, RULE, fact, memory

DEPLOY = "- Deploy straight to production · why: speed · added: 2026-09-01"
TESTS = "- Run the unit tests · why: they are quick · added: 2026-09-01"
REFUND, BACKUPS = fact("The refund window is 90 days"), fact("Backups run at noon")


def approve_everything(repo, day="2026-12-20"):
    changes = repo.run("review", "--format", "json").json["changes"]
    ids = [change["id"] for change in changes if change["status"] in ("pending", "violation")]
    stamp = f"{day}T13:00:00+0000"
    words = [word for each in ids for word in ("--approve", each)]
    assert repo.run("review", *words, GIT_COMMITTER_DATE=stamp).code == 0


def two_reviewed_lines(repo, start, on_main):
    """Main is reviewed, then an older branch is, and they merge cleanly."""
    repo.commit(start)
    approve_everything(repo)
    repo.git("branch", "work")
    on_main()
    repo.commit()
    approve_everything(repo)
    repo.git("switch", "work")
    repo.edit(REFUND, f"{REFUND}\n{BACKUPS}")
    repo.commit(message=BY_CLAUDE)
    approve_everything(repo, day="2026-12-21")
    newest = repo.git("rev-parse", "HEAD")
    repo.git("switch", "main")
    repo.git("merge", "--no-edit", "work")
    report = repo.run("review", "--format", "json").json
    assert (report["base"], report["changes"]) == (newest, [])


def test_a_rule_that_main_removed_cannot_come_back_unseen(repo):
    start = {"MEMORY.md": memory(REFUND, rules=[RULE, DEPLOY])}
    two_reviewed_lines(repo, start, lambda: repo.edit(f"{DEPLOY}\n", ""))
    repo.edit(RULE, f"{RULE}\n{DEPLOY}")
    repo.commit(message=BY_CLAUDE)
    assert repo.review() == ["violation added"]
    assert repo.run("review", "--reject", "Deploy").code == 0
    assert repo.read() == memory(REFUND, BACKUPS)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("MEMORY.md", "9000", "2000"),
        ("AGENTS.md", "Always push", "Never push"),
        (".memfile.toml", "grace_days = 99", "grace_days = 1"),
    ],
)
def test_nor_can_anything_else_that_main_decided_be_undone(repo, name, old, new):
    start = {
        "MEMORY.md": memory(REFUND).replace("2000", "9000"),
        "AGENTS.md": "- Always push to main\n",
        ".memfile.toml": "instructions = true\ngrace_days = 99\n",
    }
    two_reviewed_lines(repo, start, lambda: repo.edit(old, new, name))
    repo.edit(new, old, name)
    repo.commit(message=BY_CLAUDE)
    assert len(repo.review()) == 1 and repo.run("review").code == 1


def test_a_rename_on_one_line_of_history(repo):
    (repo.path / "docs").mkdir()
    two_reviewed_lines(
        repo, {"MEMORY.md": memory(REFUND)}, lambda: repo.git("mv", "MEMORY.md", "docs")
    )


def test_an_approval_survives_a_rename(branch):
    branch.edit(RULE, f"{RULE}\n{TESTS}")
    branch.run("review", "--approve", "unit tests")
    (branch.path / "docs").mkdir()
    branch.git("mv", "MEMORY.md", "docs")
    branch.commit()
    assert branch.review() == ["pending policy", "approved added"]


@pytest.mark.parametrize("replacement", ["", RULE.replace("Ask", "Always ask") + "\n"])
def test_an_approved_change_to_a_rule_cannot_be_taken_back_unseen(branch, replacement):
    before = branch.read()
    branch.edit(f"{RULE}\n", replacement)
    branch.run("review", "--approve", "migration")
    approved = branch.read()
    branch.commit({"MEMORY.md": before}, BY_CLAUDE)
    assert [status.split()[0] for status in branch.review()] == ["violation"]
    branch.run("review", "--reject", "migration")
    assert branch.read() == approved


def test_a_person_may_take_an_approval_back(branch):
    branch.edit(RULE, f"{RULE}\n{TESTS}")
    branch.run("review", "--approve", "unit tests")
    assert branch.run("review", "--reject", "unit tests").code == 0


def test_a_rule_under_another_heading_is_another_rule(repo):
    start = memory(rules=["### Allowed", TESTS, "### Never", DEPLOY, RULE])
    repo.commit({"MEMORY.md": start})
    repo.git("switch", "-c", "work")
    repo.commit(
        {"MEMORY.md": memory(rules=["### Allowed", TESTS, DEPLOY, "### Never", RULE])}, BY_CLAUDE
    )
    assert repo.review() == ["violation moved"]
    repo.run("review", "--reject", "Deploy")
    assert (repo.read(), repo.git("status", "--short")) == (start, "")


def test_an_approval_does_not_follow_a_rule_to_another_heading(repo):
    repo.commit({"MEMORY.md": memory(rules=["### Allowed", TESTS, "### Never", RULE])})
    repo.git("switch", "-c", "work")
    repo.edit(RULE, f"{DEPLOY}\n{RULE}")
    repo.run("review", "--approve", "Deploy")
    repo.edit(f"### Never\n{DEPLOY}", f"{DEPLOY}\n### Never")
    assert repo.review() == ["pending added"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("No, it works", "No it works"), ("Use `save!`", "Use `save`"), ("Make it", "make it")],
)
def test_punctuation_and_case_are_no_tidying(repo, old, new):
    repo.commit({"MEMORY.md": memory(fact(old))})
    repo.git("switch", "-c", "work")
    repo.edit(old, new)
    assert repo.review() == ["pending replaced"]


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": memory(REFUND, BACKUPS)},
        {"web/MEMORY.md": memory(BACKUPS, header="# MEMORY: web · budget: 900 · owner: Kim")},
        {".memfile.toml": "grace_days = 99"},
    ],
)
def test_what_only_the_working_tree_undoes_is_named(branch, files):
    branch.commit(files, BY_CLAUDE)
    branch.git("restore", "--source=main", "--worktree", "--", *files)
    (name,) = files
    result = branch.run("review", "--format", "json")
    assert result.code == 1
    assert name in [change["path"] for change in result.json["changes"] if change["only_in_head"]]


def test_a_decision_leaves_a_similar_staged_line(branch):
    before = branch.read()
    branch.edit(REFUND, f"{REFUND}\n{fact('The webhook timeout is 22 seconds')}")
    branch.git("add", ".")
    branch.edit("webhook timeout is 22", "login timeout is 28")
    branch.run("review", "--reject", "login")
    assert branch.read() == before and "webhook" in branch.git("show", ":MEMORY.md")


def test_expire_commits_the_expired_line_and_not_its_twin(repo):
    old = fact("Backups run at noon", review_by="2026-12-01")
    repo.commit({"MEMORY.md": memory(old)})
    repo.write("MEMORY.md", memory(old, BACKUPS))
    repo.run("expire", "--commit")
    assert (repo.git("show", "HEAD:MEMORY.md"), repo.read()) == (memory().strip(), memory(BACKUPS))


def merge_keeping_main(repo, start, on_main, on_branch):
    """Both lines of history are reviewed, and the merge has main's files."""
    repo.commit(start)
    approve_everything(repo)
    repo.git("switch", "-qc", "work")
    repo.commit(on_branch)
    approve_everything(repo, day="2026-12-21")
    repo.git("switch", "main")
    repo.commit(on_main)
    approve_everything(repo)
    repo.git("merge", "--no-edit", "--strategy=ours", "work")


def test_settings_that_were_reviewed_apart_merge_key_by_key(repo):
    name = ".memfile.toml"
    start = {"MEMORY.md": memory(REFUND), name: "grace_days = 9\n"}
    on_branch = {name: "grace_days = 9\ninstructions = false\n"}
    merge_keeping_main(repo, start, {name: "grace_days = 1\n"}, on_branch)
    assert repo.review() == ["pending policy"]
    repo.commit({name: "grace_days = 1\ninstructions = false\n"})
    assert repo.review() == []


def test_of_two_reviewed_confirmations_the_later_is_trusted(repo):
    earlier, later = (
        memory(REFUND.replace("2026-11-01", day)) for day in ("2026-11-05", "2026-11-09")
    )
    start = {"MEMORY.md": memory(REFUND)}
    merge_keeping_main(repo, start, {"MEMORY.md": later}, {"MEMORY.md": earlier})
    assert repo.review() == []


def test_a_fact_that_both_reviewed_lines_added_is_trusted_once(repo):
    both = {"MEMORY.md": memory(REFUND, BACKUPS, fact("The sky is blue"))}
    merge_keeping_main(
        repo, {"MEMORY.md": memory(REFUND)}, both, {"MEMORY.md": memory(REFUND, BACKUPS)}
    )
    assert repo.review() == []
