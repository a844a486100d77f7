"""What a change brought, and whether its author may make it.

The edit hook, the memory tool, `lint --staged`, the gate and review all ask here. The first
row is `reserved`'s to say: review, where each edit has an author of its own, also asks there.

| An agent changes                                            | Answer              |
|-------------------------------------------------------------|---------------------|
| RULES, the header, guidance, settings, anything `protected` | refused             |
| any file, and brings a lint error or an injection           | refused             |
| FACTS, or an entry of an instruction file                   | allowed, for review |
| PROPOSED, or form alone                                     | allowed             |
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from memfile.lint import engine, new_imports
from memfile.lint.checked_file import CheckedFile
from memfile.lint.finding import Finding
from memfile.lint.rule import Rule
from memfile.project import Project, settings_files

FOR_PEOPLE = "agent-edited-rules"


class Judgement(NamedTuple):
    findings: list[Finding]  # all of the file's; those that are not the change's are `preexisting`

    @property
    def brought(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.preexisting]

    @property
    def objections(self) -> list[Finding]:
        """Why the change may not be made."""
        return [finding for finding in self.brought if finding.severity == "error"]


def judge(
    before: Iterable[CheckedFile], after: CheckedFile, rules: Iterable[Rule] | None = None
) -> Judgement:
    """Judge the change from `before`, which is several versions in a merge, to `after`.

    The author is `after.baseline.agent`, or else a person.
    """
    before = list(before)
    findings = engine.check(after, rules)
    if before and rules is None:
        findings += new_imports.findings_in(before, after)
    if not findings:
        return Judgement([])
    broken = {engine.RULES[finding.rule] for finding in findings}
    known = Counter[tuple[object, ...]]()
    for earlier in before:
        known |= _inherited(earlier, after, broken)
    judged = []
    for finding in findings:
        known[_identity(finding)] -= 1
        if known[_identity(finding)] >= 0 or engine.RULES[finding.rule].calendar:
            judged.append(finding._replace(preexisting=True))
        else:
            judged.append(from_an_agent(finding) if after.baseline.agent else finding)
    return Judgement(judged)


def from_an_agent(finding: Finding) -> Finding:
    """A person may know better than these rules. An agent may have just been misled."""
    if finding.rule in ("injection", "rejected-before", "source-mismatch"):
        return finding._replace(severity="error")
    return finding


def settings_objection(
    project: Project, name: str, old: bytes | None, new: bytes | None, agent: str
) -> Finding | None:
    """Why an agent may not make this change to a settings file, if it changes a setting."""
    before, after = (settings_files.text_of(name, data) for data in (old, new))
    if before == after or settings_files.is_what_init_adds(project, name, before, after):
        return None
    message = f"An agent ({agent}) changed settings that are for a person to change."
    return Finding(name, 1, 1, 2, FOR_PEOPLE, "error", message, "Undo this, and ask the user.", "")


def _inherited(
    before: CheckedFile, after: CheckedFile, rules: Iterable[Rule]
) -> Counter[tuple[object, ...]]:
    """The faults that a later version may keep. An overrun may stay, but it may not grow."""
    known = Counter[tuple[object, ...]]()
    for finding in engine.check(before, rules):
        if finding.rule != "over-budget" or after.overrun <= before.overrun:
            known[_identity(finding)] += 1
    return known


def _identity(finding: Finding) -> tuple[object, ...]:
    """What stays the same about a finding when the lines around it move."""
    subject: object = finding.entry or finding.excerpt
    group = engine.RULES[finding.rule].group
    if group == "Size":
        subject = None
    elif finding.rule == "dead-reference":  # it stands for all the lines with one cause
        subject = finding.message
    elif group == "Safety":
        subject = finding.entry, finding.excerpt[finding.column - 1 : finding.end_column - 1]
    return finding.rule, finding.severity, subject
