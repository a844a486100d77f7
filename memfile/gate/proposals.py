"""Proposing a rule, and promoting a proposal."""

from memfile import agents
from memfile.clock import today
from memfile.document import Entry, Revision, Section, fields
from memfile.document.revision import entry_line
from memfile.gate import vet
from memfile.gate.facts import require_sections
from memfile.gate.scope import Located
from memfile.gate.vet import Answer, Session
from memfile.terminal import shorten


def propose(
    session: Session, name: str, text: str, observed_in: str, force: bool = False
) -> Answer:
    def edit(revision: Revision) -> Answer:
        proposals = require_sections(revision.document).entries_in(Section.PROPOSED)
        wording, task = vet.one_line(text), vet.one_line(observed_in, "task")
        line = entry_line(Section.PROPOSED, wording, {"observed in": task, "date": str(today())})
        old = next((entry for entry in proposals if entry.id == fields.identify(wording)), None)
        if old:
            revision.set_lines(old.line, old.end, [line])
        else:
            revision.add(Section.PROPOSED, [line])
        page, entry = vet.read_back(session.project, revision, Section.PROPOSED, line, wording)
        # A proposal may well dispute a rule: that is what it is for.
        vet.vet(revision, page, waived=lambda f: force or f.rule in vet.CLASHES)
        message = "It binds nobody until a person promotes it."
        return Answer("refreshed" if old else "proposed", entry.id, None, message)

    return session.write(name, edit)


def promote(session: Session, found: Located, why: str) -> Answer:
    agents.require_person("promote a proposal", session.agent)

    def edit(revision: Revision) -> Answer:
        reason = vet.one_line(why, "reason")
        line = draft_promotion(revision, found.again(revision), reason)
        page, rule = vet.read_back(session.project, revision, Section.RULES, line, found.text)
        vet.vet(revision, page, waived=lambda finding: finding.rule != "missing-field")
        return Answer("promoted", rule.id, None, f'"{shorten(rule.text)}" is now a rule.')

    return session.write(found.path, edit)


def draft_promotion(revision: Revision, proposal: Entry, why: str) -> str:
    """Move a proposal to RULES, and return its new line."""
    line = entry_line(Section.RULES, proposal.text, {"why": why, "added": str(today())})
    revision.replace(proposal, (), "promoted", proposal.id)
    revision.add(Section.RULES, [line])
    return line
