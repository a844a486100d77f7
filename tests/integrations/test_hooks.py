import json
import os
import random
import time

import pytest

from integrations.hook_calls import edit, hook, is_guarded, patch, write
from support import HEADER, RULE, Repo, fact, memory

REFUNDS = fact("The refund window is 90 days")
QUEUE = fact("Jobs run on the default queue")
UNSOURCED = "- A fact with no source"
MEMORY = memory(REFUNDS)
LOOSE = MEMORY.replace("Ask before", "Feel free")


@pytest.fixture
def shop(repo):
    repo.commit({"MEMORY.md": MEMORY})
    return repo


def test_facts_may_come_and_go_but_rules_header_and_errors_are_denied(shop):
    assert not edit(shop, REFUNDS, f"{REFUNDS}\n{QUEUE}")
    assert not edit(shop, f"{REFUNDS}\n", "")
    assert "missing-source" in edit(shop, REFUNDS, f"{REFUNDS}\n{UNSOURCED}")
    assert "memfile propose" in edit(shop, f"{RULE}\n", "")
    assert edit(shop, HEADER, HEADER.replace("2000", "9000"))


def test_an_older_fault_does_not_block_an_edit(shop):
    shop.write("MEMORY.md", memory(UNSOURCED, REFUNDS))
    assert not edit(shop, REFUNDS, QUEUE.replace("Dana", "Lee"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_edit_is_worked_out_in_a_windows_file(shop, encoding):
    shop.write("MEMORY.md", MEMORY.replace("\n", "\r\n").encode(encoding))
    assert edit(shop, f"## RULES\n{RULE}\n", "## RULES\n")
    assert not edit(shop, f"{REFUNDS}\n", f"{REFUNDS}\n{QUEUE}\n")


def test_several_edits_count_by_their_outcome(shop):
    there = {"old_string": "Ask before", "new_string": "Feel free"}
    back = {"old_string": "Feel free", "new_string": "Ask before"}
    for edits, is_denied in (([there], True), ([there, back], False)):
        arguments = {"file_path": "MEMORY.md", "edits": edits}
        assert bool(hook(shop, "PreToolUse", tool_input=arguments)) is is_denied


def test_patches(shop):
    update = "*** Update File: MEMORY.md"
    assert not patch(shop, update, "@@ ## FACTS", f" {REFUNDS}", f"+{QUEUE}", "")
    assert "copy the text exactly" in patch(shop, update, "@@", "-no such line", f"+{QUEUE}")
    assert patch(shop, "*** Add File: a.py", "+pass", update, f"-{RULE}  ")
    assert patch(
        shop, update, "@@", f"-{REFUNDS}", "@@", " ## PROPOSED", f"+{RULE}", "+## RULES", "+- Push"
    )
    assert patch(shop, "*** Delete File: MEMORY.md")
    assert patch(shop, update, "*** Move to: old.md")
    assert patch(shop, "*** Add File: .memfile.toml", "+grace_days = 999")
    shop.write("draft.md", LOOSE)
    assert patch(shop, "*** Update File: draft.md", "*** Move to: MEMORY.md")


def test_a_loose_match_is_judged_by_what_the_host_will_write(shop):
    assert "memfile propose" in edit(shop, f"  {RULE}  ", RULE.replace("Ask before", "Feel free"))
    assert not edit(shop, f"  {REFUNDS} ", f"  {REFUNDS}\n  {QUEUE}")
    typographic = REFUNDS.replace("-", "–")
    assert not patch(shop, "*** Update File: MEMORY.md", f"-{typographic}", f"+{QUEUE}")


def test_an_edit_that_cannot_be_worked_out_is_denied_only_on_a_protected_file(shop):
    assert "Read the file again" in edit(shop, REFUNDS.replace("window", "windw"), QUEUE)
    shop.write("pyproject.toml", '[project]\nname = "a"\n')
    assert not edit(shop, 'nme = "a"', 'name = "b"', "pyproject.toml")


def test_only_memfiles_table_in_pyproject_is_guarded(shop):
    shop.write("pyproject.toml", '[project]\nname = "a"\n[tool.memfile]\nreview_days = 30\n')
    assert not edit(shop, '"a"', '"b"', "pyproject.toml")
    assert "settings" in edit(shop, "30", "3000", "pyproject.toml")


@pytest.mark.parametrize(
    ("name", "settings", "guarded"),
    [
        (".memfile.toml", 'files = [\n  # it\'s [here]\n  "./docs/**/*.txt",\n]', "docs/a/b.txt"),
        (".memfile.toml", "files = ['docs\\brain.md']", "docs/brain.md"),
        (".memfile.toml", '"store" = """kb"""'.encode("utf-16"), "kb/dana/a.md"),
        (".memfile.toml", 'store = "../outside"', "../outside/dana/a.md"),
        (".memfile.toml", "files = [", "MEMORY.md"),
        ("pyproject.toml", '[tool.memfile]\r\nfiles = ["BRAIN.md"]', "BRAIN.md"),
        ("pyproject.toml", '[tool]\nmemfile = {files = ["*.mem"]}', "a.mem"),
    ],
)
def test_files_that_settings_name_are_guarded(shop, name, settings, guarded):
    shop.write(name, settings)
    shop.write(guarded, MEMORY)
    assert write(shop, guarded, LOOSE) and is_guarded(shop, guarded, LOOSE)
    assert not write(shop, "README.md", LOOSE)


@pytest.mark.parametrize("link", ["symlink", "link"])
def test_a_link_to_the_memory_is_guarded(shop, link):
    getattr(os, link)(shop.path / "MEMORY.md", shop.path / "alias.txt")
    assert is_guarded(shop, "alias.txt", LOOSE)


@pytest.mark.parametrize("name", ["MEMORY.md", "api/MEMORY.md"])
def test_the_file_that_the_memory_links_to_is_guarded(repo, name):
    (repo.path / "api").mkdir()
    (repo.path / name).symlink_to(repo.write("docs/brain.md", MEMORY))
    assert write(repo, "docs/brain.md", LOOSE) and is_guarded(repo, "docs/brain.md", LOOSE)
    assert write(repo, name, LOOSE)


def test_another_worktree_is_guarded_and_another_tools_memory_is_not(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "linked")
    assert write(shop, tmp_path / "linked" / "MEMORY.md", LOOSE)
    shop.write(tmp_path / "linked/.memfile.toml", 'files = ["BRAIN.md"]')
    assert is_guarded(shop, shop.write(tmp_path / "linked/BRAIN.md", MEMORY), LOOSE)
    assert not write(shop, tmp_path / "elsewhere" / "MEMORY.md", LOOSE)


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_context_fits_the_hosts_cap_and_keeps_the_rules(repo, host):
    facts = (fact(f"Warehouse {n} ships to the postcodes that start with {n}") for n in range(400))
    repo.write("MEMORY.md", memory(*facts))
    context = hook(repo, "SessionStart", host, source="compact")
    assert 4_000 < len(context) < 10_000 and "Ask before running a migration" in context


def test_a_project_without_memory_is_left_alone(repo):
    assert not any(hook(repo, event) for event in ("SessionStart", "UserPromptSubmit", "Stop"))
    assert not (repo.path / ".memfile").exists()


def test_an_unreadable_memory_is_reported_to_the_agent(repo):
    repo.write("MEMORY.md", b"\xe9")
    assert "not valid UTF-8" in hook(repo, "SessionStart")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("MEMORY.md", LOOSE),
        ("api/MEMORY.md", memory(UNSOURCED)),
        (".memfile.toml", "files = ['x']"),
    ],
)
def test_stop_catches_a_shell_write_even_across_a_compaction(shop, name, content):
    hook(shop, "SessionStart")
    shop.write(name, content)
    hook(shop, "SessionStart", source="compact")
    assert name in hook(shop, "Stop")


