import os

import pytest
import yaml

from memfile.install import source
from memfile.project import Project
from support import CLAUDE, RULE, TOOLS, Repo, fact, memory, needs

URL = "https://example.com/memfile.git"
ACTIONLINT = TOOLS / "actionlint" / "bin" / "actionlint"
CHECK, EXPIRE = (f".github/workflows/{name}.yml" for name in ("memfile", "memfile-expire"))
# Stands in for GitHub: logs each call, and knows whether a pull request is open.
GH = '#!/bin/sh\nif [ "$2" = list ]; then echo "$OPEN"; else echo "$2" >> "$RUNNER_TEMP/log"; fi\n'


@pytest.fixture
def wired(shop):
    assert shop.run("install", "github", "--from", f"{URL}@v1").code == 0
    shop.commit()
    return shop


def steps(repo, workflow):
    (job,) = yaml.safe_load(repo.read(workflow))["jobs"].values()
    return {step["name"]: step for step in job["steps"] if "run" in step}


@needs(ACTIONLINT)
def test_the_workflows_pass_actionlint(wired):
    result = wired.process(ACTIONLINT)
    assert (result.code, result.out) == (0, "")


def test_no_expression_is_pasted_into_a_script(wired):
    scripts = [step["run"] for file in (CHECK, EXPIRE) for step in steps(wired, file).values()]
    assert scripts and not any("${{" in script for script in scripts)


def test_a_copy_with_no_url_asks_for_one(shop, monkeypatch):
    monkeypatch.setattr(source, "of_this_copy", lambda: None)
    result = shop.run("install", "github")
    assert result.code == 2 and "--from" in result.err
    assert shop.git("status", "--short") == ""


def test_the_code_owners_line_names_the_memorys_owner(shop):
    assert "/MEMORY.md dana@example.com" in shop.run("install", "github", "--from", URL).err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", "[project]\nname = 'shop'\n"),
        ("pyproject.toml", "[tool]\nmemfile = { review_days = 30 }\n"),
        ("pyproject.toml", "[tool.memfile.severity]\noverdue = 'off'\n"),
        (".memfile.toml", "[severity]\noverdue = 'off'\n"),
        (".memfile.toml", "[tool.memfile]\nreview_days = 30\n"),
    ],
)
def test_upstream_reviewed_joins_the_settings_in_force(shop, name, text):
    shop.write(name, text)
    before = Project.find(shop.path).settings
    shop.run("install", "github", "--from", URL)
    assert Project.find(shop.path).settings == before._replace(upstream_reviewed=True)
    notes = shop.run("install", "github", "--remove").err
    stays = "memfile = {" in text or "memfile.severity" in text
    assert (shop.read(name) != text, "still sets upstream_reviewed" in notes) == (stays, stays)


def test_a_teams_edits_outlast_an_update_and_a_removal(wired):
    wired.write(CHECK, edited := wired.read(CHECK).replace("ubuntu-latest", "self-hosted"))
    wired.run("install", "github", "--from", f"{URL}@v2")
    assert "left for you to delete" in wired.run("install", "github", "--remove").err
    assert wired.read(CHECK) == edited.replace("@v1", "@v2")


def test_the_pull_request_steps_pass_a_fact_and_stop_an_agents_rule(wired, tmp_path):
    runner = wired.clone(tmp_path / "runner")
    summary = tmp_path / "summary.md"

    def run(name):
        env = {"GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": str(summary)}
        return runner.process("bash", "-ec", steps(runner, CHECK)[name]["run"], **env).code

    runner.git("switch", "-q", "--detach")
    queue = fact("Jobs run on the default queue", "Lee")
    runner.commit({"MEMORY.md": memory(queue)}, f"Learn\n\n{CLAUDE}")
    assert (run("Lint"), run("Review")) == (0, 0)
    assert "default queue" in summary.read_text()
    loosened = memory(queue, rules=[RULE.replace("Ask before", "Feel free")])
    runner.commit({"MEMORY.md": loosened}, f"Loosen\n\n{CLAUDE}")
    assert run("Review") == 1


def test_the_weekly_step_keeps_one_pull_request(wired, folder, tmp_path_factory):
    folder.write("gh", GH).chmod(0o755)
    step = steps(wired, EXPIRE)["Keep one pull request up to date"]

    def run(today, open_request=""):
        runner = wired.clone(tmp_path_factory.mktemp("runner"))
        folder.write("log", "")
        env = step["env"] | {"RUNNER_TEMP": str(folder.path), "GITHUB_REF_NAME": "main"}
        env |= {"PATH": f"{folder.path}{os.pathsep}{os.environ['PATH']}", "OPEN": open_request}
        result = runner.process("bash", "-ec", step["run"], MEMFILE_TODAY=today, **env)
        assert result.code == 0, result.err
        return folder.read("log").split()

    assert run("2026-12-20") == []
    assert run("2027-03-01") == ["create"]
    assert "refund window" in folder.read("body.md")
    assert run("2027-03-08", "7") == ["edit"]
    assert wired.git("rev-list", "--count", "main..memfile/expire") == "1"
    assert "refund window" not in wired.git("show", "memfile/expire:MEMORY.md")
    assert run("2026-12-20", "7") == ["close"]

    wired.git("worktree", "add", "-q", folder.path / "review", "memfile/expire")
    theirs = Repo(folder.path / "review").commit(message="Still true")
    assert run("2027-03-15", "7") == []
    assert wired.git("rev-parse", "memfile/expire") == theirs
