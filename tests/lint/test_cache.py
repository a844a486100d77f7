"""Lint gives the same answer with its cache and without, whatever has happened since."""

import os
import random
import shutil
import sys

import pytest

from memfile.cli import fast_path
from support import TOOLS, fact, fake_token, memory, needs

SEEDS = range(int(os.environ.get("CACHE_SEEDS", "5")))

INSTRUCTIONS = """# Shop
- The cart is in `src/cart.py`, and `load_cart` reads it.
- `MAX_RETRIES` is 3.
- The line length is 88.
- Run `make lint` before a commit.
- `src/jobs/` has 3 files.
- Built files go to `out/bundle.js`.
- Write to sam@example.net about releases.
- Orders older than a year are kept in cold storage.

@docs/style.md
@notes/private.md
"""
FACTS = (
    fact("The refund window is 90 days", "src/billing.py:1"),
    fact("Tax is rounded to 2 places", "src/tax.py#PLACES"),
    fact("Invoices are sent on Mondays", review_by="2026-12-21"),
)
# Each file's versions. The first is the one to start with, and None is no file.
VERSIONS = {
    "CLAUDE.md": [INSTRUCTIONS, INSTRUCTIONS + "- `save_cart` writes it.\n", "# Shop\n"],
    "MEMORY.md": [memory(*FACTS), memory(*FACTS[1:]), memory(*FACTS).replace("90", "60")],
    ".memfile.toml": [
        "instructions = true\n",
        'instructions = true\nexclude = ["web"]\n',
        'instructions = true\nprotected = ["ops/*.sh"]\n',
        'instructions = true\nfiles = ["MEMORY.md", "team/*.txt"]\n',
    ],
    ".gitignore": ["*.local.md\n", "*.local.md\nout/\nnotes/\n", "*.local.md\nsrc/cart.py\n"],
    ".claude/rules/go.md": ["---\npaths: ['**/*.go']\n---\n- Use tabs.\n", None],
    ".memfile/notes/task.md": [None, "# RUN NOTES: task · started: 2026-01-01\n## Plan\n- Look\n"],
    ".memfile/store/_project/ops.md": [None, "# MEMORY: ops\n## FACTS\n- Nobody knows\n"],
    "CLAUDE.local.md": [None, f"- The token is {fake_token()}\n"],
    "web/AGENTS.md": [None, "- `MAX_RETRIES` is 4.\n", "- See `src/tax.py`.\n"],
    "team/list.txt": [None, f"- The token is {fake_token(2)}\n"],
    "README.md": [None, "Invoices are sent on Mondays.\n"],
    "docs/style.md": ["- Keep lines short.\n", None, f"- Use {fake_token(3)}\n"],
    "docs/orders.md": [None, "Orders older than a year are kept in cold storage.\n"],
    "ruff.toml": ["line-length = 88\n", "line-length = 100\n", None],
    "setup.cfg": [None, "line-length = 88\n"],
    "Makefile": ["lint:\n\ttrue\n", "check:\n\ttrue\n", None],
    "src/billing.py": ["REFUND_DAYS = 90\n", "REFUND_DAYS = 30\n", "\nREFUND_DAYS = 90\n", None],
    "src/tax.py": ["PLACES = 2\n", "PLACES = 3\n", None],
    "src/cart.py": ["def load_cart(): ...\n", "def read_cart(): ...\n", None],
    "src/settings.py": ["MAX_RETRIES = 3\n", "MAX_RETRIES = 5\n", None],
    "src/jobs/a.py": ["a\n", None],
    "src/jobs/b.py": ["b\n", None],
    "src/jobs/c.py": ["c\n", None],
    "src/jobs/d.py": [None, "d\n"],
    "src/jobs/e.py": [None, "e\n"],
    "src/other.py": ["pass\n", "def load_cart(): ...\n", "PLACES = 2\n", "MAX_RETRIES = 3\n"],
    "lib/cart.py": [None, "def load_cart(): ...\n", "def save_cart(): ...\n"],
    "out/bundle.js": ["1\n", None],
    "ops/deploy.sh": [None, "true\n"],
    "cmd/main.go": ["package main\n", None],
}


@pytest.fixture
def runs(monkeypatch):
    """Gains an item each time that lint really checks the files."""
    made, lint = [], fast_path.lint
    monkeypatch.setattr(fast_path, "lint", lambda *a, **k: made.append(1) or lint(*a, **k))
    return made


@pytest.fixture
def shop(repo):
    repo.commit({name: texts[0] for name, texts in VERSIONS.items() if texts[0]})
    return repo


def put(repo, name, text):
    if text is None:
        (repo.path / name).unlink(missing_ok=True)
    else:
        repo.write(name, text)


