"""A committed line is judged against the repository as it was when the line was written."""

import json

import pytest

from support import fact, memory

RULES = ("dead-reference", "stale-value")
BODY = "".join(f"line {number}\n" for number in range(20))


def package(**fields):
    return json.dumps({"name": "shop", "version": "1.4.0"} | fields, indent=2)


def change(repo, files, commit=True):
    """Write files, and delete those whose content is None."""
    for name, content in files.items():
        if content is None:
            repo.git("rm", "-rq", name)
        else:
            repo.write(name, content)
    return repo.commit()[:7] if commit else None


def lint(repo, *options, name="CLAUDE.md"):
    report = repo.run("lint", name, "--format", "json", *options).json
    return [finding for finding in report["findings"] if finding["rule"] in RULES]


def messages(repo, *options, **keywords):
    return [finding["message"] for finding in lint(repo, *options, **keywords)]


def skipped(repo):
    report = repo.run("lint", "CLAUDE.md", "--format", "json").json
    return [item["reason"] for item in report["skipped"] if item["rule"] in RULES]


CLI = 'parser.add_argument("--dry-run")\nsub.add_parser("mount")\n'
PYPROJECT = """[project]
name = "shop"
requires-python = ">=3.11"
dependencies = ["httpx>=0.27", "tenacity"]
[project.scripts]
shop = "shop.cli:main"
shop-admin = "shop.admin:main"
[tool.ruff]
line-length = 88
"""
BEFORE = {
    "docs/setup.md": "# Linux",
    "docs/index.md": "index",
    "src/api/routes.py": "routes",
    "src/api/auth.py": "auth",
    "src/jobs/nightly.py": "nightly",
    "shop/__init__.py": "",
    "shop/core.py": "def load_cart():\n    pass\nMAX_RETRIES = 3\nMODE_NAME = 'fast'\n",
    "shop/cli.py": CLI,
    "shop/env.py": 'os.environ["SHOP_TOKEN"]\n',
    "config.yml": "port: 8080\n",
    "seed.py": BODY,
    "Makefile": "ship:\ntest:\n",
    "pyproject.toml": PYPROJECT,
    "package.json": package(scripts={"e2e": "x"}, devDependencies={"jest": "1", "react": "^18.2"}),
}
AFTER = {
    "docs/setup.md": None,
    "src/api/auth.py": None,
    "src/jobs": None,
    "shop/core.py": "# load_cart was here\nlog('load_cart failed')\nMAX_RETRIES = 5\n"
    "MODE_NAME = 'safe'\n",
    "tests/test_old.py": "load_cart()\n",
    "shop/cli.py": "",
    "shop/env.py": "",
    "config.yml": "port: 9090\n",
    "seed.py": None,
    "scripts/seed.py": BODY,
    "Makefile": "test:\n",
    "pyproject.toml": PYPROJECT.replace("3.11", "3.13")
    .replace(', "tenacity"', "")
    .replace("88", "100")
    .replace('shop-admin = "shop.admin:main"\n', ""),
    "package.json": package(version="2.0.0", devDependencies={"react": "^19.0"}),
}
STALE = {
    "See [the guide](docs/setup.md#linux).": "docs/setup.md was deleted",
    "Jobs match `src/jobs/**/*.py`.": "src/jobs was deleted",
    "```\nshop-repo/\n└── src/\n  └── api/\n    ├── routes.py\n    └── auth.py  # x\n```": (
        "src/api/auth.py was deleted"
    ),
    "Call `load_cart()` first.": "`load_cart` was removed from shop/core.py",
    "Set `SHOP_TOKEN`.": "`SHOP_TOKEN` was removed from shop/env.py",
    "Then `shop mount`.": "The command `mount` of `shop` was removed from shop/cli.py",
    "Users are in `shop-admin`.": "The program `shop-admin` was removed from pyproject.toml",
    "Release with `make ship`.": "The target `ship` was removed from Makefile",
    "Check with `npm run e2e`.": "The script `e2e` was removed from package.json",
    "Tests run on Jest.": "The dependency `jest` was removed from package.json",
    "Retry with `tenacity`.": "The dependency `tenacity` was removed from pyproject.toml",
    "It needs Python 3.11+.": "The line says 3.11, but pyproject.toml has python >=3.13",
    "The UI is React 18.": "The line says 18, but package.json has react ^19.0",
    "Current version: v1.4.0": "The line says 1.4.0, but package.json has the version 2.0.0",
    "Fill it with `python seed.py`.": "seed.py was renamed to scripts/seed.py",
    "Line length: 88": "The line says 88, but pyproject.toml sets `line-length` to 100",
    "`MAX_RETRIES` is 3.": "The line says 3, but shop/core.py sets `MAX_RETRIES` to 5",
    "`MODE_NAME` (default: `fast`)": (
        "The line says fast, but shop/core.py sets `MODE_NAME` to safe"
    ),
    "`config.yml` has the port, 8080.": "The line says 8080, but config.yml sets `port` to 9090",
}
QUIET = """
- Name a module `src/api/thing.py`, and a function `make_thing()`.
- `MAX_RETRIES` is 7, the port is 1234, and it needs Python 2.7.
- Name files as in the others, e.g. `auth.py`.
- `src/api/auth.py` was removed.
- We no longer have `docs/setup.md`.
- `docs/setup.md` wurde entfernt.
- `docs/setup.md` a été supprimé.
- `docs/setup.md` は削除された。
- `docs/setup.md` 已删除。
- Never use Jest.
- Read `docs/setup.md` if it exists.
- Carts exist since v1.4.0. It works with React 18+.
- Use `git push --dry-run`.
- 예: `auth.py`
- 例：`auth.py`

```sh
git commit -m "Release v1.4.0"
```

- 2026-03-01: the notes
  - are in `docs/setup.md`
- Added `src/api/auth.py`.
- `seed.py`, `routes.py`, `api/routes.py`, `make test` and `httpx` are still there.

```python
# Bad: it loads twice
load_cart()
```

## Changelog

- Jobs are in `src/jobs/`.
"""


