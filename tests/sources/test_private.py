"""Nothing of a private file, and no secret of any cited file, is shown or stored."""

import base64
import json
import random

import pytest

from abilities import needs_modes, require
from support import BY_CLAUDE, fact, fake_token, memory

WORD = "plum-otter-lantern"
CLAIM = "The service listens on port 8080"
VALUE = base64.b32encode(random.Random(1).randbytes(15)).decode().title()
BODY = base64.encodebytes(random.Random(2).randbytes(120)).decode()
KEY = f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{BODY}-----END RSA {'PRIVATE'} KEY-----\n"


def everything_shown(repo):
    commands = [("review", "--format", form) for form in ("text", "markdown", "json")]
    commands += [("lint", "--format", form) for form in ("text", "json")]
    commands += [("status",), ("context",), ("expire", "--dry-run"), ("confirm", "service")]
    results = [repo.run(*command, MEMFILE_TODAY="2027-06-01") for command in commands]
    return "".join(result.out + result.err for result in results)


def objects(repo):
    return repo.process("sh", "-c", "git cat-file --batch-all-objects --batch | strings").out


@pytest.fixture(params=["ignored", "untracked", "linked", "skip-worktree", "owner-only"])
def private(request, repo):
    """The name under which a private file is cited."""
    name = {"untracked": ".env", "skip-worktree": "app.ini"}.get(request.param, "site.ini")
    ignored = "site.ini\n" if request.param in ("ignored", "linked") else ""
    repo.commit({"MEMORY.md": memory(), ".gitignore": ignored, "app.ini": ""})
    repo.git("update-index", "--skip-worktree", "app.ini")
    file = repo.write(name, f"PORT=8080 # {WORD}\nWAREHOUSE={WORD}\n")
    if request.param == "owner-only":
        require(needs_modes)
        file.chmod(0o600)
    if request.param == "linked":
        (repo.path / "link.ini").symlink_to(name)
        repo.git("add", "link.ini")
        return "link.ini"
    return name


def test_a_private_file_is_watched_and_never_shown(repo, private):
    assert repo.add(CLAIM, source=f"{private}:1-2")["outcome"] == "added"
    repo.git("commit", "-qm", BY_CLAUDE, "MEMORY.md")
    assert WORD not in everything_shown(repo)
    repo.edit("8080", "9191", private)
    shown = everything_shown(repo)
    assert "source-changed" in shown and "its content is not shown" in shown
    assert WORD not in shown + objects(repo) and "9191" not in shown


def test_a_refusal_keeps_a_private_value_to_itself(repo, private):
    answer = repo.add("The service listens on port 9191", source=private)
    assert answer["rule"] == "source-mismatch"
    assert "8080" not in json.dumps(answer) and WORD not in json.dumps(answer)


def test_an_edit_that_keeps_the_values_of_a_private_file_is_named(repo):
    repo.commit({"MEMORY.md": memory(), ".gitignore": ".env\n", ".env": "PORT=8080\n"})
    repo.add(CLAIM, source=".env")
    repo.write(".env", f"PORT=8080\nWAREHOUSE={WORD}\n")
    [skipped] = repo.run("lint", "--format", "json").json["skipped"]
    assert ".env has changed" in skipped["reason"]


@pytest.mark.parametrize(("added", "is_stored"), [("DEBUG = 1", True), (fake_token(), False)])
def test_an_edited_file_is_stored_unless_it_holds_a_secret(repo, added, is_stored):
    repo.commit({"MEMORY.md": memory(), "app.py": "PORT = 8080\n"})
    repo.write("app.py", f"PORT = 8080\n# {added}\n")
    assert repo.add(CLAIM, source="app.py:1")["outcome"] == "added"
    assert (added in objects(repo)) == is_stored


@pytest.mark.parametrize(
    ("content", "lines", "secret"),
    [
        (KEY, "3-4", BODY.split()[1]),
        (KEY, "4", BODY.split()[2]),
        (f"db:\n  password: |\n    {VALUE} and more\n  port: 1\n", "3-4", VALUE),
        (f"db:\n  password:\n    {VALUE}\n", "3", VALUE),
        (f'PASSWORD = (\n    "{VALUE}"\n)\n', "2", VALUE),
        (f'SECRET = """\n{VALUE}\n"""\n', "2", VALUE),
        (f'TOKEN = "{fake_token()[:20]}" \\\n    "{fake_token()[20:]}"\n', "2", fake_token()[20:]),
        (f'TOKEN = "{fake_token()[:20]}" +\n    "{fake_token()[20:]}"\n', "1", fake_token()[4:20]),
        (f"- name: DB_PASSWORD\n  value: {VALUE}\n", "2", VALUE),
    ],
    ids=range(9),
)
def test_a_secret_is_masked_though_the_cited_lines_have_only_a_part(repo, content, lines, secret):
    repo.commit({"MEMORY.md": memory(), "deploy.conf": content})
    repo.commit(
        {"MEMORY.md": memory(fact("The service signs in", f"deploy.conf:{lines}"))}, BY_CLAUDE
    )
    shown = everything_shown(repo)
    assert "REDACTED" in shown and secret[:7] not in shown
    repo.edit(secret, secret[:-1] + "x", "deploy.conf")
    assert secret[:7] not in everything_shown(repo)


def test_the_hook_shows_nothing_of_an_edit_to_a_private_file(repo):
    repo.commit({"MEMORY.md": memory(), ".gitignore": ".env\n", ".env": f"PORT=8080 X={WORD}\n"})
    repo.add(CLAIM, source=".env:1")
    repo.commit()
    repo.run("context")
    edit = {"file_path": str(repo.path / ".env"), "old_string": "8080", "new_string": "9191"}
    event = {"session_id": "s", "cwd": str(repo.path), "tool_name": "Edit", "tool_input": edit}
    repo.run("hook", "claude", stdin=json.dumps(event | {"hook_event_name": "PreToolUse"}))
    repo.edit("8080", "9191", ".env")
    reply = repo.run("hook", "claude", stdin=json.dumps(event | {"hook_event_name": "PostToolUse"}))
    assert CLAIM in reply.out and WORD not in reply.out and "9191" not in reply.out
