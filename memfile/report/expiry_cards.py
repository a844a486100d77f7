"""What `expire --interactive` shows before each question."""

from memfile.display import mask, plural, shorten
from memfile.edit.due import Due
from memfile.edit.suspect_lines import SuspectLine
from memfile.report import cards
from memfile.report.expiry import place_of, reasons_for, when
from memfile.report.terminal import Line, columns
from memfile.sources import Drift

_FRAME = 4  # the columns that a card's border takes


def show_due(item: Due, position: str, drift: Drift, objection: str = "") -> None:
    about = ", ".join(filter(None, [item.kind, when(item), item.need]))
    body = _lines(item.written)
    if objection:
        body.append([(objection, "red")])
    source = cards.evidence(drift, item.document, item.entry) if item.kind == "fact" else []
    cards.show([f"{position} ", (about, "bold yellow")], body, source)


def show_unchanged(facts: list[Due]) -> None:
    title = f"{plural(len(facts), 'fact')} whose source is unchanged"
    body: list[Line] = []
    for item in facts:
        remark = f"  ({item.need})" if item.need else ""
        width = columns() - _FRAME - len(f"{item.entry.id}  {remark}")
        text = shorten(item.entry.text, max(width, 20))
        body.append([(item.entry.id, "cyan"), f"  {text}", (remark, "yellow")])
    cards.show([(title, "bold green")], body)


def show_suspect(line: SuspectLine, position: str) -> None:
    written = "\n".join(line.document.lines_of(line.entry))
    reasons: list[Line] = [[(reason, "yellow")] for reason in reasons_for(line)]
    cards.show([f"{position} ", (place_of(line), "bold yellow")], _lines(written), reasons)


def _lines(written: str) -> list[Line]:
    return [[line] for line in mask(written).splitlines()]
