"""A decision or `expire --commit` happens wholly or not at all."""

import shutil
import sys

import pytest
from faulty_git import FaultyGit

from abilities import needs_sh
from support import BY_CLAUDE, RULE, Repo, fact, memory

SKY, NOON = fact("The sky is blue"), fact("Backups run at noon")
OVERDUE = fact("Backups run at noon", confirmed="2026-08-01", review_by="2026-11-01")
REJECT = ("review", "--reject", "Backups")
EXPIRE = ("expire", "--commit")

# Dies without clean-up at the n-th time that it renames or removes a file of the project.
KILLED = """
import os, sys
from memfile.__main__ import main
left = int(sys.argv[1])
def hook(event, args):
    global left
    if event in ("os.rename", "os.remove") and os.getcwd() in str(args[0]):
        left -= os.path.exists(args[0]) and not str(args[0]).endswith("lock")
        if not left:
            os._exit(9)
sys.addaudithook(hook)
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture
def faulty(tmp_path):
    return FaultyGit(tmp_path / "faulty")


@pytest.fixture
def pending(repo):
    """A branch on which an agent has committed one fact."""
    repo.commit({"MEMORY.md": memory(SKY)})
    repo.git("switch", "-c", "work")
    repo.commit({"MEMORY.md": memory(SKY, NOON)}, BY_CLAUDE)
    return repo


@pytest.fixture
def overdue(repo):
    repo.commit({"MEMORY.md": memory(SKY, OVERDUE), "b/MEMORY.md": memory(OVERDUE), "a/x": ""})
    return repo


def state(repo):
    """HEAD's files, the index, the working tree, and the lines that can be restored."""
    removed = repo.path / ".memfile/local/removed.jsonl"
    return (
        repo.git("log", "--format=%T %s"),
        repo.git("ls-files", "--stage", "-v"),
        repo.git("ls-files", "--others", "--exclude-standard"),
        repo.git("diff"),
        removed.read_text("utf-8") if removed.exists() else "",
    )


def copy_of(repo, name):
    return Repo(shutil.copytree(repo.path, repo.path.with_name(name)))


@needs_sh
def test_a_failed_signature_changes_nothing(pending):
    pending.git("config", "commit.gpgSign", "true")
    pending.git("config", "gpg.program", "false")
    before = state(pending)
    result = pending.run(*REJECT)
    assert (result.code, state(pending)) == (2, before)
    assert "sign" in result.err and "Nothing was changed" in result.err


def test_any_git_call_of_expire_may_fail(overdue, faulty):
    done = copy_of(overdue, "done")
    assert done.run(*EXPIRE, **faulty.env()).code == 0
    before, after, calls = state(overdue), state(done), faulty.calls()
    failures = 0
    for number, call in enumerate(calls, start=1):
        trial = copy_of(overdue, f"trial{number}")
        result = trial.run(*EXPIRE, **faulty.env("fail", number))
        assert state(trial) == (after if result.code == 0 else before), call
        failures += result.code == 2
    assert failures > len(calls) / 2


def test_a_failure_after_the_ref_moved_is_a_success(pending, faulty):
    result = pending.run(*REJECT, **faulty.env("fail-after", "update-ref"))
    assert (result.code, pending.read()) == (0, memory(SKY))
    assert pending.git("status", "--porcelain") == ""


def test_a_kill_at_any_write_is_settled_by_the_next_command(overdue):
    done = copy_of(overdue, "done")
    done.run(*EXPIRE)
    before, after, notices = state(overdue), state(done), []
    for step in range(1, 50):
        trial = copy_of(overdue, f"trial{step}")
        if trial.process(sys.executable, "-c", KILLED, step, *EXPIRE).code == 0:
            break
        was_changed = state(trial) != before
        notice = trial.process("memfile", "context").err
        assert state(trial) == (after if "had finished" in notice else before)
        assert "interrupted" in notice or not was_changed
        notices.append(notice)
    assert "undone" in notices[-2] and "had finished" in notices[-1]


@pytest.fixture
def killed(pending, faulty):
    """Killed with the file and the index changed, and HEAD not yet."""
    assert pending.process("memfile", *REJECT, **faulty.env("kill", "update-ref")).code == -9
    assert pending.git("status", "--porcelain") == "M  MEMORY.md"
    return pending


def test_recovery_is_announced_once(killed):
    assert "`review` was interrupted, and has been undone" in killed.process("memfile", "lint").err
    assert killed.git("status", "--porcelain") == ""
    assert killed.process("memfile", "lint").err == ""


def test_recovery_keeps_an_edit_made_since(killed):
    killed.edit("Ask before", "Always ask before")
    killed.run("lint")
    assert killed.read() == memory(SKY, NOON, rules=[RULE.replace("Ask", "Always ask")])
    assert killed.git("status", "--porcelain") == "M MEMORY.md"


