"""`install agents-md`: a short block that tells any agent how to read and write memory."""

from memfile.document import Kind, parse
from memfile.errors import MemfileError
from memfile.hosts import table
from memfile.install import marked
from memfile.install.plan import Plan
from memfile.project import DEFAULT_NAME
from memfile.system import template

FILE = "AGENTS.md"

# Some agents read one of these only as long as there is no AGENTS.md.
_FALLBACKS = {host.files[0]: host for host in (table.CLAUDE, table.GEMINI)}


def install(plan: Plan) -> None:
    project = plan.project
    names = [name for name in project.memory_files() if project.is_loaded(name)]
    memory = min(names, key=lambda name: name.count("/"), default=DEFAULT_NAME)
    others = [name for name in _FALLBACKS if project.tree.read(name) is not None]
    others = [name for name in others if project.tree.follow(name) != project.tree.follow(FILE)]

    def with_block(text: str) -> str:
        document = parse(text, FILE)
        if document.kind is not Kind.FREE_FORM:
            raise MemfileError(f"{FILE} is itself a memory file, which agents load as it is.")
        if not all(block.closed for block in document.blocks):
            raise MemfileError(f"{FILE} has an unclosed code fence or comment; close it first.")
        body = template.render("install/agents-block.md", memory=memory)
        if others and not marked.drop(text, FILE).strip():
            body += f"\nThe project's instructions are in {' and '.join(others)}; read them too.\n"
        return marked.put(text, FILE, body, marked.HTML)

    plan.edit(FILE, with_block)
    if (project.root / "AGENTS.override.md").exists():
        plan.notes.append(f"Codex reads AGENTS.override.md here, and not {FILE}.")
    for name in others:
        if FILE.encode() not in (project.tree.read(name) or b""):
            host = _FALLBACKS[name].name
            plan.notes.append(f"{name} is read in place of {FILE}; run `memfile install {host}`.")


def remove(plan: Plan) -> None:
    plan.edit(FILE, lambda text: marked.drop(text, FILE))


def is_installed(plan: Plan) -> bool:
    return marked.has_block(plan.read(FILE))
