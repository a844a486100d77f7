"""The commit that brought a fact, which stands in for a pin that is absent."""

import re
from collections.abc import Hashable, Mapping

from memfile.document import Entry, fields, sources
from memfile.document.dates_and_budgets import date_or_none
from memfile.errors import MemfileError
from memfile.git.paths import Paths
from memfile.git.trees import stays_inside
from memfile.project import Project
from memfile.system.disk import decode

_BULLET = r"[ \t]*+(?:[-*+]|\d++[.)])[ \t]"
_ITEM = rf"(?m)^{_BULLET}(.*+(?:\n(?!{_BULLET}|[ \t]*+(?:[#>\r\n]|---)).++)*+)"
_FIELD_NAME = re.compile("source|confirmed|review|pin")
_NOT_LETTERS = re.compile(r"[\W_]+")

Key = tuple[str, Hashable]


class Origins:
    """The first commit to hold each claim with its pin, or its source and date, in any file.

    So a fact keeps its origin when it is archived, restored, re-wrapped or postponed. No
    version is parsed whole: only list items that begin like the fact are taken apart.
    """

    def __init__(self, project: Project, git: Paths) -> None:
        self._project = project
        self._git = git
        self._read: set[str] = set()
        self._items: dict[str, list[tuple[str, str]]] = {}  # with their commits, by `_letters`

    def commit_of(self, document: str, fact: Entry) -> str | None:
        if document not in self._read and stays_inside(document):
            self._index({document, *self._project.shared_files()} - self._read)
        wanted = _key(fact.text, fact.values)
        for item, commit in self._items.get(_letters(fact.raw), ()):
            parts = fields.split("\n".join(map(str.strip, item.split("\n"))), fields.FACT)
            values = {name: field.value for name, field in parts.fields.items()}
            if _key(parts.text, values) == wanted:
                return commit
        return None

    def _index(self, names: set[str]) -> None:
        repo, seen = self._project.require_repo("Drift"), set[str]()
        self._read |= names
        if uncommitted := [name for name in names if not repo.file_id("HEAD", name)]:
            names = names | {repo.staged_renames.get(name, name) for name in uncommitted}
        for version in self._git.history(names):
            items = _items(repo.listed_file(version.blob, version.path, version.commit)) - seen
            seen |= items
            for item in items:
                self._items.setdefault(_letters(item), []).append((item, version.commit))


def _items(data: bytes) -> set[str]:
    try:
        return set(re.findall(_ITEM, decode(data, "")[0]))
    except MemfileError:  # a version that was mended later
        return set()


def _letters(item: str) -> str:
    """The letters and digits before an item's fields: a quick first test for the same claim."""
    return _NOT_LETTERS.sub("", _FIELD_NAME.split(item.casefold(), maxsplit=1)[0])


def _key(text: str, values: Mapping[str, str]) -> Key:
    """A formatter may respell a source, and emphasis in a claim, and it is the same fact."""
    claim = fields.identify(re.sub(r"[*_\\]", "", text))
    if values.get("pin"):
        return claim, values["pin"].strip("`")
    parts = sources.split_sources(values.get("source", ""))
    return claim, (date_or_none(values.get("confirmed", "")), *map(sources.place_of, parts))
