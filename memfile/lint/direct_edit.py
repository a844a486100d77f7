"""The check on an agent's direct edit of a file, for hooks and the memory tool."""

from memfile.detect.safety.sensitive import is_sensitive
from memfile.display import shorten
from memfile.document import Document, parse_bytes
from memfile.document.pairing import pair_up
from memfile.document.parser import parse_past
from memfile.errors import MemfileError
from memfile.lint import engine
from memfile.lint.checked_file import Baseline, CheckedFile, LintRun
from memfile.lint.finding import Finding
from memfile.project import LOCAL_FOLDER, Project, settings

_USE_ADD = "`memfile add TEXT --source SOURCE` writes a fact that passes."


def is_guarded(project: Project, name: str) -> bool:
    return (
        name in (*settings.FILES, project.settings.allowed_signers)
        or name.startswith(f"{LOCAL_FOLDER}/")
        or project.is_loaded(name)
        or project.is_store(name)
        or project.is_notes(name)
    )


def objections(project: Project, name: str, old: bytes | None, new: bytes | None) -> list[str]:
    """Why an agent may not turn the file `name` from `old` into `new`; None means no file."""
    if old == new or not is_guarded(project, name):
        return []
    if name in settings.FILES and not _settings_differ(name, old, new):
        return []
    if name in (*settings.FILES, project.settings.allowed_signers):
        return [f"{name}: memfile's settings are for a person to change. Ask the user."]
    if name.startswith(f"{LOCAL_FOLDER}/"):
        return [f"{name} is memfile's own record. Use `memfile restore` or `memfile forget`."]
    try:
        after = parse_bytes(new or b"", name)
    except MemfileError as error:
        return [str(error)]
    before = parse_past(old or b"", name)
    if new is None and (project.is_store(name) or project.is_notes(name)):
        return []
    run = LintRun(project)
    past = Baseline([before] if before.lines else [], agent="this session")
    findings = engine.brought(CheckedFile(run, before), CheckedFile(run, after, past))
    return [_explain(f) for f in findings if _objects(f)] + _sensitive_replacements(before, after)


def _settings_differ(name: str, old: bytes | None, new: bytes | None) -> bool:
    def table(data: bytes | None) -> object:
        try:
            return settings.table_in(name, data)
        except MemfileError:
            return data

    return table(old) != table(new)


def _objects(finding: Finding) -> bool:
    # In a free-form file most safety findings are warnings, but an agent may not add them.
    return finding.severity == "error" or engine.RULES[finding.rule].group == "Safety"


def _explain(finding: Finding) -> str:
    add_would_help = (
        engine.RULES[finding.rule].group != "Safety" and "`memfile " not in finding.hint
    )
    text = f"{finding.path}:{finding.line}: {finding.rule}: {finding.message} {finding.hint}"
    return f"{text} {_USE_ADD}" if add_would_help and finding.entry else text


def _sensitive_replacements(before: Document, after: Document) -> list[str]:
    return [
        f'{after.name}:{new.line}: "{shorten(old.text)}" concerns payments, recipients or access, '
        "so only a person may replace it. Ask the user to run `memfile add --replace`."
        for old, new in pair_up(before.facts, after.facts)
        if old and new and old.id != new.id and is_sensitive(old.text)
    ]
