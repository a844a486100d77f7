"""`lint --staged` starts from the diff. It must see all that a full check says the commit broke."""

import json
import re

import pytest

from memfile.lint.affected import TASK_FILE
from memfile.stale.tasks import RUNNERS
from support import BY_CLAUDE, fact, memory


def manifest(**fields):
    return json.dumps(fields, indent=2)


# The line, a file, and its content before and after.
BREAKS = {
    "file": ("Read `src/tax.py`.", "src/tax.py", "a", None),
    "folder": ("Jobs are in `jobs/`.", "jobs/deep/a.py", "a", None),
    "link": ("See [it](docs/old%20notes.md).", "docs/old notes.md", "a", None),
    "tree": ("```\nsrc/\n└── tax.py\n```", "src/tax.py", "a", None),
    "name": ("Call `load_cart()`.", "a.py", "def load_cart(): ...", "# load_cart\n"),
    "name in a message": ("Use `CartItem`.", "a.py", "class CartItem: ...", "log('no CartItem')"),
    "plain function": ("Call `refund()`.", "a.py", "def refund(): ...", ""),
    "variable": ("Set `SHOP_TOKEN`.", "a.py", 'os.environ["SHOP_TOKEN"]', ""),
    "phony target": ("Run `make ship`.", "Makefile", ".PHONY: ship\nship:\n", ".PHONY: ship\n"),
    "script": (
        "Run `npm run e2e`.",
        "package.json",
        manifest(scripts={"e2e": "x"}),
        manifest(scripts={"test:e2e": "x"}),
    ),
    "dependency": (
        "Styles use Tailwind.",
        "package.json",
        manifest(dependencies={"tailwindcss": "3"}),
        "{}",
    ),
    "version": (
        "The UI is React 18.",
        "package.json",
        manifest(dependencies={"react": "^18.2", "zod": "18"}),
        manifest(dependencies={"react": "^19.0", "zod": "18"}),
    ),
    "runtime": ("It needs Node v20.", ".nvmrc", "20.1.0\n", "22.1.0\n"),
    "swapped values": ("`MAX_ROWS` is 3.", "a.py", "MAX_ROWS = 3\nB = 5", "MAX_ROWS = 5\nB = 3"),
    "large number": ("`MAX_ROWS` is 10,000.", "a.py", "MAX_ROWS = 10_000", "MAX_ROWS = 500"),
    "text value": ("`RUN_MODE` is `a b`.", "a.py", "RUN_MODE = 'a b'", "RUN_MODE = 'c d'"),
    "described value": ("Line length: 88", "ruff.toml", "line-length = 88", "line-length = 99"),
}


def staged(repo, files, *options, **env):
    for name, content in files.items():
        if content is None:
            repo.git("rm", "-q", name)
        else:
            repo.write(name, content)
    repo.git("add", "-A")
    return repo.run("lint", "--staged", "--format", "json", *options, **env).json


def checked(report):
    return sorted(file["path"] for file in report["files"])


@pytest.mark.parametrize("case", BREAKS)
def test_the_commit_that_breaks_a_line_is_told_and_no_other(repo, case):
    line, path, before, after = BREAKS[case]
    repo.commit({path: before, "src/cart.py": "", "CLAUDE.md": f"{line}\n"})
    assert checked(staged(repo, {"src/cart.py": "total = 0\n"})) == []
    [finding] = staged(repo, {path: after}, "--all")["findings"]
    assert not finding["preexisting"]
    repo.commit()
    [later] = repo.run("lint", "--all", "--format", "json").json["findings"]
    assert (later["rule"], later["line"]) == (finding["rule"], finding["line"])
    assert staged(repo, {"CLAUDE.md": f"{line}\n\nBe brief.\n"}, "--all")["findings"] == []


def test_every_task_runner_is_known_by_its_files():
    for runner in RUNNERS.values():
        for name in runner.files:
            is_manifest = name.endswith(("package.json", "composer.json", ".toml"))
            assert is_manifest or re.search(TASK_FILE, name), name


def test_a_changed_file_is_checked_with_those_below_it(repo):
    names = ("AGENTS.md", "api/AGENTS.md", "web/AGENTS.md", "web/ui/AGENTS.md")
    repo.commit({name: f"This is {name}.\n" for name in names})
    assert checked(staged(repo, {names[2]: "Be brief.\n"})) == list(names[2:])
    assert checked(staged(repo, {names[0]: "Be kind.\n"})) == list(names)


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"pyproject.toml": "[project]\nname = 'shop'\n"}, 0),
        ({"pyproject.toml": "[tool.memfile]\nreview_days = 30\n"}, 1),
        ({".codex/config.toml": "project_doc_max_bytes = 9\n"}, 1),
        ({"docs/style.md": "Be kind.\n"}, 2),
    ],
)
def test_settings_and_imports_bear_on_every_file(repo, files, count):
    repo.commit({"AGENTS.md": "@docs/style.md\n"})
    assert len(checked(staged(repo, files))) == count


def test_an_edit_of_a_cited_file_is_checked(repo):
    text = memory(fact("Refunds take a month", source="src/refunds.py"))
    repo.commit({"MEMORY.md": text, "src/refunds.py": "a\n", "b.py": ""})
    assert checked(staged(repo, {"b.py": "b\n"})) == []
    assert checked(staged(repo, {"src/refunds.py": "a\nb\n"})) == ["MEMORY.md"]


def test_an_agent_cannot_delete_a_file_that_no_other_names(repo):
    repo.commit({"AGENTS.md": "Be brief.\n", "web/MEMORY.md": memory()}, BY_CLAUDE)
    repo.git("rm", "-q", "web/MEMORY.md")
    assert repo.run("lint", "--staged", CLAUDECODE="1").code == 1


def test_with_no_commit_under_way_pre_commit_fails_on_older_errors(repo):
    repo.commit({"MEMORY.md": memory("- The sky is blue")})
    assert repo.run("lint", "--staged").code == 0
    assert repo.run("lint", "--staged", PRE_COMMIT="1").code == 1


def test_a_merge_is_told_of_a_line_that_neither_side_had_wrong(repo):
    repo.commit({"a.py": "a", "b.py": "b", "CLAUDE.md": "# Shop\n"})
    repo.git("switch", "-qc", "topic")
    repo.commit({"CLAUDE.md": "# Shop\n\n- Read `a.py`\n- Read `b.py`\n"})
    staged(repo, {"b.py": None})
    repo.commit()
    repo.git("switch", "-q", "main")
    staged(repo, {"a.py": None})
    repo.commit()
    repo.git("merge", "-q", "--no-commit", "topic")
    assert [finding["line"] for finding in staged(repo, {})["findings"]] == [3]


def test_a_renamed_file_brings_no_old_finding(repo):
    repo.commit({"a.py": "a", "CLAUDE.md": "- Read `a.py`\n"})
    staged(repo, {"a.py": None})
    repo.commit()
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    assert staged(repo, {})["findings"] == []
    assert repo.run("lint", "--strict").code == 1
