"""Whether what is meant to reach the agent does, and only that."""

import itertools
import posixpath
import re
import shlex
from collections.abc import Iterator
from urllib.parse import unquote

from memfile.display import first_of
from memfile.document import Document, Kind, Spot
from memfile.document.links import POINTER
from memfile.hosts.table import HOSTS
from memfile.lint import failed_imports, front_matter, missed_by_hosts
from memfile.lint.checked_file import CheckedFile
from memfile.lint.missed_by_hosts import Fault
from memfile.lint.rule import Problem, rule
from memfile.project import (
    Project,
    agent_files,
    globs,
    host_memory,
    host_settings,
    imports,
    rule_files,
)
from memfile.project.chain import Chain, chain_for, hosts_in_use
from memfile.project.imports import Target
from memfile.project.project import per_project
from memfile.system import disk

_NAMED = 5


@rule(
    "warning",
    bad="@docs/relase.md",
    good="@docs/release.md",
    free_form="warning",
    for_data=True,
)
def not_loaded(file: CheckedFile) -> Iterator[Problem]:
    """Something that is meant to load will not.

    The agent works without it, and nothing says so. This finds a file that is misnamed or that
    another shadows; front matter that makes a rule, a skill or a subagent load always or never; a
    missing file in a host's settings; an import or a skill that one of the project's hosts cannot
    use; an import that does not resolve, lies too deep or leads in a circle; a link that was
    checked out as a plain file; and a line of a host's memory index with no topic file, or the
    reverse. It speaks only of hosts that the project shows signs of using.
    """
    if not file.is_free_form or file.focus is not None:
        return
    if file.is_data:
        yield from _missing_in_settings(file)
        return
    yield from _link_stub(file)
    if fault := _fault_of(file.project, file.document):
        yield from _once_for_its_cause(file, fault)
    else:
        yield from _unmatched_globs(file)
        yield from _unfollowed_imports(file)
    yield from failed_imports.problems_in(file)
    yield from _left_out_of_git(file)
    if host_memory.is_index(file.project, file.document):
        yield from _index_out_of_step(file)


@per_project
def _fault_of(project: Project, document: Document) -> Fault | None:
    """The first alone, since the others mostly follow from it."""
    if agent_files.skips_rules(project, document.name, "Loading"):
        return None
    faults = missed_by_hosts.faults(project, document.name)
    return next(itertools.chain(faults, front_matter.faults(document)), None)


def _once_for_its_cause(file: CheckedFile, fault: Fault) -> Iterator[Problem]:
    """The first of the files that are being checked has the finding, and names the others."""
    document, alike = file.document, []
    for other in file.run.batch if file in file.run.batch else [file]:
        theirs = _fault_of(file.project, other.document)
        if theirs and theirs.likeness == fault.likeness:
            alike.append(other.document.name)
    first, *others = alike
    if first != document.name:
        return
    match = fault.key and re.search(rf"(?m)^{re.escape(fault.key)}\b", document.text)
    spot = document.spot(*match.span()) if match else document.whole_line(1)
    details = (f"the same goes for {first_of(others, _NAMED)}",) if others else ()
    yield Problem(spot, fault.message, fault.hint, details=details, minor=fault.is_minor)


def _left_out_of_git(file: CheckedFile) -> Iterator[Problem]:
    """A pointer that is being committed without its file, which no other clone would have."""
    project, document = file.project, file.document
    for entry in document.statements:
        if not (project.repo and (link := re.search(POINTER, entry.text))):
            continue
        name, target = imports.resolve(project.tree, document.name, unquote(link[1]))
        is_only_here = target is Target.MISSING and (project.root / name).is_file()
        if is_only_here and not project.repo.is_ignored(name):
            hint = f"Run `git add {shlex.quote(name)}`."
            yield Problem(entry.spot(*link.span(1)), f"{name} is not in git.", hint)


def _unfollowed_imports(file: CheckedFile) -> Iterator[Problem]:
    """In a sentence, `@path` still tells the agent where to look."""
    project, document = file.project, file.document
    for found in imports.find(project.tree, document.name, document.text):
        if not found.is_alone or found.target is not Target.TEXT or found.html:
            continue
        if lacking := list(missed_by_hosts.hosts_without(project, document.name, found.name)):
            yield Problem(
                document.spot(found.start, found.end),
                f"`@` imports nothing in {first_of(lacking, _NAMED)}: {found.name} is not loaded.",
                f'Put the text of each import here, or write "Read @{found.written} first."',
            )
            return


