"""Repositories that the releases built, opened with the present code."""

import io
import json
import subprocess
import sys
import tarfile

import pytest

import memfile
from abilities import WINDOWS
from support import BY_CLAUDE, ROOT, RULE, Repo, memory

RELEASES = {
    "0.1.0": "05151ec28de1f058cafe75cba8cade05c29a6623",
    "0.2.0": "83138eaa2e62442841852cad5a70b80f020e5e80",
}
GUIDE = "# Guide\n\n- Use tabs\n- Never push to main\n"


@pytest.fixture(scope="module", params=RELEASES)
def version(request):
    return request.param


@pytest.fixture(scope="module")
def release_folder(version, tmp_path_factory):
    if WINDOWS and version == "0.2.0":
        pytest.skip("this release does not run on Windows")
    archive = subprocess.run(
        ["git", "-C", ROOT, "archive", RELEASES[version], "memfile", "templates"],
        capture_output=True,
    )
    if archive.returncode:
        pytest.skip("the released commit is not in this clone")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.fixture
def released(release_folder, repo):
    """Runs the release's `memfile` in the repository."""

    def run(*args, code=0):
        result = repo.process(
            sys.executable, "-m", "memfile", *args, PYTHONPATH=str(release_folder)
        )
        assert result.code == code, result.out + result.err
        return result

    return run


