"""A fact whose source gives another value, through each way in and out."""

import json

import pytest

from memfile import Memory
from memfile.document.fields import identify
from support import BY_CLAUDE, fact, memory

FALSE = "The dev server runs on port 5173"
CONFIG = "export default {\n  server: {\n    port: 5174,\n  },\n}\n"
AGENT = {"AI_AGENT": "1"}
LATER = {"MEMFILE_TODAY": "2027-02-15"}


@pytest.fixture
def site(repo):
    repo.commit({"MEMORY.md": memory(), "vite.config.ts": CONFIG})
    return repo


def store(site, pinned):
    pin = f" · pin: {site.git('rev-parse', 'HEAD:vite.config.ts')[:10]}" if pinned else ""
    site.commit({"MEMORY.md": memory(fact(FALSE, "vite.config.ts:3") + pin)}, BY_CLAUDE)


@pytest.mark.parametrize("place", ["", ":3", ":2-4", "#server", "#port"])
def test_add_refuses_it_with_both_values(site, place):
    answer = site.add(FALSE, source=f"vite.config.ts{place}")
    assert (answer["rule"], site.read()) == ("source-mismatch", memory())
    assert 'The fact says "5173", but vite.config.ts:3 says "5174".' in answer["message"]
    assert site.add(FALSE.replace("73", "74"), source=f"vite.config.ts{place}")["details"] == []


def test_only_a_person_can_force_it(site):
    assert site.add(FALSE, "--force", source="vite.config.ts", **AGENT)["outcome"] == "refused"
    assert site.add(FALSE, "--keep-both", source="vite.config.ts")["outcome"] == "refused"
    assert Memory(site.path).add(FALSE, source="vite.config.ts", force=True).outcome == "refused"
    answer = site.add(FALSE, "--force", source="Dana, vite.config.ts")
    assert answer["outcome"] == "added" and "[exceptions]" in answer["details"][0]


def test_an_exception_makes_it_an_ordinary_fact(site):
    store(site, pinned=True)
    site.write(".memfile.toml", f'[exceptions]\n{identify(FALSE)} = ["source-mismatch"]\n')
    assert "check first" not in site.run("context").out
    assert site.run("confirm", "5173").code == 0


@pytest.mark.parametrize("pinned", [True, False])
def test_a_stored_one_is_reported_marked_and_not_renewed(site, pinned):
    store(site, pinned)
    before = site.read()
    [finding] = site.run("lint", "--format", "json").json["findings"]
    assert finding["rule"] == "source-mismatch" and "5174" in finding["message"]
    assert "5174" in json.dumps(site.run("review", "--format", "json").json)
    assert "check first" in site.run("context").out
    assert site.run("confirm", "5173").code == 1
    assert site.run("confirm", "5173", "--force", **AGENT).code == 1
    assert site.run("confirm", "5173", "--source", "vite.config.ts").code == 1
    assert site.add(FALSE, source="vite.config.ts:3")["outcome"] == "refused"
    site.run("confirm", "--unchanged", **LATER)
    assert site.read() == before
    site.run("expire", "--renew-unchanged", **LATER)
    assert "review by: 2027-05" not in site.read()


def test_an_agent_cannot_commit_one(site):
    site.write("MEMORY.md", memory(fact(FALSE, "vite.config.ts:3")))
    site.git("add", "-A")
    assert (site.run("lint", "--staged").code, site.run("lint", "--staged", **AGENT).code) == (0, 1)


def test_moved_lines_are_checked_where_they_are_now(site):
    site.add("The dev server runs on port 5174", source="vite.config.ts:3")
    site.commit({"vite.config.ts": "const api = {\n  host: 1,\n  port: 9000,\n}\n" + CONFIG})
    assert site.run("lint", "--strict").code == 0


def test_an_agent_cannot_pass_a_fact_off_as_imported(site):
    assert site.add("The sky is blue", source="imported from a.md", **AGENT)["outcome"] == "refused"


def test_the_edit_hook_denies_it(site):
    content = memory(fact(FALSE, "vite.config.ts:3"))
    event = {"session_id": "s", "cwd": str(site.path), "hook_event_name": "PreToolUse"}
    event["tool_name"] = "Write"
    event["tool_input"] = {"file_path": str(site.path / "MEMORY.md"), "content": content}
    reply = site.run("hook", "claude", stdin=json.dumps(event))
    assert "deny" in reply.out and "5174" in reply.out


def test_the_memory_tool_refuses_it(site):
    tools = pytest.importorskip("anthropic.lib.tools")
    from memfile.integrations.anthropic import MemoryTool

    call = {"command": "insert", "path": "/memories/MEMORY.md", "insert_line": 6}
    call["insert_text"] = fact(FALSE, "vite.config.ts:3") + "\n"
    with pytest.raises(tools.ToolError, match="5174"):
        MemoryTool(site.path).call(call)
    assert site.read() == memory()