def test_each_kind_of_claim_with_the_commit_that_made_it_false(repo):
    repo.commit(BEFORE | {"CLAUDE.md": "\n\n".join(STALE) + "\n"})
    assert messages(repo) == []
    repo.commit({"README.md": "before"})
    culprit = change(repo, AFTER)
    repo.commit({"README.md": "after"})
    found = lint(repo, "--all")
    expected = [
        f"{message}; it changed" if "line says" in message else message
        for message in STALE.values()
    ]
    assert [f["message"] for f in found] == [f"{text} in commit {culprit}." for text in expected]
    assert [f["rule"] for f in found] == [RULES["line says" in text] for text in expected]


def test_examples_history_and_lines_that_say_so_are_quiet(repo):
    repo.commit(BEFORE | {"CLAUDE.md": QUIET})
    change(repo, AFTER)
    assert (messages(repo), skipped(repo)) == ([], [])


def test_a_task_that_is_now_defined_elsewhere(repo):
    tasks = {"mise.toml": "[tasks.build]\n", "Taskfile.yml": "tasks:\n  lint:\n", "Makefile": "a:"}
    repo.commit(tasks | {"CLAUDE.md": "`mise run build`, `task lint`, `make a`\n"})
    moved = {"mise-tasks/build.sh": "", "Taskfile.yml": "includes:\n", "a.mk": "a:"}
    repo.commit(moved | {"mise.toml": "", "Makefile": "include a.mk\n"})
    assert messages(repo) == []


