"""Stored text, made inert for the places where reports end up."""

import re

from memfile.display import safe


def markdown(text: str) -> str:
    """`text` as literal inline Markdown: no markup, HTML, link, mention or table break."""
    escaped = re.sub(r"[\\`*_\[\]|~#$!]", r"\\\g<0>", safe(text))
    entities = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
    escaped = escaped.translate(str.maketrans(entities))
    # GitHub links addresses and mentions after parsing; an empty comment splits them unseen.
    return re.sub(r"(@|:(?=//)|\bwww)", r"\1<!-- -->", escaped)


def markdown_table(headers: list[str], rows: list[list[str]]) -> list[str]:
    """A table of cells that are already escaped."""
    return [f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows)]


def annotation(level: str, message: list[str], **properties: str | int) -> str:
    """A GitHub Actions workflow command that annotates a line."""

    def data(text: str) -> str:
        return safe(text).replace("%", "%25")

    def value(text: str | int) -> str:
        return data(str(text)).replace(":", "%3A").replace(",", "%2C")

    listed = ",".join(f"{name}={value(text)}" for name, text in properties.items())
    return f"::{level} {listed}::{'%0A'.join(map(data, filter(None, message)))}"
