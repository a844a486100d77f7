"""The run notes that are open: files of their own, or the end of the memory file."""

from memfile.document import Document, Section
from memfile.document.fields import identify
from memfile.errors import MemfileError
from memfile.project import Project, file_names

STRAY_CLAIMS = "outside claims"  # the task that `add` opens when there is none


def open_notes(project: Project, memory: Document | None = None) -> list[Document]:
    documents = list(map(project.load, project.notes()))
    if memory:
        documents.append(memory)
    return [d for d in documents if d.notes_header and not _is_blank_form(d)]


def _is_blank_form(document: Document) -> bool:
    is_unnamed = bool(document.notes_header and document.notes_header.is_placeholder)
    return is_unnamed and not document.entries_in(Section.NOTES)


def task_of(document: Document) -> str:
    return document.notes_header.text if document.notes_header else ""


def file_for(project: Project, task: str) -> str:
    """The file that holds a task's notes, or a free name for them."""
    if not file_names.slug(task):
        raise MemfileError(f"`{task}` cannot name a task: it has no letter or digit.")
    name = f"{project.notes_folder}/{file_names.slug(task)}.md"
    holder = project.document(name)
    if holder and identify(task_of(holder)) != identify(task):
        return f"{name.removesuffix('.md')}-{identify(task)}.md"
    return name


def matching(documents: list[Document], task: str | None) -> list[Document]:
    if task is None:
        return documents
    wanted = file_names.slug(task) or task
    same, alike, containing = [], [], []
    for document in documents:
        slug = file_names.slug(task_of(document))
        if identify(task_of(document)) == identify(task):
            same.append(document)
        elif slug == wanted:
            alike.append(document)
        elif wanted in slug:
            containing.append(document)
    return same or alike or containing


def pick(documents: list[Document], task: str | None) -> Document:
    """The notes of `task`, which may be left out while only one is open."""
    found = matching(documents, task)
    if len(found) == 2 and task is None:  # nobody chose to open the notes for stray claims
        found = [document for document in found if task_of(document) != STRAY_CLAIMS]
    if len(found) > 1:
        tasks = ", ".join(f'"{task_of(document)}"' for document in found)
        raise MemfileError(f"Several tasks are open ({tasks}); pick one with --task.")
    if not found:
        which = f' for "{task}"' if task else ""
        raise MemfileError(f"No run notes are open{which}; `memfile notes start TASK` opens some.")
    return found[0]
