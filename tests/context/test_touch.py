"""Facts that arrive with the file that they cite."""

import json
import shlex
import sys

import pytest

from memfile import tokens
from memfile.context import lookup
from memfile.project import Project
from memfile.system.cited_files import CACHE, may_be_cited
from support import fact, fake_token, memory

RETRIES = "The client retries 3 times"
STORED = ".memfile/store/_project/ops.md"


@pytest.fixture
def shop(repo):
    files = {"src/client.py": "RETRIES = 3\n", "src/other.py": "X = 1\n", "web/app.ts": "a\n"}
    repo.commit({"MEMORY.md": memory(), **files})
    repo.add(RETRIES, "--topic", "ops", source="src/client.py:1")
    return repo


def cited_by(repo, *names):
    return may_be_cited(str(repo.path), list(names))


def refresh(repo, *names):
    lookup.citation_keys(Project.find(repo.path), names)


def test_facts_come_from_the_store_and_from_every_memory_file(shop):
    shop.write("MEMORY.md", memory(fact("Retries are counted", "see `src/client.py`.")))
    local = fact("The app is one bundle", "app.ts:1")
    shop.write("web/MEMORY.md", memory(local, fact("The app calls it", "Dana, src/client.py")))
    assert shop.run("context", "--for", "src/client.py").out.splitlines() == [
        "# MEMORY: facts that cite src/client.py",
        "- Retries are counted (see `src/client.py`.)",
        "- The app calls it (Dana, src/client.py)",
        f"- {RETRIES} (src/client.py:1)",
    ]
    assert "one bundle" in shop.run("context", "--for", "web/app.ts").out
    shop.write("api/MEMORY.md", memory())
    out = shop.run("context", "--for", "src/client.py", "--file", "api/MEMORY.md").out
    assert "are counted" in out and "calls it" not in out  # a sibling may be another user's


def test_a_file_that_no_fact_cites(shop):
    result = shop.run("context", "--for", "src/other.py")
    assert (result.code, result.out, result.err) == (0, "", "No fact cites that.\n")
    assert shop.run("context", "--for", "src").code == 2


def test_they_are_withheld_as_in_context(shop):
    overdue = fact("It waits a second", "src/client.py", review_by="2026-12-01")
    shop.write("web/MEMORY.md", memory(overdue, fact(f"Key {fake_token()}", "src/client.py")))
    shop.write("src/client.py", "RETRIES = 5\n")
    found = shop.run("context", "--for", "src/client.py", "--format", "json").json
    assert found["withheld"] == {"overdue": 1, "unsafe": 1}
    assert f"{RETRIES} (src/client.py:1) [source changed: check first]" in found["text"]


def test_never_another_owners(shop):
    shop.add("Alice pages on failures", "--owner", "alice", source="src/client.py")
    assert "Alice" not in shop.run("context", "--for", "src/client.py").out
    assert "Alice" not in shop.run("context", "--for", "src/client.py", "--owner", "bob").out
    assert "Alice" in shop.run("context", "--for", "src/client.py", "--owner", "alice").out


def test_a_file_that_cannot_be_read_is_named(shop):
    shop.write("web/MEMORY.md", b"\xff\x00")
    out = shop.run("context", "--for", "src/client.py").out
    assert RETRIES in out and "Could not read all of web/MEMORY.md" in out


def test_an_edit_that_changes_the_evidence_comes_with_a_command_that_works(shop):
    old, new = b"RETRIES = 3\n", b"import os\n\nRETRIES = 5\n"
    shop.write("src/client.py", new)
    ((_, text),) = lookup.after_edit(Project.find(shop.path), "src/client.py", old, new)
    assert all(part in text for part in (RETRIES, "- RETRIES = 3", "+ RETRIES = 5"))
    command = text.split("`memfile ")[1].split("`")[0]
    words = shlex.split(command.replace("WHAT IS TRUE NOW", "The client retries 5 times"))
    assert shop.run(*words, CLAUDECODE="1").out.startswith("replaced")
    assert "retries 5 times · source: src/client.py:3" in shop.read(STORED)


def test_an_edit_elsewhere_in_the_file_says_nothing(shop):
    old, new = b"RETRIES = 3\n", b"RETRIES = 3\n\nLIMIT = 9\n"
    shop.write("src/client.py", new)
    assert lookup.after_edit(Project.find(shop.path), "src/client.py", old, new) == []


def test_a_deleted_file(shop):
    (shop.path / "src/client.py").unlink()
    ((_, text),) = lookup.after_edit(
        Project.find(shop.path), "src/client.py", b"RETRIES = 3\n", None
    )
    assert "was deleted" in text and "memfile forget" in text


