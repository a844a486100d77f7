"""Find the sentence in a project's docs that already says a fact."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from memfile.detect.matcher import Index
from memfile.detect.overlap.claims import Claim, read
from memfile.detect.overlap.similarity import Relation, relate
from memfile.detect.words import SYNONYMS, stem

# With fewer terms than this, a longer sentence may hold them all by chance.
_FEWEST_TERMS = 3
# How many other terms may stand among the fact's own.
_SLACK = 2
# Terms that the docs may spell another way, and so cannot be searched for.
_RESPELLED = frozenset(map(stem, SYNONYMS.values()))
_PREFIX = 4  # letters
_ONLY_LETTERS = bytes(byte if bytes([byte]).islower() else ord(" ") for byte in range(256))


class Docs:
    """Pages of documentation. Nothing is parsed until a paragraph holds all of a fact's terms.

    `code_lines` gives the lines of a page that are examples, and so claim nothing.
    """

    def __init__(
        self, pages: Iterable[tuple[str, str]], code_lines: Callable[[str], set[int]]
    ) -> None:
        self._pages = [(path, _Page(text, code_lines)) for path, text in pages]

    def find(self, text: str) -> tuple[str, int] | None:
        """The page and line, from 1, of the first sentence that says this with the same values."""
        fact = read(text)
        searchable = sorted(filter(_is_verbatim, fact.terms - _RESPELLED))
        # The longest term stands in for the rarest.
        probes = sorted(map(str.encode, searchable), key=len, reverse=True)
        if len(fact.terms) < 2 or not probes:
            return None
        prefixes = _prefixes(b" ".join(probes))
        for path, page in self._pages:
            if prefixes <= page.prefixes and (line := page.line_saying(fact, probes)):
                return path, line
        return None


class _Page:
    """A page as UTF-8, which is searched several times faster than a wide string."""

    def __init__(self, text: str, code_lines: Callable[[str], set[int]]) -> None:
        self._text = text.encode(errors="replace").replace(b"\r\n", b"\n")
        self._lower = self._text.lower()
        self._code_lines = code_lines
        self._paragraphs: dict[bytes, list[tuple[int, bytes]]] = {}  # by a probe that they hold
        self.prefixes = _prefixes(self._lower)

    def line_saying(self, fact: Claim, probes: list[bytes]) -> int | None:
        if probes[0] not in self._paragraphs:
            self._paragraphs[probes[0]] = list(self._paragraphs_with(probes[0]))
        for start, paragraph in self._paragraphs[probes[0]]:
            if not all(map(paragraph.__contains__, probes)):
                continue
            for line, sentence in self._sentences_with(probes, start, start + len(paragraph)):
                if _says(sentence, fact) and line not in self._lines_of_code:
                    return line
        return None

    @cached_property
    def _lines_of_code(self) -> set[int]:
        return self._code_lines(self._text.decode())

    def _sentences_with(
        self, probes: list[bytes], start: int, end: int
    ) -> Iterator[tuple[int, str]]:
        """Each sentence between two offsets that holds all the probes, with its line."""
        paragraph = self._text[start:end].decode()
        for first, last in Index(paragraph).sentences():
            sentence = paragraph[first:last].lstrip()
            if all(map(sentence.encode().lower().__contains__, probes)):
                line = self._text.count(b"\n", 0, start) + 1
                line += paragraph.count("\n", 0, last - len(sentence))
                yield line, " ".join(sentence.split())

    def _paragraphs_with(self, probe: bytes) -> Iterator[tuple[int, bytes]]:
        """Each paragraph that holds the probe, in lower case, with its offset."""
        end = 0
        while (at := self._lower.find(probe, end)) >= 0:
            start = self._lower.rfind(b"\n\n", 0, at) + 1
            end = self._lower.find(b"\n\n", at)
            if end < 0:
                end = len(self._lower)
            yield start, self._lower[start:end]


def _prefixes(lower: bytes) -> set[bytes]:
    """How its longer words begin. A stem begins as its word does, so this rules most pages out."""
    words = set(lower.translate(_ONLY_LETTERS).split())
    return {word[:_PREFIX] for word in words if len(word) >= _PREFIX}


def _is_verbatim(term: str) -> bool:
    """False for `1000`, which may be written 1,000, and where `bytes.lower` cannot fold case."""
    if term.isdigit():
        return len(term) <= 3
    return term.isascii() or term == term.upper()


def _says(sentence: str, fact: Claim) -> bool:
    if len(fact.terms) < _FEWEST_TERMS and len(sentence) > 2 * len(fact.text):
        return False
    claim = read(sentence)
    if claim.terms == fact.terms:
        return relate(sentence, fact.text) is Relation.REWORDING
    if len(fact.terms) < _FEWEST_TERMS or not fact.terms < claim.terms:
        return False
    if claim.negated != fact.negated or fact.terms & set(claim.rejected) != set(fact.rejected):
        return False
    return _has_passage(claim, fact)


def _has_passage(claim: Claim, fact: Claim) -> bool:
    """Whether the fact's terms stand close together, with no other number among them."""
    numbers = set(claim.numbers)
    recent: dict[str, int] = {}  # where each term last stood, the least recent first
    for at, term in enumerate(claim.sequence):
        if term in fact.terms:
            recent.pop(term, None)
            recent[term] = at
            span = at + 1 - next(iter(recent.values()))
            if len(recent) == len(fact.terms) and span <= len(fact.sequence) + _SLACK:
                return True
        elif term in numbers:
            recent.clear()
    return False
