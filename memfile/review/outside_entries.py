"""Changes outside the entries: files, headers, guidance, run notes and settings."""

import json
from collections.abc import Iterator
from functools import cache

from memfile.document import Document, Section, keyed_units, parse
from memfile.document.keyed_units import FRAME, HEADER, NOTES, Key
from memfile.document.model import NOTE_PARTS
from memfile.edit.partial_commit import FILE
from memfile.errors import MemfileError
from memfile.project import Project, settings
from memfile.review.model import Change, FilePair
from memfile.system import template

SETTINGS: Key = ("", "settings")
_PLAN_LEGEND = "([x] done · [ ] to do)"


def file_changes(project: Project, pair: FilePair) -> Iterator[Change]:
    old, new = (keyed_units.state(document) if document else {} for document in pair)

    def change(subject: str, before: str | None, after: str | None, *keys: Key) -> Change:
        differing = (u for u in keyed_units.units(pair.new) if u.key in keys) if pair.new else ()
        lines = (before or "").split("\n")
        line = next((unit.line for unit in differing if unit.value not in lines), 1)
        return Change(
            pair.names[0], line, None, "policy", before, after, frozenset(keys), pair, subject
        )

    if pair.new and not pair.old:
        created = change("a new file", None, _outline(new), FILE, HEADER, FRAME)
        created.status = "ok" if _is_stock(project, pair.new, new) else "pending"
        yield created
    elif pair.old and not pair.new:
        yield change("a deleted file", _outline(old), None, FILE, HEADER, FRAME)
    else:
        if len(pair.names) > 1:
            yield change("a renamed file", pair.names[1], pair.names[0], FILE)
        for subject, key in (("the header", HEADER), ("text outside entries", FRAME)):
            if old.get(key) != new.get(key):
                yield change(subject, old.get(key), new.get(key), key)
    if old.get(NOTES) != new.get(NOTES):
        notes = change("run notes", old.get(NOTES), new.get(NOTES), NOTES)
        notes.kind, notes.section = "notes", Section.NOTES
        notes.status = (
            "pending" if pair.new and _notes_have_content(pair.new, not pair.old) else "ok"
        )
        yield notes


def _outline(state: dict[Key, str]) -> str:
    return "\n".join(state[key] for key in (HEADER, FRAME) if key in state)


def _is_stock(project: Project, document: Document, state: dict[Key, str]) -> bool:
    """Whether a new file's frame is just what memfile itself writes."""
    name = "topic.md" if project.is_store(document.name) else "MEMORY.md"
    return state.get(FRAME) == _stock_frame(name)


@cache
def _stock_frame(name: str) -> str:
    return keyed_units.state(parse(template.sample(name)))[FRAME]


def _notes_have_content(document: Document, is_new: bool) -> bool:
    header = document.notes_header
    if is_new and header and header.is_placeholder:  # a template's blank form, with its guidance
        return bool(document.entries_in(Section.NOTES))
    form = {"", "---", *(f"## {part}" for part in NOTE_PARTS)}
    lines = (document.line(n) for n in document.notes_lines if header and n != header.line)
    return any(line.replace(_PLAN_LEGEND, "").strip() not in form for line in lines)


def settings_changes(base: Project, view: Project) -> Iterator[Change]:
    for name in settings_files(view):
        old, new = (settings_text(name, project.tree.read(name)) for project in (base, view))
        if old != new:
            keys, pair = frozenset([SETTINGS]), FilePair(None, None)
            yield Change(name, 1, None, "policy", old, new, keys, pair, "the settings")


def settings_files(view: Project) -> list[str]:
    return [*settings.FILES, *filter(None, [view.settings.allowed_signers.removeprefix("./")])]


def settings_text(name: str, data: bytes | None) -> str | None:
    """What a settings file says to memfile, without comments, layout or other tools' tables."""
    if data is None:
        return None
    try:
        if name in settings.FILES:
            table = settings.table_in(name, data)
            rows = sorted((table or {}).items())
            lines = (f"{k} = {json.dumps(v, sort_keys=True, default=str)}" for k, v in rows)
            return None if table is None else "\n".join(lines)
    except MemfileError:
        pass
    return "\n".join(data.decode(errors="replace").splitlines())


def with_settings(name: str, target: bytes | None, source: bytes | None) -> bytes | None:
    """`target` with the memfile settings of `source`. The rest of a pyproject.toml stays."""
    if name != settings.PYPROJECT:
        return source
    import tomlkit

    from memfile.system.disk import decode

    text, encoding = decode(target or b"", name)
    document = tomlkit.parse(text)
    table = tomlkit.parse(decode(source or b"", name)[0]).get("tool", {}).get("memfile")
    if table is not None:
        document.setdefault("tool", tomlkit.table(is_super_table=True))["memfile"] = table
    elif "memfile" in document.get("tool", {}):
        document.get("tool", {}).pop("memfile")
    return encoding.encode(tomlkit.dumps(document))
