"""When facts, proposals and run notes have had their time."""

import re
from collections.abc import Collection
from datetime import date, timedelta

from memfile.display import plural
from memfile.document import Document, Entry, Kind, Section
from memfile.document.dates_and_budgets import date_or_none
from memfile.document.parser import parse_past
from memfile.project import Project
from memfile.project.settings import Settings

IMPORTED = "imported from "  # how the source of an imported line begins
PROPOSAL_DAYS = 30
NOTES_DAYS = 30
SOON_DAYS = 14


def fresh_dates(settings: Settings, today: date) -> dict[str, str]:
    """The date fields of a fact that is confirmed today."""
    return {"confirmed": str(today), "review by": str(today + timedelta(settings.review_days))}


def days_left(entry: Entry, today: date) -> int | None:
    """Days to a fact's review date, or to a proposal's last day; negative once it has passed."""
    if entry.section is Section.FACTS and (due := entry.day("review by")):
        return (due - today).days
    if entry.section is Section.PROPOSED and (proposed := entry.day("date")):
        return (proposed - today).days + PROPOSAL_DAYS
    return None


def is_expired(entry: Entry, settings: Settings, today: date) -> bool:
    """Whether an entry is no longer served, and may be removed unasked."""
    return is_overdue(entry, settings, today) and not why_kept(entry)


def is_overdue(entry: Entry, settings: Settings, today: date) -> bool:
    left = days_left(entry, today)
    if left is not None and entry.section is Section.FACTS:
        left += settings.grace_days
    return left is not None and left < 0


def why_kept(entry: Entry) -> str:
    """Why a fact stays loaded, however old, until a person decides; empty for most.

    It may be the only copy of an order. Wording alone cannot tell, so any imported line counts.
    """
    from memfile.detect.wording import orders

    if entry.section is not Section.FACTS:
        return ""
    if entry.get("source").lower().startswith(IMPORTED):
        return "imported, and has no source yet"
    return "may be an order" if orders.may_be_order(entry.text) else ""


def falls_due_soon(fact: Entry, today: date) -> date | None:
    """A fact's review date, if that is at most `SOON_DAYS` away."""
    left = days_left(fact, today)
    return fact.day("review by") if left in range(SOON_DAYS + 1) else None


def due_soon_line(dates: Collection[date]) -> str:
    """One line on the facts with these review dates; empty if there are none."""
    if not dates:
        return ""
    subject = plural(len(dates), "fact falls", "facts fall")
    when = "on" if min(dates) == max(dates) else "from"
    return f"{subject} due {when} {min(dates)}; run `memfile expire -i --within {SOON_DAYS}`."


def notes_idle_days(project: Project, document: Document, today: date) -> int | None:
    """How long the run notes have gone untouched; None without notes, or with a blank form."""
    header = document.notes_header
    if not header or header.is_placeholder:
        return None
    written = map(date_or_none, re.findall(r"\d{4}-\d\d-\d\d", notes_text(document)))
    signs = [day for day in (header.day("started"), *written) if day and day <= today]
    if document.kind is Kind.NOTES and (project.root / document.name).exists():
        signs.append(date.fromtimestamp((project.root / document.name).stat().st_mtime))
    elif edited := _last_edit(project, document, today):
        signs.append(edited)
    return (today - max(signs)).days if signs else None


def notes_text(document: Document) -> str:
    return "\n".join(map(document.line, document.notes_lines)).strip()


def _last_edit(project: Project, document: Document, today: date) -> date | None:
    """When git saw these notes change. The memory file's own date also moves with its facts."""
    repo, day = project.repo, today
    if not repo or project.is_outside(document.name):
        return None
    for version in repo.versions(document.name):
        earlier = parse_past(repo.content(version), document.name)
        if not earlier.notes_header:
            break
        if notes_text(earlier) != notes_text(document):
            return day
        day = version.day
    return None
