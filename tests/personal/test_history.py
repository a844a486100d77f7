"""Recording a host's own memory, and `restore --personal`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from personal.own_memory import FILES, INDEX, INVOICES, OwnMemory, history_files

from abilities import WINDOWS
from support import Folder, Repo


@pytest.fixture
def own(folder):
    own = OwnMemory(folder)
    assert own.hook("SessionStart").out == ""
    return own


def listed(own):
    return [Path(copy["text"]).name for copy in own.restore("--format", "json").json["removed"]]


def test_the_person_is_told_once_of_a_lost_topic_and_the_agent_goes_on(own):
    assert own.hook("Stop").out == ""
    own.lose_invoices()
    reply = own.hook("Stop").json
    assert list(reply) == ["systemMessage"] and "invoices.md" in reply["systemMessage"]
    assert own.hook("Stop").out == ""
    assert list(own.project.path.iterdir()) == []


def test_a_renamed_topic_is_no_loss(own):
    (own.path / "invoices.md").rename(own.path / "billing.md")
    assert own.hook("Stop").out == ""


@pytest.mark.parametrize("query", ["invoices", "invoices.md", "Mondays"])
def test_a_topic_comes_back_with_its_line_in_the_index(own, query):
    own.lose_invoices()
    assert listed(own) == ["invoices.md"]
    own.restore(query, "--dry-run")
    assert "invoices.md" not in own.files()
    assert own.restore(query).code == 0
    assert own.files() == FILES and listed(own) == []


def test_a_line_comes_back_under_its_heading(own):
    own.write("warehouse.md", "Nothing to say.\n")
    own.restore("dock four")
    assert (
        own.read("warehouse.md") == "# Warehouse\n\nNothing to say.\n\n- Vans load at dock four.\n"
    )


def test_a_rewritten_line_takes_its_successors_place_and_that_can_be_undone(own):
    own.edit("warehouse.md", "six", "seven")
    own.restore("six")
    assert own.files() == FILES
    own.restore("seven")
    assert own.read("warehouse.md") == FILES["warehouse.md"].replace("six", "seven")


def test_a_topic_that_is_written_anew_does_not_hide_what_it_had(own):
    own.lose_invoices()
    own.hook("Stop")
    own.write("invoices.md", "- Billing has moved to Stripe.\n")
    own.restore("Mondays")
    assert "Mondays" in own.read("invoices.md") and "Stripe" in own.read("invoices.md")


def test_a_deleted_folder_comes_back_with_its_index(own):
    shutil.rmtree(own.path)
    assert "warehouse.md" in own.hook("Stop").json["systemMessage"]
    own.restore("MEMORY.md")
    assert own.files() == FILES


def test_the_history_follows_a_moved_folder(own):
    own.approve()
    own.lose_invoices()
    own.hook("Stop")
    own.path = own.path.rename(Path.home() / "notes")
    Folder(Path.home()).write(".claude/settings.json", '{"autoMemoryDirectory": "~/notes"}')
    own.restore("invoices")
    assert own.files() == FILES and own.changes() == []


def test_worktrees_share_the_history(repo, tmp_path):
    repo.commit()
    own = OwnMemory(repo).approve()
    repo.git("worktree", "add", "-q", tmp_path / "other")
    own.project = Repo(tmp_path / "other")
    own.edit("warehouse.md", "six", "seven")
    assert own.pending() == ["warehouse.md: It closes at six. -> It closes at seven."]


def test_an_agent_may_not_restore(own):
    own.lose_invoices()
    assert own.restore("invoices", GEMINI_CLI="1").code == 1
    assert "invoices.md" not in own.files()


@pytest.mark.parametrize("command", ["lint", "status", "audit", "review", "restore"])
def test_every_personal_command_records(folder, command):
    own = OwnMemory(folder)
    folder.run(command, "--personal")
    own.lose_invoices()
    assert listed(own) == ["invoices.md"]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_history_is_the_users_alone(own):
    own.lose_invoices()
    own.hook("Stop")
    assert len(history_files()) > 1
    for path in history_files():
        assert WINDOWS or not (path.stat().st_mode | path.parent.stat().st_mode) & 0o077, path


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"seen": {"a.md": [1]}}'])
def test_a_damaged_history_is_named_and_left_and_restore_still_works(own, damage):
    own.lose_invoices()
    own.hook("Stop")
    [state] = [path for path in history_files() if path.name == "state.json"]
    state.write_text(damage)
    result = own.review()
    assert result.code == 2 and f"{state} is damaged" in result.err
    assert own.hook("Stop").code == own.project.run("lint", "--personal").code == 0
    own.restore("invoices")
    assert own.files() == FILES and state.read_text("utf-8") == damage


def test_of_parallel_hooks_one_tells_of_a_loss(own):
    own.lose_invoices()
    payload = json.dumps({"session_id": "s", "hook_event_name": "Stop"})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = ["memfile", "hook", "claude"]
    hooks = [subprocess.Popen(command, cwd=own.project.path, **pipes) for _ in range(3)]
    for hook in hooks:
        hook.stdin.write(payload)
        hook.stdin.close()
    assert sum("invoices.md" in hook.stdout.read() for hook in hooks) == 1
    assert [hook.wait() for hook in hooks] == [0, 0, 0]
    own.restore("invoices")
    assert (own.read("MEMORY.md"), own.read("invoices.md")) == (INDEX, INVOICES)
