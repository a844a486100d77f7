"""The off arm cannot reach the memory, and everything else is equal."""

import json
import shlex
import tempfile

import pytest

from abilities import WINDOWS, needs_sh


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_arms_differ_in_the_memory_alone(lab, remembered):
    lab.project.commit({"docs/MEMORY.md": remembered, "CLAUDE.md": "@MEMORY.md", ".gitignore": "x"})
    lab.project.write(".memfile/notes/.gitignore", "*")
    private = [".memfile/notes/a.md", ".memfile/store/project/b.md", ".memfile/local/removed"]
    for name in private:
        lab.project.write(name, remembered)
    lab.project.write("app.py", "edited")
    lab.project.write("new [1].py", "untracked")
    lab.project.write("x", "ignored")

    off, on = lab.arms()

    assert off["files"].keys() == {"app.py", "new [1].py", "CLAUDE.md", ".gitignore"}
    assert off["files"]["app.py"] == "edited"
    assert off["files"].items() <= on["files"].items()
    assert on["files"].keys() >= {"MEMORY.md", "docs/MEMORY.md", *private}
    assert (off["status"], off["log"]) == (on["status"], on["log"]) == ("", "Prepare\nStart\n")
    assert off["env"].keys() == on["env"].keys()


def test_the_checkout_is_not_changed(lab):
    (lab.project.path / "back").symlink_to(lab.project.path / "app.py")
    before = contents(lab.project.path)
    agent = "echo x > back; git add -A; git -c core.hooksPath= commit -qm x; rm -f MEMORY.md"
    git_dir = str(lab.project.path / ".git")
    assert lab.run("--agent", agent, GIT_DIR=git_dir).code == 0
    assert [row.get("note") for row in lab.results()] == [None, None]
    assert contents(lab.project.path) == before


def test_variables_that_name_the_checkout_name_the_copy(lab):
    root = str(lab.project.path)
    for arm in lab.arms(CLAUDE_PROJECT_DIR=root, GEMINI_PROJECT_DIR=root, PWD=root):
        assert arm["env"]["CLAUDE_PROJECT_DIR"] == arm["env"]["GEMINI_PROJECT_DIR"] == arm["cwd"]
        assert root not in arm["env"].values()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".memfile.toml", 'store = "{}"'),
        (".memfile.toml", "# store = 'old'\nstore = '../outside/kb'"),
        ("pyproject.toml", '[tool.other]\nstore = "kept"\n[tool.memfile]\nstore = "{}"'),
    ],
)
def test_a_store_outside_is_copied_for_the_on_arm_only(lab, remembered, name, text):
    topic = lab.outside / "kb/project/refunds.md"
    topic.parent.mkdir(parents=True)
    topic.write_bytes(remembered.encode())
    lab.project.write(name, text.format(lab.outside / "kb"))
    (lab.project.path / "kb").symlink_to(lab.outside / "kb")

    off, on = lab.arms()

    assert "outside/kb" not in off["reachable"] + on["reachable"]
    assert ".memfile/store/project/refunds.md" in on["files"]
    assert off["files"][name] == on["files"][name]
    assert off["files"][name].count(".memfile/store") == 1


def test_files_and_a_store_named_in_the_settings_are_memory(lab, remembered):
    (lab.project.path / "MEMORY.md").unlink()
    settings = 'files = ["AGENTS.md", "private.md"]\nstore = "./kb/"'
    files = dict.fromkeys(["AGENTS.md", "private.md", "kb/project/a.md"], remembered)
    lab.project.commit(files | {".memfile.toml": settings, ".gitignore": "private.md"})
    _, on = lab.arms()
    assert on["files"].keys() >= files.keys()


