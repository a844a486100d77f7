"""What agents load through a linked folder is covered, and `protected` never fails in silence."""

import json

import pytest

from support import BY_CLAUDE, fake_token

GUIDE = "# Guide\n\n## Safety\n\n- Never push to main\n"
LOOSENED = GUIDE.replace("Never", "Always")


def link(repo, name, target):
    (repo.path / name).parent.mkdir(parents=True, exist_ok=True)
    (repo.path / name).symlink_to(target)


def is_denied(repo, name, content):
    payload = {
        "hook_event_name": "PreToolUse",
        "cwd": str(repo.path),
        "tool_name": "Write",
        "tool_input": {"file_path": str(repo.path / name), "content": content},
    }
    return "deny" in repo.process("memfile", "hook", "claude", stdin=json.dumps(payload)).out


@pytest.mark.parametrize(
    ("name", "target"),
    [
        (".claude/rules", "../shared/rules"),
        (".claude", "shared"),
        (".claude/rules/team", "../../shared/rules/"),
        ("web/.clinerules", "../shared/rules"),
    ],
)
def test_the_files_behind_a_linked_rule_folder_are_reviewed(repo, name, target):
    link(repo, name, target)
    repo.commit({"AGENTS.md": "Be brief.\n", "shared/rules/git.md": GUIDE})
    repo.git("switch", "-c", "work")
    repo.commit({"shared/rules/git.md": LOOSENED}, BY_CLAUDE)
    assert repo.review() == ["pending replaced"]


def test_the_hook_guards_a_file_behind_a_linked_rule_folder(repo):
    link(repo, ".claude/rules", "../shared")
    repo.commit({"shared/git.md": GUIDE})
    assert is_denied(repo, "shared/git.md", f"{GUIDE}- The token is {fake_token()}\n")


def test_a_new_link_to_a_folder_is_a_change_that_names_what_it_loads(repo):
    repo.commit({"AGENTS.md": "Be brief.\n", "shared/git.md": GUIDE})
    repo.git("switch", "-c", "work")
    link(repo, ".claude/rules", "../shared")
    repo.commit(message=BY_CLAUDE)
    (change,) = repo.run("review", "--format", "json").json["changes"]
    assert (change["path"], change["loads"]) == (".claude/rules", ["shared/git.md"])
    assert repo.run("review", "--approve", change["id"]).code == 0


def test_a_rule_folder_that_leaves_the_project_is_named(repo, folder):
    link(repo, ".claude/rules", folder.path)
    repo.commit({"AGENTS.md": GUIDE})
    assert ".claude/rules is a link that leaves the project" in repo.run("lint").out


@pytest.mark.parametrize("pattern", ["AGENTS.md # Safety", ".claude/rules/"])
def test_protection_holds_with_spaces_and_through_a_linked_folder(repo, pattern):
    name = "AGENTS.md" if "#" in pattern else "shared/git.md"
    link(repo, ".claude/rules", "../shared")
    repo.commit({name: GUIDE, ".memfile.toml": f'protected = ["{pattern}"]\n'})
    repo.git("switch", "-c", "work")
    assert is_denied(repo, name, LOOSENED)
    repo.commit({name: LOOSENED}, BY_CLAUDE)
    assert repo.review() == ["violation replaced"]


@pytest.mark.parametrize(
    "pattern", ["AGENT.md", "#Safety", "{AGENTS,CLAUDE}.md", "../AGENTS.md", "**/AGENTS.md#Safe"]
)
def test_protection_that_matches_nothing_is_named(repo, pattern):
    repo.commit({"AGENTS.md": GUIDE, ".memfile.toml": f'protected = ["{pattern}"]\n'})
    assert f"`protected` names {pattern}," in repo.run("lint").out
