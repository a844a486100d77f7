"""`lint --fix`: the edits that are safe to make unasked."""

from memfile.document import Document, Revision
from memfile.hosts import identity
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project


def fix_file(project: Project, name: str, dry_run: bool = False) -> tuple[Document, Document]:
    """Apply every safe fix to a file. Returns it as it was and as it is."""
    from memfile.edit.gate import Session
    from memfile.edit.locked_write import rewrite

    run = LintRun(project, dry_run)
    session = Session(project, identity.caller())

    def apply(revision: Revision) -> tuple[Document, Document]:
        for edit in engine.fixes(CheckedFile(run, revision.document)):
            alone = Revision(revision.document)
            edit(alone)
            if not session.objection_to(alone):  # what only a person may change stays as it is
                edit(revision)
        return revision.document, revision.result()

    document = project.load(name)
    if document.conflict_markers or apply(Revision(document))[1].text == document.text:
        return document, document
    return rewrite(project, name, apply, dry_run=dry_run)
