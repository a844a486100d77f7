"""Searching code and configuration for words, with `git grep`."""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

from memfile.git.process import Git, GitError, UnreadableError, fits_on_a_line
from memfile.git.repo import Repo
from memfile.git.trees import GitTree, Tree, WorkingTree
from memfile.system.programs import as_bytes, as_text

_EXTENSIONS = """
    astro bash bzl c cc cfg cjs clj cmake conf cpp cs csproj css cts cxx dart ex exs fs gemspec go
    gql gradle graphql groovy h hcl hpp hs html ini java jl js json jsonc jsx kt kts lua m mjs mk
    ml mm mts nix php pkl pl prisma properties proto ps1 py pyi r rake rb rs scala scss sh sql
    svelte swift tf toml ts tsx vue yaml yml zig zsh
"""
_NAMES = ("*Makefile", "*Dockerfile*", "*[jJ]ustfile", "*Rakefile", "*.env*", "bin/*", "exe/*")
_LEFT_OUT = (
    *("*lock.json", "*lock.yaml", "*.min.js", "*node_modules/*", "vendor/*", "dist/*"),
    *(".*/cache/*", ".next/*"),  # committed by mistake
    # Test cases, unlike the helpers that they share, define nothing for others to use.
    *("*_test.*", "*.test.*", "*.spec.*", "*_spec.rb", "test_*.py", "*/test_*.py"),
)
_SUFFIXES = tuple(map(".{}".format, _EXTENSIONS.split()))
_PATHSPECS = (*map("*{}".format, _SUFFIXES), *_NAMES, *map(":!{}".format, _LEFT_OUT))
_IS_NAMED = "|".join(map(fnmatch.translate, _NAMES))
_IS_LEFT_OUT = "|".join(map(fnmatch.translate, _LEFT_OUT))
_PLAIN_OUTPUT = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
_SPACED = re.sub(rb"\W", b" ", bytes(range(256)))  # for `bytes.translate`
_LONGEST_LINE = 500
_NOT_PRODUCT = (
    r"(?i)(?:^|[/._-])(?:tests?|specs?|e2e|fixtures?|testdata|examples?|snapshots?|docs?)[/._-]"
)
DEFINING_KEYWORDS = (
    r"(?:def|class|function\*?|func|fn|fun|type|interface|enum|struct|trait|module|record|object"
    r"|protocol|actor|typealias|defmodule|message|macro_rules!|#define)"
)
_COMMENT_LINE = re.compile(r"\s*+(?:/\*|\*(?:\s|/|$)|<!--|-- )")
_COMMENT_START = re.compile(r"//(?<!\S//)|#(?<!\S#)(?!\S)")

Version = tuple[str, str | None]  # a path, and its blob if there is such a file


class CodeLine(NamedTuple):
    """A line without its comment."""

    path: str
    text: str

    @property
    def is_product(self) -> bool:
        return is_product(self.path)


def is_product(path: str) -> bool:
    """Whether a file is part of the thing itself, and not of its tests, examples or docs."""
    return not re.search(_NOT_PRODUCT, path)


def is_searched(path: str) -> bool:
    """Whether a file is code or configuration."""
    is_code = path.endswith(_SUFFIXES) or re.match(_IS_NAMED, path)
    return bool(is_code) and not re.match(_IS_LEFT_OUT, path)


def may_define(path: str) -> bool:
    """JSON is data or another program's settings, and so is the YAML of tests and docs."""
    return not path.endswith(".json") and (is_product(path) or not path.endswith((".yaml", ".yml")))


def without_comment(line: str) -> str:
    line = line[:_LONGEST_LINE]
    if _COMMENT_LINE.match(line):
        return ""
    comment = _COMMENT_START.search(line)
    return line[: max(comment.start() - 1, 0)] if comment else line


