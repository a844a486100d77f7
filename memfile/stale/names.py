"""Functions, types, constants, keys, variables and flags that a text names in code."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from memfile.sources.files import is_file_name
from memfile.stale import code_search, manifests
from memfile.stale.claim import CodeClaim, Lapse, Mention
from memfile.stale.code_search import CodeLine
from memfile.stale.passages import Passage
from memfile.stale.snapshots import Snapshot

_IDENTIFIER = re.compile(r"(?a)(?<![\w/@$<{-])[A-Za-z_]\w{3,79}+(?![\w/*<>}-]|\.\w{1,4}\b(?![(.]))")
_MEMBER_OWNER = re.compile(r"(?a)(?<![\w/@$<{.-])[A-Z]\w{3,79}+(?=[.<])")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]|[A-Z]{2}[a-z]{2}")
_FLAG = re.compile(r"(?a)(?<![\w-])--([a-z][a-z0-9-]{1,60})(?![\w*-])")
_KEYWORDS = (
    r"(?:def|class|function\*?|func|fn|fun|type|interface|enum|struct|trait|module|record|object"
    r"|protocol|actor|typealias|defmodule|message|macro_rules!|#define)"
)
# `NAME` stands for the name.
_DEFINES = (
    rf"(?<!import )\b{_KEYWORDS} +(?:\([^()]*\) *|self\.)?NAME\b(?!,|\s*\}})"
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
_DEFINES_FLAG = (
    r"""(?i)(?:argument|option|flag|\bon|arg)\w*(?:\(\))?[.\w]*\([^()]*["'][^"']*NAME"""
    r"|^\s*(?:-\w *\| *)?--NAME(?:=\*)?(?: *\|[^)]*)?\)"
    r"""|(?:case|===?) *["']--NAME["']|(?:includes|indexOf)\(["']--NAME["']"""
)
_DEFINES_COMMAND = r"""(?i)(?:command|add_parser|\bcase|\bUse:)[ (]+(?:name *= *)?["']NAME["' ]"""
_OWNS_COMMAND = r"""(\w+)\.(?:command|add_parser)\((?:name *= *)?["']NAME["' ]"""
_PROSE = r"(?:\b(?!(?:for|in|is|if|not|and|or|as|else|new|of)\b)[A-Za-z][a-z]+,? ){3}"
_CODE_PUNCTUATION = r"[=;{}]|\w\(|^\s*(?:from|import|export|return|public|private) "
_STRING = r""""[^"]*"|'[^']*'"""
_RUNS_PROGRAM = re.compile(
    r"\W{0,2}(?:(?:npx|bunx|uvx|\w+ (?:run|exec)) )?(?P<program>[a-z][\w-]+)"
    r"(?P<commands>(?: [a-z][a-z-]+(?![^ ])){1,3})"
)
# Programs whose flags are not the project's to define.
_FOREIGN = """
    apt apt-get black brew bundle cargo curl docker dotnet eslint gh git go gradle grep helm jest
    kubectl mvn mypy pip pre-commit prettier pyright pytest rg rspec rubocop ruff terraform tsc
    vitest wget
"""


class NameClaim(CodeClaim):
    """The project defines a name. It is gone once no code defines it and the product never uses it.

    A name in a block of code may be an example's own, so there only a proper definition counts.
    """

    def __init__(self, name: str, *, by_keyword_only: bool) -> None:
        self.name = name
        self.search_words = (name,)
        pattern = _DEFINES if by_keyword_only else f"{_DEFINES}|{_DECLARES}|{_REGISTERS}"
        self._definition = pattern
        self.is_plain = not by_keyword_only

    def _is_definition(self, line: CodeLine) -> bool:
        # One compiled pattern serves every name, since the name is replaced in the line.
        return bool(re.search(self._definition, self._with_placeholder(line.text)))

    def _with_placeholder(self, text: str) -> str:
        return text.replace("NAME", "name").replace(self.name, "NAME")

    def _is_use(self, line: CodeLine) -> bool:
        if line.is_product and self.name in _without_prose(line.text):
            return True
        return bool(re.search(f"{_DEFINES}|{_DECLARES}", self._with_placeholder(line.text)))

    def witness(self, lines: Iterable[CodeLine]) -> str | None:
        return next((line.path for line in lines if self._is_use(line)), None)

    def definers(self, snapshot: Snapshot) -> Iterator[str]:
        definitions = filter(self._is_definition, snapshot.lines_with(*self.search_words))
        return (line.path for line in definitions if self._counts(line))

    def _definer(self, then: Snapshot) -> str | None:
        return next(self.definers(then), None)

    def was_true(self, then: Snapshot) -> bool:
        return bool(self._definer(then))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        path = self._definer(then)
        if not path:
            return None
        message = f"{self.shown} was removed from {path}"
        held = partial(self.is_defined_in, path)
        return Lapse(self.shown, message, path, held, self._is_commonplace, self._other_cases)

    @property
    def _is_commonplace(self) -> bool:
        """A single word, such as `Config` or `--verbose`, may be any library's or program's."""
        return "-" not in self.name and not _COMPOUND.search(self.name)

    @property
    def _other_cases(self) -> tuple[str, ...]:
        """Go exports by a capital, and settings libraries read `API_URL` into `api_url`."""
        name = self.name
        return tuple({name.lower(), name.upper(), name[0].swapcase() + name[1:]} - {name})

    def _counts(self, definition: CodeLine) -> bool:
        """Of tests and examples, only the helpers that they share are worth naming."""
        if definition.path.endswith(".json"):  # data, or some other program's settings
            return False
        if definition.is_product:
            return True
        is_exported = re.match(r"export |def |class |func ", definition.text)
        return bool(is_exported) and self._definition != _DEFINES

    @property
    def shown(self) -> str:
        return f"`{self.name}`"

    def is_defined_in(self, path: str, snapshot: Snapshot) -> bool:
        lines = code_search.lines_of(path, snapshot.text(path), self.search_words)
        return any(map(self._is_definition, lines))


class FlagClaim(NameClaim):
    """A flag of the project's own. Libraries spell it with dashes, without, or as a name."""

    def __init__(self, name: str, *, follows_program: bool) -> None:
        super().__init__(name, by_keyword_only=True)
        self._follows_program = follows_program
        first, *others = name.removeprefix("no-").split("-")
        self._spellings = ["_".join([first, *others]), first + "".join(map(str.title, others))]
        self.search_words = (f"--{name}", f'"{name}"', f"'{name}'")
        if others:
            self.search_words += ("-".join([first, *others]), *self._spellings)

    @property
    def shown(self) -> str:
        return f"The flag `--{self.name}`"

    @property
    def _is_commonplace(self) -> bool:
        return super()._is_commonplace and not self._follows_program

    def _is_definition(self, line: CodeLine) -> bool:
        text = self._with_placeholder(line.text)
        if re.search(r"NAME[\w-]", text):
            return False
        if line.path.endswith(".py") and re.match(r"""\s*["']--NAME["'],\s*$""", text):
            return True  # the first argument of a call that spans lines
        return "NAME" in text and bool(re.search(_DEFINES_FLAG, text))

    def _is_use(self, line: CodeLine) -> bool:
        if not line.is_product:
            return False
        is_word_alone = "-" not in self.name and f"--{self.name}" not in line.text
        return self._is_definition(line) or not is_word_alone or line.text.strip()[0] in "\"'"

    def _counts(self, definition: CodeLine) -> bool:
        return definition.is_product


class SubcommandClaim(NameClaim):
    """A command of one of the project's own programs."""

    def __init__(self, program: str, name: str) -> None:
        super().__init__(name, by_keyword_only=True)
        self._program = program
        self._function = name.replace("-", "_")
        self.search_words = (f'"{name}', f"'{name}", f"def {self._function}")

    @property
    def shown(self) -> str:
        return f"The command `{self.name}` of `{self._program}`"

    @property
    def _is_commonplace(self) -> bool:
        return False  # the program says whose it is

    @property
    def _other_cases(self) -> tuple[str, ...]:
        return ()

    def _is_definition(self, line: CodeLine) -> bool:
        is_function = line.text.removeprefix("async ").startswith(f"def {self._function}(")
        if is_function and re.search(r"cli|command|main", line.path):
            return True
        return bool(re.search(_DEFINES_COMMAND, self._with_placeholder(line.text)))

    def _is_use(self, line: CodeLine) -> bool:
        is_listed = re.search(r"""["']NAME["']""", self._with_placeholder(line.text))
        return line.is_product and bool(is_listed or self._is_definition(line))

    def _counts(self, definition: CodeLine) -> bool:
        return definition.is_product


class NestedCommandClaim(SubcommandClaim):
    """A command of a group: `cloud check` is stale once only other groups have a `check`."""

    def __init__(self, program: str, group: str, name: str) -> None:
        super().__init__(f"{program} {group}", name)
        self._group = group.replace("-", "").removesuffix("s")

    def _owner(self, line: CodeLine) -> str:
        """`cloudapp`, in `@cloud_app.command("check")`."""
        found = re.search(_OWNS_COMMAND, self._with_placeholder(line.text))
        return found[1].lower().replace("_", "") if found else ""

    def _counts(self, definition: CodeLine) -> bool:
        return definition.is_product and self._group in self._owner(definition)

    def _is_use(self, line: CodeLine) -> bool:
        if not (line.is_product and self._is_definition(line)):
            return False
        owner = self._owner(line)
        return not owner or self._group in owner or self._group in line.path

    def is_defined_in(self, path: str, snapshot: Snapshot) -> bool:
        lines = code_search.lines_of(path, snapshot.text(path), self.search_words)
        return any(map(self._counts, lines))

    def lapse(self, then: Snapshot, now: Snapshot) -> Lapse | None:
        is_elsewhere = any(map(self._owner, now.lines_with(*self.search_words)))
        return super().lapse(then, now) if is_elsewhere else None


def _without_prose(text: str) -> str:
    """A line without its messages, docstring text and paths, in which an old name lingers."""
    if re.search(_PROSE, text) and not re.search(_CODE_PUNCTUATION, text):
        return ""
    text = re.sub(r"`+\w+(?:\(\))?`+|/\w+\.\w{1,4}\b", "", text)
    if "{" in text or "$" in text:  # a name may be interpolated
        return text
    return re.sub(_STRING, lambda found: "" if " " in found[0] else found[0], text)


def mentions(passage: Passage, now: Snapshot) -> Iterator[Mention]:
    for start, written in passage.code:
        code = code_search.without_comment(written)
        if is_file_name(code) and " " not in code:
            continue
        for found in (*_IDENTIFIER.finditer(code), *_MEMBER_OWNER.finditer(code)):
            if claim := _name_claim(found, passage.is_code):
                yield Mention(start + found.start(), start + found.end(), claim)
        run = _RUNS_PROGRAM.match(code)
        if run and run["program"] not in now.derived(manifests.programs, passage.folder):
            run = None
        if run:
            yield from _commands(run, start)
        if "--" in code and set(code.partition("--")[0].split()).isdisjoint(_FOREIGN.split()):
            for found in _FLAG.finditer(code):
                flag = FlagClaim(found[1], follows_program=bool(run) and "|" not in code)
                yield Mention(start + found.start(), start + found.end(), flag)


def _commands(run: re.Match[str], start: int) -> Iterator[Mention]:
    group = ""
    for word in re.compile(r"\S+").finditer(run.string, *run.span("commands")):
        span = start + word.start(), start + word.end()
        yield Mention(*span, SubcommandClaim(run["program"], word[0]))
        if group:
            yield Mention(*span, NestedCommandClaim(run["program"], group, word[0]))
        group = word[0]


def _name_claim(found: re.Match[str], in_block: bool) -> NameClaim | None:
    name, code = found[0], found.string
    if _COMPOUND.search(name):
        is_setting = name.isupper()
        return NameClaim(name, by_keyword_only=in_block and not is_setting)
    if not in_block and (code == f"{name}()" or (code == name and name.istitle())):
        return NameClaim(name, by_keyword_only=True)
    return None
