"""The content that a tool call would leave in a file."""

from memfile.integrations.hooks.payload import Edit
from memfile.system.disk import decode


class NoMatchError(Exception):
    """The text to change is not in the file, so the outcome is the tool's own business."""


def outcome(edit: Edit, old: bytes | None) -> bytes | None:
    """The file after `edit`, where None is no file."""
    if edit.content is not None:
        return edit.content.encode(errors="replace")
    if edit.replacements is None and edit.hunks is None:
        return None
    text, encoding = decode(old or b"", edit.path)
    newline = "\r\n" if "\r\n" in text else "\n"  # edit tools match with LF in either kind of file
    text = text.replace("\r\n", "\n")
    for before, after in edit.replacements or ():
        text = _replace(text, before.replace("\r\n", "\n"), after.replace("\r\n", "\n"))
    if edit.hunks:
        text = "".join(
            f"{line}\n" for line in _patch(text.removesuffix("\n").split("\n"), edit.hunks)
        )
    return encoding.encode(text.replace("\n", newline))


def _replace(text: str, before: str, after: str) -> str:
    if before not in text or (text and not before):
        raise NoMatchError
    # A tool replaces every match or insists on there being one, which comes to the same.
    return text.replace(before, after)


def _patch(lines: list[str], patch: list[str]) -> list[str]:
    hunks: list[list[str]] = []
    for line in patch:
        if line.startswith("@@") or not hunks:
            hunks.append([] if line.startswith("@@") else ["@@"])
        hunks[-1].append(line)

    at, appended = 0, []
    for header, *body in hunks:
        if landmark := header[2:].strip():
            at = _find(lines, [landmark], at) + 1
        old = [line[1:] for line in body if line[:1] in ("", " ", "-")]
        new = [line[1:] for line in body if line[:1] in ("", " ", "+")]
        if not old:
            appended += new
            continue
        while old[-1:] == new[-1:] == [""] and len(old) > 1:  # may be past the end of the file
            old, new = old[:-1], new[:-1]
        at = _find(lines, old, at, last="*** End of File" in body)
        lines[at : at + len(old)] = new
        at += len(new)
    return lines + appended


def _find(lines: list[str], wanted: list[str], start: int, last: bool = False) -> int:
    """Where `wanted` stands: exactly, or else but for the spaces around its lines."""
    places = range(start, len(lines) - len(wanted) + 1)
    for tidy in (str, str.strip):
        have, want = list(map(tidy, lines)), list(map(tidy, wanted))
        for at in reversed(places) if last else places:
            if have[at : at + len(want)] == want:
                return at
    raise NoMatchError
