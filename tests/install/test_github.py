import os
import re
from datetime import date, timedelta

import pytest
import yaml

from memfile.install import source
from memfile.project import Project
from support import CLAUDE, RULE, TODAY, TOOLS, Repo, fact, memory, needs

URL = "https://example.com/memfile.git"
ACTIONLINT = TOOLS / "actionlint" / "bin" / "actionlint"
CHECK, EXPIRE = (f".github/workflows/{name}.yml" for name in ("memfile", "memfile-expire"))
PROTECTED = 'protected = ["docs/release.md#Steps"]\n'
# Stands in for GitHub: logs each call, and knows whether a pull request is open.
GH = '#!/bin/sh\nif [ "$2" = list ]; then echo "$OPEN"; else echo "$@" >> "$RUNNER_TEMP/log"; fi\n'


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


def test_the_code_owners_lines_cover_files_that_do_not_exist_yet(shop):
    shop.write(".memfile.toml", 'files = ["**/MEMORY.md", "team notes/*.md"]\n' + PROTECTED)
    shop.write("CLAUDE.md", "@docs/style.md\n")
    shop.write("docs/style.md", "Use tabs.\n")
    notes = shop.run("install", "github", "--from", URL).err.splitlines()
    owned = [
        line.strip().rpartition(" ")[0] for line in notes if line.endswith(" dana@example.com")
    ]
    shop.write(".gitignore", "\n".join(owned))  # CODEOWNERS takes the same patterns
    covered = [
        *("MEMORY.md", "api/MEMORY.md", "team notes/a.md", ".memfile/store/project/a.md"),
        *("CLAUDE.md", "web/AGENTS.md", "web/.claude/CLAUDE.md", ".cursor/rules/a/b.mdc"),
        *("docs/style.md", "docs/release.md"),
        *(".memfile.toml", CHECK, ".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    ]
    matched = shop.git("check-ignore", "--no-index", *covered, "README.md", "src/a.py")
    assert matched.splitlines() == covered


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
    assert "default queue" in summary.read_text("utf-8")
    loosened = memory(queue, rules=[RULE.replace("Ask before", "Feel free")])
    runner.commit({"MEMORY.md": loosened}, f"Loosen\n\n{CLAUDE}")
    assert run("Review") == 1


def test_the_review_step_works_in_a_merge_queue(wired):
    assert "merge_group" in yaml.safe_load(wired.read(CHECK))[True]  # YAML reads `on` as true
    script = steps(wired, CHECK)["Review"]["run"]
    env = {"GITHUB_BASE_REF": "", "QUEUE_BASE": wired.git("rev-parse", "HEAD")}
    wired.git("switch", "-qc", "gh-readonly-queue/main/pr-1")
    assert wired.process("bash", "-ec", script, **env).code == 0
    wired.edit("Ask before", "Feel free")
    wired.commit(message=f"Loosen\n\n{CLAUDE}")
    assert wired.process("bash", "-ec", script, **env).code == 1


def test_a_workflow_that_is_not_this_releases_is_named_with_the_way_to_get_that(wired):
    current = wired.read(CHECK)
    wired.edit("  merge_group:\n", "", CHECK)
    assert f"{CHECK} differs" in wired.run("install", "github").err
    (wired.path / CHECK).unlink()
    assert "differs" not in wired.run("install", "github", "--from", f"{URL}@v1").err
    assert wired.read(CHECK) == current


def test_the_weekly_pull_request_cannot_act_on_the_forge(wired):
    texts = ["Fixes #12 for @dana", "Closes `#13` for `@lee`", "Resolves GH-14 and `GH-15`"]
    texts += ["Run `[skip ci]` at https://example.com/issues/16", "Fixes `o/r#17`"]
    wired.commit({"MEMORY.md": memory(*(fact(text, "`@kim` in #18") for text in texts))})
    script = steps(wired, EXPIRE)["Keep one pull request up to date"]["run"]
    command = re.search(r"^ *memfile (expire [\w -]+)", script, re.MULTILINE)[1].split()
    body = wired.run(*command, MEMFILE_TODAY="2027-03-01").out
    assert "Fixes" in body and "Resolves" in body
    # A squash merge can make the body a commit message, where a code span is no protection.
    for text in (body, wired.git("log", "-1", "--format=%B")):
        assert not re.search(r"(?i)#\d|GH-\d|(?<!\w)@\w|://|\[skip ci\]", text), text


def test_the_weekly_step_keeps_one_pull_request(wired, folder, tmp_path_factory):
    folder.write("gh", GH).chmod(0o755)
    step = steps(wired, EXPIRE)["Keep one pull request up to date"]

    def run(today, open_request=""):
        runner = wired.clone(tmp_path_factory.mktemp("runner"))
        folder.write("log", "")
        env = step["env"] | {"RUNNER_TEMP": str(folder.path), "GITHUB_REF_NAME": "other"}
        env |= {"PATH": f"{folder.path}{os.pathsep}{os.environ['PATH']}", "OPEN": open_request}
        result = runner.process("bash", "-ec", step["run"], MEMFILE_TODAY=today, **env)
        assert result.code == 0, result.err
        return [call.split()[1] for call in folder.read("log").splitlines()]

    assert run("2026-12-20") == []
    assert run("2027-03-01") == ["create"]
    assert "--base main" in folder.read("log")
    assert "refund window" in folder.read("body.md")
    assert run("2027-03-08", "7") == ["edit"]
    assert wired.git("rev-list", "--count", "main..memfile/expire") == "1"
    assert "refund window" not in wired.git("show", "memfile/expire:MEMORY.md")
    assert run("2026-12-20", "7") == ["close"]

    wired.git("worktree", "add", "-q", folder.path / "review", "memfile/expire")
    theirs = Repo(folder.path / "review").commit(message="Still true")
    assert run("2027-03-15", "7") == []
    assert wired.git("rev-parse", "memfile/expire") == theirs


def test_in_30_weeks_of_the_job_no_fact_with_standing_evidence_is_withheld(wired, monkeypatch):
    """The job's own command runs each week, and each pull request waits for two."""
    start = date.fromisoformat(TODAY)
    wired.commit({"MEMORY.md": memory(), **{f"w{n}.py": f"LIMIT = {n + 10}\n" for n in range(8)}})
    standing = [f"Worker w{n} takes {n + 10} jobs" for n in range(7)]
    for n, text in enumerate([*standing, "Worker w7 takes 17 jobs"]):
        day = str(start - timedelta(8 * n))  # so that one falls due on each day of the week
        assert wired.add(text, "--keep-both", source=f"w{n}.py:1", MEMFILE_TODAY=day)["id"]
    wired.commit({"w7.py": "LIMIT = 99\n"})

    script = steps(wired, EXPIRE)["Keep one pull request up to date"]["run"]
    command = re.search(r"^ *memfile (expire [\w -]+)", script, re.MULTILINE)[1].split()
    opened_in, merges = None, 0
    for week in range(30):
        monkeypatch.setenv("MEMFILE_TODAY", str(start + timedelta(weeks=week)))
        served = wired.run("context").out  # just before a merge, which is the worst moment
        assert all(text in served for text in standing), f"week {week}"
        if opened_in == week - 2:
            wired.git("merge", "-q", "--ff-only", "memfile/expire")
            opened_in, merges = None, merges + 1

        wired.git("switch", "-qC", "memfile/expire")
        assert wired.run(*command).code == 0
        wired.git("switch", "-q", "main")
        if opened_in is None and wired.git("rev-list", "main..memfile/expire"):
            opened_in = week
    assert merges >= 6
    assert "takes 17 jobs" not in wired.read()
