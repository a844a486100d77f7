"""The lines of instruction files that are most likely to be stale. They have no dates to go by."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from memfile.document import Document, Entry
from memfile.git.log import Commit
from memfile.git.process import GitError
from memfile.hosts.table import is_markdown
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project.generated import POINTER
from memfile.stale import paths
from memfile.stale.claims import Passage, passages
from memfile.stale.history import History, Line
from memfile.stale.snapshots import Present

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
    run.batch = [CheckedFile(run, document) for document in documents]
    lines = list(chain.from_iterable(map(_lines_of, run.batch)))
    if history := run.stale_lines.history:
        lines = list(_with_history(run, history, lines))
    period = run.project.settings.review_days
    suspects = [line for line in lines if line.findings or line.weight >= period]
    suspects.sort(key=lambda line: (len(line.findings), line.weight), reverse=True)
    only_old = [line for line in suspects if not (line.findings or line.commits)]
    surplus = {line.entry for line in only_old[_MOST_FOR_AGE_ALONE:]}
    return [line for line in suspects if line.entry not in surplus][:_MOST_LISTED]


def _lines_of(file: CheckedFile) -> Iterator[SuspectLine]:
    """Each entry that may be stale, with all the files that it names."""
    document = file.document
    findings: dict[Entry | None, list[Finding]] = defaultdict(list)
    for finding in engine.check(file, _RULES):
        findings[document.entry_at(finding.line)].append(finding)
    named: dict[Entry, list[str]] = defaultdict(list)
    for passage in passages(document, document.entries):
        named[passage.entry] += _named_files(passage, file.run.stale_lines.now)
    for entry in document.entries:
        if entry.kind in _KINDS and (findings[entry] or _makes_a_claim(entry)):
            yield SuspectLine(document, entry, findings[entry], None, named[entry])


def _makes_a_claim(entry: Entry) -> bool:
    """An import, the head of a table and `import`'s pointer do not, however old they are."""
    is_import = all(word.startswith("@") for word in entry.text.split())
    is_table_head = entry.kind == "row" and entry.end > entry.line
    return not (is_import or is_table_head or entry.text == POINTER)


def _named_files(passage: Passage, now: Present) -> Iterator[str]:
    """A folder changes all the time, and a line that points to a page holds whatever that says."""
    for _, _, claim in paths.mentions(passage):
        path = isinstance(claim, paths.PathClaim) and claim.locate(now)
        if path and now.files.tree.has(path) and not is_markdown(path):
            yield path


def _with_history(
    run: LintRun, history: History, lines: list[SuspectLine]
) -> Iterator[SuspectLine]:
    """Each with its age, and with only the files that have changed since it was written."""
    committed: dict[Entry, list[Line]] = {}
    for line in lines:
        texts = filter(str.strip, line.document.lines_of(line.entry))
        found = [history.find(line.document.name, text) for text in texts]
        committed[line.entry] = list(filter(None, found))
    edits = history.last_edits(list(chain.from_iterable(committed.values())))
    changes: dict[str, list[Commit]] = {}
    with suppress(GitError):  # a clone without old trees ranks by findings and age alone
        changes = history.commits_by_path(set(chain.from_iterable(line.paths for line in lines)))
    for line in lines:
        if not committed[line.entry]:
            yield line._replace(paths=())
            continue
        written = max(edits[part].day for part in committed[line.entry])
        commits: set[str] = set()
        changed: dict[str, None] = {}
        for path in line.paths:
            for commit in changes.get(path, ()):
                if commit.commit_day > written.isoformat():
                    commits.add(commit.id)
                    changed[path] = None
        age = (run.today - written).days
        yield line._replace(age=age, paths=list(changed), commits=len(commits))
