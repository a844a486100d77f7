"""Adding a fact, and confirming one."""

from typing import NamedTuple

from memfile import aging, writing
from memfile.clock import today
from memfile.detect.sensitive import is_sensitive
from memfile.detect.similarity import key_of
from memfile.document import Document, Entry, Kind, Revision, Section, fields, sources
from memfile.document.revision import entry_line
from memfile.drift import Drift, State
from memfile.errors import MemfileError
from memfile.gate import notes, vet
from memfile.gate.scope import Located, Scope
from memfile.gate.vet import Answer, Session, TurnedAway
from memfile.rules import Finding, Page, Survey
from memfile.store import layout
from memfile.terminal import shorten

_GENERAL_TOPIC = "general"


class Request(NamedTuple):
    """A fact to add, and how to settle what may stand in its way."""

    text: str
    source: str
    replace: str | None = None
    keep_both: bool = False
    force: bool = False
    topic: str | None = None
    task: str | None = None


def add(session: Session, scope: Scope, request: Request) -> Answer:
    if request.replace and request.keep_both:
        raise MemfileError("--replace and --keep-both say opposite things; give one.")
    try:
        text, source = vet.one_line(request.text), vet.one_line(request.source, "source")
        request = request._replace(text=text, source=source)
        if sources.is_outside(source, session.project.settings.trusted_sources):
            return _claim(session, scope, request)
        with writing.locked(session.project, session.dry_run):
            return _add(session, scope, request)
    except TurnedAway as refusal:
        return refusal.answer


def _claim(session: Session, scope: Scope, request: Request) -> Answer:
    if scope.owner is not None:  # run notes are the project's, and owners must stay apart
        raise vet.refuse(
            "untrusted-source", "The source is outside content; an owner's store takes none."
        )
    return notes.claim(session, scope.memory, request.text, request.source, request.task)


def _add(session: Session, scope: Scope, request: Request) -> Answer:
    near = scope.near(request.text)
    old = scope.find(request.replace, Section.FACTS) if request.replace else _match(near, request)
    is_refresh = old is not None and old.id == fields.identify(request.text)
    if old and not is_refresh and (is_sensitive(old.text) or is_sensitive(request.text)):
        _guard_sensitive(session, request, old)
    name, blank = (old.path, None) if old else _destination(scope, request)
    neighbours = [one for one in near if one.path != name]

    def waived(finding: Finding) -> bool:
        settled = finding.rule in vet.CLASHES and (request.keep_both or request.replace)
        return bool(request.force or settled or (is_refresh and finding.rule != "over-budget"))

    def edit(revision: Revision) -> Answer:
        document = require_sections(revision.document)
        if old and is_refresh and _same_file(old.entry.get("source"), request.source):
            _check_evidence(session, document, old.again(revision), request.force)
        values = {"source": request.source, **_renewal(session, document, request.source)}
        line = entry_line(Section.FACTS, request.text, values)
        if not old:
            revision.add(Section.FACTS, [line])
        elif is_refresh:
            revision.set_lines(old.again(revision).line, old.again(revision).end, [line])
        else:
            revision.replace(old.again(revision), [line], "replaced")
        page, fact = vet.read_back(
            session.project, revision, Section.FACTS, line, request.text, neighbours
        )
        if fact.values != {name: value for name, value in values.items() if value}:
            raise vet.refuse("bad-structure", "The source holds a field name; leave that out.")
        vet.vet(revision, page, waived=waived)
        until = f"review by {values['review by']}"
        if not old:
            return Answer("added", fact.id, None, f"Added to {name}; {until}.")
        if is_refresh:
            return Answer("refreshed", fact.id, None, f"Already in {name}; now {until}.")
        message = f'Replaced "{shorten(old.text)}" in {name}; {until}.'
        return Answer("replaced", fact.id, None, message, [vet.candidate(*old)])

    return session.write(name, edit, blank)