def _missing_in_settings(file: CheckedFile) -> Iterator[Problem]:
    document = file.document
    for host in HOSTS.values():
        for setting, path in host_settings.missing_files(file.project.tree, host):
            if setting.file == document.name and not failed_imports.may_be_elsewhere(
                file, globs.cleaned(path)
            ):
                start = document.text.find(path, document.text.find(setting.key))
                yield Problem(
                    document.spot(start, start + len(path)),
                    f"{host.title} is set to load {path}, and there is no such file.",
                    f"Correct the path, or take it out of `{setting.key}`.",
                )


def _link_stub(file: CheckedFile) -> Iterator[Problem]:
    document = file.document
    if target := imports.stub_target(file.project, document.name):
        message = f"This is a link to {target} as a plain file: the agent gets only that path."
        hint = disk.LINK_REMEDY
        if not imports.is_stub_of_a_link(file.project, document.name):
            hint = "It was committed that way. Make it a link again, or an import with `@`."
        yield Problem(document.whole_line(1), message, hint)


def _unmatched_globs(file: CheckedFile) -> Iterator[Problem]:
    document = file.document
    folder = rule_files.folder_of(document.name)
    if not folder or not file.project.repo:
        return
    is_always, patterns = rule_files.trigger_of(folder, document.text)
    if is_always or not patterns:
        return
    examples = rule_files.unmatched(patterns, file.project.tree)
    if not examples or any(failed_imports.may_be_elsewhere(file, name) for name in examples):
        return
    start = document.text.find(patterns[0])
    yield Problem(
        document.spot(start, start + len(patterns[0])),
        f"No file matches `{folder.globs_key}`, so no file brings this rule in.",
        "Correct the globs, or delete the rule.",
        # A rule for a language that the project lacks costs nothing while it waits.
        minor=not any("/" in name for name in examples),
    )


def _index_out_of_step(file: CheckedFile) -> Iterator[Problem]:
    document = file.document
    for spot, path in host_memory.dead_links(file.project, document):
        message = f"The index lists {path}, and there is no such file."
        yield Problem(spot, message, "Correct or delete the line.")
    if unlisted := host_memory.unlisted_topics(file.project, document):
        yield Problem(
            document.whole_line(1),
            f"The index does not list {first_of(unlisted, _NAMED)}.",
            "The agent finds a topic only through the index. Add a line, or delete the file.",
        )


@rule(
    "warning",
    bad="@MEMORY.md   (in CLAUDE.md)",
    good="(no import: after `memfile install claude`, the hook gives the agent the memory)",
    free_form="warning",
)
def loaded_raw(file: CheckedFile) -> Iterator[Problem]:
    """An instruction file imports the memory file, for a host that has hooks.

    The agent then gets the file as it is, with its proposals, its unapproved rules and its
    overdue and unsafe lines, all of which the hook would withhold.
    """
    if file.is_store or file.focus is not None:
        return
    if file.is_free_form:
        yield from _imports_of_memory(file)
    elif file.document.kind is Kind.MEMORY:
        # The importer has the finding where it is checked too.
        for chain, importer in _raw_importers(file, file.document.name):
            if importer not in file.run.names:
                yield _raw(file.document.whole_line(1), chain, importer, file.document.name)


def _imports_of_memory(file: CheckedFile) -> Iterator[Problem]:
    project, document = file.project, file.document
    for name, spot in imports.places_in(project.tree, document).items():
        if project.is_loaded(name):
            for chain, importer in _raw_importers(file, name):
                if importer == document.name and project.is_memory(name):
                    yield _raw(spot, chain, importer, name)


def _raw_importers(file: CheckedFile, name: str) -> Iterator[tuple[Chain, str]]:
    """Each file that makes a host with hooks load the memory file `name`, with one such host."""
    project, folder = file.project, posixpath.dirname(name)
    if project.is_outside(name):
        return
    told = {name}
    hosts = [host for host in hosts_in_use(project, folder) if host.hooks]
    for host in sorted(hosts, key=lambda host: not host_settings.runs_hook(project.tree, host)):
        chain = chain_for(project, host, folder)
        has_no_other_way = bool(folder and host.hooks and not host.hooks.runs_in_subfolders)
        for importer in chain.loaders_of(name):
            if importer not in told and not has_no_other_way:
                told.add(importer)
                yield chain, importer


def _raw(spot: Spot, chain: Chain, importer: str, memory: str) -> Problem:
    message = (
        f"{importer} makes {chain.host.title} load {memory} as it is, with any proposal, "
        "unapproved rule or overdue fact."
    )
    if chain.has_hook:
        return Problem(spot, message, "Delete the import or the link; the hook gives the memory.")
    command = f"memfile install {chain.host.name}"
    return Problem(spot, message, f"Delete the import or the link, and run `{command}`.")
