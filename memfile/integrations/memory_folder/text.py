"""A file as the model sees it: secrets and private numbers starred out, one for one.

Edits are matched against that view, so that they can neither probe a secret nor uncover it.
"""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from memfile.detect.safety import personal_data, secrets
from memfile.document import Document, parse
from memfile.errors import RefusedError
from memfile.lint.checked_file import CheckedFile, LintRun
from memfile.project import Project

_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"


class Text:
    def __init__(self, project: Project, document: Document) -> None:
        self.project = project
        self.document = document
        self._starts = [0, *accumulate(map(len, document.lines))]
        self.seen = _starred(document.text, self._secret_spans())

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
        if any(now not in (before, "*") for before, now in zip(known, new.seen, strict=True)):
            raise RefusedError("This edit would uncover a secret; remove all of its stars at once.")
        return new

    def _secret_spans(self) -> list[tuple[int, int]]:
        document, starts = self.document, self._starts
        hits = [*secrets.find(document.text), *personal_data.numbers(document.text)]
        spans = [(hit.start, hit.end) for hit in hits]
        for line, column, end in CheckedFile(
            LintRun(self.project), document
        ).secrets:  # wrapped ones too
            spans.append((starts[line - 1] + column - 1, starts[line - 1] + end - 1))
        # Masking goes further than the findings do: it covers a lone line of a key.
        text = _starred(document.text, spans)
        return spans + [(a, b) for a, b in pairwise(starts) if secrets.mask(text[a:b]) != text[a:b]]


def _starred(text: str, spans: Iterable[tuple[int, int]]) -> str:
    chars = list(text)
    for start, end in spans:
        chars[start:end] = re.sub(r"[^\r\n]", "*", text[start:end])
    return "".join(chars)
