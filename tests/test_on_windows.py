"""Paths, encodings and shells as they are on Windows."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from abilities import needs_windows
from integrations.hook_calls import hook
from memfile.hosts.table import HOOKS
from memfile.project import Project
from support import RULE, Folder, fact, fake_token, memory

pytestmark = needs_windows

LIMIT = "A cart holds at most 40 items"
SPELLINGS = {
    "native": lambda path: str(path),
    "slashes": lambda path: path.as_posix(),
    "lower case": lambda path: str(path).lower(),
    "upper case": lambda path: str(path).upper(),
    "Cursor": lambda path: f"/{path.as_posix()}",
    "Git Bash": lambda path: f"/{path.drive[0].lower()}{path.as_posix()[2:]}",
    "long": lambda path: f"\\\\?\\{path}",
}


@pytest.fixture
def shop(repo):
    repo.commit({"src/cart.py": "MAX_ITEMS = 40\n", "MEMORY.md": memory()})
    return repo


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_rule_is_guarded_however_its_path_is_spelled(shop, spelling):
    spell = SPELLINGS[spelling]
    edit = {"file_path": spell(shop.path / "MEMORY.md"), "old_string": RULE, "new_string": ""}
    reply = hook(shop, "PreToolUse", cwd=spell(shop.path), tool_name="Edit", tool_input=edit)
    assert "memfile propose" in reply


@pytest.mark.parametrize(
    "command",
    ["Get-Content .\\src\\cart.py", "Set-Location src; type CART.py", "cd {bash} && cat src/*.py"],
)
def test_a_shell_command_brings_the_facts_of_its_file(shop, command):
    shop.add(LIMIT, "--topic", "carts", source="src\\cart.py:1")
    hook(shop, "SessionStart")
    call = {"command": command.format(bash=SPELLINGS["Git Bash"](shop.path))}
    assert LIMIT in hook(shop, "PostToolUse", tool_name="PowerShell", tool_input=call)


@pytest.mark.parametrize("is_garbled", [False, True])
def test_cursors_input_reads_the_same_after_windows_powershell(shop, is_garbled):
    def is_denied(content):
        call = {"file_path": "MEMORY.md", "content": content}
        fields = {"hook_event_name": "preToolUse", "cursor_version": "3", "cwd": str(shop.path)}
        sent = json.dumps(fields | {"tool_name": "Write", "tool_input": call}, ensure_ascii=False)
        if is_garbled:
            sent = "\ufeff" + sent.encode().decode("mbcs")
        return '"deny"' in shop.run("hook", "cursor", stdin=sent).out

    assert not is_denied(memory(fact("Чай is served in the café")))
    assert is_denied(memory(rules=()))


@pytest.mark.parametrize("host", HOOKS)
def test_an_installed_hook_runs_in_cmd(shop, host):
    shop.write("MEMORY.md", memory(fact("Чай is served at five")))
    shop.run("install", host)
    hooks = HOOKS[host]
    event = hooks.events[hooks.loads_at].name
    if host == "gemini":  # which gets the memory with its first prompt
        hook(shop, "SessionStart", host)
    [entry] = json.loads(shop.read(hooks.file))["hooks"][event]
    handler = entry.get("hooks", [entry])[0]
    done = subprocess.run(
        handler.get("command") or handler["powershell"],
        shell=True,
        cwd=shop.path,
        input=json.dumps({"hook_event_name": event, "session_id": "s"}).encode(),
        capture_output=True,
    )
    assert done.returncode == 0 and "Чай is served" in str(json.loads(done.stdout))


def test_output_to_a_pipe_is_utf_8(shop):
    shop.write("MEMORY.md", memory(fact("Чай is served at five")))
    assert "Чай is served" in shop.process("memfile", "context").out


def test_a_reader_may_leave_early(folder):
    with subprocess.Popen(
        ["memfile", "rules"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("command", [["lint"], ["lint", "--fix"], ["audit"], ["import"]])
def test_a_glob_is_expanded(shop, command):
    shop.commit({"docs/CLAUDE.md": "# Guide\n\n- The cart is in `src/cart.py`\n"})
    assert shop.run(*command, "docs\\*.md").code == 0


def test_a_tilde_is_the_home_folder(folder):
    Folder(Path.home()).write(".claude/CLAUDE.md", f"The token is {fake_token()}\n")
    assert "error secret" in folder.run("lint", "~/.claude/CLAUDE.md").out
    assert folder.run("init", "--file", "~/MEMORY.md").code == 0
    assert (
        folder.run("add", "The sky is blue", "--source", "Dana", "--file", "~/MEMORY.md").code == 0
    )
    assert "The sky is blue" in Folder(Path.home()).read("MEMORY.md")
    assert folder.run("trim", "~/MEMORY.md").code == 0


def test_history_that_is_not_utf_8_is_read(shop):
    shop.git("switch", "-c", "work")
    shop.write("MEMORY.md", memory(fact(LIMIT)))
    shop.write(".git/message", "Café".encode("cp1252"))
    shop.git("-c", "i18n.commitEncoding=cp1252", "commit", "-aqF", ".git/message")
    assert shop.review() == ["pending added"]


def test_a_folder_that_another_writer_is_making_is_no_link(folder, monkeypatch):
    folder.write("MEMORY.md", memory())
    find = os.path.realpath

    def during_the_race(path, **options):
        real = find(path, **options)
        return f"\\\\?\\{real}" if real.endswith("local") else real

    monkeypatch.setattr(os.path, "realpath", during_the_race)
    assert Project(folder.path, None).private_folder().is_dir()
