"""The lines of instruction files that are most likely to be stale. They have no dates to go by."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import filterfalse
from typing import NamedTuple

from memfile.document import Document, Entry
from memfile.git.repo import GitError
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import protection

_MOST_LISTED = 10
_MOST_FOR_AGE_ALONE = 3
_RULES = [engine.RULES[name] for name in ("dead-reference", "stale-value", "transient")]
_KINDS = ("item", "paragraph", "row", "fence")


class SuspectLine(NamedTuple):
    document: Document
    entry: Entry
    findings: list[Finding]
    age: int | None  # in days; None if no commit has the line
    paths: Sequence[str] = ()  # the files that it names and that have changed since
    commits: int = 0  # how many commits changed them

    @property
    def weight(self) -> int:
        """Its age, counted once more for each change to the files that it names."""
        return (self.age or 0) * (1 + self.commits)


def suspect_lines(run: LintRun, documents: Sequence[Document]) -> list[SuspectLine]:
    """Those with findings, then those that weigh a review period or more; the likeliest first."""
    lines = [line for document in documents for line in _lines_of(run, document)]
    period = run.project.settings.review_days
    suspects = [line for line in lines if line.findings or line.weight >= period]
    suspects.sort(key=lambda line: (len(line.findings), line.weight), reverse=True)
    only_old = [line for line in suspects if not (line.findings or line.commits)]
    surplus = {line.entry for line in only_old[_MOST_FOR_AGE_ALONE:]}
    return [line for line in suspects if line.entry not in surplus][:_MOST_LISTED]


def _lines_of(run: LintRun, document: Document) -> Iterator[SuspectLine]:
    findings: dict[Entry | None, list[Finding]] = {}
    for finding in engine.check(CheckedFile(run, document), _RULES):
        findings.setdefault(document.entry_at(finding.line), []).append(finding)
    written = run.stale_lines.written(document)
    named = run.stale_lines.named_paths(document)
    changes = _changes(run, {path for paths in named.values() for path in paths})

    for entry in document.entries:
        if entry.kind not in _KINDS or not (entry in findings or _makes_a_claim(entry)):
            continue
        line = SuspectLine(document, entry, findings.get(entry, []), None)
        days = [written[n].day for n in range(entry.line, entry.end + 1) if n in written]
        if not days:
            yield line
            continue
        commits, paths = set(), []
        for path in named.get(entry, ()):
            if later := [commit for commit, day in changes.get(path, ()) if day > max(days)]:
                commits.update(later)
                paths.append(path)
        yield line._replace(age=(run.today - max(days)).days, paths=paths, commits=len(commits))


def _makes_a_claim(entry: Entry) -> bool:
    """An import and the head of a table do not, however old they are."""
    is_import = all(word.startswith("@") for word in entry.text.split())
    is_table_head = entry.kind == "row" and entry.end > entry.line
    return not (is_import or is_table_head)


def _changes(run: LintRun, paths: set[str]) -> dict[str, list[tuple[str, date]]]:
    """The commits that changed each file.

    A folder changes all the time, and a line that points to a document holds whatever that says.
    """
    history = run.stale_lines.history
    files = sorted(path for path in paths if (run.project.root / path).is_file())
    files = list(filterfalse(protection.is_markdown, files))
    found: dict[str, list[tuple[str, date]]] = {}
    if not (history and files):
        return found
    with suppress(GitError):  # a clone without old trees ranks by findings and age alone
        for commit in history.log(None, history.tips[0], files):
            for path in commit.changes:
                found.setdefault(path, []).append((commit.id, date.fromisoformat(commit.day)))
    return found