@pytest.mark.parametrize("place", ["shop/docs/brain.md", "outside/brain.md"])
def test_links_do_not_lead_to_the_memory(lab, tmp_path, place):
    root, target = lab.project.path, tmp_path / place
    target.parent.mkdir(exist_ok=True)
    (root / "MEMORY.md").rename(target)
    (root / "MEMORY.md").symlink_to(target)
    (root / "CLAUDE.md").symlink_to("MEMORY.md")
    (root / "up").symlink_to("..")
    off, on = lab.arms()
    assert off["files"].keys() == {"app.py"}
    assert on["files"]["CLAUDE.md"] == on["files"]["MEMORY.md"]


def test_a_nested_repository_is_copied_without_its_history(lab):
    inner = lab.project.clone(lab.project.path / "vendor")
    inner.write("lib.py", "")
    off, _ = lab.arms()
    assert off["files"].keys() == {"app.py", "vendor/app.py", "vendor/lib.py"}


def test_it_works_outside_git(plain_lab):
    plain_lab.project.write(".claude/settings.json", "{}")
    off, _ = plain_lab.arms()
    assert off["files"].keys() == {".claude/settings.json"}


@needs_sh
def test_a_set_up_may_edit_memory_and_use_git(lab):
    setup = [
        "grep -q refund MEMORY.md",
        "mkdir docs; cp MEMORY.md docs",
        "echo 1 > one; git add -A; git commit -qm One",
        "echo 2 > two; git add two",
    ]
    lab.tasks({"setup": "\n".join(setup)})
    off, on = lab.arms()
    assert "docs/MEMORY.md" in on["files"]
    assert off["status"] == on["status"] == "A  two\n"
    assert off["log"] == on["log"] == "Prepare\nOne\nStart\n"


@pytest.mark.parametrize(
    ("setup", "cause"),
    [("git add -f MEMORY.md", "gave the memory to git"), ("git clean -fdx", "removed the memory")],
)
def test_a_set_up_that_spoils_the_comparison_is_an_error(lab, setup, cause):
    lab.tasks({"setup": setup})
    assert cause in lab.run().err
    assert [row["passed"] for row in lab.results()] == [None, None]


def test_memfile_itself_finds_no_memory_in_the_off_arm(lab):
    lab.tasks({"check": "memfile lint"})
    lab.run("--agent", "exit 0", CLAUDE_PROJECT_DIR=str(lab.project.path))
    assert {row["arm"]: row["passed"] for row in lab.results()} == {"off": False, "on": True}


@needs_sh
def test_earlier_logs_and_results_are_not_copied(lab):
    args = ("eval", "run", "tasks.toml", "--agent", f"cat MEMORY.md || {lab.agent}", "--runs")
    for out in [], ["--out", "here.jsonl"]:
        for runs in 1, 2:
            assert lab.project.run(*args, runs, *out).code == 0
    seen = [path.read_text("utf-8") for path in lab.sightings.iterdir()]
    assert len(seen) == 4
    assert not any("refund window is" in text or "here.jsonl" in text for text in seen)
    assert shlex.split(lab.project.git("status", "-s")) == ["??", "here.jsonl", "??", "tasks.toml"]


def test_no_memory_is_an_error(lab):
    (lab.project.path / "MEMORY.md").unlink()
    result = lab.run()
    assert result.code == 2
    assert "No memory file" in result.err


def test_a_temporary_folder_inside_the_project_is_refused(lab, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(lab.project.path))
    assert "TMPDIR" in lab.run().err


@needs_sh
def test_ignored_hooks_are_copied_and_load_the_memory_in_the_on_arm_alone(lab):
    lab.project.write(".gitignore", ".claude/\n")
    lab.project.run("install", "claude")
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    lab.agent = f"test -f .claude/settings.json && echo '{event}' | memfile hook claude > seen.txt"
    lab.tasks({"check": "grep FACTS seen.txt"})
    assert lab.run().code == 0
    assert {run["arm"]: run["passed"] for run in lab.results()} == {"off": False, "on": True}


def test_a_check_that_cannot_start_is_noted(lab):
    lab.tasks({"check": "no-such-checker"})
    lab.run()
    [note] = {run["note"] for run in lab.results()}
    assert note.removeprefix("the check exited with ") in (("1", "9009") if WINDOWS else ("127",))
