"""Sources as people and formatters write them."""

import pytest

from memfile.document.sources import Place, is_placeholder, place_of
from memfile.project import Project
from memfile.sources import Drift, State
from support import fact, memory

CLAIM = "Refunds are allowed for 90 days"
CODE = "import os\nREFUND_DAYS = 90\n"
FILES = ("src/a.py", "src/pkg/__init__.py", "src/_private.py", "my docs/b.py", "notes/terms.md")

# Each names line 2, and shows how it reads once that is line 3.
LINES = [
    *('"src/a.py:{}"', "“src/a.py:{}”", "'src/a.py:{}'", "src/a.py:{}.", "(src/a.py:{})"),
    *("**src/a.py:{}**", "**src/a.py**:{}", "_src/a.py:{}_", "*src/a.py:{}*", "<src/a.py:{}>"),
    *("see src/a.py:{}", "See `src/a.py:{}`.", "in src/a.py:{}", "the constant at src/a.py:{}"),
    *("src/a.py:L{}", "src/a.py#L{}", "src/a.py: {}", "`src/a.py`:{}", "src/a.py L{}"),
    *("src/a.py (line {})", "src/a.py, line {}", "line {} of src/a.py", "src/a.py:{}:7"),
    *("src/a.py:{} - the constant", "src/a.py:{} REFUND_DAYS", "Dana, see src/a.py:{}"),
    *("@src/a.py:{}", "see [code](src/a.py#L{})", "[code](my%20docs/b.py#L{})"),
    *("src/pkg/**init**.py:{}", "src/pkg/\\_\\_init\\_\\_.py:{}", "src/\\_private.py:{}"),
    *("src\\_private.py:{}", "`src/pkg/__init__.py:{}`", '"my docs/b.py:{}"'),
]
OTHERS = [
    *("[[src/a.py]]", "[[src/a.py|the code]]", "[[notes/terms]]", "src/a.py:1,2", "src/a.py:1, 2"),
    *("src/a.py:L1-L2", "src/a.py:1..2", "src/a.py:REFUND_DAYS", "`REFUND_DAYS` in src/a.py"),
    *("src/a.py (REFUND_DAYS)", "the file src/a.py.", "notes/terms.md src/a.py:2"),
]


def check(repo):
    project = Project.find(repo.path)
    document, drift = project.load("MEMORY.md"), Drift(project)
    return [drift.check(document, entry) for entry in document.facts]


def start(repo, sources):
    facts = [fact(CLAIM, source) for source in sources]
    repo.commit({**dict.fromkeys(FILES, CODE), "MEMORY.md": memory(*facts)})


def test_every_spelling_is_checked(repo):
    sources = [spelling.format(2) for spelling in LINES] + OTHERS
    start(repo, sources)
    for code, state in ((CODE, State.UNCHANGED), (CODE.replace("90", "30"), State.CHANGED)):
        for name in FILES:
            repo.write(name, code)
        states = {source: found.state for source, found in zip(sources, check(repo), strict=True)}
        assert states == dict.fromkeys(sources, state)


def test_moved_lines_keep_their_spelling(repo):
    start(repo, [spelling.format(2) for spelling in LINES])
    repo.commit(dict.fromkeys(FILES, "import sys\n" + CODE))
    assert [found.source for found in check(repo)] == [spelling.format(3) for spelling in LINES]


def test_a_file_that_cannot_be_resolved_is_named(repo):
    expected = {
        "see src/gone.py:3": State.MISSING,
        '"src/gone.py"': State.MISSING,
        "[[src/gone.py]]": State.MISSING,
        "the constant in src/gone.py": State.UNKNOWN,
        "the a.py file": State.UNKNOWN,
        "src/a.py@v2": State.UNKNOWN,
        "src/a.py→REFUND_DAYS": State.UNKNOWN,
        "main:src/a.py": State.UNKNOWN,
    }
    start(repo, expected)
    assert dict(zip(expected, (found.state for found in check(repo)), strict=True)) == expected


def test_a_released_pin_still_fits_when_more_of_its_source_is_read(repo):
    start(repo, [])
    pin = repo.git("hash-object", "src/a.py")[:10]
    repo.write("notes/terms.md", "Refunds take 90 days\n")
    line = f"{fact(CLAIM, 'src/a.py:2, see notes/terms.md')} · pin: {pin}"
    repo.commit({"MEMORY.md": memory(line)})
    assert check(repo)[0].state is State.UNCHANGED
    repo.write("src/a.py", CODE.replace("90", "30"))
    assert check(repo)[0].lost == ("90",)


def test_a_formatter_does_not_move_the_baseline_of_a_fact_with_no_pin(repo):
    start(repo, ["src/pkg/__init__.py:2"])
    formatted = repo.read().replace("__init__", "**init**")
    repo.commit({"src/pkg/__init__.py": CODE.replace("90", "30"), "MEMORY.md": formatted})
    assert check(repo)[0].state is State.CHANGED


def test_a_dunder_is_no_emphasis():
    assert place_of("a.py#**init**") == place_of("a.py#__init__") == Place("a.py", None, "__init__")
    assert place_of("__init__.py") == Place("__init__.py")


@pytest.mark.parametrize(
    "source",
    [
        *("FILE:LINE", "SOURCE", "<source>", "FILE:LINE or PERSON", "`FILE:LINE`", "S", "path:12"),
        *(
            "<file>:<line>",
            "path#symbol",
            "path/to/file.py:12",
            "{source}",
            "$SOURCE",
            "...",
            "TBD",
        ),
        *("N/A", "unknown.", "<where you saw it>"),
    ],
)
def test_a_placeholder(source):
    assert is_placeholder(source)


@pytest.mark.parametrize(
    "source",
    ["user", "source code", "command line", "file.py:3", "source/a.c", "#412", "<a@example.com>"],
)
def test_no_placeholder(source):
    assert not is_placeholder(source)


def test_add_and_lint_refuse_a_placeholder_but_not_a_file_of_that_name(repo):
    repo.commit({"MEMORY.md": memory()})
    result = repo.run("add", CLAIM, "--source", "SOURCE", "--force")
    assert (result.code, repo.read()) == (1, memory())
    repo.write("MEMORY.md", memory(fact(CLAIM, "SOURCE")))
    assert "missing-source" in repo.run("lint").out
    repo.write("SOURCE", CODE)
    assert repo.run("lint").code == 0
