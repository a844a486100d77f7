"""Review against random team histories. `make histories` runs many more of them.

HISTORIES and FIRST_SEED choose the seeds, and PROGRAM names another memfile to test.
"""

import os

import pytest
from histories.team import FEATURES, Team

from support import fact

FIRST_SEED = int(os.environ.get("FIRST_SEED", "2"))
HISTORIES = int(os.environ.get("HISTORIES", "0"))
PROGRAM = os.environ.get("PROGRAM")
SEEDS = range(FIRST_SEED, FIRST_SEED + (HISTORIES or 3))
STEPS = 60 if HISTORIES else 20


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_history(tmp_path, seed):
    team = Team(tmp_path, seed, program=PROGRAM)
    for _ in range(STEPS):
        team.step()


@pytest.mark.parametrize("seed", SEEDS[::20])
def test_a_failure_at_each_git_call_of_a_decision(tmp_path, seed):
    features = set(FEATURES) - {"faults"} if HISTORIES else ()
    team = Team(tmp_path, seed, features, PROGRAM)
    for ending in ("agent", "staged", "unstaged"):
        team.edit(team.editor.add, ending)
        team.edit(ending=ending)
    team.decide(share=0.9, every_call=True)


def test_a_rule_that_main_removed_is_not_revived_by_an_older_branch(tmp_path):
    team = Team(tmp_path, seed=1, features=(), program=PROGRAM)
    team.switch("older")
    team.switch("main")
    team.edit(lambda: team.editor.delete("k1"), "person")
    team.approve_everything()
    team.switch("older")
    team.edit(team.editor.add, "agent")
    team.approve_everything()
    team.switch("main")
    team.integrate("merge", "older")
    team.edit(lambda: team.editor.bring_back("k1"), "agent")
    assert team.repo.review() == ["violation added"]


def test_lines_of_history_are_merged_from_what_was_reviewed_at_their_fork(tmp_path):
    """Both start without the rule. One person approves that; on the other line it comes back."""
    team = Team(tmp_path, seed=1, features=(), program=PROGRAM)
    team.edit(lambda: team.editor.delete("k1"), "person")
    team.switch("older")
    team.edit(lambda: team.editor.bring_back("k1"), "agent")
    team.edit(team.editor.add, "agent")
    team.approve_everything()
    team.switch("main")
    team.approve_everything()
    team.integrate("merge", "older")
    assert team.repo.review() == ["pending added"]


def test_rejecting_the_removal_of_an_approved_rule_settles_it(tmp_path):
    team = Team(tmp_path, seed=1, features=(), program=PROGRAM)
    team.edit(lambda: team.editor.delete("k1"), "person")
    team.switch("work")
    team.edit(lambda: team.editor.bring_back("k1"), "person")
    team.approve_everything()
    team.edit(lambda: team.editor.delete("k1"), "agent")
    team.decide(verdicts=["--reject"], share=1)
    assert team.repo.review() == ["approved added"]


def test_a_decision_exits_as_the_next_review_does(tmp_path):
    """A checkpoint would make the uncommitted deletion of an approved fact outstanding."""
    team = Team(tmp_path, seed=1, features=(), program=PROGRAM)
    before = team.repo.read()
    team.repo.write(
        "MEMORY.md", before.replace("FACTS\n", f"FACTS\n{fact('Sky')}\n{fact('Sea')}\n")
    )
    assert team.repo.run("review", "--approve", "Sky").code == 1
    team.repo.edit(f"{fact('Sky')}\n", "")
    result = team.repo.run("review", "--approve", "Sea")
    assert result.code == team.repo.run("review").code
    assert "Memfile-Reviewed" not in team.repo.git("log", "-1")


def test_amending_a_review_does_not_hide_the_removal_of_a_rule_that_it_approved(tmp_path):
    team = Team(tmp_path, seed=1, features=(), program=PROGRAM)
    team.editor.delete("k1")
    team.repo.git("commit", "--all", "--amend", "--no-edit")
    assert "pending deleted" in team.repo.review()
