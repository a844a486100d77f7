"""Lint's results for people, for programs and for GitHub, and its rules explained."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from memfile.display import plural, visible
from memfile.lint.finding import Finding, Skipped
from memfile.lint.rule import Rule
from memfile.lint.run import FileReport, LintReport
from memfile.project.due_dates import due_soon_line
from memfile.report import github, markdown
from memfile.report.terminal import Line, columns, fields_of, plain, say, say_json, tell
from memfile.tokens import Count

_MOST_OVERDUE_LISTED = 3
_COLOURS = {"error": "bold red", "warning": "bold yellow"}
_DETAIL_COLOURS = {"- ": "red", "+ ": "green"}


class LintView(NamedTuple):
    report: LintReport
    root: Path

    def as_json(self) -> dict[str, Any]:
        return {
            "files": [file._asdict() for file in self.report.files],
            "findings": list(map(finding_json, self.report.findings)),
            "skipped": [skipped._asdict() for skipped in self.report.skipped],
            "due_soon": len(self.report.due_soon),
            "minor": _minor_by_rule(self.report),
        }

    def print_text(self) -> None:
        _print_text(self.report, self.root)

    def print_github(self) -> None:
        _print_github(self.report)

    def print_sarif(self) -> None:
        from memfile.report.github import as_sarif

        say_json(as_sarif(self.report))


def tell_fixed(name: str, dry_run: bool) -> None:
    tell(f"{'Would fix' if dry_run else 'Fixed'} {name}.")


def finding_json(finding: Finding) -> dict[str, Any]:
    return {
        **fields_of(finding, "path", "line", "column", "rule", "severity", "message", "hint"),
        **fields_of(finding, "fixable", "end_column", "entry", "details", "preexisting"),
    }


def _print_github(report: LintReport) -> None:
    for finding in report.findings:
        github.annotate(
            "notice" if finding.preexisting else finding.severity,
            [finding.message, *finding.details, finding.hint],
            finding.path,
            finding.line,
            endLine=finding.line,
            col=finding.column,
            endColumn=finding.end_column,
            title=finding.rule,
        )
    github.annotate_skipped(report.skipped)
    if report.due_soon:
        say(due_soon_line(report.due_soon))
    _print_minor(report)
    say(*_summary(report))
    github.add_to_summary(_as_markdown(report))


def _as_markdown(report: LintReport) -> str:
    page = markdown.Writer(github.MAX_SUMMARY)
    page.add("## Memory lint", "", markdown.text(plain(_summary(report))))
    if report.findings:
        errors_first = sorted(report.findings, key=lambda finding: finding.severity != "error")
        page.add("", *markdown.table_head("Place", "Rule", "Finding"))
        page.add_each(errors_first, _finding_row, "the log has them all")
    page.add_each(report.skipped, skipped_markdown, "the log has them all")
    return str(page)


def _finding_row(finding: Finding) -> list[str]:
    place = markdown.code(f"{finding.path}:{finding.line}")
    rule = f"{finding.severity} {markdown.code(finding.rule)}"
    return [markdown.table_row(place, rule, markdown.text(f"{finding.message} {finding.hint}"))]


def skipped_markdown(skipped: Skipped) -> list[str]:
    return ["", f"Not checked, {markdown.text(f'{skipped.rule}: {skipped.reason}')}"]


def _print_text(report: LintReport, root: Path) -> None:
    overdue = [finding for finding in report.findings if finding.rule == "overdue"]
    has_many_overdue = len(overdue) > _MOST_OVERDUE_LISTED
    for finding in report.findings:
        if has_many_overdue and finding.rule == "overdue":
            continue
        lines = list(describe(finding, shown_path(root, finding.path)))
        if finding.preexisting:  # seen on every commit, so kept short
            say(*lines[0])
            continue
        for line in lines:
            say(*line)
        say()
    if has_many_overdue:
        say(
            (f"{overdue[0].severity} overdue", _COLOURS[overdue[0].severity]),
            f": {plural(len(overdue), 'fact')} are past review; run `memfile expire -i`.",
        )
    if report.due_soon:
        say((due_soon_line(report.due_soon), "yellow"))
    for skipped in report.skipped:
        say((f"skipped {skipped.rule}: {skipped.reason}", "dim"))
    _print_minor(report)
    say(*_summary(report))


def shown_path(root: Path, name: str) -> str:
    """A file's path from the working directory, which terminals make clickable."""
    try:
        path = os.path.relpath(root / name)
    except ValueError:  # on another drive
        return str(root / name)
    return str(root / name) if path.count("..") > 3 else path


