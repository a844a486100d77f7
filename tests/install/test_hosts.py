import json
import random
import tomllib
from pathlib import Path

import pytest

from memfile.install import jsonc
from support import Folder

SETTINGS = ".claude/settings.json"


@pytest.mark.parametrize(
    "text",
    [
        '{"a":1}',
        '{ "a": "}, // not a comment" }\n',
        '{\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t{"hooks": [{"command": "make"}]}\n\t\t]\n\t}\n}\n',
        '// top\n{\n    "a": 1.50, /* b */\n    "c": "\\u00e9" // last\n}\n',
        '{\n  "hooks": {\n    "Stop": [{"command": "make"},],\n  },\n}\n',
        "{\n  // nothing yet\n}\n",
        '{"hooks": {"Stop": [ // none\n]}}',
        '{"hooks": {"Stop": [1], "Stop": [2]}, "a": 1, "b": 2, "a": 3}',
    ],
)
def test_settings_keep_their_values_and_come_back_byte_for_byte(shop, text):
    shop.write(SETTINGS, text)
    assert shop.run("install", "claude").code == 0
    before, after = jsonc.load(text, ""), jsonc.load(shop.read(SETTINGS), "")
    assert after["hooks"]["Stop"][:-1] == before.get("hooks", {}).get("Stop", [])
    ours = {"hooks": None, "permissions": None}
    assert after | ours == before | ours
    shop.run("install", "claude", "--remove")
    assert shop.read(SETTINGS) == text


@pytest.mark.parametrize("indent", [None, 2, 4, "\t"])
def test_added_lines_follow_the_files_indent(shop, indent):
    shop.write(SETTINGS, json.dumps({"hooks": {"Stop": [{"hooks": []}]}, "a": 1}, indent=indent))
    shop.run("install", "claude")
    assert shop.read(SETTINGS) == json.dumps(json.loads(shop.read(SETTINGS)), indent=indent)


def test_fuzzed_layouts_lose_only_the_deleted_member():
    rng = random.Random(1)
    for _ in range(500):
        tokens = ["{", '"a"', ":", "[", "1", ",", "2", ",", "3", *rng.choice(["", ","]), "]", "}"]
        text = "".join(t + rng.choice(["", " ", "\n", " // c,\n", "/* ] */"]) for t in tokens)
        index = rng.randrange(3)
        rest = jsonc.delete(text, ("a", index))
        assert jsonc.load(rest, "") == {"a": [n for n in (1, 2, 3) if n != index + 1]}
        assert rest.count("/") == text.count("/")
        assert jsonc.load(jsonc.append(text, ("a", -1), 4), "") == {"a": [1, 2, 3, 4]}


def test_a_hook_that_shares_a_group_with_memfiles_stays(shop):
    group = [{"command": "uv run memfile hook claude"}, {"command": "make"}]
    shop.write(SETTINGS, json.dumps({"hooks": {"Stop": [{"hooks": group}]}}))
    shop.run("install", "claude")
    assert json.loads(shop.read(SETTINGS))["hooks"]["Stop"] == [{"hooks": group}]
    shop.run("install", "claude", "--remove")
    assert json.loads(shop.read(SETTINGS)) == {"hooks": {"Stop": [{"hooks": group[1:]}]}}


def test_codex_hooks_join_those_in_its_config(shop):
    name = ".codex/config.toml"
    config = '# ours\n[[hooks.Stop]]\nhooks = [{command = "make"}]\n\n[features]\nhooks = false\n'
    shop.write(name, config)
    assert "turn hooks off" in shop.run("install", "codex").err
    stop = tomllib.loads(shop.read(name))["hooks"]["Stop"]
    assert [group["hooks"][0]["command"] for group in stop] == [
        "make",
        "memfile hook codex; exit 0",
    ]
    assert "already installed" in shop.run("install", "codex").out
    assert not (shop.path / ".codex/hooks.json").exists()
    shop.run("install", "codex", "--remove")
    assert shop.read(name) == config


def test_no_install_switches_off_existing_instructions(shop):
    shop.write("GEMINI.md", "Run the tests.\n")
    for target in ("claude", "agents-md"):
        shop.run("install", target)
    assert not (shop.path / "CLAUDE.md").exists()
    assert "instructions are in GEMINI.md" in shop.read("AGENTS.md")
    assert shop.run("lint", "--strict", "AGENTS.md").code == 0


def test_memfiles_own_entry_is_replaced_and_a_wrapped_one_is_the_teams(shop):
    own = {"matcher": "Write", "command": "memfile hook cursor; exit 0"}
    wrapped, other = {"command": "uv run memfile hook cursor", "timeout": 5}, {"command": "make"}
    longer = {"command": "memfile hook cursor && make"}
    hooks = {"preToolUse": [own, other], "stop": [wrapped, longer]}
    shop.write(".cursor/hooks.json", json.dumps({"version": 1, "hooks": hooks}, indent=2))
    assert "Updated" in shop.run("install", "cursor").out
    assert "already installed" in shop.run("install", "cursor").out
    hooks = json.loads(shop.read(".cursor/hooks.json"))["hooks"]
    new = {"matcher": "Write|Delete|Shell", "command": "memfile hook cursor", "timeout": 30}
    assert (hooks["preToolUse"], hooks["stop"]) == ([other, new], [wrapped, longer])
    assert "postToolUse" in hooks


