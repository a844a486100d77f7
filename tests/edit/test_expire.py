import pytest

from memfile.document.fields import identify
from support import RULE, TODAY, fact, memory

OVERDUE = fact("Deploys take an hour", confirmed="2026-09-01", review_by="2026-12-19")
DUE_TODAY = fact("The sky is blue", review_by=TODAY)
LIVE = fact("Grass is green")
OLD_PROPOSAL = "- Pin the SDK · observed in: a task · 2026-11-19"
PROPOSAL = "- Be brief · observed in: a task · 2026-11-20"
NOTES = "\n---\n# RUN NOTES: tidy · started: 2026-11-01\n## Plan\n- [ ] Sweep\n"
FULL = memory(OVERDUE, DUE_TODAY, LIVE, proposed=[OLD_PROPOSAL, PROPOSAL], tail=NOTES)
KEPT = memory(DUE_TODAY, LIVE, proposed=[PROPOSAL])


def test_it_removes_what_is_due_and_a_second_run_changes_nothing(folder):
    folder.write("MEMORY.md", FULL)
    report = folder.run("expire", "--format", "json").json
    assert [item["kind"] for item in report["removed"]] == ["fact", "proposal", "notes"]
    assert [item["text"] for item in report["due_soon"]] == ["The sky is blue", "Be brief"]
    assert report["tokens_freed"] > 50 and folder.read() == KEPT
    assert "Nothing is overdue" in folder.run("expire").out and folder.read() == KEPT


@pytest.mark.parametrize(
    ("flag", "code"), [("--dry-run", 0), ("--check", 1), ("--interactive", 2), ("--commit", 2)]
)
def test_what_changes_nothing(folder, flag, code):
    folder.write("MEMORY.md", FULL)
    assert (folder.run("expire", flag).code, folder.read()) == (code, FULL)


def test_rules_grace_days_and_unreadable_dates_stay(folder):
    text = memory(
        OVERDUE, fact("Odd", review_by="03/04/2020"), rules=[RULE + " · review by: 2020-01-01"]
    )
    folder.write("MEMORY.md", text)
    folder.write(".memfile.toml", "grace_days = 1")
    assert (folder.run("expire", "--check").code, folder.run("expire").code) == (0, 0)
    assert folder.read() == text


def test_notes_go_by_their_last_edit(repo):
    repo.commit({"MEMORY.md": memory(tail=NOTES)}, day="2026-11-01")
    repo.commit({"MEMORY.md": memory(tail=NOTES + "- [ ] Mop\n")}, day="2026-12-01")
    repo.run("notes", "start", "idle", MEMFILE_TODAY="2026-11-20")
    repo.run("notes", "start", "busy", MEMFILE_TODAY="2026-10-01")
    repo.run("notes", "add", "Still at it", "--task", "busy", MEMFILE_TODAY="2026-11-21")
    assert [i["text"] for i in repo.run("expire", "--format", "json").json["removed"]] == ["idle"]


def test_commit_takes_the_expiry_and_nothing_else(repo):
    repo.commit({"MEMORY.md": FULL})
    repo.write("staged.py", "")
    repo.git("add", ".")
    repo.edit(LIVE, f"{LIVE}\n{fact('Snow is white')}\n{OVERDUE.replace('Deploys', 'Builds')}")
    assert repo.run("expire", "--commit").code == 0
    assert repo.git("show", "HEAD:MEMORY.md") == KEPT.strip()
    message = repo.git("log", "-1", "--format=%B")
    assert message.startswith("Expire 3 memory entries")
    assert identify("Deploys take an hour") in message
    assert identify("Builds take an hour") not in message and "hour" not in message
    assert repo.git("status", "--short") == "M MEMORY.md\nA  staged.py"
    assert sorted(repo.review("--base", "HEAD~")) == [
        "ok expired",
        "ok expired",
        "ok notes",
        "pending added",
    ]


def test_restore_from_a_local_copy_and_from_git(repo, tmp_path):
    repo.commit({"MEMORY.md": memory(LIVE, OVERDUE)})
    uncommitted = OVERDUE.replace("Deploys", "Builds")
    repo.write("MEMORY.md", memory(LIVE, OVERDUE, uncommitted))
    repo.run("expire", "--commit")
    assert "memfile confirm" in repo.run("restore", "Builds").out
    assert repo.read() == memory(LIVE, uncommitted)
    clone = repo.clone(tmp_path / "clone")
    assert "Deploys" in clone.run("restore").out
    assert (clone.run("restore", "Deploys").code, clone.read()) == (0, memory(LIVE, OVERDUE))


def test_renew_unchanged_moves_only_the_review_date(repo):
    repo.commit({"MEMORY.md": memory(OVERDUE), "a.py": "DAYS = 90\nSIZE = 5\n"})
    repo.add("The window is 90 days", source="a.py:1", MEMFILE_TODAY="2026-09-01")
    repo.add("Batches hold 5 rows", source="a.py:2", MEMFILE_TODAY="2026-09-01")
    repo.commit({"a.py": "DAYS = 90\nSIZE = 6\n"})
    report = repo.run("expire", "--renew-unchanged", "--format", "json").json
    assert (len(report["renewed"]), len(report["removed"])) == (1, 2)
    assert fact("The window is 90 days", "a.py:1", "2026-09-01", "2027-03-20") in repo.read()


def test_markdown_keeps_stored_text_inert(folder):
    folder.write("MEMORY.md", memory(OVERDUE.replace("an hour", "| <b> @team")))
    assert (
        r"| Deploys take \| &lt;b&gt; @<!-- -->team | Dana |"
        in folder.run("expire", "--format", "markdown").out
    )


def test_interactive(repo):
    others = [OVERDUE.replace("Deploys", word) for word in ("Builds", "Backups")]
    repo.commit({"MEMORY.md": memory(OVERDUE, *others)})
    child = repo.terminal("expire", "--interactive")
    for key in "crs":
        child.expect_exact("Still true?")
        child.send(key)
    child.read()
    assert child.wait() == 0
    assert repo.read() == memory(
        fact("Deploys take an hour", "Dana", TODAY, "2027-03-20"), others[1]
    )


def test_the_commit_message_holds_no_secret(repo):
    repo.commit(
        {
            "MEMORY.md": memory(
                OVERDUE.replace("Deploys take an hour", "The password is\n  Wm3kR8tYp2Qs")
            )
        }
    )
    repo.run("expire", "--commit")
    message = repo.git("log", "-1", "--format=%B")
    assert message.startswith("Expire 1") and "Wm3kR8tYp2Qs" not in message
