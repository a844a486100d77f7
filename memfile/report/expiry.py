"""What `expire` did or would do, and what it shows before each question."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from memfile import tokens
from memfile.display import mask, plural, shorten
from memfile.edit.expire import Action, Due, Expiry
from memfile.edit.suspect_lines import SuspectLine
from memfile.lint import unread
from memfile.report import github, markdown
from memfile.report.terminal import Line, columns, say, tell, write
from memfile.sources import Drift

_VERBS: dict[Action, tuple[str, str]] = {
    "removed": ("Removed", "Would remove"),
    "renewed": ("Renewed, as the source is unchanged:", "Would renew, as the source is unchanged:"),
    "confirmed": ("Confirmed", "Would confirm"),
    "replaced": ("Replaced", "Would replace"),
    "kept": ("Kept", "Would keep"),
}
_SUSPECTS = "Instructions most likely to be stale"
_SUSPECTS_ADVICE = "They stay until a person removes them; `memfile expire -i` asks about each."
_KEPT_ADVICE = "These stay until a person decides: `memfile expire -i` asks about each."
_FRAME = 4  # the columns that a card's border takes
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
        expiry = self.expiry
        for heading, items in self._outcomes():
            say((heading, "bold"))
            for item in items:
                _print_due(item)
        if expiry.having("removed") and not self.dry_run:
            say(("`memfile restore ID` brings one back.", "dim"))
        if expiry.having("kept"):
            say((_KEPT_ADVICE, "dim"))
        if expiry.suspects:
            say()
            say((_SUSPECTS, "bold"))
            for line in expiry.suspects:
                say(
                    (f"  {_place_of(line)}", "cyan"), f"  {shorten(line.entry.text, 100)}", indent=4
                )
                say((f"    {' '.join(_reasons_for(line))}", "dim"))
            say((_SUSPECTS_ADVICE, "dim"))
        for gap in self._gaps():
            say((gap, "yellow"))
        if expiry.commit:
            say(f"Committed as {expiry.commit[:7]}.")

    def print_markdown(self) -> None:
        """The body of the weekly pull request: what needs a person, then what does not."""
        expiry = self.expiry
        page = markdown.Writer(github.MAX_BODY)
        page.add("## Memory expiry", "")
        for heading, items in self._outcomes():
            count = f": {len(items)}" if items is expiry.soon else ""
            page.add(f"- **{markdown.text(heading)}{count}**")
        page.add_each(self._gaps(), lambda gap: [f"- {markdown.text(gap)}"], _ALL_LISTED)

        everything = sorted([*expiry.due, *expiry.soon], key=Due.urgency)
        needy = [item for item in everything if item.need]
        advice = f"`memfile expire -i --within {expiry.soon_days}` asks about each."
        self._add_table(page, "Needs a person", needy, advice)
        if expiry.suspects:
            page.add("", f"### {_SUSPECTS}", "", _SUSPECTS_ADVICE)
            page.add("", *markdown.table_head("Place", "Line", "Why"))
            page.add_each(expiry.suspects, _suspect_row, _ALL_LISTED)
        self._add_table(page, "Routine", everything[len(needy) :])
        write(f"{page}\n")

    def _outcomes(self) -> Iterator[tuple[str, list[Due]]]:
        expiry = self.expiry
        for action, verbs in _VERBS.items():
            if items := expiry.having(action):
                heading = f"{verbs[self.dry_run]} {plural(len(items), 'entry', 'entries')}"
                if action == "removed":
                    heading += f", freeing {expiry.freed} tokens"
                yield heading, items
        if not expiry.due:
            yield f"Nothing {'that could be read ' if expiry.unread else ''}is overdue.", []
        if expiry.soon:
            yield f"Due within {expiry.soon_days} days", expiry.soon

    def _gaps(self) -> list[str]:
        unchecked = [f"Not checked: {reason}." for reason in self.expiry.unchecked]
        return unread.summaries(self.expiry.unread) + unchecked

    def _add_table(self, page: markdown.Writer, title: str, items: list[Due], *advice: str) -> None:
        def row(item: Due) -> list[str]:
            entry = item.entry
            outcome = f"would be {item.action}" if self.dry_run else item.action
            cells = (entry.text, entry.get("source"), item.document.name, _state(item), outcome)
            return [markdown.table_row(markdown.code(entry.id), *map(markdown.text, cells))]

        if not items:
            return
        page.add("", f"### {title} ({len(items)})", "", *advice)
        if any(item.action == "removed" for item in items):
            page.add("To keep a removed one: `memfile restore ID`, then `memfile confirm ID`.")
        page.add("", *markdown.table_head("Id", "Entry", "Source", "File", "Due", "Outcome"))
        page.add_each(items, row, _ALL_LISTED)


def tell_none_unchanged(days: int) -> None:
    tell(f"No fact that is due within {plural(days, 'day')} has an unchanged source.")


def _state(item: Due) -> str:
    when = "due today"
    if item.kind == "line":
        when = "likely stale"
    elif item.days_left < 0:
        when = f"{plural(-item.days_left, 'day')} overdue"
    elif item.days_left:
        when = f"due in {plural(item.days_left, 'day')}"
    return ", ".join(filter(None, [when, item.need]))


def _place_of(line: SuspectLine) -> str:
    return f"{line.document.name}:{line.entry.line}"


def _reasons_for(line: SuspectLine) -> list[str]:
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
        "tokens": tokens.count(item.written + "\n").tokens,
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


def _print_due(item: Due) -> None:
    cost = tokens.count(item.written + "\n")
    about = f"{item.kind} in {item.document.name}, {_state(item)}, {cost} tokens"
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


def _suspect_row(line: SuspectLine) -> list[str]:
    cells = (shorten(line.entry.text, 200), " ".join(_reasons_for(line)))
    return [markdown.table_row(markdown.code(_place_of(line)), *map(markdown.text, cells))]


def show_due(item: Due, position: str, drift: Drift, objection: str = "") -> None:
    from memfile.report import cards

    about = f"{item.kind}, {_state(item)}"
    body = _lines(item.written)
    if objection:
        body.append([(objection, "red")])
    source = cards.evidence(drift, item.document, item.entry) if item.kind == "fact" else []
    cards.show([f"{position} ", (about, "bold yellow")], body, source)


def show_unchanged(facts: list[Due]) -> None:
    from memfile.report import cards

    title = f"{plural(len(facts), 'fact')} whose source is unchanged"
    body: list[Line] = []
    for item in facts:
        remark = f"  ({item.need})" if item.need else ""
        width = columns() - _FRAME - len(f"{item.entry.id}  {remark}")
        text = shorten(item.entry.text, max(width, 20))
        body.append([(item.entry.id, "cyan"), f"  {text}", (remark, "yellow")])
    cards.show([(title, "bold green")], body)


def show_suspect(line: SuspectLine, position: str) -> None:
    from memfile.report import cards

    written = "\n".join(line.document.lines_of(line.entry))
    reasons: list[Line] = [[(reason, "yellow")] for reason in _reasons_for(line)]
    cards.show([f"{position} ", (_place_of(line), "bold yellow")], _lines(written), reasons)


def _lines(written: str) -> list[Line]:
    return [[line] for line in mask(written).splitlines()]
