"""A file as the model sees it: secrets and withheld entries starred out, one for one.

Edits are matched against that view, so that they can neither probe a secret nor uncover it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise

from memfile.context.items import Selection
from memfile.context.selection import memory_items
from memfile.context.withheld import ServedFile, ServingFilter
from memfile.detect.safety import personal_data, secrets
from memfile.display import holds_secret
from memfile.document import Document, Kind, Section, parse
from memfile.errors import RefusedError
from memfile.lint.checked_file import CheckedFile
from memfile.project import Project

_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


class Text:
    def __init__(self, project: Project, document: Document) -> None:
        self.project = project
        self.document = document
        self._starts = [0, *accumulate(map(len, document.lines))]
        self.seen = _starred(document.text, [*self._secret_spans(), *self._withheld_spans()])

    @property
    def lines(self) -> list[str]:
        return [self.seen[start:end].rstrip("\r\n") for start, end in pairwise(self._starts)]

    def line_at(self, offset: int) -> int:
        return self.document.spot(offset, offset).line

    def occurrences(self, piece: str) -> list[tuple[int, int]]:
        """Where `piece` is, overlaps included, whatever the file's line ends."""
        pattern = _LINE_END.join(map(re.escape, re.split(_LINE_END, piece)))
        return [match.span(1) for match in re.finditer(f"(?=({pattern}))", self.seen)]

    def inserted(self, after_line: int, lines: str) -> "Text":
        at = self._starts[after_line]
        opening = "\n" if at and self.seen[at - 1] not in "\r\n" else ""
        return self.replaced(at, at, opening + lines.removesuffix("\n").removesuffix("\r") + "\n")

    def replaced(self, start: int, end: int, piece: str) -> "Text":
        old, piece = self.document, re.sub(_LINE_END, self.document.newline, piece)
        written = old.text[:start] + piece + old.text[end:]
        new = Text(self.project, parse(written, old.name, old.encoding))
        known = self.seen[:start] + piece + self.seen[end:]
        for before, now in zip(known, new.seen, strict=True):
            if now not in (before, "*"):
                raise RefusedError(
                    "This edit would uncover a secret; remove all of its stars at once."
                )
        return new

    def removed_rules(self) -> str:
        """The rules that an agent took out of the file by other means, and that still hold."""
        if not self._served:
            return ""
        serving = self._served.serving
        items = memory_items(serving, [], serving.removed_from([self._served.document.name]))
        if not items:
            return ""
        lead = "These still hold, since no person has approved their removal:"
        return f"\n{lead}\n{Selection(items).fit()[0].text}"

    @cached_property
    def _served(self) -> ServedFile | None:
        """The file as part of the repository that holds the folder, if one does."""
        around = Project.find(self.project.root)
        if not around.repo:
            if self.document.kind is Kind.FREE_FORM:
                return None
            around = self.project
        name = around.name_of(self.project.root / self.document.name)
        return ServedFile(ServingFilter(around), parse(self.document.text, name))

    def _withheld_spans(self) -> Iterator[tuple[int, int]]:
        if self.document.kind is Kind.FREE_FORM or not self._served:
            return
        file = self._served
        for entry in file.checked.entries:
            is_unsafe = entry.section is Section.NOTES and file.reason_to_withhold(entry)
            if is_unsafe or not file.serving.is_approved(file.document.name, entry):
                yield self._starts[entry.line - 1], self._starts[entry.end]

    def _secret_spans(self) -> list[tuple[int, int]]:
        document, starts = self.document, self._starts
        hits = [*secrets.find(document.text), *personal_data.numbers(document.text)]
        spans = [(hit.start, hit.end) for hit in hits]
        for line, column, end in CheckedFile.alone(self.project, document).secrets:
            spans.append((starts[line - 1] + column - 1, starts[line - 1] + end - 1))
        # Masking goes further than the findings do: it covers a lone line of a key.
        text = _starred(document.text, spans)
        for start, end in pairwise(starts):
            if holds_secret(text[start:end]):
                spans.append((start, end))
        return spans


def _starred(text: str, spans: Iterable[tuple[int, int]]) -> str:
    chars = list(text)
    for start, end in spans:
        chars[start:end] = re.sub(r"[^\r\n]", "*", text[start:end])
    return "".join(chars)
