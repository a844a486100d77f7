"""What a host's chain costs on every model call: its files, and the text of memfile's hook."""

from typing import NamedTuple

from memfile import tokens
from memfile.context import selection as context
from memfile.errors import MemfileError
from memfile.project import Project
from memfile.project.chain import Chain
from memfile.tokens import Count


class HookCost(NamedTuple):
    cost: Count
    dropped: int  # the entries that the hook has no room for


class ChainCost(NamedTuple):
    chain: Chain
    files: list[Count]  # one for each of `chain.files`
    hook: HookCost | None

    @property
    def total(self) -> Count:
        counts = [*self.files, self.hook.cost] if self.hook else self.files
        return Count(sum(count.tokens for count in counts), all(count.exact for count in counts))


def cost_of(project: Project, chain: Chain) -> ChainCost:
    counts = tokens.count_each([file.text for file in chain.files])
    return ChainCost(chain, counts, _hook_cost(project, chain))


def _hook_cost(project: Project, chain: Chain) -> HookCost | None:
    hooks = chain.host.hooks
    if not hooks or not chain.has_hook:
        return None
    try:
        selection = context.select_from(project, project.root / chain.folder)
    except MemfileError:  # the hook has no memory to give
        return None
    # The hook does not repeat a file that the host loads by itself.
    raw = {file.path for file in chain.files if file.is_sure}
    rest = selection.without_files(raw)
    given, _ = rest.fit(hooks.max_characters, hooks.max_tokens)
    return HookCost(tokens.count(given.text), given.dropped)
