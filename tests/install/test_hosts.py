import json
import random
import tomllib

import pytest

from memfile.install import jsonc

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
    ],
)
def test_settings_keep_their_values_and_come_back_byte_for_byte(shop, text):
    shop.write(SETTINGS, text)
    assert shop.run("install", "claude").code == 0
    before, after = jsonc.load(text, ""), jsonc.load(shop.read(SETTINGS), "")
    assert after["hooks"]["Stop"][:-1] == before.get("hooks", {}).get("Stop", [])
    assert after | {"hooks": None} == before | {"hooks": None}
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
        assert jsonc.load(jsonc.append(text, ("a",), 4), "") == {"a": [1, 2, 3, 4]}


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
