"""Markdown of several lines, said in one."""

import re
from collections.abc import Sequence
from pathlib import Path

from memfile.document import inline

COLONS = (":", "：")
STOPS = (".", "!", "?", ";", ",", "。", *COLONS)

_CODE = r"(?P<code>``.{1,500}?``|`[^`]+`)"
_COMMENT = re.compile(rf"{_CODE}|<!--.*?(?:-->|$)")
_BOLD = re.compile(rf"{_CODE}|(?<![/*])\*\*(?![\s/*])(?P<inner>.{{1,300}}?)(?<!\s)\*\*(?!/)")
_LABELLED = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*:)|[-*•] ")
_SHELLS = ("bash", "sh", "shell", "zsh", "console", "fish", "powershell", "pwsh", "cmd")
_COMMAND = re.compile(r"(?:\$ )?(?P<command>[\w./~][^`]*?)(?:\s# ?(?P<remark>.*))?")
_SCRIPT = re.compile(r"<<|[\\{(]$|\b(?:then|do)$")
_UNMARKED_COMMANDS = 3  # in a fence that does not name its language


def one_line(lines: Sequence[str]) -> str:
    """Wrapped lines joined, without bold marks and comments."""
    pieces = [line.strip() for line in lines if line.strip()]
    for at, piece in enumerate(pieces[1:]):
        if _LABELLED.match(piece) and not pieces[at].rstrip("*").endswith(STOPS):
            pieces[at] += ";"
    text = _COMMENT.sub(lambda match: match["code"] or "", " ".join(pieces))
    text = _BOLD.sub(lambda match: match["code"] or match["inner"], text)
    return " ".join(text.split())


def title(heading: str) -> str:
    """A heading without its numbering and ornaments."""
    return re.sub(r"^[^\w`\[(@.❌🚫⛔]*(?:\d[\d.]*[.)] )?", "", one_line([heading])).rstrip(": ")


def cells(row: str) -> list[str]:
    parts = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
    return [one_line([part.replace("\\|", "|")]) for part in parts]


def commands(fence: Sequence[str]) -> str | None:
    """A fenced list of shell commands as code spans; None for a script or any other code."""
    language = fence[0].strip("`~ \t").lower()
    body = [line.strip() for line in fence[1:] if line.strip("`~ \t")]
    if language not in _SHELLS and (language or len(body) > _UNMARKED_COMMANDS):
        return None
    spans, above = [], ""
    for line in map(" ".join, map(str.split, body)):
        if line.startswith("#"):
            above = f"{above} {line.lstrip('# ')}".strip()
        elif (match := _COMMAND.fullmatch(line)) and not _SCRIPT.search(match["command"]):
            remark = ": ".join(filter(None, (above, match["remark"])))
            spans.append(f"`{match['command']}`" + (f" ({remark})" if remark else ""))
            above = ""
        else:
            return None
    return "; ".join(spans) + (f" ({above})" if above else "") if spans else None


def series(texts: Sequence[str]) -> str:
    """Several list items as one run of text."""
    return " ".join([*(t if t.endswith(STOPS) else f"{t};" for t in texts[:-1]), texts[-1]])


def introduce(lead: str, text: str) -> str:
    return f"{lead} {text}" if lead.endswith(STOPS) else f"{lead}: {text}"


def portable(text: str) -> str:
    """`text` with `~` for the home folder, and each `@path` quoted so that no agent loads it."""
    for hit in reversed(inline.imports(text)):
        text = f"{text[: hit.start]}`{text[hit.start : hit.end]}`{text[hit.end :]}"
    home = Path.home()
    return re.sub(rf"(?<![\w.]){re.escape(str(home))}(?![\w-])", "~", text) if home.name else text
