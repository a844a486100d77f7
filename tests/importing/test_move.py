"""`import --move`: every host still gets each line that it had, word for word and for good."""

import pytest

from memfile.project.generated import POINTER
from support import BY_CLAUDE, HEADER, memory

NOTES = """\
# Shop

## Orders

- The refund window is **90 days**
- Invoices are numbered by year

## Working here

- Never push to main

## Today

- All 212 tests are passing
"""
REST = f"# Shop\n\n{POINTER}\n\n{NOTES[NOTES.index('## Working') :]}"
WORDS = ("amber", "birch", "cedar", "delta", "ember", "flint", "grove", "heath", "islet", "jetty")


@pytest.fixture
def repo(repo):
    """Claude Code gets the memory through its hook."""
    repo.write("MEMORY.md", memory(rules=(), header=HEADER.replace("2000", "20000")))
    assert repo.run("install", "claude").code == 0
    return repo


def move(repo, *options, name="CLAUDE.md"):
    result = repo.run("import", name, "--move", *options, "--format", "json")
    assert result.code == 0, result.err
    return result


def reasons(result):
    return [item["reason"] for item in result.json["items"]]


def test_exactly_what_is_served_leaves_the_original(repo):
    repo.commit({"CLAUDE.md": NOTES}, day="2025-01-01")
    result = move(repo, "--rules")
    assert [item["moved"] for item in result.json["items"]] == [True, True, False, False]
    assert repo.read("CLAUDE.md") == REST
    context = repo.run("context", "--format", "json").json
    assert not context["withheld"]
    assert "### Orders\n- The refund window is **90 days**\n- Invoices are" in context["text"]
    assert "Never push" not in repo.read()
    assert repo.run("lint", "MEMORY.md", "--strict").code == 0


def test_what_moved_outlasts_the_weekly_job(repo):
    lines = [
        "Dana has the last word on prices",
        "The port is 81, set in web.py",
        "It is blue (source: Bo)",
    ]
    repo.commit({"CLAUDE.md": "".join(f"- {line}\n" for line in lines), "web.py": "PORT = 81\n"})
    move(repo, "--rules")
    assert repo.read("CLAUDE.md") == f"{POINTER}\n"
    repo.commit({"web.py": "PORT = 82\n"})
    later = {"MEMFILE_TODAY": "2028-02-01"}
    report = repo.run("expire", "--renew-unchanged", "--format", "json", **later).json
    assert [item["text"] for item in report["kept"]] == lines
    served = repo.run("context", **later).out
    assert all(f"- {line}" in served for line in lines)


def test_every_heading_moves_along(repo):
    text = "# Staging\n## Development\n### On the second cluster\n#### Data\n- The data is fake\n"
    repo.commit({"CLAUDE.md": text})
    move(repo, "--rules")
    heading = "### Staging — Development — On the second cluster — Data"
    assert f"{heading}\n- The data is fake\n" in repo.run("context").out


def test_restore_gives_the_original_back(repo):
    repo.commit({"CLAUDE.md": NOTES})
    move(repo, "--rules")
    assert "the lines that were taken out of CLAUDE.md" in repo.run("restore", "CLAUDE.md").out
    assert repo.read("CLAUDE.md") == NOTES


def test_restore_keeps_what_was_written_since(repo):
    repo.commit({"CLAUDE.md": NOTES})
    move(repo, "--rules")
    repo.write("CLAUDE.md", repo.read("CLAUDE.md") + "- The shop opens at nine\n")
    repo.run("restore", "CLAUDE.md")
    assert repo.read("CLAUDE.md") == NOTES + "- The shop opens at nine\n"


def test_a_proposal_is_not_served_so_its_line_stays(repo):
    repo.commit({"CLAUDE.md": NOTES})
    move(repo)
    assert "- Never push to main\n" in repo.read("CLAUDE.md")
    assert "refund" not in repo.read("CLAUDE.md")
    move(repo, "--only", "Today")
    assert repo.read("CLAUDE.md").count(POINTER) == 1


