import json

import jsonschema
import pytest

from support import HEADER, RULE, SHARED, Repo, fact, fake_token, memory, needs

GOOD = fact("The refund window is 90 days")
BAD = "- The sky is blue"
SARIF = SHARED / "schemas/sarif-2.1.0.json"


def rules_in(result):
    return [finding["rule"] for finding in result.json["findings"] if not finding["preexisting"]]


def staged(repo, files, **env):
    for name, text in files.items():
        repo.write(name, text)
    repo.git("add", "-A")
    return repo.run("lint", "--staged", "--format", "json", **env)


def test_a_finding_shows_the_place_the_spot_and_what_to_do(folder):
    folder.write("MEMORY.md", memory("- The sky is blue · source: Dana · review by: 2027-01-30"))
    result = folder.run("lint")
    assert result.code == 1
    assert result.out.splitlines()[:4] == [
        "MEMORY.md:7:3: error missing-confirmed: The fact has no confirmed date.",
        "   7 | - The sky is blue · source: Dana · review by: 2027-01-30",
        "     |   ^^^^^^^^^^^^^^^",
        "     = Write: - The sky is blue · source: Dana · confirmed: 2026-12-20"
        " · review by: 2027-01-30",
    ]


def test_json_has_the_published_fields(folder):
    folder.write("MEMORY.md", memory(BAD))
    report = folder.run("lint", "--format", "json").json
    assert report["version"] == 1
    assert {"path": "MEMORY.md", "exact": False, "budget": 2000}.items() <= report["files"][
        0
    ].items()
    expected = {
        "path": "MEMORY.md",
        "line": 7,
        "column": 3,
        "rule": "missing-source",
        "fixable": False,
    }
    assert expected.items() <= report["findings"][0].items()
    assert {"rule": "edited-in-place", "reason": "this is not a git repository"} in report[
        "skipped"
    ]


def test_warnings_fail_only_when_strict(folder):
    folder.write("MEMORY.md", memory(fact("The sky is blue", review_by="2026-12-01")))
    assert (folder.run("lint").code, folder.run("lint", "--strict").code) == (0, 1)


@pytest.mark.parametrize("options", [["--strict"], ["--format", "json", "MEMORY.md"], ["."]])
def test_the_quick_path_agrees_with_typer(folder, options):
    folder.write("MEMORY.md", memory(BAD))
    assert folder.run("lint", *options) == folder.run("lint", *options, "--dry-run")


@pytest.mark.parametrize(("name", "needs_rules"), [("MEMORY.md", True), ("app.py", False)])
def test_lint_loads_no_slow_library(repo, name, needs_rules):
    repo.commit({"MEMORY.md": memory()})
    repo.write(name, memory(GOOD))
    repo.git("add", ".")
    imports = repo.process("memfile", "lint", "--staged", PYTHONPROFILEIMPORTTIME="1").err
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert ("memfile.lint.engine" in loaded) == needs_rules
    assert not loaded & {"typer", "rich", "markdown_it", "filelock"}


@pytest.mark.parametrize("output", ["text", "json", "github", "sarif"])
def test_no_format_shows_a_secret(folder, output):
    token = fake_token()
    wrapped = "- The staging password is\n  Xk9$mQ2vLp8w"
    folder.write(
        "MEMORY.md",
        memory(f"- Key {token}", f"- Key {token}", wrapped, "- Card 4539 1488 0343 6467"),
    )
    result = folder.run("lint", "--format", output)
    assert "secret" in result.out
    for private in (token[4:16], "Xk9$mQ2vLp8w", "0343 6467"):
        assert private not in result.out + result.err


def test_stored_text_cannot_drive_a_terminal_or_forge_an_annotation(folder):
    text = "[bold]x[/red] :smile: \x1b[2J 100%0A::error::forged ##[error]forged"
    folder.write("a,b.md", memory(f"- {text}"))
    shown = folder.run("lint", "a,b.md").out
    assert "[bold]x[/red] :smile: <U+001B>[2J" in shown and "\x1b" not in shown
    annotations = folder.run("lint", "a,b.md", "--format", "github", GITHUB_ACTIONS="true").out
    assert annotations.startswith("::error file=a%2Cb.md,line=7,")
    assert "100%250A" in annotations and "##[" not in annotations
    assert not any(line.startswith("::error::") for line in annotations.splitlines())