def test_the_safe_commands_join_the_permission_list_and_leave_it_again(shop):
    text = '{"permissions": {"allow": ["Bash(make:*)"], "deny": ["Bash(rm:*)"]}}'
    shop.write(SETTINGS, text)
    result = shop.run("install", "claude")
    assert result.out.count(SETTINGS) == 1 and "unasked: `memfile add`" in result.err
    safe = ("add", "propose", "notes", "search", "context", "audit", "confirm")
    commands = ["make", *(f"memfile {name}" for name in safe)]
    allowed = json.loads(shop.read(SETTINGS))["permissions"]["allow"]
    assert allowed == [f"Bash({command}:*)" for command in commands]
    shop.run("install", "claude", "--remove")
    assert shop.read(SETTINGS) == text

    shop.write(SETTINGS, '{"permissions": {"allow": "all"}}')
    assert "`permissions.allow` must be a list" in shop.run("install", "claude").err


@pytest.mark.parametrize(
    ("host", "file", "text"),
    [
        ("cursor", ".cursor/cli.json", '{"permissions": {"allow": ["Shell(git)"], "deny": []}}'),
        ("gemini", ".gemini/settings.json", '{"tools": {"allowed": ["run_shell_command(git)"]}}'),
    ],
)
def test_a_list_that_could_shut_other_commands_out_is_extended_but_never_begun(
    shop, host, file, text
):
    shop.write(file, text.replace("(git)", ""))
    assert "unasked" not in shop.run("install", host).err and "add" not in shop.read(file)
    shop.write(file, text)
    assert "unasked" in shop.run("install", host).err and "add" in shop.read(file)
    shop.run("install", host, "--remove")
    assert shop.read(file) == text


def test_geminis_user_gets_a_policy_file(shop):
    policy = Path.home() / ".gemini/policies/memfile.toml"
    assert "unasked" in shop.run("install", "gemini", "--user").err
    assert "memfile add" in tomllib.loads(policy.read_text("utf-8"))["rule"][0]["commandPrefix"]
    assert "already installed" in shop.run("install", "gemini", "--user").out
    shop.run("install", "gemini", "--user", "--remove")
    assert not policy.exists()


@pytest.mark.parametrize(
    ("host", "file"),
    [
        ("claude", ".claude/settings.json"),
        ("codex", ".codex/hooks.json"),
        ("cursor", ".cursor/hooks.json"),
        ("gemini", ".gemini/settings.json"),
        ("copilot", ".copilot/hooks/memfile.json"),
    ],
)
def test_a_users_install_leaves_the_project_alone(shop, host, file):
    home = Folder(Path.home())
    home.write(".codex/config.toml", '[hooks.state."a:stop:0:0"]\ntrusted_hash = "1"\n')
    assert shop.run("install", host, "--user").code == 0
    assert "--user" in home.read(file) and shop.git("status", "--short") == ""
    assert f"the {host} hook" in shop.run("status", "--format", "json").out
    shop.run("install", host, "--user", "--remove")
    assert not (home.path / file).exists()


def test_only_hooks_can_be_the_users(shop):
    result = shop.run("install", "git", "--user")
    assert result.code == 2 and "--user is only for" in result.err


@pytest.mark.parametrize(
    ("files", "importer"),
    [
        ({"CLAUDE.md": "@MEMORY.md\n"}, "CLAUDE.md"),
        ({"AGENTS.md": "See @./MEMORY.md first\n"}, "AGENTS.md"),
        ({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@../MEMORY.md\n"}, "docs/a.md"),
        ({"CLAUDE.md": "Hello\n", "AGENTS.md": "@MEMORY.md\n"}, None),
        ({"CLAUDE.md": "`@MEMORY.md`\n<!--\n@MEMORY.md\n-->\n```\n@MEMORY.md\n```\n"}, None),
        ({"CLAUDE.md": "@CLAUDE.md @api/MEMORY.md\n", "GEMINI.md": "@MEMORY.md\n"}, None),
    ],
)
def test_a_raw_import_gets_a_warning(shop, files, importer):
    shop.commit(files)
    warnings = [n for n in shop.run("install", "claude").err.splitlines() if "as it is" in n]
    assert [warning.split()[0] for warning in warnings] == ([importer] if importer else [])


def test_at_a_terminal_the_import_can_be_taken_out(shop):
    shop.write("CLAUDE.md", "# Shop\r\n@MEMORY.md\r\nSee @MEMORY.md and @README.md\r\n")
    terminal = shop.terminal("install", "claude")
    terminal.expect_exact("Take the import of MEMORY.md out of CLAUDE.md?")
    terminal.send("y")
    terminal.expect_exact("Updated CLAUDE.md")
    terminal.wait()
    assert shop.read("CLAUDE.md") == "# Shop\r\nSee `memfile context` and @README.md\r\n"
