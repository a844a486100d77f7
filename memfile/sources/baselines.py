"""A cited file as it was when its fact was confirmed."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memfile.document import Entry
from memfile.git.repo import GitError
from memfile.sources import pins
from memfile.sources.files import Files

if TYPE_CHECKING:
    from memfile.sources.origins import Origins


class Confirmed(NamedTuple):
    """The version to compare with. `data` is the present file's very bytes if it is that one."""

    pin: str
    data: bytes
    stands_in: bool = False  # the pinned version is absent; this one was committed with the fact


class Lacking(NamedTuple):
    """There is no version to compare with."""

    pin: str
    reason: str


class Baselines:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.pins = pins.Pins(files)

    def of(
        self, document: str, fact: Entry, cited: list[str], path: str, path_now: str
    ) -> Confirmed | Lacking:
        """The baseline of `path`, which is one of the files `cited` and is `path_now` today."""
        written = pins.split(fact.get("pin"))
        candidates = [written[cited.index(path)]] if len(written) == len(cited) else written
        pin = candidates[0] if len(candidates) == 1 and len(written) == len(cited) else ""
        present = self._files.read(path_now)
        for candidate in candidates:
            if present is not None and self.pins.matches(candidate, path_now):
                return Confirmed(candidate, present)
        try:
            data = self.pins.blob(pin, path)
            if data is not None:
                return Confirmed(pin, data)
            found = self._committed_with(document, fact, path, path_now)
        except GitError as error:
            return Lacking(pin, f"The confirmed version of {path} cannot be read: {error.cause}.")
        if isinstance(found, Lacking):
            if written and self._files.is_private(path_now):
                return Lacking(pin, f"{path} has changed, and git has no copy to compare it with.")
            if written:
                return Lacking(pin, f"Git no longer has the pinned version of {path}.")
            return found
        if written and not any(map(found.pin.startswith, candidates)):
            return Confirmed(pin, found.data, stands_in=True)
        return found

    def commit_of(self, document: str, fact: Entry) -> str | None:
        """The commit that brought the fact."""
        return self._origins.commit_of(document, fact) if self._files.git else None

    @cached_property
    def _origins(self) -> "Origins":
        from memfile.sources.origins import Origins

        assert self._files.git
        return Origins(self._files.project, self._files.git)

    def _committed_with(
        self, document: str, fact: Entry, path: str, path_now: str
    ) -> Confirmed | Lacking:
        repo = self._files.repo
        if not repo:
            return Lacking("", "There is no pin, and this is not a git repository.")
        commit = self.commit_of(document, fact)
        if not commit:
            return Lacking("", "There is no pin, and the fact is not committed yet.")
        if commit in repo.shallow:
            return Lacking("", "There is no pin, and this clone's history is cut short.")
        blob = repo.file_id(commit, path)
        present = self._files.read(path_now)
        if blob and present is not None and self.pins.matches(blob, path_now):
            return Confirmed(blob, present)
        data = repo.file(commit, path)
        if blob and data is not None:
            return Confirmed(blob, data)
        return Lacking("", f"There is no pin, and {path} was not committed with the fact.")
