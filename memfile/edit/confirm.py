"""Confirming a fact: new dates and a new pin, as far as its evidence allows."""

from memfile.display import shorten
from memfile.document import Document, Entry, Revision
from memfile.edit import gate
from memfile.edit.gate import Answer, Session
from memfile.edit.targets import Located
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.rules.drift import exception_for
from memfile.project import due_dates
from memfile.sources import Drift, State
from memfile.system.clock import today


def renewal(session: Session, document: Document, source: str) -> dict[str, str]:
    pin = Drift(session.project).pin(document, source, keep=not session.dry_run)
    return {**due_dates.fresh_dates(session.project.settings, today()), "pin": pin}


def source_to_renew(
    session: Session, document: Document, fact: Entry, source: str, force: bool
) -> str:
    """Where the fact's evidence stands now. Refuses if what it states has left the cited lines."""
    drift = Drift(session.project)
    evidence = drift.check(document, fact)
    if source != fact.get("source"):  # other lines of the same file may bear the fact out
        if all(drift.holds(document, source, fact.text, value) for value in evidence.lost):
            return source
    elif not evidence.lost and (evidence.source or evidence.state is not State.MISSING):
        return evidence.source_to_confirm or source
    advice = f"Write what is true now with `memfile add --replace {fact.id}`"
    if evidence.state is State.MISSING and not evidence.source:
        raise gate.refuse("source-missing", f"{evidence.message} {advice}.", evidence.diff)
    if force and not session.agent:
        return evidence.source_to_confirm or source
    advice += (
        f"; {session.agent} marks an agent, which cannot force this"
        if session.agent
        else ", or --force"
    )
    raise gate.refuse("source-changed", f"{evidence.message} {advice}.", evidence.diff)


def check_citation(session: Session, file: CheckedFile, fact: Entry, force: bool) -> list[str]:
    """Refuse a fact whose source gives another value. Returns remarks on one that may stand."""
    evidence = file.run.drift.check(file.document, fact)
    if not evidence.mismatch:
        doubt = file.run.drift.doubt(file.document, fact)
        return [doubt] if doubt else []
    if force and not session.agent:
        return [f"{evidence.message} Agents are warned of it until you put {exception_for(fact)}."]
    advice = "Write what the source says, or cite the lines that say this."
    if session.agent:
        advice += " Only a person can use --force."
    else:
        advice += " If this is a false alarm, `--force` writes it as it is."
    raise gate.refuse("source-mismatch", f"{evidence.message} {advice}", evidence.diff)


def confirm_fact(session: Session, found: Located, force: bool = False) -> Answer:
    """Renew a fact's dates and pin, unless its evidence speaks against it."""
    return session.write(found.path, lambda r: renew(session, r, found.again(r), force))


def renew(session: Session, revision: Revision, fact: Entry, force: bool) -> Answer:
    document = revision.document
    drift = Drift(session.project)
    evidence = drift.check(document, fact)
    source = source_to_renew(session, document, fact, fact.get("source"), force)
    changes = {"source": source, **renewal(session, document, source)}
    revision.update(fact, changes)
    draft = revision.result()
    focus = [entry for entry in draft.facts if entry.id == fact.id][:1]
    file = CheckedFile(LintRun(session.project), draft, focus=focus)
    remarks = check_citation(session, file, focus[0], force)
    gate.check_draft(revision, file, waived=gate.any_warning)
    message = f'Confirmed "{shorten(fact.text)}"; review by {changes["review by"]}.'
    if evidence.state in (State.TOUCHED, State.CHANGED) and not evidence.mismatch:
        message += f" {evidence.message}"
    return Answer("confirmed", fact.id, None, message, details=[*evidence.diff, *remarks])