def test_the_quick_check_rules_out_uncited_files(shop):
    assert cited_by(shop, "src/other.py") == ["src/other.py"]  # no cache yet
    refresh(shop)
    assert cited_by(shop, "src/other.py", "src/client.py", "client.py") == ["src/client.py"]
    assert ".memfile/local" not in shop.git("status", "--porcelain", "-uall")


@pytest.mark.parametrize(
    "name", ["MEMORY.md", STORED, ".memfile/store/_project/new.md", "src/MEMORY.md"]
)
def test_the_quick_check_notices_hand_edits(shop, name):
    refresh(shop)
    shop.write(name, memory(fact("X is one", "src/other.py:1")))
    assert cited_by(shop, "src/other.py") == ["src/other.py"]
    refresh(shop, "src/other.py")
    assert cited_by(shop, "src/other.py", "web/app.ts") == ["src/other.py"]


def test_the_quick_check_notices_a_file_that_git_brings(shop):
    refresh(shop)
    shop.commit({"web/MEMORY.md": memory(fact("X is one", "src/other.py:1"))})
    assert cited_by(shop, "src/other.py") == ["src/other.py"]


def test_a_purge_clears_what_the_hooks_have_kept(shop):
    for event in ("SessionStart", "PostToolUse"):
        call = {"hook_event_name": event, "tool_input": {"file_path": "src/client.py"}}
        reply = shop.run("hook", "claude", stdin=json.dumps({**call, "session_id": "1"})).out
    assert RETRIES in reply
    assert shop.run("forget", RETRIES, "--purge").code == 0
    files = [path for path in (shop.path / ".memfile").rglob("*") if path.is_file()]
    assert [path.name for path in files if b"client retries" in path.read_bytes()] == []


def test_a_source_that_is_a_link_cites_its_target(shop):
    (shop.path / "alias.py").symlink_to("src/other.py")
    shop.add("X is 1", source="alias.py:1")
    assert "X is 1" in shop.run("context", "--for", "src/other.py").out


@pytest.mark.parametrize("content", ["", "[1", "{}", "[0, {}, {}, []]", "[1, 2, 3, 4]"])
def test_a_damaged_cache_is_built_again(shop, content):
    shop.write(CACHE, content)
    assert cited_by(shop, "src/other.py") == ["src/other.py"]
    assert RETRIES in shop.run("context", "--for", "src/client.py").out


def test_the_quick_check_imports_next_to_nothing(folder):
    script = (
        "import json, os, sys; before = set(sys.modules); import memfile.system.cited_files; "
        "print(*(name for name in set(sys.modules) - before if 'memfile' not in name))"
    )
    assert set(folder.process(sys.executable, "-c", script).out.split()) <= {"zlib", "__future__"}


def test_archiving_50_cited_facts_cuts_the_start_by_three_quarters(repo):
    code = {f"src/part{n % 5}/job{n}.py": f"TIMEOUT = {n + 10}\n" for n in range(50)}
    facts = [
        fact(f"The job{n} worker times out after {n + 10} seconds", f"{path}:1")
        for n, path in enumerate(code)
    ]
    repo.commit({"MEMORY.md": memory(fact("Dana owns billing"), *facts), **code})
    assert "`memfile archive --cited` frees" in repo.run("lint").out
    before = tokens.count(repo.run("context").out).tokens

    assert repo.run("archive", "--cited").code == 0
    start = repo.run("context").out
    assert tokens.count(start).tokens <= before / 4
    assert "Dana owns billing" in start and "part0, part1" in start
    assert "job7 worker" in repo.run("context", "--for", "src/part2/job7.py").out
    assert "No fact" in repo.run("archive", "--cited").err


def test_an_archived_fact_keeps_its_heading_its_file_and_its_doubt(repo):
    facts = [fact("The port is 80", "conf.py:1"), fact("The pool is 4 wide", "conf.py:2")]
    text = memory("### Staging", *facts)
    repo.commit(
        {"MEMORY.md": memory(), "web/MEMORY.md": text, "web/conf.py": "PORT = 80\nPOOL = 4\n"}
    )
    repo.commit({"web/conf.py": "PORT = 81\nPOOL = 4\n"})
    assert repo.run("archive", "--cited", "--file", "web/MEMORY.md").code == 0
    repo.commit()
    assert repo.run("context", "--for", "web/conf.py").out.splitlines()[1:] == [
        "### Staging",
        "- The port is 80 (web/conf.py:1) [source changed: check first]",
        "- The pool is 4 wide (web/conf.py:2)",
    ]
