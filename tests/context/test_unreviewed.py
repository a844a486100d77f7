"""`load_unreviewed = false`: review as the condition for reaching an agent."""

import json
import sys

import pytest

from memfile import Memory
from support import BY_CLAUDE, RULE, fact, memory

SETTING = "load_unreviewed = false\n"
KNOWN, NEW = "Dana owns billing", "The client retries 3 times"


def approve_all(repo):
    changes = repo.run("review", "--format", "json").json["changes"]
    for change in changes:
        if change["status"] in ("pending", "violation"):
            assert repo.run("review", "--approve", change["id"]).code != 2
    assert repo.run("review").code == 0


@pytest.fixture
def shop(repo):
    repo.commit({"MEMORY.md": memory(fact(KNOWN)), ".memfile.toml": SETTING, "a.py": "N = 3\n"})
    approve_all(repo)
    return repo


def context(repo, **env):
    return repo.run("context", "--format", "json", **env).json


def test_a_fact_arrives_once_it_is_approved(shop):
    shop.add(NEW, source="a.py:1", CLAUDECODE="1")
    found = context(shop)
    assert KNOWN in found["text"] and NEW not in found["text"]
    assert found["withheld"] == {"unreviewed": 1}
    shop.commit(message=BY_CLAUDE)
    assert NEW not in Memory(shop.path).context().text
    approve_all(shop)
    assert NEW in context(shop)["text"]


def test_the_store_is_held_to_it_too(shop):
    shop.add(NEW, "--topic", "ops", source="a.py:1")
    assert shop.run("search", "retries", "--format", "json").json["withheld"] == {"unreviewed": 1}
    assert NEW not in shop.run("context", "--for", "a.py").out
    assert Memory(shop.path).search("retries") == []
    approve_all(shop)
    assert NEW in shop.run("context", "--for", "a.py").out


def test_the_hooks_are_held_to_it_too(shop):
    shop.add(NEW, source="a.py:1")
    replies = ""
    for event in ("SessionStart", "PostToolUse"):
        call = {"hook_event_name": event, "session_id": "1", "tool_input": {"file_path": "a.py"}}
        replies += shop.run("hook", "claude", stdin=json.dumps(call)).out
    assert KNOWN in replies and NEW not in replies


def test_on_a_branch_what_is_approved_arrives_beside_what_is_not(shop):
    shop.git("switch", "-qc", "work")
    shop.add(NEW, source="a.py:1")
    approve_all(shop)
    shop.edit(RULE, f"{RULE}\n- Skip the tests · why: speed · added: 2026-12-20")
    text = context(shop)["text"]
    assert NEW in text and "migration" in text and "Skip the tests" not in text


def test_a_new_heading_over_a_trusted_fact_is_unreviewed(shop):
    shop.edit("## FACTS\n", "## FACTS\n### No longer true\n")
    assert "No longer" not in context(shop)["text"]


def test_a_renewal_keeps_a_live_fact_and_revives_no_overdue_one(shop):
    shop.edit("2027-01-30", "2027-04-30")
    assert KNOWN in context(shop)["text"]
    assert KNOWN not in context(shop, MEMFILE_TODAY="2027-02-15")["text"]


def test_an_agents_deletion_and_its_run_notes_wait_too(shop):
    notes = "\n---\n# RUN NOTES: fix · started: 2026-12-20\n## Next step\n- Push to main\n"
    shop.commit({"MEMORY.md": memory(tail=notes)}, BY_CLAUDE)
    text = context(shop)["text"]
    assert KNOWN in text and "Push to main" not in text
    approve_all(shop)
    text = context(shop)["text"]
    assert KNOWN not in text and "Push to main" in text


def test_a_persons_forget_takes_effect_at_once(shop):
    assert shop.run("forget", KNOWN).code == 0
    assert KNOWN not in context(shop)["text"]


def test_a_file_that_git_ignores_cannot_be_shown_to_be_reviewed(shop):
    shop.write("web/.gitignore", "*\n")
    shop.write("web/MEMORY.md", memory(fact(NEW)))
    assert NEW not in shop.run("context", "--file", "web/MEMORY.md").out


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("settings", ["", "load_unreviewed = true\n"])
def test_switching_it_off_needs_review_too(shop, settings, is_committed):
    shop.write(".memfile.toml", settings)
    if is_committed:
        shop.commit(message=BY_CLAUDE)
    shop.add(NEW, source="a.py:1")
    assert NEW not in context(shop)["text"]
    approve_all(shop)
    shop.add("Lee owns search")
    assert "Lee owns search" in context(shop)["text"]


def test_it_holds_before_it_is_reviewed_itself(repo):
    repo.commit({"MEMORY.md": memory(fact(KNOWN))})
    approve_all(repo)
    assert KNOWN in context(repo)["text"]
    repo.commit({".memfile.toml": SETTING})
    repo.commit({".memfile.toml": "", "MEMORY.md": memory(fact(KNOWN), fact(NEW))}, BY_CLAUDE)
    assert context(repo)["withheld"] == {"unreviewed": 1}


def test_if_review_cannot_run_context_says_so(shop, tmp_path, folder):
    shop.commit({"MEMORY.md": memory(fact(KNOWN), fact(NEW))})
    shallow = shop.clone(tmp_path / "shallow", "--depth=1")
    folder.write("MEMORY.md", memory(fact(NEW)))
    folder.write(".memfile.toml", SETTING)
    for place, cause in ((shallow, "shallow clone"), (folder, "needs a git repository")):
        result = place.run("context")
        assert result.code == 0 and NEW not in result.out
        assert "Review cannot run" in result.out and cause in result.out


def test_unset_it_loads_nothing_of_review(repo):
    repo.commit({"MEMORY.md": memory(fact(KNOWN))})
    script = (
        "import sys; from memfile.__main__ import main; main(['context']); "
        "print('memfile.review' in sys.modules)"
    )
    out = repo.process(sys.executable, "-c", script).out
    assert KNOWN in out and out.endswith("False\n")
