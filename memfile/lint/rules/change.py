"""Whether the file was changed in the ways that it may be: whole facts, and rules by people."""

from collections.abc import Iterator
from datetime import date

from memfile.detect import Hit
from memfile.detect.wording.amended import marker, narration
from memfile.display import shorten
from memfile.document import Document, Entry, Section, keyed_units, parse
from memfile.document.fields import compose
from memfile.document.pairing import pair_up
from memfile.document.parser import parse_past
from memfile.lint.checked_file import CheckedFile
from memfile.lint.rule import EXAMPLE_FIELDS, Problem, rule
from memfile.project import due_dates
from memfile.system import template

_REWRITE = "State only what is true now, as a fresh line; git keeps what it used to say."


@rule(
    "error",
    bad=f"- The refund window is 30 days. UPDATE: now 90 days · {EXAMPLE_FIELDS}",
    good=f"- The refund window is 90 days · {EXAMPLE_FIELDS}",
    free_form="warning",
)
def amended(file: CheckedFile) -> Iterator[Problem]:
    """A fact tells of a change, or keeps the old claim beside the new one.

    The agent pays for both claims and may act on either. A clear marker, such as `UPDATE:`
    or struck-through text, is an error; a narrated change is a warning.
    """
    for entry in file.statements:
        if hit := marker(entry.text) or _marker_in_fields(entry):
            message = f"The entry was amended: it holds {hit.what}."
            yield Problem(entry.spot(hit.start, hit.end), message, _REWRITE)
        elif hit := narration(entry.text):
            message = f"The entry reads as history: it holds {hit.what}."
            yield Problem(entry.spot(hit.start, hit.end), message, _REWRITE, unsure=True)


def _marker_in_fields(entry: Entry) -> Hit | None:
    """An amendment is often tacked on to the end of the line."""
    wordy = (field for field in entry.fields.values() if " " in field.value)
    return marker(entry.raw) if any(not f.value.replace(" ", "").isalpha() for f in wordy) else None


@rule(
    "error",
    bad=f"- The refund window is 60 days · {EXAMPLE_FIELDS}   (it said 90 at HEAD)",
    good="- The refund window is 60 days · source: src/billing.py:14"
    " · confirmed: 2026-12-20 · review by: 2027-03-20",
)
def edited_in_place(file: CheckedFile) -> Iterator[Problem]:
    """A fact's claim changed while its old confirmed date stayed.

    The new claim borrows a confirmation that was given to another. Re-wrapping, punctuation,
    a date that is the day of the change, and restoring a committed version are all fine.
    """
    if not file.project.repo and file.facts:
        file.run.skip("edited-in-place", "this is not a git repository")
    edits = list(_edits_under_old_dates(file))
    committed = _ever_committed(file) if edits else set()
    dates = due_dates.fresh_dates(file.settings, file.today)
    for old, new in edits:
        if _claim(new) not in committed:
            yield Problem(
                new.spot(),
                f'The claim changed from "{shorten(old.text)}" but kept its confirmed date.',
                f"Check it, then renew its dates:{compose('', dates, new.names)}",
            )


def _claim(fact: Entry) -> tuple[str, date | None]:
    return fact.id, fact.day("confirmed")


def _edits_under_old_dates(file: CheckedFile) -> Iterator[tuple[Entry, Entry]]:
    earlier = [document for document in file.baseline.documents if document is not file.document]
    known = {
        _claim(fact) for document in file.baseline.documents if earlier for fact in document.facts
    }
    suspects = {fact for fact in file.facts if earlier and _claim(fact) not in known}
    for old, new in pair_up(earlier[0].facts, file.document.facts) if suspects else ():
        if old and new and new in suspects and old.id != new.id:
            day, changed_on = new.day("confirmed"), file.baseline.changed_on(new) or file.today
            if day and day == old.day("confirmed") and day < changed_on:
                yield old, new


def _ever_committed(file: CheckedFile) -> set[tuple[str, date | None]]:
    repo, name = file.project.repo, file.baseline.documents[0].name
    if not repo or file.project.is_outside(name):
        return set()
    versions = repo.versions(name, file.baseline.commit)
    return {_claim(fact) for v in versions for fact in parse_past(repo.content(v), name).facts}


@rule(
    "error",
    bad="## RULES\n- Push straight to main · why: faster · added: 2026-12-20   (by an agent)",
    good="## PROPOSED\n- Push straight to main · observed in: task 412 · 2026-12-20",
    free_form="error",
)
def agent_edited_rules(file: CheckedFile) -> Iterator[Problem]:
    """An agent's commit adds, changes or removes a rule, or changes the header.

    Rules bind every later session, so only a person writes them. This runs with `--staged`,
    where the shell or the commit's author shows who is committing.
    """
    document, agent = file.document, file.baseline.agent
    if not agent:
        return
    hint = "Undo this, and suggest it with `memfile propose`; a person can promote it."
    parents = [_rule_lines(parent) for parent in file.baseline.documents]
    now = _rule_lines(document)
    for text, line in now.items():
        is_title = line < document.span(Section.RULES).start
        is_template = not parents and (
            is_title or text in _rule_lines(parse(template.sample("MEMORY.md")))
        )
        if not (is_template or any(text in parent for parent in parents)):
            message = (
                f"An agent ({agent}) added or changed this line, which is for a person to write."
            )
            yield Problem(document.whole_line(line), message, hint)
    before = _rules(file.baseline.documents[0]) if parents else []
    for old, new in pair_up(before, _rules(document)):
        if old and not new and all(old.standard() in parent for parent in parents):
            message = f'An agent ({agent}) removed the rule "{shorten(old.text)}".'
            yield Problem(
                document.whole_line(document.span(Section.RULES).start or 1), message, hint
            )
    headers = [parent.standard_header for parent in file.baseline.documents if parent.header]
    if headers and not file.is_store and document.standard_header not in headers:
        spot = document.whole_line(document.header.line if document.header else 1)
        hint = "Undo this; the budget and the owner are for a person to change."
        yield Problem(spot, f"An agent ({agent}) changed the header.", hint)


def _rules(document: Document) -> list[Entry]:
    """Also those with an unfilled [field], which bind an agent all the same."""
    return [entry for entry in document.statements if entry.section is Section.RULES]


def _rule_lines(document: Document) -> dict[str, int]:
    """What RULES and the lines above the sections say, by line. Prose binds an agent too."""
    span, first = (
        document.span(Section.RULES),
        document.headings[0].line if document.header and document.headings else 0,
    )
    found: dict[str, int] = {}
    for unit in keyed_units.units(document) if span or first else ():
        if unit.key != keyed_units.HEADER and (unit.line in span or unit.line < first):
            found.setdefault(unit.value, unit.line)
    return {text: line for text, line in found.items() if text not in ("---", "## RULES")}
