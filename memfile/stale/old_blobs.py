"""Which files held some words at any of several commits. Each version of a file is read once."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from memfile.git.differences import changes_between
from memfile.git.repo import Repo, names
from memfile.git.threads import parallel_map
from memfile.stale import code_search
from memfile.stale.code_search import Matches

_FILE_MODES = ("100644", "100755")
_SHARES_PER_CORE = 3  # some take longer than others
_SMALLEST_SHARE = 500  # versions; fewer are not worth a process of their own

_Version = tuple[str, str]  # a path and a blob


def files_with(repo: Repo, commits: Sequence[str], words: Sequence[str]) -> dict[str, set[str]]:
    """Each word's files, of those that are searched. It is quickest with the commits in order."""
    is_searched = cache(code_search.is_searched)
    found = {(path, blob) for path, blob in _versions(repo, commits) if is_searched(path)}
    # Git stores a version as its difference from another, so those of one file are read together.
    versions = sorted(found)
    size = max(len(versions) // (_SHARES_PER_CORE * (os.cpu_count() or 1)) + 1, _SMALLEST_SHARE)
    shares = [versions[start : start + size] for start in range(0, len(versions), size)]
    answers = parallel_map(partial(_grep, repo, words), shares)
    paths: dict[str, set[str]] = {word: set() for word in words}
    for share, matches in zip(shares, answers, strict=True):
        for word in words:
            paths[word].update(share[int(line.path)][0] for line in matches.lines_with(word))
    return paths


def _versions(repo: Repo, commits: Sequence[str]) -> Iterator[_Version]:
    for row in names(repo.run("ls-tree", "-rz", commits[0])):
        details, _, path = row.partition("\t")
        if details.startswith(_FILE_MODES):
            yield path, details.rpartition(" ")[2]
    for changes in changes_between(repo, commits, "AMT").values():
        yield from ((one.path, one.blob) for one in changes if one.mode in _FILE_MODES)


def _grep(repo: Repo, words: Sequence[str], versions: list[_Version]) -> Matches:
    """`git grep` takes loose blobs slowly, so they go into an index, named by their position."""
    entries = "".join(f"100644 {blob}\t{at:08}\n" for at, (_, blob) in enumerate(versions))
    with tempfile.TemporaryDirectory() as folder:
        scratch = repo.with_index(Path(folder, "index"))
        scratch.write_index(
            "update-index", "--no-split-index", "--index-info", stdin=entries.encode()
        )
        # `--text`, or attributes such as `* binary` would be applied to these names.
        rows = code_search.run_grep(scratch, words, "--text", "--threads=1", where=["--cached"])
    return Matches(rows)
