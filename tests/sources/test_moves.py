"""Evidence that moved to another file, or was only touched, through the commands."""

import subprocess
import sys

import pytest

from memfile.project import Project
from memfile.sources import Drift
from support import memory

RETRY = "def retry(job):\n    for attempt in range(3):\n        job.run(attempt)\n"
REST = (
    "import os\n\n\ndef main():\n    return os.getcwd()\n\n\ndef helper():\n    return os.sep\n\n\n"
)
CLAIM = "A job gets 3 attempts"
LATER = {"MEMFILE_TODAY": "2027-06-01"}


def start(repo, source="app.py#retry", claim=CLAIM, **others):
    repo.commit({"app.py": REST + RETRY, "MEMORY.md": memory(), **others})
    assert repo.run("add", claim, "--source", source).code == 0
    repo.commit()


def findings(repo):
    return [
        (f["rule"], f["message"]) for f in repo.run("lint", "--format", "json").json["findings"]
    ]


def state(repo):
    return repo.run("status", "--format", "json").json["entries"][-1]["evidence"]


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize(
    ("source", "now"), [("app.py#retry", "lib/jobs.py#retry"), ("app.py:13", "lib/jobs.py:2")]
)
def test_a_definition_is_followed_to_another_file(repo, source, now, committed):
    start(repo, source)
    repo.write("app.py", REST + "from lib.jobs import retry\n")
    repo.write("lib/jobs.py", RETRY)
    if committed:
        repo.commit()
    assert (findings(repo), state(repo)) == ([], "unchanged")
    repo.run("lint", "--fix")
    assert f"source: {now} ·" in repo.read()
    assert (findings(repo), state(repo)) == ([], "unchanged")
    assert repo.run("review", "--base", "HEAD").code == 0


def test_a_definition_that_changed_on_the_way_keeps_its_doubt(repo):
    start(repo)
    repo.commit({"app.py": REST, "jobs.py": RETRY.replace("3", "5")})
    [(rule, message)] = findings(repo)
    assert rule == "source-changed"
    assert message.endswith("became `for attempt in range(5):` in jobs.py.")
    repo.run("lint", "--fix")
    assert "source: jobs.py#retry ·" in repo.read()
    assert findings(repo) == [(rule, message)]


def test_a_deleted_file_that_was_split(repo):
    start(repo)
    (repo.path / "app.py").unlink()
    repo.commit({"jobs.py": RETRY})
    assert findings(repo) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"other.py": RETRY}, {}),
        ({}, {"other.py": "def retry():\n    raise NotImplementedError\n"}),
    ],
    ids=["an older copy", "another function"],
)
def test_a_namesake_is_no_move(repo, before, after):
    start(repo, **before)
    repo.commit({"app.py": REST, **after})
    assert findings(repo) == [("source-missing", "app.py no longer defines `retry`.")]


def test_a_key_of_another_manifest_is_no_move(repo):
    manifest = '{"dependencies": {"zod": "3"}}\n'
    start(
        repo, "a/package.json#dependencies.zod", "Schemas use zod", **{"a/package.json": manifest}
    )
    repo.commit({"a/package.json": '{"name": "a"}\n', "b/package.json": manifest})
    assert [rule for rule, _ in findings(repo)] == ["source-missing"]


def test_a_fact_about_the_file_does_not_move(repo):
    start(repo, claim="Retries are implemented in app.py")
    repo.commit({"app.py": REST, "jobs.py": RETRY})
    assert [rule for rule, _ in findings(repo)] == ["source-missing"]


@pytest.fixture
def touched(repo):
    start(repo, "app.py:13-14")
    repo.commit({"app.py": "import sys\n" + REST + RETRY.replace("run(", "start(")})
    return repo


def test_lint_counts_touched_evidence_and_reports_it_when_asked(touched):
    result = touched.run("lint", "--strict")
    assert result.code == 0
    assert "Lines cited by 1 fact changed slightly" in result.out
    assert state(touched) == "touched"
    assert "check first" not in touched.run("context").out
    touched.write(".memfile.toml", '[severity]\nsource-touched = "error"\n')
    result = touched.run("lint")
    assert result.code == 1
    assert "+ job.start(attempt)" in result.out


def test_touched_evidence_is_never_renewed_unseen(touched):
    before = touched.read()
    touched.run("lint", "--fix")
    assert touched.read() == before
    result = touched.run("expire", "--renew-unchanged", **LATER)
    assert "review by: 2027-08" not in touched.read()
    assert "touched" in result.out


def test_confirming_touched_evidence_shows_the_edit_and_follows_its_lines(touched):
    result = touched.run("confirm", "attempts")
    assert "+ job.start(attempt)" in result.out + result.err
    assert "source: app.py:14-15 ·" in touched.read()
    assert state(touched) == "unchanged"


@pytest.mark.parametrize("differs", [False, True])
def test_a_grammar_is_loaded_only_when_a_cited_file_differs(repo, differs):
    repo.commit({"app.py": RETRY, "MEMORY.md": memory()})
    command = [sys.executable, "-X", "importtime", "-m", "memfile"]

    def imports(*args):
        return subprocess.run([*command, *args], cwd=repo.path, capture_output=True).stderr

    assert b"tree_sitter" not in imports("add", CLAIM, "--source", "app.py#retry")
    if differs:
        repo.write("app.py", REST + RETRY)
    assert (b"tree_sitter" in imports("lint")) == differs


def test_what_one_edit_did(repo):
    start(repo, "app.py:13")
    project = Project.find(repo.path)
    document = project.load("MEMORY.md")

    def after_edit(old, new):
        found = Drift(project).after_edit(
            document, document.facts[0], "app.py", old.encode(), new.encode()
        )
        return found and found.state

    good, bad = RETRY + REST, RETRY.replace("3", "5") + REST
    assert after_edit(REST + RETRY, good) is None
    assert after_edit(good, bad) == "changed"
    assert after_edit(bad, "X = 1\n" + bad) is None
    assert after_edit(bad, good) is None
