"""How a file differs from its earlier version: entry by entry, and in what is no entry."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from memfile.document import Document, Entry, Section, parse, parts, sources
from memfile.document.alignment import Step
from memfile.document.model import NOTE_PARTS, SECTION_FIELDS
from memfile.document.pairing import plain
from memfile.document.patch import differences
from memfile.lint.checked_file import LintRun
from memfile.lint.reserved import reserved_edits
from memfile.project import (
    RECORDS,
    Project,
    agent_files,
    due_dates,
    entry_points,
    imports,
    line_sources,
    pointers,
    protection,
    settings_files,
)
from memfile.review.file_pairs import FilePair, links_in
from memfile.review.model import DELETED_FILE, FRAME, LINK, NEW_FILE, Change, ChangeKind, Extent
from memfile.system import template

_PLAN_LEGEND = "([x] done · [ ] to do)"
_PARTS: dict[parts.Part, str] = {"header": "the header", "frame": FRAME, "notes": "run notes"}


def changes_in(run: LintRun, pair: FilePair) -> list[Change]:
    """Each says what it changes that only a person may."""
    old, new = pair.old, pair.new
    if old is new:
        return []
    changes = list(_of_the_file(run.project, pair))
    if not pair.is_ordinary:
        changes += [*_of_parts(pair), *_of_sections(run, pair)]
    elif old and new and not agent_files.is_data(run.project, new.name):
        changes += _of_instructions(pair)
    edits = reserved_edits(run.project, old, new, pair.alignment)
    subjects = {edit.step: edit.subject for edit in edits}
    for change in changes:
        steps = (None,) if change.extent == "name" else change.steps
        change.reserved_as = next(filter(None, map(subjects.get, steps)), "")
    return changes


def _of_the_file(project: Project, pair: FilePair) -> Iterator[Change]:
    old, new = pair.old, pair.new
    if new and not old:
        created = _policy(pair, "file", NEW_FILE, None, _outline(pair, new))
        if parts.texts(new).get("frame") == _stock_frame(project.is_store(new.name)):
            created.status = "ok"
        yield created
    elif old and not new:
        yield _policy(pair, "file", DELETED_FILE, _outline(pair, old), None)
    elif old and new:
        if old.name != new.name:
            yield _policy(pair, "name", "a renamed file", old.name, new.name)
        # In code, indentation and order are not layout.
        if agent_files.is_data(project, new.name) and whole_text(old) != whole_text(new):
            yield _policy(pair, "frame", "an imported file", whole_text(old), whole_text(new))


def _of_parts(pair: FilePair) -> Iterator[Change]:
    before, after = parts.texts(pair.alignment.old), parts.texts(pair.alignment.new)
    for part, subject in _PARTS.items():
        is_of_whole_file = part != "notes" and not (pair.old and pair.new)
        if before.get(part) == after.get(part) or is_of_whole_file:
            continue
        change = _policy(pair, part, subject, before.get(part), after.get(part))
        if part == "notes":
            change.kind, change.section = "notes", Section.NOTES
            if not _notes_have_content(pair.alignment.new, is_new=not pair.old):
                change.status = "ok"
        elif change.steps and not any(step.is_changed for step in change.steps):
            change.kind, change.status = "tidied", "ok"
        yield change


def _policy(
    pair: FilePair, extent: Extent, subject: str, before: str | None, after: str | None
) -> Change:
    wanted = ("header", "frame") if extent == "file" else (extent,)
    steps = tuple(parts.steps_in(pair.alignment, differences(pair.alignment), wanted))
    line = next((step.new.line for step in steps if step.new and step.is_changed), 1)
    return Change(pair.names[0], before, after, pair, "policy", line, None, extent, steps, subject)


def whole_text(document: Document) -> str:
    return "\n".join(line.rstrip("\r\n") for line in document.lines).strip("\n")


def _outline(pair: FilePair, document: Document) -> str:
    """All of an instruction file. A memory file's entries are changes of their own."""
    if pair.is_ordinary:
        return whole_text(document)
    texts = parts.texts(document)
    return "\n".join(filter(None, (texts.get("header"), texts.get("frame"))))


@cache
def _stock_frame(is_store: bool) -> str:
    """What memfile itself writes around the entries."""
    return parts.texts(parse(template.sample("topic.md" if is_store else "MEMORY.md")))["frame"]


def _notes_have_content(document: Document, is_new: bool) -> bool:
    header = document.notes_header
    if not header:
        return False
    if is_new and header.is_placeholder:  # a template's blank form, with its guidance
        return bool(document.entries_in(Section.NOTES))
    form = {"", "---", *(f"## {part}" for part in NOTE_PARTS)}
    for number in document.notes_lines:
        line = document.line(number).replace(_PLAN_LEGEND, "").strip()
        if number != header.line and line not in form:
            return True
    return False


def _of_instructions(pair: FilePair) -> Iterator[Change]:
    seen = Counter[str]()
    for step in differences(pair.alignment):
        change = change_of(pair, _kind(step), step)
        twin = change.digest_under(change.path)
        change.repeat = seen[twin]
        seen[twin] += 1
        yield change


def _of_sections(run: LintRun, pair: FilePair) -> Iterator[Change]:
    steps, new_rules = [], {}
    for step in pair.alignment.steps():
        if step.entry.section in SECTION_FIELDS and not _is_untouched(pair, step):
            steps.append(step)
            if step.entry.section is Section.RULES and not step.old:
                new_rules[step.entry.id] = step
    promoted = set()
    for step in steps:
        is_withdrawn = step.entry.section is Section.PROPOSED and not step.new
        if is_withdrawn and (rule := new_rules.pop(step.entry.id, None)):
            promoted |= {step, rule}
            yield change_of(pair, "promoted", step, rule)
    for step in steps:
        if step not in promoted:
            yield change_in_section(run, pair, step)


