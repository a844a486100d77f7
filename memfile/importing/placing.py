"""A first placement for every item, from what the originals alone show."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from memfile.detect.wording import orders
from memfile.document import Document, Section, fields, parse
from memfile.errors import MemfileError
from memfile.importing import prose, provenance
from memfile.importing.items import Cutter, Item, Reason, is_short_heading
from memfile.importing.options import Options
from memfile.importing.origins import Origin
from memfile.importing.placement import UNSAFE, Placement
from memfile.importing.trial import gravest
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import due_dates
from memfile.project.protection import heading_slug
from memfile.sources.citations import IMPORTED

# What these see in the original may be lost in an entry: a heading, a line break, a first word.
_ON_WORDING = ("transient", "amended")

_ORDER = Reason("order", "It tells the agent what to do.")
_STATEMENT = Reason("statement", "It says how things are.")


def propose(
    run: LintRun, origins: Sequence[Origin], memory: Document, options: Options
) -> list[Placement]:
    placements = []
    for origin in origins:
        for item, reason in _read(run, origin, origins, options):
            placements.append(
                Placement(item, reason) if reason else _entry(run, item, memory, options)
            )
    placements = _only(placements, options.only)
    return _with_groups(placements) if options.move else placements


def _read(
    run: LintRun, origin: Origin, origins: Sequence[Origin], options: Options
) -> Iterator[tuple[Item, Reason | None]]:
    """Each item, with any reason to leave it out."""
    rules = [engine.RULES[name] for name in (*UNSAFE, *(() if options.force else _ON_WORDING))]
    original = CheckedFile(LintRun(run.project, everything=True), origin.document)
    flagged: dict[int, list[Finding]] = defaultdict(list)
    for finding in engine.check(original, rules):
        flagged[finding.line].append(finding)
    for item in Cutter(origin, flagged, origins).items():
        if not item.unfit and orders.find(item.text):
            item = item._replace(is_order=True)
        findings = [f for line in chain(*item.context, item.lines) for f in flagged.get(line, ())]
        if item.is_order:  # an order may well say what it replaces
            findings = [finding for finding in findings if finding.rule != "amended"]
        yield item, gravest(findings) or item.unfit


def _entry(run: LintRun, item: Item, memory: Document, options: Options) -> Placement:
    imported, today = f"{IMPORTED}{item.place}", run.today
    written, dated_by = item.origin.written(item.lines)
    written = min(written, today)
    if item.is_order:
        values = {"observed in": imported, "date": str(today)}
        if options.orders_to is Section.RULES:
            values = {"why": imported, "added": str(today)}
        return Placement(
            item, _ORDER, options.orders_to, values, written=written, dated_by=dated_by
        )

    item, source, day = provenance.stated_in(item, run.project.settings.trusted_sources)
    if day and day <= today:
        written, dated_by = day, "text"
    values = {"source": source or imported, **due_dates.fresh_dates(run.project.settings, today)}
    values["confirmed"] = str(written)
    if not source and (evidence := provenance.bearing_out(run, item)):
        values |= {"source": evidence, "pin": run.drift.pin(memory, evidence, not options.dry_run)}
    return Placement(item, _STATEMENT, Section.FACTS, values, written=written, dated_by=dated_by)


def _only(placements: list[Placement], headings: Sequence[str]) -> list[Placement]:
    if not headings:
        return placements
    present = {heading_slug(title): title for p in placements for title in p.item.headings}
    for heading in headings:
        if heading_slug(heading) not in present:
            known = ", ".join(f'"{title}"' for title in list(present.values())[:12]) or "none"
            raise MemfileError(f'There is no heading "{heading}" with items; there are: {known}.')
    wanted = set(map(heading_slug, headings))
    return [p for p in placements if wanted.intersection(map(heading_slug, p.item.headings))]


def _with_groups(placements: list[Placement]) -> list[Placement]:
    """Let each heading stand once over its entries, where it would else begin every one."""
    copies = Counter(fields.identify(placement.item.under_heading) for placement in placements)
    grouped = []
    for placement in placements:
        # One claim under two headings would be a duplicate.
        is_distinct = copies[fields.identify(placement.item.under_heading)] == 1
        group = _group_of(placement.item) if placement.is_served and is_distinct else ""
        grouped.append(replace(placement, group=group))
    return grouped


def _group_of(item: Item) -> str:
    is_short = bool(item.headings) and is_short_heading(item.headings[-1])
    titles = item.headings[-2:] if is_short else item.headings[-1:]
    group = prose.portable(" — ".join(prose.one_line([title]) for title in titles))
    # `### Rules` would open a section.
    probe = parse(f"## FACTS\n### {group}\n- x\n").statements
    return group if probe and probe[0].heading == (Section.FACTS, group) else ""
