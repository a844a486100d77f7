import pytest

from memfile.install import source
from support import Folder, fake_token


def test_it_lints_clean_and_is_small(repo):
    repo.git("remote", "add", "origin", "git@example.com:acme/store.git")
    result = Folder(repo.path / "src").run("init")
    assert "memfile install claude" in result.out
    assert repo.read().startswith(
        "# MEMORY: store · budget: 2000 tokens · owner: dana@example.com\n"
    )
    report = repo.run("lint", "--strict", "--format", "json")
    assert (report.code, report.json["findings"]) == (0, [])
    assert report.json["files"][0]["tokens"] < 250


def test_options_work_outside_git(folder):
    assert (
        folder.run("init", "--budget", "900", "--owner", "Kim Lee <kim.lee@example.com>").code == 0
    )
    assert "budget: 900 tokens · owner: Kim Lee <kim.lee@example.com>" in folder.read()
    assert folder.run("lint", "--strict").code == 0


def test_it_never_overwrites(repo):
    repo.write("MEMORY.md", "mine")
    result = repo.run("init")
    assert (result.code, repo.read()) == (1, "mine")
    assert "already exists" in result.err


@pytest.mark.parametrize(
    "options", [["--dry-run"], ["--budget", "10"], ["--owner", " "], ["--owner", "a · budget: 9"]]
)
def test_a_dry_run_or_a_bad_option_writes_nothing(repo, options):
    assert repo.run("init", *options).code == (0 if "--dry-run" in options else 2)
    assert not (repo.path / "MEMORY.md").exists()


def test_at_a_terminal_it_offers_the_installs_that_fit(repo):
    child = repo.terminal("init")
    child.expect_exact("memfile install git`?")
    child.send("y")
    child.expect_exact("memfile install agents-md`?")
    child.send("n")
    child.expect_exact("Next:")
    child.read()
    assert child.wait() == 0
    assert (repo.path / ".git/hooks/pre-commit").exists()
    assert not (repo.path / "AGENTS.md").exists()


def test_a_remotes_credentials_are_not_a_title(repo):
    repo.git("remote", "add", "origin", "https://user:hunter2@example.com/")
    repo.run("init")
    assert repo.read().startswith("# MEMORY: shop ·")


def test_it_explains_each_install_and_asks_for_the_url(repo):
    (repo.path / ".github").mkdir()
    child = repo.terminal("init", columns=80)
    for explanation, key in (("on each commit", "n"), ("two workflows", "y")):
        child.expect_exact(explanation)
        child.expect_exact("[q]")
        child.send(key)
    if not source.of_this_copy():
        for url in ("nonsense", "https://example.com/memfile.git@v1"):
            child.expect_exact("Git URL")
            child.sendline(url)
    child.expect_exact("[q]")
    child.send("q")
    child.read()
    assert child.wait() == 0
    assert 'MEMFILE_SOURCE: "git+https://' in repo.read(".github/workflows/memfile.yml")


def test_instruction_files_stay_checked_beside_the_new_memory(repo):
    repo.write("AGENTS.md", "- Never push to main\n")
    assert 'add `budgets."AGENTS.md" = 300`' in repo.run("init", "--budget", "300").out
    assert not (repo.path / ".memfile.toml").exists()
    checked = repo.run("lint", "--format", "json").json["files"]
    assert {file["path"] for file in checked} == {"MEMORY.md", "AGENTS.md"}


def test_it_suggests_importing_the_file_that_holds_the_instructions(repo):
    scoped = "---\npaths: ['src/**']\n---\n" + "- Keep the handlers thin\n" * 20
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "- Never push to main without a review\n"}
    repo.commit({**files, ".claude/rules/code.md": scoped})
    child = repo.terminal("init")
    child.expect_exact("[q]")
    child.send("q")
    child.expect_exact("And AGENTS.md?")
    child.expect_exact("[q]")
    child.send("s")
    assert "memfile import AGENTS.md --dry-run" in child.read()


def test_it_says_what_it_found_and_offers_to_import_it(repo):
    repo.commit({"AGENTS.md": "- Never push to main\n"})
    child = repo.terminal("init")
    child.expect(r"AGENTS\.md.*\d+ tokens")
    child.expect_exact("memfile install git`?")
    child.send("q")
    for question, key in (("And AGENTS.md?", "l"), ("And AGENTS.md?", "i"), ("Do this?", "y")):
        child.expect_exact(question)
        child.expect_exact("[q]")
        child.send(key)
    child.read()
    assert child.wait() == 0
    assert "- Never push to main · why: imported from AGENTS.md:1" in repo.read()
    assert repo.read("AGENTS.md") == "- Never push to main\n"  # nothing loads the memory yet


@pytest.mark.parametrize("words", [["add", "the", "{}"], ["{}"], ["lint", "--format", "{}"]])
def test_a_usage_error_does_not_repeat_a_secret(repo, words):
    result = repo.run(*(word.format(fake_token()) for word in words))
    assert result.code == 2 and "--help" in result.err and fake_token() not in result.err