def _is_untouched(pair: FilePair, step: Step) -> bool:
    if not (step.old and step.new) or step.is_moved:
        return False
    return pair.alignment.old.lines_of(step.old) == pair.alignment.new.lines_of(step.new)


def change_of(pair: FilePair, kind: ChangeKind, *steps: Step) -> Change:
    """The change from the first step's old entry to the last step's new one."""
    old, new, entry = steps[0].old, steps[-1].new, steps[-1].entry
    line = new.line if new else _line_left_by(pair, entry)
    change = Change(pair.names[0], old, new, pair, kind, line, entry.section, "entry", steps)
    if kind in ("expired", "tidied") or entry.section is Section.PROPOSED:
        change.status = "ok"
    return change


def proposal_in(pair: FilePair, proposal: Entry) -> Change:
    """An open proposal, as a change to promote or to drop."""
    return change_of(pair, "added", Step(None, proposal))


def _line_left_by(pair: FilePair, gone: Entry) -> int:
    """The line of the nearest heading over a deleted entry that is still there."""
    parent = gone.parent
    while parent and parent not in pair.alignment.forward:
        parent = parent.parent
    if parent:
        return pair.alignment.forward[parent].line
    return 1


def _kind(step: Step) -> ChangeKind:
    if not step.old:
        return "added"
    if not step.new:
        return "deleted"
    if step.is_reworded:
        return "replaced"
    return "moved" if step.is_moved else "tidied"


def change_in_section(run: LintRun, pair: FilePair, step: Step) -> Change:
    """The change to a rule, a fact or a proposal."""
    old, new, kind = step.old, step.new, _kind(step)
    section = step.entry.section
    if old and not new and _has_had_its_time(run, pair, old):
        kind = "expired"
    elif old and new and kind == "replaced" and section is Section.FACTS:
        kind = _kind_of_edited_fact(run, pair.alignment.new, old, new)
        if step.is_moved and kind != "replaced":
            kind = "moved"
    change = change_of(pair, kind, step)
    if section is Section.RULES and step.is_changed:
        change.reserved_as = "a rule"
    elif section is Section.PROPOSED and new and step.is_changed:
        file = agent_files.find(run.project).get(change.path)
        if file and file.hosts:  # a host loads the file as it is, proposals too
            change.status = "pending"
    return change


def _has_had_its_time(run: LintRun, pair: FilePair, entry: Entry) -> bool:
    if pair.names[0] == RECORDS:
        return line_sources.has_ended(run.project, entry)
    return due_dates.has_expired(run.project, entry, run.today)


def _kind_of_edited_fact(run: LintRun, document: Document, old: Entry, new: Entry) -> ChangeKind:
    before, after = old.values, new.values
    differing = {n for n in before | after if plain(before.get(n, "")) != plain(after.get(n, ""))}
    if "extra" in differing or plain(old.text) != plain(new.text):
        return "replaced"
    if differing & {"source", "pin"} and not run.drift.same_evidence(document, old, new):
        # A new pin vouches for new evidence.
        if _cited(old) == _cited(new):
            return "reconfirmed"
        return "replaced"
    if "confirmed" in differing:
        return "reconfirmed"
    if "review by" in differing:
        return "postponed"
    return "tidied"


def _cited(fact: Entry) -> str:
    place = sources.place_of(fact.get("source"))
    if place and place.lines:
        return place.path
    return fact.get("source")


def settings_changes(trusted: Project, view: Project) -> Iterator[Change]:
    for name in dict.fromkeys([*settings_files.names_in(view), *settings_files.names_in(trusted)]):
        old = settings_files.text_of(name, trusted.tree.read(name))
        new = settings_files.text_of(name, view.tree.read(name))
        if old == new:
            continue
        change = Change(name, old, new, extent="settings", subject="the settings")
        if settings_files.is_what_init_adds(view, name, old, new):
            change.status = "ok"
        else:
            change.reserved_as = "the settings"
        yield change


def link_changes(trusted: Project, view: Project) -> Iterator[Change]:
    """A link makes a host load another file, although no line of that file changes."""
    before, after = links_in(trusted), links_in(view)
    for name in before | after:
        old, new = before.get(name), after.get(name)
        if old == new:
            continue
        change = Change(name, old and f"a link to {old}", new and f"a link to {new}", subject=LINK)
        change.cannot_reject = "only git can undo a link"
        if protection.is_protected(view, name):
            change.reserved_as = "protected text"
        yield change


def add_loaded_files(
    trusted: Project, view: Project, pairs: list[FilePair], changes: list[Change]
) -> None:
    """Give each old file that agents now load, as the base has it, to the change that loads it."""
    known, unseen = set(agent_files.reviewed(trusted)), {}
    for pair in pairs:
        if pair.old and pair.new and pair.old.name not in known:
            unseen[pair.old.name] = pair.old
    if not unseen:
        return
    for change in changes:
        for name in imports.hops_from(view, _loaded_by(view, change)):
            if name in unseen:
                change.loads.append(unseen.pop(name))


def _loaded_by(view: Project, change: Change) -> Iterator[str]:
    document = change.pair.new
    if change.subject == LINK and (target := imports.follow(view, change.path)):
        yield target
        yield from entry_points.files_behind(view, change.path, target)
    elif document:
        entries = [step.new for step in change.steps if step.is_changed and step.new]
        for name, spot in imports.places_in(view.tree, document).items():
            if document.entry_at(spot.line) in entries:
                yield name
        for pointer in pointers.of_file(view, document.name):
            if document.entry_at(pointer.line) in entries:
                yield pointer.name
