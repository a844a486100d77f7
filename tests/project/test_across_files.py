import pytest

from support import fact, memory

RULES = ("duplicate", "near-duplicate", "contradiction")
REFUND = "- The refund window is 90 days\n"
SHORTER = "- The refund window is 30 days\n"
GUIDE = f"""# Guide
{REFUND}- Invoices are numbered by calendar year
- The integration tests need a local Redis
- Releases are cut from the stable branch
- Prices are stored as whole cents
"""
LOGS = "- Logs are kept in one bucket\n"
MORE = f"{LOGS}- Images are resized on upload\n- Search runs on a replica\n"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CLAUDE.md": GUIDE}, []),
        ({"CLAUDE.md": "@AGENTS.md\n"}, []),
        ({"CLAUDE.md": REFUND}, []),
        ({"CLAUDE.md": GUIDE.replace("Guide", "CLAUDE.md") + "\nThis is for Claude Code.\n"}, []),
        ({"CLAUDE.md": f"@AGENTS.md\n\n{REFUND}"}, ["duplicate CLAUDE.md:3"]),
        ({"CLAUDE.md": SHORTER}, ["contradiction CLAUDE.md:1"]),
        ({"web/AGENTS.md": SHORTER}, ["contradiction web/AGENTS.md:1"]),
        ({"web/AGENTS.md": GUIDE}, ["duplicate web/AGENTS.md:2"]),
        ({"AGENTS.override.md": SHORTER}, []),
        ({".cursor/rules/a.mdc": SHORTER}, ["contradiction .cursor/rules/a.mdc:1"]),
    ],
)
def test_beside_agents_md(findings, files, expected):
    assert findings({"AGENTS.md": GUIDE, **files}, rules=RULES) == expected


@pytest.mark.parametrize(
    ("files", "remark"),
    [
        ({"CLAUDE.md": GUIDE + MORE}, "near-duplicate CLAUDE.md:7"),
        ({"web/AGENTS.md": REFUND + MORE}, "duplicate web/AGENTS.md:1"),
    ],
)
def test_a_copy_that_differs_and_a_slight_repeat_are_minor(findings, files, remark):
    assert findings({"AGENTS.md": GUIDE, **files}, rules=RULES) == []
    assert findings({}, "--all", rules=RULES) == [remark]


def test_a_link_is_no_duplicate(repo, findings):
    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert findings({"AGENTS.md": GUIDE}, rules=RULES) == []
    files = {".claude/rules/a.md": REFUND}
    assert findings(files, rules=RULES) == ["duplicate .claude/rules/a.md:1"]


def test_siblings_may_differ(findings):
    files = {"web/AGENTS.md": REFUND, "api/AGENTS.md": SHORTER}
    files["src/a.py"] = files["lib/a.py"] = ""
    files[".claude/rules/a.md"] = "---\npaths: src/**\n---\n- Jobs are retried 3 times\n"
    files[".claude/rules/b.md"] = "---\npaths: lib/**\n---\n- Jobs are retried 5 times\n"
    assert findings(files, rules=RULES) == []


def test_a_repeat_across_memory_files_is_only_a_warning(repo, findings):
    same = memory(fact("The refund window is 90 days"), rules=[])
    assert findings({"MEMORY.md": same, "web/MEMORY.md": same}, rules=RULES) == [
        "duplicate web/MEMORY.md:6"
    ]
    assert repo.run("lint").code == 0


def test_staged_blames_only_a_new_contradiction(repo):
    repo.commit({"AGENTS.md": GUIDE, "CLAUDE.md": SHORTER})
    assert repo.run("lint", "--staged", "--strict").code == 0
    repo.write("GEMINI.md", "- The refund window is 14 days\n")
    repo.git("add", "-A")
    assert repo.run("lint", "--staged", "--strict").code == 1


def test_a_packages_own_paths_are_a_minor_contradiction(findings):
    line = "- The default command for tests is `{}`\n"
    files = {"AGENTS.md": line.format("pytest"), "web/AGENTS.md": line.format("vitest")}
    assert findings(files, rules=RULES) == []
    assert findings({}, "--all", rules=RULES) == ["contradiction web/AGENTS.md:1"]
