"""Searching a tree's code and configuration for words, with `git grep`."""

import fnmatch
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from memfile.git.repo import GitError, Repo

_EXTENSIONS = """
    astro bash bzl c cc cfg cjs clj cmake conf cpp cs csproj css cts cxx dart ex exs fs gemspec go
    gql gradle graphql groovy h hcl hpp hs html ini java jl js json jsonc jsx kt kts lua m mjs mk
    ml mm mts nix php pkl pl prisma properties proto ps1 py pyi r rake rb rs scala scss sh sql
    svelte swift tf toml ts tsx vue yaml yml zig zsh
"""
_NAMES = ("*Makefile", "*Dockerfile*", "*[jJ]ustfile", "*Rakefile", "*.env*", "bin/*", "exe/*")
_LEFT_OUT = ("*lock.json", "*lock.yaml", "*.min.js", "*node_modules/*", "vendor/*", "dist/*")
_SUFFIXES = tuple(f".{extension}" for extension in _EXTENSIONS.split())
_PATHSPECS = (
    *(f"*{suffix}" for suffix in _SUFFIXES),
    *_NAMES,
    *(f":!{pattern}" for pattern in _LEFT_OUT),
)
_LONGEST_LINE = 500
_NOT_PRODUCT = re.compile(
    r"(?i)(?:^|[/._-])(?:tests?|specs?|e2e|fixtures?|testdata|examples?|snapshots?|docs?)[/._-]"
)
_WORD_CHARACTER = re.compile(r"\w", re.ASCII)
_COMMENT = re.compile(r"^\s*+(?:/\*|\*(?:\s|/|$)|<!--|-- ).*|(?:^|\s)(?://|#(?:\s|$)).*")


class CodeLine(NamedTuple):
    """A line without its comment."""

    path: str
    text: str

    @property
    def is_product(self) -> bool:
        return is_product(self.path)


def is_product(path: str) -> bool:
    """Whether a file is part of the thing itself, and not of its tests, examples or docs."""
    return not _NOT_PRODUCT.search(path)


def is_searched(path: str) -> bool:
    """Whether a file is code or configuration, as `grep` takes it."""
    is_code = path.endswith(_SUFFIXES) or _matcher(_NAMES)(path)
    return bool(is_code) and not _matcher(_LEFT_OUT)(path)


@cache
def _matcher(globs: tuple[str, ...]) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, globs))).match


def without_comment(line: str) -> str:
    line = line[:_LONGEST_LINE]
    may_have_one = "/" in line or "#" in line or "*" in line or "--" in line
    return _COMMENT.sub("", line) if may_have_one else line


def lines_of(path: str, text: str, words: Iterable[str]) -> Iterator[CodeLine]:
    """What `grep` would give for one file."""
    for word in words:
        found = text.find(word)
        while found >= 0:
            end = text.find("\n", found) % (len(text) + 1)
            line = without_comment(text[text.rfind("\n", 0, found) + 1 : end])
            if _has_word(line, word):
                yield CodeLine(path, line)
            found = text.find(word, end)


def _has_word(text: str, word: str) -> bool:
    """Without a pattern, which would have to be compiled for each word."""
    pieces = text.split(word)
    return any(
        not _WORD_CHARACTER.search(before[-1:] + after[:1]) for before, after in pairwise(pieces)
    )


class Matches:
    """Git's rows for some words. One is taken apart when it is asked for: few ever are."""

    def __init__(self, rows: bytes = b"") -> None:
        self._rows = rows  # each a path, NUL, a line and a line feed
        self._first: dict[bytes, int] = {}  # where each word that was asked for first occurs

    def lines_with(self, word: str) -> Iterator[CodeLine]:
        rows, wanted = self._rows, word.encode()
        if wanted not in self._first:
            self._first[wanted] = rows.find(wanted)
        found = self._first[wanted]
        while found >= 0:
            end = rows.index(b"\n", found)
            path, _, text = rows[rows.rfind(b"\n", 0, found) + 1 : end].partition(b"\0")
            line = without_comment(text.decode(errors="replace"))
            if _has_word(line, word):
                yield CodeLine(os.fsdecode(path), line)
            found = rows.find(wanted, end)

    def updated(self, newer: "Matches") -> "Matches":
        """These matches, with those of `newer` in place of the ones in its files."""
        rows = list(io.BytesIO(newer._rows))
        replaced = set(map(_path_of, rows))
        kept = [row for row in io.BytesIO(self._rows) if _path_of(row) not in replaced]
        return Matches(b"".join(sorted([*kept, *rows], key=_path_of)))


def _path_of(row: bytes) -> bytes:
    return row.partition(b"\0")[0]


def grep(
    repo: Repo,
    words: Sequence[str],
    *,
    option: str = "",
    commit: str = "",
    only: Sequence[str] = (),
) -> Matches:
    """The lines that hold any of the words: in `commit`, or where `option` tells git to look."""
    pathspecs = [f":(literal){path}" for path in only] or _PATHSPECS
    rows = run_grep(repo, words, where=[commit or option, "--", *pathspecs])
    return Matches(rows.replace(f"{commit}:".encode(), b"") if commit else rows)


def run_grep(repo: Repo, words: Sequence[str], *options: str, where: Sequence[str]) -> bytes:
    """Git's output for any of these whole words."""
    plain = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
    command = ("grep", "-I", "-z", *plain, *options)
    pattern = rf"(?<!\w){_any_of(sorted(words))}(?!\w)"
    try:  # one Perl pattern is many times faster than a fixed string for each word
        return repo.run(*command, "-P", "-e", pattern, *where, ok=(0, 1))
    except GitError:  # git can be built without Perl patterns
        fixed = "\n".join(words).encode()
        return repo.run(*command, "-w", "-F", "-f", "-", *where, stdin=fixed, ok=(0, 1))


def _any_of(words: Sequence[str]) -> str:
    """A pattern for sorted words. Grouping them by their first letter halves a search's time."""
    groups = (
        re.escape(first) + "(?:" + "|".join(re.escape(word[1:]) for word in group) + ")"
        for first, group in groupby(words, key=lambda word: word[0])
    )
    return f"(?:{'|'.join(groups)})"
