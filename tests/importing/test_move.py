"""`import --move`: the agent knows what it knew, and pays no more."""

import pytest

from memfile import tokens
from memfile.document import Section, parse
from support import HEADER, memory

NOTES = """\
# Shop

## Orders

- The refund window is 90 days
- Invoices are numbered by year

## Working here

- Never push to main

## Today

- All 212 tests are passing
"""
WORDS = ("amber", "birch", "cedar", "delta", "ember", "flint", "grove", "heath", "islet", "jetty")


def move(repo, *options):
    result = repo.run("import", "AGENTS.md", "--move", *options, "--format", "json")
    assert result.code == 0, result.err
    return result


def reasons(result):
    return [item["reason"] for item in result.json["items"]]


def test_exactly_what_is_served_leaves_the_original(repo):
    repo.commit({"AGENTS.md": NOTES}, day="2025-01-01")
    result = move(repo, "--rules")
    assert [item["moved"] for item in result.json["items"]] == [True, True, True, False]
    assert repo.read("AGENTS.md") == "# Shop\n\n## Today\n\n- All 212 tests are passing\n"
    context = repo.run("context", "--format", "json").json
    assert not context["withheld"]
    assert "### Orders\n- The refund window is 90 days\n- Invoices are" in context["text"]
    assert "- Never push to main\n" in context["text"]
    assert repo.run("lint", "MEMORY.md", "--strict").code == 0


def test_an_entry_stays_if_its_heading_would_be_paid_for_twice(repo):
    repo.commit({"AGENTS.md": NOTES.replace("\n## Today\n\n", "")})
    assert reasons(move(repo, "--rules")) == ["statement", "statement", "costs-more", "transient"]


def test_a_move_that_costs_the_same_is_made_and_the_emptied_file_kept(repo):
    repo.commit({"AGENTS.md": "- Never push to main\n"})
    move(repo, "--rules")
    assert repo.read("AGENTS.md") == "\n"


def test_restore_gives_the_original_back(repo):
    repo.commit({"AGENTS.md": NOTES})
    move(repo, "--rules")
    assert "the lines that were taken out of AGENTS.md" in repo.run("restore", "AGENTS.md").out
    assert repo.read("AGENTS.md") == NOTES


def test_restore_keeps_what_was_written_since(repo):
    repo.commit({"AGENTS.md": NOTES})
    move(repo, "--rules")
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "- The shop opens at nine\n")
    repo.run("restore", "AGENTS.md")
    assert repo.read("AGENTS.md") == NOTES + "- The shop opens at nine\n"


def test_a_proposal_is_not_served_so_its_line_stays(repo):
    repo.commit({"AGENTS.md": NOTES})
    move(repo)
    assert "- Never push to main\n" in repo.read("AGENTS.md")
    assert "refund" not in repo.read("AGENTS.md")


def test_what_an_earlier_import_took_is_moved_without_a_second_copy(repo):
    repo.commit({"AGENTS.md": NOTES})
    repo.run("import", "AGENTS.md", "--rules")
    once = repo.read()
    move(repo, "--rules")
    assert repo.read() == once
    assert "refund" not in repo.read("AGENTS.md")


def test_a_dry_run_moves_nothing(repo):
    repo.commit({"AGENTS.md": NOTES})
    assert move(repo, "--rules", "--dry-run").json["tokens_moved"]["AGENTS.md"] > 0
    assert repo.git("status", "--porcelain") == ""


def test_line_endings_of_the_original_are_kept(repo):
    repo.commit({"AGENTS.md": NOTES.replace("\n", "\r\n").encode()})
    move(repo, "--rules")
    kept = b"# Shop\r\n\r\n## Today\r\n\r\n- All 212 tests are passing\r\n"
    assert (repo.path / "AGENTS.md").read_bytes() == kept


def test_it_warns_while_nothing_loads_the_memory(repo):
    repo.commit({"AGENTS.md": NOTES})
    assert "No agent loads MEMORY.md yet" in move(repo, "--dry-run").err
    repo.run("init")
    repo.run("install", "claude")
    assert "No agent loads" not in move(repo).err


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("The queue is durable <!-- since the outage -->\n", "reworded"),
        ("The ports are in @docs/ports.md\n", "import"),
    ],
)
def test_a_line_that_would_lose_something_stays(repo, text, reason):
    repo.commit({"AGENTS.md": text, "docs/ports.md": "The API has 81.\n"})
    assert reason in reasons(move(repo, "--rules"))
    assert repo.read("AGENTS.md") == text


def test_a_sentence_stays_with_the_code_that_it_introduces(repo):
    text = "The handler looks like this:\n\n```python\ndef handle(event):\n    return 1\n```\n"
    repo.commit({"AGENTS.md": text})
    move(repo, "--rules")
    assert repo.read("AGENTS.md") == text


def test_rules_that_a_hook_would_cut_stay_in_the_original(repo):
    rules = [
        f"Never deploy the {first} service from the {second} cluster without {third} sign-off"
        for number, first in enumerate(WORDS)
        for second in WORDS
        for third in (f"team{number}{second}", f"lead{second}{number}")
    ]
    repo.commit({"AGENTS.md": "".join(f"- {rule}\n" for rule in rules)})
    assert "over-host-limit" in reasons(move(repo, "--rules", "--budget", "20000", "--force"))
    context = repo.run("context", "--max-chars", "10000", "--format", "json").json
    assert not context["dropped"]
    served = context["text"] + repo.read("AGENTS.md")
    assert [served.count(f"- {rule}\n") for rule in rules] == [1] * len(rules)


def test_facts_without_room_go_to_the_store_by_heading(repo):
    facts = "".join(f"- The {word} worker is pinned to disk {n}\n" for n, word in enumerate(WORDS))
    original = f"## Workers\n\n{facts}"
    repo.commit({"AGENTS.md": original, "MEMORY.md": memory(header=HEADER.replace("2000", "250"))})
    stored = [item for item in move(repo, "--force").json["items"] if item["reason"] == "stored"]
    assert {item["file"] for item in stored} == {".memfile/store/_project/workers.md"}
    assert len(parse(repo.read()).entries_in(Section.FACTS)) + len(stored) == len(WORDS)
    assert "disk 9" in repo.run("search", "jetty").out
    assert repo.read("AGENTS.md").strip() == ""
    assert tokens.count(repo.read()).tokens <= 250


def test_a_file_outside_the_project_is_not_edited(repo, tmp_path):
    (outside := tmp_path / "notes.md").write_text(NOTES)
    result = repo.run("import", outside, "--move")
    assert (result.code, "only files in the project" in result.err) == (2, True)
    assert outside.read_text() == NOTES


def test_an_agent_cannot_move_lines_out_of_a_protected_file(repo):
    repo.commit({"AGENTS.md": NOTES, ".memfile.toml": 'protected = ["AGENTS.md"]\n'})
    assert repo.run("import", "AGENTS.md", "--move", AI_AGENT="1").code == 1
    assert repo.git("status", "--porcelain") == ""