def test_stop_catches_a_deletion_and_an_agents_own_commit(shop):
    hook(shop, "SessionStart")
    (shop.path / "MEMORY.md").unlink()
    shop.commit(GIT_AUTHOR_DATE=f"{int(time.time()) + 1} +0000")
    assert "MEMORY.md" in hook(shop, "Stop")


def test_a_persons_edits_before_and_between_turns_are_not_the_agents(shop):
    shop.write("MEMORY.md", LOOSE)
    hook(shop, "SessionStart")
    assert not hook(shop, "Stop")
    shop.write("MEMORY.md", memory(UNSOURCED, rules=()))
    hook(shop, "UserPromptSubmit")
    assert "MEMORY.md" not in hook(shop, "Stop")
    assert not hook(shop, "Stop", session_id="never started")


def test_a_rule_that_arrives_by_git_is_not_the_agents(shop, tmp_path):
    clone = shop.clone(tmp_path / "clone")
    hook(clone, "SessionStart")
    shop.commit({"MEMORY.md": LOOSE}, GIT_AUTHOR_DATE=f"{int(time.time()) + 1} +0000")
    clone.git("pull", "-q")
    assert "MEMORY.md" not in hook(clone, "Stop")


def test_the_agent_may_undo_what_it_was_told_to_undo(shop):
    hook(shop, "SessionStart")
    shop.write("MEMORY.md", LOOSE)
    assert "Undo" in hook(shop, "Stop")
    assert not hook(shop, "Stop")
    assert write(shop, "MEMORY.md", memory(REFUNDS, rules=()))
    assert not write(shop, "MEMORY.md", MEMORY)
    shop.write("MEMORY.md", MEMORY)
    assert not hook(shop, "Stop")