def is_part_of(old, new):
    """Whether JSON has all that it had. It may have more fields."""
    if isinstance(old, dict):
        return all(key in new and is_part_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


def build(repo: Repo, released):
    repo.commit({"billing.py": "REFUND_DAYS = 90\n", "AGENTS.md": GUIDE})
    released("init")
    for target in ("git", "claude"):
        released("install", target)
    repo.edit("\n\n## FACTS", f"\n{RULE}\n\n## FACTS")
    released("add", "The refund window is 90 days", "--source", "billing.py:1")
    released("add", "Logs are kept a week", "--source", "Dana", "--topic", "ops")
    released("add", "diet: vegan", "--source", "user", "--owner", "Ann Lee")
    released("add", "Deploys take an hour", "--source", "Dana")
    released("forget", "Deploys")
    released("notes", "start", "fix checkout")
    repo.commit()
    approve_all(released, released("review", "--format", "json", code=1))

    repo.edit("\n\n## PROPOSED", "\n### Sky\n\n## PROPOSED")
    repo.commit()
    released("add", "The sky is blue", "--source", "Dana")
    repo.edit("once", "twice")
    released("propose", "Pin the SDK", "--observed-in", "a task")
    repo.commit(message=BY_CLAUDE)
    released("review", "--approve", "The sky is blue", "--approve", "### Sky", code=1)


def test_what_was_stored_opens_whole_and_programs_get_the_same_answers(repo, released, version):
    build(repo, released)
    for *command, code in (
        ("review", 1),
        ("lint", 0),
        ("expire", "--check", 0),
        ("restore", 0),
        ("history", "migration", 0),
        ("search", "logs", 0),
        ("search", "diet", "--owner", "Ann Lee", 0),
        ("notes", "list", 0),
    ):
        before = released(*command, "--format", "json", code=code).json
        after = repo.run(*command, "--format", "json")
        before.pop("skipped", None)
        if command == ["review"] and version == "0.1.0":  # AGENTS.md is covered now
            (whole,) = [c for c in after.json["changes"] if c["path"] == "AGENTS.md"]
            before["changes"].insert(1, whole)
        if command == ["lint"] and version == "0.1.0":
            before["files"].append({"path": "AGENTS.md"})
        assert after.code == code and is_part_of(before, after.json), (command, before, after.json)
    memory_only = repo.review("--file", "MEMORY.md")
    assert memory_only == ["violation replaced", "approved policy", "approved added", "ok added"]
    assert repo.run("restore", "Deploys").code == 0

    repo.write("billing.py", "REFUND_DAYS = 30\n")
    (finding,) = repo.run("lint", "--format", "json").json["findings"]
    assert finding["rule"] == "source-changed"


def test_the_hooks_that_it_installed_run_the_present_code(repo, released):
    released("init")
    for target in ("git", "claude"):
        released("install", target)
    repo.commit()
    repo.edit("\n\n## FACTS", f"\n{RULE}\n\n## FACTS")
    refused = repo.process("git", "commit", "-am", "Add a rule", AI_AGENT="1")
    assert refused.code == 1 and "agent-edited-rules" in refused.err

    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    request = {"hook_event_name": "SessionStart", "cwd": str(repo.path), "session_id": "s"}
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    assert "migration" in repo.process("sh", "-c", command, stdin=json.dumps(request)).out


@pytest.mark.parametrize("name", ["AGENTS.md", "MEMORY.md"])
@pytest.mark.parametrize("version", ["0.1.0"], indirect=True)
def test_an_approval_of_a_whole_ordinary_file_counts_for_each_entry(repo, released, name):
    settings = {".memfile.toml": 'files = ["AGENTS.md"]'} if name == "AGENTS.md" else {}
    repo.commit({name: GUIDE, "CLAUDE.md": "Hello.\n", **settings})
    waiting = released("review", "--format", "json", code=1).json["changes"]
    released("review", *(word for change in waiting for word in ("--approve", change["id"])))
    mark = repo.git("rev-parse", "HEAD")
    assert repo.run("review", "--format", "json").json["base"] == mark

    repo.git("switch", "-c", "work")
    repo.commit({name: GUIDE.replace("tabs", "tabs only") + "- Sign each tag\n"}, BY_CLAUDE)
    released("review", "--approve", "Sign")
    assert repo.review() == ["approved replaced", "approved added"]
    repo.commit({name: repo.read(name) + "- Skip the tests\n"}, BY_CLAUDE)
    assert repo.review() == ["violation added", "approved replaced", "approved added"]


def test_the_api_opens_a_nested_memory_with_its_own_store(repo, release_folder):
    script = (
        "import memfile; memfile.Memory.create('u1', maintainer='Dana');"
        "ann = memfile.Memory('u1', owner='ann'); ann.add('diet: vegan', 'user');"
        "ann.add('drink: tea', 'user'); ann.forget('drink')"
    )
    assert repo.process(sys.executable, "-c", script, PYTHONPATH=str(release_folder)).code == 0
    ann = memfile.Memory(repo.path / "u1", owner="ann")
    assert [match.text for match in ann.search("diet")] == ["diet: vegan"]
    ann.forget("drink", purge=True)
    assert "tea" not in repo.read("u1/.memfile/local/removed.jsonl")


def outstanding(report):
    return [c for c in report.json["changes"] if c["status"] in ("pending", "violation")]


def approve_all(run, report):
    return run("review", *(word for c in outstanding(report) for word in ("--approve", c["id"])))


@pytest.mark.parametrize("settings", ["", "instructions = true", 'protected = ["docs/*.md"]'])
def test_a_mark_stays_valid_and_vouches_only_for_what_it_covered(repo, released, version, settings):
    if settings and version == "0.1.0":
        pytest.skip("that release had no such setting")
    newly = {"examples/AGENTS.md", "package.json", "TEAM.md"}
    gemini = json.dumps({"context": {"fileName": ["TEAM.md"]}})
    repo.commit(dict.fromkeys([*newly, "docs/style.md"], GUIDE) | {"MEMORY.md": memory()})
    (repo.path / "GEMINI.md").symlink_to("CLAUDE.md")
    files = {"CLAUDE.md": "@package.json\n", ".gemini/settings.json": gemini}
    repo.commit(files | {".memfile.toml": settings})
    approve_all(released, released("review", "--format", "json", code=1))
    mark = repo.git("rev-parse", "HEAD")

    report = repo.run("review", "--format", "json")
    assert report.json["base"] == mark
    if "instructions" not in settings:
        newly.add("CLAUDE.md")
    assert {change["path"] for change in outstanding(report)} == newly
    assert approve_all(repo.run, report).code == 0
    assert repo.run("review", "--format", "json").json["base"] == repo.git("rev-parse", "HEAD")