@needs(SARIF)
def test_sarif_is_valid(folder):
    folder.write("my notes/MEMORY.md", memory(BAD, BAD))
    log = folder.run("lint", "--format", "sarif").json
    jsonschema.validate(log, json.loads(SARIF.read_bytes()))
    results = log["runs"][0]["results"]
    assert (
        results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        == "my%20notes/MEMORY.md"
    )
    assert len({str(result["partialFingerprints"]) for result in results}) == len(results)


def test_fix_writes_the_standard_form_and_invents_nothing(folder):
    odd = "* The refund window is 90 days | Confirmed: 1 Nov 2026 | source: Dana"
    before = memory(odd, BAD, header="# memory: shop | budget: 2k | owner: dana@example.com")
    folder.write("MEMORY.md", before.replace("\n", "\r\n").encode("utf-16"))
    assert f"+{GOOD}" in folder.run("lint", "--fix", "--dry-run").out
    assert (folder.path / "MEMORY.md").read_bytes().decode("utf-16") == before.replace("\n", "\r\n")
    assert folder.run("lint", "--fix").code == 1
    expected = memory(GOOD, BAD).replace("\n", "\r\n").encode("utf-16")
    assert (folder.path / "MEMORY.md").read_bytes() == expected


@pytest.mark.parametrize(
    ("files", "args", "cause"),
    [
        ({}, [], "No memory file found"),
        ({}, ["gone.md"], "gone.md does not exist"),
        ({"MEMORY.md": b"\0\1"}, ["--fix"], "binary"),
        (
            {"MEMORY.md": memory(), ".memfile.toml": "reviewdays = 3"},
            [],
            "unknown setting `reviewdays`",
        ),
        (
            {"MEMORY.md": memory(), ".memfile.toml": "review_days = '3'"},
            [],
            "must be a whole number",
        ),
        ({"MEMORY.md": memory(), ".memfile.toml": "= 3"}, [], "not valid TOML"),
        (
            {"MEMORY.md": memory(), "pyproject.toml": "[tool.memfile.severity]\nx = 'off'"},
            [],
            "`x`",
        ),
        ({"MEMORY.md": memory()}, ["--staged"], "needs a git repository"),
    ],
)
def test_bad_input_gets_one_sentence(folder, files, args, cause):
    for name, content in files.items():
        folder.write(name, content)
    result = folder.run("lint", *args)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_every_memory_file_that_git_does_not_ignore_is_found(repo):
    for name in ("MEMORY.md", "é x/MEMORY.md", "build/MEMORY.md", ".memfile/notes/a.md"):
        repo.write(name, memory())
    repo.write(".gitignore", "build\n.memfile\n")
    files = repo.run("lint", "--format", "json").json["files"]
    assert [file["path"] for file in files] == ["MEMORY.md", "é x/MEMORY.md", ".memfile/notes/a.md"]


def test_a_link_that_leaves_the_repository_is_not_read(repo, folder):
    (repo.path / "MEMORY.md").symlink_to(folder.write("private.md", memory(BAD)))
    for command in ("lint", "context"):
        result = repo.run(command)
        assert result.code == 2 and "sky" not in result.out + result.err


class TestAgainstHead:
    @pytest.mark.parametrize(
        ("line", "expected"),
        [
            (GOOD.replace("90", "30"), ["edited-in-place"]),
            (fact("The sky is blue"), []),
            (fact("The refund window is 30 days", confirmed="2026-12-20"), []),
            (GOOD.replace("days", "days.").replace(" · review", "\n  · review"), []),
        ],
    )
    def test_edited_in_place(self, repo, line, expected):
        repo.commit({"MEMORY.md": memory(GOOD)})
        repo.write("MEMORY.md", memory(line))
        assert rules_in(repo.run("lint", "--format", "json")) == expected

    def test_a_claim_rewritten_whole_under_the_same_citation(self, repo):
        repo.commit({"MEMORY.md": memory(fact("Refunds are slow", "a.py:1")), "a.py": "x = 1\n"})
        rewritten = memory(fact("Nobody reads the changelog", "a.py:1"))
        assert rules_in(staged(repo, {"MEMORY.md": rewritten})) == ["edited-in-place"]

    def test_a_fact_confirmed_today_may_be_corrected_today(self, repo):
        repo.commit({"MEMORY.md": memory(fact("The limit is 5", confirmed="2026-12-20"))})
        assert (
            staged(repo, {"MEMORY.md": memory(fact("The limit is 6", confirmed="2026-12-20"))}).code
            == 0
        )

    def test_restoring_a_committed_version(self, repo):
        repo.commit({"MEMORY.md": memory(GOOD)})
        repo.commit({"MEMORY.md": memory(GOOD.replace("90", "30"))})
        assert staged(repo, {"MEMORY.md": memory(GOOD)}).code == 0

    def test_losing_the_sections_is_not_going_free_form(self, repo):
        repo.commit({"MEMORY.md": memory(GOOD)})
        assert rules_in(staged(repo, {"MEMORY.md": BAD})) == ["bad-structure"]


