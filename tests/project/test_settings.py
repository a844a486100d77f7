"""Settings as people write them: each takes effect, or memfile says that it does not."""

import codecs

import pytest

from support import memory

GUIDE = "# Guide\n\n## Safety\n\n- Never push to main\n"
IN_PYPROJECT = '[tool.memfile]\nprotected = ["AGENTS.md#Safety"]\n'


def skipped(repo):
    return [each["reason"] for each in repo.run("lint", "--format", "json").json["skipped"]]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
    ids=["Notepad", "PowerShell"],
)
def test_settings_that_windows_saved(repo, saved):
    settings = saved("exclude = ['.\\gen\\']\n[budgets]\n'web\\AGENTS.md' = 2\n")
    repo.commit({".memfile.toml": settings, "gen/AGENTS.md": GUIDE, "web/AGENTS.md": saved(GUIDE)})
    report = repo.run("lint", "--format", "json").json
    assert [(file["path"], file["budget"]) for file in report["files"]] == [("web/AGENTS.md", 2)]


@pytest.mark.parametrize("path", ["./web/AGENTS.md", "/web/AGENTS.md", "web\\AGENTS.md"])
def test_a_files_own_budget_wins_however_its_path_is_spelt(repo, path):
    settings = f"[budgets]\n'{path}' = 500\n'**/*.md' = 900\n"
    repo.commit({".memfile.toml": settings, "web/AGENTS.md": GUIDE})
    assert repo.run("lint", "--format", "json").json["files"][0]["budget"] == 500


def test_a_budget_that_matches_no_file_is_named(repo):
    settings = '[budgets]\n"agents.md" = 500\n"CLAUDE.local.md" = 500\n'
    repo.commit({".memfile.toml": settings, "AGENTS.md": GUIDE, ".gitignore": "*.local.md\n"})
    repo.write("CLAUDE.local.md", "- I like short answers\n")
    assert skipped(repo) == ["`budgets` names agents.md, which matches no file"]


def test_advice_names_the_settings_file_in_use(repo):
    repo.commit({"pyproject.toml": IN_PYPROJECT, "MEMORY.md": memory()})
    assert "` in pyproject.toml" in repo.run("init", "--file", "notes.md").out


def test_settings_that_another_file_overrides_are_named(repo):
    repo.commit({"pyproject.toml": IN_PYPROJECT, "AGENTS.md": GUIDE})
    assert skipped(repo) == []
    repo.commit({".memfile.toml": "instructions = true\n"})
    assert skipped(repo) == [
        "[tool.memfile] in pyproject.toml is ignored, because there is a .memfile.toml"
    ]
    repo.commit({"pyproject.toml": "[tool.memfile\n"})
    assert skipped(repo) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('[budgets]\n"AGENTS.md" = 500\ninstructions = true\n', "`instructions` is inside"),
        ("[severity]\nload-unreviewed = false\n", "`load-unreviewed` is inside"),
        ('exclude = ["*/AGENTS.md", "!web/AGENTS.md"]\n', "none of which starts with `!`"),
    ],
)
def test_a_refusal_names_the_cause(repo, settings, message):
    repo.commit({".memfile.toml": settings, "AGENTS.md": GUIDE})
    result = repo.run("lint")
    assert result.code == 2
    assert message in result.err
