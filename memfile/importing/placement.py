"""A first place for every item, with its source and dates, from what the originals alone show."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from memfile.document import Document, Section, fields, sources
from memfile.document.dates_and_budgets import date_or_none
from memfile.document.model import SECTION_FIELDS
from memfile.errors import MemfileError
from memfile.importing.items import UNSAFE, Cutter, Item
from memfile.importing.origins import Origin
from memfile.importing.trial import gravest
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import due_dates
from memfile.project.protection import heading_slug
from memfile.sources.terms import Terms
from memfile.system.disk import encoding_of

# What these see in the original may be lost in an entry: a heading, a line break, a first word.
_ON_WORDING = ("transient", "amended")

_BEFORE = r"(?:\s*[(\[,;|·—–]|\s-|(?<=\.))\s*"
_AFTER = r"(?=\s*(?:[)\],;|·]|\.?$|\.\s))"
_SOURCE = re.compile(rf"{_BEFORE}source:\s*(?P<value>[^\s(),;|·][^(),;|·]{{0,200}}?){_AFTER}", re.I)
_DATE = re.compile(
    rf"{_BEFORE}(?:last )?(?:verified|confirmed|checked)(?: on)?:?\s*"
    rf"(?P<value>[\w ./-]{{8,24}}?){_AFTER}",
    re.I,
)
_PATH = re.compile(r"[\w./-]*\w[./][\w./-]*\w")


class Options(NamedTuple):
    orders_to: Section = Section.PROPOSED
    only: Sequence[str] = ()  # the headings to take
    budget: int | None = None  # for a memory file that is created
    move: bool = False  # whether what agents will be served leaves the original
    force: bool = False  # whether a line that only has warnings is kept
    dry_run: bool = False


def place(
    run: LintRun, origins: Sequence[Origin], memory: Document, options: Options
) -> list[Item]:
    items: list[Item] = []
    for origin in origins:
        items += _read(run, origin, origins, options.force)
    if options.only:
        items = _under(items, options.only)
    for item in items:
        if item.section:
            _fill_in(run, item, memory, options)
    return items


def _read(run: LintRun, origin: Origin, origins: Sequence[Origin], force: bool) -> Iterator[Item]:
    """Each item; left out if lint objects to its lines, or to what introduces them."""
    names = UNSAFE if force else UNSAFE + _ON_WORDING
    original = CheckedFile(LintRun(run.project, everything=True), origin.document)
    flagged = defaultdict(list)
    for finding in engine.check(original, [engine.RULES[name] for name in names]):
        flagged[finding.line].append(finding)
    for item in Cutter(origin, flagged, origins).items():
        findings = []
        for lines in (item.lines, *(node.lines for node in item.above)):
            for line in lines:
                findings += flagged[line]
        if item.section is Section.PROPOSED:  # an order may well say what it replaces
            findings = [finding for finding in findings if finding.rule != "amended"]
        if findings:
            item.leave_out(gravest(findings))
        yield item


def _under(items: list[Item], headings: Sequence[str]) -> list[Item]:
    wanted = set(map(heading_slug, headings))
    titles, chosen = {}, []
    for item in items:
        own = {heading_slug(node.entry.title): node.entry.title for node in item.headings}
        titles.update(own)
        if wanted.intersection(own):
            chosen.append(item)
    for heading in headings:
        if heading_slug(heading) not in titles:
            known = ", ".join(f'"{title}"' for title in list(titles.values())[:12]) or "none"
            raise MemfileError(f'There is no heading "{heading}" with items; there are: {known}.')
    return chosen


def _fill_in(run: LintRun, item: Item, memory: Document, options: Options) -> None:
    imported, today = due_dates.IMPORTED + item.place, run.today
    written, item.dated_by = item.origin.written(item.lines)
    item.written = min(written, today)
    if item.section is Section.FACTS:
        item.values = {"source": imported, **due_dates.fresh_dates(run.project.settings, today)}
        if not options.move:  # a line that moves keeps its words, and must not come to expire
            _take_stated_source(run, item)
        if not options.move and item.values["source"] == imported:
            _cite_named_file(run, item, memory, options.dry_run)
        item.values["confirmed"] = str(item.written)
    elif options.orders_to is Section.RULES:
        item.section, item.values = Section.RULES, {"why": imported, "added": str(today)}
    else:
        item.values = {"observed in": imported, "date": str(today)}
    item.text = fields.as_text(item.text, SECTION_FIELDS[item.section])


def _take_stated_source(run: LintRun, item: Item) -> None:
    """Read `(source: src/a.py:3, verified: 2026-01-10)`. An outside source stays in the text."""
    stated = _DATE.search(item.text)
    if stated and (day := date_or_none(stated["value"])) and day <= run.today:
        item.text, item.written, item.dated_by = _without(stated), day, "text"
    stated = _SOURCE.search(item.text)
    if stated and not sources.is_outside(stated["value"], run.project.settings.trusted_sources):
        item.text, item.values["source"] = _without(stated), stated["value"].strip("` ")


def _without(remark: re.Match[str]) -> str:
    """The text without the remark, and with its brackets still in pairs."""
    before, after = remark.string[: remark.start()], remark.string[remark.end() :]
    opening = remark[0].strip()[0]
    if opening in "([" and after[:1] in ")]":
        after = after[1:]
    elif opening in "([":
        after = f" {opening}{after.lstrip(',;|· ')}"
    return (before + after).strip()


def _cite_named_file(run: LintRun, item: Item, memory: Document, dry_run: bool) -> None:
    """A file that the item names, and that holds all of its values, becomes its source."""
    project, origin = run.project, item.origin.project_name
    for written in _PATH.findall(item.text):
        for folder in (posixpath.dirname(origin), ""):
            name = project.tree.follow(posixpath.join(folder, written))
            if name and name != origin and (source := _evidence_in(run, name, item.text)):
                item.values.update(source=source, pin=run.drift.pin(memory, source, not dry_run))
                return


def _evidence_in(run: LintRun, name: str, text: str) -> str | None:
    data = run.project.read(name) or b""
    code = data.decode(encoding_of(data).codec, errors="replace")
    values = Terms(text, name).values
    if not values or not all(value.is_in(code) for value in values):
        return None
    for number, line in enumerate(code.split("\n"), start=1):
        if all(value.is_in(line) for value in values):
            return f"{name}:{number}"
    return name


def spread_review_dates(run: LintRun, items: list[Item]) -> None:
    """Over the coming period, oldest first. Counted from their writing, most would be overdue."""
    period = run.project.settings.review_days
    first = min(due_dates.SOON_DAYS, period // 2)
    facts = [item for item in items if item.section is Section.FACTS]
    facts.sort(key=lambda fact: fact.values["confirmed"])
    for count, fact in enumerate(facts, start=1):
        days = period - (period - first) * (len(facts) - count) // len(facts)
        fact.values["review by"] = str(run.today + timedelta(days))