def describe(finding: Finding, path: str) -> Iterator[Line]:
    colour = "dim" if finding.preexisting else _COLOURS[finding.severity]
    yield [
        (f"{path}:{finding.line}:{finding.column}:", "bold"),
        (f" {finding.severity} {finding.rule}", colour),
        (" (does not block)" if finding.preexisting else "", "dim"),
        f": {finding.message}",
    ]
    number = f"{finding.line:>4}"
    gutter = " " * len(number)
    if finding.excerpt.strip():
        before, marked, after = _window(finding)
        yield [(f"{number} | ", "blue"), before, (marked, colour), after]
        yield [
            (f"{gutter} | ", "blue"),
            " " * _width(before),
            ("^" * max(_width(marked), 1), colour),
        ]
    for detail in finding.details:
        yield [(f"{gutter} | ", "blue"), (detail, _DETAIL_COLOURS.get(detail[:2], ""))]
    yield [(f"{gutter} = ", "blue"), finding.hint]


def _window(finding: Finding) -> tuple[str, str, str]:
    """The line before, at and after the spot, cut to fit the terminal so the marks line up."""
    line, start, end = finding.excerpt.rstrip(), finding.column - 1, finding.end_column - 1
    before, marked, after = map(visible, (line[:start], line[start:end], line[end:]))
    room = max(columns() - 8, 24)
    marked = _keep_start(marked, room - 4)
    spare = room - len(marked)
    before = _keep_end(before, spare - min(len(after), spare // 4))
    return before, marked, _keep_start(after, spare - len(before))


def _keep_start(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    whole_words, space, _ = text[:width].rpartition(" ")
    return (whole_words if space else text[: max(width - 1, 0)]) + "…"


def _keep_end(text: str, width: int) -> str:
    return _keep_start(text[::-1], width)[::-1]


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))


def _minor_by_rule(report: LintReport) -> dict[str, int]:
    return dict(Counter(sorted(rule for rule, _, _ in report.minor)).most_common())


def _print_minor(report: LintReport) -> None:
    if report.minor:
        counts = ", ".join(f"{count} {rule}" for rule, count in _minor_by_rule(report).items())
        total = plural(len(report.minor), "minor remark")
        say((f"Not listed: {total} ({counts}); `memfile lint --all` shows them.", "dim"))


def _summary(report: LintReport) -> Line:
    counts = _counts(report)
    if report.unreadable:
        counts = [
            (f"{plural(len(report.unreadable), 'file')} could not be read. ", "bold red"),
            *counts,
        ]
    is_reported = any(finding.rule == "source-touched" for finding in report.findings)
    if is_reported or not report.touched:
        return counts
    facts = plural(len(report.touched), "fact")
    return [*counts, (f" Lines cited by {facts} changed slightly; see `memfile status`.", "dim")]


def _counts(report: LintReport) -> Line:
    fresh = [finding for finding in report.findings if not finding.preexisting]
    where = plural(len(report.files), "file")
    if len(report.files) == 1 and not report.unreadable:
        where = _cost(report.files[0])
    if report.findings and not fresh:
        older = f"{len(report.findings)} older, or by the calendar"
        return [(f"No findings that block this commit ({older})", "bold green"), f" in {where}."]
    if not fresh:
        return [("No findings", "bold green"), f" in {where}."]
    errors = sum(finding.severity == "error" for finding in fresh)
    counts = f"{plural(errors, 'error')}, {plural(len(fresh) - errors, 'warning')}"
    line: Line = [(counts, _COLOURS["error" if errors else "warning"]), f" in {where}."]
    if fixable := sum(finding.fixable for finding in fresh):
        line = [*line, f" `memfile lint --fix` mends {fixable}."]
    return line


def _cost(file: FileReport) -> str:
    budget = f" of {file.budget}" if file.budget else ""
    return f"{file.path} ({Count(file.tokens, file.exact)}{budget} tokens)"


class RulesView(NamedTuple):
    rules: list[Rule]
    explained: bool

    def as_json(self) -> dict[str, Any]:
        names = ("name", "group", "severity", "summary", "why", "bad", "good")
        return {"rules": [fields_of(rule, *names) for rule in self.rules]}

    def print_text(self) -> None:
        if self.explained:
            _explain(self.rules[0])
        else:
            _list(self.rules)


def _list(rules: list[Rule]) -> None:
    groups: dict[str, list[Rule]] = {}
    for rule in rules:
        groups.setdefault(rule.group, []).append(rule)
    for group, members in groups.items():
        say((group, "bold"))
        for rule in members:
            colour = "red" if rule.severity == "error" else "yellow"
            say(
                (f"  {rule.name:<20}", "cyan"),
                (f"{rule.severity:<8}", colour),
                rule.summary,
                indent=30,
            )
    say()
    say(("`memfile rules NAME` explains one.", "dim"))


def _explain(rule: Rule) -> None:
    say((rule.name, "bold"), f" ({rule.group}, {rule.severity}): {rule.summary}")
    say()
    say(rule.why)
    for label, example, colour in (("Bad", rule.bad, "red"), ("Good", rule.good, "green")):
        say()
        say((f"{label}:", f"bold {colour}"))
        for line in example.splitlines():
            say(f"  {line}")
