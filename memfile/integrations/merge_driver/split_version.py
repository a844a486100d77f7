"""One version of a file, taken apart into its entries and its frame."""

from memfile.document import Document, Entry, Section

SECTIONS = (Section.RULES, Section.FACTS, Section.PROPOSED)


class SplitVersion:
    """Without `by_entry`, every line is in the frame."""

    def __init__(self, document: Document, newline: str, by_entry: bool) -> None:
        self.entries = document.entries_in(*SECTIONS) if by_entry else []
        self.frame: list[str] = []
        self.lines: dict[Entry, list[str]] = {}
        self.gaps: dict[Entry, list[str]] = {}  # the blank lines that part it from the one before
        self.slots: dict[Entry, int] = {}  # how many lines of the frame come before it

        lines = _ended_with(newline, document)
        done = 0
        for entry in self.entries:
            between = lines[done : entry.line - 1]
            if done and not "".join(between).strip():
                self.gaps[entry] = between
            else:
                self.gaps[entry] = []
                self.frame += between
            self.lines[entry] = lines[entry.line - 1 : entry.end]
            self.slots[entry] = len(self.frame)
            done = entry.end
        self.frame += lines[done:]


def _ended_with(newline: str, document: Document) -> list[str]:
    """The document's lines. Where it mostly has this line ending, the odd ones keep theirs."""
    lines = []
    for line in document.lines:
        is_kept = document.newline == newline and line.endswith(("\r", "\n"))
        lines.append(line if is_kept else line.rstrip("\r\n") + newline)
    return lines
