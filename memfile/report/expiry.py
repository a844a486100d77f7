"""What `expire` did, or would do."""

from typing import Any, NamedTuple

from memfile.display import mask, plural, shorten
from memfile.drift import Drift, State
from memfile.edit.expire import Action, Due, Expiry
from memfile.project.due_dates import SOON_DAYS
from memfile.report import github, markdown
from memfile.report.terminal import Line, say, tell, write

_VERBS: dict[Action, tuple[str, str]] = {
    "removed": ("Removed", "Would remove"),
    "renewed": ("Renewed, as the source is unchanged:", "Would renew, as the source is unchanged:"),
    "confirmed": ("Confirmed", "Would confirm"),
    "kept": ("Skipped", "Skipped"),
}
_ENTRY = ("entry", "entries")


class ExpiryView(NamedTuple):
    expiry: Expiry
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        expiry = self.expiry
        return {
            "dry_run": self.dry_run,
            **{action: list(map(_due_json, expiry.having(action))) for action in _VERBS},
            "due_soon": list(map(_due_json, expiry.soon)),
            "tokens_freed": expiry.freed.tokens,
            "exact": expiry.freed.exact,
            "commit": expiry.commit,
        }

    def print_text(self) -> None:
        _print_text(self.expiry, self.dry_run)

    def print_markdown(self) -> None:
        write(_as_markdown(self.expiry, self.dry_run) + "\n")


def tell_not_committed() -> None:
    tell("No commit was made: HEAD has none of these entries.")


def show_due(item: Due, position: str, drift: Drift, objection: str | None = None) -> None:
    """The card for an entry that a person is asked about."""
    from memfile.report import cards

    title: Line = [f"{position} ", (f"{item.kind}, {when(item)}", "bold yellow")]
    body: list[Line] = [[line] for line in mask(item.written).splitlines()]
    if objection:
        body.append([(objection, "red")])
    source = cards.evidence(drift, item.document, item.entry) if item.kind == "fact" else []
    cards.show(title, body, source)


def when(item: Due) -> str:
    if item.days_left < 0:
        return f"{plural(-item.days_left, 'day')} overdue"
    return f"due in {plural(item.days_left, 'day')}" if item.days_left else "due today"


def _due_json(item: Due) -> dict[str, Any]:
    return {
        "id": item.entry.id,
        "path": item.document.name,
        "line": item.entry.line,
        "kind": item.kind,
        "text": item.entry.text,
        "days_left": item.days_left,
        "tokens": item.cost.tokens,
        "evidence": item.evidence,
    }


def _doubt(item: Due) -> str:
    """The state of a fact's evidence, to follow other words, if it no longer is what it was."""
    is_doubted = item.evidence in (State.TOUCHED, State.CHANGED, State.MISSING)
    return f", source {item.evidence}" if is_doubted else ""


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
                (f"  ({about}{_doubt(item)})", "dim"),
                indent=12,
            )
    if expiry.commit:
        say(f"Committed as {expiry.commit[:7]}.")
    if expiry.having("removed") and not dry_run:
        say(("`memfile restore ID` brings one back.", "dim"))


def _as_markdown(expiry: Expiry, dry_run: bool) -> str:
    """The body of the weekly pull request."""
    page = markdown.Writer(github.MAX_BODY)
    page.add("## Memory expiry")
    for heading, items in _groups(expiry, dry_run):
        page.add("", f"**{markdown.text(heading)}**")
        if items:
            page.add("", *markdown.table_head("Id", "Entry", "Source", "File", "Due", "Tokens"))
            page.add_each(items, _row, "`memfile expire --dry-run` lists them all")
    if expiry.having("removed"):
        advice = "To keep a fact that still holds: `memfile restore ID`, then `memfile confirm ID`."
        page.add("", advice)
    return str(page)


def _row(item: Due) -> list[str]:
    entry = item.entry
    due = when(item) + _doubt(item)
    cells = (entry.text, entry.get("source"), item.document.name, due, str(item.cost))
    return [markdown.table_row(markdown.code(entry.id), *map(markdown.text, cells))]
