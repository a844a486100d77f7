"""Which statements count after a commit, given which counted after its parents."""

from collections.abc import Callable, Collection, Iterator

from memfile.context.versions import ON_DISK, Version, Versions, changes, key_of
from memfile.document import Entry, Section, parts
from memfile.git import log
from memfile.project import settings, settings_files

STRICT = "load_unreviewed"


class Replay:
    """In the sections `reviewed_only`, a person's additions need approval too."""

    def __init__(self, versions: Versions, reviewed_only: Collection[Section]) -> None:
        self.versions = versions
        self.reviewed_only = reviewed_only
        self.pending: dict[str, Version] = {}  # only where that is not what the commit holds
        self.bases: list[str] = []  # the versions that a review may have compared with

    def changes_in(self, commit: str, parents: list[str]) -> list[str]:
        return list(changes(self._merged(parents, self.versions.at), self.versions.at(commit)))

    def after(
        self,
        commit: str,
        parents: list[str],
        by_agent: Collection[str],
        approvals: Collection[str] = (),
    ) -> Version:
        held, before = self.versions.at(commit), self._merged(parents, self.versions.at)
        trusted = self._merged(parents, self._trusted)
        removed = set()
        unapproved = []  # a person who only moves an agent's rule has not approved it
        for key in before.keys() - held.keys():
            is_lifted = commit == ON_DISK and before[key].name == STRICT
            if f"-{key}" not in by_agent and not is_lifted:
                removed.add(before[key].name)
            if key not in trusted:
                unapproved.append(before[key].value)
        for key, new in held.items():
            if key in before:
                continue
            needs_review = new.section in self.reviewed_only
            if f"+{key}" in by_agent or needs_review or (new.entry and new.value in unapproved):
                removed.discard(new.name)  # its earlier wording, place or dates still count
            else:
                trusted[key] = new
        for key in trusted.keys() - held.keys():
            if trusted[key].name in removed:
                del trusted[key]
        if approvals and trusted.keys() != held.keys():
            both = trusted | held
            differing = {key: both[key] for key in trusted.keys() ^ held.keys()}
            for key in self._approved(commit, differing, approvals):
                trusted.pop(key, None)
                if key in held:
                    trusted[key] = held[key]
        if trusted.keys() != held.keys():
            self.pending[commit] = trusted
        return dict(trusted)

    def _trusted(self, commit: str | None) -> Version:
        return self.pending[commit] if commit in self.pending else self.versions.at(commit)

    def _merged(self, parents: list[str], version_at: Callable[[str | None], Version]) -> Version:
        """With one parent, its version. With more, a three-way merge of theirs."""
        merged = dict(version_at(next(iter(parents), None)))
        for parent in parents[1:]:
            other = version_at(parent)
            if differing := other.keys() ^ merged.keys():
                repo = self.versions.project.require_repo("A merge")
                fork = version_at(log.merge_base(repo, parents[0], parent))
                merged |= other
                for key in differing.intersection(fork):
                    del merged[key]
        return merged

    def _approved(self, commit: str, differing: Version, digests: Collection[str]) -> Iterator[str]:
        """The keys that `digests` approve. Each names both sides of a change since some base."""
        from memfile.review.model import digest

        for name in self.versions.names:
            is_settings = name in settings.FILES
            subject = "the settings" if is_settings else "run notes"
            new = self._whole_text(commit, name)
            olds = {None, *(self._whole_text(base, name) for base in self.bases)}
            if any(digest(name, subject, old, new) in digests for old in olds):
                for key, each in differing.items():
                    if is_settings or (each.path, each.section) == (name, Section.NOTES):
                        yield key

        held = self.versions.at(commit)
        replaced: dict[str, Entry | None] = {"": None}
        for base in self.bases:
            for name in self.versions.names:
                document = self.versions.document(base, name)
                for entry in document.entries_in(*self.versions.sections, Section.PROPOSED):
                    if (key := key_of(document.name, entry)) not in held:
                        replaced[key] = entry
        for key, each in differing.items():
            if key not in held and digest(each.path, each.section, each.entry, None) in digests:
                yield key
            for old_key, old_entry in replaced.items() if key in held else ():
                if digest(each.path, each.section, old_entry, each.entry) in digests:
                    yield from (key, old_key)

    def _whole_text(self, commit: str, name: str) -> str | None:
        """Settings and run notes are approved whole."""
        if name in settings.FILES:
            return settings_files.text_of(name, self.versions.read(commit, name))
        return parts.texts(self.versions.document(commit, name)).get("notes")