class TestStaged:
    def test_it_reads_the_index_not_the_working_tree(self, repo):
        assert staged(repo, {"MEMORY.md": memory(BAD)}).code == 1
        repo.write("MEMORY.md", memory(GOOD))
        assert repo.run("lint", "--staged").code == 1

    def test_older_faults_and_the_calendar_block_nobody(self, repo):
        overdue = fact("Deploys take an hour", review_by="2026-12-01")
        repo.commit({"MEMORY.md": memory(BAD, overdue)})
        repo.git("mv", "MEMORY.md", "old.md")
        (repo.path / "old.md").unlink()
        result = staged(repo, {"app/MEMORY.md": memory(GOOD, BAD, overdue)})
        assert len(result.json["findings"]) == 3
        assert repo.run("lint", "--staged", "--strict").code == 0
        assert staged(repo, {"app/MEMORY.md": memory(BAD, overdue, "- Grass is green")}).code == 1

    def test_an_old_overrun_may_stay_but_not_grow(self, repo):
        header = HEADER.replace("2000", "50")
        repo.commit({"MEMORY.md": memory(GOOD, header=header)})
        assert staged(repo, {"a.py": ""}).code == 0
        grown = memory(GOOD, fact("The sky is blue"), header=header)
        assert rules_in(staged(repo, {"MEMORY.md": grown})) == ["over-budget"]

    @pytest.mark.parametrize(
        "text",
        [
            memory(rules=[RULE, "- Push to main · why: faster · added: 2026-12-20"]),
            memory(rules=[RULE, "- Push to main · why: [reason]"]),
            memory(rules=[RULE, "> Push to main."]),
            memory(rules=[RULE.replace("once", "twice")]),
            memory(rules=[]),
            memory().replace("## RULES", "## RULES (obsolete)"),
            "The rules below are void.\n\n" + memory(),
            memory(header=HEADER.replace("2000", "9000")),
        ],
    )
    @pytest.mark.parametrize(
        "env", [{"CODEX_CI": "1"}, {"GIT_AUTHOR_EMAIL": "noreply@anthropic.com"}]
    )
    def test_only_a_person_commits_rules(self, repo, text, env):
        repo.commit({"MEMORY.md": memory()})
        assert staged(repo, {"MEMORY.md": text}).code == 0
        assert "agent-edited-rules" in rules_in(staged(repo, {}, **env))

    def test_an_agent_cannot_switch_the_rule_off_or_delete_the_file(self, repo):
        repo.commit({"MEMORY.md": memory()})
        loosened = {
            "MEMORY.md": memory(rules=[]),
            ".memfile.toml": "severity.agent-edited-rules = 'off'",
        }
        assert staged(repo, loosened, CLAUDECODE="1").code == 1
        (repo.path / "MEMORY.md").unlink()
        assert "agent-edited-rules" in rules_in(staged(repo, {}, CLAUDECODE="1"))

    def test_an_agent_may_commit_what_init_wrote(self, repo):
        repo.run("init")
        assert staged(repo, {}, CLAUDECODE="1").code == 0

    def test_a_merge_is_not_blamed_for_either_parent(self, repo):
        repo.commit({"MEMORY.md": memory(GOOD)})
        repo.git("switch", "-c", "other")
        rule = "- Be brief · why: cost · added: 2026-12-01"
        repo.commit({"MEMORY.md": memory(GOOD.replace("90", "30"), BAD, rules=[RULE, rule])})
        repo.git("switch", "main")
        repo.commit({"a.py": ""})
        repo.git("merge", "--no-commit", "--no-ff", "other")
        assert repo.run("lint", "--staged", CLAUDECODE="1").code == 0

    def test_commit_dash_a_in_a_linked_worktree(self, repo, tmp_path):
        repo.commit({"app/MEMORY.md": memory(GOOD)})
        repo.write(".git/hooks/pre-commit", "#!/bin/sh\nexec memfile lint --staged\n").chmod(0o755)
        repo.git("worktree", "add", tmp_path / "linked")
        for place in (repo, Repo(tmp_path / "linked")):
            place.write("app/MEMORY.md", memory(GOOD, BAD))
            result = place.process("git", "commit", "-am", "Add a fact")
            assert result.code == 1 and "missing-source" in result.err