def rows_by_word(words: Sequence[str], output: bytes) -> dict[str, list[bytes]]:
    """Share out a search's rows. A word like `def run` gets all that have its longest part."""
    parts = {}
    for word in words:
        parts[word] = max(word.encode().translate(_SPACED).split(), key=len, default=b"")
    rows: dict[bytes, list[bytes]] = {part: [] for part in parts.values()}
    for whole in output.split(b"\n"):
        row = whole[: 2 * _LONGEST_LINE]  # with room for its path
        for part in rows.keys() & row.translate(_SPACED).split():
            rows[part].append(row)
    return {word: rows[part] for word, part in parts.items()}


def lines_with(word: str, rows: list[bytes]) -> Iterator[CodeLine]:
    """The rows that have the word outside a comment. Most callers need only the first."""
    encoded = word.encode()
    for row in rows:
        if encoded not in row:
            continue
        path, _, text = row.partition(b"\0")
        line = without_comment(text.decode(errors="replace"))
        if has_word(line, word):
            yield CodeLine(as_text(path), line)


def has_word(text: str, word: str) -> bool:
    """Without a pattern, which would have to be compiled for each word."""
    for before, after in pairwise(text.split(word)):
        if not re.search(r"(?a)\w", before[-1:] + after[:1]):
            return True
    return False


def parts(text: str) -> list[str]:
    """Each run of letters, in lower case, and each run of digits."""
    return re.findall(r"[a-z]+|[0-9]+", text.lower())


def longest_part(word: str) -> str:
    return max(parts(word), key=len, default="")


def grep_tree(repo: Repo | None, tree: Tree, words: Sequence[str]) -> bytes:
    """A row for each line that has one of the words: its path, NUL, its text and a line feed."""
    if not repo:
        return b""
    grep = partial(_grep, repo, words, _PATHSPECS)
    if isinstance(tree, GitTree) and tree.commit:
        return grep(tree.commit).replace(f"{tree.commit}:".encode(), b"")
    if not isinstance(tree, WorkingTree) or (tree.index and tree.index.unwatched):
        return grep("--cached")
    rows = grep("--no-untracked")
    # `--untracked` alone would leave out the tracked files that an ignore rule matches.
    if any(map(is_searched, tree.untracked)):
        rows += grep("--untracked")
    return rows


def grep_versions(repo: Repo, versions: Iterable[Version], words: Sequence[str]) -> bytes:
    """`grep_tree` for the versions that may define a name. A row's path is `PATH/BLOB`."""
    entries = []
    for path, blob in versions:
        if not (blob and is_searched(path) and may_define(path) and fits_on_a_line(path)):
            continue
        if repo.is_partial and repo.blob(blob) is None:  # which `git grep` may pass over
            raise UnreadableError(path, None)
        entries.append(f"100644 {blob}\t{path}/{blob}\0")
    if not entries:
        return b""
    # Git searches an index several times faster than a list of blobs.
    with repo.temporary_index(None) as scratch:
        update = ("-c", "core.splitIndex=false", "update-index", "-z", "--index-info")
        scratch.write_index(*update, stdin=as_bytes("".join(entries)))
        return _grep(scratch, words, (), "--cached")


def _grep(git: Git, words: Sequence[str], pathspecs: Sequence[str], where: str) -> bytes:
    command = ("grep", "--text", "-z", *_PLAIN_OUTPUT)
    files = (where, "--", *pathspecs)
    try:  # one Perl pattern is many times faster than a fixed string for each word
        return git.run(*command, "-P", "-e", _any_of(words), *files, ok=(0, 1))
    except GitError:  # git can be built without Perl patterns
        fixed = "\n".join(words).encode()
        return git.run(*command, "-w", "-F", "-f", "-", *files, stdin=fixed, ok=(0, 1))


def _any_of(words: Sequence[str]) -> str:
    """A pattern for whole words. Grouping them by their first letter halves a search's time."""
    groups = []
    for first, group in groupby(sorted(words), key=lambda word: word[0]):
        rests = "|".join(re.escape(word[1:]) for word in group)
        groups.append(f"{re.escape(first)}(?:{rests})")
    return rf"(?<!\w)(?:{'|'.join(groups)})(?!\w)"
