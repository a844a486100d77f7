"""A host's memory is an index and topic files. A topic that the index lacks is never read."""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import unquote

from memfile.chain import folders, personal
from memfile.document import Document, Kind
from memfile.document.inline import blank_code
from memfile.hosts.record import OwnMemory
from memfile.project import Project
from memfile.project.imports import text_of

_LINK = r"\]\(<?([^()<>:#\n]+\.md)(?:#[^()\s]*)?>?\)"


class TopicLink(NamedTuple):
    start: int
    end: int
    written: str


def is_index(project: Project, document: Document) -> bool:
    """Whether the file is in a host's memory folder, or is a list of links like one that is."""
    folder, _, base = document.name.rpartition("/")
    if base != OwnMemory.index or document.kind is not Kind.FREE_FORM:
        return False
    if personal.is_in_host_folder(project, document.name):
        return True
    if project.repo and not folder:  # the markdown beside it is the repository's own
        return False
    links = [link for link in _links(document.text) if "/" not in link.written.removeprefix("./")]
    return 2 * len(links) > len(document.statements)


def dead_links(project: Project, index: Document) -> list[TopicLink]:
    folder = posixpath.dirname(index.name)
    dead = []
    for link in _links(index.text):
        path = posixpath.normpath(link.written)
        is_a_topic = not path.startswith(("/", "~", ".."))
        if is_a_topic and project.read(posixpath.join(folder, path)) is None:
            dead.append(link)
    return dead


def unlisted_topics(project: Project, index: Document) -> list[str]:
    """The topics beside the index that neither it nor a topic that it leads to names."""
    folder = index.name.removesuffix(OwnMemory.index)
    names = folders.files_in(project, folder)
    unlisted = {name.removeprefix(folder) for name in names if name.endswith(".md")}
    unlisted -= {OwnMemory.index, "README.md"}
    texts = [index.text]
    while texts and unlisted:
        text = unquote(texts.pop())
        stems = re.findall(r"\[\[([^\[\]|#]+)", text) + re.findall(r"([^\s/(\[`<*\"']+)\.md", text)
        named = {f"{stem}.md" for stem in stems}
        named |= {topic for topic in unlisted if " " in topic and topic in text}
        texts += [text_of(project.read(folder + topic) or b"") for topic in named & unlisted]
        unlisted -= named
    return sorted(unlisted)


def _links(text: str) -> list[TopicLink]:
    matches = re.finditer(_LINK, blank_code(text))
    return [TopicLink(match.start(1), match.end(1), unquote(match[1])) for match in matches]
