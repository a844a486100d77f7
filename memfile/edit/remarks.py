"""What else the author of a new fact should know."""

from memfile.edit.gate import Answer
from memfile.edit.targets import Scope
from memfile.lint import unread
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import nesting


def with_remarks(answer: Answer, scope: Scope) -> Answer:
    """`answer`, with what could not be read in its file, and a better file if there is one."""
    document = scope.project.document(answer.path) if answer.path else None
    if not document:
        return answer
    file = CheckedFile(LintRun(scope.project), document)
    remarks = unread.summaries(unread.unread_parts(file))
    if answer.outcome == "added" and scope.is_project_wide and not file.is_store:
        remarks += _nearer_file(file, answer.id)
    return answer._replace(details=[*answer.details, *remarks])


def _nearer_file(file: CheckedFile, fact_id: str | None) -> list[str]:
    document = file.document
    fact = next((fact for fact in document.facts if fact.id == fact_id), None)
    cited = file.run.drift.citations(document, fact) if fact else []
    nearest = {nesting.nearest(file.project, citation.path) for citation in cited}
    if len(nearest) != 1 or nearest & {None, document.name}:
        return []
    (name,) = nearest
    return [
        f"{name} is nearer to the source. To keep the fact there, run "
        f"`memfile forget {fact_id}` and add it with `--file {name}`."
    ]
