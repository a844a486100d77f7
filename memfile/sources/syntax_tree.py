"""Reading a cited file with tree-sitter.

The grammars name their nodes and fields alike, so one walk serves every language.
"""

import posixpath
import re
from bisect import bisect_right
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from memfile.sources.cited_file import Definition, Nesting, ParsedFile

# Each grammar's module, and the function in it, by extension or file name.
_GRAMMARS = {
    "py pyi bzl": ("python", "language"),
    "js jsx mjs cjs": ("javascript", "language"),
    "ts mts cts": ("typescript", "language_typescript"),
    "tsx": ("typescript", "language_tsx"),
    "go": ("go", "language"),
    "rs": ("rust", "language"),
    "java": ("java", "language"),
    "cs": ("c_sharp", "language"),
    "rb rake gemspec gemfile rakefile": ("ruby", "language"),
    "sh bash": ("bash", "language"),
    "yml yaml": ("yaml", "language"),
    "json jsonc": ("json", "language"),
    "toml": ("toml", "language"),
}
_SHEBANG = re.compile(r"#!.*[/ ](?:(?P<sh>(?:ba)?sh)|(?P<py>python)|(?P<js>node)|(?P<rb>ruby))")

# These match the types of nodes.
_DEFINITION = re.compile(
    r"(?!parameter|import|use|package).*_(definition|declaration|declarator|item|spec|signature)"
    r"|(singleton_)?method|class|module|(variable_|enum_)?assignment|assignment_expression"
    r"|enum_(variant|constant)|method_elem|type_alias|(block_mapping_|flow_)?pair"
    r"|table(_array_element)?"
)
_AROUND_DEFINITION = re.compile(
    r"decorated_definition|export_statement|declaration_command"
    r"|(lexical|variable|field|constant|local_variable)_declaration"
)
_BEFORE_DEFINITION = ("attribute_item", "decorator")
_BODY = re.compile(r".*_statement|(do_)?block|statement_(block|list)|match_arm")
_STRING = re.compile(
    r"(raw_|template_)?string|(\w+_)?string_literal|text_block|heredoc_body"
    r"|(plain|block|single_quote|double_quote)_scalar"
)
_WRAPS_A_WHOLE_VALUE = re.compile(
    r".*(statement|clause|assignment|declarator|argument|pair|arrow_function)"
)

_QUOTED = re.compile(r"""([a-zA-Z@$]{0,2})("{3}|'{3}|["'`])(.*)\2""", re.DOTALL)
_SEPARATORS = (",", ";", "\\")
_LONGEST_LABEL = 40  # tokens
_TOLERATED = 0.01  # the share of a file that may be in a syntax which its grammar does not know


def read(path: str, content: str) -> ParsedFile | None:
    """The file, or None if it has no grammar or does not follow it."""
    ending = posixpath.basename(path).lower().rpartition(".")[2]
    shebang = _SHEBANG.match(content)
    parser = _parser(ending) or (shebang and _parser(shebang.lastgroup))
    if not parser:
        return None
    data = content.encode()
    root = parser.parse(data).root_node
    if _unparsed_bytes(root) > _TOLERATED * len(data):
        return None
    reader = _TreeReader(ParsedFile(content), data)
    try:
        reader.visit(root, (), "")
    except RecursionError:
        return None
    reader.file.is_parsed = True
    return reader.file


def _unparsed_bytes(root: Node) -> int:
    total, faulty = 0, [root]
    while faulty:
        node = faulty.pop()
        if node.is_error:
            total += node.end_byte - node.start_byte
        else:
            faulty += [child for child in node.children if child.has_error]
    return total


@cache
def _parser(ending: str | None) -> Parser | None:
    for endings, (language, function) in _GRAMMARS.items():
        if ending in endings.split():
            module = import_module(f"tree_sitter_{language}")
            return Parser(Language(getattr(module, function)()))
    return None


@cache
def _is(pattern: re.Pattern[str], node_type: str) -> bool:
    return bool(pattern.fullmatch(node_type))


