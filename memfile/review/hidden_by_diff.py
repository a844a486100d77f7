"""What happened between the base and the working tree, although comparing them cannot show it."""

from collections.abc import Iterator
from itertools import pairwise

from memfile.detect.safety import secrets
from memfile.document import Document
from memfile.git.log import Commit
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.review.approvals import Approvals, Trust
from memfile.review.authors import Span
from memfile.review.file_pairs import FilePair
from memfile.review.model import Change
from memfile.system.disk import encoding_of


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
        cannot_reject="only git can undo a secret in history",
        reason="A secret was removed again, but history keeps it: rotate it.",
        commit=commit.id,
        author=str(commit.author),
        agent=trust.agent_of(commit),
    )