def test_stop_never_speaks_twice_in_a_row(shop):
    hook(shop, "SessionStart")
    spoke = []
    for turn, fields in enumerate([{}, {}, {"stop_hook_active": True}, {"status": "aborted"}]):
        hook(shop, "UserPromptSubmit")
        shop.write("MEMORY.md", MEMORY.replace("once", f"{turn} times"))
        spoke.append(bool(hook(shop, "Stop", **fields)))
    assert spoke == [True, False, False, False]


def test_ordinary_work_never_blocks_the_stop(shop):
    hook(shop, "SessionStart")
    shop.write("app.py", "pass\n")
    shop.write("MEMORY.md", memory(REFUNDS, QUEUE))
    assert not hook(shop, "Stop")


@pytest.mark.parametrize("stdin", ["", "[]", "{", '{"hook_event_name": "Other"}', "[" * 100_000])
def test_input_that_is_not_understood_blocks_nothing(shop, stdin):
    result = shop.run("hook", "copilot", "preToolUse;", "exit", "0", stdin=stdin)
    assert (result.code, result.out) == (0, "")


def test_an_unknown_host_is_named(shop):
    assert "known: claude" in shop.run("hook", "emacs").err


def test_fuzzed_input_gets_silence_or_one_json_object(tmp_path):
    rng, shop = random.Random(5), Repo.create(tmp_path / "a/b/shop")  # `../..` stays in tmp_path
    shop.write("MEMORY.md", MEMORY)
    patch_lines = ["*** Update File: MEMORY.md", "*** Move to: ", "@@", "@@ x", f"-{RULE}", "+", ""]
    values = [None, 7, [], {}, [{}], "", "\0", "\ud800", "../..", RULE, LOOSE, "x" * 30_000]

    def scramble(fields):
        return {k: rng.choice(values) if rng.random() < 0.2 else v for k, v in fields.items()}

    for _ in range(150):
        command = "\n".join(["*** Begin Patch", *rng.choices(patch_lines, k=6)])
        change = [{"content": LOOSE}, {"old_string": RULE, "new_string": ""}, {"command": command}]
        arguments = scramble({"file_path": "MEMORY.md", **rng.choice(change)})
        event = rng.choice(["PreToolUse"] * 6 + ["SessionStart", "Stop"])
        request = {"hook_event_name": event, "session_id": "s", "cwd": ".", "tool_input": arguments}
        result = shop.run("hook", "gemini", stdin=json.dumps(scramble(request)))
        assert result.code == 0 and isinstance(json.loads(result.out or "{}"), dict)
    assert shop.read() == MEMORY


def test_memory_is_loaded_although_the_agent_is_in_a_nested_repository(repo):
    repo.commit({"MEMORY.md": memory(fact("The sky is blue"))})
    repo.git("init", "-q", "vendor")
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.path / "vendor")}
    result = repo.run("hook", "claude", stdin=json.dumps(event), CLAUDE_PROJECT_DIR=str(repo.path))
    assert "The sky is blue" in result.out
