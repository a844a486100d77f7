"""What happened between the base and the working tree, although comparing them cannot show it."""

from collections.abc import Iterator
from itertools import pairwise

from memfile.detect.safety import secrets
from memfile.document import Document, Entry, Section
from memfile.document.alignment import Step
from memfile.git.log import Commit
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import Project, protection, settings_files
from memfile.review.approvals import APPROVED, Trust
from memfile.review.authors import Span
from memfile.review.changes import change_of, entry_changes
from memfile.review.file_pairs import FilePair
from memfile.review.findings import mark_reserved
from memfile.review.model import Change, digest
from memfile.review.versions import key_of
from memfile.system.disk import encoding_of

Approvals = dict[str, list[Commit]]


def undone_locally(span: Span, trusted: Project, pairs: list[FilePair]) -> Iterator[str]:
    """The files with a committed change that only the working tree takes back."""
    head = span.repo.head
    for pair in pairs:
        if span.is_touched(names := span.names_in(pair)) and _hides_an_edit(span, pair, names):
            yield pair.names[0]
    known = {name for pair in pairs for name in span.names_in(pair)}
    yield from (n for n in span.passing if n not in known and _is_only_in_head(span, n))
    for name in settings_files.names_in(span.view):
        version = span.version(head, (name,))
        sides = (
            trusted.tree.read(name),
            version.data if version else None,
            span.view.tree.read(name),
        )
        before, committed, now = (settings_files.text_of(name, data) for data in sides)
        if before == now and committed != now:
            yield name


def _is_only_in_head(span: Span, name: str) -> bool:
    return bool(span.version(span.repo.head, (name,))) and span.view.read(name) is None


def _hides_an_edit(span: Span, pair: FilePair, names: tuple[str, ...]) -> bool:
    version = span.version(span.repo.head, names)
    if not version:
        return bool(pair.old and pair.new)
    if pair.new and version.data == pair.new.data and version.name == pair.new.name:
        return False
    before, now = span.state_of(pair.old), span.state_of(pair.new)
    for key in before | version.state:
        if key[0] == Section.PROPOSED or key == ("", "notes"):
            continue
        if before.get(key) == now.get(key) and version.state.get(key) != now.get(key):
            return True
    return False


def undone_rules(span: Span, pairs: list[FilePair], approvals: Approvals) -> list[Change]:
    """Decisions on rules that a person made after the base, and that have been taken back."""
    deciding = {commit.id: commit for commits in approvals.values() for commit in commits}
    found: dict[str, Change] = {}
    for pair in pairs:
        names = span.names_in(pair)
        if pair.is_ordinary or not pair.new or not span.is_touched(names):
            continue
        for commit in deciding.values():
            # An amended commit keeps its approvals, and may have lost what they were for.
            states = (span.version(at, names) for at in (commit.id, *commit.parents))
            for then in filter(None, states):
                since = FilePair(then.document, pair.new)
                for change in _taken_back(pair, since, names, set(commit.trailers(APPROVED))):
                    change.path, change.reserved_as = pair.new.name, "a rule"
                    found.setdefault(change.digest, change)
    return list(found.values())


def undone_protected(
    span: Span, run: LintRun, pair: FilePair, shown: list[Change], approvals: Approvals
) -> list[Change]:
    """The same for an instruction file's protected text, but for the changes in `shown`."""
    now = pair.new
    if not (now and pair.is_ordinary and protection.protected_entries(run.project, now)):
        return []
    names = span.names_in(pair)
    found: dict[str, Change] = {}
    for commit in {c.id: c for commits in approvals.values() for c in commits}.values():
        then = span.version(commit.id, names)
        since = FilePair(then.document if then else None, now)
        changes = entry_changes(run, since) if since.is_ordinary else []
        mark_reserved(run.project, since, changes)
        for change in changes:
            undone = {digest(name, "", change.after, change.before) for name in names}
            if change.is_binding and not undone.isdisjoint(commit.trailers(APPROVED)):
                found.setdefault(change.digest, change)
    known = {change.digest for change in shown}
    return [change for change in found.values() if change.digest not in known]


def _taken_back(
    pair: FilePair, since: FilePair, names: tuple[str, ...], approved: set[str]
) -> Iterator[Change]:
    base, then, now = (_rules(document) for document in (pair.old, since.old, pair.new))

    def is_approved(old: Entry | None, new: Entry | None) -> bool:
        return any(digest(name, Section.RULES, old, new) in approved for name in names)

    came = [rule for key, rule in then.items() if not _is_same(rule, base.get(key))]
    for rule in came:
        key = key_of(rule)
        if key not in base and key not in now and is_approved(None, rule):
            yield change_of(since, "deleted", Step(rule, None))
    for key, old in base.items():
        if not _is_same(old, now.get(key)) or _is_same(old, then.get(key)):
            continue
        successor = next((rule for rule in came if is_approved(old, rule)), None)
        if successor and (successor.id == old.id or key_of(successor) not in now):
            yield change_of(since, "replaced", Step(successor, now[key], in_place=True))
        elif successor or is_approved(old, None):
            yield change_of(since, "added", Step(None, now[key]))


def _rules(document: Document | None) -> dict[tuple[str, str], Entry]:
    rules = document.entries_in(Section.RULES) if document else []
    return {key_of(rule): rule for rule in rules}


def _is_same(rule: Entry, other: Entry | None) -> bool:
    return not Step(rule, other).is_changed


def buried_secrets(
    span: Span, pairs: list[FilePair], run: LintRun, trust: Trust, approvals: Approvals
) -> Iterator[Change]:
    """Secrets that were committed and removed again, which history still holds."""
    visible = "\n".join(document.text for pair in pairs for document in pair.documents)
    seen = set(visible.splitlines(keepends=True))
    reported: set[str] = set()
    for commit, version in span.all_versions():
        text = version.data.decode(encoding_of(version.data).codec, errors="replace")
        lines = text.splitlines(keepends=True)
        # A secret may be known by the line before it: "the password is".
        fresh = [above + line for above, line in pairwise(["", *lines]) if line not in seen]
        seen.update(lines)
        if not any(secrets.find("".join(fresh).replace("\n ", "  "))):
            continue
        document = version.document
        for finding in engine.check(CheckedFile(run, document), [engine.RULES["secret"]]):
            secret = document.line(finding.line)[finding.column - 1 : finding.end_column - 1]
            if secret in visible or secret in reported:
                continue
            reported.add(secret)
            change = _buried(document, finding, commit, trust)
            change.status = "approved" if change.digest in approvals else "violation"
            yield change


def _buried(document: Document, finding: Finding, commit: Commit, trust: Trust) -> Change:
    entry = document.entry_at(finding.line)
    return Change(
        document.name,
        line=1,
        section=entry.section if entry else None,
        kind="added",
        before=None,
        after=f"{finding.excerpt} (line {finding.line}, committed on {commit.day})",
        pair=FilePair(None, None),
        extent="history",
        subject="a secret in history",
        reason="A secret was removed again, but history keeps it: rotate it.",
        commit=commit.id,
        author=str(commit.author),
        agent=trust.agent_of(commit),
    )