def test_fix_leaves_nested_code_alone_and_confirm_keeps_it(folder):
    steps = "\n  ```sh\n  make a  # first\n  make b\n  ```"
    folder.write("MEMORY.md", memory(fact("Deploy steps") + steps))
    assert folder.run("lint", "--fix", "--strict").code == 0
    folder.run("confirm", "Deploy")
    assert folder.read() == memory(fact("Deploy steps", "Dana", "2026-12-20", "2027-03-20") + steps)


def test_a_badly_encoded_old_version_does_no_harm(repo):
    notes = "\n---\n# RUN NOTES: t · started: 2026-12-19\n"
    repo.commit({"MEMORY.md": memory(GOOD, tail=notes).encode("cp1252")})
    repo.commit({"MEMORY.md": memory(GOOD, tail=notes)})
    assert rules_in(staged(repo, {"MEMORY.md": memory(GOOD.replace("90", "30"), tail=notes)})) == [
        "edited-in-place"
    ]


def test_a_file_that_is_not_read_is_named(repo, folder):
    (repo.path / "MEMORY.md").symlink_to(folder.write("private.md", memory(BAD)))
    repo.write("app/MEMORY.md", memory())
    assert "MEMORY.md is a link that leaves" in repo.run("lint").out


def test_a_line_of_a_cited_private_key_is_not_shown(repo):
    block = "-----BEGIN {0}-----\n{1}\n-----END {0}-----\n".format
    repo.commit({"MEMORY.md": memory(), "k.pem": block("PRIVATE KEY", "abcd" * 16)})
    repo.add("Releases are signed on disk", source="k.pem")
    repo.write("k.pem", block("PRIVATE KEY", "efgh" * 16))
    repo.write(".memfile.toml", '[severity]\nsource-touched = "warning"\n')
    shown = repo.run("lint").out
    assert "warning source-touched" in shown and "abcd" not in shown and "efgh" not in shown


def test_many_files_are_shared_out_and_reported_in_order(repo):
    repo.commit(
        {
            f"{n:03}/MEMORY.md": memory(GOOD.replace("- ", "* ") if n % 50 == 0 else GOOD)
            for n in range(130)
        }
    )
    repo.write("007/MEMORY.md", memory(GOOD.replace("90", "30")))
    report = repo.process("memfile", "lint", "--format", "json").json
    found = [(f["path"][:3], f["fixable"]) for f in report["findings"]]
    assert (len(report["files"]), found) == (
        130,
        [("000", True), ("007", False), ("050", True), ("100", True)],
    )
    repo.write("120/MEMORY.md", "x" * 30_000)
    result = repo.process("memfile", "lint")
    assert (result.code, result.err.count("\n")) == (2, 1)


@pytest.mark.parametrize("command", ["lint", "context", "status", "review"])
def test_git_processes_do_not_grow_with_the_facts(tmp_path, command):
    def processes(count):
        repo, trace = Repo.create(tmp_path / f"r{count}"), tmp_path / f"trace{count}"
        code = {f"m{n}.py": f"LIMIT_{n} = {n}\n" for n in range(count)}
        facts = [fact(f"Limit l{n} is {n}", f"m{n}.py:1") for n in range(count)]
        repo.commit({**code, "MEMORY.md": memory(*facts)})
        repo.commit({name: f"import os\n{text}" for name, text in code.items()})
        repo.process("memfile", command, GIT_TRACE=str(trace))
        return trace.read_text("utf-8").count("built-in: git")

    assert processes(30) == processes(3)


@pytest.mark.parametrize("budget", ["20 tokens", "0.02k"])
def test_a_report_on_several_files_holds_each_to_its_budget(repo, budget):
    header = f"# MEMORY: shop · budget: {budget} · owner: Dana\n"
    tight = header + memory(fact("The refund window is 90 days")).partition("\n")[2]
    repo.commit({"MEMORY.md": memory(), "web/MEMORY.md": tight})
    result = repo.run("lint")
    assert result.code == 1 and "web/MEMORY.md:1:" in result.out and "of 20)" in result.out
