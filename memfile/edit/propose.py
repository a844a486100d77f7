"""Proposing a rule, and promoting a proposal."""

from memfile.display import shorten
from memfile.document import Document, Entry, Revision, Section, fields
from memfile.document.revision import entry_line
from memfile.edit import gate
from memfile.edit.add import require_sections
from memfile.edit.gate import Answer, Session, rule_that_says
from memfile.edit.targets import Located
from memfile.hosts import identity
from memfile.system.clock import today


def propose_rule(
    session: Session, name: str, text: str, observed_in: str, force: bool = False
) -> Answer:
    def edit(revision: Revision) -> Answer:
        proposals = require_sections(revision.document).entries_in(Section.PROPOSED)
        wording, task = gate.as_written(text), gate.as_written(observed_in, "task")
        line = entry_line(Section.PROPOSED, wording, {"observed in": task, "date": str(today())})
        old = next((entry for entry in proposals if entry.id == fields.identify(wording)), None)
        if old:
            revision.set_lines(old.line, old.end, [line])
        else:
            revision.add_new(Section.PROPOSED, line)
        file, entry = gate.read_back(session.project, revision, Section.PROPOSED, line, wording)
        # A proposal may well dispute a rule: that is what it is for.
        gate.check_draft(
            revision,
            file,
            waived=lambda warning: force or warning.rule in gate.CLASHES,
            overlap=None if force or old else _already_a_rule(revision.document, wording),
            can_force=True,
        )
        message = "It binds nobody until a person promotes it."
        return Answer("refreshed" if old else "proposed", entry.id, None, message)

    return session.write(name, edit)


def _already_a_rule(document: Document, text: str) -> gate.Refused | None:
    rules = [Located(document.name, rule) for rule in document.entries_in(Section.RULES)]
    rule = rule_that_says(text, rules)
    if not rule:
        return None
    message = f'The rule "{shorten(rule.text)}" already says this; `--force` proposes it anyway.'
    answer = Answer("conflict", None, "near-duplicate", message, [gate.candidate(*rule)])
    return gate.Refused(answer)


def promote_proposal(session: Session, found: Located, why: str) -> Answer:
    identity.require_person("promote a proposal", session.agent)

    def edit(revision: Revision) -> Answer:
        reason = gate.as_written(why, "reason")
        line = draft_promotion(revision, found.again(revision), reason)
        file, rule = gate.read_back(session.project, revision, Section.RULES, line, found.text)
        gate.check_draft(revision, file, waived=lambda finding: finding.rule != "missing-field")
        return Answer("promoted", rule.id, None, f'"{shorten(rule.text)}" is now a rule.')

    return session.write(found.path, edit)


def draft_promotion(revision: Revision, proposal: Entry, why: str) -> str:
    """Move a proposal to RULES, and return its new line."""
    line = entry_line(Section.RULES, proposal.text, {"why": why, "added": str(today())})
    revision.replace(proposal, (), "promoted", proposal.id)
    revision.add(Section.RULES, [line])
    return line
