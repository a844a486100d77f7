"""Lint results as SARIF 2.1.0, with the fields that GitHub code scanning requires."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memfile import __version__
from memfile.display import safe
from memfile.lint.engine import RULES
from memfile.lint.finding import Finding
from memfile.lint.rule import Rule
from memfile.lint.run import LintReport

_MAX_DESCRIPTION = 1024
_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def as_sarif(report: LintReport) -> dict[str, Any]:
    seen: Counter[str] = Counter()
    notes = [
        {"level": "note", "message": _message(f"{skipped.rule} was skipped: {skipped.reason}")}
        for skipped in report.skipped
    ]
    driver = {"name": "memfile", "version": __version__, "rules": list(map(_rule, RULES.values()))}
    invocation = {"executionSuccessful": not report.unreadable, "toolExecutionNotifications": notes}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [invocation],
        "results": [_result(finding, seen) for finding in report.findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary} {rule.why}"[:_MAX_DESCRIPTION]},
        "help": {"text": f"{rule.why}\n\nBad:\n{rule.bad}\n\nGood:\n{rule.good}"},
        "defaultConfiguration": _configuration(rule),
    }


def _configuration(rule: Rule) -> dict[str, Any]:
    if rule.severity == "off":
        return {"enabled": False, "level": "warning"}
    return {"level": rule.severity}


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` in a message as a link, unless the brackets are escaped."""
    return {"text": safe(text).replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")}


def _uri(name: str) -> str:
    """A path from the repository's root, or a `file:` URI for a file outside it."""
    return Path(name).as_uri() if Path(name).is_absolute() else quote(name, errors="replace")


def _result(finding: Finding, seen: Counter[str]) -> dict[str, Any]:
    subject = f"{finding.rule} {finding.path} {finding.entry or finding.excerpt}"
    digest = hashlib.sha256(subject.encode(errors="replace")).hexdigest()[:16]
    seen[digest] += 1
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.line,
        "endColumn": finding.end_column,
    }
    place = {"artifactLocation": {"uri": _uri(finding.path)}, "region": region}
    return {
        "ruleId": finding.rule,
        "level": "note" if finding.preexisting else finding.severity,
        "message": _message(" ".join([finding.message, *finding.details, finding.hint])),
        "locations": [{"physicalLocation": place}],
        # `primaryLocationLineHash` is left to upload-sarif, which warns about any but its own.
        "partialFingerprints": {"memfileFinding/v1": f"{digest}:{seen[digest]}"},
    }
