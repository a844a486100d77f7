"""What memfile writes, through the real formatters. They come from npm, and may be absent."""

import os
import shutil

import pytest

from memfile.document import parse

FACTS = [
    ("Refunds close after 90 days", "src/pkg/__init__.py:1"),
    ("Handlers are callable", "src/pkg/__init__.py#__call__"),
    ("The version is in __init__.py, as __version__", "dana@example.com"),
    ("Both *.py and src/**/*.ts count as code", "Dana"),
    ("Deploys are *never* automatic, unlike snake_case and _private builds", "Dana"),
    ("The manual is at https://docs.example.com/a_b and belongs to the platform team", "Dana"),
]
PATH = os.environ["PATH"]


@pytest.mark.parametrize(
    "command",
    ["prettier --write", "prettier --prose-wrap always --write", "markdownlint-cli2 --fix"],
)
def test_a_formatter_leaves_nothing_to_review(repo, command):
    name, *options = command.split()
    program = shutil.which(name, path=PATH)
    if not program:
        pytest.skip(f"needs {name}")
    repo.write("src/pkg/__init__.py", "DAYS = 90\ndef __call__(): pass\n")
    repo.run("init", "--owner", "dana@example.com")
    for text, source in FACTS:
        assert repo.add(text, "--force", "--keep-both", source=source)["outcome"] == "added"
    repo.commit()
    before = repo.read()

    repo.process(program, *options, "MEMORY.md", PATH=PATH)
    assert repo.read() != before
    assert len(parse(repo.read(), "MEMORY.md").facts) == len(FACTS)
    assert repo.run("review", "--base", "HEAD").code == 0
    assert repo.run("lint", "--strict").code == 0
    repo.write("src/pkg/__init__.py", "DAYS = 30\ndef __call__(): pass\n")
    assert "source-changed" in repo.run("lint").out


def test_add_puts_a_dunder_in_backticks(repo):
    repo.write("src/pkg/__init__.py", "DAYS = 90\n")
    repo.run("init", "--owner", "dana@example.com")
    repo.add(FACTS[0][0], source=FACTS[0][1])
    assert "source: `src/pkg/__init__.py:1` ·" in repo.read()
