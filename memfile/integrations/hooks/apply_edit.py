"""The content that a tool call would leave in a file."""

import re
import textwrap
from collections.abc import Callable

from memfile.integrations.hooks.payload import Edit
from memfile.system.disk import decode

# Patch tools take typographic dashes, quotes and spaces for their plain forms.
_PLAIN_FORMS = str.maketrans("‐‑‒–—―−‘’‚‛“”„‟", "-------''''\"\"\"\"")
# From the strictest way of comparing lines to the loosest, in the order that the tools try them.
_COMPARISONS: tuple[Callable[[str], str], ...] = (
    str,
    str.rstrip,
    str.strip,
    lambda line: re.sub(r"\s", " ", line.translate(_PLAIN_FORMS).strip()),
)


class NoMatchError(Exception):
    """The text to change is not in the file. The tool may fail, or may guess at what is meant."""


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
        lines = _patch(text.removesuffix("\n").split("\n"), edit.hunks)
        text = "".join(f"{line}\n" for line in lines)
    return encoding.encode(text.replace("\n", newline))


def with_new_text_appended(edit: Edit, old: bytes | None) -> bytes:
    """A stand-in for the outcome of an edit whose place is unknown."""
    text, encoding = decode(old or b"", edit.path)
    added = [after for _, after in edit.replacements or ()]
    added += [line[1:] for line in edit.hunks or () if line.startswith("+")]
    return encoding.encode("\n".join([text, "", *added, ""]))


def _replace(text: str, before: str, after: str) -> str:
    if text and not before:
        raise NoMatchError
    if before in text:
        # A tool replaces every match or insists on there being one, which comes to the same.
        return text.replace(before, after)
    # Whole lines that match but for the spaces around them are replaced, and keep their indent.
    lines = text.split("\n")
    wanted = before.split("\n")
    places = _places(lines, wanted, str.strip)
    if len(places) != 1:
        raise NoMatchError
    (at,) = places
    indent = lines[at].removesuffix(lines[at].lstrip(" \t"))
    new = textwrap.indent(textwrap.dedent(after), indent)
    lines[at : at + len(wanted)] = new.split("\n") if after else []
    return "\n".join(lines)


def _patch(lines: list[str], patch: list[str]) -> list[str]:
    at = 0
    appended = []
    for header, *body in _hunks(patch):
        if landmark := header[2:].strip():
            at = _find(lines, [landmark], at) + 1
        old = [line[1:] for line in body if line[:1] in ("", " ", "-")]
        new = [line[1:] for line in body if line[:1] in ("", " ", "+")]
        if not old:
            appended += new
            continue
        while len(old) > 1 and old[-1] == "" and new[-1:] == [""]:  # may be past the file's end
            old.pop()
            new.pop()
        at = _find(lines, old, at, last="*** End of File" in body)
        lines[at : at + len(old)] = new
        at += len(new)
    return lines + appended


def _hunks(patch: list[str]) -> list[list[str]]:
    """Each hunk's `@@` line, which the first may lack, and then its body."""
    hunks = [["@@"]]
    for line in patch:
        if line.startswith("@@"):
            hunks.append([])
        hunks[-1].append(line)
    return hunks


def _find(lines: list[str], wanted: list[str], start: int, last: bool = False) -> int:
    for comparison in _COMPARISONS:
        if places := _places(lines[start:], wanted, comparison):
            return start + (places[-1] if last else places[0])
    raise NoMatchError


def _places(lines: list[str], wanted: list[str], comparison: Callable[[str], str]) -> list[int]:
    have, want = list(map(comparison, lines)), list(map(comparison, wanted))
    return [at for at in range(len(have)) if have[at : at + len(want)] == want]
