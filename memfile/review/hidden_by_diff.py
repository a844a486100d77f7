"""What happened between the base and the working tree, although comparing them cannot show it."""

from collections.abc import Iterator
from itertools import pairwise

from memfile.detect.safety import secrets
from memfile.document import Document, Section, keyed_units
from memfile.git.log import Commit
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.review.approvals import Trust
from memfile.review.authors import Span
from memfile.review.changes import change_of
from memfile.review.model import Change, FilePair, digest


def undone_locally(span: Span, pairs: list[FilePair]) -> Iterator[str]:
    """The files with a committed change to RULES or policy that the working tree takes back."""
    for pair in pairs:
        if pair.old and pair.new and (touches := span.touches(pair.names)):
            old, new = map(keyed_units.state, (pair.old, pair.new))
            head = span.state_at(span.repo.head, pair.names)
            binding = (
                k
                for k in touches
                if k[0] == Section.RULES or k in (keyed_units.HEADER, keyed_units.FRAME)
            )
            if any(old.get(key) == new.get(key) != head.get(key) for key in binding):
                yield pair.new.name


def lost_rules(
    span: Span, pairs: list[FilePair], approvals: dict[str, list[Commit]]
) -> Iterator[Change]:
    """Rules that a person approved after the base and that are gone again: no diff shows them."""
    current = {pair.new.name: pair for pair in pairs if pair.new}
    seen = {
        (n, e.id) for n, s in current.items() for d in s if d for e in d.entries_in(Section.RULES)
    }
    for _, document in span.versions() if approvals else ():
        for rule in document.entries_in(Section.RULES) if document.name in current else ():
            key = (document.name, rule.id)
            if key not in seen and digest(document.name, Section.RULES, None, rule) in approvals:
                seen.add(key)
                yield change_of(
                    FilePair(document, current[document.name].new), "deleted", rule, None
                )


def buried_secrets(
    span: Span,
    pairs: list[FilePair],
    run: LintRun,
    trust: Trust,
    approvals: dict[str, list[Commit]],
) -> Iterator[Change]:
    """Secrets that were committed and removed again, which history still holds."""
    visible = "\n".join(document.text for pair in pairs for document in pair if document)
    seen = set(visible.splitlines(keepends=True))
    reported: set[str] = set()
    for commit, document in span.versions():
        # A secret may be known by the line before it: "the password is".
        fresh = [
            above + line for above, line in pairwise(["", *document.lines]) if line not in seen
        ]
        seen.update(document.lines)
        if not any(secrets.find("".join(fresh).replace("\n ", "  "))):
            continue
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
        keys=frozenset(),
        pair=FilePair(None, None),
        subject="a secret in history",
        reason="A secret was removed again, but history keeps it: rotate it.",
        commit=commit.id,
        author=str(commit.author),
        agent=trust.agent_of(commit),
    )