def _match(near: list[Located], request: Request) -> Located | None:
    """The fact that the request repeats, or whose key it gives a new value."""
    facts = [one for one in near if one.entry.section is Section.FACTS]
    if same := [one for one in facts if one.id == fields.identify(request.text)]:
        return same[0]
    key = None if request.keep_both else key_of(request.text)
    keyed = [one for one in facts if key and key_of(one.text) == key]
    if len(keyed) > 1:
        candidates = [vet.candidate(*one) for one in keyed]
        raise vet.conflict("contradiction", "Several facts have this key.", candidates)
    return keyed[0] if keyed else None


def _same_file(old: str, new: str) -> bool:
    """Whether a new source is the old one, or only a vaguer way to cite the same file."""
    before, after = sources.place_of(old), sources.place_of(new)
    return old == new or bool(before and after == sources.Place(before.path))


def _guard_sensitive(session: Session, request: Request, old: Located) -> None:
    subject = f'"{shorten(old.text)}" concerns payments, recipients or access'
    if not request.replace:
        message = f"{subject}, so only a person replaces it."
        raise vet.conflict("contradiction", message, [vet.candidate(*old)])
    if session.agent:
        message = (
            f"{subject}: only a person may replace it, and {session.agent} marks this as an agent."
        )
        raise vet.refuse("contradiction", message)


def _destination(scope: Scope, request: Request) -> tuple[str, str | None]:
    """The file to write to, and its first text if it may be created."""
    if request.topic is None and scope.owner is None:
        if scope.memory is None:
            raise scope.project.no_memory()
        return scope.memory, None
    topic = _GENERAL_TOPIC if request.topic is None else request.topic
    name = layout.file_of(scope.project, scope.owner, topic)
    return name, layout.blank(name, scope.owner)


def require_sections(document: Document) -> Document:
    if document.kind is not Kind.MEMORY:
        raise MemfileError(
            f"{document.name} is not in the memory format; `memfile init` and `memfile import` "
            "make a file that is."
        )
    return document


def _renewal(session: Session, document: Document, source: str) -> dict[str, str]:
    pin = Drift(session.project).pin(document, source, keep=not session.dry_run)
    return {**aging.fresh_dates(session.project.settings, today()), "pin": pin}


def _check_evidence(session: Session, document: Document, fact: Entry, force: bool) -> None:
    evidence = Drift(session.project).check(document, fact)
    if evidence.state is not State.MISSING and not evidence.lost:
        return
    if evidence.state is State.MISSING or session.agent or not force:
        rule = "source-missing" if evidence.state is State.MISSING else "source-changed"
        advice = f"Write what is true now with `memfile add --replace {fact.id}`"
        if evidence.state is not State.MISSING:
            advice += (
                f"; only a person may force this, and {session.agent} marks an agent"
                if session.agent
                else ", or --force"
            )
        raise vet.refuse(rule, f"{evidence.message} {advice}.", evidence.diff)


def confirm(session: Session, found: Located, force: bool = False) -> Answer:
    """Renew a fact's dates and pin, unless its evidence speaks against it."""
    return session.write(found.path, lambda r: renew(session, r, found.again(r), force))


def renew(session: Session, revision: Revision, fact: Entry, force: bool) -> Answer:
    document = revision.document
    evidence = Drift(session.project).check(document, fact)
    if not evidence.source:  # else the evidence only moved
        _check_evidence(session, document, fact, force)
    source = evidence.source or fact.get("source")
    changes = {"source": source, **_renewal(session, document, source)}
    revision.update(fact, changes)
    draft = revision.result()
    focus = [entry for entry in draft.facts if entry.id == fact.id][:1]
    vet.vet(revision, Page(Survey(session.project), draft, focus=focus), waived=vet.any_warning)
    changed = f" {evidence.message}" if evidence.state is State.CHANGED else ""
    message = f'Confirmed "{shorten(fact.text)}"; review by {changes["review by"]}.{changed}'
    return Answer("confirmed", fact.id, None, message, details=evidence.diff)
