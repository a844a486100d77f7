"""Telling an agent, once for each file, that its edit left a file longer than a host loads."""

from dataclasses import dataclass, field
from pathlib import Path

from memfile.display import safe
from memfile.integrations.hooks.payload import Request
from memfile.integrations.hooks.state import AgentState, session_project
from memfile.lint import engine
from memfile.lint.checked_file import CheckedFile, LintRun

_STATE = "limits"


@dataclass
class _ToldOfLimits:
    names: list[str] = field(default_factory=list)


def for_edits(request: Request, paths: list[str]) -> str:
    project = session_project(request)
    run = LintRun(project)
    notices = {}
    for name in (project.name_of(Path(path)) for path in paths):
        if document := project.document(name):
            for finding in engine.check(
                CheckedFile(run, document), [engine.RULES["over-host-limit"]]
            ):
                notices[name] = safe(
                    f"memfile: {name}:{finding.line}: {finding.message} {finding.hint}"
                )
    if not notices:
        return ""
    state = AgentState(project, request)
    with state.locked():
        told = state.load(_ToldOfLimits, _STATE) or _ToldOfLimits()
        new = [name for name in notices if name not in told.names]
        state.save(_ToldOfLimits([*told.names, *new]), _STATE)
    return "\n".join(notices[name] for name in new)
