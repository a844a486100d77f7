"""A cited file as it was when its fact was confirmed.

A fact's `pin` has the start of each cited file's blob id. Where there is none, or git lacks the
blob, the commit that brought the fact stands in.
"""

import re
from collections.abc import Hashable, Mapping
from functools import cache
from typing import NamedTuple

from memfile.document import Entry, fields, sources
from memfile.document.fields import date_or_none
from memfile.git.blobs import Hasher, blob_id, likely_ids
from memfile.git.process import GitError
from memfile.git.repo import Repo, ignoring_bad_content
from memfile.git.trees import GitTree, stays_inside
from memfile.sources.files import Files
from memfile.system.disk import MAX_BYTES, decode

PIN_LENGTH = 10

_BULLET = r"[ \t]*+(?:[-*+]|\d++[.)])[ \t]"
_ITEM = rf"(?m)^{_BULLET}(.*+(?:\n(?!{_BULLET}|[ \t]*+(?:[#>\r\n]|---)).++)*+)"


class Baseline(NamedTuple):
    """The version to compare with. `data` is the present file's very bytes if it is that one."""

    pin: str
    data: bytes | None = None
    reason: str = ""  # why the confirmed version is lacking; any `data` is then a later one


def join_pins(ids: list[str]) -> str:
    return " ".join(found[:PIN_LENGTH] for found in ids) if all(ids) else ""


class Baselines:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._repo = files.repo
        self._searched: set[str] = set()  # memory files whose history was read
        self._commits: dict[Hashable, str] = {}  # the first commit of each fact
        self.id_of = cache(self._id_of)
        self._is_present = cache(self._names_the_present_file)
        self._blob = cache(self._read_blob)

    def of(
        self, document: str, fact: Entry, cited: list[str], path: str, path_now: str
    ) -> Baseline:
        """The baseline of `path`, which is one of the files `cited` and is `path_now` today."""
        pin, pins = "", re.findall(r"[^\s,`]+", fact.get("pin").lower())
        if len(pins) == len(cited):
            pin = pins[cited.index(path)]
            pins = [pin]
        for candidate in pins:
            if self._is_present(candidate, path_now):
                return Baseline(candidate, self._files.read(path_now))
        try:
            if (data := self._blob(pin, path)) is not None:
                return Baseline(pin, data)
            found = self._committed_with(document, fact, path, path_now)
        except GitError as error:
            return Baseline(
                pin, None, f"The confirmed version of {path} cannot be read: {error.cause}."
            )
        if not pins or found.pin.startswith(tuple(pins)):
            return found
        reason = f"{path} has changed, and git does not have the version that was confirmed."
        return Baseline(pin, found.data, reason)

    def keep(self, path: str) -> None:
        """Have git store an edited file that it tracks, unless that might copy a secret."""
        from memfile.sources.cited_file import holds_secret

        is_new = self._files.is_tracked(path) and self._read_blob(self.id_of(path), path) is None
        if self._repo and is_new and not holds_secret(self._files.content(path)):
            Hasher(self._repo).keep(path)

    def commit_of(self, document: str, fact: Entry) -> str | None:
        """The first commit to hold a claim with its pin, or its source and date, in any file.

        So a fact keeps its origin when it is archived, restored, re-wrapped or postponed.
        """
        if self._repo and document not in self._searched and stays_inside(document):
            names = {document, *self._files.project.shared_files()} - self._searched
            self._read_history(self._repo, names)
        return self._commits.get(_identity(fact.text, fact.values))

    def _id_of(self, path: str) -> str:
        """The blob id of a present file; "" if there is no telling."""
        tree, data = self._files.tree, self._files.content(path)
        if isinstance(tree, GitTree):
            return tree.entry(tree.follow(path) or path)[1]
        if self._repo:
            return Hasher(self._repo).id(path, data)
        return blob_id(data) if len(data) <= MAX_BYTES else ""

    def _names_the_present_file(self, pin: str, path: str) -> bool:
        """Git is started only for a file that it may convert: by a filter, ident or encoding."""
        data = self._files.read(path)
        if data is None or not _is_id(pin):
            return False
        if any(found.startswith(pin) for found in likely_ids(data)):
            return True
        may_convert = re.search(rb"\$Id|\0", data) or data.decode(errors="ignore").encode() != data
        is_filtered = self._repo and self._repo.filters.apply_to(path)
        return bool(may_convert or is_filtered) and self.id_of(path).startswith(pin)

    def _read_blob(self, pin: str, path: str) -> bytes | None:
        """The version of `path` that `pin` names, if git has it or can fetch it."""
        repo = self._repo
        if not (repo and _is_id(pin)):
            return None
        found = repo.object(pin)
        if not found and repo.is_partial:  # it fetches an object only by its full id
            for version in repo.versions(path):
                if version.blob and version.blob.startswith(pin):
                    found = repo.object(version.blob)
        return repo.filters.content(found, path, None) if found and found.kind == "blob" else None

    def _committed_with(self, document: str, fact: Entry, path: str, path_now: str) -> Baseline:
        repo, commit = self._repo, self.commit_of(document, fact)
        if not repo:
            cause = "this is not a git repository"
        elif not commit:
            cause = "the fact is not committed yet"
        elif commit in repo.shallow:
            cause = "this clone's history is cut short"
        elif not (blob := repo.file_id(commit, path)):
            cause = "it was not committed with the fact"
        elif self._is_present(blob, path_now):
            return Baseline(blob, self._files.read(path_now))
        else:
            return Baseline(blob, repo.file(commit, path))
        return Baseline("", None, f"{path} has no earlier version to compare with: {cause}.")

    def _read_history(self, repo: Repo, names: set[str]) -> None:
        """Note the first commit of each list item. No version is parsed whole."""
        self._searched |= names
        for name in list(names):
            if not repo.file_id("HEAD", name):
                names.add(repo.staged_renames.get(name, name))
        seen: set[str] = set()
        for version in reversed(repo.history(names, "--diff-merges=first-parent", *repo.parents)):
            with ignoring_bad_content():  # a version that was mended later
                items = set(re.findall(_ITEM, decode(repo.content(version), "")[0]))
                for item in items - seen:
                    parts = fields.split(re.sub(r"\s*\n\s*", "\n", item.strip()), fields.FACT)
                    values = {name: field.value for name, field in parts.fields.items()}
                    self._commits.setdefault(_identity(parts.text, values), version.commit)
                seen |= items


def _is_id(pin: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{4,}", pin))


def _identity(text: str, values: Mapping[str, str]) -> Hashable:
    """A formatter may respell a source, and emphasis in a claim, and it is the same fact."""
    claim = fields.identify(re.sub(r"[*_\\]", "", text))
    if values.get("pin"):
        return claim, values["pin"].strip("`")
    parts = sources.split_sources(values.get("source", ""))
    return claim, date_or_none(values.get("confirmed", "")), *map(sources.place_of, parts)
