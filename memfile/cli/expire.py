"""`memfile expire` and `memfile restore`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from memfile.cli import options, prompt
from memfile.cli.common import conclude, open_scope, open_session
from memfile.edit.add import Request
from memfile.edit.expire import (
    EDITS,
    Due,
    Expiry,
    carry_out,
    confirm_or_replace,
    find_due,
    renewing_unchanged,
    unchanged,
)
from memfile.edit.gate import Session
from memfile.edit.restore import restorable, restore_entry
from memfile.edit.suspect_lines import SuspectLine
from memfile.errors import MemfileError
from memfile.git.commits import check_ready
from memfile.lint.checked_file import LintRun
from memfile.project import Project, agent_files, unchecked
from memfile.project.file_names import is_within
from memfile.report import expiry as report
from memfile.report.history import RestorableView
from memfile.report.terminal import emit, tell, warn
from memfile.sources import State


def expire(
    check: Annotated[
        bool, Option("--check", help="Change nothing; exit 1 if anything is overdue.")
    ] = False,
    interactive: Annotated[
        bool, Option("--interactive", "-i", help="Ask of each: is it still true?")
    ] = False,
    renew_unchanged: Annotated[
        bool,
        Option(
            "--renew-unchanged", help="Move the review date of a fact whose source is unchanged."
        ),
    ] = False,
    within: Annotated[
        int | None,
        Option(
            min=0, metavar="DAYS", help="Also renew or ask about facts that fall due this soon."
        ),
    ] = None,
    commit: Annotated[bool, Option("--commit", help="Commit these edits, and no others.")] = False,
    output: Annotated[
        Literal["text", "json", "markdown"], Option("--format", help="How to print the result.")
    ] = "text",
    file: options.OnlyFile = None,
    dry_run: options.DryRun = False,
) -> None:
    """Remove overdue facts, old proposals and idle run notes; list stale instructions.

    Example: memfile expire --dry-run
    """
    session = open_session(file, dry_run or check)
    project = session.project
    if interactive:
        prompt.require_terminal("`expire --interactive`")
    if commit and not session.dry_run:
        check_ready(project.require_repo("`expire --commit`"))
    names = _files(project, file)
    found = find_due(project, names, within)
    if not file:
        found = found._replace(unchecked=[*found.unchecked, *unchecked.remarks(project)])
    if renew_unchanged:
        found = renewing_unchanged(project, found, within)
    if interactive:
        found = _ask_about(session, found, within)
    result = carry_out(session, found, commit)
    emit(report.ExpiryView(result, session.dry_run), output)
    if commit and result.having(*EDITS) and not (result.commit or session.dry_run):
        tell("No commit was made: HEAD has none of these entries.")
    raise Exit(int(check and any(item.is_overdue for item in result.due)))


def _files(project: Project, path: Path | None) -> list[str]:
    if not path:
        return agent_files.require_any(project)
    name = project.name_of(path)
    if not path.is_dir():
        return [name]
    if found := [file for file in agent_files.require_any(project) if is_within(file, name)]:
        return found
    raise MemfileError(f"There is no memory or instruction file in {path}.")


def restore(
    entry: options.OptionalEntryId = None,
    owner: options.Owner = None,
    file: options.File = None,
    dry_run: options.DryRun = False,
    output: options.Format = "text",
) -> None:
    """Bring back a removed line or closed run notes. With no ID, list what can come back.

    Example: memfile restore "refund window"
    """
    session = open_session(file, dry_run)
    scope = open_scope(session, file, owner, optional=True)
    if entry is not None:
        conclude(session, restore_entry(session, scope, entry), output)
    copies = restorable(scope)
    if not (copies or scope.files() or agent_files.checked(session.project)):
        raise session.project.no_memory()
    emit(RestorableView(copies), output)


class _QuitError(Exception):
    """The person has had enough. What was decided so far stands."""


def _ask_about(session: Session, expiry: Expiry, within: int | None) -> Expiry:
    """`expiry` with the person's decisions. Whatever was not asked about is kept."""
    overdue = [item._replace(action="kept") for item in expiry.having("removed", "kept")]
    items = sorted([*overdue, *expiry.facts_within(within)], key=Due.urgency)
    questions = _Questions(session)
    together = unchanged(questions.run, items)
    if len(together) == 1:
        together = []
    try:
        questions.one_by_one([item for item in items if item not in together])
        if together:
            questions.all_at_once(together)
        if not session.agent:  # instructions go only at a person's word
            questions.lines(list(expiry.suspects))
    except _QuitError:
        pass
    return expiry.acting_on([*overdue, *questions.decided])


class _Questions:
    def __init__(self, session: Session) -> None:
        self._trial = session._replace(dry_run=True)
        self.run = LintRun(session.project)
        self.decided: list[Due] = []

    def one_by_one(self, items: list[Due]) -> None:
        for at, item in enumerate(items, start=1):
            position = f"{at}/{len(items)}"
            if item.kind == "fact":
                self.decided.append(self._fact(item, position))
                continue
            report.show_due(item, position, self.run.drift)
            if _choose("", "remove", "skip") == "remove":
                self.decided.append(item._replace(action="removed"))

    def all_at_once(self, facts: list[Due]) -> None:
        report.show_unchanged(facts)
        answer = _choose(f"Confirm all {len(facts)}?", "confirm", "one by one", "skip")
        if answer == "confirm":
            self.decided += [item._replace(action="confirmed") for item in facts]
        elif answer == "one by one":
            self.one_by_one(facts)

    def lines(self, suspects: list[SuspectLine]) -> None:
        for at, line in enumerate(suspects, start=1):
            report.show_suspect(line, f"{at}/{len(suspects)}")
            if _choose("Still true?", "keep", "remove") == "remove":
                self.decided.append(Due(line.document, line.entry, 0, False, "removed"))

    def _fact(self, item: Due, position: str) -> Due:
        trial = confirm_or_replace(self._trial, item)
        choices, objection = ["confirm"], ""
        if not trial.ok:
            choices, objection = [], trial.message
        report.show_due(item, position, self.run.drift, objection)
        while True:
            answer = _choose("Still true?", *choices, "edit", "remove", "skip")
            if answer == "skip":
                return item
            if answer == "remove":
                return item._replace(action="removed")
            if answer == "confirm" and self._is_meant(item):
                return item._replace(action="confirmed")
            if answer == "edit" and (replaced := self._replaced(item)):
                return replaced

    def _is_meant(self, item: Due) -> bool:
        drift = self.run.drift
        is_contradicted = item.evidence is State.CHANGED or drift.doubt(item.document, item.entry)
        if not is_contradicted:
            return True
        return _choose("The code says otherwise. Confirm it anyway?", "yes", "no") == "yes"

    def _replaced(self, item: Due) -> Due | None:
        text = prompt.ask("What is true now?")
        if not text:
            return None
        evidence = self.run.drift.check(item.document, item.entry)
        usual = evidence.source_to_confirm or item.entry.get("source")
        source = prompt.ask(f"Source [{usual}]:") or usual
        request = Request(text, source, replace=item.entry.id)
        replaced = item._replace(action="replaced", replacement=request)
        answer = confirm_or_replace(self._trial, replaced)
        if answer.outcome not in ("replaced", "refreshed"):
            warn(answer.message if not answer.ok else "A fact cannot rest on outside content.")
            return None
        for remark in answer.details:
            warn(remark)
        return replaced


def _choose(question: str, *choices: str) -> str:
    answer = prompt.choose(question, *choices)
    if answer == prompt.QUIT:
        raise _QuitError
    return answer