def test_recovery_leaves_a_file_edited_at_the_same_place(killed):
    killed.write("MEMORY.md", memory(SKY, fact("Grass is green")))
    assert "except in MEMORY.md" in killed.process("memfile", "lint").err
    assert killed.read() == memory(SKY, fact("Grass is green"))
    assert "Backups" in killed.run("restore").out


def test_recovery_leaves_what_was_committed_since(killed):
    killed.commit()
    assert "except in MEMORY.md" in killed.process("memfile", "lint").err
    assert (killed.read(), killed.git("status", "--porcelain")) == (memory(SKY), "")


def test_a_journal_that_came_with_a_clone_is_not_obeyed(killed, tmp_path):
    journal = (killed.path / ".git/memfile-journal.json").read_bytes()
    killed.write("memfile-journal.json", journal)
    killed.write(".memfile/local/memfile-journal.json", journal)
    killed.git("add", "--force", ".")
    killed.commit()
    clone = killed.clone(tmp_path / "clone")
    assert clone.process("memfile", "lint").err == ""
    assert clone.read() == memory(SKY)


def test_a_running_transaction_is_not_taken_for_a_killed_one(pending, faulty):
    reader = "FAULT_AT=0 memfile context >/dev/null"
    assert pending.run(*REJECT, **faulty.env(reader, "update-ref")).code == 0
    assert (pending.read(), pending.git("status", "--porcelain")) == (memory(SKY), "")


def test_a_briefly_held_index_lock_is_waited_for(pending, faulty):
    hold = "touch .git/index.lock; (sleep 0.5; rm .git/index.lock) >/dev/null 2>&1 &"
    assert pending.run(*REJECT, **faulty.env(hold, "commit-tree")).code == 0
    assert (pending.read(), pending.git("status", "--porcelain")) == (memory(SKY), "")


def test_an_index_lock_that_stays_changes_nothing(pending, faulty, monkeypatch):
    monkeypatch.setattr("memfile.git.process.LOCK_SECONDS", 0)
    before = state(pending)
    result = pending.run(*REJECT, **faulty.env("touch .git/index.lock", "commit-tree"))
    assert (result.code, state(pending)) == (2, before)
    assert "index.lock" in result.err


def test_a_sparse_checkout_is_not_half_expired(overdue):
    overdue.git("sparse-checkout", "set", "a")
    before = state(overdue)
    result = overdue.run(*EXPIRE)
    assert (result.code, state(overdue)) == (2, before)
    assert "b/MEMORY.md is not checked out" in result.err


def test_a_deleted_file_comes_back_with_its_mode(pending, faulty):
    path = pending.write("web/MEMORY.md", memory(fact("Grass is green")))
    path.chmod(0o640)
    changes = pending.run("review", "--format", "json", "--file", "web/MEMORY.md").json["changes"]
    rejections = [word for change in changes for word in ("--reject", change["id"])]
    assert pending.run("review", *rejections, **faulty.env("fail", "update-ref")).code == 2
    assert path.read_text("utf-8") == memory(fact("Grass is green"))
    assert path.stat().st_mode & 0o777 == 0o640


def test_index_flags_are_kept(pending):
    pending.git("update-index", "--assume-unchanged", "MEMORY.md")
    assert pending.run(*REJECT).code == 0
    assert pending.git("ls-files", "-v") == "h MEMORY.md"


def test_a_commit_that_holds_the_index_is_stopped_until_recovery(killed):
    killed.write(".git/hooks/pre-commit", "#!/bin/sh\nexec memfile lint --staged\n").chmod(0o755)
    result = killed.process("git", "commit", "--all", "--message", "Other work")
    assert result.code == 1 and "cannot be undone yet" in result.err
    assert "has been undone" in killed.process("memfile", "status").err
    assert (killed.read(), killed.git("status", "--porcelain")) == (memory(SKY, NOON), "")


def test_a_first_commit_in_a_sha256_repository_is_undone(tmp_path, faulty):
    repo = Repo(tmp_path / "shop")
    repo.git("init", "--object-format=sha256")
    repo.write("MEMORY.md", memory(SKY))
    assert repo.run("review", "--approve-all", **faulty.env("fail", "update-ref")).code == 2
    assert repo.git("status", "--porcelain") == "?? MEMORY.md"


def test_a_linked_worktree_has_its_own_journal(pending, faulty, tmp_path):
    pending.git("worktree", "add", "-b", "other", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    assert linked.process("memfile", *REJECT, **faulty.env("kill", "update-ref")).code == -9
    assert pending.process("memfile", "lint").err == ""
    assert "has been undone" in linked.process("memfile", "lint").err
    assert linked.git("status", "--porcelain") == ""
