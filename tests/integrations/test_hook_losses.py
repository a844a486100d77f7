"""The hooks lose no text to a note that stands in for it, and copy none that is private."""

import pytest

from integrations.hook_calls import edit, hook, patch, write
from memfile.detect import elision
from support import fact, fake_token, memory

LINES = [f"- Service {n} listens behind gateway {n * 7}" for n in range(30)]
GUIDE = "\n".join(["# Guide", *LINES, ""])
NOTES = [
    "... rest unchanged ...",
    "[The remaining content stays as it was]",
    "<!-- existing content -->",
    "// ... existing code ...",
    "- …",
    "- (other entries as before)",
    "## Remaining sections unchanged",
    "*Omitted for brevity*",
    "Everything else is the same.",
    "I did not touch anything after this point.",
    "(Rest bleibt unverändert)",
    "- el resto sin cambios",
    "（以下省略）",
    "[loput kuten ennenkin]",
    "Loput kuten ennenkin.",
    f"{LINES[4]} ...",
]
ORDINARY = [
    "",
    "- Use pnpm",
    "- Leave the existing migrations unchanged",
    "See docs/services.md for the list.",
    "<!-- moved to the wiki -->",
    "Each service listens behind its own gateway.",
    "## Testing",
]


@pytest.mark.parametrize("line", NOTES + ORDINARY)
def test_a_note_is_told_from_an_ordinary_deletion(line):
    found = elision.find(GUIDE.splitlines(), ["# Guide", *LINES[:4], line])
    assert found == (6 if line in NOTES else None)


def test_a_note_among_many_new_lines_is_found_and_one_that_replaces_nothing_is_not():
    new = [f"- Queue {n} is drained nightly" for n in range(10)]
    assert elision.find(LINES, [*new, NOTES[0]]) == 11
    assert elision.find(LINES, [*LINES, NOTES[0]]) is None


def test_every_way_of_writing_one_is_stopped(repo):
    repo.commit({"CLAUDE.md": GUIDE})
    assert "elided-text" in write(repo, "CLAUDE.md", f"# Guide\n{NOTES[0]}\n")
    assert "elided-text" in edit(repo, "\n".join(LINES[2:]), NOTES[1], "CLAUDE.md")
    removed = [f"-{line}" for line in LINES]
    assert "elided-text" in patch(repo, "*** Update File: CLAUDE.md", *removed, f"+{NOTES[2]}")
    assert not write(repo, "CLAUDE.md", "# Guide\n")


@pytest.mark.parametrize("name", ["CLAUDE.md", "CLAUDE.local.md"])
def test_a_shell_write_of_one_is_caught_at_the_stop(repo, name):
    repo.commit({".gitignore": "*.local.md\n", name: GUIDE})
    hook(repo, "SessionStart")
    repo.write(name, f"# Guide\n{NOTES[0]}\n")
    assert "elided-text" in hook(repo, "Stop")


def test_the_memory_tool_refuses_one(folder):
    tools = pytest.importorskip("memfile.integrations.anthropic")
    folder.write("guide.md", GUIDE)
    command = {"command": "create", "path": "/memories/guide.md", "file_text": NOTES[0]}
    with pytest.raises(tools.ToolError, match="elided-text"):
        tools.MemoryTool(folder.path).call(command)
    assert folder.read("guide.md") == GUIDE


def test_nothing_private_is_copied(repo, tmp_path):
    token = fake_token()
    settings = f'store = "{(tmp_path / "store").as_posix()}"'
    cites = [fact("The depot is set there", ".env"), fact("The key is set there", "key.py")]
    repo.commit({".gitignore": ".env\n*.local.md\nweb/\n", "MEMORY.md": memory(*cites)})
    private = {
        ".env": "DEPOT=plumotter\n",
        "CLAUDE.local.md": "- The depot is plumotter\n",
        "web/MEMORY.md": memory(fact("The depot is plumotter")),
        "key.py": f'KEY = "{token}"\n',
        "uncited.py": "DEPOT = 'plumotter'\n",
        "AGENTS.md": f"- Use {token}\n",
        ".memfile.toml": settings,
    }
    for name, text in private.items():
        repo.write(name, text)
    repo.write(tmp_path / "store/_project/a.md", memory(fact("Lee lives at plumotter")))
    assert "plumotter" in hook(repo, "SessionStart", cwd=str(repo.path / "web"))
    assert "Lee" in repo.run("search", "plumotter").out
    for name in private:
        edit(repo, "x", "y", name)
        hook(repo, "PostToolUse", tool_input={"file_path": name})
    hook(repo, "Stop")
    kept = [path for path in (repo.path / ".memfile").rglob("*") if path.is_file()]
    assert kept
    for path in kept:
        assert b"plumotter" not in path.read_bytes() and token.encode() not in path.read_bytes()


def test_the_stores_index_holds_no_secret(repo):
    stored = memory(fact(f"The deploy key is {fake_token()}"))
    repo.write(".memfile/store/_project/a.md", stored)
    assert repo.run("search", "deploy", "--format", "json").json["withheld"] == {"unsafe": 1}
    index = (repo.path / ".memfile/local/index/_project.sqlite").read_bytes()
    assert fake_token()[4:].lower().encode() not in index.lower()
