"""Functions, types, constants, keys, variables and subcommands that a text names in code."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from memfile.sources.files import is_file_name
from memfile.stale import code_search, manifests
from memfile.stale.claims import Claim, Mention, Passage, StaleReason, closest
from memfile.stale.code_search import DEFINING_KEYWORDS, CodeLine
from memfile.stale.paths import DATA, PathClaim
from memfile.stale.snapshots import Snapshot

_IDENTIFIER = r"(?a)(?<![\w/@$<{-])[A-Za-z_]\w{3,79}+(?![\w/*<>}-]|\.\w{1,4}\b(?![(.]))"
_MEMBER_OWNER = r"(?a)(?<![\w/@$<{.-])[A-Z]\w{3,79}+(?=[.<])"
_COMPOUND = r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Z]{2}[a-z]{2}"
# `NAME` stands for the name.
_DEFINES = (
    rf"(?<!import )\b{DEFINING_KEYWORDS} +(?:\([^()]*\) *|self\.)?NAME\b(?!,|\s*\}})"
    r"|^(?:export |pub(?:\(\w+\))? )?(?:const|let|var|val|static) +NAME\b(?! *= *require)"
    r"|^(?:export )?NAME *(?::[^=]+)?=(?!=)"
    r"|^\s*(?:(?:public|private|protected|internal|static|async) +)+[\w<>\[\],?. ]*\bNAME *[({<]"
    r"|^\s*NAME *\([^()]*\)(?:: [^=;]+)? *\{"
)
_DECLARES = (
    r"""^\s*(?:readonly |pub |self\.|export )?["']?NAME["']?\??(?::(?!:)| *=(?!=))"""
    r"|\b(?:const|let|var|val) +NAME\b"
    r"""|(?i:env)\w*[.(\[ ]+(?:get\(|var\()?["']?NAME\b"""
)
_REGISTERS = r"""(?:\b(?:name|type|id|event|kind)["']? *[:=]|\bcase) *["']NAME["']"""
_DEFINES_COMMAND = r"""(?i)(?:command|add_parser|\bcase|\bUse:)[ (]+(?:name *= *)?["']NAME["' ]"""
_PROSE = r"(?:\b(?!(?:for|in|is|if|not|and|or|as|else|new|of)\b)[A-Za-z][a-z]+,? ){3}"
_CODE_PUNCTUATION = r"[=;{}]|\w\(|^\s*(?:from|import|export|return|public|private) "
_COMPONENTS = (".jsx", ".tsx", ".vue", ".svelte", ".astro")
_MISSPELT = 0.9  # how alike two names are that differ in a letter or two
_STRING = r""""[^"]*"|'[^']*'"""
_RUNS_PROGRAM = (
    r"\W{0,2}(?:(?:npx|bunx|uvx|\w+ (?:run|exec)) )?(?P<program>[a-z][\w-]+)"
    r"(?P<commands>(?: [a-z][a-z-]+(?![^ ])){1,3})"
)


class NameClaim(Claim):
    """The project defines a name. It is gone once no code defines it and the product never uses it.

    A name in a block of code may be an example's own, so there only a proper definition counts.
    """

    def __init__(
        self, name: str, files: Sequence[PathClaim] = (), *, by_keyword_only: bool
    ) -> None:
        self.name = self.keyword = name
        self._files = files
        self.search_words = (name,)
        self.is_plain = not by_keyword_only

    def holds(self, now: Snapshot) -> bool:
        return any(map(self._is_use, now.lines_with(*self.search_words)))

    def why_stale(self, then: Snapshot, now: Snapshot) -> StaleReason | None:
        local = None
        for line in then.lines_with(*self.search_words):
            if self._is_definition(line) and self._counts(line):
                reason = self._removed_from(line.path)
                if not self._is_local(line):
                    return reason
                local = reason._replace(is_weak=True)
        return local

    def why_wrong(self, now: Snapshot) -> StaleReason | None:
        """No code has the name, and a file beside it in the text defines one that is nearly it."""
        if not self._files or any(now.lines_with(self.name)):
            return None
        paths = list(filter(None, (file.locate(now) for file in self._files)))
        if any(self.name in now.text(path) for path in paths):  # test cases are not searched
            return None
        for path in paths:
            if guess := closest(self.name, now.derived(defined_in, path), _MISSPELT):
                message = f"{path} does not define `{self.name}`"
                return self._removed_from(path)._replace(message=message, guess=guess, traces=())
        return None

    def is_placed(self, evidence: str, text: str) -> bool:
        if evidence.endswith(DATA):  # a key may be anyone's
            return False
        file = posixpath.basename(evidence)
        return file in text or file.partition(".")[0] == self.name

    def may_live_on(self, reason: StaleReason, now: Snapshot) -> bool:
        others = (line for line in now.lines_with(self.name) if not line.is_product)
        is_used_by_tests = any(self.name in _without_prose(line.text) for line in others)
        return (is_used_by_tests and self.is_plain) or super().may_live_on(reason, now)

    def _matches(self, pattern: str, line: CodeLine) -> bool:
        """One compiled pattern serves every name, since the name is replaced in the line."""
        text = line.text.replace("NAME", "name").replace(self.name, "NAME")
        return bool(re.search(pattern, text))

    def _is_definition(self, line: CodeLine) -> bool:
        if self._matches(_DEFINES, line):
            return True
        return self.is_plain and (self._matches(_DECLARES, line) or self._matches(_REGISTERS, line))

    def _is_use(self, line: CodeLine) -> bool:
        if line.is_product and self.name in _without_prose(line.text):
            return True
        return self._matches(_DEFINES, line) or self._matches(_DECLARES, line)

    def _counts(self, definition: CodeLine) -> bool:
        """Of tests and examples, only the helpers that they share are worth naming."""
        is_exported = re.match(r"export |def |class |func ", definition.text)
        return definition.is_product or (self.is_plain and bool(is_exported))

    def _is_local(self, definition: CodeLine) -> bool:
        """An override, a field, a key or a local variable may well be another program's name."""
        is_named = any(definition.path.endswith(file.written) for file in self._files)
        is_only_set = self.name.isupper() and definition.path.endswith(DATA)  # as by a workflow
        if "override " in definition.text or (is_only_set and not is_named):
            return True
        is_nested = definition.text[:1].isspace() and not self.name.isupper()
        if not is_nested or is_named or self._matches(_REGISTERS, definition):
            return False
        return definition.path.endswith(_COMPONENTS) or not self._matches(_DEFINES, definition)

    def _removed_from(self, path: str) -> StaleReason:
        name = self.name
        return StaleReason(
            name,
            f"`{name}` was removed from {path}",
            path,
            partial(self._is_defined_in, path),
            is_weak=not re.search(_COMPOUND, name),  # a word like `load` may be any library's
            # Go exports by a capital, and settings libraries read `API_URL` into `api_url`.
            traces=tuple({name.lower(), name.upper(), name[0].swapcase() + name[1:]} - {name}),
        )

    def _is_defined_in(self, path: str, snapshot: Snapshot) -> bool:
        for text in snapshot.text(path).split("\n"):
            has_word = any(word in text for word in self.search_words)
            if has_word and self._is_definition(CodeLine(path, code_search.without_comment(text))):
                return True
        return False


