"""What `expire` did, or would do."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from memfile.display import plural, shorten
from memfile.edit.due import Action, Due, Expiry
from memfile.edit.suspect_lines import SuspectLine
from memfile.lint import unread
from memfile.report import github, markdown
from memfile.report.terminal import say, tell, write
from memfile.sources import State

_VERBS: dict[Action, tuple[str, str]] = {
    "removed": ("Removed", "Would remove"),
    "renewed": ("Renewed, as the source is unchanged:", "Would renew, as the source is unchanged:"),
    "confirmed": ("Confirmed", "Would confirm"),
    "replaced": ("Replaced", "Would replace"),
    "kept": ("Skipped", "Skipped"),
}
_SUSPECTS = "Instructions most likely to be stale"
_SUSPECTS_ADVICE = "They stay until a person removes them; `memfile expire -i` asks about each."
_ALL_LISTED = "`memfile expire --dry-run` lists them all"


class ExpiryView(NamedTuple):
    expiry: Expiry
    dry_run: bool

    def as_json(self) -> dict[str, Any]:
        expiry = self.expiry
        return {
            "dry_run": self.dry_run,
            **{action: list(map(_due_json, expiry.having(action))) for action in _VERBS},
            "due_soon": list(map(_due_json, expiry.soon)),
            "likely_stale": list(map(_suspect_json, expiry.suspects)),
            "unread": [part._asdict() for part in expiry.unread],
            "unchecked": list(expiry.unchecked),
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


def tell_none_unchanged(days: int) -> None:
    tell(f"No fact that is due within {plural(days, 'day')} has an unchanged source.")


def when(item: Due) -> str:
    if item.kind == "line":
        return "likely stale"
    if item.days_left < 0:
        return f"{plural(-item.days_left, 'day')} overdue"
    return f"due in {plural(item.days_left, 'day')}" if item.days_left else "due today"


def place_of(line: SuspectLine) -> str:
    return f"{line.document.name}:{line.entry.line}"


def reasons_for(line: SuspectLine) -> list[str]:
    reasons = [finding.message for finding in line.findings]
    if line.age is None:
        return reasons
    history = f"Written {plural(line.age, 'day')} ago"
    if line.commits:
        history += f"; {plural(line.commits, 'commit')} changed {', '.join(line.paths)} since"
    return [*reasons, f"{history}."]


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
        "needs_a_person": item.need or None,
    }


def _suspect_json(line: SuspectLine) -> dict[str, Any]:
    return {
        "id": line.entry.id,
        "path": line.document.name,
        "line": line.entry.line,
        "text": line.entry.text,
        "findings": [{"rule": one.rule, "message": one.message} for one in line.findings],
        "age_days": line.age,
        "changed_files": list(line.paths),
        "commits_since": line.commits,
    }


def _outcomes(expiry: Expiry, dry_run: bool) -> list[tuple[str, list[Due]]]:
    groups = []
    for action, verbs in _VERBS.items():
        if items := expiry.having(action):
            freeing = f", freeing {expiry.freed} tokens" if action == "removed" else ""
            number = plural(len(items), "entry", "entries")
            groups.append((f"{verbs[dry_run]} {number}{freeing}", items))
    if not groups:
        verdict = (
            "Nothing that could be read is overdue." if expiry.unread else "Nothing is overdue."
        )
        groups.append((verdict, []))
    if expiry.soon:
        groups.append((f"Due within {expiry.soon_days} days", expiry.soon))
    return groups


def _gaps(expiry: Expiry) -> Iterator[str]:
    yield from unread.summaries(expiry.unread)
    yield from (f"Not checked: {reason}." for reason in expiry.unchecked)


def _print_text(expiry: Expiry, dry_run: bool) -> None:
    for heading, items in _outcomes(expiry, dry_run):
        say((heading, "bold"))
        for item in items:
            _print_due(item)
    if expiry.having("removed") and not dry_run:
        say(("`memfile restore ID` brings one back.", "dim"))
    if expiry.suspects:
        say()
        say((_SUSPECTS, "bold"))
        for line in expiry.suspects:
            say((f"  {place_of(line)}", "cyan"), f"  {shorten(line.entry.text, 100)}", indent=4)
            say((f"    {' '.join(reasons_for(line))}", "dim"))
        say((_SUSPECTS_ADVICE, "dim"))
    for gap in _gaps(expiry):
        say((gap, "yellow"))
    if expiry.commit:
        say(f"Committed as {expiry.commit[:7]}.")


def _print_due(item: Due) -> None:
    about = f"{item.kind} in {item.document.name}, {when(item)}, {item.cost} tokens"
    if item.evidence in (State.TOUCHED, State.CHANGED, State.MISSING):
        about += f", source {item.evidence}"
    say(
        (f"  {item.entry.id}", "cyan"),
        f"  {shorten(item.entry.text, 100)}",
        (f"  ({about})", "dim"),
        indent=12,
    )
    if item.replacement and not item.refusal:
        say(f"            Now: {shorten(item.replacement.text, 100)}")
    if item.refusal:
        say((f"            {item.refusal}", "yellow"))


def _as_markdown(expiry: Expiry, dry_run: bool) -> str:
    """The body of the weekly pull request: what needs a person, then what does not."""
    page = markdown.Writer(github.MAX_BODY)
    outcomes = _outcomes(expiry, dry_run)
    page.add("## Memory expiry", "")
    for heading, items in outcomes:
        count = f": {len(items)}" if items is expiry.soon else ""
        page.add(f"- **{markdown.text(heading)}{count}**")
    page.add_each(list(_gaps(expiry)), lambda gap: [f"- {markdown.text(gap)}"], _ALL_LISTED)

    everything = [*expiry.due, *expiry.soon]
    if needy := sorted((item for item in everything if item.need), key=Due.urgency):
        advice = f"`memfile expire -i --within {expiry.soon_days}` asks about each."
        if any(item.action == "removed" for item in needy):
            advice += (
                " To keep one that is removed: `memfile restore ID`, then `memfile confirm ID`."
            )
        page.add("", f"### Needs a person ({len(needy)})", "", advice)
        _add_table(page, needy, dry_run)
    if expiry.suspects:
        page.add("", f"### {_SUSPECTS}", "", _SUSPECTS_ADVICE)
        page.add("", *markdown.table_head("Place", "Line", "Why"))
        page.add_each(expiry.suspects, _suspect_row, _ALL_LISTED)
    if routine := [item for item in everything if not item.need]:
        page.add("", f"### Routine ({len(routine)})")
        if any(item.action == "removed" for item in routine):
            page.add("", "`memfile restore ID` brings back one that is removed.")
        _add_table(page, routine, dry_run)
    return str(page)


def _add_table(page: markdown.Writer, items: list[Due], dry_run: bool) -> None:
    def row(item: Due) -> list[str]:
        entry = item.entry
        state = ", ".join(filter(None, [when(item), item.need]))
        outcome = f"would be {item.action}" if dry_run else item.action
        cells = (entry.text, entry.get("source"), item.document.name, state, outcome)
        return [markdown.table_row(markdown.code(entry.id), *map(markdown.text, cells))]

    page.add("", *markdown.table_head("Id", "Entry", "Source", "File", "Due", "Outcome"))
    page.add_each(items, row, _ALL_LISTED)


def _suspect_row(line: SuspectLine) -> list[str]:
    cells = (shorten(line.entry.text, 200), " ".join(reasons_for(line)))
    return [markdown.table_row(markdown.code(place_of(line)), *map(markdown.text, cells))]
