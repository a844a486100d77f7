"""Monorepos: memory files in folders below one another."""

import json

import pytest

from memfile import MemfileError, Memory
from support import Folder, fact, memory

WEB_RULE = "- Use pnpm · why: one lock file · added: 2026-09-01"
PROPOSAL = "- Pin the browser · observed in: task 4 · 2026-12-18"
PORT = "The dev server listens on port 3000"


@pytest.fixture
def mono(repo):
    repo.commit(
        {
            "MEMORY.md": memory(fact("Dana owns billing")),
            "web/MEMORY.md": memory(fact(PORT), rules=[WEB_RULE], proposed=[PROPOSAL]),
            "web/src/app.ts": "const retries = 3\n",
            "api/MEMORY.md": memory(fact("The API speaks gRPC")),
        }
    )
    return repo


def test_a_package_inherits_from_the_root_down(mono):
    lines = Folder(mono.path / "web/src").run("context").out.splitlines()
    assert lines[:10] == [
        "# MEMORY",
        "## RULES",
        "- Ask before running a migration (why: staging data was dropped once)",
        "## FACTS",
        "- Dana owns billing (Dana)",
        "# MEMORY: web/",
        "## RULES",
        "- Use pnpm (why: one lock file)",
        "## FACTS",
        f"- {PORT} (Dana)",
    ]
    assert "gRPC" not in "".join(lines)


def test_a_repeated_rule_is_given_once(mono):
    assert Folder(mono.path / "api").run("context").out.count("migration") == 1


def test_the_root_names_the_nested_files_in_a_line(mono):
    out = mono.run("context").out
    assert "api/MEMORY.md, web/MEMORY.md." in out and PORT not in out


def test_a_root_with_no_memory_of_its_own_names_them_too(mono):
    mono.git("rm", "-q", "MEMORY.md")
    assert "api/MEMORY.md, web/MEMORY.md" in mono.run("context").err
    call = json.dumps({"hook_event_name": "SessionStart", "session_id": "1"})
    assert "folder: api/MEMORY.md, web/MEMORY.md." in mono.run("hook", "claude", stdin=call).out


def test_the_hooks_inherit_and_name_what_falls_due(mono):
    call = {"hook_event_name": "SessionStart", "session_id": "1", "cwd": str(mono.path / "web")}
    reply = mono.run("hook", "claude", stdin=json.dumps(call), MEMFILE_TODAY="2027-01-20").out
    assert "migration" in reply and PORT in reply and "2 facts fall due on 2027-01-30" in reply


def test_a_root_that_cannot_be_read_is_named(mono):
    mono.write("MEMORY.md", b"\xff\x00")
    result = Folder(mono.path / "web").run("context")
    assert result.code == 0
    assert PORT in result.out and "Could not read all of MEMORY.md" in result.out


@pytest.mark.parametrize("folder", ["", "api"])
@pytest.mark.parametrize("has_root", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        ["confirm", "dev server"],
        ["confirm", "dev server", "--source", "Lee"],
        ["forget", "dev server"],
        ["forget", "dev server", "--purge"],
        ["archive", "dev server", "--topic", "web"],
        ["promote", "the browser", "--why", "flaky tests"],
        ["add", "The dev server listens on port 4000", "--source", "Lee", "--replace", "port 3000"],
    ],
    ids=lambda command: " ".join(command[::2]),
)
def test_an_entry_is_found_from_anywhere(mono, command, folder, has_root):
    if not has_root:
        mono.git("rm", "-q", "MEMORY.md")
    result = Folder(mono.path / folder).run(*command)
    assert result.code == 0, result.err
    assert mono.git("diff", "--name-only") == "web/MEMORY.md"


def test_the_past_of_an_entry_is_found_from_anywhere(mono):
    assert PORT in mono.run("history", "dev server").out
    mono.edit(f"{fact(PORT)}\n", "", "web/MEMORY.md")
    mono.commit()
    assert PORT in mono.run("history", "dev server").out
    assert "in 1 commit" in mono.run("forget", "dev server", "--purge").out
    assert mono.run("restore", "dev server").code == 0
    assert PORT in mono.read("web/MEMORY.md")


def test_the_nearest_match_wins_and_twins_elsewhere_are_not_guessed_at(mono):
    mono.write("api/MEMORY.md", memory(fact(PORT)))
    assert "pick one with --file" in mono.run("forget", "dev server").err
    assert mono.run("forget", "dev server", "--file", "MEMORY.md").code == 2
    assert "(api/MEMORY.md)" in Folder(mono.path / "api").run("forget", "dev server").out


def test_add_suggests_the_file_nearest_to_the_source(mono):
    (remark,) = mono.add("The app retries 3 times", source="web/src/app.ts:1")["details"]
    assert "--file web/MEMORY.md" in remark
    assert Folder(mono.path / "web").add("Retries: 3", source="src/app.ts:1")["details"] == []


def test_two_users_folders_stay_apart_in_the_api(mono):
    outer, inner = Memory(mono.path), Memory(mono.path / "web")
    assert "billing" not in inner.context().text
    assert "web" not in outer.context().text
    assert outer.add("The app retries 3 times", "web/src/app.ts:1").details == []
    for user, other_users_fact in ((outer, "dev server"), (inner, "billing")):
        with pytest.raises(MemfileError, match="No entry matches"):
            user.forget(other_users_fact)
