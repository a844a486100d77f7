"""An imported fact's source and dates."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from memfile.document import Section, sources
from memfile.document.dates_and_budgets import date_or_none
from memfile.importing.items import Item
from memfile.importing.placement import Placement
from memfile.lint.checked_file import LintRun
from memfile.project import due_dates
from memfile.sources.terms import Terms
from memfile.system.disk import encoding_of

_DATE_LABELS = "verified|confirmed|checked"
LABEL_WORDS = frozenset(("source", "last", "on", *_DATE_LABELS.split("|")))

_BEFORE = r"(?:\s*[(\[,;|·—–]|\s-|(?<=\.))\s*"
_AFTER = r"(?=\s*(?:[)\],;|·]|\.?$|\.\s))"
_SOURCE = re.compile(rf"{_BEFORE}source:\s*(?P<value>[^\s(),;|·][^(),;|·]{{0,200}}?){_AFTER}", re.I)
_DATE = re.compile(
    rf"{_BEFORE}(?:last )?(?:{_DATE_LABELS})(?: on)?:?\s*(?P<value>[\w ./-]{{8,24}}?){_AFTER}", re.I
)
_PATH = re.compile(r"[\w./-]*\w[./][\w./-]*\w")
_MOST_FILES = 5


class Stated(NamedTuple):
    """What a line says about where it comes from, and the item without those words."""

    item: Item
    source: str | None
    day: date | None


def stated_in(item: Item, trusted: tuple[str, ...]) -> Stated:
    """Read `(source: src/a.py:3, verified: 2026-01-10)`. An outside source stays in the text."""
    source, dated = _SOURCE.search(item.text), _DATE.search(item.text)
    if source and sources.is_outside(source["value"], trusted):
        source = None
    day = date_or_none(dated["value"]) if dated else None
    remarks = [found[0] for found in (source, dated if day else None) if found]
    item = item._replace(
        text=_without(item.text, remarks), under_heading=_without(item.under_heading, remarks)
    )
    return Stated(item, source["value"].strip("` ") if source else None, day)


def _without(text: str, remarks: list[str]) -> str:
    """`text` without the remarks, and with its brackets still in pairs."""
    for remark in sorted(remarks, key=text.find, reverse=True):
        before, _, after = text.partition(remark)
        opening = remark.strip()[0]
        if opening in "([" and after[:1] in ")]":
            after = after[1:]
        elif opening in "([":
            after = f" {opening}{after.lstrip(',;|· ')}"
        text = before + after
    return text.strip()


def bearing_out(run: LintRun, item: Item) -> str | None:
    """A file that the item names and that holds all of its values, as a source."""
    for name in list(_files_named(run, item))[:_MOST_FILES]:
        data = run.project.read(name) or b""
        code = data.decode(encoding_of(data).codec, errors="replace")
        values = Terms(item.under_heading, name).values
        if not values or not all(value.is_in(code) for value in values):
            continue
        for number, line in enumerate(code.split("\n"), start=1):
            if all(value.is_in(line) for value in values):
                return f"{name}:{number}"
        return name
    return None


def _files_named(run: LintRun, item: Item) -> Iterator[str]:
    project, origin = run.project, item.origin.project_name
    for written in dict.fromkeys(_PATH.findall(item.text)):
        for folder in (posixpath.dirname(origin), ""):
            name = project.tree.follow(posixpath.join(folder, written))
            if name and name != origin and project.read(name):
                yield name
                break


def with_review_dates(run: LintRun, placements: list[Placement]) -> list[Placement]:
    """Spread the facts' review dates over the coming period, oldest first.

    Counted from the day that each was written, most would arrive overdue, and be withheld.
    """
    period = run.project.settings.review_days
    first = min(due_dates.SOON_DAYS, period // 2)
    facts = [placement for placement in placements if placement.section is Section.FACTS]
    facts.sort(key=lambda fact: fact.written or run.today)
    dated = {}
    for count, fact in enumerate(facts, start=1):
        due = run.today + timedelta(period - (period - first) * (len(facts) - count) // len(facts))
        dated[fact] = replace(fact, values={**fact.values, "review by": str(due)})
    return [dated.get(placement, placement) for placement in placements]