def test_a_tool_that_needs_no_manifest_and_an_archived_file(repo):
    archived = {"archive/CLAUDE.md": "`a.py`\n", "a.py": ""}
    manifest = package(devDependencies={"jest": "1"})
    repo.commit(archived | {"package.json": manifest, "CLAUDE.md": "Jest: `npx jest`\n"})
    change(repo, {"package.json": package(), "a.py": None})
    assert messages(repo) == messages(repo, name="archive/CLAUDE.md") == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Put helpers in `util.go` or `helpers.go`.", 0),
        ("Put helpers in helpers.go or util.go.", 0),
        ("Read `helpers.go` or ask.", 1),
        ("Read `pkg/helpers.go` or `pkg/util.go`.", 1),
        ("## Go 1.22 Migration Completed\n\nIt touched `helpers.go`.", 0),
        ("## Cleanup (done)\n\nIt touched `helpers.go`.", 0),
        ("## When a task is completed\n\nCheck `helpers.go`.", 1),
    ],
)
def test_a_choice_of_names_and_finished_work(repo, text, count):
    repo.commit({"pkg/helpers.go": BODY, "CLAUDE.md": f"{text}\n"})
    change(repo, {"pkg/helpers.go": None})
    assert len(lint(repo)) == count


@pytest.mark.parametrize(("step", "count"), [("run: sign > latest.json", 0), ("# latest.json", 1)])
def test_a_data_file_that_the_code_still_makes(repo, step, count):
    files = {"demo/latest.json": "{}", ".github/workflows/ship.yml": f"{step}\n"}
    repo.commit(files | {"CLAUDE.md": "The updater reads `latest.json`.\n"})
    change(repo, {"demo": None})
    assert len(lint(repo)) == count


@pytest.mark.parametrize(
    ("block", "count"), [("sh\n# Release v1.4.0", 0), ('mermaid\nA["shop (v1.4.0)"]', 1)]
)
def test_the_version_in_a_block_of_code(repo, block, count):
    repo.commit({"package.json": package(), "CLAUDE.md": f"```{block}\n```\n"})
    repo.commit({"package.json": package(version="2.0.0")})
    assert len(lint(repo)) == count


def test_a_dependency_that_went_with_the_only_manifest(repo):
    repo.commit({"package.json": package(dependencies={"jest": "1"}), "CLAUDE.md": "Use Jest.\n"})
    change(repo, {"package.json": None})
    assert len(lint(repo)) == 1


def test_a_name_counts_in_a_test_helper_and_not_in_a_test_case(repo):
    helpers = {
        "tests/conftest.py": "def make_cart(): ...",
        "tests/test_a.py": "def make_user(): ...",
    }
    repo.commit(helpers | {"CLAUDE.md": "Use `make_cart()` and `make_user()`.\n"})
    change(repo, dict.fromkeys(helpers, ""))
    assert [message.split()[0] for message in messages(repo)] == ["`make_cart`"]


def test_a_folder_that_was_merged_into_another_is_no_plain_rename(repo):
    repo.commit({"views/a.py": BODY, "ui/b.py": "b", "CLAUDE.md": "`views/`\n"})
    repo.git("mv", "views/a.py", "ui")
    (repo.path / "views").rmdir()
    repo.commit()
    assert [finding["fixable"] for finding in lint(repo)] == [False]


def test_a_line_written_after_the_deletion_counts_if_it_gives_the_whole_path(repo):
    repo.commit({"src/old.py": BODY, "notes.md": "notes"})
    change(repo, {"src/old.py": None, "notes.md": None})
    repo.commit({"CLAUDE.md": "Read `src/old.py`.\n\nA user may have `old.py` or `notes.md`.\n"})
    assert messages(repo) == ["src/old.py was deleted."]


def test_a_line_keeps_its_date_when_it_is_indented_or_moved_to_another_file(repo):
    line = "- The prices are all worked out in `src/pricing/old.py`, and nowhere else at all.\n"
    repo.commit({"src/pricing/old.py": BODY, "AGENTS.md": line})
    change(repo, {"src/pricing/old.py": None})
    repo.commit({"AGENTS.md": "@CLAUDE.md\n", "CLAUDE.md": f"# Shop\n\n- Prices\n  {line}"})
    assert [finding["line"] for finding in lint(repo)] == [4]


def test_folders_that_come_and_go(repo):
    repo.commit({"specs/a.md": "a", "tmp/a": "a", "CLAUDE.md": "`specs/`, `tmp/`, `specs/*.md`\n"})
    change(repo, {"specs": None, "tmp": None})
    repo.commit({"specs/b.md": "b"})
    change(repo, {"specs": None})
    assert messages(repo) == []


