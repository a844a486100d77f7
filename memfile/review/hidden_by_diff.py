"""What happened between the base and the working tree, although comparing them cannot show it."""

from collections.abc import Iterator
from itertools import pairwise

from memfile.detect.safety import secrets
from memfile.document import Document, Section
from memfile.git.log import Commit
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import Project, settings_files
from memfile.review.approvals import Approvals, Trust
from memfile.review.authors import Span
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change
from memfile.system.disk import encoding_of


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
