"""Each entry's versions."""

from typing import Any, NamedTuple

from memfile.display import shorten
from memfile.report.output import fields_of
from memfile.report.terminal import say
from memfile.review.history import Version


class HistoryView(NamedTuple):
    entries: list[list[Version]]

    def as_json(self) -> dict[str, Any]:
        entries = [{"versions": list(map(_version_json, versions))} for versions in self.entries]
        return {"entries": entries}

    def print_text(self) -> None:
        for versions in self.entries:
            for version in versions:
                _print_version(version)
            say()


def _version_json(version: Version) -> dict[str, Any]:
    return {
        **fields_of(version, "id", "path", "text", "since", "commit", "author", "agent"),
        **fields_of(version, "approved_by", "until", "left"),
        "section": version.entry.section,
        "heading": version.entry.heading,
        "fields": version.entry.values,
    }


def _print_version(version: Version) -> None:
    style = "dim" if version.left else "bold"
    say(
        f"{version.since or '?':<12}",
        (version.id, "cyan"),
        (f"  {shorten(version.text, 400)}", style),
        indent=22,
    )
    end = ("current", "green")
    if version.left:
        end = (f"{version.left} {version.until or '(not committed)'}", "yellow")
    say(" " * 22, (f"{'; '.join(_provenance(version))}; ", "dim"), end)


def _provenance(version: Version) -> list[str]:
    parts = [version.entry.section or " > ".join([version.path, *version.entry.heading])]
    if source := version.entry.get("source"):
        parts.append(f"source {source}")
    who = f"{version.author} in {version.commit[:7]}" if version.commit else "not committed"
    parts.append(f"{version.agent} (agent), as {who}" if version.agent else who)
    if version.approved_by:
        parts.append(f"approved by {version.approved_by}")
    return parts