def test_one_cause_is_one_finding(repo):
    text = "- `lib/a.py` adds\n- `keep.py` stays\n- `lib/deep/b.py` takes away\n- See `lib/`\n"
    repo.commit({"lib/a.py": "a", "lib/deep/b.py": "b", "keep.py": "", "CLAUDE.md": text})
    culprit = change(repo, {"lib": None})
    [finding] = lint(repo)
    assert finding["line"] == 1
    assert finding["details"] == [f"{culprit} 2026-12-20 Change", "Also on lines 3, 4."]


def test_several_names_that_left_one_file_together_are_one_finding(repo):
    names = ("note_add", "note_list", "note_drop")
    code = "".join(f"def {name}(): ...\n" for name in names)
    repo.commit({"a.py": code, "CLAUDE.md": "".join(f"- `{name}`\n" for name in names)})
    repo.commit({"a.py": ""})
    [finding] = lint(repo)
    assert finding["details"][1] == "Also on lines 2, 3."


def test_an_exception_excuses_only_its_own_line(repo):
    repo.commit({"a.py": "a", "CLAUDE.md": "- Read `a.py`\n- Edit `a.py`\n"})
    change(repo, {"a.py": None})
    [finding] = lint(repo)
    repo.write(".memfile.toml", f'[exceptions]\n"{finding["entry"]}" = ["dead-reference"]\n')
    assert [finding["line"] for finding in lint(repo)] == [2]


