"""What holds for every target."""

import pytest

from memfile import install
from memfile.project import Project
from support import ROOT

URL = "https://example.com/tools/memfile.git@v1"
SETTINGS = '{\n  "model": "x",\n  "hooks": {\n    "Other": [{"command": "make"}]\n  }\n}\n'
EXISTING = {
    ".gitattributes": "*.png binary\n",
    ".pre-commit-config.yaml": "# ours\nrepos:\n- repo: meta  # why\n  hooks:\n  - id: identity\n",
    "pyproject.toml": '[tool.memfile]  # ours\nreview_days = 30\n\n[tool.other]\nname = "é"\n',
    "AGENTS.md": "# Shop\n\nRun the tests.\n",
    ".claude/settings.json": SETTINGS,
    ".codex/hooks.json": SETTINGS,
    ".cursor/hooks.json": SETTINGS.replace('"model": "x"', '"version": 1'),
    ".gemini/settings.json": SETTINGS.replace('"x",', '"x", // why'),
}
SAVES = {
    "absent": None,
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no last newline": lambda text: text.rstrip().encode(),
}


def arguments(target):
    return ["install", target, *(["--from", URL] if target in ("github", "pre-commit") else [])]


def project(repo):
    return Project.find(repo.path)


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("target", install.TARGETS)
def test_dry_run_install_repeat_and_remove(shop, state, target, save):
    for name, text in EXISTING.items() if SAVES[save] else ():
        shop.write(name, SAVES[save](text))
    before = state(shop)

    preview = shop.run(*arguments(target), "--dry-run")
    assert preview.code == 0 and "\n+" in preview.out
    planned = shop.run(*arguments(target), "--dry-run", "--format", "json").json["changes"]
    assert state(shop) == before and install.installed(project(shop)) == []

    assert shop.run(*arguments(target), "--format", "json").json["changes"] == planned
    assert install.installed(project(shop)) == [target]
    after = state(shop)
    for name, (_, content) in after.items():
        if content and name != ".git/config":
            assert bytes(ROOT) not in content[0] and bytes(shop.path) not in content[0]
        if save == "windows" and name in EXISTING:
            assert content[0].count(b"\n") == content[0].count(b"\r\n")

    for again in (arguments(target), ["install", target]):
        assert shop.run(*again).out == f"{target} is already installed.\n"
    assert state(shop) == after

    assert shop.run("install", target, "--remove").code == 0
    assert state(shop) == before
    assert "Nothing to remove" in shop.run("install", target, "--remove").out


@pytest.mark.parametrize(
    ("target", "name", "content", "cause"),
    [
        ("claude", ".claude/settings.json", '{\n"a": }', "not valid JSON on line 2"),
        ("claude", ".claude/settings.json", "[]", "JSON object"),
        (
            "claude",
            ".claude/settings.json",
            '{"hooks": {"Stop": {}}}',
            "hooks.Stop` must be",
        ),
        ("claude", ".claude", "a file", "where a folder is needed"),
        ("gemini", ".gemini/settings.json", b'{"a": "\xe9"}', "not valid UTF-8"),
        ("codex", ".codex/config.toml", "a = ", "not valid TOML"),
        ("codex", ".codex/config.toml", "[hooks]\nStop = []\n", "inline"),
        ("pre-commit", ".pre-commit-config.yaml", "repos:\n- [", "not valid YAML"),
        ("pre-commit", ".pre-commit-config.yaml", "repos: 3", "no `repos` list"),
        ("github", ".memfile.toml", "files = [", "not valid TOML"),
        ("github", ".github/workflows/memfile-expire.yml", "name: mine\n", "not memfile's"),
        ("git", ".gitattributes", "# memfile: begin\n", "memfile: end"),
        ("git", ".gitattributes", "*.png binary\n".encode("utf-16"), "git cannot read"),
        ("agents-md", "AGENTS.md", "```\ncode\n", "unclosed"),
    ],
)
def test_a_file_that_cannot_be_merged_is_refused_untouched(
    shop, state, target, name, content, cause
):
    shop.write(name, content)
    before = state(shop)
    result = shop.run(*arguments(target))
    assert result.code == 2 and cause in result.err
    assert state(shop) == before
    assert install.installed(project(shop)) == []


def test_a_link_out_of_the_project_is_not_written_through(shop, folder):
    (shop.path / ".claude").symlink_to(folder.path)
    assert "leaves the project" in shop.run("install", "claude").err
    assert not list(folder.path.iterdir())


def test_only_agents_can_be_wired_outside_git(folder):
    assert "needs a git repository" in folder.run("install", "git").err
    assert folder.run("install", "claude").code == 0
    assert "known: git, pre-commit" in folder.run("install", "emacs").err


def test_suggestions_fit_the_repository(shop):
    assert install.suggested(project(shop)) == ["git", "agents-md"]
    shop.write("CLAUDE.md", "Run the tests.\n")
    assert install.suggested(project(shop)) == ["git", "claude"]
    assert shop.run("install", "claude").code == 0
    assert install.suggested(project(shop)) == ["git"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("CLAUDE.md", "@MEMORY.md\n", ["an @MEMORY.md import in CLAUDE.md"]),
        (".claude/CLAUDE.md", "@../MEMORY.md\n", ["an @MEMORY.md import in .claude/CLAUDE.md"]),
        ("CLAUDE.md", "Read `@MEMORY.md`.\n", ["a mention in CLAUDE.md"]),
        (".cursor/rules/a.mdc", "Run memfile context.", ["a mention in .cursor/rules/a.mdc"]),
        ("AGENTS.md", "See docs/MEMORY.md and OLD_MEMORY.md.\n", []),
    ],
)
def test_loaders_in_instruction_files(shop, name, text, expected):
    shop.write(name, text)
    assert install.loaders(project(shop), "MEMORY.md") == expected


def test_loaders_that_install_wrote(shop):
    for target in ("git", "gemini", "agents-md"):
        shop.run("install", target)
    found = install.loaders(project(shop), "MEMORY.md")
    assert found == ["the gemini hook", "the memfile block in AGENTS.md"]


@pytest.mark.parametrize(
    ("files", "target", "expected"),
    [
        ({}, None, True),
        ({"CLAUDE.md": "@MEMORY.md\n"}, None, True),
        ({"CLAUDE.md": "Read MEMORY.md first.\n"}, None, True),
        ({"AGENTS.md": "@docs/a.md\n", "docs/a.md": "@../MEMORY.md\n"}, "agents-md", True),
        ({"GEMINI.md": "Run the tests.\n"}, "agents-md", True),
        ({"CLAUDE.md": "Run the tests.\n"}, "claude", False),
        ({".aider.conf.yml": "read: MEMORY.md\n"}, None, False),
        ({}, "agents-md", False),
    ],
)
def test_only_the_hook_finishes_the_set_up_of_a_host_that_has_hooks(shop, files, target, expected):
    shop.commit(files)
    if target:
        shop.run("install", target)
    assert install.needs_hook(project(shop), "MEMORY.md") == expected