def test_what_an_earlier_import_took_is_moved_without_a_second_copy(repo):
    repo.commit({"CLAUDE.md": NOTES})
    repo.run("import", "CLAUDE.md", "--rules")
    once = repo.read()
    move(repo, "--rules")
    assert (repo.read(), repo.read("CLAUDE.md")) == (once, REST)


def test_a_copy_that_will_expire_does_not_stand_in_for_a_line(repo):
    text = "- The port is 81, set in web.py\n"
    repo.commit({"CLAUDE.md": text, "web.py": "PORT = 81\n"})
    repo.run("import", "CLAUDE.md")
    assert (reasons(move(repo)), repo.read("CLAUDE.md")) == (["duplicate"], text)


def test_nothing_is_lost_when_an_agent_commits_the_move(repo):
    repo.commit({"CLAUDE.md": NOTES})
    move(repo, "--rules")
    repo.commit(message=BY_CLAUDE)
    assert "refund window" in repo.run("context").out
    assert "Never push to main" in repo.read("CLAUDE.md")


def test_a_dry_run_moves_nothing(repo):
    repo.commit({"CLAUDE.md": NOTES})
    assert move(repo, "--rules", "--dry-run").json["tokens_moved"]["CLAUDE.md"] > 0
    assert repo.git("status", "--porcelain") == ""


def test_line_endings_of_the_original_are_kept(repo):
    repo.commit({"CLAUDE.md": NOTES.replace("\n", "\r\n").encode()})
    move(repo, "--rules")
    assert repo.read("CLAUDE.md") == REST.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("name", "others", "reason"),
    [
        ("AGENTS.md", {}, "not-delivered"),
        ("GEMINI.md", {}, "not-delivered"),
        (".windsurfrules", {}, "not-delivered"),
        ("CLAUDE.md", {".github/copilot-instructions.md": "Be brief.\n"}, "not-delivered"),
        ("CLAUDE.md", {".claude/settings.json": "{}"}, "not-delivered"),
        ("CLAUDE.md", {".memfile.toml": "load_unreviewed = false\n"}, "not-delivered"),
        ("CLAUDE.md", {".gitignore": "MEMORY.md\n"}, "not-delivered"),
        ("docs/a.md", {"CLAUDE.md": "@docs/a.md\n", "GEMINI.md": "@docs/a.md\n"}, "not-delivered"),
        ("CLAUDE.md", {".gitignore": ".claude/\n"}, "not-delivered"),
        ("web/CLAUDE.md", {}, "scoped"),
        ("docs/failover.md", {}, "scoped"),
        (".claude/skills/ship/SKILL.md", {}, "scoped"),
    ],
)
def test_nothing_leaves_a_file_whose_readers_would_not_get_the_same(repo, name, others, reason):
    repo.commit({name: "- The queue is durable\n- Never push to main\n", **others})
    assert reasons(move(repo, "--rules", name=name)) == [reason] * 2
    assert repo.git("status", "--porcelain") == ""


def test_a_file_that_another_host_reads_through_a_link_stays(repo):
    (repo.path / "GEMINI.md").symlink_to("CLAUDE.md")
    repo.commit({"CLAUDE.md": "- The queue is durable\n"})
    assert "memfile install gemini" in move(repo).json["items"][0]["message"]


def test_nothing_moves_to_the_memory_of_one_folder(repo):
    repo.commit({"CLAUDE.md": "- The queue is durable\n", "web/MEMORY.md": memory()})
    assert reasons(move(repo, "--file", "web/MEMORY.md")) == ["not-delivered"]


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_orders_stay_where_some_sessions_run_no_hook(repo, name):
    orders = "- Use pnpm\n- Production data is off limits.\n- No force pushes to main.\n"
    repo.run("install", "codex")
    repo.commit({name: f"{orders}- The queue is durable\n"})
    move(repo, "--rules", name=name)
    assert repo.read(name) == f"{POINTER}\n\n{orders}"


