"""Finding a file's stale lines: first what fails today, then whether it held when written."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from memfile.document import Document, Entry
from memfile.git.repo import GitError
from memfile.git.threads import in_background
from memfile.sources.files import Endings, Files
from memfile.stale import code_search, paths
from memfile.stale.cache import Cache
from memfile.stale.causes import Cause, Causes
from memfile.stale.claim import Claim, CodeClaim, Lapse
from memfile.stale.commands import TaskClaim
from memfile.stale.dating import Dating, Writing
from memfile.stale.history import History
from memfile.stale.passages import passages
from memfile.stale.paths import PathClaim
from memfile.stale.snapshots import Present
from memfile.stale.statements import Cited, Statement, statements

_PARTIAL = "this clone lacks old versions of its files"


class Subject(NamedTuple):
    """The entries to judge. What a fact has `cited` is left to the rules for sources."""

    document: Document
    entries: Sequence[Entry]
    cited: Cited


class StaleLine(NamedTuple):
    statement: Statement
    cause: Cause
    is_dated: bool  # whether a commit has the line
    is_minor: bool = False  # the evidence against it is weak


class Verdict(NamedTuple):
    stale: list[StaleLine]
    cited: list[StaleLine]  # the lost path is the fact's source, which `source-missing` reports
    unchecked: dict[str, list[Statement]]  # by the reason why history could not judge them


class _Lapsed(NamedTuple):
    statement: Statement
    lapse: Lapse
    writing: Writing | None


class _Case:
    """A file's statements that are still in doubt."""

    def __init__(self, subject: Subject, suspects: list[Statement]) -> None:
        self.subject = subject
        self.cache: Cache | None = None
        self.undated = suspects  # after `date`, those whose line no commit has
        self.dated: list[tuple[Statement, Writing]] = []

    def date(self, written: dict[int, Writing]) -> None:
        suspects, self.undated = self.undated, []
        examples = self.cache.examples if self.cache else set()
        for suspect in suspects:
            writing = written.get(suspect.passage.line_of(suspect.start))
            if not writing:
                self.undated.append(suspect)
            elif not examples or _example_key(suspect, writing) not in examples:
                self.dated.append((suspect, writing))