class _TreeReader:
    def __init__(self, file: ParsedFile, data: bytes) -> None:
        self.file = file
        self._data = data
        self._line_starts = [found.end() for found in re.finditer(b"(?m)^", data)]

    def visit(self, node: Node, scope: Nesting, owner: str, start: int | None = None) -> None:
        """Add a node's tokens. `owner` is the definition around it, as `Invoice.total.`.

        `start` is where a decorator or a keyword began the definition that `node` may be.
        """
        kind = node.type
        if start is None:
            start = len(self.file.tokens)
        if "comment" in kind or (kind == "expression_statement" and _is_docstring(node)):
            return
        if _is(_STRING, kind) and node.is_named:
            self._add_string(node, scope)
        elif not node.child_count:
            self._add_leaf(node, scope)
        elif name := _name_of(node):
            names = self._names(node, name)
            self._visit_children(node, scope, f"{owner}{names[0]}.", (name, names[0]))
            span = range(start, len(self.file.tokens))
            owner = owner.removesuffix("__init__.")
            for one in names:
                self.file.definitions.append(Definition(owner + one, span))
        elif _is(_AROUND_DEFINITION, kind):
            for child in node.children:
                self.visit(child, scope, owner, start)
        else:
            self._visit_children(node, scope, owner, None)

    def _visit_children(
        self, node: Node, scope: Nesting, owner: str, name: tuple[Node, str] | None
    ) -> None:
        """A scope opens after a definition's name, or at the body of a condition or a loop."""
        tokens = self.file.tokens
        first, lead = len(tokens), None
        in_header, previous = name is None, ""
        done = node.start_byte
        has_idle_brackets = _has_idle_brackets(node)
        for index, child in enumerate(node.children):
            if self._data[done : child.start_byte].strip():  # text that the grammar hides
                self._add_words(done, child.start_byte, scope)
            if in_header and _starts_body(node, index, child, previous):
                in_header = False
                if label := " ".join(tokens[first : first + _LONGEST_LABEL]).strip("{[(: "):
                    scope = (*scope, label)
            previous, done = child.type, child.end_byte
            if has_idle_brackets and previous in ("(", ")"):
                continue
            start = len(tokens) if lead is None else lead
            self.visit(child, scope, owner, start)
            if name and child == name[0]:
                scope = (*scope, name[1])
            is_lead = previous in _BEFORE_DEFINITION or "comment" in previous
            lead = start if is_lead else None
        if done < node.end_byte:
            self._add_words(done, node.end_byte, scope)

    def _names(self, node: Node, target: Node) -> list[str]:
        """The names that a definition gives, of which `a, b = pair` has two."""
        text = re.sub(r"<.*|[\"':]+$|^[\"':@]+|^(self|this)\.", "", self._text(target))
        text = text.replace('"', "").replace("::", ".")
        if receiver := node.child_by_field_name("receiver"):  # Go's `func (s *Server) Run`
            types = re.findall(r"\w+", self._text(receiver).partition("[")[0])
            return [".".join([*types[-1:], text])]
        return [name.strip("() ") for name in text.split(",")]

    def _text(self, node: Node) -> str:
        return self._data[node.start_byte : node.end_byte].decode()

    def _add_leaf(self, node: Node, scope: Nesting) -> None:
        text = self._text(node)
        if len(text.split()) != 1 or text[0].isspace():  # as the text between JSX tags
            self._add_words(node.start_byte, node.end_byte, scope)
        elif text not in _SEPARATORS:
            token = text.lower() if text.startswith("0x") else text.rstrip()
            self.file.add([token], node.start_point.row + 1, scope)

    def _add_words(self, start: int, stop: int, scope: Nesting) -> None:
        first = bisect_right(self._line_starts, start)
        for number, line in enumerate(self._data[start:stop].decode().split("\n"), first):
            self.file.add([word for word in line.split() if word not in _SEPARATORS], number, scope)

    def _add_string(self, node: Node, scope: Nesting) -> None:
        """A string is one token for each of its lines, in double quotes however it was written."""
        text, prefix = self._text(node), ""
        if quoted := _QUOTED.fullmatch(text):
            prefix, text = quoted[1].lower(), re.sub(r"\\([\"'])", r"\1", quoted[3])
        lines = text.split("\n")
        if len(lines) == 1:
            self.file.add([f'{prefix}"{text}"'], node.start_point.row + 1, scope)
            return
        margin = min((len(line) - len(line.lstrip()) for line in lines[1:] if line), default=0)
        lines[1:] = [line[margin:] for line in lines[1:]]
        for number, line in enumerate(lines, node.start_point.row + 1):
            if line.strip():
                self.file.add([f'{prefix}"{line.rstrip()}"'], number, scope)


def _name_of(node: Node) -> Node | None:
    """The child that names a definition; None if `node` is no definition."""
    if not _is(_DEFINITION, node.type):
        return None
    for field in ("name", "key", "left", "property"):
        if found := node.child_by_field_name(field):
            return found
    if node.type == "impl_item":
        return node.child_by_field_name("type")
    if node.type.startswith(("pair", "table")):  # TOML has no fields
        return node.named_child(0)
    return None


def _starts_body(parent: Node, index: int, node: Node, previous: str) -> bool:
    field = parent.field_name_for_child(index)
    if field in ("condition", "initializer"):
        return False
    return field in ("body", "consequence") or previous in ("then", "else") or _is(_BODY, node.type)


def _is_docstring(node: Node) -> bool:
    """Whether a statement is nothing but a triple-quoted string."""
    if node.child_count != 1:
        return False
    [string] = node.children
    return string.type == "string" and (string.text or b"").endswith((b'"""', b"'''"))


def _has_idle_brackets(node: Node) -> bool:
    """Whether `node` has the parentheses that formatters add to break a long line."""
    if node.type == "parenthesized_expression" and node.parent:
        return _is(_WRAPS_A_WHOLE_VALUE, node.parent.type)
    return node.type == "import_from_statement"
