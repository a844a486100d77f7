"""An agent's direct edit of a file, put to the change policy. For hooks and the memory tool."""

from memfile.document import parse_bytes
from memfile.document.parser import parse_past
from memfile.errors import MemfileError
from memfile.lint import change_policy, engine
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import LOCAL_FOLDER, Project, agent_files, protection, settings_files

_AGENT = "this session"
_USE_ADD = "`memfile add TEXT --source SOURCE` writes a fact that passes."


def is_guarded(project: Project, name: str) -> bool:
    """Whether the policy has anything to say about the project's file `name`."""
    return (
        settings_files.holds_settings(project, name)
        or name.startswith(f"{LOCAL_FOLDER}/")
        or protection.is_protected(project, name)
        or agent_files.is_listed(project, name)
    )


def objections(project: Project, name: str, old: bytes | None, new: bytes | None) -> list[str]:
    """Why an agent may not turn the file `name` from `old` into `new`; None means no file.

    The file is taken to be one that agents load, wherever it is.
    """
    if old == new:
        return []
    if name.startswith(f"{LOCAL_FOLDER}/"):
        return [f"{name} is memfile's own record. Use `memfile restore` or `memfile forget`."]
    if settings_files.holds_settings(project, name):
        objection = change_policy.settings_objection(project, name, old, new, _AGENT)
        return [_explain(objection)] if objection else []
    try:
        after = parse_bytes(new or b"", name)
    except MemfileError as error:
        return [str(error)]
    before = parse_past(old or b"", name)
    run = LintRun(project)
    file = CheckedFile(run, after, Baseline([before] if before.lines else [], agent=_AGENT))
    rules = [engine.RULES[change_policy.FOR_PEOPLE]] if new is None else None
    judgement = change_policy.judge([CheckedFile(run, before)], file, rules)
    return [_explain(finding, file) for finding in judgement.objections]


def _explain(finding: Finding, file: CheckedFile | None = None) -> str:
    text = f"{finding.path}:{finding.line}: {finding.rule}: {finding.message} {finding.hint}"
    entry = file.document.entry_at(finding.line) if file else None
    is_about_form = engine.RULES[finding.rule].group in ("Structure", "Provenance", "Content")
    is_amendment = finding.rule in ("amended", "edited-in-place")
    if file and entry in file.facts and (is_about_form or is_amendment):
        return f"{text} {_USE_ADD}"
    return text
