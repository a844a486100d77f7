"""Searching a tree's code and configuration for words, with `git grep`."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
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
_WORDS_AT_ONCE = 500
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
    if any(fnmatchcase(path, pattern) for pattern in _LEFT_OUT):
        return False
    return path.endswith(_SUFFIXES) or any(fnmatchcase(path, pattern) for pattern in _NAMES)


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


def grep(
    repo: Repo,
    words: Sequence[str],
    *,
    option: str = "",
    commit: str = "",
    only: Sequence[str] = (),
) -> list[CodeLine]:
    """The lines that hold any of the words: in `commit`, or where `option` tells git to look."""
    pathspecs = [f":(literal){path}" for path in only] or _PATHSPECS
    where = (commit or option, "--", *pathspecs)
    rows: list[bytes] = []
    for start in range(0, len(words), _WORDS_AT_ONCE):
        rows += _run(repo, words[start : start + _WORDS_AT_ONCE], where).split(b"\n")
    found = []
    for row in rows:
        path, separator, text = row.partition(b"\0")
        if separator:
            name = os.fsdecode(path).removeprefix(f"{commit}:")
            found.append(CodeLine(name, without_comment(text.decode(errors="replace"))))
    return found


def _run(repo: Repo, words: Sequence[str], where: Sequence[str]) -> bytes:
    plain = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
    command = ("grep", "-I", "-z", *plain)
    try:  # one Perl pattern is many times faster than a fixed string for each word
        return repo.run(*command, "-P", "-e", _any_of(words).pattern, *where, ok=(0, 1))
    except GitError:  # git can be built without Perl patterns
        fixed = "\n".join(words).encode()
        return repo.run(*command, "-w", "-F", "-f", "-", *where, stdin=fixed, ok=(0, 1))


def by_word(words: Sequence[str], lines: Iterable[CodeLine]) -> dict[str, list[CodeLine]]:
    found: dict[str, list[CodeLine]] = {word: [] for word in words}
    pattern = _any_of(words)
    for line in lines:
        for longest in set(pattern.findall(line.text)):
            found[longest].append(line)
    # Where one word is part of another (`name` of `"name"`), the pattern gave only the longer.
    for word in words:
        for longer in words:
            if word != longer and word in longer and _has_word(longer, word):
                found[word] += found[longer]
    return found


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?:{choices})(?!\w)", re.ASCII)
