"""How each kind of file writes its comments and strings."""

import posixpath
from typing import Literal, NamedTuple

STRING = (
    r""""(?:[^"\\\n]|\\.)*+"|(?:(?<!\w)|(?<=\b[rbfuRBFU])|(?<=\b[rbf]{2}))'(?:[^'\\\n]|\\.)*+'"""
)
_TRIPLE = r'''"""(?s:\\.|.)*?(?:"""|\Z)''' + r"""|'''(?s:\\.|.)*?(?:'''|\Z)"""
_TEMPLATE = r"`(?s:[^`\\]|\\.)*+`"
_URL = r"""(?<![a-z])[a-z]++://[^\s"'`]*+"""
_REGEX = r"(?<=[(=,:]) ?/(?![/*])(?:[^/\\\n]|\\.){1,200}+/"

_HASH = r"(?<!\S)#.*"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_SLASHES = rf"//.*|{_BLOCK}"
_MARKUP = r"<!--(?s:.*?)(?:-->|\Z)"


class Syntax(NamedTuple):
    """In `data`, quotes are optional; in `prose`, emphasis and list marks say nothing either."""

    kind: Literal["code", "data", "prose"]
    comment: str
    literal: str = STRING  # where a comment's mark is ordinary text


PYTHON = Syntax("code", "#.*", f"{_TRIPLE}|{STRING}")
JSON = Syntax("code", _SLASHES)
PROSE = Syntax("prose", "(?!)", "(?!)")
MARKDOWN = PROSE._replace(comment=_MARKUP, literal=r"`[^`\n]*+`")
_OTHER = Syntax("data", _HASH)

_BY_EXTENSION = {
    extension: syntax
    for extensions, syntax in {
        "py pyi pyx bzl bazel": PYTHON,
        "json jsonc json5 ipynb": JSON,
        "md mdx mdc markdown": MARKDOWN,
        "txt rst adoc csv tsv": PROSE,
        "toml graphql gql ex exs jl": Syntax("code", "#.*", f"{_TRIPLE}|{STRING}"),
        "rb rake gemspec pl r nix ps1": Syntax("code", _HASH),
        "js jsx mjs cjs ts tsx mts cts": Syntax(
            "code", _SLASHES, f"{STRING}|{_TEMPLATE}|{_URL}|{_REGEX}"
        ),
        "go": Syntax("code", _SLASHES, f"{STRING}|`[^`]*+`"),
        "c cc cpp cxx h hpp m mm cs java kt kts scala groovy gradle swift dart rs zig proto prisma"
        " sol mod scss less": Syntax("code", _SLASHES, f"{_TRIPLE}|{STRING}|{_URL}"),
        "php tf tfvars hcl": Syntax("code", rf"{_SLASHES}|(?!#\[){_HASH}"),
        "css": Syntax("code", _BLOCK),
        "sql": Syntax("code", f"--.*|{_BLOCK}"),
        "lua hs elm": Syntax("code", r"--\[\[(?s:.*?)(?:\]\]|\Z)|--.*"),
        "clj el lisp scm": Syntax("code", ";.*"),
        "erl tex": Syntax("code", "%.*"),
        "html htm xml svg csproj plist": Syntax("data", _MARKUP, "(?!)"),
        "vue svelte astro": Syntax("code", f"{_MARKUP}|{_SLASHES}", f"{STRING}|{_URL}"),
        "ini cfg": Syntax("data", r"(?<!\S)[#;].*"),
    }.items()
    for extension in extensions.split()
}


def syntax_of(path: str) -> Syntax:
    name = posixpath.basename(path).lower()
    if name.startswith(("requirements", "constraints", "cmakelists")) and name.endswith(".txt"):
        return _OTHER
    if name in ("readme", "license", "notice"):
        return PROSE
    return _BY_EXTENSION.get(posixpath.splitext(name)[1][1:], _OTHER)
