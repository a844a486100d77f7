"""Changes that are not one entry's: files, links, headers, guidance, run notes and settings."""

from collections.abc import Iterator
from functools import cache

from memfile.document import Document, Section, parse, parts, spacing
from memfile.document.model import NOTE_PARTS
from memfile.document.parts import Part
from memfile.project import Project, agent_files, protection, settings_files
from memfile.review.file_pairs import NO_FILE, FilePair
from memfile.review.model import Change, Extent
from memfile.system import template

NEW_FILE, DELETED_FILE, FRAME = "a new file", "a deleted file", "text outside entries"
LINK, IGNORED = "a link", "a file that git ignores"

_PLAN_LEGEND = "([x] done · [ ] to do)"


def file_changes(project: Project, pair: FilePair) -> Iterator[Change]:
    old, new = pair.old, pair.new
    if new and not old:
        created = _change(pair, "file", NEW_FILE, None, as_a_whole(pair, new))
        if _is_stock(project, new):
            created.status = "ok"
        yield created
    elif old and not new:
        yield _change(pair, "file", DELETED_FILE, as_a_whole(pair, old), None)
    elif len(pair.names) > 1:
        yield _change(pair, "name", "a renamed file", pair.names[1], pair.names[0])
    if not pair.is_ordinary:
        yield from part_changes(pair)
    elif old and new and agent_files.is_data(project, new.name):
        before, after = as_a_whole(pair, old), as_a_whole(pair, new)
        if before != after:  # in code, indentation and order are not layout
            yield _change(pair, "frame", "an imported file", before, after)


def part_changes(pair: FilePair) -> Iterator[Change]:
    before, after = parts.texts(pair.alignment.old), parts.texts(pair.alignment.new)
    subjects: dict[Part, str] = {"header": "the header", "frame": FRAME, "notes": "run notes"}
    for part, subject in subjects.items():
        is_of_whole_file = part != "notes" and not (pair.old and pair.new)
        if before.get(part) == after.get(part) or is_of_whole_file:
            continue
        change = _change(pair, part, subject, before.get(part), after.get(part))
        if part == "notes":
            change.kind, change.section = "notes", Section.NOTES
            if not (pair.new and _notes_have_content(pair.new, is_new=not pair.old)):
                change.status = "ok"
        elif change.steps and not any(step.is_changed for step in change.steps):
            change.kind, change.status = "tidied", "ok"
        yield change


def _change(
    pair: FilePair, extent: Extent, subject: str, before: str | None, after: str | None
) -> Change:
    wanted = ("header", "frame") if extent == "file" else (extent,)
    steps = parts.steps_in(pair.alignment, spacing.differences(pair.alignment), wanted)
    line = next((step.new.line for step in steps if step.new and step.is_changed), 1)
    return Change(
        pair.names[0], line, None, "policy", before, after, pair, extent, tuple(steps), subject
    )


def as_a_whole(pair: FilePair, document: Document) -> str:
    """All of an instruction file. A memory file's entries are changes of their own."""
    if pair.is_ordinary:
        return "\n".join(line.rstrip("\r\n") for line in document.lines).strip("\n")
    texts = parts.texts(document)
    return "\n".join(texts[part] for part in ("header", "frame") if part in texts)


def _is_stock(project: Project, document: Document) -> bool:
    """Whether a new file's frame is just what memfile itself writes."""
    name = "topic.md" if project.is_store(document.name) else "MEMORY.md"
    return parts.texts(document).get("frame") == _stock_frame(name)


@cache
def _stock_frame(name: str) -> str:
    return parts.texts(parse(template.sample(name)))["frame"]


def _notes_have_content(document: Document, is_new: bool) -> bool:
    header = document.notes_header
    if not header:
        return False
    if is_new and header.is_placeholder:  # a template's blank form, with its guidance
        return bool(document.entries_in(Section.NOTES))
    form = {"", "---", *(f"## {part}" for part in NOTE_PARTS)}
    lines = (document.line(number) for number in document.notes_lines if number != header.line)
    return any(line.replace(_PLAN_LEGEND, "").strip() not in form for line in lines)


def settings_changes(trusted: Project, view: Project) -> Iterator[Change]:
    for name in dict.fromkeys([*settings_files.names_in(view), *settings_files.names_in(trusted)]):
        old, new = (settings_files.text_of(name, side.tree.read(name)) for side in (trusted, view))
        if old == new:
            continue
        change = Change(name, 1, None, "policy", old, new, NO_FILE, "settings")
        change.subject = "the settings"
        if settings_files.is_what_init_adds(view, name, old, new):
            change.status = "ok"
        else:
            change.reserved_as = "the settings"
        yield change


def link_changes(trusted: Project, view: Project) -> Iterator[Change]:
    """A link makes a host load another file, although no line of that file changes."""
    before, after = links_in(trusted), links_in(view)
    for name in before | after:
        old, new = (f"a link to {side[name]}" if name in side else None for side in (before, after))
        if old != new:
            change = Change(name, 1, None, "policy", old, new, NO_FILE, "history")
            change.subject, change.cannot_reject = LINK, "only git can undo a link"
            change.reserved_as = "protected text" if protection.is_protected(view, name) else ""
            yield change


def links_in(project: Project) -> dict[str, str]:
    links = agent_files.links(project).items()
    return {name: to or "outside the project" for name, to in links if project.tree.has(name)}
