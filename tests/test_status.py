from memfile import tokens
from support import Folder, fact, memory


def test_status(repo):
    facts = [
        fact("The sky is blue", review_by="2026-12-25"),
        fact("Grass is green", review_by="2026-12-18"),
    ]
    repo.commit({"MEMORY.md": memory(*facts, "- Snow is white"), "a.py": "DAYS = 90\n"})
    repo.git("switch", "-c", "work")
    repo.add("The window is 90 days", source="a.py:1")
    repo.write("a.py", "DAYS = 30\n")
    status = repo.run("status", "--calls", "10", "--format", "json").json
    assert [(e["state"], e["days_left"], e["evidence"]) for e in status["entries"]] == [
        ("ok", None, None),
        ("due soon", 5, "unchecked"),
        ("overdue", -2, "unchecked"),
        ("error", None, "unchecked"),
        ("ok", 90, "changed"),
    ]
    assert status["cost_per_run"] == 10 * status["tokens"] == 10 * sum(status["sections"].values())
    shown = repo.run("status").out
    assert "1 change awaits review" in shown and "nothing loads this memory" in shown
    repo.write("CLAUDE.md", "@MEMORY.md\n")
    assert "nothing loads" not in repo.run("status").out


def test_it_says_why_untouched_files_await_the_first_review(repo):
    repo.commit({"AGENTS.md": "- The build needs Redis\n"})
    assert "1 change awaits review; none is recorded yet" in repo.run("status").out
    [new_file] = repo.run("review", "--format", "json").json["changes"]
    assert repo.run("review", "--approve", new_file["id"]).code == 0
    repo.commit({"AGENTS.md": "- The build needs Valkey\n"})
    assert "1 change awaits review\n" in repo.run("status").out


def test_it_suggests_the_same_install_as_init(repo):
    repo.commit({"GEMINI.md": "- The build needs Redis\n"})
    assert "memfile install gemini" in repo.run("init").out
    assert "memfile install gemini" in repo.run("status").out


def test_outside_git_it_names_what_it_could_not_check(folder):
    folder.run("init")
    assert "not checked. This is not a git repository" in folder.run("status").out


def test_hooks_that_are_switched_off_load_nothing(repo):
    repo.run("init")
    repo.write(".claude/settings.json", '{"disableAllHooks": true}')
    repo.run("install", "claude")
    assert "nothing loads this memory" in repo.run("status").out


def test_instruction_files_alone_are_enough(repo):
    repo.commit({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "- The build needs Redis\n"})
    status = repo.run("status", "--format", "json").json
    assert status["path"] is None and status["entries"] == []
    assert [file["path"] for file in status["instructions"]] == ["AGENTS.md", "CLAUDE.md"]
    assert "AGENTS.md" in repo.run("status").out
    assert repo.run("lint").err == ""


def test_beside_a_memory_file_it_covers_the_instruction_files(repo):
    repo.commit({"MEMORY.md": memory(), "AGENTS.md": "- The build needs Redis\n"})
    status = repo.run("status", "--format", "json").json
    assert [file["path"] for file in status["instructions"]] == ["AGENTS.md"]
    assert status["path"] == "MEMORY.md" and status["unchecked"] == []


def test_it_draws_each_hosts_chain(repo):
    repo.write("MEMORY.md", memory(fact("The sky is blue"), proposed=["- Be kind"] * 20))
    repo.commit({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "- The build needs Redis\n"})
    repo.run("install", "claude")
    status = repo.run("status", "--calls", "10", "--format", "json").json
    claude, codex = status["chains"]
    assert [(file["path"], file["imported_by"]) for file in claude["files"]] == [
        ("CLAUDE.md", None),
        ("AGENTS.md", "CLAUDE.md"),
    ]
    assert claude["hook"]["tokens"] == tokens.count(repo.run("context").out).tokens
    in_files = sum(file["tokens"] for file in claude["files"])
    assert claude["cost_per_run"] == 10 * (in_files + claude["hook"]["tokens"])
    assert codex["hook"] is None and len(codex["files"]) == 1
    shown = repo.run("status").out
    assert "├─ CLAUDE.md" in shown and "│  └─ AGENTS.md" in shown
    assert "└─ memfile context (hook)" in shown


def test_the_chain_is_that_of_the_working_directory(repo):
    repo.commit({"AGENTS.md": "x\n" * 10_000, "web/AGENTS.md": "y\n" * 10_000})
    assert "cut" not in repo.run("status").out
    assert "cut from line 6385" in Folder(repo.path / "web").run("status").out
