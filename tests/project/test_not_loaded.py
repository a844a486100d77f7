import pytest

from support import fact, fake_token, memory

FILES = {"docs/a.md": "Text\n", "logo.png": b"\x89PNG\0\0", ".gitignore": "private/\n"}


@pytest.mark.parametrize(
    "line",
    [
        "@docs/typo.md",
        "See @docs/typo.md for more.",
        "@docs/",
        "@logo.png",
        "The steps are in @docs/a.md: read them.",
        "<important>\n@docs/a.md\n</important>",
        "@CLAUDE.md",
    ],
)
def test_an_import_that_does_not_load(findings, line):
    assert len(findings({**FILES, "CLAUDE.md": f"{line}\n"})) == 1


@pytest.mark.parametrize(
    "line",
    [
        "@docs/a.md",
        "**@docs/a.md** and [@docs/a.md](docs/a.md#top) and @docs/a.md#top",
        "@docs/a.md\n\nAs @docs/a.md, above, says.",
        "Use @scope/package, @types/node, @acme/chart.js and @/components/Button.tsx",
        "Ask @dana or @acme/docs-team; mail dana@example.md; use @pytest.fixture",
        "`@docs/typo.md` <!-- @docs/typo.md -->",
        "@~/.claude/mine.md",
        "@../elsewhere.md",
        "@private/mine.md",
        "@AGENTS.local.md",
        "The guides are in @docs/ and in @CLAUDE.md.",
    ],
)
def test_no_false_alarm(findings, line):
    assert findings({**FILES, "CLAUDE.md": f"{line}\n"}) == []


def test_an_import_written_from_the_root_gets_the_right_path(repo):
    repo.commit({"docs/a.md": "Text\n", ".claude/CLAUDE.md": "@docs/a.md\n"})
    assert "Write `@../docs/a.md`" in repo.run("lint").out


def test_an_import_too_deep_and_the_one_that_closes_a_cycle(findings):
    files = {f"d/a{hop}.md": f"@a{hop + 1}.md\n" for hop in range(1, 5)}
    files |= {"CLAUDE.md": "@d/a1.md\n@b.md\n", "d/a5.md": "Text\n", "b.md": "\n@CLAUDE.md\n"}
    assert sorted(findings(files)) == ["not-loaded b.md:2", "not-loaded d/a4.md:1"]


def test_staged_reads_imports_in_the_index(repo, findings):
    repo.commit({"CLAUDE.md": "Text\n"})
    repo.write("CLAUDE.md", "@a.md\n")
    repo.git("add", "CLAUDE.md")
    assert findings({"a.md": "Text\n"}) == []
    assert findings({}, "--staged") == ["not-loaded CLAUDE.md:1"]


@pytest.mark.parametrize(
    ("globs", "count"),
    [
        ("lib/**/*.py", 1),
        ("web/*.ts, web/*.tsx", 1),
        ("*.ts, *.tsx", 0),  # minor, since such a file may be yet to come
        ("*.ts, *.py", 0),
        ('["src/*.{ts,py}"]', 0),
        ("src/", 0),
        ("private/**", 0),
        ("", 0),
    ],
)
def test_a_rule_whose_globs_match_nothing(findings, globs, count):
    rule = f"---\nglobs: {globs}\nalwaysApply: false\n---\nBe brief\n"
    assert len(findings({**FILES, "src/a.py": "", ".cursor/rules/a.mdc": rule})) == count


def test_a_folder_stands_for_its_markdown(repo, findings):
    leak = f"The token is {fake_token()}\n"
    files = dict.fromkeys(["notes/a.md", "notes/b/c.md", "notes/d.py", "README.md"], leak)
    assert findings(files, "notes", rules=["secret"]) == [
        "secret notes/a.md:1",
        "secret notes/b/c.md:1",
    ]
    assert len(findings({".gitignore": "notes\n"}, "notes", rules=["secret"])) == 2
    assert findings({"AGENTS.md": leak}, ".", rules=["secret"]) == ["secret AGENTS.md:1"]


def test_an_index_and_its_topics(folder):
    folder.write("MEMORY.md", "- [Lost](lost.md) — queues\n- [A b](a%20b.md) — see it\n")
    folder.write("a b.md", "More in [[deeper]].\n")
    folder.write("deeper.md", "Text\n")
    folder.write("orphan.md", "Text\n")
    found = folder.run("lint", ".", "--format", "json").json["findings"]
    assert [finding["message"] for finding in found] == [
        "The index does not list orphan.md.",
        "The index lists lost.md, and there is no such file.",
    ]


def test_a_memory_file_that_a_host_with_hooks_imports(repo, findings):
    files = {"MEMORY.md": memory(fact("The sky is blue")), "CLAUDE.md": "# Shop\n@MEMORY.md\n"}
    assert findings(files, rules=["loaded-raw"]) == ["loaded-raw CLAUDE.md:2"]
    assert "run `memfile install claude`" in repo.run("lint").out
    assert findings({}, "MEMORY.md", rules=["loaded-raw"]) == ["loaded-raw MEMORY.md:1"]
    repo.run("install", "claude")
    assert "the hook gives the memory" in repo.run("lint").out


def test_a_host_without_hooks_may_read_the_memory_file(findings):
    files = {"MEMORY.md": memory(), ".aider.conf.yml": "read: MEMORY.md\n"}
    assert findings(files, rules=["loaded-raw"]) == []


@pytest.fixture
def stubbed(repo, tmp_path):
    """A clone in which AGENTS.md, a link to CLAUDE.md, is a plain file."""
    (repo.path / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.commit({"CLAUDE.md": "# Guide\n- Use tabs\n"})
    return repo.clone(tmp_path / "clone", "-c", "core.symlinks=false")


def test_a_link_stub_is_named_and_is_no_change(stubbed):
    assert "core.symlinks" in stubbed.run("lint", "AGENTS.md").out
    assert stubbed.review("--base", "HEAD") == []


@pytest.mark.parametrize(
    "command",
    [
        ["install", "agents-md"],
        ["install", "agents-md", "--dry-run"],
        ["add", "The sky is blue", "--source", "Dana", "--file", "AGENTS.md"],
    ],
)
def test_a_link_stub_is_never_written_to(stubbed, command):
    stubbed.write("MEMORY.md", memory())
    result = stubbed.run(*command)
    assert result.code == 2 and "link to CLAUDE.md" in result.err
    assert stubbed.read("AGENTS.md") == "CLAUDE.md"


def test_a_link_to_nothing_is_named(repo):
    (repo.path / "CLAUDE.md").symlink_to("AGENT.md")
    repo.commit({"AGENTS.md": "Text\n"})
    assert "CLAUDE.md is a link to AGENT.md, which is missing" in repo.run("lint").out
    assert "a link to the missing AGENT.md" in repo.run("status").out


@pytest.mark.parametrize("command", [["lint", "--fix"], ["expire"], ["status"], ["init"]])
def test_a_link_stub_stops_no_command_that_leaves_it_alone(stubbed, command):
    assert stubbed.run(*command).code == 0
    assert stubbed.read("AGENTS.md") == "CLAUDE.md"


def test_a_rule_that_always_loads_needs_no_working_import(findings):
    files = {".claude/rules/a.md": "See @.claude/rules/b.md\n", ".claude/rules/b.md": "- Tabs\n"}
    assert findings(files, "--all") == []
    scoped = {".claude/rules/b.md": "---\npaths: src/**\n---\n- Tabs\n", "src/a.py": ""}
    assert findings(scoped, "--all") == ["not-loaded .claude/rules/a.md:1"]
