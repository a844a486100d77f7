"""What `expire` did, or would do."""

from typing import Any

from memfile.display import plural, shorten
from memfile.edit.expire import Action, Due, Expiry
from memfile.project.due_dates import SOON_DAYS
from memfile.report import escape
from memfile.report.terminal import say, say_json

_VERBS: dict[Action, tuple[str, str]] = {
    "removed": ("Removed", "Would remove"),
    "renewed": ("Renewed, as the source is unchanged:", "Would renew, as the source is unchanged:"),
    "confirmed": ("Confirmed", "Would confirm"),
    "kept": ("Skipped", "Skipped"),
}
_ENTRY = ("entry", "entries")


def print_expiry(expiry: Expiry, output: str, dry_run: bool) -> None:
    if output == "json":
        say_json(_as_json(expiry, dry_run))
    elif output == "markdown":
        print(_as_markdown(expiry, dry_run))
    else:
        _print_text(expiry, dry_run)


def when(item: Due) -> str:
    if item.days_left < 0:
        return f"{plural(-item.days_left, 'day')} overdue"
    return f"due in {plural(item.days_left, 'day')}" if item.days_left else "due today"


def _as_json(expiry: Expiry, dry_run: bool) -> dict[str, Any]:
    def record(item: Due) -> dict[str, Any]:
        entry = item.entry
        place = {"id": entry.id, "path": item.document.name, "line": entry.line}
        about = {"kind": item.kind, "text": entry.text, "days_left": item.days_left}
        return {**place, **about, "tokens": item.cost.tokens}

    return {
        "version": 1,
        "dry_run": dry_run,
        **{action: list(map(record, expiry.having(action))) for action in _VERBS},
        "due_soon": list(map(record, expiry.soon)),
        "tokens_freed": expiry.freed.tokens,
        "exact": expiry.freed.exact,
        "commit": expiry.commit,
    }


def _groups(expiry: Expiry, dry_run: bool) -> list[tuple[str, list[Due]]]:
    groups = []
    for action, verbs in _VERBS.items():
        if items := expiry.having(action):
            freeing = f", freeing {expiry.freed} tokens" if action == "removed" else ""
            groups.append((f"{verbs[dry_run]} {plural(len(items), *_ENTRY)}{freeing}", items))
    soon = [(f"Due within {SOON_DAYS} days", expiry.soon)] if expiry.soon else []
    return (groups or [("Nothing is overdue.", [])]) + soon


def _print_text(expiry: Expiry, dry_run: bool) -> None:
    for heading, items in _groups(expiry, dry_run):
        say((heading, "bold"))
        for item in items:
            about = f"{item.kind} in {item.document.name}, {when(item)}, {item.cost} tokens"
            say(
                (f"  {item.entry.id}", "cyan"),
                f"  {shorten(item.entry.text, 100)}",
                (f"  ({about})", "dim"),
            )
    if expiry.commit:
        say(f"Committed as {expiry.commit[:7]}.")
    if expiry.having("removed") and not dry_run:
        say(("`memfile restore ID` brings one back.", "dim"))


def _as_markdown(expiry: Expiry, dry_run: bool) -> str:
    lines = ["## Memory expiry"]
    for heading, items in _groups(expiry, dry_run):
        lines += ["", f"**{escape.markdown(heading)}**"]
        if items:
            headers = ["Id", "Entry", "Source", "File", "Due", "Tokens"]
            lines += ["", *escape.markdown_table(headers, list(map(_row, items)))]
    if expiry.having("removed"):
        lines += [
            "",
            "To keep a fact that still holds: `memfile restore ID`, then `memfile confirm ID`.",
        ]
    return "\n".join(lines)


def _row(item: Due) -> list[str]:
    cells = (
        item.entry.text,
        item.entry.get("source"),
        item.document.name,
        when(item),
        str(item.cost),
    )
    return [f"`{item.entry.id}`", *map(escape.markdown, cells)]
