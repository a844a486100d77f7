"""Every rule, and how the settings apply to what the rules find."""

from collections.abc import Iterable, Iterator

from memfile.display import mask
from memfile.document import Entry
from memfile.errors import MemfileError
from memfile.lint.checked_file import CheckedFile
from memfile.lint.finding import Finding, Severity
from memfile.lint.rule import Fix, Problem, Rule
from memfile.lint.rules import (
    change,
    content,
    drift,
    host_limits,
    loading,
    provenance,
    safety,
    size,
    stale,
    structure,
)
from memfile.project import agent_files
from memfile.project.generated import generator_of
from memfile.project.settings import Settings

_MODULES = (
    structure,
    provenance,
    change,
    content,
    safety,
    drift,
    stale,
    size,
    host_limits,
    loading,
)
RULES: dict[str, Rule] = {}
for module in _MODULES:
    for value in vars(module).values():
        if isinstance(value, Rule):
            RULES[value.name] = value

_SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning"}


def in_group(*groups: str) -> list[Rule]:
    return [rule for rule in RULES.values() if rule.group in groups]


def check(file: CheckedFile, rules: Iterable[Rule] | None = None) -> list[Finding]:
    """The findings of `rules`, by default all of them, in the order of the file."""
    problems = _problems(file, RULES.values() if rules is None else rules)
    findings = [finding_of(file, *found) for found in problems if not found[1].silent]
    return sorted(findings, key=lambda finding: (finding.line, finding.column))


def fixes(file: CheckedFile) -> list[Fix]:
    """The edits that are safe to make unasked."""
    return [problem.fix for _, problem, _ in _problems(file, RULES.values()) if problem.fix]


def _problems(file: CheckedFile, rules: Iterable[Rule]) -> Iterator[tuple[Rule, Problem, Severity]]:
    _check_rule_names(file.settings)
    for rule in rules:
        severity = _severity(rule, file)
        if not severity:
            continue
        is_asked_for = rule.name in file.settings.severity
        for problem in rule.check(file):
            entry = file.document.entry_at(problem.spot.line)
            if _is_excepted(file.settings, rule, entry):
                continue
            is_minor = problem.minor or not rule.for_instructions
            if is_minor and not is_asked_for and not file.lists_minor(entry):
                file.run.minor.add((rule.name, file.document.name, problem.spot))
            else:
                yield rule, _sparing_generated_text(file, rule, problem), severity


def _is_excepted(settings: Settings, rule: Rule, entry: Entry | None) -> bool:
    if not entry:
        return False
    is_named = rule.name in settings.exceptions.get(entry.id, ())
    return is_named or _is_excepted(settings, rule, entry.joined)


def _sparing_generated_text(file: CheckedFile, rule: Rule, problem: Problem) -> Problem:
    """An edit there would be overwritten, so the finding points at the generator's source."""
    if rule.group == "Size" or rule.name == "agent-edited-rules":
        return problem
    if rule.group == "Loading" and problem.spot == file.document.whole_line(1):
        return problem  # it is about the file, and not about its text
    source = generator_of(file.project.tree, file.document, problem.spot.line)
    if not source:
        return problem
    hint = f"This text is generated; change it in {source}, and generate it again."
    if rule.group == "Safety":
        hint = f"{problem.hint} {hint}"
    return problem._replace(fix=None, hint=hint)


def _severity(rule: Rule, file: CheckedFile) -> Severity | None:
    if file.is_data and not rule.for_data:
        return None
    if not file.is_subject_to(rule.name, rule.group):
        return None
    is_asked_for = file.run.everything or rule.name in file.settings.severity
    is_wanted = rule.for_instructions or is_asked_for or file.is_shared_memory
    if file.is_instructions and not is_wanted:
        return None
    if file.is_free_form and agent_files.skips_rules(file.project, file.document.name, rule.group):
        return None
    default = rule.free_form if file.is_free_form else rule.severity
    chosen = default and file.settings.severity.get(rule.name, default)
    return _SEVERITIES.get(chosen or "off")


def finding_of(file: CheckedFile, rule: Rule, problem: Problem, severity: Severity) -> Finding:
    entry = file.document.entry_at(problem.spot.line)
    if problem.unsure and rule.name not in file.settings.severity:
        severity = "warning"
    return Finding(
        file.document.name,
        *problem.spot,
        rule=rule.name,
        severity=severity,
        message=mask(problem.message),
        hint=mask(problem.hint),
        excerpt=file.excerpt(problem.spot.line),
        details=tuple(map(mask, problem.details)),
        entry=entry.id if entry else None,
        fixable=bool(problem.fix),
    )


def _check_rule_names(settings: Settings) -> None:
    for names in (settings.severity, *settings.exceptions.values()):
        for name in names:
            if name not in RULES:
                raise MemfileError(
                    f"The settings name `{name}`, which `memfile rules` does not list."
                )