class SubcommandClaim(NameClaim):
    """A command of one of the project's own programs."""

    def __init__(self, program: str, name: str) -> None:
        super().__init__(name, by_keyword_only=True)
        self._program = program
        self._function = f"def {name.replace('-', '_')}"
        self.search_words = (f'"{name}', f"'{name}", self._function)

    def _is_definition(self, line: CodeLine) -> bool:
        is_function = line.text.removeprefix("async ").startswith(f"{self._function}(")
        if is_function and re.search(r"cli|command|main", line.path):
            return True
        return self._matches(_DEFINES_COMMAND, line)

    def _is_use(self, line: CodeLine) -> bool:
        is_listed = self._matches(r"""["']NAME["']""", line)
        return line.is_product and (is_listed or self._is_definition(line))

    def _removed_from(self, path: str) -> StaleReason:
        command = f"The command `{self.name}` of `{self._program}`"
        is_defined = partial(self._is_defined_in, path)
        return StaleReason(command, f"{command} was removed from {path}", path, is_defined)


def defined_in(snapshot: Snapshot, path: str) -> set[str]:
    definition = _DEFINES.replace("NAME", r"(\w+)")
    found: set[str] = set()
    for line in snapshot.text(path).split("\n"):
        found.update(map("".join, re.findall(definition, code_search.without_comment(line))))
    return found


def _without_prose(text: str) -> str:
    """A line without its messages, docstring text and paths, in which an old name lingers."""
    if re.search(_PROSE, text) and not re.search(_CODE_PUNCTUATION, text):
        return ""
    text = re.sub(r"`+\w+(?:\(\))?`+|/\w+\.\w{1,4}\b", "", text)
    if "{" in text or "$" in text:  # a name may be interpolated
        return text
    return re.sub(_STRING, lambda found: "" if " " in found[0] else found[0], text)


def mentions(passage: Passage, files: list[PathClaim], now: Snapshot) -> Iterator[Mention]:
    """`files` are those that the passage mentions."""
    for start, written in passage.code:
        code = code_search.without_comment(written)
        if is_file_name(code) and " " not in code:
            continue
        for found in (*re.finditer(_IDENTIFIER, code), *re.finditer(_MEMBER_OWNER, code)):
            if found[0] in _own_variables(passage.document.text):
                continue
            if claim := _name_claim(found[0], code, files, passage.is_code):
                yield Mention(start + found.start(), start + found.end(), claim)
        run = re.match(_RUNS_PROGRAM, code)
        if run and run["program"] in now.derived(manifests.programs, passage.folder):
            for word in re.compile(r"\S+").finditer(code, *run.span("commands")):
                claim = SubcommandClaim(run["program"], word[0])
                yield Mention(start + word.start(), start + word.end(), claim)


@lru_cache(maxsize=1)
def _own_variables(text: str) -> set[str]:
    """Those that the text's own scripts set."""
    return set(re.findall(r"\b(\w++)=\$", text))


def _name_claim(name: str, code: str, files: list[PathClaim], in_block: bool) -> NameClaim | None:
    if re.search(_COMPOUND, name):
        if in_block:
            return NameClaim(name, by_keyword_only=not name.isupper())
        return NameClaim(name, files, by_keyword_only=False)
    if not in_block and code == f"{name}()" and name not in ("func", "function"):
        return NameClaim(name, files, by_keyword_only=True)
    return None
