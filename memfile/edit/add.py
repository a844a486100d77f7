"""Adding a fact."""

from typing import NamedTuple

from memfile.detect.overlap.keys import key_of, plain_value
from memfile.detect.safety.sensitive import is_sensitive
from memfile.display import shorten
from memfile.document import Document, Entry, Kind, Revision, Section, fields, sources
from memfile.document.revision import entry_line
from memfile.edit import gate, locked_write, notes
from memfile.edit.confirm import check_citation, renewal, source_to_renew
from memfile.edit.gate import Answer, Session, TurnedAway
from memfile.edit.nearby import Nearby
from memfile.edit.remarks import with_remarks
from memfile.edit.targets import Located, Scope
from memfile.errors import MemfileError
from memfile.lint.finding import Finding
from memfile.project import store_paths
from memfile.project.due_dates import IMPORTED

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
        text, source = gate.as_written(request.text), gate.as_written(request.source, "source")
        request = request._replace(text=text, source=source)
        if session.agent and source.lower().startswith(IMPORTED):
            message = (
                "Only `memfile import` writes that source. Cite a file, a command or a person."
            )
            raise gate.refuse("missing-source", message)
        if sources.is_outside(source, session.project.settings.trusted_sources):
            return _claim(session, scope, request)
        with locked_write.locked(session.project, session.dry_run):
            answer = _add(session, scope, request)
    except TurnedAway as refusal:
        answer = refusal.answer
    return with_remarks(answer, scope)


def _claim(session: Session, scope: Scope, request: Request) -> Answer:
    if scope.owner is not None:  # run notes are the project's, and owners must stay apart
        raise gate.refuse(
            "untrusted-source", "The source is outside content; an owner's store takes none."
        )
    return notes.claim(session, scope.memory, request.text, request.source, request.task)


def _add(session: Session, scope: Scope, request: Request) -> Answer:
    near = scope.near(request.text)
    facts = [one for one in near if one.entry.section is Section.FACTS]
    new_id = fields.identify(request.text)
    same = next((one for one in facts if one.id == new_id), None)
    if request.replace:
        old: Located | None = scope.find(request.replace, Section.FACTS)
    else:
        old = same or _with_same_key(facts, request)
    if old and old.id != new_id:
        if is_sensitive(old.text) or is_sensitive(request.text):
            _guard_sensitive(session, request, old)
        if same:
            return _supersede(session, scope, request, old)
    name, blank = (old.path, None) if old else _destination(scope, request)
    return session.write(name, _Draft(session, scope, request, near, old).write, blank)


class _Draft(NamedTuple):
    """A fact on its way into a file, in place of `old` if there is one."""

    session: Session
    scope: Scope
    request: Request
    near: list[Located]
    old: Located | None

    @property
    def is_refresh(self) -> bool:
        return self.old is not None and self.old.id == fields.identify(self.request.text)

    def write(self, revision: Revision) -> Answer:
        request, name = self.request, require_sections(revision.document).name
        before = self.old.again(revision) if self.old else None
        values = self._values(revision.document, before)
        line = entry_line(Section.FACTS, request.text, values)
        if not before:
            revision.add_new(Section.FACTS, line)
        elif self.is_refresh:
            revision.set_lines(before.line, before.end, [line])
        else:
            revision.replace(before, [line], "replaced", fields.identify(request.text))
        neighbours = [one for one in self.near if one.path != name]
        file, fact = gate.read_back(
            self.session.project, revision, Section.FACTS, line, request.text, neighbours
        )
        if fact.values != {field: value for field, value in values.items() if value}:
            raise gate.refuse("bad-structure", "The source holds a field name; leave that out.")
        remarks = check_citation(self.session, file, fact, request.force)
        nearby = Nearby(self.scope, () if self.old else self.near, request.text, request.source)
        overlap = None if request.force or request.keep_both else nearby.conflict()
        gate.check_draft(revision, file, waived=self._waives, overlap=overlap, can_force=True)
        answer = self._answer(fact, name)._replace(details=remarks)
        return answer if request.keep_both else answer._replace(nearest=nearby.nearest())

    def _values(self, document: Document, before: Entry | None) -> dict[str, str]:
        source = self.request.source
        if not (before and self.is_refresh):
            return {"source": source, **renewal(self.session, document, source)}
        if _same_file(before.get("source"), source):
            source = source_to_renew(self.session, document, before, source, self.request.force)
        dates = renewal(self.session, document, source)
        return {"source": source, **dates, fields.EXTRA: before.get(fields.EXTRA)}

    def _waives(self, warning: Finding) -> bool:
        if self.request.force:
            return True
        if self.is_refresh:
            return warning.rule != "over-budget"
        return warning.rule in gate.CLASHES and bool(self.request.keep_both or self.request.replace)

    def _answer(self, fact: Entry, name: str) -> Answer:
        until = f"review by {fact.get('review by')}"
        if not self.old:
            return Answer("added", fact.id, None, f"Added to {name}; {until}.")
        if self.is_refresh:
            return Answer("refreshed", fact.id, None, f"Already in {name}; now {until}.")
        message = f'Replaced "{shorten(self.old.text)}" in {name}; {until}.'
        return Answer("replaced", fact.id, None, message, [gate.candidate(*self.old)])


def _supersede(session: Session, scope: Scope, request: Request, old: Located) -> Answer:
    """Let a fact that is already there replace another, as the answer that added it offered."""
    refreshed = _add(session, scope, request._replace(replace=None))
    if not refreshed.ok:
        return refreshed

    def edit(revision: Revision) -> Answer:
        revision.replace(old.again(revision), (), "replaced", fields.identify(request.text))
        message = f'Replaced "{shorten(old.text)}" in {old.path}.'
        return Answer("replaced", refreshed.id, None, message, [gate.candidate(*old)])

    return session.write(old.path, edit)


def _with_same_key(facts: list[Located], request: Request) -> Located | None:
    """The fact whose plain value the request replaces with another of the same kind."""
    kind = plain_value(request.text)
    if request.keep_both or kind is None:
        return None
    key = key_of(request.text)
    keyed = [one for one in facts if key_of(one.text) == key and plain_value(one.text) == kind]
    if len(keyed) > 1:
        raise gate.conflict("contradiction", "Several facts have this key.", keyed)
    return keyed[0] if keyed else None


def _same_file(old: str, new: str) -> bool:
    before, after = sources.place_of(old), sources.place_of(new)
    return old == new or bool(before and after and before.path == after.path)


def _guard_sensitive(session: Session, request: Request, old: Located) -> None:
    subject = f'"{shorten(old.text)}" concerns payments, recipients or access'
    if not request.replace:
        message = f"{subject}, so only a person replaces it."
        raise gate.conflict("contradiction", message, [old])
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