@pytest.mark.parametrize(
    "text",
    [
        "- The queue is durable <!-- since the outage -->\n",
        "- The ports are in @docs/ports.md\n",
        "- The queue is durable · pin: 1\n",
        "The handler looks like this:\n\n```python\ndef handle(event):\n    return 1\n```\n",
        "## Failover\nThe primary is lost.\n1. The worker stops\n2. The replica goes\n",
        "## Failover\n1. The worker stops\n2. The replica goes\n",
        "## Failover\nThe primary is lost at times.\n\nDelete the replica.\n",
        "## Failover\nSee @docs/ports.md for when.\n### Replica\n- The volume goes\n",
        "- On staging\n  - The data is fake\n",
        "- The data is fake\n\nThat is for staging.\n",
        "- The rules below apply only to staging\n- The data is fake\n",
        "- The worker stops\n- Then the replica goes\n",
        "## Queue\n- It is durable\n- All 212 tests are passing\n",
        "| Job | Hour |\n|---|---|\n| backup | 3 |\n",
        '<important if="you deploy">\n\n- The worker stops\n\n</important>\n',
        '---\npaths: "api/*.py"\n---\n- Names are short\n',
        "<!-- BEGIN:nextjs-agent-rules -->\n- It is new\n<!-- END:nextjs-agent-rules -->\n",
        "<!-- Generated by Ruler -->\n\n- The queue is durable\n",
    ],
)
def test_a_line_that_would_lose_something_stays(repo, text):
    repo.commit({"CLAUDE.md": text, "docs/ports.md": "The API has 81.\n"})
    move(repo, "--rules")
    assert repo.git("status", "--porcelain") == ""


def test_what_a_hook_would_cut_stays_in_the_original(repo):
    lines = [
        f"{start} the {first} service from the {second} cluster with team{number}{second}"
        for number, first in enumerate(WORDS)
        for second in WORDS
        for start in ("Bo deploys", "Dana restarts")
    ]
    repo.commit({"CLAUDE.md": "".join(f"- {line}\n" for line in lines)})
    assert "over-host-limit" in reasons(move(repo, "--rules", "--force"))
    context = repo.run("context", "--max-chars", "10000", "--format", "json").json
    assert not context["dropped"]
    served = context["text"] + repo.read("CLAUDE.md")
    assert [served.count(f"- {line}\n") for line in lines] == [1] * len(lines)


def test_a_fact_without_room_stays_and_is_not_stored(repo):
    facts = "".join(f"- The {word} worker is pinned to disk {n}\n" for n, word in enumerate(WORDS))
    repo.commit({"CLAUDE.md": facts, "MEMORY.md": memory(header=HEADER.replace("2000", "250"))})
    assert set(reasons(move(repo, "--force"))) == {"statement", "over-budget"}
    assert "disk 9" in repo.read("CLAUDE.md")
    assert not (repo.path / ".memfile/store").exists()


def test_a_file_outside_the_project_is_not_edited(repo, tmp_path):
    (outside := tmp_path / "notes.md").write_text(NOTES)
    result = repo.run("import", outside, "--move")
    assert (result.code, "only files in the project" in result.err) == (2, True)
    assert outside.read_text("utf-8") == NOTES


def test_an_agent_cannot_move_lines_out_of_a_protected_file(repo):
    repo.commit({"CLAUDE.md": NOTES, ".memfile.toml": 'protected = ["CLAUDE.md"]\n'})
    assert repo.run("import", "CLAUDE.md", "--move", AI_AGENT="1").code == 1
    assert repo.git("status", "--porcelain") == ""


def test_a_failed_write_leaves_no_second_copy(repo):
    repo.commit({"CLAUDE.md": NOTES + "\n```\n" + "filler\n" * 2000 + "```\n"})
    result = repo.process("bash", "-c", "ulimit -f 8; memfile import CLAUDE.md --rules --move")
    assert result.code == 2
    assert repo.git("status", "--porcelain") == ""
