"""Adding a fact."""

from typing import NamedTuple

from memfile.detect.overlap.similarity import key_of
from memfile.detect.safety.sensitive import is_sensitive
from memfile.display import shorten
from memfile.document import Document, Kind, Revision, Section, fields, sources
from memfile.document.revision import entry_line
from memfile.edit import gate, locked_write, notes
from memfile.edit.confirm import renewal, source_to_renew
from memfile.edit.gate import Answer, Session, TurnedAway
from memfile.edit.targets import Located, Scope
from memfile.errors import MemfileError
from memfile.lint.finding import Finding
from memfile.project import store_paths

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


def add_fact(session: Session, scope: Scope, request: Request) -> Answer:
    if request.replace and request.keep_both:
        raise MemfileError("--replace and --keep-both say opposite things; give one.")
    try:
        text, source = gate.one_line(request.text), gate.one_line(request.source, "source")
        request = request._replace(text=text, source=source)
        if sources.is_outside(source, session.project.settings.trusted_sources):
            return _claim(session, scope, request)
        with locked_write.locked(session.project, session.dry_run):
            return _add(session, scope, request)
    except TurnedAway as refusal:
        return refusal.answer


def _claim(session: Session, scope: Scope, request: Request) -> Answer:
    if scope.owner is not None:  # run notes are the project's, and owners must stay apart
        raise gate.refuse(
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
        settled = finding.rule in gate.CLASHES and (request.keep_both or request.replace)
        return bool(request.force or settled or (is_refresh and finding.rule != "over-budget"))

    def edit(revision: Revision) -> Answer:
        document = require_sections(revision.document)
        before = old.again(revision) if old else None
        if before and is_refresh and _same_file(before.get("source"), request.source):
            source = source_to_renew(session, document, before, request.source, request.force)
        else:
            source = request.source
        values = {"source": source, **renewal(session, document, source)}
        if before and is_refresh:
            values[fields.EXTRA] = before.get(fields.EXTRA)
        line = entry_line(Section.FACTS, request.text, values)
        if not before:
            revision.add_new(Section.FACTS, line)
        elif is_refresh:
            revision.set_lines(before.line, before.end, [line])
        else:
            revision.replace(before, [line], "replaced", fields.identify(request.text))
        file, fact = gate.read_back(
            session.project, revision, Section.FACTS, line, request.text, neighbours
        )
        if fact.values != {name: value for name, value in values.items() if value}:
            raise gate.refuse("bad-structure", "The source holds a field name; leave that out.")
        gate.check_draft(revision, file, waived=waived)
        until = f"review by {values['review by']}"
        doubts = list(filter(None, [file.run.drift.doubt(file.document, fact)]))
        answer = Answer("added", fact.id, None, f"Added to {name}; {until}.", details=doubts)
        if not old:
            return answer
        if is_refresh:
            return answer._replace(outcome="refreshed", message=f"Already in {name}; now {until}.")
        message = f'Replaced "{shorten(old.text)}" in {name}; {until}.'
        return answer._replace(
            outcome="replaced", message=message, candidates=[gate.candidate(*old)]
        )

    return session.write(name, edit, blank)


def _match(near: list[Located], request: Request) -> Located | None:
    """The fact that the request repeats, or whose key it gives a new value."""
    facts = [one for one in near if one.entry.section is Section.FACTS]
    if same := [one for one in facts if one.id == fields.identify(request.text)]:
        return same[0]
    key = None if request.keep_both else key_of(request.text)
    keyed = [one for one in facts if key and key_of(one.text) == key]
    if len(keyed) > 1:
        candidates = [gate.candidate(*one) for one in keyed]
        raise gate.conflict("contradiction", "Several facts have this key.", candidates)
    return keyed[0] if keyed else None


def _same_file(old: str, new: str) -> bool:
    before, after = sources.place_of(old), sources.place_of(new)
    return old == new or bool(before and after and before.path == after.path)


def _guard_sensitive(session: Session, request: Request, old: Located) -> None:
    subject = f'"{shorten(old.text)}" concerns payments, recipients or access'
    if not request.replace:
        message = f"{subject}, so only a person replaces it."
        raise gate.conflict("contradiction", message, [gate.candidate(*old)])
    if session.agent:
        message = (
            f"{subject}: only a person may replace it, and {session.agent} marks this as an agent. "
            f"Ask the user to run `memfile add TEXT --source S --replace {old.id}`."
        )
        raise gate.refuse("contradiction", message)


def _destination(scope: Scope, request: Request) -> tuple[str, str | None]:
    """The file to write to, and its first text if it may be created."""
    if request.topic is None and scope.owner is None:
        if scope.memory is None:
            raise scope.project.no_memory()
        return scope.memory, None
    topic = _GENERAL_TOPIC if request.topic is None else request.topic
    name = store_paths.file_of(scope.project, scope.owner, topic)
    return name, store_paths.blank(name, scope.owner)


def require_sections(document: Document) -> Document:
    if document.kind is not Kind.MEMORY:
        raise MemfileError(
            f"{document.name} is not in the memory format; `memfile init` and `memfile import` "
            "make a file that is."
        )
    return document
