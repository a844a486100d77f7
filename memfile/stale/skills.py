"""Skills, subagents and slash commands that a text names."""

import re
from collections.abc import Iterator

from memfile.stale.claim import Claim, Lapse, Mention
from memfile.stale.code_search import is_product
from memfile.stale.passages import Passage
from memfile.stale.snapshots import Present, Snapshot

# `/ship`, `/ship <version>` or `ship-it`. One bare word may be anything.
_SKILL = r"/[a-z][a-z0-9-]++(?= |$)|[a-z][a-z0-9]*+(?:-[a-z0-9]++)++$"


class SkillClaim(Claim):
    """An agent knows each by the name of its file or folder."""

    def __init__(self, written: str) -> None:
        self._written = written
        self._name = written.removeprefix("/")

    def _file(self, snapshot: Snapshot) -> str | None:
        files = snapshot.files_ending(f"/{self._name}/SKILL.md")
        for path in snapshot.files_ending(f"/{self._name}.md"):
            if "/commands/" in f"/{path}" or "/agents/" in f"/{path}":
                files.append(path)
        return next((path for path in files if is_product(path.rpartition(self._name)[0])), None)

    def holds(self, now: Snapshot) -> bool:
        return bool(self._file(now))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._file(then)
        if not path or any(now.ending_in(self._name)):
            return None
        if isinstance(now, Present) and now.may_exist(path):  # installed, and ignored by git
            return None
        message = f"{path}, which was `{self._written}`, was deleted"
        return Lapse(
            path, message, path, lambda snapshot: snapshot.exists(path), traces=(self._name,)
        )


def mentions(passage: Passage) -> Iterator[Mention]:
    if passage.is_code:
        return
    for start, code in passage.code:
        if ("-" in code or code[0] == "/") and (found := re.match(_SKILL, code)):
            yield Mention(start, start + found.end(), SkillClaim(found[0]))