class StaleLines:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.now = Present(files)

    @cached_property
    def history(self) -> History | None:
        """None outside git, and before the first commit."""
        repo = self._files.repo
        history = History(repo, self._files.tree) if repo else None
        return history if history and history.tips else None

    @cached_property
    def _dating(self) -> Dating:
        assert self.history and self._files.repo
        return Dating(self.history, self._files.tree, self._files.repo.uses_cache)

    def written(self, document: Document) -> dict[int, Writing]:
        """When each line was last written. Lines that no commit has are left out."""
        return self._dating.written([document])[0] if self.history else {}

    def prefetch_blame(self, names: Sequence[str]) -> AbstractContextManager[None]:
        """Begin on the history of files that are about to be checked."""
        return self._dating.prefetch_blame(names) if self.history else nullcontext()

    def named_paths(self, document: Document) -> dict[Entry, list[str]]:
        """The files and folders that each entry names, of those that are there now."""
        found: dict[Entry, list[str]] = {}
        for passage in passages(document, document.entries):
            for mention in paths.mentions(passage):
                claim = mention.claim
                path = claim.locate(self.now) if isinstance(claim, PathClaim) else None
                if path and path not in found.setdefault(passage.entry, []):
                    found[passage.entry].append(path)
        return found

    def check(self, subjects: Sequence[Subject]) -> list[Verdict]:
        """A verdict on each. They go together, since a search costs a pass over the code."""
        cases = [_Case(subject, self._suspects(subject)) for subject in subjects]
        if any(case.undated for case in cases) and self.history:
            self._date([case for case in cases if case.undated])
            with self.history.prefetch_listings(_commits_to_list(cases)):
                self._search_the_present(cases)
            self._search_the_past(cases, self.history)
        return list(map(self._verdict_on, cases))

    def _suspects(self, subject: Subject) -> list[Statement]:
        """The statements that fail today, and those that only a search can tell about."""
        return [
            statement
            for statement in statements(*subject, self.now)
            if isinstance(statement.claim, CodeClaim) or not statement.claim.holds(self.now)
        ]

    def _date(self, cases: list[_Case]) -> None:
        """Find who wrote each suspect, and drop those that the cache can answer for."""
        for case in cases:
            case.cache = cache = self._dating.cache(case.subject.document.name)
            if cache.witnesses:
                case.undated = [one for one in case.undated if not self._has_witness(one, cache)]
        cases = [case for case in cases if case.undated]
        dates = self._dating.written([case.subject.document for case in cases])
        for case, written in zip(cases, dates, strict=True):
            case.date(written)

    def _search_the_present(self, cases: list[_Case]) -> None:
        """Drop the suspects that the code bears out. Common words would bring too many lines."""
        has_words = any(suspect.claim.search_words for case in cases for suspect, _ in case.dated)
        if has_words and self._sample:
            _drop_witnessed(cases, self._sample)
        _drop_witnessed(cases, self.now)

    @cached_property
    def _sample(self) -> Present | None:
        return self.now.sample()

    def _search_the_past(self, cases: list[_Case], history: History) -> None:
        dated = sorted((pair for case in cases for pair in case.dated), key=lambda one: one[1].time)
        words: dict[str, set[str]] = {}
        for suspect, writing in dated:
            if suspect.claim.search_words:
                words.setdefault(writing.commit, set()).update(suspect.claim.search_words)
        if len(words) < 2:
            history.search(words)
            return
        with in_background() as pool:
            search = pool.submit(history.search, words)
            # Meanwhile, read what the other claims will be judged by.
            for suspect, writing in dated:
                if not suspect.claim.search_words:
                    with suppress(GitError):
                        suspect.claim.was_true(history.at(writing.commit))
            search.result()

    def _verdict_on(self, case: _Case) -> Verdict:
        verdict = Verdict([], [], {})
        lapsed = list(self._judge_undated(case.undated, verdict))
        if case.cache:
            for suspect, writing in case.dated:
                lapsed += self._judge_dated(suspect, writing, case.cache, verdict)
            case.cache.save()
        for line in sorted(self._traced(lapsed), key=lambda one: one.statement.spot):
            citations = case.subject.cited.get(line.statement.entry, ())
            if any(citation.path == line.cause.lapse.subject for citation in citations):
                verdict.cited.append(line)
            else:
                verdict.stale.append(line)
        return verdict

    def _has_witness(self, suspect: Statement, cache: Cache) -> bool:
        """Whether the file that bore a claim out last time still does, which saves a search."""
        claim = suspect.claim
        if not isinstance(claim, CodeClaim) or suspect.key not in cache.witnesses:
            return False
        path = cache.witnesses[suspect.key]
        lines = code_search.lines_of(path, self.now.text(path), claim.search_words)
        return bool(claim.witness(lines))

    def _judge_dated(
        self, suspect: Statement, writing: Writing, cache: Cache, verdict: Verdict
    ) -> Iterator[_Lapsed]:
        """Judge a statement by the commit that wrote it, or note that it cannot be judged."""
        assert self.history
        then, claim = self.history.at(writing.commit), suspect.claim
        try:
            was_true = claim.was_true(then)
            lapse = claim.lapse(then, self.now) if was_true else None
        except GitError as error:
            reason = _PARTIAL if self.history.is_partial else str(error).rstrip(".")
            verdict.unchecked.setdefault(reason, []).append(suspect)
            return
        if lapse and self._is_reported(suspect, lapse):
            yield _Lapsed(suspect, lapse, writing)
        elif not was_true and writing.is_exact:
            if cache.is_kept:
                cache.examples.add(_example_key(suspect, writing))
        elif not was_true:
            is_shallow = writing.commit in self.history.repo.shallow
            self._note(suspect, "this clone is shallow" if is_shallow else _PARTIAL, verdict)

    def _judge_undated(self, suspects: list[Statement], verdict: Verdict) -> Iterator[_Lapsed]:
        """A line that no commit has may be of any age, so all of history speaks against it."""
        repo = self._files.repo
        for suspect in suspects:
            lapse = self._undated_lapse(suspect.claim)
            if lapse and self._is_reported(suspect, lapse):
                yield _Lapsed(suspect, lapse, None)
            elif isinstance(suspect.claim, CodeClaim):
                continue
            elif not repo:
                self._note(suspect, "this is not a git repository", verdict)
            elif repo.shallow and isinstance(suspect.claim, PathClaim):
                self._note(suspect, "this clone is shallow", verdict)

    def _undated_lapse(self, claim: Claim) -> Lapse | None:
        if isinstance(claim, TaskClaim):
            return claim.undefined(self.now)
        if not isinstance(claim, PathClaim) or not self.history or claim.is_ending(self.now):
            return None
        tracked = [place for place in claim.places if place in self._files.once_tracked]
        if not tracked and not claim.is_exact and ("/" in claim.written or claim.is_plain):
            tracked = self._once_tracked[claim.written]
            if "/" not in claim.written and len(tracked) > 1:
                return None
        return claim.gone(tracked[0]) if tracked else None

    @cached_property
    def _once_tracked(self) -> Endings:
        return Endings(self._files.once_tracked)

    def _is_reported(self, suspect: Statement, lapse: Lapse) -> bool:
        claim = suspect.claim
        if not suspect.is_asserted:
            return False
        if isinstance(claim, PathClaim):
            return not any(map(self.now.may_exist, {lapse.evidence, *claim.places}))
        return True

    def _note(self, suspect: Statement, lack: str, verdict: Verdict) -> None:
        """Name a claim that fails today as unchecked, if the line surely makes it."""
        claim = suspect.claim
        if not (claim.is_plain and suspect.is_asserted):
            return
        if isinstance(claim, PathClaim):
            is_there = claim.is_ending(self.now) or any(map(self.now.may_exist, claim.places))
            if is_there:
                return
        verdict.unchecked.setdefault(lack, []).append(suspect)

    def _traced(self, lapsed: list[_Lapsed]) -> Iterator[StaleLine]:
        if not lapsed:
            return
        from memfile.stale import doubts

        traceable = []
        for one in lapsed:
            if one.writing or isinstance(one.statement.claim, PathClaim):
                traceable.append(one)
            else:  # a task that may never have been defined
                yield StaleLine(one.statement, Cause(one.lapse), is_dated=False)
        if not (traceable and self.history):
            return
        lapses = [one.lapse for one in traceable]
        causes = Causes(self.history, self.now, lapses, [one.writing for one in traceable])
        self.now.search(word for lapse in lapses for word in lapse.traces)
        for statement, lapse, writing in traceable:
            cause = causes.of(statement.claim, lapse)
            if not (isinstance(statement.claim, PathClaim) and causes.is_transient(cause)):
                is_minor = doubts.is_minor(statement, cause, self.now)
                yield StaleLine(statement, cause, bool(writing), is_minor)


def _commits_to_list(cases: list[_Case]) -> list[str]:
    """Those that wrote a claim which needs no search of the code, oldest first."""
    writings = {w for case in cases for one, w in case.dated if not one.claim.search_words}
    return list(dict.fromkeys(w.commit for w in sorted(writings, key=attrgetter("time", "commit"))))


def _drop_witnessed(cases: list[_Case], code: Present) -> None:
    claims = (suspect.claim for case in cases for suspect, _ in case.dated)
    code.search(word for claim in claims for word in claim.search_words)
    for case in cases:
        if cache := case.cache:
            case.dated = [pair for pair in case.dated if not _finds_witness(pair[0], code, cache)]


def _finds_witness(suspect: Statement, code: Present, cache: Cache) -> bool:
    claim = suspect.claim
    if not isinstance(claim, CodeClaim):
        return False
    path = claim.witness(code.lines_with(*claim.search_words))
    if path:
        cache.witnesses[suspect.key] = path
    return bool(path)


def _example_key(statement: Statement, writing: Writing) -> str:
    return f"{writing.commit[:12]} {statement.key}"