def test_the_commit_is_found_inside_a_merge_and_after_a_move(repo):
    definition = "def load_cart():\n    pass\n"
    repo.commit({"a.py": definition, "CLAUDE.md": "Call `load_cart`.\n"})
    repo.commit({"a.py": "", "b.py": definition})
    assert messages(repo) == []
    repo.git("switch", "-qc", "topic")
    culprit = change(repo, {"b.py": "pass\n"})
    repo.commit({"b.py": "pass\npass\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"c.py": ""})
    repo.git("merge", "-q", "--no-edit", "topic")
    assert messages(repo) == [f"`load_cart` was removed from b.py in commit {culprit}."]


def test_a_name_does_not_move_into_the_docs(repo):
    definition = "def load_cart():\n    pass\n"
    repo.commit({"a.py": definition, "CLAUDE.md": "Call `load_cart`.\n"})
    culprit = change(repo, {"a.py": "", "guide.md": definition})
    assert messages(repo) == [f"`load_cart` was removed from a.py in commit {culprit}."]


def test_a_folders_own_file_is_not_mistaken_for_its_namesake(repo):
    repo.commit(
        {"a/db.py": "a", "b/db.py": "b", "a/CLAUDE.md": "`db.py`\n", "CLAUDE.md": "`db.py`"}
    )
    change(repo, {"a/db.py": None})
    assert messages(repo) == []
    assert len(messages(repo, name="a/CLAUDE.md")) == 1


@pytest.mark.parametrize("commit", [True, False])
def test_fix_follows_plain_renames(repo, commit):
    text = (
        "- `./src/a.py:3` and [b](../lib/b.py#L1), or `a.py`\r\n"
        "- All of `lib/` and `lib/*.py`\r\n"
        "- `src/a.py` and `src/gone.py`\r\n\r\n"
        "```\r\nsrc/\r\n└── a.py  # the core\r\n```\r\n"
    )
    files = {"src/a.py": BODY, "src/gone.py": "gone", "lib/b.py": BODY.upper()}
    repo.commit(files | {"web/CLAUDE.md": text})
    repo.git("mv", "src/a.py", "src/between.py")
    repo.commit()
    repo.git("mv", "src/between.py", "src/core.py")
    repo.git("mv", "lib", "shared")
    change(repo, {"src/gone.py": None}, commit)
    repo.run("lint", "--fix", "web/CLAUDE.md")
    assert repo.read("web/CLAUDE.md") == (
        "- `./src/core.py:3` and [b](../shared/b.py#L1), or `core.py`\r\n"
        "- All of `shared/` and `shared/*.py`\r\n"
        "- `src/core.py` and `src/gone.py`\r\n\r\n"
        "```\r\nsrc/\r\n└── core.py  # the core\r\n```\r\n"
    )


def test_fix_follows_a_rename_in_a_facts_text_and_source_at_once(repo):
    facts = fact("`src/a.py` has line 1", source="src/a.py:2"), fact("Prices are in `src/a.py`")
    repo.commit({"src/a.py": BODY, "MEMORY.md": memory(*facts)})
    repo.git("mv", "src/a.py", "src/core.py")
    repo.commit()
    assert [finding["line"] for finding in lint(repo, name="MEMORY.md")] == [8]
    repo.run("lint", "--fix")
    assert (repo.read().count("src/core.py"), repo.read().count("src/a.py")) == (3, 0)


@pytest.mark.parametrize(
    "text",
    [
        "- Never recreate `src/a.py`; use the new module.\n",
        "## Don't\n\n- Recreate `src/a.py`\n",
        "- Do not:\n  - recreate `src/a.py`\n",
    ],
)
def test_fix_leaves_a_prohibition(repo, text):
    repo.commit({"src/a.py": BODY, "CLAUDE.md": text})
    repo.git("mv", "src/a.py", "src/b.py")
    repo.commit()
    repo.run("lint", "--fix")
    assert repo.read("CLAUDE.md") == text
    assert [finding["fixable"] for finding in lint(repo)] == [False]


def test_a_value_that_came_back_is_blamed_on_its_last_change(repo):
    repo.commit({"a.py": "MAX_ROWS = 3\n", "CLAUDE.md": "`MAX_ROWS` is 3\n"})
    for value in (5, 6, 7, 3):
        repo.commit({"a.py": f"MAX_ROWS = {value}\n"})
    culprit = change(repo, {"a.py": "MAX_ROWS = 8\n"})
    assert messages(repo)[0].endswith(f"it changed in commit {culprit}.")


def test_a_line_keeps_its_date_through_a_new_bullet_and_two_renames(repo):
    repo.commit({"a.py": "a", ".cursorrules": "- Read `a.py`\n"})
    change(repo, {"a.py": None})
    change(repo, {".cursorrules": None, "AGENTS.md": "* Read `a.py`\n"})
    change(repo, {"AGENTS.md": None, "CLAUDE.md": "+ Read `a.py`\n"})
    assert len(lint(repo)) == 1


def test_a_line_that_a_merge_wrote_is_dated_there(repo):
    repo.commit({"a.py": "a", "CLAUDE.md": "one\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"CLAUDE.md": "two\n"})
    repo.git("switch", "-q", "main")
    repo.commit({"CLAUDE.md": "three\n"})
    repo.process("git", "merge", "topic")
    repo.commit({"CLAUDE.md": "Read `a.py`\n"})
    culprit = change(repo, {"a.py": None})
    assert messages(repo) == [f"a.py was deleted in commit {culprit}."]


def test_git_is_started_as_often_for_many_files_as_for_few(repo, tmp_path):
    def starts_after_adding(numbers):
        for n in numbers:
            guide = f"Call `load_{n}()` in `src{n}.py`\n"
            repo.commit({f"p{n}/AGENTS.md": guide, f"p{n}/src{n}.py": f"def load_{n}(): ...\n"})
            change(repo, {f"p{n}/src{n}.py": None})
        trace = tmp_path / f"trace{numbers.stop}"
        report = repo.run("lint", "--format", "json", GIT_TRACE=str(trace)).json
        assert len(report["findings"]) == numbers.stop
        return trace.read_text("utf-8").count("built-in: git")

    assert starts_after_adding(range(2)) == starts_after_adding(range(2, 8))


def test_staged_shows_only_what_this_change_made_stale(repo):
    text = "- `a.py` and `b.py` do it with `load_cart`\n"
    repo.commit({"a.py": "a", "b.py": "b", "c.py": "def load_cart(): ...", "CLAUDE.md": text})
    change(repo, {"b.py": None})
    change(repo, {"c.py": ""}, commit=False)
    assert messages(repo, "--staged") == []
    repo.git("add", "-A")
    repo.git("rm", "-q", "a.py")
    assert messages(repo, "--staged") == [
        "a.py was deleted in a change that is not committed yet. `load_cart` was removed from c.py."
    ]


def test_review_shows_what_the_branch_made_stale(repo):
    text = "- Read `a.py`\n- Read `b.py`\n- `MAX_RETRIES` is 3\n"
    repo.commit({"a.py": "a", "b.py": "b", "c.py": "MAX_RETRIES = 3\n", "CLAUDE.md": text})
    older = change(repo, {"a.py": None})
    repo.git("switch", "-qc", "topic")
    culprit = change(repo, {"b.py": None, "c.py": "MAX_RETRIES = 4\n"})
    shown = " ".join(repo.run("review", "--base", "main").out.split())
    assert f"b.py was deleted in commit {culprit}" in shown
    assert "sets `MAX_RETRIES` to 4" in shown
    assert older not in shown.partition("CLAUDE.md")[2]


def test_a_fact_with_a_checked_source_is_left_to_its_source(repo):
    facts = fact("`MAX_RETRIES` is 3", source="a.py:1"), fact("Three: `MAX_RETRIES` is 3")
    repo.commit({"a.py": "MAX_RETRIES = 3\n", "MEMORY.md": memory(*facts)})
    repo.commit({"a.py": "MAX_RETRIES = 4\n"})
    assert [finding["line"] for finding in lint(repo, name="MEMORY.md")] == [8]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_history_names_what_it_cannot_check(repo, tmp_path, option):
    repo.git("config", "uploadpack.allowFilter", "true")
    text = "- Read `here.py`\n- Call `load_cart`\n"
    repo.commit({"here.py": "", "a.py": "def load_cart(): ...", "CLAUDE.md": text})
    repo.commit({"CLAUDE.md": f"{text}- More\n"})
    change(repo, {"a.py": ""})
    clone = repo.clone(tmp_path / "clone", option)
    packs = sorted((clone.path / ".git/objects/pack").iterdir())
    assert messages(clone) == []
    [reason] = skipped(clone)
    assert reason.startswith("CLAUDE.md:2: this clone ")
    assert sorted((clone.path / ".git/objects/pack").iterdir()) == packs  # nothing was fetched
    clone.git("rm", "-q", "here.py")
    assert messages(clone) == ["here.py was deleted in a change that is not committed yet."]


@pytest.mark.parametrize("lacking", ["blob:none", "tree:0"])
def test_a_partial_clone_that_can_date_a_line_but_not_search_its_commit(repo, tmp_path, lacking):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"a.py": "def load_cart(): ...", "CLAUDE.md": "- Call `load_cart`\n"})
    repo.git("switch", "-qc", "topic")
    change(repo, {"a.py": ""})
    clone = repo.clone(tmp_path / "clone", f"--filter={lacking}")
    assert messages(clone) == []
    [reason] = skipped(clone)
    assert reason.startswith("CLAUDE.md:1: this clone lacks")
    assert "CLAUDE.md:1: this clone lacks" in clone.run("review", "--base", "origin/main").out
    assert clone.run("expire").code == 0


def test_context_marks_a_stale_fact(repo):
    facts = fact("Prices are in `a.py`"), fact("`MAX_RETRIES` is 3"), fact("Tax is in `b.py`")
    repo.commit({"a.py": "a", "b.py": "MAX_RETRIES = 3\n", "MEMORY.md": memory(*facts)})
    change(repo, {"a.py": None, "b.py": "MAX_RETRIES = 4\n"})
    lines = repo.run("context").out.splitlines()
    assert (
        "- Prices are in `a.py` (Dana) [stale, names something that is gone: check first]" in lines
    )
    assert "- `MAX_RETRIES` is 3 (Dana) [stale, its value changed: check first]" in lines
    assert "- Tax is in `b.py` (Dana)" in lines


def test_files_written_at_different_times_are_each_judged_by_their_own(repo):
    repo.commit({"a.py": "def load_cart(): ...\n", "CLAUDE.md": "`load_cart`, `save_cart`\n"})
    later = {"b.py": "def save_cart(): ...\n", "c.py": "def sort_cart(): ...\n"}
    repo.commit({**later, "web/CLAUDE.md": "`load_cart` and `save_cart`\n"}, day="2026-12-21")
    (repo.path / "b.py").unlink()
    repo.commit({"api/CLAUDE.md": "`save_cart` or `sort_cart`\n"}, day="2026-12-22")
    repo.commit({"a.py": "", "c.py": ""}, day="2026-12-23")
    findings = repo.run("lint", "--format", "json").json["findings"]
    assert sorted((found["path"], found["message"].split("`")[1]) for found in findings) == [
        ("CLAUDE.md", "load_cart"),
        ("api/CLAUDE.md", "sort_cart"),
        ("web/CLAUDE.md", "load_cart"),
        ("web/CLAUDE.md", "save_cart"),
    ]


def test_ignored_tracked_files_and_new_files_are_searched_too(repo):
    code = {"a.py": "def load_cart(): ...\n", "b.py": "def save_cart(): ...\n"}
    repo.commit({**code, "CLAUDE.md": "`load_cart`, `save_cart`\n"})
    repo.commit({".gitignore": "a.py\n"})
    (repo.path / "b.py").rename(repo.path / "c.py")
    assert messages(repo) == []


@pytest.mark.parametrize("setting", ["core.splitIndex", "index.sparse"])
def test_each_line_is_judged_by_the_code_of_its_own_commit(repo, setting):
    lines = [f"- Call `{name}` first\n" for name in ("load_cart", "load_user", "load_menu")]
    lines.insert(2, "- Call `load_made` too\n")
    made = {".gitattributes": "/gen/*.py -diff\n", "gen/a.py": "def load_made():\n"}
    change(repo, {"CLAUDE.md": lines[0], "a.py": "def load_user():\n", **made})
    change(repo, {"CLAUDE.md": "".join(lines[:3]), "a.py": "def load_cart():\n"})
    change(repo, {"CLAUDE.md": "".join(lines), "a.py": "def load_menu():\n"})
    change(repo, {"a.py": "pass\n"})
    repo.git("config", setting, "true")
    assert [message.split()[0] for message in messages(repo)] == ["`load_menu`"]
    assert not list(repo.path.glob(".git/sharedindex.*"))


def test_names_are_found_in_history_where_attributes_allow_only_some_text(repo):
    allowed = {".gitattributes": "* binary\n*.py text diff\n*.md text diff\n"}
    first = "- Call `load_cart` first\n"
    change(repo, {"CLAUDE.md": first, "a.py": "def load_cart():\n", **allowed})
    change(repo, {"CLAUDE.md": f"{first}- Then `load_user`\n", "a.py": "def load_user():\n"})
    change(repo, {"a.py": "pass\n"})
    assert [message.split()[0] for message in messages(repo)] == ["`load_cart`", "`load_user`"]


def test_a_file_whose_name_only_ends_like_the_path_is_not_it(repo):
    files = {"src/old util.py": "x\n", "src/other.py": "x\n"}
    change(repo, {"CLAUDE.md": "- Edit `src/util.py` first\n", **files})
    assert messages(repo) == []


def test_paths_are_judged_by_the_files_of_the_commit_that_named_them(repo):
    lines = [f"- Edit `{name}.py`\n" for name in "abcd"]
    change(repo, {"CLAUDE.md": lines[0], "src/a.py": "a", "src/c.py": "c", "src/z.py": "z"})
    change(repo, {"CLAUDE.md": "".join(lines[:2])})  # b.py is not there yet
    change(repo, {"CLAUDE.md": "".join(lines[:3]), "src/b.py": "b", "src/c.py": None})
    change(repo, {"CLAUDE.md": "".join(lines), "src/d.py": "d", "src/a.py": None})
    change(repo, {"src/b.py": None, "src/d.py": None})
    assert [finding["line"] for finding in lint(repo)] == [1, 4]