def do_something(repo, rng, env):
    choice = rng.random()
    if choice < 0.45:
        name = rng.choice(list(VERSIONS))
        put(repo, name, rng.choice(VERSIONS[name]))
    elif choice < 0.75:
        put(repo, f"tools/t{rng.randrange(3)}.sh", rng.choice([None, "true\n", "false\n"]))
    elif choice < 0.8:
        env["MEMFILE_TODAY"] = rng.choice(["2026-12-20", "2027-03-01"])
    elif choice < 0.85:
        env["CLAUDECODE"] = rng.choice(["", "1"])
    elif choice < 0.9:
        repo.write(".git/info/exclude", rng.choice(["", "out/\nweb/\n"]))
    elif choice < 0.95:
        repo.process("git", "reset", "-q", rng.choice(["--soft", "--mixed", "--hard"]), "HEAD~")
    else:
        repo.commit(GIT_AUTHOR_EMAIL="sam@example.net")
    afterwards = rng.random()
    if afterwards < 0.4:
        repo.commit()
    elif afterwards < 0.8:
        repo.git("add", "-A")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_answer_is_the_same_after_any_edits(shop, seed):
    rng, env = random.Random(seed), {}
    for step in range(20):
        for options in ([], ["--staged"]):
            command = ["lint", *options, "--format", "json"]
            cached = shop.run(*command, **env)
            assert cached == shop.run(*command, "--no-cache", **env), (step, options)
        do_something(shop, rng, env)


@pytest.mark.parametrize("options", [[], ["--staged"]])
def test_commits_that_touch_nothing_covered_or_cited_are_not_checked_again(repo, runs, options):
    files = {name: VERSIONS[name][0] for name in (".memfile.toml", "src/cart.py", "src/billing.py")}
    instructions = "- The code is in `src/`, and `load_cart` reads at most 20 items.\n"
    repo.commit({**files, "CLAUDE.md": instructions, "MEMORY.md": memory(FACTS[0])})
    first = repo.run("lint", *options)
    for text in ("a = 1\n", "a = 2\n", None):
        put(repo, "src/other.py", text)
        repo.git("add", "-A")
        assert repo.run("lint", *options) == first
        repo.commit()
    assert len(runs) == 1

    repo.write("src/cart.py", "")
    repo.git("add", "-A")
    assert "load_cart" in repo.run("lint", *options).out


def test_an_answer_from_the_cache_loads_no_rule(shop):
    command = [sys.executable, "-X", "importtime", "-m", "memfile", "lint", "--staged"]
    first, second = shop.process(*command), shop.process(*command)
    assert (second.code, second.out) == (first.code, first.out)
    for module in ("memfile.lint.engine", "memfile.document", "pathlib", "typing"):
        assert f" {module}\n" in first.err
        assert f" {module}\n" not in second.err


def test_a_terminal_gets_its_colours_and_width_again(shop):
    def shown(**how):
        return shop.terminal("lint", NO_COLOR="", **how).read()

    wide = shown()
    assert "\x1b[" in wide
    assert shown() == wide
    assert shown(columns=50) != wide
    assert "\x1b[" not in shop.process("memfile", "lint").out


def test_files_that_other_processes_checked_are_watched_too(repo):
    files = {f"team{n}/MEMORY.md": memory(fact(f"Team {n} has a pager")) for n in range(110)}
    repo.commit({**files, "team9/MEMORY.md": memory(FACTS[0]), "src/billing.py": "DAYS = 90\n"})
    assert repo.run("lint").code == 0
    (repo.path / "src/billing.py").unlink()
    assert "source-missing" in repo.run("lint").out


@needs(TOOLS / "o200k_base.tiktoken")
def test_a_new_vocabulary_is_used_at_once(shop):
    assert not shop.run("lint", "--format", "json").json["files"][0]["exact"]
    shop.run("tokenizer", "--from", TOOLS / "o200k_base.tiktoken")
    assert shop.run("lint", "--format", "json").json["files"][0]["exact"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-20],
        lambda data: data.replace(b'"code": 1', b'"code": 0'),
        lambda data: b"9" + data,  # another version's
        lambda data: os.urandom(500),
    ],
)
def test_a_damaged_cache_is_a_miss(shop, runs, damage):
    shop.edit("Invoices", f"{fake_token()} invoices")
    first, cache = shop.run("lint"), shop.path / ".git/memfile-cache/lint"
    cache.write_bytes(damage(cache.read_bytes()))
    assert (first.code, shop.run("lint"), len(runs)) == (1, first, 2)


def test_a_cache_that_cannot_be_written_is_a_miss(shop, runs):
    shop.write(".git/memfile-cache", "not a folder")
    assert shop.run("lint") == shop.run("lint")
    assert len(runs) == 2


def test_no_cache_reads_and_writes_none(shop, runs):
    shop.run("lint", "--no-cache")
    shop.run("lint", "--no-cache", "--all")
    assert not (shop.path / ".git/memfile-cache").exists()
    shop.run("lint")
    shop.run("lint", "--no-cache")
    assert len(runs) == 4


def test_a_committed_cache_is_never_read(shop, runs, tmp_path):
    shop.run("lint", XDG_CACHE_HOME=str(shop.path / "cache"))
    assert shop.git("status", "--porcelain", "--ignored") == ""
    for place in ("memfile-cache", ".memfile/local/memfile-cache", "cache/memfile"):
        shutil.copytree(shop.path / ".git/memfile-cache", shop.path / place)
    shop.commit()
    clone = shop.clone(tmp_path / "clone")
    clone.run("lint", XDG_CACHE_HOME=str(clone.path / "cache"))
    assert len(runs) == 2


def test_purging_an_entry_clears_the_output_that_quoted_it(shop):
    shop.edit("Invoices are sent", "Invoices are probably, UPDATE: surely, sent")
    assert "surely" in shop.run("lint").out
    shop.run("forget", "surely", "--purge")
    assert not (shop.path / ".git/memfile-cache").exists()
