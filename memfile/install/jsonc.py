"""Adding to and removing from JSON text, with every other character left as it is.

Comments and trailing commas are accepted, as some agents' settings allow them.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from memfile.errors import MemfileError

Address = Sequence[str | int]

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_TRAILING_COMMA = r",(?=\s*+[\]}])"


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def load(text: str, name: str) -> dict[str, Any]:
    """The object in `text`, which may be blank."""
    plain = _blank(_without_comments(text), _TRAILING_COMMA)
    try:
        content = json.loads(plain) if text.strip() else {}
    except json.JSONDecodeError as error:
        problem = error.msg.removesuffix(" at").lower()
        raise MemfileError(f"{name} is not valid JSON on line {error.lineno}: {problem}.") from None
    except (RecursionError, ValueError):
        raise MemfileError(f"{name} holds a value that is too deep or too long to read.") from None
    if not isinstance(content, dict):
        raise MemfileError(f"{name} does not hold a JSON object.")
    return content


def list_at(text: str, address: tuple[str, str], name: str) -> list[Any]:
    """The array under two keys; empty if one of them is missing."""
    table = load(text, name).get(address[0], {})
    if isinstance(table, dict) and isinstance(found := table.get(address[1], []), list):
        return found
    raise MemfileError(f"In {name}, `{'.'.join(address)}` must be a list.")


def append(text: str, address: Address, value: Any) -> str:
    """`text` with `value` in the object or array that the start of `address` leads to.

    The address ends with a new key, or with -1 for an array. Missing containers are made.
    """
    plain = _without_comments(text)
    opening, members, closing, (key, *missing) = _container(plain, address)
    for step in reversed(missing):
        value = [value] if step == -1 else {step: value}
    label = ""
    if key != -1:
        label = f"{json.dumps(key)}: "
    first_indent = re.search(r'\n([ \t]+)"', plain)
    at = len(text[:closing].rstrip())  # past any comment on the last member
    is_in_one_line_file = opening > plain.index("{") and not first_indent
    if "\n" not in text[opening:closing] and (members or is_in_one_line_file):
        item = label + json.dumps(value)
        if members:
            item = f" {item}"
    else:
        unit = first_indent[1] if first_indent else "  "
        outer = re.findall(r"(?m)^[ \t]*", text[:opening])[-1]
        item = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", f"\n{outer}{unit}")
        if not members and "\n" not in text[at:closing]:
            item += f"\n{outer}"

    if not members:
        return text[:at] + item + text[at:]
    last = max(member.end for member in members.values())
    if "," in plain[last:closing]:
        return f"{text[:at]}{item},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{item}{text[at:]}"


def delete(text: str, address: Address) -> str:
    """`text` without the member at `address`, nor the containers that held nothing else."""
    plain = _without_comments(text)
    opening, members, closing, _ = _container(plain, address)
    member = members[address[-1]]
    is_alone = len(members) == 1 and not plain[opening + 1 : member.start].strip()  # no duplicate
    has_comment = plain[opening:closing] != text[opening:closing]
    if is_alone and len(address) > 1 and not has_comment:
        return delete(text, address[:-1])

    start = len(text[: member.start].rstrip())
    follows_comment = plain[start - 1] != text[start - 1]
    if follows_comment and not re.match(r",?[ \t\r]*\n", text[member.end :]):
        start = member.start  # the line break has to stay, or the comment would run on
    comma_after = len(plain) - len(plain[member.end :].lstrip())
    if comma_after < closing:
        return text[:start] + text[member.end : comma_after] + text[comma_after + 1 :]
    if is_alone:
        return text[:start] + text[member.end :]
    comma_before = plain.rindex(",", 0, member.start)
    return text[:comma_before] + text[comma_before + 1 : start] + text[member.end :]


def _without_comments(text: str) -> str:
    return _blank(text, _COMMENT)


def _blank(text: str, pattern: str) -> str:
    """`text` at the same offsets, with spaces for what matches outside strings."""
    return re.sub(
        f"({_STRING})|{pattern}", lambda match: match[1] or re.sub(r"\S", " ", match[0]), text
    )


def _container(plain: str, address: Address) -> tuple[int, dict[Any, _Member], int, Address]:
    """The deepest container on the way to `address`, and the rest of the way.

    It comes as the offset of its opening bracket, its members, and the offset of the closing one.
    """
    decode = json.JSONDecoder().raw_decode
    plain = _blank(plain, _TRAILING_COMMA)
    opening = plain.index("{")
    while True:
        members: dict[Any, _Member] = {}
        at = _skip(plain, opening + 1)
        while plain[at] not in "]}":
            key, after_key = decode(plain, at) if plain[opening] == "{" else (len(members), at)
            value = _skip(plain, after_key)
            members[key] = _Member(at, value, decode(plain, value)[1])
            at = _skip(plain, members[key].end)
        step, *rest = address
        if not rest or step not in members:
            return opening, members, at, address
        opening, address = members[step].value, rest


def _skip(plain: str, at: int) -> int:
    while plain[at] in ",: \t\r\n":
        at += 1
    return at
