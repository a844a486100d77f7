"""A backend for Anthropic's memory tool, with memfile's checks on every write."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from memfile.display import mask
from memfile.edit import locked_write
from memfile.errors import MemfileError, RefusedError
from memfile.integrations import extras
from memfile.integrations.memory_folder import Folder
from memfile.system.disk import Encoding

with extras.needed("anthropic"):
    from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool
    from anthropic.types.beta import BetaCacheControlEphemeralParam
    from anthropic.types.beta import BetaMemoryTool20250818Command as Command
    from anthropic.types.beta import BetaMemoryTool20250818CreateCommand as Create
    from anthropic.types.beta import BetaMemoryTool20250818DeleteCommand as Delete
    from anthropic.types.beta import BetaMemoryTool20250818InsertCommand as Insert
    from anthropic.types.beta import BetaMemoryTool20250818RenameCommand as Rename
    from anthropic.types.beta import BetaMemoryTool20250818StrReplaceCommand as StrReplace
    from anthropic.types.beta import BetaMemoryTool20250818ViewCommand as View
    from pydantic import ValidationError

_COMMANDS: dict[str, type[Command]] = {
    "view": View,
    "create": Create,
    "str_replace": StrReplace,
    "insert": Insert,
    "delete": Delete,
    "rename": Rename,
}
_VIEW_CHARS = 16_000  # where the model expects a view to be cut
_SNIPPET_MARGIN = 2


class MemoryTool(BetaAbstractMemoryTool):
    """Keeps the model's `/memories` in the folder `root`. Give each owner a root of their own.

    No file may grow past `max_bytes`. Threads and processes may share a root.
    """

    def __init__(
        self,
        root: str | os.PathLike[str],
        *,
        max_bytes: int = 100_000,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        if max_bytes < 1:
            raise MemfileError(f"max_bytes must be at least 1, not {max_bytes}.")
        self.root = Path(root).expanduser().resolve()
        self.max_bytes = max_bytes
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def expire(self, days: int, *, dry_run: bool = False) -> list[str]:
        """Move the files unread for `days` to `.memfile/local/expired`, and return their names.

        A file in the memory format, the only kind that has RULES, never expires.
        """
        if days < 1:
            raise MemfileError(f"days must be at least 1, not {days}.")
        folder = Folder(self.root, self.max_bytes)
        with locked_write.locked(folder.project):
            return folder.expire(days, dry_run)

    def call(self, input: object) -> BetaFunctionToolResultType:
        """Check the model's input, which the base class takes on trust, and carry it out."""
        given = input if isinstance(input, dict) else {}
        shape = _COMMANDS.get(str(given.get("command")))
        if shape is None:
            raise ToolError(f"`command` must be one of: {', '.join(_COMMANDS)}.")
        if shape is StrReplace and given.get("new_str") is None:
            given = {**given, "new_str": ""}
        try:
            command = shape.model_validate(given)
        except ValidationError as error:
            raise ToolError(extras.faults_in(error)) from None
        return self.execute(command)

    def view(self, command: View) -> str:
        with self._opened() as folder:
            path = folder.existing(command.path)
            if path.is_dir():
                return _listing(folder, path)
            text = folder.text(path)
            rows = _numbered(text.lines, *_line_range(command.view_range, len(text.lines)))
            folder.note_use(path)
            title = f"Here's the content of {command.path} with line numbers:"
            return _page(title, rows, "`view_range` shows them") + text.removed_rules()

    def create(self, command: Create) -> str:
        with self._logged("create", path=command.path) as folder:
            path = folder.locate(command.path)
            if path.exists():
                old = folder.document(path)
                folder.write(path, old.data, old.encoding.encode(command.file_text))
            else:
                folder.write(path, None, Encoding().encode(command.file_text))
        return mask(f"File created successfully at: {command.path}")

    def str_replace(self, command: StrReplace) -> str:
        with self._logged("str_replace", path=command.path) as folder:
            path = folder.existing(command.path)
            old = folder.text(path)
            spans = old.occurrences(command.old_str) if command.old_str else []
            if not spans:
                raise MemfileError(
                    f"No replacement was performed, old_str `{command.old_str}` did not appear "
                    f"verbatim in {command.path}."
                )
            if len(spans) > 1:
                numbers = ", ".join(map(str, sorted({old.line_at(start) for start, _ in spans})))
                raise MemfileError(
                    "No replacement was performed. Multiple occurrences of old_str "
                    f"`{command.old_str}` in lines: {numbers}. Please ensure it is unique"
                )
            new = old.replaced(*spans[0], command.new_str or "")
            folder.write(path, old.document.data, new.document.data)
        first = old.line_at(spans[0][0])
        last = first + (command.new_str or "").count("\n")
        rows = _numbered(new.lines, max(first - _SNIPPET_MARGIN, 1), last + _SNIPPET_MARGIN)
        return _page("The memory file has been edited.", rows, "`view` shows them")

    def insert(self, command: Insert) -> str:
        with self._logged("insert", path=command.path) as folder:
            path = folder.existing(command.path)
            old = folder.text(path)
            if not 0 <= command.insert_line <= len(old.lines):
                raise MemfileError(
                    f"Invalid `insert_line` parameter: {command.insert_line}. It should be "
                    f"within the range of lines of the file: [0, {len(old.lines)}]"
                )
            new = old.inserted(command.insert_line, command.insert_text)
            folder.write(path, old.document.data, new.document.data)
        return mask(f"The file {command.path} has been edited.")

    def delete(self, command: Delete) -> str:
        with self._logged("delete", path=command.path) as folder:
            folder.delete(folder.existing(command.path))
        return mask(f"Successfully deleted {command.path}")

    def rename(self, command: Rename) -> str:
        with self._logged("rename", path=command.old_path, to=command.new_path) as folder:
            old, new = folder.existing(command.old_path), folder.locate(command.new_path)
            if new.exists():
                raise MemfileError(f"The destination {command.new_path} already exists")
            folder.rename(old, new)
        return mask(f"Successfully renamed {command.old_path} to {command.new_path}")

    @contextmanager
    def _opened(self) -> Iterator[Folder]:
        """The folder, locked. Failures reach the model without secrets or this machine's paths."""
        try:
            folder = Folder(self.root, self.max_bytes)
            with locked_write.locked(folder.project):
                yield folder
        except (MemfileError, OSError) as error:
            cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
            raise ToolError(mask(cause.replace(f"{self.root}{os.sep}", "/memories/"))) from None

    @contextmanager
    def _logged(self, command: str, **paths: str) -> Iterator[Folder]:
        with self._opened() as folder:
            try:
                yield folder
            except RefusedError as error:
                folder.log(command, **paths, outcome="refused", reason=str(error))
                raise
            except (MemfileError, OSError):  # these may quote the model's text
                folder.log(command, **paths, outcome="failed")
                raise
            folder.log(command, **paths, outcome="done")


