"""The plugin's files. tests/agents installs them in the real programs."""

import json
import runpy
import shutil

import pytest

from support import ROOT

MAKER = runpy.run_path(str(ROOT / "scripts/make_plugin.py"))
SHELLS = [("sh", "-c"), ("bash", "-c"), ("pwsh", "-NoProfile", "-NonInteractive", "-Command")]


@pytest.fixture(params=SHELLS, ids=lambda words: words[0])
def shell(request):
    program, *options = request.param
    if not shutil.which(program):
        pytest.skip(f"{program} is not available")
    return [shutil.which(program), *options]


def hooks_in(name):
    return json.loads((ROOT / "plugin/hooks" / name).read_text("utf-8"))["hooks"]


def test_the_committed_files_are_the_generated_ones():
    paths = [*(ROOT / "plugin").rglob("*.*"), *(ROOT / ".claude-plugin").iterdir()]
    found = {
        path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
        for path in paths
        if path.is_file()
    }
    assert found == MAKER["files"](), "run `make docs`"


@pytest.mark.parametrize(
    ("host", "names"), [("claude", ["hooks.json", "claude.json"]), ("gemini", ["hooks.json"])]
)
def test_a_host_gets_the_events_matchers_and_timeouts_that_install_writes(shop, host, names):
    shop.run("install", host)
    installed = json.loads(shop.read(f".{host}/settings.json"))["hooks"]
    plugin = {event: entries for name in names for event, entries in hooks_in(name).items()}
    assert "timeout" not in json.dumps(plugin["SessionStart"])  # seconds to one, not to the other
    del installed["SessionStart"]
    for event, [entry] in installed.items():
        entry["hooks"][0]["command"] = MAKER["RUN"]
        assert plugin[event] == [entry]


def test_with_memfile_the_hook_answers_and_the_notices_are_silent(shop, shell):
    start = {"hook_event_name": "SessionStart", "session_id": "a", "cwd": str(shop.path)}
    result = shop.process(*shell, MAKER["RUN"], stdin=json.dumps(start))
    assert "refund window" in result.json["hookSpecificOutput"]["additionalContext"]
    for notice in ("MESSAGE", "WARNING"):
        result = shop.process(*shell, MAKER[notice])
        assert (result.code, result.out, result.err) == (0, "", "")


def test_without_memfile_only_the_notices_speak(folder, shell):
    def run(name):
        return folder.process(*shell, MAKER[name], PATH=str(folder.path))

    assert vars(run("RUN")) == {"code": 0, "out": "", "err": ""}
    assert run("MESSAGE").json == {"systemMessage": MAKER["MISSING"]}
    warning = run("WARNING")
    assert (warning.code, warning.err.strip()) == (2, MAKER["MISSING"])
