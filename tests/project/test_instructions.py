"""Which instruction files are found, and when the commands cover them."""

import pytest

from support import fake_token, memory

GUIDE = "# Guide\n\n- Use tabs\n"


def linted(repo, *paths):
    return {file["path"] for file in repo.run("lint", "--format", "json", *paths).json["files"]}


def test_they_are_found_at_any_depth_with_their_imports(repo):
    found = ["AGENTS.md", "web/GEMINI.md", ".cursor/rules/a.mdc", "memory-bank/context.md"]
    found += [".github/copilot-instructions.md", ".claude/rules/templates/a.md", "docs/style.md"]
    left_out = ["README.md", "tests/fixtures/AGENTS.md", "examples/a/CLAUDE.md", "old/AGENTS.md"]
    repo.commit({name: f"About {name}.\n" for name in (*found, *left_out)})
    repo.write("CLAUDE.md", "@docs/style.md\n")
    repo.write("CLAUDE.local.md", "Mine.\n")
    repo.write(".gitignore", "CLAUDE.local.md\n")
    repo.write(".memfile.toml", 'exclude = ["old"]')
    (repo.path / "GEMINI.md").symlink_to("AGENTS.md")
    assert linted(repo) == {*found, "CLAUDE.md", "CLAUDE.local.md"}
    assert linted(repo, "old/AGENTS.md", "CLAUDE.md") == {
        "old/AGENTS.md",
        "CLAUDE.md",
        "docs/style.md",
    }


@pytest.mark.parametrize(
    "command", ["lint", "lint --staged", "status", "expire", "restore", "history"]
)
def test_the_commands_need_no_set_up(repo, command):
    repo.commit({"AGENTS.md": GUIDE})
    result = repo.run(*command.split())
    assert result.code == 0, result.err


@pytest.mark.parametrize(
    ("setting", "code", "is_named"),
    [("", 0, True), ("instructions = true", 1, False), ("instructions = false", 0, False)],
)
def test_beside_a_memory_file_the_setting_decides(repo, setting, code, is_named):
    repo.commit({"MEMORY.md": memory(), "AGENTS.md": fake_token(), ".memfile.toml": setting})
    result = repo.run("lint")
    assert (result.code, "not checked: AGENTS.md" in result.out) == (code, is_named)
    assert ("not checked: AGENTS.md" in repo.run("review").out) == is_named
    assert repo.run("lint", "AGENTS.md").code == 1


@pytest.mark.parametrize("settings", [{}, {"pyproject.toml": "[tool.memfile]\ngrace_days = 1\n"}])
def test_init_keeps_them_covered_and_review_takes_that_as_its_own(repo, settings):
    repo.commit({"AGENTS.md": GUIDE, **settings})
    repo.git("switch", "-c", "work")
    repo.run("init")
    assert "instructions = true" in repo.read(next(iter(settings), ".memfile.toml"))
    assert linted(repo) == {"AGENTS.md", "MEMORY.md"}
    repo.git("add", ".")
    assert repo.run("lint", "--staged", AI_AGENT="1").code == 0
    assert repo.review() == ["ok policy", "ok policy"]


def test_an_ordinary_file_in_files_does_not_shadow_the_memory(repo):
    settings = 'files = ["CLAUDE.md", "MEMORY.md"]'
    repo.commit({"MEMORY.md": memory(), "CLAUDE.md": GUIDE, ".memfile.toml": settings})
    assert "migration" in repo.run("context").out


def test_a_memory_tools_index_is_the_agents_to_write(repo):
    repo.commit({".claude/memory/MEMORY.md": "- One\n", "CLAUDE.md": GUIDE})
    assert linted(repo) == {".claude/memory/MEMORY.md", "CLAUDE.md"}
    repo.write(".claude/memory/MEMORY.md", "- One\n- Two\n")
    repo.git("add", ".")
    assert repo.run("lint", "--staged", AI_AGENT="1").code == 0


def test_a_protected_heading_that_is_not_there_is_named(repo):
    repo.commit({"AGENTS.md": GUIDE, ".memfile.toml": 'protected = ["AGENTS.md#Safety"]'})
    assert "no such heading" in repo.run("lint").out