def _line_range(wanted: Sequence[int] | None, count: int) -> tuple[int, int]:
    match wanted:
        case None:
            return 1, count
        case [first, last] if 1 <= first <= max(count, 1) and (last == -1 or last >= first):
            return first, count if last == -1 else last
    raise MemfileError(
        f"Invalid `view_range` parameter: {wanted}. It should be [start, end] within the range "
        f"of lines of the file: [1, {count}]"
    )


def _numbered(lines: list[str], first: int, last: int) -> list[str]:
    return [f"{number:6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first)]


def _listing(folder: Folder, top: Path) -> str:
    sizes = Counter[Path]()
    near = [top]
    for path in folder.contents(top):
        parts = path.relative_to(top).parts
        if "node_modules" in parts:
            continue
        if path.is_file():
            sizes.update(dict.fromkeys((path, *path.parents), path.stat().st_size))
        if len(parts) <= 2:
            near.append(path)
    rows = [f"{_size(sizes[path])}\t{folder.shown(path)}" for path in near]
    title = (
        f"Here're the files and directories up to 2 levels deep in {folder.shown(top)}, "
        "excluding hidden items and node_modules:"
    )
    return _page(title, list(map(mask, rows)), "view a folder further down")


def _size(count: int) -> str:
    for unit, scale in (("M", 2**20), ("K", 2**10)):
        if count >= scale:
            return f"{count / scale:.1f}{unit}"
    return f"{count}B"


def _page(title: str, rows: list[str], advice: str) -> str:
    """As many whole rows as fit, and at least one."""
    room, kept = _VIEW_CHARS, list[str]()
    for row in rows:
        room -= len(row) + 1
        if room < 0 and kept:
            kept.append(f"[{len(rows) - len(kept):,} more lines; {advice}.]")
            break
        kept.append(row)
    return "\n".join([mask(title), *kept])
